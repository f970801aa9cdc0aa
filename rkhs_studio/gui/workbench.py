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
from rkhs_studio.gui.panels.caption import CaptionPanel
from rkhs_studio.gui.panels.notes import NotesPanel
from rkhs_studio.gui.panels.scenes import SceneList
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
    """Its workers: one computes, one typesets, previews and saves, one exports, and one prepares scenes.

    `commands` holds each action under its text, without the mnemonic's & and a closing ellipsis.
    """

    plugins_changed = Signal()

    def __init__(self, settings: Settings, process: Process | None) -> None:
        super().__init__()
        self.settings = settings
        self.theme = Theme(self, {"dark": True, "light": False}.get(settings.text("theme"), system_is_dark()))
        self.compute_worker = Worker(self, True, process)
        self.io_worker, self.scene_worker = Worker(self, is_minor=True), Worker(self, is_minor=True)
        self.export_worker = Worker(self, True, is_minor=True)
        self.work = Work(self)
        self.runner = Runner(self.work, self.compute_worker, self.scene_worker)
        self.topics, self.tables = TopicTree(), TablesPanel()
        self.notes = NotesPanel(self.theme, self.io_worker)
        self.form = ParameterForm(Context(self.theme, self.io_worker, self._has_shown_a_result))
        self.freshness = Freshness(self.work, self.runner, self.form)
        self.stage = Stage(self.work, self.theme)
        self.status = StatusBar(self.compute_worker, self.export_worker)
        panels = {"Topics": self.topics, "Parameters": self.form, "Tables": self.tables, "Notes": self.notes}
        self.scene_list, self.caption = SceneList(), CaptionPanel(self.theme, self.io_worker)
        self.docks = Docks(
            self, panels | {"Scenes": self.scene_list, "Caption": self.caption}, self.stage, self.theme
        )
        self.docks.by_title["Tables"].setTitleBarWidget(self.tables.heading)
        self.docks.by_title["Topics"].setTitleBarWidget(self.topics.heading)
        self.docks.by_title["Notes"].visibilityChanged.connect(self.notes.set_in_sight)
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

    def cycle(self, step: int) -> None:
        if self.work.current:
            opened = self.work.opened
            self.work.open(opened[(opened.index(self.work.current) + step) % len(opened)])

    def next_plot(self) -> None:
        if self.board and self.board.plots:
            name = self.board.foremost()
            names = list(dict.fromkeys([*self.board.state.shown, *self.board.plots]))
            names = [other for other in names if other in self.board.plots]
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
        self.scene_worker.renew()
        self.runner.forget()
        self.topics.fill()
        self._in_topics = None
        self.work.keep_open(registry().entries)
        self.plugins_changed.emit()
