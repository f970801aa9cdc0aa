"""Whether a function of T > 0 is completely monotone: a mixture of exp(−tT) over t ≥ 0, by Bernstein."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from rkhs_studio.calculus.algebra.defined import is_smooth
from rkhs_studio.calculus.algebra.display import shown
from rkhs_studio.calculus.algebra.factoring import least_powers
from rkhs_studio.calculus.algebra.form import (
    FORM_ONE,
    FORM_ZERO,
    HALF,
    Atom,
    Form,
    Monomial,
    Rational,
    applied,
    exponent_of,
    term,
    total,
    variable,
)
from rkhs_studio.calculus.algebra.functions import exponential, in_lowest_terms
from rkhs_studio.calculus.algebra.normal import differentiated, substituted
from rkhs_studio.calculus.algebra.polynomial import collected, is_polynomial, powers_of
from rkhs_studio.calculus.algebra.profiles import HALF_LINE, T
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior
from rkhs_studio.calculus.algebra.signs import is_nonnegative, is_positive
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable, metered, spend
from rkhs_studio.calculus.hyperbolic import has_interlaced_zeros
from rkhs_studio.calculus.limits import limit_at
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.tolerances import DISTINCT

_S = variable(T)
_EFFORT, _MAX_TERMS, _MAX_POLE, _STEPS_OF_A_TERM = 4, 24, 2, 20
#: Each column is a few evenly spaced points, at a scale of its own.
_GRID = np.arange(1, 7)[:, None] * np.geomspace(0.01, 10, 5)
_PRODUCT = (
    r"is made by sums and products of constants $\ge 0$ and of functions $e^{-b(s)}$ and $b(s)^{-a}$, where "
    "$b'$ is completely monotone"
)
_SPECIAL = {
    "gamma": "Euler's integrals for the gamma and beta functions",
    "besselk": r"the integral $K_\nu(z) = \int_0^\infty e^{-z \cosh u} \cosh \nu u \, du$ and its kin",
    "matern_profile": "the integral that makes Matérn's function a mixture of exponentials",
}


@dataclass(frozen=True)
class LaplaceTransform:
    """Why f is completely monotone, as the words that follow its name. With `is_diffuse`, the measure that
    mixes the exponentials is shown to have a density on some interval."""

    reason: str
    is_diffuse: bool = False


def as_laplace_transform(function: Form, constants: FeasibleSet) -> LaplaceTransform | None:
    """None unless the function is proved to be completely monotone, for all values of its constants."""
    if function.variables == {T} and _seems_otherwise(function):  # Saves time only.
        return None
    return _monotone(function, constants.with_axis(T, interior(HALF_LINE)), _EFFORT)


def _seems_otherwise(function: Form) -> bool:
    """Whether floats show a rise, a negative value, or a bend the wrong way."""
    with np.errstate(all="ignore"):
        terms = np.array([raw_values(to_tree(part), {T: _GRID}) + 0 * _GRID for part in function.summands()])
        values, noise = terms.sum(axis=0), DISTINCT * abs(terms).sum(axis=0).max(axis=0)
        return any(bool(((-1) ** n * np.diff(values, n, axis=0) < -noise).any()) for n in range(4))


@metered(512)
def _monotone(f: Form, region: FeasibleSet, effort: int) -> LaplaceTransform | None:
    if T not in f.variables:
        return LaplaceTransform(r"is a constant $\ge 0$") if is_nonnegative(f, region).proved else None
    if len(f.terms) > _MAX_TERMS or not is_smooth(f, region):
        return None
    spend(_STEPS_OF_A_TERM * len(f.terms))
    for rule in (_by_terms, _by_zeros, _by_mean, _by_slope)[: None if effort else 1]:
        try:
            if transform := rule(f, region, effort):
                return transform
        except Intractable:
            continue
    return None


def _by_terms(f: Form, region: FeasibleSet, effort: int) -> LaplaceTransform | None:
    for form in dict.fromkeys((f, in_lowest_terms(f, region))):
        terms = collected(form, {T}).items()
        if all(is_nonnegative(w, region).proved and _is_product(m, region, effort) for m, w in terms):
            is_diffuse = any(_has_density(m, region) and is_positive(w, region).proved for m, w in terms)
            return LaplaceTransform(_described(form), is_diffuse)
    return None


def _described(form: Form) -> str:
    """What a sum of completely monotone products is made of."""
    moving = [part for part in form.atoms if T in part.variables]
    if used := [text for name, text in _SPECIAL.items() if any(part.name == name for part in moving)]:
        return f"is a mixture of exponentials by {' and '.join(used)}"
    if all(part.name == "exp" and _line(part.args[0]) for part in moving):
        return r"has only terms $a e^{-ts}$ with $a, t \ge 0$"
    return _PRODUCT


def _has_density(monomial: Monomial, region: FeasibleSet) -> bool:
    """The factors are completely monotone, so their measures are convolved, and one density is enough."""
    if gammas := [part.args[0] * -p for part, p in monomial if part.name == "gamma"]:
        return is_positive(total(gammas), region).proved
    if any(part.name == "besselk" for part, _ in monomial):
        return True
    inverses = (_opened(part) for part, p in monomial if p < 0)
    return any((line := _line(form)) and is_positive(line[1], region).proved for form in inverses)


def _opened(part: Atom) -> Form:
    return part.args[0] if part.name == "base" else applied(part.name, *part.args)


def _line(form: Form) -> list[Form] | None:
    """b and a, if the form is b + aT."""
    return powers if is_polynomial(form, {T}) and len(powers := powers_of(form, T)) == 2 else None


def _is_product(monomial: Monomial, region: FeasibleSet, effort: int) -> bool:
    def is_concave(form: Form) -> bool:
        """Whether its derivative is completely monotone."""
        return effort > 0 and _monotone(differentiated(form, T, region), region, effort - 1) is not None

    def is_factor(part: Atom, p: Rational) -> bool:
        inner = _opened(part)
        if p < 0:
            return is_positive(inner, region).proved and (inner == _S or is_concave(inner))
        return part.name == "matern_profile" and p == 1 and _is_matern(part, region)

    rest = _without_bessel(_without_gammas(monomial, region), region)
    exponent = exponent_of(rest)
    return (not exponent or is_concave(-exponent)) and all(is_factor(*f) for f in rest if f[0].name != "exp")


def _is_multiple(form: Form, region: FeasibleSet) -> bool:
    """Whether the form is aT with a > 0."""
    return bool((line := _line(form)) and not line[0] and is_positive(line[1], region).proved)


def _is_matern(part: Atom, region: FeasibleSet) -> bool:
    """Matérn's function of a√T is completely monotone. That of aT is so only for orders up to 1/2."""
    order, z = part.args
    if T in order.variables:
        return False
    if _is_multiple(z, region):
        return is_nonnegative(-order + HALF, region).proved
    return _is_multiple(z**2, region)


