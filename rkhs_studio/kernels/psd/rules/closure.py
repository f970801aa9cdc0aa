"""Kernels of finite rank, and the closure of PSD kernels under sums and products."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import takewhile

from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.factoring import factors, is_identical, together
from rkhs_studio.calculus.algebra.form import (
    FORM_ONE,
    FORM_ZERO,
    Form,
    Monomial,
    applied,
    product,
    term,
    total,
)
from rkhs_studio.calculus.algebra.functions import power
from rkhs_studio.calculus.algebra.normal import normal, on_diagonal, substituted
from rkhs_studio.calculus.algebra.region import FeasibleSet, side_of
from rkhs_studio.calculus.algebra.separable import by_side, is_separable_wave, separated, sides, squares
from rkhs_studio.calculus.algebra.signs import is_positive
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.psd.rules.claim import MAX_DETOURS, PsdClaim, proved_in_groups
from rkhs_studio.kernels.psd.rules.conditions import SideConditions
from rkhs_studio.kernels.psd.rules.proof import Argument, Fact, joined, named_coordinates, separation_from
from rkhs_studio.kernels.psd.rules.substitution import separation_by

_MAX_COUNTED = 10_000


def sum_of(subject: Form | Node, region: FeasibleSet, terms: Sequence[Fact]) -> Fact:
    strictness = (
        Argument(f"its term $@{i}$ is so, and the others add numbers $\\ge 0$ to $c^T K c$.", [fact])
        for i, fact in enumerate(terms)
        if fact.is_strict_on(subject)
    )
    return Fact(
        subject,
        region,
        "Sum",
        f"it is ${joined(len(terms), '+')}$, and quadratic forms that are $\\ge 0$ add up to one.",
        tuple(terms),
        strictness=next(strictness, None),
        separation=separation_from(terms, "one of its terms does so, and no other takes from the gap."),
        rank_bound=_rank_bound(terms, sum),
    )


def product_of(subject: Form | Node, region: FeasibleSet, parts: Sequence[Fact]) -> Fact:
    names = joined(len(parts), r"\cdot")
    return Fact(
        subject,
        region,
        "Schur product",
        f"it is ${names}$, and the entrywise product of PSD matrices is PSD.",
        tuple(parts),
        strictness=_strictness_of_product(subject, parts),
        separation=_separation_of_multiple(parts),
        rank_bound=_rank_bound(parts, math.prod),
    )


def _rank_bound(facts: Sequence[Fact], join: Callable[[list[int]], int]) -> int | None:
    bounds = [fact.rank_bound for fact in facts if fact.rank_bound is not None]
    return join(bounds) if len(bounds) == len(facts) else None


def _strictness_of_product(subject: Form | Node, parts: Sequence[Fact]) -> Argument | None:
    """Oppenheim's inequality keeps a product strict if the other factors have a positive diagonal."""
    strict, given = [fact for fact in parts if fact.is_strict], SideConditions()
    covered = frozenset[str]().union(*(fact.coordinates for fact in strict))
    if not (strict and covered >= named_coordinates(subject)):
        return None
    if not all(fact.is_strict or has_positive_diagonal(fact, i, given) for i, fact in enumerate(parts)):
        return None
    reasons = []
    if len(strict) > 1:
        reasons.append("a product of strictly PSD kernels is strictly PSD on all their coordinates")
    if len(strict) < len(parts):
        reasons.append("a strictly PSD matrix stays so when multiplied by a PSD one with a positive diagonal")
    return Argument(", and ".join(reasons) + ".", strict, conditions=given)


def _separation_of_multiple(parts: Sequence[Fact]) -> Argument | None:
    moving, given = [fact for fact in parts if fact.coordinates], SideConditions()
    if len(moving) != 1:
        return None
    if not all(fact.coordinates or has_positive_diagonal(fact, i, given) for i, fact in enumerate(parts)):
        return None
    return separation_from(moving, "it is a positive multiple of a kernel that does so.", given)


