"""The largest absolute value of a function, found by sampling and zooming in. It is evidence, not proof."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from rkhs_studio.arrays import Floats, Matrix, Vector

Univariate = Callable[[Floats], Floats]


def peaks(
    function: Univariate, grid: Vector, values: Vector | None = None, most: int | None = None, rounds: int = 7
) -> tuple[Vector, Vector]:
    """The places and values of the local maxima of |function|, in order along the sorted grid.

    With `most`, only that many of the highest. Each round narrows a peak's bracket eightfold. A kink must
    be on the grid to be found to full accuracy.
    """
    values = function(grid) if values is None else values
    signs = np.where(values < 0, -1.0, 1.0)
    before, after = np.r_[-np.inf, signs[1:] * values[:-1]], np.r_[signs[:-1] * values[1:], -np.inf]
    tops = np.flatnonzero((abs(values) > before) & (abs(values) >= after))
    if most is not None:
        tops = np.sort(tops[np.argsort(-abs(values[tops]))[:most]])
    signs, places, heights = signs[tops], grid[tops], abs(values[tops])
    left, right = grid[np.maximum(tops - 1, 0)], grid[np.minimum(tops + 1, len(grid) - 1)]
    shares, each = np.linspace(0, 1, 9)[:-1], np.arange(len(tops))
    for _ in range(rounds):
        # Eight steps on each side of the best place so far, which so stays among the trials.
        below = left[:, None] + (places - left)[:, None] * shares
        above = places[:, None] + (right - places)[:, None] * shares
        trials = np.hstack([below, above, right[:, None]])
        tried = function(trials.ravel()).reshape(trials.shape) * signs[:, None]
        best = np.where(tried.max(axis=1) > tried[:, 8], tried.argmax(axis=1), 8)
        places, heights = trials[each, best], tried[each, best]
        left = np.where(trials < places[:, None], trials, trials[:, :1]).max(axis=1)
        right = np.where(trials > places[:, None], trials, trials[:, -1:]).min(axis=1)
    order = np.argsort(places, kind="stable")
    return places[order], (signs * heights)[order]


def sup_norm(
    function: Univariate, grid: Vector, values: Vector | None = None, most: int = 40, rounds: int = 7
) -> tuple[float, float]:
    """The largest |function| between the ends of the grid, and where it is."""
    places, heights = peaks(function, grid, values, most, rounds)
    best = abs(heights).argmax()
    return float(abs(heights[best])), float(places[best])


def box_peaks(
    function: Callable[[Matrix], Vector], axes: Sequence[Vector], most: int = 30, rounds: int = 24
) -> tuple[Matrix, Vector]:
    """The highest local maxima of |function| on a box, highest first, from a grid on each axis.

    `function` takes points one to a row.
    """
    dimension = len(axes)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    heights = abs(function(grid.reshape(-1, dimension))).reshape(grid.shape[:-1])
    is_peak = np.ones(heights.shape, bool)
    for axis in range(dimension):
        rises = np.diff(heights, axis=axis, prepend=-1.0, append=-1.0)
        is_peak &= (np.delete(rises, -1, axis) > 0) & (np.delete(rises, 0, axis) <= 0)
    places = grid[is_peak][np.argsort(-heights[is_peak])[:most]]
    low, high = np.array([(axis[0], axis[-1]) for axis in axes]).T
    reach = np.array([np.diff(axis).max() for axis in axes])
    moves = np.array(list(product((0, -1, -0.5, 0.5, 1) if dimension < 3 else (0, -1, 1), repeat=dimension)))
    for _ in range(rounds):
        trials = np.clip(places[:, None] + moves * reach, low, high)
        tried = abs(function(trials.reshape(-1, dimension))).reshape(trials.shape[:2])
        places, reach = trials[np.arange(len(places)), tried.argmax(axis=1)], reach / 2
    values = function(places)
    order = np.argsort(-abs(values))
    return places[order], values[order]
