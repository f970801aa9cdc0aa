"""An experiment's plots, each in a dock of its own, arranged with the main one large."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QTabBar, QToolTip, QWidget

from rkhs_studio.export.contents import Parameters, Screen
from rkhs_studio.export.staging import in_sight, staged, zoomed
from rkhs_studio.gui.panels.cells import Cells, cells_of
from rkhs_studio.gui.panels.heading import PlotHeading
from rkhs_studio.gui.plotting.axes import reading
from rkhs_studio.gui.plotting.picking import value_at
from rkhs_studio.gui.plotting.widget import PlotWidget
from rkhs_studio.gui.readings import are_same_inputs
from rkhs_studio.gui.theme import Theme
from rkhs_studio.gui.view import View
from rkhs_studio.gui.widgets import settle_layouts, tip, without_shortcut
from rkhs_studio.plugin.marks import Plot
from rkhs_studio.plugin.result import Result
from rkhs_studio.typesetting.escaping import visible

_UPDATING = "Updating…"
_AREA = Qt.DockWidgetArea.LeftDockWidgetArea
_FEATURES = (
    QDockWidget.DockWidgetFeature.DockWidgetMovable | QDockWidget.DockWidgetFeature.DockWidgetFloatable
)


def _directions(cells: Cells) -> tuple[Qt.Orientation, Qt.Orientation]:
    """From the main plot to the others, and from one of those to the next."""
    across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
    return (down, across) if cells.is_stacked else (across, down)


class Board(QMainWindow):
    """A plot is drawn only while it can be seen. `layouts` remembers the user's arrangements.

    The board takes its zoom, choice of plots and selection from `state`, and writes the user's changes there.
    """

    edited = Signal(object, object)
    selected = Signal(str, object)
    read_out = Signal(str)
    menu_wanted = Signal(str)
    state_changed = Signal()
    #: The screen's legend or choice of plots is different, so the result has to be shown again.
    restaged = Signal()

    def __init__(
        self, name: str, view: type[View], theme: Theme, layouts: dict[str, str], state: Screen
    ) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockNestingEnabled(True)
        self.setAnimated(False)
        self.view = view(lambda values, gesture=None: self.edited.emit(dict(values), gesture))
        self.docks: dict[str, QDockWidget] = {}
        self.headings: dict[str, PlotHeading] = {}
        self.plots: dict[str, Plot] = {}
        self._name, self._theme, self._layouts = name, theme, layouts
        self.state = state
        self._widgets: dict[str, PlotWidget] = {}
        #: The parameters of the result that each widget has drawn.
        self._drawn_for: dict[str, Parameters] = {}
        self._out_of_date: set[str] = set()
        self._visible: set[str] = set()
        self._shown: object = None
        self._lights: Sequence[str] = ()
        #: The plots that have a place, and those of them that the screen has chosen to show.
        self._arranged: tuple[list[str], list[str]] = [], []
        self._before_filling: list[str] = []
        self._drawing = QTimer(self, singleShot=True, interval=0)
        self._drawing.timeout.connect(self.catch_up)
        self._needs_sharing = False
        self._is_users = False
        self._cells: Cells | None = None

    def show_result(
        self, result: Result, pinned: Result | None, is_partial: bool = False, lights: Sequence[str] = ()
    ) -> None:
        """A quick result may lack plots that its refinement brings: they keep their place meanwhile."""
        staging = replace(self.state, zoom={}, plots=[], table="", sorting=None, selection=None)
        if (wanted := (result, pinned, lights, staging)) == self._shown:
            return
        self._shown, self._lights, has_new_lights = wanted, lights, lights != self._lights
        kept = {
            name: plot if plot.note == _UPDATING else replace(plot, note=_UPDATING)
            for name, plot in self.plots.items()
            if is_partial and name not in result.plots
        }
        self.plots = staged(result, pinned, self.state, lights) | kept
        self.view.result = result
        for name, plot in self.plots.items():
            dock = self.docks.get(name) or self._dock(name)
            self.headings[name].describe(plot.title, plot.hint)
            dock.setWindowTitle(without_shortcut(plot.title))
            dock.setAccessibleName(plot.title)
        if (sorted(self.plots), self._chosen()) != self._arranged:
            self.remember_layout()
            self.arrange()
        elif has_new_lights:
            self._raise_lit()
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
            widget.legend.toggled.connect(partial(self._switch, name))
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

    def _switch(self, name: str, entry: str) -> None:
        switched = self.state.switched_off | {
            name: sorted({*self.state.switched_off.get(name, ())} ^ {entry})
        }
        self.state.switched_off = {plot: entries for plot, entries in switched.items() if entries}
        self.restaged.emit()

    def _chosen(self) -> list[str]:
        """The plots in sight, if the screen says which."""
        has_choice = any(name in self.plots for name in self.state.shown)
        return in_sight(self.plots, self.state, self._lights) if has_choice else []

    def in_sight(self) -> list[str]:
        """From left to right, so the main plot comes first."""
        places = {name: self.docks[name].pos() for name in self.plots if name in self._visible}
        return self._chosen() or sorted(places, key=lambda name: (places[name].x(), places[name].y()))

    def show_only(self, names: list[str]) -> None:
        """With no names, the plots are arranged as usual."""
        self.state.shown = list(dict.fromkeys(names))
        self.restaged.emit()

    def is_filled_by(self, name: str) -> bool:
        return self._chosen() == [name]

    def toggle_filling(self, name: str) -> None:
        """The plot takes all of the room, or gives it back."""
        if self.is_filled_by(name):
            self.show_only(self._before_filling)
        else:
            self._before_filling = self.state.shown
            self.show_only([name])

    def _behind(self, name: str) -> dict[str, str]:
        """The titles of the plots that share this one's place."""
        together = {dock.objectName() for dock in self.tabifiedDockWidgets(self.docks[name])}
        return {other: plot.title for other, plot in self.plots.items() if other in together}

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
        names = self.in_sight() or list(self.plots)
        focused = (name for name in names if name in self._widgets and self._widgets[name].hasFocus())
        return next(focused, names[0])

    def bring_forward(self, name: str) -> None:
        together, chosen = self._behind(name), self._chosen()
        if chosen and name not in chosen:
            self.show_only([name if other in together else other for other in chosen])
        elif together and not chosen:
            self.state.plots = [
                *(other for other in self.state.plots if other not in (name, *together)),
                name,
            ]
            self.state_changed.emit()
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
        self.headings[name] = heading = PlotHeading(partial(self._behind, name))
        heading.chosen.connect(self.bring_forward)
        heading.filling_wanted.connect(partial(self.toggle_filling, name))
        dock.setTitleBarWidget(heading)
        dock.topLevelChanged.connect(self._rearranged)  # A dock floats while it is dragged.
        dock.visibilityChanged.connect(partial(self._came_into_sight, name))
        return dock

    def _came_into_sight(self, name: str, is_visible: bool) -> None:
        self._visible = self._visible | {name} if is_visible else self._visible - {name}
        if is_visible:  # It is drawn only if it is still in sight when the docks have settled.
            self._drawing.start()
            QTimer.singleShot(0, self, self._count_behind)

    @property
    def undrawn(self) -> list[str]:
        drawn = {name for name, widget in self._widgets.items() if widget.plot is self.plots.get(name)}
        return [name for name in self.plots if name in self._visible and name not in drawn]

    @property
    def is_drawing(self) -> bool:
        return bool(self.undrawn) or self._drawing.isActive()

    def catch_up(self) -> None:
        """Gives the docks their sizes, and draws the plots that have come into sight."""
        self._drawing.stop()
        settle_layouts()
        if self._needs_sharing:
            self._needs_sharing = False
            self._share_out()
            settle_layouts()
        if waiting := self.undrawn:
            for name in waiting:
                self.plot(name)
            self.view.refresh()

    def _rearranged(self) -> None:
        """Only a layout that the user made is remembered."""
        self._is_users = True

    def event(self, event: QEvent) -> bool:
        is_release = event.type() == QEvent.Type.MouseButtonRelease
        if is_release and self.childAt(self.mapFromGlobal(QCursor.pos())) is None:
            self._rearranged()  # It was on a separator.
        return super().event(event)

    def _key(self) -> str:
        names, chosen = self._arranged
        return f"{self._name}:{','.join(names)}" + "".join(f";{name}" for name in chosen)

    def remember_layout(self) -> None:
        if self._is_users:
            self._layouts[self._key()] = bytes(self.saveState().toBase64().data()).decode()

    def arrange(self) -> None:
        focused = [name for name, widget in self._widgets.items() if widget.hasFocus()]
        for dock in self.docks.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        self._arranged, self._visible = (sorted(self.plots), self._chosen()), set()
        if not self.plots:
            return
        cells = cells_of(list(self.plots), self.view.arrangement, self._chosen())
        self._place(cells)
        if state := self._layouts.get(self._key()):
            self.restoreState(QByteArray.fromBase64(state.encode()))
            for name in self.docks.keys() - self.plots.keys():  # Qt brings back every dock that it knows.
                self.removeDockWidget(self.docks[name])
        for name in self._chosen() or self.state.plots:
            if name in self.plots and not self.docks[name].isFloating():
                self.docks[name].raise_()
        self._raise_lit()
        self._cells, self._is_users = cells, bool(state)
        self._share_out()
        self._share_soon()
        for name in set(focused) & set(self._chosen() or self.plots):
            self._widgets[name].setFocus()
        for tabs in self.findChildren(QTabBar):  # The headings list them, and the style sheet hides them.
            tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            tabs.setUsesScrollButtons(False)
            tabs.setDrawBase(False)

    def _place(self, cells: Cells) -> None:
        outer, inner = _directions(cells)
        main, *others = (self.docks[cell[0]] for cell in cells.all)
        self.addDockWidget(_AREA, main)
        for before, dock in pairwise([main, *others]):
            self.splitDockWidget(before, dock, outer if before is main else inner)
        for first, *behind in ([self.docks[name] for name in cell] for cell in cells.all):
            for dock in behind:
                self.tabifyDockWidget(first, dock)
            for dock in (first, *behind):
                dock.show()
            first.raise_()

    def _raise_lit(self) -> None:
        for name in reversed([light.partition("/")[0] for light in self._lights]):
            if name in (self._chosen() or self.plots):
                self.docks[name].raise_()

    def _count_behind(self) -> None:
        for name in self.plots:
            self.headings[name].show_place(
                len(self._behind(name)), self.is_filled_by(name), len(self.plots) > 1
            )

    def _share_out(self) -> None:
        """Qt takes sizes only for docks that it has laid out."""
        if self._is_users or self._cells is None or len(self._cells.all) < 2:
            return
        cells = ([self.docks[name] for name in cell] for cell in self._cells.all)
        main, *others = (next((dock for dock in cell if dock.x() >= 0), cell[0]) for cell in cells)
        outer, inner = _directions(self._cells)
        along, across = (
            (self.height(), self.width()) if self._cells.is_stacked else (self.width(), self.height())
        )
        large = round(along * self._cells.main_share)
        self.resizeDocks([main, *others], [large] + [along - large] * len(others), outer)
        self.resizeDocks(others, [across // len(others)] * len(others), inner)

    def _share_soon(self) -> None:
        self._needs_sharing = True
        self._drawing.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_soon()

    def createPopupMenu(self) -> QMenu:
        return None  # type: ignore[return-value]

    def _hovered(self, name: str, x: float, y: float) -> None:
        plot, widget = self.plots[name], self._widgets[name]
        places: list[tuple[str, Any]] = [(plot.x, x), (plot.y, y), *value_at(plot, x, y)]
        spans = {plot.x: plot.x_range, plot.y: plot.y_range}
        texts = (f"{title} = {reading(plot, title, value, 5, spans.get(title))}" for title, value in places)
        self.read_out.emit(",   ".join(texts) if plot.has_axes else "")
        row, result = widget.row_at(x, y), self.view.result
        table: Mapping[str, Any] = result.tables.get(plot.table or "", {}) if result else {}
        if row is None or not all(row < len(column) for column in table.values()):
            QToolTip.hideText()
        else:
            cells = "\n".join(f"{key}: {visible(table[key][row])}" for key in list(table)[:10])
            QToolTip.showText(QCursor.pos(), tip(cells), widget)
