import numpy as np
import pytest
from numpy.testing import assert_allclose

import rkhs_studio as rk


def run(function, **parameters):
    return rk.run("weierstrass.compare", function=function, **parameters)


def test_a_power_has_its_closed_forms():
    values = run("x^6", terms=6, most_terms=4).values
    assert values["minimax"] == pytest.approx(2**-5)
    # The interpolant's error is the product of the distances to its six points, which peaks at 0.
    assert values["chebyshev"] == pytest.approx(2**-4)


def test_bernstein_has_one_more_term_than_its_degree():
    errors = run("x^2", domain="[0,1]", most_terms=20).tables["errors"]
    assert_allclose(errors["bernstein"], 1 / (4 * (errors["terms"] - 1)))


def test_interpolation_is_within_the_lebesgue_constant_of_the_best():
    errors = run("abs(x-0.2)", terms=7, most_terms=30).tables["errors"]
    assert {2, 7, 30} <= set(errors["terms"])
    assert (errors["minimax"] <= np.minimum(errors["chebyshev"], errors["bernstein"])).all()
    assert (errors["chebyshev"] <= (2 + 2 / np.pi * np.log(errors["terms"])) * errors["minimax"]).all()


@pytest.mark.parametrize(
    ("function", "terms", "family"),
    [("3*exp(-(x-1)^2/8)", 5, "gaussian"), ("1 + 1/(1+exp(-(x-1.5)/2))", 5, "neurons")],
)
def test_a_family_reproduces_its_own_basis_function(function, terms, family):
    values = run(function, domain="[0,4]", terms=terms, most_terms=4).values
    assert values[family] < 1e-12 < 1e-5 < values["minimax"]


def test_all_but_bernstein_reach_many_digits_on_a_smooth_function():
    values = run("exp(x)*sin(3x)", terms=40, most_terms=4).values
    assert max(values[name] for name in ("chebyshev", "minimax", "neurons", "gaussian")) < 1e-6
    assert values["bernstein"] > 0.01


def test_the_bernstein_basis_adds_up_to_one():
    (curve,) = run("x", terms=9, most_terms=4).plots["bernstein_basis"].marks
    assert_allclose(curve.y[np.isfinite(curve.y)].reshape(9, -1).sum(axis=0), 1)


def test_errors_are_drawn_as_f_less_its_approximation():
    bernstein = run("x^2", domain="[0,1]", terms=5, most_terms=4).plots["residuals"].marks[0]
    assert_allclose(bernstein.y, -bernstein.x * (1 - bernstein.x) / 4, atol=1e-14)


def test_each_experiment_takes_a_steep_function():
    given = {"function": "1/x", "domain": "[1e-8,1]"}
    assert run(terms=2, most_terms=4, **given).values["minimax"] == pytest.approx((1 - 1e-4) ** 2 * 1e8 / 2)
    assert rk.run("weierstrass.bernstein", degree=1, **given).values["error"] == pytest.approx((1e4 - 1) ** 2)
    assert rk.run("weierstrass.network", **given).verdict.code == "met"
