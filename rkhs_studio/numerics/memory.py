"""Refuses work that would not fit in memory, before the system ends the process for it."""

from rkhs_studio.errors import InputError

_ALWAYS_FITS = 500e6


def fits_in_memory(size: float) -> bool:
    """Whether so many bytes leave a margin of the free memory."""
    return size < _ALWAYS_FITS or size < 0.8 * _available()


def require_memory(size: float, what: str) -> None:
    """Refuses `what`, by that name, unless its bytes fit."""
    if not fits_in_memory(size):
        raise InputError(
            f"{what} needs {size / 1e9:,.1f} GB of memory, and {_available() / 1e9:.1f} GB is free."
        )


def _available() -> int:
    import psutil

    return int(psutil.virtual_memory().available)
