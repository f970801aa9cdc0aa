"""A network whose neurons are fixed in advance, so that only the outer weights are left to solve for."""

import math
from collections.abc import Iterator

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.calculus import Step
from rkhs_studio.formula import tex
from rkhs_studio.numerics import chebyshev_points
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import NOISE
from rkhs_weierstrass.best_polynomial import best_polynomial
from rkhs_weierstrass.network.construction import ROUNDING, Construction, Part
from rkhs_weierstrass.network.mesh import chord_knots, digits_wanted, graded_centers
from rkhs_weierstrass.neurons.activations import Activation
from rkhs_weierstrass.neurons.model import Network, measure
from rkhs_weierstrass.neurons.squares import fitted
from rkhs_weierstrass.polyline import bends
from rkhs_weierstrass.target import EPS, Target

MAX_FITTED = 1500
MAX_RELUS = 5000
#: Each attempt's density of neurons, the share of ε that it aims for, and its reach beyond the ends.
_ATTEMPTS = ((0.4, 1, 0.2), (0.7, 1 / 2, 0.3), (1, 1 / 6, 0.6), (1.4, 1 / 20, 0.9))
#: A bend adds about the range of f over the steepness to the error. It is kept this far below the tolerance.
_STEEP, _BEND_MARGIN = 1e6, 100

Attempt = tuple[Network, str]


def fitted_networks(
    target: Target, activation: Activation, epsilon: float, progress: Progress
) -> Iterator[Construction]:
    """Ever larger networks, in each arrangement that may suit the activation."""
    # A mesh that aimed any lower would chase the rounding in f.
    tolerance = max(epsilon, 256 * EPS * target.size)
    for count, (network, how) in enumerate(_attempts(target, activation, tolerance)):
        measured = measure(target, network)
        spare = min(measured.rounding, epsilon / 2)
        budget = [Part("fit", epsilon - spare, measured.seen), Part("rounding", spare, measured.rounding)]
        steps = [
            Step("Neurons", f"{len(network):,} neurons are fixed in advance: {how}."),
            Step("Outer weights", r"$N$ is linear in the $\alpha_i$, so one linear system gives them."),
            Step("Error", "It is measured over the whole interval.", rf"\max|f - N| = {tex(measured.seen)}"),
        ]
        obstacle = ROUNDING if measured.is_rounding else "nothing within the limit on neurons came closer"
        yield Construction("fit", measured, budget, steps, obstacle)
        progress.update(count / (count + 3), "Fitting more neurons")