def has_positive_diagonal(fact: Fact, place: int, given: SideConditions) -> bool:
    """A sign is shown only where there is a value, and exp(−1/x) has the limit 0 at a place without one."""
    region = fact.region
    try:
        form = fact.subject if isinstance(fact.subject, Form) else normal(fact.subject, region)
        if fact.takes_limit and not is_defined(to_tree(on_diagonal(form, region)), region).proved:
            return False
    except Intractable:
        return False
    return given.positive_diagonal(form, region, f"@{place}")


def power_of(subject: Form | Node, base: Fact, exponent: Form, region: FeasibleSet) -> Fact | None:
    """None unless the exponent is a whole number ≥ 0."""
    given, above_zero, count = SideConditions(), SideConditions(), exponent.rational
    if not (given.whole(exponent, region) and given.nonnegative(exponent, region)):
        return None
    strictness = rank_bound = None
    if base.is_strict_on(subject) and above_zero.positive(exponent, region):
        strictness = Argument("it is a product of strictly PSD kernels.", [base], conditions=above_zero)
    if count is not None and base.rank_bound is not None:
        # The monomials of that degree in the base's features.
        features = max(base.rank_bound, 1)
        if min(int(count), features) <= _MAX_COUNTED:
            rank_bound = math.comb(features - 1 + int(count), int(count))
    reason = "it is a whole power of $@0$, and so a product of PSD kernels."
    return Fact(
        subject, region, "Schur product", reason, (base,), given, strictness=strictness, rank_bound=rank_bound
    )


def by_features(claim: PsdClaim) -> Fact | None:
    expansion = separated(claim.form, claim.region)
    if expansion is None or (weighted := squares(expansion, claim.region)) is None:
        return None
    for weight, _ in weighted:  # `squares` has shown this. It is noted for the reader.
        claim.given.nonnegative(weight, claim.region)
    if not sides(claim.form) or not weighted:
        return claim.holds("Constant", r"a constant $a \ge 0$ gives $a (\sum_i c_i)^2 \ge 0$.", rank_bound=1)
    weighty = [feature for weight, feature in weighted if is_positive(weight, claim.region).proved]
    spanning = expansion.features if len(weighty) == len(expansion.features) else weighty
    separation = separation_by(
        spanning, claim.region, "the gap is the squared distance between the features, which are one-to-one."
    )
    listed = weighted if len(weighted) <= 4 else weighted[:3]
    more = r",\ \dots" if len(listed) < len(weighted) else ""
    weights, features = (r",\ ".join(map(claim.shown, column)) + more for column in zip(*listed, strict=True))
    if len(weighted) == 1:
        multiple = "" if weighted[0][0] == FORM_ONE else f"${weights}$ times "
        square = r"$(\sum_i c_i g(x_i))^2 \ge 0$"
        reason = f"it is {multiple}$g(x) g(y)$ for $g(x) = {features}$, which gives {square}."
    else:
        reason = (
            rf"it is $\sum_j w_j g_j(x) g_j(y)$, with {len(weighted)} features $g_j(x) = {features}$ and "
            rf"the weights $w_j = {weights}$. So $c^T K c$ is a sum of squares."
        )
    return claim.holds("Feature map", reason, rank_bound=len(weighted), separation=separation)


def _mixed(monomial: Monomial) -> Monomial:
    """The factors that do not come apart into functions of x and of y."""
    return tuple(factor for factor in by_side(monomial)["xy"] if not is_separable_wave(*factor))


def by_common_factor(claim: PsdClaim) -> Fact | None:
    """Factors that all terms share, times the rest."""
    if not claim.form:
        return None
    first, *others = map(_mixed, claim.form.terms)
    shared = [factor for factor in first if all(factor in other for other in others)]
    exponentials = [factor for factor in shared if factor[0].name == "exp"]
    parts = [term([factor]) for factor in shared if factor not in exponentials]
    parts += [term(exponentials)] if exponentials else []
    rest = total(term([f for f in m if f not in shared], value) for m, value in claim.form.terms.items())
    parts += [rest] if rest != FORM_ONE else []
    return _product(claim, parts)


