import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import rkhs_studio as rk


def built(**parameters):
    return rk.run("universality.gaussian", **parameters)


@pytest.mark.parametrize("m", [0, 4, 10, 30])
def test_the_constant_has_its_closed_form_error_and_norm_far_below_float_rounding(m):
    found = built(function="1", degree=2 * m, method="taylor").values
    assert found["error"] == pytest.approx(float(mpmath.gammainc(m + 1, 0, 0.5, regularized=True)), 1e-9, 0)
    assert found["norm_squared"] == pytest.approx((2 * m + 1) * math.comb(2 * m, m) / 4**m, 1e-14)
    assert found["bound"] == pytest.approx(math.exp(0.5) * found["error"], 1e-9, 0)
    assert found["taylor_bound"] == pytest.approx(
        math.exp(0.5) / 2 ** (m + 1) / math.factorial(m + 1), 1e-12, 0
    )


def test_taylor_coefficients_in_the_plane_match_mpmath():
    found = built(function="sin(x1+2*x2^2)", domain="[-1,1]x[0,1]", sigma=2, degree=4, method="taylor")
    table = found.tables["coefficients"]

    def lifted(a, b):
        return mpmath.sin(a + 2 * b**2) * mpmath.exp((a**2 + b**2) / 8)

    pairs = list(zip(table["alpha1"].tolist(), table["alpha2"].tolist(), strict=True))
    sizes = np.array([math.factorial(i) * math.factorial(j) for i, j in pairs])
    expected = np.array([float(mpmath.diff(lifted, (0, 0), pair)) for pair in pairs]) / sizes
    assert_allclose(table["coefficient"], expected, atol=1e-12)
    assert found.values["norm_squared"] == pytest.approx((expected**2 * sizes * 4.0 ** table["degree"]).sum())


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=5), st.sampled_from(["taylor", "minimax"]))
def test_a_member_is_recovered_with_its_norm(coefficients, method):
    polynomial = "+".join(f"({c})*x^{k}" for k, c in enumerate(coefficients))
    found = built(function=f"({polynomial})*exp(-2*x^2)", sigma=0.5, degree=6, method=method).values
    exact = sum(Fraction(c * c * math.factorial(k), 4**k) for k, c in enumerate(coefficients))
    assert found["norm_squared"] == pytest.approx(float(exact), 1e-12)
    assert found["error"] < 1e-30


def test_minimax_levels_the_gap_as_chebyshev_says():
    found = built(function="x^9*exp(-x^2/2)", degree=8, method="minimax")
    assert found.values["bound"] == pytest.approx(2.0**-8, 1e-9)


def test_minimax_at_a_high_degree_is_not_swamped_by_rounding():
    # The best error for exp(x) is 1/(2ⁿ(n+1)!), up to a factor of about 1 + 1/4n.
    found = built(function="exp(x-x^2/2)", degree=30, method="minimax").values
    assert found["bound"] == pytest.approx(1 / (2**30 * math.factorial(31)), 0.02, 0)
    assert found["norm_squared"] == pytest.approx(math.e, 1e-12)


def test_minimax_in_the_plane_finds_the_known_error():
    found = built(function="x1^2*x2^2*exp(-norm(x)^2/2)", domain="[-1,1]^2", degree=3, method="minimax")
    assert found.values["bound"] == pytest.approx(0.25, 1e-5)


def test_a_narrow_spike_counts_in_the_error():
    found = built(function="exp(-1e10*(x-0.3137)^2)", degree=4, method="taylor")
    assert found.values["error"] == pytest.approx(1, 1e-6)


def test_a_domain_far_from_zero_is_expanded_about_its_middle():
    found = built(function="1", domain="[999,1001]", method="taylor")
    assert found.values["norm_squared"] == pytest.approx(315 / 128)
    assert "middle" in found.warnings[0]


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"function": "abs(x)", "method": "taylor"}, "no Taylor series"),
        ({"function": "x1^3/(x1^2+x2^2)", "domain": "[-1,1]^2", "method": "taylor"}, "no Taylor series"),
        ({"function": "sign(x-0.2)"}, "not continuous"),
        ({"function": "1/x"}, "not finite"),
        ({"domain": "R"}, "not compact"),
        ({"domain": "{0,1}"}, "interval or a rectangle"),
        ({"sigma": 0.001}, "overflows"),
    ],
)
def test_bad_input_is_refused_with_its_cause(parameters, words):
    with pytest.raises(rk.InputError, match=words):
        built(**parameters)
