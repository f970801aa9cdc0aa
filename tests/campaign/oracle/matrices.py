"""Gram matrices, and what elimination tells about them."""

from dataclasses import dataclass

from .formulas import at, mp

#: Beside a diagonal of 1, an entry below this is rounding.
ZERO = mp.mpf("1e-125")


@dataclass(frozen=True)
class Definiteness:
    is_symmetric: bool
    is_psd: bool
    size: int
    rank: int | None = None

    @property
    def is_definite(self):
        return self.rank == self.size


def gram(kernel, points):
    return [[at(kernel, x, y) for y in points] for x in points]


def quadratic_form(matrix, coefficients):
    return mp.fdot(coefficients, [mp.fdot(row, coefficients) for row in matrix])


def definiteness(matrix):
    """By Cholesky's method with complete pivoting, after scaling to a unit diagonal."""
    size = len(matrix)
    scales = [1 / mp.sqrt(abs(matrix[i][i]) or 1) for i in range(size)]
    rest = {(i, j): matrix[i][j] * scales[i] * scales[j] for i in range(size) for j in range(i + 1)}
    for i, j in rest:
        if abs(matrix[i][j] - matrix[j][i]) > ZERO * (1 + abs(matrix[i][j])):
            return Definiteness(False, False, size)
    left = list(range(size))
    while left and rest[(pivot := max(left, key=lambda i: rest[i, i])), pivot] > ZERO:
        left.remove(pivot)
        column = {i: rest[max(i, pivot), min(i, pivot)] for i in left}
        ratios = {i: entry / rest[pivot, pivot] for i, entry in column.items()}
        rest = {(i, j): rest[i, j] - ratios[i] * column[j] for i in left for j in left if j <= i}
    if any(abs(entry) > 2 * ZERO for entry in rest.values()):
        return Definiteness(True, False, size)
    return Definiteness(True, True, size, size - len(left))


def least_norm(matrix, values):
    """fᵀK⁺f for a PSD matrix K: the least squared norm of an interpolant, infinite if there is none."""
    rows, values, total = [list(row) for row in matrix], list(values), mp.zero
    left, size = list(range(len(rows))), max(map(abs, values))
    while left:
        pivot = max(left, key=lambda i: rows[i][i] / (matrix[i][i] or 1))
        if rows[pivot][pivot] <= ZERO * matrix[pivot][pivot]:
            break
        left.remove(pivot)
        total += values[pivot] ** 2 / rows[pivot][pivot]
        for i in left:
            ratio = rows[i][pivot] / rows[pivot][pivot]
            values[i] -= ratio * values[pivot]
            for j in left:
                rows[i][j] -= ratio * rows[pivot][j]
    return mp.inf if any(abs(values[i]) > mp.sqrt(ZERO) * size for i in left) else total


def least_eigenvalue(matrix):
    with mp.workdps(40):
        return min(mp.eigsy(mp.matrix(matrix), eigvals_only=True))
