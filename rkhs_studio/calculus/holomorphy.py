"""How a form in x1 continues into the complex plane: where it is singular, and how fast it can grow.

Singular points are found for sums of entire functions times powers, logarithms and inverse trigonometric
functions of polynomials. Such a function is analytic on the plane slit outward from those points. Work is
done in balls at flint's precision, and raises `Intractable` for any other form.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from flint import acb, acb_poly, arb, ctx

from rkhs_studio.calculus.algebra.factoring import factors, is_identical
from rkhs_studio.calculus.algebra.form import FORM_ONE, Atom, Form, Rational, exponent_of, term, variable
from rkhs_studio.calculus.algebra.polynomial import coefficients_in
from rkhs_studio.calculus.algebra.ranges import constant_sign
from rkhs_studio.calculus.algebra.writing import atom_tree, to_tree
from rkhs_studio.calculus.budget import Intractable, spend
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.numerics.holomorphic import complex_value

_X = variable("x1")
_ENTIRE = ("exp", "sin", "cos", "sinc", "erf", "base")
_MAX_DEGREE = 40


def _is_entire_factor(part: Atom, power: Rational) -> bool:
    order = part.args[0].rational if part.name == "besselj" else None
    is_whole_bessel = order is not None and order.denominator == 1
    return not part.variables or (
        (not part.args or part.name in _ENTIRE or is_whole_bessel)
        and (part.name == "exp" or (power > 0 and power.denominator == 1))
        and all(map(is_entire, part.args))
    )


def is_entire(form: Form) -> bool:
    """Whether the form is built from entire functions of its variables."""
    return all(_is_entire_factor(*factor) for monomial in form.terms for factor in monomial)


class Growth(NamedTuple):
    """|f(z)| ≤ size · exp(linear·|z| + quadratic·|z|²) in the whole plane."""

    size: arb
    linear: arb
    quadratic: arb


def growth_bound(form: Form) -> Growth:
    """For an entire form whose functions have at most quadratic arguments."""
    size, linear, quadratic = arb(0), arb(0), arb(0)
    for monomial, value in form.ordered:
        constant = term([factor for factor in monomial if not factor[0].variables], value)
        moving = tuple(factor for factor in monomial if factor[0].variables)
        a, b, c = _exponential_growth(exponent_of(moving))
        a *= abs(_ball(constant))
        for part, power in (factor for factor in moving if factor[0].name != "exp"):
            if not _is_entire_factor(part, power):
                raise Intractable
            count = int(power)
            if part.args:
                one = _growth_of(part)
                a, b, c = a * one.size**count, b + one.linear * count, c + one.quadratic * count
            else:
                a, b = a * arb(count) ** count, b + 1
        size, linear, quadratic = size + a, linear.max(b), quadratic.max(c)
    return Growth(size, linear, quadratic)


def _exponential_growth(argument: Form) -> Growth:
    """That of exp|argument|."""
    if len(coefficients := coefficients_in(argument, "x1")) > 3:
        raise Intractable
    a, b, c, *_ = *(abs(_ball(one)) for one in coefficients), arb(0), arb(0)
    return Growth(a.exp(), b, c)


def _growth_of(part: Atom) -> Growth:
    if part.name == "base":
        return growth_bound(part.args[0])
    plain = _exponential_growth(part.args[-1])  # It bounds sin, cos, sinc and Jₙ.
    if part.name != "erf":
        return plain
    squared = _exponential_growth(part.args[0] ** 2)  # |erf u| ≤ 2|u|·exp|u²|
    return Growth(2 * plain.size * squared.size, plain.linear + squared.linear, squared.quadratic)


def _ball(constant: Form) -> arb:
    return arb(balls.evaluate(to_tree(constant), {}))


@dataclass(frozen=True, eq=False)
class Root:
    """A simple root of a polynomial, in a ball that holds no other. `others` are the balls of the rest."""

    polynomial: Form
    place: acb
    others: tuple[acb, ...]

    def side_of_circle(self, squared_radius: Form) -> int:
        """−1 inside the circle about 0, 0 exactly on it, and 1 outside."""
        square = _ball(squared_radius)
        if side := balls.sign(abs(self.place) ** 2 - square):
            return side
        # If z ↦ R²/z̄ permutes the roots and can move this one to no other, it leaves it in place.
        c = coefficients_in(self.polynomial, "x1")
        mirror = [one * squared_radius**k for k, one in enumerate(c)][::-1]
        pairs = zip(c, mirror, strict=True)
        mirrored = all(is_identical(own * mirror[-1], other * c[-1]).proved for own, other in pairs)
        image = square / self.place.conjugate()
        if not mirrored or any(image.overlaps(other) for other in self.others):
            raise Intractable
        return 0


class Order(NamedTuple):
    """(1 − z/ζ)^power · log^logs(1 − z/ζ), with z and ζ measured from the center."""

    power: Fraction
    logs: int


@dataclass(frozen=True, eq=False)
class SingularPoint:
    """A point ζ at which some terms of f are singular. Near ζ those terms are at most a multiple of their
    `leading` order. On the ray from the center they are `coefficient` times it, up to smaller terms. So if
    that is not 0, they do not cancel. `orders` has all that begin a series in an expansion at ζ."""

    root: Root
    leading: Order
    coefficient: acb
    orders: frozenset[Order]


def _branching(part: Atom) -> Form:
    """The polynomial at whose roots a factor is singular."""
    inner = part.args[0] if part.args else _X
    if part.name in ("x1", "base", "log"):
        return inner
    if part.name not in ("atan", "atanh", "asin"):
        raise Intractable
    return FORM_ONE + inner**2 * (1 if part.name == "atan" else -1)


def _irreducibles(polynomial: Form) -> dict[Form, int]:
    if len(coefficients_in(polynomial, "x1")) > _MAX_DEGREE:
        raise Intractable
    _, shared, sums = factors(polynomial, completely=True)
    parts = [(_X, int(dict(shared).get(_X.atoms[0], 0))), *sums]
    return {factor: count for factor, count in parts if count and factor.variables}


def _roots(polynomial: Form) -> list[Root]:
    coefficients = coefficients_in(polynomial, "x1")
    if not constant_sign(coefficients[-1]):  # Saves time only.
        raise Intractable
    spend(20 * len(coefficients) ** 2)
    try:
        places = acb_poly([_ball(one) for one in coefficients]).roots(arb(2) ** -(ctx.prec // 2))
    except ValueError:  # The roots are repeated, or the leading coefficient may be 0.
        raise Intractable from None
    return [Root(polynomial, z, tuple(w for w in places if w is not z)) for z in places]


def singular_points(form: Form, center: arb) -> list[SingularPoint]:
    """All points at which the form may be singular. It must be analytic at the real `center`."""
    singular = {part: None for m, _ in form.ordered for part, p in m if not _is_entire_factor(part, p)}
    counts = {part: _irreducibles(_branching(part)) for part in singular}
    polynomials = dict.fromkeys(factor for one in counts.values() for factor in one)
    roots = [root for polynomial in polynomials for root in _roots(polynomial)]
    if any(a.overlaps(b) for a, b in combinations([acb(center), *(root.place for root in roots)], 2)):
        raise Intractable
    zeros = {
        part: {root: one[root.polynomial] for root in roots if root.polynomial in one}
        for part, one in counts.items()
    }
    return [_expanded(form, zeros, root, center) for root in roots]


def _expanded(form: Form, zeros: dict[Atom, dict[Root, int]], root: Root, center: arb) -> SingularPoint:
    terms: dict[Order, acb] = {}
    orders = set()
    for monomial, value in form.ordered:
        singular = [factor for factor in monomial if not _is_entire_factor(*factor)]
        if not any(root in zeros[part] for part, _ in singular):
            continue
        spend(len(zeros))
        entire = term([factor for factor in monomial if factor not in singular], value)
        coefficient, power, logs = complex_value(to_tree(entire), root.place), Fraction(0), 0
        for part, p in singular:
            order, share = _of_factor(part, p, zeros[part], root, center)
            coefficient, power, logs = coefficient * share, power + order.power, logs + order.logs
        terms[Order(power, logs)] = terms.get(Order(power, logs), acb(0)) + coefficient
        orders.add(Order(power, logs))
        if any(part.name == "asin" and root in zeros[part] for part, _ in singular):
            orders.add(Order(power + Fraction(1, 2), logs))
    leading = min(terms, key=lambda order: (order.power, -order.logs))
    return SingularPoint(root, leading, terms[leading], frozenset(orders))


def _of_factor(part: Atom, p: Rational, zeros: dict[Root, int], at: Root, center: arb) -> tuple[Order, acb]:
    """A factor's order at a root, and its coefficient there. That is NaN where it is not known."""
    start = acb(balls.evaluate(atom_tree(part), {"x1": center}))
    logs = {
        root: (1 - (at.place - center) / (root.place - center)).log(analytic=True)
        for root in zeros
        if root is not at
    }
    if part.name in ("x1", "base"):
        exponent = balls.to_ball(p)
        rest = sum((log * zeros[root] for root, log in logs.items()), acb(0))
        return Order(Fraction(p) * zeros.get(at, 0), 0), start**exponent * (rest * exponent).exp()
    if p < 0 or p.denominator != 1:
        raise Intractable
    if part.name == "asin":
        return Order(Fraction(0), 0), acb(arb.nan())

    def residue(root: Root) -> acb:
        """Of the derivative, which is a rational function with simple poles."""
        if part.name == "log":
            return acb(zeros[root])
        inner = complex_value(to_tree(part.args[0]), root.place)
        return zeros[root] / inner / (2 if part.name == "atan" else -2)

    if at in zeros:
        return Order(Fraction(0), int(p)), residue(at) ** int(p)
    return Order(Fraction(0), 0), sum((residue(root) * log for root, log in logs.items()), start) ** int(p)
