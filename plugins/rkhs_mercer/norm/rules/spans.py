"""Rules of linear algebra: a kernel of finite rank and a combination of sections."""

from dataclasses import dataclass
from operator import mul

from flint import arb, arb_mat

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.membership import Membership, Quantity
from rkhs_mercer.norm.rules.exact import BITS, Question, is_negligible, special_points
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    Form,
    Step,
    at_points,
    ball_of,
    constant,
    is_identical,
    is_polynomial,
    normal,
    point_latex,
    power,
    random_points,
    region_of,
    separated,
    sign_of,
    squares,
    term,
    to_tree,
    total,
)
from rkhs_studio.formula import Box, Call, Node, Point, balls, call, working_precision
from rkhs_studio.kernels import NullCombination, value_at
from rkhs_studio.words import counted

_MAX_RANK = 70
_TRIALS = 16
#: The relative error of a float that is taken from a tight ball.
_ROUNDING = 1e-15
#: Each step of an elimination widens the balls.
_BITS_OF_A_FEATURE = 40


@dataclass(frozen=True)
class Feature:
    """A term w·g(x)·g(y) of a kernel. `lead` is a monomial of g that no later feature has."""

    weight: Form
    form: Form
    lead: Form


def features_of(kernel: Node, domain: Box) -> list[Feature] | None:
    """The terms, with weights that are proved positive, if the kernel is seen to be a short sum of them."""
    region = region_of(domain)
    expansion = separated(normal(kernel, region), region)
    if expansion is None or len(expansion.features) > _MAX_RANK:
        return None
    if (terms := squares(expansion, region)) is None:
        return None
    return [
        Feature(weight, form, next(part for part in expansion.features if _coefficient(form, part)))
        for weight, form in terms
        if sign_of(weight)
    ]


def led_by_rough_term(feature: Feature) -> Feature:
    """The same term of the kernel, led by a monomial that a smooth function is least likely to share."""
    lead = max(feature.form.summands(), key=lambda part: (not is_polynomial(part), bool(part.variables)))
    lead = term([factor for factor in lead.ordered[0][0] if factor[0].variables])
    share = _coefficient(feature.form, lead)
    return Feature(feature.weight * share * share, feature.form * power(share, -1, ANYWHERE), lead)


def in_features(function: Form, features: list[Feature]) -> tuple[Form, Form]:
    """What is left when multiples cᵢgᵢ of the features are taken from a function, and Σcᵢ²/wᵢ."""
    norm = FORM_ZERO
    for feature in features:
        share = _coefficient(function, feature.lead)
        function -= feature.form * share
        norm += share * share * power(feature.weight, -1, ANYWHERE)
    return function, norm


@dataclass(frozen=True)
class _Fit:
    """The one combination of features that equals f on the `basis`, and how it misses f elsewhere."""

    basis: list[Point]
    misfits: dict[Point, arb]
    norm: Quantity
    seems_exact: bool


def _fit(question: Question, features: list[Feature]) -> _Fit | None:
    """None unless the features are proved independent."""
    rank, trees = len(features), [to_tree(feature.form) for feature in features]
    points = random_points(question.domain, rank + _TRIALS)
    points += special_points(question.function, question.domain)
    with working_precision(BITS + _BITS_OF_A_FEATURE * rank):
        rows = {x: [arb(value_at(tree, x)) for tree in trees] for x in points}
        values = {x: arb(value_at(question.function, x)) for x in points}
        if len(basis := _independent(rows)) < rank:
            return None
        column = arb_mat(rank, 1, [values[x] for x in basis])
        solved = arb_mat([rows[x] for x in basis]).solve(column, nonstop=True).entries() if rank else []
        misfits = {x: values[x] - sum(map(mul, solved, rows[x])) for x in points if x not in basis}
        norm = float(sum(c * c / ball_of(one.weight) for c, one in zip(solved, features, strict=True)))
    known, sizes = ([*filter(arb.is_finite, part.values())] for part in (misfits, values))
    return _Fit(basis, misfits, Quantity(norm, _ROUNDING * norm), bool(known) and is_negligible(known, sizes))


def by_finite_rank(question: Question) -> Membership | None:
    """If k = Σ wᵢ gᵢ(x) gᵢ(y) with independent gᵢ, the space is their span, and Σcᵢgᵢ has Σcᵢ²/wᵢ."""
    kernel, function, domain = question.kernel, question.function, question.domain
    if (features := features_of(kernel, domain)) is None:
        return None
    if (fit := _fit(question, features)) is None:
        return None
    rank = len(features)
    statement = Step(
        "Finite rank",
        rf"Exactly, $k = \sum_i w_i g_i(x) g_i(y)$ with weights $w_i > 0$ and {rank} independent $g_i$. "
        "They span the space.",
        r"\Vert \sum_i c_i g_i \Vert^2 = \sum_i c_i^2 / w_i",
    )
    span = f"the span of the kernel's {counted(rank, 'feature')}"
    for point, misfit in fit.misfits.items():
        if misfit != 0:
            text = (
                f"Just one combination equals $f$ at {rank} chosen points, and ball arithmetic shows that it"
            )
            step = Step("Outside the span", f"{text} misses $f$ at ${point_latex(point)}$.", "", [statement])
            check = NullCombination(kernel, function, domain, [*fit.basis, point])
            return Membership("not_member", f"it is not in {span}", [step], [check])
    rest, exact = in_features(normal(function, region_of(domain)), features)
    is_combination = is_identical(rest, FORM_ZERO).saying("$f$ equals the combination")
    if is_combination.proved:
        norm, text = Quantity.enclosed(exact), "Expanding $f$ exactly gives the $c_i$."
    elif fit.seems_exact:
        norm, text = fit.norm, "The $c_i$ come from interpolating $f$."
    else:
        return None
    step = Step("In the span", text, "", [statement], [is_combination, question.has_values])
    return Membership("member", f"it is in {span}", [step], norm=norm)


