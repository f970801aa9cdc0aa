"""Work on all cores. numpy releases the interpreter's lock, so threads will do."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from rkhs_studio.formula.enclosures.precision import holds_flint
from rkhs_studio.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")

CORES = min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@cache
def _controller(has_scipy: bool) -> ThreadpoolController:
    """scipy brings a BLAS of its own, which a controller made before its import does not know."""
    return ThreadpoolController()


class _BlasLimit:
    """The limit belongs to the process, so the first thread to come sets it and the last to go lifts it."""

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0
        self._limits: dict[bool, Any] = {}

    def __enter__(self) -> None:
        # Another thread may be halfway through the import.
        has_scipy = hasattr(sys.modules.get("scipy.linalg"), "cholesky")
        with self._lock:
            if has_scipy not in self._limits:
                self._limits[has_scipy] = _controller(has_scipy).limit(limits=1, user_api="blas")
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            while self._limits and not self._holders:
                self._limits.popitem()[1].restore_original_limits()


_BLAS_LIMIT = _BlasLimit()


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Holds BLAS to one thread: its idle threads spin, and take the cores from ours."""
    with _BLAS_LIMIT:
        yield


def strips(length: int, step: int) -> list[slice]:
    """Slices of `step` items that cover a length."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


class _Thread(threading.local):
    #: While this thread has an item of parallel work: reports on that work, and raises if it is to stop.
    checkpoint: Callable[[], None] | None = None


_THREAD = _Thread()


def in_parallel(
    work: Callable[[T], R], items: Sequence[T], progress: Progress = SILENT, doing: str = ""
) -> list[R]:
    """`work` done on each item, with the answers in order. The first item's error, or a cancel, stops all.

    Called from within such work, it stays on its thread, since the cores are taken.
    """
    if checkpoint := _THREAD.checkpoint:
        return [_after(checkpoint, work, item) for item in items]
    if len(items) < 2 or holds_flint():
        return [work(item) for item in items]
    answers: list[Any] = [None] * len(items)
    waiting = list(reversed(range(len(items))))
    errors: dict[int, BaseException] = {}

    def check(reporter: Progress, index: int) -> None:
        try:
            reporter.update(index / len(items), doing)
        except BaseException as cancel:
            errors[-1] = cancel
        if (first := min(errors.copy(), default=index)) < index:
            raise errors[first]

    def serve(reporter: Progress) -> None:
        while not errors:
            try:
                index = waiting.pop()
            except IndexError:
                break
            _THREAD.checkpoint = partial(check, reporter, index)
            try:
                answers[index] = work(items[index])
                check(reporter, index)
            except BaseException as error:
                errors[index if isinstance(error, Exception) else -1] = error
            finally:
                _THREAD.checkpoint = None

    helpers = [threading.Thread(target=serve, args=(SILENT,)) for _ in range(min(CORES, len(items)) - 1)]
    with single_blas_thread():
        try:
            for helper in helpers:
                helper.start()
            serve(progress)
            for helper in helpers:
                helper.join()
        except BaseException as cancel:  # Ctrl-C can come while this thread only waits.
            errors[-1] = cancel
    if errors:
        raise errors[min(errors)]
    return answers


def _after(checkpoint: Callable[[], None], work: Callable[[T], R], item: T) -> R:
    checkpoint()
    return work(item)
