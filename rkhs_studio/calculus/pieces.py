"""A formula in x1, cut at its breakpoints into analytic pieces. Their expansions show how they meet."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from rkhs_studio.caches import cached
from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.form import Form
from rkhs_studio.calculus.algebra.normal import normal
from rkhs_studio.calculus.algebra.region import ANYWHERE, FeasibleSet
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.analyticity import is_analytic
from rkhs_studio.calculus.asymptotics.expand import Approach, limit
from rkhs_studio.calculus.asymptotics.scales import sign_of
from rkhs_studio.calculus.budget import Intractable, Undefined, metered
from rkhs_studio.calculus.zeros import exact_zero
from rkhs_studio.formula.differentiation import derivative
from rkhs_studio.formula.domains import Axis, value_of
from rkhs_studio.formula.tree import Node, substitute, switches
from rkhs_studio.numerics.smoothness import breakpoints

_MAX_BREAKS = 60
#: How far from 0, or from the nearer end, an axis is searched for breakpoints.
_REACH = 1e3


@dataclass(frozen=True)
class Piece:
    """An analytic formula that equals f on an open interval."""

    axis: Axis
    tree: Node


@dataclass(frozen=True)
class Discontinuity:
    """A place at which a function is proved to jump or, without `is_jump`, to be unbounded."""

    place: Node
    is_jump: bool


@cached(64)
def nth_derivative(node: Node, order: int) -> Node:
    """The derivative of this order by x1."""
    return derivative(nth_derivative(node, order - 1), "x1") if order else node


def scanned(axis: Axis) -> tuple[float, float]:
    """The ends of the part of an axis that is searched for breakpoints."""
    return max(axis.low, min(axis.high, 0) - _REACH), min(axis.high, max(axis.low, 0) + _REACH)


def break_places(function: Node, axis: Axis) -> list[Node]:
    """Exact breakpoints, proved to lie inside the interval and in rising order. Floats suggest them, so
    there may be others. Raises `Intractable` if they are too many."""
    suggested = breakpoints(function, *scanned(axis))
    if len(suggested) > _MAX_BREAKS:
        raise Intractable
    places: list[Node] = []
    for place in filter(None, (exact_zero(switches(function), rough) for rough in suggested)):
        if _is_before(places[-1] if places else axis.start, place) and _is_before(place, axis.stop):
            places.append(place)
    return places


def _is_before(first: Node, second: Node) -> bool:
    return math.isinf(value_of(first) - value_of(second)) or sign_of(normal(second) - normal(first)) > 0


@metered(16)
def pieces_of(function: Node, axis: Axis) -> list[Piece]:
    """Raises `Intractable` unless f is proved to be analytic on each piece."""
    pieces = []
    for start, stop in pairwise([axis.start, *break_places(function, axis), axis.stop]):
        part = Axis(start, stop, has_start=False, has_stop=False)
        region, tree = FeasibleSet({"x1": part}), function
        if not is_analytic(tree, region).proved:
            tree = to_tree(normal(function, region))
            if not (is_defined(function, region).proved and is_analytic(tree, region).proved):
                raise Intractable
        pieces.append(Piece(part, tree))
    return pieces


def toward(end: Node, way: int) -> Approach:
    """The approach to an end from above (way 1) or below (way −1)."""
    return Approach(None, -way) if math.isinf(value_of(end)) else Approach(normal(end), way)


def first_discontinuity(function: Node, axis: Axis, order: int = 0) -> Discontinuity | None:
    """None proves that the derivative of this order is continuous on the interval, if the lower ones are.

    Raises `Intractable` where that can be neither proved nor refuted.
    """
    return next(discontinuities(function, axis, order), None)


def discontinuities(function: Node, axis: Axis, order: int = 0) -> Iterator[Discontinuity]:
    pieces = pieces_of(function, axis)
    trees = [None, *(piece.tree for piece in pieces), None]
    places = [axis.start, *(piece.axis.stop for piece in pieces)]
    for place, (left, right) in zip(places, pairwise(trees), strict=True):
        is_open_end = (left is None and not axis.has_start) or (right is None and not axis.has_stop)
        if not is_open_end and (fault := discontinuity_at(function, left, right, place, order)):
            yield fault


def discontinuity_at(
    function: Node, left: Node | None, right: Node | None, place: Node, order: int
) -> Discontinuity | None:
    """What keeps a derivative from being continuous at a place, given the formulas on both sides."""
    sides = [(tree, way) for tree, way in ((left, -1), (right, 1)) if tree is not None]
    value = None if order else _value_if_any(function, place)
    if value is not None and cannot_jump(function):  # Saves time only.
        return None
    limits = [limit(nth_derivative(tree, order), toward(place, way)) for tree, way in sides]
    finite = [one for one in limits if one is not None]
    if len(finite) < len(limits):
        return Discontinuity(place, is_jump=False)
    if any(sign_of(one - finite[0]) for one in (*finite, *([] if value is None else [value]))):
        return Discontinuity(place, is_jump=True)
    return None


def _value_if_any(function: Node, place: Node) -> Form | None:
    """None where the formula is 0/0 or the like, and so takes its limit."""
    there = substitute(function, {"x1": place})
    if is_defined(there, ANYWHERE).proved:
        return normal(there)
    if not (cannot_jump(function) or _has_no_value(there)):
        raise Intractable
    return None


def _has_no_value(constant: Node) -> bool:
    """Floats alone do not show it, since they may round a root's argument below 0."""
    try:
        normal(constant)
    except Undefined:  # This may come from a branch that is not taken.
        return not math.isfinite(value_of(constant))
    return False
