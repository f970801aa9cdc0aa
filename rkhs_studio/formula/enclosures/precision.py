"""flint's precision and length of series belong to the process, so one thread at a time may set them."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from flint import ctx

_lock = threading.RLock()
_held = threading.local()


@contextmanager
def _setting(name: str, value: int) -> Iterator[None]:
    with _lock:
        before, was_held = getattr(ctx, name), holds_flint()
        setattr(ctx, name, value)
        _held.is_held = True
        try:
            yield
        finally:
            setattr(ctx, name, before)
            _held.is_held = was_held


def working_precision(bits: int) -> AbstractContextManager[None]:
    """Sets flint's precision for a block, and keeps other threads from changing it."""
    return _setting("prec", bits)


def series_length(length: int) -> AbstractContextManager[None]:
    """flint silently cuts every series at `ctx.cap` terms."""
    return _setting("cap", length)


def holds_flint() -> bool:
    """Whether this thread keeps the others from flint, so that it must not wait for them."""
    return getattr(_held, "is_held", False)
