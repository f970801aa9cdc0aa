"""N(x) = offset + Σ αᵢ σ(βᵢx + γᵢ), and how far it is from a function when computed in floats."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Array, Matrix, Vector
from rkhs_studio.numerics import chebyshev_points, peaks, strips
from rkhs_studio.tolerances import ROUGH
from rkhs_weierstrass.neurons.activations import Activation
from rkhs_weierstrass.target import EPS, Target

_BLOCK = 128
_FEW_NEURONS = 200
#: A neuron's bend is looked into if it reaches this share of the error.
_VISIBLE = 1e-4
_MOST_ADDED = 60_000
#: Off the middle, so that a wave in step with the grid cannot pass for a line.
_SPLIT = 0.4813
#: A cell is split again if the error departs from a line there by this share of its largest size.
_ROUGH = 1 / 8


@dataclass(frozen=True, eq=False)
class Network:
    activation: Activation
    alpha: Vector
    beta: Vector
    gamma: Vector
    offset: float = 0.0

    @classmethod
    def constant(cls, activation: Activation, value: float) -> "Network":
        return cls(activation, np.zeros(0), np.zeros(0), np.zeros(0), value)

    def __len__(self) -> int:
        return len(self.alpha)

    def __call__(self, x: Vector) -> Vector:
        values = np.empty(len(x))
        order = np.argsort(x, kind="stable")
        for block in strips(len(x), max(_BLOCK, 2**15 // (len(self) + 1))):
            places = x[order[block]]
            part = self.without_idle(places[0], places[-1]) if len(self) > _FEW_NEURONS else self
            values[order[block]] = part.offset + part.outputs(places) @ part.alpha
        return values

    def outputs(self, x: Vector) -> Matrix:
        """σ(βᵢx + γᵢ), with a row for each x."""
        return self.activation.apply(x[:, None] * self.beta + self.gamma)

    def only(self, chosen: Array) -> "Network":
        return replace(self, alpha=self.alpha[chosen], beta=self.beta[chosen], gamma=self.gamma[chosen])

    def without_idle(self, low: float, high: float, tolerance: float = 0) -> "Network":
        """The same network on [low, high], to within the tolerance, with level neurons moved into the offset.

        The standard activations are monotone, so the two ends tell how much a neuron moves.
        """
        if self.activation.kind == "other":
            return self
        first, last = self.outputs(np.array([low, high])) * self.alpha
        allowed = max(tolerance, ROUGH * EPS * (abs(first).sum() + abs(self.offset))) / max(len(self), 1)
        is_idle = abs(last - first) <= allowed
        return replace(self.only(~is_idle), offset=self.offset + float(first[is_idle].sum()))

    def resolving_points(self, low: float, high: float) -> Vector:
        """The places where neurons turn, points between those, and more towards the ends."""
        turns = np.array(self.activation.kinks or (0.0,))[:8, None]
        moving = self.only(self.beta != 0)
        centers = ((turns - moving.gamma) / moving.beta).ravel()
        knots = np.union1d(centers[(low < centers) & (centers < high)], chebyshev_points(257, low, high))
        return np.append(knots[:-1, None] + np.diff(knots)[:, None] * np.arange(4) / 4, high)

    def bend_points(self, grid: Vector, least: float) -> Vector:
        """Places that resolve each bend of a neuron that exceeds `least`, where the grid steps over it.

        From afar a steep GELU is a ReLU, from which it differs only within about 1/β of its center.
        """
        z, moving = self.activation.landmarks, self.only(self.beta != 0)
        values, (before, after) = self.activation.apply(z), (np.diff(z)[:-1], np.diff(z)[1:])
        with np.errstate(all="ignore"):
            bends = abs(values[1:-1] - (after * values[:-2] + before * values[2:]) / (before + after))
            sizes = abs(moving.alpha[:, None]) * bends
        neurons, marks = np.nonzero(sizes > least)
        places = (z[1:-1][marks] - moving.gamma[neurons]) / moving.beta[neurons]
        widths = np.minimum(before, after)[marks] / abs(moving.beta[neurons])
        gaps = np.r_[0, np.diff(grid), 0][np.searchsorted(grid, places)]
        missed = np.flatnonzero(gaps > 4 * widths)
        missed = missed[np.argsort(-sizes[neurons, marks][missed])[:_MOST_ADDED]]
        # On a lattice of about their own spacing, neurons that overlap share their places.
        lattice = 2.0 ** np.floor(np.log2(widths[missed]))
        return np.unique(np.clip(np.round(places[missed] / lattice) * lattice, grid[0], grid[-1]))

    def rounding(self, x: Vector) -> float:
        """Room for the ways in which float evaluations differ: by their σ, and by the order of the sum."""
        if not len(self):
            return 0.0
        products = x[:, None] * self.beta
        arguments = products + self.gamma
        outputs = self.activation.apply(arguments)
        # A rounding of the argument is too small for floats to follow, so a larger one is scaled down.
        nudged = self.activation.apply(arguments + 1024 * EPS * (abs(products) + abs(arguments)))
        from_arguments = np.hypot.reduce(abs(nudged - outputs) / 1024 * abs(self.alpha), axis=1)
        # Each addition rounds a partial sum, which is at most the sum of all the terms of one sign.
        terms = outputs * self.alpha
        sums = np.maximum(np.maximum(terms, 0).sum(axis=1), np.maximum(-terms, 0).sum(axis=1))
        from_sum = EPS * (sums + abs(self.offset)) * (2 + np.sqrt(len(self)) / 3)
        from_formula = np.hypot.reduce(self.activation.noise(arguments) * self.alpha, axis=1)
        return float((from_arguments + from_sum + 2 * from_formula).max())


@dataclass(frozen=True, eq=False)
class Measured:
    """`residuals` is f − N on the `grid`. `seen` is its largest size anywhere, near `place`."""

    network: Network
    grid: Vector
    residuals: Vector
    seen: float
    place: float
    rounding: float

    @property
    def error(self) -> float:
        return self.seen + self.rounding

    @property
    def is_rounding(self) -> bool:
        """Whether the error is so near the network's own rounding that no better construction would help."""
        return self.seen < 10 * self.rounding


