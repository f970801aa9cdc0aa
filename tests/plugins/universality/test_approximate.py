import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import rkhs_studio as rk
from rkhs_studio.formula import cost
from rkhs_studio.plugin.running import compute
from rkhs_studio.progress import Progress


def best(kernel, function, domain="[-1,1]", **more):
    return rk.run("universality.approximate", kernel=kernel, function=function, domain=domain, **more)


def test_three_points_prove_the_best_line_for_a_parabola():
    found = best("1+x*y", "x^2")
    assert found.values["error"] == pytest.approx(0.5, 1e-9)
    assert found.values["rkhs_norm"] == pytest.approx(0.5, 1e-7)
    assert 0.5 - 1e-8 < found.values["lower_bound"] <= 0.5
    assert_allclose(found.tables["alternation"]["x1"], [-1, 0, 1], atol=1e-6)
    assert_allclose(found.tables["alternation"]["weight"], [0.25, -0.5, 0.25], atol=1e-6)


@pytest.mark.parametrize("degree", [3, 12, 25])
def test_the_whole_polynomial_space_is_searched_however_few_the_centers(degree):
    found = best(f"(1+x*y)^{degree}", f"x^{degree + 1}", centers=2)
    assert found.values["error"] == pytest.approx(2.0**-degree, 1e-6, 0)
    signs = np.sign(found.tables["alternation"]["residual"])
    assert len(signs) == degree + 2
    assert (signs[1:] != signs[:-1]).all()


@pytest.mark.parametrize(
    ("kernel", "function", "domain", "error"),
    [
        ("1+dot(x,y)", "x1*x2", "[-1,1]^2", 1),
        ("(1+dot(x,y))^2", "x1*x2*x3", "[-1,1]^3", 1),
        ("1+dot(x,y)", "x3^2", "sphere(3)", 0.5),
        ("1+cos(x-y)+cos(2*(x-y))", "cos(3*x)+sin(x)", "[0,2*pi]", 1),
        ("(1+x*y)^2", "x^3", "{-1,0,1,2}", 0.75),
        ("(1+x*y)^3", "(x-1000)^4", "[999,1001]", 0.125),
        ("1+x*y", "1e-30*x^2", "[-1,1]", 0.5e-30),
        ("1e40*(1+x*y)", "x^2", "[-1,1]", 0.5),
        ("1", "exp(-1e9*(x-0.377)^2)", "[-1,1]", 0.5),
        ("min(x,y)", "1", "[0,1]", 1),
        ("0", "x", "[0,2]", 2),
    ],
)
def test_known_least_errors(kernel, function, domain, error):
    assert best(kernel, function, domain).values["error"] == pytest.approx(error, 1e-6, 0)


def test_no_norm_is_spent_where_nothing_helps():
    found = best("cosh(x*y)", "x").values
    assert (found["error"], found["rkhs_norm"]) == (1, 0)


def test_an_independent_linear_program_agrees():
    x = np.linspace(-1, 1, 2001)
    sections = np.exp(-abs(x[:, None] - np.linspace(-1, 1, 6)))
    ones, values = np.ones((len(x), 1)), np.sin(4 * x)
    rows = np.block([[sections, -ones], [-sections, -ones]])
    expected = linprog([0] * 6 + [1], rows, np.r_[values, -values], bounds=(None, None)).fun
    assert best("laplace(sigma=1)", "sin(4*x)", centers=6).values["error"] == pytest.approx(expected, 1e-5)


def test_the_tabled_function_has_the_reported_error_and_norm():
    found = best("gaussian(sigma=0.3)", "abs(x-0.1)", centers=9)
    centers, weights = found.tables["centers"]["x1"], found.tables["centers"]["coefficient"]
    x = np.linspace(-1, 1, 200_001)
    assert_allclose(centers, np.linspace(-1, 1, 9))
    values = np.exp(-((x[:, None] - centers) ** 2) / 0.18) @ weights
    gram = np.exp(-((centers[:, None] - centers) ** 2) / 0.18)
    assert abs(abs(x - 0.1) - values).max() == pytest.approx(found.values["error"], 1e-8)
    assert math.sqrt(weights @ gram @ weights) == pytest.approx(found.values["rkhs_norm"], 1e-9)


def test_a_very_flat_gaussian_tends_to_the_polynomials():
    found = best("gaussian(sigma=1e5)", "x^8", centers=8)
    assert found.values["error"] == pytest.approx(2.0**-7, 1e-6)
    # The approximant x⁸ − T₈/128 starts with 2x⁶, which costs σ⁶√6! for each unit.
    assert found.values["rkhs_norm"] == pytest.approx(2e30 * math.sqrt(720), 1e-3)


