"""The window's end of a worker: a queue in which a newer request replaces an older one with the same key."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from shiboken6 import isValid

from rkhs_studio.errors import InputError
from rkhs_studio.gui.worker.process import Process, Task, receive, send

T = TypeVar("T")

#: A superseded task that does not stop by itself within this time is ended by force.
_PATIENCE_MS = 2500


def _ignore(*_: object) -> None:
    pass


@dataclass
class _Request:
    task: Task[Any]
    key: object
    owner: QObject | None
    can_wait: bool
    listeners: dict[str, Callable[..., object]] = field(default_factory=dict)

    def tell(self, kind: str, *content: object) -> None:
        if self.owner is None or isValid(self.owner):
            self.listeners.get(kind, _ignore)(*content)


class Worker(QObject):
    """With `is_impatient`, a running task is cut short when a newer one with its key is waiting.

    With `is_minor`, the process leaves the cores to the window and to the computation that it waits for.
    """

    busy_changed = Signal(bool)
    progressed = Signal(float, str)
    _arrived = Signal(object, object)

    def __init__(
        self,
        parent: QObject,
        is_impatient: bool = False,
        process: Process | None = None,
        is_minor: bool = False,
    ) -> None:
        super().__init__(parent)
        self._is_minor = is_minor
        self.process: Process | None = None
        self._is_impatient, self._has_started, self._is_stale = is_impatient, False, False
        self._speaking = threading.Lock()
        self._running: _Request | None = None
        self._waiting: list[_Request] = []
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._give_up)
        self._arrived.connect(self._handle)
        if process:
            self._adopt(process)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def submit(
        self,
        task: Task[T],
        *,
        done: Callable[[T], object] = _ignore,
        key: object = None,
        owner: QObject | None = None,
        can_wait: bool = False,
        **listeners: Callable[..., object],
    ) -> None:
        """Runs one of `tasks`. The other listeners are `failed`, and whatever else the task tells.

        None is called once `owner` is gone. A task that `can_wait` lets all others go first.
        """
        self._waiting = [request for request in self._waiting if key is None or request.key != key]
        self._waiting.append(_Request(task, key, owner, can_wait, listeners | {"done": done}))
        self._waiting.sort(key=lambda request: request.can_wait)
        if self._running is None:
            self._next()
            self.busy_changed.emit(True)
        elif self._is_impatient and self.process and key is not None and self._running.key == key:
            self.process.is_superseded.value = 1
            if self._has_started and not self._patience.isActive():
                self._patience.start()

    def cancel(self) -> None:
        """Kills the process, and forgets all that was asked."""
        self._waiting = []
        self._end_process()
        self._next()

    def renew(self) -> None:
        """Has a new process take the next task."""
        self._is_stale = True

    def warm_up(self, experiment: str | None = None) -> None:
        if self.process is None:
            self._adopt(Process(experiment, self._is_minor))

    def _adopt(self, process: Process) -> None:
        self.process = process
        threading.Thread(target=self._listen, args=(process,), daemon=True).start()

    def _listen(self, process: Process) -> None:
        """Nothing is said of a process that was ended: the window may be going away."""
        message: tuple[Any, ...] = ("",)
        while message[0] != "died":
            try:
                message = receive(process.connection)
            except Exception as error:
                message = "died", "" if isinstance(error, EOFError | OSError) else f" ({error!r})"
            with self._speaking, suppress(RuntimeError):
                if process is not self.process:
                    return
                self._arrived.emit(process, message)

    def _end_process(self) -> None:
        with self._speaking:
            process, self.process, self._is_stale = self.process, None, False
        if process:
            process.kill()

    def _give_up(self) -> None:
        self._end_process()
        self._next()

    def _next(self) -> None:
        self._patience.stop()
        self._running, self._has_started = self._waiting.pop(0) if self._waiting else None, False
        if self._running is None:
            self.busy_changed.emit(False)
            return
        if self._is_stale:
            self._end_process()
        self.warm_up()
        assert self.process
        self.process.is_superseded.value = 0
        threading.Thread(target=self._post, args=(self.process, self._running.task), daemon=True).start()

    @staticmethod
    def _post(process: Process, message: object) -> None:
        with suppress(OSError):  # The listener reports a dead process.
            send(process.connection, message)

    def _handle(self, process: Process, message: tuple[Any, ...]) -> None:
        kind, *content = message
        if process is not self.process:
            return
        if kind == "died":
            self._end_process()
            text = f"The worker process stopped{content[0]}, perhaps for lack of memory. "
            text += "A new one takes its place."
            kind, content = "failed", [text, None]
        if (request := self._running) is None:
            return
        if kind == "started":
            self._has_started = True
        elif kind == "progress":
            self.progressed.emit(*content)
        elif kind in ("done", "failed", "dropped"):
            self._running = None
            if self._waiting:  # The worker goes on while the window draws.
                self._next()
            request.tell(kind, *([InputError(*content)] if kind == "failed" else content))
            if self._running is None:
                self._next()
        else:
            request.tell(kind, *content)
