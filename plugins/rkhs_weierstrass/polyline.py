"""Piecewise-linear functions with few corners."""

import numpy as np
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Indices, Vector


def corners(x: Vector, y: Vector, tolerance: float, most: int, required: ArrayLike = ()) -> Indices:
    """At most `most` of the points, whose chords stay within the tolerance of all the others if they can.

    Every chord that misses is split where it misses most, the worst first (Ramer, Douglas and Peucker).
    """
    kept = np.union1d([0, len(x) - 1], np.asarray(required, dtype=int))
    while len(kept) < most:
        misses = abs(y - np.interp(x, x[kept], y[kept]))
        worst = np.maximum.reduceat(misses, kept[:-1])
        if worst.max() <= tolerance:
            break
        chord = np.repeat(np.arange(len(worst)), np.diff(kept))
        at_worst = np.flatnonzero(misses[:-1] == worst[chord])
        splits = at_worst[np.unique(chord[at_worst], return_index=True)[1]]
        splits = splits[worst > max(tolerance, worst.max() / 4)]
        kept = np.union1d(kept, splits[np.argsort(-misses[splits])[: most - len(kept)]])
    return kept


def bends(x: Vector, y: Vector) -> Vector:
    """The change of slope at each corner of a polyline that is level beyond its ends."""
    return np.diff(np.diff(y) / np.diff(x), prepend=0, append=0)
