"""A few landmark rows whose features span those of all the others, up to a known remainder."""

from dataclasses import dataclass

import numpy as np

from rkhs_kpca.pca.components import Components, resolved
from rkhs_kpca.pca.space import Space
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics.eigen import leading_eigenpairs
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

    def within(self, directions: Matrix) -> "Basis":
        return Basis(self.space, self.anchors, self.mix @ directions, self.base @ directions)

    def squared_lengths(self, points: Matrix) -> Vector:
        """Of the points' whole features. Their coordinates here account for a part of each."""
        return _pinned_diagonal(self.space, points, self.anchors[-1:])

    def components(self, moments: "Moments", count: int, method: str) -> tuple[Components, Matrix]:
        """PCA of the coordinates, as yet without scores, and its axes. The errors are the trace bound."""
        mean = moments.total / moments.size * self.space.center
        scatter = moments.products - moments.size * np.outer(mean, mean)
        if not len(scatter):
            resolved(np.zeros(1), moments.noise)
        pairs = leading_eigenpairs(scatter.__matmul__, len(scatter), count + 1, 1e-13)
        kept = resolved(pairs.values[:count], moments.noise)
        axes = pairs.vectors[:, :kept]
        mean_weights = self.mix @ mean
        mean_weights[-1] += self.space.less_constant
        remainder = max(moments.trace - float(np.trace(moments.products)), 0)
        found = Components(
            self.space,
            method,
            self.anchors,
            self.mix @ axes,
            mean_weights,
            (self.base + mean) @ axes,
            pairs.values[:kept],
            np.full(kept, remainder + moments.noise),
            float(moments.trace - moments.size * mean @ mean),
            np.empty((0, kept)),
            float(pairs.values[kept]) if kept < len(pairs.values) else 0,
        )
        return found, axes


@dataclass(frozen=True, eq=False)
class Moments:
    """Of `size` rows with coordinates f: Σf, Σffᵀ, and the sum of their features' squared lengths."""

    size: int
    total: Vector
    products: Matrix
    trace: float
    noise: float

    @classmethod
    def of(cls, space: Space, coordinates: Matrix, lengths: Vector) -> "Moments":
        parts = strips(len(lengths), max(1024, -(-len(lengths) // CORES)))
        products = np.sum(in_parallel(lambda part: coordinates[part].T @ coordinates[part], parts), axis=0)
        return cls(
            len(lengths), coordinates.sum(axis=0), products, float(lengths.sum()), space.noise(lengths)
        )


def find_landmarks(
    space: Space,
    points: Matrix,
    count: int,
    share: float,
    max_rank: int,
    give_up_early: bool,
    seed: int,
    progress: Progress,
) -> tuple[Basis, Matrix, Vector] | None:
    """A basis that leaves out a trace of `share` times the last wanted eigenvalue, if `max_rank` allows.

    With it come the rows' coordinates and squared lengths. With `give_up_early`, a miss gives None.
    """
    max_rank = min(max_rank, len(points))
    require_memory(8 * len(points) * max_rank, f"A low-rank factor of {len(points):,} rows")
    pin = points[:1]
    gram = space.gram(points)
    lengths = _pinned_diagonal(space, points, pin)
    noise = space.noise(lengths)
    halves = _pin_terms(space, points, pin) if space.less_constant else None

    def unpinned(block: Matrix, rows: Indices, columns: Indices | slice) -> Matrix:
        if halves is not None:
            block -= halves[rows, None]
            block -= halves[columns]
        return block

    def target(factor: Matrix) -> float:
        return max(share * _rough_eigenvalue(factor, count, space.center), 10 * noise)

    found = pivoted_cholesky(
        lambda rows, columns: unpinned(gram.tile(rows, columns), rows, columns),
        lambda rows: unpinned(space.gram(points[rows]).dense(), rows, rows),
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
    return Basis(space, anchors, mix, base), found.factor.T, lengths


def _pin_terms(space: Space, points: Matrix, pin: Matrix) -> Vector:
    """h such that ⟨φ(x) − φ(pin), φ(y) − φ(pin)⟩ = k(x, y) − h(x) − h(y)."""
    return np.asarray(space.gram(points, pin).times(np.ones(1)) - space.gram(pin).diagonal() / 2)


def _pinned_diagonal(space: Space, points: Matrix, pin: Matrix) -> Vector:
    diagonal = space.gram(points).diagonal()
    return diagonal - 2 * _pin_terms(space, points, pin) if space.less_constant else diagonal


def _rough_eigenvalue(factor: Matrix, count: int, center: bool) -> float:
    """The last wanted eigenvalue, from the factor's first rows and a part of its columns."""
    if len(factor) <= count:
        return 0
    part = factor[: 3 * count + 24, :: 1 + factor.shape[1] // (1000 + 10 * count)]
    part = part - center * part.mean(axis=1, keepdims=True)
    return float(np.linalg.eigvalsh(part @ part.T)[-count]) * factor.shape[1] / part.shape[1]
