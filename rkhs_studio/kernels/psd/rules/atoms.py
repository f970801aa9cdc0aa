"""Kernels that are one function of something: Schoenberg's theorems, mixtures, and a few classics."""

from dataclasses import replace

from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import (
    BOUND,
    FORM_ONE,
    FORM_ZERO,
    HALF,
    Atom,
    Form,
    Rational,
    atom,
    constant,
    exponent_of,
    term,
)
from rkhs_studio.calculus.algebra.functions import apply, power
from rkhs_studio.calculus.algebra.normal import index_axis, normal, on_diagonal, swapped
from rkhs_studio.calculus.algebra.region import MINUS_INFINITY, FeasibleSet, interior
from rkhs_studio.calculus.algebra.separable import additive, on_side, sides
from rkhs_studio.formula.tree import INFINITY
from rkhs_studio.kernels.psd.rules.claim import MAX_DETOURS, PsdClaim
from rkhs_studio.kernels.psd.rules.closure import power_of, product_of
from rkhs_studio.kernels.psd.rules.conditions import SideConditions
from rkhs_studio.kernels.psd.rules.negative import mixed_part, rescalings
from rkhs_studio.kernels.psd.rules.proof import Argument, Fact, named_coordinates
from rkhs_studio.kernels.psd.rules.substitution import strictness_by


def strictness_from(claim: PsdClaim, inner: Fact, reason: str) -> Argument | None:
    """The Gaussian is strictly PSD on every Hilbert space, so mixtures of exp(−tψ) are where ψ separates."""
    is_enough = inner.separated and inner.separated >= named_coordinates(claim.form)
    return Argument(reason, separating=[inner]) if is_enough else None


_INDEPENDENT = r"the functions $\exp \langle v, \cdot \rangle$ are independent for distinct vectors $v$."
_EXPONENTIAL = rf"$@0 = \langle v(x), v(y) \rangle$ for a one-to-one feature map $v$, and {_INDEPENDENT}"
_ALL_POWERS = (
    r"$@0 = \langle v(x), v(y) \rangle$ for a one-to-one feature map $v$. Every power of it has a positive "
    "weight, and polynomials in $v$ take any values at distinct points."
)
GAUSSIANS = (
    r"up to terms $u(x) + u(y)$, $@0$ is $-\langle v(x), v(y) \rangle$ for a one-to-one feature map $v$. So "
    rf"$\exp(-t @0)$ is strictly PSD for each $t > 0$, as {_INDEPENDENT}"
)


def strictness_of_additive(claim: PsdClaim, psi: Form) -> Argument | None:
    """For a mixture of exp(−tψ) with a density on an interval of t, where ψ is u(x) + u(y)."""
    if mixed_part(psi, claim.region) != FORM_ZERO:
        return None
    function = on_diagonal(psi, claim.region) * HALF
    why = (
        f"$@0 = u(x) + u(y)$ for $u(x) = {claim.shown(function)}$, which is one-to-one, and the "
        "functions $e^{-tu}$ of $t$ are independent for distinct $u$."
    )
    return _for_measures(strictness_by(function, claim.form, claim.region, why))


def _for_measures(strictness: Argument | None) -> Argument | None:
    """A Laplace transform is analytic, so it vanishes on an interval only if its measure is 0."""
    return strictness and replace(strictness, holds_for_measures=True)


def by_exponential(claim: PsdClaim) -> Fact | None:
    match claim.form.ordered:
        case [(monomial, 1)] if all(part.name == "exp" and sides(part) == "xy" for part, _ in monomial):
            exponent = exponent_of(monomial)
        case _:
            return None
    # Minus a distance is slow to fail as PSD in many dimensions, and Schoenberg's theorem covers the series.
    if max(exponent.terms.values(), default=1) > 0 and (inner := claim.psd(exponent)):
        reason = r"it is $\exp(@0) = \sum_n {@0}^n / n!$, a limit of sums of products of PSD kernels."
        strictness = strictness_from(claim, inner, _EXPONENTIAL)
        return claim.holds("Power series", reason, inner, strictness=strictness)
    if inner := claim.negative(-exponent):
        reason = r"it is $\exp(-@0)$, for a conditionally negative $@0$."
        strictness = strictness_from(claim, inner, GAUSSIANS)
        return claim.holds("Schoenberg's theorem", reason, inner, strictness=strictness)
    return None


def _binomial_series(claim: PsdClaim, base: Form, exponent: Form) -> Fact | None:
    """(c − κ)^(−a) for a PSD kernel κ that stays below c on its diagonal."""
    region, level, above_zero = claim.region, on_side(base, ""), SideConditions()
    if not claim.given.positive(level, region):
        return None
    ratio = FORM_ONE - base * power(level, -1, region)
    if on_side(ratio, "x") or not (inner := claim.psd(ratio)):  # Saves time only.
        return None
    if not claim.given.positive(FORM_ONE - on_diagonal(ratio, region), region, "$@0(x,x) < 1$"):
        return None
    series = r"the geometric series $1 / (1 - @0) = \sum_n {@0}^n$"
    if exponent != FORM_ONE:
        written = claim.shown(-exponent)
        series = rf"the binomial series of $(1 - @0)^{{{written}}}$ with coefficients $\ge 0$"
    reason = (
        f"it is {'' if level == FORM_ONE else 'a positive multiple of '}{series}, a limit of sums of "
        "products of PSD kernels. It converges, as by Cauchy–Schwarz $|@0| < 1$."
    )
    strictness = strictness_from(claim, inner, _ALL_POWERS)
    if strictness and above_zero.positive(exponent, region):
        return claim.holds(
            "Power series", reason, inner, strictness=replace(strictness, conditions=above_zero)
        )
    return claim.holds("Power series", reason, inner)


