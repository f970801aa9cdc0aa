"""The Gaussian, and every kernel c·exp(s·xy + u(x) + u(y)) with a quadratic u.

Its features are exp(u(x))·xⁿ·√(c·sⁿ/n!). So f is a member when g = f·exp(−u) equals a power series Σcₙxⁿ
with Σ n!·cₙ²/sⁿ finite, and that sum is c·‖f‖².
"""

from dataclasses import dataclass

import numpy as np
from flint import ctx

from rkhs_mercer.decay import Trend, trend_of
from rkhs_mercer.finding import Finding
from rkhs_mercer.membership.exact import Question, typeset
from rkhs_mercer.membership.fock import norm_of_exponentials
from rkhs_mercer.membership.sobolev import X, Y
from rkhs_studio.arrays import Vector
from rkhs_studio.calculus.analyticity import is_analytic
from rkhs_studio.calculus.asymptotics.scales import ball_of, sign_of
from rkhs_studio.calculus.budget import metered
from rkhs_studio.calculus.factoring import is_identical, together
from rkhs_studio.calculus.form import HALF, ZERO, Form, Monomial, exponent_of, term, total
from rkhs_studio.calculus.functions import exponential
from rkhs_studio.calculus.normal import differentiated, normal, substituted
from rkhs_studio.calculus.polynomial import is_polynomial
from rkhs_studio.calculus.region import ANYWHERE, Region, region_of
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula import balls
from rkhs_studio.formula.domains import Axis, Box
from rkhs_studio.formula.series import taylor
from rkhs_studio.formula.tree import Node, call, number
from rkhs_studio.plugin.result import Step

_TERMS = 160


@dataclass(frozen=True)
class _Space:
    height: Form
    rate: Form
    exponent: Form


@metered(16)
def _space(kernel: Node, axis: Axis) -> _Space | None:
    form = normal(kernel, region_of(Box((axis,))))
    whole = exponent_of(tuple(f for f in form.ordered[0][0] if f[0].variables)) if form else ZERO
    rate = differentiated(differentiated(whole, "x1"), "y1")
    if not is_polynomial(whole) or rate.variables or sign_of(rate) <= 0:
        return None
    u, height = substituted(whole, {"y1": ZERO}), substituted(form, {"x1": ZERO, "y1": ZERO})
    model = height * exponential(rate * X * Y + u + substituted(u, {"x1": Y}), ANYWHERE)
    is_match = not _curvature(u).variables and is_identical(form, model).proved and sign_of(height) > 0
    return _Space(height, rate, u) if is_match else None


def _curvature(form: Form) -> Form:
    return differentiated(differentiated(form, "x1"), "x1")


def is_decided_modulo_polynomials(question: Question) -> bool:
    """Whether the kernel is a Gaussian, whose space holds no polynomial, and f a sum of exponentials."""
    space = _space(question.kernel, question.axis) if question.axis else None
    if not space or _curvature(space.exponent) + space.rate:
        return False
    return all(map(_is_plain, normal(question.function, region_of(question.domain)).terms))


def by_power_series(question: Question) -> Finding | None:
    axis = question.axis
    if not axis or not (space := _space(question.kernel, axis)):
        return None
    statement = Step(
        "Gaussian features",
        rf"The kernel is $c\,e^{{sxy + u(x) + u(y)}}$ with $s = {typeset(space.rate)}$. "
        r"For a member, $f e^{-u}$ equals a power series $\sum c_n x^n$ on the whole interval, "
        "and this is finite.",
        r"\Vert f \Vert^2 = \frac{1}{c} \sum_n \frac{n!\,c_n^2}{s^n}",
    )
    region = Region({"x1": axis})
    form = normal(question.function, region)
    g = form * exponential(-space.exponent, ANYWHERE)
    if (groups := _by_curvature(g)) is not None:
        return _for_exponentials(space, groups, question, statement)
    if (
        _is_rational(form)
        and not _curvature(space.exponent) + space.rate
        and not is_identical(form, ZERO).proved
    ):
        step = Step(
            "Rational function",
            "A member extends to an entire function. A rational function that does is a polynomial, "
            "and for those the sum diverges.",
        )
        return Finding(
            "not_member", "the space holds no rational function but 0", steps=(statement, step), is_dense=True
        )
    if not is_analytic(question.function, region).proved:
        return None
    terms = _terms(space, question.function, sum(axis.window()) / 2, _TERMS)
    return None if terms is None else _by_trend(terms, statement)


