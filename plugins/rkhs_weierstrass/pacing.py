"""Quick results for work that turns out to be slow."""

import time
from collections.abc import Callable

from rkhs_studio.plugin import Result
from rkhs_studio.progress import Progress

_FIRST_WAIT = 0.015
_LATER_WAIT = 0.4


class Previews:
    """Offers a quick result only once the work has taken a while.

    Where the caches hold the whole answer, a slider so shows that answer, and never an unfinished one.
    """

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._due = time.monotonic() + _FIRST_WAIT

    def offer(self, make: Callable[[], Result]) -> None:
        if time.monotonic() >= self._due:
            self._progress.partial(make)
            self._due = time.monotonic() + _LATER_WAIT
