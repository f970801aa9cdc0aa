"""The plot widget. It draws marks, and gives every plot the same zoom, readout, selection and theme."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QToolButton, QWidget

from rkhs_studio.arrays import Indices
from rkhs_studio.export.contents import Zoom
from rkhs_studio.export.staging import suits, zoomed
from rkhs_studio.gui.plotting import picking
from rkhs_studio.gui.plotting.axes import PlotAxis
from rkhs_studio.gui.plotting.box import PlotBox
from rkhs_studio.gui.plotting.handles import Handles
from rkhs_studio.gui.plotting.layer import Layer
from rkhs_studio.gui.plotting.legend import Legend
from rkhs_studio.gui.theme import Theme
from rkhs_studio.gui.veil import Veil
from rkhs_studio.gui.widgets import column, flat_button, row
from rkhs_studio.plugin.marks import Handle, Image, Mark, Plot
from rkhs_studio.plugin.primitives import reduced
from rkhs_studio.tolerances import TINY

Stroke = Callable[[list[float], list[float]], object]
_NO_ROWS = np.zeros(0, np.intp)
_MARGINS = 4, 7, 16, 2
#: The most that a plot's height is of its width.
_TALLEST = 1.35
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_KEYS = (
    "Space chooses a handle, and the arrow keys move it or the view. Plus and minus zoom; 0 resets. "
    "1 to 9 switch the entries of the legend."
)


class PlotWidget(QWidget):
    #: Places are in data coordinates.
    hovered = Signal(float, float)
    clicked = Signal(float, float)
    left = Signal()
    #: New parameter values from a handle, and the gesture that they belong to.
    edited = Signal(object, object)
    #: The rows of the plot's table that the user picked.
    selected = Signal(object)
    zoom_changed = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.is_zoomed = False
        self._theme, self._selected = theme, _NO_ROWS
        self._spare = 0.0, 0.0
        self._tools: dict[QToolButton, Stroke] = {}
        self._lasso: QToolButton | None = None
        self.box = PlotBox()
        self.x_axis, self.y_axis = (PlotAxis(side, self.box, theme) for side in ("bottom", "left"))
        self.drawn, self.overlay, self.rings = (
            Layer(self.box, self.x_axis, self.y_axis, theme) for _ in range(3)
        )
        self.canvas = pg.GraphicsLayoutWidget()  # A PlotItem would build menus and axes that are not used.
        self.canvas.ci.setContentsMargins(*_MARGINS)
        self.canvas.ci.setSpacing(0)
        for part, place in ((self.y_axis, (0, 0)), (self.box, (0, 1)), (self.x_axis, (1, 1))):
            self.canvas.addItem(part, *place)
        self.box.childGroup.setZValue(1)  # Handles lie above the marks.
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setMinimumSize(120, 60)
        self.handles = Handles(
            self.box, self.x_axis, self.y_axis, theme, self.edited.emit, self._fit_unless_zoomed
        )
        self.legend = Legend(theme)
        self._reset = flat_button("Reset zoom", self.reset_zoom)
        self._reset.setParent(self.canvas)
        self._reset.hide()
        self.veil = Veil(self.canvas)
        self._buttons = row(None, gap=0)
        self._top = row(self.legend, self._buttons, gap=0)
        self._top.setStretch(0, 1)
        self._column = column(self._top, self.canvas, margin=1, gap=0)
        self.setLayout(self._column)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(_KEYS)
        self.box.sigRangeChangedManually.connect(self._zoomed)
        self.canvas.sigDeviceRangeChanged.connect(lambda *_: self._lay_out())
        self.canvas.scene().sigPrepareForPaint.connect(self._settle_axes)
        self.box.double_clicked.connect(self.reset_zoom)
        self.box.clicked.connect(self._clicked)
        self.box.stroked.connect(self._stroked)
        self.canvas.scene().sigMouseMoved.connect(self._moved)
        theme.changed.connect(self._restyle)
        self._restyle()

    def add_action(self, title: str, callback: Callable[[], object]) -> QToolButton:
        """Adds a button above the plot."""
        button = flat_button(title, callback)
        self._buttons.insertWidget(self._buttons.count() - 1, button)
        self._column.setEnabled(False)  # Or each new button would have the plot laid out again.
        button.resize(0, 0)  # Until it has its place, it must not come under the mouse.
        button.show()  # Qt would do so only after the plot has been painted.
        self._column.setEnabled(True)
        self._column.update()
        if self._buttons.count() > 3:  # Too many to share a line with the legend.
            self._top.setDirection(QBoxLayout.Direction.BottomToTop)
        return button

    def add_tool(self, title: str, on_stroke: Stroke) -> QToolButton:
        """Adds a tool. While it is on, a click or a drag ends in `on_stroke(xs, ys)`."""
        button = self.add_action(title, lambda: self._choose_tool(button))
        button.setCheckable(True)
        self._tools[button] = on_stroke
        return button

    def take_drags(self, on_drag: Callable[[float, float, object], object]) -> None:
        """Drags and the arrow keys then do not pan, but call this with shares of the view, and a gesture."""
        self.box.takes_drags = True
        self.box.dragged.connect(on_drag)

    def set_overlay(self, marks: Sequence[Mark]) -> None:
        """Draws more marks, until the next result."""
        if self.plot:
            self.overlay.show_marks(
                self.plot, reduced(replace(self.plot, marks=marks)).marks if marks else ()
            )

    def show_plot(self, plot: Plot) -> None:
        before, self.plot = self.plot, plot
        axes = attrgetter("x", "y", "log_x", "log_y")
        if before and axes(before) != axes(plot):
            self.is_zoomed = False
        self.setAccessibleName(plot.title)
        self.x_axis.describe(plot, "x")
        self.y_axis.describe(plot, "y")
        if not before or (before.flip_y, before.equal_aspect) != (plot.flip_y, plot.equal_aspect):
            self.box.invertY(plot.flip_y)
            self.box.setAspectLocked(plot.equal_aspect)
        self.legend.describe(plot)
        self.drawn.show_marks(plot, plot.marks)
        self.show_selection(_NO_ROWS)
        self.set_overlay(())
        self.handles.show([mark for mark in plot.marks if isinstance(mark, Handle)])
        if self._lasso is None and picking.has_rows(plot):
            self._lasso = self.add_tool("Select", self._select)
        self._fit_unless_zoomed()
        self._lay_out()

    def _lay_out(self) -> None:
        """Ticks and margins depend on each other. They are settled before the plot is painted."""
        if self.plot:
            self._settle_axes()
            self._keep_shape()
            if self._settle_axes():
                self._keep_shape()
            self.box.prepareForPaint()

    def _settle_axes(self) -> bool:
        has_moved = False
        for axis in (self.x_axis, self.y_axis):
            if axis.settle():
                self.canvas.ci.layout.activate()
                has_moved = True
        if has_moved:
            self.x_axis.settle()
        return has_moved

    def _keep_shape(self) -> None:
        """Margins keep a plot from being a tall sliver, and end an image's axes where it does."""
        plot = self.plot
        width, height = self.box.width() + self._spare[0], self.box.height() + self._spare[1]
        spare = 0.0, max(0, height - _TALLEST * width)
        if plot and plot.equal_aspect:
            shape = np.ptp(self.x_axis.to_view(plot.x_range)) / np.ptp(self.y_axis.to_view(plot.y_range))
            spare = 0.0, max(0, height - width / min(shape, 1))
            if 0.2 < shape < 5 and any(isinstance(mark, Image) for mark in plot.marks):
                spare = max(0, width - height * shape), max(0, height - width / shape)
        if max(abs(spare[0] - self._spare[0]), abs(spare[1] - self._spare[1])) > 2:
            self._spare = spare
            left, top, right, bottom = _MARGINS
            self.canvas.ci.setContentsMargins(
                left + spare[0] / 2, top, right + spare[0] / 2, bottom + spare[1]
            )
            self.canvas.ci.layout.activate()
            self._fit_unless_zoomed()

    def show_selection(self, rows: Indices) -> None:
        self._selected = rows
        if self.plot:
            is_shown = len(rows) and picking.has_rows(self.plot)
            self.rings.show_marks(self.plot, [picking.rings(self.plot, rows)] if is_shown else [])

    def as_shown(self) -> Plot:
        """The plot with its overlay and its zoom, for export."""
        assert self.plot
        return zoomed(replace(self.plot, marks=[*self.plot.marks, *self.overlay.marks]), self.zoom)

    @property
    def zoom(self) -> Zoom | None:
        if not self.is_zoomed:
            return None
        (left, right), (bottom, top) = self.box.viewRange()
        x, y = self.x_axis.to_data, self.y_axis.to_data
        return Zoom((x(left), x(right)), (y(bottom), y(top)))

    def zoom_to(self, zoom: Zoom) -> None:
        if self.plot and suits(zoom, self.plot):
            x, y = self.x_axis.to_view(zoom.x), self.y_axis.to_view(zoom.y)
            self.box.setRange(xRange=x.tolist(), yRange=y.tolist(), padding=0)
            self.is_zoomed = True
            self._show_reset()

    def pixel_size(self, x: float, y: float) -> tuple[float, float]:
        """The width and height of a pixel at a place, in data units."""
        width, height = self.box.viewPixelSize()
        right = self.x_axis.to_data(float(self.x_axis.to_view(x)) + width)
        above = self.y_axis.to_data(float(self.y_axis.to_view(y)) + height)
        return abs(right - x) or TINY, abs(above - y) or TINY

    def row_at(self, x: float, y: float) -> int | None:
        if self.plot and self.plot.table:
            return picking.row_near(self.plot, x, y, *self.pixel_size(x, y))
        return None

    def reset_zoom(self) -> None:
        self.is_zoomed = False
        self._fit()
        self.zoom_changed.emit()

    def _fit_unless_zoomed(self) -> None:
        """The view also holds still under a handle or a tool."""
        is_painting = self.box.takes_strokes and not (self._lasso and self._lasso.isChecked())
        if not (self.is_zoomed or self.handles.is_dragging or is_painting):
            self._fit()

    def _fit(self) -> None:
        self._reset.hide()
        if self.plot:
            x, y = self.x_axis.to_view(self.plot.x_range), self.y_axis.to_view(self.plot.y_range)
            if np.isfinite([x, y]).all() and [x.tolist(), y.tolist()] != self.box.targetRange():
                self.box.setRange(xRange=x.tolist(), yRange=y.tolist(), padding=0)

    def _zoomed(self) -> None:
        self.is_zoomed = True
        self._show_reset()
        self.zoom_changed.emit()

    def _show_reset(self) -> None:
        self._reset.adjustSize()
        self._reset.move(self.canvas.width() - self._reset.width() - 18, 10)
        self._reset.show()

    def _restyle(self) -> None:
        self.canvas.setBackground(self._theme.colors.paper)
        self.box.trace.setPen(self._theme.colors.ink, width=1.5)
        if self.plot:
            rows = self._selected
            self.show_plot(self.plot)
            self.show_selection(rows)

    def _choose_tool(self, chosen: QToolButton | None) -> None:
        for button in self._tools:
            button.setChecked(button is chosen and button.isChecked())
        self.box.takes_strokes = any(button.isChecked() for button in self._tools)
        self.box.setCursor(
            Qt.CursorShape.CrossCursor if self.box.takes_strokes else Qt.CursorShape.ArrowCursor
        )
        self._fit_unless_zoomed()

    def _in_data(self, place: Any) -> tuple[float, float]:
        return self.x_axis.to_data(place.x()), self.y_axis.to_data(place.y())

    def _stroked(self, path: list[Any]) -> None:
        xs, ys = map(list, zip(*map(self._in_data, path), strict=True))
        next(stroke for button, stroke in self._tools.items() if button.isChecked())(xs, ys)

    def _select(self, xs: list[float], ys: list[float]) -> None:
        if self.plot and len(xs) > 1:
            self.selected.emit(picking.rows_within(self.plot, xs, ys))
        elif self.plot and self.plot.table:
            self.selected.emit(np.array([] if (row := self.row_at(xs[0], ys[0])) is None else [row], np.intp))

    def _clicked(self, place: Any) -> None:
        x, y = self._in_data(place)
        self._select([x], [y])
        self.clicked.emit(x, y)

    def _moved(self, scene_place: Any) -> None:
        if self.box.sceneBoundingRect().contains(scene_place):
            self.hovered.emit(*self._in_data(self.box.mapSceneToView(scene_place)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.is_zoomed:
            self._show_reset()

    def leaveEvent(self, event: QEvent) -> None:
        self.left.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._theme.colors.paper))
            if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
                painter.setPen(QColor(self._theme.colors.series[0]))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across, up = _ARROWS.get(Qt.Key(event.key()), (0, 0))
        up *= -1 if self.box.yInverted() else 1
        if (across or up) and self.handles.chosen is not None:
            self.handles.nudge(across / 50, up / 50)
        elif (across or up) and self.box.takes_drags:
            self.box.dragged.emit(across / 24, up / 24, self)
        elif across or up:
            view = self.box.viewRect()
            self.box.translateBy(x=across * view.width() / 10, y=up * view.height() / 10)
            self._zoomed()
        elif event.text() in ("+", "=", "-"):
            self.box.scaleBy([1.25 if event.text() == "-" else 0.8] * 2)
            self._zoomed()
        elif event.text() == "0":
            self.reset_zoom()
        elif Qt.Key.Key_1 <= event.key() <= Qt.Key.Key_9:
            self.legend.toggle(event.key() - Qt.Key.Key_1)
        elif event.text() == " ":
            self.handles.choose_next()
        elif event.key() == Qt.Key.Key_Escape:
            self._choose_tool(None)
        else:
            super().keyPressEvent(event)
