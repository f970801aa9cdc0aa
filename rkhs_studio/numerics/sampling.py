"""Samples of rows that do not depend on the order of the rows."""

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix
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


def sample_rows(points: Matrix, count: int, seed: int = 0) -> Indices:
    """The indices of `count` rows, or of all rows if there are no more."""
    if len(points) <= count:
        return np.arange(len(points))
    # Equal rows have equal keys: even steps through the sorted keys take each in proportion.
    return np.argsort(row_keys(points, seed))[np.linspace(0, len(points) - 1, count).astype(np.intp)]
