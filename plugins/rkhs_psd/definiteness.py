"""Whether a matrix of floats is positive semidefinite, and how sure that is."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import ctx

from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.formula.balls import Value, to_value
from rkhs_studio.formula.limits import simplest
from rkhs_studio.kernels.psd.witness.elimination import eliminate
from rkhs_studio.kernels.psd.witness.shrink import EPSILON, guesses, unit_scales, whole_multiples
from rkhs_studio.kernels.referee.figures import figure
from rkhs_studio.numerics.threads import strips
from rkhs_studio.progress import SILENT, Progress

MAX_ROWS = 5000
_MAX_EXACT = 120
_MAX_SHRUNK = 200
_SINGLE_EPSILON = float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class Direction:
    """Whole coefficients for some rows, with cᵀKc = `value` < 0."""

    rows: Indices
    coefficients: list[int]
    value: str
    is_proved: bool = True


@dataclass(frozen=True)
class Finding:
    """`eigenvalues` rise, and within ±`band` they cannot be told from 0. `pair` is an asymmetric entry."""

    code: str
    is_proved: bool
    eigenvalues: Vector
    band: float
    rank: int | None
    direction: Direction | None = None
    pair: tuple[int, int] | None = None


class Symmetrized:
    """A square matrix, its symmetric part, and the precision that its entries seem to have."""

    def __init__(self, given: Matrix) -> None:
        self.given, self.size = given, len(given)
        self.is_symmetric = bool(np.array_equal(given, given.T))
        self.matrix = given if self.is_symmetric else given / 2 + given.T / 2

    @cached_property
    def digits(self) -> int:
        """The most significant digits in a sample of the entries."""
        sample = self.given[:: 1 + self.size // 31, :: 1 + self.size // 29].ravel().tolist()
        return max(
            len(repr(abs(value)).partition("e")[0].replace(".", "").strip("0")) for value in set(sample)
        )

    @cached_property
    def is_single(self) -> bool:
        """Whether the entries are single-precision numbers that were widened."""
        with np.errstate(over="ignore"):
            return self.digits > 12 and bool(np.array_equal(self.given, self.given.astype(np.float32)))

    def band(self, eigenvalues: Vector) -> float:
        """How far rounding, in the entries and in the eigenvalue solver, may move an eigenvalue."""
        share = max(self.size, 16) * EPSILON + 8 * _SINGLE_EPSILON * self.is_single
        return share * float(abs(eigenvalues).max())

    def asymmetric_pair(self) -> tuple[int, int] | None:
        """The entry that differs most from its mirror image, if any does by more than rounding."""
        if self.is_symmetric:
            return None
        roots, worst, pair = np.sqrt(abs(np.diagonal(self.given))), 0.0, None
        for strip in strips(self.size, 500):
            rows, mirrored = self.given[strip], self.given[:, strip].T
            sizes = np.maximum(np.maximum(abs(rows), abs(mirrored)), roots[strip, None] * roots)
            gaps = abs(rows / 2 - mirrored / 2) / np.where(sizes > 0, sizes, 1)
            i, j = np.unravel_index(np.argmax(gaps), gaps.shape)
            if gaps[i, j] > worst:
                worst, pair = gaps[i, j], (int(i) + strip.start, int(j))
        return pair if worst > (8 * _SINGLE_EPSILON if self.is_single else 64 * EPSILON) else None

    def exact(self, rows: Indices) -> list[list[Value]]:
        """The symmetric part of a block, with each entry as the number that it prints as."""
        block = [
            [to_value(simplest(value)) for value in row] for row in self.given[np.ix_(rows, rows)].tolist()
        ]
        return [[(block[i][j] + block[j][i]) / 2 for j in range(len(rows))] for i in range(len(rows))]

    @cached_property
    def scales(self) -> Vector:
        """Powers of two, which round nothing, that bring the diagonal near 1."""
        return np.asarray(2.0 ** np.round(np.log2(unit_scales(self.matrix))))

    def scaled(self) -> Matrix:
        with np.errstate(over="ignore"):
            found = self.matrix * self.scales[:, None]
            found *= self.scales
        return np.asarray(np.clip(found, -1e150, 1e150, out=found))


def judged(square: Symmetrized, progress: Progress = SILENT, wants_proof: bool = True) -> Finding:
    progress.update(0, "Eigenvalues")
    eigenvalues = np.linalg.eigvalsh(square.matrix)
    found = Finding("psd", False, eigenvalues, square.band(eigenvalues), None)
    if pair := square.asymmetric_pair():
        return replace(found, code="not_symmetric", is_proved=True, pair=pair)
    # Large rows must not hide small ones in their rounding: scaling changes no sign, and no rank.
    is_even = square.scales.max() <= 4 * square.scales.min()
    telling = eigenvalues
    if not is_even and abs(eigenvalues).min() <= found.band:
        progress.update(0.4, "Eigenvalues at unit diagonal")
        telling = np.linalg.eigvalsh(square.scaled())
    band = square.band(telling)
    found = replace(found, rank=int(np.count_nonzero(abs(telling) > band)))
    progress.update(0.8, "Checking the verdict")
    if telling[0] < -band:
        direction = _direction(
            square, telling[0] * (square.scales.min() ** 2 if telling is eigenvalues else 1)
        )
        return replace(
            found, code="not_psd", is_proved=bool(direction and direction.is_proved), direction=direction
        )
    if telling[0] > band:
        found = replace(found, code="positive_definite")
    if not (wants_proof and square.is_symmetric):
        return found
    if telling[0] > band and _survives_shifted_cholesky(square):
        return replace(found, is_proved=True)
    # Long entries within rounding of a singular matrix most likely come from one.
    return _by_elimination(square, found) if telling[0] > band or square.digits <= 12 else found


def _survives_shifted_cholesky(square: Symmetrized) -> bool:
    """Rump's test: Cholesky in floats is exact for a matrix within (n+1)·u·trace of its input."""
    scaled = square.scaled()
    scaled[np.diag_indices(square.size)] -= (square.size + 6) * EPSILON * np.trace(scaled)
    try:
        return bool(np.isfinite(np.diagonal(np.linalg.cholesky(scaled))).all())
    except np.linalg.LinAlgError:
        return False


