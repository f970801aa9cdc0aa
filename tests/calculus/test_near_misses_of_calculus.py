"""Inputs just within a side condition of the calculus, and just beyond it. The constant a may be 0."""

from dataclasses import replace

import pytest

from rkhs_studio.calculus import complete_monotonicity as monotone, pieces
from rkhs_studio.calculus.algebra import inequalities
from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.form import FORM_ZERO, atom, variable
from rkhs_studio.calculus.algebra.normal import normal
from rkhs_studio.calculus.algebra.profiles import HALF_LINE, T
from rkhs_studio.calculus.algebra.region import ANYWHERE, interior, interval
from rkhs_studio.calculus.algebra.separable import separated, squares
from rkhs_studio.calculus.algebra.signs import is_nonnegative
from rkhs_studio.calculus.asymptotics.expand import Approach, is_square_integrable, limit
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.composition import compositions, in_terms_of, positive_squares
from rkhs_studio.calculus.hyperbolic import has_interlaced_zeros
from rkhs_studio.calculus.limits import limit_at
from rkhs_studio.calculus.points import random_points
from rkhs_studio.formula import ZERO, Axis, Box, Formula, Symbol, substitute

CLOSED = ANYWHERE.with_axis("a", interval(0, 1))
OPEN = ANYWHERE.with_axis("a", replace(interval(0, 1), has_start=False))
#: 0, though floats and the algebra here do not see it.
MACHIN = "(4*atan(1/5)-atan(1/239)-pi/4)"
HOME = CLOSED.with_axis(T, interior(HALF_LINE))


def tree(text):
    return Formula(f"{text}; 0<=a<=1" if "a*" in text else text, ("x", "y"), general=True).scalar(1)


def profile(text):
    return normal(substitute(tree(text), {"x1": Symbol(T)}), HOME)


def monomial(text):
    return profile(text).ordered[0][0]


@pytest.mark.parametrize(
    ("within", "beyond"), [("sqrt(x^2*(1+x^2))", "sqrt(x*(1+x^2))"), ("besselj(1,x)", "besselj(0.5,x)")]
)
def test_a_formula_has_no_value_where_a_factor_or_an_argument_is_negative(within, beyond):
    assert is_defined(tree(within), ANYWHERE).proved and not is_defined(tree(beyond), ANYWHERE).proved


def test_waves_with_no_common_period_are_not_taken_for_multiples():
    assert not is_nonnegative(normal(tree("0.5+cos(x)-cos(pi*x)")), ANYWHERE).proved


def test_the_tangent_of_a_half_angle_does_not_stand_for_a_second_angle():
    wave, tangent = normal(tree("sin(x)")), variable(inequalities._TANGENT)
    assert -1 not in inequalities._by_half_angle(wave + 1, ANYWHERE, False, 2)
    assert -1 in inequalities._by_half_angle(wave * tangent, ANYWHERE, False, 2)


def test_no_order_of_elimination_helps_a_weight_that_may_be_negative():
    for text, is_psd in (("a*x*y+1", True), ("a*x*y-0.5*x*y+1", False)):
        assert bool(squares(separated(normal(tree(text)), CLOSED), CLOSED)) == is_psd


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("besselk(-0.5,x)", FORM_ZERO),
        ("besselj(-0.5,x)", FORM_ZERO),
        ("besselk(pi,x)", None),
        ("besselk(1+1/x,x)", None),
        ("besselk(1,abs(x)-x)", None),
        ("besselk(1,1+1/x)", None),
    ],
)
def test_a_bessel_function_has_a_limit_only_where_its_leading_term_is_known(text, place):
    with pytest.raises(Intractable):
        limit(tree(text), Approach(place))


def test_a_bessel_function_is_bounded_near_a_positive_number():
    assert is_square_integrable(tree("besselk(1,1+1/x)/x"), Approach(None))
    with pytest.raises(Intractable):
        is_square_integrable(tree("besselk(-0.7,x)"), Approach(FORM_ZERO))


@pytest.mark.parametrize("text", ["a*1/(1+x)", "1/(1+a*x)", "gamma(x+1)/gamma(x+1+a*1)", "(1-exp(-a*x))/x"])
def test_a_density_may_vanish_with_a_constant(text):
    assert monotone.as_laplace_transform(profile(text), OPEN).is_diffuse
    assert not monotone.as_laplace_transform(profile(text), CLOSED).is_diffuse


def test_the_parts_of_a_completely_monotone_product_stop_at_their_conditions():
    assert monotone._line(profile("1+x"))
    assert not monotone._line(profile("x+x^2")) and not monotone._line(profile("x+exp(x)"))
    assert monotone._is_multiple(profile("x"), HOME) and not monotone._is_multiple(profile("-x"), HOME)
    assert monotone._is_product(monomial("1/log(1+x)"), HOME, 2)
    assert not monotone._is_product(monomial("1/log(x)"), HOME, 2)
    assert monotone._is_matern(atom("matern_profile", profile("1"), profile("sqrt(x)")), HOME)
    assert not monotone._is_matern(atom("matern_profile", profile("x"), profile("sqrt(x)")), HOME)
    assert not monotone._without_gammas(monomial("gamma(1+x)/gamma(2+x)"), HOME)
    assert monotone._without_gammas(monomial("gamma(1-x)/gamma(2-x)"), HOME)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1/cosh(x)", True), ("1/(cosh(x)+x)", False), ("atan(x)/cosh(x)", False), ("0", False)],
)
def test_only_hyperbolic_factors_have_known_zeros(text, expected):
    assert has_interlaced_zeros(profile(text), HOME) == expected


def test_a_weight_that_may_be_zero_is_neither_a_divisor_nor_positive():
    product, weighted = tree("x*y"), normal(tree("a*x*y"))
    assert in_terms_of(product, weighted, T, OPEN, product).parts and positive_squares(weighted, OPEN)
    assert not in_terms_of(product, weighted, T, CLOSED, product).parts
    assert positive_squares(weighted, CLOSED) is None


def test_an_even_function_has_the_same_values_on_both_sides():
    square = normal(tree("(x-y)^2"))
    for text, is_even in (("exp(-sqrt(abs(x-y)))", True), ("exp(-sqrt(x-y))", False), ("atan(x-y)", False)):
        assert (square in [one.inner for one in compositions(tree(text), ANYWHERE)]) == is_even


def test_a_power_tends_to_zero_only_if_its_exponent_is_positive():
    form = profile("exp(a*log(x))")
    assert limit_at(form, T, FORM_ZERO, 1, OPEN) == FORM_ZERO
    assert limit_at(form, T, FORM_ZERO, 1, CLOSED) is None


def test_a_factor_with_a_constant_gives_its_value_only_where_it_is_continuous():
    assert limit_at(profile("exp(a*x)*sin(x)/x"), T, FORM_ZERO, 1, CLOSED).rational == 1
    assert limit_at(profile("floor(a*1-x)*sin(x)/x"), T, FORM_ZERO, 1, CLOSED) is None


def test_a_formula_takes_its_limit_only_where_it_is_proved_to_have_no_value():
    assert pieces._value_if_any(tree("sign(x)/x"), ZERO) is None
    for value in (f"sqrt(-{MACHIN}^2)", f"where({MACHIN}*1e9>1,1/(x-x),0)+sqrt({MACHIN}^3)"):
        with pytest.raises(Intractable):
            pieces._value_if_any(tree(f"(x==0)+{value}"), ZERO)


def test_an_interval_that_may_be_empty_gives_no_points():
    assert not random_points(Box((Axis(ZERO, tree(MACHIN), False, False),)), 3)
