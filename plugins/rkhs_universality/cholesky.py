"""Cholesky's method with the largest pivot first, in floats or in ball arithmetic."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb, ctx

from rkhs_studio.arrays import Array
from rkhs_studio.calculus import ANYWHERE, Intractable, at_points, is_defined, normal, to_tree
from rkhs_studio.formula import (
    FiniteSet,
    Node,
    ball_values,
    balls,
    pair_coordinates,
    point_balls,
    working_precision,
)
from rkhs_studio.kernels import diagonal_entry
from rkhs_studio.progress import SILENT, Progress

_PRECISIONS = (256, 768, 2304, 6912)
_LEAST_CORRECT_BITS = 90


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


def factored(gram: Array, progress: Progress = SILENT, share: float = 0) -> Factor:
    """It stops when no pivot is left that is certainly positive and, for a ball, accurate. It stops too at
    one that is below this share of the first."""
    is_precise = gram.dtype == object
    left: Any = gram.diagonal().copy()
    rows = np.zeros_like(gram)
    pivots: list[int] = []
    waiting = list(range(len(gram)))
    for step in range(len(gram)):
        best = max(waiting, key=lambda i: _least(left[i]) if is_precise else left[i])
        if not left[best] > 0 or (is_precise and left[best].rel_accuracy_bits() < _LEAST_CORRECT_BITS):
            break
        if pivots and left[best] < share * gram[pivots[0], pivots[0]]:
            return Factor(pivots, rows[:step], ctx.prec if is_precise else 53, is_cut_short=True)
        root = left[best].sqrt() if is_precise else np.sqrt(left[best])
        waiting.remove(best)
        rows[step, best] = root
        rows[step, waiting] = (gram[best, waiting] - rows[:step, best] @ rows[:step, waiting]) / root
        left[waiting] -= rows[step, waiting] * rows[step, waiting]
        pivots.append(best)
        progress.update(step / len(gram), "Factoring the Gram matrix")
    if not is_precise:
        return Factor(pivots, rows[: len(pivots)])
    is_complete = all(left[i].is_finite() and left[i].contains(0) for i in waiting)
    return Factor(pivots, rows[: len(pivots)], ctx.prec, is_complete)


def _least(ball: arb) -> arb:
    """A ball without a value compares with nothing, and would hide the pivots after it."""
    return ball.lower() if ball.is_finite() else arb(0)


def precisely_factored(
    kernel: Node, points: FiniteSet, most: int, progress: Progress = SILENT, share: float = 0
) -> Factor:
    """Raises the precision until the rank is `most`, stops growing, or has every pivot above a share of the
    first. The rank is a proved lower bound."""
    last_factor = None
    for bits in _PRECISIONS:
        with working_precision(bits):
            factor = factored(mended_gram(kernel, points), progress, share)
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


def mended_gram(kernel: Node, points: FiniteSet) -> Array:
    """The Gram matrix of a symmetric kernel, in balls.

    Where a ball strays outside a function's domain, as in acos(x·x), the exact points are put in.
    So they are on the diagonal where the formula has only a limit, as xy/(x + y) has at 0.
    """
    places = point_balls(points.exact)
    gram, (rows, columns) = np.empty((len(places),) * 2, object), np.triu_indices(len(places))
    gram[rows, columns] = ball_values(kernel, pair_coordinates(places[rows], places[columns]))
    gram[columns, rows] = gram[rows, columns]
    for i, j in without_value(gram):
        with suppress(Intractable):
            entry = at_points(kernel, points.exact[i], points.exact[j])
            if is_defined(entry, ANYWHERE).proved:
                gram[i, j] = balls.ball(to_tree(normal(entry)))
            elif points.exact[i] == points.exact[j]:
                gram[i, j] = balls.ball(to_tree(diagonal_entry(kernel, points.exact[i])))
    return gram