def _product(claim: PsdClaim, parts: list[Form]) -> Fact | None:
    if len(parts) < 2:  # Saves time only.
        return None
    facts = proved_in_groups(parts, lambda group: claim.psd(product(group)))
    return product_of(claim.form, claim.region, facts) if facts else None


def by_factoring(claim: PsdClaim) -> Fact | None:
    """A product that was multiplied out. Each factor is PSD with one of its two signs."""
    if len(claim.form.terms) < 2 or claim.detours > MAX_DETOURS:  # Saves time only.
        return None
    outside, top = together(claim.form)
    number, monomial, sums = factors(top, completely=True) if top else (Fraction(0), (), ())
    loose, parts = [term([*outside, *monomial], number)], []
    for part, count in sums:
        way = next(
            (way for way in (1, -1) if part != claim.form * way and claim.psd(part * way, is_detour=True)), 0
        )
        parts += [part * way] * count * bool(way)
        loose.append((FORM_ONE * way if way else part) ** count)
    rest = product(loose)
    if not parts or (len(parts) == 1 and rest.rational is not None):  # Saves time only.
        return None
    return _product(claim, parts + ([rest] if rest != FORM_ONE else []))


def by_coordinate_factors(claim: PsdClaim) -> Fact | None:
    """A product over the coordinates, whose exponentials were written as one."""
    form, region, named = claim.form, claim.region, sorted(named_coordinates(claim.form), key=int)
    if len(named) < 2 or len(form.terms) < 2 or region.shape:  # Saves time only.
        return None
    origin = dict.fromkeys(filter(side_of, form.variables), FORM_ZERO)
    parts = [substituted(form, {v: zero for v, zero in origin.items() if v[1:] != i}, region) for i in named]
    share = power(substituted(form, origin, region), -1, region)
    parts[1:] = [part * share for part in parts[1:]]
    if not is_identical(product(parts), form).proved:
        return None
    if not all(is_defined(to_tree(part), region).proved for part in parts):
        return None
    facts = list(takewhile(bool, map(claim.psd, parts)))
    return product_of(form, region, list(filter(None, facts))) if len(facts) == len(parts) else None


def by_terms(claim: PsdClaim) -> Fact | None:
    """Terms are gathered by the coordinates that they name, or else by what keeps them from separating."""
    for key in (lambda monomial: named_coordinates(term(monomial)), _mixed):
        groups: dict[object, list[Form]] = {}
        for part in claim.form.summands():
            groups.setdefault(key(part.ordered[0][0]), []).append(part)
        parts = [total(group) for group in groups.values()]
        if len(parts) > 1 and (facts := proved_in_groups(parts, lambda group: claim.psd(total(group)))):
            return sum_of(claim.form, claim.region, facts)
    return None


def by_shared_constant(claim: PsdClaim) -> Fact | None:
    """A sum over coordinates, each of which needs its part of the constant, as 1 − ‖x − y‖₁/d does."""
    groups: dict[frozenset[str], Form] = {}
    for part in claim.form.summands():
        groups[named_coordinates(part)] = part + groups.get(named_coordinates(part), 0)
    shared = groups.pop(frozenset(), None)
    if not shared or len(groups) < 2:
        return None
    if any(len(named) > 1 for named in groups):  # Saves time only.
        return None
    facts = [claim.psd(group + shared * Fraction(1, len(groups))) for group in groups.values()]
    return sum_of(claim.form, claim.region, list(filter(None, facts))) if all(facts) else None


def by_whole_power(claim: PsdClaim) -> Fact | None:
    match claim.form.ordered:
        case [(((part, int(count)),), 1)] if count > 1 or (count == 1 and part.name == "base"):
            base = claim.psd(part.args[0] if part.name == "base" else applied(part.name, *part.args))
            return power_of(claim.form, base, FORM_ONE * count, claim.region) if base else None
    return None
