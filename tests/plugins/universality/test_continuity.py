import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

import rkhs_studio as rk
from rkhs_studio.plugin.marks import Curve, Handle


def bounded(**parameters):
    return rk.run("universality.continuity", **parameters)


@given(st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_brownian_functions_move_by_at_most_a_square_root(x, y, seed):
    found = bounded(kernel="min(x,y)", domain="[0,1]", x=round(x, 6), y=round(y, 6), seed=seed, norm=3)
    bound = 3 * math.sqrt(abs(round(x, 6) - round(y, 6)))
    assert found.values["bound"] == pytest.approx(bound)
    assert found.values["difference"] <= bound * (1 + 1e-9)
    assert -np.diff(found.tables["points"]["extremal"])[0] == pytest.approx(bound)


def test_the_function_drawn_has_the_norm_asked_for():
    marks = bounded(kernel="min(x,y)", domain="[0,1]", norm=2).plots["function"].marks
    curve = next(mark for mark in marks if isinstance(mark, Curve))
    assert (np.diff(curve.y) ** 2 / np.diff(curve.x)).sum() == pytest.approx(4, 1e-6)


def test_close_points_do_not_cancel():
    assert bounded(kernel="gaussian(sigma=2)", x=0, y=1e-12).values["distance"] == pytest.approx(
        5e-13, 1e-9, 0
    )


def test_points_a_period_apart_have_no_distance():
    assert bounded(kernel="periodic(period=1)", x=-0.7, y=0.3).values["bound"] == 0


def test_a_drag_in_the_plane_moves_its_point():
    given = {"kernel": "linear()", "domain": "[0,5]^2", "x": "(0,0)"}
    handles = [mark for mark in bounded(**given).plots["function"].marks if isinstance(mark, Handle)]
    assert bounded(**given, **handles[1].edits(3, 4)).values["distance"] == pytest.approx(5)


def test_a_point_outside_is_brought_in_with_a_warning():
    found = bounded(kernel="linear()", domain="[0,1]", x=0, y=7)
    assert found.values["distance"] == 1
    assert "outside" in found.warnings[0]


@pytest.mark.parametrize(
    ("parameters", "words", "parameter"),
    [
        ({"kernel": "abs(x-y)"}, "not positive semidefinite", "kernel"),
        ({"kernel": "sign(x)*sign(y)"}, "not continuous", "kernel"),
        ({"domain": "(0,1)"}, "not compact", "domain"),
        ({"x": "1,2"}, "1 coordinate", "x"),
        ({"y": "here"}, "A point is", "y"),
    ],
)
def test_bad_input_is_refused_at_its_field(parameters, words, parameter):
    with pytest.raises(rk.InputError, match=words) as refusal:
        bounded(**parameters)
    assert refusal.value.parameter == parameter


@pytest.mark.parametrize(
    ("parameters", "basis"),
    [
        ({"kernel": "min(x,y)", "domain": "[0,pi]", "y": 7}, "proof"),
        ({"kernel": "exp(dot(x,y))", "domain": "sphere(3)"}, "proof"),
        ({"kernel": "cosh(x*y)", "x": -0.5, "y": 0.5}, "proof"),
        ({"kernel": "cosh(x*y)+1e-900*exp(x*y)", "x": -0.5, "y": 0.5}, "numerical"),
        ({"kernel": "exp(x*y)+(atan(1/2)+atan(1/3)-pi/4)*abs(x-y)"}, "numerical"),
    ],
)
def test_the_bound_is_proved_only_for_a_psd_kernel_and_a_settled_distance(parameters, basis):
    assert bounded(**parameters).verdict.basis == basis


def test_a_wide_ball_costs_no_digits_and_rounds_the_bound_up():
    found = bounded(kernel="2+sum(cos(m*(x-y))/m^2,m,1,inf)", domain="[0,6]", x=0.79, y=0.3)
    distance = math.sqrt(math.pi * 0.49 - 0.49**2 / 2)
    assert found.values["distance"] == pytest.approx(distance, 1e-8)
    assert distance <= float(found.verdict.text.split("≤")[-1].partition(",")[0]) < 1.01 * distance


@pytest.mark.parametrize(
    ("kernel", "domain", "x", "y", "distance", "basis"),
    [
        ("2*x*y/(x+y)", "[0,1]", "0", "0.25", 0.5, "proof"),
        ("2*x*y/(x+y)", "{0,1,2}", "0", "1", 1, "proof"),
        ("where(x<2,2*x*y/(x+y),0)", "[0,1]", "0", "0.25", 0.5, "numerical"),
        ("gaussian(sigma=1)", "[0,1]", "0.25", "0.25+1e-100", 1e-100, "proof"),
        ("1+x*y", "{1,1+1e-30}", "1", "1+1e-30", 1e-30, "proof"),
        ("1+x*y", "{1,1+1e-30}", "1", "1+2e-30", 1e-30, "proof"),
    ],
)
def test_a_limit_or_a_tiny_gap_is_not_taken_for_no_distance(kernel, domain, x, y, distance, basis):
    found = rk.run("universality.continuity", kernel=kernel, domain=domain, x=x, y=y)
    assert found.verdict.basis == basis
    assert found.values["distance"] == pytest.approx(distance, rel=1e-9, abs=0)
    assert 0 < found.values["difference"] <= found.values["bound"]
    assert "function" in found.plots


@pytest.mark.parametrize(("x", "is_moved"), [("0.4", True), ("2/2", False)])
def test_a_point_that_is_moved_onto_a_finite_set_is_reported(x, is_moved):
    found = rk.run("universality.continuity", kernel="1+x*y", domain="{0,1,2}", x=x)
    assert bool(found.warnings) == is_moved


def test_one_point_twice_has_no_distance_where_the_kernel_has_only_a_limit():
    found = rk.run("universality.continuity", kernel="1+2*x*y/(x+y)", domain="[0,1]", x="0", y="0")
    assert found.values["distance"] == 0
