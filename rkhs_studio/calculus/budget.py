"""How the calculus gives up. Work is counted in steps, so that it stops at the same place on any machine."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from rkhs_studio.caches import cached
from rkhs_studio.errors import OutOfTime

P = ParamSpec("P")
T = TypeVar("T")

#: The steps that take about a second. A step is the product of two terms, or like work.
SECOND = 50_000
#: The clock ends work whose steps are far slower than they should be: after a minute, and 30 times its due.
_GRACE, _SLOWNESS = 60, 30
_STEPS_BETWEEN_GLANCES = 50


class Intractable(ArithmeticError):
    """A formula cannot be brought to its normal form."""


class TooLarge(Intractable):
    pass


class Undefined(Intractable):
    """A division by zero, or the like."""


class OutOfBudget(Exception):
    """This is no `Intractable`, so that no cache remembers a failure that more steps would mend."""


@dataclass
class _Account:
    """One outermost budget, with all that is nested in it."""

    limit: float
    deadline: float
    spent: float = 0
    last_glance: float = 0
    memo: dict[Hashable, Any] = field(default_factory=dict)


_account: ContextVar[_Account | None] = ContextVar("account", default=None)
_ABSENT = object()
_depth = ContextVar("depth", default=0)
_watcher: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def step_limit(steps: float) -> Iterator[None]:
    """Work inside raises `OutOfBudget` after so many steps, or sooner if an enclosing budget runs out."""
    deadline = time.thread_time() + _GRACE + _SLOWNESS * steps / SECOND
    account = _account.get() or _Account(steps, deadline)
    token, outer = _account.set(account), (account.limit, account.deadline)
    account.limit = min(account.limit, account.spent + steps)
    account.deadline = min(account.deadline, deadline)
    try:
        yield
    finally:
        account.limit, account.deadline = outer
        _account.reset(token)


def attempt(steps: float, work: Callable[[], T]) -> T | None:
    """What the work gives within so many steps, or None where the calculus gives up."""
    try:
        with step_limit(steps):
            return work()
    except (Intractable, OutOfBudget):
        return None


def spend(steps: float = 1) -> None:
    """Counts work that is about to be done. Outside any budget, it is free."""
    if (account := _account.get()) is None:
        return
    account.spent += steps
    if account.spent > account.limit:
        raise OutOfBudget
    if (unseen := account.spent - account.last_glance) >= _STEPS_BETWEEN_GLANCES:
        account.last_glance = account.spent
        if time.thread_time() > account.deadline:
            raise OutOfTime
        if watcher := _watcher.get():
            Context().run(watcher, unseen)


@contextmanager
def watched(watcher: Callable[[float], None]) -> Iterator[None]:
    """Tells the watcher of the steps that are spent inside, every few of them. It may raise, to end the work.

    What the watcher itself does is outside every budget.
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def spent() -> float:
    """The steps so far, since the outermost budget began."""
    account = _account.get()
    return account.spent if account else 0


def metered(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`cached`, for a function that spends steps.

    Inside a budget it remembers only what the outermost one has paid for. Otherwise a question would get
    further on its second asking, and a verdict would depend on what was asked before.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        lasting = cached(size)(function)

        @wraps(function)
        def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
            if (account := _account.get()) is None:
                return lasting(*args, **kwargs)
            key = function, args, *kwargs.items()
            value = account.memo.get(key, _ABSENT)
            if value is _ABSENT:
                value = account.memo[key] = function(*args, **kwargs)
            return cast(T, value)

        return remembering

    return decorate


def self_contained(size: int, steps: float) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`metered`, for costly work that later questions share, such as what is known of a kernel alone.

    The work has a budget of its own, so it takes the same steps whatever came before. Each outermost budget
    pays for those, though only the first waits for them.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @cached(size)
        def alone(*args: P.args, **kwargs: P.kwargs) -> tuple[Any, type[Exception] | None, float]:
            token, depth = _account.set(None), _depth.set(0)
            try:
                with step_limit(steps):
                    try:
                        return function(*args, **kwargs), None, spent()
                    except (Intractable, OutOfBudget) as error:
                        return None, type(error), spent()
            finally:
                _account.reset(token)
                _depth.reset(depth)

        @metered(0)
        @wraps(function)
        def paying(*args: P.args, **kwargs: P.kwargs) -> T:
            value, failure, cost = alone(*args, **kwargs)
            spend(cost)
            if failure:
                raise failure
            return cast(T, value)

        return paying

    return decorate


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
