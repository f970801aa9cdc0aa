import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from rkhs_studio.gui.panels.heading import PlotHeading
from rkhs_studio.gui.panels.tables import TablesPanel
from rkhs_studio.gui.plotting.widget import PlotWidget
from rkhs_studio.gui.theme import Theme
from rkhs_studio.plugin.marks import Curve, Handle, Image, Plot, Points, X, Y
from rkhs_studio.plugin.primitives import reduced
from rkhs_studio.plugin.result import Result, Verdict

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def widget(qtbot):
    qtbot.addWidget(owner := QWidget())
    qtbot.addWidget(plot := PlotWidget(theme := Theme(owner, is_dark=False)))
    plot.owner, plot.theme = owner, theme
    plot.resize(500, 400)
    plot.show()
    return plot


def draw(widget, *marks, **options):
    widget.show_plot(reduced(Plot("p", "P", x="x", y="y", marks=marks, **options)))
    QApplication.processEvents()


def pixel(widget, x, y):
    place = QPointF(float(widget.x_axis.to_view(x)), float(widget.y_axis.to_view(y)))
    return widget.canvas.mapFromScene(widget.box.mapViewToScene(place))


def color_at(widget, x, y):
    return widget.canvas.grab().toImage().pixelColor(pixel(widget, x, y)).name()


def drag(qtbot, widget, *path):
    surface, places = widget.canvas.viewport(), [pixel(widget, *point) for point in path]
    for place in (places[0] + QPoint(1, 0), places[0]):
        qtbot.mouseMove(surface, place)
        qtbot.wait(20)  # pyqtgraph passes over moves that come too fast.
    qtbot.mousePress(surface, LEFT, pos=places[0])
    for place in places[1:]:
        qtbot.wait(20)
        qtbot.mouseMove(surface, place)
    qtbot.mouseRelease(surface, LEFT, pos=places[-1])


def test_a_handle_follows_the_mouse_and_the_keys_within_its_range(widget, qtbot):
    draw(
        widget,
        Curve([0, 1], [1, 1000]),
        Handle(0.2, 10, {"a": X, "b": f"y={Y}"}, x_range=(0, 0.7)),
        log_y=True,
    )
    edits = []
    widget.edited.connect(lambda values, gesture: edits.append(values))
    drag(qtbot, widget, (0.2, 10), (0.5, 30), (0.9, 100))
    assert edits[-1]["a"] == 0.7 and float(edits[-1]["b"][2:]) == pytest.approx(100, rel=0.05)
    qtbot.keyClick(widget, " ")
    qtbot.keyClick(widget, Qt.Key.Key_Left)
    assert edits[-1]["a"] == pytest.approx(0.18, abs=0.01)  # No new result has moved the handle.


def test_a_plot_is_painted_once_though_its_ticks_grow_wider(widget, monkeypatch):
    draw(widget, Curve([0, 1], [0, 1]))
    before, paints = widget.y_axis.width(), []
    monkeypatch.setattr(widget.drawn, "_paint", paints.append)
    draw(widget, Curve([0, 1], [0, 3e-17]))
    for _ in range(4):
        QApplication.processEvents()
    assert len(paints) == 1 and widget.y_axis.width() > before + 20


def test_a_drag_on_an_axis_moves_that_axis_alone(widget, qtbot):
    draw(widget, Curve([0, 1], [0, 1]), x_range=(0, 1), y_range=(0, 1))
    drag(qtbot, widget, (0.5, -0.03), (0.4, 0.1), (0.3, 0.2))
    assert widget.zoom.x == pytest.approx((0.2, 1.2), abs=0.01) and widget.zoom.y == pytest.approx((0, 1))


def test_zoom_survives_a_new_result_and_is_exported(widget, qtbot):
    draw(widget, Curve([0, 10], [0, 1]), x_range=(0, 10))
    qtbot.keyClick(widget, "+")
    draw(widget, Curve([0, 50], [0, 1]), x_range=(0, 50))
    assert widget.as_shown().x_range == pytest.approx((1, 9))
    qtbot.keyClick(widget, "0")
    assert widget.box.viewRange()[0] == pytest.approx([0, 50])


