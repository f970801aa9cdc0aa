"""The Gram matrix of a kernel on given points. Its true entries are known, not only their floats."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from rkhs_psd.definiteness import Direction, Finding, Symmetrized, judged
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.calculus.budget import SECOND, OutOfBudget, budget
from rkhs_studio.calculus.points import Point
from rkhs_studio.calculus.region import LINE
from rkhs_studio.formula.domains import Box
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import Number
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.rules.prover import is_symmetric
from rkhs_studio.kernels.psd.status import Asymmetry, Witness, prove
from rkhs_studio.kernels.psd.witness.certificate import certified, certified_asymmetry
from rkhs_studio.kernels.psd.witness.precise import exact_inertia
from rkhs_studio.progress import Progress

_MAX_EXACT, _MAX_CERTIFIED, _MAX_DIMENSION = 40, 200, 12
_MAX_PAIRS = 2000


def _exact(points: Matrix) -> list[Point]:
    return [tuple(Number(simplest(value)) for value in row) for row in points.tolist()]


def gram_finding(kernel: Kernel, points: Matrix, matrix: Matrix, progress: Progress) -> Finding:
    """What floats show, proved or corrected by the rules and by ball arithmetic where those reach."""
    found = replace(judged(Symmetrized(matrix), progress, wants_proof=False), is_proved=False)
    dimension = points.shape[1]
    tree, space = kernel.scalar(dimension), Box((LINE,) * dimension)
    if found.pair:
        x, y = _exact(points[list(found.pair)])
        if certified_asymmetry(tree, x, y):
            return replace(found, is_proved=True)
        return gram_finding(kernel, points, matrix / 2 + matrix.T / 2, progress)  # Rounding made it so.
    if (direction := found.direction) and len(direction.rows) <= _MAX_CERTIFIED:
        witness: Witness | Asymmetry | None
        if witness := certified(tree, _exact(points[direction.rows]), direction.coefficients):
            return replace(found, is_proved=True, direction=replace(direction, value=witness.value))
    distinct = np.sort(np.unique(points, axis=0, return_index=True)[1])
    proof = prove(kernel, space) if dimension <= _MAX_DIMENSION else None
    if proof and proof.strict:
        return _semidefinite(found, len(distinct))
    if len(distinct) <= _MAX_EXACT:
        with suppress(OutOfBudget), budget(0.5 * SECOND):
            inertia, witness = exact_inertia(
                tree, _exact(points[distinct]), bool(proof) or is_symmetric(tree, space), (256,)
            )
            if inertia.is_semidefinite:
                return _semidefinite(found, inertia.rank)
            if isinstance(witness, Witness) and inertia.direction:
                kept = np.flatnonzero([bool(c) for c in inertia.direction])
                direction = Direction(distinct[kept], list(witness.coefficients), witness.value)
                return replace(found, code="not_psd", is_proved=True, direction=direction)
    return replace(found, code="psd", direction=None) if proof and found.code == "not_psd" else found


def _semidefinite(found: Finding, rank: int) -> Finding:
    code = "positive_definite" if rank == len(found.eigenvalues) else "psd"
    return replace(found, code=code, is_proved=True, rank=rank, direction=None)


def pair_ratios(matrix: Matrix) -> tuple[Indices, Indices, Vector]:
    """Pairs i < j with Kᵢⱼ/√(KᵢᵢKⱼⱼ), which should be within ±1. Of many, those nearest to failing."""
    first, second = np.triu_indices(len(matrix), 1)
    roots, entries = np.sqrt(np.maximum(np.diagonal(matrix), 0)), matrix[first, second]
    with np.errstate(all="ignore"):
        ratios = np.where(entries == 0, 0, entries / roots[first] / roots[second])
    kept = (
        np.sort(np.argpartition(-abs(ratios), _MAX_PAIRS)[:_MAX_PAIRS])
        if len(ratios) > _MAX_PAIRS
        else slice(None)
    )
    return first[kept], second[kept], ratios[kept]
