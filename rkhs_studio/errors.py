"""The exceptions that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do.

    `parameter` names the parameter at fault, so that the window can show the message at its field.
    """

    def __init__(self, message: str, parameter: str | None = None) -> None:
        # A file's name or an argument may hold bytes that are no characters, and that nothing could print.
        super().__init__(message.encode(errors="backslashreplace").decode())
        self.parameter = parameter


class OutOfTime(Exception):
    """The clock ended a proof before its budget of steps did.

    Only the code that runs an experiment catches this, so no cache remembers an answer that was cut short.
    """


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known name, or nothing if none is near."""
    spelled = {word.casefold(): word for word in known}
    near = get_close_matches(name.casefold(), spelled, n=1)
    return f" Did you mean '{spelled[near[0]]}'?" if near else ""


@contextmanager
def blame(parameter: str) -> Iterator[None]:
    """Lays any input error raised inside, unless it names a parameter already, at this parameter."""
    try:
        yield
    except InputError as error:
        error.parameter = error.parameter or parameter
        raise


@contextmanager
def needing_memory() -> Iterator[None]:
    """Turns a lack of memory inside into a message."""
    try:
        yield
    except MemoryError:
        raise InputError("There is not enough memory for this. Use fewer rows or a smaller size.") from None
