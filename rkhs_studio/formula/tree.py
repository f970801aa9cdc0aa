"""The syntax tree. Nodes are immutable, and equal when they have the same shape.

Operators are calls too: `add` and `mul` take any number of arguments, `a - b` is `add(a, neg(b))`, and
the rest are `div`, `pow` and the comparisons, which have the value 1 or 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from rkhs_studio.caches import cached
from rkhs_studio.formula.functions import NONNEGATIVE_VALUED, SMOOTH, finite_ends
from rkhs_studio.formula.span import EVERYTHING

COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
#: Calls that stand for any PSD kernel and any function, and so have no values. The first argument names it.
ANY_KERNEL, ANY_FUNCTION = UNKNOWNS = ("any_kernel", "any_function")


@dataclass(frozen=True, slots=True)
class Number:
    value: Fraction

    def __hash__(self) -> int:
        """A Fraction's own hash takes a modular inverse."""
        return hash(self.value.as_integer_ratio())


@dataclass(frozen=True, slots=True)
class Symbol:
    """A variable, a constant of the user's, or one of `pi`, `e` and `inf`. `at` is its place in the text."""

    name: str
    at: int = field(default=0, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    args: tuple[Node, ...]
    at: int = field(default=0, compare=False, repr=False)
    _hash: int | None = field(default=None, init=False, compare=False, repr=False)

    def __hash__(self) -> int:
        """Trees are the keys of many caches, so each part works out its hash once."""
        if self._hash is None:
            object.__setattr__(self, "_hash", hash((self.name, self.args)))
        return self._hash or 0

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Call, (self.name, self.args, self.at)  # Another process hashes text differently.


@dataclass(frozen=True, slots=True)
class Bound:
    """A `sum` or an `integral` of `term` as `variable` runs from `first` to `last`.

    Until a formula is written in coordinates, it may also be a `prod`, a `max` or a `min`.
    """

    kind: str
    term: Node
    variable: str
    first: Node
    last: Node


@dataclass(frozen=True, slots=True)
class Named:
    """A named kernel with the arguments that the user gave."""

    name: str
    arguments: tuple[tuple[str, Node], ...]
    at: int = field(default=0, compare=False, repr=False)


Node = Number | Symbol | Call | Bound | Named

PI, E, INFINITY = Symbol("pi"), Symbol("e"), Symbol("inf")
ZERO, ONE, TWO = Number(Fraction(0)), Number(Fraction(1)), Number(Fraction(2))
DIFFERENCE = Call("add", (Symbol("x"), Call("neg", (Symbol("y"),))))
DISTANCE = Call("norm", (DIFFERENCE,))
#: The value where none of a formula's cases applies.
UNDEFINED = Call("sqrt", (Call("neg", (ONE,)),))


def number(value: Fraction | float) -> Number:
    """A number node. A float stands for the decimal that it prints as."""
    return Number(Fraction(repr(float(value))) if isinstance(value, float) else Fraction(value))


def call(name: str, *args: Node) -> Node:
    """A call, where a sum or product of one thing is that thing."""
    if name in ("add", "mul") and len(args) < 2:
        return args[0] if args else (ZERO if name == "add" else ONE)
    return Call(name, args)


def minus(left: Node, right: Node) -> Node:
    """The tree of the difference."""
    return call("add", left, call("neg", right))


def negated(node: Node) -> Node | None:
    """u, if the node is −u."""
    return node.args[0] if isinstance(node, Call) and node.name == "neg" else None


def entries(node: Node) -> tuple[Node, ...]:
    """The entries of a list such as [2, 20]. Anything else is its own one entry."""
    return node.args if isinstance(node, Call) and node.name == "vector" else (node,)


def unclipped(node: Node) -> Node | None:
    """u, if the node is max(−1, min(1, u))."""
    match node:
        case Call("max", (low, Call("min", (high, inner)))) if (low, high) == (call("neg", ONE), ONE):
            return inner
    return None


def distance_from(end: Fraction, side: int, node: Node) -> Node:
    """How far a value lies beyond an end: above it if `side` is 1, and below if it is −1."""
    if side == -1:
        return minus(Number(end), node)
    return call("add", node, Number(-end)) if end else node


def children(node: Node) -> tuple[Node, ...]:
    """The node's direct parts."""
    match node:
        case Call():
            return node.args
        case Bound():
            return node.term, node.first, node.last
        case Named():
            return tuple(value for _, value in node.arguments)
    return ()


def rebuild(node: Node, change: Callable[[Node], Node]) -> Node:
    """The node with `change` applied to each of its children."""
    match node:
        case Call():
            return Call(node.name, tuple(map(change, node.args)), node.at)
        case Bound():
            return replace(node, term=change(node.term), first=change(node.first), last=change(node.last))
        case Named():
            return replace(node, arguments=tuple((key, change(value)) for key, value in node.arguments))
    return node


def walk(node: Node) -> Iterator[Node]:
    """The node and everything below it."""
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        waiting.extend(children(current))


@cached(1 << 15)
def variables(node: Node) -> frozenset[str]:
    """The names that the node's value depends on."""
    match node:
        case Symbol():
            return frozenset() if node in (PI, E, INFINITY) else frozenset([node.name])
        case Bound():
            return variables(node.term) - {node.variable} | variables(node.first) | variables(node.last)
    return frozenset().union(*map(variables, children(node)))


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    """The node with the named symbols replaced, all at once."""
    match node:
        case Symbol():
            return values.get(node.name, node)
        case Bound():
            inner = {name: value for name, value in values.items() if name != node.variable}
            index = node.variable
            taken = frozenset().union(*map(variables, inner.values()))
            while index in taken:  # Rename the index, so that it captures nothing that is put in.
                index += "'"
            term = substitute(node.term, inner | {node.variable: Symbol(index)})
            first, last = substitute(node.first, values), substitute(node.last, values)
            return Bound(node.kind, term, index, first, last)
    return rebuild(node, lambda child: substitute(child, values))


def _own_switches(node: Node) -> list[Node]:
    match node:
        case Call("abs" | "sign", (inner,)) | Call("div" | "matern_profile", (_, inner)):
            return [inner]
        case Call("pow", (base, exponent)):
            whole = isinstance(exponent, Number) and exponent.value.denominator == 1 and exponent.value >= 0
            return [] if whole else [base]
        case Call(name, args) if name in (*COMPARISONS, "min", "max"):
            return [minus(left, right) for i, left in enumerate(args) for right in args[:i]]
        case Call("floor", (inner,)):
            return [call("sin", call("mul", PI, inner)), inner]
        case Call("gamma", (inner,)):
            return [call("sin", call("mul", PI, call("min", inner, ZERO))), inner]
        case Call("tan", (inner,)):
            return [call("cos", inner)]
        case Call(name, args) if name in SMOOTH:
            spans = zip(args, (*SMOOTH[name].parameters, SMOOTH[name].domain or EVERYTHING), strict=True)
            return [
                distance_from(end, side, arg) for arg, span in spans for end, side, _ in finite_ends(span)
            ]
    return []


def switches(node: Node) -> list[Node]:
    """Expressions at whose zeros the formula can have a kink, a cusp, a jump or a pole."""
    every = _own_switches(node) + [switch for child in children(node) for switch in switches(child)]
    if isinstance(node, Bound):
        every = [switch for switch in every if node.variable not in variables(switch)]
    return list(dict.fromkeys(switch for switch in every if variables(switch)))


def is_evidently_nonnegative(node: Node) -> bool:
    """Whether the node's shape alone shows that it is at least 0 wherever it is defined."""
    match node:
        case Number(value):
            return value >= 0
        case Call("pow", (base, exponent)):
            is_even = isinstance(exponent, Number) and exponent.value % 2 == 0
            return is_even or is_evidently_nonnegative(base)
        case Call("add" | "mul" | "div" | "min", args):
            return all(map(is_evidently_nonnegative, args))
        case Call("max", args):
            return any(map(is_evidently_nonnegative, args))
        case Call(name):
            return name in ("abs", "norm", *NONNEGATIVE_VALUED, *COMPARISONS)
    return node in (PI, E)
