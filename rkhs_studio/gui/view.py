"""What a topic's `views.py` builds on: how its plots are arranged, and what the mouse does in them."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from rkhs_studio.gui.painting import PointPainter
from rkhs_studio.gui.plotting.widget import PlotWidget
from rkhs_studio.plugin.result import Result

__all__ = ["PlotWidget", "PointPainter", "View"]

Cell = str | tuple[str, ...]


class View:
    """The default view puts the first two plots side by side, and the rest in tabs behind the second.

    A view runs in the window's process: it imports no mathematics, and changes the result only by `edit`.
    """

    #: Rows of cells. A cell is a plot's name, or several names that share it as tabs. A plot that is not
    #: named becomes a tab of the last cell, and a name that the result lacks takes no room.
    arrangement: ClassVar[tuple[tuple[Cell, ...], ...]] = ()

    def __init__(self, edit: Callable[[Mapping[str, Any]], None]) -> None:
        #: Sets parameters, as one step that can be undone.
        self.edit = edit
        #: The parameters as they are now, and the newest result, which may be one step behind them.
        self.parameters: Mapping[str, Any] = {}
        self.result: Result | None = None

    def attach(self, name: str, plot: PlotWidget) -> None:
        """Called once for each plot, to add tools and to connect to its signals."""

    def refresh(self) -> None:
        """Called after each new result is drawn."""
