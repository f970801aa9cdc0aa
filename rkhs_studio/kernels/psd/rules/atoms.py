"""Kernels that are one function of something: Schoenberg's theorems, mixtures, and a few classics."""

from dataclasses import replace

from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import (
    BOUND,
    ONE,
    ZERO,
    Atom,
    Form,
    Rational,
    atom,
    constant,
    exponent_of,
    term,
)
from rkhs_studio.calculus.functions import apply, power
from rkhs_studio.calculus.normal import index_axis, normal, on_diagonal, swapped
from rkhs_studio.calculus.region import MINUS_INFINITY, Region, interior
from rkhs_studio.calculus.separable import additive, on_side, sides
from rkhs_studio.calculus.signs import is_nonnegative, is_positive, is_whole
from rkhs_studio.formula.tree import INFINITY
from rkhs_studio.kernels.psd.rules.claim import Claim, has_positive_diagonal
from rkhs_studio.kernels.psd.rules.closure import power_of, product_of
from rkhs_studio.kernels.psd.rules.negative import mixed_part, rescalings
from rkhs_studio.kernels.psd.rules.proof import Fact, named_coordinates
from rkhs_studio.kernels.psd.rules.substitution import injective_in


def _separates_all(claim: Claim, apart: frozenset[str]) -> bool:
    """The Gaussian is strictly PSD on every Hilbert space, so mixtures of exp(−tψ) are where ψ separates."""
    return bool(apart) and apart >= named_coordinates(claim.form)


def by_exponential(claim: Claim) -> Fact | None:
    match claim.form.ordered:
        case [(monomial, 1)] if all(part.name == "exp" and sides(part) == "xy" for part, _ in monomial):
            exponent = exponent_of(monomial)
        case _:
            return None
    if inner := claim.psd(exponent):
        reason = r"it is $\exp(@0) = \sum_n {@0}^n / n!$, a limit of sums of products of PSD kernels."
        return claim.holds("Power series", reason, inner, is_strict=_separates_all(claim, inner.told_apart))
    if inner := claim.negative(-exponent):
        reason = r"it is $\exp(-@0)$, for a conditionally negative $@0$."
        return claim.holds(
            "Schoenberg's theorem", reason, inner, is_strict=_separates_all(claim, inner.separates)
        )
    return None


def _negative_power(claim: Claim, base: Form, exponent: Form) -> Fact | None:
    """base^(−exponent), for an exponent ≥ 0."""
    if not (inner := claim.positive_negative(base)):
        return None
    apart = inner.separates
    if mixed_part(base, claim.region) == ZERO:  # Distinct exponentials exp(−t·u) are independent.
        apart = injective_in(on_side(base, "x"), claim.region)
    reason = (
        rf"it is ${{@0}}^{{-a}}$ with $a = {claim.shown(exponent)}$ and $@0 > 0$. That is a "
        r"mixture of the PSD "
        r"kernels $\exp(-t @0)$, with the weights $t^{a-1} / \Gamma(a)$ for $t > 0$."
    )
    is_strict = _separates_all(claim, apart) and is_positive(exponent, claim.region).proved
    return claim.holds("Schoenberg's theorem", reason, inner, is_strict=is_strict)


def by_rescaling(claim: Claim) -> Fact | None:
    """A sum below the line may be conditionally negative once it is divided by one of its terms."""
    if len(claim.form.terms) != 1 or claim.detours > 1:
        return None
    monomial, value = claim.form.ordered[0]
    for part, p in monomial:
        if part.name != "base" or p > 0 or sides(part) != "xy":
            continue
        others = term([factor for factor in monomial if factor[0] is not part], value)
        for scaled, divisor in rescalings(part.args[0], claim.region):
            if divisor == ONE or not claim.positive_negative(scaled):
                continue
            rest = others * power(divisor, p, claim.region)
            first = claim.psd(term([(atom("base", scaled), p)]), is_detour=True)
            if first and (second := claim.psd(rest, is_detour=True)):
                return product_of(claim.form, claim.region, [first, second])
    return None


def by_atom(claim: Claim) -> Fact | None:
    match claim.form.ordered:
        case [(((part, p),), 1)]:
            if part.name == "base" and p < 0:
                return _negative_power(claim, part.args[0], constant(-p))
            if part.name == "gcd" and p > 0:
                return _divisors(claim, part, p)
            if p == 1 and part.name in _RULES:
                return _RULES[part.name](claim, part)
    return None


def _general_power(claim: Claim, part: Atom) -> Fact | None:
    (base, exponent), region = part.args, claim.region
    if sides(exponent):
        return None
    if (
        is_whole(exponent, region).proved
        and is_nonnegative(exponent, region).proved
        and (inner := claim.psd(base))
    ):
        return replace(
            power_of(claim.form, inner, is_positive(exponent, region).proved), has_finite_rank=False
        )
    return _negative_power(claim, base, -exponent) if is_nonnegative(-exponent, region).proved else None


