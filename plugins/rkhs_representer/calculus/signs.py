"""The signs that a formula can take, and whether it is defined, continuous or analytic."""

import math
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction

from rkhs_representer.calculus.rational import as_ratio
from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, budget, metered
from rkhs_studio.calculus.defined import cannot_jump, is_defined
from rkhs_studio.calculus.normal import normal
from rkhs_studio.calculus.region import Region, interval
from rkhs_studio.calculus.signs import ANY, Signs
from rkhs_studio.calculus.signs import signs as signs_of_form
from rkhs_studio.errors import InputError
from rkhs_studio.formula import balls
from rkhs_studio.formula.derivative import derivative
from rkhs_studio.formula.intervals import Span, bounds
from rkhs_studio.formula.tree import (
    COMPARISONS,
    Call,
    Node,
    Number,
    Symbol,
    call,
    minus,
    variables,
    walk,
)

ZERO_SIGN = frozenset({0})
POSITIVE, NONNEGATIVE, NONPOSITIVE = frozenset({1}), frozenset({0, 1}), frozenset({-1, 0})

_SECONDS = 0.5
#: An argument that is too large, too slow or too deep proves nothing.
_GIVING_UP = (Intractable, OutOfBudget, RecursionError)
_MAX_PARTS = 600


@dataclass(frozen=True)
class Range:
    """Where every variable runs: over the line, over [0, ∞), or with `is_open` over (0, ∞)."""

    is_half: bool
    is_open: bool = False

    @property
    def span(self) -> Span:
        return Span(Fraction(0) if self.is_half else -math.inf, math.inf)

    @property
    def interior(self) -> "Range":
        return Range(self.is_half, self.is_half)

    def bounds(self, node: Node) -> Span:
        return bounds(node, dict.fromkeys(variables(node), self.span))


LINE, HALF_LINE = Range(is_half=False), Range(is_half=True)


class Level(IntEnum):
    DEFINED = 0
    CONTINUOUS = 1
    ANALYTIC = 2


def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def plus(left: Signs, right: Signs) -> Signs:
    if -1 in times(left, right):
        return ANY
    return frozenset(a or b for a in left for b in right)


def negated(found: Signs) -> Signs:
    return frozenset(-sign for sign in found)


@metered(4096)
def signs(node: Node, where: Range) -> Signs:
    """The signs that are not ruled out, wherever the formula has a value."""
    low, high = where.bounds(node)
    found = frozenset([-1] * (low < 0) + [0] * (low <= 0 <= high) + [1] * (high > 0))
    if len(found) > 1 and isinstance(node, Call) and node.name == "where":
        found &= signs(node.args[1], where) | signs(node.args[2], where)
    if len(found) < 2:
        return found
    region = _region(variables(node), where)
    try:
        with budget(_SECONDS * SECOND):
            return found & signs_of_form(normal(node, region), region)
    except _GIVING_UP:
        return found


@metered(64)
def _region(names: frozenset[str], where: Range) -> Region:
    return Region(dict.fromkeys(names, interval(*where.span, has_low=not where.is_open)))


def slope(node: Node, name: str) -> Node | None:
    """The derivative, unless there is no rule for it or it is too large to reason about."""
    try:
        found = derivative(node, name)
    except InputError:
        return None
    return None if any(count > _MAX_PARTS for count, _ in enumerate(walk(found))) else found


@metered(4096)
def is_regular(node: Node, where: Range, level: Level) -> bool:
    """Whether the formula is shown to be defined, continuous or analytic on all of the range."""
    try:
        with budget(_SECONDS * SECOND):
            if not is_defined(node, _region(variables(node), where)).proved:
                return False
    except _GIVING_UP:
        return False
    if level == Level.ANALYTIC:
        return cannot_jump(node) and not any(_may_have_kink(part, where) for part in walk(node))
    return level == Level.DEFINED or _is_continuous(node, where)


def _may_have_kink(node: Node, where: Range) -> bool:
    match node:
        case _ if not variables(node):
            return False
        case Call("pow", (_, Number(power))) if power.denominator == 1:
            return False
        case Call("abs" | "sqrt" | "pow", (inner, *_)):
            return 0 in signs(inner, where)
        case Call(name):
            return name in ("min", "max", "asin", "acos", "matern_profile")
    return False


def _is_continuous(node: Node, where: Range) -> bool:
    """For a formula that is defined throughout."""
    if cannot_jump(node) or not isinstance(node, Call):
        return cannot_jump(node)
    if node.name == "where":
        return _branches_meet(node, where)
    outermost = Call(node.name, tuple(Symbol("t") if variables(arg) else arg for arg in node.args))
    return cannot_jump(outermost) and all(_is_continuous(arg, where) for arg in node.args)


def _branches_meet(node: Call, where: Range) -> bool:
    """Whether two continuous branches agree exactly at each place where the test can change."""
    test, yes, no = node.args
    if not (isinstance(test, Call) and test.name in COMPARISONS and len(variables(node)) == 1):
        return False
    if not all(is_regular(part, where, Level.CONTINUOUS) for part in (*test.args, yes, no)):
        return False
    (name,) = variables(node)
    left, right = test.args
    is_absolute = isinstance(left, Call) and left.name == "abs"
    sides = [left.args[0], call("neg", left.args[0])] if isinstance(left, Call) and is_absolute else [left]
    for side in sides:
        ratio = as_ratio(minus(side, right))
        if ratio is None or (places := ratio.rational_zeros()) is None:
            return False
        inside = [place for place in places if place >= where.span.low]
        if any(balls.exact(minus(yes, no), {name: place}) != 0 for place in inside):
            return False
    return True
