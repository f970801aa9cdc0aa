"""Whether a formula is continuous throughout a region."""

from fractions import Fraction

from rkhs_studio.calculus.algebra.defined import cannot_jump, is_defined
from rkhs_studio.calculus.algebra.display import said_of, shown
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import Form, variable
from rkhs_studio.calculus.algebra.normal import normal, substituted
from rkhs_studio.calculus.algebra.region import ANYWHERE, FeasibleSet
from rkhs_studio.calculus.algebra.signs import is_positive
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.answer import Answer, unknown
from rkhs_studio.calculus.budget import SECOND, Intractable, attempt, metered
from rkhs_studio.calculus.pieces import discontinuities, first_discontinuity
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import Axis, value_of
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import Bound, Call, Node, Number, Symbol, rebuild, substitute, variables
from rkhs_studio.numerics.smoothness import breakpoints, can_break, discontinuity

_MAX_NESTED_STEPS = 4


@metered(1024)
def is_continuous(node: Node, region: FeasibleSet) -> Answer:
    """Whether the formula has a value or takes its limit at each point of the region, and is continuous."""
    statement = said_of(node, region, "is continuous")
    if is_defined(node, region).proved and _is_continuous_where_defined(node, region):
        return Answer(statement, proved=True)
    if len(names := variables(node)) != 1:
        return unknown(statement)
    (name,) = names
    axis = region.axis(name)
    try:
        fault = first_discontinuity(substitute(node, {name: Symbol("x1")}), axis)
    except (Intractable, InputError) as error:
        return unknown(statement, error)
    if fault is None:
        return Answer(statement, proved=True)
    reason = f"it {'jumps' if fault.is_jump else 'is unbounded'} at ${shown(fault.place, ANYWHERE)}$"
    fills_axis = axis.low < axis.high and not (axis.is_whole or region.is_hull or region.facts)
    return Answer(statement, proved=False, refuted=fills_axis, reason=reason)


def require_continuous(node: Node, low: float, high: float, consequence: str, variable: str = "x1") -> None:
    """Refuses a function with a pole or a jump. `consequence` is a sentence on why a jump will not do."""
    if (jump := require_finite(node, low, high, variable)) is not None:
        where = f"{variable.removesuffix('1')} = {jump:.10g}"
        raise InputError(f"The function is not continuous: it jumps at {where}. {consequence}")


def require_finite(node: Node, low: float, high: float, variable: str = "x1") -> float | None:
    """Refuses a function with a pole, and gives the place of its first jump, if it has one."""
    fault = discontinuity(node, low, high, variable)
    pole = fault.place if fault and not fault.is_jump else None
    # A faint pole escapes floats.
    if pole is None and can_break(node) and breakpoints(node, low, high, variable):
        pole = _exact_pole(substitute(node, {variable: Symbol("x1")}), low, high)
    if pole is not None:
        where = f"{variable.removesuffix('1')} = {pole:.10g}"
        raise InputError(f"The function is not finite at {where}: it is unbounded there, so not continuous.")
    return fault.place if fault else None


@metered(64)
def _exact_pole(node: Node, low: float, high: float) -> float | None:
    axis = Axis(Number(simplest(low)), Number(simplest(high)))
    pole = attempt(SECOND / 10, lambda: next((f for f in discontinuities(node, axis) if not f.is_jump), None))
    return value_of(pole.place) if pole else None


def is_jump_free(node: Node) -> bool:
    """`cannot_jump`, for a formula whose sums and integrals are proved to converge.

    That proof gives a majorant on each compact set, so the convergence is uniform there.
    """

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

    return cannot_jump(opened(node))


def _is_continuous_where_defined(node: Node, region: FeasibleSet) -> bool:
    if is_jump_free(node):
        return True
    try:
        return _is_composed(node, region) or _pieces_meet(normal(node, region), region)
    except Intractable:
        return False


def _is_composed(node: Node, region: FeasibleSet) -> bool:
    """Whether a formula that has a value is a continuous function of continuous parts."""
    if not isinstance(node, Call):
        return False
    outermost = Call(node.name, tuple(Symbol("t") if variables(arg) else arg for arg in node.args))
    is_exponential = node.name == "pow" and is_positive(normal(node.args[0], region), region).proved
    return (is_exponential or cannot_jump(outermost)) and all(
        is_continuous(arg, region).proved for arg in node.args
    )


def _pieces_meet(form: Form, region: FeasibleSet, depth: int = 0) -> bool:
    """Whether the pieces on the two sides of each step, and the value on it, agree there."""
    steps = [part.args[0] for part in form.walk() if part.name in ("sign", "zero") and part.variables]
    if not steps:
        return is_jump_free(to_tree(form)) and is_defined(to_tree(form), region).proved
    edge = _solved(steps[0])
    if edge is None or depth == _MAX_NESTED_STEPS:
        return False
    on_edge = substituted(form, edge, region)
    for way in (1, -1):
        piece = substituted(form, {}, region.assuming(steps[0] * way, True))
        if not _pieces_meet(piece, region.assuming(steps[0] * way, False), depth + 1):
            return False
        if not is_identical(substituted(piece, edge, region), on_edge).proved:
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
