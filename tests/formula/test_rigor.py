"""Floats, balls, intervals, series and derivatives, each against mpmath, on random formulas."""

import re
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from flint import arb
from hypothesis import assume, given, settings, strategies as st

from rkhs_studio import InputError
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.differentiation import derivative
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.arrays import ball_values
from rkhs_studio.formula.enclosures.intervals import bounds, span_of
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.enclosures.series import taylor
from rkhs_studio.formula.names import FUNCTIONS
from rkhs_studio.formula.span import Span

SMOOTH = {
    "sin({})": mp.sin,
    "cos({})": mp.cos,
    "atan({})": mp.atan,
    "tanh({})": mp.tanh,
    "erf({})": mp.erf,
    "sinc({})": mp.sinc,
    "exp(-({})^2)": lambda u: mp.exp(-(u**2)),
    "log1p(({})^2)": lambda u: mp.log1p(u**2),
    "sqrt(2+({})^2)": lambda u: mp.sqrt(2 + u**2),
    "1/(3+cos({}))": lambda u: 1 / (3 + mp.cos(u)),
    "cosh(sin({}))": lambda u: mp.cosh(mp.sin(u)),
    "gamma(2+sin({}))": lambda u: mp.gamma(2 + mp.sin(u)),
    "acos(sin({})/2)": lambda u: mp.acos(mp.sin(u) / 2),
    "-({})^3": lambda u: -(u**3),
}
ROUGH = {
    "abs({})": abs,
    "abs({})^0.7": lambda u: abs(u) ** mp.mpf("0.7"),
    "max(0.2,{})": lambda u: max(mp.mpf("0.2"), u),
}
BINARY = {"({})+({})": mp.fadd, "({})-({})": mp.fsub, "({})*({})": mp.fmul}


def formulas(unary):
    """Pairs of a text and the same function in mpmath."""

    def apply(table):
        return lambda key, *parts: (
            key.format(*(text for text, _ in parts)),
            lambda x: table[key](*(function(x) for _, function in parts)),
        )

    leaves = st.sampled_from([("x", lambda x: x), ("pi", lambda x: +mp.pi), ("0.3", lambda x: mp.mpf("0.3"))])
    return st.recursive(
        leaves,
        lambda inner: (
            st.builds(apply(unary), st.sampled_from(list(unary)), inner)
            | st.builds(apply(BINARY), st.sampled_from(list(BINARY)), inner, inner)
        ),
        max_leaves=5,
    )


places = st.fractions(-2, 2, max_denominator=20)


def precise(function, x):
    with mp.workdps(60):
        return arb(mp.nstr(function(mp.mpf(x.numerator) / x.denominator), 50), 1e-40)


@settings(max_examples=200)
@given(formulas(SMOOTH | ROUGH), places, places)
def test_balls_floats_and_bounds_hold_the_true_value(pair, x, other):
    text, function = pair
    node = Formula(text).scalar()
    with working_precision(120):
        truth, found = precise(function, x), balls.ball(node, {"x1": x})
        assert found.overlaps(truth) and found.rad() < 1e-10
        assert Formula(text)(float(x)) == pytest.approx(float(truth), rel=1e-8, abs=1e-8)
        assert bounds(node, {"x1": Span(min(x, other), max(x, other))}).ball().overlaps(truth)


@settings(max_examples=80)
@given(formulas(SMOOTH), places)
def test_taylor_coefficients_match_numerical_derivatives(pair, x):
    text, function = pair
    node = Formula(text).scalar()
    with mp.workdps(40), working_precision(120):
        expected = [float(c) for c in mp.taylor(function, mp.mpf(x.numerator) / x.denominator, 3)]
        assert [float(c) for c in taylor(node, "x1", x, 4)] == pytest.approx(expected, rel=1e-9, abs=1e-9)
        if "gamma" not in text:
            assert float(balls.ball(derivative(node, "x1"), {"x1": x})) == pytest.approx(
                expected[1], abs=1e-9
            )


