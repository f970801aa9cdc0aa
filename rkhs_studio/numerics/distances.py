"""Squared distances, as fast as a matrix product and as accurate as differences."""

from functools import cached_property
from typing import Any

import numpy as np

from rkhs_studio.arrays import Matrix

#: ‖x‖² + ‖y‖² − 2x·y is trusted where it keeps this share of its terms: that costs three digits at most.
_KEPT_SHARE = 1e-3
#: Up to this many coordinate differences in all, they are simply taken.
_SMALL = 100_000
#: Terms below this leave an exponent right to about 1e-13.
_MOST_EXPONENT = 200


class SquaredDistances:
    """Tiles of scale·‖xᵢ − yⱼ‖².

    With `is_exponent` they go into `exp`, where an error counts by its size and not by its share, so that
    data within some dozen widths of their center need no second look.
    """

    def __init__(self, rows: Matrix, columns: Matrix, scale: float = 1, is_exponent: bool = False) -> None:
        self.rows, self.columns, self.scale, self.is_exponent = rows, columns, scale, is_exponent
        self._is_small = rows.shape[1] == 1 or rows.size * len(columns) <= _SMALL

    def _extended(self, points: Matrix, is_left: bool) -> Matrix:
        """[x, ‖x‖², 1] on the left and scale·[−2y, 1, ‖y‖²] on the right, so that one product does it all.

        Each is a column here, since numpy is slow along the few coordinates of a row.
        """
        extended = np.empty((points.shape[1] + 2, len(points)))
        center = self.columns[:: 1 + len(self.columns) // 1000].mean(axis=0)
        centered = np.subtract(points.T, center[:, None], out=extended[:-2])
        extended[-2:] = 1
        extended[-2 if is_left else -1] = np.einsum("ij,ij->j", centered, centered)
        if not is_left:
            centered *= -2
            extended *= self.scale
        return extended

    @cached_property
    def _sides(self) -> tuple[Matrix, Matrix, bool]:
        """Both factors, and whether no tile of their product needs a second look."""
        left, right = self._extended(self.rows, is_left=True), self._extended(self.columns, is_left=False)
        return left, right, self.is_exponent and self._terms(left, right) < _MOST_EXPONENT

    def _terms(self, left: Matrix, right: Matrix) -> float:
        return float(left[-2].max() * abs(self.scale) + abs(right[-1]).max())

    def tile(self, rows: Any, columns: slice, out: Matrix | None = None) -> Matrix:
        if self._is_small:
            return self._by_differences(self.rows[rows], self.columns[columns], out)
        left, right, is_safe = self._sides
        left, right = left[:, rows], right[:, columns]
        squares = np.matmul(left.T, right, out=out)
        if is_safe or ((terms := self._terms(left, right)) < _MOST_EXPONENT and self.is_exponent):
            return squares
        is_doubtful = squares < _KEPT_SHARE * terms if self.scale > 0 else squares > -_KEPT_SHARE * terms
        places = np.flatnonzero(is_doubtful)
        x, y = self.rows[rows], self.columns[columns]
        if len(places) > squares.size // 8 or not np.isfinite(terms):
            return self._by_differences(x, y, squares)
        if len(places):
            i, j = np.divmod(places, squares.shape[1])
            differences = x[i] - y[j]
            squares[i, j] = self.scale * np.einsum("ij,ij->i", differences, differences)
        return squares

    def _by_differences(self, x: Matrix, y: Matrix, out: Matrix | None) -> Matrix:
        total = np.subtract(x[:, :1], y[:, 0], out=out)
        total *= total
        for k in range(1, x.shape[1]):
            difference = x[:, k, None] - y[:, k]
            total += np.square(difference, out=difference)
        if self.scale != 1:
            total *= self.scale
        return total
