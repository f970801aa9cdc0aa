"""A table to type, paste or edit as text."""

from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from rkhs_studio.gui.dialogs.base import Dialog
from rkhs_studio.gui.widgets import label
from rkhs_studio.gui.worker import tasks
from rkhs_studio.gui.worker.client import Worker


class TableEditor(Dialog):
    """Typed text is edited as it is. Any other table is read with the `reading` options, and shown as CSV."""

    def __init__(self, parent: QWidget, source: Any, reading: dict[str, Any], io_worker: Worker) -> None:
        super().__init__(parent, "Type or edit a table", "Use this table")
        self.editor = QPlainTextEdit(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabChangesFocus=True)
        self.editor.setAccessibleName("Table text")
        self.editor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        hint = "One row to a line, with commas, tabs or spaces between the cells. No file is changed."
        self.lay_out(label(hint, "muted", wraps=True), self.editor)
        self.resize(560, 420)
        self.is_verbatim = isinstance(source, str) and "\n" in source
        if self.is_verbatim:
            self.editor.setPlainText(source)
        elif source:
            io_worker.submit(tasks.source_text(source, reading), owner=self, done=self._fill)

    def _fill(self, text: str) -> None:
        if not self.editor.toPlainText():
            self.editor.setPlainText(text)

    def text(self) -> str:
        return self.editor.toPlainText().rstrip("\n") + "\n"
