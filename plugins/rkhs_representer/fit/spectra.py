"""The regularization of ridge, from one eigendecomposition."""

from dataclasses import replace
from functools import partial

import numpy as np

from rkhs_representer.fit.validation import Spectrum, Validation, ridge_penalties
from rkhs_representer.solvers.iterative import Operator
from rkhs_representer.solvers.sketch import row_products
from rkhs_representer.solvers.threads import threads_for
from rkhs_representer.space import Space
from rkhs_representer.targets import Targets
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.data import Folds
from rkhs_studio.kernels import low_rank
from rkhs_studio.numerics import in_parallel, sample_rows, single_blas_thread, strips
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import ROUGH, STEP_ROUNDING, SUM_ROUNDING

#: The most rows whose Gram matrix is diagonalized whole.
DENSE_ROWS = 4000
#: The least penalty that is tried, as a share of the Gram matrix's norm.
LEAST_PENALTY = 1e-10
_SMALL = 300
#: The greatest rank of a factor, as a share of the rows that may be diagonalized whole.
_RANK_SHARE = 3 / 8
#: Above so many rows, a factor may stand in for the Gram matrix at penalties far above what it leaves out.
_LARGE = 2000
#: The least of those, in units of the mean that is left out of k(x, x). The best must lie well above it.
_LEAST_ABOVE, _BEST_ABOVE = 30, 100
EXACT = "exact leave-one-out"


def leave_one_out(
    space: Space, targets: Targets, folds: Folds, progress: Progress, most: int = DENSE_ROWS, noise: float = 0
) -> tuple[Validation, Operator | None]:
    """With it comes about (K + λI)⁻¹ for the best λ, unless only a sample of the rows was used."""
    truth = targets.columns
    if len(space) > _SMALL and (factored := _low_rank_spectrum(space, truth, most, progress)):
        spectrum, left_out = factored
        method = f"leave-one-out, by a factor of rank {len(spectrum.values):,}" if left_out else EXACT
        with single_blas_thread():
            validation = spectrum.validation(targets, folds, np.arange(len(space)), method, noise)
        if validation.penalty >= _BEST_ABOVE * left_out:
            return validation, partial(spectrum.solved, validation.penalty)
        del factored, spectrum
    rows = sample_rows(space.points, most)
    method = EXACT if len(rows) == len(space) else f"leave-one-out within a sample of {len(rows):,} rows"
    spectrum = _dense_spectrum(space.among(rows), truth[rows], progress)
    with single_blas_thread():
        validation = spectrum.validation(
            targets.among(rows), folds.among(rows), np.arange(len(rows)), method, noise
        )
    inverse = partial(spectrum.solved, validation.penalty) if len(rows) == len(space) else None
    return replace(validation, rows=rows), inverse


class RidgePath:
    """The values at some other points of the fits with any penalty."""

    def __init__(self, space: Space, truth: Matrix, raw: Matrix, progress: Progress) -> None:
        with threads_for(2 * len(space)):
            self._spectrum = spectrum = _dense_spectrum(space, truth, progress)
            across = space.gram(raw).dense() - space.has_intercept * space.gram().times(
                np.full(len(space), 1 / len(space))
            )
            self._across = (across - space.offsets(across.T)[:, None]) @ spectrum.vectors
        self.penalties = ridge_penalties(spectrum.values.max(initial=0), spectrum.floor)

    def predictions(self, penalty: float) -> Matrix:
        spectrum = self._spectrum
        return self._across @ (spectrum.loadings / (spectrum.values + penalty)[:, None]) + spectrum.offsets


def spectrum_of(space: Space, truth: Matrix, values: Vector, vectors: Matrix, floor: float) -> Spectrum:
    offsets = space.offsets(truth)
    with single_blas_thread():
        loadings = vectors.T @ (truth - offsets)
    return Spectrum(np.maximum(values, 0), vectors, loadings, offsets, len(space), space.has_intercept, floor)


def _dense_spectrum(space: Space, truth: Matrix, progress: Progress) -> Spectrum:
    gram = space.centered_gram(progress)
    matrix = gram.matrix
    if space.has_intercept:  # This parts the constant vector from the null space, and puts it first.
        matrix -= gram.size / len(space)
    progress.update(0.5, "Leave-one-out errors")
    values, vectors = _eigenpairs(matrix)
    first = int(space.has_intercept)
    return spectrum_of(space, truth, values[first:], vectors[:, first:], LEAST_PENALTY * gram.size)


def _eigenpairs(matrix: Matrix) -> tuple[Vector, Matrix]:
    """This takes as long as Cholesky's factorization of thrice the rows."""
    with threads_for(3 * len(matrix)):
        return np.linalg.eigh(matrix)


def _low_rank_spectrum(
    space: Space, truth: Matrix, dense_rows: int, progress: Progress
) -> tuple[Spectrum, float] | None:
    """That of a factor of modest rank, and the mean that it leaves out of k(x, x), or 0 if only rounding."""
    trace, size = float(space.kernel.diagonal(space.points).sum()), len(space)
    target, most = SUM_ROUNDING * trace, min(size // 2, int(_RANK_SHARE * dense_rows))
    sketch = low_rank(space.kernel, space.points, target, most, size <= _LARGE, progress=progress)
    left_out, factor = 0.0 if sketch.error <= 2 * target else sketch.error / size, sketch.factor
    if left_out and (size <= _LARGE or _BEST_ABOVE * sketch.error > 0.1 * trace):
        return None
    if space.has_intercept:
        factor -= factor.mean(axis=1, keepdims=True)
    # A nearly constant kernel has lost its digits to the constant, which the dense route keeps apart.
    if np.trace(normal := row_products(factor)) <= ROUGH * trace:
        return None
    values, mixes = _eigenpairs(normal)
    kept = values > STEP_ROUNDING * values[-1]
    whitening = mixes[:, kept] / np.sqrt(values[kept])
    vectors = np.vstack(in_parallel(lambda part: factor[:, part].T @ whitening, strips(size, 1 + size // 4)))
    floor = max(LEAST_PENALTY * trace, _LEAST_ABOVE * left_out)
    return spectrum_of(space, truth, values[kept], vectors, floor), left_out
