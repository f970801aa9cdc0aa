"""Quotients of hyperbolic functions, read as products over their zeros and poles on the imaginary axis."""

from dataclasses import dataclass
from itertools import permutations

from rkhs_studio.calculus.algebra.factoring import factors, is_identical, together
from rkhs_studio.calculus.algebra.form import (
    FORM_ONE,
    FORM_PI,
    FORM_ZERO,
    HALF,
    Form,
    Monomial,
    Rational,
    exponent_of,
    term,
    variable,
)
from rkhs_studio.calculus.algebra.functions import apply, power
from rkhs_studio.calculus.algebra.polynomial import collected
from rkhs_studio.calculus.algebra.profiles import T
from rkhs_studio.calculus.algebra.region import FeasibleSet
from rkhs_studio.calculus.algebra.signs import is_nonnegative, is_positive

_OVER_T = term([(variable(T).atoms[0], -1)])
_MAX_TERMS = 3


@dataclass(frozen=True)
class _Factor:
    """scale · exp(drift·T) · T^order · Π (1 + T²/z²), where z runs through progressions (first, step)."""

    scale: Form
    drift: Form
    order: int
    zeros: tuple[tuple[Form, Form], ...]


def has_interlaced_zeros(form: Form, region: FeasibleSet) -> bool:
    """Whether the form is c·exp(−aT)·T⁻ᵇ·Π (1 + T²/z²)ⁿ / Π (1 + T²/p²)ᵐ, with a, b, c ≥ 0, and with a pole
    p ≤ z of its own for each zero z. It is then a completely monotone function of T²."""
    outside, top = together(form)
    number, monomial, sums = factors(top) if top else (0, (), ())
    single = [*outside, *monomial]
    pieces: list[tuple[Form, Rational]] = [
        *sums,
        *((a.args[0], p) for a, p in single if _is_sum(a.name, a.variables)),
    ]
    rest = term([(a, p) for a, p in single if not _is_sum(a.name, a.variables)], number)
    if len(terms := collected(rest, {T})) != 1:
        return False
    ((moving, scale),) = terms.items()
    order = dict(moving).get(variable(T).atoms[0], 0)
    drift = _rate(tuple(factor for factor in moving if factor[0].name != T))
    zeros: list[tuple[Form, Form, Rational]] = []
    for piece, count in pieces:
        if drift is None or not (factor := _as_factor(piece, region)):
            return False
        scale *= power(factor.scale, count, region)
        drift, order = drift + factor.drift * count, order + factor.order * count
        zeros += [(first, step, count) for first, step in factor.zeros]
    if drift is None or order > 0:
        return False
    return all(is_nonnegative(part, region).proved for part in (scale, -drift)) and _are_paired(zeros, region)


def _is_sum(name: str, variables: frozenset[str]) -> bool:
    return name == "base" and T in variables


def _rate(monomial: Monomial) -> Form | None:
    """a, if the monomial is exp(aT)."""
    rate = exponent_of(monomial) * _OVER_T
    return rate if all(part.name == "exp" for part, _ in monomial) and T not in rate.variables else None


def _as_factor(form: Form, region: FeasibleSet) -> _Factor | None:
    """A multiple of exp(cT) times sinh(aT), or times cosh(aT) + γ with |γ| < 1."""
    terms = collected(form, {T})
    weights = {rate: weight for monomial, weight in terms.items() if (rate := _rate(monomial)) is not None}
    if len(weights) != len(terms) or len(terms) > _MAX_TERMS:
        return None
    for low, high in permutations(weights, 2):
        a, drift = (high - low) * HALF, (high + low) * HALF
        if not (weights.keys() <= {low, high, drift} and is_positive(a, region).proved):
            continue
        unit, scale = power(a, -1, region), weights[high] * 2
        if len(terms) == 2 and is_identical(weights[low], -weights[high]).proved:
            return _Factor(scale * a, drift, 1, ((FORM_PI * unit, FORM_PI * unit),))
        if not is_identical(weights[low], weights[high]).proved:
            return None
        shift = weights.get(drift, FORM_ZERO) * power(scale, -1, region)
        if not shift:
            return _Factor(scale, drift, 0, ((FORM_PI * unit * HALF, FORM_PI * unit),))
        if is_positive(FORM_ONE - shift**2, region).proved:
            angle, step = apply("acos", (-shift,), region) * unit, FORM_PI * unit * 2
            return _Factor(scale * (shift + 1), drift, 0, ((angle, step), (step - angle, step)))
    return None


def _are_paired(progressions: list[tuple[Form, Form, Rational]], region: FeasibleSet) -> bool:
    """A progression of poles serves one of zeros that starts no sooner and has no shorter steps."""
    spare = {i: -count for i, (_, _, count) in enumerate(progressions) if count < 0}
    for first, step, count in progressions:
        for i in spare:
            gaps = first - progressions[i][0], step - progressions[i][1]
            if count > 0 and all(is_nonnegative(gap, region).proved for gap in gaps):
                used = min(count, spare[i])
                count, spare[i] = count - used, spare[i] - used
        if count > 0:
            return False
    return True
