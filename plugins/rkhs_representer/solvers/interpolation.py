"""The function of least norm through the data."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rkhs_representer.solvers.ridge import solve_ridge
from rkhs_representer.space import Solution, Space
from rkhs_studio.arrays import Array, Indices, Matrix
from rkhs_studio.errors import InputError
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import NOISE, SIX_DIGITS, STEP_ROUNDING

#: Names a row of the table, as in "line 4".
RowNamer = Callable[[int], str]


def distinct_inputs(raw: Matrix) -> tuple[Indices, Indices]:
    """The first row with each distinct input, in order, and each row's place among those."""
    _, firsts, groups = np.unique(raw + 0.0, axis=0, return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    return kept, np.searchsorted(kept, firsts[groups.ravel()])


def require_no_conflict(raw: Matrix, observed: Array, row_name: RowNamer) -> None:
    kept, places = distinct_inputs(raw)
    for row in np.flatnonzero(observed != observed[kept[places]])[:1]:
        other = kept[places[row]]
        raise InputError(
            f"No function interpolates these data: {row_name(other)} and {row_name(row)} conflict, with the "
            f"same input (a duplicate) and the targets {observed[other]} and {observed[row]}. "
            "Remove one, or use the squared loss.",
            "data",
        )


def solve_on_distinct_inputs(space: Space, truth: Matrix, progress: Progress) -> Solution:
    """Least squares with no penalty. Rows that repeat an input count as one, with their mean target."""
    kept, places = distinct_inputs(space.raw)
    counts, means = np.bincount(places), np.zeros((len(kept), truth.shape[1]))
    np.add.at(means, places, truth - truth[kept[places]])
    means = truth[kept] + means / counts[:, None]
    solution = solve_ridge(space.among(kept), means, 0, progress)
    if len(kept) == len(space):
        return solution
    if misses(means, solution.fitted).any():  # Then a repeated row must weigh more.
        return solve_ridge(space, truth, 0, progress)
    merged = f"Rows that repeat an input are merged: {len(space):,} rows have {len(kept):,} distinct inputs."
    return replace(solution, fitted=solution.fitted[places], rows=kept, warnings=(merged,))


def misses(truth: Matrix, fitted: Matrix) -> Array:
    """Whether each row is missed by more than rounding explains."""
    allowed = SIX_DIGITS * np.ptp(truth) + NOISE * abs(truth).max() + STEP_ROUNDING**2
    return np.asarray((abs(truth - fitted) > allowed).any(axis=1))


def require_interpolation(truth: Matrix, fitted: Matrix, row_name: RowNamer) -> None:
    if misses(truth, fitted).any():
        errors = abs(truth - fitted).max(axis=1)
        raise InputError(
            "No function of this kernel interpolates these data: the Gram matrix is singular, and the "
            f"closest function misses {row_name(int(errors.argmax()))} by {errors.max():.3g}. "
            "Use the squared loss or a richer kernel.",
            "kernel",
        )
