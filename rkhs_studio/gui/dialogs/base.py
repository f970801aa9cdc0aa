"""What the dialogs share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from rkhs_studio.gui.widgets import column


class Dialog(QDialog):
    """It is deleted when closed. `accept` is the text of the button that accepts it."""

    def __init__(self, parent: QWidget, title: str, accept: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.buttons.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def lay_out(self, *parts: QWidget | QLayout) -> None:
        self.setLayout(column(*parts, self.buttons, margin=12, gap=8))
