"""A Gram matrix of which only the rows that a solver asks for are computed."""

from functools import cached_property

import numpy as np

from rkhs_representer.solvers.threads import transposed_product
from rkhs_representer.space import Space
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics import in_parallel, require_memory, sample_rows, strips
from rkhs_studio.tolerances import NOISE

#: Up to so many rows, the matrix is computed whole.
_WHOLE_ROWS = 1300
_SAMPLE, _STRIP, _ACROSS = 200, 256, 1024


class Sections:
    """The matrix of `space.gram()`, divided by `scale` so that its centered entries are about 1 in size.

    `largest` is the size of its entries before that, which is the scale of their rounding errors.
    """

    scale: float
    largest: float

    def __init__(self, space: Space, like: "Sections | None" = None) -> None:
        self.space, self._gram, size = space, space.gram(), len(space)
        self.scale, self.largest = (like.scale, like.largest) if like else self._sizes()
        is_whole = size <= _WHOLE_ROWS
        self._store = self._gram.dense() if is_whole else np.empty((0, size))
        self._count = len(self._store)
        self._slots = np.arange(size) if is_whole else np.full(size, -1)
        self._was_asked = np.zeros(size, bool)
        self._known: tuple[Vector, Vector] = np.zeros(size), np.zeros(size)

    def _sizes(self) -> tuple[float, float]:
        sample = self.space.among(sample_rows(self.space.points, _SAMPLE)).centered_gram()
        diagonal, count = self._gram.diagonal(), len(sample.means)
        largest = max(sample.size / count, float(abs(diagonal).max()))
        spread = max(np.trace(sample.matrix) / count, diagonal.mean() - sample.means.mean())
        return max(float(spread), NOISE * largest), largest

    def among(self, rows: Indices) -> "Sections":
        return Sections(self.space.among(rows), self)

    @cached_property
    def centered(self) -> Matrix:
        """The whole matrix. For weights that add up to 0, centering moves a product by a constant."""
        matrix = self.space.centered_gram().matrix
        return np.divide(matrix, self.scale, out=matrix)

    def block(self, rows: Indices) -> Matrix:
        """The matrix among these rows, which are kept for later products once they recur."""
        new = rows[self._slots[rows] < 0]
        # Many rows pass through the margin in one step, and fresh memory costs more than their values do.
        self._keep(new[self._was_asked[new]])
        self._was_asked[new] = True
        if (self._slots[rows] < 0).any():
            block = self.space.kernel.gram(self._gram.rows[rows], None, self.space.has_intercept).dense()
        else:
            block, starts = np.empty((len(rows), len(rows))), self._slots[rows, None] * len(self._slots)
            for strip in strips(len(rows), _STRIP):
                self._store.take(starts[strip] + rows, out=block[strip], mode="clip")
        block *= 1 / self.scale
        return block

    def _keep(self, rows: Indices) -> None:
        if not len(rows):
            return
        start, self._count, size = self._count, self._count + len(rows), len(self._slots)
        if self._count > len(self._store):
            room = min(5 * self._count, size)
            require_memory(8 * room * size, f"{room:,} rows of a Gram matrix")
            kept, self._store = self._store[:start], np.empty((room, size))
            self._store[:start] = kept
        new = self._store[start : self._count]
        parts = [(some, part) for some in strips(len(rows), _STRIP // 2) for part in strips(size, _ACROSS)]
        in_parallel(lambda at: self._gram.tile(rows[at[0]], at[1], new[at]), parts)
        self._slots[rows] = np.arange(start, self._count)

    def times(self, weights: Vector, remembers: bool = False) -> Vector:
        """The product, by way of the one that was remembered last if fewer weights differ from that one's."""
        known, product = self._known
        change: Vector
        if np.count_nonzero(change := weights - known) >= np.count_nonzero(weights):
            change, product = weights, np.zeros(len(weights))
        used = np.flatnonzero(change)
        is_kept = self._slots[used] >= 0
        total = self._kept_times(self._slots[used[is_kept]], change[used[is_kept]])
        if len(others := used[~is_kept]):
            space, points = self.space, self._gram.rows
            total += space.kernel.gram(points, points[others], space.has_intercept).times(change[others])
        product = product + total / self.scale
        if remembers:
            self._known = weights, product
        return product

    def _kept_times(self, slots: Indices, weights: Vector) -> Vector:
        """A few rows are gathered, so many at a time as stay in the cache."""
        if 3 * len(slots) > self._count:
            spread = np.zeros(self._count)
            spread[slots] = weights
            return transposed_product(self._store[: self._count], spread)
        size = len(self._slots)
        parts = strips(len(slots), max(4, 60_000 // size))
        return sum((weights[part] @ self._store[slots[part]] for part in parts), np.zeros(size))
