"""What it costs to evaluate a formula, in the steps of a budget."""

from dataclasses import replace

from rkhs_studio.caches import cached
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import Bound, Call, Node, call, children, number, rebuild, variables

#: The terms that an endless sum or an integral is taken to need.
_TYPICAL_TERMS = 2000
#: Of a longer sum, balls add up only the first terms, and bound the rest.
_MOST_ADDED = 100_000
#: In one step, so many operations are done on floats in an array, and so many on balls.
_FLOAT_OPERATIONS, _BALL_OPERATIONS = 8000, 10
#: The steps for making a set of points, and what else does not grow with it.
_OVERHEAD = 18
#: A function such as Bessel's takes the time of so many operations.
_WITH_AN_ORDER = 200


@cached(256)
def _operations(node: Node) -> float:
    if not isinstance(node, Bound):
        has_order = isinstance(node, Call) and node.name in SMOOTH and SMOOTH[node.name].parameters
        return (_WITH_AN_ORDER if has_order else 1) + sum(map(_operations, children(node)))
    return _terms(node) * _operations(node.term)


def _terms(node: Bound) -> float:
    if node.kind == "sum" and not (variables(node.first) or variables(node.last)):
        first, last = balls.exact(node.first), balls.exact(node.last)
        if first is not None and last is not None:
            return float(max(1, min(int(last - first) + 1, 10**9)))
    return _TYPICAL_TERMS


def ball_steps(kernel: Node) -> float:
    """For one value in ball arithmetic."""
    return _operations(kernel) / _BALL_OPERATIONS


def certificate_steps(kernel: Node, size: int) -> float:
    """The steps for cᵀKc on so many points in balls. It counts only with sums or integrals."""
    if not has_bound(kernel):
        return 0
    from rkhs_studio.numerics.enclosure import evaluation_steps

    return size**2 * evaluation_steps(_as_enclosed(kernel), is_at_point=True) / _BALL_OPERATIONS


def _as_enclosed(node: Node) -> Node:
    node = rebuild(node, _as_enclosed)
    if isinstance(node, Bound) and _terms(node) > _MOST_ADDED:
        return replace(node, last=call("add", node.first, number(_TYPICAL_TERMS)))
    return node


def mending_steps(kernel: Node) -> float:
    """For one value at which floats fail, and which takes several tries in balls."""
    return 10 * ball_steps(kernel)


def array_steps(kernel: Node, count: int) -> float:
    """For so many values in floats."""
    return _operations(kernel) * (count + 2000) / _FLOAT_OPERATIONS


def attempt_steps(kernel: Node, size: int) -> float:
    """For the Gram matrix of so many points in floats, and its eigenvalues."""
    return (
        _OVERHEAD + (_operations(kernel) * (size**2 + 200) + 20 * size**2 + size**3 / 20) / _FLOAT_OPERATIONS
    )
