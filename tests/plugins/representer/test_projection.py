import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

import rkhs_studio as rk
from rkhs_representer.projection import experiment
from rkhs_studio.calculus.answer import unknown
from rkhs_studio.plugin.marks import Handle


def project(**parameters):
    return rk.run("representer.projection", **parameters)


def test_the_brownian_norms_are_integrals_of_squared_slopes():
    # f is the broken line through (0,0), (1,2), (2,0), (3,2), and s is that through (0,0), (2,0), (3,2).
    found = project(data="x,y\n2,1\n3,1\n", kernel="brownian()", knots="{(1,2),(2,0),(3,2)}", penalty="r^2")
    assert_allclose([found.values[name] ** 2 for name in ("norm", "span_norm", "remainder_norm")], [12, 4, 8])
    assert_allclose([found.values["objective"], found.values["projected_objective"]], [14, 6])


def test_scaling_the_rest_keeps_the_loss_and_grows_the_norm():
    once, thrice = project(), project(remainder=-3)
    assert_allclose(thrice.tables["comparison"]["loss"], once.tables["comparison"]["loss"], rtol=1e-12)
    expected = np.hypot(once.values["span_norm"], 3 * once.values["remainder_norm"])
    assert thrice.values["norm"] == pytest.approx(expected)


def test_nearly_equal_inputs_pin_down_a_slope_as_well():
    # f = k(·,1). The span tends to that of the first two features, in which f has the weights e^(−1/2).
    found = project(data="x,y\n0,0\n1e-9,0\n", kernel="gaussian(sigma=1)", knots="{(1,1)}")
    assert found.values["span_norm"] ** 2 == pytest.approx(2 / np.e, rel=1e-8)


def test_nothing_is_left_when_the_sections_span_the_space():
    found = project(kernel="polynomial(degree=2)")
    assert (found.verdict.code, found.values["remainder_norm"]) == ("in_span", 0)


def test_a_falling_penalty_prefers_f_to_its_projection():
    found = project(penalty="-r")
    assert found.verdict.code == "worse"
    assert found.values["objective"] < found.values["projected_objective"]


def test_a_drag_moves_one_data_point_and_leaves_f_alone():
    before = project()
    handles = [
        mark for mark in before.plots["functions"].marks if isinstance(mark, Handle) and "data" in mark.sets
    ]
    after = project(**handles[0].edits(0.5, -1))
    assert list(after.tables["inputs"]["x"]) == [0.5, 2.2, 3.9, 5]
    assert after.values["norm"] == pytest.approx(before.values["norm"])


@settings(max_examples=60)
@given(
    st.sampled_from(
        [
            "gaussian(sigma={a})",
            "laplace(sigma={a})",
            "matern(nu=2.5, sigma={a})",
            "periodic(period=7, sigma={a})",
            "polynomial(degree=3, c={a})",
            "linear() + {a}*wendland(sigma=2)",
        ]
    ),
    st.sampled_from(["{a}*r^2", "{a}*r", "min(r,{a})", "log(1+{a}*r)", "floor({a}*r)", "0", "max(0,r-{a})"]),
    st.sampled_from(["squared", "epsilon", "huber", "quantile", "hinge", "logistic"]),
    st.integers(1, 3),
    st.integers(0, 10_000),
)
def test_projecting_never_raises_the_objective(kernel, penalty, loss, dimension, seed):
    random = np.random.default_rng(seed)
    points = random.uniform(-2, 2, (random.integers(2, 8), dimension)).round(1)
    kernel, penalty = (text.format(a=round(random.uniform(0.3, 3), 2)) for text in (kernel, penalty))
    target = random.normal(size=len(points))
    found = project(data=points, target=target, kernel=kernel, penalty=penalty, loss=loss)
    values, at_inputs = found.values, found.tables["inputs"]["f"]
    assert values["projected_objective"] <= values["objective"] + 1e-6 * (1 + values["objective"])
    assert values["largest_remainder"] < 1e-6 * (1 + abs(at_inputs).max())
    # The norm of s, found here from f's values alone, must not exceed that of f.
    independent = at_inputs @ np.linalg.pinv(rk.Kernel(kernel)(points), 1e-10, hermitian=True) @ at_inputs
    assert independent <= values["span_norm"] ** 2 * (1 + 1e-5) + 1e-9
    assert independent <= values["norm"] ** 2 * (1 + 1e-5) + 1e-9


def test_too_many_rows_are_refused():
    with pytest.raises(rk.InputError, match="300 rows"):
        project(data="sample:swiss_roll")


def test_a_kernel_on_whole_numbers_gets_whole_knots():
    found = project(data="x,y\n1,0\n4,1\n6,2\n12,0\n", kernel="gcd(x,y)")
    assert found.values["remainder_norm"] > 0
    assert found.values["largest_remainder"] < 1e-12
    assert set(found.plots) == {"functions", "rest", "triangle", "objective"}


@pytest.mark.parametrize(("penalty", "basis"), [("min(r,1)", "proof"), ("(r-0.001)^2", "numerical")])
def test_the_proof_needs_a_nondecreasing_penalty(penalty, basis):
    verdict = project(penalty=penalty).verdict
    assert (verdict.code, verdict.basis, verdict.is_refereed) == ("no_worse", basis, basis == "proof")


def test_the_proof_needs_a_kernel_that_is_proved_psd(monkeypatch):
    monkeypatch.setattr(experiment, "is_psd_on", lambda *_: unknown("$k$ is PSD"))
    result = project()
    assert (result.verdict.code, result.verdict.basis) == ("no_worse", "numerical")
    assert "Not shown: $k$ is PSD" in result.derivation[0].sentence


#: Here ‖s‖² = 4, and ‖r‖² is 8 times the square of its factor.
BROKEN_LINE = {"data": "x,y\n2,1\n3,1\n", "kernel": "brownian()", "knots": "{(1,2),(2,0),(3,2)}"}


@pytest.mark.parametrize(
    ("penalty", "remainder", "estimate"),
    [
        ("r^2", 1e-9, "r adds 8e-18 to the penalty"),
        ("1e20+r^2", 1, "r adds 8 to the penalty"),
        ("1-exp(-50*r)", 1, "r adds 3.72e-44 to the penalty"),
        ("min(r,1)", 1, "here the penalty charges nothing for r"),
        ("min(r,pi/2)", 1, "here the penalty charges nothing measurable for r"),
    ],
)
def test_what_the_rest_costs_is_not_lost_to_rounding(penalty, remainder, estimate):
    assert project(**BROKEN_LINE, penalty=penalty, remainder=remainder).verdict.estimate == estimate


@pytest.mark.parametrize(("penalty", "remainder"), [("-r", 1e-9), ("1e20-r", 1), ("1+exp(-30*r)", 1)])
def test_a_reward_below_rounding_is_a_reward(penalty, remainder):
    assert project(**BROKEN_LINE, penalty=penalty, remainder=remainder).verdict.code == "worse"
