"""How the algebra gives up."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline = ContextVar("deadline", default=math.inf)
_depth = ContextVar("depth", default=0)


class Intractable(ArithmeticError):
    """A formula cannot be brought to its normal form."""


class TooLarge(Intractable):
    pass


class Undefined(Intractable):
    """A division by zero, or the like."""


class OutOfTime(Exception):
    """This is no `Intractable`, so that no cache remembers a failure that more time would mend."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Algebra inside raises `OutOfTime` once this thread has worked for so long."""
    token = _deadline.set(min(_deadline.get(), time.thread_time() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def depth_limit(most: int) -> Iterator[None]:
    """For an argument that can lead back to itself: raises `TooLarge` inside so many others like it."""
    if _depth.get() >= most:
        raise TooLarge
    token = _depth.set(_depth.get() + 1)
    try:
        yield
    finally:
        _depth.reset(token)


def check_time() -> None:
    if time.thread_time() > _deadline.get():
        raise OutOfTime
