"""From a matrix with a negative eigenvalue to a few rows and small whole coefficients that show it."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.tolerances import ROUGH, SOLVER_ROUNDING

EPSILON = float(np.finfo(float).eps)
_TRIED_IN_FULL = {2: 40, 3: 16, 4: 9}  # Among so many rows, every subset of this size is tried.

Guess = tuple[Indices, list[int]]


def unit_scales(matrix: Matrix) -> Vector:
    """The s for which sᵢKᵢⱼsⱼ has a unit diagonal. A row with 0 there is scaled by its largest entry."""
    sizes = abs(np.diagonal(matrix))
    if not sizes.all():
        sizes = np.where(sizes > 0, sizes, abs(matrix).max(axis=1))
    return np.asarray(1 / np.sqrt(np.where(sizes > 0, sizes, 1)))


def small_witnesses(matrix: Matrix) -> Iterator[Guess]:
    """Rows and coefficients for which cᵀKc seems negative in floats, the simplest first."""
    scales = unit_scales(matrix)
    with np.errstate(over="ignore"):
        scaled = np.clip(matrix * scales[:, None] * scales, -1e100, 1e100)
    values = np.linalg.eigvalsh(scaled)
    noise = 4 * EPSILON * math.sqrt(len(matrix)) * abs(values).max()
    if values[0] >= -noise:
        return
    for row in np.flatnonzero(np.diagonal(matrix) < 0)[:2]:
        yield np.array([row]), [1]
    rows = _few_rows(scaled, noise)
    for size in _TRIED_IN_FULL:
        if size <= len(matrix):
            yield from _small(matrix, size)
        if size == len(rows):
            yield from _rounded(matrix, scaled, scales, rows)
    if len(rows) not in _TRIED_IN_FULL:
        yield from _rounded(matrix, scaled, scales, rows)


@cache
def _subsets(count: int, size: int) -> Indices:
    return np.array(list(combinations(range(count), size)))


@cache
def _patterns(size: int) -> Array:
    """Coefficients within ±3, or ±2 for four points, the smallest first."""
    steps = [1, -1, 2, -2] + ([3, -3] if size < 4 else [])
    patterns = [c for c in product(steps, repeat=size) if c[0] > 0 and math.gcd(*c) == 1]
    return np.array(sorted(patterns, key=lambda c: sum(map(abs, c))))


def _small(matrix: Matrix, size: int) -> Iterator[Guess]:
    subsets, patterns = _subsets(min(len(matrix), _TRIED_IN_FULL[size]), size), _patterns(size)
    blocks = matrix[subsets[:, :, None], subsets[:, None, :]].reshape(len(subsets), -1)
    weights = (patterns[:, :, None] * patterns[:, None, :]).reshape(len(patterns), -1).T
    with np.errstate(all="ignore"):
        is_negative = blocks @ weights < -SOLVER_ROUNDING * (abs(blocks) @ abs(weights))
    which, pattern = np.nonzero(is_negative)
    cost = subsets[which].sum(axis=1) + 4 * abs(patterns[pattern]).sum(axis=1)
    for best in np.argsort(cost, kind="stable")[:2]:
        yield subsets[which[best]], patterns[pattern[best]].tolist()


def _few_rows(scaled: Matrix, noise: float) -> Indices:
    """Drops the rows that weigh least in the lowest eigenvector, while its eigenvalue stays negative."""
    rows = np.arange(len(scaled))
    values, vectors = np.linalg.eigh(scaled)
    enough = min(-noise, values[0] * ROUGH)
    share = 0.5
    while len(rows) > 1:
        order = np.argsort(abs(vectors[:, 0]), kind="stable")
        dropped = int(share * len(rows))
        trials = [order[:dropped]] if dropped > 1 else [order[i : i + 1] for i in range(min(len(rows), 6))]
        for trial in trials:
            kept = np.delete(rows, trial)
            new_values, new_vectors = np.linalg.eigh(scaled[np.ix_(kept, kept)])
            if new_values[0] < enough:
                rows, vectors = kept, new_vectors
                break
        else:
            if dropped <= 1:
                break
            share /= 2
    return rows


def _rounded(matrix: Matrix, scaled: Matrix, scales: Vector, rows: Indices) -> Iterator[Guess]:
    direction = np.linalg.eigh(scaled[np.ix_(rows, rows)])[1][:, 0] * scales[rows]
    for coefficients in whole_multiples(matrix[np.ix_(rows, rows)], direction):
        yield rows, coefficients


def whole_multiples(matrix: Matrix, direction: Vector) -> Iterator[list[int]]:
    """Roundings of multiples of a direction that keep cᵀKc negative: the least one, then a safer one."""
    direction = direction / abs(direction).max()
    reach = min(16 - math.log10(np.quantile(abs(direction[direction != 0]), 0.1, method="lower")), 150)
    multiples = np.concatenate([np.arange(1, 21), np.round(10 ** np.arange(1.4, reach, 0.25))])
    rounded = np.round(multiples[:, None] * direction)
    with np.errstate(all="ignore"):
        forms = ((rounded @ matrix) * rounded).sum(axis=1) / multiples**2
    for needed in (ROUGH, 0.5):
        for best in np.flatnonzero(forms < min(0.0, needed * forms[-1]))[:1]:
            coefficients = [int(c) for c in rounded[best]]
            divisor = math.gcd(*coefficients)
            yield [c // divisor for c in coefficients]
