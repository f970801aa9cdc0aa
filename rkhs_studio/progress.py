"""How a computation reports on itself."""

from collections.abc import Callable


class Progress:
    """The silent default. In the window either call may raise, to end work that is no longer wanted."""

    def update(self, share: float, doing: str = "") -> None:
        """Reports that a share, from 0 to 1, of the present step is done."""

    def partial(self, make: Callable[[], object]) -> None:
        """Offers a quick `Result` to show while a refinement follows. Only the window calls `make`."""


SILENT = Progress()
