"""Low-rank factors of Gram matrices, and the landmark rows whose features span those of all others.

A kernel less its constant is not PSD, but the kernel of φ(x) − φ(pin) is, and it has the same centered
matrix. So with `less_constant`, features are measured from that of a pin: the first of the points.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.numerics.lowrank import LowRank, pivoted_cholesky
from rkhs_studio.numerics.memory import require_memory
from rkhs_studio.progress import SILENT, Progress


def low_rank(
    kernel: Kernel,
    points: Matrix,
    target: float | Callable[[Matrix], float],
    max_rank: int,
    give_up_early: bool = False,
    seed: int = 0,
    progress: Progress = SILENT,
    less_constant: bool = False,
) -> LowRank:
    """The factor of the points' Gram matrix, to a trace error of `target` if `max_rank` allows.

    For more rows than a factor can hold, factor a `sample_rows` of them, and stream the rest past its
    `Landmarks`.
    """
    require_memory(8 * len(points) * min(max_rank, len(points)), f"A low-rank factor of {len(points):,} rows")
    gram = kernel.gram(points, None, less_constant)
    halves = _halves(kernel, points, points[:1], less_constant)

    def pinned(block: Matrix, rows: Indices, columns: Indices | slice) -> Matrix:
        if less_constant:
            block -= halves[rows, None]
            block -= halves[columns]
        return block

    return pivoted_cholesky(
        lambda rows, columns: pinned(gram.tile(rows, columns), rows, columns),
        lambda rows: pinned(kernel.gram(points[rows], None, less_constant).dense(), rows, rows),
        gram.diagonal() - 2 * halves,
        target,
        max_rank,
        give_up_early,
        seed,
        progress,
    )


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Orthonormal directions in feature space: x has the coordinates k(x, anchors)·mix − base.

    A pin is the last anchor. Without one, `mix` is upper triangular.
    """

    kernel: Kernel
    less_constant: bool
    anchors: Matrix
    mix: Matrix
    base: Vector

    @classmethod
    def of(cls, kernel: Kernel, points: Matrix, factor: LowRank, less_constant: bool = False) -> "Landmarks":
        """The pivots of the factor that `low_rank` gave for these points."""
        anchors, mix = points[factor.pivots], factor.feature_map()
        base = np.zeros(len(mix))
        if less_constant:
            anchors, mix = np.vstack([anchors, points[:1]]), np.vstack([mix, -mix.sum(axis=0)])
            base = kernel.gram(points[:1], anchors, True).dense()[0] @ mix
        return cls(kernel, less_constant, anchors, mix, base)

    def coordinates(self, points: Matrix) -> Matrix:
        return self.kernel.gram(points, self.anchors, self.less_constant).times(self.mix) - self.base

    def squared_lengths(self, points: Matrix) -> Vector:
        """Of the points' whole features. Their coordinates here account for a part of each."""
        return squared_lengths(self.kernel, points, self.anchors[-1:], self.less_constant)

    def remainder(self, points: Matrix) -> Matrix:
        """The Gram matrix of what the directions leave out of these points' features."""
        coordinates = self.coordinates(points)
        halves = _halves(self.kernel, points, self.anchors[-1:], self.less_constant)
        gram = self.kernel.gram(points, None, self.less_constant).dense()
        return gram - halves[:, None] - halves - coordinates @ coordinates.T


def squared_lengths(kernel: Kernel, points: Matrix, pin: Matrix, less_constant: bool) -> Vector:
    """The squared lengths of the points' features, measured from the pin's where one is needed."""
    diagonal = kernel.gram(points, None, less_constant).diagonal()
    return diagonal - 2 * _halves(kernel, points, pin, less_constant)


def _halves(kernel: Kernel, points: Matrix, pin: Matrix, less_constant: bool) -> Vector:
    """h such that ⟨φ(x) − φ(pin), φ(y) − φ(pin)⟩ = k(x, y) − h(x) − h(y), or 0 where no pin is needed."""
    if not less_constant:
        return np.zeros(len(points))
    to_pin, at_pin = kernel.gram(points, pin, True).times(np.ones(1)), kernel.gram(pin, None, True).diagonal()
    return np.asarray(to_pin - at_pin / 2)