def _independent(rows: dict[Point, list[arb]]) -> list[Point]:
    """Points whose rows are proved independent, by elimination in balls."""
    kept: list[Point] = []
    pivots: list[tuple[int, list[arb]]] = []
    for point, row in rows.items():
        if len(kept) == len(row):
            break
        for column, pivot in pivots:
            share = row[column] / pivot[column]
            row = [entry - share * other for entry, other in zip(row, pivot, strict=True)]
        columns = [i for i, entry in enumerate(row) if entry != 0]
        if columns and all(entry.is_finite() for entry in row):
            kept.append(point)
            pivots.append((max(columns, key=lambda i: abs(row[i].mid())), row))
    return kept


def _coefficient(form: Form, feature: Form) -> Form:
    """The constant by which a monomial in the variables is multiplied."""
    wanted = feature.ordered[0][0]
    return total(
        term([f for f in monomial if not f[0].variables], value)
        for monomial, value in form.terms.items()
        if tuple(f for f in monomial if f[0].variables) == wanted
    )


def by_sections(question: Question) -> Membership | None:
    """Looks for f among the combinations of k(·, z), for the points z that its formula singles out."""
    kernel, function = question.kernel, question.function
    if not (allows_balls(kernel, 200) and allows_balls(function, 200)):  # Saves time only.
        return None
    centers = special_points(function, question.domain, most=24)
    with working_precision(BITS):
        weights, rough = _interpolant(kernel, function, centers)
        trials = random_points(question.domain, _TRIALS) + centers
        values = [arb(value_at(function, point)) for point in trials]
        if not weights:
            return None
        for point, value in zip(trials, values, strict=True):
            parts = [weight * value_at(kernel, point, center) for center, weight in weights.items()]
            if not is_negligible([value - sum(parts)], [value, *parts]):
                return None
        exact = {center: _exact_weight(weight, center, question) for center, weight in weights.items()}
    region = region_of(question.domain)
    combination = total(normal(at_points(kernel, y=z), region) * weight for z, weight in exact.items())
    is_combination = is_identical(combination, normal(function, region)).saying("$f$ equals the combination")
    norm: Quantity | None = Quantity(rough, _ROUNDING * rough)
    if is_combination.proved:  # The reproducing property gives cᵀKc = Σ cᵢ f(zᵢ).
        with working_precision(BITS):
            terms = (value_at(to_tree(weight), ()) * value_at(function, z) for z, weight in exact.items())
            norm = Quantity.enclosed(sum(terms))
    step = Step(
        "Sections",
        rf"$f = \sum_i c_i\,k(\cdot, z_i)$, with $z_i = {', '.join(map(point_latex, weights))}$. "
        "Let $K$ be the Gram matrix of these points.",
        r"\Vert f \Vert^2 = c^T K c",
        conditions=[question.is_psd, is_combination, question.has_values],
    )
    return Membership("member", "it is a combination of sections of the kernel", [step], norm=norm)


def _interpolant(kernel: Node, function: Node, centers: list[Point]) -> tuple[dict[Point, arb], float]:
    """The nonzero weights of the combination of sections that equals f at the centers, and its norm."""
    kept: list[Point] = []
    gram: list[list[arb]] = []
    for center in centers:
        row = [arb(value_at(kernel, center, other)) for other in (*kept, center)]
        larger = [[*old, new] for old, new in zip(gram, row, strict=False)] + [row]
        if arb_mat(larger).det() > 0:
            kept, gram = [*kept, center], larger
    values = [arb(value_at(function, center)) for center in kept]
    weights = arb_mat(gram).solve(arb_mat(len(kept), 1, values), nonstop=True).entries() if kept else []
    norm = float(sum(weight * value for weight, value in zip(weights, values, strict=True)))
    return {center: weight for center, weight in zip(kept, weights, strict=True) if weight != 0}, norm


def _exact_weight(weight: arb, center: Point, question: Question) -> Form:
    """The likeliest exact value: that which one term of f would need on its own, or else a fraction."""
    function = question.function
    for part in function.args if isinstance(function, Call) and function.name == "add" else (function,):
        share = call("div", at_points(part, center), at_points(question.kernel, center, center))
        if balls.ball(share).is_finite() and is_negligible([balls.ball(share) - weight], [weight]):
            return normal(share)
    return constant(balls.to_fraction(weight.mid()).limit_denominator(10**30))
