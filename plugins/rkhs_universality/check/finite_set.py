"""On a finite set, a kernel is universal exactly when its Gram matrix is nonsingular."""

import math

import numpy as np
from flint import arb, ctx, fmpq, fmpq_mat

from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, budget
from rkhs_studio.calculus.form import HALF, ZERO
from rkhs_studio.calculus.functions import power
from rkhs_studio.calculus.region import ANYWHERE
from rkhs_studio.calculus.separable import Expansion, squares
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula import balls
from rkhs_studio.formula.ball_arrays import as_matrix, ball_values, enclosed
from rkhs_studio.formula.core import coordinates
from rkhs_studio.formula.domains import FiniteSet
from rkhs_studio.formula.text import plain
from rkhs_studio.formula.tree import Node, Symbol, substitute
from rkhs_studio.plugin.result import Step
from rkhs_studio.progress import Progress
from rkhs_universality.check.finding import FeatureMatrix, Finding, Obstruction
from rkhs_universality.check.finite_rank import FiniteRank, finite_rank
from rkhs_universality.check.obstructions import (
    are_proportional,
    exact_entry,
    obstruction_among,
    rough_gram,
    suspect_pairs,
    suspect_points,
    vanishes,
)
from rkhs_universality.cholesky import Factor, precisely_factored

MAX_FACTORED = 200
_MAX_RATIONAL = 400
_MAX_SYMBOLIC = 30
_MAX_SEARCHED = 1500
_SECONDS = 3
_CRITERION = Step(
    "Finite set", "On finitely many points, universal means that the Gram matrix $K$ is nonsingular."
)


def on_finite_set(kernel: Node, points: FiniteSet, is_strict: bool, progress: Progress) -> Finding:
    """For a PSD kernel. `is_strict` says that a theorem makes every Gram matrix of it nonsingular."""
    size, rank = len(points.exact), finite_rank(kernel, points)
    bound = size if rank is None else min(size, rank.bound)
    if size > MAX_FACTORED:
        return _on_a_large_set(kernel, points, is_strict, bound, progress)
    factor = precisely_factored(kernel, points, bound, progress)
    if is_strict and factor.rank < size:
        return _strict(size)
    features = _feature_matrix(points, factor, rank)
    if factor.rank == size:
        with ctx.workprec(factor.bits):
            determinant = math.prod(factor.upper.diagonal(), start=arb(1)) ** 2
        mantissa, _, exponent = determinant.str(8, radius=False).partition("e")
        shown = rf"{float(mantissa):.8g}" + (rf" \cdot 10^{{{int(exponent)}}}" if exponent else "")
        step = Step(
            "Determinant",
            "Every pivot of Cholesky's method is positive, in ball arithmetic.",
            rf"\det K = {shown}",
        )
        text = (
            f"Universal: the features have full rank {size} on these points, "
            "so every function on them is in the RKHS."
        )
        return Finding("universal", text, (_CRITERION, step), size, features=features)
    reason = (
        "The kernel has no more features than that."
        if factor.rank == bound
        else _why_no_more(kernel, points, factor)
    )
    obstruction = obstruction_among(kernel, points)
    if reason is None and obstruction is None and bound == size:
        text = (
            f"Undecided: the Gram matrix of these {size} points seems to have rank {factor.rank}, "
            "but that could not be proved."
        )
        step = Step(
            "Rank", f"The rank is at least {factor.rank}. The other pivots are 0 to hundreds of digits."
        )
        return Finding("undecided", text, (_CRITERION, step), features=features, is_proved=False)
    step = Step("Rank", f"{factor.rank} pivots are positive, in ball arithmetic. {reason or ''}")
    known = f"rank {factor.rank}" if reason else f"a rank below {size}"
    text = f"Not universal: the features have {known} on these {size} points."
    obstruction = obstruction or _relation(points, factor)
    return Finding(
        "not_universal", text, (_CRITERION, step), factor.rank if reason else None, obstruction, features
    )


def _strict(size: int) -> Finding:
    text = (
        "Universal: the kernel is strictly positive definite, "
        f"so every function on these {size:,} points is in the RKHS."
    )
    return Finding("universal", text, (_CRITERION,), size)


