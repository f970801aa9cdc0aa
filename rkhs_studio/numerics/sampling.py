"""Lattices, and samples of rows that do not depend on the order of the rows."""

from collections.abc import Sequence

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.numerics.threads import strips


def row_keys(points: Matrix, seed: int = 0) -> Array:
    """A pseudo-random number for each row, made from its values alone.

    Constant columns are passed over, and so are the last bits, which scaling rounds by the order of the rows.
    """
    keys = np.full(len(points), seed % 2**64, np.uint64)
    for part in strips(points.shape[1], max(1, 500_000 // len(points))):
        columns = np.array(points[:, part].T, dtype=float, order="C")
        columns -= columns.min(axis=1, keepdims=True)
        spreads = columns.max(axis=1, keepdims=True)
        columns *= 1234567.891 / np.where(spreads > 0, spreads, 1)
        for column in columns.astype(np.int64).view(np.uint64)[spreads[:, 0] > 0]:
            keys += column
            keys *= np.uint64(0x9E3779B97F4A7C15)
            keys ^= keys >> np.uint64(29)
    return keys * np.uint64(0xBF58476D1CE4E5B9)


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


def subsample(order: Indices, count: int) -> Indices:
    """At most `count` rows, at even steps: equal rows stand together, and are so taken in proportion."""
    return order[np.linspace(0, len(order) - 1, min(count, len(order)), dtype=np.intp)]


def sample_rows(points: Matrix, count: int, seed: int = 0) -> Indices:
    """The indices of `count` rows, or of all rows if there are no more."""
    if len(points) <= count:
        return np.arange(len(points))
    return subsample(np.argsort(row_keys(points, seed)), count)


def lattice(axes: Sequence[Vector]) -> Matrix:
    """Every point with a coordinate from each axis, one to a row. The last coordinate changes fastest."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