@pytest.mark.parametrize(
    ("text", "truth", "radius"),
    [
        ("sum(x^m/m!, m, 0, inf)", lambda: arb(0.5).exp(), 1e-20),
        ("sum(m^2*x^m, m, 1, inf)", lambda: arb(6), 1e-20),
        ("sum(x/m^2, m, 1, inf)", lambda: arb.pi() ** 2 / 12, 1e-2),
        ("sum((-1)^m*x^(2*m+1)/(2*m+1)!, m, 0, inf)", lambda: arb(0.5).sin(), 1e-20),
        ("sum((-x)^m*exp(log(1/m)), m, 1, inf)", lambda: -arb(1.5).log(), 1e-20),
        ("sum(x^m*sum(1/(k+m), k, 1, 1), m, 0, inf)", lambda: 2 * arb(2).log(), 1e-20),
        ("sum(where(m<5, sqrt(5-m)^2, 1)*x^m, m, 4, inf)", lambda: arb(0.125), 1e-20),
        ("integral(t*exp(-x*t), t, 0, inf)", lambda: arb(4), 1e-20),
        ("integral(exp(-t^2), t, -inf, inf)", lambda: arb.pi().sqrt(), 1e-20),
        ("integral(abs(t-x/3), t, 0, pi)", lambda: ((arb.pi() - arb(1) / 6) ** 2 + arb(1) / 36) / 2, 1e-20),
        ("sum(x/m^2, m, 1, 1000000)", lambda: arb.pi() ** 2 / 12 - 5e-7, 1e-2),
        ("sum(sum(x*i, i, 1, j), j, 1, 100)", lambda: arb(85850), 1e-20),
        ("integral(sqrt(t)*x, t, 0, 1)", lambda: arb(1) / 3, 1e-10),
        ("sin(x-1/2)/(x-1/2)", lambda: arb(1), 1e-20),
    ],
)
def test_sums_integrals_and_limits_are_enclosed(text, truth, radius):
    with working_precision(100):
        found = balls.ball(Formula(text).scalar(), {"x1": Fraction(1, 2)})
        assert found.overlaps(truth()) and found.rad() < radius


@pytest.mark.parametrize(
    "text",
    [
        "sum(x/m, m, 1, inf)",
        "integral(x/t, t, 1, inf)",
        "sum(sqrt(5000-m)/2^m, m, 0, inf)",
        "sum(sin(1/(m-5000))*x^m, m, 0, inf)",
        "sum(atan(log(abs(m-5000)))*x^m, m, 0, inf)",
        "sum(asin(m/5000)*x^m, m, 0, inf)",
        "sum(sin((5000-m)^x)*x^m, m, 0, inf)",
        "sum(sin((5000-m)^-1)*x^m, m, 0, inf)",
        "sum(sin(gamma(5000-m))*x^m, m, 0, inf)",
        "sum(sin(tan(pi*m/10000))*x^m, m, 0, inf)",
        "sum(sin(gcd(2, min(m, 5000.5)))*x^m, m, 0, inf)",
        "sum(where(m<5000, 1, log(-1))*x^m, m, 0, inf)",
        "sum(sin(sum(1/(k-5000), k, m, m))*x^m, m, 0, inf)",
        "integral(sin(sqrt(1e12-t))*exp(-t), t, 0, inf)",
        "1/(x-1/2)",
        "abs(x-1/2)/(x-1/2)",
        "integral(sqrt(t), t, -1, x)",
        "sum(sum(x, i, 1, 90000), j, 1, 90000)",
        "sqrt(sin(pi*x*2)-1e-90)",
    ],
)
def test_what_has_no_value_has_no_ball(text):
    assert not balls.ball(Formula(text).scalar(), {"x1": Fraction(1, 2)}).is_finite()


def test_bounds_on_a_single_point_hold_its_limit():
    for text in ("sinc(x)", "1/sinc(0x)", "sin(x)/x", "x*(1/x)", "x*gamma(x)", "sin(x)*x^(-1)"):
        low, high = bounds(Formula(text).scalar(), {"x1": Span(Fraction(0), Fraction(0))})
        assert low <= 1 <= high


