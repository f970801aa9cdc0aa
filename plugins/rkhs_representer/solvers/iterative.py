"""Ridge on thousands of rows, by conjugate gradients with a low-rank factor as the preconditioner."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rkhs_representer.space import Solution, Space
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.kernels import low_rank
from rkhs_studio.numerics import LowRank, SymmetricTiles, single_blas_thread
from rkhs_studio.progress import Progress

Operator = Callable[[Matrix], Matrix]

_TOLERANCE = 1e-10
#: A factor whose error is this share of the penalty stands in for the Gram matrix.
_NEGLIGIBLE = 1e-9
_MAX_CONDITION = 2e10
_MAX_SINGLE_CONDITION = 1e7


def solve_iteratively(space: Space, truth: Matrix, penalty: float, progress: Progress) -> Solution | None:
    """None if the system is so ill-conditioned that only a factorization in full precision will do."""
    size = len(space)
    trace = float(space.kernel.diagonal(space.points).sum())
    if not 0 < trace < _MAX_CONDITION * penalty:
        return None
    offsets = space.offsets(truth)
    centered = truth - offsets
    sketch = low_rank(space.kernel, space.points, _NEGLIGIBLE * penalty, size // 16, progress=progress)
    is_enough = sketch.error <= _NEGLIGIBLE * penalty
    method = f"conjugate gradients, preconditioned at rank {len(sketch.pivots)}"
    if is_enough:
        method = f"a factor of rank {len(sketch.pivots)}"
        times: Operator = partial(_low_rank_product, sketch.factor)
    else:
        tiles = space.kernel.gram(space.points).triangle(progress)
        times = tiles.times

    def iterate(inverse: Operator, start: Matrix) -> tuple[Matrix, bool]:
        def system(block: Matrix) -> Matrix:
            return times(block) + penalty * block

        # About so many steps cost as much as a factorization.
        steps = max(20, size // 60)
        return _conjugate_gradients(system, inverse, centered, start, space.has_intercept, steps, progress)

    with single_blas_thread():
        coefficients, is_done = iterate(_low_rank_inverse(sketch, penalty), np.zeros(truth.shape))
    if not is_done and not is_enough and trace < _MAX_SINGLE_CONDITION * penalty:
        method = "Cholesky factorization in single precision, refined in double"
        if inverse := _single_precision_inverse(tiles, penalty):
            with single_blas_thread():
                coefficients, is_done = iterate(inverse, coefficients)
    if not is_done:
        return None
    coefficients -= space.offsets(coefficients)
    values = times(coefficients)
    level = space.offsets(centered - values)
    defect = np.linalg.norm(centered - level - values - penalty * coefficients)
    defect += is_enough * sketch.error * np.linalg.norm(coefficients)
    return space.solution(coefficients, offsets + level, values, offsets + level, float(defect**2), method)


def _low_rank_product(factor: Matrix, block: Matrix) -> Matrix:
    return factor.T @ (factor @ block)


def _low_rank_inverse(sketch: LowRank, penalty: float) -> Operator:
    """Woodbury's formula for (FᵀF + μI)⁻¹, where μ takes in the mean of what the factor leaves out."""
    factor = sketch.factor
    shift = penalty + sketch.error / factor.shape[1]
    whitening = np.linalg.inv(np.linalg.cholesky(factor @ factor.T + shift * np.eye(len(factor))))
    return lambda block: (block - factor.T @ (whitening.T @ (whitening @ (factor @ block)))) / shift


def _single_precision_inverse(tiles: SymmetricTiles, penalty: float) -> Operator | None:
    from scipy.linalg.blas import strsv
    from scipy.linalg.lapack import spotrf

    system = tiles.lower(np.float32)
    system.flat[:: tiles.size + 1] += penalty
    upper, failure = spotrf(system.T, overwrite_a=True, clean=False)

    def solve(column: Vector) -> Vector:
        size = abs(column).max() or 1.0  # Single precision has a narrow range.
        halfway = strsv(upper, (column / size).astype(np.float32), trans=1)
        return np.asarray(size * strsv(upper, halfway).astype(float))

    if failure or not np.isfinite(upper.diagonal()).all():
        return None
    return lambda block: np.column_stack([solve(column) for column in block.T])


def _conjugate_gradients(
    system: Operator,
    inverse: Operator,
    right: Matrix,
    start: Matrix,
    adds_to_zero: bool,
    steps: int,
    progress: Progress,
) -> tuple[Matrix, bool]:
    """Solves for each column, and says whether it converged. It gives up once `steps` look too few.

    With `adds_to_zero`, the solution stays on that plane, and the equations hold up to a constant.
    """
    lifted = inverse(np.ones((len(right), 1))) if adds_to_zero else None

    def preconditioned(residual: Matrix) -> Matrix:
        solved = inverse(residual)
        return solved if lifted is None else solved - lifted * (solved.sum(axis=0) / lifted.sum())

    def ratio(top: Vector, bottom: Vector) -> Vector:
        return np.asarray(np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0))

    solution = start.copy()
    residual = right - system(solution) if start.any() else right.copy()
    direction, energy = np.zeros(right.shape), np.zeros(right.shape[1])
    lengths, errors = np.linalg.norm(right, axis=0), []
    for step in range(steps + 1):
        if adds_to_zero:
            residual -= residual.mean(axis=0)
        errors.append(ratio(np.linalg.norm(residual, axis=0), lengths).max())
        if errors[-1] <= _TOLERANCE:
            return solution, True
        if step >= 12 and errors[-1] * min(errors[-1] / errors[-9], 1) ** ((steps - step) / 8) > _TOLERANCE:
            break
        progress.update(float(np.clip(np.log(errors[-1]) / np.log(_TOLERANCE), 0, 1)), "Conjugate gradients")
        smoothed = preconditioned(residual)
        earlier, energy = energy, (residual * smoothed).sum(axis=0)
        direction = smoothed + ratio(energy, earlier) * direction
        image = system(direction)
        length = ratio(energy, (direction * image).sum(axis=0))
        solution += length * direction
        residual -= length * image
    return solution, False