def _indicator(claim: Claim, part: Atom) -> Fact | None:
    gap, region = part.args[0], claim.region
    if (halves := additive(gap)) and is_identical(halves[0], -swapped(halves[1], region)).proved:
        reason = (
            f"it is 1 where $u(x) = u(y)$ for $u(x) = {claim.shown(halves[0])}$, and else 0. So "
            "$c^T K c$ is the "
            "sum, over the values of $u$, of the squared sums of the coefficients."
        )
        return claim.holds(
            "Indicator", reason, is_strict=_separates_all(claim, injective_in(halves[0], region))
        )
    for way in (1, -1) if is_identical(on_diagonal(gap, region), ZERO).proved else ():
        if inner := claim.negative(gap * way):
            reason = r"it is the limit of the PSD kernels $\exp(-t @0)$ as $t \to \infty$."
            return claim.holds("Indicator", reason, inner, is_strict=_separates_all(claim, inner.separates))
    return None


def _whole_function(claim: Claim, part: Atom) -> Form | None:
    """u, if the atom is gcd(u(x), u(y)) with u a positive whole number."""
    first, second = sorted(part.args, key=sides)
    is_pair = sides(first) == "x" and swapped(second, claim.region) == first
    return (
        first
        if is_pair and is_whole(first, claim.region).proved and is_positive(first, claim.region).proved
        else None
    )


def _divisors(claim: Claim, part: Atom, p: Rational) -> Fact | None:
    if (function := _whole_function(claim, part)) is None:
        return None
    weight = (
        r"Euler's function $w = \varphi$"
        if p == 1
        else f"Jordan's totient $w$ of order ${claim.shown(constant(p))}$"
    )
    reason = (
        r"it is $\sum_d w(d) g_d(x) g_d(y)$, where $g_d(x)$ is 1 if $d$ divides "
        rf"${claim.shown(function)}$ and "
        f"else 0, for {weight}, which is positive."
    )
    return claim.holds(
        "Common divisors", reason, is_strict=_separates_all(claim, injective_in(function, claim.region))
    )


def _log_of_divisor(claim: Claim, part: Atom) -> Fact | None:
    inner = part.args[0].as_atom
    if not inner or inner.name != "gcd" or _whole_function(claim, inner) is None:
        return None
    reason = (
        r"it is the sum of $\log p$ over the prime powers $p^j$ that divide both numbers: a feature for each."
    )
    return claim.holds("Common divisors", reason)


def _gamma(claim: Claim, part: Atom) -> Fact | None:
    if mixed_part(part.args[0], claim.region) != ZERO or not has_positive_diagonal(
        part.args[0], claim.region
    ):
        return None
    reason = (
        r"$\Gamma(u(x) + u(y))$ is the integral of $t^{u(x)} t^{u(y)} e^{-t} / t$ over $t > 0$, as $u > 0$."
    )
    function = on_side(part.args[0], "x")
    return claim.holds(
        "Mixture", reason, is_strict=_separates_all(claim, injective_in(function, claim.region))
    )


def _matern(claim: Claim, part: Atom) -> Fact | None:
    order, squared = part.args[0], part.args[1] ** 2
    if sides(order) or not is_identical(on_diagonal(squared, claim.region), ZERO).proved:
        return None
    if not (inner := claim.negative(squared)):
        return None
    reason = (
        r"the Matérn function of $\sqrt{@0}$ is a mixture of the PSD kernels $\exp(-@0 / (4t))$, with the "
        r"weights $t^{\nu - 1} e^{-t} / \Gamma(\nu)$ for $t > 0$."
    )
    return claim.holds(
        "Schoenberg's theorem", reason, inner, is_strict=_separates_all(claim, inner.separates)
    )


def _is_lesser_of_two(form: Form, region: Region) -> bool:
    """Whether the form is min(u(x), u(y))."""
    function = on_diagonal(form, region)
    return is_identical(form, apply("min", (function, swapped(function, region)), region)).proved


def _mixture(claim: Claim, part: Atom) -> Fact | None:
    """That the sum or integral converges has been checked with the rest of the formula's values."""
    summand, first, last, index = part.args
    region, name = claim.region, index.atoms[0].name
    is_endless = last == normal(INFINITY) or first == normal(MINUS_INFINITY)
    is_cut = bool(sides(last))
    if sides(first) or (is_cut and not _is_lesser_of_two(last, region)):
        return None
    if not (is_endless or is_nonnegative(last - first, region).proved):
        return None
    axis = index_axis(part.name, first, last, region)
    inner = claim.psd(summand, region.with_axis(name, axis if part.name == "sum" else interior(axis)))
    if not inner:
        return None
    reason = (
        f"$@0$ is PSD for each ${claim.shown(index)}$, and the {part.name} runs upward and "
        "converges absolutely. "
        f"So $c^T K c$ is the {part.name} of numbers $\\ge 0$."
    )
    reason += (
        " Ending at the lesser of $u(x)$ and $u(y)$ multiplies each term by $g(x) g(y)$, for a step $g$."
        * is_cut
    )
    # The end may name a coordinate that the terms do not, and need not tell its values apart.
    is_strict = inner.is_strict and _separates_all(claim, inner.coordinates)
    is_strict = is_strict and (is_endless or is_positive(last - first, region).proved)
    return claim.holds("Mixture", reason, inner, is_strict=is_strict)


_RULES = {"pow": _general_power, "zero": _indicator, "log": _log_of_divisor, "gamma": _gamma}
_RULES |= {"matern_profile": _matern} | dict.fromkeys(BOUND, _mixture)
