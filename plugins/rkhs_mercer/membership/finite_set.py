"""On a finite set the space is the range of the Gram matrix K, and ‖f‖² = fᵀK⁺f."""

import numpy as np
from flint import arb_mat, ctx, fmpq, fmpq_mat

from rkhs_mercer.finding import Finding
from rkhs_studio.formula import balls
from rkhs_studio.formula.ball_arrays import ball_values, is_affordable
from rkhs_studio.formula.core import coordinates
from rkhs_studio.formula.domains import FiniteSet
from rkhs_studio.formula.limits import finite_values
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.gram import Gram
from rkhs_studio.plugin.result import Step

_MAX_EXACT = 100
_MAX_BALLS = 200
_STATEMENT = Step(
    "Finite set", "The space is the range of the Gram matrix $K$.", r"\Vert f \Vert^2 = f^T K^{+} f"
)
_INSIDE = "its values lie in the range of the Gram matrix"


def on_finite_set(kernel: Node, domain: FiniteSet, function: Node, is_psd: bool) -> Finding | None:
    unproved = () if is_psd else ("that the kernel is PSD",)
    size = len(domain.exact)
    if is_affordable(kernel) and is_affordable(function) and size <= _MAX_BALLS:
        if size <= _MAX_EXACT and (found := _in_rationals(kernel, domain, function, unproved)):
            return found
        return _in_balls(kernel, domain, function, unproved)
    return _in_floats(kernel, domain, function)


def _in_rationals(
    kernel: Node, domain: FiniteSet, function: Node, unproved: tuple[str, ...]
) -> Finding | None:
    points = [[balls.evaluate(part, {}) for part in point] for point in domain.exact]
    x, y = ([{f"{name}{i}": part for i, part in enumerate(point, 1)} for point in points] for name in "xy")
    gram = []
    for first in x:
        gram.append([balls.evaluate(kernel, first | second) for second in y])
        if not all(isinstance(entry, fmpq) for entry in gram[-1]):
            return None
    reduced, rank = fmpq_mat(gram).rref()
    pivots = [next(j for j in range(len(x)) if reduced[i, j] != 0) for i in range(rank)]
    with ctx.workprec(1000):
        values = [balls.evaluate(function, point) for point in x]
        if not all(map(balls.is_finite, values)):
            return None
        # Row i of the reduced matrix gives each column's share of the i-th pivot column.
        misfits = [
            values[j] - sum(reduced[i, j] * values[p] for i, p in enumerate(pivots))
            for j in range(len(x))
            if j not in pivots
        ]
        steps = (_STATEMENT, Step("Rank", f"In exact arithmetic, $K$ has rank {rank} of {len(x)}."))
        if any(misfit != 0 for misfit in misfits):
            return Finding("not_member", "its values lie outside the range of the Gram matrix", steps=steps)
        inverse = fmpq_mat(rank, rank, [gram[p][q] for p in pivots for q in pivots]).inv()
        state = arb_mat(rank, 1, [values[p] for p in pivots])
        norm = float((state.transpose() * arb_mat(inverse) * state)[0, 0])
    unproved += () if all(misfit == 0 for misfit in misfits) else ("that they lie exactly in it",)
    return Finding("member", _INSIDE, norm, 1e-15 * norm, unproved, steps, is_dense=rank == len(x))


def _in_balls(kernel: Node, domain: FiniteSet, function: Node, unproved: tuple[str, ...]) -> Finding | None:
    for bits in (192, 1536):
        with ctx.workprec(bits):
            points = np.array([[balls.ball(part) for part in point] for point in domain.exact])
            gram = ball_values(kernel, coordinates("x", points[:, None]) | coordinates("y", points))
            values = arb_mat(len(points), 1, ball_values(function, coordinates("x", points)).tolist())
            norm = (
                values.transpose() * arb_mat(gram.tolist()).solve(values, nonstop=True, algorithm="precond")
            )[0, 0]
        if norm.rad() <= 1e-15 * norm.mid():
            steps = (_STATEMENT, Step("Rank", "Ball arithmetic shows that $K$ is invertible."))
            value = float(norm) if norm < 1e300 else None
            reason = "the Gram matrix is invertible, so the space holds every function"
            return Finding("member", reason, value, 1e-15 * (value or 0), unproved, steps, is_dense=True)
    return None


def _in_floats(kernel: Node, domain: FiniteSet, function: Node) -> Finding | None:
    from scipy.linalg import lapack

    gram = Gram(kernel, domain.points).dense()
    factor, failed = lapack.dpotrf(gram)
    closeness = 0.0 if failed else lapack.dpocon(factor, abs(gram).sum(axis=0).max())[0]
    if closeness < 1e-12:
        return None
    values = finite_values(function, coordinates("x", domain.points))
    norm = float(values @ lapack.dpotrs(factor, values)[0])
    error = 1e-15 * norm / closeness
    return Finding(
        "member", _INSIDE, norm, error, ("that the Gram matrix is invertible",), (_STATEMENT,), is_dense=True
    )
