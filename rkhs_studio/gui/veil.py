"""The mark on a plot or a table that is out of date."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QApplication, QWidget

OUT_OF_DATE = "Out of date"
#: What is renewed within this time is not marked.
BLINK_MS = 300


class Veil(QWidget):
    """Pales its parent and names the reason. The mouse goes through it, so that a drag goes on."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAccessibleName(OUT_OF_DATE)
        self.setGeometry(parent.rect())
        parent.installEventFilter(self)
        self.hide()

    def cover(self, is_on: bool) -> None:
        self.setVisible(is_on)
        if is_on:
            self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, font = QApplication.palette(), self.font()
        paper, ink = palette.color(QPalette.ColorRole.Base), palette.color(QPalette.ColorRole.Text)
        pale = QColor(paper)
        pale.setAlphaF(0.62)
        font.setBold(True)
        metrics = QFontMetricsF(font)
        badge = QRectF(0, 0, metrics.horizontalAdvance(OUT_OF_DATE) + 20, metrics.height() + 8)
        badge.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), pale)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(palette.color(QPalette.ColorRole.PlaceholderText))
            painter.setBrush(paper)
            painter.drawRoundedRect(badge, badge.height() / 2, badge.height() / 2)
            painter.setPen(ink)
            painter.setFont(font)
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, OUT_OF_DATE)
