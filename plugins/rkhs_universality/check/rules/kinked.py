"""Kernels of one coordinate with a kink on the diagonal, as min(x, y) has."""

from dataclasses import dataclass

from rkhs_studio.calculus import (
    FORM_ONE,
    FORM_ZERO,
    Conditions,
    FeasibleSet,
    Form,
    Step,
    coordinates_of,
    is_identical,
    is_increasing,
    is_nonzero,
    is_polynomial,
    is_positive,
    normal,
    power,
    shown,
    substituted,
    swapped,
    to_tree,
    variable,
)
from rkhs_studio.formula import Node
from rkhs_universality.parts import is_psd, stays_positive
from rkhs_universality.subalgebra import Ask, DenseSubalgebra, named, reaches


@dataclass(frozen=True)
class _Kink:
    """A symmetric kernel in the coordinates named `x` and `y`: `below` for x < y, and `above` for x > y."""

    node: Node
    region: FeasibleSet
    x: str
    y: str
    below: Form
    above: Form

    @property
    def ends(self) -> tuple[Form, Form]:
        return normal(self.region.axis(self.x).start), normal(self.region.axis(self.x).stop)

    def at(self, x: Form, y: Form) -> Form:
        return substituted(self.below, {self.x: x, self.y: y}, self.region)


def kink_rule(node: Node, region: FeasibleSet, _: Ask) -> DenseSubalgebra | None:
    form = normal(node, region)
    if len(numbers := coordinates_of(form)) != 1:
        return None
    x, y = f"x{numbers[0]}", f"y{numbers[0]}"
    gap = variable(y) - variable(x)
    below, above = (substituted(form, {}, region.assuming(gap * way, True)) for way in (1, -1))
    if below == above:  # Saves time only.
        return None
    if not is_identical(below, swapped(above, region)).proved:
        return None
    kink = _Kink(node, region, x, y, below, above)
    step = _as_spline(kink) or _as_minimum(kink)
    return DenseSubalgebra((variable(x),), step) if step else None


def _as_spline(kink: _Kink) -> Step | None:
    below, above, region, x = kink.below, kink.above, kink.region, variable(kink.x)
    if not is_polynomial(below):
        return None
    degree = max(int(dict(monomial).get(x.atoms[0], 0)) for monomial in (*below.terms, *above.terms))
    jump = substituted(above - below, {kink.x: FORM_ONE, kink.y: FORM_ZERO}, region)
    low, high = kink.ends
    determinant = kink.at(low, low) * kink.at(high, high) - kink.at(low, high) ** 2
    conditions = Conditions()
    if not (
        is_identical(above - below, jump * (x - variable(kink.y)) ** degree).proved
        and conditions.check(is_nonzero(jump, region).saying("that jump is not 0"))
        and conditions.check(is_positive(determinant, region).saying("the two ends have $\\det K > 0$"))
        and conditions.check(is_psd(kink.node, region).saying("the kernel is PSD"))
    ):
        return None
    text = (
        f"On each side of the diagonal, {named(kink.node, region)} is a polynomial of degree {degree} at "
        f"most, and only its derivative of order {degree} jumps there. Its sections are splines with a free "
        "knot, so only a measure on the two ends could annihilate them all, and their Gram matrix $K$ rules "
        f"that out. So it {reaches([x], region)}."
    )
    return Step("Splines", text, conditions=conditions)


def _as_minimum(kink: _Kink) -> Step | None:
    region, x, (low, high) = kink.region, variable(kink.x), kink.ends
    p, q, corner = kink.at(x, high), kink.at(low, x), kink.at(low, high)
    if not is_identical(kink.below * corner, p * swapped(q, region)).proved:
        return None
    conditions = Conditions()
    if not conditions.check(stays_positive(q, region).saying("$q > 0$")):
        return None
    ratio = p * power(q, -1, region)
    rises = is_increasing(to_tree(ratio), kink.x, region)
    if not conditions.check(rises.saying("$u$ increases strictly, from a positive value")):
        return None
    text = (
        rf"For $x \le y$, {named(kink.node, region)} is a positive multiple of $p(x)q(y)$. With $u = p/q$, "
        r"that is $q(x)q(y) \min(u(x), u(y))$, and sections of $\min$ span the broken lines away from 0. "
        f"So it {reaches([x], region)}."
    )
    return Step("Minimum", text, rf"p = {shown(p, region)}, \quad q = {shown(q, region)}", (), conditions)
