import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy.stats import poisson

import rkhs_studio as rk
from rkhs_studio.formula.core import Formula


@given(st.integers(1, 3), st.integers(0, 12), st.floats(0.3, 5))
def test_the_error_is_a_poisson_tail(dimension, degree, sigma):
    found = rk.run("universality.features", sigma=sigma, domain=f"[-1,2]^{dimension}", degree=degree)
    assert (
        found.values["count"] == found.tables["features"].row_count == math.comb(dimension + degree, degree)
    )
    assert found.values["error"] == pytest.approx(poisson.sf(degree, 4 * dimension / sigma**2), 1e-10, 0)


def test_the_listed_formulas_miss_the_kernel_by_the_reported_error():
    found = rk.run("universality.features", sigma=0.8, domain="[0,1]x[-2,1]", degree=4)
    points = np.array([(a, b) for a in np.linspace(0, 1, 5) for b in np.linspace(-2, 1, 7)])
    features = np.array(
        [Formula(f"{text}; sigma=0.8").at(points) for text in found.tables["features"]["formula"]]
    )
    kernel = np.exp(-np.square(points[:, None] - points).sum(axis=2) / 1.28)
    assert abs(kernel - features.T @ features).max() == pytest.approx(found.values["error"], 1e-10)


def test_the_drawn_feature_is_the_one_asked_for():
    curve = rk.run("universality.features", sigma=0.5, feature=4).plots["features"].marks[-1]
    assert_allclose(curve.y, np.exp(-2 * curve.x**2) * (2 * curve.x) ** 3 / np.sqrt(6), atol=1e-14)


def test_the_drawn_remainder_keeps_its_digits_below_rounding():
    found = rk.run("universality.features", sigma=1, degree=40)
    assert abs(found.plots["remainder"].marks[0].values).max() == pytest.approx(poisson.sf(40, 1), 1e-6, 0)


@pytest.mark.parametrize(("domain", "mean"), [("sphere(5)", 1), ("{(0,3),(-4,0),(1,1)}", 16), ("{1..3}", 9)])
def test_the_farthest_point_is_found_on_any_compact_domain(domain, mean):
    found = rk.run("universality.features", sigma=1, domain=domain, degree=3)
    assert found.values["error"] == pytest.approx(poisson.sf(3, mean))


def test_an_unbounded_domain_is_refused():
    with pytest.raises(rk.InputError, match="not compact"):
        rk.run("universality.features", domain="[0,inf)")


def test_the_bound_in_the_verdict_is_rounded_up():
    found = rk.run("universality.features", sigma=0.5, domain="sphere(3)", degree=4)
    assert 0.371163 < poisson.sf(4, 4) < 0.371164
    assert "within 0.371164 " in found.verdict.text


def test_the_farthest_point_is_not_left_to_floats():
    found = rk.run("universality.features", sigma=1, domain="[-((1e17+3)-1e17),2]", degree=3)
    assert found.values["error"] == pytest.approx(poisson.sf(3, 9))
