"""PCA of rows' coordinates in a basis, by passes over the rows that never hold those coordinates.

A pass multiplies a few trial axes by the rows' scatter matrix. That gives the best axes in their span
(Rayleigh and Ritz) and their residuals. A sample's scatter matrix then turns the residuals into corrections,
as in Davidson's method, and foretells how much the eigenvalues would gain by them.
"""

from dataclasses import dataclass

import numpy as np

from rkhs_kpca.pca.landmarks import Basis
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics import CORES, in_parallel, strips
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import SUM_ROUNDING

#: Spare trial axes are taken for eigenvalues above this share of the last one wanted, up to so many.
_CLOSE, _MOST_SPARE = 0.65, 120
_TILE_ENTRIES = 200_000


@dataclass(frozen=True, eq=False)
class Guide:
    """The eigenpairs of a sample's scatter matrix, scaled to all rows. The first `size` are tried first."""

    values: Vector
    vectors: Matrix
    mean: Vector
    size: int

    @classmethod
    def of(cls, scatter: Matrix, mean: Vector, count: int) -> "Guide":
        values, vectors = np.linalg.eigh(scatter)
        values, vectors = values[::-1], vectors[:, ::-1]
        close = int((values > _CLOSE * values[:count].min()).sum())
        size = min(len(values), int(np.clip(close, count + 3, count + _MOST_SPARE)))
        return cls(values, vectors, mean, size)

    def corrections(self, values: Vector, residuals: Matrix) -> Matrix:
        """(θ − S)⁻¹r for each residual r with its eigenvalue θ, outside the span of the trial axes."""
        rest, floor = self.vectors[:, self.size :], SUM_ROUNDING * values[0]
        gaps = np.maximum(values - self.values[self.size :, None], np.maximum(0.2 * values, floor))
        return np.asarray(rest @ (rest.T @ residuals / gaps))


@dataclass(frozen=True, eq=False)
class Pass:
    """The best `axes` that a pass found. `gains` estimates by how much each of the `values` is too low.

    `lengths` are the rows' squared distances from the guide's mean, and `unexplained` those from the span of
    the axes through it.
    """

    values: Vector
    axes: Matrix
    mean: Vector
    gains: Vector
    next_trial: Matrix
    lengths: Vector
    unexplained: Vector
    #: What takes the rows' coordinates along the trial axes, and a last one of 1, to their scores.
    to_scores: Matrix


def one_pass(
    basis: Basis,
    guide: Guide,
    trial: Matrix,
    points: Matrix,
    lengths: Vector,
    kept: Matrix | None,
    progress: Progress,
) -> Pass:
    """`trial` has orthonormal columns, and `lengths` are the squared lengths of the points' features.

    `kept`, if given, receives the rows' coordinates along the trial axes, and a last one of 1.
    """
    size, width = len(points), trial.shape[1]
    # The last column first takes the product with the mean, and then holds the ones that sum over the rows.
    directions = np.column_stack([trial, guide.mean])
    weights, offsets = basis.mix @ directions, (basis.base + guide.mean) @ directions
    lengths, unexplained = lengths - guide.mean @ guide.mean, np.empty(size)
    step = max(64, _TILE_ENTRIES // len(basis.anchors))

    def sums(run: slice) -> Matrix:
        gram = basis.space.gram(points[run], basis.anchors)
        rows = np.empty((gram.shape[0], width + 1)) if kept is None else kept[run]
        room, back = np.empty((step, len(weights))), np.zeros((len(weights), width + 1))
        for strip in strips(len(rows), step):
            tile = gram.tile(strip, out=room[: strip.stop - strip.start])
            part = np.matmul(tile, weights, out=rows[strip])
            part -= offsets
            lengths[run][strip] -= 2 * part[:, -1]
            part[:, -1] = 1
            back += tile.T @ part
        unexplained[run] = lengths[run] - np.einsum("ij,ij->i", rows[:, :-1], rows[:, :-1])
        return np.hstack([rows.T @ rows, back.T])

    runs = strips(size, min(24 * step, -(-size // CORES)))
    total = np.sum(in_parallel(sums, runs, progress, "Streaming the rows"), axis=0)
    products, shifts = total[:-1, :width], total[-1, :width] / size * basis.space.center
    images = total[:, width + 1 :] @ basis.mix - np.outer(total[:, width], basis.base)
    mean = images[-1] / size * basis.space.center
    values, rotation = np.linalg.eigh(products - size * np.outer(shifts, shifts))
    values, rotation = values[::-1], rotation[:, ::-1]
    axes = trial @ rotation
    residuals = (images[:-1].T - size * np.outer(mean, shifts)) @ rotation - axes * values
    corrections = guide.corrections(values, residuals)
    gains = np.einsum("ij,ij->j", residuals, corrections)
    to_scores = np.vstack([rotation, -shifts @ rotation])
    next_trial = np.linalg.qr(axes + corrections)[0]
    return Pass(values, axes, mean, gains, next_trial, lengths, unexplained, to_scores)
