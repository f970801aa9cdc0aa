"""The leading eigenpairs of a large symmetric matrix that is known by its products."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics.threads import single_blas_thread
from rkhs_studio.progress import SILENT, Progress

_MAX_BASIS = 600
_MAX_STEPS = 400


@dataclass(frozen=True)
class Eigenpairs:
    """Largest first. Some eigenvalue lies within each residual of each value.

    `lowest` is the least Rayleigh quotient that was met: well below 0, it shows the matrix indefinite.
    """

    values: Vector
    vectors: Matrix
    residuals: Vector
    lowest: float


def dense_eigenpairs(matrix: Matrix, count: int) -> Eigenpairs:
    """All eigenvalues are found: asked for a few that are tied, LAPACK can return fewer."""
    values, vectors = np.linalg.eigh(matrix)
    leading = values[::-1][:count]
    rounding = len(values) * np.finfo(float).eps * abs(values).max()
    return Eigenpairs(leading, vectors[:, ::-1][:, :count], np.full(len(leading), rounding), float(values[0]))


def leading_eigenpairs(
    times: Callable[[Matrix], Matrix],
    size: int,
    count: int,
    tolerance: float = 1e-8,
    noise: float = 0,
    seed: int = 0,
    start: Matrix | None = None,
    progress: Progress = SILENT,
) -> Eigenpairs:
    """Block Lanczos, until each residual is below `tolerance` times its eigenvalue, or below `noise`.

    A block costs one pass over the matrix, as a single vector does, and it finds every copy of a repeated
    eigenvalue. An eigenvalue's own error is about the square of its residual over the gap.
    """
    width = min(size, max(count + 4, 8))
    most = min(size, max(_MAX_BASIS, 5 * width))
    if 4 * width >= size:
        return dense_eigenpairs(times(np.eye(size)), count)
    random = np.random.default_rng(seed)
    basis, images = np.empty((most, size)), np.empty((most, size))  # One vector to a row.
    projected = np.zeros((most, most))
    block = random.standard_normal((width, size))
    if start is not None:
        block[: start.shape[1]] = start.T[:width]
    used, lowest = 0, np.inf
    with single_blas_thread():
        for _ in range(_MAX_STEPS):
            new = slice(used, used + width)
            basis[new] = _orthonormal(block, basis[:used], random)
            images[new] = times(basis[new].T).T
            used += width
            projected[new, :used] = images[new] @ basis[:used].T
            values, mixes = np.linalg.eigh(projected[:used, :used])
            lowest = min(lowest, values[0])
            values, mixes = values[::-1], mixes.T[::-1]
            vectors = mixes[:width] @ basis[:used]
            block = mixes[:width] @ images[:used] - values[:width, None] * vectors
            residuals = np.sqrt(np.einsum("ij,ij->i", block[:count], block[:count]))
            allowed = tolerance * abs(values[:count]) + noise + 1e-14 * abs(values).max() + 1e-300
            if (excess := (residuals / allowed).max()) <= 1:
                break
            progress.update(float(np.clip(1 - np.log(excess) / -np.log(tolerance), 0, 1)), "Eigenvectors")
            if used + width > most:  # Restart from the better half.
                kept = max(width, used // 2)
                basis[:kept], images[:kept] = mixes[:kept] @ basis[:used], mixes[:kept] @ images[:used]
                projected[:kept, :kept], used = np.diag(values[:kept]), kept
    return Eigenpairs(values[:count], vectors[:count].T, residuals, float(lowest))


def _orthonormal(block: Matrix, basis: Matrix, random: np.random.Generator) -> Matrix:
    """Orthonormal rows, orthogonal to the basis. Random directions replace those that are used up."""
    for _ in range(8):
        block = block / np.maximum(np.sqrt(np.einsum("ij,ij->i", block, block)), 1e-300)[:, None]
        block -= (block @ basis.T) @ basis
        weights, mixes = np.linalg.eigh(block @ block.T)
        block = (mixes / np.sqrt(np.maximum(weights, 1e-14))).T @ block
        if weights[0] > 0.05:
            break
        spent = np.einsum("ij,ij->i", block, block) < 1e-12
        block[spent] = random.standard_normal((spent.sum(), block.shape[1]))
    return block


def with_fixed_signs(vectors: Matrix) -> Matrix:
    """Each column with the sign that makes its sum of cubes positive, which no order of the rows changes.

    Where a column is symmetric about 0, that sum vanishes, and its first large entry is made positive.
    """
    cubes = np.einsum("ij,ij,ij->j", vectors, vectors, vectors)
    largest = np.maximum(vectors.max(axis=0), -vectors.min(axis=0))
    for j in np.flatnonzero(abs(cubes) < 1e-7 * largest**3):
        cubes[j] = vectors[np.argmax(abs(vectors[:, j]) > largest[j] / 2), j]
    return np.asarray(vectors * np.where(cubes < 0, -1, 1))
