import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy.stats import binom

import rkhs_studio as rk
from rkhs_studio.plugin.marks import Handle
from rkhs_weierstrass.bernstein_polynomial import basis_function, bernstein_series


def run(**parameters):
    return rk.run("weierstrass.bernstein", **parameters)


def kink_error(degree):
    """E|X/n − 1/2| at x = 1/2, by de Moivre's formula for the mean deviation."""
    half = degree // 2
    return float(mpmath.binomial(2 * half, half) / mpmath.mpf(2) ** (2 * half + 1))


@pytest.mark.parametrize("degree", [1, 2, 10, 101, 1030, 40_000, 1_000_000])
def test_the_error_of_a_kink_is_the_mean_deviation_of_a_fair_coin(degree):
    values = run(function="abs(x-1/2)", degree=degree).values
    assert values["error"] == pytest.approx(kink_error(degree), rel=1e-10)
    assert values["error"] < values["bound"]


@pytest.mark.parametrize(
    ("function", "domain", "length"),
    [
        ("x^2", "[0,1]", 1),
        ("x^2 - 7x", "[-3,5]", 8),
        ("x^2", "[0,2*pi]", 2 * math.pi),
        ("(x-1.7e9)^2", "[1.7e9,1.7e9+8]", 8),
        ("x^2", "[0,1e-20]", 1e-20),
    ],
)
def test_the_error_of_a_parabola_is_the_variance(function, domain, length):
    assert run(function=function, domain=domain, degree=16).values["error"] == pytest.approx(
        length**2 / 64, rel=1e-9, abs=0
    )


def test_the_curve_of_an_exponential_is_the_moment_generating_function():
    curve = run(function="exp(3x)", degree=5000).tables["curve"]
    assert_allclose(curve["polynomial"], np.exp(5000 * np.log1p(curve["x"] * np.expm1(3 / 5000))), rtol=1e-13)


@given(st.integers(1, 3000), st.floats(0, 1), st.integers(0, 99))
def test_any_samples_give_their_binomial_mean(degree, x, seed):
    samples = np.random.default_rng(seed).uniform(-1, 1, degree + 1)
    x = round(x, 12)
    expected = binom.pmf(np.arange(degree + 1), degree, x) @ samples
    assert bernstein_series(samples, 0, 1)(x) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(("degree", "count"), [(1, 0), (20, 7), (20, 20), (10**6, 1234)])
def test_basis_functions_are_binomial_probabilities(degree, count):
    shares, heights = basis_function(degree, count)
    assert_allclose(heights, binom.pmf(count, degree, shares), rtol=1e-7, atol=1e-200)


@pytest.mark.parametrize(
    ("function", "domain", "size", "modulus"),
    [
        ("abs(x-1/2)", "[0,1]", 0.5, lambda d: np.minimum(d, 0.5)),
        ("x^2", "[0,1]", 1, lambda d: 2 * d - d * d),
        ("sqrt(x)", "[0,4]", 2, lambda d: 2 * np.sqrt(d)),
        ("sin(x)", "[0,6*pi]", 1, lambda d: 2 * np.sin(np.minimum(3 * np.pi * d, np.pi / 2))),
    ],
)
@pytest.mark.parametrize("degree", [30, 1000, 100_000])
def test_the_bound_takes_the_best_delta(function, domain, size, modulus, degree):
    shares = np.geomspace(1e-4, 1, 200_001)
    expected = (modulus(shares) + size / (2 * degree * shares**2)).min()
    found = run(function=function, domain=domain, degree=degree).values["bound"]
    assert expected * (1 - 1e-8) <= found <= expected * (1 + 1e-5)


@pytest.mark.parametrize(
    ("function", "domain", "epsilon", "expected"),
    [
        ("abs(x-1/2)", "[0,1]", 0.1, 2001),
        ("abs(x)", "[-1,1]", 0.1, 16_001),
        ("sqrt(x)", "[0,1]", 0.1, 1_600_001),
        ("x^2", "[0,1]", 0.1, math.floor(10 / (1 - math.sqrt(0.95)) ** 2) + 1),
        ("sin(2*pi*x)", "[0,1]", 0.5, math.floor(2 / (math.asin(0.125) / math.pi) ** 2) + 1),
        ("0", "[0,1]", 0.1, 1),
    ],
)
def test_the_proof_asks_for_the_first_degree_above_its_threshold(function, domain, epsilon, expected):
    assert run(function=function, domain=domain, epsilon=epsilon).values["proof_degree"] == expected


def test_a_delta_below_float_resolution_is_extrapolated_and_says_so():
    result = run(function="sqrt(x)", epsilon=1e-8)
    assert result.values["proof_degree"] == pytest.approx(16e40, rel=1e-6)
    assert result.values["enough_degree"] is None
    assert "extrapolated" in result.warnings[0]


