"""What every member inherits from the kernel: its zeros, its repeated sections, and its smoothness."""

from itertools import combinations

from flint import fmpq

from rkhs_mercer.membership import Membership
from rkhs_mercer.norm.rules.exact import Question, is_nonzero_at, random_points, special_points, written
from rkhs_mercer.norm.rules.regularity import Violation, scanned_inside, violation_at
from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ZERO,
    Answer,
    Conditions,
    Intractable,
    Scale,
    Series,
    Step,
    at_points,
    ball_of,
    break_places,
    discontinuity_at,
    exact_zero,
    from_expansion,
    is_analytic,
    is_continuous,
    is_defined,
    is_identical,
    is_in_domain,
    normal,
    parts_of,
    point_latex,
    region_of,
    scanned,
    simplified,
    toward,
    unknown,
)
from rkhs_studio.errors import InputError
from rkhs_studio.formula import ONE, TWO, Axis, Node, Point, Symbol, call, minus, value_of
from rkhs_studio.kernels import NoTaylorSeries, NullCombination, precisions_for, settled_sign, value_at
from rkhs_studio.numerics import discontinuity, zeros

_DERIVATIVES = 4
#: A float above this is not worth an exact test for 0.
_PLAINLY_NONZERO = 1e-6


def _vanishes(constant: Node, statement: str) -> Answer:
    if abs(value_of(constant)) > _PLAINLY_NONZERO:  # Saves time only.
        return unknown(statement)
    is_zero = is_defined(constant, ANYWHERE).proved and is_identical(normal(constant), FORM_ZERO).proved
    return Answer(statement, is_zero)


def _ends(question: Question) -> list[Point]:
    """The ends of an interval, or the corners of a box and a few more points on each side."""
    candidates = special_points(ONE, question.domain)
    for i, axis in enumerate(question.domain.axes if question.domain.dimension > 1 else ()):
        for end in axis.closed_ends:
            candidates += [(*point[:i], end, *point[i + 1 :]) for point in random_points(question.domain, 3)]
    return candidates


def by_zeros(question: Question) -> Membership | None:
    """|f(x)| ≤ ‖f‖·√k(x,x)."""
    kernel, points = question.kernel, _ends(question)
    if axis := question.axis:
        diagonal = at_points(kernel, y=(Symbol("x1"),))
        places = zeros(diagonal, *scanned(axis))[:20].tolist()
        points += [(place,) for x in places if (place := exact_zero([diagonal], x))]
    for point in points:
        z, met = point_latex(point), Conditions()
        if (
            met.check(_vanishes(at_points(kernel, point, point), f"$k({z}, {z}) = 0$"))
            and met.check(is_nonzero_at(question.function, point))
            and met.check(is_in_domain(point, question.domain))
        ):
            step = Step(
                "A zero of the kernel",
                "By the Cauchy–Schwarz inequality, a member vanishes wherever $k(x,x)$ does.",
                r"|f(x)| \le \Vert f \Vert \sqrt{k(x,x)}",
                conditions=met,
            )
            check = NullCombination(kernel, question.function, question.domain, [point])
            reason = f"k(x,x) is 0 at x = {written(point)}, and f is not"
            return Membership("not_member", reason, [step], [check])
    return None


def by_equal_sections(question: Question) -> Membership | None:
    """Two points with one section, a period apart or mirror images, get one value from every member."""
    kernel, function = question.kernel, question.function
    pairs = list(combinations(special_points(ONE, question.domain), 2))
    if axis := question.axis:
        ((one,), (other,)) = random_points(question.domain, 2)
        start = axis.start if axis.has_start else one
        distance = _squared_distance(kernel, (Symbol("x1"),), (start,))
        places = [exact_zero([distance], place) for place in zeros(distance, *scanned(axis))[:6].tolist()]
        moved = [(start, place) for place in places if place]
        moved += [(one, call("add", one, minus(place, start))) for _, place in moved]
        moved += [(z, call("neg", z)) for z in (one, other)]
        pairs += [(simplified((a,)), simplified((b,))) for a, b in moved]
    for x, y in pairs:
        met, where = Conditions(), f"$x = {point_latex(x)}$ and $y = {point_latex(y)}$"
        if (
            met.check(_vanishes(_squared_distance(kernel, x, y), "$k(x,x) - 2k(x,y) + k(y,y) = 0$"))
            and met.check(_differs(function, x, y))
            and all(met.check(is_in_domain(point, question.domain)) for point in (x, y))
        ):
            step = Step(
                "Equal sections",
                f"A member has one value at points with equal sections. Let {where}.",
                r"|f(x) - f(y)|^2 \le \Vert f \Vert^2 \left(k(x,x) - 2k(x,y) + k(y,y)\right)",
                conditions=met,
            )
            check = NullCombination(kernel, function, question.domain, [x, y], [fmpq(1), fmpq(-1)])
            reason = f"the kernel cannot tell {written(x)} and {written(y)} apart, and f differs there"
            return Membership("not_member", reason, [step], [check])
    return None


