"""Transforms in any dimension, of polynomials times functions of the distance from one point.

Each function here raises `Intractable` for a formula that it does not know.
"""

import math
from fractions import Fraction

from rkhs_studio.calculus.algebra.factoring import is_identical, together
from rkhs_studio.calculus.algebra.form import (
    FORM_ONE,
    FORM_PI,
    FORM_ZERO,
    HALF,
    Atom,
    Form,
    Monomial,
    Rational,
    constant,
    exponent_of,
    product,
    term,
    total,
    variable,
)
from rkhs_studio.calculus.algebra.functions import apply, exponential, power
from rkhs_studio.calculus.algebra.normal import differentiated, substituted
from rkhs_studio.calculus.algebra.polynomial import coefficients_in, is_polynomial
from rkhs_studio.calculus.algebra.profiles import HALF_LINE, T
from rkhs_studio.calculus.algebra.region import ANYWHERE, FeasibleSet, interior
from rkhs_studio.calculus.asymptotics.scales import sign_of
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.fourier.complex import IMAGINARY_UNIT, Complex

#: The distance from the center and, in a transform, the size of the frequency.
RADIUS = variable(T)
_RATE = "a'"
POSITIVE_RADIUS = FeasibleSet({T: interior(HALF_LINE), _RATE: interior(HALF_LINE)})
MAX_DEGREE = 24


def split_term(monomial: Monomial, value: Fraction) -> tuple[Form, Form, Monomial]:
    """A term's constant factor, the exponent of its exponential, and its other factors."""
    moving = tuple(factor for factor in monomial if factor[0].variables)
    weight = term([factor for factor in monomial if factor not in moving], value)
    return weight, exponent_of(moving), tuple(factor for factor in moving if factor[0].name != "exp")


def compacted(form: Form) -> Form:
    """The form over a common denominator, if that has fewer terms."""
    outside, top = together(form)
    return min(form, term(outside) * top, key=lambda one: len(one.terms))


def radial_transform(profile: Form, dimension: int) -> Form:
    """The transform of φ(‖x‖), as a form in the size of the frequency. Both have the variable `T`."""
    return compacted(total(_of_term(*item, dimension) for item in profile.ordered))


def _power(base: Form, exponent: Rational) -> Form:
    return power(base, exponent, POSITIVE_RADIUS)


def _gamma(value: Fraction) -> Form:
    """For a positive argument. Whole steps are taken out, so that equal values are written alike."""
    if value > 1:
        return _gamma(value - 1) * (value - 1)
    return _power(FORM_PI, HALF) if value == HALF else apply("gamma", (constant(value),), ANYWHERE)


def _rate(form: Form, degree: int) -> Form:
    """The a > 0 for which the form is a·r^degree."""
    rate = form * term([(RADIUS.atoms[0], -degree)])
    if rate.variables or sign_of(rate) <= 0:
        raise Intractable
    return rate


def _order(form: Form) -> Fraction:
    if form.rational is None or not 0 < form.rational <= 4 * MAX_DEGREE:
        raise Intractable
    return form.rational


def _of_term(monomial: Monomial, value: Fraction, dimension: int) -> Form:
    weight, exponent, factors = split_term(monomial, value)
    degree = dict(factors).get(RADIUS.atoms[0], 0)
    others = [factor for factor in factors if factor[0].args]
    if exponent and not others:
        return weight * _of_exponential(exponent, degree, dimension)
    if exponent or len(others) != 1:
        raise Intractable
    return weight * _of_special(*others[0], degree, dimension)


