"""The line above a plot: its title, the plots behind it, and the button that enlarges it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontInfo, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QFrame, QMenu

from rkhs_studio.gui.widgets import flat_button, menu_button, row, tip, without_shortcut

_MARGIN = 8
#: A font of this share of the heading's height leaves room for two lines.
_LINE_SHARE = 0.41


class PlotHeading(QFrame):
    """`behind` gives the names and titles of the plots that share this one's place."""

    chosen = Signal(str)
    filling_wanted = Signal()

    def __init__(self, behind: Callable[[], dict[str, str]]) -> None:
        super().__init__()
        self._behind, self._title, self._hint = behind, "", ""
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list)
        self.more = menu_button("More plots", self.menu)
        self.fill = flat_button("⤢", self.filling_wanted.emit, "Fill the screen with this plot")
        self.fill.setCheckable(True)
        self.setLayout(row(None, self.more, self.fill, margin=1, gap=0))
        self.more.hide()

    def describe(self, title: str, hint: str) -> None:
        if (title, hint) != (self._title, self._hint):
            self._title, self._hint = title, hint
            self.setToolTip(tip(" · ".join(filter(None, (title, hint)))))
            self.update()

    def show_place(self, behind: int, is_filling: bool, has_others: bool) -> None:
        self.more.setText(f"+{behind} ▾")
        self.more.setToolTip("More plots")
        self.more.setVisible(behind > 0)
        self.fill.setChecked(is_filling)
        self.fill.setEnabled(has_others)
        self.update()  # The title's room ends at the buttons.

    def _list(self) -> None:
        self.menu.clear()
        for name, title in self._behind().items():
            self.menu.addAction(without_shortcut(title), partial(self.chosen.emit, name))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.filling_wanted.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        """The hint is left out before a title goes on two smaller lines, and that before it is cut."""
        end = (self.more if self.more.isVisible() else self.fill).x()
        place, bold = self.rect().adjusted(_MARGIN, 0, end - self.width(), 0), self.font()
        plain = self.font()
        bold.setBold(True)
        plain.setBold(False)
        width = QFontMetrics(bold).horizontalAdvance(self._title)
        with QPainter(self) as painter:
            if width > place.width():
                bold.setPixelSize(min(QFontInfo(bold).pixelSize(), round(_LINE_SHARE * place.height())))
            painter.setFont(bold)
            painter.drawText(
                place,
                Qt.AlignmentFlag.AlignVCenter,
                _on_two_lines(self._title, QFontMetrics(bold), place.width()),
            )
            place.setLeft(place.left() + width + 2 * _MARGIN)
            if QFontMetrics(plain).horizontalAdvance(self._hint) <= place.width():
                painter.setFont(plain)
                painter.setPen(self.palette().color(QPalette.ColorRole.PlaceholderText))
                painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, self._hint)


def _on_two_lines(title: str, metrics: QFontMetrics, width: int) -> str:
    """As many words as fit, and the rest below them."""
    words = title.split(" ")
    fitting = (n for n in range(len(words), 0, -1) if metrics.horizontalAdvance(" ".join(words[:n])) <= width)
    count = next(fitting, 1)
    lines = filter(None, (" ".join(words[:count]), " ".join(words[count:])))
    return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, width + 1) for line in lines)
