"""Whether a formula in one variable rises, and where it goes as the variable grows."""

import math
from fractions import Fraction
from functools import reduce

from rkhs_representer.calculus.rational import as_ratio
from rkhs_representer.calculus.signs import (
    HALF_LINE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO_SIGN,
    Level,
    Range,
    is_regular,
    negated,
    plus,
    signs,
    slope,
    times,
)
from rkhs_studio.calculus.budget import metered
from rkhs_studio.calculus.signs import ANY, Signs
from rkhs_studio.formula import balls
from rkhs_studio.formula.intervals import Span, bounds
from rkhs_studio.formula.tree import COMPARISONS, Call, Node, Symbol, call, minus, variables

_RISING = ("exp", "expm1", "log", "log1p", "sqrt", "tanh", "atan", "erf", "sinh")
_UNBOUNDED = ("exp", "expm1", "log", "log1p", "sqrt", "sinh", "floor")
_TAIL = Span(Fraction(10**9), math.inf)


def integrated(node: Node, rate: Node, where: Range) -> Signs:
    """The signs of the integrals of a derivative of the formula over intervals of the range."""
    if not is_regular(rate, where.interior, Level.DEFINED):
        return ANY
    found = signs(rate, where.interior)
    (name,) = variables(node)
    # The zeros of an analytic function are isolated, unless it is 0 throughout.
    is_analytic = found in (NONNEGATIVE, NONPOSITIVE) and is_regular(node, where.interior, Level.ANALYTIC)
    if is_analytic and any(balls.sign(balls.ball(rate, {name: Fraction(k, 7)})) for k in (3, 11)):
        return found - ZERO_SIGN
    return found


@metered(1024)
def trend(node: Node) -> Signs:
    """The signs of g(b) − g(a) for 0 ≤ a < b. The formula must be defined on [0, ∞)."""
    if not (names := variables(node)):
        return ZERO_SIGN
    found = _trend_of_shape(node)
    if len(found) > 1 and is_regular(node, HALF_LINE, Level.CONTINUOUS) and (rate := slope(node, *names)):
        found &= integrated(node, rate, HALF_LINE)
    return ANY if found >= {-1, 1} else found


def _trend_of_shape(node: Node) -> Signs:
    match node:
        case Symbol():
            return POSITIVE
        case Call("neg", (inner,)):
            return negated(trend(inner))
        case Call("add", args):
            return reduce(plus, map(trend, args))
        case Call("mul", args):
            moving = [arg for arg in args if variables(arg)]
            factor = signs(call("mul", *(arg for arg in args if arg not in moving)), HALF_LINE)
            if len(moving) == 1:
                return times(factor, trend(moving[0]))
            if all(signs(arg, HALF_LINE) <= NONNEGATIVE and trend(arg) <= NONNEGATIVE for arg in moving):
                return times(factor, NONNEGATIVE)
        case Call("div", (top, bottom)) if not variables(bottom):
            return times(trend(top), signs(bottom, HALF_LINE))
        case Call("pow", (base, exponent)) if (
            not variables(exponent) and signs(base, HALF_LINE) <= NONNEGATIVE
        ):
            return times(trend(base), signs(exponent, HALF_LINE))
        case Call("abs", (inner,)) if signs(inner, HALF_LINE) <= NONNEGATIVE:
            return trend(inner)
        case Call("min" | "max", args):
            found = frozenset().union(*map(trend, args))
            return ANY if found >= {-1, 1} else found
        case Call("floor" | "sign", (inner,)):
            return trend(inner) | ZERO_SIGN
        case Call("gt" | "ge", (left, right)) | Call("lt" | "le", (right, left)):
            return trend(minus(left, right)) | ZERO_SIGN
        case Call("where", (Call(name) as test, yes, no)) if name in COMPARISONS:
            # Two branches that rise make a rising function if each switch is to the higher one.
            jump = times(trend(test), signs(minus(yes, no), HALF_LINE))
            return reduce(plus, [jump, trend(yes) | trend(no)]) | ZERO_SIGN
        case Call(name, (inner,)) if name in _RISING:
            return trend(inner)
    return ANY


def on_tail(node: Node) -> Span:
    """Bounds for all large values of the variable."""
    return bounds(node, dict.fromkeys(variables(node), _TAIL))


@metered(1024)
def divergence(node: Node) -> int | None:
    """1 or −1 if the formula tends to that infinity as its variable grows, and 0 if it stays bounded."""
    if on_tail(node).magnitude < math.inf:
        return 0
    if ratio := as_ratio(node):
        return ratio.at_infinity()
    if isinstance(node, Call) and (found := _divergence_of_shape(node)) is not None:
        return found
    if is_regular(node, HALF_LINE.interior, Level.CONTINUOUS) and (rate := slope(node, *variables(node))):
        return (_side(rate) or None) if is_regular(rate, HALF_LINE.interior, Level.DEFINED) else None
    return None


def _side(node: Node) -> int:
    """The formula's sign for large values of the variable if it stays away from 0, and otherwise 0."""
    low, high = on_tail(node)
    return 1 if low > 0 else -1 if high < 0 else 0


def _divergence_of_shape(node: Call) -> int | None:
    parts = [divergence(arg) for arg in node.args]
    first, last = node.args[0], node.args[-1]
    match node.name:
        case "neg" if parts[0] is not None:
            return -parts[0]
        case "add":
            for way in (1, -1):
                others = [arg for arg, part in zip(node.args, parts, strict=True) if part not in (way, 0)]
                if way in parts and all(abs(on_tail(arg)[way < 0]) < math.inf for arg in others):
                    return way
        case "mul" if any(parts):
            return math.prod(part or _side(arg) for arg, part in zip(node.args, parts, strict=True)) or None
        case "div" if parts[0] and parts[1] == 0:
            return parts[0] * _side(last) or None
        case "pow" if parts[0] == 1 and _side(last) == 1:
            return 1
        case "pow" if parts[0] == -1 and not variables(last) and (power := balls.exact(last)) is not None:
            return (-1 if power % 2 else 1) if power > 0 and power.denominator == 1 else None
        case "pow" if parts[1] == 1 and on_tail(first).low > 1:
            return 1
        case "abs" | "cosh" if parts[0]:
            return 1
        case "min" | "max":
            way = 1 if node.name == "max" else -1
            return way if way in parts else -way if set(parts) == {-way} else None
        case "where" if _side(first):
            return parts[1]
        case "where" if on_tail(first) == (0, 0):
            return parts[2]
        case name if name in _UNBOUNDED and parts[0] == 1:
            return 1
    return 0 if node.name in ("add", "mul") and set(parts) == {0} else None
