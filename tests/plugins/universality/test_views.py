import pyqtgraph as pg
import pytest
from PySide6.QtWidgets import QAbstractButton


def press(plot, title):
    next(button for button in plot.findChildren(QAbstractButton) if button.text() == title).click()


def test_the_mouse_sets_a_budget_a_feature_and_a_function(studio):
    studio.show_experiment("universality.approximate", kernel="min(x,y)", function="x", domain="[0,1]")
    frontier = studio.board.plot("frontier")
    press(frontier, "Set budget")
    frontier.box.stroked.emit([pg.Point(-1, -1)])  # The axes are logarithmic, so this is the norm 0.1.
    assert studio.settle().values["error"] == pytest.approx(0.9, 1e-5)
    press(studio.board.plot("frontier"), "No budget")
    assert studio.settle().values["error"] < 1e-12

    studio.show_experiment("universality.features", domain="[-1,1]^2")
    studio.board.plot("indices").clicked.emit(2.1, 0.9)
    assert studio.settle().plots["features"].title.endswith("(2, 1)")

    before = studio.show_experiment("universality.continuity").values
    press(studio.board.plot("function"), "Another h")
    after = studio.settle().values
    assert after["bound"] == before["bound"]
    assert after["difference"] != before["difference"]
