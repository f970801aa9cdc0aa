"""The expansion of a formula in x1: towards infinity, or towards a point from one side."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import TypeVar

from rkhs_studio.caches import cached
from rkhs_studio.calculus.algebra.form import FORM_ONE, FORM_ZERO, Form, constant, variable
from rkhs_studio.calculus.algebra.functions import apply, power
from rkhs_studio.calculus.algebra.normal import differentiated, normal, substituted
from rkhs_studio.calculus.algebra.region import ANYWHERE
from rkhs_studio.calculus.asymptotics.scales import LINEAR, ball_of, growth, is_integrable, sign_of
from rkhs_studio.calculus.asymptotics.series import Series
from rkhs_studio.calculus.budget import Intractable, metered
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.tree import COMPARISONS, Call, Node, Symbol, variables

T = TypeVar("T")

_LENGTHS = (2, 5, 9)
_IN_OTHER_TERMS = {
    "sqrt": "x^0.5",
    "expm1": "exp(x) - 1",
    "log1p": "log(1 + x)",
    "sinh": "(exp(x) - exp(-x))/2",
    "cosh": "(exp(x) + exp(-x))/2",
    "tanh": "1 - 2/(exp(2*x) + 1)",
    "atanh": "(log(1 + x) - log(1 - x))/2",
    "tan": "sin(x)/cos(x)",
    "sinc": "sin(x)/x",
    "asin": "2*atan(x/(1 + sqrt(1 - x^2)))",
    "acos": "pi/2 - asin(x)",
}
#: For x → +∞: a formula, and another that bounds its error.
_AT_INFINITY = {
    "atan": ("pi/2 - atan(1/x)", "0"),
    "erf": ("1 - exp(-x^2)/(x*sqrt(pi))", "exp(-x^2)/x^3"),
    "floor": ("x", "1"),
    "gamma": ("sqrt(2*pi/x)*(x/e)^x*(1 + 1/(12*x))", "(x/e)^x/x^2.5"),
}


@dataclass(frozen=True)
class Approach:
    """x = place + way/t as t → ∞, or with no place x = way·t."""

    place: Form | None
    way: int = 1


def from_expansion(node: Node, approach: Approach, question: Callable[[Series], T]) -> T:
    """Asks a question of ever longer expansions, until it no longer raises `Intractable`."""
    for length in _LENGTHS[:-1]:
        try:
            return question(expansion(node, approach, length))
        except Intractable:
            continue
    return question(expansion(node, approach, _LENGTHS[-1]))


def limit(node: Node, approach: Approach) -> Form | None:
    """The limit, or None if it is infinite."""
    return from_expansion(node, approach, Series.limit)


def is_square_integrable(node: Node, approach: Approach) -> bool:
    """Whether the square has a finite integral along the approach. It may raise `Intractable`."""

    def question(series: Series) -> bool:
        # Towards a point, dx = dt/t².
        measure = LINEAR * (0 if approach.place is None else 2)
        if series.size is None or is_integrable(series.size * 2 - measure):
            return True
        if not series.terms:
            raise Intractable
        return False

    return from_expansion(node, approach, question)


@metered(256)
def expansion(node: Node, approach: Approach, length: int) -> Series:
    way = constant(approach.way)
    terms = [(LINEAR, way)] if approach.place is None else [(FORM_ZERO, approach.place), (-LINEAR, way)]
    return _expand(node, Series((), None, length).like(terms))


@metered(2048)
def _expand(node: Node, x: Series) -> Series:
    match node:
        case _ if not variables(node):
            return x.constant(normal(node))
        case Symbol():
            return x
        case Call("where", (test, yes, no)):
            return _expand(yes if _expand(test, x).sign else no, x)
        case Call("pow", (base, exponent)) if not variables(exponent):
            return _expand(base, x).power(normal(exponent))
        case Call("besselj" | "besselk" as name, (order, inner)) if not variables(order) and _falls(inner, x):
            return _bessel_near_zero(name, normal(order), _expand(inner, x))
        case Call(name, args):
            return _call(name, [_expand(arg, x) for arg in args])
    raise Intractable


def _falls(node: Node, x: Series) -> bool:
    """Whether it tends to 0 from above."""
    series = _expand(node, x)
    return bool(series.terms) and growth(series.terms[0][0]) < 0 and series.sign > 0


def _bessel_near_zero(name: str, order: Form, u: Series) -> Series:
    """The first term. The next one is smaller by a factor u², or for K by u^(2ν) or u² log u."""
    half, one = u * u.constant(constant(Fraction(1, 2))), u.constant(FORM_ONE)
    if name == "besselj" and sign_of(order) >= 0:
        weight = power(apply("gamma", (order + 1,), ANYWHERE), -1, ANYWHERE)
        return half.power(order) * u.constant(weight) * (one + (u * u).bound())
    if name == "besselk" and not order:
        return -u.log() + one.bound()
    if sign_of(order) <= 0:
        raise Intractable
    weight = apply("gamma", (order,), ANYWHERE) * Fraction(1, 2)
    return half.power(-order) * u.constant(weight) * (one + u.bound() + u.power(order).bound())


def _call(name: str, args: list[Series]) -> Series:
    u, v = args[0], args[-1]
    match name:
        case "add" | "mul":
            return reduce(getattr(operator, name), args)
        case "neg":
            return -u
        case "div":
            return u * v.power(-FORM_ONE)
        case "pow":
            return u if u.size is None and v.sign > 0 else (v * u.log()).exp()
        case "exp":
            return u.exp()
        case "log":
            return u.log()
        case "abs":  # For all large t, one piece of a piecewise function applies.
            return -u if u.terms and u.sign < 0 else u
        case "sign":
            return u.constant(constant(u.sign))
        case "min" | "max":
            return reduce(lambda a, b: a if ((a - b).sign > 0) == (name == "max") else b, args)
        case _ if name in COMPARISONS:
            return u.constant(constant(int(getattr(operator, name)((u - v).sign, 0))))
        case "besselk" | "matern_profile":
            return _of_bessel_k(name, u, v)
        case _ if name in _IN_OTHER_TERMS:
            return _of(_IN_OTHER_TERMS[name], u)
    return _of_special_function(name, u)


def _of_special_function(name: str, u: Series) -> Series:
    match name:
        case "sin" | "cos" if u.size is not None and (growth(u.size) > 0 or not (u.terms or growth(u.size))):
            return u.constant(FORM_ONE).bound()
        case _ if name in _AT_INFINITY and u.terms and growth(u.terms[0][0]) > 0:
            if u.sign < 0 and name == "gamma":
                raise Intractable
            value, error = (_of(text, u if u.sign > 0 else -u) for text in _AT_INFINITY[name])
            return (value if u.sign > 0 else -value) + error.bound()
    return _near_a_number(name, u)


def _of_bessel_k(name: str, order: Series, z: Series) -> Series:
    """The leading term of K_ν(z), or of Matérn's profile, where z tends to 0 or to +∞. Elsewhere, a bound."""
    nu = order.split()[1].rational or Fraction(0)
    if order != order.constant(constant(nu)) or z.sign <= 0:
        raise Intractable
    if growth(z.terms[0][0]) > 0:
        bessel = _of("sqrt(pi/(2*x))*exp(-x)", z) + _of("exp(-x)/x^1.5", z).bound()
    else:
        bessel = _bessel_near_zero("besselk", constant(nu), z)
    return bessel if name == "besselk" else bessel * _of(f"2*(x/2)^({nu})/gamma({nu})", z)


def _of(text: str, u: Series) -> Series:
    return _expand(_parsed(text), u)


@cached(32)
def _parsed(text: str) -> Node:
    return Formula(text).scalar()


def _near_a_number(name: str, u: Series) -> Series:
    """The functions that this knows have been dealt with where u grows."""
    _, middle, small = u.split()
    if name == "floor":
        nearest = constant(_nearest_whole(middle))
        return u.constant(nearest - int((u - u.constant(nearest)).sign < 0))
    if name == "gamma" and sign_of(middle) > 0:
        return u.constant(apply(name, (middle,), ANYWHERE)) + small.bound()
    if name not in ("sin", "cos", "atan", "erf"):
        raise Intractable
    at = {"x1": middle}
    return small.into(lambda n: substituted(_derivative(name, n), at) * Fraction(1, math.factorial(n)))


def _nearest_whole(value: Form) -> int:
    ball = ball_of(value)
    if not ball.rad() < 0.25:
        raise Intractable
    return round(balls.to_fraction(ball.mid()))


@metered(64)
def _derivative(name: str, order: int) -> Form:
    if not order:
        return apply(name, (variable("x1"),), ANYWHERE)
    return differentiated(_derivative(name, order - 1), "x1")
