"""Whether a matrix is positive semidefinite, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import arb

from rkhs_psd.given import Block, GivenNumbers
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.calculus import Answer, Step
from rkhs_studio.formula import to_value, working_precision
from rkhs_studio.kernels import (
    EPSILON,
    EXAMINED_ROWS,
    Check,
    Inertia,
    NegativeDirection,
    SemidefiniteBlock,
    UnequalEntries,
    eliminate,
    figure,
    form_of,
    small_witnesses,
    unit_scales,
    whole_multiples,
)
from rkhs_studio.numerics import strips
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import SIX_DIGITS

MAX_ROWS = 5000
#: Sums of larger entries would overflow.
LARGEST_ENTRY = 1e300
_MAX_EXACT = 120
_MAX_SHRUNK = 256
_ELIMINATED_AT_ONCE = 128
#: Entries with more digits than this may well be rounded.
_SHORT_DIGITS = 12
_SINGLE_EPSILON = float(np.finfo(np.float32).eps)
_LEAST_NORMAL = float(np.finfo(float).tiny)


@dataclass(frozen=True)
class Direction:
    """Whole coefficients for some rows, with cᵀKc = `value` < 0."""

    rows: Indices
    coefficients: list[int]
    value: str


@dataclass(frozen=True)
class Definiteness:
    """`eigenvalues` rise, and within ±`band` they cannot be told from 0.

    `pair` is an asymmetric entry, and `pair_values` are it and its mirror image. With `steps` and `checks`
    the code and the rank are claimed as proved, which is for the referee to pass.
    """

    code: str
    eigenvalues: Vector
    band: float
    rank: int | None
    direction: Direction | None = None
    pair: tuple[int, int] | None = None
    pair_values: tuple[str, str] = ("", "")
    steps: Sequence[Step] = ()
    checks: Sequence[Check] = ()

    def semidefinite(self, rank: int, steps: Sequence[Step], checks: Sequence[Check]) -> "Definiteness":
        code = "positive_definite" if rank == len(self.eigenvalues) else "psd"
        return replace(self.clipped(), code=code, rank=rank, direction=None, steps=steps, checks=checks)

    def clipped(self) -> "Definiteness":
        """For a matrix that has no negative eigenvalue: one that floats give only measures their error."""
        band = max(self.band, -float(self.eigenvalues[0]))
        return replace(self, eigenvalues=np.maximum(self.eigenvalues, 0), band=band)

    def indefinite(self, direction: Direction, checks: Sequence[Check]) -> "Definiteness":
        step = Step("Quadratic form", "The witness $c$ gives a negative number.", "c^T K c < 0")
        return replace(self, code="not_psd", direction=direction, steps=[step], checks=checks)

    def asymmetric(
        self, pair: tuple[int, int], values: tuple[str, str], checks: Sequence[Check]
    ) -> "Definiteness":
        steps = [Step("Symmetry", "An entry differs from its mirror image.")]
        return Definiteness(
            "not_symmetric", self.eigenvalues, self.band, None, None, pair, values, steps, checks
        )


class Symmetrized:
    """A square matrix, its symmetric part, and the precision that its entries seem to have.

    With `is_typed`, no entry is taken for a rounded one.
    """

    def __init__(self, numbers: GivenNumbers, is_typed: bool = False) -> None:
        given = numbers.floats
        self.numbers, self.given, self.size, self.is_typed = numbers, given, len(given), is_typed
        self.has_symmetric_floats = bool(np.array_equal(given, given.T))
        self.matrix = given if self.has_symmetric_floats else given / 2 + given.T / 2

    @cached_property
    def is_exact(self) -> bool:
        """Whether the entries are meant to their last digit, so that a fault below rounding counts."""
        if self.size > _MAX_EXACT:
            return False
        return self.is_typed or self.numbers.is_short(_SHORT_DIGITS) or self.numbers.outruns_floats()

    @cached_property
    def unequal_pair(self) -> tuple[int, int] | None:
        """An entry that is not shown to equal its mirror image, however small the gap."""
        if not self.has_symmetric_floats:
            i, j = np.unravel_index(np.argmax(self.given != self.given.T), self.given.shape)
            return int(i), int(j)
        cells = self.numbers.cells
        for pair in [] if cells is None else np.argwhere(np.triu(cells != cells.T)):
            blocks = self.blocks(pair)
            if not blocks or any(block[0][1] != block[1][0] for block in blocks):
                return int(pair[0]), int(pair[1])
        return None

    def blocks(self, rows: Indices) -> list[Block]:
        """Each reading of a principal block."""
        return self.numbers.readings(rows, rows)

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
            return self.digits > _SHORT_DIGITS and all(
                np.array_equal(row, row.astype(np.float32)) for row in self.given
            )

    def band(self, eigenvalues: Vector) -> float:
        """How far rounding, in the entries and in the eigenvalue solver, may move an eigenvalue."""
        share = max(self.size, 16) * EPSILON + 8 * _SINGLE_EPSILON * self.is_single
        return share * float(abs(eigenvalues).max())

    def asymmetric_pair(self) -> tuple[int, int] | None:
        """The entry that differs most from its mirror image, if any does by more than rounding."""
        if self.has_symmetric_floats:  # Saves time only.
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

    @cached_property
    def scales(self) -> Vector:
        """Powers of two, which round nothing, that bring the diagonal near 1."""
        return np.asarray(2.0 ** np.round(np.log2(unit_scales(self.matrix))))

    def scaled(self) -> Matrix:
        with np.errstate(over="ignore"):
            unit = self.matrix * self.scales[:, None]
            unit *= self.scales
        return np.asarray(np.clip(unit, -1e150, 1e150, out=unit))


def in_floats(square: Symmetrized, progress: Progress = SILENT) -> Definiteness:
    """What the eigenvalues show, with a direction that seems negative. Nothing is claimed as proved."""
    progress.update(0, "Eigenvalues")
    eigenvalues = np.linalg.eigvalsh(square.matrix)
    definiteness = Definiteness("psd", eigenvalues, square.band(eigenvalues), None)
    if pair := square.asymmetric_pair():
        return replace(definiteness, code="not_symmetric", pair=pair)
    # Large rows must not hide small ones in their rounding: scaling changes no sign, and no rank.
    is_even = square.scales.max() <= 4 * square.scales.min()
    telling = eigenvalues
    if not is_even and abs(eigenvalues).min() <= definiteness.band:
        progress.update(0.4, "Eigenvalues at unit diagonal")
        telling = np.linalg.eigvalsh(square.scaled())
    band = square.band(telling)
    definiteness = replace(definiteness, rank=int(np.count_nonzero(abs(telling) > band)))
    progress.update(0.8, "Checking the verdict")
    if telling[0] < -band:
        least = telling[0] * (square.scales.min() ** 2 if telling is eigenvalues else 1)
        return replace(definiteness, code="not_psd", direction=_direction(square, least))
    return replace(definiteness.clipped(), code="positive_definite") if telling[0] > band else definiteness


def judged(square: Symmetrized, progress: Progress = SILENT) -> Definiteness:
    """What floats show, with grounds where exact arithmetic or a bound on their error gives some."""
    seen = in_floats(square, progress)
    pair = seen.pair or square.unequal_pair
    if pair and (seen.pair or square.is_exact):
        (i, j), rows = pair, np.array(pair)
        blocks = square.blocks(rows) or ([_binary(square, rows)] if seen.pair else [])
        values = square.numbers.text(i, j), square.numbers.text(j, i)
        return seen.asymmetric(pair, values, [UnequalEntries(block) for block in blocks]) if blocks else seen
    if seen.direction:
        rows, coefficients = seen.direction.rows, seen.direction.coefficients
        return _refuted(square, seen, rows, coefficients) or _by_elimination(square, seen)
    if square.unequal_pair or square.numbers.may_hide_asymmetry():
        return seen
    if seen.code == "positive_definite":
        passes = Answer("it succeeds in floats", _survives_shifted_cholesky(square))
        if passes.proved:
            text = "Cholesky's factorization is tried on $K$, less a shift that exceeds all rounding errors."
            rows = np.arange(0, square.size, 1 + (square.size - 1) // EXAMINED_ROWS)
            checks = [SemidefiniteBlock(_binary(square, rows), len(rows))]
            return seen.semidefinite(square.size, [Step("Rump's test", text, conditions=[passes])], checks)
    return _by_elimination(square, seen)


def _binary(square: Symmetrized, rows: Indices) -> Block:
    """For a claim that has room for the rounding of the entries."""
    return [list(map(to_value, row)) for row in square.given[np.ix_(rows, rows)].tolist()]


def _survives_shifted_cholesky(square: Symmetrized) -> bool:
    """Rump's test: Cholesky in floats is exact for a matrix within (n+1)·u·trace of its input.

    The shift also has room for the rounding of the entries, unless the diagonal is subnormal.
    """
    if np.diagonal(square.matrix).min() < _LEAST_NORMAL:
        return False
    scaled = square.scaled()
    scaled[np.diag_indices(square.size)] -= (square.size + 6) * EPSILON * np.trace(scaled)
    try:
        return bool(np.isfinite(np.diagonal(np.linalg.cholesky(scaled))).all())
    except np.linalg.LinAlgError:
        return False


def _by_elimination(square: Symmetrized, seen: Definiteness) -> Definiteness:
    if square.size > _MAX_EXACT or square.unequal_pair:
        return seen
    # Long entries within rounding of a singular matrix most likely come from one.
    if seen.code == "psd" and square.digits > _SHORT_DIGITS and not square.is_exact:
        return seen
    rows = np.arange(square.size)
    blocks = square.blocks(rows)
    inertias = list(map(_inertia, blocks))
    if blocks and all(one.is_semidefinite and one.rank == inertias[0].rank for one in inertias):
        rank = inertias[0].rank
        text = rf"Cholesky's elimination gives $K = L D L^T$ with $D \ge 0$ of rank {rank}."
        checks = [SemidefiniteBlock(block, rank) for block in blocks]
        return seen.semidefinite(rank, [Step("Elimination", text)], checks)
    if blocks and square.is_exact and (direction := inertias[0].direction):
        kept = [i for i, c in enumerate(direction) if c]
        return _refuted(square, seen, rows[kept], [direction[i] for i in kept]) or seen
    return seen


def _inertia(block: Block) -> Inertia:
    with working_precision(256):
        inertia = eliminate(block, is_exact=False)
        return inertia if inertia.is_decided else eliminate(block, is_exact=True)


def _refuted(
    square: Symmetrized, seen: Definiteness, rows: Indices, coefficients: list[int]
) -> Definiteness | None:
    """Exactly for few rows, and otherwise in floats with a bound on their error."""
    blocks: Sequence[Block | Matrix] = square.blocks(rows) if len(rows) <= _MAX_EXACT else []
    weights = coefficients
    if not blocks:
        leading, weights = _with_block(square.given, rows, coefficients)
        blocks = [leading]
    forms = [form_of(block, weights) for block in blocks]
    if not all(form < 0 for form in forms):
        return None
    value = figure(forms[0] if len(forms) == 1 else arb(forms[0]).union(forms[1]), 6)
    direction = Direction(rows, coefficients, value or "a negative number")
    return seen.indefinite(direction, [NegativeDirection(block, weights) for block in blocks])


def _with_block(matrix: Matrix, rows: Indices, coefficients: list[int]) -> tuple[Matrix, list[int]]:
    """A principal block and its coefficients. Many rows are not gathered: those between them get 0."""
    if len(rows) <= _MAX_SHRUNK or 2 * len(rows) <= rows.max():
        return matrix[np.ix_(rows, rows)], coefficients
    given, end = dict(zip(rows.tolist(), coefficients, strict=True)), rows.max() + 1
    return matrix[:end, :end], [given.get(row, 0) for row in range(end)]


def _direction(square: Symmetrized, least: float) -> Direction | None:
    """A witness on few rows. `least` is at or above the least eigenvalue of the scaled matrix."""
    matrix, rows, steep = square.matrix, np.arange(square.size), None
    if square.size > _MAX_SHRUNK:
        rows, steep = _failing_rows(square, least)
    block = matrix[: len(rows), : len(rows)] if rows[-1] < len(rows) else matrix[np.ix_(rows, rows)]
    if steep is None or len(rows) <= _MAX_SHRUNK:
        trials = ((rows[some], coefficients) for some, coefficients in small_witnesses(block))
    else:
        trials = ((rows, coefficients) for coefficients in whole_multiples(block, steep))
    direction = None
    for some, coefficients in trials:
        kept = [i for i, c in enumerate(coefficients) if c]
        chosen, weights = some[kept], [coefficients[i] for i in kept]
        form = form_of(*_with_block(matrix, chosen, weights))
        if float(form) < 0:
            direction = Direction(chosen, weights, f"{float(form):.3g}")
        if form < 0:
            break
    return direction


def _failing_rows(square: Symmetrized, least: float) -> tuple[Indices, Vector | None]:
    """A negative diagonal entry or 2×2 minor, or else the rows up to where Cholesky's elimination fails."""
    scaled = square.scaled()
    diagonal = np.diagonal(scaled).copy()
    if diagonal.min() < 0:
        return np.array([diagonal.argmin()]), None
    np.fill_diagonal(scaled, 0)
    for strip in strips(square.size, 500):
        if max(scaled[strip].max(), -scaled[strip].min()) <= diagonal.min():  # Saves time only.
            continue
        excess = abs(scaled[strip]) - np.sqrt(diagonal[strip, None] * diagonal)
        i, j = np.unravel_index(np.argmax(excess), excess.shape)
        if excess[i, j] > SIX_DIGITS:
            return np.sort([i + strip.start, j]), None
    np.fill_diagonal(scaled, diagonal - least / 2)
    steep = _failing_direction(scaled)
    if steep is None:
        return np.arange(square.size), None
    return np.arange(len(steep)), steep * square.scales[: len(steep)]


def _failing_direction(matrix: Matrix) -> Vector | None:
    """Coefficients of the leading rows with cᵀKc ≤ 0, from Cholesky's elimination by blocks, in place.

    numpy's own does not say where it fails, and scipy's threads would compete with numpy's for the cores.
    """
    blocks = strips(len(matrix), _ELIMINATED_AT_ONCE)
    for done, block in enumerate(blocks):
        before, after = slice(block.start), slice(block.stop, None)
        rest = matrix[block, block.start :]
        rest -= matrix[before, block].T @ matrix[before, block.start :]
        try:
            lower = np.linalg.cholesky(matrix[block, block])
        except np.linalg.LinAlgError:
            steep = np.zeros(block.stop)
            steep[block] = np.linalg.eigh(matrix[block, block])[1][:, 0]
            for rows in reversed(blocks[:done]):
                steep[rows] = -np.linalg.solve(matrix[rows, rows], matrix[rows, : block.stop] @ steep)
            return steep
        matrix[block, after] = np.linalg.solve(lower, matrix[block, after])
        matrix[block, block] = lower.T
    return None
