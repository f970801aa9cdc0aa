from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import rkhs_studio as rk
from rkhs_studio.plugin.marks import Curve, Handle


def series(eigenvalue, coefficient, **more):
    return rk.run("mercer.series", eigenvalue=eigenvalue, coefficient=coefficient, **more)


def test_the_default_is_square_summable_and_no_member():
    found = rk.run("mercer.series")
    assert (found.verdict.code, found.verdict.basis) == ("not_member", "proof")
    assert found.values["l2_squared"] == approx(1 / 3, rel=1e-14)
    assert (found.values["norm_squared"], found.values["norm_test"]) == (np.inf, "Term test")
    kernel = found.plots["kernel"].marks[0]
    assert_allclose(kernel.y, 15 / (17 - 8 * np.cos(kernel.x)), rtol=1e-13)


@pytest.mark.parametrize(
    ("eigenvalue", "coefficient", "test", "expected"),
    [
        ("4^(-m)", "4^(-m)", "Root test", 1 / 3),
        ("exp(-m*log(4))", "1/sqrt(4^m)/m", "p-series", np.pi**2 / 6),
        ("4^(-m)", "m*0.4999^m", "Root test", mp.polylog(-2, 4 * mp.mpf("0.4999") ** 2).real),
        ("4^(-m)", "0.5000001^m/m^9", "Root test", np.inf),
        ("1/m^2", "m^(-1.5)", "p-series", np.inf),
        ("1/m^2", "m^(-1.5001)", "p-series", mp.zeta(1.0002)),
        ("1/m^2", "1/m^pi", "p-series", mp.zeta(2 * mp.pi - 2)),
        ("1/(m+1)^2", "1/((m+1)^1.5*log(m+1))", "Integral test", 2.1097428012368919),
        ("1/m^2", "1/(m^1.5*sqrt(log(m+1)))", "Integral test", np.inf),
        ("1/m^2", "(-0.5)^m", "Root test", 20 / 27),
        ("1/m^2", "sin(m)/m^2", "Comparison test", (np.pi - 1) / 2),
        ("1/m^2", "(2+sin(m))/m^1.5", "Comparison test", np.inf),
        ("1/m^2", "sqrt(m^2+1)-m", "Term test", np.inf),
        ("1/factorial(m)", "1/factorial(m)", "Root test", np.e - 1),
        ("1/m^2", "factorial(m)*e^m/m^(m+2)", "p-series", np.inf),
        ("exp(-m^2)", "exp(-m^2/2)/m", "p-series", np.pi**2 / 6),
        ("(1+(-1)^m)/m^2", "cos(pi*m/2)/m^3", "p-series", np.pi**4 / 2880),
        ("where(m<=3,1,0)", "where(m<=2,m,0)", "Finite sum", 5),
        ("1/m^2", "where(m<500,1,0)", "Finite sum", 499 * 500 * 999 / 6),
        ("1/m^2", "where(m<1e9,0,1/m)", "Term test", np.inf),
        ("1/m^2", "exp(-(m-500)^2)/m", "test", mp.jtheta(3, 0, mp.exp(-2))),
    ],
)
def test_a_named_test_decides_the_norm(eigenvalue, coefficient, test, expected):
    found = series(eigenvalue, coefficient)
    assert found.verdict.code == ("member" if expected < np.inf else "not_member")
    assert found.verdict.basis == "proof"
    assert test in found.values["norm_test"]
    assert found.values["norm_squared"] == approx(float(expected), rel=1e-9)
    assert found.values["lower_bound"] <= expected


@settings(max_examples=25)
@given(st.integers(11, 40), st.integers(6, 30))
def test_power_laws_give_the_zeta_function(p, q):
    found = series(f"m^(-{p}/10)", f"1/m^({q}/10)")
    power = Fraction(2 * q - p, 10)
    assert found.values["norm_squared"] == approx(
        float(mp.zeta(float(power))) if power > 1 else np.inf, rel=1e-11
    )
    assert found.values["l2_squared"] == approx(float(mp.zeta(q / 5)), rel=1e-11)


