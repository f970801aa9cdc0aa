"""The Gaussian's Gram matrix on evenly spaced points: Kᵢⱼ = r^((i−j)²)."""

import numpy as np
from flint import arb
from numpy.lib.stride_tricks import sliding_window_view

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.calculus import metered
from rkhs_studio.formula import simplest, to_ball, working_precision
from rkhs_studio.kernels import EPSILON


def first_row(sigma: float, spacing: float, count: int) -> Vector:
    return np.asarray(np.exp(-((np.arange(count) * (spacing / sigma)) ** 2) / 2))


def spaced_gram(row: Vector) -> Matrix:
    """A view, which takes no memory."""
    return sliding_window_view(np.concatenate([row[:0:-1], row]), len(row))[::-1]


def disc_radii(row: Vector) -> Vector:
    """Each row's sum off the diagonal: the radii of Gershgorin's discs about 1."""
    one_side = np.concatenate([[0], np.cumsum(row[1:])])
    return np.asarray(one_side + one_side[::-1])


def enclosed_ratio(sigma: float, spacing: float, offset: int = 1) -> arb:
    """The entry so far from the diagonal, as a ball."""
    with working_precision(80):
        return to_ball(-((offset * simplest(spacing) / simplest(sigma)) ** 2) / 2).exp()


def enclosed_row_sum(sigma: float, spacing: float, count: int) -> arb:
    """The middle row's sum off the diagonal, which is the largest."""
    entries = [enclosed_ratio(sigma, spacing, k) for k in range(1, count // 2 + 1)]
    with working_precision(80):
        return sum(entries + entries[: (count - 1) // 2], arb(0))


@metered(256)
def eigenvalues(sigma: float, spacing: float, count: int) -> Vector:
    """K commutes with reversal, so its even and its odd eigenvectors solve problems of half the size."""
    matrix, half = spaced_gram(first_row(sigma, spacing, count)), count // 2
    size = count - half
    even = matrix[:size, :size] + matrix[:size, ::-1][:, :size]
    if count % 2:
        even[half] /= np.sqrt(2)
        even[:, half] /= np.sqrt(2)
    odd = matrix[:half, :half] - matrix[:half, ::-1][:, :half]
    return np.sort(np.concatenate([np.linalg.eigvalsh(even), np.linalg.eigvalsh(odd)]))


def numerical_rank(values: Vector) -> int:
    return int(np.count_nonzero(values > len(values) * EPSILON * values[-1]))
