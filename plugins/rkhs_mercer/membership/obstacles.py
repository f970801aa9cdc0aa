"""What every member inherits from the kernel: its zeros, its repeated sections, and its smoothness."""

from itertools import combinations

from flint import ctx

from rkhs_mercer.finding import Finding
from rkhs_mercer.membership.exact import (
    BITS,
    Point,
    Question,
    at,
    random_points,
    shown,
    special_points,
    value_at,
)
from rkhs_mercer.membership.regularity import described
from rkhs_studio.calculus.analyticity import is_analytic
from rkhs_studio.calculus.asymptotics.expand import answer
from rkhs_studio.calculus.asymptotics.scales import power_of_t
from rkhs_studio.calculus.asymptotics.series import Series
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.defined import cannot_jump, is_defined
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import ZERO
from rkhs_studio.calculus.normal import normal
from rkhs_studio.calculus.pieces import break_places, discontinuity_at, scanned, toward
from rkhs_studio.calculus.region import ANYWHERE, region_of
from rkhs_studio.calculus.zeros import exact_zero
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import value_of
from rkhs_studio.formula.tree import ONE, TWO, Node, Symbol, call, minus
from rkhs_studio.numerics.smoothness import discontinuity, zeros
from rkhs_studio.plugin.result import Step

_DERIVATIVES = 4


def _is_zero(constant: Node) -> bool:
    if abs(value_of(constant)) > 1e-6:  # Cheap, and only a failure to prove if wrong.
        return False
    return is_defined(constant, ANYWHERE).proved and is_identical(normal(constant), ZERO).proved


def _ends(question: Question) -> list[Point]:
    """The ends of an interval, or the corners of a box and a few more points on each side."""
    found = special_points(ONE, question.domain)
    for i, axis in enumerate(question.domain.axes if question.domain.dimension > 1 else ()):
        for end in [axis.start] * axis.has_start + [axis.stop] * axis.has_stop:
            found += [(*point[:i], end, *point[i + 1 :]) for point in random_points(question.domain, 3)]
    return found


def by_zeros(question: Question) -> Finding | None:
    """|f(x)| ≤ ‖f‖·√k(x,x)."""
    kernel, points = question.kernel, _ends(question)
    if axis := question.axis:
        diagonal = at(kernel, y=(Symbol("x1"),))
        places = [x for x in zeros(diagonal, *scanned(axis))[:20].tolist() if axis.low < x < axis.high]
        points += [(place,) for x in places if (place := exact_zero([diagonal], x))]
    with ctx.workprec(BITS):
        for point in points:
            if _is_zero(at(kernel, point, point)) and (value := value_at(question.function, point)) != 0:
                step = Step(
                    "A zero of the kernel",
                    f"At $x$ = {shown(point)} the right side is 0, and $f$ is {float(value):.6g}.",
                    r"|f(x)| \le \Vert f \Vert \sqrt{k(x,x)}",
                )
                return Finding(
                    "not_member", f"k(x,x) is 0 at x = {shown(point)}, and f is not", steps=(step,)
                )
    return None


def by_equal_sections(question: Question) -> Finding | None:
    """Two points with one section, a period apart or mirror images, get one value from every member."""
    kernel, function = question.kernel, question.function
    pairs = list(combinations(special_points(ONE, question.domain), 2))
    if axis := question.axis:
        ((x,), (other,)) = random_points(question.domain, 2)
        start = axis.start if axis.has_start else x
        distance = _squared_distance(kernel, (Symbol("x1"),), (start,))
        places = [exact_zero([distance], place) for place in zeros(distance, *scanned(axis))[:6].tolist()]
        moved = [(start, place) for place in places if place]
        moved += [(x, call("add", x, minus(place, start))) for _, place in moved] + [
            (z, call("neg", z)) for z in (x, other)
        ]
        pairs += [((a,), (b,)) for a, b in moved if axis.low < value_of(b) < axis.high]
    with ctx.workprec(BITS):
        for first, second in pairs:
            if _is_zero(_squared_distance(kernel, first, second)) and value_at(function, first) != value_at(
                function, second
            ):
                where = f"{shown(first)} and {shown(second)}"
                step = Step(
                    "Equal sections",
                    f"For $x$, $y$ = {where} the right side is 0, and the left is not.",
                    r"|f(x) - f(y)| \le \Vert f \Vert\,\Vert k_x - k_y \Vert",
                )
                return Finding(
                    "not_member", f"the kernel cannot tell {where} apart, and f differs there", steps=(step,)
                )
    return None


def _squared_distance(kernel: Node, x: Point, y: Point) -> Node:
    return minus(call("add", at(kernel, x, x), at(kernel, y, y)), call("mul", TWO, at(kernel, x, y)))


def by_smoothness(question: Question) -> Finding | None:
    """The members of a continuous kernel's space are continuous, and those of an analytic one analytic."""
    kernel, function, axis = question.kernel, question.function, question.axis
    region = region_of(question.domain)
    if not axis or is_analytic(function, region).proved:
        return None
    is_smooth = is_analytic(kernel, region).proved
    if not (is_smooth or (cannot_jump(kernel) and is_defined(kernel, region).proved)):
        return None
    quality = "analytic" if is_smooth else "continuous"
    step = Step("Smoothness", f"The kernel is {quality}, and so is every member of its space.")
    try:
        places = [(place, function, function) for place in break_places(function, axis)]
    except Intractable:
        places = []
    ends = [(axis.start, None, function)] * axis.has_start + [(axis.stop, function, None)] * axis.has_stop
    for place, left, right in [*places, *ends]:
        try:
            fault = (
                _roughness(function, left, right, place)
                if is_smooth
                else _break(function, left, right, place, 0)
            )
        except (Intractable, InputError):
            continue
        if fault:
            return Finding("not_member", f"{fault}, while the kernel is {quality}", steps=(step,))
    if (found := discontinuity(function, *scanned(axis))) and found.is_jump:
        reason = f"f jumps at x = {found.place:.6g}, while the kernel is continuous"
        return Finding("not_member", reason, unproved=("the jump",), steps=(step,))
    return None


def _break(function: Node, left: Node | None, right: Node | None, place: Node, order: int) -> str | None:
    fault = discontinuity_at(function, left, right, place, order)
    return described(fault, order) if fault else None


def _roughness(function: Node, left: Node | None, right: Node | None, place: Node) -> str | None:
    def has_odd_term(series: Series) -> bool:
        powers = [power_of_t(scale) for scale, _ in series.terms]
        if any(power is None or power.denominator != 1 for power in powers):
            return True
        raise Intractable

    for order in range(_DERIVATIVES):
        if fault := _break(function, left, right, place, order):
            return fault
    for tree, way in ((left, -1), (right, 1)):
        try:
            if tree is not None and answer(tree, toward(place, way), has_odd_term):
                return f"f has no power series at x = {shown((place,))}"
        except Intractable:
            continue
    return None
