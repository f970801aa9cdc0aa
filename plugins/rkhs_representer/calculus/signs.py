"""The signs that a formula can take, and whether it is defined, continuous or analytic."""

import math
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache, reduce

from rkhs_representer.calculus.rational import Ratio, as_ratio
from rkhs_studio.errors import InputError
from rkhs_studio.formula import balls
from rkhs_studio.formula.derivative import derivative
from rkhs_studio.formula.intervals import Span, bounds
from rkhs_studio.formula.tree import COMPARISONS, ONE, Bound, Call, Node, call, minus, variables, walk

#: The signs that are not ruled out.
Signs = frozenset[int]

ANY, ZERO_SIGN = frozenset({-1, 0, 1}), frozenset({0})
POSITIVE, NONNEGATIVE, NONPOSITIVE = frozenset({1}), frozenset({0, 1}), frozenset({-1, 0})

_KEEP_SIGN = ("sqrt", "tanh", "atan", "erf", "sinh", "log1p", "expm1", "sign", "asin", "atanh")
_ENTIRE = ("add", "mul", "neg", "exp", "expm1", "sin", "cos", "sinh", "cosh", "tanh", "atan", "erf", "sinc")
_MAX_CELLS = 60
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


def signs_of_span(span: Span) -> Signs:
    return frozenset([-1] * (span.low < 0) + [0] * (span.low <= 0 <= span.high) + [1] * (span.high > 0))


@lru_cache(maxsize=4096)
def signs(node: Node, where: Range) -> Signs:
    """By interval bounds, by the formula's shape, and for a rational function by its exact roots."""
    found = signs_of_span(where.bounds(node))
    if len(found) > 1:
        found &= _from_shape(node, where)
    if len(found) > 1 and (ratio := as_ratio(node)):
        found &= _of_ratio(ratio, where)
    return found or ANY


def _from_shape(node: Node, where: Range) -> Signs:
    if not isinstance(node, Call):
        return ANY
    parts = [signs(arg, where) for arg in node.args]
    match node.name:
        case "neg":
            return negated(parts[0])
        case "add":
            return reduce(plus, parts)
        case "mul":
            return reduce(times, parts)
        case "div":
            return times(parts[0], parts[1] - ZERO_SIGN)
        case "exp":
            return POSITIVE
        case "abs":
            return frozenset(map(abs, parts[0]))
        case "pow" if parts[0] == POSITIVE:
            return POSITIVE
        case "where":
            return parts[1] | parts[2]
        case name if name in _KEEP_SIGN:
            return parts[0]
    return ANY


def _of_ratio(ratio: Ratio, where: Range) -> Signs:
    product = ratio.top * ratio.bottom
    if product == 0:
        return ZERO_SIGN
    found = {1 if product.leading_coefficient() > 0 else -1}
    for root, multiplicity in ratio.real_zeros_and_poles():
        if where.is_half and root <= 0:
            found |= set() if root < 0 or where.is_open else {0}
        elif multiplicity % 2:
            return ANY
        else:
            found.add(0)
    return frozenset(found)


def signs_by_cells(node: Node, where: Range) -> Signs:
    """The same with more effort: the range of a single variable is cut into cells, and each is bounded."""
    found = signs(node, where)
    if found != ANY or len(names := variables(node)) != 1:
        return found
    (name,) = names
    waiting, found = [where.span], frozenset()
    for _ in range(_MAX_CELLS):
        cell = waiting.pop()
        if (here := signs_of_span(bounds(node, {name: cell}))) == ANY:
            middle = _middle(cell)
            waiting += [Span(middle, cell.high), Span(cell.low, middle)]
        else:
            found |= here
        if not waiting or found >= {-1, 1}:
            break
    return ANY if waiting or found >= {-1, 1} else found


def _middle(cell: Span) -> Fraction:
    if cell.high == math.inf:
        return Fraction(0 if cell.low == -math.inf else 2 * cell.low + 1)
    return Fraction(2 * cell.high - 1 if cell.low == -math.inf else (cell.low + cell.high) / 2)


def slope(node: Node, name: str) -> Node | None:
    """The derivative, unless there is no rule for it or it is too large to reason about."""
    try:
        found = derivative(node, name)
    except InputError:
        return None
    return None if any(count > _MAX_PARTS for count, _ in enumerate(walk(found))) else found


@lru_cache(maxsize=4096)
def is_regular(node: Node, where: Range, level: Level) -> bool:
    """Whether the formula is shown to be defined, continuous or analytic on all of the range."""
    if not variables(node):
        return bool(balls.ball(node).is_finite())
    if not isinstance(node, Call):
        return not isinstance(node, Bound)
    if node.name == "where" and level == Level.CONTINUOUS:
        return _branches_meet(node, where)
    if not all(is_regular(arg, where, level) for arg in node.args):
        return False
    first, last = node.args[0], node.args[-1]
    match node.name:
        case "div":
            return 0 not in signs(last, where)
        case "log" | "gamma":
            return signs(first, where) == POSITIVE
        case "log1p":
            return signs(call("add", ONE, first), where) == POSITIVE
        case "sqrt":
            return signs(first, where) <= (POSITIVE if level == Level.ANALYTIC else NONNEGATIVE)
        case "pow":
            return _is_regular_power(first, last, where, level)
        case "abs":
            return level < Level.ANALYTIC or 0 not in signs(first, where)
        case "min" | "max":
            return level < Level.ANALYTIC
        case name if name in (*COMPARISONS, "floor", "sign", "where"):
            return level == Level.DEFINED
    return node.name in _ENTIRE


def _is_regular_power(base: Node, exponent: Node, where: Range, level: Level) -> bool:
    power = None if variables(exponent) else balls.exact(exponent)
    if power is not None and power.denominator == 1:
        return power >= 0 or 0 not in signs(base, where)
    may_vanish = level < Level.ANALYTIC and not variables(exponent) and signs(exponent, where) == POSITIVE
    return signs(base, where) <= (NONNEGATIVE if may_vanish else POSITIVE)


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
