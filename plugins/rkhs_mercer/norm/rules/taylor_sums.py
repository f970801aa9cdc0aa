"""Σcₙ²/aₙ for the Taylor coefficients of a function and a kernel, in balls at flint's precision."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
from flint import acb, arb, ctx

from rkhs_mercer.decay import trend_of
from rkhs_mercer.membership import Quantity
from rkhs_mercer.norm.rules.exact import X
from rkhs_studio.caches import cached
from rkhs_studio.calculus import (
    SECOND,
    Atom,
    Form,
    Intractable,
    Rational,
    SingularPoint,
    attempt,
    ball_of,
    growth_bound,
    is_entire,
    normal,
    spend,
    to_tree,
    without_sinc,
)
from rkhs_studio.formula import balls, taylor, working_precision
from rkhs_studio.numerics import complex_value, disc_bound
from rkhs_studio.tolerances import BELOW_ROUNDING, CONVERGED, NOISE

_LENGTHS = (32, 64, 128, 256, 512, 1024, 2048, 4096)
#: By these factors a disc for Cauchy's estimate exceeds the kernel's.
_MARGINS = (2, 1.3, 1.1, 1.02)
_MOST_SQUARES = 600
_MAX_SHIFT = 20
_ESTIMATED_TERMS = 16_000
_EXTRAPOLATED_TERMS, _COLUMNS = 1500, 16
#: An estimate with a larger relative error is not given.
_USEFUL_ERROR = 0.1
_LIKE_EXP = ("exp", "sin", "cos", "sinc", "besselj", "erf")
#: The center, and then points of the unit circle at which few functions are singular.
_TRIALS = (acb(0), *(acb(0, angle).exp() for angle in (0.3, 1.1, 1.9, 2.7)))


@dataclass(frozen=True)
class Series:
    """A form that is `cleared` over x^`shift`, as log(1 + x)/x is."""

    form: Form
    cleared: Form
    shift: int

    @classmethod
    def of(cls, form: Form) -> Series:
        plain = normal(without_sinc(to_tree(form)))
        if any(part.name == "sinc" for part in form.walk()) and is_entire(plain * X**_MAX_SHIFT):
            form = plain  # Its series is much quicker to find.
        shift = -min([0, *(math.floor(dict(monomial).get(X.atoms[0], 0)) for monomial in form.terms)])
        return cls(form, form * X**shift, shift)

    def coefficients(self, count: int) -> list[arb]:
        """The first ones at 0. Raises `Intractable` unless it is seen to be analytic there."""
        is_composed = any(part.name in ("sinc", "besselj", "besselk") for part in self.cleared.walk())
        spend((count + self.shift) * (count if is_composed else 1))
        series = _taylor(self.cleared, count + self.shift, ctx.prec)
        if series is None or not all(c == 0 for c in series[: self.shift]):
            raise Intractable
        return series[self.shift :]


@cached(16)
def _taylor(form: Form, count: int, _bits: int) -> list[arb] | None:
    return taylor(to_tree(form), "x1", 0, count)


@dataclass(frozen=True)
class Weights:
    """The aₙ. From `regular_from` on, they are at least the positive coefficients of one term of φ. That is
    weight·t^shift times (1 − rate·t)^(−β), or −log(1 − rate·t) for β = 0, or exp(rate·t) without a β."""

    series: Series
    regular_from: int
    weight: Form
    shift: int
    rate: Form
    beta: Fraction | None


def _terms(weights: Weights, series: Series, count: int) -> list[arb]:
    """Where aₙ is 0, so is cₙ."""
    pairs = zip(weights.series.coefficients(count), series.coefficients(count), strict=True)
    return [arb(0) if a == 0 else c * c / a for a, c in pairs]


def _with_tail(weights: Weights, series: Series, tails: dict[int, arb]) -> arb:
    """From bounds on the sum beyond so many terms. It is NaN if none of them is small."""
    size = sum(_terms(weights, series, _LENGTHS[0] + weights.regular_from), arb(0))
    for count, tail in tails.items():
        if count > weights.regular_from and tail < BELOW_ROUNDING * size:
            return sum(_terms(weights, series, count), arb(0).union(tail))
    return arb.nan()


def _geometric(first: arb, ratio: arb) -> arb:
    return first / (1 - ratio) if ratio < 1 else arb.nan()


def sum_in_disc(weights: Weights, series: Series) -> arb | None:
    """None unless f is shown to be analytic on a disc beyond the kernel's, where |cₙ| ≤ M/ρⁿ."""
    rate, beta = ball_of(weights.rate), balls.to_ball(weights.beta)
    for margin in _MARGINS:
        spend(_MOST_SQUARES)
        radius = margin / rate.sqrt()
        if (
            bound := disc_bound(to_tree(series.cleared), radius, _MOST_SQUARES) / radius**series.shift
        ).is_finite():
            break
    else:
        return None
    tails = {}
    for count in _LENGTHS:
        n = arb(count - weights.shift)
        least = ball_of(weights.weight) * rate**n * ((n + beta).lgamma() - (n + 1).lgamma()).exp()
        least /= beta.gamma() if weights.beta else 1
        tails[count] = _geometric(
            bound**2 / radius ** (2 * count) / least, ((n + 1) / (n + beta)).max(1) / arb(margin) ** 2
        )
    return _with_tail(weights, series, tails)


