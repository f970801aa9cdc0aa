"""Kernels with sums below the line that no single factor explains."""

import math
from dataclasses import replace
from fractions import Fraction

from rkhs_studio.calculus.algebra.factoring import is_identical, together
from rkhs_studio.calculus.algebra.form import (
    FORM_ONE,
    FORM_ZERO,
    HALF,
    Monomial,
    atom,
    exponent_of,
    product,
    term,
    total,
    variable,
)
from rkhs_studio.calculus.algebra.functions import power
from rkhs_studio.calculus.algebra.normal import differentiated, on_diagonal, substituted
from rkhs_studio.calculus.algebra.profiles import coordinates_of
from rkhs_studio.calculus.algebra.separable import sides
from rkhs_studio.formula.tree import INFINITY
from rkhs_studio.kernels.psd.rules.claim import MAX_DETOURS, PsdClaim
from rkhs_studio.kernels.psd.rules.conditions import is_continuous_on
from rkhs_studio.kernels.psd.rules.negative import mixed_part
from rkhs_studio.kernels.psd.rules.proof import Argument, Fact


def by_common_denominator(claim: PsdClaim) -> Fact | None:
    """1/s − 1/(1 + s) is one term, and (1 − xy)(1 + xy) below the line is one sum."""
    outside, top = together(claim.form)
    if len(top.terms) != 1 or claim.detours > MAX_DETOURS + 2:
        return None
    single = term(outside) * top
    if single != claim.form:
        return claim.psd(single) if len(single.terms) == 1 else None  # Saves time only.
    monomial, value = single.ordered[0]
    for part, p in monomial:
        if part.name == "base" and isinstance(p, int) and (nested := together(part.args[0]))[0] and nested[1]:
            kept = [factor for factor in monomial if factor[0] is not part]
            kept += [(inner, q * p) for inner, q in nested[0]]
            return claim.psd(term(kept, value) * power(nested[1], p, claim.region), is_detour=True)
    return _by_merged_sums(claim, monomial, value)


def _by_merged_sums(claim: PsdClaim, monomial: Monomial, value: Fraction) -> Fact | None:
    below = [(part, p) for part, p in monomial if part.name == "base" and p < 0 and sides(part) == "xy"]
    if len(below) < 2 or len({p for _, p in below}) > 1:
        return None
    merged = atom("base", product(part.args[0] for part, _ in below))
    kept = [factor for factor in monomial if factor not in below]
    return claim.psd(term([*kept, (merged, below[0][1])], value))


def by_complete_monotonicity(claim: PsdClaim) -> Fact | None:
    """f(x + y) is PSD if f ≥ 0 out to infinity and −f′(x + y) is PSD there."""
    form, x, y = claim.form, variable("x1"), variable("y1")
    axis = replace(claim.region.axis("x1"), stop=INFINITY, has_stop=False, is_whole=False)
    if claim.region.dimension > 1:
        return None
    if claim.detours > MAX_DETOURS or axis.low == -math.inf or sides(form) != "xy":  # Saves time only.
        return None
    line, middle = claim.region.with_line(axis), (x + y) * HALF
    if not is_continuous_on(form, line):
        return None
    if not is_identical(substituted(form, {"x1": middle, "y1": middle}, line), form).proved:
        return None
    slope = -differentiated(form, "x1", line)
    said = r"$f \ge 0$ out to infinity"
    if not (is_continuous_on(slope, line) and claim.given.nonnegative(form, line, said)):
        return None
    if not (inner := claim.psd(slope, line, is_detour=True)):
        return None
    reason = (
        r"it is a function $f(x+y) \ge 0$ with $-f'(x+y) = @0(x,y)$. So it is its limit at infinity, "
        r"a constant $\ge 0$, plus the integral of the PSD kernels $@0(x + t/2, y + t/2)$ over $t > 0$."
    )
    strictness = Argument("each kernel under the integral is so.", [inner]) if inner.is_strict else None
    return claim.holds("Mixture", reason, inner, strictness=strictness)


def by_varying_width(claim: PsdClaim) -> Fact | None:
    """Gibbs's kernel: exp(−a‖x − y‖²/s)/s^p with s = u(x) + u(y) > 0 is PSD on Rᵈ for p ≥ d/2."""
    if len(claim.form.terms) != 1 or claim.form.ordered[0][1] != 1:
        return None
    monomial, region = claim.form.ordered[0][0], claim.region
    others = [factor for factor in monomial if factor[0].name != "exp"]
    if len(others) != 1 or others[0][0].name != "base":
        return None
    spread, p = others[0][0].args[0], -others[0][1]
    terms = exponent_of(monomial).ordered
    gaps = total(term([*factors, (others[0][0], 1)], value) for factors, value in terms)
    named = coordinates_of(gaps)
    if not named or 2 * p < len(named) or mixed_part(spread, region) != FORM_ZERO:
        return None
    squared = total((variable(f"x{i}") - variable(f"y{i}")) ** 2 for i in named)
    rate = -substituted(gaps, dict.fromkeys(squared.variables, FORM_ZERO) | {f"x{named[0]}": FORM_ONE})
    if not (claim.given.positive(rate, region) and is_identical(gaps, -rate * squared).proved):
        return None
    if not claim.given.positive(on_diagonal(spread, region), region, "$u > 0$"):
        return None
    reason = (
        rf"let $u(x) + u(y) = {claim.shown(spread)}$, which is positive. The inner product in "
        "$L^2$ of Gaussian densities about $x$ and $y$, with variances in proportion to $u(x)$ and $u(y)$, "
        r"is a multiple of this kernel, up to a further PSD factor $(u(x) + u(y))^{-a}$ with $a \ge 0$."
    )
    return claim.holds("Convolution", reason)
