"""Verdicts and tables for a matrix, which the experiments on matrices share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rkhs_psd.definiteness import Definiteness
from rkhs_studio.arrays import Matrix
from rkhs_studio.kernels import Claim, judge
from rkhs_studio.plugin import Tone, Verdict


def matrix_verdict(
    definiteness: Definiteness, names: Sequence[str], noun: str = "row"
) -> tuple[Verdict, Definiteness]:
    """The verdict, and what may be shown beside it: nothing that rests on a withdrawn proof."""
    code, least = definiteness.code, definiteness.eigenvalues[0]
    text = _sentence(definiteness, names, noun)
    tone: Tone = "yes" if code in ("psd", "positive_definite") else "no"
    estimate = ""
    if code == "positive_definite" and len(names) > 1:
        size = f"{least:.3g}" if least > definiteness.band else "too small for floats to resolve"
        estimate = f"the least is {size}"
    if not definiteness.checks:
        return Verdict(code, "numerical", text, tone, estimate), definiteness
    verdict = judge(Claim(code, text, definiteness.steps, definiteness.checks, tone, estimate))
    if verdict.basis != "proof":
        return verdict, replace(definiteness, code=verdict.code, rank=None, direction=None)
    return verdict, definiteness


def _sentence(definiteness: Definiteness, names: Sequence[str], noun: str) -> str:
    rank, size = definiteness.rank, len(names)
    if definiteness.pair:
        (i, j), (entry, mirrored) = definiteness.pair, definiteness.pair_values
        if not entry:
            return f"Not symmetric: the entries ({names[i]}, {names[j]}) and ({names[j]}, {names[i]}) differ."
        said = f"the entry ({names[i]}, {names[j]}) is {entry}"
        return f"Not symmetric: {said}, and ({names[j]}, {names[i]}) is {mirrored}."
    if definiteness.code == "not_psd":
        return f"Not positive semidefinite: {_failure(definiteness, names, noun)}."
    if definiteness.code == "positive_definite":
        return f"Positive definite: {'every eigenvalue' if size > 1 else 'its one entry'} is above 0."
    if definiteness.checks:
        return f"Positive semidefinite, but singular: the rank is {rank} of {size}."
    return f"Positive semidefinite up to rounding, with the numerical rank {rank} of {size}."


def _failure(definiteness: Definiteness, names: Sequence[str], noun: str) -> str:
    if not (direction := definiteness.direction):
        return f"the least eigenvalue is {definiteness.eigenvalues[0]:.3g}"
    listed = ", ".join(names[i] for i in direction.rows[:6])
    coefficients = ", ".join(map(str, direction.coefficients[:6]))
    if len(direction.rows) == 1:
        return f"the diagonal entry of {noun} {listed} is {direction.value}"
    if len(direction.rows) > 6 or len(coefficients) > 40:
        return f"a vector c on {len(direction.rows):,} {noun}s gives cᵀKc = {direction.value}"
    return f"c = ({coefficients}) on the {noun}s {listed} gives cᵀKc = {direction.value}"


def matrix_values(definiteness: Definiteness) -> dict[str, Any]:
    """An asymmetric matrix is given no eigenvalues: those at hand belong to its symmetric part."""
    least, greatest = (None, None) if definiteness.pair else definiteness.eigenvalues[[0, -1]]
    return {
        "min_eigenvalue": least,
        "max_eigenvalue": greatest,
        "rank": definiteness.rank,
        "rounding_band": definiteness.band,
    }


def spectrum_table(definiteness: Definiteness) -> dict[str, Any]:
    values, band = definiteness.eigenvalues[::-1], definiteness.band
    signs = np.select([values > band, values < -band], ["positive", "negative"], "within rounding")
    return {"j": np.arange(1, len(values) + 1), "eigenvalue": values, "sign": signs.tolist()}


def witness_table(definiteness: Definiteness, names: Sequence[str]) -> dict[str, Any]:
    """A coefficient for every row, so that c can be multiplied with the whole matrix."""
    if not definiteness.direction:
        return {"row": [], "c": []}
    given = dict(zip(definiteness.direction.rows.tolist(), definiteness.direction.coefficients, strict=True))
    coefficients = [given.get(i, 0) for i in range(len(names))]
    is_long = max(map(abs, coefficients)) > 2**62
    return {"row": list(names), "c": list(map(str, coefficients)) if is_long else coefficients}


def matrix_table(matrix: Matrix, names: Sequence[str]) -> dict[str, Any]:
    return dict(zip(names, matrix.T, strict=True))
