"""Polynomials on an interval, in the Chebyshev basis."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb, arb_poly
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Floats, Matrix, Vector

#: The first term that is left out is at most (π/16)¹²/12!, or 7e-18, of the coefficients.
_TAYLOR_TERMS, _OVERSAMPLING = 12, 8


def chebyshev_points(count: int, low: float = -1, high: float = 1) -> Vector:
    """The extrema of T_(count−1), in rising order, with the ends exact."""
    if count == 1:
        return np.array([(low + high) / 2])
    points = (low + high) / 2 + (high - low) / 2 * np.sin(np.pi * np.linspace(-0.5, 0.5, count))
    points[0], points[-1] = low, high
    return np.asarray(points)


@dataclass(frozen=True, eq=False)
class ChebyshevSeries:
    """Σ coefficients[k]·T_k(t), where t runs over [−1, 1] as x runs from `low` to `high`.

    Where floats cannot hold the coefficients, `precise` has them exactly, and so many `bits` of them matter.
    """

    coefficients: Vector
    low: float = -1
    high: float = 1
    precise: tuple[arb, ...] = ()
    bits: int = 0

    @classmethod
    def from_powers(
        cls, powers: arb_poly, degree: int, low: float, high: float, bits: int
    ) -> "ChebyshevSeries":
        """From a polynomial in t, at flint's precision. By Horner's rule, with 2t·Tₖ = Tₖ₊₁ + T_|k−1|."""
        terms = np.full(degree + 3, arb(0))
        for k in range(degree, -1, -1):
            halves = terms / 2
            terms = np.r_[powers[k], terms[0], halves[1:-1]] + np.r_[halves[1:], 0]
        precise = tuple(term.mid() for term in terms[: degree + 1])
        return cls(np.array(precise, dtype=float), low, high, precise, bits)

    @property
    def exact(self) -> list[arb]:
        """The coefficients, as balls of radius 0."""
        return list(self.precise or map(arb, self.coefficients.tolist()))

    @property
    def working_bits(self) -> int:
        """In powers of t, the coefficients grow by up to 1.3 bits a degree."""
        return 128 + self.bits + 2 * len(self.coefficients)

    def in_powers(self) -> arb_poly:
        """As a polynomial in t, at flint's precision. By Clenshaw's recurrence."""
        twice, after, later = arb_poly([0, 2]), arb_poly([]), arb_poly([])
        first, *others = self.exact
        for coefficient in reversed(others):
            after, later = twice * after - later + coefficient, after
        return arb_poly([0, 1]) * after - later + first

    @classmethod
    def interpolating(
        cls, function: Callable[[Vector], Vector], degree: int, low: float, high: float
    ) -> "ChebyshevSeries":
        values = function(chebyshev_points(degree + 1, low, high))[::-1]
        if degree == 0:
            return cls(values, low, high)
        coefficients = np.fft.rfft(np.concatenate([values, values[-2:0:-1]])).real / degree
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
        count = len(self.coefficients)
        unit = 1 << max(count.bit_length() - 3, 0)  # The transform is quick where the factors are small.
        steps = _OVERSAMPLING * unit * math.ceil(count / unit)
        turns = np.outer(1j * np.pi / steps / np.arange(1, _TAYLOR_TERMS), np.arange(count))
        terms = np.vstack([self.coefficients / 2, turns]).cumprod(axis=0)
        terms[0, 0] *= 2
        return np.fft.irfft(terms, 2 * steps, norm="forward")[:, : steps + 1].copy()
