"""Bₙf(x) = Σ f(k/n) C(n,k) xᵏ(1−x)ⁿ⁻ᵏ, for degrees into the millions."""

import math
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Floats, Indices, Vector
from rkhs_studio.caches import cached
from rkhs_studio.numerics import ChebyshevSeries, chebyshev_points, sup_norm
from rkhs_studio.tolerances import TINY
from rkhs_weierstrass.target import EPS, Target

MAX_DEGREE = 1_000_000
#: A normal distribution holds less than 1e-17 beyond this many standard deviations.
_REACH = 8.7
#: For the skewed distributions near the ends.
_SPARE = 25
_POINTS_IN_BLOCK = 40


def likely_counts(degree: int, first_share: float, last_share: float) -> Indices:
    """The k whose binomial weight matters, for any probability between the two shares."""

    def reach(share: float) -> float:
        return _REACH * math.sqrt(degree * share * (1 - share)) + _SPARE

    first = max(0, math.floor(degree * first_share - reach(first_share)))
    last = min(degree, math.ceil(degree * last_share + reach(last_share)))
    return np.arange(first, last + 1)


def binomial_weights(degree: int, share: float, counts: Indices) -> Vector:
    """P(X = k) for X ~ Binomial(degree, share), on a run of counts that holds all the likely ones.

    Multiplying ratios outward from the mode never overflows, where C(n,k) does from n = 1030.
    """
    mode = min(math.floor((degree + 1) * share), degree)
    above, below = counts[mode - counts[0] + 1 :], counts[: mode - counts[0]][::-1]
    rising = np.cumprod((degree - above + 1) * share / (above * (1 - share)))
    falling = np.cumprod((below + 1) * (1 - share) / ((degree - below) * share))
    weights = np.concatenate([falling[::-1], [1.0], rising])
    return np.asarray(weights / weights.sum())


def basis_function(degree: int, count: int) -> tuple[Vector, Vector]:
    """Shares that resolve the bump C(n,k) xᵏ(1−x)ⁿ⁻ᵏ, and its heights there."""
    angle = math.asin(math.sqrt(count / degree))
    reach = 2.5 / math.sqrt(degree)
    shares = np.sin(np.linspace(max(angle - reach, 0), min(angle + reach, math.pi / 2), 41)) ** 2
    return shares, basis_values(degree, count, shares)


def basis_values(degree: int, count: int, shares: Vector) -> Vector:
    """C(n,k) xᵏ(1−x)ⁿ⁻ᵏ, closely enough to draw."""
    log_choices = math.lgamma(degree + 1) - math.lgamma(count + 1) - math.lgamma(degree - count + 1)
    log_share, log_rest = np.log(np.maximum([shares, 1 - shares], TINY))
    return np.asarray(np.exp(log_choices + count * log_share + (degree - count) * log_rest))


def _expectations(samples: Vector, shares: Vector) -> Vector:
    """E samples[X] for X ~ Binomial(n, share), for a block of rising shares strictly between 0 and 1.

    Each distribution is the middle one tilted by rᵏ, where r is the ratio of their odds. Writing
    k = i·width + j makes the sum over j one matrix product for the whole block.
    """
    degree, middle = len(samples) - 1, float(shares[len(shares) // 2])
    counts = likely_counts(degree, shares[0], shares[-1])
    width = math.isqrt(len(counts)) + 1
    terms = np.zeros((2, width * width))
    terms[0, : len(counts)] = binomial_weights(degree, middle, counts)
    terms[1, : len(counts)] = terms[0, : len(counts)] * samples[counts[0] : counts[-1] + 1]

    odds = shares / (1 - shares) * ((1 - middle) / middle)
    fine = np.vander(odds, width, increasing=True)
    coarse = odds[:, None] ** (counts[0] + width * np.arange(width) - round(degree * middle))
    total, weighted = ((terms.reshape(2, width, width) @ fine.T) * coarse.T).sum(axis=1)
    return np.asarray(weighted / total)


def bernstein_series(samples: Vector, low: float, high: float) -> ChebyshevSeries:
    """The Bernstein polynomial with these values at k/n, in the Chebyshev basis.

    In the angle arccos(1−2x) each basis function is a bump of width 1/√n, so the Chebyshev coefficients
    fall like exp(−j²/2n). About 9√n of them give the polynomial to float precision, whatever f is.
    """
    degree = len(samples) - 1
    needed = min(degree, math.ceil(_REACH * math.sqrt(degree)) + 8)
    shares = np.sin(np.pi / 2 * np.arange(1, needed) / needed) ** 2
    blocks = np.array_split(shares, math.ceil(len(shares) / _POINTS_IN_BLOCK)) if len(shares) else []
    values = np.concatenate([samples[:1], *(_expectations(samples, block) for block in blocks), samples[-1:]])
    coefficients = ChebyshevSeries.interpolating(lambda _: values, needed, low, high).coefficients
    significant = np.flatnonzero(abs(coefficients) > EPS * abs(values).max())
    return ChebyshevSeries(coefficients[: significant.max(initial=0) + 1], low, high)


class BernsteinPolynomial:
    """`samples` holds f at the n+1 nodes, and `residuals` holds f − Bₙf on a `grid` that resolves both."""

    def __init__(self, target: Target, degree: int) -> None:
        self.target, self.degree = target, degree
        self.samples = target(target.place(np.arange(degree + 1) / degree))
        self.series = bernstein_series(self.samples, target.low, target.high)
        points = chebyshev_points(3 * len(self.series.coefficients) + 2, target.low, target.high)
        self.grid = np.union1d(target.grid, points)
        self.residuals = self.residual(self.grid)

    def residual(self, x: Floats) -> Floats:
        return self.target(x) - self.series(x)

    @property
    def error(self) -> float:
        return self._worst[0]

    @property
    def worst_place(self) -> float:
        return self._worst[1]

    @cached_property
    def _worst(self) -> tuple[float, float]:
        return sup_norm(self.residual, self.grid, self.residuals, most=30, rounds=4)


bernstein = cached(4)(BernsteinPolynomial)


@cached(4096)
def bernstein_error(target: Target, degree: int) -> float:
    return bernstein(target, degree).error


@cached(4096)
def sampled_error(target: Target, degree: int) -> float:
    """The largest error on the grid: a little less than the true one, and much quicker to find."""
    return float(abs(bernstein(target, degree).residuals).max())
