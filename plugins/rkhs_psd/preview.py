"""A first picture, for work that turns out to be slow."""

import time
from collections.abc import Callable
from contextlib import suppress

from rkhs_studio.errors import InputError
from rkhs_studio.plugin import Result, Verdict
from rkhs_studio.progress import Progress

PENDING = Verdict.undecided("Looking for a proof or a counterexample…")
_WAIT = 0.012


class Previewing(Progress):
    """Offers what `make` gives once, at the first report that comes after a short wait.

    So a quick answer is shown whole, and a slow one does not hold up a slider.
    """

    def __init__(self, progress: Progress, make: Callable[[], Result] | None = None) -> None:
        self.make = make
        self._stage: tuple[float, str] | None = None
        self._progress, self._due = progress, time.monotonic() + _WAIT

    def again(self) -> None:
        """Lets one more picture follow, after the same wait."""
        self._due = time.monotonic() + _WAIT

    def begin(self, share: float, doing: str) -> None:
        """Reports a part of the work. That part's own reports then repeat this one."""
        self._stage = share, doing
        self.update(share, doing)

    def update(self, share: float, doing: str = "") -> None:
        if self.make and time.monotonic() >= self._due:
            self._due = float("inf")
            with suppress(InputError):  # The work itself will find that fault, and say it better.
                self._progress.partial(self.make)
        self._progress.update(*(self._stage or (share, doing)))
