"""Rules of linear algebra: a kernel of finite rank and a combination of sections."""

from flint import arb, arb_mat, ctx

from rkhs_mercer.finding import Finding
from rkhs_mercer.membership.exact import (
    BITS,
    Point,
    Question,
    at,
    is_negligible,
    random_points,
    shown,
    special_points,
    value_at,
)
from rkhs_studio.calculus.asymptotics.scales import ball_of, sign_of
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import ZERO, Form, constant, term, total
from rkhs_studio.calculus.normal import normal
from rkhs_studio.calculus.region import region_of
from rkhs_studio.calculus.separable import separated, squares
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula import balls
from rkhs_studio.formula.ball_arrays import is_affordable
from rkhs_studio.formula.tree import Call, Node, call
from rkhs_studio.plugin.result import Step

_MAX_RANK = 70
_TRIALS = 16


def by_finite_rank(question: Question) -> Finding | None:
    """If k = Σ wᵢ gᵢ(x) gᵢ(y) with independent gᵢ, the space is their span, and Σcᵢgᵢ has Σcᵢ²/wᵢ."""
    region = region_of(question.domain)
    expansion = separated(normal(question.kernel, region), region)
    if (
        expansion is None
        or len(expansion.features) > _MAX_RANK
        or (found := squares(expansion, region)) is None
    ):
        return None
    found = [(weight, feature) for weight, feature in found if sign_of(weight)]
    rank = len(found)
    points = random_points(question.domain, rank + _TRIALS) + special_points(
        question.function, question.domain
    )
    with ctx.workprec(BITS):
        rows = [[value_at(to_tree(feature), point) for _, feature in found] for point in points]
        values = [value_at(question.function, point) for point in points]
        # The system is solved only if balls show that it is regular, which proves the independence.
        solved = (
            arb_mat(rows[:rank]).solve(arb_mat(rank, 1, values[:rank]), nonstop=True).entries()
            if rank
            else []
        )
        if not all(c.is_finite() for c in solved):
            return None
        misfits = [
            value - sum(c * g for c, g in zip(solved, row, strict=True))
            for value, row in zip(values, rows, strict=True)
        ]
        norm = float(sum(c * c / ball_of(weight) for c, (weight, _) in zip(solved, found, strict=True)))
    statement = Step(
        "Finite rank",
        rf"Exactly, $k = \sum_i w_i g_i(x) g_i(y)$ with {rank} independent $g_i$. They span the space.",
        r"\Vert \sum_i c_i g_i \Vert^2 = \sum_i c_i^2 / w_i",
    )
    span = f"the span of the kernel's {rank} feature{'s' * (rank != 1)}"
    if any(misfit != 0 for misfit in misfits):
        step = Step(
            "Outside the span",
            f"The one combination that equals $f$ at {rank} points misses it at another, in ball arithmetic.",
        )
        return Finding("not_member", f"it is not in {span}", steps=(statement, step))
    rest = normal(question.function, region)
    for _, feature in found:  # Each feature has a monomial that the later ones lack.
        lead = next(part for part in expansion.features if _coefficient(feature, part))
        rest -= feature * _coefficient(rest, lead)
    if is_identical(rest, ZERO).proved:
        return Finding(
            "member",
            f"it is in {span}",
            norm,
            1e-15 * norm,
            steps=(statement, Step("In the span", "Expanding $f$ exactly leaves no remainder.")),
        )
    if not is_negligible(
        [misfit for misfit in misfits if misfit.is_finite()], [v for v in values if v.is_finite()]
    ):
        return None
    return Finding(
        "member", f"it is in {span}", norm, 1e-15 * norm, ("that f equals the combination",), (statement,)
    )


def _coefficient(form: Form, feature: Form) -> Form:
    """The constant by which a monomial in the variables is multiplied."""
    wanted = feature.ordered[0][0]
    return total(
        term([f for f in monomial if not f[0].variables], value)
        for monomial, value in form.terms.items()
        if tuple(f for f in monomial if f[0].variables) == wanted
    )


def by_sections(question: Question) -> Finding | None:
    """Looks for f among the combinations of k(·, z), for the points z that its formula singles out."""
    kernel, function = question.kernel, question.function
    if not (is_affordable(kernel) and is_affordable(function)):
        return None
    centers = special_points(function, question.domain, most=24)
    with ctx.workprec(BITS):
        weights, norm = _interpolant(kernel, function, centers)
        trials = random_points(question.domain, _TRIALS) + centers
        values = [value_at(function, point) for point in trials]
        if not weights or not all(value.is_finite() for value in values):
            return None
        for point, value in zip(trials, values, strict=True):
            parts = [weight * value_at(kernel, point, center) for center, weight in weights.items()]
            if not is_negligible([value - sum(parts)], [value, *parts]):
                return None
        exact = {center: _exact_weight(weight, center, question) for center, weight in weights.items()}
    region = region_of(question.domain)
    combination = total(normal(at(kernel, y=center), region) * weight for center, weight in exact.items())
    is_exact = is_identical(combination, normal(function, region)).proved
    places = ", ".join(map(shown, weights))
    step = Step(
        "Sections", rf"$f = \sum_i c_i\,k(\cdot, z_i)$, with $z_i$ = {places}.", r"\Vert f \Vert^2 = c^T K c"
    )
    unproved = question.unproved + (() if is_exact else ("that f equals the combination",))
    return Finding(
        "member", "it is a combination of sections of the kernel", norm, 1e-15 * norm, unproved, (step,)
    )


def _interpolant(kernel: Node, function: Node, centers: list[Point]) -> tuple[dict[Point, arb], float]:
    """The nonzero weights of the combination of sections that equals f at the centers, and its norm."""
    kept: list[Point] = []
    gram: list[list[arb]] = []
    for center in centers:
        row = [value_at(kernel, center, other) for other in (*kept, center)]
        larger = [[*old, new] for old, new in zip(gram, row, strict=False)] + [row]
        if arb_mat(larger).det() > 0:
            kept, gram = [*kept, center], larger
    values = [value_at(function, center) for center in kept]
    weights = arb_mat(gram).solve(arb_mat(len(kept), 1, values), nonstop=True).entries() if kept else []
    norm = float(sum(weight * value for weight, value in zip(weights, values, strict=True)))
    return {center: weight for center, weight in zip(kept, weights, strict=True) if weight != 0}, norm


def _exact_weight(weight: arb, center: Point, question: Question) -> Form:
    """The likeliest exact value: that which one term of f would need on its own, or else a fraction."""
    function = question.function
    for part in function.args if isinstance(function, Call) and function.name == "add" else (function,):
        share = call("div", at(part, center), at(question.kernel, center, center))
        if balls.ball(share).is_finite() and is_negligible([balls.ball(share) - weight], [weight]):
            return normal(share)
    return constant(balls.to_fraction(weight.mid()).limit_denominator(10**30))
