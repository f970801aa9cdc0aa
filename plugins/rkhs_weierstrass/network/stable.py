"""A network whose neurons do not have to cancel: N = c + Σ Im P(xⱼ + iπ/w)·σ(w(x − xⱼ))/2π, for xⱼ = j/2w.

Smoothing by the sigmoid's bump multiplies a wave of frequency ξ by (πξ/w)/sinh(πξ/w). Taking the imaginary
part of P at the height π/w multiplies it by sinh(πξ/w), which undoes that. The sum is the trapezoid rule
for the smoothing, and has converged at a spacing of 1/2w.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import Step
from rkhs_studio.formula import tex
from rkhs_studio.numerics import ChebyshevSeries, chebyshev_points, sup_norm
from rkhs_studio.progress import Progress
from rkhs_weierstrass.network.construction import ROUNDING, Construction, Part
from rkhs_weierstrass.neurons.activations import Activation
from rkhs_weierstrass.neurons.model import Network, measure
from rkhs_weierstrass.target import EPS, Target

#: Neurons reach this many of their widths beyond the interval.
_MARGIN = 45
_SHARPNESSES = 2.0 ** np.arange(1, 11.1, 0.5)
_SAMPLED_DEGREE = 8192
_MAX_DEGREE = 1500


@cached(8)
def _expansion(target: Target) -> tuple[Vector, Vector]:
    """The Chebyshev coefficients of f, and a high and a low estimate of the error of each partial sum."""
    series = ChebyshevSeries.interpolating(target, _SAMPLED_DEGREE, target.low, target.high)
    coefficients = np.where(abs(series.coefficients) > EPS * target.size / 8, series.coefficients, 0)
    # The sum of the rest bounds the error, and their norm is about the least that it can be.
    rest = abs(coefficients[:0:-1]) / (target.size or 1)
    sums, norms = np.cumsum(rest)[::-1], np.sqrt(np.cumsum(rest**2))[::-1]
    return coefficients[: _MAX_DEGREE + 1], np.array([sums, norms])[:, : _MAX_DEGREE + 1] * target.size


def _amplified(coefficients: Vector, activation: Activation, sharpness: float) -> Vector:
    """For each degree, the error from how Tₖ grows off the interval, where the outer neurons sample it."""
    places = np.array([0, 1 + _MARGIN / sharpness]) + 1j * np.pi / sharpness
    growth = np.exp(np.minimum(np.arccosh(places).real[:, None] * np.arange(len(coefficients)), 400))
    # An outer sigmoid faces away and is tiny on the interval. An outer tanh is ±1, and must cancel.
    outer = math.exp(-_MARGIN) if activation.kind == "sigmoid" else EPS
    return np.cumsum(abs(coefficients) * (EPS * growth[0] + outer * growth[1]))


def _network(
    target: Target, activation: Activation, polynomial: ChebyshevSeries, sharpness: float
) -> Network:
    last = math.floor(2 * (sharpness + _MARGIN))
    centers = np.arange(-last, last + 1) / (2 * sharpness)
    heights = np.polynomial.chebyshev.chebval(centers + 1j * np.pi / sharpness, polynomial.coefficients)
    # σ(z) = 1 − σ(−z) lets the left half face left, and σ(z) = (1 + tanh(z/2))/2.
    ways = np.where(centers < 0, -1, 1) * (1 if activation.kind == "sigmoid" else 0.5)
    beta = ways * sharpness / (target.length / 2)
    gamma = -ways * sharpness * centers - beta * target.middle
    network = Network(activation, ways * heights.imag / (2 * np.pi), beta, gamma)
    points = chebyshev_points(33, target.low, target.high)
    return replace(network, offset=float(np.median(polynomial(points) - network(points))))


class _Plan(NamedTuple):
    """A sharpness, the degree that suits it, and a high and a low estimate of the error that they give."""

    sharpness: float
    degree: int
    expected: float
    least: float


def _plan(target: Target, activation: Activation, epsilon: float, sharpness: float) -> _Plan:
    coefficients, (most, least) = _expansion(target)
    expected = most + _amplified(coefficients, activation, sharpness)
    is_enough = expected <= epsilon / 2
    degree = int(is_enough.argmax() if is_enough.any() else expected.argmin())
    return _Plan(sharpness, degree, float(expected[degree]), float(least[degree]))


def stable_networks(
    target: Target, activation: Activation, epsilon: float, progress: Progress
) -> Iterator[Construction]:
    """Raises the sharpness w until the polynomial that ε needs can be reproduced."""
    plans = [_plan(target, activation, epsilon, sharpness) for sharpness in _SHARPNESSES.tolist()]
    # Soon after the first plan that is about as good as any, more neurons only add rounding.
    best = min(plan.expected for plan in plans)
    good = max(1.05 * best, best + EPS * target.size, epsilon / 2)
    first_good = next(index for index, plan in enumerate(plans) if plan.expected <= good)
    tried = [plan for plan in plans[:first_good] if plan.least <= epsilon and plan.expected <= 8 * epsilon]
    tried += plans[first_good : first_good + 3]
    for index, plan in enumerate(tried):
        progress.update(index / len(tried), "Raising the sharpness")
        polynomial = ChebyshevSeries(_expansion(target)[0][: plan.degree + 1], target.low, target.high)
        yield _constructed(target, activation, epsilon, polynomial, plan.sharpness)


def _constructed(
    target: Target, activation: Activation, epsilon: float, polynomial: ChebyshevSeries, sharpness: float
) -> Construction:
    degree = len(polynomial.coefficients) - 1
    network = _network(target, activation, polynomial, sharpness)
    network = network.without_idle(target.low, target.high, tolerance=epsilon / 20)
    points = chebyshev_points(6 * degree + 2, target.low, target.high)
    measured = measure(target, network, points)
    miss = sup_norm(lambda x: target(x) - polynomial(x), np.union1d(target.grid, points))[0]
    imitation = float(abs(target(measured.grid) - measured.residuals - polynomial(measured.grid)).max())
    budget = [
        Part(f"polynomial of degree {degree}", epsilon / 2, miss),
        Part("neurons", epsilon / 4, imitation),
        Part("rounding", epsilon / 4, measured.rounding),
    ]
    series = f"$P$ is the Chebyshev series of $f$, cut after degree {degree}."
    steps = [
        Step("Polynomial", series, rf"\max|f - P| = {tex(miss)}"),
        Step(
            "Neurons",
            f"{len(network)} neurons of sharpness $w = {tex(sharpness)}$ take their weights from $P$. "
            "Any large weights belong to neurons beyond the ends, which are nearly level on the interval.",
            r"\alpha_j = \frac{\mathrm{Im}\, P(x_j + i\pi/w)}{2\pi}",
        ),
        Step("Sum", "They reproduce the polynomial.", rf"\max|P - N| = {tex(imitation)}"),
    ]
    obstacle = "f needs a polynomial of higher degree than this method's neurons can reproduce"
    return Construction("stable", measured, budget, steps, ROUNDING if measured.is_rounding else obstacle)
