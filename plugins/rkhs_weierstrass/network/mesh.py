"""Where to put neurons: close together only where the function needs them."""

import math

import numpy as np
from numpy.polynomial import chebyshev

from rkhs_studio.arrays import Vector
from rkhs_studio.numerics import chebyshev_points
from rkhs_weierstrass.polyline import corners
from rkhs_weierstrass.target import EPS, Target

#: The spacing grows by this share of the distance from a crowded place.
_GRADING = 0.3
#: Next to 0, where floats have no grain, cells stop halving at this share.
_FINEST = 1e-40


def _smooth_cells(target: Target, degree: int, tolerance: float, most: int) -> tuple[Vector, Vector] | None:
    """The middles and widths of cells around each of which f is a polynomial, to within the tolerance.

    Cells are halved until that holds. A cell is tested with a margin, so a kink on its edge counts too.
    """
    nodes = chebyshev_points(2 * degree + 1)
    basis = chebyshev.chebvander(nodes, degree)
    fit = np.linalg.pinv(basis)
    middles, width = np.array([target.middle]), target.length
    done: list[tuple[float, float]] = []
    while len(middles):
        if len(done) + len(middles) > most:
            return None
        first, last = np.clip(middles + width * np.array([[-0.75], [0.75]]), target.low, target.high)
        centers, radii = (first + last) / 2, (last - first) / 2
        values = target(np.clip(centers + radii * nodes[:, None], target.low, target.high))
        coefficients = fit @ (values - values[0])
        misses = abs(values - values[0] - basis @ coefficients).max(axis=0)

        # The function's own grid knows of spikes and cusps that fall between the nodes.
        cell = np.maximum(np.searchsorted(middles - width / 2, target.grid, side="right") - 1, 0)
        is_inside = abs(target.grid - middles[cell]) <= width / 2
        cell = cell[is_inside]
        places = (target.grid[is_inside] - centers[cell]) / radii[cell]
        fitted = chebyshev.chebval(places, coefficients[:, cell], tensor=False) + values[0, cell]
        np.maximum.at(misses, cell, abs(target.values[is_inside] - fitted))

        finest = np.maximum(256 * EPS * abs(middles), _FINEST * target.length)
        is_split = (misses > tolerance) & (width > finest)
        done += [(middle, width) for middle in middles[~is_split]]
        width /= 2
        middles = (middles[is_split, None] + [-width / 2, width / 2]).ravel()
    middles, widths = np.array(done).T
    return middles, widths


def graded_centers(
    target: Target, tolerance: float, density: float, reach: float, most: int
) -> Vector | None:
    """Rising centers, or None if more than `most` are needed.

    Some lie beyond the ends, `reach` of them for each digit wanted: a neuron is felt that far away.
    """
    digits = digits_wanted(target, tolerance)
    degree = int(3 + digits / 2.5)
    if not (cells := _smooth_cells(target, degree, tolerance, most // 2)):
        return None
    middles, widths = cells
    own = np.maximum(widths / (density * degree), 8 * EPS * abs(middles))

    def spacing(x: float) -> float:
        return float((own + _GRADING * np.maximum(abs(x - middles) - widths / 2, 0)).min())

    beyond = np.arange(1, reach * digits + 1)
    centers = [target.low]
    while centers[-1] < target.high:
        if len(centers) + 2 * len(beyond) >= most:
            return None
        centers.append(centers[-1] + spacing(centers[-1] + spacing(centers[-1]) / 2))
    before = centers[0] - beyond[::-1] * spacing(target.low)
    after = centers[-1] + beyond * spacing(target.high)
    return np.concatenate([before, centers, after])


def digits_wanted(target: Target, tolerance: float) -> float:
    """How far the tolerance is below the range of f, in powers of e."""
    return math.log(max(float(np.ptp(target.values)) / tolerance, 1))


def chord_knots(target: Target, tolerance: float, most: int) -> Vector:
    """At most `most` knots, between which f is straight to within the tolerance if so few allow it."""
    offsets = target.length * 2.0 ** np.arange(-100, -4, 0.125)
    kinks = np.array([target.low, *target.kinks[:64], target.high])
    near_kinks = np.clip(kinks[:, None] + np.r_[-offsets, offsets], target.low, target.high).ravel()
    needed = min(10 * most, 2000 + int(40 * math.exp(digits_wanted(target, tolerance) / 2)))
    steps = np.arange(len(target.grid))
    finer = np.interp(np.arange(0, steps[-1], 1 / 16), steps, target.grid)
    x = np.unique(np.concatenate([finer, target.place(np.linspace(0, 1, needed)), near_kinks]))
    y = target(x)
    # Where a straight piece runs into a kink, rounding could pick a knot just beside it.
    kept = np.unique(np.searchsorted(x, target.kinks)) if len(target.kinks) < most // 2 else np.zeros(0, int)
    return x[corners(x, y, tolerance, most, kept)]
