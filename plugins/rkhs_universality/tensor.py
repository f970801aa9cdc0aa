"""Chebyshev series on a box. The first axes of a series are the box's; any further one lists functions."""

from collections.abc import Sequence

import numpy as np

from rkhs_studio.arrays import Floats, Matrix
from rkhs_studio.numerics import strips

Window = Sequence[tuple[float, float]]

_MOST_AT_ONCE = 2_000_000


def standard(points: Matrix, window: Window) -> Matrix:
    """The points, with the box mapped to [−1, 1]ᵈ."""
    low, high = np.array(window).T
    return np.asarray((points - (low + high) / 2) / ((high - low) / 2))


def interpolating_series(values: Floats, dimension: int) -> Floats:
    """The series that has these values on the lattice of Chebyshev points."""
    for axis in range(dimension):
        falling = np.moveaxis(values, axis, 0)[::-1]
        series = np.fft.rfft(np.concatenate([falling, falling[-2:0:-1]]), axis=0).real / (len(falling) - 1)
        series[[0, -1]] /= 2
        values = np.moveaxis(series, 0, axis)
    return values


def series_tail(series: Floats, dimension: int) -> float:
    """The largest of the last coefficients along any axis: about the error of the interpolation."""
    return max(float(abs(np.moveaxis(series, axis, 0)[-4:]).max()) for axis in range(dimension))


def _chebyshev_values(t: Floats, count: int) -> Floats:
    """T₀(t), T₁(t), … along a last axis: the real parts of the powers of exp(i·arccos t), by doubling."""
    t = t.clip(-1, 1)
    powers = np.empty((count, *t.shape), complex)
    powers[0], factor, known = 1, t + 1j * np.sqrt((1 - t) * (1 + t)), 1
    while known < count:
        np.multiply(powers[: min(known, count - known)], factor, out=powers[known : 2 * known])
        factor, known = factor * factor, 2 * known
    return np.moveaxis(powers.real.copy(), 0, -1)


def series_values(series: Floats, window: Window, points: Matrix) -> Floats:
    side, evaluated = len(series), []
    for part in strips(len(points), max(1, _MOST_AT_ONCE * side // series.size)):
        along = _chebyshev_values(standard(points[part], window), side)
        values = along[:, 0] @ series.reshape(side, -1)
        for axis in range(1, len(window)):
            values = (along[:, axis, None] @ values.reshape(len(values), side, -1))[:, 0]
        evaluated.append(values)
    return np.concatenate(evaluated or [np.empty(0)]).reshape(len(points), *series.shape[len(window) :])
