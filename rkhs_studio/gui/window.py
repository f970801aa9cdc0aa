"""The main window. It joins the workbench to the menus and files, and keeps the panels up to date."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from rkhs_studio.arrays import Indices
from rkhs_studio.export.contents import VERDICT, Selection
from rkhs_studio.gui.exporting import Exporting
from rkhs_studio.gui.files import Files
from rkhs_studio.gui.form.data import dropped_file
from rkhs_studio.gui.menus import Menus
from rkhs_studio.gui.panels.board import Board
from rkhs_studio.gui.panels.welcome import Welcome
from rkhs_studio.gui.presenter import Presenter
from rkhs_studio.gui.readings import OnDisk
from rkhs_studio.gui.runner import State
from rkhs_studio.gui.scene_editing import SceneEditing
from rkhs_studio.gui.scene_menu import add_scene_commands
from rkhs_studio.gui.sending import Sending
from rkhs_studio.gui.settings import Settings
from rkhs_studio.gui.start import FOR_KERNELS, Start
from rkhs_studio.gui.theme import application_icon
from rkhs_studio.gui.widgets import settle_layouts
from rkhs_studio.gui.workbench import Workbench
from rkhs_studio.gui.worker.client import Worker
from rkhs_studio.gui.worker.process import Process
from rkhs_studio.plugin.registry import registry

_OF_THE_RESULT = "Export", "Copy plot", "Copy table", "Copy as Python", "Copy as command"


class StudioWindow(Workbench):
    def __init__(self, settings: Settings, process: Process | None = None) -> None:
        super().__init__(settings, process)
        self.sending = Sending(self)
        self.files = Files(self, self.sending)
        self.exporting = Exporting(self, self.files)
        self.presenter = Presenter(self)
        self.scene_editing = SceneEditing(self, self.presenter)
        self.menus = Menus(self, self.files, self.exporting, self.sending, self.presenter)
        add_scene_commands(self, self.menus, self.presenter, self.scene_editing, self.exporting)
        self.welcome = Welcome(self)
        self._in_tables: object = None
        self.setCentralWidget(self.stage)
        self.setStatusBar(self.status)
        self.setWindowIcon(application_icon())
        self.setAcceptDrops(True)
        self._connect()
        self.resize(1366, 768)
        if settings.is_kept:
            self._take_place()
        self.docks.reset()
        self.docks.restore(settings.texts("layout") if settings.is_kept else {})

    def _take_place(self) -> None:
        """Where it was last time, or else most of a large screen and all of a small one."""
        if not self.restoreGeometry(QByteArray.fromBase64(self.settings.text("geometry").encode())):
            room = self.screen().availableSize()
            self.resize((room * 0.85).boundedTo(QSize(1700, 1000)) if room.height() > 900 else room)
            if room.height() <= 900:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def _connect(self) -> None:
        self.freshness.changed.connect(self._refresh)
        self.plugins_changed.connect(self.sending.forget_catalog)
        self.plugins_changed.connect(lambda: self.files.adopt_foreign(registry().entries))
        self.freshness.said.connect(self.status.say)
        self.work.edits_due.connect(self.form.finish_typing)
        self.form.table_chosen.connect(
            lambda values: self.runner.choose_table(self.work.current or "", values)
        )
        self.stage.verdict.recompute_wanted.connect(self.runner.recompute)
        self.theme.changed.connect(self._refresh)
        self.presenter.changed.connect(self._refresh)
        self.work.changed.connect(self.welcome.give_way)
        self.welcome.lesson_chosen.connect(self.open_lesson)
        self.welcome.kernel_entered.connect(self._check_kernel)
        self.welcome.table_wanted.connect(self.files.ask_open)
        self.welcome.sample_wanted.connect(lambda: self.sending.open_table("sample:wine"))
        self.welcome.dismissed.connect(
            lambda: self.welcome.give_way() if self.work.current else self.open_usual()
        )
        self.menus.lesson_chosen.connect(self.open_lesson)
        self.menus.welcome_wanted.connect(self.welcome.show)
        self.topics.chosen.connect(self.work.open)
        self.topics.search_wanted.connect(self.sending.open_palette)
        self.topics.failure_chosen.connect(self.open_plugins)
        self.form.edited.connect(self.work.edit)
        self.form.reset_wanted.connect(self.reset_parameters)
        for chosen in (self.form.example_chosen, self.notes.example_chosen):
            chosen.connect(lambda title: self.sending.load_example(self.work.current or "", title))
        self.tables.selected.connect(self._select)
        self.tables.state_changed.connect(self.work.screen_changed)
        self.tables.copy_wanted.connect(self.exporting.copy_table)
        self.tables.export_wanted.connect(lambda name: self.exporting.open_dialog("table", name))
        self.stage.board_made.connect(self._connect_board)
        self.status.computing.cancelled.connect(self.runner.cancel)
        self.status.exporting.cancelled.connect(self.export_worker.cancel)

    def _connect_board(self, board: Board) -> None:
        def select(table: str, rows: Indices) -> None:
            self._select(table, rows)
            self.tables.mark(table, rows)

        board.edited.connect(self.work.edit)
        board.selected.connect(select)
        board.read_out.connect(self.status.readout.setText)
        board.restaged.connect(self.presenter.restage)
        board.menu_wanted.connect(self.menus.show_for_plot)

    def _select(self, table: str, rows: Indices) -> None:
        self.work.screen.selection = Selection(table, rows.tolist()) if len(rows) else None
        self.work.screen_changed.emit()
        if self.board:
            self.board.show_selection()

    def begin(self, start: Start) -> None:
        if start.workspace:
            self.files.take_opened(*start.workspace, start.parameters)
        elif start.experiment:
            registry().entry(start.experiment)
            self.work.open(start.experiment, start.parameters)
        elif not (self.settings.is_kept and self.files.recover()):
            if self.settings.text("experiment"):
                self.open_usual()
            else:
                self.welcome.show()
        if self.settings.is_kept:
            QTimer.singleShot(2500, self, self.sending.prepare_catalog)

    def open_lesson(self, path: Path) -> None:
        self.files.open(path, then=lambda: self.presenter.present(True))

    def _check_kernel(self, kernel: str) -> None:
        self.work.replace(FOR_KERNELS, {"kernel": kernel}, "kernel")

    @property
    def is_settled(self) -> bool:
        """Whether all that was asked is computed, typeset and drawn."""
        is_drawing = self.notes.pause.isActive() or self.caption.pause.isActive()
        is_drawing = is_drawing or bool(self.board and self.board.is_drawing)
        is_busy = any(worker.is_busy for worker in self.findChildren(Worker))
        return not (is_busy or is_drawing or self.form.is_typing or self.freshness.is_waiting)

    def _refresh(self) -> None:
        runner, outcome, state = self.runner, self.runner.outcome, self.freshness.shown
        result, screen = outcome.result, self.work.screen
        self.stage.follow_work()
        if self._in_topics != self.work.current:
            self._in_topics = self.work.current
            self.topics.mark(self.work.current)
        inputs = runner.readings.lightened(runner.inputs)
        self.presenter.follow()
        self.form.show_state(
            runner.description,
            inputs,
            outcome.error,
            None if state.is_out_of_date else result,
            self.work.scene,
        )
        if self.board:
            self._refresh_board(self.board, state)
        self.tables.use_state(screen)
        if self._in_tables != (result, outcome.pinned):
            self._in_tables = result, outcome.pinned
            self.tables.show_result(result, outcome.pinned, runner.description)
        is_hidden = VERDICT in screen.hidden
        self.tables.cover(state.is_out_of_date, is_hidden)
        self.notes.show_experiment(runner.description)
        self.notes.show_derivation(
            result.derivation if result and not is_hidden else [], state.is_out_of_date
        )
        self.stage.verdict.show_result(result, state, self._problem(state), self._notices(), is_hidden)
        self.commands["Hide the verdict"].setChecked(is_hidden)
        is_usable, is_pinned = result is not None and not state.is_out_of_date, screen.pinned is not None
        for name in _OF_THE_RESULT:
            self.commands[name].setEnabled(is_usable)
        for name in ("Save the model", "Score a file with this model"):
            self.commands[name].setEnabled(is_usable and bool(result and result.has_model))
        self.commands["Pin this result"].setEnabled(is_usable or is_pinned)
        self.commands["Pin this result"].setChecked(is_pinned)

    def _refresh_board(self, board: Board, state: State) -> None:
        outcome = self.runner.outcome
        board.view.parameters = self.runner.parameters
        if outcome.result is None:
            return
        board.show_result(outcome.result, outcome.pinned, outcome.is_partial, self.presenter.lights)
        if state is State.REFINING:  # A quick result leaves the plots that it lacks as they were.
            board.mark_out_of_date(board.plots.keys() - outcome.result.plots.keys())
        else:
            board.mark_out_of_date(board.plots if state.is_out_of_date else ())

    def _problem(self, state: State) -> str:
        if state is State.CANCELLED:
            return "Cancelled."
        if state is State.FILE_CHANGED and (changed := self._data_files(OnDisk.CHANGED)):
            return f"Changed on the disk since it was read: {changed}."
        if (error := self.runner.error) is None:
            return ""
        field = self.form.fields.get(error.parameter or "")
        return f"{field.parameter.label}: {field.message.text()}" if field else str(error).split("^ ")[-1]

    def _notices(self) -> list[str]:
        outcome, notices = self.runner.outcome, []
        if gone := self._data_files(OnDisk.GONE):
            notices.append(f"Moved or deleted: {gone}. The studio goes on with the data that it read.")
        if outcome.pin_failure:
            notices.append(f"The pinned result is not shown: {outcome.pin_failure}")
        elif (
            outcome.pinned and outcome.pinned is not outcome.result and VERDICT not in self.work.screen.hidden
        ):
            notices.append(f"Pinned: {outcome.pinned.verdict.typeset}")
        return notices

    def _data_files(self, state: OnDisk) -> str:
        return ", ".join(self.runner.readings.names(self.work.current or "", state))

    def screenshot(self) -> bytes:
        QApplication.processEvents()
        self.grab().save(content := QBuffer(), "PNG")
        return bytes(content.data().data())

    def event(self, event: QEvent) -> bool:
        """The plots and the layout are finished before the window is painted, so nothing blinks or jumps."""
        if event.type() == QEvent.Type.UpdateRequest:
            if self.board and self.board.is_drawing:
                self.board.catch_up()
            settle_layouts()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.presenter.take_key(event))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dropped_file(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_file(event.mimeData()):
            event.accept()
            QTimer.singleShot(0, self, lambda: self.files.open(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self.files.may_discard() and self.exporting.may_interrupt()):
            event.ignore()
            return
        geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        geometry = "" if self.theme.is_large else geometry
        self.settings.set(layout=self.docks.layout(), experiment=self.work.current or "", geometry=geometry)
        self.shut_down()
        self.files.drop_draft()

    def shut_down(self) -> None:
        self.files.autosave.stop()
        self.runner.readings.watch.stop()
        self.work.history.blockSignals(True)  # It clears itself as it is destroyed.
        for worker in self.findChildren(Worker):
            worker.cancel()
