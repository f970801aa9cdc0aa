"""Ridge on thousands of rows, by conjugate gradients with a low-rank factor as the preconditioner."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rkhs_representer.solvers.sketch import Sketch, preconditions, sketch_of
from rkhs_representer.solvers.threads import product, threads_for, transposed_product
from rkhs_representer.space import Solution, Space
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.kernels import Gram
from rkhs_studio.numerics import SymmetricTiles, single_blas_thread
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import AGREEMENT, DISTINCT

Operator = Callable[[Matrix], Matrix]

_TOLERANCE = 1e-10
_MAX_CONDITION = 2e10
#: Single precision moves the eigenvalues by about 1e-7·k(x, x)·√n. The penalty must stand clear of that.
_SINGLE_NOISE = 1e-6


def solve_iteratively(
    space: Space, truth: Matrix, penalty: float, progress: Progress, inverse: Operator | None = None
) -> Solution | None:
    """None if the system is so ill-conditioned that only a factorization in full precision will do.

    `inverse` is close to (K + λI)⁻¹, if such a one is at hand.
    """
    trace = float(space.kernel.diagonal(space.points).sum())
    if not 0 < trace < _MAX_CONDITION * penalty:
        return None
    system, gram = _System(space, truth, penalty, progress), space.kernel.gram(space.points - space.origin)
    if inverse:
        method = "conjugate gradients, preconditioned by an eigendecomposition"
        if solution := system.solve(gram.triangle(progress).times, inverse, method):
            return solution
    sketch = sketch_of(space, penalty, progress)
    rank, error = len(sketch.low_rank.pivots), sketch.low_rank.error
    method, inverse = f"conjugate gradients, preconditioned at rank {rank}", _inverse_of(sketch, penalty)
    if error <= DISTINCT * penalty:
        times = _SparingProducts(gram, sketch, AGREEMENT * float(np.linalg.norm(system.centered)))
        method = f"a factor of rank {rank}" if error <= AGREEMENT * penalty else method
        solution = system.solve(times, inverse, method)
        if solution is None:
            return None
        leverages = partial(sketch.leverages, penalty, space.has_intercept)
        return replace(solution, gap=(solution.gap**0.5 + times.slack) ** 2, leverages=leverages)
    tiles = gram.triangle(progress)
    is_promising = preconditions(len(space), rank, error, penalty)
    if is_promising and (solution := system.solve(tiles.times, inverse, method)):
        return solution
    del sketch, inverse
    is_clear = penalty > _SINGLE_NOISE * trace / np.sqrt(len(space))
    if is_clear and (factored := _single_precision_inverse(tiles, penalty)):
        return system.solve(
            tiles.times, factored, "Cholesky factorization in single precision, refined in double"
        )
    return None


class _System:
    """(K + λI)c + b = y. Each attempt starts where the one before it gave up."""

    def __init__(self, space: Space, truth: Matrix, penalty: float, progress: Progress) -> None:
        self._space, self._penalty, self._progress = space, penalty, progress
        self._offsets = space.offsets(truth)
        self.centered = truth - self._offsets
        self._reached: Matrix = np.zeros(truth.shape)

    def solve(self, times: Operator, inverse: Operator, method: str) -> Solution | None:
        """`times` is the product with K, and `inverse` the preconditioner."""
        space, penalty = self._space, self._penalty

        def system(block: Matrix) -> Matrix:
            return times(block) + penalty * block

        steps = 20 + len(space) // 100  # About so many cost as much as a factorization.
        with single_blas_thread():
            self._reached, is_done = _conjugate_gradients(
                system, inverse, self.centered, self._reached, space.has_intercept, steps, self._progress
            )
            if not is_done:
                return None
            coefficients = self._reached - space.offsets(self._reached)
            values = times(coefficients)
        level = space.offsets(self.centered - values)
        gap = float(np.square(self.centered - level - values - penalty * coefficients).sum())
        return space.solution(coefficients, self._offsets + level, values, self._offsets + level, gap, method)


class _SparingProducts:
    """Products with a Gram matrix that has a close factor, each wrong by no more than `allowed`.

    The factor does for a block that is short, or near the last one whose product is known.
    """

    def __init__(self, gram: Gram, sketch: Sketch, allowed: float) -> None:
        self._gram, self._sketch, self._allowed = gram, sketch, allowed
        self._known: list[tuple[Matrix | float, Matrix | float]] = [(0.0, 0.0)]
        #: A bound on the error of the last product.
        self.slack = 0.0

    def __call__(self, block: Matrix) -> Matrix:
        for known, image in self._known:
            self.slack = self._sketch.low_rank.error * float(np.linalg.norm(block - known))
            if self.slack <= self._allowed:
                return image + self._sketch.times(block - known)
        exact, self.slack = self._gram.symmetric_times(block), 0.0
        self._known[1:] = [(block.copy(), exact)]
        return exact


def _inverse_of(sketch: Sketch, penalty: float) -> Operator:
    """Woodbury's formula for (FᵀF + μI)⁻¹, where μ takes in the mean of what the factor leaves out."""
    factor = sketch.low_rank.factor
    shift = penalty + sketch.low_rank.error / factor.shape[1]
    _, whitening = sketch.moments.whitening(shift)

    def inverse(block: Matrix) -> Matrix:
        weights = whitening @ (whitening.T @ product(factor, block))
        return np.asarray((block - transposed_product(factor, weights)) / shift)

    return inverse


def _single_precision_inverse(tiles: SymmetricTiles, penalty: float) -> Operator | None:
    from scipy.linalg.blas import strsv
    from scipy.linalg.lapack import spotrf

    system = tiles.lower(np.float32)
    system.flat[:: tiles.size + 1] += penalty
    with threads_for(tiles.size):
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