def _attempts(target: Target, activation: Activation, tolerance: float) -> Iterator[Attempt]:
    yield (
        Network.constant(activation, float(target.values.min() + target.values.max()) / 2),
        "a constant needs none",
    )
    if activation.degree is not None:
        yield from _polynomial(target, activation, activation.degree)
    elif activation.kind == "relu":
        yield from _chords(target, activation, tolerance)
    elif activation.kind != "other":
        yield from _graded(target, activation, tolerance, MAX_FITTED)
    else:  # Nothing is known of it: the cheap arrangements go first.
        yield from _spread(target, activation, tolerance, (4, 8, 16, 32))
        yield from _at_corners(target, activation, tolerance)
        yield from _graded(target, activation, tolerance, 2 * MAX_FITTED // 3)
        yield from _spread(target, activation, tolerance, (64, 128, 256, 512))


def _unweighted(activation: Activation, beta: Vector, gamma: Vector) -> Network:
    return Network(activation, np.zeros(len(beta)), beta, gamma)


def _solved(target: Target, neurons: Network, tolerance: float) -> Network:
    points = neurons.resolving_points(target.low, target.high)
    every = 1 + len(target.grid) // 1000
    points = np.unique(np.concatenate([points, target.grid[::every], target.kinks[:MAX_FITTED]]))
    return fitted(target, neurons, points, tolerance)


def _graded(target: Target, activation: Activation, tolerance: float, most: int) -> Iterator[Attempt]:
    """Steps as steep as their spacing allows: a row of sigmoids leaves a ripple of exp(−2π²/steepness)."""
    for density, share, reach in _ATTEMPTS:
        aim = max(share * tolerance, 32 * EPS * target.size)
        while (centers := graded_centers(target, aim, density, reach, most)) is None:
            aim *= 4
        steepness = math.pi**2 / (digits_wanted(target, aim) + 3)
        scales = {"tanh": (0.5,), "other": (0.5, 1.5)}.get(activation.kind, (1,))
        # Facing outward, the neurons beyond the ends are small on the interval, and do not have to cancel.
        ways = np.where(centers < target.middle, -1, 1)
        for scale in scales:
            beta = ways * scale * steepness / np.gradient(centers)
            network = _solved(target, _unweighted(activation, beta, -beta * centers), aim)
            yield network, "they are closer together and steeper where $f$ bends sharply"


def _chords(target: Target, activation: Activation, tolerance: float) -> Iterator[Attempt]:
    """A sum of ReLUs is a polyline: each weight is a change of slope."""
    for share in (0.9, 0.45, 0.1):
        knots = chord_knots(target, share * tolerance, MAX_RELUS + 1)
        heights = target(knots)
        network = Network(
            activation, bends(knots, heights)[:-1], np.ones(len(knots) - 1), -knots[:-1], heights[0]
        )
        yield network.only(network.alpha != 0), "one at each corner of a polyline through points of $f$"
        if len(knots) > MAX_RELUS:
            return


def _at_corners(target: Target, activation: Activation, tolerance: float) -> Iterator[Attempt]:
    """For an activation with a kink, or one that looks like a ReLU from afar: it bends at each knot."""
    kinks = activation.kinks or (0.0,)
    # With two kinks, a neuron is a ramp from its knot to the next. A steep one hides any curve between.
    steep = max(_STEEP, _BEND_MARGIN * float(np.ptp(target.values)) / tolerance)
    for share, steepness in ((0.5, kinks[-1] - kinks[0] or 1), (0.5, steep), (0.1, steep)):
        knots = chord_knots(target, share * tolerance, MAX_FITTED // 2)
        beta = steepness / np.diff(knots)
        neurons = _unweighted(activation, beta, kinks[0] - beta * knots[:-1])
        network = fitted(target, neurons, neurons.resolving_points(target.low, target.high))
        yield network, "one at each corner of a polyline"


def _spread_neurons(target: Target, activation: Activation, count: int, steepest: float) -> Network:
    """Slopes at even steps, and biases that the golden ratio scatters."""
    beta = np.linspace(-steepest, steepest, count) / (target.length / 2)
    biases = 3 * (np.arange(1, count + 1) * (math.sqrt(5) - 1) / 2 % 1 - 0.5)
    return _unweighted(activation, beta, biases - beta * target.middle)


def _spread(
    target: Target, activation: Activation, tolerance: float, counts: tuple[int, ...]
) -> Iterator[Attempt]:
    """For an activation such as sin or exp, which has no one place where it turns."""
    for count in counts:
        for steepest in (math.sqrt(count), count / 2):
            network = _solved(target, _spread_neurons(target, activation, count, steepest), tolerance)
            yield network, "their slopes are evenly spread"


def _polynomial(target: Target, activation: Activation, degree: int) -> Iterator[Attempt]:
    """These networks are the polynomials of the activation's degree, so the best polynomial is the best."""
    if not degree:
        return
    polynomial = best_polynomial(target, degree).polynomial
    points = chebyshev_points(4 * degree + 4, target.low, target.high)
    beta = np.full(degree, 2 / target.length)
    shifts = _unweighted(activation, beta, chebyshev_points(degree) - beta * target.middle)
    for neurons in (shifts, _spread_neurons(target, activation, 4 * degree, 2)):
        network = fitted(polynomial, neurons, points)
        yield network, f"they add up to the best polynomial of degree {degree}"
        if abs(network(points) - polynomial(points)).max() <= NOISE * target.size:
            return
