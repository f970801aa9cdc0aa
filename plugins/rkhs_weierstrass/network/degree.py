"""Whether an activation is a polynomial, which no network can get past."""

from flint import ctx

from rkhs_studio.formula import balls
from rkhs_studio.formula.series import taylor
from rkhs_studio.formula.tree import Call, Node, Symbol, variables
from rkhs_weierstrass.minimax.bounds import MAX_PROVED_DEGREE


def polynomial_degree(node: Node) -> int | None:
    """A degree that the tree certainly does not exceed, or None if its shape is not that of a polynomial."""
    bound = _degree_bound(node)
    if bound > MAX_PROVED_DEGREE:
        return None
    with ctx.workprec(200):
        coefficients = taylor(node, "x1", 0, int(bound) + 1)
    if coefficients is None:
        return int(bound)
    return max((k for k, coefficient in enumerate(coefficients) if not coefficient.is_zero()), default=0)


def _degree_bound(node: Node) -> float:
    match node:
        case _ if not variables(node):
            return 0
        case Symbol():
            return 1
        case Call("add" | "neg", terms):
            return max(map(_degree_bound, terms))
        case Call("mul", factors):
            return sum(map(_degree_bound, factors))
        case Call("div", (top, bottom)) if not variables(bottom):
            return _degree_bound(top)
        case Call("pow", (base, exponent)) if not variables(exponent):
            power = balls.exact(exponent)
            if power is not None and power.denominator == 1 and 0 <= power <= MAX_PROVED_DEGREE:
                return int(power) * _degree_bound(base) if power else 0
    return float("inf")
