"""One pyqtgraph item that paints a list of marks. An item for each would cost more to make than to paint."""

import math
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPolygonF, QTransform

from rkhs_studio.arrays import Floats
from rkhs_studio.gui.mathtext import formula_image
from rkhs_studio.gui.plotting.axes import PlotAxis
from rkhs_studio.gui.plotting.cloud import Cloud, as_image
from rkhs_studio.gui.plotting.styles import color_of, pen_of, symbol_picture
from rkhs_studio.gui.theme import Theme
from rkhs_studio.plugin.marks import Bars, Curve, Image, Label, Mark, Plot, Points, Region, Rule, Sentence
from rkhs_studio.plugin.primitives import extent, floats, levels, point_size
from rkhs_studio.typesetting.formulas import Typeset

#: Beyond this many points in a plot, they are drawn as one raster.
_RASTER_FROM = 4000
_MOST_PIXELS = 1200
_FAR = 1e7
#: Qt's time for a line grows with the square of its length, so a long one is drawn in pieces.
_PIECE = 40
#: Where a label lies from its point, in its own widths and heights.
_PLACES = {"above": (0, -1), "below": (0, 1), "left": (-1, 0), "right": (1, 0), "center": (0, 0)}


class Layer(pg.GraphicsObject):  # type: ignore[misc]
    """It works in pixels, so that values of 1e-90 draw as well as values of 1."""

    def __init__(self, box: Any, x: PlotAxis, y: PlotAxis, theme: Theme) -> None:
        super().__init__()
        self._box, self._x, self._y, self._theme = box, x, y, theme
        self.marks: Sequence[Mark] = ()
        self._plot: Plot | None = None
        self._cloud: Cloud | None = None
        self._pictures: dict[Mark, QImage] = {}
        self.setParentItem(box)
        box.sigResized.connect(lambda *_: self.prepareGeometryChange())
        box.sigRangeChanged.connect(lambda *_: self.update())

    def show_marks(self, plot: Plot, marks: Sequence[Mark]) -> None:
        if not (marks or self.marks):
            return
        marks = [mark for mark in marks if mark.strength]
        self._plot, self.marks, self._pictures = plot, marks, {}
        many = [mark for mark in marks if isinstance(mark, Points) and np.size(mark.x) > 200]
        is_cloud = sum(np.size(mark.x) for mark in many) > _RASTER_FROM
        self._cloud = Cloud(many, self._x, self._y, self._theme.colors) if is_cloud else None
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self._box.rect())

    def _across(self, x: Any) -> Floats:
        left, right = self._box.viewRange()[0]
        return _pixels(self._x.to_view(floats(x)), left, right, self._box.width())

    def _down(self, y: Any) -> Floats:
        top, bottom = self._box.viewRange()[1][:: 1 if self._box.yInverted() else -1]
        return _pixels(self._y.to_view(floats(y)), top, bottom, self._box.height())

    def paint(self, painter: QPainter, *_: Any) -> None:
        try:
            self._paint(painter)
        except Exception as error:  # One that escapes into Qt's painting ends the process.
            sys.excepthook(type(error), error, error.__traceback__)

    def _paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        with np.errstate(all="ignore"):
            for mark in self.marks:
                painter.setOpacity(mark.strength)
                match mark:
                    case Curve():
                        self._curve(painter, mark)
                    case Points():
                        self._points(painter, mark)
                    case Region():
                        self._region(painter, mark)
                    case Bars():
                        self._bars(painter, mark)
                    case Image():
                        self._image(painter, mark)
                    case Rule():
                        self._rule(painter, mark)
                    case Label():
                        self._label(painter, mark)
                    case Sentence():
                        self._sentence(painter, mark)

    def _curve(self, painter: QPainter, mark: Curve) -> None:
        x, y = _thinned(self._across(mark.x), self._down(mark.y))
        painter.setPen(pen_of(mark, self._theme))
        is_known, ends = np.isfinite(x + y), [[0, len(x)]]
        if not is_known.all():
            ends = np.flatnonzero(np.diff(is_known, prepend=False, append=False)).reshape(-1, 2).tolist()
        piece = _PIECE if mark.style == "solid" else 20 * _PIECE
        for start, stop in ends:
            for first in range(start, stop - 1, piece):
                part = slice(first, min(first + piece + 1, stop))
                painter.drawPolyline(arrayToQPolygonF(x[part], y[part]))
        if mark.arrow and len(x) > 1 and is_known[-2:].all():
            angle, zoom = math.atan2(y[-1] - y[-2], x[-1] - x[-2]), self._theme.zoom
            turn = QTransform().translate(x[-1], y[-1]).rotateRadians(angle).scale(zoom, zoom)
            head = QPolygonF([QPointF(1, 0), QPointF(-11, 4.5), QPointF(-11, -4.5)])
            self._fill(painter, turn.map(head), color_of(mark, self._theme))

    @staticmethod
    def _fill(painter: QPainter, shape: QPolygonF, color: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawPolygon(shape)

    def _region(self, painter: QPainter, mark: Region) -> None:
        x, y = _thinned(self._across(mark.x), self._down(mark.y))
        if (is_known := np.isfinite(x + y)).any():
            self._fill(painter, arrayToQPolygonF(x[is_known], y[is_known]), color_of(mark, self._theme))

    def _bars(self, painter: QPainter, mark: Bars) -> None:
        left, right = (self._across(floats(mark.x) + side * mark.width / 2) for side in (-1, 1))
        floor = self._box.height() if self._y.is_log else float(self._down(0)[0])
        color = color_of(mark, self._theme)
        for x0, x1, top in zip(left.tolist(), right.tolist(), self._down(mark.height).tolist(), strict=True):
            if math.isfinite(x0 + top):
                painter.fillRect(QRectF(x0, min(top, floor), max(x1 - x0, 0.7), abs(top - floor)), color)

    def _points(self, painter: QPainter, mark: Points) -> None:
        assert self._plot
        colors, ratio = self._theme.colors, painter.device().devicePixelRatioF()
        size = round(point_size(mark, self._plot) * self._theme.zoom, 1)
        if self._cloud and mark in self._cloud.marks:
            if mark is self._cloud.marks[0]:
                ranges, width, height = self._box.viewRange(), self._box.width(), self._box.height()
                picture = self._cloud.picture(ranges, width * ratio, height * ratio, size * ratio)
                edges = *map(self._x.to_data, ranges[0]), *map(self._y.to_data, ranges[1])
                self._place(painter, picture, *edges)
            return
        x, y = self._across(mark.x), self._down(mark.y)
        shades = [colors.color(mark.color)] * len(x)
        if mark.values is not None:
            values = floats(mark.values)
            tints = colors.shaded(values, "sequential", levels(values), steps=48).tolist()
            shades = [f"#{bytes(shade[:3]).hex()}" if shade[3] else colors.muted for shade in tints]
        pictures = {
            shade: symbol_picture(mark.symbol, size, shade, colors.paper, ratio) for shade in set(shades)
        }
        half = max((picture.width() for picture in pictures.values()), default=0) / ratio / 2
        for across, down, shade in zip((x - half).tolist(), (y - half).tolist(), shades, strict=True):
            if abs(across) + abs(down) < _FAR / 100:
                painter.drawPixmap(QPointF(across, down), pictures[shade])

    def _image(self, painter: QPainter, mark: Image) -> None:
        if mark not in self._pictures:
            values = floats(mark.values)
            values = values[:: 1 + len(values) // _MOST_PIXELS, :: 1 + values.shape[1] // _MOST_PIXELS]
            pixels = self._theme.colors.shaded(values, mark.colors, mark.levels or (0, 1))
            self._pictures[mark] = as_image(pixels)
        self._place(painter, self._pictures[mark], *extent(mark))

    def _place(self, painter: QPainter, picture: QImage, x0: float, x1: float, y0: float, y1: float) -> None:
        """Draws a picture whose first row lies at y0."""
        (left, right), (first, last) = self._across([x0, x1]).tolist(), self._down([y0, y1]).tolist()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.translate(left, first)
        painter.scale((right - left) / picture.width(), (last - first) / picture.height())
        painter.drawImage(0, 0, picture)
        painter.restore()

    def _rule(self, painter: QPainter, mark: Rule) -> None:
        at = float((self._down(mark.y) if mark.x is None else self._across(mark.x))[0])
        if math.isfinite(at):
            painter.setPen(pen_of(mark, self._theme))
            width, height = self._box.width(), self._box.height()
            painter.drawLine(QLineF(0, at, width, at) if mark.x is None else QLineF(at, 0, at, height))

    def _label(self, painter: QPainter, mark: Label) -> None:
        """A label near the edge moves inward, so that it is never cut."""
        point, room = QPointF(self._across(mark.x)[0], self._down(mark.y)[0]), self.boundingRect()
        if not room.adjusted(-2, -2, 2, 2).contains(point):
            return
        painter.setFont(self._theme.font(0.95))
        place = QRectF(painter.fontMetrics().boundingRect(0, 0, 0, 0, 0, mark.text))
        (across, down), zoom = _PLACES[mark.place], self._theme.zoom
        width, height = place.width(), place.height()
        place.moveCenter(point + QPointF(across * (width / 2 + 9 * zoom), down * (height / 2 + 6 * zoom)))
        place.moveLeft(max(2, min(place.x(), room.width() - width)))
        place.moveTop(max(0, min(place.y(), room.height() - height)))
        painter.setPen(color_of(mark, self._theme))
        painter.drawText(place, Qt.TextFlag.TextDontClip, mark.text)

    def _sentence(self, painter: QPainter, mark: Sentence) -> None:
        font, color = self._theme.font(1.1), self._theme.colors.color(mark.color)
        painter.setFont(font)
        metrics, ratio = painter.fontMetrics(), painter.device().devicePixelRatioF()
        parts = [run if isinstance(run, str) else _formula(run, font, color, ratio) for run in mark.runs]
        sizes = [
            QSizeF(metrics.horizontalAdvance(part), metrics.height())
            if isinstance(part, str)
            else part.deviceIndependentSize()
            for part in parts
        ]
        left, right = self._across([mark.x, mark.until]).tolist()
        shrink = min(1, (right - left) / (sum(size.width() for size in sizes) or 1))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(color)
        painter.translate(round(left), round(self._down(mark.y)[0]))
        painter.scale(shrink, shrink)
        for part, size in zip(parts, sizes, strict=True):
            if isinstance(part, str):
                painter.drawText(QPointF(0, metrics.xHeight() / 4), part)
            else:
                painter.drawImage(QPointF(0, -(size.height() // 2)), part)
            painter.translate(size.width(), 0)
        painter.restore()


@lru_cache(maxsize=128)
def _formula(formula: Typeset, font: QFont, color: str, pixel_ratio: float) -> QImage:
    return formula_image(formula, font, color, pixel_ratio, math.inf)


def _pixels(values: Floats, start: float, stop: float, length: float) -> Floats:
    return np.minimum(np.maximum((values - start) / (stop - start) * length, -_FAR), _FAR)


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Drops the points that the eye would not miss: within a few pixels, the line turns by a few degrees."""
    if len(x) < 60:
        return x, y
    points = x + 1j * y
    steps = points[1:] - points[:-1]
    lengths, bends = np.fmin(abs(steps), _FAR), steps[1:] * steps[:-1].conj()  # Beside a gap, all are kept.
    turns = np.fmin(abs(np.arctan2(bends.imag, bends.real)), math.pi)
    change = np.floor((turns / 0.1 + (lengths[1:] + lengths[:-1]) / 24 + (bends == 0)).cumsum())
    is_kept = np.ones(len(x), bool)
    is_kept[1], is_kept[2:-1] = change[0] > 0, change[1:] > change[:-1]
    return x[is_kept], y[is_kept]
