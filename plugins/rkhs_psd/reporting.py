"""Verdicts and tables for a matrix, which the experiments on matrices share."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from rkhs_psd.definiteness import Finding
from rkhs_studio.arrays import Matrix
from rkhs_studio.plugin.result import Verdict


def matrix_verdict(found: Finding, matrix: Matrix, names: Sequence[str], noun: str = "row") -> Verdict:
    basis: Literal["proof", "numerical"] = "proof" if found.is_proved else "numerical"
    size = len(matrix)
    if found.pair:
        i, j = found.pair
        text = (
            f"Not symmetric: the entry ({names[i]}, {names[j]}) is {float(matrix[i, j])!r}, "
            f"and ({names[j]}, {names[i]}) is {float(matrix[j, i])!r}."
        )
        return Verdict(found.code, basis, text, "no")
    if found.code == "not_psd":
        return Verdict(found.code, basis, f"Not positive semidefinite: {_failure(found, names, noun)}.", "no")
    if found.code == "positive_definite":
        lowest = found.eigenvalues[0]
        detail = (
            f"the least is {lowest:.3g}" if lowest > found.band else "though floats cannot resolve the least"
        )
        text = (
            f"Positive definite: every eigenvalue is above 0, {'and ' * bool(lowest > found.band)}{detail}."
        )
        return Verdict(
            found.code, basis, text if size > 1 else "Positive definite: its one entry is above 0.", "yes"
        )
    if found.is_proved and found.rank is not None and found.rank < size:
        return Verdict(
            "psd", basis, f"Positive semidefinite, but singular: the rank is {found.rank} of {size}.", "yes"
        )
    text = f"Positive semidefinite up to rounding, with the numerical rank {found.rank} of {size}."
    return Verdict("psd", basis, text, "yes")


def _failure(found: Finding, names: Sequence[str], noun: str) -> str:
    if not (direction := found.direction):
        return f"the least eigenvalue is {found.eigenvalues[0]:.3g}"
    listed, coefficients = (
        ", ".join(names[i] for i in direction.rows[:6]),
        ", ".join(map(str, direction.coefficients[:6])),
    )
    if len(direction.rows) == 1:
        return f"the diagonal entry of {noun} {listed} is {direction.value}"
    if len(direction.rows) > 6 or len(coefficients) > 40:
        return f"a vector c on {len(direction.rows):,} {noun}s gives cᵀKc = {direction.value}"
    return f"c = ({coefficients}) on the {noun}s {listed} gives cᵀKc = {direction.value}"


def matrix_values(found: Finding) -> dict[str, Any]:
    """An asymmetric matrix is given no eigenvalues: those at hand belong to its symmetric part."""
    least, greatest = (None, None) if found.pair else (found.eigenvalues[0], found.eigenvalues[-1])
    return {
        "min_eigenvalue": least,
        "max_eigenvalue": greatest,
        "rank": found.rank,
        "rounding_band": found.band,
    }


def spectrum_table(found: Finding) -> dict[str, Any]:
    values = found.eigenvalues[::-1]
    signs = np.where(
        values > found.band, "positive", np.where(values < -found.band, "negative", "within rounding")
    )
    return {"j": np.arange(1, len(values) + 1), "eigenvalue": values, "sign": signs.tolist()}


def witness_table(found: Finding, names: Sequence[str]) -> dict[str, Any]:
    """A coefficient for every row, so that c can be multiplied with the whole matrix."""
    if not found.direction:
        return {"row": [], "c": []}
    given = dict(zip(found.direction.rows.tolist(), found.direction.coefficients, strict=True))
    coefficients = [given.get(i, 0) for i in range(len(names))]
    is_long = max(map(abs, coefficients)) > 2**62
    return {"row": list(names), "c": list(map(str, coefficients)) if is_long else coefficients}


def matrix_table(matrix: Matrix, names: Sequence[str]) -> dict[str, Any]:
    return dict(zip(names, matrix.T, strict=True))
