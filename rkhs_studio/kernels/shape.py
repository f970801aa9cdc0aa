"""Finds ‖x−y‖² and x·y in a kernel's tree, however it was typed, so that a matrix product can supply them."""

import math
from collections import Counter
from functools import lru_cache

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


@lru_cache(maxsize=8)
def _terms(dimension: int) -> dict[Node, tuple[Symbol, int]]:
    """Each way to write a term of the two sums, with its sum and its coordinate."""
    terms: dict[Node, tuple[Symbol, int]] = {}
    for i in range(dimension):
        x, y = Symbol(f"x{i + 1}"), Symbol(f"y{i + 1}")
        for a, b in ((x, y), (y, x)):
            terms[call("mul", a, b)] = DOT, i
            terms[call("pow", minus(a, b), TWO)] = SQUARED_DISTANCE, i
            terms[call("pow", call("abs", minus(a, b)), TWO)] = SQUARED_DISTANCE, i
            terms[call("mul", minus(a, b), minus(a, b))] = SQUARED_DISTANCE, i

    return terms


@lru_cache(maxsize=1024)
def with_products(node: Node, dimension: int) -> Node:
    """The tree with `SQUARED_DISTANCE` and `DOT` wherever all of their terms are added up."""
    terms = _terms(dimension)
    if dimension == 1 and node in terms:
        return terms[node][0]
    if isinstance(node, Call) and node.name == "add" and len(node.args) >= dimension:
        found = Counter(terms[term] for term in node.args if term in terms)
        for symbol in (SQUARED_DISTANCE, DOT):
            if all(found[symbol, i] == 1 for i in range(dimension)):
                rest = [term for term in node.args if terms.get(term, (None,))[0] != symbol]
                return call("add", symbol, *(with_products(term, dimension) for term in rest))
    return rebuild(node, lambda part: with_products(part, dimension))


def slope(node: Node, symbol: Symbol, with_constant: bool = False) -> float | None:
    """b, if the tree is b·symbol, or `with_constant` a + b·symbol."""
    match node:
        case Symbol() if node == symbol:
            return 1.0
        case _ if not variables(node):
            return 0.0 if with_constant else None
        case Call("pow", (base, exponent)) if exponent == ONE:
            return slope(base, symbol, with_constant)
        case Call("neg" | "add" as name, args):
            slopes = [found for arg in args if (found := slope(arg, symbol, with_constant)) is not None]
            return sum(slopes) * (-1 if name == "neg" else 1) if len(slopes) == len(args) else None
        case Call("mul" | "div" as name, args):
            moving = [arg for arg in args if variables(arg)]
            if len(moving) == 1 and (name == "mul" or moving[0] == args[0]):
                inner = slope(moving[0], symbol, with_constant)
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
        start = float(raw_values(at_zero(part), {}))
        match part:
            case _ if not variables(part):
                return ZERO
            case _ if start == 0:
                return part
            case Call("add" | "neg" as name, args):
                return call(name, *map(change, args))
            case Call("mul", (first, *others)):
                rest = call("mul", *others)
                return call(
                    "add", call("mul", change(first), rest), call("mul", at_zero(first), change(rest))
                )
            case Call("div", (top, bottom)):
                return call("div", minus(change(top), call("mul", at_zero(part), change(bottom))), bottom)
            case Call("exp", (inner,)):
                return call("mul", at_zero(part), call("expm1", change(inner)))
            case Call("pow", (base, exponent)) if (
                not variables(exponent) and raw_values(at_zero(base), {}) > 0
            ):
                growth = call("mul", exponent, call("log1p", call("div", change(base), at_zero(base))))
                is_near = call("gt", base, call("div", at_zero(base), TWO))
                return call(
                    "where",
                    is_near,
                    call("mul", at_zero(part), call("expm1", growth)),
                    minus(part, at_zero(part)),
                )
        return minus(part, at_zero(part))

    return change(node) if math.isfinite(raw_values(at_zero(node), {})) else node
