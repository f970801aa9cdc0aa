"""Cholesky's elimination on a symmetric matrix of exact rationals or of balls. What it finds is proved."""

import math
from dataclasses import dataclass
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Value

#: Exact entries grow with every step. The elimination stops once a step would handle more bits than this.
_MAX_BITS = 1.5e7


@dataclass(frozen=True)
class Inertia:
    """So many pivots were positive. `direction` has whole coefficients c with cᵀKc < 0.

    With neither that nor `is_semidefinite`, the arithmetic did not tell.
    """

    rank: int = 0
    is_semidefinite: bool = False
    direction: list[int] | None = None
    is_finite: bool = True

    @property
    def is_decided(self) -> bool:
        return self.is_semidefinite or self.direction is not None


def eliminate(entries: list[list[Value]], is_exact: bool) -> Inertia:
    """With `is_exact` the entries must be `fmpq`. Otherwise the precision is flint's."""
    kind, size = fmpq_mat if is_exact else arb_mat, len(entries)
    original = rest = kind(entries)
    pivots: list[int] = []
    left = list(range(size))
    while left:
        diagonal = {i: rest[i, i] for i in left}
        if (low := next((i for i in left if diagonal[i] < 0), None)) is not None:
            return Inertia(len(pivots), direction=_lifted(original, pivots, {low: fmpq(1)}))
        # The pivot that has lost the least keeps the balls tight.
        positive = [i for i in left if diagonal[i] > 0]
        if not positive:
            return _with_zero_diagonal(original, rest, pivots, left)
        pivot = max(positive, key=lambda i: float(arb(diagonal[i] / original[i, i])))
        if is_exact and diagonal[pivot].height_bits() * len(left) ** 2 > _MAX_BITS:
            return Inertia(len(pivots))
        left.remove(pivot)
        pivots.append(pivot)
        kept = set(left)
        column = kind(size, 1, [rest[i, pivot] if i in kept else 0 for i in range(size)])
        rest = rest - column * (column.transpose() * (1 / diagonal[pivot]))
    return Inertia(size, is_semidefinite=True)


def _with_zero_diagonal(original: Any, rest: Any, pivots: list[int], left: list[int]) -> Inertia:
    """What is left is PSD only if all of it is 0."""
    for i in left:
        for j in left:
            if j < i and (way := balls.sign(rest[i, j])):
                return Inertia(len(pivots), direction=_lifted(original, pivots, {i: fmpq(1), j: fmpq(-way)}))
    return Inertia(len(pivots), is_semidefinite=all(rest[i, j] == 0 for i in left for j in left))


def _lifted(matrix: Any, pivots: list[int], given: dict[int, Value]) -> list[int] | None:
    """Completes the coefficients so that the form is least, and rounds them as coarsely as it allows."""
    kind, size = type(matrix), matrix.nrows()
    coefficients = dict(given)
    if pivots:
        block = kind([[matrix[i, j] for j in pivots] for i in pivots])
        right = kind([[-sum(matrix[i, j] * c for j, c in given.items())] for i in pivots])
        try:
            coefficients |= zip(pivots, block.solve(right).entries(), strict=True)
        except ZeroDivisionError:
            return None
    dense = (coefficients.get(i, fmpq(0)) for i in range(size))
    exact = [balls.to_fraction(c.mid() if isinstance(c, arb) else c) for c in dense]
    largest = max(map(abs, exact))
    for multiple in [*range(1, 21), *(10**k for k in range(2, 40)), *(10**k for k in range(40, 1200, 20))]:
        rounded = [round(c * multiple / largest) for c in exact]
        column = kind(size, 1, rounded)
        if (column.transpose() * (matrix * column))[0, 0] < 0:
            return [c // math.gcd(*rounded) for c in rounded]
    return None
