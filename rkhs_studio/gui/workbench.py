"""The work, the workers and the panels, with the commands that need nothing more."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow

from rkhs_studio.gui.dialogs.plugins import PluginsDialog
from rkhs_studio.gui.docks import Docks
from rkhs_studio.gui.form.fields import Context
from rkhs_studio.gui.form.panel import ParameterForm
from rkhs_studio.gui.freshness import Freshness
from rkhs_studio.gui.panels.board import Board
from rkhs_studio.gui.panels.notes import NotesPanel
from rkhs_studio.gui.panels.stage import Stage
from rkhs_studio.gui.panels.status import StatusBar
from rkhs_studio.gui.panels.tables import TablesPanel
from rkhs_studio.gui.panels.topics import TopicTree
from rkhs_studio.gui.runner import Runner
from rkhs_studio.gui.settings import Settings
from rkhs_studio.gui.start import WELCOME
from rkhs_studio.gui.theme import Theme, system_is_dark
from rkhs_studio.gui.work import Work
from rkhs_studio.gui.worker.client import Worker
from rkhs_studio.gui.worker.process import Process
from rkhs_studio.plugin.registry import choose_plugins, registry


class Workbench(QMainWindow):
    """Three workers serve it: one computes, one typesets, previews and saves, and one exports.

    `commands` holds each action under its text, without the mnemonic's & and a closing ellipsis.
    """

    plugins_changed = Signal()

    def __init__(self, settings: Settings, process: Process | None) -> None:
        super().__init__()
        self.settings = settings
        self.theme = Theme(self, {"dark": True, "light": False}.get(settings.text("theme"), system_is_dark()))
        self.compute_worker = Worker(self, True, process)
        self.io_worker, self.export_worker = Worker(self), Worker(self)
        self.work = Work(self)
        self.runner = Runner(self.work, self.compute_worker)
        self.topics, self.tables = TopicTree(), TablesPanel()
        self.notes = NotesPanel(self.theme, self.io_worker)
        self.form = ParameterForm(Context(self.theme, self.io_worker, self._has_shown_a_result))
        self.freshness = Freshness(self.work, self.runner, self.form)
        self.stage = Stage(self.work, self.theme)
        self.status = StatusBar(self.compute_worker, self.export_worker)
        panels = {"Topics": self.topics, "Parameters": self.form, "Tables": self.tables, "Notes": self.notes}
        self.docks = Docks(self, panels, self.stage, self.theme)
        self.docks.by_title["Tables"].setTitleBarWidget(self.tables.heading)
        self.commands: dict[str, QAction] = {}
        self._in_topics: str | None = None

    def _has_shown_a_result(self) -> bool:
        return not self.compute_worker.is_busy or self.runner.outcome.is_partial

    def open_usual(self) -> None:
        """The experiment that was last in front, or a first one."""
        offered = registry().entries
        wishes = self.settings.text("experiment"), WELCOME, *offered
        if first := next((name for name in wishes if name in offered), None):
            self.work.open(first)

    @property
    def board(self) -> Board | None:
        return self.stage.board

    def pin(self, is_on: bool) -> None:
        if is_on and self.freshness.defers(lambda: self.pin(True)):
            self.commands["Pin this result"].setChecked(False)
        else:
            self.runner.pin(is_on)

    def reset_parameters(self) -> None:
        if self.work.current:
            self.work.replace(self.work.current, {}, "reset")

    def stop(self) -> None:
        """Esc leaves a presentation, and otherwise cancels the computation."""
        if self.commands["Presentation mode"].isChecked():
            self.commands["Presentation mode"].trigger()
        else:
            self.runner.cancel()

    def cycle(self, step: int) -> None:
        if self.work.current:
            opened = self.work.opened
            self.work.open(opened[(opened.index(self.work.current) + step) % len(opened)])

    def next_plot(self) -> None:
        if self.board and (names := list(self.board.plots)):
            name = self.board.foremost()
            place = names.index(name) + self.board.plot(name).hasFocus()
            self.board.bring_forward(names[place % len(names)])

    def set_dark(self, is_dark: bool) -> None:
        self.theme.set(is_dark=is_dark)
        self.settings.set(theme="dark" if is_dark else "light")

    def open_plugins(self) -> PluginsDialog:
        dialog = PluginsDialog(self)
        dialog.accepted.connect(lambda: self._turn_off(dialog.turned_off()))
        dialog.open()
        return dialog

    def _turn_off(self, names: list[str]) -> None:
        self.settings.set(plugins_off=names)
        choose_plugins(registry().choice[0], names)
        self.compute_worker.cancel()
        self.io_worker.renew()
        self.export_worker.renew()
        self.runner.forget()
        self.topics.fill()
        self._in_topics = None
        self.work.keep_open(registry().entries)
        self.plugins_changed.emit()

    def present(self, is_on: bool) -> None:
        self.work.finish_edits()  # The form is built anew.
        self.docks.present(is_on)
        if is_on:
            self.status.say("Press F5 or Esc to leave the presentation.")
