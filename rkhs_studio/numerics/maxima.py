"""The largest absolute value of a function, found by sampling and zooming in. It is evidence, not proof."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from rkhs_studio.arrays import Floats, Matrix, Vector

Univariate = Callable[[Floats], Floats]

#: A bracket is a left end, the best place so far, and a right end. Its trials are eight steps on each side of
#: that place, which comes first, so that it wins a tie. These are their numbers from left to right.
_TRIALS = np.r_[8, :8, 9:17]
_STARTS, _STOPS, _SHARES = _TRIALS // 8, np.minimum(_TRIALS // 8 + 1, 2), _TRIALS % 8 / 8
#: The columns of the next bracket, for each trial that may win.
_NEIGHBORS = np.argsort(_TRIALS)[np.clip(_TRIALS[:, None] + (-1, 0, 1), 0, 16)]


def peaks(
    function: Univariate, grid: Vector, values: Vector | None = None, most: int | None = None, rounds: int = 7
) -> tuple[Vector, Vector]:
    """The places and values of the local maxima of |function|, in order along the sorted grid.

    With `most`, only that many of the highest. Each round narrows a peak's bracket eightfold. A kink must
    be on the grid to be found to full accuracy.
    """
    values = function(grid) if values is None else values
    signs, sizes = np.where(values < 0, -1.0, 1.0), abs(values)
    is_top = sizes > -np.inf
    is_top[1:] &= sizes[1:] > signs[1:] * values[:-1]
    is_top[:-1] &= sizes[:-1] >= signs[:-1] * values[1:]
    (tops,) = is_top.nonzero()
    if most is not None and len(tops) > most:
        tops = np.sort(tops[np.argsort(-sizes[tops])[:most]])
    signs, heights, each = signs[tops, None], sizes[tops, None], np.arange(len(tops))[:, None]
    brackets = grid.take(tops[:, None] + (-1, 0, 1), mode="clip")
    for _ in range(rounds):
        starts = brackets.take(_STARTS, axis=1)
        trials = starts + (brackets.take(_STOPS, axis=1) - starts) * _SHARES
        heights = np.fmax(function(trials.ravel()).reshape(trials.shape) * signs, -np.inf)  # NaN never wins.
        # At an end of the grid the place is tried many times, and rounding must not let a copy win.
        np.copyto(heights, heights[:, :1], where=trials == trials[:, :1])
        brackets = trials[each, _NEIGHBORS[heights.argmax(axis=1)]]
    order = brackets[:, 1].argsort(kind="stable")
    return brackets[order, 1], (signs[:, 0] * heights.max(axis=1))[order]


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
