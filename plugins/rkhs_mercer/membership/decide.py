"""Tries the exact rules in turn. A proof wins over a rule whose conditions were only checked numerically."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rkhs_mercer.eigen.product import along
from rkhs_mercer.finding import Finding
from rkhs_mercer.membership.derivatives import by_derivatives
from rkhs_mercer.membership.exact import Question, at, spelled_out
from rkhs_mercer.membership.finite_set import on_finite_set
from rkhs_mercer.membership.gaussian import by_power_series
from rkhs_mercer.membership.obstacles import by_equal_sections, by_smoothness, by_zeros
from rkhs_mercer.membership.polynomials import by_direct_sum, by_monomials
from rkhs_mercer.membership.spans import by_finite_rank, by_sections
from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, budget, metered
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import ZERO
from rkhs_studio.calculus.normal import normal
from rkhs_studio.calculus.region import region_of
from rkhs_studio.errors import InputError
from rkhs_studio.formula import balls
from rkhs_studio.formula.domains import Box, FiniteSet
from rkhs_studio.formula.tree import Node, Symbol, call, number
from rkhs_studio.plugin.result import Step

_SECONDS = 3


@metered(32)
def exact_finding(kernel: Node, domain: Box | FiniteSet, function: Node, is_psd: bool) -> Finding | None:
    """What a rule says, which does not depend on any density."""
    if isinstance(domain, FiniteSet):
        return on_finite_set(kernel, domain, function, is_psd)
    question = Question(kernel, spelled_out(function), domain, is_psd)
    found = []
    for rule in _RULES:
        try:
            with budget(_SECONDS * SECOND):
                finding = rule(question)
        except (Intractable, OutOfBudget, InputError):  # Such as a function that has no derivative.
            continue
        if finding and finding.is_proved:
            return finding
        found += [finding] if finding else []
    return min(found, key=lambda finding: finding.code.startswith("likely"), default=None)


def _by_being_zero(question: Question) -> Finding | None:
    if not is_identical(normal(question.function, region_of(question.domain)), ZERO).proved:
        return None
    return Finding(
        "member", "it is the zero function", 0.0, steps=(Step("Zero", "Every space holds the function 0."),)
    )


def _by_lines(question: Question) -> Finding | None:
    """On a rectangle: a member stays one on each line, and under a product kernel norms multiply."""
    kernel, function, domain = question.kernel, question.function, question.domain
    if domain.dimension != 2:
        return None
    through = np.array([float(f"{low + 0.6173 * (high - low):.12g}") for low, high in domain.window()])
    lines = [
        exact_finding(along(kernel, i, through), Box((axis,)), along(function, i, through), question.is_psd)
        for i, axis in enumerate(domain.axes)
    ]
    for i, line in enumerate(lines):
        if line and line.code == "not_member":
            where = f"the line x{2 - i} = {through[1 - i]:g}"
            step = Step(
                "Restriction", f"A member's restriction to {where} is a member for the kernel on that line."
            )
            return replace(
                line, reason=f"on {where}, {line.reason}", steps=(step, *line.steps), is_dense=False
            )
    first, second = lines
    if not (first and second and first.code == second.code == "member" and first.value and second.value):
        return None
    x1, x2 = center = tuple(number(x) for x in through.tolist())
    region = region_of(domain)
    for node in (kernel, function):
        one = at(node, (Symbol("x1"), x2), (Symbol("y1"), x2))
        other = at(node, (x1, Symbol("x2")), (x1, Symbol("y2")))
        if not is_identical(
            normal(call("mul", node, at(node, center, center)), region),
            normal(call("mul", one, other), region),
        ).proved:
            return None
    share = balls.ball(at(kernel, center, center)) / balls.ball(at(function, center)) ** 2
    if not share > 0:
        return None
    value = first.value * second.value * float(share)
    step = Step(
        "Tensor product",
        "The kernel and $f$ are products over the coordinates, so the norms of the two factors multiply.",
    )
    error = value * (first.error / first.value + second.error / second.value + 1e-14)
    unproved = tuple(dict.fromkeys(first.unproved + second.unproved))
    return Finding(
        "member",
        "it is a product of members, one for each coordinate",
        value,
        error,
        unproved,
        (step, *first.steps, *second.steps),
    )


_RULES: tuple[Callable[[Question], Finding | None], ...] = (
    _by_being_zero,
    by_derivatives,
    by_finite_rank,
    by_zeros,
    by_power_series,
    by_direct_sum,
    by_monomials,
    by_equal_sections,
    by_smoothness,
    by_sections,
    _by_lines,
)