@settings(max_examples=60)
@given(formulas(SMOOTH), places)
def test_a_divided_difference_is_the_derivative_on_the_diagonal(pair, x):
    text, function = pair
    other = re.sub(r"\bx\b", "y", text)
    node = Formula(f"(({text})-({other}))/(x-y)", ("x", "y")).scalar()
    with mp.workdps(40), working_precision(120):
        expected = float(mp.diff(function, mp.mpf(x.numerator) / x.denominator))
        ball = balls.ball(node, {"x1": x, "y1": x})
    assume(ball.is_finite())
    assert float(ball) == pytest.approx(expected, rel=1e-9, abs=1e-9)


@settings(max_examples=80)
@given(formulas(SMOOTH | ROUGH), places, st.sampled_from([1e-9, 0.01, 1.0]), st.fractions(-1, 1))
def test_a_wide_ball_holds_every_value_within_it(pair, center, radius, share):
    text, function = pair
    node = Formula(text).scalar()
    with working_precision(120):
        wide = balls.to_ball(center) + arb(0, radius)
        truth = precise(function, center + share * Fraction(radius))
        series = taylor(node, "x1", wide, 2) or [truth]
        assert balls.ball(node, {"x1": wide}).overlaps(truth) and series[0].overlaps(truth)
        assert ball_values(node, {"x1": np.array([wide])})[0].overlaps(truth)
        assert bounds(node, {"x1": span_of(wide)}).ball().overlaps(truth)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "text",
    [f"{name}(x)" for name, counts in FUNCTIONS.items() if counts == (1, 1)]
    + [
        "x^x",
        "gcd(x,6)",
        "matern_profile(x,x)",
        "sum(m,m,1,x)",
        "integral(t,t,0,x)",
        "integral(2^-t,t,x,inf)",
    ],
)
def test_a_number_too_long_to_write_down_gives_a_ball(text):
    node = Formula(text).scalar()
    for size in (arb(2) ** 2**40, arb(2) ** -(2**40), arb(2) ** 50000, arb.pos_inf()):
        for x in (size, -size):
            ball = balls.ball(node, {"x1": x})
            assert ball.overlaps(ball_values(node, {"x1": np.array([x])})[0])
            assert ball.overlaps((taylor(node, "x1", x, 3) or [ball])[0])
            assert ball.overlaps(bounds(node, {"x1": span_of(x)}).ball())


def test_a_limit_along_one_line_gives_no_series():
    assert taylor(Formula("x*y/(x^2+y^2)", ("x", "y")).scalar(), "x1", 0, 2, {"y1": 0}) is None
    assert taylor(Formula("sin(x-y)/(x-y)", ("x", "y")).scalar(), "x1", 0, 2, {"y1": 0}) == [1, 0]


def test_a_derivative_leaves_a_bound_variable_alone():
    inner = Formula("integral(t, t, 0, t)", ("t",)).scalar()
    assert balls.ball(derivative(inner, "t"), {"t": 3}) == 3


def test_a_removable_singularity_has_a_series():
    assert [float(c) for c in taylor(Formula("sin(x)/x").scalar(), "x1", 0, 3)] == pytest.approx(
        [1, 0, -1 / 6]
    )


def test_numbers_mean_their_exact_decimal_value():
    assert balls.exact(Formula("0.1 + 0.2 - 0.3 + sqrt(9/4)").scalar()) == Fraction(3, 2)


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    "x",
                    "y",
                    "1",
                    "0",
                    "9e9",
                    ".5",
                    "+",
                    "-",
                    "*",
                    "/",
                    "^",
                    "(",
                    ")",
                    "|",
                    ",",
                    ";",
                    "=",
                    "<",
                    "!",
                    "²",
                    "[",
                    "]",
                    "{",
                    "}",
                    "a",
                ],
                "sum(",
                "sin(",
                "inf",
                "..",
                "R",
                " ",
            ]
        ),
        max_size=12,
    )
)
def test_any_text_gives_a_value_or_a_message(pieces):
    text = "".join(pieces)
    for read in (
        lambda: Formula(text)([-1.0, 0.0, 2.0]).shape == (3,),
        lambda: parse_domain(text).dimension > 0,
    ):
        try:
            assert read()
        except InputError as error:
            assert str(error)
