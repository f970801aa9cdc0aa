"""The proof at one point x: the distribution of X/n, and the error split at distance δ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rkhs_studio.arrays import Indices, Vector
from rkhs_studio.tolerances import NOISE
from rkhs_weierstrass.bernstein.modulus import far_bound, omega
from rkhs_weierstrass.bernstein_polynomial import BernsteinPolynomial, binomial_weights, likely_counts
from rkhs_weierstrass.target import Target


@dataclass(frozen=True, eq=False)
class Probe:
    """The arrays have one entry for each k whose probability matters. `delta` is in the units of x."""

    x: float
    share: float
    delta: float
    counts: Indices
    nodes: Vector
    probabilities: Vector
    samples: Vector
    #: |f(node) − f(x)| times the node's probability.
    terms: Vector
    is_near: NDArray[np.bool_]
    near_bound: float
    far_bound: float

    @property
    def mean(self) -> float:
        """Bₙf(x)."""
        return float(self.probabilities @ self.samples)

    @property
    def deviation(self) -> float:
        """The standard deviation of f(X/n)."""
        return float(np.sqrt(self.probabilities @ (self.samples - self.mean) ** 2))

    @property
    def near(self) -> float:
        return float(self.terms[self.is_near].sum())

    @property
    def far(self) -> float:
        return float(self.terms[~self.is_near].sum())


def probe_at(target: Target, polynomial: BernsteinPolynomial, x: float, delta: float) -> Probe:
    degree, window = polynomial.degree, delta / target.length
    share = min((x - target.low) / target.length, 1.0)
    counts = likely_counts(degree, share, share)
    probabilities, samples = binomial_weights(degree, share, counts), polynomial.samples[counts]
    return Probe(
        x,
        share,
        delta,
        counts,
        target.place(counts / degree),
        probabilities,
        samples,
        terms=abs(samples - target([x])) * probabilities,
        # A node at exactly δ is far, however its distance rounds.
        is_near=abs(counts / degree - share) < window * (1 - NOISE),
        near_bound=omega(target, window),
        far_bound=float(far_bound(target.size, degree, window)),
    )


def running_means(polynomial: BernsteinPolynomial, share: float, draws: int, seed: int) -> Vector:
    """The mean of f(X/n) after each of the draws of X ~ Binomial(n, share)."""
    counts = np.random.default_rng(seed).binomial(polynomial.degree, share, draws)
    return np.asarray(np.cumsum(polynomial.samples[counts]) / np.arange(1, draws + 1))