def _differs(function: Node, x: Point, y: Point) -> Answer:
    sign = settled_sign(lambda: value_at(function, x) - value_at(function, y), precisions_for(function)[:3])
    return Answer(r"$f(x) \ne f(y)$", bool(sign))


def _squared_distance(kernel: Node, x: Point, y: Point) -> Node:
    diagonal = call("add", at_points(kernel, x, x), at_points(kernel, y, y))
    return minus(diagonal, call("mul", TWO, at_points(kernel, x, y)))


def by_smoothness(question: Question) -> Membership | None:
    """The members of a continuous kernel's space are continuous, and those of an analytic one analytic."""
    kernel, function, axis = question.kernel, question.function, question.axis
    region = region_of(question.domain)
    if not axis:
        return None
    if is_analytic(function, region).proved:  # Saves time only.
        return None
    met = Conditions()
    is_smooth = met.check(is_analytic(kernel, region).saying("$k$ is analytic"))
    if not (is_smooth or met.check(is_continuous(kernel, region).saying("$k$ is continuous"))):
        return None
    quality = "analytic" if is_smooth else "continuous"
    statement = Step("Smoothness", f"If a kernel is {quality}, so is every member of its space.", "", (), met)
    try:
        places = [(place, function, function) for place in break_places(function, axis)]
    except Intractable:
        places = []
    ends = ([(axis.start, None, function)] if axis.has_start else []) + (
        [(axis.stop, function, None)] if axis.has_stop else []
    )
    for place, left, right in [*places, *ends]:
        try:
            fault = (_roughness if is_smooth else _break)(function, axis, left, right, place)
        except (Intractable, InputError):
            continue
        if fault:
            text = "Expand $f$ exactly beside the point."
            step = Step("A singular point", text, "", [statement], [Answer(fault.text, proved=True)])
            reason = f"{fault.text}, while the kernel is {quality}"
            return Membership("not_member", reason, [step], [fault.check])
    if (jump := discontinuity(function, *scanned_inside(axis))) and jump.is_jump:
        step = Step("A jump", "The values of $f$ were scanned.", "", [statement], [unknown("the jump")])
        reason = f"f jumps at x = {jump.place:.6g}, while the kernel is continuous"
        return Membership("not_member", reason, [step])
    return None


def _break(
    function: Node, axis: Axis, left: Node | None, right: Node | None, place: Node, order: int = 0
) -> Violation | None:
    fault = discontinuity_at(function, left, right, place, order)
    return violation_at(fault, function, axis, order) if fault else None


def _is_no_whole_power(scale: Scale) -> bool:
    """Whether that is proved of an order of growth. An exponent may be a whole number in disguise."""
    return any(
        powers != (0, 1, 0, 0) or not ball_of(exponent).contains_integer()
        for powers, exponent in parts_of(scale)
    )


def _roughness(
    function: Node, axis: Axis, left: Node | None, right: Node | None, place: Node
) -> Violation | None:
    def has_odd_term(series: Series) -> bool:
        if any(_is_no_whole_power(scale) for scale, _ in series.terms):
            return True
        raise Intractable

    for order in range(_DERIVATIVES):
        if fault := _break(function, axis, left, right, place, order):
            return fault
    for tree, way in ((left, -1), (right, 1)):
        try:
            if tree is not None and from_expansion(tree, toward(place, way), has_odd_term):
                text = f"f has no power series at x = {written((place,))}"
                return Violation(text, NoTaylorSeries(function, place))
        except Intractable:
            continue
    return None
