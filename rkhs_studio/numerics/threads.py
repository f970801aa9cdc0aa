"""Work on all cores. numpy releases the interpreter's lock, so threads will do."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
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


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Holds BLAS to one thread: its idle threads spin, and take the cores from ours."""
    with _controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"):
        yield


def strips(length: int, step: int) -> list[slice]:
    """Slices of `step` items that cover a length."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def in_parallel(
    work: Callable[[T], R], items: Sequence[T], progress: Progress = SILENT, doing: str = ""
) -> list[R]:
    """`work` done on each item, with the answers in order. An error, or a cancel, stops every thread."""
    if len(items) < 2 or holds_flint():
        return [work(item) for item in items]
    answers: list[Any] = [None] * len(items)
    waiting = list(reversed(range(len(items))))
    errors: list[BaseException] = []

    def serve(reporter: Progress) -> None:
        try:
            while not errors:
                try:
                    index = waiting.pop()
                except IndexError:
                    return
                answers[index] = work(items[index])
                reporter.update(index / len(items), doing)
        except BaseException as error:
            errors.append(error)

    helpers = [threading.Thread(target=serve, args=(SILENT,)) for _ in range(min(CORES, len(items)) - 1)]
    with single_blas_thread():
        for helper in helpers:
            helper.start()
        serve(progress)
        for helper in helpers:
            helper.join()
    if errors:
        raise errors[0]
    return answers
