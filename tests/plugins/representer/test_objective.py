from math import inf, pi, sqrt

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

import rkhs_studio as rk
from rkhs_representer.hypotheses import hypotheses
from rkhs_representer.objective.theorems import theorems_for
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.errors import InputError
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.tree import ONE, ZERO
from rkhs_studio.kernels.referee.gate import Objection

PLANE = "{(1,0),(0,1)}"


def search(loss, penalty, points="{(1,0)}", **more):
    return rk.run("representer.objective", loss=loss, penalty=penalty, points=points, **more)


def minimizers(result):
    return np.c_[result.tables["minimizers"]["w1"], result.tables["minimizers"]["w2"]]


@pytest.mark.parametrize(
    ("loss", "penalty", "points", "infimum", "expected"),
    [
        ("(u-2)^2", "r^2", "{(1,0)}", 2, [(1, 0)]),
        ("u^2-4u+4", "r*r", "{(3,4)}", 2 / 13, [(3 / 13, 4 / 13)]),
        ("(u^2-1)^2", "r^2", "{(1,0)}", 0.75, [(sqrt(0.5), 0), (-sqrt(0.5), 0)]),
        ("(u-1)^2", "(r-2)^2", "{(1,0)}", 0, [(1, sqrt(3)), (1, -sqrt(3))]),
        ("(u-3)^2", "(r-1)^2", "{(1,0)}", 2, [(2, 0)]),
        ("(u-pi)^2", "(r-pi)^2", "{(1,0)}", 0, [(pi, 0)]),
        ("(u-1e6)^2", "r^2", "{(1,0)}", 5e11, [(5e5, 0)]),
        ("cos(u)", "(r-pi)^2", "{(1,0)}", -1, [(pi, 0), (-pi, 0)]),
        ("(u-1)^2", "(r-1.000000001)^2", "{(1,0)}", 0, [(1, sqrt(2e-9)), (1, -sqrt(2e-9))]),
        ("1e-20*(u-pi)^2", "1e-20*r^2", "{(1,0)}", 5e-21 * pi**2, [(pi / 2, 0)]),
        ("(u-50)^2", "tanh(r)", "{(1,0)}", 1, [(50, 0)]),
        ("u", "r^2", "{(1,0)}", -0.25, [(-0.5, 0)]),
        ("where(u>=1,u,5)", "r", "{(1,0)}", 2, [(1, 0)]),
        ("(u-2)^2", "r^2", "{(0,0)}", 4, [(0, 0)]),
        ("(u1-1)^2+(u2-3)^2", "r^2", "{(1,1),(2,2)}", 12 / 11, [(7 / 11, 7 / 11)]),
        ("(u1-1)^2+abs(u2-2)", "r^2", PLANE, 2.25, [(0.5, 0.5)]),
        ("100*(u2-u1^2)^2+(1-u1)^2", "0", PLANE, 0, [(1, 1)]),
        ("(u1^2-1)^2+(u2-3)^2", "0", PLANE, 0, [(1, 3), (-1, 3)]),
    ],
)
def test_isolated_minimizers_match_their_closed_forms(loss, penalty, points, infimum, expected):
    found = search(loss, penalty, points)
    assert found.verdict.code == ("unique" if len(expected) == 1 else "several")
    assert found.values["infimum"] == pytest.approx(infimum, rel=1e-12, abs=1e-25)
    assert_allclose(minimizers(found), expected, rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize(
    ("loss", "penalty", "points", "infimum", "shape", "all_in_span"),
    [
        ("(u-2)^2", "min(r^2,1)", "{(1,0)}", 1, "line", False),
        ("(u-2)^2", "where(r<1,r^2,1)", "{(0.6,0.8)}", 1, "line", False),
        ("abs(u-2)", "r", "{(1,0)}", 2, "line", True),
        ("u^2*exp(-u^2)", "0", "{(1,0)}", 0, "line", False),
        ("-exp(-(u-1000)^2)", "0", "{(1,0)}", -1, "line", False),
        ("max(0,-u)", "(r-2)^2", "{(1,0)}", 0, "curve", False),
        ("max(0,1-u)", "max(0,r-2)", "{(1,0)}", 0, "region", False),
        ("max(0,1-u)^2", "0", "{(1,0)}", 0, "region", False),
        ("(u1+u2-1)^2", "0", PLANE, 0, "line", True),
        ("abs(atan(u2)+u1*(u2-1))", "0", PLANE, 0, "curve", True),
        ("max(0,1-u1)+max(0,1-u2)", "0", PLANE, 0, "region", True),
    ],
)
def test_a_continuum_has_its_shape_and_each_listed_point_is_a_minimizer(
    loss, penalty, points, infimum, shape, all_in_span
):
    found = search(loss, penalty, points)
    assert (found.verdict.code, found.values["shape"]) == ("several", shape)
    assert (found.values["infimum"], found.values["all_in_span"]) == (pytest.approx(infimum), all_in_span)
    for w1, w2 in minimizers(found)[::5]:
        at_w = search(loss, penalty, points, w1=w1, w2=w2).values["objective_at_w"]
        assert at_w == pytest.approx(infimum, abs=1e-7)


@pytest.mark.parametrize(
    ("loss", "penalty", "points", "infimum"),
    [
        ("exp(u)", "0", "{(1,0)}", 0),
        ("log(1+exp(-u))+3", "0", "{(1,1)}", 3),
        ("1/(1+u^2)", "0", "{(1,0)}", 0),
        ("1/log(2+u^2)", "0", "{(1,0)}", 0),
        ("sqrt(u^2+1)-u", "0", "{(1,0)}", 0),
        ("sin(u)+1/(1+u^2)", "0", "{(1,0)}", -1),
        ("(u-2)^2", "exp(-r)", "{(1,0)}", 0),
        ("(u-2)^2", "floor(r)", "{(1,0)}", 1),
        ("where(u>1,u,5)", "r", "{(1,0)}", 2),
        ("atan(tanh(u-2))+u", "r", "{(1,0)}", -pi / 4),
        ("-u", "sqrt(1+r^2)", "{(1,0)}", 0),
        ("-2u", "r", "{(1,0)}", -inf),
        ("-log(1+u^2)", "0", "{(1,0)}", -inf),
        ("-exp(u)", "r^2", "{(1,0)}", -inf),
        ("u*sin(u)", "0", "{(1,0)}", -inf),
        ("(u-2)^2", "-r", "{(1,0)}", -inf),
        ("(u1-1)^2+exp(u2)", "0", PLANE, 0),
        ("u1^2+(u1*u2-1)^2", "0", PLANE, 0),
        ("u1*u2", "0", PLANE, -inf),
    ],
)
def test_an_infimum_that_is_not_attained_has_a_falling_sequence(loss, penalty, points, infimum):
    found = search(loss, penalty, points)
    assert (found.verdict.code, len(minimizers(found))) == ("not_attained", 0)
    assert found.values["infimum"] == pytest.approx(infimum, abs=1e-8)
    heights = found.tables["escape"]["objective"]
    assert (np.diff(heights) <= 0).all()
    assert heights[0] > heights[-1] >= infimum


def test_a_falling_penalty_makes_the_span_miss_the_infimum():
    found = search("(u-1)^2", "(r-2)^2")
    assert (found.values["span_infimum"], found.values["all_in_span"]) == (pytest.approx(0.5), False)
    assert list(found.tables["conclusions"]["theorem"]) == [
        "not shown",
        "not shown",
        "proved",
        "not shown",
    ]
    assert list(found.tables["conclusions"]["search"]) == ["no", "no", "yes", "no"]


def test_only_a_theorem_makes_the_verdict_a_proof():
    assert search("abs(u-2)", "r^2").verdict.is_refereed
    assert search("(u-2)^2", "r").verdict.basis == "numerical"


@pytest.mark.parametrize(
    ("loss", "penalty", "proved"),
    [
        ("(u-2)^2", "r^2", "same in exists one"),
        ("u", "r^2", "same in exists one"),
        ("u", "sqrt(1+r^2)", "same in one"),
        ("-u^4", "r^2", "same in"),
        ("(u^2-1)^2", "r^2", "same in exists"),
        ("abs(u-2)", "r", "same in exists"),
        ("exp(u)", "min(r,1)", "same"),
        ("u^2", "(r-1)^2", "exists"),
        ("where(u>1,u,5)", "r", "same in"),
    ],
)
def test_each_conclusion_needs_all_its_hypotheses(loss, penalty, proved):
    expected = ["proved" if key in proved.split() else "not shown" for key in ("same", "in", "exists", "one")]
    assert list(search(loss, penalty).tables["conclusions"]["theorem"]) == expected


@pytest.mark.parametrize(
    ("loss", "penalty", "is_bounded"), [("exp(u)", "0*r", True), ("exp(u)", "-r", False), ("u", "0*r", False)]
)
def test_a_lower_bound_needs_one_on_the_loss_and_a_penalty_that_does_not_fall(loss, penalty, is_bounded):
    trees = Formula(loss.replace("u", "u1"), ("u1",)).scalar(), Formula(penalty, ("r",)).scalar()
    assert theorems_for(*trees, [(ONE, ZERO)]).prove_bounded_below == is_bounded


def test_a_conclusion_that_j_contradicts_is_withheld(monkeypatch):
    monkeypatch.setattr(hypotheses, "convexity", lambda loss: Answer("it is convex", proved=True))
    with pytest.warns(Objection):
        result = search("(u^2-2.5)^2", "r^2")
    assert (result.verdict.code, result.verdict.basis) == ("several", "numerical")
    assert result.tables["conclusions"]["theorem"][-1] == "not shown"


@pytest.mark.parametrize("loss", ["atan(floor(u))", "-atan(floor(u^2))"])
def test_a_floor_is_followed_far_out(loss):
    result = search(loss, "0")
    assert result.verdict.code in ("not_attained", "undecided")
    assert result.values["infimum"] == pytest.approx(-pi / 2)


def test_a_minimum_at_an_irrational_jump_is_left_undecided():
    assert search("where(u^2>2,u^2,5)", "r").verdict.code == "undecided"


@pytest.mark.parametrize(
    ("loss", "penalty", "points", "truth", "infimum"),
    [
        ("tanh(1)+exp(-u2)", "sin(log(1+(r-0.5)^2))", "{(1,0),(1,1)}", "not_attained", np.tanh(1) - 1),
        ("cos(u)*(1-exp(-u^2))", "0", "{(1,0)}", "not_attained", -1),
        ("1/(1+u^8)", "sin(r)", "{(1,0)}", "not_attained", -1),
        ("(u-50)^2", "-tanh(r)", "{(1,0)}", "not_attained", -1),
        ("exp(-u)", "max(0,r-100)", "{(1,0)}", "unique", 0),
        ("exp(-1e6*u)", "(r-0.001)^2", "{(1,0)}", "unique", 0),
        ("(u^2-1)^2+1e-30*u", "r^2", "{(1,0)}", "unique", 0.75),
        ("(u-100)^2*exp(-u)", "0", "{(1,0)}", "several", 0),
    ],
)
def test_a_part_that_sinks_below_rounding_gives_no_wrong_verdict(loss, penalty, points, truth, infimum):
    found = search(loss, penalty, points)
    assert found.verdict.code in (truth, "undecided")
    assert found.values["infimum"] == pytest.approx(infimum, abs=1e-12)
    assert found.verdict.code == truth or not len(minimizers(found))


@settings(max_examples=12)
@given(st.integers(1, 4), st.integers(0, 1000))
def test_a_squared_loss_gives_ridge_regression(count, seed):
    random = np.random.default_rng(seed)
    points = np.unique(random.integers(-4, 5, (count, 2)), axis=0)
    targets = random.integers(-5, 6, len(points))
    loss = "+".join(f"(u{i + 1}-({y}))^2" for i, y in enumerate(targets))
    found = search(loss, "r^2/2", "{" + ",".join(f"({x},{y})" for x, y in points) + "}")
    expected = np.linalg.solve(points.T @ points + np.eye(2) / 2, points.T @ targets)
    assert_allclose(minimizers(found), [expected], atol=1e-7)


@pytest.mark.parametrize(
    ("parameters", "field", "words"),
    [
        ({"loss": "log(u)"}, "loss", "no finite value"),
        ({"loss": "1/(u-pi)"}, "loss", "u = 3.14159"),
        ({"penalty": "1/r"}, "penalty", "r = 0"),
        ({"loss": "u1+u2"}, "loss", "uses u2"),
        ({"points": "[0,1]^2"}, "points", "points of the plane"),
        ({"points": "{1,2}"}, "points", "points of the plane"),
    ],
)
def test_bad_input_is_refused_at_its_field(parameters, field, words):
    with pytest.raises(rk.InputError, match=words) as refusal:
        rk.run("representer.objective", **parameters)
    assert refusal.value.parameter == field


@pytest.mark.parametrize("gap", [1e-3, 1e-5, 1e-10, 1e-13])
def test_nearly_parallel_points_cost_the_infimum_no_digits(gap):
    points, targets = np.array([[1, 1], [1, 1 + gap]]), np.array([1, 2])
    found = search("(u1-1)^2+(u2-2)^2", "r^2", f"{{(1,1),(1,1+{gap})}}")
    ridge = targets @ np.linalg.solve(points @ points.T + np.eye(2), targets)
    assert found.values["infimum"] == pytest.approx(ridge, rel=1e-11)


def test_points_that_only_floats_take_for_parallel_are_refused():
    assert search("(u1-1)^2", "r^2", "{(1,pi),(sqrt(2),pi*sqrt(2))}").values["span_dimension"] == 1
    with pytest.raises(InputError, match="too nearly parallel"):
        search("(u1-1)^2", "r^2", "{(1,1),(2,2+1e-20)}")


def test_a_line_of_minimizers_is_not_bent_where_it_leaves_the_picture():
    assert search("(u2-2)^2", "0", "{(1,1),(1,1+1e-5)}").values["shape"] == "line"


@pytest.mark.parametrize("radius", ["3", "pi", "sqrt(2)"])
def test_a_dip_at_one_radius_is_seen_however_that_is_spelled(radius):
    # The infimum is 0, on that circle. Without it there would be one minimizer, with the value 1/2.
    assert search("(u-1)^2", f"where(r=={radius},0,r^2)").verdict.code in ("several", "undecided")
