"""Finds ‖x−y‖² and x·y in a kernel's tree, however it was typed, so that a matrix product can supply them."""

import math

from rkhs_studio.caches import cached
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.tree import (
    ONE,
    TWO,
    ZERO,
    Call,
    Node,
    Symbol,
    call,
    minus,
    rebuild,
    substitute,
    variables,
)

SQUARED_DISTANCE, DOT = Symbol("‖x−y‖²"), Symbol("x·y")


def _term(node: Node) -> tuple[Symbol, str] | None:
    """The sum that the node is a term of, and the number of its coordinate."""
    match node:
        case Call("pow", (Call("abs", (inner,)) | inner, exponent)) if exponent == TWO:
            total, pair = SQUARED_DISTANCE, _difference(inner)
        case Call("mul", (Symbol(first), Symbol(second))):
            total, pair = DOT, (first, second)
        case Call("mul", (inner, other)) if inner == other:
            total, pair = SQUARED_DISTANCE, _difference(inner)
        case _:
            return None
    x, y = sorted(pair)
    return (total, x[1:]) if x[1:].isdigit() and (x[0], y) == ("x", f"y{x[1:]}") else None


def _difference(node: Node) -> tuple[str, str]:
    match node:
        case Call("add", (Symbol(first), Call("neg", (Symbol(second),)))):
            return first, second
    return "", ""


@cached(1024)
def with_products(node: Node, dimension: int) -> Node:
    """The tree with `SQUARED_DISTANCE` and `DOT` wherever all of their terms are added up."""
    if dimension == 1 and (term := _term(node)):
        return term[0]
    if isinstance(node, Call) and node.name == "add" and len(node.args) >= dimension:
        terms = [(arg, _term(arg)) for arg in node.args]
        for symbol in (SQUARED_DISTANCE, DOT):
            matching = [term[1] for _, term in terms if term and term[0] is symbol]
            if len(matching) == len(set(matching)) == dimension:
                rest = [arg for arg, term in terms if not term or term[0] is not symbol]
                return call("add", symbol, *(with_products(arg, dimension) for arg in rest))
    return rebuild(node, lambda part: with_products(part, dimension))


def linear_coefficient(node: Node, symbol: Symbol, with_constant: bool = False) -> float | None:
    """b, if the tree is b·symbol, or `with_constant` a + b·symbol."""
    match node:
        case Symbol() if node == symbol:
            return 1.0
        case _ if not variables(node):
            return 0.0 if with_constant else None
        case Call("pow", (base, exponent)) if exponent == ONE:
            return linear_coefficient(base, symbol, with_constant)
        case Call("neg" | "add" as name, args):
            each = (linear_coefficient(arg, symbol, with_constant) for arg in args)
            slopes = [slope for slope in each if slope is not None]
            return sum(slopes) * (-1 if name == "neg" else 1) if len(slopes) == len(args) else None
        case Call("mul" | "div" as name, args):
            moving, *others = filter(variables, args)
            if not others and (name == "mul" or moving == args[0]):
                inner = linear_coefficient(moving, symbol, with_constant)
                factor = math.prod(float(raw_values(arg, {})) for arg in args if not variables(arg))
                if inner is not None and math.isfinite(factor) and factor:
                    return inner * factor if name == "mul" else inner / factor
    return None


def less_its_constant(node: Node) -> Node:
    """The tree minus its value where every variable is 0, written so that the two do not cancel.

    A very wide kernel is nearly constant, and centering removes the constant: `exp` would lose the rest.
    """

    def at_zero(part: Node) -> Node:
        return substitute(part, dict.fromkeys(variables(part), ZERO))

    def change(part: Node) -> Node:
        start = at_zero(part)
        match part:
            case _ if not variables(part):
                return ZERO
            case _ if raw_values(start, {}) == 0:
                return part
            case Call("add" | "neg" as name, args):
                return call(name, *map(change, args))
            case Call("mul", (first, *others)):
                rest = call("mul", *others)
                terms = call("mul", change(first), rest), call("mul", at_zero(first), change(rest))
                return call("add", *terms)
            case Call("div", (top, bottom)):
                return call("div", minus(change(top), call("mul", start, change(bottom))), bottom)
            case Call("exp", (inner,)):
                return call("mul", start, call("expm1", change(inner)))
            case Call("pow", (base, power)) if not variables(power) and raw_values(at_zero(base), {}) > 0:
                growth = call("mul", power, call("log1p", call("div", change(base), at_zero(base))))
                is_near = call("gt", base, call("div", at_zero(base), TWO))
                return call("where", is_near, call("mul", start, call("expm1", growth)), minus(part, start))
        return minus(part, start)

    return change(node) if math.isfinite(raw_values(at_zero(node), {})) else node
