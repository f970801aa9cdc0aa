"""The points at which a function is drawn."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics.sampling import lattice
from rkhs_studio.plugin.marks import Contours, Image, Range


@dataclass(frozen=True)
class Grid:
    """`side` × `side` points over a rectangle. Evaluate a function at its `points`, and draw the values."""

    x: Range
    y: Range
    side: int

    @cached_property
    def points(self) -> Matrix:
        return lattice([np.linspace(*self.x, self.side), np.linspace(*self.y, self.side)])

    def image(self, values: ArrayLike, **look: Any) -> Image:
        return Image(self._rows(values), self.x, self.y, **look)

    def contours(self, values: ArrayLike, **look: Any) -> Contours:
        return Contours(self._rows(values), self.x, self.y, **look)

    def _rows(self, values: ArrayLike) -> Matrix:
        return np.reshape(values, (self.side, self.side)).T


def padded(values: Vector, share: float = 0.12) -> Range:
    """The range of the values, with a margin of this share on each side."""
    low, high = float(values.min()), float(values.max())
    margin = share * (high - low) or abs(high) / 2 or 1
    return low - margin, high + margin


def drag_step(size: float) -> float:
    """A power of ten, fine enough for a drag over a range of this size."""
    return float(10 ** np.floor(np.log10(size or 1) - 2))
