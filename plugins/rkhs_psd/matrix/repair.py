"""The nearest PSD matrix and the nearest correlation matrix, in the Frobenius norm."""

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import CONVERGED, SUM_ROUNDING, TINY

_MAX_NEWTON_STEPS, _MAX_INNER_STEPS = 200, 200
#: The customary share of the predicted fall that a step must reach.
_ARMIJO = 1e-4
#: It keeps the Newton system definite, and fades as the gradient does.
_DAMPING = 1e-3


def _positive_part(values: Vector, vectors: Matrix) -> Matrix:
    factor = vectors[:, values > 0] * np.sqrt(values[values > 0])
    return np.asarray(factor @ factor.T)


def nearest_psd(matrix: Matrix) -> Matrix:
    """A symmetric matrix less its negative part. Taking that away leaves the other entries' digits alone."""
    values, vectors = np.linalg.eigh(matrix)
    return matrix + _positive_part(-values, vectors)


def nearest_correlation(matrix: Matrix, progress: Progress = SILENT) -> Matrix:
    """Newton's method of Qi and Sun.

    The answer is (A + diag y)₊ for the y that minimizes ½‖(A + diag y)₊‖² − Σy, whose gradient is its
    diagonal less 1.
    """
    start = matrix.copy()
    np.fill_diagonal(start, 1)
    # Entries far above 1 are reached by stages, as Newton's steps would crawl there.
    largest = float(abs(start).max())
    shift: Vector = np.zeros(len(start))
    reach = min(largest, 8.0)
    while True:
        shift, values, vectors = _dual_minimum(start * (reach / largest), shift, progress)
        if reach >= min(largest, 1e9):
            break
        growth = min(largest, 1e9, 8 * reach) / reach
        shift, reach = shift * growth, reach * growth
    if values[0] >= 0 and not shift.any():
        return start
    projected = _positive_part(values, vectors)
    roots = np.sqrt(np.maximum(np.diagonal(projected), TINY))
    projected /= roots * roots[:, None]
    np.fill_diagonal(projected, 1)
    return projected


def _dual_minimum(matrix: Matrix, shift: Vector, progress: Progress) -> tuple[Vector, Vector, Matrix]:
    def state(y: Vector) -> tuple[Vector, Matrix, float, Vector]:
        values, vectors = np.linalg.eigh(matrix + np.diag(y))
        kept = np.maximum(values, 0)
        return values, vectors, kept @ kept / 2 - y.sum(), vectors**2 @ kept - 1

    values, vectors, dual, gradient = state(shift)
    for turn in range(_MAX_NEWTON_STEPS):
        if abs(gradient).max() <= CONVERGED + SUM_ROUNDING * abs(values).max():
            break
        progress.update(turn / (turn + 3), "Nearest correlation matrix")
        step = _newton_step(values, vectors, gradient)
        for length in 0.5 ** np.arange(40):
            trial = state(shift + length * step)
            is_closer = np.linalg.norm(trial[3]) < np.linalg.norm(gradient) / 2
            if is_closer or trial[2] <= dual + _ARMIJO * length * (gradient @ step):
                break
        else:
            break
        shift, (values, vectors, dual, gradient) = shift + length * step, trial
    return shift, values, vectors


def _newton_step(values: Vector, vectors: Matrix, gradient: Vector) -> Vector:
    """Conjugate gradients on the Hessian, which maps h to the diagonal of P(Ω ∘ Pᵀ diag(h) P)Pᵀ."""
    from scipy.sparse.linalg import LinearOperator, cg

    # Ω is 1 among the positive eigenvalues and 0 among the others. Only the smaller group is worked with.
    is_mostly_positive = np.median(values) > 0
    few = values <= 0 if is_mostly_positive else values > 0
    weights = np.ones((np.count_nonzero(few), len(values)))
    weights[:, ~few] = 2 * values[few, None] / (values[few, None] - values[~few])
    some = vectors[:, few]
    size = float(np.linalg.norm(gradient))
    damping = min(_DAMPING, size) * _DAMPING / max(1.0, abs(values).max())

    def times(h: Vector) -> Vector:
        part = np.einsum("ij,ji->i", some, (weights * ((some.T * h) @ vectors)) @ vectors.T)
        return np.asarray((h - part if is_mostly_positive else part) + damping * h)

    hessian = LinearOperator((len(values),) * 2, matvec=times, dtype=float)
    return np.asarray(cg(hessian, -gradient, rtol=min(0.01, size), maxiter=_MAX_INNER_STEPS)[0])