def _by_elimination(square: Symmetrized, found: Finding) -> Finding:
    if square.size > _MAX_EXACT:
        return found
    entries = square.exact(np.arange(square.size))
    with ctx.workprec(256):
        inertia = eliminate(entries, is_exact=False)
        inertia = inertia if inertia.is_decided else eliminate(entries, is_exact=True)
    if not inertia.is_semidefinite:
        return found
    code = "positive_definite" if inertia.rank == square.size else "psd"
    return replace(found, code=code, is_proved=True, rank=inertia.rank)


def _direction(square: Symmetrized, least: float) -> Direction | None:
    """A witness on few rows. `least` is at or above the least eigenvalue of the scaled matrix."""
    matrix, rows, steep = square.matrix, np.arange(square.size), None
    if square.size > _MAX_SHRUNK:
        rows, steep = _failing_rows(square, least)
    block = matrix[np.ix_(rows, rows)] if len(rows) < square.size else matrix
    if steep is None or len(rows) <= _MAX_SHRUNK:
        trials = ((rows[some], coefficients) for some, coefficients in guesses(block))
    else:
        trials = ((rows, coefficients) for coefficients in whole_multiples(block, steep))
    found = None
    for some, coefficients in trials:
        kept = [i for i, c in enumerate(coefficients) if c]
        found = _checked(square, some[kept], [coefficients[i] for i in kept]) or found
        if found and found.is_proved:
            break
    return found


def _failing_rows(square: Symmetrized, least: float) -> tuple[Indices, Vector | None]:
    """A negative diagonal entry or 2×2 minor, or else the rows up to where Cholesky's elimination fails."""
    from scipy.linalg import cho_solve, lapack

    scaled = square.scaled()
    diagonal = np.diagonal(scaled).copy()
    if diagonal.min() < 0:
        return np.array([diagonal.argmin()]), None
    for strip in strips(square.size, 500):
        excess = abs(scaled[strip]) - np.sqrt(diagonal[strip, None] * diagonal)
        i, j = np.unravel_index(np.argmax(excess), excess.shape)
        if excess[i, j] > 1e-6:
            return np.sort([i + strip.start, j]), None
    scaled[np.diag_indices(square.size)] -= least / 2
    factor, failed = lapack.dpotrf(scaled, lower=True)
    if failed < 2:
        return np.arange(square.size), None
    before = failed - 1
    steep = np.append(-cho_solve((factor[:before, :before], True), scaled[:before, before]), 1)
    return np.arange(failed), steep * square.scales[:failed]


def _checked(square: Symmetrized, rows: Indices, coefficients: list[int]) -> Direction | None:
    """Exactly for few rows, and otherwise in floats with a bound on their error."""
    if len(rows) <= _MAX_EXACT:
        entries = square.exact(rows)
        total = sum(
            a * b * value
            for a, row in zip(coefficients, entries, strict=True)
            for b, value in zip(coefficients, row, strict=True)
        )
        return Direction(rows, coefficients, str(figure(total, 6))) if total < 0 else None
    c, block = np.array(coefficients, dtype=float), square.matrix[np.ix_(rows, rows)]
    value, error = c @ block @ c, (len(rows) + 4) * EPSILON * (abs(c) @ abs(block) @ abs(c))
    return Direction(rows, coefficients, f"{value:.3g}", bool(value < -error)) if value < 0 else None
