"""Checks of what is claimed about a matrix of given numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb, fmpq, fmpq_mat

from rkhs_studio.arrays import Matrix
from rkhs_studio.kernels.referee.gate import Check

Entries = Sequence[Sequence[fmpq]]

#: The characteristic polynomial is worked out for a leading block of at most so many rows.
EXAMINED_ROWS = 16
_EPSILON, _TINY = float(np.finfo(float).eps), float(np.finfo(float).tiny)


def form_of(block: Entries | Matrix, coefficients: Sequence[int]) -> fmpq | arb:
    """cᵀKc. For floats it is a ball, which holds the value for all numbers that round to them."""
    if not isinstance(block, np.ndarray):
        column = fmpq_mat([[c] for c in coefficients])
        return (column.transpose() * fmpq_mat(block) * column)[0, 0]
    c = np.array(coefficients, dtype=float)
    with np.errstate(all="ignore"):
        error = (2 * len(c) + 8) * _EPSILON * (abs(c) @ abs(block) @ abs(c)) + _TINY * abs(c).sum() ** 2
        return arb(float(c @ block @ c), float(error))


@dataclass(frozen=True, eq=False)
class NegativeDirection(Check):
    """The certificate of "not PSD": a principal block, and coefficients with cᵀKc < 0."""

    block: Entries | Matrix
    coefficients: Sequence[int]

    def objection(self) -> str | None:
        return None if form_of(self.block, self.coefficients) < 0 else "the witness does not give cᵀKc < 0"


@dataclass(frozen=True)
class UnequalEntries(Check):
    """The certificate of "not symmetric": a principal block that differs from its transpose."""

    block: Entries

    def objection(self) -> str | None:
        matrix = fmpq_mat(self.block)
        return "the two entries are equal" if matrix == matrix.transpose() else None


@dataclass(frozen=True)
class SemidefiniteBlock(Check):
    """A principal block is symmetric, has this rank, and has no negative eigenvalue in its leading rows."""

    block: Entries
    rank: int

    def objection(self) -> str | None:
        matrix = fmpq_mat(self.block)
        if matrix != matrix.transpose():
            return "the matrix is not symmetric"
        if matrix.rank() != self.rank:
            return f"the rank is not {self.rank}"
        # The roots of det(t + K) are real, and none is positive just if no coefficient is negative.
        leading = fmpq_mat([row[:EXAMINED_ROWS] for row in self.block[:EXAMINED_ROWS]])
        is_semidefinite = all(coefficient >= 0 for coefficient in (-leading).charpoly().coeffs())
        return None if is_semidefinite else "the matrix has a negative eigenvalue"
