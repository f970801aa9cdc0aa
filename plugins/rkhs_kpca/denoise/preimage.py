"""From feature space back to input space: the point z whose feature is nearest to a given vector.

For the vector Σγᵢφ(aᵢ), the squared distance is k(z, z) − 2Σγᵢk(z, aᵢ) plus a constant. It is descended from
the row itself, so the minimum that is found is the nearby one.
"""

from typing import Any

import numpy as np

from rkhs_kpca.pca.components import Components
from rkhs_kpca.pca.fitting import widened
from rkhs_kpca.pca.space import centered
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    DOT,
    SQUARED_DISTANCE,
    Node,
    Symbol,
    call,
    derivative,
    less_its_constant,
    minus,
    number,
    pair_coordinates,
    raw_values,
    substitute,
    variables,
    with_products,
)
from rkhs_studio.kernels import Kernel, SquaredDistances
from rkhs_studio.numerics import in_parallel, single_blas_thread, strips
from rkhs_studio.progress import SILENT, Progress

_KEPT = 0.88
_MAX_STEPS = 150
#: A row is at rest once its step is below this share of the data's radius.
_AT_REST = 1e-6
#: The cube root of rounding, which is the best step for a central difference.
_STEP = 1e-5


class _Distance:
    """The squared distance and its gradient, by the chain rule through ‖z−a‖², z·a and z's coordinates."""

    def __init__(self, components: Components) -> None:
        self.anchors, dimension = components.anchors, components.anchors.shape[1]
        tree = with_products(components.space.kernel.scalar(dimension), dimension)
        self._names = variables(tree)
        self._tree = less_its_constant(tree) if components.space.less_constant else tree
        self._slopes = {name: _slope(tree, name) for name in sorted(self._names) if not name.startswith("y")}

    def __call__(self, z: Matrix, gamma: Matrix) -> tuple[Vector, Matrix, Vector]:
        """Also a curvature, which for a Gaussian gives the step of the usual fixed-point iteration."""
        across, own = self._variables(z)
        value = raw_values(self._tree, own) - 2 * np.einsum("ij,ij->i", gamma, raw_values(self._tree, across))
        gradient, curvature = np.zeros_like(z), np.zeros(len(z))
        for name, slope in self._slopes.items():
            weights = _finite(raw_values(slope, across))
            weights *= gamma
            if name == SQUARED_DISTANCE.name:
                curvature -= 4 * (total := weights.sum(axis=1))
                gradient -= 4 * (total[:, None] * z - weights @ self.anchors)
            elif name == DOT.name:
                curvature += 2 * (at_z := _finite(raw_values(slope, own)))
                gradient += 2 * (at_z[:, None] * z - weights @ self.anchors)
            else:
                gradient[:, int(name[1:]) - 1] += 2 * (_finite(raw_values(slope, own)) - weights.sum(axis=1))
        return value, gradient, curvature

    def _variables(self, z: Matrix) -> tuple[dict[str, Any], dict[str, Any]]:
        """The tree's variables for the pairs (z, a), and for the pairs (z, z)."""
        across: dict[str, Any] = {"shape": np.broadcast_to(0.0, (len(z), len(self.anchors)))}
        own: dict[str, Any] = {SQUARED_DISTANCE.name: np.zeros(len(z)), DOT.name: np.einsum("ij,ij->i", z, z)}
        if SQUARED_DISTANCE.name in self._names:
            across[SQUARED_DISTANCE.name] = SquaredDistances(z, self.anchors).tile(slice(None), slice(None))
        if DOT.name in self._names:
            across[DOT.name] = z @ self.anchors.T
        if self._names - own.keys():
            across |= pair_coordinates(z[:, None], self.anchors[None])
            own |= pair_coordinates(z, z)
        return across, own


def _slope(tree: Node, name: str) -> Node:
    """The derivative, or where the rules know none, a central difference."""
    try:
        return derivative(tree, name)
    except InputError:
        step = call("mul", number(_STEP), Symbol(name))
        above, below = call("add", Symbol(name), step), minus(Symbol(name), step)
        rise = minus(substitute(tree, {name: above}), substitute(tree, {name: below}))
        return call("div", rise, minus(above, below))


def _finite(slopes: Matrix) -> Matrix:
    """At the tip of a cusp, 0 is as good a slope as any."""
    return slopes if np.isfinite(slopes.sum()) else np.nan_to_num(slopes, copy=False, posinf=0, neginf=0)


def denoising_factor(kernel: Kernel, sample: Matrix, count: int) -> float:
    """The share of its width at which a fitted kernel's `count` components keep `_KEPT` of the variance.

    Any wider, and they keep the noise as well. The share is at most 1, which it is with many columns.
    """

    def kept(factor: float) -> float:
        values = np.linalg.eigvalsh(centered(widened(kernel, factor).gram(sample).dense()))
        return float(values[-count:].sum() / values.sum()) if values[-1] > 0 else 0

    with single_blas_thread():
        if 4 * count > len(sample) or kept(1) <= _KEPT or kept(1 / 32) > _KEPT:
            return 1
        low, high = -5.0, 0.0
        for _ in range(5):
            middle = (low + high) / 2
            low, high = (low, middle) if kept(2**middle) > _KEPT else (middle, high)
    return float(2 ** ((low + high) / 2))


def pre_images(components: Components, points: Matrix, progress: Progress = SILENT) -> tuple[Matrix, int]:
    """For each fitted row, the pre-image of its projection; and how many rows had not come to rest."""
    distance, start = _Distance(components), components.space.moved(points)
    radius = float(np.sqrt((start - start[0]).var(axis=0).sum()))

    def work(strip: slice) -> tuple[Matrix, int]:
        gamma = components.mean + components.scores[strip] @ components.weights.T
        with np.errstate(all="ignore"):
            return _descend(distance, start[strip], gamma, radius)

    parts = strips(len(points), int(np.clip(100_000 // len(components.anchors), 16, 4096)))
    images, restless = zip(*in_parallel(work, parts, progress, "Pre-images"), strict=True)
    return points + (np.vstack(images) - start), sum(restless)


def _descend(distance: _Distance, start: Matrix, gamma: Matrix, radius: float) -> tuple[Matrix, int]:
    """Gradient descent with Barzilai and Borwein's step. One that does not descend is cut."""
    images, rows = start.copy(), np.arange(len(start))
    value, gradient, curvature = distance(images, gamma)
    rate = 1 / abs(curvature)
    for _ in range(_MAX_STEPS):
        steepness = np.linalg.norm(gradient, axis=1)
        rate = np.fmin(rate, radius / 2 / steepness)
        is_moving = rate * steepness > _AT_REST * radius
        if not is_moving.all():
            rows, value, gradient, rate, gamma = (
                part[is_moving] for part in (rows, value, gradient, rate, gamma)
            )
            if not len(rows):
                break
        step = -rate[:, None] * gradient
        new_value, new_gradient, _ = distance(images[rows] + step, gamma)
        is_better = new_value < value
        bend = np.einsum("ij,ij->i", step, new_gradient - gradient)
        secant_rate = np.where(bend > 0, np.einsum("ij,ij->i", step, step) / bend, 2 * rate)
        rate = np.where(is_better, secant_rate, np.fmin(secant_rate, rate / 3))
        images[rows[is_better]] += step[is_better]
        value[is_better], gradient[is_better] = new_value[is_better], new_gradient[is_better]
    # In a kink or a long valley the steps shrink slowly, and a row that barely moves is as good as at rest.
    return images, int((rate * np.linalg.norm(gradient, axis=1) > 300 * _AT_REST * radius).sum())
