"""Python's collector of cycles, held back during work that makes many objects and little garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collecting_after(new_objects: int) -> Iterator[None]:
    """With 0, nothing is collected."""
    thresholds = gc.get_threshold()
    gc.set_threshold(new_objects)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
