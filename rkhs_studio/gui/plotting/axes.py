"""An axis with round ticks, on a linear or a log scale. On a log axis, the view holds logarithms."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPainterPath, QPen

from rkhs_studio.arrays import Floats
from rkhs_studio.gui.theme import Theme
from rkhs_studio.plugin.calendar_axis import date_text, date_ticks, unit_for
from rkhs_studio.plugin.marks import Image, Plot, Range

#: A step below this would be near to underflow, and have no logarithm.
_LEAST_STEP = 1e-300
#: In pixels: a tick's length, and how far a text may reach beyond the end of its axis.
_TICK, _OVERHANG = 5, 15
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [step * k for k in range(math.ceil(low / step), math.floor(high / step) + 1)][:50]


def tick_text(value: float, digits: int = 4) -> str:
    return _written(f"{value + 0:.{digits}g}")


def reading(plot: Plot, title: str, value: float, digits: int, span: Range | None) -> str:
    """A place on the axis or the color scale of that title, as a number or as a date."""
    return date_text(value, unit_for(*span)) if span and title in plot.dates else tick_text(value, digits)


def _written(number: str) -> str:
    """1e-06 as 10⁻⁶."""
    mantissa, _, exponent = number.partition("e")
    if exponent and int(exponent):
        mantissa = f"{mantissa}×".removeprefix("1×") + "10" + str(int(exponent)).translate(_RAISED)
    return mantissa.replace("-", "−")


class PlotAxis(pg.GraphicsWidget):  # type: ignore[misc]
    """pyqtgraph's own axis learns its width only as it paints, and so has the whole plot painted twice."""

    def __init__(self, side: str, box: Any, theme: Theme) -> None:
        super().__init__()
        self.title, self.is_log, self.has_grid = "", False, True
        self._is_left, self._box, self._theme = side == "left", box, theme
        self._named: Mapping[float, str] | None = None
        self._is_whole, self._is_dated = False, False
        #: Each tick's distance from the left or the top, with its text; and what they were chosen for.
        self._placed: list[tuple[float, str]] = []
        self._placed_for: object = None
        self._text_room = 0
        self.setZValue(-1000)
        box.sigResized.connect(lambda *_: self.prepareGeometryChange())
        box.sigRangeChanged.connect(lambda *_: self.update())

    def describe(self, plot: Plot, axis: str) -> None:
        """`axis` is "x" or "y"."""
        self.title, self.is_log, self._named = (
            (plot.x, plot.log_x, plot.x_ticks) if axis == "x" else (plot.y, plot.log_y, plot.y_ticks)
        )
        self._is_whole = axis in (plot.whole or "")
        self._is_dated = self.title in plot.dates and not self.is_log
        self.has_grid = not any(isinstance(mark, Image) for mark in plot.marks)
        self.setVisible(plot.has_axes)
        self.update()

    def settle(self) -> bool:
        """Chooses the ticks for the view as it is. True if the axis then needs another thickness."""
        start, stop = self._box.viewRange()[self._is_left]
        if self._is_left and not self._box.yInverted():
            start, stop = stop, start
        length = self._box.height() if self._is_left else self._box.width()
        metrics = QFontMetrics(self._theme.font(0.92))
        wanted = (
            start,
            stop,
            length,
            self.is_log,
            self._named,
            self._is_whole,
            self._is_dated,
            metrics.height(),
        )
        if wanted != self._placed_for:
            self._placed_for, ticks = (
                wanted,
                self._ticks(start, stop, length, metrics) if start != stop else {},
            )
            self._placed = [((at - start) / (stop - start) * length, text) for at, text in ticks.items()]
            widest = max(map(metrics.horizontalAdvance, ticks.values()), default=0)
            if not widest <= self._text_room <= widest + 10:  # The plot holds still for a digit less.
                self._text_room = widest
            self.update()
        thickness = self._text_room + _TICK if self._is_left else metrics.height()
        thickness += QFontMetrics(self._theme.font()).height() + 3 if self.title else 0
        thickness *= self.isVisible()
        if thickness == (self.maximumWidth() if self._is_left else self.maximumHeight()):
            return False
        (self.setFixedWidth if self._is_left else self.setFixedHeight)(thickness)
        return True

    def boundingRect(self) -> QRectF:
        """With the grid, and room for the outer ticks' texts."""
        around = self.rect() | self._box.geometry().translated(-self.pos())
        return QRectF(around.adjusted(-_OVERHANG, -_OVERHANG, _OVERHANG, _OVERHANG))

    def shape(self) -> QPainterPath:
        (path := QPainterPath()).addRect(self.rect())
        return path

    def paint(self, painter: QPainter, *_: Any) -> None:
        colors, width, height = self._theme.colors, self.width(), self.height()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(QColor(colors.muted), 0))
        painter.drawLine(
            QLineF(width - 1, -1, width - 1, height + 1) if self._is_left else QLineF(-1, 1, width + 1, 1)
        )
        across = self._box.width() if self._is_left else self._box.height()
        reach = across if self.has_grid else _TICK
        painter.setPen(QPen(QColor(colors.grid), 0))
        for at, _text in self._placed:
            painter.drawLine(
                QLineF(width, at, width + reach, at) if self._is_left else QLineF(at, 0, at, -reach)
            )
        painter.setPen(QColor(colors.ink))
        painter.setFont(self._theme.font(0.92))
        metrics = painter.fontMetrics()
        for at, text in self._placed:
            advance = metrics.horizontalAdvance(text)
            if self._is_left:
                painter.drawText(QPointF(width - _TICK - advance, at + metrics.capHeight() / 2), text)
            elif advance / 2 - _OVERHANG <= at <= width + _OVERHANG - advance / 2:
                painter.drawText(QPointF(at - advance / 2, 2 + metrics.ascent()), text)
        self._paint_title(painter)

    def _paint_title(self, painter: QPainter) -> None:
        """A long title is set smaller, and cut only if that will not do."""
        length = self.height() if self._is_left else self.width()
        room, usual = int(length + (12 if self._is_left else 24)), QFontMetrics(self._theme.font())
        share = 0.97 * room / max(usual.horizontalAdvance(self.title), 1)
        painter.setFont(self._theme.font(max(0.75, min(1, share))))
        text = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, room)
        half = painter.fontMetrics().horizontalAdvance(text) / 2
        if self._is_left:
            painter.rotate(-90)
            painter.drawText(QPointF(-length / 2 - half, usual.ascent() - 1), text)
        else:
            painter.drawText(QPointF(length / 2 - half, self.height() - usual.descent()), text)

    def wheelEvent(self, event: Any) -> None:
        """On an axis, the wheel and a drag change that axis alone."""
        self._box.wheelEvent(event, axis=int(self._is_left))

    def mouseDragEvent(self, event: Any) -> None:
        if not self._box.sceneBoundingRect().contains(event.buttonDownScenePos()):
            self._box.mouseDragEvent(event, axis=int(self._is_left))

    def mouseClickEvent(self, event: Any) -> None:
        self._box.mouseClickEvent(event)

    def to_view(self, values: Any) -> Floats:
        values = np.asarray(values, dtype=float)
        if not self.is_log:
            return np.asarray(values)
        with np.errstate(all="ignore"):
            return np.asarray(np.log10(values))

    def to_data(self, place: float) -> float:
        return float(10 ** min(place, 308)) if self.is_log else place

    def _ticks(self, low: float, high: float, size: float, metrics: QFontMetrics) -> dict[float, str]:
        low, high = sorted((low, high))
        if self._named is not None:
            return self._named_ticks(self._named, low, high, size, metrics)
        count = max(2.5, size / (metrics.height() * (2.2 if self._is_left else 3.6)))
        if not 0 < high - low < math.inf:
            return {}
        if self._is_dated:
            letters = 10 * count if self._is_left else size / metrics.horizontalAdvance("0")
            return date_ticks(low, high, letters)
        if self.is_log and high - low > 0.9:
            return self._log_ticks(low, high, count)
        ends = self.to_data(low), self.to_data(high)
        ticks = self._linear_ticks(*ends, count, size, metrics)
        return (
            ticks if len(ticks) > 1 else self._linear_ticks(*ends, 2 * count, size, metrics)
        )  # One is no scale.

    def _named_ticks(
        self, named: Mapping[float, str], low: float, high: float, size: float, metrics: QFontMetrics
    ) -> dict[float, str]:
        shown = {
            float(self.to_view(at)): text for at, text in named.items() if low <= self.to_view(at) <= high
        }
        is_left, line = self._is_left, metrics.height()
        each = 1 + int(len(shown) * line * (1.1 if is_left else 2) / max(size, 1))
        room = 9 * line if is_left else size * each / max(len(shown), 1) - 4
        return {
            at: metrics.elidedText(shown[at], Qt.TextElideMode.ElideRight, int(room))
            for at in list(shown)[::each]
        }

    def _log_ticks(self, low: float, high: float, count: float) -> dict[float, str]:
        places = _multiples(low, high, max(1, _round_step((high - low) / count)))
        if 2 * (high - low) < count or len(places) < 2:
            places = [k + math.log10(m) for k in range(math.floor(low), math.ceil(high)) for m in (1, 3)]
        style = "4g" if low > -4 and high < 4 else "0e"  # One way of writing for the whole axis.
        return {at: _written(f"{self.to_data(at):.{style}}") for at in places if low <= at <= high}

    def _linear_ticks(
        self, low: float, high: float, count: float, size: float, metrics: QFontMetrics
    ) -> dict[float, str]:
        for _ in range(3):  # Long numbers need more room.
            step = _round_step(max((high - low) / count, 1 if self._is_whole else _LEAST_STEP))
            digits = math.floor(math.log10(max(-low, high, step))) - math.floor(math.log10(step)) + 1
            digits = min(max(digits, 5), 17)
            ticks = {float(self.to_view(at)): tick_text(at, digits) for at in _multiples(low, high, step)}
            widest = max(map(metrics.horizontalAdvance, ticks.values()), default=0)
            if self._is_left or len(ticks) < 3 or len(ticks) * (8 + widest) < size:
                break
            count /= 1.6
        return ticks