def _on_a_large_set(
    kernel: Node, points: FiniteSet, is_strict: bool, bound: int, progress: Progress
) -> Finding:
    size = len(points.exact)
    if is_strict:
        return _strict(size)
    nearest = np.argsort(abs(points.points).sum(axis=1), kind="stable")[:_MAX_SEARCHED]
    obstruction = obstruction_among(kernel, FiniteSet(tuple(points.exact[i] for i in nearest)))
    dimension = None
    if bound < MAX_FACTORED:
        drawn = np.random.default_rng(0).permutation(size)[: bound + 8]
        some = FiniteSet(tuple(points.exact[i] for i in drawn))
        factor = precisely_factored(kernel, some, bound, progress)
        dimension, obstruction = (
            bound if factor.rank == bound else None,
            obstruction or _relation(some, factor),
        )
    if dimension is None and size <= _MAX_RATIONAL:
        dimension = _rational_rank(kernel, points)
    if dimension is not None:
        steps = (
            _CRITERION,
            Step("Rank", f"The Gram matrix has rank {dimension}, in exact or ball arithmetic."),
        )
        code, word = ("universal", "Universal") if dimension == size else ("not_universal", "Not universal")
        return Finding(
            code,
            f"{word}: the features have rank {dimension} on these {size:,} points.",
            steps,
            dimension,
            obstruction,
        )
    if bound < size:
        text = f"Not universal: there are at most {bound:,} features for {size:,} points."
        return Finding("not_universal", text, (_CRITERION,), dimension, obstruction)
    if obstruction:
        return Finding(
            "not_universal", f"Not universal: {obstruction.summary}.", (_CRITERION,), None, obstruction
        )
    text = (
        f"Undecided: no theorem applies, and the Gram matrix is factored for at most {MAX_FACTORED} points."
    )
    return Finding("undecided", text, (_CRITERION,), is_proved=False)


def _relation(points: FiniteSet, factor: Factor) -> Obstruction | None:
    if not factor.is_complete:
        return None
    rows, weights = factor.relation()
    is_used = abs(weights) > 1e-30 * abs(weights).max()
    step = Step("Dependent sections", f"The sections at {is_used.sum()} of the points are dependent.")
    return Obstruction(points.points[rows][is_used], weights[is_used], "", step)


def _why_no_more(kernel: Node, points: FiniteSet, factor: Factor) -> str | None:
    """Why the rank is no higher than that of the factor, if that can be proved."""
    if _rational_rank(kernel, points) == factor.rank:
        return "In exact arithmetic the rest are 0."
    try:
        with budget(_SECONDS * SECOND):
            gram, exact = rough_gram(kernel, points.points), points.exact
            spare = {i for i in suspect_points(gram) if vanishes(kernel, exact[i])}
            for i, j in suspect_pairs(gram):
                if i not in spare and j not in spare and not vanishes(kernel, exact[i]) and gram[i, i] > 0:
                    spare |= {j} if are_proportional(kernel, exact[i], exact[j]) else set()
            kept = [point for i, point in enumerate(exact) if i not in spare]
            if len(kept) == factor.rank:
                return "Each other section is exactly 0, or a multiple of one of those."
            if len(kept) <= _MAX_SYMBOLIC:
                entries = {
                    (i, j): exact_entry(kernel, x, y) for i, x in enumerate(kept) for j, y in enumerate(kept)
                }
                found = squares(Expansion((ZERO,) * len(kept), entries), ANYWHERE)
                if found is not None and len(found) == factor.rank:
                    return "In exact arithmetic the rest are 0."
    except (Intractable, OutOfBudget):
        pass
    return None


def _rational_rank(kernel: Node, points: FiniteSet) -> int | None:
    places = [[balls.evaluate(part, {}) for part in point] for point in points.exact]
    names = [f"{name}{i + 1}" for name in "xy" for i in range(points.dimension)]
    entries = []
    for x in places:
        entries += [balls.evaluate(kernel, dict(zip(names, x + y, strict=True))) for y in places]
        if not all(isinstance(entry, fmpq) for entry in entries[-len(places) :]):
            return None
    return int(fmpq_mat(len(places), len(places), entries).rank())


def _feature_matrix(points: FiniteSet, factor: Factor, rank: FiniteRank | None) -> FeatureMatrix:
    """The kernel's own features if it has a few, and otherwise those of Cholesky's method."""
    with ctx.workprec(factor.bits):
        if rank is not None and rank.squares and len(rank.squares) <= 2 * len(points.exact) + 6:
            trees = [to_tree(power(weight, HALF, ANYWHERE) * feature) for weight, feature in rank.squares]
            places = coordinates("x", enclosed(points.exact))
            values = np.column_stack([ball_values(tree, places) for tree in trees])
            short = {"x1": Symbol("x")} if points.dimension == 1 else {}
            names = [plain(substitute(tree, short)) for tree in trees]
        else:
            values = factor.rows.T if factor.rank else np.full((len(points.exact), 1), arb(0))
            names = [f"feature {j + 1}" for j in range(values.shape[1])]
        determinant = None
        if values.shape[0] == values.shape[1]:
            ball = as_matrix(values).det()
            determinant = 0.0 if ball.contains(0) else float(ball)
    return FeatureMatrix(points.points, names, values.astype(float), determinant)
