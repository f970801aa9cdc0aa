"""The command palette: type a few letters of any experiment, example or command."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from rkhs_studio.gui.dialogs.base import Dialog

Commands = Mapping[str, Callable[[], object]]


class CommandPalette(Dialog):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent, "Find", "Open")
        self.query = QLineEdit(placeholderText="An experiment, an example or a command")
        self.list = QListWidget()
        self.query.setAccessibleName("Find")
        self.list.setAccessibleName("Matches")
        self.lay_out(self.query, self.list)
        self.resize(620, 420)
        self.query.textChanged.connect(self._filter)
        self.list.itemDoubleClicked.connect(self.accept)
        self.accepted.connect(self._run)
        self.offer(commands)

    def offer(self, commands: Commands) -> None:
        self._commands = commands
        self._filter()

    def _filter(self) -> None:
        words = self.query.text().casefold().split()
        self.list.clear()
        self.list.addItems(
            [title for title in self._commands if all(word in title.casefold() for word in words)]
        )
        self.list.setCurrentRow(0)
        self.ok.setEnabled(self.list.count() > 0)

    def _run(self) -> None:
        if item := self.list.currentItem():
            QTimer.singleShot(0, self._commands[item.text()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not self.list.hasFocus():
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self.list.setCurrentRow(min(max(self.list.currentRow() + step, 0), self.list.count() - 1))
        else:
            super().keyPressEvent(event)