def _negative_power(claim: PsdClaim, base: Form, exponent: Form) -> Fact | None:
    """base^(−exponent)."""
    region, above_zero = claim.region, SideConditions()
    if not claim.given.nonnegative(exponent, region):
        return None
    if fact := _binomial_series(replace(claim, given=SideConditions(claim.given)), base, exponent):
        return fact
    if not (inner := claim.positive_negative(base)):
        return None
    is_additive = mixed_part(base, region) == FORM_ZERO
    strictness = (
        strictness_of_additive(claim, base) if is_additive else strictness_from(claim, inner, GAUSSIANS)
    )
    if strictness and above_zero.positive(exponent, region):
        strictness = replace(strictness, conditions=[*strictness.conditions, *above_zero])
    else:
        strictness = None
    integral = r"$1 / @0 = \int_0^\infty e^{-t @0} \, dt$"
    if exponent != FORM_ONE:
        shown, less = claim.shown(exponent), claim.shown(exponent - 1)
        integral = (
            rf"${{@0}}^{{{claim.shown(-exponent)}}} = \int_0^\infty e^{{-t @0}} \, t^{{{less}}} \, dt / "
            rf"\Gamma({shown})$"
        )
    if is_additive:
        reason = f"it is {integral}, as $@0 > 0$. Each $e^{{-t @0}}$ has the form $g(x) g(y)$, and so is PSD."
        return claim.holds("Mixture", reason, inner, strictness=strictness)
    reason = (
        f"it is {integral}, as $@0 > 0$. Each $e^{{-t @0}}$ is PSD, since $@0$ is conditionally negative."
    )
    return claim.holds("Schoenberg's theorem", reason, inner, strictness=strictness)


def by_rescaling(claim: PsdClaim) -> Fact | None:
    """A sum below the line may be conditionally negative once it is divided by one of its terms."""
    if len(claim.form.terms) != 1 or claim.detours > MAX_DETOURS:
        return None
    monomial, value = claim.form.ordered[0]
    for part, p in monomial:
        if part.name != "base":
            continue
        if p > 0 or sides(part) != "xy":  # Saves time only.
            continue
        others = term([factor for factor in monomial if factor[0] is not part], value)
        for scaled, divisor in rescalings(part.args[0], claim.region):
            if divisor == FORM_ONE or not claim.afresh().positive_negative(scaled):  # Saves time only.
                continue
            rest = others * power(divisor, p, claim.region)
            first = claim.psd(term([(atom("base", scaled), p)]), is_detour=True)
            if first and (second := claim.psd(rest, is_detour=True)):
                return product_of(claim.form, claim.region, [first, second])
    return None


def by_atom(claim: PsdClaim) -> Fact | None:
    match claim.form.ordered:
        case [(((part, p),), 1)]:
            if part.name == "base" and p < 0:
                return _negative_power(claim, part.args[0], constant(-p))
            if part.name == "gcd" and p > 0:
                return _divisors(claim, part, p)
            if p == 1 and part.name in _RULES:
                return _RULES[part.name](claim, part)
    return None


def _general_power(claim: PsdClaim, part: Atom) -> Fact | None:
    (base, exponent), region = part.args, claim.region
    if sides(exponent):
        return None
    if (inner := claim.psd(base)) and (fact := power_of(claim.form, inner, exponent, region)):
        return fact
    return _negative_power(claim, base, -exponent)


def _indicator(claim: PsdClaim, part: Atom) -> Fact | None:
    gap, region = part.args[0], claim.region
    if (halves := additive(gap)) and is_identical(halves[0], -swapped(halves[1], region)).proved:
        reason = (
            f"it is 1 where $u(x) = u(y)$ for $u(x) = {claim.shown(halves[0])}$, and else 0. So "
            "$c^T K c$ is the sum, over the values of $u$, of the squared sums of the coefficients."
        )
        why = "$u$ is one-to-one, so on distinct points $K$ is the identity matrix."
        return claim.holds("Indicator", reason, strictness=strictness_by(halves[0], claim.form, region, why))
    if not claim.given.check(is_identical(on_diagonal(gap, region), FORM_ZERO).saying("$@0(x,x) = 0$")):
        return None
    for way in (1, -1):
        if inner := claim.negative(gap * way):
            reason = r"it is the limit of the PSD kernels $\exp(-t @0)$ as $t \to \infty$."
            strictness = strictness_from(claim, inner, "on distinct points $K$ is the identity matrix.")
            return claim.holds("Indicator", reason, inner, strictness=strictness)
    return None