def measure(target: Target, network: Network, more: ArrayLike = ()) -> Measured:
    """The error of a network in floats. `more` are further points that resolve it."""

    def residual(x: Vector) -> Vector:
        return target(x) - network(x)

    def joined(places: Vector, values: Vector) -> tuple[Vector, Vector]:
        merged, first = np.unique(np.r_[grid, places], return_index=True)
        return merged, np.r_[residuals, values][first]

    points = np.r_[target.grid, network.resolving_points(target.low, target.high), more]
    grid = np.unique(np.clip(points, target.low, target.high))
    residuals = residual(grid)
    if not np.isfinite(residuals).all():
        return Measured(network, grid, residuals, np.inf, target.low, 0.0)
    rounding = network.rounding(np.r_[grid[:: 1 + len(grid) // 100], grid[-1]])
    bends = network.bend_points(grid, _VISIBLE * abs(residuals).max() + rounding / 10)
    grid, residuals = joined(bends, residual(bends))
    # A typed activation may oscillate at any rate. Cells are split while the error is not straight on them.
    cells = np.arange(len(grid) - 1 if network.activation.kind == "other" else 0)
    most = len(grid) + _MOST_ADDED
    while len(cells) and len(grid) + len(cells) <= most:
        places = grid[cells] + _SPLIT * np.diff(grid)[cells]
        values = residual(places)
        misfits = abs(values - residuals[cells] - _SPLIT * np.diff(residuals)[cells])
        is_rough = (misfits > _ROUGH * abs(residuals).max() + 2 * rounding) & (places > grid[cells])
        grid, residuals = joined(places, values)
        cells = np.unique(np.searchsorted(grid, places[is_rough])[:, None] + [-1, 0])
        cells = cells[cells < len(grid) - 1]
    if not np.isfinite(residuals).all():
        return Measured(network, grid, residuals, np.inf, target.low, 0.0)
    places, heights = peaks(residual, grid, residuals, most=40, rounds=4)
    worst = abs(heights).argmax()
    rounding = max(rounding, network.rounding(places))
    return Measured(network, grid, residuals, float(abs(heights[worst])), float(places[worst]), rounding)
