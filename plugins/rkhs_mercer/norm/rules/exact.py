"""Small steps that the rules share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product

import numpy as np
from flint import acb, arb

from rkhs_mercer.measure import spike_candidates
from rkhs_studio.calculus import (
    ANYWHERE,
    SECOND,
    Answer,
    FeasibleSet,
    Form,
    attempt,
    ball_of,
    exact_zero,
    is_continuous,
    is_defined,
    is_in_domain,
    is_short,
    is_truth,
    normal,
    point_latex,
    region_of,
    scanned,
    shown,
    simplified,
    to_tree,
    variable,
)
from rkhs_studio.formula import (
    ZERO,
    Axis,
    Bound,
    Box,
    Call,
    Node,
    Number,
    Point,
    Value,
    call,
    point_text,
    rebuild,
    simplest,
    summands,
    switches,
    value_of,
    variables,
    walk,
)
from rkhs_studio.kernels import figure, precisions_for, settled_sign, value_at
from rkhs_studio.numerics import breakpoints

X, Y = variable("x1"), variable("y1")
BITS = 600
_MAX_WRITTEN_OUT = 30
#: A ball at `BITS` that is below this, relative to the sizes around it, suggests 0. It proves nothing.
NEGLIGIBLE = 1e-80


@dataclass(frozen=True)
class Question:
    """Is the function in the space of the kernel on the box?"""

    kernel: Node
    function: Node
    domain: Box
    is_psd: Answer

    @property
    def axis(self) -> Axis | None:
        return self.domain.axes[0] if self.domain.dimension == 1 else None

    @property
    def is_everywhere(self) -> bool:
        return all((axis.low, axis.high) == (-math.inf, math.inf) for axis in self.domain.axes)

    @property
    def has_values(self) -> Answer:
        """A normal form stands for its formula only where that has a value, or takes its limit."""
        region = region_of(self.domain)
        has_kernel = self.is_psd.proved or is_defined(self.kernel, region).proved
        has_function = has_values(self.function, region)
        return Answer("$k$ and $f$ have values on the whole domain", has_kernel and has_function)


def has_values(function: Node, region: FeasibleSet) -> bool:
    """Whether the formula is proved to have a value, or to take its limit, at each point, and its normal form
    the same one. That of sign(x)²·x/x has another: it is 0 at 0."""
    if is_defined(function, region).proved:
        return True
    return is_continuous(function, region).proved and bool(
        attempt(SECOND, lambda: is_continuous(to_tree(normal(function, region)), region).proved)
    )


def with_breaks_shown(node: Node) -> Node:
    """The same function with short sums written out and every test a comparison, so that all breaks show."""
    node = rebuild(node, with_breaks_shown)
    match node:
        case Call("where", (test, yes, no)) if not is_truth(test):
            return call("where", call("ne", test, ZERO), yes, no)
        case Bound() if (terms := summands(node, _MAX_WRITTEN_OUT)) is not None:
            return call("add", *terms)
    return node


def is_nonzero_at(function: Node, point: Point) -> Answer:
    sign = settled_sign(lambda: value_at(function, point), precisions_for(function)[:3])
    return Answer(rf"$f({point_latex(point)}) \ne 0$", bool(sign))


def written(point: Point) -> str:
    """An exact point, for a sentence."""
    return point_text(simplified(point))


def typeset(constant: Form) -> str:
    text = shown(constant, ANYWHERE)
    return text if len(text) < 80 else rf"{figure(ball_of(constant), 6)}\ldots"


def complex_figure(z: acb) -> str:
    """To six digits. A part that the ball does not tell from 0 is left out."""
    real, imag = (figure(part, 6) if part != 0 else None for part in (z.real, z.imag))
    imag = {"1": "i", "-1": "-i", None: ""}.get(imag, f"{imag}i")
    return (f"{real}+{imag}".replace("+-", "-") if real and imag else real or imag or "0").replace("-", "−")


def closed_form(norm_squared: Form) -> str:
    """The equation in LaTeX, if it is short."""
    text = shown(norm_squared, ANYWHERE)
    return rf"\Vert f \Vert^2 = {text}" if is_short(text) and len(text) < 160 else ""


def special_points(node: Node, domain: Box, most: int = 40) -> list[Point]:
    """Points of the box that a formula singles out: its kinks, its peaks and its numbers, and the ends."""
    constants = [part for part in walk(node) if not variables(part)]
    constants += [call("neg", part) for part in constants] + [Number(Fraction(0))]
    places = []
    for axis in domain.axes:
        marked: list[Node] = axis.closed_ends
        if domain.dimension == 1:
            ends = scanned(axis)
            for place in np.r_[breakpoints(node, *ends)[:most], spike_candidates(node, *ends)].tolist():
                marked.append(exact_zero(switches(node), place) or Number(simplest(place)))
        distinct: dict[float, Node] = {}
        for part in [*marked, *sorted(constants, key=lambda part: not isinstance(part, Number))]:
            value = value_of(part)
            if axis.low <= value <= axis.high:
                distinct.setdefault(float(f"{value:.14g}"), part)
        places.append(list(distinct.values()))
    return [point for point in islice(product(*places), most) if is_in_domain(point, domain).proved]


def is_negligible(values: Sequence[Value], beside: Sequence[Value]) -> bool:
    size = max(abs(arb(value)).upper() for value in beside)
    return all(abs(arb(value)) <= size * NEGLIGIBLE for value in values)
