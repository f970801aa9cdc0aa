"""Obstructions at points that no formula names, by the intermediate value theorem."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from flint import fmpq

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.calculus import (
    FORM_ONE,
    Answer,
    Conditions,
    FeasibleSet,
    Intractable,
    Step,
    all_of,
    factors,
    is_continuous,
    is_in_domain,
    normal,
    point_latex,
    region_of,
    term,
    to_tree,
)
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    Box,
    Call,
    Node,
    Number,
    Point,
    balls,
    call,
    latex,
    minus,
    number,
    tree_factors,
)
from rkhs_studio.kernels import SignChange
from rkhs_universality.check.continuous import is_continuous_kernel
from rkhs_universality.finding import Obstruction
from rkhs_universality.parametrization import Field, field
from rkhs_universality.parts import changes_of_variable, points_in
from rkhs_universality.subalgebra import defined_as

_BISECTIONS = 52
#: The tour keeps this share inside the box, so that its points as floats are in it.
_MARGIN = 1e-9
#: The points that show a crossing are rounded to the fewest of these digits that will do.
_DIGITS = (2, 5, 10, 17)


def crossing(kernel: Node, box: Box) -> Obstruction | None:
    """A zero of a factor g(x), or two points with one value of u in a kernel k(u(x), u(y))."""
    region, tour = region_of(box), _tour(box)
    for factor, cofactor in _factors_in_x(kernel, region):
        conditions = Conditions()
        if (
            conditions.check(is_continuous(factor, region).saying("$g$ is continuous"))
            and conditions.check(cofactor.saying("so is what it multiplies"))
            and (obstruction := _zero(factor, tour, box, conditions))
        ):
            return obstruction
    for _, inner in changes_of_variable(kernel):
        conditions = Conditions()
        if conditions.check(is_continuous(inner, region).saying("$u$ is continuous")) and (
            obstruction := _level_pair(inner, tour, box, conditions)
        ):
            return obstruction
    return None


def _tour(box: Box) -> Matrix:
    """Points along a path that never meets itself: the interval, or most of the way round the box."""
    low, high = np.array(box.window()).T
    corners = [low, high]
    if box.dimension > 1:
        is_first = np.arange(len(low)) == 0
        last = np.where(is_first, low, high)
        corners = [low, np.where(is_first, high, low), high, last, low + (last - low) / 64]
    tour = np.vstack([np.linspace(a, b, 257)[:-1] for a, b in pairwise(corners)] + [corners[-1]])
    return np.asarray(np.clip(tour, low + (high - low) * _MARGIN, high - (high - low) * _MARGIN))


def _along(function: Node, tour: Matrix) -> Vector:
    """A part of a kernel may overflow where the kernel does not. It then suggests nothing."""
    try:
        return field(function)(tour)
    except InputError:
        return np.zeros(len(tour))


def _exactly(point: Vector, digits: int = 17) -> Point:
    """So many digits after the point, or with 17 all. The order of numbers stays."""
    return tuple(number(value if digits == 17 else round(value, digits)) for value in point.tolist())


#: Points, each with the side of a level that it should be on.
_Sides = list[tuple[Vector, int]]


def _shown_sides(
    function: Node, name: str, height: float, sides: _Sides, box: Box, conditions: Conditions
) -> tuple[Node, list[Point]] | None:
    """A level near the height, and points near these at which the function is on the given sides of it."""
    for digits in _DIGITS:
        (level,), points = _exactly(np.array([height]), digits), [_exactly(at, digits) for at, _ in sides]
        answers = [
            _is_above(function, name, level, way, at, box) for at, (_, way) in zip(points, sides, strict=True)
        ]
        if all(answer.proved for answer in answers):
            conditions += answers
            return level, points
    return None


def _is_above(function: Node, name: str, level: Node, way: int, point: Point, box: Box) -> Answer:
    """Whether the point is in the box, and the function is above the level there, or with −1 below it."""
    places = {f"x{i + 1}": balls.evaluate(part, {}) for i, part in enumerate(point)}
    gap = balls.ball(minus(function, level), places)
    statement = f"${name}({point_latex(point)}) {'>' if way > 0 else '<'} {latex(level)}$"
    return all_of(statement, is_in_domain(point, box), Answer(statement, gap * way > 0))


def _factors_in_x(kernel: Node, region: FeasibleSet) -> Iterator[tuple[Node, Answer]]:
    """Factors in x alone, each with whether the rest is continuous: sinh(x)/x has no zero at 0."""
    parts = tree_factors(kernel)
    mixed = call("mul", *(part for part in parts if points_in(part) == "xy"))
    alone = (is_continuous(part, region) for part in parts if points_in(part) != "xy")
    cofactor = all_of("", is_continuous_kernel(mixed, region), *alone)
    for part in parts:
        match part:
            case Call("pow", (base, Number(value))) if value > 0:
                part = base
            case Call("abs", (inner,)):
                part = inner
        if points_in(part) == "x":
            yield part, cofactor
    try:
        _, monomial, sums = factors(normal(kernel, region) or FORM_ONE, completely=True)
        others = [term([factor]) for factor in monomial] + [part for part, _ in sums]
        cofactor = all_of("", *(is_continuous(to_tree(part), region) for part in others))
        forms = [term([(atom, 1)]) for atom, power in monomial if power > 0] + [part for part, _ in sums]
        yield from ((to_tree(part), cofactor) for part in forms if points_in(to_tree(part)) == "x")
    except Intractable:
        return


def _zero(factor: Node, tour: Matrix, box: Box, conditions: Conditions) -> Obstruction | None:
    values = _along(factor, tour)
    low, high = tour[values.argmin()], tour[values.argmax()]
    if not (shown := _shown_sides(factor, "g", 0.0, [(low, -1), (high, 1)], box, conditions)):
        return None
    text = (
        "The kernel has the factor $g(x)$, which changes sign. So $g$ has a zero, where the section is "
        "0, and with it every function of the RKHS."
    )
    return Obstruction(
        [_exactly(_where(field(factor), 0, low, high))],
        [fmpq(1)],
        "every function of the RKHS is 0 at a point where a factor of the kernel changes sign",
        Step("A zero", text, defined_as("g(x)", factor, region_of(box)), conditions=conditions),
        is_exact=False,
        checks=[SignChange(factor, box, *shown[1])],
    )


def _level_pair(inner: Node, tour: Matrix, box: Box, continuous: Conditions) -> Obstruction | None:
    """Two points of the tour, one on each side of a peak or a trough, at which the function agrees."""
    for way in (1, -1):
        values = way * _along(inner, tour)
        before, after = np.minimum.accumulate(values), np.minimum.accumulate(values[::-1])[::-1]
        top = int((values - np.maximum(before, after)).argmax())
        left, right = int(values[: top + 1].argmin()), top + int(values[top:].argmin())
        height = (values[top] + 3 * max(values[left], values[right])) / 4
        if not max(values[left], values[right]) < height < values[top]:  # Saves time only.
            continue
        sides = [(tour[left], -way), (tour[top], way), (tour[right], -way)]
        conditions = Conditions(continuous)
        if not (shown := _shown_sides(inner, "u", way * height, sides, box, conditions)):
            continue
        level, (first, peak, last) = shown
        i, j = np.flatnonzero(values[:top] < height)[-1], top + np.flatnonzero(values[top:] < height)[0]
        pair = (_where(field(inner), way * height, tour[a], tour[b]) for a, b in ((i, i + 1), (j - 1, j)))
        text = (
            "The kernel depends on $x$ only through $u(x)$, which crosses one level twice along a path. The "
            "sections at those two points are equal."
        )
        excess = call("mul", number(way), minus(inner, level))
        return Obstruction(
            list(map(_exactly, pair)),
            [fmpq(-1), fmpq(1)],
            "every function of the RKHS has equal values at two points that the kernel cannot tell apart",
            Step("Two points", text, defined_as("u(x)", inner, region_of(box)), conditions=conditions),
            is_exact=False,
            checks=[SignChange(excess, box, end, peak) for end in (first, last)],
        )
    return None


def _where(function: Field, level: float, first: Vector, second: Vector) -> Vector:
    """The point between two others at which the function crosses a level, by bisection."""
    is_below = function(first[None])[0] < level
    for _ in range(_BISECTIONS):
        middle = (first + second) / 2
        is_like_first = (function(middle[None])[0] < level) == is_below
        first, second = (middle, second) if is_like_first else (first, middle)
    return first
