"""Whether the result on the screen answers the form, and the actions that wait until it does."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from rkhs_studio.gui.form.panel import ParameterForm
from rkhs_studio.gui.readings import OnDisk
from rkhs_studio.gui.runner import Outcome, Runner, State
from rkhs_studio.gui.veil import BLINK_MS
from rkhs_studio.gui.widgets import tell
from rkhs_studio.gui.work import Work
from rkhs_studio.plugin.result import Result

_BEHIND = State.TYPING, State.COMPUTING
_UNDER_WAY = State.COMPUTING, State.REFINING
_REASONS = {
    State.FAILED: "there is no result for these parameters",
    State.CANCELLED: "the computation was cancelled",
    State.FILE_CHANGED: "a data file has changed on the disk",
}


class Freshness(QObject):
    """`state` is exact. `shown` follows it after a blink, so that quick answers cause no flicker."""

    changed = Signal()
    said = Signal(str)

    def __init__(self, work: Work, runner: Runner, form: ParameterForm) -> None:
        super().__init__(work)
        self.shown = State.COMPUTING
        self._work, self._runner, self._form = work, runner, form
        self._outcome: Outcome | None = None
        self._result: Result | None = None
        #: The actions that wait, and the request whose answer they are for.
        self._waiting: list[Callable[[], object]] = []
        self._awaited: object = None
        self._blink = QTimer(self, singleShot=True, interval=BLINK_MS)
        self._blink.timeout.connect(self._show)
        self._release = QTimer(self, singleShot=True, interval=0)
        self._release.timeout.connect(self._serve_waiting)
        runner.changed.connect(self._follow)
        form.typing_changed.connect(self._follow)

    @property
    def state(self) -> State:
        state = self._runner.outcome.state
        if self._form.is_typing:
            return State.TYPING
        if state is not State.COMPUTING and self._runner.readings.names(
            self._work.current or "", OnDisk.CHANGED
        ):
            return State.FILE_CHANGED
        return state

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def defers(self, action: Callable[[], object]) -> bool:
        """False if the result is the final one for the form. Otherwise `action` is called once it is."""
        self._form.stop_playing()
        self._work.finish_edits()
        if self.state is State.CURRENT:
            return False
        if self._work.current:
            if self._awaited is not self._runner.outcome.asked:
                self._waiting, self._awaited = [], self._runner.outcome.asked
            self._waiting.append(action)
            self.said.emit("Waiting for the result…")
            self._release.start()
        return True

    def _serve_waiting(self) -> None:
        state, is_same_request = self.state, self._awaited is self._runner.outcome.asked
        if not self._waiting or (is_same_request and state in _UNDER_WAY):
            return
        actions, self._waiting = self._waiting, []
        self.said.emit("")
        if is_same_request and state is State.CURRENT:
            for action in actions:
                action()
        elif is_same_request and state in _REASONS:
            tell(self._form, f"Nothing was exported, copied or pinned: {_REASONS[state]}.")
        else:
            self.said.emit("Nothing was exported, copied or pinned: the form changed before the result came.")

    def _follow(self) -> None:
        outcome, state = self._runner.outcome, self.state
        is_falling_behind = state in _BEHIND and self.shown not in _BEHIND
        is_unfinished = state is State.REFINING and self.shown is State.CURRENT
        is_same_screen, is_new_result = outcome is self._outcome, outcome.result is not self._result
        self._outcome, self._result = outcome, outcome.result
        if self._waiting:
            self._release.start()
        if not (is_same_screen and (is_falling_behind or is_unfinished)):
            self._show()
            return
        if is_new_result or not self._blink.isActive():
            self._blink.start()
        self.changed.emit()

    def _show(self) -> None:
        self._blink.stop()
        self.shown = self.state
        if self.shown is State.COMPUTING:
            self._runner.outcome.error = None  # It was about what the form held before.
        self.changed.emit()
