"""Tries sets of points until one refutes the kernel or the time is spent. Finding none proves nothing."""

import time
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Matrix
from rkhs_studio.errors import InputError
from rkhs_studio.formula.core import coordinates
from rkhs_studio.formula.domains import Domain, FiniteSet
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.limits import finite_values
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.witness.candidates import PointSet, large_sets, simple_points, small_lattices
from rkhs_studio.kernels.witness.certificate import (
    Asymmetry,
    Witness,
    certified,
    certified_asymmetry,
    rational,
)
from rkhs_studio.kernels.witness.shrink import guesses
from rkhs_studio.progress import SILENT, Progress

Refutation = Witness | Asymmetry


@dataclass
class Search:
    """One search of a domain. `sets` and `largest` say what it has tried."""

    tree: Node
    domain: Domain
    progress: Progress = SILENT
    sets: int = 0
    largest: int = 0

    def among_simple_points(self) -> Refutation | None:
        """Raises `InputError` if the kernel has no value at a pair of them."""
        return self._attempt(simple_points(self.domain), must_be_defined=True)

    def run(self, seconds: float) -> Refutation | None:
        """The smallest witness among the small sets, or else the first among the large ones."""
        start = time.process_time()

        def is_over(share: float = 1) -> bool:
            spent = (time.process_time() - start) / seconds
            self.progress.update(min(spent, 1), "Searching for a counterexample")
            return spent > share

        best, patience = self.among_simple_points(), 24
        for points in small_lattices(self.domain):
            patience -= best is not None
            if isinstance(best, Asymmetry) or (best and _cost(best) <= (3, 3)) or not patience or is_over():
                break
            found = self._attempt(points)
            if isinstance(found, Asymmetry) or (found and (not best or _cost(found) < _cost(best))):
                best = found
        for points in large_sets(self.domain):
            if best or is_over():
                break
            best = self._attempt(points)
        return best

    def _attempt(self, points: PointSet, must_be_defined: bool = False) -> Refutation | None:
        if not len(points):
            return None
        points, matrix = finite_gram(self.tree, points, must_be_defined)
        self.sets, self.largest = self.sets + 1, max(self.largest, len(points))
        found = refutation(self.tree, points, matrix)
        return found if found and self._is_inside(found) else None

    def _is_inside(self, found: Refutation) -> bool:
        return isinstance(self.domain, FiniteSet) or all(
            self.domain.contains([value for value in rational(point) if value is not None])
            for point in found.points
        )


def _cost(witness: Witness) -> tuple[int, int]:
    """Large coefficients are as unwelcome on a blackboard as more points."""
    largest = max(map(abs, witness.coefficients))
    return len(witness.points) + len(str(largest)) - 1, largest


def finite_gram(tree: Node, points: PointSet, must_be_defined: bool = False) -> tuple[PointSet, Matrix]:
    """The Gram matrix, without the points at which floats overflow or the kernel has no value."""
    values = coordinates("x", points.floats[:, None]) | coordinates("y", points.floats[None])
    matrix = raw_values(tree, values)
    is_bad = ~np.isfinite(matrix)
    if is_bad.any() and (must_be_defined or is_bad.sum() <= 4 * len(points)):
        try:
            matrix = finite_values(tree, values)
        except InputError as error:
            if must_be_defined and "overflows" not in str(error):
                raise
    is_bad = ~(abs(matrix) < 1e290)
    is_bad |= is_bad.T
    kept = np.flatnonzero(~np.diagonal(is_bad))
    while (counts := is_bad[np.ix_(kept, kept)].sum(axis=1)).any():
        kept = np.delete(kept, np.argsort(-counts)[: 1 + np.count_nonzero(counts) // 8])
    return (points, matrix) if len(kept) == len(points) else (points.taken(kept), matrix[np.ix_(kept, kept)])


def refutation(tree: Node, points: PointSet, matrix: Matrix) -> Refutation | None:
    """A certified asymmetry or witness among the points, whose Gram matrix in floats is given."""
    if not len(points):
        return None
    rows, columns = np.nonzero(np.tril(abs(matrix - matrix.T) > 1e-13 * abs(matrix)))
    if len(rows):
        clearest = np.argmax(abs(matrix - matrix.T)[rows, columns])
        for pair in {0: None, int(clearest): None}:
            if asymmetry := certified_asymmetry(tree, points.exact(columns[pair]), points.exact(rows[pair])):
                return asymmetry
    for rows, coefficients in guesses(matrix / 2 + matrix.T / 2):
        order = np.lexsort(points.floats[rows].T[::-1])
        chosen = [points.exact(row) for row in rows[order]]
        if witness := certified(tree, chosen, [coefficients[i] for i in order]):
            return witness
    return None