@pytest.mark.parametrize("scale", [1, 1e-17, 1e17])
def test_marks_are_drawn_where_their_values_say_in_both_themes(widget, scale):
    draw(widget, Curve([0, 1], [0, scale], width=5), Points([0.2], [0.8 * scale], size=14))
    assert [color_at(widget, 0.5, 0.5 * scale), color_at(widget, 0.2, 0.8 * scale)] == ["#0072b2", "#d55e00"]
    widget.theme.set(is_dark=True)
    assert (
        color_at(widget, 0.5, 0.5 * scale) == "#56b4e9"
        and QColor(color_at(widget, 0.87, 0.13 * scale)).lightness() < 60
    )


def test_an_image_has_its_rows_along_y(widget):
    draw(widget, Image([[0, 1], [0, 0]], (0, 1), (0, 1)))
    assert [color_at(widget, 1, 0), color_at(widget, 0, 1)] == ["#fde725", "#440154"]


def test_a_million_points_are_drawn_and_picked_by_a_loop(widget, qtbot):
    x, y = np.random.default_rng(0).uniform(size=(2, 1_000_000))
    draw(widget, Points(x, y, groups=x > 0.5, rows=np.arange(len(x))), table="t")
    assert [color_at(widget, 0.25, 0.5), color_at(widget, 0.75, 0.5)] == ["#0072b2", "#d55e00"]
    widget._lasso.click()
    with qtbot.waitSignal(widget.selected) as picked:
        drag(qtbot, widget, (0.1, 0.1), (0.9, 0.1), (0.1, 0.9), (0.1, 0.15))
    rows = picked.args[0]
    assert len(rows) == pytest.approx(320_000, rel=0.03) and (x[rows] + y[rows]).max() < 1.01


def test_a_million_rows_scroll_sort_and_copy(qtbot):
    values = np.random.default_rng(0).permutation(1_000_000)
    qtbot.addWidget(panel := TablesPanel())
    panel.show()
    panel.show_result(
        Result(Verdict("", "numerical", ""), tables={"t": {"v": values, "w": values * 2}}), None
    )
    panel.grid.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    qtbot.waitUntil(lambda: panel.grid.cells.text(0, 0) == "999999")
    panel.grid.scrollToBottom()
    assert panel.grid.rowAt(5) > 999_900
    panel.grid.selectRow(1)
    with qtbot.waitSignal(panel.copy_wanted) as copied:
        qtbot.keyClick(panel.grid, "C", Qt.KeyboardModifier.ControlModifier)
    assert copied.args[0]["w"].tolist() == [1_999_996]


def test_selection_is_linked_between_plot_and_table(studio):
    result = studio.show_experiment("kpca.embed")
    name = next(name for name, plot in result.plots.items() if plot.table == "scores")
    plot, scores = studio.board.plot(name), result.tables["scores"]
    plot.grab()
    plot.box.clicked.emit(QPointF(scores["PC1"][7], scores["PC2"][7]))
    assert studio.tables.current == "scores" and studio.tables.grid.chosen()["PC1"].tolist() == [
        scores["PC1"][7]
    ]
    studio.tables.grid.selectRow(9)
    assert plot.rings.marks[0].x.tolist() == [scores["PC1"][9]]
    plot.hovered.emit(0.25, 0.5)
    assert "= 0.25" in studio.status.readout.text()


def test_a_new_button_is_not_lit_by_a_mouse_that_rests_elsewhere(widget, qtbot):
    draw(widget, Curve([0, 1], [0, 1]))
    QTest.mouseMove(widget.windowHandle(), QPoint(60, 20))
    button = widget.add_action("Clear", print)
    QApplication.processEvents()
    assert button.x() > 300 and not button.underMouse()


def test_a_heading_is_painted_whole_when_a_button_takes_its_titles_room(qtbot):
    painted = []

    class Watched(PlotHeading):
        def paintEvent(self, event):
            painted.append(event.rect())

    qtbot.addWidget(owner := QWidget())
    (heading := Watched(dict)).setParent(owner)
    heading.resize(300, 30)
    owner.show()
    qtbot.waitUntil(lambda: bool(painted))
    painted.clear()
    heading.show_place(2, False, True)
    qtbot.waitUntil(lambda: heading.rect() in painted)
