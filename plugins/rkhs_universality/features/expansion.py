"""The Gaussian kernel as a sum of products of features, and what is left when the sum is cut off."""

import math
from functools import reduce

import numpy as np
from flint import arb

from rkhs_studio.arrays import Floats, Matrix, Vector
from rkhs_studio.formula import (
    ONE,
    ZERO,
    Box,
    Domain,
    FiniteSet,
    Point,
    balls,
    number,
    point_balls,
    working_precision,
)
from rkhs_universality.indices import Index, factorial

_BITS = 256


def feature_values(index: Index, sigma: float, points: Matrix) -> Vector:
    """φ_α(x) = exp(−‖x‖²/2σ²) x^α / (σ^|α| √α!), by its logarithm, since the parts can overflow."""
    scaled, used = points / sigma, np.flatnonzero(index)
    powers = np.array(index)[used]
    with np.errstate(divide="ignore"):
        size = np.log(abs(scaled[:, used])) @ powers - np.square(scaled).sum(axis=1) / 2
    return np.asarray(
        (np.sign(scaled[:, used]) ** powers).prod(axis=1) * np.exp(size - math.log(factorial(index)) / 2)
    )


def truncated_kernel(degree: int, x: Floats, y: Floats) -> Floats:
    """Σ φ_α(x) φ_α(y) over |α| ≤ degree, for places on a line through 0, in units of σ."""
    return _terms(range(degree + 1), x, y)


def remainder(degree: int, x: Floats, y: Floats) -> Floats:
    """The kernel minus that. Where the two nearly cancel it is summed from the terms that were left out."""
    difference = np.exp(-np.square(x - y) / 2) - truncated_kernel(degree, x, y)
    if abs(x * y).max() > degree / 2 + 1:
        return np.asarray(difference)
    return _terms(range(degree + 1, degree + 31), x, y)


def _terms(orders: range, x: Floats, y: Floats) -> Floats:
    product, total = x * y, np.zeros(np.broadcast_shapes(x.shape, y.shape))
    size, damping = np.log(np.maximum(abs(product), np.finfo(float).tiny)), (x * x + y * y) / 2
    for order in orders:
        term = np.exp(order * size - damping - math.lgamma(order + 1))
        total += term * np.sign(product) if order % 2 else term
    return total


def farthest_point(domain: Domain) -> Point:
    """The point of a compact domain that is farthest from 0."""
    if isinstance(domain, FiniteSet):
        return domain.exact[np.hypot.reduce(domain.points, axis=1, initial=0).argmax()]
    if isinstance(domain, Box):
        return tuple(axis.start if -axis.low > axis.high else axis.stop for axis in domain.axes)
    return (ONE, *[ZERO] * (domain.dimension - 1))


def largest_mean(domain: Domain, sigma: float) -> arb:
    """max ‖x‖²/σ² on a compact domain. Floats may not tell which point has it."""
    with working_precision(_BITS):
        largest = arb(1)
        if isinstance(domain, FiniteSet):
            largest = reduce(arb.max, np.square(point_balls(domain.exact)).sum(axis=1))
        elif isinstance(domain, Box):
            ends = point_balls([(axis.start, axis.stop) for axis in domain.axes])
            largest = sum((abs(start).max(abs(stop)) ** 2 for start, stop in ends), arb(0))
        return largest / balls.ball(number(sigma)) ** 2


def truncation_errors(mean: arb, degrees: range) -> list[arb]:
    """max |k − k_n| for each degree n.

    The remainder is a PSD kernel, so it is largest on the diagonal. There it is the chance that a Poisson
    variable of mean ‖x‖²/σ² exceeds n, which grows with the mean.
    """
    with working_precision(_BITS):
        return [mean.gamma_lower(arb(degree + 1), regularized=1) for degree in degrees]
