"""Exact points, and formulas at them in ball arithmetic."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, takewhile

import numpy as np
from flint import arb, ctx, fmpq, fmpq_mat

from rkhs_studio.arrays import Matrix
from rkhs_studio.caches import cached
from rkhs_studio.formula.domains import (
    Axis,
    Box,
    Domain,
    FiniteSet,
    Point,
    Round,
    Simplex,
    point_at,
    value_of,
)
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Value
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.text import point_text
from rkhs_studio.formula.tree import INFINITY, ONE, TWO, Node, Number, call, minus

PRECISIONS = (64, 256, 1024, 8192)
#: Shares of an axis at which to probe it: the middle, mirror images, and some that fit no pattern.
_SHARES = tuple(map(Fraction, ["1/2", "1/4", "3/4", "0.382", "0.9", "0.07", "0.618", "0.17", "0.81", "0.53"]))


def value_at(node: Node, x: Point, y: Point = ()) -> Value:
    """The value at flint's precision: exact if it is rational. A removable singularity takes its limit."""
    if has_bound(node):  # Saves time only.
        return _costly_value_at(node, x, y, ctx.prec)
    return _value(node, _coordinates("x", x) | _coordinates("y", y))


@cached(1024)
def _costly_value_at(node: Node, x: Point, y: Point, _bits: int) -> Value:
    return _value(node, _coordinates("x", x) | _coordinates("y", y))


def plain_value_at(node: Node, x: Point, y: Point) -> Value:
    """The same with no limit taken."""
    return balls.evaluate(node, _coordinates("x", x) | _coordinates("y", y))


def _coordinates(name: str, point: Point) -> dict[str, Value]:
    return {f"{name}{i}": balls.evaluate(part, {}) for i, part in enumerate(point, 1)}


def _value(node: Node, values: dict[str, Value]) -> Value:
    value = balls.evaluate(node, values)
    return value if balls.is_finite(value) else balls.ball(node, values)


def exact_gram(
    kernel: Node, points: Sequence[Point], is_symmetric: bool = False, columns: Sequence[Point] | None = None
) -> Iterator[list[Value]]:
    """The rows of the Gram matrix, by `value_at`. With `is_symmetric`, only one triangle is evaluated."""
    xs, ys = (
        [_coordinates(name, point) for point in some]
        for name, some in (("x", points), ("y", columns or points))
    )
    entry = cache(lambda i, j: _value(kernel, xs[i] | ys[j]))
    for i in range(len(xs)):
        yield [entry(j, i) if is_symmetric and j > i else entry(i, j) for j in range(len(ys))]


def rational_gram(kernel: Node, points: Sequence[Point]) -> fmpq_mat | None:
    """The Gram matrix, if each entry is rational."""
    rows = list(takewhile(lambda row: all(isinstance(k, fmpq) for k in row), exact_gram(kernel, points)))
    return fmpq_mat(rows) if len(rows) == len(points) else None


def quadratic_form(kernel: Node, points: Sequence[Point], coefficients: Sequence[Value]) -> Value:
    """cᵀKc. All of K is evaluated: it need not be symmetric."""
    pairs = list(zip(points, coefficients, strict=True))
    return sum((value_at(kernel, x, y) * a * b for x, a in pairs for y, b in pairs), fmpq(0))


def settled_sign(value: Callable[[], Value], precisions: Sequence[int] = PRECISIONS) -> int | None:
    """The sign of a number that is worked out at ever higher precision, or None if the last does not tell."""
    for bits in precisions:
        with working_precision(bits):
            if (sign := balls.sign(value())) is not None:
                return sign
    return None


def constant_sign(node: Node) -> int | None:
    """The sign of a constant, or None if balls do not tell."""
    return settled_sign(lambda: balls.evaluate(node, {}))


def precisions_for(node: Node) -> Sequence[int]:
    """The precisions that are worth trying for this formula."""
    return PRECISIONS[:2] if has_bound(node) else PRECISIONS


def misplaced(points: Sequence[Point], domain: Domain) -> str | None:
    """An objection, unless the points are in the domain and certainly distinct."""
    for point in points:
        if len(point) != domain.dimension or not _is_inside(point, domain):
            return f"the point {point_text(point)} is not in the domain"
    for x, y in combinations(points, 2):
        if not any(a != b and _differ(a, b) for a, b in zip(x, y, strict=True)):
            return f"the points {point_text(x)} and {point_text(y)} are not distinct"
    return None


def _differ(first: Node, second: Node) -> bool:
    if isinstance(first, Number) and isinstance(second, Number):
        return first != second
    return bool(constant_sign(minus(first, second)))


def _is_inside(point: Point, domain: Domain) -> bool:
    """Balls cannot show two numbers equal: where that is needed, they must agree in every bit tried."""
    if not all(map(_has_value, point)):
        return False
    if isinstance(domain, Box):
        return all(map(_is_on_axis, point, domain.axes))
    if isinstance(domain, FiniteSet):
        return point in domain.exact or any(not any(map(_differ, point, other)) for other in domain.exact)
    if isinstance(domain, Simplex):
        return -1 not in map(constant_sign, point) and not _differ(call("add", *point), ONE)
    assert isinstance(domain, Round)
    sign = constant_sign(minus(call("add", *(call("pow", part, TWO) for part in point)), ONE))
    return not sign if domain.is_sphere else sign == -1


def _has_value(node: Node) -> bool:
    with working_precision(PRECISIONS[-1]):
        return balls.is_finite(balls.evaluate(node, {}))


def _is_on_axis(place: Node, axis: Axis) -> bool:
    if axis.is_whole and not _may_be_whole(place):
        return False
    for end, gap, is_closed in (
        (axis.start, minus(place, axis.start), axis.has_start),
        (axis.stop, minus(axis.stop, place), axis.has_stop),
    ):
        if end not in (INFINITY, call("neg", INFINITY)):
            sign = 0 if place == end else constant_sign(gap)
            if sign == -1 or (sign != 1 and not is_closed):
                return False
    return True


def _may_be_whole(place: Node) -> bool:
    with working_precision(PRECISIONS[-1]):
        return bool(arb(balls.evaluate(place, {})).contains_integer())


@cached(64)
def probes(domain: Domain, count: int) -> list[Point]:
    """Up to so many distinct points of the domain, the same on every call. Corners come first."""
    if isinstance(domain, FiniteSet):
        return list(domain.exact[:: 1 + (len(domain.exact) - 1) // count])
    shares = [
        [_SHARES[(i * (1 + 2 * axis) + axis * (i > 2)) % len(_SHARES)] for axis in range(domain.dimension)]
        for i in range(len(_SHARES))
    ]
    points = [point_at(domain, row) for row in shares]
    if isinstance(domain, Box):
        points[:0] = [tuple(a.start for a in domain.axes), tuple(a.stop for a in domain.axes)]
    else:
        points.insert(2, tuple(call("neg", part) for part in points[1]))
    kept: list[Point] = []
    for point in points:
        if len(kept) < count and not misplaced([point], domain):
            kept += [point] if all(any(map(_differ, point, other)) for other in kept) else []
    return kept


def in_floats(points: Sequence[Point]) -> Matrix:
    return np.array([[value_of(part) for part in point] for point in points])
