"""The colors, pens and symbols of marks."""

import math
from functools import lru_cache

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen, QPixmap

from rkhs_studio.gui.theme import Theme
from rkhs_studio.plugin.marks import Curve, Mark

_SYMBOLS = {
    "circle": "o",
    "square": "s",
    "triangle": "t1",
    "diamond": "d",
    "cross": "x",
    "plus": "+",
    "ring": "o",
}
_STYLES = {"solid": Qt.PenStyle.SolidLine, "dashed": Qt.PenStyle.DashLine, "dotted": Qt.PenStyle.DotLine}


def color_of(mark: Mark, theme: Theme) -> QColor:
    color = QColor(theme.colors.color(mark.color))
    color.setAlphaF(getattr(mark, "opacity", 1))
    return color


def pen_of(mark: Mark, theme: Theme) -> QPen:
    width = (mark.width if isinstance(mark, Curve) else 1.2) * theme.zoom
    style = _STYLES[getattr(mark, "style", "solid")]
    return QPen(color_of(mark, theme), width, style, Qt.PenCapStyle.SquareCap, Qt.PenJoinStyle.BevelJoin)


@lru_cache(maxsize=1024)
def symbol_picture(symbol: str, size: float, color: str, paper: str, pixel_ratio: float) -> QPixmap:
    """A symbol with a thin rim of the paper's color, which sets it off from its neighbors."""
    size *= 1.1 if symbol in ("circle", "ring") else 1 if symbol == "square" else 1.3
    side = math.ceil((size + 3) * pixel_ratio)
    picture = QPixmap(side, side)
    picture.setDevicePixelRatio(pixel_ratio)
    picture.fill(Qt.GlobalColor.transparent)
    pen = QPen(QColor(color), 1.4 * pixel_ratio) if symbol == "ring" else QPen(QColor(paper), 0.6)
    pen.setCosmetic(True)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / pixel_ratio / 2, side / pixel_ratio / 2)
        brush = QBrush() if symbol == "ring" else QBrush(QColor(color))
        drawSymbol(painter, _SYMBOLS.get(symbol, symbol), size, pen if size > 4 else Qt.PenStyle.NoPen, brush)
    return picture
