"""What it costs to evaluate a formula, in the steps of a budget."""

from rkhs_studio.caches import cached
from rkhs_studio.calculus.budget import SECOND
from rkhs_studio.errors import InputError
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.shape import with_products
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import Bound, Call, Node, children, variables
from rkhs_studio.kernels.kernel import Kernel

#: The terms that an endless sum or an integral is taken to need.
_TYPICAL_TERMS = 2000
#: The nodes of a smooth integral in floats.
_SMOOTH_NODES = 200
_MOST_SECONDS = 60
#: In one step, so many operations are done on floats in an array, and so many on balls.
_FLOAT_OPERATIONS, _BALL_OPERATIONS = 8000, 10
#: The steps for making a set of points, and what else does not grow with it.
_OVERHEAD = 18
#: A function such as Bessel's takes the time of so many operations.
_WITH_AN_ORDER = 200


@cached(256)
def _operations(node: Node, nodes: int = _TYPICAL_TERMS) -> float:
    """For one value, if an integral takes so many nodes."""
    if not isinstance(node, Bound):
        has_order = isinstance(node, Call) and node.name in SMOOTH and SMOOTH[node.name].parameters
        return (_WITH_AN_ORDER if has_order else 1) + sum(_operations(part, nodes) for part in children(node))
    terms = float(_TYPICAL_TERMS if node.kind == "sum" else nodes)
    if node.kind == "sum" and not (variables(node.first) or variables(node.last)):
        first, last = balls.exact(node.first), balls.exact(node.last)
        if first is not None and last is not None:
            terms = float(max(1, min(int(last - first) + 1, 10**9)))
    return terms * _operations(node.term, nodes)


def ball_steps(kernel: Node) -> float:
    """For one value in ball arithmetic."""
    return _operations(kernel) / _BALL_OPERATIONS


def mending_steps(kernel: Node) -> float:
    """For one value at which floats fail, and which takes several tries in balls."""
    return 10 * ball_steps(kernel)


def array_steps(kernel: Node, count: int) -> float:
    """For so many values in floats."""
    return _operations(kernel) * (count + 2000) / _FLOAT_OPERATIONS


def affordable_values(kernel: Kernel, dimension: int, seconds: float) -> int:
    """About how many of the kernel's values floats give in that time."""
    operations = _operations(with_products(kernel.scalar(dimension), dimension), _SMOOTH_NODES)
    return int(seconds * SECOND * _FLOAT_OPERATIONS / operations)


def require_affordable(kernel: Kernel, dimension: int, count: int) -> None:
    """Raises `InputError` if the kernel's sums and integrals would take minutes for so many values."""
    if not has_bound(kernel.scalar(dimension)):
        return
    if count > (most := affordable_values(kernel, dimension, _MOST_SECONDS)):
        raise InputError(
            f"The kernel's sums and integrals are too costly for {count:,} values: a minute gives about "
            f"{most:,}. Use fewer points or terms, or a closed form."
        )


def attempt_steps(kernel: Node, size: int) -> float:
    """For the Gram matrix of so many points in floats, and its eigenvalues."""
    return (
        _OVERHEAD + (_operations(kernel) * (size**2 + 200) + 20 * size**2 + size**3 / 20) / _FLOAT_OPERATIONS
    )
