"""Inputs just beyond what each enclosure's argument covers."""

import math
from fractions import Fraction

import pytest
from flint import arb, fmpq

from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.envelopes import Envelopes
from rkhs_studio.formula.enclosures.intervals import bounds
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.enclosures.series import limit_in_one_variable, taylor
from rkhs_studio.formula.span import Span


def tree(text):
    return Formula(text, ("x", "y")).scalar()


@pytest.mark.parametrize(
    "text",
    [
        "sum(m, m, pi, 5)",
        "sum(m, m, 1/2, 5)",
        "where(log(-1), 1, 2)",
        "0^(-1)",
        "sin(pi)^(-2)",
        "gcd(1/2, 3)",
        "gcd(pi, 3)",
    ],
)
def test_an_undefined_constant_has_no_ball(text):
    assert not balls.ball(tree(text)).is_finite()


def test_a_negative_power_of_a_ball_around_zero_is_unbounded():
    assert not balls.power(arb(0, 1), fmpq(-2)).is_finite()


@pytest.mark.parametrize("upper", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "x-100",
        "1/(x-100.5)",
        "sin(x)",
        "tan(x)",
        "x^2*2^(-x)",
        "x^sin(pi)",
        "(-1-x)^2",
        "exp(x^2)",
        "exp(-x^2)",
        "exp(-x^3+x)",
        "exp(-sqrt(x))",
        "exp(-min(x,1e40))",
        "exp(x/log(-1))",
        "0^(x-20)",
        "x!",
    ],
)
def test_an_envelope_holds_at_every_index(text, upper):
    node = tree(text)
    envelope = Envelopes("x1", 16, {}).of(node, upper)
    if envelope is None:
        assert (text, upper) not in [
            ("x^2*2^(-x)", True),
            ("exp(-x^2)", True),
            ("x!", False),
            ("sin(x)", True),
        ]
        return
    assert all(part.is_finite() for part in envelope) and (upper or envelope.size > 0)
    for index in (16, 22, 100, 101, 355, 10**41):
        with working_precision(300):
            bound = envelope.size * arb(index) ** envelope.power * (envelope.rate * index).exp()
            size = abs(balls.ball(node, {"x1": index}))
        assert not (size > bound if upper else size < bound)


@pytest.mark.parametrize(
    ("text", "low", "high", "place"),
    [
        ("x*sin(x)", 0, "1/10", "1/10"),
        ("sin(x)/x", 0, math.inf, 4),
        ("sin(x)/(x+y)", -1, 1, "-0.999"),
        ("sin(x)/(x*(x+1e-4))", "-2e-4", "-1e-5", "-1.001e-4"),
        ("x^2/(x^2-x^3*1e4)", "1e-4", "2e-4", "1.001e-4"),
        ("(x+1e9*x^2)/(x*(1e4*x-1))", "0.9e-4", "1.1e-4", "1.05e-4"),
        ("(exp(2e4*x)-1)/(x*(1e4*x-1)^2)", "0.99e-4", "1.01e-4", "1.009e-4"),
        ("matern_profile(-1/2,x)", 1, 2, 1),
    ],
)
def test_bounds_hold_beside_their_special_cases(text, low, high, place):
    span = Span(Fraction(low), high if high == math.inf else Fraction(high))
    least, most = bounds(tree(text), {"x1": span, "y1": Span(Fraction(1), Fraction(1))})
    assert least <= float(balls.ball(tree(text), {"x1": Fraction(place), "y1": 1})) <= most


def test_a_quotient_keeps_its_sign_where_its_series_says_nothing():
    assert bounds(tree("x^2/(1-cos(x))"), {"x1": Span(Fraction(-6), Fraction(6))}).low >= 0


def test_a_series_that_cancels_beyond_its_length_is_not_padded_with_zeros():
    assert taylor(tree("sin(x)^17/x^17"), "x1", 0, 3) is None
    assert taylor(tree("sin(x)^8/x^8*sin(x)^9/x^9"), "x1", 0, 3) is None
    assert taylor(tree("sin(x)^16/x^16"), "x1", 0, 1) == [1]
    assert limit_in_one_variable(tree("(1+(sin(x)^11/x^11-1)/x)*abs(x)/x"), "x1", fmpq(0), 1) is None
