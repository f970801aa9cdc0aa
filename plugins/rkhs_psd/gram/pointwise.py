"""The Gram matrix of a kernel on given points. Its true entries are known, not only their floats."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rkhs_psd.definiteness import Definiteness, Direction, Symmetrized, in_floats
from rkhs_psd.given import GivenNumbers
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.calculus import LINE, SECOND, OutOfBudget, Step, step_limit
from rkhs_studio.formula import Box, FiniteSet, Node, Number, Point, to_fraction
from rkhs_studio.kernels import (
    Asymmetry,
    Check,
    Kernel,
    Semidefinite,
    SingularGram,
    certified,
    certified_asymmetry,
    exact_inertia,
    is_symmetric,
    prove,
)

_MAX_EXACT, _MAX_CERTIFIED, _MAX_DIMENSION = 40, 200, 12
_MAX_PAIRS = 2000


def _readings(points: GivenNumbers, rows: Indices) -> list[list[Point]]:
    return [
        [tuple(Number(to_fraction(value)) for value in row) for row in block]
        for block in points.readings(rows)
    ]


def gram_definiteness(
    kernel: Kernel, points: GivenNumbers, matrix: Matrix, seen: Definiteness
) -> Definiteness:
    """What was `seen` in floats, proved or corrected by the rules and by balls where those reach."""
    dimension = points.floats.shape[1]
    tree, space = kernel.scalar(dimension), Box((LINE,) * dimension)
    if seen.pair:
        if asymmetric := _asymmetric(tree, points, seen, seen.pair):
            return asymmetric
        # Without a certificate, rounding made it so.
        seen = in_floats(Symmetrized(GivenNumbers(matrix / 2 + matrix.T / 2)))
    guess = seen.direction
    if guess and (
        refuted := _refuted(tree, points, seen, guess.rows, guess.coefficients, float(guess.value))
    ):
        return refuted
    distinct = _distinct_rows(points)
    proof = prove(kernel, space) if dimension <= _MAX_DIMENSION else None
    if proof and proof.strict and distinct is not None:
        step = Step("Rank", "So the rank is the number of distinct points.", premises=proof.steps[-1:])
        return seen.semidefinite(len(distinct), [*proof.steps, step], proof.checks)
    if distinct is not None and len(distinct) <= _MAX_EXACT:
        with suppress(OutOfBudget), step_limit(SECOND):
            is_known_symmetric = bool(proof) or is_symmetric(tree, space)
            if decided := _by_elimination(tree, points, distinct, seen, is_known_symmetric):
                return decided
    return replace(seen.clipped(), code="psd", direction=None) if proof and seen.code == "not_psd" else seen


def _distinct_rows(points: GivenNumbers) -> Indices | None:
    """The first row of each point, unless that cannot be told. Unequal decimals may share a float."""
    _, firsts, groups = np.unique(points.floats, axis=0, return_index=True, return_inverse=True)
    is_repeated = np.bincount(groups)[groups] > 1
    if not is_repeated.any():
        return np.sort(firsts)
    repeated = np.flatnonzero(is_repeated)
    if not (readings := _readings(points, repeated)):
        return None
    earliest = dict(zip(readings[0][::-1], repeated[::-1].tolist(), strict=True))
    return np.sort([*np.flatnonzero(~is_repeated), *earliest.values()])


def _asymmetric(
    tree: Node, points: GivenNumbers, seen: Definiteness, pair: tuple[int, int]
) -> Definiteness | None:
    asymmetries = [certified_asymmetry(tree, x, y) for x, y in _readings(points, np.array(pair))]
    certain = [asymmetry for asymmetry in asymmetries if asymmetry]
    if not asymmetries:  # The points are not known exactly, so the floats stand.
        return seen
    if len(certain) < len(asymmetries):
        return None
    return seen.asymmetric(
        pair, certain[-1].values, [one.certificate(tree, FiniteSet(one.points)) for one in certain]
    )


def _refuted(
    tree: Node,
    points: GivenNumbers,
    seen: Definiteness,
    rows: Indices,
    coefficients: list[int],
    estimate: float = math.inf,
) -> Definiteness | None:
    if len(rows) > _MAX_CERTIFIED:
        return None
    witnesses = [certified(tree, exact, coefficients, 1024, estimate) for exact in _readings(points, rows)]
    certain = [witness for witness in witnesses if witness]
    if not certain or len(certain) < len(witnesses):
        return None
    checks = [witness.certificate(tree, FiniteSet(witness.points)) for witness in certain]
    return seen.indefinite(Direction(rows, coefficients, certain[-1].value), checks)


def _by_elimination(
    tree: Node, points: GivenNumbers, rows: Indices, seen: Definiteness, is_known_symmetric: bool
) -> Definiteness | None:
    ranks, checks = set(), list[Check]()
    for exact in _readings(points, rows):
        inertia, refutation = exact_inertia(tree, exact, is_known_symmetric, (256,))
        if isinstance(refutation, Asymmetry):
            i, j = (int(rows[exact.index(point)]) for point in refutation.points)
            return _asymmetric(tree, points, seen, (i, j))
        if direction := inertia.direction:
            kept = [i for i, c in enumerate(direction) if c]
            return _refuted(tree, points, seen, rows[kept], [direction[i] for i in kept])
        if not inertia.is_semidefinite:
            return None
        ranks.add(inertia.rank)
        domain, is_regular = FiniteSet(tuple(exact)), inertia.rank == len(exact)
        checks.append(Semidefinite(tree, domain, is_strict=is_regular))
        if not is_regular:
            checks.append(SingularGram(tree, domain, exact[: inertia.rank + 1]))
    if len(ranks) != 1:
        return None
    text = r"Cholesky's elimination in exact or ball arithmetic gives $K = L D L^T$ with $D \ge 0$."
    return seen.semidefinite(ranks.pop(), [Step("Elimination", text)], checks)


def pair_ratios(matrix: Matrix) -> tuple[Indices, Indices, Vector]:
    """Pairs i < j with Kᵢⱼ/√(KᵢᵢKⱼⱼ), which should be within ±1. Of many, those nearest to failing."""
    first, second = np.triu_indices(len(matrix), 1)
    roots, entries = np.sqrt(np.maximum(np.diagonal(matrix), 0)), matrix[first, second]
    with np.errstate(all="ignore"):
        ratios = np.where(entries == 0, 0, entries / roots[first] / roots[second])
    if len(ratios) <= _MAX_PAIRS:
        return first, second, ratios
    kept = np.sort(np.argpartition(-abs(ratios), _MAX_PAIRS)[:_MAX_PAIRS])
    return first[kept], second[kept], ratios[kept]
