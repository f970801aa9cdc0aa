"""What a formula's values cost, so that work which would take minutes is refused before it starts.

In floats the unit is an addition in an array, which takes about a nanosecond. Nothing is timed, so every
machine refuses the same input.
"""

import math
from collections.abc import Sequence

import numpy as np

from rkhs_studio.arrays import Floats
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula.floats import Values, pair_coordinates, raw_values
from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.quadrature import float_integral
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.summation import float_sum
from rkhs_studio.formula.tree import Bound, Call, Node, Number, variables
from rkhs_studio.numerics.enclosure import evaluation_steps

Window = Sequence[tuple[float, float]]

#: Some fifteen seconds, in floats and in balls.
_MAX_OPERATIONS, _MAX_BALL_STEPS = 1.5e10, 1e7
_PROBES = 4
#: What a function of numpy's costs, one from elsewhere, and the handling of a sum's term or an integral's.
_ELEMENTARY, _SPECIAL, _HANDLING = 12, 60, {"sum": 2, "integral": 4}


def affordable_values(node: Node, window: Window) -> float:
    """How many values of a function or a kernel on a box one computation may take."""
    return _MAX_OPERATIONS / _value_cost(node, tuple(window))


@cached(64)
def affordable_balls(node: Node) -> float:
    """The same in ball arithmetic. Without a sum or an integral, numpy's loops make it quicker."""
    return _MAX_BALL_STEPS / evaluation_steps(node, is_at_point=True) * (1 if has_bound(node) else 4)


def require_affordable(
    node: Node, window: Window, count: float, parameter: str = "function", size: str = ""
) -> None:
    """Refuses work that takes `count` values. `size` names a setting with which that count grows."""
    if (excess := count / affordable_values(node, window)) > 1:
        raise InputError(
            f"The {parameter} is too costly: each value takes about {_value_cost(node, tuple(window)):,.0f} "
            f"operations, and about {float(f'{count:.2g}'):,.0f} values are needed, which is "
            f"{math.ceil(10 * excess) / 10:,} times the limit. Use shorter sums or fewer integrals"
            f"{size and f', or lower {size}'}.",
            parameter,
        )


@cached(64)
def _value_cost(node: Node, window: tuple[tuple[float, float], ...]) -> float:
    """How many terms an integral or an endless sum takes shows only when it is tried, at a few points."""
    low, high = np.array(window).T
    shares = np.arange(1, 2 * _PROBES * len(low) + 1) * (math.sqrt(5) - 1) / 2 % 1
    x, y = low + (high - low) * shares.reshape(2, _PROBES, -1)
    with np.errstate(all="ignore"):
        return 1 + _operations(node, pair_coordinates(x, y)) / _PROBES


def _operations(node: Node, values: Values) -> float:
    if isinstance(node, Call):
        inside = sum(_operations(arg, values) for arg in node.args)
        return inside + _weight(node) * _count(node, values)
    if not isinstance(node, Bound) or not variables(node):  # A constant is worked out once.
        return 0
    total = 0.0

    def counting(part: Node, at: Values) -> Floats:
        nonlocal total
        total += _operations(part, at) + _HANDLING[node.kind] * _count(part, at)
        return raw_values(part, at)

    (float_sum if node.kind == "sum" else float_integral)(node, values, counting)
    return total


def _count(node: Node, values: Values) -> int:
    return math.prod(np.broadcast_shapes(*(np.shape(values[name]) for name in variables(node))))


def _weight(node: Call) -> int:
    match node:
        case Call("pow", (_, Number(2 | 3 | 4))) | Call("sqrt"):
            return 2
        case Call(name) if name in SMOOTH:
            return _ELEMENTARY if SMOOTH[name].floats.startswith("numpy") else _SPECIAL
    return {"pow": _ELEMENTARY, "matern_profile": _SPECIAL}.get(node.name, max(len(node.args) - 1, 1))
