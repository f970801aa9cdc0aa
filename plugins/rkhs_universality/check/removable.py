"""Writes sin(u)/u as sinc(u), which has a value at 0 without a limit."""

from functools import lru_cache

from rkhs_studio.formula.tree import ONE, Call, Node, Number, call, number, rebuild
from rkhs_studio.kernels.algebra.factoring import is_identical
from rkhs_studio.kernels.algebra.form import ZERO, Form
from rkhs_studio.kernels.algebra.functions import power
from rkhs_studio.kernels.algebra.limits import Intractable
from rkhs_studio.kernels.algebra.normal import normal
from rkhs_studio.kernels.algebra.region import ANYWHERE
from rkhs_studio.kernels.algebra.writing import to_tree
from rkhs_universality.check.rules.parts import coefficients_of, tree_factors


@lru_cache(maxsize=256)
def with_limits(node: Node) -> Node:
    """The same function, with a value at the zeros that a sine shares with a denominator."""
    node = rebuild(node, with_limits)
    if not (isinstance(node, Call) and node.name == "div"):
        return node
    above, below = tree_factors(node.args[0]), tree_factors(node.args[1])
    for i, top in enumerate(above):
        sine, count = _raised(top)
        if not (isinstance(sine, Call) and sine.name == "sin"):
            continue
        for j, bottom in enumerate(below):
            base, times = _raised(bottom)
            if times == count and (ratio := _constant_ratio(sine.args[0], base)) is not None:
                sinc = call("sinc", sine.args[0])
                above[i] = call(
                    "mul", to_tree(ratio**count), sinc if count == 1 else call("pow", sinc, number(count))
                )
                below[j] = ONE
                return with_limits(call("div", call("mul", *above), call("mul", *below)))
    return node


def _raised(node: Node) -> tuple[Node, int]:
    match node:
        case Call("pow", (base, Number(value))) if value.denominator == 1 and 0 < value <= 20:
            return base, int(value)
    return node, 1


def _constant_ratio(first: Node, second: Node) -> Form | None:
    try:
        top, bottom = normal(first), normal(second)
        if not (top.variables and bottom.variables):
            return None
        # Terms with the same variables, whatever constants they carry, give the only possible ratio.
        leading = [_coefficient(form, top) for form in (top, bottom)]
        ratio = leading[0] * power(leading[1], -1, ANYWHERE)
        return ratio if is_identical(top, ratio * bottom) else None
    except Intractable:
        return None


def _coefficient(form: Form, pattern: Form) -> Form:
    """The constant with which the form holds the first varying term of the pattern."""
    return coefficients_of(form).get(next(filter(None, coefficients_of(pattern)), ()), ZERO)