@pytest.mark.parametrize(
    ("eigenvalue", "coefficient", "null"),
    [("(1+(-1)^m)/m^2", "1/m", np.pi**2 / 8), ("where(m<=300,1,0)", "2^(-m)", 4.0**-300 / 3)],
)
def test_a_coefficient_without_an_eigenvalue_is_in_the_null_space(eigenvalue, coefficient, null):
    found = series(eigenvalue, coefficient)
    assert (found.verdict.code, found.verdict.basis) == ("not_member", "proof")
    assert found.values["null_l2_squared"] == approx(null, rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("eigenvalue", "coefficient", "code"),
    [
        ("1/m^2", "sin(m)/m", "likely_not_member"),
        ("2^(-2^m)", "2^(-2^m)", "likely_member"),
        ("1/m^2", "sum(1/j,j,1,m)/m^2", "likely_member"),
    ],
)
def test_without_a_test_the_verdict_is_only_likely(eigenvalue, coefficient, code):
    found = series(eigenvalue, coefficient)
    assert (found.verdict.code, found.verdict.basis) == (code, "numerical")


def test_dragging_a_bar_changes_one_coefficient_and_keeps_the_others():
    found = series("4^(-m)", "4^(-m)", bars="1: -1/2")
    third = [mark for mark in found.plots["bars"].marks if isinstance(mark, Handle)][2]
    dragged = series("4^(-m)", "4^(-m)", **third.edits(3, 0.25))
    assert dragged.tables["terms"]["coefficient"][:4].tolist() == [-0.5, 1 / 16, 0.25, 1 / 256]
    assert dragged.values["norm_squared"] == approx(1 / 3 - 1 / 4 - 1 / 64 + 1 + 4, rel=1e-13)


def test_a_bar_can_leave_or_enter_the_null_space():
    assert series("where(m==2,0,4^(-m))", "4^(-m)").verdict.code == "not_member"
    assert series("where(m==2,0,4^(-m))", "4^(-m)", bars="2: 0").values["norm_squared"] == approx(
        1 / 3 - 1 / 16
    )


def test_the_band_holds_the_function():
    band, *curves = series("1/m^2", "1/m^2", truncation=4).plots["function"].marks
    whole, partial = (curve.y for curve in curves if isinstance(curve, Curve))
    reach = 2**0.5 * (np.pi**2 / 6 - 205 / 144)
    assert np.max(band.y) == approx(partial.max() + reach)
    assert abs(whole - partial).max() <= reach


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"eigenvalue": "1/m"}, "infinite"),
        ({"eigenvalue": "1/m^2-1/1000"}, "m = 32 is negative"),
        ({"eigenvalue": "1/m^3-1e-30/m^2"}, "negative"),
        ({"coefficient": "1/(m-300)^2"}, "m = 300"),
        ({"coefficient": "x"}, "no value"),
        ({"bars": "0: 1"}, "from 1 to"),
        ({"bars": "2: 1/0"}, "not a finite number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(given, words):
    with pytest.raises(rk.InputError, match=words) as refusal:
        rk.run("mercer.series", **given)
    assert refusal.value.parameter in given


def test_terms_that_cancel_in_floats():
    expected = mp.nsum(lambda m: 2**m * mp.log1p(mp.exp(-2 * m)) ** 4, [1, mp.inf])
    assert series("2^(-m)", "log(1+exp(-2*m))^2").values["norm_squared"] == approx(float(expected), rel=1e-11)


@pytest.mark.parametrize("wave", [False, True])
def test_a_late_hump_is_counted(wave):
    found = series("1/m^2", f"2^(-m)+{'sin(m)' if wave else 1}*300^m*exp(-300)/m!")
    hump = (
        mp.mpf(300) ** m * mp.exp(-300) / mp.factorial(m) * (mp.sin(m) if wave else 1) for m in range(1, 900)
    )
    expected = sum((m * (mp.mpf(2) ** -m + part)) ** 2 for m, part in enumerate(hump, 1))
    assert found.values["norm_squared"] == approx(float(expected), rel=1e-11)


@pytest.mark.parametrize(
    ("coefficient", "sentence", "estimate"),
    [
        ("1/(m*2^m)", "‖f‖² = 1/3:", ""),
        ("1/m^2", "‖f‖² = 1.644934067:", ""),
        ("1/(m^2+1)", "f is in the RKHS:", "‖f‖² ≈ 0.769837072"),
    ],
)
def test_only_an_exact_or_enclosed_sum_stands_in_a_proved_sentence(coefficient, sentence, estimate):
    verdict = series("1/m^2", coefficient).verdict
    assert sentence in verdict.text
    assert (verdict.estimate, verdict.is_refereed) == (estimate, True)
