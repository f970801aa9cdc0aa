"""Small widgets that the panels share. Text from users is never taken for markup or for a shortcut."""

import os
from collections.abc import Callable, Collection
from html import escape
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QToolButton,
    QWidget,
)

_DEEPEST_NESTING = 6


def label(text: str = "", role: str = "", wraps: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    widget.setProperty("role", role)
    return widget


def without_shortcut(text: str) -> str:
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """A tool tip, which Qt would otherwise read as HTML."""
    return f"<span style='white-space: pre-wrap'>{escape(text)}</span>" if text else ""


def flat_button(text: str, pressed: Callable[[], object] | None = None, name: str = "") -> QToolButton:
    button = QToolButton()
    button.setText(without_shortcut(text))
    button.setAccessibleName(name or text)
    button.setToolTip(tip(name))
    button.setProperty("flat", True)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if pressed:
        button.clicked.connect(lambda: pressed())
    return button


def menu_button(text: str, menu: QMenu) -> QToolButton:
    button = flat_button(f"{text} ▾", name=text)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def _box(
    direction: QBoxLayout.Direction, parts: tuple[QWidget | QLayout | None, ...], margin: int, gap: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def row(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = 4) -> QBoxLayout:
    """The parts side by side. None takes up the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap)


def column(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = 2) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap)


def settle_layouts() -> None:
    """Qt passes a change of size up by one parent in each turn of the event loop, and paints in between."""
    for _ in range(_DEEPEST_NESTING):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


class Choice(QComboBox):
    """A list that lets the wheel scroll the form, and does not grow with its longest entry."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(9)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def message_box(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> QMessageBox:
    box = QMessageBox(icon, "RKHS Studio", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def tell(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    box = message_box(parent, text, icon)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def file_to_save(parent: QWidget, title: str, suggestion: Path, others: Collection[str] = ()) -> Path | None:
    """Asks for a file with the suggestion's ending or one of the `others`, and before it replaces one.

    Qt's default suffix would not do: it takes the 5 of "week 1.5" for an ending, and adds one to the answer
    of a system's dialog after that has asked about replacing.
    """
    ending = suggestion.suffix.removeprefix(".")
    dialog = QFileDialog(parent, title, str(suggestion), f"{ending.upper()} (*.{ending})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    if not dialog.exec():
        return None
    path = Path(dialog.selectedFiles()[0])
    if path.suffix.lower().removeprefix(".") in (ending.lower(), *others):
        return path
    path = path.with_name(f"{path.name}.{ending}")
    if os.path.lexists(path) and not agrees(parent, f"{path.name} already exists. Replace it?"):
        return None
    return path


def agrees(parent: QWidget, question: str) -> bool:
    box = message_box(parent, question, QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
    box.setDefaultButton(QMessageBox.StandardButton.No)
    return box.exec() == QMessageBox.StandardButton.Yes
