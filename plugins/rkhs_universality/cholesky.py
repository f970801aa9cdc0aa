"""Cholesky's method with the largest pivot first, in floats or in ball arithmetic."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import add, mul
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from rkhs_studio.arrays import Array
from rkhs_studio.calculus import ANYWHERE, Intractable, at_points, is_defined, normal, to_tree
from rkhs_studio.formula import (
    FiniteSet,
    Node,
    as_array,
    as_matrix,
    ball_values,
    balls,
    pair_coordinates,
    point_balls,
    working_precision,
)
from rkhs_studio.kernels import diagonal_entry
from rkhs_studio.numerics import affordable_balls
from rkhs_studio.progress import SILENT, Progress

_PRECISIONS = (256, 768, 2304, 6912)
_LEAST_CORRECT_BITS = 90
_BLOCK = 16

#: A matrix's entries at pairs of a row and a column. A factor of low rank needs few of them.
Entries = Callable[[Sequence[int], Sequence[int]], Array]


@dataclass(frozen=True, eq=False)
class Factor:
    """The Gram matrix of the `pivots` is rowsᵀ·rows there, at a precision of so many `bits`.

    `is_complete` says that the other sections are combinations of these, as far as that precision shows.
    `is_cut_short` says that a further pivot is positive, but was too small to be wanted.
    """

    pivots: list[int]
    rows: Array
    bits: int = 53
    is_complete: bool = False
    is_cut_short: bool = False

    @property
    def rank(self) -> int:
        return len(self.pivots)

    @property
    def upper(self) -> Array:
        return np.triu(self.rows[:, self.pivots])

    def relation(self) -> tuple[list[int], list[arb]]:
        """The pivots and one point more, with the only weights under which their sections can add up to 0."""
        other = min(set(range(self.rows.shape[1])) - set(self.pivots))
        if not self.rank:
            return [other], [arb(1)]
        upper, weights = self.upper, list(self.rows[:, other])
        with working_precision(self.bits):
            for i in reversed(range(self.rank)):
                weights[i] = -(weights[i] + upper[i, i + 1 :] @ weights[i + 1 :]) / upper[i, i]
        return [*self.pivots, other], [*weights, arb(1)]

    def leading(self, share: float) -> "Factor":
        """The part whose pivots are at least this share of the first."""
        roots = self.upper.diagonal()
        rank = sum(bool(root > roots[0] * share**0.5) for root in roots)
        return Factor(self.pivots[:rank], self.rows[:rank], self.bits)


def factored(entries: Entries, size: int, progress: Progress = SILENT, share: float = 0) -> Factor:
    """It stops when no pivot is left that is certainly positive and, for a ball, accurate. It stops too at
    one that is below this share of the first."""
    diagonal = entries(range(size), range(size))
    is_precise = diagonal.dtype == object
    left: Any = diagonal.copy()
    rows = np.zeros((size, size), diagonal.dtype)
    pivots: list[int] = []
    blocks: list[arb_mat] = []
    waiting = list(range(size))
    for step in range(size):
        best = max(waiting, key=lambda i: _least(left[i]) if is_precise else left[i])
        if not left[best] > 0 or (is_precise and left[best].rel_accuracy_bits() < _LEAST_CORRECT_BITS):
            break
        if pivots and left[best] < share * diagonal[pivots[0]]:
            return Factor(pivots, rows[:step], ctx.prec if is_precise else 53, is_cut_short=True)
        root = left[best].sqrt() if is_precise else np.sqrt(left[best])
        waiting.remove(best)
        rows[step, best] = root
        if is_precise and step >= _BLOCK * (len(blocks) + 1):
            blocks.append(as_matrix(rows[step - _BLOCK : step]))
        explained = _products(rows[:step], blocks, best, waiting)
        rows[step, waiting] = (entries([best] * len(waiting), waiting) - explained) / root
        left[waiting] -= rows[step, waiting] * rows[step, waiting]
        pivots.append(best)
        progress.update(step / size, "Factoring the Gram matrix")
    if not is_precise:
        return Factor(pivots, rows[: len(pivots)])
    is_complete = all(left[i].is_finite() and left[i].contains(0) for i in waiting)
    return Factor(pivots, rows[: len(pivots)], ctx.prec, is_complete)


def _products(rows: Array, blocks: list[arb_mat], column: int, others: list[int]) -> Any:
    """The inner products of a column with others. The first rows are held in `blocks` too, since flint's
    matrices multiply balls several times as fast as numpy's."""
    held = _BLOCK * len(blocks)
    products = rows[held:, column] @ rows[held:, others]
    if not blocks:
        return products
    parts = map(mul, map(as_matrix, rows[:held, column].reshape(-1, 1, _BLOCK)), blocks)
    return products + as_array(reduce(add, parts))[0, others]


def _least(ball: arb) -> arb:
    """A ball without a value compares with nothing, and would hide the pivots after it."""
    return ball.lower() if ball.is_finite() else arb(0)


def is_factorable(kernel: Node, count: int) -> bool:
    """Whether a Gram matrix of so many points is affordable: half of it, at two precisions."""
    return count**2 <= affordable_balls(kernel)


def precisely_factored(
    kernel: Node, points: FiniteSet, most: int, progress: Progress = SILENT, share: float = 0
) -> Factor:
    """Raises the precision until the rank is `most`, stops growing, or has every pivot above a share of the
    first. The rank is a proved lower bound."""
    last_factor = None
    for bits in _PRECISIONS:
        with working_precision(bits):
            factor = factored(ball_entries(kernel, points), len(points.exact), progress, share)
        if factor.is_cut_short:
            return factor
        if last_factor is not None and factor.rank <= last_factor.rank:
            break
        last_factor = factor
        if last_factor.rank >= most:
            break
    return last_factor or factor


def without_value(entries: Array) -> list[list[int]]:
    """The places of the balls that are not finite."""
    return list(np.argwhere(~np.frompyfunc(arb.is_finite, 1, 1)(entries).astype(bool)).tolist())


def ball_entries(kernel: Node, points: FiniteSet) -> Entries:
    """Where a ball strays outside a function's domain, as in acos(x·x), the exact points are put in.

    So they are on the diagonal where the formula has only a limit, as xy/(x + y) has at 0.
    """
    places = point_balls(points.exact)

    def entries(rows: Sequence[int], columns: Sequence[int]) -> Array:
        values = ball_values(kernel, pair_coordinates(places[list(rows)], places[list(columns)]))
        for (k,) in without_value(values):
            x, y = points.exact[rows[k]], points.exact[columns[k]]
            with suppress(Intractable):
                if is_defined(entry := at_points(kernel, x, y), ANYWHERE).proved:
                    values[k] = balls.ball(to_tree(normal(entry)))
                elif x == y:
                    values[k] = balls.ball(to_tree(diagonal_entry(kernel, x)))
        return values

    return entries
