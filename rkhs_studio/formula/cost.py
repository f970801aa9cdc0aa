"""What a formula's values cost in floats, so that work which would take minutes is refused before it starts.

The unit is an addition in an array, which takes about a nanosecond. Nothing is timed, so every machine
refuses the same input.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Floats
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula.floats import Values, raw_values
from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.quadrature import float_integral
from rkhs_studio.formula.summation import float_sum
from rkhs_studio.formula.tree import Bound, Call, Node, Number, variables

#: The range of each coordinate.
Window = Sequence[tuple[float, float]]

_PER_SECOND, _SECONDS = 1e9, 15
_PROBES = 4
#: The trial is given up where one value takes more than this.
_MAX_PER_VALUE = 1e8
#: What a function of numpy's costs, one from elsewhere, and the handling of a sum's term or an integral's.
_ELEMENTARY, _SPECIAL, _HANDLING = 12, 24, {"sum": 2, "integral": 4}
_WEIGHTS = {"sqrt": 2, "pow": 24, "gcd": 36, "lcm": 36}
_WEIGHTS |= dict.fromkeys(("besseli", "besselj", "besselk", "matern_profile"), 300)


@dataclass(frozen=True)
class Probes:
    """The values of each variable at which a formula is tried.

    In a Gram matrix, a part that sees x alone or y alone is worked out once for `shared_by` entries.
    """

    values: tuple[tuple[str, tuple[float, ...]], ...]
    shared_by: int = 1


class _Hopeless(Exception):
    pass


def affordable_values(node: Node, window: Window | Probes = (), seconds: float = _SECONDS) -> float:
    """How many values of a function or a kernel on a box can be had in about that time."""
    return seconds * _PER_SECOND / _value_cost(node, _probes(node, window))


def require_affordable(
    node: Node,
    window: Window | Probes,
    count: float,
    parameter: str = "function",
    size: str = "",
    seconds: float = _SECONDS,
) -> None:
    """Refuses work that takes `count` values. `size` names a setting with which that count grows."""
    if count <= (affordable := affordable_values(node, window, seconds)):
        return
    if affordable:
        cause = (
            f"each value takes about {_value_cost(node, _probes(node, window)):,.0f} operations, and about "
            f"{float(f'{count:.2g}'):,.0f} values are needed, which is "
            f"{math.ceil(10 * count / affordable) / 10:,} times the limit"
        )
    else:
        cause, size = f"each value takes more than {_MAX_PER_VALUE:,.0f} operations", ""
    advice = f"Use shorter sums or fewer integrals{size and f', or lower {size}'}"
    raise InputError(f"The {parameter} is too costly: {cause}. {advice}.", parameter)


def probe_shares(place: int) -> Floats:
    """A few well-spread numbers between 0 and 1, and others for each place."""
    return (place * _PROBES + np.arange(1, _PROBES + 1)) * (math.sqrt(5) - 1) / 2 % 1


def _probes(node: Node, window: Window | Probes) -> Probes:
    """A variable that the window does not cover is tried between 0 and 1."""
    if isinstance(window, Probes):
        return window
    ranges = {f"{name}{i + 1}": ends for name in "xy" for i, ends in enumerate(window)}
    probes = []
    for place, name in enumerate(sorted(variables(node))):
        low, high = ranges.get(name, (0, 1))
        probes.append((name, tuple((low + (high - low) * probe_shares(place)).tolist())))
    return Probes(tuple(probes))


@cached(64)
def _value_cost(node: Node, probes: Probes) -> float:
    """How many terms an integral or an endless sum takes shows only when it is tried, at a few points."""
    values = {name: np.array(tried) for name, tried in probes.values}
    try:
        with np.errstate(all="ignore"):
            return 1 + _operations(node, values, probes.shared_by) / _PROBES
    except _Hopeless:
        return math.inf


def _is_one_sided(node: Node) -> bool:
    sides = {name.rstrip("0123456789") for name in variables(node)}
    return sides in ({"x"}, {"y"})


def _operations(node: Node, values: Values, shared_by: int = 1) -> float:
    if shared_by > 1 and _is_one_sided(node):
        return _operations(node, values) / shared_by
    if isinstance(node, Call):
        inside = sum(_operations(arg, values, shared_by) for arg in node.args)
        return inside + _weight(node) * _count(node, values)
    if not isinstance(node, Bound) or not variables(node):  # A constant is worked out once.
        return 0
    total = 0.0

    def counting(part: Node, at: Values) -> Floats:
        nonlocal total
        total += _operations(part, at) + _HANDLING[node.kind] * _count(part, at)
        if total > _PROBES * _MAX_PER_VALUE:
            raise _Hopeless
        return raw_values(part, at)

    (float_sum if node.kind == "sum" else float_integral)(node, values, counting)
    return total


def _count(node: Node, values: Values) -> int:
    return math.prod(np.broadcast_shapes(*(np.shape(values[name]) for name in variables(node))))


def _weight(node: Call) -> int:
    match node:
        case Call("pow", (_, Number(2 | 3 | 4))):
            return 2
        case Call(name) if name in _WEIGHTS:
            return _WEIGHTS[name]
        case Call(name) if name in SMOOTH:
            return _ELEMENTARY if SMOOTH[name].floats.startswith("numpy") else _SPECIAL
    return max(len(node.args) - 1, 1)
