"""Kernels φ(xy) = Σaₙ(xy)ⁿ with aₙ ≥ 0, as those of Hardy, Bergman, Dirichlet and Fock are.

On an interval where that series converges, the members are the series Σcₙxⁿ that converge there, with cₙ = 0
wherever aₙ = 0, and with ‖f‖² = Σcₙ²/aₙ finite. Let aₙ be of the size of n^(β−1)/R²ⁿ. Then:

- A member is analytic in the open disc |z| < R. For β > 0, it is o((R − |z|)^(−β/2)) there.
- f is a member if it is analytic on the closed disc but at a few points ζ, beyond which it continues but for
  a slit, and where it is O(|z − ζ|^α) up to logarithms, with α > −β/2. For then cₙRⁿ is O(n^(−α−1)) up to
  logarithms, by the transfer theorem of Flajolet and Odlyzko.
- f is a member for β just if f′ is one for β + 2.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from flint import arb, fmpq

from rkhs_mercer.membership import Membership, Quantity
from rkhs_mercer.norm.rules.entire import singularity_among, singularity_by_residue
from rkhs_mercer.norm.rules.exact import BITS, Question, X, Y, complex_figure, typeset
from rkhs_mercer.norm.rules.regularity import Violation
from rkhs_mercer.norm.rules.taylor_sums import (
    Series,
    Weights,
    entire_sum,
    estimated_sum,
    extrapolated_sum,
    sum_in_disc,
)
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ONE,
    FORM_ZERO,
    SECOND,
    Answer,
    Conditions,
    FeasibleSet,
    Form,
    Intractable,
    SingularPoint,
    Step,
    T,
    attempt,
    ball_of,
    coefficients_in,
    differentiated,
    dot_profile,
    exponent_of,
    in_lowest_terms,
    interval,
    is_analytic,
    is_entire,
    is_in_domain,
    is_polynomial,
    is_positive,
    normal,
    power,
    range_of,
    region_of,
    shown,
    sign_of,
    singular_points,
    substituted,
    term,
    to_tree,
)
from rkhs_studio.formula import (
    ZERO,
    Axis,
    Box,
    Symbol,
    Value,
    balls,
    number,
    substitute,
    taylor,
    working_precision,
)
from rkhs_studio.kernels import ComplexSingularity, MissingPower

_MAX_DEGREE = 30
_NAMES = {Fraction(0): "Dirichlet space", Fraction(1): "Hardy space", Fraction(2): "Bergman space"}


def _products(question: Question) -> FeasibleSet:
    """Where x1 lies if it is 0 or a product xy, or is between those."""
    reach = range_of(X * Y, region_of(question.domain))
    return FeasibleSet(
        {"x1": interval(min(reach.low, 0), reach.high, reach.has_low or reach.low >= 0, reach.has_high)}
    )


def profile_of(question: Question) -> Form | None:
    """φ, in the variable x1."""
    region = region_of(question.domain)
    profile = dot_profile(normal(question.kernel, region), region) if question.axis else None
    return None if profile is None else substituted(profile, {T: X}, _products(question))


def by_power_series(question: Question) -> Membership | None:
    if (profile := profile_of(question)) is None:
        return None
    function = in_lowest_terms(normal(question.function, region_of(question.domain)))
    if is_polynomial(function) and (membership := _for_polynomial(question, profile, function)):
        return membership
    with working_precision(BITS):
        weights = weights_of(profile)
        return for_analytic(question, weights, Series.of(function)) if weights else None


def _statement(profile: Form, why: str, met: Conditions, name: str = "Power series") -> Step:
    written = shown(substitute(to_tree(profile), {"x1": Symbol(T)}), ANYWHERE)
    text = (
        rf"The kernel is $\varphi(xy)$, with $\varphi(t) = {written}$. {why} Its space holds the series "
        r"$\sum_n c_n x^n$ for which this is finite, where $c_n$ must be 0 "
        "if $a_n$ is."
    )
    return Step(name, text, r"\Vert f \Vert^2 = \sum_n c_n^2 / a_n", conditions=met)


def missing_power(question: Question, n: int, statement: Step) -> Membership:
    reason = f"it has a term of degree {n}, which the kernel's power series lacks"
    gap = Step("A missing power", rf"Here $a_{{{n}}} = 0$ and $c_{{{n}}} \ne 0$.", "", [statement])
    return Membership("not_member", reason, [gap], [MissingPower(question.kernel, question.function, n)])


def _for_polynomial(question: Question, profile: Form, function: Form) -> Membership | None:
    """For any φ. If k is PSD at 0, then aₙ ≥ 0. By Pringsheim's theorem the series converges as far as φ is
    analytic on the positive axis."""
    axis, met = question.domain.axes[0], Conditions()
    near_zero = is_in_domain((number(0),), Box((Axis(axis.start, axis.stop),)))
    if not (met.check(question.is_psd) and met.check(near_zero.saying("the interval reaches 0"))):
        return None
    is_smooth = is_analytic(to_tree(profile), _products(question))
    if not met.check(is_smooth.saying(r"$\varphi$ is analytic at 0 and at every product $xy$")):
        return None
    if (degree := len(coefficients_in(function, "x1")) - 1) > _MAX_DEGREE:
        return None
    step = _statement(profile, r"By Pringsheim's theorem it is $\sum_n a_n (xy)^n$ with $a_n \ge 0$.", met)
    with working_precision(BITS):
        shares, weights = _exact_coefficients(function, degree), _coefficients(profile, degree)
        used = [n for n, share in enumerate(shares) if balls.sign(share) != 0]
        if missing := [n for n in used if balls.sign(weights[n]) == 0]:
            return missing_power(question, missing[0], step)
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
        form = differentiated(form, "x1") * Fraction(1, n) if n else form
        value = substituted(form, {"x1": FORM_ZERO})
        coefficients.append(balls.evaluate(to_tree(value), {}) if sign_of(value) else fmpq(0))
    return coefficients


def _coefficients(profile: Form, degree: int) -> list[Value]:
    """Exact ones, or balls where the derivatives grow too long, as those of a quotient do."""
    exact = attempt(0.2 * SECOND, lambda: _exact_coefficients(profile, degree))
    if (series := exact or taylor(to_tree(profile), "x1", 0, degree + 1)) is None:
        raise Intractable
    return series


@dataclass(frozen=True)
class _Term:
    """weight·t^shift times (1 − rate·t)^(−β), or −log(1 − rate·t) for β = 0, or exp(rate·t) without a β."""

    weight: Form
    shift: int
    rate: Form
    beta: Fraction | None


def _term(part: Form) -> _Term | None:
    monomial, value = part.ordered[0]
    moving = tuple(factor for factor in monomial if factor[0].variables)
    weight, shift = term([f for f in monomial if f not in moving], value), dict(moving).get(X.atoms[0], 0)
    others = [factor for factor in moving if factor[0].args]
    if all(one.name == "exp" for one, _ in others):
        line = coefficients_in(exponent_of(moving), "x1")
        return _Term(weight, int(shift), line[1], None) if len(line) == 2 and shift >= 0 else None
    (one, exponent), *more = others
    if more or len(line := coefficients_in(one.args[0], "x1")) != 2:
        return None
    rate = -line[1] * power(line[0], -1, ANYWHERE)
    if one.name == "log" and exponent == 1:
        return _Term(-weight, int(shift), rate, Fraction(0))
    if one.name == "base" and exponent < 0:
        return _Term(weight * power(line[0], exponent, ANYWHERE), int(shift), rate, -Fraction(exponent))
    return None


def weights_of(profile: Form) -> Weights | None:
    """If φ is a polynomial plus terms whose late coefficients are all positive. The strongest counts."""
    lows = profile.where(lambda monomial: all(not (part.variables and part.args) for part, _ in monomial))
    terms = [one for part in (profile - lows).summands() if (one := _term(part))]
    if not terms or len(terms) < len((profile - lows).terms):
        return None
    if not all(sign_of(one.weight) > 0 and sign_of(one.rate) > 0 for one in terms):
        return None
    strongest = terms[0]
    for one in terms:
        ranks = [(other.beta is not None, 0, other.beta or 0, other.shift) for other in (one, strongest)]
        if (ranks[0][0], sign_of(one.rate - strongest.rate), *ranks[0][2:]) > ranks[1]:
            strongest = one
    degrees = [int(dict(monomial).get(X.atoms[0], 0)) for monomial in profile.terms]
    if max(map(abs, degrees)) > _MAX_DEGREE:
        return None
    series, one = Series.of(profile), strongest
    return Weights(series, max(*degrees, 0) + 1, one.weight, one.shift, one.rate, one.beta)


def for_analytic(question: Question, weights: Weights, series: Series) -> Membership | None:
    axis, met = question.domain.axes[0], Conditions([question.has_values])
    hull = replace(axis, start=ZERO, has_start=True) if axis.low >= 0 else axis
    hull = replace(hull, stop=ZERO, has_stop=True) if axis.high <= 0 else hull
    is_inside = is_positive(FORM_ONE - X * X * weights.rate, FeasibleSet({"x1": axis}))
    if weights.beta is not None and not met.check(
        is_inside.saying("the interval lies in the open disc $|z| < R$")
    ):
        return None
    region = FeasibleSet({"x1": hull})
    is_smooth = Answer("", is_entire(series.cleared) or is_analytic(to_tree(series.cleared), region).proved)
    if not met.check(is_smooth.saying("$f$ is analytic on the interval, and from there to 0")):
        return None
    pairs = list(
        zip(
            weights.series.coefficients(weights.regular_from),
            series.coefficients(weights.regular_from),
            strict=True,
        )
    )
    if not all(a > 0 or a == 0 for a, _ in pairs):
        return None
    statement = _analytic_statement(weights, met)
    if missing := [n for n, (a, c) in enumerate(pairs) if a == 0 and balls.sign(c) != 0]:
        return missing_power(question, missing[0], statement) if pairs[missing[0]][1] != 0 else None
    if weights.beta is not None:
        membership = _in_disc(question, weights, series, region, statement)
        return membership and replace(membership, is_dense=all(a > 0 for a, _ in pairs))
    if (norm := entire_sum(weights, series)) is None:
        return None
    text = (
        r"$f$ is entire, with $|f(z)| \le A e^{B|z| + C|z|^2}$ and $2C < s$. By Cauchy's estimate on "
        r"$|z|^2 = n/s$, the terms of the sum are below a geometric series."
    )
    step = Step("Growth", text, "", [statement])
    return Membership(
        "member", "it is entire, and grows slowly enough", [step], norm=_sum(norm, weights, series)
    )


def _sum(enclosure: arb | None, weights: Weights, series: Series) -> Quantity | None:
    return (None if enclosure is None else Quantity.enclosed(enclosure)) or estimated_sum(weights, series)


def _analytic_statement(weights: Weights, met: Conditions) -> Step:
    start = r"It is $\sum_n a_n (xy)^n$, with $a_n \ge 0$, and for large $n$"
    if weights.beta is None:
        why = f"{start} $a_n$ is at least a multiple of $s^n / n!$, with $s = {typeset(weights.rate)}$."
        return _statement(weights.series.form, why, met, "Fock space")
    radius = typeset(power(weights.rate, Fraction(-1, 2), ANYWHERE))
    size = rf"$n^{{{weights.beta - 1}}} / R^{{2n}}$"
    why = f"{start} $a_n$ is of the size of {size}, with $R = {radius}$."
    return _statement(weights.series.form, why, met, _NAMES.get(weights.beta, "Power series"))


def _on_side(weights: Weights, side: int, form: Form) -> list[SingularPoint]:
    """The singular points inside the circle |z| = R for side −1, on it for side 0, and outside for side 1."""
    square = power(weights.rate, -1, ANYWHERE)
    return [point for point in singular_points(form, arb(0)) if point.root.side_of_circle(square) == side]


def _in_disc(
    question: Question, weights: Weights, series: Series, region: FeasibleSet, statement: Step
) -> Membership | None:
    def by_residue() -> Membership | None:
        radius = 1 / ball_of(weights.rate).sqrt()
        fault = singularity_by_residue(question.function, series.form, region, arb(0), radius)
        return _singular_inside(fault, statement) if fault else None

    sides = attempt(SECOND, lambda: [_on_side(weights, side, series.cleared) for side in (-1, 0)])
    if sides is None or not any(sides):
        if (norm := sum_in_disc(weights, series)) is None and sides is None:
            return by_residue()
        text = r"$f$ is analytic on the closed disc $|z| \le R$, so the terms of the sum fall geometrically."
        step, reason = (
            Step("Cauchy's estimate", text, "", [statement]),
            "it is analytic on the kernel's closed disc",
        )
        return Membership("member", reason, [step], norm=_sum(norm, weights, series))
    inside = partial(_on_side, weights, -1)
    if fault := singularity_among(question.function, series.cleared, region, ZERO, inside):
        return _singular_inside(fault, statement)
    membership = _by_circle(question, weights, series, region, statement)
    return by_residue() if sides[0] and (membership is None or membership.code == "member") else membership


def _singular_inside(fault: Violation, statement: Step) -> Membership:
    text = "A member is analytic in the open disc."
    step = Step("A singular point", text, "", [statement], [Answer(fault.text, True)])
    return Membership("not_member", f"{fault.text}, inside the kernel's disc", [step], [fault.check])


def _by_circle(
    question: Question, weights: Weights, series: Series, region: FeasibleSet, statement: Step
) -> Membership | None:
    """What the singular points on the circle say. For β = 0 a bounded f may be no member, and f′ tells."""
    beta = weights.beta or Fraction(0)
    name, least = ("f", -beta / 2) if beta else ("f'", Fraction(-1))
    subject = series.cleared if beta else in_lowest_terms(differentiated(series.cleared, "x1", region))
    strong = [point for point in _on_side(weights, 0, subject) if point.leading.power <= least]
    if point := next((point for point in strong if point.coefficient != 0), None):
        root, where = point.root, complex_figure(point.root.place)
        text = (
            rf"A member has ${name} = o((R - |z|)^{{{least}}})$. On the radius to $\zeta$ = {where}, "
            rf"$|{name}|$ is at least a multiple of $|z - \zeta|^{{{point.leading.power}}}$."
        )
        check = ComplexSingularity(
            question.function, to_tree(root.polynomial), root.place, ZERO, int(not beta), -least
        )
        reason = f"its singularity at z = {where}, on the edge of the kernel's disc, is too strong"
        return Membership("not_member", reason, [Step("Growth", text, "", [statement])], [check])
    if strong:
        return None
    text = (
        rf"$f$ is analytic in the open disc. At each singular point $\zeta$ of the circle, ${name}$ is "
        rf"$O(|z - \zeta|^\alpha)$ up to logarithms, with $\alpha > {least}$. By the transfer theorem, the "
        "sum is finite. Its value is extrapolated from smoothed partial sums."
    )
    reason = "it is analytic in the kernel's disc, and mild enough on its edge"
    norm = extrapolated_sum(
        weights, beta, series, *(_on_side(weights, side, series.cleared) for side in (0, 1))
    )
    return Membership("member", reason, [Step("Singularities", text, "", [statement])], norm=norm)
