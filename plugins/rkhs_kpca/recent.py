"""Remembers the last few costly results, so that a slider which does not change them does not redo them."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import numpy as np

from rkhs_studio.arrays import Array
from rkhs_studio.caches import register

T = TypeVar("T")


def fingerprint(*arrays: Array) -> Hashable:
    return tuple((array.shape, hashlib.sha256(np.ascontiguousarray(array).data).digest()) for array in arrays)


class Recent(Generic[T]):
    """Unlike `lru_cache`, it keeps the key apart from the work, which takes arrays and reports progress."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept: dict[Hashable, T] = {}
        register(self._kept.clear)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._kept

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        value = self._kept.pop(key, None)
        if value is None:
            for old in list(self._kept)[: max(0, len(self._kept) + 1 - self._size)]:
                self._kept.pop(old, None)  # First, to free its memory for the work.
            value = make()
        self._kept[key] = value
        return value
