"""Shows how a table was read, and lets the user overrule it."""

from typing import Any

from PySide6.QtWidgets import QSpinBox, QWidget

from rkhs_studio.data.records import SEPARATORS
from rkhs_studio.errors import InputError
from rkhs_studio.gui.dialogs.base import Dialog
from rkhs_studio.gui.panels.grid import TableGrid
from rkhs_studio.gui.widgets import Choice, column, label, row
from rkhs_studio.gui.worker import tasks
from rkhs_studio.gui.worker.client import Worker
from rkhs_studio.gui.worker.messages import Preview
from rkhs_studio.plugin.table import Table

_CHOICES = {
    "sheet": (),
    "separator": tuple(SEPARATORS),
    "decimal": ("point", "comma"),
    "header": ("yes", "no"),
}


class PreviewDialog(Dialog):
    def __init__(self, parent: QWidget, source: Any, options: dict[str, Any], io_worker: Worker) -> None:
        super().__init__(parent, "How the table is read", "Read it so")
        self._source, self._io_worker, self._known = source, io_worker, set(options)
        self.choices = {name: Choice(name.capitalize()) for name in _CHOICES}
        for name, choice in self.choices.items():
            choice.addItems(list(dict.fromkeys(["auto", *_CHOICES[name], str(options.get(name) or "auto")])))
            choice.setCurrentText(str(options.get(name) or "auto"))
            choice.activated.connect(self.reread)
        self.skip = QSpinBox(maximum=1_000_000)
        self.skip.setSpecialValueText("auto")
        self.skip.setAccessibleName("Lines to skip")
        self.skip.setValue(
            int(skipped) if (skipped := str(options.get("skip_rows"))).isdecimal() and len(skipped) < 8 else 0
        )
        self.skip.valueChanged.connect(self.reread)
        self.grid = TableGrid("First rows")
        self.how, self.problem = label(wraps=True), label(role="error", wraps=True)
        controls = [
            column(label(part.accessibleName(), "muted"), part)
            for part in (*self.choices.values(), self.skip)
        ]
        self.lay_out(row(*controls, gap=10), self.how, self.problem, self.grid)
        self.resize(820, 480)
        self.reread()

    def options(self) -> dict[str, Any]:
        chosen: dict[str, Any] = {name: choice.currentText() for name, choice in self.choices.items()}
        chosen |= {
            "sheet": chosen["sheet"] if self.choices["sheet"].currentIndex() else None,
            "skip_rows": self.skip.value() or None,
        }
        return {name: value for name, value in chosen.items() if name in self._known}

    def reread(self) -> None:
        task = tasks.preview(self._source, self.options())
        self._io_worker.submit(task, key=self, owner=self, done=self._show, failed=self._fail)

    def _show(self, preview: Preview) -> None:
        sheets = self.choices["sheet"]
        sheets.addItems([name for name in preview.sheets if sheets.findText(name) < 0])
        sheets.setEnabled(bool(preview.sheets))
        self.how.setText(f"Read with: {preview.how}. The first rows:")
        self.problem.setText("\n".join(preview.remarks[:5]))
        self.grid.show_table(
            Table({f"{name}\n{kind}": preview.rows[name] for name, kind in preview.kinds.items()})
        )

    def _fail(self, error: InputError) -> None:
        self.how.setText("")
        self.problem.setText(str(error))
        self.grid.show_table(Table({}))
