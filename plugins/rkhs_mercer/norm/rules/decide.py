"""Tries the exact rules in turn. A proof wins over a rule whose conditions were only checked numerically."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from flint import arb

from rkhs_mercer.eigen.product import along
from rkhs_mercer.membership import Membership, Quantity
from rkhs_mercer.norm.rules.derivatives import by_derivatives
from rkhs_mercer.norm.rules.direct_sum import by_direct_sum
from rkhs_mercer.norm.rules.entire import by_entire_kernel
from rkhs_mercer.norm.rules.exact import (
    BITS,
    NEGLIGIBLE,
    Question,
    is_nonzero_at,
    special_points,
    with_breaks_shown,
)
from rkhs_mercer.norm.rules.finite_set import on_finite_set
from rkhs_mercer.norm.rules.gaussian import by_fock_space, by_gaussian_features
from rkhs_mercer.norm.rules.obstacles import by_dependent_sections, by_growth, by_smoothness
from rkhs_mercer.norm.rules.parity import by_parity
from rkhs_mercer.norm.rules.power_series import by_power_series
from rkhs_mercer.norm.rules.spans import (
    by_finite_rank,
    by_sections,
    features_of,
    in_features,
    led_by_rough_term,
)
from rkhs_mercer.norm.rules.stationary import by_fourier_transform, by_sobolev_order
from rkhs_mercer.norm.rules.translates import by_translates
from rkhs_mercer.norm.sphere.decide import on_sphere
from rkhs_studio.calculus import (
    FORM_ZERO,
    SECOND,
    Answer,
    Conditions,
    Intractable,
    OutOfBudget,
    Step,
    at_points,
    interval,
    is_identical,
    is_in_domain,
    normal,
    point_latex,
    random_points,
    region_of,
    shown,
    step_limit,
    to_tree,
)
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    TWO,
    Box,
    Call,
    FiniteSet,
    Node,
    Point,
    Round,
    Symbol,
    call,
    has_bound,
    number,
    plain_text,
    working_precision,
)
from rkhs_studio.kernels import InterpolationBound, Kernel, is_psd as is_psd_kernel, value_at

Rule = Callable[[Question], Membership | None]

#: A singularity that one rule sees outweighs a sum that seems to settle.
_DOUBT = {"likely_not_member": 1, "likely_member": 2, "undecided": 3}
_MAX_LINES = 12
_STEPS_OF_A_RULE, _STEPS_OF_ALL = 3 * SECOND, 12 * SECOND


def exact_membership(
    kernel: Node, domain: Box | FiniteSet | Round, function: Node, is_psd: Answer
) -> Membership | None:
    """What a rule says, which does not depend on any density. A proof has passed the referee."""
    with step_limit(_STEPS_OF_ALL):
        if isinstance(domain, FiniteSet):
            membership = on_finite_set(kernel, domain, function, is_psd)
        elif isinstance(domain, Round) and domain.is_sphere:
            membership = on_sphere(kernel, domain, function, is_psd)
        elif isinstance(domain, Round):
            membership = _on_ball(kernel, domain.size, with_breaks_shown(function), is_psd)
        else:
            membership = _by_rules(Question(kernel, with_breaks_shown(function), domain, is_psd), _RULES)
    if membership is None:
        return None
    if membership.code == "member":
        bound = InterpolationBound(kernel, function, domain, membership.enclosure)
        membership = replace(membership, checks=[*membership.checks, bound])
    elif membership.claims_proof and not is_psd.proved:
        membership = replace(membership, reason=f"{membership.reason} (if k is PSD, and so has an RKHS)")
    return membership.refereed()


def _on_ball(kernel: Node, size: int, function: Node, is_psd: Answer) -> Membership | None:
    """Of a part of the space, the transform asks only that it have interior. And a member stays one on a cube
    within the ball."""
    outer, inner = (
        Box((interval(-end, end, False, False),) * size)
        for end in (1, 2.0 ** -math.ceil(math.log2(size) / 2))
    )
    if membership := _by_rules(
        Question(kernel, function, outer, is_psd), [by_fourier_transform, by_fock_space]
    ):
        return membership
    part = _by_rules(Question(kernel, function, inner, is_psd), _RULES)
    if not (part and part.code == "not_member"):
        return None
    step = Step("Restriction", "A member's restriction to a cube within the ball is a member there.")
    return replace(part, steps=[step, *part.steps], is_dense=False)


def _by_rules(question: Question, rules: Sequence[Rule]) -> Membership | None:
    """The first proof. If that gives no enclosed norm, the rules that may give one are still tried."""
    proofs: list[Membership] = []
    unproved = []
    for rule in dict.fromkeys(
        [_by_being_zero, by_fourier_transform, *rules] if question.is_everywhere else rules
    ):
        if proofs and rule not in _GIVE_NORMS:  # Saves time only.
            continue
        try:
            with step_limit(_STEPS_OF_A_RULE):
                membership = rule(question)
        except (Intractable, OutOfBudget, InputError):  # Such as a function that has no derivative.
            continue
        if membership and membership.claims_proof:
            if membership.code == "not_member" or membership.enclosure is not None:
                return membership
            proofs.append(membership)
        elif membership:
            unproved.append(membership)
    best = min(proofs, key=lambda membership: membership.norm is None, default=None)
    return best or min(unproved, key=lambda membership: _DOUBT.get(membership.code, 0), default=None)


def _by_being_zero(question: Question) -> Membership | None:
    function, domain = question.function, question.domain
    is_zero = is_identical(normal(function, region_of(domain)), FORM_ZERO).saying("$f = 0$")
    if not (is_zero.proved or _seems_zero(function, domain)):
        return None
    step = Step("Zero", "Every space holds the function 0.", conditions=[is_zero, question.has_values])
    return Membership("member", "it is the zero function", [step], norm=Quantity.enclosed(FORM_ZERO))


def _seems_zero(function: Node, domain: Box) -> bool:
    """Whether its terms cancel to every bit at some points. Exact zeros may lie beside a narrow bump."""
    if has_bound(function):  # Saves time only.
        return False
    with working_precision(BITS):
        values = (arb(value_at(function, point)) for point in random_points(domain, 6))
        return all(value.contains(0) and 0 < value.rad() < NEGLIGIBLE for value in values) and not any(
            value_at(function, point) != 0 for point in special_points(function, domain)
        )


def _by_extra_feature(question: Question) -> Membership | None:
    """If k = k₁ + w·g(x)·g(y) with g outside the space of k₁, then h + c·g has ‖h‖₁² + c²/w."""
    kernel, region = question.kernel, region_of(question.domain)
    terms = kernel.args if isinstance(kernel, Call) and kernel.name == "add" else ()
    for i, last in enumerate(terms):
        features = features_of(last, question.domain)
        if not features or len(features) > 1:
            continue
        others = call("add", *terms[:i], *terms[i + 1 :])
        rest, square = in_features(normal(question.function, region), [led_by_rough_term(features[0])])
        is_psd = is_psd_kernel(Kernel(plain_text(others)), question.domain)
        smaller = Question(others, to_tree(rest), question.domain, is_psd)
        inside = _by_rules(smaller, _PLAIN_RULES)
        if not (inside and inside.code == "member" and smaller.is_psd.proved):
            continue
        outside = _by_rules(replace(smaller, function=to_tree(features[0].form)), _PLAIN_RULES)
        if not (outside and outside.code == "not_member"):
            continue
        step = Step(
            "Sum of kernels",
            rf"The kernel is $k_1 + w\,g(x)g(y)$, with $k_1 = {shown(others, region)}$ and "
            rf"$w\,g(x)g(y) = {shown(last, region)}$. Exactly, $f = h + c\,g$ for a constant $c$ and "
            f"$h = {shown(rest, region)}$. Below, $f$ stands first for $g$, which is not in the space of "
            "$k_1$, and then for $h$, which is. So $f$ splits in no other way.",
            r"\Vert h + c\,g \Vert^2 = \Vert h \Vert_1^2 + c^2 / w",
            conditions=[smaller.is_psd.saying("$k_1$ is PSD"), question.has_values],
        )
        own = Quantity.enclosed(square)
        norm = inside.norm + own if inside.norm and own else None
        reason = "it is a multiple of one feature of the kernel, plus a member for its other terms"
        return Membership("member", reason, [step, *outside.steps, *inside.steps], outside.checks, norm)
    return None


def _by_lines(question: Question) -> Membership | None:
    """On a box: a member stays one on each line, and under a product kernel norms multiply."""
    kernel, function, domain = question.kernel, question.function, question.domain
    if not 1 < domain.dimension <= _MAX_LINES:
        return None
    through = np.array([float(f"{low + 0.6173 * (high - low):.12g}") for low, high in domain.window()])
    center = tuple(number(x) for x in through.tolist())
    if not is_in_domain(center, domain).proved:
        return None
    lines = []
    for i, axis in enumerate(domain.axes):
        k, f = along(kernel, i, through), along(function, i, through)
        lines.append(_by_rules(Question(k, f, Box((axis,)), question.is_psd), _RULES))
    outside = [(i, line) for i, line in enumerate(lines) if line and line.code == "not_member"]
    if outside:
        i, line = max(outside, key=lambda pair: pair[1].claims_proof)
        fixed = (f"x{j + 1} = {plain_text(place)}" for j, place in enumerate(center) if j != i)
        where = f"the line {', '.join(fixed)}"
        text = f"A member's restriction to {where} is a member for the kernel there. Call its points $x$."
        steps = [Step("Restriction", text), *line.steps]
        return replace(line, reason=f"on {where}, {line.reason}", steps=steps, is_dense=False)
    members = [line for line in lines if line and line.code == "member"]
    return _as_product(question, center, members) if len(members) == len(lines) else None


def _as_product(question: Question, center: Point, lines: list[Membership]) -> Membership | None:
    """From the memberships on the lines through the center."""
    region, met, others = region_of(question.domain), Conditions(), number(len(lines) - 1)

    def moving(name: str, i: int) -> Point:
        return (*center[:i], Symbol(f"{name}{i + 1}"), *center[i + 1 :])

    for name, node in (("k", question.kernel), ("f", question.function)):
        parts = (at_points(node, moving("x", i), moving("y", i)) for i in range(len(lines)))
        whole = normal(call("mul", node, call("pow", at_points(node, center, center), others)), region)
        is_product = is_identical(whole, normal(call("mul", *parts), region))
        if not met.check(is_product.saying(f"${name}$ is a constant times the product of its restrictions")):
            return None
    if not met.check(is_nonzero_at(question.function, center).saying(r"$f(z) \ne 0$")):
        return None
    step = Step(
        "Tensor product",
        f"Restrict $k$ and $f$ to the $d$ lines through $z = {point_latex(center)}$ along the axes. Below, "
        "$f$ stands for the restrictions $f_i$ in turn. Under a product kernel, norms multiply.",
        r"\Vert f \Vert^2 = \left(k(z,z) / f(z)^2\right)^{d-1} \prod_i \Vert f_i \Vert^2",
        conditions=[*met, question.has_values],
    )
    k, f = at_points(question.kernel, center, center), at_points(question.function, center)
    norm = Quantity.enclosed(normal(call("pow", call("div", k, call("pow", f, TWO)), others)))
    for line in lines:
        norm = norm * line.norm if norm and line.norm else None
    reason = "it is a product of members, one for each coordinate"
    steps = [step, *(one for line in lines for one in line.steps)]
    return Membership(
        "member", reason, steps, norm=norm, has_series_norm=any(line.has_series_norm for line in lines)
    )


_PLAIN_RULES: tuple[Rule, ...] = (
    _by_being_zero,
    by_derivatives,
    by_finite_rank,
    by_dependent_sections,
    by_fourier_transform,
    by_gaussian_features,
    by_direct_sum,
    by_power_series,
    by_parity,
    by_sobolev_order,
    by_smoothness,
    by_sections,
    by_entire_kernel,
    by_growth,
)
_GIVE_NORMS = (by_derivatives, by_fourier_transform, by_sections, _by_lines)
_RULES = (*_PLAIN_RULES, _by_extra_feature, _by_lines, by_translates, by_fock_space)
