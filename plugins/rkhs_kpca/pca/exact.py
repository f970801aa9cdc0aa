"""Kernel PCA with every entry of the Gram matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rkhs_kpca.pca.components import Components, resolved
from rkhs_kpca.pca.space import Space, centered
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.kernels import EPSILON
from rkhs_studio.numerics import (
    Eigenpairs,
    SinglePrecision,
    SymmetricTiles,
    dense_eigenpairs,
    fits_in_memory,
    leading_eigenpairs,
    require_memory,
)
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import TINY

#: Up to so many rows the matrix is decomposed whole; then one triangle is held; then none of it.
_DENSE_ROWS, HELD_ROWS, MAX_ROWS = 250, 25_000, 100_000
#: From so many rows, and up to so many components, products are the cost, and single precision halves it.
_SINGLE_ROWS, _SINGLE_COUNT = 6000, 40
#: An eigenvalue has twice the digits of its vector, so this power of the tolerance is tried as the residual.
_LOOSER = 0.7


class _Centered:
    """Products with CGC. The first one also finds G's row means, in the same pass over G."""

    def __init__(self, times: Callable[[Matrix], Matrix]) -> None:
        self._times = times
        self.means: Vector = np.empty(0)

    def __call__(self, block: Matrix) -> Matrix:
        block = block - block.mean(axis=0)
        if len(self.means):
            product = self._times(block)
        else:
            product = self._times(np.column_stack([block, np.full(len(block), 1 / len(block))]))
            product, self.means = product[:, :-1], product[:, -1]
        return np.asarray(product - product.mean(axis=0))


def exact_components(
    space: Space,
    points: Matrix,
    count: int,
    tolerance: float,
    start: Matrix | None = None,
    progress: Progress = SILENT,
) -> Components:
    """`start` holds guesses at the eigenvectors."""
    size = len(points)
    if size > MAX_ROWS:
        raise InputError(f"The exact method takes up to {MAX_ROWS:,} rows, not {size:,}.", "method")
    gram = space.gram(points)
    diagonal = gram.diagonal()
    noise = space.noise(diagonal)
    means: Vector
    errors: Vector
    if size <= max(_DENSE_ROWS, min(16 * count, 1000), 6 * count):
        require_memory(40 * size**2, f"Finding {count:,} components of {size:,} rows")
        matrix = gram.dense(progress=progress)
        means = matrix.mean(axis=1)
        pairs = dense_eigenpairs(centered(matrix) if space.center else matrix, count + 1)
        errors = np.zeros(len(pairs.values))
    else:
        require_memory(16 * size * max(600, 6 * count), f"Finding {count:,} components of {size:,} rows")
        times: Callable[[Matrix], Matrix] = partial(gram.symmetric_times, progress=progress)
        if size <= HELD_ROWS and fits_in_memory(4.4 * size**2):
            times = (tiles := gram.triangle(progress)).times
            is_worth_a_copy = start is None and size >= _SINGLE_ROWS and count <= _SINGLE_COUNT
            if is_worth_a_copy and fits_in_memory(2.2 * size**2):
                start = _in_single_precision(tiles, space.center, count, tolerance, noise, progress)
        centered_times = _Centered(times)
        product = centered_times if space.center else times
        pairs, errors = _lanczos(product, size, count, tolerance, noise, start, progress)
        means = centered_times.means
    noise = max(noise, 2 * EPSILON * (abs(pairs.values[0]) + abs(means).sum()))
    kept = resolved(pairs.values[:count], noise, pairs.lowest)
    values, vectors = pairs.values[:kept], pairs.vectors[:, :kept]
    if space.center:
        vectors = vectors - vectors.mean(axis=0)
    else:
        means = np.zeros(size)
    weights, mean = vectors / np.sqrt(values), np.full(size, space.center / size)
    offsets, errors, scores = means @ weights, errors[:kept] + noise, weights * values
    trace = float(diagonal.sum() - means.sum())
    beyond = float(pairs.values[kept]) if kept < len(pairs.values) else 0
    projection = space, points, weights, mean, offsets, float(means.mean())
    lengths = diagonal - 2 * means + means.mean()
    return Components(*projection, "exact", values, errors, trace, scores, beyond, lengths)


def _in_single_precision(
    tiles: SymmetricTiles, center: bool, count: int, tolerance: float, noise: float, progress: Progress
) -> Matrix | None:
    """Eigenvectors for double precision to confirm, and the vector that may show the matrix indefinite."""
    rough = SinglePrecision(tiles, progress)
    if not np.isfinite(noise := noise + rough.noise):
        return None
    times = _Centered(rough.times) if center else rough.times
    pairs = leading_eigenpairs(times, tiles.size, count + 1, tolerance**_LOOSER / 2, noise, progress=progress)
    return np.column_stack([pairs.vectors, pairs.lowest_vector])


def _lanczos(
    times: Callable[[Matrix], Matrix],
    size: int,
    count: int,
    tolerance: float,
    noise: float,
    start: Matrix | None,
    progress: Progress,
) -> tuple[Eigenpairs, Vector]:
    """The eigenpairs, with one more to give the last its gap, and the error of each eigenvalue."""
    for residual in (tolerance,) if size <= 1000 else (tolerance**_LOOSER, tolerance):
        pairs = leading_eigenpairs(times, size, count + 1, residual, noise, start=start, progress=progress)
        errors = _eigenvalue_errors(pairs)
        if (errors <= tolerance * abs(pairs.values) + 100 * noise)[:count].all():
            break
        start = pairs.vectors
    return pairs, errors


def _eigenvalue_errors(pairs: Eigenpairs) -> Vector:
    """The residual r, or where the eigenvalue stands apart from its neighbors, r² over the gap."""
    steps = -np.diff(pairs.values) - pairs.residuals[1:] - pairs.residuals[:-1]
    gaps = np.minimum(np.r_[np.inf, steps], np.r_[steps, 0])
    return np.asarray(pairs.residuals * (pairs.residuals / np.maximum(gaps, pairs.residuals + TINY)))
