"""Typeset formulas as images: sharp on any screen, in the text's color, and on its baseline."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from rkhs_studio.typesetting.formulas import EM, Typeset

#: A wide formula shrinks to this share of its size, and no further.
_SMALLEST = 0.62


def formula_image(
    formula: Typeset, font: QFont, color: str, pixel_ratio: float, most_width: float, is_inline: bool = True
) -> QImage:
    """Qt centers an inline image a quarter of an x above the baseline, so it is padded evenly about there."""
    usual = 1.2 * QFontInfo(font).pixelSize() / EM
    scale = max(_SMALLEST * usual, min(usual, most_width / max(formula.width, 1)))
    above = formula.ascent * scale - QFontMetricsF(font).xHeight() / 4
    half = max(above, formula.height * scale - above) if is_inline else formula.height * scale / 2
    width, height = math.ceil(formula.width * scale), math.ceil(2 * half)
    size = max(1, round(width * pixel_ratio)), max(1, round(height * pixel_ratio))
    image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        top = height / 2 - above if is_inline else 0
        place = QRectF(0, top, formula.width * scale, formula.height * scale)
        QSvgRenderer(formula.svg.replace("currentColor", color).encode()).render(painter, place)
    return image


def cut_to(image: QImage, width: int, font: QFont, color: str) -> QImage:
    """The image, or as much of it as fits, and then an ellipsis."""
    if (size := image.deviceIndependentSize()).width() <= width:
        return image
    cut = image.copy(0, 0, int(width * image.devicePixelRatio()), image.height())
    room = QFontMetricsF(font).horizontalAdvance(" …")
    with QPainter(cut) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
        painter.fillRect(end := QRectF(width - room, 0, room, size.height()), Qt.GlobalColor.transparent)
        painter.setFont(font)
        painter.setPen(color)
        painter.drawText(end, Qt.AlignmentFlag.AlignCenter, "…")
    return cut
