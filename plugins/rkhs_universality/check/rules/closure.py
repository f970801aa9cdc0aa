"""Sums, products and changes of variable, and the order in which the rules are tried."""

import math
from collections.abc import Iterator
from itertools import product

from rkhs_studio.calculus.budget import Intractable, spend
from rkhs_studio.calculus.factoring import factors
from rkhs_studio.calculus.form import Form, term
from rkhs_studio.calculus.normal import normal, on_diagonal, substituted
from rkhs_studio.calculus.ranges import range_of
from rkhs_studio.calculus.region import ANYWHERE, Region, interval
from rkhs_studio.calculus.separable import by_side
from rkhs_studio.calculus.signs import is_positive, side
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula import balls
from rkhs_studio.formula.tree import ONE, Call, Node, Symbol, call, variables
from rkhs_studio.kernels.psd.rules.screening import is_plainly_indefinite
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.continuous import is_continuous_on
from rkhs_universality.check.finite_rank import rank_bound
from rkhs_universality.check.rules.divisible import exponential_rule, increments_rule
from rkhs_universality.check.rules.injective import tell_points_apart
from rkhs_universality.check.rules.kinked import kink_rule
from rkhs_universality.check.rules.mixtures import loewner_rule, mixture_rule
from rkhs_universality.check.rules.parts import changes_of_variable, is_psd, points_in, terms, tree_factors
from rkhs_universality.check.rules.series import dot_product_rule, series_of_kernel_rule
from rkhs_universality.check.rules.sight import Ask, Sight, listed
from rkhs_universality.check.rules.stationary import distance_rule, stationary_rule

_MAX_TERMS = 16
_MAX_QUESTIONS = 150


def sight_of(node: Node, region: Region) -> Sight | None:
    """The most that the rules show the kernel to see. Anything but None also proves it continuous and PSD."""
    answers: dict[tuple[Node, Region], Sight | None] = {}

    def ask(part: Node, where: Region) -> Sight | None:
        if (part, where) not in answers:
            answers[part, where] = None  # A rewritten kernel can lead back to itself.
            if len(answers) <= _MAX_QUESTIONS:
                answers[part, where] = _best_sight(part, where, ask)
        return answers[part, where]

    return ask(node, region)


def _best_sight(node: Node, region: Region, ask: Ask) -> Sight | None:
    spend()
    if not is_continuous_on(node, region) or _is_hopeless(node, region):
        return None
    best = None
    for rule in _RULES if rank_bound(node) is None else ():
        try:
            found = rule(node, region, ask)
            if found and found.seen and tell_points_apart(found.seen, region):
                return found
        except Intractable:
            continue
        if found and (best is None or len(set(found.seen)) > len(set(best.seen))):
            best = found
    try:
        if (
            best is None
            and is_positive(on_diagonal(normal(node, region), region), region).proved
            and is_psd(node, region)
        ):
            return Sight((), ())
    except Intractable:
        return None
    return best


def _is_hopeless(node: Node, region: Region) -> bool:
    """Floats spare the rules a search that cannot succeed. They prove nothing."""
    try:
        return rank_bound(node) is None and is_plainly_indefinite(normal(node, region), region)
    except Intractable:
        return False


def _sum_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    parts, best = terms(node), None
    if not 1 < len(parts) <= _MAX_TERMS:
        return None
    # A term may need those of finite rank beside it, as min(x, y) needs a constant.
    helpers = {i for i, part in enumerate(parts) if rank_bound(part) is not None}
    constants = {i for i in helpers if not variables(parts[i])}
    for extra, i in product((set(), constants, helpers), range(len(parts))):
        group = extra | {i}
        if i in helpers or len(group) == len(parts):
            continue
        sight = ask(call("add", *(parts[j] for j in sorted(group))), region)
        rest = call("add", *(part for j, part in enumerate(parts) if j not in group))
        if sight and sight.seen and is_psd(rest, region):
            sight = sight.then(
                "Sum", "The other terms are a continuous PSD kernel, and adding one loses nothing."
            )
            if tell_points_apart(sight.seen, region):
                return sight
            best = best or sight
    return best


