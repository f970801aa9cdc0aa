"""The ranges of a formula's constants, as in `; 0<a<=2`, `; a in (0,2]` and `; n in N`."""

import math
from collections.abc import Mapping

from rkhs_studio.formula.domains import Axis, value_of
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.reading.conditions import limits
from rkhs_studio.formula.reading.reader import Reading
from rkhs_studio.formula.reading.tokens import error_at
from rkhs_studio.formula.scalars import in_coordinates
from rkhs_studio.formula.structure import tree_factors
from rkhs_studio.formula.tree import INFINITY, Node, call, minus, number, substitute, variables

_BITS = 4096
_End = tuple[Node, bool]


def ranges_of(text: str, reading: Reading, values: Mapping[str, Node]) -> dict[str, Axis]:
    """A condition on constants that have `values` must hold."""
    tests: dict[str, list[Node]] = {name: [] for name in reading.ranged}
    places: dict[str, int] = {}
    for condition, place in reading.conditions:
        for test in tree_factors(in_coordinates(substitute(condition, values), 1, ())):
            names = sorted(variables(test))
            if not names and value_of(test) != 1:
                raise error_at(text, place, "The constant's value is not in this range.")
            if len(names) > 1 or (names and (names[0] not in tests or not limits(names[0], test))):
                raise error_at(
                    text, place, "A range has one constant between numbers, as in 0<a<=2 or n in N."
                )
            for name in names:
                tests[name].append(test)
                places.setdefault(name, place)
    axes = {name: _axis(name, own) for name, own in tests.items()}
    for name, axis in axes.items():
        if axis is None:
            raise error_at(text, places.get(name, 0), f"This leaves '{name}' no values.")
    return {name: axis for name, axis in axes.items() if axis}


def _axis(name: str, tests: list[Node]) -> Axis | None:
    if not (ends := limits(name, call("mul", *tests))):
        return None
    if any(math.isnan(value_of(end)) for end, _ in ends.lower + ends.upper):
        return None
    low, high = _tightest(ends.lower, 1, ends.is_whole), _tightest(ends.upper, -1, ends.is_whole)
    if not low or not high:
        return None
    is_unbounded = math.isinf(value_of(low[0])) or math.isinf(value_of(high[0]))
    side = 1 if is_unbounded else _sign(minus(high[0], low[0]))
    is_inhabited = side == 1 or (side == 0 and low[1] and high[1])
    return Axis(low[0], high[0], low[1], high[1], ends.is_whole) if is_inhabited else None


def _sign(node: Node) -> int | None:
    with working_precision(_BITS):
        return balls.sign(balls.evaluate(node, {}))


def _tightest(ends: list[_End], side: int, is_whole: bool) -> _End | None:
    """The greatest lower end if `side` is 1, and the least upper end if it is −1."""
    widest = call("neg", INFINITY) if side == 1 else INFINITY
    best: _End = widest, False
    for end, is_included in (pair for pair in ends if pair[0] != widest):
        if math.isinf(value_of(end)):
            return None
        if is_whole:
            below = balls.exact(call("floor", call("mul", number(-side if is_included else side), end)))
            if below is None:
                return None
            end, is_included = number(-side * below if is_included else side * (below + 1)), True
        order = side if best[0] == widest else _sign(minus(end, best[0]))
        if order == side or (not order and not is_included):
            best = end, is_included
    return best
