"""The low-rank factor of a Gram matrix that ridge, its leverages and its power function share."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from rkhs_representer.solvers.threads import product, transposed_product
from rkhs_representer.space import Space
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.caches import Recent, fingerprint
from rkhs_studio.kernels import Landmarks, low_rank
from rkhs_studio.numerics import LowRank, in_parallel, single_blas_thread, strips, upper_inverse
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import AGREEMENT, DISTINCT

_USUAL_RANK, _MOST_RANK = 400, 2500
#: Beyond the usual rank, a factor grows until it leaves out so many penalties for each of its own rows.
#: Conjugate gradients then take about 30 steps, which cost about as much as a factor that would halve them.
_PLENTY = 4


@dataclass(frozen=True)
class Moments:
    """Of the features F of so many points, a point to a column: the mean, and FFᵀ."""

    size: int
    mean: Vector
    normal: Matrix

    def whitening(self, shift: float, centers: bool = False) -> tuple[Vector, Matrix]:
        """The mean m, or 0, and W such that WWᵀ = ((F − m)(F − m)ᵀ + shift·I)⁻¹."""
        mean = centers * self.mean
        system = self.normal - np.outer(self.size * mean, mean) + shift * np.eye(len(mean))
        with single_blas_thread():
            return mean, upper_inverse(np.linalg.cholesky(system).T)


@dataclass(frozen=True)
class Sketch:
    """K ≈ FᵀF."""

    low_rank: LowRank
    moments: Moments

    def times(self, block: Matrix) -> Matrix:
        return transposed_product(self.low_rank.factor, product(self.low_rank.factor, block))

    def leverages(self, penalty: float, has_intercept: bool, rows: Indices) -> Vector:
        (mean, whitening), factor = self.moments.whitening(penalty, has_intercept), self.low_rank.factor
        with single_blas_thread():
            squares = np.square((factor[:, rows].T - mean) @ whitening)
        return np.asarray(squares.sum(axis=1) + has_intercept / factor.shape[1])


_LEADING: Recent[tuple[Landmarks, Moments]] = Recent(2)


def sketch_of(space: Space, penalty: float, progress: Progress = SILENT) -> Sketch:
    """For ridge with this penalty."""
    size = len(space)
    sketch = _sketch(space, penalty, min(size // 6, _MOST_RANK), progress)
    if size // 6 >= _USUAL_RANK:
        _LEADING.get(_key(space, penalty), lambda: _leading(space, sketch))
    return sketch


def leading_landmarks(space: Space, penalty: float) -> tuple[Landmarks, Moments]:
    """The first pivots of that sketch: few enough to take any number of new rows past them."""
    return _LEADING.get(
        _key(space, penalty), lambda: _leading(space, _sketch(space, penalty, _USUAL_RANK, SILENT))
    )


def preconditions(size: int, rank: int, error: float, penalty: float) -> bool:
    """Whether conjugate gradients with such a factor may be quicker than a full factorization."""
    return error < size / 200 * rank * penalty


def _key(space: Space, penalty: float) -> Hashable:
    return space.kernel, penalty, fingerprint(space.points - space.origin)


def _sketch(space: Space, penalty: float, most: int, progress: Progress) -> Sketch:
    points, counted = space.points - space.origin, 0
    left = float(space.kernel.diagonal(points).sum())

    def target(factor: Matrix) -> float:
        nonlocal left, counted
        rank, left = len(factor), left - float(np.vdot(factor[counted:], factor[counted:]))
        counted = rank
        if rank < _USUAL_RANK:
            # The first spares ridge every product with the Gram matrix, and the second all but one.
            return (AGREEMENT if rank < _USUAL_RANK // 2 else DISTINCT) * penalty
        # What is left seldom falls faster than the cube of the rank.
        if not preconditions(len(points), most, left * (rank / most) ** 3, penalty):
            return np.inf
        return _PLENTY * rank * penalty

    made = low_rank(space.kernel, points, target, most, progress=progress)
    return Sketch(made, Moments(len(space), made.factor.mean(axis=1), row_products(made.factor)))


def _leading(space: Space, sketch: Sketch) -> tuple[Landmarks, Moments]:
    whole, moments, first = sketch.low_rank, sketch.moments, slice(_USUAL_RANK)
    part = LowRank(whole.factor[first], whole.pivots[first], whole.residual)
    with single_blas_thread():
        landmarks = Landmarks.of(space.kernel, space.points - space.origin, part)
    return landmarks, Moments(len(space), moments.mean[first], moments.normal[first, first].copy())


def row_products(factor: Matrix) -> Matrix:
    """FFᵀ, on our own threads: those of BLAS would go on spinning, and slow what follows."""
    size = factor.shape[1]
    first, *rest = in_parallel(lambda part: factor[:, part] @ factor[:, part].T, strips(size, 1 + size // 4))
    for part in rest:
        first += part
    return np.asarray(first)