def test_the_norm_on_a_finite_set_has_no_hidden_ridge():
    found = best("gaussian(sigma=30)", "abs(x-4)", "{1..9}")
    with mpmath.workdps(60):
        gram = mpmath.matrix(
            [[mpmath.exp(-(mpmath.mpf(i - j) ** 2) / 1800) for i in range(9)] for j in range(9)]
        )
        values = mpmath.matrix([abs(i - 3) for i in range(9)])
        expected = float(mpmath.sqrt((values.T * mpmath.lu_solve(gram, values))[0]))
    assert found.values["rkhs_norm"] == pytest.approx(expected, 1e-9)
    assert found.values["error"] < 1e-13


def test_a_member_keeps_its_norm_among_many_dependent_sections():
    found = best("gaussian(sigma=1)", "x*exp(-x^2/2)", centers=30).values
    assert found["error"] < 1e-13
    assert found["rkhs_norm"] == pytest.approx(1, 1e-4)


@settings(max_examples=8)
@given(st.floats(0, 0.99))
def test_a_budget_is_spent_as_the_closed_form_says(budget):
    found = best("min(x,y)", "x", "[0,1]", max_norm=budget).values
    assert found["error"] == pytest.approx(1 - budget, 1e-5)
    assert found["lower_bound"] <= 1 - budget + 1e-15
    assert found["rkhs_norm"] <= budget * (1 + 1e-12)


def test_the_frontier_follows_the_closed_form():
    frontier = best("min(x,y)", "x", "[0,1]").tables["frontier"]
    assert frontier.row_count > 5
    assert_allclose(frontier["error"], 1 - frontier["rkhs_norm"], rtol=0.05, atol=1e-12)


def test_the_norm_blows_up_for_a_target_outside_the_space():
    frontier = best("gaussian(sigma=0.4)", "abs(x)", centers=25).tables["frontier"]
    assert (np.diff(frontier["error"]) < 0).all()
    assert frontier["rkhs_norm"][-1] > 1e7


def test_kernels_are_compared_on_one_plot():
    found = best("1", "x^2+x", second_kernel="1+x*y", third_kernel="(1+x*y)^2")
    assert_allclose(found.tables["comparison"]["error"], [1.125, 0.5, 0], atol=1e-8)
    assert {"1", "1+x*y", "(1+x*y)^2"} <= {mark.label for mark in found.plots["frontier"].marks}


def test_the_quick_result_is_near_the_final_one():
    class Watcher(Progress):
        def partial(self, make):
            self.quick = make()

    final = compute("universality.approximate", {"function": "abs(x-0.123)"}, watcher := Watcher())
    assert watcher.quick.values["error"] == pytest.approx(final.values["error"], 0.05)
    assert watcher.quick.plots.keys() == final.plots.keys()


@pytest.mark.parametrize(
    ("parameters", "words", "parameter"),
    [
        ({"domain": "R"}, "not compact", "domain"),
        ({"domain": "[0,1]^4"}, "three dimensions", "domain"),
        ({"function": "floor(3*x)"}, "not continuous", "function"),
        ({"function": "x2>0.3", "domain": "[0,1]^2"}, "not continuous", "function"),
        ({"kernel": "(x>0)*(y>0)"}, "not continuous", "kernel"),
        ({"second_kernel": "sigmoid()"}, "not positive semidefinite", "second_kernel"),
        ({"domain": "[0,1]^2", "centers": 3}, "corners", "centers"),
    ],
)
def test_bad_input_is_refused_at_its_field(parameters, words, parameter):
    with pytest.raises(rk.InputError, match=words) as refusal:
        rk.run("universality.approximate", **parameters)
    assert refusal.value.parameter == parameter


def test_a_center_at_which_the_kernel_has_only_a_limit_is_used():
    found = rk.run("universality.approximate", kernel="1+2*x*y/(x+y)", domain="[0,1]", function="1+x")
    assert found.values["error"] < 1e-4


def test_sections_that_the_balls_of_an_integral_cannot_resolve_are_counted():
    # A mixture of Gaussians is strictly positive definite, so all eleven sections are independent.
    result = best("integral(exp(-t*(x-y)^2),t,1,2)", "x", "[0,1]", centers=11)
    left_out = sum(int(warning.split()[0]) for warning in result.warnings if "left out" in warning)
    assert result.values["dimension"] + left_out == 11


def test_fewer_centers_are_not_advised_where_the_whole_rkhs_is_searched():
    with pytest.raises(rk.InputError, match="too costly.*fewer integrals.$"):
        best("(1+x*y)^200", "sum(cos(m*x)/m^2,m,1,30000)")


def test_a_series_of_products_is_costed_by_the_factors_that_its_entries_share(monkeypatch):
    monkeypatch.setattr(cost, "_PER_SECOND", 2e6)
    series = "sum(sin(m*pi*x)*sin(m*pi*y)/m^2,m,1,12)"
    assert best(series, "sin(3*pi*x)", "[0,1]").values["rkhs_norm"] == pytest.approx(3)
    with pytest.raises(rk.InputError, match="kernel is too costly"):
        best("sum(cos(m*(x-y))/m^2,m,1,12)", "sin(3*x)", "[0,1]")
