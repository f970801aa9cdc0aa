"""A tree's terms, factors and degree, as it is written."""

import math
from collections.abc import Collection

from rkhs_studio.caches import cached
from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.tree import ONE, Bound, Call, Node, Number, Symbol, call, children, variables, walk


@cached(1 << 12)
def has_bound(node: Node) -> bool:
    """Whether the tree holds a sum or an integral, each of whose values takes milliseconds in balls."""
    return any(isinstance(part, Bound) for part in walk(node))


def tree_terms(node: Node) -> list[Node]:
    """Terms whose sum is the tree."""
    if isinstance(node, Call) and node.name == "add":
        return [part for arg in node.args for part in tree_terms(arg)]
    return [node]


def tree_factors(node: Node) -> list[Node]:
    """Factors whose product is the tree. What stands below a line is a factor with the power −1."""
    match node:
        case Call("mul", args):
            return [factor for arg in args for factor in tree_factors(arg)]
        case Call("div", (top, bottom)):
            above = [factor for factor in tree_factors(top) if factor != ONE]
            return [*above, *(call("div", ONE, factor) for factor in tree_factors(bottom))]
    return [node]


def polynomial_degree(node: Node, names: Collection[str]) -> int | None:
    """A bound on the degree in these variables, if the tree is written as a polynomial in them."""
    match node:
        case _ if variables(node).isdisjoint(names):
            return 0
        case Symbol():
            return 1
        case Call("add" | "neg" | "mul" as name, args):
            degrees = [degree for arg in args if (degree := polynomial_degree(arg, names)) is not None]
            return (sum if name == "mul" else max)(degrees) if len(degrees) == len(args) else None
        case Call("div", (top, bottom)) if variables(bottom).isdisjoint(names):
            return polynomial_degree(top, names)
        case Call("pow", (base, Number(power))) if power.denominator == 1 and power >= 0:
            return None if (inner := polynomial_degree(base, names)) is None else inner * int(power)
    return None


def is_vector(node: Node, vectors: Collection[str]) -> bool:
    """Whether the tree is a list, or is made from the named points and lists by sums and multiples."""
    match node:
        case Symbol(name):
            return name in vectors
        case Call("add" | "neg" | "mul", args):
            return any(is_vector(arg, vectors) for arg in args)
        case Call("div", (top, _)):
            return is_vector(top, vectors)
        case Call("pow" | "sqrt", (Call("vector"), *_)):
            return True
    return isinstance(node, Call) and node.name == "vector"


def parity(node: Node, name: str) -> int:
    """1 if the tree is evidently even in the variable, −1 if it is evidently odd, and otherwise 0."""
    if name not in variables(node):
        return 1
    parts = [parity(child, name) for child in children(node)]
    match node:
        case Symbol():
            return -1
        case Call("mul" | "div" | "dot"):
            return math.prod(parts)
        case Call("add" | "neg") if len(set(parts)) == 1:
            return parts[0]
        case Call("pow", (_, Number(power))) if power.denominator == 1 and parts[0]:
            return parts[0] if power % 2 else 1
        case Call(function) if parts == [-1]:
            is_even = function in ("abs", "fabs", "norm", "sech", "sec")
            return SMOOTH[function].parity if function in SMOOTH else int(is_even)
    return int(all(part == 1 for part in parts))
