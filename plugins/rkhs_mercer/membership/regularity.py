"""Whether f and its first derivatives are absolutely continuous, with the next one square-integrable.

Between its breakpoints a formula is analytic. So all is decided by its expansions on both sides of each.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rkhs_mercer.measure import inside
from rkhs_mercer.membership.exact import at, is_truth, scanned, shown
from rkhs_mercer.places import exact_zero
from rkhs_studio.calculus.asymptotics.expand import Approach, is_square_integrable, limit
from rkhs_studio.calculus.asymptotics.scales import sign_of
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.defined import is_continuous, is_defined
from rkhs_studio.calculus.form import Form
from rkhs_studio.calculus.normal import normal
from rkhs_studio.calculus.region import ANYWHERE, Region
from rkhs_studio.calculus.signs import is_nonzero
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.derivative import derivative
from rkhs_studio.formula.domains import Axis, value_of
from rkhs_studio.formula.tree import (
    Bound,
    Call,
    Node,
    Symbol,
    substitute,
    switches,
    variables,
    walk,
)
from rkhs_studio.numerics.smoothness import breakpoints

_MAX_BREAKS = 60


@dataclass(frozen=True)
class Piece:
    """A formula that equals f on an open interval."""

    axis: Axis
    tree: Node


def prime(order: int) -> str:
    return "f" + ("", "′", "″", "‴")[order] if order < 4 else f"derivative {order} of f"


@lru_cache(maxsize=64)
def nth_derivative(node: Node, order: int) -> Node:
    return derivative(nth_derivative(node, order - 1), "x1") if order else node


def is_analytic(node: Node, region: Region, but_for_folds: bool = False) -> bool:
    """True proves it. With `but_for_folds`, abs, min and max may be applied to analytic parts: the formula
    is then Lipschitz on compact sets."""
    if any(isinstance(part, Bound) for part in walk(node)) or not is_defined(node, region):
        return False
    for part in {part for part in walk(node) if isinstance(part, Call)}:
        if part.name in ("gcd", "lcm") or (part.name == "where" and not is_truth(part.args[0])):
            return False
        if part.name == "gamma" or (but_for_folds and part.name in ("abs", "min", "max")):
            continue
        args = {f"argument{i}": arg for i, arg in enumerate(part.args) if variables(arg)}
        bare = Call(
            part.name,
            tuple(Symbol(f"argument{i}") if variables(arg) else arg for i, arg in enumerate(part.args)),
        )
        if not all(is_nonzero(normal(substitute(switch, args), region), region) for switch in switches(bare)):
            return False
    return True


def break_places(function: Node, axis: Axis) -> list[Node]:
    """The exact breakpoints inside the interval. Raises `Intractable` if one has no simple form."""
    places = inside(np.array(breakpoints(function, *scanned(axis))), *scanned(axis))
    found = [exact_zero(switches(function), place) for place in places[: _MAX_BREAKS + 1].tolist()]
    if len(found) > _MAX_BREAKS or None in found:
        raise Intractable
    return [place for place in found if place]


@lru_cache(maxsize=16)
def pieces_of(function: Node, axis: Axis) -> list[Piece]:
    """Raises `Intractable` unless f is proved to be analytic on each piece."""
    pieces = []
    for start, stop in pairwise([axis.start, *break_places(function, axis), axis.stop]):
        part = Axis(start, stop, has_start=False, has_stop=False)
        region = Region({"x1": part})
        tree = function if is_analytic(function, region) else _unfolded(function, part)
        if not is_analytic(tree, region):
            raise Intractable
        pieces.append(Piece(part, tree))
    return pieces


def _unfolded(function: Node, part: Axis) -> Node:
    region = Region({"x1": part})
    if not is_defined(function, region):
        raise Intractable
    return to_tree(normal(function, region))


def toward(end: Node, way: int) -> Approach:
    """The approach to an end from above (way 1) or below (way −1)."""
    return Approach(None, -way) if math.isinf(value_of(end)) else Approach(normal(end), way)


def value_if_any(function: Node, place: Node) -> Form | None:
    """None where the formula is 0/0 or the like, and so takes its limit."""
    there = at(function, (place,))
    if is_defined(there, ANYWHERE):
        return normal(there)
    if math.isfinite(value_of(there)) and not is_continuous(function):
        raise Intractable
    return None


def jump(function: Node, left: Node | None, right: Node | None, place: Node, order: int) -> str | None:
    """What keeps a derivative from being continuous at a place, given the formulas on both sides."""
    if not order and is_continuous(function) and is_defined(at(function, (place,)), ANYWHERE):
        return None
    sides = [(tree, way) for tree, way in ((left, -1), (right, 1)) if tree is not None]
    limits = [limit(nth_derivative(tree, order), toward(place, way)) for tree, way in sides]
    finite = [value for value in limits if value is not None]
    if len(finite) < len(limits):
        return f"{prime(order)} is unbounded at x = {shown((place,))}"
    if not order and (value := value_if_any(function, place)) is not None:
        finite.append(value)
    if any(sign_of(value - finite[0]) for value in finite):
        return f"{prime(order)} jumps at x = {shown((place,))}"
    return None


def sobolev_fault(function: Node, axis: Axis, order: int, needs_decay: bool) -> str | None:
    """None proves that the derivatives below `order` are absolutely continuous and that the one of that order
    is in L²; with `needs_decay`, so is f. Otherwise, what is proved to fail. It may raise `Intractable`."""
    is_bounded = math.isfinite(axis.high - axis.low)
    if is_bounded and is_analytic(function, Region({"x1": Axis(axis.start, axis.stop)}), order == 1):
        return None
    pieces = pieces_of(function, axis)
    trees = [None, *(piece.tree for piece in pieces), None]
    places = [axis.start, *(piece.axis.stop for piece in pieces)]
    for k in range(order):
        for place, (left, right) in zip(places, pairwise(trees), strict=True):
            is_open_end = (left is None and not axis.has_start) or (right is None and not axis.has_stop)
            if not is_open_end and (fault := jump(function, left, right, place, k)):
                return fault
    for piece in pieces:
        for end, way in ((piece.axis.start, 1), (piece.axis.stop, -1)):
            approach = toward(end, way)
            for k in (0, order) if needs_decay and approach.place is None else (order,):
                if not is_square_integrable(nth_derivative(piece.tree, k), approach):
                    where = "infinity" if approach.place is None else f"x = {shown((end,))}"
                    return f"the integral of the square of {prime(k)} diverges at {where}"
    return None
