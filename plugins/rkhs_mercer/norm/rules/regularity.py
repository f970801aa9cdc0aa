"""Whether f and its first derivatives are absolutely continuous, with the next one square-integrable.

Between its breakpoints a formula is analytic. So all is decided by its expansions on both sides of each.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from rkhs_mercer.norm.rules.exact import written
from rkhs_studio.arrays import Vector
from rkhs_studio.calculus import (
    HALF,
    Approach,
    Discontinuity,
    FeasibleSet,
    Form,
    Intractable,
    Rational,
    break_places,
    discontinuity_at,
    first_discontinuity,
    is_analytic,
    is_lipschitz,
    is_square_integrable,
    limit,
    normal,
    nth_derivative,
    pieces_of,
    scanned,
    steady_part,
    to_tree,
    toward,
    without_sinc,
)
from rkhs_studio.formula import (
    COMPARISONS,
    TWO,
    ZERO,
    Axis,
    Bound,
    Box,
    Call,
    Node,
    Symbol,
    call,
    minus,
    number,
    raw_values,
    rebuild,
    substitute,
    variables,
)
from rkhs_studio.kernels import Check, Divergence, Singularity
from rkhs_studio.numerics import breakpoints, discontinuity
from rkhs_studio.tolerances import INSET, NOISE, ROOT_ROUNDING, ROUGH

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_MAX_PLACES = 200
_X = Symbol("x1")


@dataclass(frozen=True)
class Violation:
    """A condition that f is proved to break, and the check of that."""

    text: str
    check: Check


def prime(order: int) -> str:
    return "f" + (("", "′", "″", "‴")[order] if order < 4 else f"⁽{str(order).translate(_RAISED)}⁾")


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


def infinite_energy(function: Node | Form, approach: Approach) -> Node | None:
    """None proves that the square of a formula, or a form that is a square, has a finite integral along the
    approach. Otherwise it gives what diverges, as terms in x1 → ∞. It may raise `Intractable`."""
    root = call("sqrt", to_tree(function)) if isinstance(function, Form) else function
    try:
        if is_square_integrable(root, approach):
            return None
    except Intractable:
        if approach.place is not None:
            raise
        square = function if isinstance(function, Form) else normal(without_sinc(function)) ** 2
        if is_square_integrable(root := call("sqrt", to_tree(steady_part(square))), approach):
            return None
    root = _along(root, approach)
    return call("pow", root if approach.place is None else call("div", root, _X), TWO)


def _along(node: Node, approach: Approach) -> Node:
    """The formula in a variable x1 → ∞ that follows the approach."""
    if approach.place is None:
        return substitute(node, {"x1": call("mul", number(approach.way), _X)})
    return substitute(
        node, {"x1": call("add", to_tree(approach.place), call("div", number(approach.way), _X))}
    )


def outgrowth(function: Node, diagonal: Form, approach: Approach) -> Divergence | None:
    """The check, if f(x)²/k(x,x) is proved to tend to infinity along the approach."""
    ratio = call("div", call("pow", function, TWO), to_tree(diagonal))
    with suppress(Intractable):
        if limit(ratio, approach) is None:
            return Divergence(call("div", _along(ratio, approach), _X))
    return None


def sobolev_violation(function: Node, axis: Axis, order: Rational, needs_decay: bool) -> Violation | None:
    """None proves that f is continuous and in Hˢ, for the order s > ½. Without `needs_decay`, only the top
    derivative need be in L² far out. It may raise `Intractable`.

    Let m = ⌈s⌉, and let d be the distance to a breakpoint. By Hardy's inequality, a piece is in Hˢ if
    d^(m−s)·f⁽ᵐ⁾ is in L². If f⁽ᵐ⁾ has a leading term there, that is also needed. Pieces join if their
    derivatives of order below s − ½ agree. If s − ½ is whole, that one's two sides must differ by L²(dx/d).
    """
    is_bounded, whole = math.isfinite(axis.high - axis.low), math.ceil(order)
    is_regular = is_lipschitz if whole == 1 else is_analytic
    if is_bounded and is_regular(function, FeasibleSet({"x1": Axis(axis.start, axis.stop)})).proved:
        return None
    for k in range(math.ceil(order - HALF)):
        if fault := first_discontinuity(function, axis, k):
            return violation_at(fault, function, axis, k)
    pieces = pieces_of(function, axis)
    for piece, way in product(pieces, (1, -1)):
        approach = toward(end := piece.axis.start if way > 0 else piece.axis.stop, way)
        if approach.place is None:
            if violation := _far_violation(piece.tree, approach, order, needs_decay):
                return violation
        elif _is_too_steep(nth_derivative(piece.tree, whole), end, way, whole - order):
            text = f"the integral of the square of {prime(whole)} diverges"
            text = text if whole == order else f"f is too rough for the Sobolev order {order}"
            return Violation(
                f"{text} at x = {written((end,))}", Singularity(function, Box((axis,)), end, whole)
            )
    for left, right in pairwise(pieces) if whole - order == HALF else ():
        place = right.axis.start
        mirrored = substitute(
            nth_derivative(left.tree, whole - 1), {"x1": minus(call("mul", TWO, place), _X)}
        )
        if _is_too_steep(minus(nth_derivative(right.tree, whole - 1), mirrored), place, 1, -HALF):
            text = f"{prime(whole - 1)} differs on the two sides of x = {written((place,))}"
            return Violation(text, Singularity(function, Box((axis,)), place, whole))
    return None


def _is_too_steep(node: Node, place: Node, way: int, exponent: Rational) -> bool:
    """Whether the formula times a power of the distance is not in L² on that side of the place."""
    weight = call("pow", call("mul", number(way), minus(_X, place)), number(exponent))
    return not is_square_integrable(call("mul", node, weight) if exponent else node, toward(place, way))


def _far_violation(tree: Node, approach: Approach, order: Rational, needs_decay: bool) -> Violation | None:
    """The derivative above a fractional order must be seen to be in L², and is never the first that is shown
    not to be: what has an expansion or steady waves is in L² only if its derivative is."""
    for k in sorted({math.floor(order), math.ceil(order)} | ({0} if needs_decay else set())):
        if square := infinite_energy(nth_derivative(tree, k), approach):
            return Violation(
                f"the integral of the square of {prime(k)} diverges at infinity", Divergence(square)
            )
    return None


def numerical_jump(function: Node, axis: Axis) -> float | None:
    """A place where f seems to jump, or to have a value of its own, as (sin x == 0.3) has at no float."""
    if (jump := discontinuity(function, *scanned_inside(axis))) and jump.is_jump:
        return jump.place
    for place in breakpoints(function, *scanned_inside(axis))[:_MAX_PLACES]:
        steps = (abs(place) or 1) * ROOT_ROUNDING * np.array([-1, 1])
        own = float(raw_values(_on_switches(function, place, steps), {"x1": place}))
        near, nearer = (raw_values(function, {"x1": place + steps * share}) for share in (1, ROUGH))
        with np.errstate(invalid="ignore"):  # Beside a pole, all of these may overflow.
            if (abs(own - nearer) > 100 * abs(near - nearer) + NOISE * abs(own)).all():
                return place
    return None


def _on_switches(node: Node, place: float, steps: Vector) -> Node:
    """The formula as it is where each of its switches that vanishes near the place is exactly 0."""

    def vanishes(switch: Node) -> bool:
        beside = abs(raw_values(switch, {"x1": place + 10 * steps})).min()
        return bool(variables(switch) and abs(raw_values(switch, {"x1": place})) < beside / 10)

    match node:
        case Bound():  # Its switches may move with its index.
            return node
        case Call(name, (left, right)) if name in COMPARISONS and vanishes(minus(left, right)):
            return call(name, ZERO, ZERO)
        case Call("sign" | "where" | "pow" as name, (first, *others)) if vanishes(first):
            return call(name, ZERO, *(_on_switches(other, place, steps) for other in others))
        case Call("floor", (inner,)) if math.isfinite(level := np.rint(raw_values(inner, {"x1": place}))):
            return number(int(level)) if vanishes(minus(inner, number(int(level)))) else node
    return rebuild(node, lambda child: _on_switches(child, place, steps))