def _of_exponential(exponent: Form, degree: Rational, dimension: int) -> Form:
    """Of rⁿ·exp(−ar) and r²ⁿ·exp(−ar²). A factor r or r² is a derivative by the rate."""
    order, a = len(coefficients_in(exponent, T)) - 1, variable(_RATE)
    if order > 2 or degree % order or not 0 <= degree <= MAX_DEGREE:
        raise Intractable
    if order == 1:
        form = _of_matern(HALF, a, dimension)
    else:
        falling = exponential(RADIUS**2 * _power(a, -1) * Fraction(-1, 4), ANYWHERE)
        form = _power(FORM_PI * _power(a, -1), HALF * dimension) * falling
    for _ in range(int(degree) // order):
        form = -differentiated(form, _RATE, POSITIVE_RADIUS)
    return substituted(form, {_RATE: _rate(-exponent, order)}, POSITIVE_RADIUS)


def _of_matern(nu: Fraction, rate: Form, dimension: int) -> Form:
    """Of Matérn's profile, which is 1 at 0."""
    half = HALF * dimension
    height: Form = _power(FORM_PI, half) * _gamma(nu + half) * _power(_gamma(nu), -1) * 2**dimension
    return height * _power(rate, 2 * nu) * _power(rate**2 + RADIUS**2, -nu - half)


def _of_special(part: Atom, exponent: Rational, degree: Rational, dimension: int) -> Form:
    """Of Matérn's profile, of r^ν·K_ν(ar), and of (b + cr²)^(−α)."""
    if part.name == "base" and not degree and -4 * exponent > dimension:
        b = substituted(part.args[0], {T: FORM_ZERO})
        c, alpha = _rate(part.args[0] - b, 2), _order(constant(-exponent))
        a, order = _power(_rate(b, 0) * _power(c, -1), HALF), alpha - HALF * dimension
        height = _power(FORM_PI * 2, HALF * dimension) * _power(c * 2, -alpha) * _power(_gamma(alpha), -1) * 2
        return height * _power(RADIUS * _power(a, -1), order) * _bessel_k(abs(order), a * RADIUS)
    if exponent != 1:
        raise Intractable
    nu, rate = _order(part.args[0]), _rate(part.args[1], 1)
    if part.name == "matern_profile" and not degree:
        return _of_matern(nu, rate, dimension)
    if part.name == "besselk" and degree == nu:
        return _of_matern(nu, rate, dimension) * _gamma(nu) * _power(rate * HALF, -nu) * HALF
    raise Intractable


def _bessel_k(order: Fraction, z: Form) -> Form:
    if order.denominator != 2:
        return apply("besselk", (constant(order), z), POSITIVE_RADIUS)
    n = int(order)
    weights = [Fraction(math.comb(n + k, k) * math.perm(n, k), 2**k) for k in range(n + 1)]
    polynomial = total(_power(z, -k - HALF) * weight for k, weight in enumerate(weights))
    return _power(FORM_PI * HALF, HALF) * exponential(-z, ANYWHERE) * polynomial


def centered_transform(form: Form, dimension: int) -> tuple[list[Form], Complex]:
    """A center c, and the transform of f(c + x), in the frequency x1, x2, … and its size `T`."""
    names = [f"x{i + 1}" for i in range(dimension)]
    center = center_of(form, dimension)
    form = substituted(form, {name: variable(name) + c for name, c in zip(names, center, strict=True)})
    if (profile := _profile(form, names)) is not None:
        return center, Complex(radial_transform(profile, dimension))
    transform = Complex()
    for monomial, value in form.ordered:
        powers = [(part, p) for part, p in monomial if part.name in names and p > 0 and p.denominator == 1]
        profile = _profile(term([factor for factor in monomial if factor not in powers], value), names)
        if profile is None or (degree := int(sum(p for _, p in powers))) > MAX_DEGREE:
            raise Intractable
        part = radial_transform(profile, dimension)
        for name in (coordinate.name for coordinate, p in powers for _ in range(int(p))):  # xₖ is i·∂/∂ωₖ.
            outward = differentiated(part, T, POSITIVE_RADIUS) * variable(name) * _power(RADIUS, -1)
            part = differentiated(part, name, POSITIVE_RADIUS) + outward
        if degree:
            _require_decay(profile, degree, dimension)
        transform += IMAGINARY_UNIT**degree * part
    return center, transform


def _require_decay(profile: Form, degree: int, dimension: int) -> None:
    """Times a monomial of this degree, a power of b + cr² must still be in L²."""
    for part, exponent in profile.ordered[0][0]:
        if part.name == "base" and part.variables and 4 * exponent + 2 * degree >= -dimension:
            raise Intractable


def center_of(form: Form, dimension: int) -> list[Form]:
    """A guess: where the first quadratic inside the formula is level."""
    inner = [part.args[0] ** 2 for part in form.walk() if part.name == "abs"]
    inner += [part.args[0] for part in form.walk() if part.name == "base"]
    for quadratic in filter(is_polynomial, [*inner, *(exponent_of(monomial) for monomial in form.terms)]):
        columns = [coefficients_in(quadratic, f"x{i + 1}") for i in range(dimension)]
        if all(len(column) == 3 and not (column[1].variables or column[2].variables) for column in columns):
            return [b * power(a, -1, ANYWHERE) * -HALF for _, b, a in columns]
    raise Intractable


def _profile(form: Form, names: list[str]) -> Form | None:
    guess = substituted(form, dict.fromkeys(names, FORM_ZERO) | {"x1": RADIUS}, POSITIVE_RADIUS)
    distance = power(total(variable(name) ** 2 for name in names), HALF, ANYWHERE)
    return guess if is_identical(substituted(guess, {T: distance}), form).proved else None


def mean_over_directions(form: Form, dimension: int) -> Form:
    """The mean over the sphere of radius `T`, for a polynomial in the coordinates."""
    means = []
    for monomial, value in form.terms.items():
        powers = [(part, p) for part, p in monomial if part.variables - {T}]
        if any(p % 2 for _, p in powers):
            continue
        degree = int(sum(p for _, p in powers))
        above = math.prod(math.prod(range(1, int(p), 2)) for _, p in powers)
        share = Fraction(above, math.prod(range(dimension, dimension + degree, 2)))
        means.append(term([f for f in monomial if f not in powers], value * share) * RADIUS**degree)
    return total(means)


def shell_weight(dimension: int) -> Form:
    """The w for which (2π)⁻ᵈ∫g(ω)dω is the integral of w times the mean of g over directions."""
    half = HALF * dimension
    parts = [_power(FORM_PI * 4, -half), _power(_gamma(half), -1), RADIUS ** (dimension - 1), FORM_ONE * 2]
    return product(parts)
