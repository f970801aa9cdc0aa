"""A proof that a formula has a value and is continuous throughout a compact region."""

from fractions import Fraction
from functools import lru_cache

from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.defined import is_continuous, is_defined
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import Form, variable
from rkhs_studio.calculus.normal import normal, substituted
from rkhs_studio.calculus.region import Region
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.tree import Bound, Call, Node, rebuild, variables
from rkhs_universality.check.rules.parts import is_psd, points_in


@lru_cache(maxsize=1024)
def is_continuous_on(node: Node, region: Region) -> bool:
    try:
        if _cannot_jump(node):
            # The PSD rules know further reasons why a kernel has a value.
            return is_defined(node, region) or (points_in(node) == "xy" and is_psd(node, region))
        return is_defined(node, region) and _pieces_meet(normal(node, region), region)
    except Intractable:
        return False


def _cannot_jump(node: Node) -> bool:
    """A sum or an integral that is proved to converge has a majorant, so it converges uniformly."""

    def opened(part: Node) -> Node:
        if isinstance(part, Bound) and not (variables(part.first) or variables(part.last)):
            return without_index_powers(opened(part.term), part.variable)
        return rebuild(part, opened)

    def without_index_powers(part: Node, index: str) -> Node:
        """At each index, a power with the index as its exponent is one with a constant exponent."""
        part = rebuild(part, lambda child: without_index_powers(child, index))
        if isinstance(part, Call) and part.name == "pow" and variables(part.args[1]) == {index}:
            return part.args[0]
        return part

    return is_continuous(opened(node))


def _pieces_meet(form: Form, region: Region, depth: int = 4) -> bool:
    """Whether the pieces on the two sides of each step, and the value on it, agree there."""
    steps = [part.args[0] for part in form.walk() if part.name in ("sign", "zero") and part.variables]
    if not steps:
        return _cannot_jump(to_tree(form)) and is_defined(to_tree(form), region)
    edge = _solved(steps[0])
    if edge is None or depth == 0:
        return False
    on_edge = substituted(form, edge, region)
    for way in (1, -1):
        piece = substituted(form, {}, region.assuming(steps[0] * way, True))
        if not _pieces_meet(piece, region.assuming(steps[0] * way, False), depth - 1):
            return False
        if not is_identical(substituted(piece, edge, region), on_edge):
            return False
    return True


def _solved(form: Form) -> dict[str, Form] | None:
    """The value of one variable at which the form is 0, if it is linear in that variable."""
    for name in sorted(form.variables):
        slope = form.terms.get(variable(name).ordered[0][0], Fraction(0))
        rest = form - variable(name) * slope
        if slope and name not in rest.variables:
            return {name: rest * (-1 / slope)}
    return None
