"""Every cache of computed results, so that all can be emptied at once."""

from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

_clearers: list[Callable[[], None]] = []


def register(clear: Callable[[], None]) -> None:
    """Adds a cache, by the function that empties it."""
    _clearers.append(clear)


def cached(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Remembers a function's last results. One that spends steps of a budget takes `metered` instead."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        remembering = lru_cache(size)(function)
        register(remembering.cache_clear)
        return cast(Callable[P, T], remembering)

    return decorate


def clear_caches() -> None:
    """Empties them all."""
    for clear in _clearers:
        clear()
