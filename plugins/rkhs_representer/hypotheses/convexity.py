"""Whether a formula is convex, by the rules of composition and by second derivatives."""

from functools import reduce
from itertools import product

from flint import fmpq_mat

from rkhs_studio.calculus import (
    ANY,
    ANYWHERE,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO_SIGN,
    Answer,
    FeasibleSet,
    Signs,
    integrated,
    interior,
    is_analytic,
    is_continuous,
    is_defined,
    metered,
    of_product,
    of_sum,
    said_of,
    slope,
    spend,
    tree_signs,
    unknown,
)
from rkhs_studio.formula import ONE, TWO, Call, Node, Symbol, balls, call, variables

AFFINE, CONVEX, CONCAVE = ZERO_SIGN, NONNEGATIVE, NONPOSITIVE


def is_convex(node: Node) -> Answer:
    """Whether the formula has a value at each point of the whole space, and is convex there."""
    is_shown = is_defined(node, ANYWHERE).proved and curvature(node) <= CONVEX
    return Answer(said_of(node, ANYWHERE, "is convex"), is_shown)


def is_strictly_convex(node: Node, name: str, region: FeasibleSet) -> Answer:
    """For one variable: it is continuous up to the ends, and its derivative rises strictly between them."""
    statement = said_of(node, region, "is strictly convex")
    inside = region.with_axis(name, interior(region.axis(name)))
    if not (is_analytic(node, inside).proved and is_continuous(node, region).proved):
        return unknown(statement)
    second = _second_derivative(node, name, name)
    return Answer(statement, second is not None and integrated(node, second, name, region) == POSITIVE)


@metered(1024)
def curvature(node: Node) -> Signs:
    """`AFFINE`, `CONVEX`, `CONCAVE` or `ANY`, on the whole space. The formula must have a value there."""
    if isinstance(node, Symbol) or not variables(node):
        return AFFINE
    bends = _of_shape(node)
    if bends == ANY and is_analytic(node, ANYWHERE).proved:
        bends = _of_second_derivatives(node)
    return bends | AFFINE


def _of_shape(node: Node) -> Signs:
    match node:
        case Call("neg", (inner,)):
            return of_product([NEGATIVE, curvature(inner)])
        case Call("add", args):
            return reduce(of_sum, map(curvature, args))
        case Call("mul", args) if len(moving := [arg for arg in args if variables(arg)]) == 1:
            factor = call("mul", *(arg for arg in args if not variables(arg)))
            return of_product([tree_signs(factor, ANYWHERE), curvature(moving[0])])
        case Call("div", (top, bottom)) if not variables(bottom):
            return of_product([tree_signs(bottom, ANYWHERE), curvature(top)])
        case Call("min", args) if all(curvature(arg) <= CONCAVE for arg in args):
            return CONCAVE
    return CONVEX if _is_convex_composition(node) else ANY


def _is_convex_composition(node: Node) -> bool:
    match node:
        case Call("max" | "exp" | "expm1", args):
            return all(curvature(arg) <= CONVEX for arg in args)
        case Call("abs" | "cosh", (inner,)):
            return _has_convex_size(inner)
        case Call("pow", (base, exponent)):
            return _is_convex_power(base, exponent)
        case Call("log", (inner,)):
            return _is_log_convex(inner)
        case Call("log1p", (inner,)):
            return _is_log_convex(call("add", ONE, inner))
        case Call("sqrt", (inner,)):
            return _is_sum_of_squares(inner)
    return False


def _is_convex_power(base: Node, exponent: Node) -> bool:
    """A constant to an affine power, or a convex size to a constant power of at least 1."""
    if not variables(base):
        return curvature(exponent) == AFFINE
    if variables(exponent) or not balls.ball(exponent) >= 1:
        return False
    power = balls.exact(exponent)
    is_of_size = (power is not None and power % 2 == 0) or tree_signs(base, ANYWHERE) <= NONNEGATIVE
    return is_of_size and _has_convex_size(base)


def _has_convex_size(node: Node) -> bool:
    """Whether the absolute value is convex."""
    return curvature(node) == AFFINE or (
        curvature(node) == CONVEX and tree_signs(node, ANYWHERE) <= NONNEGATIVE
    )


def _is_log_convex(node: Node) -> bool:
    match node:
        case _ if not variables(node):
            return tree_signs(node, ANYWHERE) == POSITIVE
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
            return tree_signs(node, ANYWHERE) <= NONNEGATIVE
        case Call("add", args):
            return all(map(_is_sum_of_squares, args))
        case Call("pow", (base, exponent)):
            return exponent == TWO and _has_convex_size(base)
    return False


def _second_derivative(node: Node, name: str, other: str) -> Node | None:
    spend(10)
    first = slope(node, name)
    return None if first is None else slope(first, other)


def _of_second_derivatives(node: Node) -> Signs:
    """For an analytic formula. In several variables, only a constant Hessian is examined."""
    names, hessian = sorted(variables(node)), []
    for pair in product(names, repeat=2):
        if (second := _second_derivative(node, *pair)) is None:
            return ANY
        if len(names) == 1:
            return tree_signs(second, ANYWHERE) if is_defined(second, ANYWHERE).proved else ANY
        if variables(second) or (entry := balls.exact(second)) is None:
            return ANY
        hessian.append(balls.to_value(entry))
    # det(tI + H) has no positive root, and so H no negative eigenvalue, if no coefficient is negative.
    shifted = (-fmpq_mat(len(names), len(names), hessian)).charpoly()
    return CONVEX if all(coefficient >= 0 for coefficient in shifted.coeffs()) else ANY
