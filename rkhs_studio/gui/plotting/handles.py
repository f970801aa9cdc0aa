"""The draggable points and lines of a plot. They outlive each result, so that a drag goes on across them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt

from rkhs_studio.gui.plotting.axes import PlotAxis
from rkhs_studio.gui.theme import Theme
from rkhs_studio.plugin.marks import Handle, Range, X, Y

Edit = Callable[[dict[str, Any], object], object]


class Handles:
    def __init__(
        self, box: Any, x: PlotAxis, y: PlotAxis, theme: Theme, edit: Edit, released: Callable[[], object]
    ) -> None:
        self._box, self._x, self._y, self._theme = box, x, y, theme
        self._edit, self._released = edit, released
        self.marks: list[Handle] = []
        self.items: list[Any] = []
        #: The one that the arrow keys move.
        self.chosen: int | None = None
        self._gesture, self._dragged = object(), None

    @property
    def is_dragging(self) -> bool:
        return self._dragged is not None

    def show(self, marks: Sequence[Handle]) -> None:
        kinds = [[(mark.x is None, mark.y is None) for mark in group] for group in (marks, self.marks)]
        if kinds[0] != kinds[1]:
            if self.is_dragging:
                return
            for item in self.items:
                self._box.removeItem(item)
            self.items, self.chosen = [self._item(index, mark) for index, mark in enumerate(marks)], None
        self.marks = list(marks)
        for index, (mark, item) in enumerate(zip(self.marks, self.items, strict=True)):
            self._style(item, mark, index == self.chosen)
            if item is not self._dragged:
                self._place(item, mark.x, mark.y)

    def _item(self, index: int, mark: Handle) -> Any:
        if mark.x is None or mark.y is None:
            item = pg.InfiniteLine(angle=0 if mark.x is None else 90, movable=True)
            item.addMarker("<|>", 0.04 if mark.x is None else 0.94, 9)
            item.setCursor(Qt.CursorShape.SizeVerCursor if mark.x is None else Qt.CursorShape.SizeHorCursor)
        else:
            item = pg.TargetItem(size=13 * self._theme.zoom, symbol="o")
            item.setCursor(Qt.CursorShape.OpenHandCursor)
        item.setZValue(1000)
        item.sigPositionChanged.connect(lambda *_: self._moved(index))
        item.sigPositionChangeFinished.connect(lambda *_: self._finished())
        self._box.addItem(item, ignoreBounds=True)
        return item

    def _style(self, item: Any, mark: Handle, is_chosen: bool) -> None:
        colors = self._theme.colors
        color = colors.color(mark.color)
        if getattr(item, "look", None) == (look := (color, is_chosen, self._theme.zoom)):
            return
        item.look = look
        if isinstance(item, pg.InfiniteLine):
            item.setPen(color, width=(3 if is_chosen else 1) * self._theme.zoom)
            item.setHoverPen(color, width=3.5)
        else:
            item.setPen(colors.ink if is_chosen else colors.paper, width=2)
            item.setBrush(color)
            item.setHoverPen(colors.ink, width=2)
            item.setHoverBrush(color)

    def _place(self, item: Any, x: float | None, y: float | None) -> None:
        places = (0 if at is None else float(axis.to_view(at)) for axis, at in ((self._x, x), (self._y, y)))
        with QSignalBlocker(item):
            item.setPos(pg.Point(*places))

    def _moved(self, index: int) -> None:
        self._dragged = self.items[index]
        self._move(index, self.items[index].pos())

    def _move(self, index: int, place: Any) -> None:
        mark, (width, height) = self.marks[index], self._box.viewPixelSize()

        def read(axis: PlotAxis, at: float, pixel: float, limits: Range | None) -> float:
            value = short(axis.to_data(at), abs(axis.to_data(at + pixel) - axis.to_data(at)))
            return min(max(value, limits[0]), limits[1]) if limits else value

        x = read(self._x, place.x(), width, mark.x_range) if mark.moves(X) else mark.x
        y = read(self._y, place.y(), height, mark.y_range) if mark.moves(Y) else mark.y
        self._place(self.items[index], None if mark.x is None else x, None if mark.y is None else y)
        self._edit(mark.edits(x or 0, y or 0), self._gesture)

    def _finished(self) -> None:
        self._gesture, self._dragged = object(), None
        self._released()

    def choose_next(self) -> None:
        if self.marks:
            self.chosen = 0 if self.chosen is None else (self.chosen + 1) % len(self.marks)
            self._gesture = object()
            self.show(self.marks)

    def nudge(self, across: float, up: float) -> None:
        """Moves the chosen handle by shares of the view, and by no less than its step."""
        if self.chosen is not None:
            view, step = self._box.viewRect(), self.marks[self.chosen].step or 0
            moves = (
                share and (1 if share > 0 else -1) * max(abs(share) * length, 0 if axis.is_log else step)
                for share, length, axis in ((across, view.width(), self._x), (up, view.height(), self._y))
            )
            self._move(self.chosen, self.items[self.chosen].pos() + pg.Point(*moves))


def short(value: float, pixel: float) -> float:
    """The value with no more digits than a pixel tells apart."""
    return round(value, -math.floor(math.log10(pixel))) if 0 < pixel < math.inf else value
