"""A worker process and the pipe to it. There is no Qt here, so one can start before the window does."""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import socket
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from inspect import unwrap
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from rkhs_studio.errors import InputError
from rkhs_studio.gui.worker.family import end_family, lead_family
from rkhs_studio.plugin.registry import choose_plugins, registry
from rkhs_studio.progress import Progress

P = ParamSpec("P")
T = TypeVar("T")

#: A task that a newer one is waiting for may take this long to reach its first result.
_GRACE_SECONDS = 1.0
_REPORT_SECONDS = 0.05
_PAUSE_MS = 30
_NICENESS = 5
#: After so long without a task, no drag is under way.
_IDLE_SECONDS = 0.4


def send(connection: Any, message: object) -> None:
    """Large arrays travel beside the pickle, so that neither side stalls to copy them."""
    buffers: list[pickle.PickleBuffer] = []

    def set_aside(buffer: pickle.PickleBuffer) -> bool:
        if is_large := buffer.raw().nbytes > 1 << 20:
            buffers.append(buffer)
        return not is_large

    head = pickle.dumps(message, protocol=5, buffer_callback=set_aside)
    connection.send((head, [buffer.raw().nbytes for buffer in buffers]))
    for buffer in buffers:
        if sys.platform == "win32":
            connection.send_bytes(buffer.raw())
        else:
            with _socket_of(connection) as channel:
                channel.sendall(buffer.raw())


def receive(connection: Any) -> Any:
    head, sizes = connection.recv()
    return pickle.loads(head, buffers=[_receive_bytes(connection, size) for size in sizes])


def _receive_bytes(connection: Any, size: int) -> bytes:
    if sys.platform == "win32":
        return bytes(connection.recv_bytes())
    pieces = []
    with _socket_of(connection) as channel:
        while size:
            pieces.append(channel.recv(min(size, 1 << 30), socket.MSG_WAITALL))
            if not pieces[-1]:
                raise EOFError
            size -= len(pieces[-1])
    return b"".join(pieces)


def _socket_of(connection: Any) -> socket.socket:
    """Beyond Windows a pipe is a socket, which reads straight into place and so is several times as fast."""
    channel = socket.socket(fileno=os.dup(connection.fileno()))
    channel.setblocking(True)
    return channel


class Process:
    """`prepare` names an experiment to import at once. The other built-in ones follow in idle moments."""

    def __init__(self, prepare: str | None = None, is_minor: bool = False) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, other_end = context.Pipe()
        self.is_superseded = context.RawValue("b", 0)
        arguments = other_end, self.is_superseded, registry().choice, prepare
        self.handle = context.Process(target=_serve, args=arguments, daemon=True)
        self.handle.start()
        other_end.close()
        if is_minor and self.handle.pid and sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.handle.pid, os.nice(0) + _NICENESS)
        atexit.register(self.kill)

    def kill(self) -> None:
        """Ends the process, and all that it has started."""
        atexit.unregister(self.kill)
        end_family(self.handle)


class _Dropped(BaseException):
    """Ends a task whose answer is no longer wanted."""


class Reporter(Progress):
    def __init__(self, connection: Any, is_superseded: Any) -> None:
        self._connection, self._is_superseded = connection, is_superseded
        self._started = self._reported = time.monotonic()
        self._has_result = False
        self.finish: Callable[[Any], Any] = lambda result: result

    def tell(self, kind: str, *content: object) -> None:
        send(self._connection, (kind, *content))

    def update(self, share: float, doing: str = "") -> None:
        now = time.monotonic()
        if self._is_superseded.value and (self._has_result or now - self._started > _GRACE_SECONDS):
            raise _Dropped
        if now - self._reported > _REPORT_SECONDS:
            self._reported = now
            self.tell("progress", float(share), doing)

    def partial(self, make: Callable[[], Any]) -> None:
        self.tell("partial", self.finish(make()))
        self._has_result = True
        for _ in range(_PAUSE_MS // 5):  # The window gets the cores to draw it, and a drag its next step.
            if not self._is_superseded.value:
                time.sleep(0.005)
        self.update(0)


@dataclass(frozen=True)
class Task(Generic[T]):
    """A call that a worker is to make."""

    function: Callable[..., "Task[T]"]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]

    def run(self, reporter: Reporter) -> T:
        return cast(T, unwrap(self.function)(reporter, *self.arguments, **self.keywords))


def task(function: Callable[Concatenate[Reporter, P], T]) -> Callable[P, Task[T]]:
    """Calling the function then gives a task to submit. The worker supplies its first argument."""

    @wraps(function)
    def planned(*arguments: P.args, **keywords: P.kwargs) -> Task[T]:
        return Task(planned, arguments, keywords)

    return planned


def _serve(
    connection: Any, is_superseded: Any, plugins: tuple[bool, tuple[str, ...]], prepare: str | None
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with lead_family(connection):
        _serve_tasks(connection, is_superseded, plugins, prepare)


def _serve_tasks(
    connection: Any, is_superseded: Any, plugins: tuple[bool, tuple[str, ...]], prepare: str | None
) -> None:
    gc.disable()  # What is imported is no garbage, and each full collection would go over it again.
    from rkhs_studio.plugin.running import describe, validated

    choose_plugins(*plugins)
    if prepare:
        with suppress(Exception):  # The task that meets the same fault reports it.
            describe(prepare)
            validated(prepare, {})  # This builds the parsers.
    gc.freeze()
    gc.enable()
    unloaded = list(filter(registry().is_built_in, registry().entries)) if prepare else []
    with suppress(EOFError, OSError):
        while True:
            if unloaded:
                connection.poll(_IDLE_SECONDS)
            while unloaded and not connection.poll():
                with suppress(InputError):
                    describe(unloaded.pop())
            asked: Task[object] = receive(connection)
            reporter = Reporter(connection, is_superseded)
            reporter.tell("started")
            try:
                reporter.tell("done", asked.run(reporter))
            except _Dropped:
                reporter.tell("dropped")
            except BrokenPipeError:
                return
            except InputError as error:
                reporter.tell("failed", str(error), error.parameter)
            except Exception as error:
                traceback.print_exc()
                reporter.tell("failed", f"This is a fault in the studio or a plugin: {error!r}", None)
