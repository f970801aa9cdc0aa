"""The members of an entire kernel's space extend to entire functions, so none has a pole, however far off."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise

from flint import acb, arb

from rkhs_mercer.membership import Membership
from rkhs_mercer.norm.rules.exact import BITS, Question, complex_figure
from rkhs_mercer.norm.rules.regularity import Violation, outgrowth
from rkhs_studio.calculus import (
    ANYWHERE,
    SECOND,
    Answer,
    Approach,
    Conditions,
    FeasibleSet,
    Form,
    SingularPoint,
    Step,
    attempt,
    differentiated,
    is_analytic,
    is_entire,
    normal,
    on_diagonal,
    random_points,
    region_of,
    singular_points,
    spend,
    to_tree,
)
from rkhs_studio.formula import Node, balls, taylor, working_precision
from rkhs_studio.kernels import ComplexSingularity, IsolatedSingularity
from rkhs_studio.numerics import complex_value, nonzero_residue

#: So many Taylor coefficients show a trend.
TERMS = 160
#: An `inverse_order` below this is taken for 0: powers of n in the coefficients move it by less.
_GEOMETRIC = 0.1
_MAX_POWER = 12


def inverse_order(series: Sequence[arb]) -> tuple[float, float]:
    """An earlier and a later estimate of the a for which Taylor coefficients fall like 1/n!ᵃ. It is 0 for a
    finite radius of convergence, and infinite here where the coefficients end or are lost in rounding."""
    peaks: list[tuple[float, int]] = []
    for stop in (TERMS // 8, TERMS // 4, TERMS // 2, TERMS):
        logs = [(float(abs(series[n]).log()), n) for n in range(stop - 8, stop) if series[n] != 0]
        if not logs:
            return math.inf, math.inf
        # The peak above the block's own slope, so that the block's first term does not always win.
        slope = (logs[0][0] - peaks[-1][0]) / (logs[0][1] - peaks[-1][1]) if peaks else 0.0
        peaks.append(max(logs, key=lambda pair: pair[0] - slope * pair[1]))
    chords = [
        ((b - a) / (n - m), (math.lgamma(n + 1) - math.lgamma(m + 1)) / (n - m))
        for (a, m), (b, n) in pairwise(peaks)
    ]
    earlier, later = ((a - b) / (v - u) for (a, u), (b, v) in pairwise(chords))
    return earlier, later


def singularity_among(
    function: Node,
    form: Form,
    region: FeasibleSet,
    center: Node,
    points_of: Callable[[Form], list[SingularPoint]],
) -> Violation | None:
    """A point to which the form, or else its derivative, is proved not to continue along the ray."""
    for taken in (0, 1):
        for point in points_of(differentiated(form, "x1", region) if taken else form):
            power, logs = point.leading
            if point.coefficient != 0 and (logs or power < 0 or power % 1) and power < _MAX_POWER:
                root, order = point.root, max(math.floor(power) + 2, 0) + taken
                kind = "branch point" if logs or power % 1 or taken else "pole"
                check = ComplexSingularity(
                    function, to_tree(root.polynomial), root.place, center, order, Fraction(1)
                )
                return Violation(f"f has a {kind} at z = {complex_figure(root.place)}", check)
    return None


def singularity_by_residue(
    function: Node, form: Form, region: FeasibleSet, center: arb, radius: arb
) -> Violation | None:
    """A point within the radius around which the form, or else its derivative, has a nonzero integral."""
    for order in (0, 1):
        tree = to_tree(differentiated(form, "x1", region) if order else form)
        spend(0.1 * SECOND)
        with working_precision(BITS + 4 * TERMS):
            series = taylor(tree, "x1", center, TERMS)
        residue = nonzero_residue(tree, center, series) if series else None
        if residue and abs(residue.square - center) < radius:
            text = f"f has a singular point near z = {complex_figure(residue.square)}"
            return Violation(text, IsolatedSingularity(function, order, residue))
    return None


def _by_singularity(question: Question, form: Form, statement: Step) -> Membership | None:
    if is_entire(form):  # Saves time only.
        return None
    ((center,), *_) = random_points(question.domain, 3)
    function, region = question.function, region_of(question.domain)
    with working_precision(BITS):
        start = balls.ball(center)
        if not complex_value(to_tree(form), acb(start)).is_finite():
            return None
        points_of = partial(singular_points, center=start)
        fault = attempt(SECOND / 2, lambda: singularity_among(function, form, region, center, points_of))
        fault = fault or singularity_by_residue(function, form, region, start, arb.pos_inf())
    if fault is None:
        return None
    text = "Continue the formula of $f$ into the complex plane, from a point of the interval."
    step = Step("A singular point", text, "", [statement], [Answer(fault.text, True), question.has_values])
    return Membership("not_member", f"{fault.text}, while the kernel is entire", [step], [fault.check])


def _by_growth(question: Question, form: Form, statement: Step) -> Membership | None:
    """The kernel stays PSD on the whole line, so there too a member has f(x)² ≤ ‖f‖²·k(x,x)."""
    met, tree = Conditions([question.has_values]), to_tree(form)
    if not met.check(is_analytic(tree, ANYWHERE).saying("the formula of $f$ is analytic on the whole line")):
        return None
    diagonal = on_diagonal(normal(question.kernel, region_of(question.domain)), ANYWHERE)
    for way in (1, -1):
        if check := outgrowth(tree, diagonal, Approach(None, way)):
            text = r"On the whole line a member has $f(x)^2 \le \Vert f \Vert^2 k(x,x)$, and $f$ has not."
            reason = "on the whole line, its formula outgrows √k(x,x)"
            return Membership("not_member", reason, [Step("Growth", text, "", [statement], met)], [check])
    return None


def by_entire_kernel(question: Question) -> Membership | None:
    axis, function, region, met = question.axis, question.function, region_of(question.domain), Conditions()
    is_whole = Answer("$k$ is built from entire functions", is_entire(normal(question.kernel, region)))
    if not (axis and met.check(is_whole)):
        return None
    text = "If a kernel extends to an entire function, so does every member of its space."
    statement, form = Step("Entire functions", text, conditions=met), normal(function, region)
    membership = attempt(SECOND, lambda: _by_singularity(question, form, statement))
    if membership := membership or attempt(SECOND / 2, lambda: _by_growth(question, form, statement)):
        return membership
    if is_entire(form):  # Saves time only.
        return None
    with working_precision(200 + 4 * TERMS):
        series = taylor(function, "x1", balls.to_value(sum(axis.window()) / 2), TERMS)
    if series is None or max(inverse_order(series)) > _GEOMETRIC:
        return None
    text = f"The first {TERMS} Taylor coefficients of $f$ fall only geometrically."
    step = Step("Trend", text, "", [statement])
    reason = "its Taylor series seems to have a finite radius of convergence, while the kernel is entire"
    return Membership("likely_not_member", reason, [step])