def _by_trend(terms: Vector, statement: Step) -> Finding | None:
    step = Step("Trend", f"No theorem settles the sum for this $f$. Its first {_TERMS} terms were added.")
    trend = trend_of(terms) if terms.max() < 1e300 else Trend("diverges")
    if trend.direction == "unclear":
        return None
    if trend.direction == "diverges":
        reason = "the sum over its Taylor coefficients keeps growing"
        return Finding("likely_not_member", reason, steps=(statement, step), is_dense=True)
    value = float(terms.sum()) + trend.tail
    error = trend.tail + 1e-13 * value
    reason = "the sum over its Taylor coefficients settles"
    return Finding("likely_member", reason, value, error, steps=(statement, step), is_dense=True)


def _is_rational(form: Form) -> bool:
    below, top = together(form)
    return is_polynomial(top) and all(
        not part.variables
        or (p.denominator == 1 and (not part.args or (part.name == "base" and is_polynomial(part.args[0]))))
        for part, p in below
    )


def _is_plain(monomial: Monomial) -> bool:
    """Whether it is xⁿ·exp(a quadratic), perhaps times a sine or cosine of a linear function."""
    exponent = exponent_of(monomial)
    rest = [(part, p) for part, p in monomial if part.variables and part.name != "exp"]
    waves = [part.args[0] for part, p in rest if part.name in ("sin", "cos") and p == 1]
    others = term([(part, p) for part, p in rest if not (part.name in ("sin", "cos") and p == 1)])
    polynomials = all(map(is_polynomial, [exponent, others, *waves]))
    return polynomials and not _curvature(exponent).variables and not any(map(_curvature, waves))


def _by_curvature(g: Form) -> list[tuple[Form, Form]] | None:
    """The terms of g, gathered by the second derivative of their exponents."""
    if not all(map(_is_plain, g.terms)):
        return None
    groups: dict[Form, Form] = {}
    for part in g.summands():
        curvature = _curvature(exponent_of(part.ordered[0][0]))
        key = next((key for key in groups if not sign_of(key - curvature)), curvature)
        groups[key] = groups.get(key, ZERO) + part
    return list(groups.items())


def _for_exponentials(
    space: _Space, groups: list[tuple[Form, Form]], question: Question, statement: Step
) -> Finding | None:
    """exp(bx²/2), times polynomials and exponentials, has a finite sum exactly when |b| < s."""
    rule = r"$f e^{-u}$ is a sum of terms $x^n e^{bx^2/2 + \beta x}$, with $\beta$ real or complex. "
    for curvature, part in groups:
        if sign_of(space.rate - curvature * sign_of(curvature)) > 0:
            continue
        # The terms might cancel in a way that the normal form does not see.
        if not any(ball_of(substituted(part, {"x1": normal(number(x))})) != 0 for x in (0.37, -1.21)):
            return None
        step = Step(
            "Growth",
            rule + rf"One has $b = {typeset(curvature)}$, and the sum is finite only if every $|b| < s$.",
        )
        reason = (
            "the space holds no polynomial but 0"
            if is_polynomial(normal(question.function))
            else "its power series in the kernel's features has an infinite norm"
        )
        return Finding("not_member", reason, steps=(statement, step), is_dense=True)
    step = Step("Growth", rule + "Each has $|b| < s$, so the sum is finite, and it has a closed form.")
    norm = norm_of_exponentials(total(part for _, part in groups), space.rate) / ball_of(space.height)
    value = float(norm) if norm < 1e300 else None
    reason = "its power series in the kernel's features has a finite norm"
    return Finding("member", reason, value, 1e-15 * (value or 0), steps=(statement, step), is_dense=True)


def _terms(space: _Space, function: Node, center: float, length: int) -> Vector | None:
    """The terms of the sum, for the features about a center z: s·xy is s(x−z)(y−z), plus parts for u."""
    z = normal(number(center))
    shifted = space.exponent + space.rate * (z * X - z * z * HALF)
    g = call("mul", function, call("exp", call("neg", to_tree(shifted))))
    with ctx.workprec(200 + 4 * length):
        coefficients = taylor(g, "x1", balls.exact(number(center)), length)
        if coefficients is None:
            return None
        rate, weight = ball_of(space.rate), 1 / ball_of(space.height)
        terms = []
        for n, coefficient in enumerate(coefficients, 1):
            terms.append(float(weight * coefficient * coefficient))
            weight = weight * n / rate
    return np.array(terms)
