"""What a long sum or an integral in a formula allows: high precision, floats only, or nothing."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from rkhs_studio.arrays import Matrix
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    Bound,
    Domain,
    FiniteSet,
    Node,
    affordable_values,
    coordinates,
    has_bound,
    is_affordable,
    require_affordable,
    variables,
    walk,
)
from rkhs_studio.numerics import affordable_balls

#: The values that an answer with its plots takes at least, on an interval and on other domains.
_VALUES = {"kernel": (35_000, 35_000), "density": (6_000, 30_000), "function": (5_000, 50_000)}
#: Those that an answer in high precision takes.
_BALL_VALUES = 4_000


def allows_balls(node: Node, count: int = _BALL_VALUES) -> bool:
    """Whether so many values can be had in ball arithmetic."""
    return not has_bound(node) or (is_affordable(node) and count <= affordable_balls(node))


def refuse_costly(node: Node, domain: Domain, parameter: str) -> None:
    """For the kernel, the density or a function. On a finite set, the Gram matrix has its own limit."""
    if not has_bound(node):
        return
    role = parameter if parameter in _VALUES else "function"
    count = len(domain.points) if isinstance(domain, FiniteSet) else _VALUES[role][domain.dimension > 1]
    _require(node, domain, count, role, parameter)


def refuse_costly_rules(function: Node, domain: Domain, rules: Sequence[Matrix]) -> None:
    """From each rule's points. Those that agree in the coordinates of the sums and integrals share them."""
    if names := {name for part in walk(function) if isinstance(part, Bound) for name in variables(part)}:
        count = 0
        for points in rules:
            columns = (column for name, column in coordinates("x", points).items() if name in names)
            count += min(len(points), math.prod(len(np.unique(column)) for column in columns))
        _require(function, domain, count, "function", None)


def _require(node: Node, domain: Domain, count: int, role: str, parameter: str | None) -> None:
    try:
        require_affordable(node, domain.window(), count, role)
    except InputError as error:
        raise InputError(str(error), parameter) from None


def affordable_orders(
    kernel: Node, window: Sequence[tuple[float, float]], orders: list[int], values_at: Callable[[int], int]
) -> list[int]:
    """The first orders of a rule, as far as there is time for their values. It takes two to tell an error."""
    if not has_bound(kernel):
        return orders
    counts = list(accumulate(map(values_at, orders if is_affordable(kernel) else orders[:2])))
    require_affordable(kernel, window, counts[1], "kernel")
    most = affordable_values(kernel, window)
    return [order for order, count in zip(orders, counts, strict=False) if count <= most]
