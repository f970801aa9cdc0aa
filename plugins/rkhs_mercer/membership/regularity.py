"""Whether f and its first derivatives are absolutely continuous, with the next one square-integrable.

Between its breakpoints a formula is analytic. So all is decided by its expansions on both sides of each.
"""

import math

from rkhs_mercer.membership.exact import shown
from rkhs_studio.calculus.analyticity import is_analytic, is_lipschitz
from rkhs_studio.calculus.asymptotics.expand import is_square_integrable
from rkhs_studio.calculus.pieces import Discontinuity, first_discontinuity, nth_derivative, pieces_of, toward
from rkhs_studio.calculus.region import Region
from rkhs_studio.formula.domains import Axis
from rkhs_studio.formula.tree import (
    Node,
)


def prime(order: int) -> str:
    return "f" + ("", "′", "″", "‴")[order] if order < 4 else f"derivative {order} of f"


def described(fault: Discontinuity, order: int) -> str:
    return f"{prime(order)} {'jumps' if fault.is_jump else 'is unbounded'} at x = {shown((fault.place,))}"


def sobolev_fault(function: Node, axis: Axis, order: int, needs_decay: bool) -> str | None:
    """None proves that the derivatives below `order` are absolutely continuous and that the one of that order
    is in L²; with `needs_decay`, so is f. Otherwise, what is proved to fail. It may raise `Intractable`."""
    is_bounded = math.isfinite(axis.high - axis.low)
    is_regular = is_lipschitz if order == 1 else is_analytic
    if is_bounded and is_regular(function, Region({"x1": Axis(axis.start, axis.stop)})).proved:
        return None
    for k in range(order):
        if fault := first_discontinuity(function, axis, k):
            return described(fault, k)
    pieces = pieces_of(function, axis)
    for piece in pieces:
        for end, way in ((piece.axis.start, 1), (piece.axis.stop, -1)):
            approach = toward(end, way)
            for k in (0, order) if needs_decay and approach.place is None else (order,):
                if not is_square_integrable(nth_derivative(piece.tree, k), approach):
                    where = "infinity" if approach.place is None else f"x = {shown((end,))}"
                    return f"the integral of the square of {prime(k)} diverges at {where}"
    return None