def _whole_function(claim: PsdClaim, part: Atom) -> Form | None:
    """u, if the atom is gcd(u(x), u(y)) with u a positive whole number."""
    first, second = sorted(part.args, key=sides)
    given, region = claim.given, claim.region
    is_pair = sides(first) == "x" and swapped(second, region) == first
    return first if is_pair and given.whole(first, region) and given.positive(first, region) else None


def _divisors(claim: PsdClaim, part: Atom, p: Rational) -> Fact | None:
    if (function := _whole_function(claim, part)) is None:
        return None
    jordan = f"Jordan's totient $w$ of order ${claim.shown(constant(p))}$"
    weight = r"Euler's function $w = \varphi$" if p == 1 else jordan
    reason = (
        rf"it is $\sum_d w(d) g_d(x) g_d(y)$, where $g_d(x)$ is 1 if $d$ divides ${claim.shown(function)}$ "
        f"and else 0, for {weight}, which is positive."
    )
    why = "of distinct numbers, the greatest has a feature that the others lack."
    strictness = strictness_by(function, claim.form, claim.region, why)
    return claim.holds("Common divisors", reason, strictness=strictness)


def _log_of_divisor(claim: PsdClaim, part: Atom) -> Fact | None:
    inner = part.args[0].as_atom
    if not inner or inner.name != "gcd" or _whole_function(claim, inner) is None:
        return None
    reason = (
        r"it is the sum of $\log p$ over the prime powers $p^j$ that divide both numbers: a feature for each."
    )
    return claim.holds("Common divisors", reason)


def _gamma(claim: PsdClaim, part: Atom) -> Fact | None:
    argument, region = part.args[0], claim.region
    if mixed_part(argument, region) != FORM_ZERO:
        return None
    function = on_diagonal(argument, region) * HALF
    if not claim.given.positive(function, region):
        return None
    reason = (
        rf"it is $\Gamma(u(x) + u(y))$ for $u(x) = {claim.shown(function)}$, which is the integral of "
        r"$t^{u(x)} t^{u(y)} e^{-t} / t$ over $t > 0$."
    )
    why = "the functions $t^u$ of $t$ are independent for distinct $u$."
    return claim.holds(
        "Mixture", reason, strictness=_for_measures(strictness_by(function, claim.form, region, why))
    )


def _matern(claim: PsdClaim, part: Atom) -> Fact | None:
    order, squared = part.args[0], part.args[1] ** 2
    if sides(order) or not (inner := claim.negative(squared)):
        return None
    reason = (
        r"the Matérn function of $\sqrt{@0}$ is a mixture of the PSD kernels $\exp(-@0 / (4t))$, with the "
        r"weights $t^{\nu - 1} e^{-t} / \Gamma(\nu)$ for $t > 0$."
    )
    strictness = strictness_from(claim, inner, GAUSSIANS)
    return claim.holds("Schoenberg's theorem", reason, inner, strictness=strictness)


def _is_lesser_of_two(form: Form, region: FeasibleSet) -> bool:
    """Whether the form is min(u(x), u(y))."""
    function = on_diagonal(form, region)
    return is_identical(form, apply("min", (function, swapped(function, region)), region)).proved


def _mixture(claim: PsdClaim, part: Atom) -> Fact | None:
    """That the sum or integral converges has been checked with the rest of the formula's values."""
    summand, first, last, index = part.args
    region, name = claim.region, index.atoms[0].name
    is_endless = last == normal(INFINITY) or first == normal(MINUS_INFINITY)
    is_cut = bool(sides(last))
    if sides(first) or (is_cut and not _is_lesser_of_two(last, region)):
        return None
    if not (is_endless or claim.given.nonnegative(last - first, region)):
        return None
    axis = index_axis(part.name, first, last, region)
    inner = claim.psd(summand, region.with_axis(name, axis if part.name == "sum" else interior(axis)))
    if not inner:
        return None
    reason = (
        f"$@0$ is PSD for each ${claim.shown(index)}$, and the {part.name} runs upward and "
        f"converges absolutely. So $c^T K c$ is the {part.name} of numbers $\\ge 0$."
    )
    if is_cut:
        reason += (
            f" Its end is the lesser of $u(x) = {claim.shown(on_diagonal(last, region))}$ and $u(y)$, which "
            "multiplies each term by $g(x) g(y)$, for a step $g$."
        )
    # The end may name a coordinate that the terms do not, and need not tell its values apart.
    strictness, has_terms = None, SideConditions()
    if inner.is_strict_on(claim.form) and (is_endless or has_terms.positive(last - first, region)):
        strictness = Argument(f"each $@0$ is so, and the {part.name} is not empty.", [inner], (), has_terms)
    return claim.holds("Mixture", reason, inner, strictness=strictness)


_RULES = {"pow": _general_power, "zero": _indicator, "log": _log_of_divisor, "gamma": _gamma}
_RULES |= {"matern_profile": _matern} | dict.fromkeys(BOUND, _mixture)