def _without_gammas(monomial: Monomial, region: FeasibleSet) -> Monomial:
    """Γ(aT + b)/Γ(aT + c) with a > 0 and c ≥ b is a beta integral. Both arguments are known to be > 0."""
    gammas = sorted((factor for factor in monomial if factor[0].name == "gamma"), key=lambda f: -f[1])
    if [p for _, p in gammas] != [1, -1]:
        return monomial
    above, below = (part.args[0] for part, _ in gammas)
    line, gap = _line(above), below - above
    if not line or T in gap.variables:
        return monomial
    is_beta = is_positive(line[1], region).proved and is_nonnegative(gap, region).proved
    return tuple(factor for factor in monomial if factor not in gammas) if is_beta else monomial


def _without_bessel(monomial: Monomial, region: FeasibleSet) -> Monomial:
    """K_ν(aT) is completely monotone, and so is z^|ν|·K_ν(z) for z = a√T."""
    for part, p in monomial:
        if part.name == "besselk" and p == 1 and (order := part.args[0].rational) is not None:
            z, kept = part.args[1], [factor for factor in monomial if factor[0] is not part]
            if _is_multiple(z, region):
                return tuple(kept)
            if _is_multiple(z**2, region):
                return term([*kept, (_S.atoms[0], -abs(order) * HALF)]).ordered[0][0]
    return monomial


def _by_zeros(f: Form, region: FeasibleSet, _: int) -> LaplaceTransform | None:
    if not any(part.name == "exp" for part in f.walk()):  # Saves time only.
        return None
    if not has_interlaced_zeros(substituted(f, {T: _S**2}, region), region):
        return None
    return LaplaceTransform(
        r"is, by Euler's products for $\sinh$ and $\cosh$, a product of factors $1/(1 + s/p)$ and "
        r"$(1 + s/z)/(1 + s/p)$ with $z \ge p > 0$, perhaps times powers $s^{-a}$ and $e^{-a \sqrt{s}}$"
    )


def _by_mean(f: Form, region: FeasibleSet, effort: int) -> LaplaceTransform | None:
    """If g = Tᵃf has g′ = Tᵃ⁻¹h, then f = g(0)/Tᵃ + ∫₀¹ uᵃ⁻¹h(uT) du. A factor exp(−cT) may stand apart."""
    a = -least_powers(f).get(_S.atoms[0], 0)
    if a <= 0 or a > _MAX_POLE:
        return None
    rates = [(_line(-exponent_of(monomial)) or [FORM_ZERO] * 2)[1].rational for monomial in f.terms]
    rate = max(min(rate or Fraction(0) for rate in rates), Fraction(0))
    bare = f * exponential(_S * rate, region)
    mean = differentiated(bare, T, region) * _S + bare * a
    start = limit_at(bare * term([(_S.atoms[0], a)]), T, FORM_ZERO, 1, region)
    if start is None or not is_nonnegative(start, region).proved:
        return None
    if not (inner := _monotone(mean, region, effort - 1)):
        return None
    weight = "" if a == 1 else f"u^{{{shown(FORM_ONE * (a - 1), region)}}}"
    pole = f" + {shown(term([(_S.atoms[0], -a)]) * start, region, 's')}" if start else ""
    factor = f"${shown(exponential(_S * -rate, region), region, 's')}$ times " if rate else ""
    return LaplaceTransform(
        rf"is {factor}$\int_0^1 {weight} h(us) \, du{pole}$, where $h(s) = {shown(mean, region, 's')}$ "
        f"{inner.reason}",
        is_positive(-differentiated(mean, T, region), region).proved,
    )


def _by_slope(f: Form, region: FeasibleSet, effort: int) -> LaplaceTransform | None:
    if not (inner := _monotone(slope := -differentiated(f, T, region), region, effort - 1)):
        return None
    if not is_nonnegative(f, region).proved:  # It falls, so its limit tells too.
        far = limit_at(f, T, None, 1, region)
        if far is None or not is_nonnegative(far, region).proved:
            return None
    written = shown(min(in_lowest_terms(slope, region), slope, key=lambda form: len(form.terms)), region, "s")
    return replace(inner, reason=rf"is $\ge 0$, and minus its derivative, ${written}$, {inner.reason}")
