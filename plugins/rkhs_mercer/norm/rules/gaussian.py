"""The Gaussian, and every kernel c·exp(s·xy + u(x) + u(y)) with a quadratic u.

Such a kernel is g(x)·k₀(x, y)·g(y) with g > 0, both for a Gaussian k₀ and for k₀ = c·exp(s·xy). So f has
the norm that f/g has under k₀, which its Fourier transform gives for the one, and its series for the other.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from flint import arb

from rkhs_mercer.decay import Trend, hidden_tail, trend_of
from rkhs_mercer.membership import Membership, Quantity
from rkhs_mercer.norm.rules.entire import TERMS, inverse_order
from rkhs_mercer.norm.rules.exact import Question, X, Y, typeset
from rkhs_mercer.norm.rules.power_series import by_power_series
from rkhs_mercer.norm.rules.stationary import by_fourier_transform
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    HALF,
    LINE,
    SECOND,
    FeasibleSet,
    Form,
    Monomial,
    Step,
    T,
    attempt,
    ball_of,
    coordinates_of,
    differentiated,
    dot_profile,
    exponent_of,
    exponential,
    is_analytic,
    is_identical,
    is_nonzero,
    is_polynomial,
    metered,
    normal,
    region_of,
    shown,
    sign_of,
    substituted,
    term,
    to_tree,
    total,
    variable,
)
from rkhs_studio.formula import Axis, Box, Node, balls, call, number, taylor, working_precision
from rkhs_studio.tolerances import SOLVER_ROUNDING

#: A member has an `inverse_order` of at least ½. This leaves room for the error of the estimate.
_TOO_SLOW = 0.4


@dataclass(frozen=True)
class _Space:
    height: Form
    rate: Form
    exponent: Form


@metered(16)
def _space(kernel: Node, axis: Axis) -> _Space | None:
    form = normal(kernel, region_of(Box((axis,))))
    whole = exponent_of(tuple(f for f in form.ordered[0][0] if f[0].variables)) if form else FORM_ZERO
    rate = differentiated(differentiated(whole, "x1"), "y1")
    if not is_polynomial(whole) or rate.variables or sign_of(rate) <= 0:
        return None
    u, height = substituted(whole, {"y1": FORM_ZERO}), substituted(form, {"x1": FORM_ZERO, "y1": FORM_ZERO})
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
    terms = normal(question.function, region_of(question.domain)).terms
    return all(_is_plain(monomial) and _is_transcendental(monomial) for monomial in terms)


def _is_transcendental(monomial: Monomial) -> bool:
    """Whether a plain term is proved to be no polynomial: its exponent might be 0 in disguise."""
    waves = [part.args[0] for part, _ in monomial if part.name in ("sin", "cos")]
    arguments = [exponent_of(monomial), *waves]
    slopes = [differentiated(argument, "x1") for argument in arguments]
    rates = [substituted(slope, {"x1": FORM_ZERO}) for slope in slopes] + [_curvature(arguments[0])]
    return any(is_nonzero(rate, ANYWHERE).proved for rate in rates)


def _rescaled(
    question: Question, rule: Callable[[Question], Membership | None], kernel: Form, outer: Form
) -> Membership | None:
    """For a question whose kernel is g(x)·kernel·g(y), with g = exp(outer)."""
    region, factor = region_of(question.domain), exponential(outer, ANYWHERE)
    function = normal(question.function, region) * exponential(-outer, ANYWHERE)
    plain = replace(question, kernel=to_tree(kernel), function=to_tree(function))
    if (membership := attempt(SECOND, partial(rule, plain))) is None:
        return None
    text = (
        rf"The kernel is $g(x)\,k_0(x,y)\,g(y)$, with $k_0 = {shown(kernel, region)}$ and "
        f"$g(x) = {shown(factor, region)}$. So $f$ has the norm that $f/g$ has under $k_0$. Below, the "
        "kernel is $k_0$, and $f$ stands for $f/g$."
    )
    step = Step("Rescaling", text, conditions=[question.has_values])
    reason = f"once f and the kernel are rescaled, {membership.reason}"
    return replace(membership, reason=reason, steps=[step, *membership.steps], is_dense=True)


def by_fock_space(question: Question) -> Membership | None:
    """In several dimensions, c·exp(s·x·y) is a Gaussian between the factors exp(s‖x‖²/2) and exp(s‖y‖²/2)."""
    if question.axis:  # Saves time only.
        return None
    region, names = region_of(question.domain), range(1, question.domain.dimension + 1)
    form = normal(question.kernel, region)
    if len(coordinates_of(form)) < len(names) or (profile := dot_profile(form, region)) is None:
        return None
    if not (space := _space(to_tree(substituted(profile, {T: X * Y})), LINE)):
        return None
    left, right = ([variable(f"{name}{i}") for i in names] for name in "xy")
    distance = total((x - y) ** 2 for x, y in zip(left, right, strict=True))
    kernel = space.height * exponential(distance * space.rate * -HALF, ANYWHERE)
    return _rescaled(question, by_fourier_transform, kernel, total(x * x for x in left) * space.rate * HALF)


def by_gaussian_features(question: Question) -> Membership | None:
    axis = question.axis
    if not axis or not (space := _space(question.kernel, axis)):
        return None
    region = FeasibleSet({"x1": axis})
    bend = space.rate * X * X * HALF
    for rule, inner, outer in (
        (by_fourier_transform, (X - Y) ** 2 * space.rate * -HALF, space.exponent + bend),
        (by_power_series, space.rate * X * Y, space.exponent),
    ):
        if outer and (
            membership := _rescaled(question, rule, space.height * exponential(inner, ANYWHERE), outer)
        ):
            return membership
    if not is_analytic(question.function, region).proved:
        return None
    statement = Step(
        "Gaussian features",
        rf"The kernel is $c\,e^{{sxy + u(x) + u(y)}}$, with $c = {typeset(space.height)}$, "
        rf"$s = {typeset(space.rate)}$ and $u(x) = {shown(space.exponent, ANYWHERE)}$. "
        r"For a member, $f e^{-u}$ equals a power series $\sum c_n x^n$ on the whole interval, "
        "and this is finite.",
        r"\Vert f \Vert^2 = \frac{1}{c} \sum_n \frac{n!\,c_n^2}{s^n}",
    )
    return _by_trend(space, question.function, sum(axis.window()) / 2, statement)


def _by_trend(space: _Space, function: Node, center: float, statement: Step) -> Membership | None:
    """From the features about a center z: s·xy is s(x−z)(y−z), plus parts for u."""
    z = normal(number(center))
    shifted = space.exponent + space.rate * (z * X - z * z * HALF)
    g = call("mul", function, call("exp", call("neg", to_tree(shifted))))
    with working_precision(200 + 4 * TERMS):
        if (series := taylor(g, "x1", balls.exact(number(center)), TERMS)) is None:
            return None
        rate, height = ball_of(space.rate), ball_of(space.height)
        exact = [arb.fac_ui(n) * c * c / (height * rate**n) if c != 0 else 0 for n, c in enumerate(series)]
        terms = np.array([float(value) for value in exact])
    text = f"No theorem settles the sum for this $f$. Its first {TERMS} terms were added."
    steps = [Step("Trend", text, "", [statement])]
    trend = trend_of(terms) if terms.max() < 1e300 else Trend("diverges")
    if trend.direction == "diverges":
        reason = "the sum over its Taylor coefficients keeps growing"
        return Membership("likely_not_member", reason, steps, is_dense=True)
    if max(inverse_order(series)) < _TOO_SLOW:
        reason = "its Taylor coefficients fall more slowly than 1/√n!, so the terms of the sum will grow"
        return Membership("likely_not_member", reason, steps, is_dense=True)
    if trend.direction == "unclear":
        return Membership("undecided", f"{TERMS} of its Taylor coefficients show no clear trend", steps)
    value = float(terms.sum()) + trend.tail
    norm = Quantity(value, trend.tail + hidden_tail(terms) + SOLVER_ROUNDING * value)
    reason = "the sum over its Taylor coefficients settles"
    return Membership("likely_member", reason, steps, norm=norm, is_dense=True)


def _is_plain(monomial: Monomial) -> bool:
    """Whether it is xⁿ·exp(a quadratic), perhaps times a sine or cosine of a linear function."""
    exponent = exponent_of(monomial)
    rest = [(part, p) for part, p in monomial if part.variables and part.name != "exp"]
    waves = [part.args[0] for part, p in rest if part.name in ("sin", "cos") and p == 1]
    others = term([(part, p) for part, p in rest if not (part.name in ("sin", "cos") and p == 1)])
    polynomials = all(map(is_polynomial, [exponent, others, *waves]))
    return polynomials and not _curvature(exponent).variables and not any(map(_curvature, waves))
