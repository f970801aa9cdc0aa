"""Sums, products and changes of variable, and the order in which the rules are tried."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from rkhs_studio.calculus import (
    ANYWHERE,
    Conditions,
    FeasibleSet,
    Form,
    Intractable,
    OutOfBudget,
    Step,
    by_side,
    factors,
    interval,
    is_continuous,
    normal,
    on_diagonal,
    range_of,
    spend,
    substituted,
    term,
    to_tree,
    weak_sign,
)
from rkhs_studio.formula import ONE, Call, Node, Symbol, balls, call, tree_factors, tree_terms, variables
from rkhs_studio.kernels import is_plainly_indefinite
from rkhs_universality.check.continuous import is_continuous_kernel
from rkhs_universality.check.rules.divisible import exponential_rule, increments_rule
from rkhs_universality.check.rules.injective import separate_points
from rkhs_universality.check.rules.kinked import kink_rule
from rkhs_universality.check.rules.mixtures import measure_rule, mixture_rule
from rkhs_universality.check.rules.series import dot_product_rule, series_of_kernel_rule
from rkhs_universality.check.rules.stationary import distance_rule, stationary_rule
from rkhs_universality.finite_rank import rank_bound
from rkhs_universality.parts import changes_of_variable, is_psd, points_in, stays_positive
from rkhs_universality.subalgebra import Ask, DenseSubalgebra, defined_as, named, reaches

_MAX_TERMS = 16
_MAX_QUESTIONS = 150


def dense_subalgebra(node: Node, region: FeasibleSet) -> DenseSubalgebra | None:
    """The most that the rules show the kernel to reach. Anything but None proves it continuous and PSD."""
    answers: dict[tuple[Node, FeasibleSet], DenseSubalgebra | None] = {}

    def ask(part: Node, where: FeasibleSet) -> DenseSubalgebra | None:
        if (part, where) not in answers:
            answers[part, where] = None  # A rewritten kernel can lead back to itself.
            if len(answers) <= _MAX_QUESTIONS:
                answers[part, where] = _of_continuous_kernel(part, where, ask)
        return answers[part, where]

    return ask(node, region)


def _of_continuous_kernel(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    spend()
    continuous = is_continuous_kernel(node, region).saying("the kernel is continuous")
    if not continuous.proved:
        return None
    if (algebra := _by_the_best_rule(node, region, ask)) is None:
        return None
    return replace(algebra, step=replace(algebra.step, conditions=[*algebra.step.conditions, continuous]))


def _by_the_best_rule(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    rules = _RULES
    if rank_bound(node) is not None:  # Saves time only.
        rules = ()
    elif _is_hopeless(node, region):  # Saves time only.
        return None
    algebras = []
    for rule in rules:
        try:
            if algebra := rule(node, region, ask):
                algebras.append(algebra)
                if separate_points(algebra.generators, region).proved:
                    return algebra
        except Intractable:
            continue
        except OutOfBudget:
            if not algebras:
                raise
            break  # What was reached so far may still show that the dimension is infinite.
    if algebras:
        return max(algebras, key=lambda algebra: len(set(algebra.generators)))
    with suppress(Intractable):
        return _by_positive_diagonal(node, region)
    return None


def _by_positive_diagonal(node: Node, region: FeasibleSet) -> DenseSubalgebra | None:
    conditions = Conditions()
    positive = stays_positive(on_diagonal(normal(node, region), region), region)
    if conditions.check(positive.saying("its diagonal is positive")) and conditions.check(
        is_psd(node, region).saying("it is PSD")
    ):
        text = f"The sections of {named(node, region)} have no common zero, so it reaches the constants."
        return DenseSubalgebra((), Step("Positive diagonal", text, conditions=conditions))
    return None


def _is_hopeless(node: Node, region: FeasibleSet) -> bool:
    """Floats spare the rules a search that cannot succeed. They prove nothing."""
    try:
        return is_plainly_indefinite(normal(node, region), region)
    except Intractable:
        return False


def _sum_rule(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    parts, best = tree_terms(node), None
    if len(parts) > _MAX_TERMS:
        return None
    # A term may need those of finite rank beside it, as min(x, y) needs a constant.
    helpers = {i for i, part in enumerate(parts) if rank_bound(part) is not None}
    constants = {i for i in helpers if not variables(parts[i])}
    for extra, i in product((set(), constants, helpers), range(len(parts))):
        group, conditions = extra | {i}, Conditions()
        if i in helpers or len(group) == len(parts):  # Saves time only.
            continue
        algebra = ask(call("add", *(parts[j] for j in sorted(group))), region)
        rest = call("add", *(part for j, part in enumerate(parts) if j not in group))
        if algebra and algebra.generators and conditions.check(is_psd(rest, region)):
            text = (
                f"Adding a PSD kernel only enlarges the RKHS, so {named(node, region, 'the sum')} "
                f"{reaches(algebra.generators, region)}."
            )
            algebra = replace(algebra, step=Step("Sum", text, "", [algebra.step], conditions))
            if separate_points(algebra.generators, region).proved:
                return algebra
            best = best or algebra
    return best


def _product_rule(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    for parts in _factorings(node, region, ask):
        algebras = {part: algebra for part in parts if (algebra := ask(part, region))}
        generators = tuple(dict.fromkeys(form for one in algebras.values() for form in one.generators))
        if len(parts) > 1 and generators and all(part in algebras for part in parts):
            text = (
                "The RKHS of a product holds the products of its factors' functions, so "
                f"{named(node, region, 'the product')} {reaches(generators, region)}."
            )
            premises = [algebra.step for part, algebra in algebras.items() if variables(part)]
            return DenseSubalgebra(generators, Step("Product", text, premises=premises))
    return None


def _factorings(node: Node, region: FeasibleSet, ask: Ask) -> Iterator[list[Node]]:
    """The factors as typed, then regrouped: those that are no kernels alone may be one together."""
    parts = [part for part in tree_factors(node) if part != ONE]
    if len(parts) < 2:  # Saves time only.
        return
    match node:
        case Call("mul", args) if all(points_in(arg) in ("", "xy") for arg in args):
            yield list(args)
    good = [i for i, part in enumerate(parts) if points_in(part) == "xy" and ask(part, region)]
    for joined in [None, *good] if len(good) < len(parts) else [None]:
        alone = [i for i in good if i != joined]
        rest = [part for i, part in enumerate(parts) if i not in alone]
        yield [parts[i] for i in alone] + ([call("mul", *rest)] if rest else [])


def _power_rule(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    """An even power gives opposite sections the same image, so nothing stays `separated`."""
    if not (isinstance(node, Call) and node.name == "pow") or variables(node.args[1]):
        return None
    count = balls.exact(node.args[1]) or 0
    if count > 0 and count.denominator == 1 and (algebra := ask(node.args[0], region)) and algebra.generators:
        text = (
            f"A whole power is a product of a kernel with itself, so {named(node, region, 'the power')} "
            f"{reaches(algebra.generators, region)}."
        )
        return DenseSubalgebra(algebra.generators, Step("Power", text, premises=[algebra.step]))
    return None


def _change_of_variable_rule(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    for outer, inner in changes_of_variable(node):
        if inner == Symbol("x1"):  # Saves time only.
            continue
        conditions = Conditions()
        if not conditions.check(is_continuous(inner, region).saying("$u$ is continuous")):
            continue
        form = normal(inner, region)
        low, high = range_of(form, region)
        is_bounded = math.isfinite(high - low)
        algebra = ask(outer, ANYWHERE.with_line(interval(low, high))) if is_bounded else None
        if algebra and algebra.generators:
            generators = tuple(substituted(part, {"x1": form}, region) for part in algebra.generators)
            text = (
                "That holds on an interval with every value of $u$. With $u(x)$ and $u(y)$ put for $x$ and "
                f"$y$, {named(node, region, 'the kernel')} {reaches(generators, region)}."
            )
            formula = defined_as("u", inner, region)
            step = Step("Change of variable", text, formula, [algebra.step], conditions)
            return DenseSubalgebra(generators, step)
    return None


def _rewriting_rule(node: Node, region: FeasibleSet, ask: Ask) -> DenseSubalgebra | None:
    """The same questions, of the kernel multiplied out and of it factored."""
    for other in _spellings(normal(node, region), region):
        if (algebra := ask(other, region)) and algebra.generators:
            text = f"On the domain, {named(node, region)} is that kernel, written another way."
            return replace(algebra, step=Step("Same kernel", text, premises=[algebra.step]))
    return None


def _spellings(form: Form, region: FeasibleSet) -> Iterator[Node]:
    if not form or len(form.terms) > 4 * _MAX_TERMS:
        return
    number, monomial, sums = factors(form, completely=True)
    parts = []
    for part, count in sums:
        way = weak_sign(on_diagonal(part, region), region) or 1
        number *= way**count
        parts += [to_tree(part * way)] * count
    # The exponentials stay together, since their logarithms are conditionally negative only as a sum.
    alone = [factor for factor in by_side(monomial)["xy"] if factor[0].name != "exp"]
    rest = term([factor for factor in monomial if factor not in alone], number)
    parts += [to_tree(term([factor])) for factor in alone]
    yield call("mul", *parts, *([to_tree(rest)] if rest.rational != 1 else []))
    yield to_tree(form)


_RULES: tuple[Callable[[Node, FeasibleSet, Ask], DenseSubalgebra | None], ...] = (
    exponential_rule,
    distance_rule,
    dot_product_rule,
    _product_rule,
    _sum_rule,
    _power_rule,
    mixture_rule,
    kink_rule,
    increments_rule,
    stationary_rule,
    _change_of_variable_rule,
    series_of_kernel_rule,
    measure_rule,
    _rewriting_rule,
)
