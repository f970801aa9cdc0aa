import numpy as np
import pyqtgraph as pg
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QToolButton

import rkhs_studio as rk
from rkhs_studio.formula.core import Formula
from rkhs_weierstrass.drawing import drawn_formula


def test_a_drawn_vee_is_three_corners_and_level_beyond_them():
    x = np.linspace(-1, 1, 201)
    assert drawn_formula(x, abs(x)) == "1 - 0.5*abs(x+1) + 1*abs(x) - 0.5*abs(x-1)"


@given(st.sampled_from([0, -3, 1.7e9]), st.sampled_from([1, 50, 1e4]), st.integers(-30, 30), st.booleans())
def test_the_formula_follows_the_stroke_at_any_scale(start, width, exponent, is_leftward):
    shares = np.linspace(0, 1, 300)[:: -1 if is_leftward else 1]
    x, y = start + width * shares, 10.0**exponent * np.sin(9 * shares)
    assert_allclose(Formula(drawn_formula(x, y))(x), y, atol=0.03 * 10.0**exponent)


@given(st.lists(st.tuples(st.floats(-9, 9), st.floats(-9, 9)), min_size=2, max_size=300))
def test_any_scribble_is_a_short_formula_within_its_own_height(stroke):
    x, y = np.round(stroke, 4).T
    text = drawn_formula(x, y)
    assert (text is None) == (np.ptp(x) == 0)
    if text:
        values = Formula(text)(np.linspace(-9, 9, 50))
        assert len(text) < 1500
        assert y.min() - 0.2 <= values.min() and values.max() <= y.max() + 0.2


def test_a_drawn_curve_can_be_proved_about():
    x = np.linspace(-1, 1, 101)
    result = rk.run("weierstrass.minimax", function=drawn_formula(x, abs(x)), degree=2)
    assert (result.verdict.basis, result.values["error"]) == ("proof", pytest.approx(1 / 8))


def press(plot, title):
    next(button for button in plot.findChildren(QToolButton) if button.text() == title).click()


def test_in_the_window_a_stroke_becomes_the_function_and_delta_returns_to_its_best(studio):
    studio.show_experiment("weierstrass.bernstein", function="x", degree=2, delta=0.1)
    plot = studio.board.plot("approximation")
    press(plot, "Draw f")
    plot.box.stroked.emit([pg.Point(x, 1 - abs(2 * x - 1)) for x in np.linspace(0, 1, 41)])
    assert studio.settle().values["error"] == pytest.approx(0.5)
    assert "abs(x-0.5)" in studio.work.parameters["weierstrass.bernstein"]["function"]

    press(studio.board.plot("modulus"), "Best δ")
    assert studio.settle().values["delta"] == pytest.approx(1)
