"""Whether a formula is convex, by the rules of composition and by second derivatives."""

from functools import reduce

from flint import fmpq_mat

from rkhs_representer.calculus.signs import (
    LINE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO_SIGN,
    Level,
    is_regular,
    negated,
    plus,
    signs,
    slope,
    times,
)
from rkhs_studio.calculus.budget import metered
from rkhs_studio.calculus.signs import ANY, Signs
from rkhs_studio.formula import balls
from rkhs_studio.formula.tree import ONE, TWO, Call, Node, Symbol, call, variables

AFFINE, CONVEX, CONCAVE = ZERO_SIGN, NONNEGATIVE, NONPOSITIVE


@metered(1024)
def curvature(node: Node) -> Signs:
    """`AFFINE`, `CONVEX`, `CONCAVE` or `ANY`, on the whole space. The formula must be continuous there."""
    if isinstance(node, Symbol) or not variables(node):
        return AFFINE
    found = _of_shape(node)
    if found == ANY and is_regular(node, LINE, Level.ANALYTIC):
        found = _of_second_derivatives(node)
    return found | AFFINE


def _of_shape(node: Node) -> Signs:
    match node:
        case Call("neg", (inner,)):
            return negated(curvature(inner))
        case Call("add", args):
            return reduce(plus, map(curvature, args))
        case Call("mul", args) if len(moving := [arg for arg in args if variables(arg)]) == 1:
            factor = call("mul", *(arg for arg in args if not variables(arg)))
            return times(signs(factor, LINE), curvature(moving[0]))
        case Call("div", (top, bottom)) if not variables(bottom):
            return times(signs(bottom, LINE), curvature(top))
        case Call("max" | "exp" | "expm1", args) if all(curvature(arg) <= CONVEX for arg in args):
            return CONVEX
        case Call("min", args) if all(curvature(arg) <= CONCAVE for arg in args):
            return CONCAVE
        case Call("abs" | "cosh", (inner,)) if _has_convex_size(inner):
            return CONVEX
        case Call("pow", (base, exponent)) if not variables(exponent) and balls.ball(exponent) >= 1:
            power = balls.exact(exponent)
            is_of_size = (power is not None and power % 2 == 0) or signs(base, LINE) <= NONNEGATIVE
            return CONVEX if is_of_size and _has_convex_size(base) else ANY
        case Call("pow", (base, exponent)) if not variables(base) and curvature(exponent) == AFFINE:
            return CONVEX
        case Call("log", (inner,)) if _is_log_convex(inner):
            return CONVEX
        case Call("log1p", (inner,)) if _is_log_convex(call("add", ONE, inner)):
            return CONVEX
        case Call("sqrt", (inner,)) if _is_sum_of_squares(inner):
            return CONVEX
    return ANY


def _has_convex_size(node: Node) -> bool:
    """Whether the absolute value is convex."""
    return curvature(node) == AFFINE or (curvature(node) == CONVEX and signs(node, LINE) <= NONNEGATIVE)


def _is_log_convex(node: Node) -> bool:
    match node:
        case _ if not variables(node):
            return signs(node, LINE) == POSITIVE
        case Call("exp", (inner,)):
            return curvature(inner) <= CONVEX
        case Call("cosh", (inner,)):
            return _has_convex_size(inner)
        case Call("add" | "mul", args):
            return all(map(_is_log_convex, args))
    return False


def _is_sum_of_squares(node: Node) -> bool:
    """Of terms with a convex size, so that its root is a norm of those sizes."""
    match node:
        case _ if not variables(node):
            return signs(node, LINE) <= NONNEGATIVE
        case Call("add", args):
            return all(map(_is_sum_of_squares, args))
        case Call("pow", (base, exponent)):
            return exponent == TWO and _has_convex_size(base)
    return False


def _of_second_derivatives(node: Node) -> Signs:
    names = sorted(variables(node))
    hessian = []
    for name in names:
        first = slope(node, name)
        for other in names:
            if (second := first and slope(first, other)) is None:
                return ANY
            if len(names) == 1:
                return signs(second, LINE) if is_regular(second, LINE, Level.DEFINED) else ANY
            if variables(second) or (entry := balls.exact(second)) is None:
                return ANY
            hessian.append(balls.to_value(entry))
    # det(tI + H) has no positive root, and so H no negative eigenvalue, if no coefficient is negative.
    shifted = (-fmpq_mat(len(names), len(names), hessian)).charpoly()
    return CONVEX if all(coefficient >= 0 for coefficient in shifted.coeffs()) else ANY
