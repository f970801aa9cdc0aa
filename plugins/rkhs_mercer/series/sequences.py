"""Formulas in the index m, which the trees here call x1."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import arb, fmpq

from rkhs_studio.arrays import Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import Intractable, OutOfBudget, metered, normal, to_tree, variable
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    ONE,
    PI,
    Call,
    Formula,
    Node,
    Symbol,
    balls,
    call,
    finite_values,
    has_bound,
    number,
    rebuild,
    substitute,
    switches,
    variables,
    walk,
    working_precision,
)
from rkhs_studio.numerics import inner_parts, zeros
from rkhs_studio.tolerances import NOISE, TINY

BITS = 256
#: So many terms are always looked at one by one.
FIRST = 64
MAX_HEAD = 20_000
_MAX_PERIOD = 24
_OCTAVES = 54
#: A peak is sharp if the terms fall by this factor within two doublings of m. No modest power of m does.
_SHARP_FALL = 2**16


@dataclass(frozen=True)
class Sequence:
    """Where m leaves the remainder r, the term is `classes[r]`, which is free of (−1)ᵐ and the like."""

    classes: tuple[Node, ...]
    #: Single terms that follow another formula.
    changed: tuple[tuple[int, Node], ...] = ()

    def at(self, m: int) -> Node:
        return self._changed.get(m) or self.classes[m % len(self.classes)]

    @cached_property
    def _changed(self) -> dict[int, Node]:
        return dict(self.changed)

    def value(self, m: int) -> balls.Value:
        """The term: exact if it is rational, and a ball otherwise."""
        return _value(self.at(m), m)

    def floats(self, count: int) -> Vector:
        return np.array([float(balls.to_ball(value)) for value in self.values(count)])

    @property
    def is_nested(self) -> bool:
        return any(map(has_bound, self.classes))

    def values(self, count: int) -> list[balls.Value]:
        return [self.value(m) for m in range(1, count + 1)]


@metered(256)
def _block(node: Node, index: int) -> Vector:
    indices = index * FIRST + np.arange(1, FIRST + 1)
    return finite_values(substitute(node, {"x1": Symbol("index")}), {"index": indices})


@metered(8192)
def _value(node: Node, m: int) -> balls.Value:
    if has_bound(node):
        value = float(_block(node, (m - 1) // FIRST)[(m - 1) % FIRST])
        return arb(value, NOISE * abs(value) + TINY)
    for bits in (BITS, 16 * BITS):
        with working_precision(bits):
            result = balls.evaluate(node, {"x1": fmpq(m)})
            if not balls.is_finite(result):
                result = balls.ball(node, {"x1": m})
        if isinstance(result, fmpq) or result.rel_accuracy_bits() > 60:
            break
    if not balls.is_finite(result):
        raise InputError(f"The formula has no finite value at m = {m}.")
    if isinstance(result, arb) and result.contains(0):
        try:
            return result if normal(substitute(node, {"x1": number(m)})) else fmpq(0)
        except (Intractable, OutOfBudget):
            pass
    return result


def tree_of(formula: Formula) -> Node:
    return substitute(formula.scalar(), {"m": Symbol("x1")})


@metered(64)
def sequence_of(formula: Node) -> Sequence:
    tree = _with_cosines(formula)
    periods = {part: period for part in walk(tree) if (period := _period(part))}
    period = math.lcm(*periods.values())
    if period > _MAX_PERIOD:
        return Sequence((tree,))

    def fixed(node: Node, remainder: int) -> Node:
        if node not in periods:
            return rebuild(node, lambda child: fixed(child, remainder))
        assert isinstance(node, Call)
        at = {"x1": number(remainder)}
        if node.name == "floor":
            return call("add", node.args[0], substitute(call("add", node, call("neg", node.args[0])), at))
        return to_tree(normal(substitute(node, at)))

    return Sequence(tuple(fixed(tree, remainder) for remainder in range(period)))


def _with_cosines(node: Node) -> Node:
    """A negative number to a whole power n is its size to that power, times cos πn."""
    node = rebuild(node, _with_cosines)
    match node:
        case Call("pow", (base, exponent)) if variables(exponent) and not variables(base):
            if balls.ball(base) < 0 and _is_whole_line(exponent):
                sign = call("cos", call("mul", PI, exponent))
                return call("mul", call("pow", call("neg", base), exponent), sign)
    return node


def _is_whole_line(node: Node) -> bool:
    """Whether the node is a + b·m with whole numbers a and b ≠ 0."""
    start, slope = balls.exact(node, {"x1": 0}), _slope(node)
    return bool(slope and start is not None and start.denominator == slope.denominator == 1)


def _slope(node: Node) -> Fraction | None:
    try:
        form = normal(node)
        slope = form.terms.get(variable("x1").ordered[0][0], Fraction(0))
        return None if (form - variable("x1") * slope).variables else slope
    except Intractable:
        return None


def _period(node: Node) -> int | None:
    match node:
        case Call("sin" | "cos", (angle,)) if slope := _slope(call("div", angle, PI)):
            return (slope / 2).denominator
        case Call("floor", (inner,)) if slope := _slope(inner):
            return slope.denominator
    return None


@metered(64)
def settled_after(*sequences: Sequence) -> int:
    """An index beyond which the formulas take no other branch and hide no spike, as far as a scan shows."""
    trees = {tree for sequence in sequences for tree in sequence.classes if not has_bound(tree)}
    places = [0.0]
    for part in {part for tree in trees for part in (*switches(tree), *inner_parts(tree)) if variables(part)}:
        places += _roots(part)
    sums = [part for tree in trees for part in walk(tree) if isinstance(part, Call) and part.name == "add"]
    places += [_last_peak(part) for part in {arg for total in sums for arg in total.args} if variables(part)]
    return max(FIRST, 2 * math.ceil(max(places)))


@cached(64)
def _roots(node: Node) -> list[float]:
    """Those that scans of several lengths find, unless they are many."""
    scans = (zeros(node, 1, reach).tolist() for reach in (1e3, 1e6, 1e15))
    return [place for places in scans if len(places) <= 8 for place in places if _is_root(node, place)]


def dyadic_sizes(node: Node) -> list[arb]:
    """The sizes of a formula at m = 1, 2, 4, …, as far as floats could count."""
    with working_precision(BITS):
        return [abs(arb(balls.evaluate(node, {"x1": arb(2) ** k}))) for k in range(_OCTAVES)]


def _last_peak(node: Node) -> int:
    """Where a summand such as 300ᵐ/m! has a sharp peak, which the others could hide. Or else 0."""
    sizes = dyadic_sizes(_without_waves(node))
    peaks = [
        2**k
        for k in range(1, _OCTAVES - 2)
        if sizes[k] > sizes[k - 1] and sizes[k] > sizes[k + 1] and sizes[k] > _SHARP_FALL * sizes[k + 2] > 0
    ]
    return max(peaks, default=0)


def _without_waves(node: Node) -> Node:
    """The formula with 1 for each sine and cosine, whose swings are no peaks."""
    if isinstance(node, Call) and node.name in ("sin", "cos", "tan"):
        return ONE
    return rebuild(node, _without_waves)


def _is_root(node: Node, place: float) -> bool:
    """Underflow and cancellation look like roots to floats, but not to balls."""
    with working_precision(BITS):
        before, here, after = (abs(balls.ball(node, {"x1": place * share})) for share in (0.99, 1, 1.01))
        return bool(2 * here < before and 2 * here < after)