def entire_sum(weights: Weights, series: Series) -> arb | None:
    """None unless |f(z)| ≤ A·exp(B|z| + C|z|²) with 2C < s. Then take |z|² = n/s, and n! ≤ e·√n·(n/e)ⁿ."""
    s, (a, b, c) = ball_of(weights.rate), growth_bound(series.cleared)
    if not (gap := 1 - 2 * c / s) > 0:
        return None
    tails = {}
    for n in map(arb, _LENGTHS):
        first = a * a * s**weights.shift / ball_of(weights.weight) * (s / n) ** series.shift
        first *= n.sqrt() * (1 - n * gap + 2 * b * (n / s).sqrt()).exp()
        tails[int(n.unique_fmpz())] = _geometric(first, (1 / (2 * n) - gap + b / (n * s).sqrt()).exp())
    return _with_tail(weights, series, tails)


def _may_start_late(weights: Weights, form: Form, count: int) -> bool:
    """Whether a part such as x²⁰⁰⁰, sin(3000x) or sin(x²⁰⁰)⁹ may have its weight beyond so many terms."""
    degree = count / 4
    # Under exp(s·xy), the power n has its weight on the circle |z|² = n/s.
    radius = ((degree if weights.beta is None else 1) / ball_of(weights.rate)).sqrt()
    return _apparent_degree(form, radius) > degree


def _apparent_degree(form: Form, radius: arb) -> float:
    """Roughly, the highest power of z that a term resembles on a circle. For exp(u), that is |z·u′|."""

    def of_atom(part: Atom) -> float:
        if not part.args:
            return 1
        degree = _apparent_degree(part.args[-1], radius)
        if part.name not in _LIKE_EXP:
            return degree
        inner = to_tree(part.args[-1])
        start, *others = (complex_value(inner, radius * z) for z in _TRIALS)
        return degree * max([1, *(float(abs(one - start)) for one in others if (one - start).is_finite())])

    terms = ([(part, p) for part, p in monomial if part.variables] for monomial in form.terms)
    return max((sum(of_atom(part) * _multiplicity(part, p) for part, p in term) for term in terms), default=0)


def _multiplicity(part: Atom, power: Rational) -> float:
    """A root of 1 − zⁿ still has the power n in its series, while a root of exp(u) has a slower u."""
    return max(abs(float(power)), part.name != "exp")


def estimated_sum(weights: Weights, series: Series) -> Quantity | None:
    """For terms that fall geometrically, but too slowly for an enclosure."""
    count = _LENGTHS[-2] if weights.beta is None else _ESTIMATED_TERMS
    if _may_start_late(weights, series.form, count):
        return None
    balls_of_terms = attempt(SECOND, lambda: _terms(weights, series, count)) or []
    terms = np.array([float(one) for one in balls_of_terms])
    if not np.isfinite(terms).all():
        return None
    value, trend = float(terms.sum()), trend_of(terms)  # Its tail is NaN unless it converges.
    error = 2 * trend.tail + NOISE * value + float(sum(one.rad() for one in balls_of_terms))
    return Quantity(value + trend.tail, error) if error <= _USEFUL_ERROR * value else None


def _remainder_orders(points: list[SingularPoint], beta: Fraction) -> dict[Fraction, int]:
    """For each power of 1/N in what a cutoff at N leaves out, the highest power of log N beside it."""
    logs: dict[Fraction, int] = {}
    for point in points:
        # A whole power shows in the coefficients only through its logarithms, and loses one of them.
        orders = [(p, k - (p >= 0 and p.denominator == 1)) for p, k in point.orders]
        for (p, k), (q, m), step in product(orders, orders, range(_COLUMNS)):
            if min(k, m) >= 0 and (exponent := p + q + beta + step) > 0:
                logs[exponent] = max(logs.get(exponent, 0), k + m)
    return logs


def extrapolated_sum(
    weights: Weights, beta: Fraction, series: Series, points: list[SingularPoint], beyond: list[SingularPoint]
) -> Quantity | None:
    """An estimate, for singular `points` on the circle. The terms of those `beyond` it must die out in time.

    A smooth cutoff at N removes the oscillating products of two points' terms. What it leaves out is a
    series in powers of N and log N, with exponents that the orders give. Least squares removes that.
    """
    from scipy.special import erfc

    near = _MARGINS[-1] / ball_of(weights.rate).sqrt()
    if any(abs(one.root.place) < near for one in beyond):
        return None
    if _may_start_late(weights, series.form, _EXTRAPOLATED_TERMS):
        return None
    with working_precision(256):
        enclosures = _terms(weights, series, _EXTRAPOLATED_TERMS)
    if not sum(one.rad() for one in enclosures) < BELOW_ROUNDING * sum(enclosures):
        enclosures = _terms(weights, series, _EXTRAPOLATED_TERMS)
    terms = np.array([float(one) for one in enclosures])
    if not np.isfinite(terms).all():
        return None
    cutoffs = np.geomspace(len(terms) / 6, len(terms), 40)
    sums = erfc(12 * (np.arange(len(terms)) / cutoffs[:, None] - 0.5)) / 2 @ terms
    logs, scaled = _remainder_orders(points, beta), cutoffs / cutoffs[0]
    columns = [scaled ** -float(p) * np.log(scaled) ** k for p in sorted(logs) for k in range(logs[p] + 1)]
    designs = (np.transpose([scaled**0, *columns[: n + 1]]) for n in range(_COLUMNS))
    fits = [np.linalg.lstsq(design, sums)[0][0] for design in designs] if columns else sums
    spreads = [np.ptp(fits[i : i + 4]) for i in range(len(fits) - 3)]
    value = float(fits[int(np.argmin(spreads)) + 2])
    error = 3 * float(min(spreads)) + CONVERGED * value / min(1, 10 * float(min(logs, default=1)))
    error += float(sum(one.rad() for one in enclosures))
    return Quantity(value, error) if error <= _USEFUL_ERROR * value else None
