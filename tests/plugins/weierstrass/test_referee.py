"""Each check of an approximation passes a true claim, and objects to a false one beside it."""

from fractions import Fraction

import numpy as np
import pytest

from rkhs_studio.calculus.algebra.region import interval
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.domains import Box
from rkhs_studio.kernels.referee.approximation import ErrorAtLeast, ErrorAtMost, Polynomial
from rkhs_studio.numerics.chebyshev import ChebyshevSeries

DOMAIN = Box((interval(-1, 1),))


def tree(text):
    return Formula(text).scalar(1)


@pytest.mark.parametrize(
    ("function", "degree", "places", "bound", "holds"),
    [
        ("abs(x)", 1, [-1, 0, 1], 0.5, True),
        ("abs(x)", 1, [-1, 0, 1], 0.5 + 1e-15, False),
        ("abs(x)", 2, [-1, 0, 1], 0.5, False),
        ("abs(x)", 1, [-2, 0, 2], 1, False),
        ("abs(x)", 1, [-1, 0, 0], 0.5, False),
        ("1/x", 1, [-1, 0, 1], 0.5, False),
    ],
)
def test_a_lower_bound_needs_enough_points_of_the_domain(function, degree, places, bound, holds):
    check = ErrorAtLeast(tree(function), DOMAIN, degree, list(map(Fraction, places)), bound)
    assert (check.objection() is None) == holds


@pytest.mark.parametrize(("bound", "holds"), [(1 / 8, True), (1 / 8 - 1e-15, False)])
def test_an_upper_bound_is_held_against_the_worst_points(bound, holds):
    parabola = ChebyshevSeries(np.array([5 / 8, 0, 1 / 2]))
    check = ErrorAtMost(tree("abs(x)"), DOMAIN, parabola, np.array([-1.0, 0, 1]), bound)
    assert (check.objection() is None) == holds


def test_a_float_just_beyond_an_end_refutes_no_upper_bound():
    zero = ChebyshevSeries(np.zeros(1), 0, 0.1)
    check = ErrorAtMost(tree("1e20*max(x-0.1,0)"), Box((interval(0, Fraction(1, 10)),)), zero, np.zeros(1), 0)
    assert check.objection() is None


@pytest.mark.parametrize(
    ("function", "degree", "holds"),
    [
        ("pi*x^3+1", 3, True),
        ("pi*x^3+1", 2, False),
        ("x^2+1e-30*exp(x)", 2, False),
        ("max(x,-10)", 1, False),
        ("(x+1)^100", 100, True),
    ],
)
def test_a_polynomial_has_no_higher_differences(function, degree, holds):
    assert (Polynomial(tree(function), degree).objection() is None) == holds
