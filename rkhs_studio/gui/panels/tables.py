"""The Tables panel: the result's values and its tables, each under a tab."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTabBar, QWidget

from rkhs_studio.arrays import Array, Indices
from rkhs_studio.gui.panels.grid import Grid
from rkhs_studio.gui.widgets import column, flat_button, label, row, without_shortcut
from rkhs_studio.plugin.result import Result
from rkhs_studio.plugin.table import Table

VALUES = "Values"


class TablesPanel(QWidget):
    selected = Signal(str, object)
    copy_wanted = Signal(object)
    export_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tables: dict[str, Table] = {}
        self.grid, self.tabs, self._count = (
            Grid("Table"),
            QTabBar(expanding=False, drawBase=False),
            label(role="muted"),
        )
        self.tabs.setAccessibleName("Tables")
        self.tabs.setElideMode(Qt.TextElideMode.ElideNone)
        copy = flat_button("Copy", self.copy, "Copy the selection, or the whole table")
        export = flat_button("Export…", lambda: self.export_wanted.emit(self.current), "Export this table")
        #: It stands in for the dock's title bar, which saves a line for the plots.
        self.heading = QWidget()
        self.heading.setLayout(row(label("Tables", "title"), self.tabs, None, self._count, copy, export))
        self.setLayout(column(self.grid))
        self.setFocusProxy(self.grid)
        self._chosen = ""
        self.tabs.currentChanged.connect(self._tab_chosen)
        self.grid.selectionModel().selectionChanged.connect(self._selection_changed)
        self.grid.installEventFilter(self)

    @property
    def current(self) -> str:
        return self.tabs.tabData(self.tabs.currentIndex()) or ""

    def show_result(self, result: Result | None, pinned: Result | None) -> None:
        tables = dict(result.tables) if result else {}
        if result and result.values:
            values = {"name": list(result.values), "value": _objects(result.values.values())}
            if pinned and pinned is not result:
                values["pinned"] = _objects(pinned.values.get(name) for name in result.values)
            tables = {VALUES: Table(values)} | tables
        is_alike = list(tables) == list(self.tables)
        self.tables = tables
        if not is_alike:
            self.tabs.blockSignals(True)
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name in tables:
                self.tabs.setTabData(
                    self.tabs.addTab(without_shortcut(name.replace("_", " ").capitalize())), name
                )
            self.choose(self._chosen)
            self.tabs.blockSignals(False)
        self._show_current()

    def choose(self, name: str) -> None:
        if name in self.tables:
            self.tabs.setCurrentIndex(list(self.tables).index(name))

    def mark(self, name: str, rows: Indices) -> None:
        if name in self.tables and (len(rows) or name == self.current):
            self.choose(name)
            self.grid.mark(rows)
            self._show_count(len(rows))

    def copy(self) -> None:
        self.copy_wanted.emit(self.grid.chosen())

    def _tab_chosen(self) -> None:
        self._chosen = self.current
        self._show_current()

    def _show_current(self) -> None:
        self.grid.show_table(self.tables.get(self.current, Table({})))
        self.grid.verticalHeader().setVisible(self.current != VALUES)
        self._show_count(0)

    def _show_count(self, selected: int) -> None:
        total = self.grid.cells.rowCount()
        self._count.setText(f"{selected:,} of " * bool(selected) + f"{total:,} row{'s' * (total != 1)}")

    def _selection_changed(self) -> None:
        rows = self.grid.selected_rows()
        self.grid.cells.marked = None
        self.grid.viewport().update()
        self._show_count(len(rows))
        self.selected.emit(self.current, rows)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.copy()
            return True
        return False


def _objects(values: Iterable[object]) -> Array:
    return np.fromiter(values, object)
