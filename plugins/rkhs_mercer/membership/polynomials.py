"""Polynomials: under a power series in xy, and beside a Gaussian, whose space holds none."""

from dataclasses import replace
from fractions import Fraction

from flint import arb

from rkhs_mercer.finding import Finding
from rkhs_mercer.membership.exact import Question
from rkhs_mercer.membership.gaussian import by_power_series, is_decided_modulo_polynomials
from rkhs_mercer.membership.sobolev import X
from rkhs_mercer.membership.spans import by_finite_rank
from rkhs_studio.calculus.analyticity import is_analytic
from rkhs_studio.calculus.asymptotics.scales import ball_of, sign_of
from rkhs_studio.calculus.form import ZERO, Form, term, variable
from rkhs_studio.calculus.normal import differentiated, normal, substituted
from rkhs_studio.calculus.polynomial import is_polynomial
from rkhs_studio.calculus.profiles import T, dot_profile
from rkhs_studio.calculus.ranges import range_of
from rkhs_studio.calculus.region import Region, interval, region_of
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.plugin.result import Step

_MAX_DEGREE = 30


def _polynomial_part(form: Form) -> Form:
    return form.where(lambda monomial: is_polynomial(term(monomial)))


def by_direct_sum(question: Question) -> Finding | None:
    """A Gaussian plus a polynomial kernel. The two spaces share only 0, so a member splits in one way."""
    if not question.axis:
        return None
    region = region_of(question.domain)
    kernel, function = normal(question.kernel, region), normal(question.function, region)
    finite, polynomial = _polynomial_part(kernel), _polynomial_part(function)
    smooth = replace(question, kernel=to_tree(kernel - finite), function=to_tree(function - polynomial))
    if not finite or not is_decided_modulo_polynomials(smooth):
        return None
    first = by_power_series(smooth)
    second = by_finite_rank(replace(question, kernel=to_tree(finite), function=to_tree(polynomial)))
    if not (first and second and first.is_proved and second.is_proved):
        return None
    step = Step(
        "Sum of kernels",
        "The kernel is a Gaussian plus a polynomial kernel. The Gaussian's space holds no polynomial but 0, "
        "so a member is $h + p$ in just one way, with $h$ in that space and $p$ in the other. Below, $f$ "
        "stands for each part in turn.",
        r"\Vert h + p \Vert^2 = \Vert h \Vert_1^2 + \Vert p \Vert_2^2",
    )
    if second.code == "not_member" and first.code == "member":
        reason = "its polynomial part is in neither the Gaussian's space nor that of the other terms"
        return Finding("not_member", reason, steps=(step, *second.steps), is_dense=True)
    if first.code == "not_member":
        reason = "no polynomial can be taken from it to leave a member of the Gaussian's space"
        return Finding("not_member", reason, steps=(step, *first.steps), is_dense=True)
    return Finding(
        "member",
        "it is a member of the Gaussian's space plus one of the polynomial kernel's",
        None if first.value is None or second.value is None else first.value + second.value,
        first.error + second.error,
        steps=(step, *first.steps, *second.steps),
        is_dense=True,
    )


def by_monomials(question: Question) -> Finding | None:
    """If k = φ(xy) is PSD at 0, it is Σaₙ(xy)ⁿ with aₙ ≥ 0. By Pringsheim's theorem that series converges as
    far as φ is analytic on the positive axis. So Σcₙxⁿ has the squared norm Σcₙ²/aₙ."""
    axis, region = question.axis, region_of(question.domain)
    if not (axis and question.is_psd and axis.low <= 0 <= axis.high):
        return None
    function = normal(question.function, region)
    profile = dot_profile(normal(question.kernel, region), region) if is_polynomial(function) else None
    reach = range_of(X * X, region)
    if (
        profile is None
        or not is_analytic(
            to_tree(profile), Region({T: interval(0, reach.high, has_high=reach.has_high)})
        ).proved
    ):
        return None
    degree = max((dict(monomial).get(X.atoms[0], 0) for monomial in function.terms), default=0)
    if degree > _MAX_DEGREE:
        return None
    step = Step(
        "Power series",
        r"The kernel is $\sum_n a_n (xy)^n$ with $a_n \ge 0$. Its space holds the series $\sum_n c_n x^n$ "
        "for which this is finite, where $c_n$ must be 0 if $a_n$ is.",
        r"\Vert f \Vert^2 = \sum_n c_n^2 / a_n",
    )
    norm, function = arb(0), substituted(function, {"x1": variable(T)})
    for n in range(int(degree) + 1):
        c, a = (substituted(form, {T: ZERO}) for form in (function, profile))
        if sign_of(c) and not sign_of(a):
            reason = f"it has a term of degree {n}, which the kernel's power series lacks"
            return Finding("not_member", reason, steps=(step,))
        norm += ball_of(c) ** 2 / ball_of(a) if sign_of(c) else 0
        function, profile = (differentiated(form, T) * Fraction(1, n + 1) for form in (function, profile))
    reason = "the kernel's power series has each of its powers"
    return Finding("member", reason, float(norm), 1e-14 * float(norm), steps=(step,))
