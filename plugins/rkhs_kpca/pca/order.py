"""An order of the rows that comes from their values, so that the order in the file decides nothing."""

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix
from rkhs_studio.numerics.sampling import row_keys


def canonical_order(points: Matrix, seed: int = 0, last_resort: Array | None = None) -> Indices:
    """A pseudo-random order that depends on the rows' values alone. `last_resort` orders equal rows."""
    keys = row_keys(points, seed)
    order = np.argsort(keys)
    is_repeated = np.diff(keys[order]) == 0
    if is_repeated.any():
        is_tied = np.r_[is_repeated, False] | np.r_[False, is_repeated]
        tied = order[is_tied]
        final = () if last_resort is None else (last_resort[tied],)
        order[is_tied] = tied[np.lexsort((*final, *points[tied].T, keys[tied]))]
    return order


def evenly(order: Indices, count: int) -> Indices:
    """At most `count` rows, at even steps: equal rows stand together, and are so taken in proportion."""
    return order[np.linspace(0, len(order) - 1, min(count, len(order)), dtype=np.intp)]