@pytest.mark.parametrize("epsilon", [0.6, 0.3, 0.05, 0.004])
def test_the_degree_that_is_enough_is_the_first_within_epsilon(epsilon):
    degree = run(function="abs(x-1/2)", epsilon=epsilon).values["enough_degree"]
    assert kink_error(degree) <= epsilon
    assert degree == 1 or kink_error(degree - 1) > epsilon


def test_an_error_of_exactly_epsilon_is_enough():
    assert run(function="x^2", epsilon=0.01).values["enough_degree"] == 25


def test_the_split_counts_a_node_at_exactly_delta_as_far():
    result = run(function="x^2", degree=10, x=0.3, delta=0.2)
    counts = np.arange(11)
    terms = abs((counts / 10) ** 2 - 0.09) * binom.pmf(counts, 10, 0.3)
    assert result.values["near"] == pytest.approx(terms[2:5].sum())
    assert result.values["far"] == pytest.approx(terms.sum() - terms[2:5].sum())
    assert_allclose(result.tables["split"]["bound"], [0.36, 1 / (2 * 10 * 0.04)])


@given(st.integers(1, 500), st.floats(-2, 3), st.floats(0.01, 5))
def test_each_part_keeps_within_its_bound(degree, x, delta):
    result = run(function="sin(3x) + abs(x)", domain="[-2,3]", degree=degree, x=x, delta=delta)
    split, values = result.tables["split"], result.values
    assert (split["error"] <= split["bound"]).all()
    assert abs(math.sin(3 * x) + abs(x) - values["expectation"]) <= values["near"] + values["far"] + 1e-14


def test_the_simulation_is_seeded_and_tends_to_the_polynomial():
    def simulated(seed):
        return run(function="x^2", degree=10, x=0.5, draws=100_000, seed=seed).values["simulated"]

    assert simulated(1) == simulated(1) != simulated(2)
    assert simulated(1) == pytest.approx(0.275, abs=0.002)


def test_dragging_x_moves_the_distribution():
    marks = run(domain="[2,4]").plots["binomial"].marks
    edits = next(mark for mark in marks if isinstance(mark, Handle)).edits(3.5, 0)
    table = run(domain="[2,4]", **edits).tables["binomial"]
    assert_allclose(table["probability"], binom.pmf(table["k"], 20, 0.75))


def test_a_point_outside_the_interval_moves_to_its_end():
    result = run(x=7)
    assert result.values["x"] == 1
    assert "x = 7" in result.warnings[0]


def test_a_narrow_spike_between_the_nodes_is_the_error():
    assert run(function="x + exp(-(1e6*(x-0.3137))^2)").values["error"] == pytest.approx(1)


def test_a_jump_is_explained():
    result = run(function="where(x<0.5, 0, 1)", degree=101)
    assert result.verdict.code == "discontinuous" and "0.5" in result.verdict.text
    assert result.values["error"] == pytest.approx(0.5)
    assert result.values["proof_degree"] == math.inf


def test_a_function_that_sampling_cannot_resolve_gets_a_warning():
    assert "oscillates" in run(function="sin(1e7*x)", epsilon=3).warnings[0]
    assert not run(function="abs(sin(40x))^0.3", epsilon=3).warnings


def test_an_end_that_rounds_outward_keeps_its_value():
    result = run(function="sqrt(2-x^2)", domain="[-sqrt(2),sqrt(2)]", degree=1)
    assert result.values["error"] == pytest.approx(math.sqrt(2))


@pytest.mark.parametrize(
    ("parameters", "blamed", "words"),
    [
        ({"function": "1/(x-0.5)"}, "function", "0.5"),
        ({"function": "sqrt(x-0.5)"}, "function", "no finite value"),
        ({"function": "1e200*x"}, "function", "too large"),
        ({"function": "1e-300*x"}, "function", "too small"),
        ({"domain": "[1e15,1e15+1]"}, "domain", "too short"),
        ({"domain": "[0,1e200]"}, "domain", "1e100"),
        ({"domain": "(0,1)"}, "domain", "closed"),
        ({"degree": 1_000_001}, "degree", "1000000"),
        ({"epsilon": 0}, "epsilon", "greater"),
    ],
)
def test_bad_input_is_refused_at_its_parameter(parameters, blamed, words):
    with pytest.raises(rk.InputError, match=words) as refusal:
        run(**parameters)
    assert refusal.value.parameter == blamed


def test_a_huge_degree_is_stated_only_to_the_digits_that_hold():
    found = run(function="exp(x)", domain="[-1,2]", epsilon=0.01)
    share = (2 - math.log(math.e**2 - 0.005)) / 3
    assert found.values["proof_degree"] == pytest.approx(math.e**2 / (0.01 * share**2), rel=1e-9)
    assert "degree 1.45e+10," in found.verdict.text
