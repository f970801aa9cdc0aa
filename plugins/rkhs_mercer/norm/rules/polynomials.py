"""Polynomials: under a power series in xy, and beside a Gaussian, whose space holds none."""

from dataclasses import replace
from fractions import Fraction

from flint import fmpq

from rkhs_mercer.membership import Membership, Quantity
from rkhs_mercer.norm.rules.exact import BITS, Question
from rkhs_mercer.norm.rules.gaussian import by_power_series, is_decided_modulo_polynomials
from rkhs_mercer.norm.rules.sobolev import X, Y
from rkhs_mercer.norm.rules.spans import by_finite_rank
from rkhs_studio.calculus import (
    FORM_ZERO,
    SECOND,
    Conditions,
    FeasibleSet,
    Form,
    Intractable,
    Step,
    T,
    attempt,
    differentiated,
    dot_profile,
    interval,
    is_analytic,
    is_in_domain,
    is_polynomial,
    normal,
    range_of,
    region_of,
    shown,
    sign_of,
    substituted,
    term,
    to_tree,
    variable,
)
from rkhs_studio.formula import Axis, Box, Value, balls, number, taylor, working_precision
from rkhs_studio.kernels import MissingPower

_MAX_DEGREE = 30


def _polynomial_part(form: Form) -> Form:
    return form.where(lambda monomial: is_polynomial(term(monomial)))


def by_direct_sum(question: Question) -> Membership | None:
    """A Gaussian plus a polynomial kernel. The two spaces share only 0, so a member splits in one way."""
    region = region_of(question.domain)
    kernel, function = normal(question.kernel, region), normal(question.function, region)
    finite, polynomial = _polynomial_part(kernel), _polynomial_part(function)
    smooth = replace(question, kernel=to_tree(kernel - finite), function=to_tree(function - polynomial))
    if not is_decided_modulo_polynomials(smooth):
        return None
    first = by_power_series(smooth)
    second = by_finite_rank(replace(question, kernel=to_tree(finite), function=to_tree(polynomial)))
    if not (first and second):
        return None
    step = Step(
        "Sum of kernels",
        "The kernel is a Gaussian plus a polynomial kernel. The Gaussian's space holds no polynomial but 0, "
        "so a member is $h + p$ in just one way, with $h$ in that space and $p$ in the other. Below, $f$ "
        "stands for each part in turn.",
        r"\Vert h + p \Vert^2 = \Vert h \Vert_1^2 + \Vert p \Vert_2^2",
    )
    if first.code == "not_member":
        reason = "no polynomial can be taken from it to leave a member of the Gaussian's space"
        return replace(first, reason=reason, steps=[step, *first.steps])
    if second.code == "not_member":
        reason = "its polynomial part is in neither the Gaussian's space nor that of the other terms"
        return replace(second, reason=reason, steps=[step, *first.steps, *second.steps], is_dense=True)
    reason = "it is a member of the Gaussian's space plus one of the polynomial kernel's"
    steps = [replace(step, conditions=[question.has_values]), *first.steps, *second.steps]
    norm = first.norm + second.norm if first.norm and second.norm else None
    return Membership("member", reason, steps, norm=norm, is_dense=True)


def by_monomials(question: Question) -> Membership | None:
    """If k = φ(xy) is PSD at 0, it is Σaₙ(xy)ⁿ with aₙ ≥ 0. By Pringsheim's theorem that series converges as
    far as φ is analytic on the positive axis. So Σcₙxⁿ has the squared norm Σcₙ²/aₙ."""
    axis, region = question.axis, region_of(question.domain)
    met = Conditions()
    if not (axis and met.check(question.is_psd)):
        return None
    near_zero = is_in_domain((number(0),), Box((Axis(axis.start, axis.stop),)))
    function = normal(question.function, region)
    if not (met.check(near_zero.saying("the interval reaches 0")) and is_polynomial(function)):
        return None
    if (profile := dot_profile(normal(question.kernel, region), region)) is None:
        return None
    reach = range_of(X * Y, region)
    products = interval(min(reach.low, 0), reach.high, reach.has_low or reach.low == 0, reach.has_high)
    is_smooth = is_analytic(to_tree(profile), FeasibleSet({T: products}))
    if not met.check(is_smooth.saying(r"$\varphi$ is analytic at 0 and at every product $xy$")):
        return None
    degree = max((dict(monomial).get(X.atoms[0], 0) for monomial in function.terms), default=0)
    if degree > _MAX_DEGREE:
        return None
    step = Step(
        "Power series",
        rf"The kernel is $\varphi(xy)$, with $\varphi(t) = {shown(profile, region)}$. By Pringsheim's "
        r"theorem it is $\sum_n a_n (xy)^n$ with $a_n \ge 0$. Its space holds the series $\sum_n c_n x^n$ "
        "for which this is finite, where $c_n$ must be 0 if $a_n$ is.",
        r"\Vert f \Vert^2 = \sum_n c_n^2 / a_n",
        conditions=met,
    )
    with working_precision(BITS):
        shares = _exact_coefficients(substituted(function, {"x1": variable(T)}), int(degree))
        weights = _coefficients(profile, int(degree))
        used = [n for n, share in enumerate(shares) if balls.sign(share) != 0]
        if missing := [n for n in used if balls.sign(weights[n]) == 0]:
            n = missing[0]
            reason = f"it has a term of degree {n}, which the kernel's power series lacks"
            gap = Step("A missing power", rf"Here $a_{{{n}}} = 0$ and $c_{{{n}}} \ne 0$.", "", [step])
            check = MissingPower(question.kernel, question.function, n)
            return Membership("not_member", reason, [gap], [check])
        if not all(weights[n] > 0 for n in used):
            return None
        norm = sum((shares[n] * shares[n] / weights[n] for n in used), fmpq(0))
    text = r"$f$ is a polynomial, and $a_n > 0$ wherever $c_n \ne 0$."
    last = Step("A finite sum", text, "", [step], [question.has_values])
    reason = "the kernel's power series has each of its powers"
    return Membership("member", reason, [last], norm=Quantity.enclosed(norm))


def _exact_coefficients(form: Form, degree: int) -> list[Value]:
    """Taylor coefficients at 0, each proved to be 0 or not to be. It may raise `Intractable`."""
    coefficients = []
    for n in range(degree + 1):
        form = differentiated(form, T) * Fraction(1, n) if n else form
        value = substituted(form, {T: FORM_ZERO})
        coefficients.append(balls.evaluate(to_tree(value), {}) if sign_of(value) else fmpq(0))
    return coefficients


def _coefficients(profile: Form, degree: int) -> list[Value]:
    """Exact ones, or balls where the derivatives grow too long, as those of a quotient do."""
    exact = attempt(0.2 * SECOND, lambda: _exact_coefficients(profile, degree))
    if (series := exact or taylor(to_tree(profile), T, 0, degree + 1)) is None:
        raise Intractable
    return series
