"""Eigenvalues far below the rounding of floats.

Only the Cholesky factor of the Gram matrix needs high precision. With pivoting, its columns are well
conditioned once each is scaled, and then one-sided Jacobi rotations in floats find every singular value to
a small relative error. So the weights need no more than floats either.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import arb, arb_mat, ctx

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.eigen.modes import EPSILON, Modes, first_signs
from rkhs_mercer.quadrature import ball_gauss
from rkhs_studio.arrays import Array, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    Node,
    as_matrix,
    ball_values,
    coordinates,
    midpoints,
    pair_coordinates,
    working_precision,
)
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import SIX_DIGITS, STEP_ROUNDING, UNIT_ROUNDING

#: Eigenvalues this far below the first are not computed: floats could not hold them.
SMALLEST = 1e-280
PRECISIONS = (192, 512, 1280)
#: The limit on the size of a factor.
MAX_ENTRIES = 500_000
_CHUNK = 16
#: A smaller eigenvalue would lose digits to underflow.
LEAST_EIGENVALUE = 1e-305


@dataclass(frozen=True, eq=False)
class BallGram:
    """A Gram matrix at the present precision, with `blocks` in the place of its own along the diagonal."""

    kernel: Node
    points: Array
    blocks: tuple[Array, ...] = ()

    def diagonal(self) -> Array:
        if self.blocks:
            return np.concatenate([block.diagonal() for block in self.blocks])
        return ball_values(self.kernel, pair_coordinates(self.points, self.points))

    def column(self, index: int, rows: Array) -> Array:
        """The entries of a column in the rows of a mask, and 0 in the others."""
        entries = np.full(len(rows), arb(0), object)
        if self.blocks:
            order = len(self.blocks[0])
            panel, place = divmod(index, order)
            is_own = np.arange(len(rows)) // order == panel
            entries[is_own] = self.blocks[panel][:, place]
            rows = rows & ~is_own
        if rows.any():
            at = pair_coordinates(self.points[rows], self.points[index : index + 1])
            entries[rows] = ball_values(self.kernel, at)
        return entries


@dataclass(frozen=True, eq=False)
class _Factor:
    columns: list[Array]
    pivots: list[int]
    #: The trace that the columns leave unexplained.
    remainder: float
    #: Whether the pivots sank to the rounding of this precision before enough were found.
    is_exhausted: bool


def precise_modes(
    gram_at: Callable[[int], BallGram], weights: Vector, count: int, progress: Progress, least_bits: int = 0
) -> Modes:
    """The eigenpairs of K·diag(weights), at the first precision that is enough. `gram_at` takes the bits."""
    from scipy.linalg.lapack import dgejsv

    for bits in (bits for bits in PRECISIONS if bits >= least_bits):
        with working_precision(bits):
            gram = gram_at(bits)
            factor = _cholesky(gram, weights, count, progress)
        if not factor.is_exhausted:
            break
    if not factor.columns:
        return Modes(np.zeros(0), np.zeros(0), np.zeros((len(weights), 0)), weights, True, bits)
    roots = np.sqrt(weights)[:, None]
    columns = midpoints(np.array(factor.columns).T)
    singular, left, right, scales, _, _ = dgejsv(roots * columns, joba=0, jobr=0, jobp=1)
    singular = singular * scales[1] / scales[0]
    kept = np.count_nonzero(singular[:count] ** 2 > max(SMALLEST * singular[0] ** 2, LEAST_EIGENVALUE))
    signs = first_signs(left[:, :kept])
    singular, left, right = singular[:kept], left[:, :kept] * signs, right[:, :kept] * signs
    is_light = roots < SIX_DIGITS * roots.max()
    values = np.where(is_light, columns @ right / singular, left / np.where(is_light, 1, roots))
    rounding = (40 + 4 * len(factor.pivots)) * EPSILON * singular**2 + factor.remainder
    is_complete = factor.is_exhausted and kept == len(factor.pivots)
    interpolate = partial(_coordinates, gram=gram, factor=factor, rotation=right, bits=bits)
    return Modes(
        singular**2, rounding, values, weights, is_complete, bits, None if gram.blocks else interpolate
    )


def _cholesky(gram: BallGram, weights: Vector, count: int, progress: Progress) -> _Factor:
    size = len(weights)
    diagonal = gram.diagonal()
    scale = float(np.max(midpoints(diagonal) * weights))
    if not math.isfinite(scale):
        raise InputError("The kernel has no finite value somewhere on the diagonal.", "kernel")
    if scale <= 0:
        return _Factor([], [], 0.0, True)
    # Sizes are compared as floats, with the first at 2⁵⁰⁰ so that the last does not underflow.
    lift = arb(2) ** 500 / scale
    lifted = np.array([lift * weight for weight in weights.tolist()])
    noise = 2.0 ** (500 + 80 - ctx.prec)
    is_open = np.ones(size, bool)
    columns: list[Array] = []
    pivots: list[int] = []
    zeros = np.full(size, arb(0), object)
    enough = 2.0**500 * SMALLEST * UNIT_ROUNDING / 10
    while True:
        sizes = np.where(is_open, midpoints(diagonal * lifted), 0)
        pivot, left_over = int(sizes.argmax()), float(abs(sizes).sum())
        is_exhausted = left_over <= noise * size
        # A kernel with kinks is indefinite at the level of its discretization error.
        is_spent = sizes[pivot] <= -sizes.min() or size * len(pivots) > MAX_ENTRIES
        if is_exhausted or is_spent or left_over <= enough:
            is_short = is_exhausted and is_open.any() and (len(pivots) < count or noise * size > enough)
            return _Factor(columns, pivots, float(arb(left_over) / lift), bool(is_short))
        if len(pivots) == count - 1:
            enough = max(enough, STEP_ROUNDING * sizes[pivot])
        if len(pivots) % _CHUNK == 0:
            progress.update(min(len(pivots) / (count + 20), 1), f"Eigenvalues at {ctx.prec} bits")
            # The factor's rows that are still open, with room for the next columns.
            rows = np.flatnonzero(is_open)
            lower = as_matrix(np.stack([*columns, *[zeros] * _CHUNK], axis=1)[rows])
        place, width = int(rows.searchsorted(pivot)), lower.ncols()
        known = as_matrix(gram.column(pivot, is_open)[rows, None])
        known -= lower * arb_mat(width, 1, [lower[place, k] for k in range(width)])
        entries = (known * (1 / diagonal[pivot].mid().sqrt())).mid().entries()
        for place, entry in enumerate(entries):
            lower[place, len(pivots)] = entry
        column = zeros.copy()
        column[rows] = np.fromiter(entries, object)
        column[~is_open] = arb(0)
        is_open[pivot] = False
        diagonal[is_open] -= column[is_open] * column[is_open]
        columns.append(column)
        pivots.append(pivot)


def _coordinates(
    function: Node, gram: BallGram, factor: _Factor, rotation: Matrix, bits: int
) -> tuple[Vector, Vector]:
    """aⱼ/√λⱼ with no division by λⱼ. The factor's columns are orthonormal in H: interpolate f by them at the
    pivots, and rotate. The share of the last few columns stands for that of all which were left out."""
    count = rotation.shape[1]
    if not allows_balls(function):
        return np.zeros(count), np.full(count, np.inf)
    with working_precision(bits):
        residual = ball_values(function, coordinates("x", gram.points[factor.pivots]))
        newton = np.empty(len(residual))
        for step, column in enumerate(factor.columns):
            coefficient = (residual[step] / column[factor.pivots[step]]).mid()
            residual = residual - column[factor.pivots] * coefficient
            newton[step] = float(coefficient)
    with np.errstate(over="ignore", invalid="ignore"):
        errors = 100 * abs(newton[-3:]) @ abs(rotation[-3:]) + 100 * EPSILON * abs(newton).max()
        return newton @ rotation, np.nan_to_num(errors, nan=np.inf)


def triangle_blocks(kernel: Node, edges: Array, order: int, bits: int) -> tuple[Array, ...]:
    """The diagonal blocks of `blocks.galerkin_matrix`, in high precision."""
    shares, outer, inner = _triangle(order, bits)
    blocks = []
    for start, width in zip(edges[:-1], np.diff(edges), strict=True):
        x = shares[:, None] * width + start
        values = ball_values(kernel, {"x1": x, "y1": np.outer(shares, shares) * width + start})
        rows = [(arb_mat([row.tolist()]) * basis).entries() for row, basis in zip(values, inner, strict=True)]
        half = outer * arb_mat(rows)
        blocks.append(np.array((half + half.transpose()).mid().tolist(), object))
    return tuple(blocks)


@cached(8)
def _triangle(order: int, bits: int) -> tuple[Array, arb_mat, list[arb_mat]]:
    """With x = s and y = s·t: the nodes, and the weighted polynomials in x and, for each s, in y."""
    shares, weights = ball_gauss(order + 6, bits)
    with working_precision(bits + 4 * order):
        nodes, node_weights = ball_gauss(order, bits)
        powers = np.arange(order).astype(object)
        # Lagrange's polynomials, each divided by its integral.
        scaled = arb_mat((nodes[:, None] ** powers * node_weights[:, None]).tolist()).inv().mid()
        monomials = shares[:, None] ** powers
        weighted = arb_mat((monomials * weights[:, None]).tolist())
        outer = arb_mat((monomials * (weights * shares)[:, None]).tolist()) * scaled
        entries = np.array(scaled.tolist(), object)
        inner = [(weighted * arb_mat((entries * row[:, None]).tolist())).mid() for row in monomials]
        return shares, outer.transpose().mid(), inner
