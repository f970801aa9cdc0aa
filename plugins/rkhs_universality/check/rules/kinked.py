"""Kernels of one coordinate with a kink on the diagonal, as min(x, y) has."""

from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import ZERO, Form, variable
from rkhs_studio.calculus.functions import power
from rkhs_studio.calculus.normal import normal, substituted, swapped
from rkhs_studio.calculus.polynomial import is_polynomial
from rkhs_studio.calculus.profiles import coordinates_of
from rkhs_studio.calculus.region import Region
from rkhs_studio.calculus.signs import is_nonzero, is_positive
from rkhs_studio.formula.tree import Node
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.rules.injective import is_strictly_monotone
from rkhs_universality.check.rules.parts import is_psd
from rkhs_universality.check.rules.sight import Ask, Sight, shown


def kink_rule(node: Node, region: Region, _: Ask) -> Sight | None:
    form = normal(node, region)
    if len(found := coordinates_of(form)) != 1:
        return None
    x, y = f"x{found[0]}", f"y{found[0]}"
    gap = variable(y) - variable(x)
    below, above = (substituted(form, {}, region.assuming(gap * way, True)) for way in (1, -1))
    if below == above or not is_identical(below, swapped(above, region)).proved:
        return None
    if _is_spline(below, above, x, y, region) and is_psd(node, region):
        text = (
            "On each side of the diagonal this is a polynomial, and only its highest derivative jumps there. "
            "Its sections are splines with a free knot, so only a measure on the two ends could annihilate "
            "them all. The Gram matrix of the ends is nonsingular."
        )
        return Sight((variable(x),), (Step("Splines", text, shown(node, region)),))
    if _is_markov(below, x, y, region):
        text = (
            r"For $x \le y$ this is $p(x)q(y)$, with $p$ and $q$ positive and $u = p/q$ strictly increasing. "
            r"So it is $q(x)q(y) \min(u(x), u(y))$, and sections of $\min$ span the broken lines away from 0."
        )
        return Sight((variable(x),), (Step("Minimum", text, shown(node, region)),))
    return None


def _at(form: Form, region: Region, **places: Form) -> Form:
    return substituted(form, places, region)


def _is_spline(below: Form, above: Form, x: str, y: str, region: Region) -> bool:
    if not (is_polynomial(below) and is_polynomial(above)):
        return False
    atom = variable(x).atoms[0]
    degree = max(int(dict(monomial).get(atom, 0)) for part in (below, above) for monomial in part.terms)
    jump = _at(above - below, region, **{x: ZERO + 1, y: ZERO})
    if degree == 0 or not is_identical(above - below, jump * (variable(x) - variable(y)) ** degree).proved:
        return False
    low, high = normal(region.axis(x).start), normal(region.axis(x).stop)
    first, across, last = (
        _at(below, region, **{x: a, y: b}) for a, b in ((low, low), (low, high), (high, high))
    )
    return is_nonzero(jump, region).proved and is_positive(first * last - across**2, region).proved


def _is_markov(below: Form, x: str, y: str, region: Region) -> bool:
    low, high = normal(region.axis(x).start), normal(region.axis(x).stop)
    p, q_of_y = _at(below, region, **{y: high}), _at(below, region, **{x: low})
    corner, q = _at(p, region, **{x: low}), swapped(q_of_y, region)
    if not is_identical(below * corner, p * q_of_y).proved or not (
        is_positive(p, region).proved and is_positive(q, region).proved
    ):
        return False
    ratio = p * power(q, -1, region)
    rise = _at(ratio, region, **{x: high}) - _at(ratio, region, **{x: low})
    return is_positive(rise, region).proved and is_strictly_monotone(ratio, x, region)
