"""Whether f and its first derivatives are absolutely continuous, with the next one square-integrable.

Between its breakpoints a formula is analytic. So all is decided by its expansions on both sides of each.
"""

import math
from dataclasses import dataclass
from itertools import product

from rkhs_mercer.norm.rules.exact import written
from rkhs_studio.calculus import (
    Discontinuity,
    FeasibleSet,
    break_places,
    discontinuity_at,
    first_discontinuity,
    is_analytic,
    is_lipschitz,
    is_square_integrable,
    nth_derivative,
    pieces_of,
    scanned,
    toward,
)
from rkhs_studio.formula import TWO, Axis, Box, Node, Symbol, call, number, substitute
from rkhs_studio.kernels import Check, Divergence, Singularity
from rkhs_studio.tolerances import INSET


@dataclass(frozen=True)
class Violation:
    """A condition that f is proved to break, and the check of that."""

    text: str
    check: Check


def prime(order: int) -> str:
    return "f" + ("", "′", "″", "‴", "⁽⁴⁾", "⁽⁵⁾")[order]


def violation_at(fault: Discontinuity, function: Node, axis: Axis, order: int) -> Violation:
    text = f"{prime(order)} {'jumps' if fault.is_jump else 'is unbounded'} at x = {written((fault.place,))}"
    return Violation(text, Singularity(function, Box((axis,)), fault.place, order + 1))


def scanned_inside(axis: Axis) -> tuple[float, float]:
    """Where to look for a jump in floats. One at an end that is left out is no jump of f."""
    low, high = scanned(axis)
    margin = INSET * (high - low)
    return low if axis.has_start else low + margin, high if axis.has_stop else high - margin


def local_violation(function: Node, axis: Axis, order: int) -> Violation | None:
    """For an f that cannot be cut into analytic pieces: a break at one exact place is proof enough."""
    for k, place in product(range(order), break_places(function, axis)):
        if fault := discontinuity_at(function, function, function, place, k):
            return violation_at(fault, function, axis, k)
    return None


def sobolev_violation(function: Node, axis: Axis, order: int, needs_decay: bool) -> Violation | None:
    """None proves that the derivatives below `order` are absolutely continuous and that the one of that order
    is in L²; with `needs_decay`, so is f. It may raise `Intractable`."""
    is_bounded = math.isfinite(axis.high - axis.low)
    is_regular = is_lipschitz if order == 1 else is_analytic
    if is_bounded and is_regular(function, FeasibleSet({"x1": Axis(axis.start, axis.stop)})).proved:
        return None
    for k in range(order):
        if fault := first_discontinuity(function, axis, k):
            return violation_at(fault, function, axis, k)
    for piece in pieces_of(function, axis):
        for end, way in ((piece.axis.start, 1), (piece.axis.stop, -1)):
            approach = toward(end, way)
            for k in (0, order) if needs_decay and approach.place is None else (order,):
                if is_square_integrable(slope := nth_derivative(piece.tree, k), approach):
                    continue
                text = f"the integral of the square of {prime(k)} diverges at"
                if approach.place is not None:
                    check = Singularity(function, Box((axis,)), end, k)
                    return Violation(f"{text} x = {written((end,))}", check)
                outward = substitute(slope, {"x1": call("mul", number(-way), Symbol("x1"))})
                return Violation(f"{text} infinity", Divergence(call("pow", outward, TWO)))
    return None
