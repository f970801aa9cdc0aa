"""Sums and integrals of PSD kernels."""

import math
from collections.abc import Iterator
from fractions import Fraction

from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import ZERO, variable
from rkhs_studio.calculus.normal import index_axis, normal, on_diagonal, substituted, swapped
from rkhs_studio.calculus.region import Region
from rkhs_studio.calculus.separable import additive
from rkhs_studio.calculus.signs import is_positive
from rkhs_studio.formula.tree import INFINITY, Bound, Call, Node, Number, Symbol, substitute, variables
from rkhs_studio.kernels.psd.rules.differences import LOEWNER
from rkhs_studio.kernels.psd.rules.prover import psd_fact
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.rules.divisible import square_features
from rkhs_universality.check.rules.injective import is_within_a_turn
from rkhs_universality.check.rules.parts import is_psd, points_in, tree_factors
from rkhs_universality.check.rules.sight import Ask, Sight, listed, shown

_INDEX = "i'"


def mixture_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    if not isinstance(node, Bound) or variables(node.first) or variables(node.last):
        return None
    first, last = normal(node.first), normal(node.last)
    if node.last != INFINITY and not is_positive(last - first, region).proved:
        return None
    axis = index_axis(node.kind, first, last, region)
    inside, summand = region.with_axis(_INDEX, axis), substitute(node.term, {node.variable: Symbol(_INDEX)})
    if (node.kind == "sum" and not axis.is_whole) or not is_psd(summand, inside):
        return None
    for index in _some_indices(*axis.window(), is_whole=axis.is_whole):
        if (sight := ask(substitute(summand, {_INDEX: Number(index)}), region)) and sight.seen:
            text = (
                f"That kernel is part of this {node.kind} of PSD kernels, which are continuous in the index."
            )
            return sight.then("Mixture", text, shown(node, region))
    if node.kind == "sum" and node.last != INFINITY:
        return None
    return _waves(node, summand, region, inside) or _powers(node, summand, region, inside, ask)


def loewner_rule(node: Node, region: Region, _: Ask) -> Sight | None:
    """A divided difference is strictly PSD when it mixes its kernels of rank one over a whole half-line."""
    is_quotient = isinstance(node, Call) and node.name == "div" and region.dimension == 1
    fact = psd_fact(node, region) if is_quotient else None
    if not (fact and fact.rule == LOEWNER and fact.is_strict):
        return None
    text = (
        r"By Loewner's theorem this mixes the kernels $1 / ((u(x) + t)(u(y) + t))$ over a half-line of $t$, "
        "for a one-to-one $u$ and up to a factor that never vanishes. The functions $1 / (u + t)$ come near "
        "every polynomial in $u$, so it reaches every continuous function of $x$."
    )
    return Sight((variable("x1"),), (Step("Divided difference", text, shown(node, region)),))


def _some_indices(low: float, high: float, is_whole: bool) -> Iterator[Fraction]:
    if is_whole:
        yield from map(Fraction, range(math.ceil(low), min(math.ceil(low) + 1, math.floor(high)) + 1))
    elif low < (inside := Fraction(low + 0.375 * (high - low))) < high:
        yield inside


def _moving_factor(summand: Node, inside: Region) -> Node | None:
    """The one factor that holds x and y, if the rest of the term is positive at every index."""
    moving = [part for part in tree_factors(summand) if points_in(part)]
    if len(moving) != 1:
        return None
    rest = [normal(part, inside) for part in tree_factors(summand) if not points_in(part)]
    return moving[0] if all(is_positive(part, inside).proved for part in rest) else None


def _waves(node: Bound, summand: Node, region: Region, inside: Region) -> Sight | None:
    """Σ c(m) cos(m(u(x) − u(y))) on less than a period, or the integral on any domain."""
    wave = _moving_factor(summand, inside)
    if not (isinstance(wave, Call) and wave.name == "cos"):
        return None
    angle = normal(wave.args[0], inside)
    unit = substituted(angle, {_INDEX: ZERO + 1}, region)
    parts = additive(unit)
    if not (
        parts
        and is_identical(angle, unit * variable(_INDEX)).proved
        and is_identical(unit, -swapped(unit, region)).proved
    ):
        return None
    if node.kind == "sum" and not is_within_a_turn(parts[0], region):
        return None
    reason = "Its spectrum fills an interval"
    if node.kind == "sum":
        reason = (
            "All but finitely many waves of one period are there, and the domain is shorter than that period"
        )
    text = f"{reason}, so it reaches every continuous function of {listed(parts[:1], region)}."
    return Sight(parts[:1], (Step("Spectrum", text, shown(node, region)),))


def _powers(node: Bound, summand: Node, region: Region, inside: Region, ask: Ask) -> Sight | None:
    """Σ c(m) k^(am + b): a first power of k times a series in kᵃ with every coefficient positive."""
    raised = _moving_factor(summand, inside)
    if node.kind != "sum" or not (isinstance(raised, Call) and raised.name == "pow"):
        return None
    base, exponent = raised.args[0], normal(raised.args[1], inside)
    lowest, following = (substituted(exponent, {_INDEX: normal(node.first) + i}).rational for i in (0, 1))
    if _INDEX in variables(base) or lowest is None or following is None or not 0 <= lowest < following:
        return None
    step = following - lowest
    if lowest.denominator != 1 or step.denominator != 1 or step > 8:
        return None
    kernel = normal(base, region)
    if not is_identical(exponent, (variable(_INDEX) - normal(node.first)) * step + lowest).proved:
        return None
    if not is_psd(base, region) or (lowest and not is_positive(on_diagonal(kernel, region), region).proved):
        return None
    if not (seen := square_features(kernel ** int(step), region)):
        return None
    text = (
        "This is a power series with positive coefficients, so by Stone–Weierstrass it reaches every "
        f"continuous function of {listed(seen, region)}."
    )
    return Sight(seen, (Step("Power series", text, shown(node, region)),))
