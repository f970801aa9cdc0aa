"""A few landmark rows whose features span those of all the others, up to a known remainder."""

from dataclasses import dataclass

import numpy as np

from rkhs_kpca.pca.components import Components, resolved
from rkhs_kpca.pca.space import Space
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics.lowrank import pivoted_cholesky
from rkhs_studio.numerics.memory import require_memory
from rkhs_studio.numerics.threads import CORES, in_parallel, strips
from rkhs_studio.progress import Progress


@dataclass(frozen=True, eq=False)
class Basis:
    """Orthonormal directions in feature space: x has the coordinates k(x, anchors)·mix − base.

    A kernel less its constant is not PSD, but the kernel of φ(x) − φ(pin) is, and it has the same centered
    matrix. The pin is then the last anchor.
    """

    space: Space
    anchors: Matrix
    mix: Matrix
    base: Vector

    def coordinates(self, points: Matrix) -> Matrix:
        return self.space.gram(points, self.anchors).times(self.mix) - self.base

    def squared_lengths(self, points: Matrix) -> Vector:
        """Of the points' whole features. Their coordinates here account for a part of each."""
        return squared_lengths_from(self.space, points, self.anchors[-1:])

    def remainder(self, points: Matrix) -> Matrix:
        """The Gram matrix of what the basis leaves out of these points' features."""
        coordinates = self.coordinates(points)
        halves = _pin_terms(self.space, points, self.anchors[-1:])
        return self.space.gram(points).dense() - halves[:, None] - halves - coordinates @ coordinates.T

    def components(
        self, method: str, values: Vector, axes: Matrix, mean: Vector, size: int, lengths: float
    ) -> Components:
        """As yet without errors and scores, for `size` rows whose squared lengths add up to `lengths`.

        `values` may go on beyond the `axes`, and `mean` is that of the coordinates, or 0 without centering.
        """
        count = axes.shape[1]
        mean_weights = self.mix @ mean
        mean_weights[-1] += self.space.less_constant
        return Components(
            self.space,
            method,
            self.anchors,
            self.mix @ axes,
            mean_weights,
            (self.base + mean) @ axes,
            values[:count],
            np.zeros(count),
            float(lengths - size * mean @ mean),
            np.empty((0, count)),
            float(values[count]) if count < len(values) else 0,
        )


@dataclass(frozen=True, eq=False)
class Landmarks:
    """A basis, with the coordinates and squared lengths of the rows that it was chosen among."""

    basis: Basis
    coordinates: Matrix
    lengths: Vector


def scatter(coordinates: Matrix, center: bool) -> tuple[Matrix, Vector]:
    """Σ(f − mean)(f − mean)ᵀ over the rows f, and the mean, which is 0 without centering."""
    size = len(coordinates)
    parts = strips(size, max(1024, -(-size // CORES)))
    products = np.sum(in_parallel(lambda part: coordinates[part].T @ coordinates[part], parts), axis=0)
    mean = coordinates.mean(axis=0) * center
    return products - size * np.outer(mean, mean), mean


def find_landmarks(
    space: Space,
    points: Matrix,
    count: int,
    share: float,
    max_rank: int,
    give_up_early: bool,
    seed: int,
    progress: Progress,
) -> Landmarks | None:
    """A basis that leaves out a trace of `share` times the last wanted eigenvalue, if `max_rank` allows.

    With `give_up_early`, a miss gives None, as soon as it can be foreseen.
    """
    max_rank = min(max_rank, len(points))
    require_memory(8 * len(points) * max_rank, f"A low-rank factor of {len(points):,} rows")
    pin, gram = points[:1], space.gram(points)
    lengths, halves = squared_lengths_from(space, points, pin), _pin_terms(space, points, pin)
    noise = space.noise(lengths)

    def pinned(block: Matrix, rows: Indices, columns: Indices | slice) -> Matrix:
        if space.less_constant:
            block -= halves[rows, None]
            block -= halves[columns]
        return block

    def target(factor: Matrix) -> float:
        return max(share * _rough_eigenvalue(factor, count, space.center), 5 * noise)

    found = pivoted_cholesky(
        lambda rows, columns: pinned(gram.tile(rows, columns), rows, columns),
        lambda rows: pinned(space.gram(points[rows]).dense(), rows, rows),
        lengths,
        target,
        max_rank,
        give_up_early,
        seed,
        progress,
    )
    if give_up_early and found.error > 2 * target(found.factor):
        return None
    resolved(lengths.sum(keepdims=True), noise, found.residual.min())
    anchors, mix = points[found.pivots], found.feature_map()
    base = np.zeros(len(mix))
    if space.less_constant:
        anchors, mix = np.vstack([anchors, pin]), np.vstack([mix, -mix.sum(axis=0)])
        base = space.gram(pin, anchors).dense()[0] @ mix
    return Landmarks(Basis(space, anchors, mix, base), found.factor.T, lengths)


def _pin_terms(space: Space, points: Matrix, pin: Matrix) -> Vector:
    """h such that ⟨φ(x) − φ(pin), φ(y) − φ(pin)⟩ = k(x, y) − h(x) − h(y), or 0 where no pin is needed."""
    if not space.less_constant:
        return np.zeros(len(points))
    return np.asarray(space.gram(points, pin).times(np.ones(1)) - space.gram(pin).diagonal() / 2)


def squared_lengths_from(space: Space, points: Matrix, pin: Matrix) -> Vector:
    """Of the features, measured from the pin's where one is needed."""
    return space.gram(points).diagonal() - 2 * _pin_terms(space, points, pin)


def _rough_eigenvalue(factor: Matrix, count: int, center: bool) -> float:
    """The last wanted eigenvalue, from the factor's first rows and a part of its columns."""
    if len(factor) <= count:
        return 0
    part = factor[: 3 * count + 48, :: 1 + factor.shape[1] // (1000 + 10 * count)]
    part = part - center * part.mean(axis=1, keepdims=True)
    return float(np.linalg.eigvalsh(part @ part.T)[-count] * factor.shape[1] / part.shape[1])
