"""Keeps the current experiment's result in step with its parameters."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from rkhs_studio.errors import InputError
from rkhs_studio.gui.work import Parameters, Work
from rkhs_studio.gui.worker.client import Worker
from rkhs_studio.plugin.parameters import Description
from rkhs_studio.plugin.result import Result


@dataclass
class Outcome:
    """An experiment's last good result stays when an entry is invalid."""

    result: Result | None = None
    pinned: Result | None = None
    error: InputError | None = None
    is_partial: bool = False
    is_cancelled: bool = False
    #: The parameters that were last answered, with a final result or an error.
    answered: Parameters | None = None


class Runner(QObject):
    changed = Signal()

    def __init__(self, work: Work, worker: Worker) -> None:
        super().__init__(work)
        self.descriptions: dict[str, Description] = {}
        self._work, self._worker = work, worker
        self._outcomes: dict[str, Outcome] = {}
        self._asked: tuple[str, Parameters] | None = None
        work.changed.connect(self._follow)

    @property
    def outcome(self) -> Outcome:
        return self._outcomes.setdefault(self._work.current or "", Outcome())

    @property
    def result(self) -> Result | None:
        return self.outcome.result

    @property
    def error(self) -> InputError | None:
        return self.outcome.error

    @property
    def description(self) -> Description | None:
        return self.descriptions.get(self._work.current or "")

    @property
    def parameters(self) -> Parameters:
        """All of the current experiment's parameters, defaults included."""
        defaults = self.description.defaults if self.description else {}
        return defaults | self._work.parameters.get(self._work.current or "", {})

    def recompute(self) -> None:
        """Computes again: after Cancel, or to read a file that has changed."""
        self.outcome.answered = self._asked = None
        self._follow()

    def cancel(self) -> None:
        if self._worker.is_busy:
            self._worker.cancel()
            self._worker.warm_up(self._work.current)
            self.outcome.is_cancelled, self._asked = True, None
            self.changed.emit()

    def pin(self, is_on: bool) -> None:
        self.outcome.pinned = self.result if is_on else None
        self.changed.emit()

    def forget(self) -> None:
        self._outcomes, self._asked = {}, None

    def _follow(self) -> None:
        self._outcomes = {
            name: outcome for name, outcome in self._outcomes.items() if name in self._work.opened
        }
        if name := self._work.current:
            parameters = self._work.parameters[name]
            is_running = self._worker.is_busy and self._asked is not None and self._asked[0] == name
            if parameters != (self._asked[1] if is_running and self._asked else self.outcome.answered):
                self._asked, self.outcome.is_cancelled, self.outcome.answered = (
                    (name, parameters),
                    False,
                    None,
                )
                self._worker.submit(
                    "calculate",
                    name,
                    parameters,
                    name in self.descriptions,
                    key=self,
                    described=self._described,
                    partial=partial(self._answered, self.outcome, None),
                    done=partial(self._answered, self.outcome, parameters),
                    failed=partial(self._answered, self.outcome, parameters),
                )
        self.changed.emit()

    def _described(self, description: Description) -> None:
        self.descriptions.setdefault(description.name, description)
        self.changed.emit()

    def _answered(self, outcome: Outcome, parameters: Parameters | None, answer: Any) -> None:
        outcome.answered = parameters
        if isinstance(answer, InputError):
            outcome.error = answer
        else:
            outcome.result, outcome.error, outcome.is_partial = answer, None, parameters is None
        self.changed.emit()
