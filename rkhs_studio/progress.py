"""How a computation reports on itself."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rkhs_studio.plugin.result import Result


class Progress:
    """The silent default. In the window either call may raise, to end work that is no longer wanted."""

    def update(self, share: float, doing: str = "") -> None:
        """Reports that a share, from 0 to 1, of the present step is done."""

    def partial(self, make: "Callable[[], Result]") -> None:
        """Offers a quick result to show while a refinement follows. Only the window calls `make`."""


SILENT = Progress()
