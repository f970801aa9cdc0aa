"""The search for a witness among the rows of a table. The rows' order plays no part."""

from collections.abc import Iterator

import numpy as np

from rkhs_studio.arrays import Matrix
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import Node, Number
from rkhs_studio.kernels.psd.witness.candidates import PointSet
from rkhs_studio.kernels.psd.witness.search import Refutation, finite_gram, refutation
from rkhs_studio.numerics.sampling import sample_rows

#: A table with no more rows than this is tested whole.
TESTED_WHOLE = 400
_SUBSET = 150
_POOL = 20_000


def refutation_among(tree: Node, points: Matrix) -> Refutation | None:
    for subset in _subsets(points):
        distinct = _point_set(np.unique(subset, axis=0))
        if refuted := refutation(tree, *finite_gram(tree, distinct)):
            return refuted
    return None


def _point_set(rows: Matrix) -> PointSet:
    return PointSet(rows, lambda i: tuple(Number(simplest(value)) for value in rows[i].tolist()))


def _subsets(points: Matrix) -> Iterator[Matrix]:
    """Rows from all over, then close neighbors: a narrow kernel fails only among those."""
    if len(points) <= TESTED_WHOLE:
        yield points
        return
    pool = np.unique(points[sample_rows(points, _POOL)], axis=0)
    spread = pool[sample_rows(pool, _SUBSET)]
    extremes = []
    for column in points.T[:16]:
        for end in (column.min(), column.max()):
            tied = points[column == end]
            for other in range(points.shape[1]):
                tied = tied[tied[:, other] == tied[:, other].min()]
            extremes.append(tied[0])
    yield np.vstack([spread, *extremes])
    for center in (np.median(pool, axis=0), *spread[:: len(spread) // 2 + 1]):
        nearest = np.argsort(((pool - center) ** 2).sum(axis=1), kind="stable")
        yield pool[nearest[:_SUBSET]]
        yield pool[nearest[: 10 * _SUBSET : 10]]
