"""Σ n!·cₙ²/sⁿ in closed form, for a power series Σcₙxⁿ that is a sum of terms xᵏ·exp(bx²/2 + βx)."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import acb, arb

from rkhs_mercer.norm.rules.exact import BITS
from rkhs_mercer.norm.rules.sobolev import X
from rkhs_studio.calculus import (
    FORM_ZERO,
    Form,
    differentiated,
    exponent_of,
    spend,
    substituted,
    term,
    to_tree,
)
from rkhs_studio.formula import balls, working_precision


class _Term(NamedTuple):
    """weight · x^degree · exp(curvature·x²/2 + slope·x)"""

    weight: acb
    degree: int
    curvature: acb
    slope: acb


def norm_of_exponentials(g: Form, rate: Form) -> arb:
    """The sum, where each |b| is below s = `rate`. A sine or cosine counts as two complex exponentials."""
    with working_precision(2 * BITS):
        terms, s = list(_terms(g)), _taylor(rate, 0)
        return sum((_inner_product(first, second, s) for first in terms for second in terms), acb(0)).real


def _taylor(form: Form, order: int) -> acb:
    """A derivative at 0."""
    for _ in range(order):
        form = differentiated(form, "x1")
    return acb(balls.ball(to_tree(substituted(form, {"x1": FORM_ZERO}))))


def _terms(g: Form) -> Iterator[_Term]:
    for monomial, value in g.terms.items():
        weight = _taylor(term([factor for factor in monomial if not factor[0].variables], value), 0)
        exponent = exponent_of(tuple(factor for factor in monomial if factor[0].variables))
        degree = int(dict(monomial).get(X.atoms[0], 0))
        plain = _Term(weight, degree, _taylor(exponent, 2), _taylor(exponent, 1))
        wave = next((part for part, _ in monomial if part.variables and part.name in ("sin", "cos")), None)
        if wave is None:
            yield plain
            continue
        phase, frequency = (_taylor(wave.args[0], order) for order in (0, 1))
        for i in (acb(0, 1), acb(0, -1)):
            share = (i * phase).exp() / (2 if wave.name == "cos" else 2 * i)
            yield plain._replace(weight=weight * share, slope=plain.slope + i * frequency)


def _inner_product(first: _Term, second: _Term, s: acb) -> acb:
    """Without the powers of x it is a Gaussian in the two slopes. Each power is a derivative in a slope."""
    spend()
    gap = s * s - first.curvature * second.curvature
    p, q, r = second.curvature / gap, first.curvature / gap, s / gap
    by_first, by_second = p * first.slope + r * second.slope, r * first.slope + q * second.slope
    row = [s / gap.sqrt() * ((by_first * first.slope + by_second * second.slope) / 2).exp()]
    for m in range(second.degree):
        row.append(by_second * row[m] + m * q * row[m - 1])
    earlier = row
    for n in range(first.degree):
        later = [by_first * row[m] + n * p * earlier[m] + m * r * row[m - 1] for m in range(len(row))]
        earlier, row = row, later
    return first.weight * second.weight * row[-1]
