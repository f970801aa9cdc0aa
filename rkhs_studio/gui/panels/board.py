"""An experiment's plots, each in a dock of its own, arranged as its view asks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QTabBar, QTabWidget, QToolTip, QWidget

from rkhs_studio.export.contents import Parameters, Screen
from rkhs_studio.gui.plotting.axes import tick_text
from rkhs_studio.gui.plotting.picking import value_at
from rkhs_studio.gui.plotting.pinned import compared
from rkhs_studio.gui.plotting.widget import PlotWidget, zoomed
from rkhs_studio.gui.readings import are_same_inputs
from rkhs_studio.gui.theme import Theme
from rkhs_studio.gui.view import View
from rkhs_studio.gui.widgets import tip, without_shortcut
from rkhs_studio.plugin.marks import Plot
from rkhs_studio.plugin.result import Result
from rkhs_studio.typesetting.escaping import visible

_AREA = Qt.DockWidgetArea.LeftDockWidgetArea
_FEATURES = (
    QDockWidget.DockWidgetFeature.DockWidgetMovable | QDockWidget.DockWidgetFeature.DockWidgetFloatable
)


class Board(QMainWindow):
    """A plot is drawn only while it can be seen. `layouts` remembers the user's arrangements.

    The board takes its zoom, tabs and selection from `state`, and writes the user's zoom and tabs there.
    """

    edited = Signal(object, object)
    selected = Signal(str, object)
    read_out = Signal(str)
    menu_wanted = Signal(str)
    state_changed = Signal()

    def __init__(
        self, name: str, view: type[View], theme: Theme, layouts: dict[str, str], state: Screen
    ) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockNestingEnabled(True)
        self.setAnimated(False)
        self.setTabPosition(_AREA, QTabWidget.TabPosition.South)
        self.view = view(lambda values: self.edited.emit(dict(values), None))
        self.docks: dict[str, QDockWidget] = {}
        self.plots: dict[str, Plot] = {}
        self._name, self._theme, self._layouts = name, theme, layouts
        self.state = state
        self._widgets: dict[str, PlotWidget] = {}
        #: The parameters of the result that each widget has drawn.
        self._drawn_for: dict[str, Parameters] = {}
        self._out_of_date: set[str] = set()
        self._visible: set[str] = set()
        self._shown: tuple[Result, Result | None] | None = None
        self._arranged: tuple[str, ...] = ()
        self._drawing = QTimer(self, singleShot=True, interval=1)
        self._drawing.timeout.connect(self._draw_one)
        self._is_users = False
        self._even: list[list[list[QDockWidget]]] = []
        self._is_arranging = False
        self.tabifiedDockWidgetActivated.connect(self._tab_chosen)

    def show_result(self, result: Result, pinned: Result | None, is_partial: bool = False) -> None:
        """A quick result may lack plots that its refinement brings: they keep their place meanwhile."""
        if (result, pinned) == self._shown:
            return
        self._shown = result, pinned
        kept = {
            name: replace(plot, note="Updating…")
            for name, plot in self.plots.items()
            if is_partial and name not in result.plots
        }
        old = pinned.plots if pinned and pinned is not result else {}
        self.plots = {
            name: compared(plot, old[name]) if name in old else plot for name, plot in result.plots.items()
        } | kept
        self.view.result = result
        for name, plot in self.plots.items():
            dock = self.docks.get(name) or self._dock(name)
            title = without_shortcut(" · ".join(filter(None, (plot.title, plot.hint))))
            if dock.windowTitle() != title:
                dock.setWindowTitle(title)
                dock.setAccessibleName(plot.title)
        if set(self.plots) != set(self._arranged):
            self.remember_layout()
            self.arrange()
        for name in self._visible & set(self.plots) & set(self._widgets):
            self.plot(name)
        if self.undrawn:
            self._drawing.start()
        self.view.refresh()

    def plot(self, name: str) -> PlotWidget:
        """The plot's widget, up to date."""
        is_new = name not in self._widgets
        if is_new:
            self._widgets[name] = widget = PlotWidget(self._theme)
            self.docks[name].setWidget(widget)
            widget.edited.connect(self.edited)
            widget.selected.connect(lambda rows: self.selected.emit(self.plots[name].table, rows))
            widget.hovered.connect(partial(self._hovered, name))
            widget.zoom_changed.connect(partial(self._note_zoom, name))
            widget.veil.cover(name in self._out_of_date)
            widget.left.connect(lambda: self.read_out.emit(""))
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
            widget.customContextMenuRequested.connect(lambda _: self.menu_wanted.emit(name))
        widget = self._widgets[name]
        if widget.plot is not self.plots[name]:
            self._draw(name)
        if is_new:
            self.view.attach(name, widget)
        return widget

    def _draw(self, name: str) -> None:
        """A zoom ends when the axes change, unless they are only those of a refinement."""
        widget, parameters = self._widgets[name], self.view.result.parameters if self.view.result else {}
        widget.show_plot(self.plots[name])
        if name in self.state.zoom and not widget.is_zoomed:
            if are_same_inputs(self._drawn_for.get(name, parameters), parameters):
                widget.zoom_to(self.state.zoom[name])
            else:
                self._note_zoom(name)
        self._drawn_for[name] = parameters
        if self.state.selection:
            self._show_selection_in(name)

    def _note_zoom(self, name: str) -> None:
        others = {other: zoom for other, zoom in self.state.zoom.items() if other != name}
        zoom = self._widgets[name].zoom
        self.state.zoom = others | {name: zoom} if zoom else others
        self.state_changed.emit()

    def _tab_chosen(self, dock: QDockWidget) -> None:
        if not self._is_arranging:
            together = {other.objectName() for other in (dock, *self.tabifiedDockWidgets(dock))}
            elsewhere = [name for name in self.state.plots if name not in together]
            self.state.plots = [*elsewhere, dock.objectName()]
            self.state_changed.emit()

    def mark_out_of_date(self, names: Iterable[str]) -> None:
        self._out_of_date = set(names)
        for name, widget in self._widgets.items():
            widget.veil.cover(name in self._out_of_date)

    def as_shown(self, name: str) -> Plot:
        if name in self._widgets:
            return self.plot(name).as_shown()
        return zoomed(self.plots[name], self.state.zoom.get(name))

    def foremost(self) -> str:
        """The plot with the focus, or else the first one in sight."""
        in_sight = [name for name in self.plots if name in self._visible] or list(self.plots)
        focused = (name for name in in_sight if name in self._widgets and self._widgets[name].hasFocus())
        return next(focused, in_sight[0])

    def bring_forward(self, name: str) -> None:
        self.docks[name].raise_()
        self.plot(name).setFocus()

    def show_selection(self) -> None:
        for name in self._widgets.keys() & self.plots.keys():
            self._show_selection_in(name)

    def _show_selection_in(self, name: str) -> None:
        selection = self.state.selection
        rows = selection.rows if selection and selection.table == self.plots[name].table else []
        self._widgets[name].show_selection(np.array(rows, np.intp))

    def reset_zoom(self) -> None:
        self.state.zoom = {}
        for widget in self._widgets.values():
            widget.reset_zoom()

    def show_floating(self, is_shown: bool) -> None:
        """A plot in a window of its own comes and goes with its experiment."""
        for name in self.plots:
            if self.docks[name].isFloating():
                self.docks[name].setVisible(is_shown)

    def _dock(self, name: str) -> QDockWidget:
        self.docks[name] = dock = QDockWidget(self, features=_FEATURES)
        dock.setObjectName(name)
        dock.setWidget(QWidget())
        dock.topLevelChanged.connect(self._rearranged)  # A dock floats while it is dragged.
        dock.visibilityChanged.connect(partial(self._came_into_sight, name))
        return dock

    def _came_into_sight(self, name: str, is_visible: bool) -> None:
        self._visible = self._visible | {name} if is_visible else self._visible - {name}
        if is_visible:  # Each in its own turn of the event loop, and only if it is still in sight then.
            self._drawing.start()

    @property
    def undrawn(self) -> list[str]:
        drawn = {name for name, widget in self._widgets.items() if widget.plot is self.plots.get(name)}
        return [name for name in self.plots if name in self._visible and name not in drawn]

    def _draw_one(self) -> None:
        if waiting := self.undrawn:
            self.plot(waiting[0])
            self.view.refresh()
            self._drawing.start()

    def _rearranged(self) -> None:
        """Only a layout that the user made is remembered."""
        self._is_users = True

    def event(self, event: QEvent) -> bool:
        is_release = event.type() == QEvent.Type.MouseButtonRelease
        if is_release and self.childAt(self.mapFromGlobal(QCursor.pos())) is None:
            self._rearranged()  # It was on a separator.
        return super().event(event)

    def _key(self) -> str:
        return f"{self._name}:{','.join(sorted(self._arranged))}"

    def remember_layout(self) -> None:
        if self._is_users:
            self._layouts[self._key()] = bytes(self.saveState().toBase64().data()).decode()

    def _cells(self) -> list[list[list[str]]]:
        rows = [
            [[cell] if isinstance(cell, str) else list(cell) for cell in row] for row in self.view.arrangement
        ]
        rows = [[[name for name in cell if name in self.plots] for cell in row] for row in rows]
        rows = [cells for row in rows if (cells := [cell for cell in row if cell])]
        rest = [name for name in self.plots if not any(name in cell for row in rows for cell in row)]
        if not rows:
            return [[cell for cell in (rest[:1], rest[1:]) if cell]] if rest else []
        rows[-1][-1] += rest
        return rows

    def arrange(self) -> None:
        self._is_arranging = True
        for dock in self.docks.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        self._arranged, self._visible = tuple(self.plots), set()
        rows = [[[self.docks[name] for name in cell] for cell in row] for row in self._cells()]
        for cells in rows:
            self.addDockWidget(_AREA, cells[0][0], Qt.Orientation.Vertical)
        for cells in rows:
            for before, cell in pairwise(cells):
                self.splitDockWidget(before[0], cell[0], Qt.Orientation.Horizontal)
        for first, *others in (cell for cells in rows for cell in cells):
            for dock in others:
                self.tabifyDockWidget(first, dock)
            for dock in (first, *others):
                dock.show()
            first.raise_()
        if state := self._layouts.get(self._key()):
            self.restoreState(QByteArray.fromBase64(state.encode()))
            for name in self.docks.keys() - self.plots.keys():  # Qt brings back every dock that it knows.
                self.removeDockWidget(self.docks[name])
        for name in self.state.plots:
            if name in self.plots and not self.docks[name].isFloating():
                self.docks[name].raise_()
        self._is_arranging = False
        self._even, self._is_users = [] if state else rows, bool(state)
        self._share_evenly()
        QTimer.singleShot(0, self, self._share_evenly)
        for tabs in self.findChildren(QTabBar):
            tabs.setAccessibleName("More plots")
            tabs.setElideMode(Qt.TextElideMode.ElideRight)
            tabs.setDrawBase(False)

    def _share_evenly(self) -> None:
        """Qt takes sizes only for docks that it has laid out."""
        fronts = [
            [next((dock for dock in cell if dock.x() >= 0), cell[0]) for cell in cells]
            for cells in self._even
        ]
        for docks in fronts:
            self.resizeDocks(docks, [self.width() // len(docks)] * len(docks), Qt.Orientation.Horizontal)
        if docks := [dock for docks in fronts for dock in docks]:
            self.resizeDocks(docks, [self.height() // len(fronts)] * len(docks), Qt.Orientation.Vertical)

    def createPopupMenu(self) -> QMenu:
        return None  # type: ignore[return-value]

    def _hovered(self, name: str, x: float, y: float) -> None:
        plot, widget = self.plots[name], self._widgets[name]
        places: list[tuple[str, Any]] = [(plot.x, x), (plot.y, y), *value_at(plot, x, y)]
        self.read_out.emit(",   ".join(f"{title} = {tick_text(value, 5)}" for title, value in places))
        row, result = widget.row_at(x, y), self.view.result
        table: Mapping[str, Any] = result.tables.get(plot.table or "", {}) if result else {}
        if row is None or not all(row < len(column) for column in table.values()):
            QToolTip.hideText()
        else:
            cells = "\n".join(f"{key}: {visible(table[key][row])}" for key in list(table)[:10])
            QToolTip.showText(QCursor.pos(), tip(cells), widget)
