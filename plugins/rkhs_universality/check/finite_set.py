"""On a finite set, a kernel is universal exactly when its Gram matrix is nonsingular."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import arb

from rkhs_studio.calculus import (
    ANYWHERE,
    HALF,
    SECOND,
    Answer,
    Conditions,
    Form,
    Intractable,
    OutOfBudget,
    Step,
    are_distinct,
    power,
    step_limit,
    to_tree,
)
from rkhs_studio.formula import (
    FiniteSet,
    Node,
    Symbol,
    as_matrix,
    ball_values,
    coordinates,
    float_gram,
    plain_text,
    point_balls,
    substitute,
    working_precision,
)
from rkhs_studio.kernels import (
    dependences_among,
    exact_rank,
    figure,
    is_multiple,
    rational_gram,
    suspect_pairs,
    suspect_points,
    vanishes,
)
from rkhs_studio.progress import Progress
from rkhs_universality.cholesky import Factor, is_factorable, precisely_factored
from rkhs_universality.finding import FeatureMatrix, Obstruction, UniversalityFinding, first_obstruction
from rkhs_universality.finite_rank import FiniteRank, finite_rank

MAX_FACTORED = 200
_MAX_RATIONAL = 400
_MAX_SEARCHED = 1500
_SECONDS = 3
_CRITERION = "On finitely many points, universal means that the Gram matrix $K$ is nonsingular."


def on_finite_set(
    kernel: Node, points: FiniteSet, strict: Step | None, progress: Progress
) -> UniversalityFinding:
    """For a PSD kernel. `strict` shows that every Gram matrix of it on distinct points is nonsingular."""
    size, rank, conditions = len(points.exact), finite_rank(kernel, points), Conditions()
    if not conditions.check(_are_all_distinct(points)):
        text = "Undecided: two of the points could not be shown to differ, nor to be the same point."
        return UniversalityFinding("undecided", text, (Step("Finite set", _CRITERION),))
    steps = [Step("Finite set", _CRITERION, conditions=conditions if size > 1 else ())]
    bound = size if rank is None else min(size, rank.bound)
    if rank and bound < size:
        steps.append(Step("Features", rank.reason))
    is_small = size <= MAX_FACTORED and is_factorable(kernel, size)
    factor = precisely_factored(kernel, points, bound, progress) if is_small else None
    if strict and (factor is None or factor.rank < size):
        text = (
            "Universal: the kernel is strictly positive definite, "
            f"so every function on these {size:,} points is in the RKHS."
        )
        return UniversalityFinding("universal", text, (strict, *steps), size)
    if factor is None:
        finding = _on_a_large_set(kernel, points, bound, progress)
    else:
        finding = _of_factor(kernel, points, factor, bound)
        features = _feature_matrix(points, factor, rank)
        if finding.code == "undecided":
            features = replace(features, determinant=None)
        # A factor that stopped short of a section does not multiply out to the Gram matrix.
        if factor.is_complete or (_own_features(rank, points)):
            finding = replace(finding, features=features)
    return replace(finding, steps=(*steps, *finding.steps))


def _are_all_distinct(points: FiniteSet) -> Answer:
    pairs = ((points.exact[i], points.exact[j]) for i, j in _close_pairs(points))
    statement = f"the {len(points.exact):,} points are distinct"
    return Answer(statement, all(are_distinct(*pair).proved for pair in pairs))


def _close_pairs(points: FiniteSet) -> Iterator[tuple[int, int]]:
    """All pairs but those at which one linear function certainly differs."""
    with working_precision(256):
        values = point_balls(points.exact) @ [arb(i + 1).exp() for i in range(points.dimension)]
        ends = sorted((value.lower(), value.upper(), i) for i, value in enumerate(values))
    earlier: list[tuple[arb, int]] = []
    for low, high, i in ends:
        earlier = [(reach, j) for reach, j in earlier if not reach < low]
        yield from ((j, i) for _, j in earlier)
        earlier.append((high, i))


def _of_factor(kernel: Node, points: FiniteSet, factor: Factor, bound: int) -> UniversalityFinding:
    size = len(points.exact)
    if factor.rank == size:
        with working_precision(factor.bits):
            determinant = math.prod(factor.upper.diagonal(), start=arb(1)) ** 2
        value = figure(determinant, 8)
        reason = rf"In ball arithmetic each pivot of Cholesky's method is positive: $\det K$ is {value}."
        text = (
            f"Universal: the features have full rank {size} on these points, "
            "so every function on them is in the RKHS."
        )
        return UniversalityFinding("universal", text, (Step("Determinant", reason),), size)
    pivots = f"Cholesky's method finds {factor.rank} positive pivots, in ball arithmetic."
    why_no_more = (
        "There are no more features." if factor.rank == bound else _why_no_more(kernel, points, factor)
    )
    obstruction = first_obstruction(dependences_among(kernel, points))
    if why_no_more is None and obstruction is None and bound == size:
        seems = f"seems to have rank {factor.rank}, but that could not be proved"
        if not factor.is_complete:
            seems = "could not be factored to the end"
        text = f"Undecided: the Gram matrix of these {size} points {seems}."
        step = Step("Rank", f"{pivots} It cannot tell the rest from 0.")
        return UniversalityFinding("undecided", text, (step,))
    dimension = None if why_no_more is None else factor.rank
    known = f"a rank below {size}" if dimension is None else f"rank {dimension}"
    text = f"Not universal: the features have {known} on these {size} points."
    steps, most = (Step("Rank", f"{pivots} {why_no_more or ''}".strip()),), min(bound, size - 1)
    obstruction = obstruction or _relation(points, factor, dimension is not None)
    return UniversalityFinding("not_universal", text, steps, dimension, obstruction, most=most)


def _on_a_large_set(kernel: Node, points: FiniteSet, bound: int, progress: Progress) -> UniversalityFinding:
    size = len(points.exact)
    nearest = np.argsort(abs(points.points).sum(axis=1), kind="stable")[:_MAX_SEARCHED]
    obstruction = first_obstruction(
        dependences_among(kernel, FiniteSet(tuple(points.exact[i] for i in nearest)))
    )
    dimension = None
    if bound < MAX_FACTORED and is_factorable(kernel, bound + 8):
        drawn = np.random.default_rng(0).permutation(size)[: bound + 8]
        some = FiniteSet(tuple(points.exact[i] for i in drawn))
        factor = precisely_factored(kernel, some, bound, progress)
        dimension = bound if factor.rank == bound else None
        obstruction = obstruction or _relation(some, factor, dimension is not None)
    if dimension is None and size <= _MAX_RATIONAL and is_factorable(kernel, size // 2):
        dimension = _rational_rank(kernel, points)
    if dimension is not None:
        step = Step("Rank", f"The Gram matrix has rank {dimension}, in exact or ball arithmetic.")
        code, word = ("universal", "Universal") if dimension == size else ("not_universal", "Not universal")
        text = f"{word}: the features have rank {dimension} on these {size:,} points."
        return UniversalityFinding(code, text, (step,), dimension, obstruction)
    if bound < size:
        text = f"Not universal: there are at most {bound:,} features for {size:,} points."
        return UniversalityFinding("not_universal", text, (), None, obstruction, most=bound)
    if obstruction:
        text = f"Not universal: {obstruction.summary}."
        return UniversalityFinding("not_universal", text, (), None, obstruction)
    limit = f"factored for at most {MAX_FACTORED} points" if size > MAX_FACTORED else "too costly to factor"
    text = f"Undecided: no theorem applies, and the Gram matrix is {limit}."
    return UniversalityFinding("undecided", text, ())


def _relation(points: FiniteSet, factor: Factor, has_full_rank: bool) -> Obstruction | None:
    """It is exact if the factor has the full rank of the kernel."""
    if not factor.is_complete:
        return None
    rows, weights = factor.relation()
    text = r"The witness table has points $x_i$ and weights $w_i$ with $\sum w_i k(\cdot, x_i) = 0$."
    step = Step("Dependent sections", text)
    return Obstruction([points.exact[i] for i in rows], weights, "", step, has_full_rank)


def _why_no_more(kernel: Node, points: FiniteSet, factor: Factor) -> str | None:
    """Why the rank is no higher than that of the factor, if that can be proved."""
    if _rational_rank(kernel, points) == factor.rank:
        return "In exact arithmetic the rest are 0."
    with suppress(Intractable, OutOfBudget), step_limit(_SECONDS * SECOND):
        gram, exact = float_gram(kernel, points.points), points.exact
        spare = {i for i in suspect_points(gram) if vanishes(kernel, exact[i]).proved}
        for i, j in suspect_pairs(gram):
            if spare.isdisjoint((i, j)) and is_multiple(kernel, exact[i], exact[j]).proved:
                spare.add(j)
        kept = [point for i, point in enumerate(exact) if i not in spare]
        if len(kept) == factor.rank:
            return "Each other section is exactly 0, or a multiple of one of those."
        if exact_rank(kernel, kept) == factor.rank:
            return "In exact arithmetic the rest are 0."
    return None


def _rational_rank(kernel: Node, points: FiniteSet) -> int | None:
    return None if (gram := rational_gram(kernel, points.exact)) is None else int(gram.rank())


def _own_features(rank: FiniteRank | None, points: FiniteSet) -> tuple[tuple[Form, Form], ...]:
    """The kernel's weights and features, if it has few enough for a table."""
    weighted = rank.squares if rank and rank.squares else ()
    return weighted if len(weighted) <= 2 * len(points.exact) + 6 else ()


def _feature_matrix(points: FiniteSet, factor: Factor, rank: FiniteRank | None) -> FeatureMatrix:
    """The kernel's own features if it has a few, and otherwise those of Cholesky's method."""
    with working_precision(factor.bits):
        if own := _own_features(rank, points):
            trees = [to_tree(power(weight, HALF, ANYWHERE) * feature) for weight, feature in own]
            places = coordinates("x", point_balls(points.exact))
            values = np.column_stack([ball_values(tree, places) for tree in trees])
            short = {"x1": Symbol("x")} if points.dimension == 1 else {}
            names = [plain_text(substitute(tree, short)) for tree in trees]
        else:
            values = factor.rows.T if factor.rank else np.full((len(points.exact), 1), arb(0))
            names = [f"feature {j + 1}" for j in range(values.shape[1])]
        determinant = None
        if values.shape[0] == values.shape[1]:
            ball = as_matrix(values).det()
            determinant = 0.0 if ball.contains(0) else float(ball)
    return FeatureMatrix(points.points, names, values.astype(float), determinant)