def _product_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    for parts in _factorings(node, region, ask):
        sights = [sight for part in parts if (sight := ask(part, region))]
        seen = tuple(dict.fromkeys(form for sight in sights for form in sight.seen))
        if len(parts) > 1 and len(sights) == len(parts) and seen:
            text = (
                "Each factor is a continuous PSD kernel with a positive diagonal, "
                "and the RKHS of the product "
                f"holds the products of their functions. So it reaches every continuous function of "
                f"{listed(seen, region)}."
            )
            return Sight(seen, (*(step for sight in sights for step in sight.steps), Step("Product", text)))
    return None


def _factorings(node: Node, region: Region, ask: Ask) -> Iterator[list[Node]]:
    """The factors as typed, then regrouped: those that are no kernels alone may be one together."""
    parts = [part for part in tree_factors(node) if part != ONE]
    if len(parts) < 2:
        return
    if (
        isinstance(node, Call)
        and node.name == "mul"
        and all(points_in(arg) in ("", "xy") for arg in node.args)
    ):
        yield list(node.args)
    good = [i for i, part in enumerate(parts) if points_in(part) == "xy" and ask(part, region)]
    for joined in [None, *good] if len(good) < len(parts) else [None]:
        alone = [i for i in good if i != joined]
        rest = [part for i, part in enumerate(parts) if i not in alone]
        yield [parts[i] for i in alone] + ([call("mul", *rest)] if rest else [])


def _power_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    if isinstance(node, Call) and node.name == "pow" and not variables(node.args[1]):
        count = balls.exact(node.args[1])
        if count and count > 0 and count.denominator == 1 and (sight := ask(node.args[0], region)):
            return sight.then("Power", "A whole power is a product of the kernel with itself.")
    return None


def _change_of_variable_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    for outer, inner in changes_of_variable(node):
        if inner == Symbol("x1") or not is_continuous_on(inner, region):
            continue
        form = normal(inner, region)
        low, high = range_of(form, region).span
        if -math.inf < low < high < math.inf:
            line = ANYWHERE.with_line(interval(low, high))
            if (sight := ask(outer, line)) and sight.seen:
                seen = tuple(substituted(part, {"x1": form}, region) for part in sight.seen)
                text = (
                    f"That holds on an interval that has every value of {listed((form,), region)}: "
                    "put it for $x$."
                )
                return Sight(seen, sight.steps).then("Change of variable", text)
    return None


def _rewriting_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    """The same questions, of the kernel multiplied out and of it factored."""
    for other in _spellings(normal(node, region), region):
        if other != node and (sight := ask(other, region)) and sight.seen:
            return sight
    return None


def _spellings(form: Form, region: Region) -> Iterator[Node]:
    if not form or len(form.terms) > 4 * _MAX_TERMS:
        return
    number, monomial, sums = factors(form, completely=True)
    parts = []
    for part, count in sums:
        way = side(on_diagonal(part, region), region) or 1
        number *= way**count
        parts += [to_tree(part * way)] * count
    # The exponentials stay together, since their logarithms are conditionally negative only as a sum.
    alone = [factor for factor in by_side(monomial)["xy"] if factor[0].name != "exp"]
    rest = term([factor for factor in monomial if factor not in alone], number)
    yield call(
        "mul", *parts, *(to_tree(term([factor])) for factor in alone), *[to_tree(rest)] * (rest.rational != 1)
    )
    yield to_tree(form)


_RULES = (
    exponential_rule,
    distance_rule,
    _product_rule,
    _sum_rule,
    _power_rule,
    mixture_rule,
    kink_rule,
    increments_rule,
    dot_product_rule,
    stationary_rule,
    loewner_rule,
    _change_of_variable_rule,
    series_of_kernel_rule,
    _rewriting_rule,
)
