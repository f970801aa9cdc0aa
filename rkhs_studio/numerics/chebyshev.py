"""Polynomials on an interval, in the Chebyshev basis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Floats, Matrix, Vector

_TAYLOR_TERMS = 10
_OVERSAMPLING = 16


def chebyshev_points(count: int, low: float = -1, high: float = 1) -> Vector:
    """The extrema of T_(count−1), in rising order, with the ends exact."""
    if count == 1:
        return np.array([(low + high) / 2])
    points = (low + high) / 2 + (high - low) / 2 * np.sin(np.pi * np.linspace(-0.5, 0.5, count))
    points[[0, -1]] = low, high
    return np.asarray(points)


@dataclass(frozen=True, eq=False)
class ChebyshevSeries:
    """Σ coefficients[k]·T_k(t), where t runs over [−1, 1] as x runs from `low` to `high`."""

    coefficients: Vector
    low: float = -1
    high: float = 1

    @classmethod
    def interpolating(
        cls, function: Callable[[Vector], Vector], degree: int, low: float, high: float
    ) -> "ChebyshevSeries":
        values = function(chebyshev_points(degree + 1, low, high))[::-1]
        if degree == 0:
            return cls(values, low, high)
        coefficients = np.fft.rfft(np.r_[values, values[-2:0:-1]]).real / degree
        coefficients[[0, -1]] /= 2
        return cls(coefficients, low, high)

    def standard(self, x: ArrayLike) -> Floats:
        """t for x."""
        return np.asarray(np.subtract(x, (self.low + self.high) / 2) / ((self.high - self.low) / 2), float)

    def __call__(self, x: ArrayLike) -> Floats:
        """The values on the interval, at a cost for each point that does not grow with the degree."""
        t = self.standard(x)
        if len(self.coefficients) <= 24:
            return np.asarray(np.polynomial.chebyshev.chebval(t, self.coefficients))
        table = self._taylor_table
        position = np.arccos(np.clip(t, -1, 1)) * ((table.shape[1] - 1) / np.pi)
        nearest = np.rint(position).astype(np.intp)
        offset, total = position - nearest, table[-1][nearest]
        for row in table[-2::-1]:
            total *= offset
            total += row[nearest]
        return np.asarray(total)

    @cached_property
    def _taylor_table(self) -> Matrix:
        """In θ = arccos t this is a cosine series. Row j holds its j-th Taylor coefficient on a fine grid."""
        steps = 1 << int(np.ceil(np.log2(_OVERSAMPLING * len(self.coefficients))))
        turn = 1j * np.arange(len(self.coefficients)) * np.pi / steps
        terms = [self.coefficients.astype(complex)]
        for j in range(1, _TAYLOR_TERMS):
            terms.append(terms[-1] * turn / j)
        terms[0][0] *= 2
        return np.asarray(np.fft.irfft(terms, 2 * steps)[:, : steps + 1] * steps)
