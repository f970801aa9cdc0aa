"""Small steps that the rules share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
from flint import arb

from rkhs_mercer.measure import hiding_places
from rkhs_studio.calculus.analyticity import is_truth
from rkhs_studio.calculus.asymptotics.scales import ball_of
from rkhs_studio.calculus.form import Form
from rkhs_studio.calculus.pieces import scanned
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.calculus.zeros import exact_zero
from rkhs_studio.formula import balls
from rkhs_studio.formula.domains import Axis, Box, value_of
from rkhs_studio.formula.latex import latex
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import (
    ZERO,
    Bound,
    Call,
    Node,
    Number,
    call,
    number,
    rebuild,
    substitute,
    switches,
    variables,
    walk,
)
from rkhs_studio.numerics.smoothness import breakpoints

Point = tuple[Node, ...]
BITS = 600
#: A ball at `BITS` that is below this, relative to the sizes around it, is taken for 0.
NEGLIGIBLE = 1e-80


@dataclass(frozen=True)
class Question:
    """Is the function in the space of the kernel on the box? `is_psd` says that the kernel is proved PSD."""

    kernel: Node
    function: Node
    domain: Box
    is_psd: bool

    @property
    def axis(self) -> Axis | None:
        return self.domain.axes[0] if self.domain.dimension == 1 else None

    @property
    def unproved(self) -> tuple[str, ...]:
        return () if self.is_psd else ("that the kernel is PSD",)


def at(node: Node, x: Point | None = None, y: Point | None = None) -> Node:
    """The tree with points in the place of x and y."""
    values = {
        f"{name}{i}": part for name, point in (("x", x), ("y", y)) for i, part in enumerate(point or (), 1)
    }
    return substitute(node, values)


def spelled_out(node: Node) -> Node:
    """The same function with short sums written out and every test a comparison, so that all breaks show."""
    node = rebuild(node, spelled_out)
    match node:
        case Call("where", (test, yes, no)) if not is_truth(test):
            return call("where", call("ne", test, ZERO), yes, no)
        case Bound("sum", term, index, Number(first), Number(last)) if first % 1 == 0 and last - first < 30:
            indices = range(int(first), math.floor(last) + 1)
            return call("add", *(substitute(term, {index: number(m)}) for m in indices))
    return node


def value_at(node: Node, x: Point, y: Point = ()) -> arb:
    """A ball around the value, or around the limit where the formula has only that."""
    parts = {
        f"{name}{i}": balls.evaluate(part, {})
        for name, point in (("x", x), ("y", y))
        for i, part in enumerate(point, 1)
    }
    return balls.ball(node, parts)


def shown(point: Point) -> str:
    places = ", ".join(f"{value_of(part):.6g}" for part in point)
    return places if len(point) == 1 else f"({places})"


def typeset(constant: Form) -> str:
    text = latex(to_tree(constant))
    return text if len(text) < 60 else f"{float(ball_of(constant)):.6g}"


def random_points(domain: Box, count: int) -> list[Point]:
    """Rational points inside the box, the same on every call."""
    return [tuple(Number(Fraction(x)) for x in row) for row in domain.sample(count, seed=3).tolist()]


def special_points(node: Node, domain: Box, most: int = 40) -> list[Point]:
    """Points of the box that a formula singles out: its kinks, its peaks and its numbers, and the ends."""
    constants = [part for part in walk(node) if not variables(part)]
    constants += [call("neg", part) for part in constants] + [Number(Fraction(0))]
    places = []
    for axis in domain.axes:
        found: list[Node] = [axis.start] * axis.has_start + [axis.stop] * axis.has_stop
        if domain.dimension == 1:
            ends = scanned(axis)
            for place in np.r_[breakpoints(node, *ends)[:most], hiding_places(node, *ends)].tolist():
                found.append(exact_zero(switches(node), place) or Number(simplest(place)))
        distinct: dict[float, Node] = {}
        for part in [*found, *sorted(constants, key=lambda part: not isinstance(part, Number))]:
            value = value_of(part)
            if axis.low < value < axis.high or (part, True) in (
                (axis.start, axis.has_start),
                (axis.stop, axis.has_stop),
            ):
                distinct.setdefault(float(f"{value:.14g}"), part)
        places.append(list(distinct.values()))
    return list(product(*places))[:most]


def is_negligible(values: Sequence[arb], beside: Sequence[arb]) -> bool:
    size = max(abs(value).upper() for value in beside)
    return all(abs(value) <= size * NEGLIGIBLE for value in values)
