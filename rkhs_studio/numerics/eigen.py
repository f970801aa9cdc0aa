"""The leading eigenpairs of a large symmetric matrix that is known by its products."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics.threads import single_blas_thread
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import NOISE, ROOT_ROUNDING, SIX_DIGITS, SUM_ROUNDING, TINY

_MAX_BASIS = 400
_MAX_STEPS = 400
_CACHED_SIZE = 2500
#: An eigenvalue's error is about the square of its residual, so this gives all digits.
_RESIDUAL = 1e-8


@dataclass(frozen=True)
class Eigenpairs:
    """Largest first. Some eigenvalue lies within each residual of each value.

    `lowest` is the least Rayleigh quotient that was met, at `lowest_vector`. Well below 0, it shows the
    matrix indefinite.
    """

    values: Vector
    vectors: Matrix
    residuals: Vector
    lowest: float
    lowest_vector: Vector


def dense_eigenpairs(matrix: Matrix, count: int) -> Eigenpairs:
    """All eigenvalues are found: asked for a few that are tied, LAPACK can return fewer."""
    values, vectors = np.linalg.eigh(matrix)
    leading = values[::-1][:count]
    rounding = len(values) * np.finfo(float).eps * abs(values).max()
    residuals = np.full(len(leading), rounding)
    return Eigenpairs(leading, vectors[:, ::-1][:, :count], residuals, float(values[0]), vectors[:, 0])


def leading_eigenpairs(
    times: Callable[[Matrix], Matrix],
    size: int,
    count: int,
    tolerance: float = _RESIDUAL,
    noise: float = 0,
    seed: int = 0,
    start: Matrix | None = None,
    progress: Progress = SILENT,
) -> Eigenpairs:
    """Block Lanczos, until each residual is below `tolerance` times its eigenvalue, or below `noise`.

    An eigenvalue's own error is about the square of its residual over the gap. A block costs one pass over
    the matrix, as a single vector does, and it finds as many copies of a repeated eigenvalue as it has
    vectors. A narrow one needs a smaller basis, so it is tried first, and is enough if no tie fills it.
    """
    width = max(count + 3, 8)
    if start is None:
        width += -width % 8  # BLAS takes vectors eight at a time.
    if 6 * width >= size:
        return dense_eigenpairs(times(np.eye(size)), count)
    random = np.random.default_rng(seed)
    with single_blas_thread():
        narrow = 16 if size > _CACHED_SIZE else 8 if count > 20 else 2
        if start is None and narrow < width:
            block = random.standard_normal((narrow, size))
            eigenpairs = _lanczos(times, block, count, tolerance, noise, random, progress)
            if not _may_hide_a_copy(eigenpairs.values[eigenpairs.values > noise], narrow, tolerance):
                return eigenpairs
        block = random.standard_normal((width, size))
        if start is not None:
            block[: start.shape[1]] = start.T[:width]
        return _lanczos(times, block, count, tolerance, noise, random, progress)


def _may_hide_a_copy(values: Vector, width: int, tolerance: float) -> bool:
    """Whether `width` eigenvalues are so close that one more among them need not show in a residual.

    Farther apart, it hides only if the random block all but misses it, which is rarer the wider the block.
    """
    closest = max(2 * 50 ** (1 / (width - 1)) * tolerance, SIX_DIGITS)
    return bool((values[: 1 - width] <= (1 + closest) * values[width - 1 :]).any())


def _lanczos(
    times: Callable[[Matrix], Matrix],
    block: Matrix,
    count: int,
    tolerance: float,
    noise: float,
    random: np.random.Generator,
    progress: Progress,
) -> Eigenpairs:
    """Vectors are rows here. Every block is made orthogonal to all before it, and a full basis restarts."""
    width, size = block.shape
    most = min(size - width, max(_MAX_BASIS, 5 * width, 5 * count))
    basis, projected = np.empty((most, size)), np.zeros((most, most))
    used, steps = 0, _MAX_STEPS + 5 * count // width
    lowest, lowest_vector = np.inf, block[0]
    # With a narrow block the small problem costs more than a product, so it is not solved at every step.
    next_solved = 2 * count if width < count else 0
    for step in range(steps):
        new = slice(used, used + width)
        basis[new] = _orthonormal(block, basis[:used], random)
        used += width
        block = times(basis[new].T).T
        projected[new, :used] = block @ basis[:used].T
        block = block - projected[new, :used] @ basis[:used]
        is_last = step == steps - 1
        if used < next_solved and used + width <= most and not is_last:
            continue
        values, mixes = np.linalg.eigh(projected[:used, :used])
        values, mixes = values[::-1], mixes.T[::-1]
        if values[-1] < lowest:
            lowest, lowest_vector = values[-1], mixes[-1] @ basis[:used]
        # Only the last block's image leaves the basis, so it holds every residual.
        residuals = np.sqrt(abs(((mixes[:count, new] @ (block @ block.T)) * mixes[:count, new]).sum(axis=1)))
        allowed = tolerance * abs(values[:count]) + noise + SUM_ROUNDING * abs(values).max() + TINY
        if (excess := np.log((residuals / allowed).max() + TINY)) <= 0 or is_last:
            break
        progress.update(float(np.clip(1 + excess / np.log(tolerance), 0, 1)), "Eigenvectors")
        if used + width > most:
            kept = max(count, used // 2)
            basis[:kept] = mixes[:kept] @ basis[:used]
            projected[:kept, :kept], used = np.diag(values[:kept]), kept
        next_solved = used + used // 8
    return Eigenpairs(
        values[:count], (mixes[:count] @ basis[:used]).T, residuals, float(lowest), lowest_vector
    )


def _orthonormal(block: Matrix, basis: Matrix, random: np.random.Generator) -> Matrix:
    """Orthonormal rows, orthogonal to the basis. Random directions replace those that are used up."""
    for _ in range(8):
        block = block / np.maximum(np.sqrt(np.einsum("ij,ij->i", block, block)), TINY)[:, None]
        block -= (block @ basis.T) @ basis
        weights, mixes = np.linalg.eigh(block @ block.T)
        block = (mixes / np.sqrt(np.maximum(weights, SUM_ROUNDING))).T @ block
        if weights[0] > 0.05:
            break
        spent = np.einsum("ij,ij->i", block, block) < NOISE
        block[spent] = random.standard_normal((spent.sum(), block.shape[1]))
    return block


def with_fixed_signs(vectors: Matrix) -> Matrix:
    """Each column with the sign that makes its sum of cubes positive, which no order of the rows changes.

    Where a column is symmetric about 0, that sum vanishes, and its first large entry is made positive.
    """
    cubes = np.einsum("ij,ij,ij->j", vectors, vectors, vectors)
    largest = np.maximum(vectors.max(axis=0), -vectors.min(axis=0))
    for j in np.flatnonzero(abs(cubes) < ROOT_ROUNDING * largest**3):
        cubes[j] = vectors[np.argmax(abs(vectors[:, j]) > largest[j] / 2), j]
    return np.asarray(vectors * np.where(cubes < 0, -1, 1))
