"""A low-rank factor of a PSD matrix from a few of its rows, with a known error.

The method is block randomly pivoted Cholesky (Chen, Epperly, Tropp and Webber, arXiv 2207.06503).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics.threads import in_parallel, single_blas_thread, strips
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import STEP_ROUNDING

_CANDIDATES = 192
_STRIP = 1024
#: A pivot below this share of the best would be unstable, and waits for a later block.
_WEAKEST_PIVOT = 1e-4


@dataclass(frozen=True)
class LowRank:
    """K ≈ factorᵀ·factor. The difference is PSD with the diagonal `residual`, if K is PSD.

    So each eigenvalue of K exceeds the factor's by at most `residual.sum()`. A residual well below 0 shows
    that K is not PSD. `factor[:, pivots]` is upper triangular: the Cholesky factor of the pivots' matrix.
    """

    factor: Matrix
    pivots: Indices
    residual: Vector

    @property
    def error(self) -> float:
        return float(np.maximum(self.residual, 0).sum())

    def feature_map(self) -> Matrix:
        """W such that k(x, pivots)·W gives the factor's column for any point x."""
        return upper_inverse(np.triu(self.factor[:, self.pivots]))


def upper_inverse(upper: Matrix) -> Matrix:
    """The inverse of an upper triangle, by halves, in an eighth of the work of numpy's general one."""
    if (half := len(upper) // 2) < 32:
        return np.linalg.inv(upper)
    first, second = upper_inverse(upper[:half, :half]), upper_inverse(upper[half:, half:])
    return np.block([[first, -first @ upper[:half, half:] @ second], [np.zeros((len(second), half)), second]])


def pivoted_cholesky(
    tile: Callable[[Indices, slice], Matrix],
    among: Callable[[Indices], Matrix],
    diagonal: Vector,
    target: float | Callable[[Matrix], float],
    max_rank: int,
    give_up_early: bool = False,
    seed: int = 0,
    progress: Progress = SILENT,
) -> LowRank:
    """Adds pivots until the trace of what is left is below `target`, or there are `max_rank` of them.

    `tile(rows, columns)` is a block of K, and `among(rows)` is K[rows][:, rows]. `target` may be a function
    of the factor so far. With `give_up_early` it stops once the decay shows that `max_rank` will not do.
    """
    size = len(diagonal)
    max_rank = min(max_rank, size)
    random = np.random.default_rng(seed)
    factor, residual = np.empty((max_rank, size)), diagonal.astype(float)
    pivots: list[int] = []
    history = [(0, float(diagonal.sum()))]
    with single_blas_thread():
        while (rank := len(pivots)) < max_rank:
            weights = np.where(residual > 2 * STEP_ROUNDING * diagonal, residual, 0)
            goal = target(factor[:rank]) if callable(target) else target
            left = weights.sum()
            if left <= max(goal, 0) or (give_up_early and _is_hopeless(history, goal, max_rank)):
                break
            drawn = np.searchsorted(np.cumsum(weights), random.uniform(0, left, _CANDIDATES))
            candidates = np.unique(np.minimum(drawn, size - 1))
            known = factor[:rank, candidates]
            most = min(max_rank - rank, max(24, min(rank // 2, 96)))
            rounding = 2 * STEP_ROUNDING * diagonal[candidates]
            chosen, lower = _best_of(among(candidates) - known.T @ known, rounding, most)
            if not chosen:
                break
            _extend(factor[: rank + len(chosen)], residual, tile, candidates[chosen], lower)
            pivots += candidates[chosen].tolist()
            history.append((len(pivots), float(np.maximum(residual, 0).sum())))
            progress.update(len(pivots) / max_rank, "Low-rank factor")
    return LowRank(factor[: len(pivots)], np.array(pivots, np.intp), residual)


def _best_of(block: Matrix, rounding: Vector, most: int) -> tuple[list[int], Matrix]:
    """Greedy Cholesky among the candidates. It stops before its pivots shrink enough to magnify rounding."""
    left = block.diagonal().copy()
    floor = np.maximum(_WEAKEST_PIVOT * left.max(), rounding)
    rows = np.zeros((most, len(block)))
    chosen: list[int] = []
    for step in range(most):
        if left[best := int(left.argmax())] <= floor[best]:
            break
        rows[step] = (block[best] - rows[:step, best] @ rows[:step]) / np.sqrt(left[best])
        left -= rows[step] ** 2
        left[best] = 0
        chosen.append(best)
    return chosen, np.tril(rows[: len(chosen), chosen].T)


def _extend(
    factor: Matrix, residual: Vector, tile: Callable[[Indices, slice], Matrix], pivots: Indices, lower: Matrix
) -> None:
    """Fills the factor's last rows, one for each new pivot."""
    rank = len(factor) - len(pivots)
    known, inverse = np.ascontiguousarray(factor[:rank, pivots].T), np.linalg.inv(lower)

    def fill(part: slice) -> None:
        block = tile(pivots, part)
        block -= known @ factor[:rank, part]
        factor[rank:, part] = block = inverse @ block
        residual[part] -= np.einsum("ij,ij->j", block, block)

    in_parallel(fill, strips(len(residual), _STRIP))
    residual[pivots] = 0


def _is_hopeless(history: list[tuple[int, float]], goal: float, max_rank: int) -> bool:
    """Whether the goal is out of reach even if the error went on falling at its recent rate."""
    if len(history) < 3 or goal <= 0:
        return False
    (before, was), (rank, left) = history[-3], history[-1]
    return left > 0 and np.log(was / left) / (rank - before) * (max_rank - rank) < np.log(left / goal)
