"""The rule for kernels whose norm is an integral of derivatives."""

import math
from dataclasses import replace
from itertools import pairwise

from flint import arb, ctx

from rkhs_mercer.finding import Finding
from rkhs_mercer.measure import Divergent, integral
from rkhs_mercer.membership.exact import BITS, Question, shown
from rkhs_mercer.membership.regularity import prime, sobolev_fault
from rkhs_mercer.membership.sobolev import SobolevSpace, sobolev_space
from rkhs_studio.calculus.asymptotics.expand import limit
from rkhs_studio.calculus.asymptotics.scales import ball_of, sign_of
from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, budget
from rkhs_studio.calculus.pieces import nth_derivative, pieces_of, scanned, toward
from rkhs_studio.errors import InputError
from rkhs_studio.formula import balls
from rkhs_studio.formula.domains import Axis
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import Node, call, number
from rkhs_studio.numerics.smoothness import breakpoints, discontinuity
from rkhs_studio.plugin.result import Step

_SMOOTHNESS = "absolute continuity and a finite integral"


def by_derivatives(question: Question) -> Finding | None:
    axis, function = question.axis, question.function
    if not axis or not (space := sobolev_space(question.kernel, axis)):
        return None
    try:
        with budget(1.5 * SECOND):
            fault = _exact_fault(space, function, axis)
        unproved: tuple[str, ...] = ()
    except (Intractable, OutOfBudget):
        fault, unproved = _numerical_fault(space, function, axis), (_SMOOTHNESS,)
    statement = Step(space.name, _conditions(space, axis), rf"\Vert f \Vert^2 = {space.formula}")
    if fault:
        step = Step("A condition fails", f"{fault[0].upper() if fault[0] != 'f' else 'f'}{fault[1:]}.")
        return Finding(
            "not_member",
            fault,
            unproved=("that this condition fails",) * len(unproved),
            steps=(statement, step),
            is_dense=True,
        )
    how = (
        "were checked numerically only"
        if unproved
        else "were proved from the formula, with an exact expansion beside each singular point"
    )
    steps = (statement, Step("Conditions", f"These {how}. The integral's value comes from quadrature."))
    smooth = "f is" if space.order == 1 else f"f and its derivatives up to {prime(space.order - 1)} are"
    reason = f"{smooth} absolutely continuous, and {prime(space.order)} is square-integrable"
    found = Finding("member", reason, unproved=unproved, steps=steps, is_dense=True)
    try:
        value, error = _norm_squared(space, function, axis)
    except Divergent:
        reason = f"the integral of the square of {prime(space.order)} seems to diverge"
        return Finding("likely_not_member", reason, steps=(statement,), is_dense=True) if unproved else found
    except (InputError, Intractable):
        return None if unproved else found
    if _misses_a_rise(space, function, axis):
        return None if unproved else replace(found, error=math.inf)
    if not (math.isfinite(value) and error <= 1e-2 * value):
        return None if unproved else found
    return replace(found, value=value, error=error) if error <= 1e-6 * value or not unproved else None


def _end(axis: Axis, way: int) -> Node:
    return axis.start if way > 0 else axis.stop


def _conditions(space: SobolevSpace, axis: Axis) -> str:
    lower = (
        "absolutely continuous"
        if space.order == 1
        else f"absolutely continuous, as are its derivatives below order {space.order}"
    )
    pins = "".join(f", is 0 at {shown((_end(axis, way),))}" for way in space.pinned)
    state = r" At the left end, $v$ holds $f$ and those derivatives, and $\Sigma$ the mixed ones of $k$."
    return f"A member is {lower}{pins}, and makes this finite." + state * (
        space.order > 1 and bool(space.ends)
    )


def _exact_fault(space: SobolevSpace, function: Node, axis: Axis) -> str | None:
    for way in space.pinned:
        value = limit(function, toward(_end(axis, way), way))
        if value is None or sign_of(value):
            return f"f does not tend to 0 at x = {shown((_end(axis, way),))}, where k(x,x) = 0"
    return sobolev_fault(function, axis, space.order, space.needs_decay)


def _near_end(node: Node, axis: Axis, way: int) -> arb:
    """The limit at an end. Without an expansion, the value just inside it."""
    try:
        with budget(0.5 * SECOND):
            if (value := limit(node, toward(_end(axis, way), way))) is not None:
                return ball_of(value)
    except (Intractable, OutOfBudget):
        pass
    return _just_inside(node, _end(axis, way), way)


def _just_inside(node: Node, place: Node, way: int) -> arb:
    with ctx.workprec(BITS):
        return balls.ball(node, {"x1": balls.ball(place) + way * arb(2) ** -200})


def _numerical_fault(space: SobolevSpace, function: Node, axis: Axis) -> str | None:
    for way in space.pinned:
        if abs(_near_end(function, axis, way)) > 1e-20:
            return f"f does not tend to 0 at x = {shown((_end(axis, way),))}, where k(x,x) = 0"
    for order in range(space.order):
        found = discontinuity(nth_derivative(function, order), *scanned(axis))
        # At an end, the formula for a derivative may take the branch that lies outside.
        if found and not (order and found.is_jump and found.place in (axis.low, axis.high)):
            return f"{prime(order)} {'jumps' if found.is_jump else 'is unbounded'} at x = {found.place:.6g}"
    return None


def _misses_a_rise(space: SobolevSpace, function: Node, axis: Axis) -> bool:
    """Whether quadrature breaks Σ|g(b) − g(a)| ≤ ∫|g′|, as it does on a ramp too narrow for floats."""
    if not math.isfinite(axis.high - axis.low):
        return False
    lower, slope = (nth_derivative(function, order) for order in (space.order - 1, space.order))
    try:
        variation, error = integral(call("abs", slope), axis)
    except InputError:
        return False
    kinks = breakpoints(function, axis.low, axis.high)
    if any(b - a < 1e-7 * abs(b) for a, b in pairwise(kinks)):  # Floats do not hold such a piece's width.
        return True
    with ctx.workprec(BITS):
        inner = [_just_inside(lower, number(simplest(x)), 1) for x in kinks if axis.low < x < axis.high]
        values = [_near_end(lower, axis, 1), *inner, _near_end(lower, axis, -1)]
        miss = sum(abs(b - a) for a, b in pairwise(values)) - variation
        return bool(miss > 1e-9 * variation + 100 * error + 1e-40)


def _norm_squared(space: SobolevSpace, function: Node, axis: Axis) -> tuple[float, float]:
    def integrand(tree: Node) -> Node:
        return space.integrand([nth_derivative(tree, k) for k in range(space.order + 1)])

    try:
        parts, first, last = [integral(integrand(function), axis)], function, function
    except InputError:  # The derivative of √max(x, 0) is 0/0 on a whole piece, until that is simplified.
        try:
            pieces = pieces_of(function, axis)
        except Intractable:
            pieces = []
        if len(pieces) < 2:
            raise
        parts = [integral(integrand(piece.tree), piece.axis) for piece in pieces]
        first, last = pieces[0].tree, pieces[-1].tree
    with ctx.workprec(BITS):
        scale = float(ball_of(space.scale))
        at_ends = sum(
            float(
                term(
                    [
                        _near_end(nth_derivative(first if way > 0 else last, k), axis, way)
                        for k in range(space.order)
                    ]
                )
            )
            for way, term in space.ends.items()
        )
    inside, error = (sum(column) / scale for column in zip(*parts, strict=True))
    return at_ends + inside, error + 1e-14 * abs(at_ends)
