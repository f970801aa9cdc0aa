"""The pyqtgraph items that draw each mark."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from rkhs_studio.gui.plotting.axes import Axis
from rkhs_studio.gui.plotting.cloud import Cloud
from rkhs_studio.gui.theme import Theme
from rkhs_studio.plugin.marks import Bars, Curve, Image, Label, Mark, Plot, Points, Region, Rule
from rkhs_studio.plugin.primitives import extent, floats, levels, point_size

SYMBOLS = {
    "circle": "o",
    "square": "s",
    "triangle": "t1",
    "diamond": "d",
    "cross": "x",
    "plus": "+",
    "star": "star",
    "ring": "o",
}
_STYLES = {"solid": Qt.PenStyle.SolidLine, "dashed": Qt.PenStyle.DashLine, "dotted": Qt.PenStyle.DotLine}
#: The side of a label that touches its point.
_ANCHORS = {"above": (0.5, 1), "below": (0.5, 0), "left": (1, 0.5), "right": (0, 0.5), "center": (0.5, 0.5)}
#: Beyond this many points in a plot, they are drawn as one raster.
_RASTER_FROM = 4000
_MOST_PIXELS = 1200


def color_of(mark: Mark, theme: Theme) -> QColor:
    color = QColor(theme.colors.color(mark.color))
    color.setAlphaF(getattr(mark, "opacity", 1))
    return color


def pen_of(mark: Mark, theme: Theme) -> QPen:
    width = mark.width if isinstance(mark, Curve) else 1.2
    pen: QPen = pg.mkPen(
        color_of(mark, theme), width=width * theme.zoom, style=_STYLES[getattr(mark, "style", "solid")]
    )
    return pen


def items_of(plot: Plot, x: Axis, y: Axis, theme: Theme) -> Iterator[Any]:
    """The items of all marks but handles, from the bottom up."""
    clouds = [mark for mark in plot.marks if isinstance(mark, Points) and np.size(mark.x) > 200]
    if sum(np.size(mark.x) for mark in clouds) < _RASTER_FROM:
        clouds = []
    for mark in plot.marks:
        if mark in clouds:
            if mark is clouds[0]:
                yield Cloud(clouds, x, y, theme.colors, point_size(mark, plot) * theme.zoom)
            continue
        match mark:
            case Curve():
                yield from _curve(mark, x, y, theme)
            case Points():
                yield _points(mark, point_size(mark, plot) * theme.zoom, x, y, theme)
            case Region() if np.size(mark.x):
                region = QGraphicsPathItem(
                    pg.arrayToQPath(x.to_view(mark.x), y.to_view(mark.y), connect="finite")
                )
                region.setPen(pg.mkPen(None))
                region.setBrush(color_of(mark, theme))
                yield region
            case Bars():
                left, right = (x.to_view(floats(mark.x) + side * mark.width / 2) for side in (-1, 1))
                top = y.to_view(mark.height)
                floor = y.to_view((plot.y_range or (1, 1))[0]) if y.is_log else 0
                if (known := np.isfinite(left + top)).any():
                    ends = {"x0": left[known], "x1": right[known], "y0": floor, "y1": top[known]}
                    yield pg.BarGraphItem(**ends, brush=color_of(mark, theme), pen=pg.mkPen(None))
            case Image():
                values = floats(mark.values)
                values = values[:: 1 + len(values) // _MOST_PIXELS, :: 1 + values.shape[1] // _MOST_PIXELS]
                pixels = theme.colors.shaded(values, mark.colors, mark.levels or (0, 1))
                x0, x1, y0, y1 = extent(mark)
                image = pg.ImageItem(pixels, axisOrder="row-major", levels=None, autoLevels=False)
                image.setRect(QRectF(x0, y0, x1 - x0, y1 - y0))
                yield image
            case Rule():
                place = float(y.to_view(mark.y) if mark.x is None else x.to_view(mark.x))
                if math.isfinite(place):
                    yield pg.InfiniteLine(place, 0 if mark.x is None else 90, pen_of(mark, theme))
            case Label():
                text = pg.TextItem(mark.text, color_of(mark, theme), anchor=_ANCHORS[mark.place])
                text.setFont(theme.font(0.95))
                text.setPos(float(x.to_view(mark.x)), float(y.to_view(mark.y)))
                yield text


def _curve(mark: Curve, x: Axis, y: Axis, theme: Theme) -> Iterator[Any]:
    across, up = x.to_view(mark.x), y.to_view(mark.y)
    curve = pg.PlotCurveItem(across, up, pen=pen_of(mark, theme), connect="finite", antialias=True)
    curve.setSegmentedLineMode("on" if mark.style == "solid" and mark.opacity == 1 else "off")
    yield curve
    if mark.arrow and len(across) > 1:
        yield _ArrowHead(
            pg.Point(across[-2], up[-2]), pg.Point(across[-1], up[-1]), color_of(mark, theme), theme.zoom
        )


class _ArrowHead(pg.ArrowItem):  # type: ignore[misc]
    def __init__(self, tail: Any, tip: Any, color: QColor, zoom: float) -> None:
        super().__init__(headLen=12 * zoom, tipAngle=38, pen=None, brush=color)
        self._tail, self._tip = tail, tip
        self.setPos(tip)

    def paint(self, painter: Any, *rest: Any) -> None:
        """The direction on the screen depends on the zoom."""
        step = self.parentItem().mapToScene(self._tail) - self.parentItem().mapToScene(self._tip)
        painter.rotate(math.degrees(math.atan2(step.y(), step.x())))
        super().paint(painter, *rest)

    def boundingRect(self) -> QRectF:
        return QRectF(-24, -24, 48, 48)


def _points(mark: Points, size: float, x: Axis, y: Axis, theme: Theme) -> Any:
    across, up = x.to_view(mark.x), y.to_view(mark.y)
    known = np.isfinite(across + up)
    brush: Any = pg.mkBrush(color_of(mark, theme))
    pen = pg.mkPen(theme.colors.paper, width=0.6) if size > 4 else pg.mkPen(None)
    if mark.values is not None:  # Shared brushes: one for each point is many times slower.
        values = floats(mark.values)
        shades, places = np.unique(
            theme.colors.shaded(values, "sequential", levels(values), steps=48), axis=0, return_inverse=True
        )
        brush = np.array([pg.mkBrush(*shade) for shade in shades.tolist()], dtype=object)[places[known]]
    if mark.symbol == "ring":
        brush, pen = pg.mkBrush(None), pg.mkPen(color_of(mark, theme), width=1.4 * theme.zoom)
    size *= 1.1 if mark.symbol in ("circle", "square", "ring") else 1.3
    return pg.ScatterPlotItem(
        across[known], up[known], symbol=SYMBOLS[mark.symbol], size=size, brush=brush, pen=pen, antialias=True
    )
