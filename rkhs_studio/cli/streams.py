"""Standard output and standard error, either of which may be closed, or on a full disk."""

import errno
import os
import sys
from contextlib import suppress
from typing import Any, TextIO

from rkhs_studio.console import printable
from rkhs_studio.errors import InputError


def say(text: str, end: str = "\n") -> None:
    """Prints an answer. A reader that has stopped reading, as `head` does, is no fault."""
    try:
        print(printable(text), end=end, flush=True)
    except OSError as error:
        _abandon(sys.stdout)
        # Windows reports a closed pipe as an invalid argument.
        if not isinstance(error, BrokenPipeError) and not (os.name == "nt" and error.errno == errno.EINVAL):
            raise InputError(f"The output cannot be written: {error.strerror or error}.") from None


def complain(text: str) -> None:
    Remarks().write(f"{text}\n")


class Remarks:
    """Standard error, where a write that fails costs only the remark, and not the run."""

    def write(self, text: str) -> int:
        if sys.stderr is not None:
            try:
                print(printable(text, sys.stderr), end="", file=sys.stderr, flush=True)
            except OSError:
                _abandon(sys.stderr)
        return len(text)

    def flush(self) -> None:
        """Each write has been flushed."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


def _abandon(stream: TextIO) -> None:
    """What is left in the buffer would fail again as Python exits."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
