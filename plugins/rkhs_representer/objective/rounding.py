"""Whether rounding made the ties that the search took for minimizers, or hid one on the way to infinity.

e⁻ᵘ is positive and falling everywhere, but beside a term of size 1 floats see a plateau from u = 37 on.
"""

from collections.abc import Mapping

import numpy as np
from flint import arb

from rkhs_representer.objective.landscape import Landscape
from rkhs_representer.objective.terms import BITS
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula import Call, Node, balls, call, raw_values, variables, working_precision
from rkhs_studio.tolerances import SIX_DIGITS

#: The search cannot be trusted to see a change below this share of the values.
_VISIBLE = 1e-11
_SWITCHES = ("min", "max", "where", "floor", "sign")
#: These come so close to a value of this size that even balls may see no change.
_ASYMPTOTES = {"exp": 0, "tanh": 1, "erf": 1}
_MOST_PLACES = 6
_MOST_TIES = 80


def has_change_below_rounding(landscape: Landscape, places: Matrix) -> bool:
    """Whether a part of J changes near one of the places (a, b), but by too little for floats to show."""
    tree = call("add", landscape.loss.tree, landscape.penalty.tree)
    names = landscape.loss.names + landscape.penalty.names
    # Unequal steps, so that they do not cancel in u1 − u2.
    shares = np.outer([0, -0.1, 0.1], 1 / (1 + np.sqrt(np.arange(len(names))) / 7))
    for a, b in _spread(places[np.argsort(np.hypot(*places.T))], _MOST_PLACES):
        here = np.r_[landscape.rates @ [a, b], np.hypot(*landscape.weights(a, b))]
        around = here + shares * np.maximum(abs(here), 1)
        around[:, -1] = abs(around[:, -1])
        points: list[Mapping[str, float]] = [dict(zip(names, row, strict=True)) for row in around.tolist()]
        with working_precision(BITS):
            if _changes_below_rounding(tree, points, 0):
                return True
    return False


def _changes_below_rounding(node: Node, around: list[Mapping[str, float]], beside: float) -> bool:
    """`beside` is the size of the sum that the node is a term of."""
    if not isinstance(node, Call) or not variables(node):
        return False
    here, *others = (balls.ball(node, point) for point in around)
    is_level = all(here.overlaps(other) for other in others)
    if all(here == other for other in others) or (is_level and node.name in _SWITCHES):
        return False
    if node.name in _ASYMPTOTES and abs(abs(here) - _ASYMPTOTES[node.name]) < _VISIBLE:
        return len({float(balls.ball(node.args[0], point)) for point in around}) > 1
    size = max(beside, abs(float(here)), _usual_change(node))
    if not is_level and all(abs(other - here) < _VISIBLE * size for other in others):
        return True
    return any(_changes_below_rounding(part, around, size if node.name == "add" else 0) for part in node.args)


@cached(256)
def _usual_change(node: Node) -> float:
    """The range of the node over moderate values, up to 1."""
    line = np.linspace(-10, 10, 41)
    names = enumerate(sorted(variables(node)))
    places = {name: abs(line) if name[0] == "r" else np.roll(line, 7 * i) for i, name in names}
    values = raw_values(node, places)
    return min(1.0, float(np.ptp(values))) if np.isfinite(values).all() else 1.0


def rises_far_out(landscape: Landscape, least: float) -> bool:
    """Whether J, less its constant, is clearly above `least` all around the edge of the search."""
    edge = landscape.reach * np.exp(2j * np.pi * np.arange(64) / 64).round(12)
    return bool((landscape.varying(edge.real, edge.imag) > least + SIX_DIGITS * (1 + abs(least))).all())


def has_minimum_below_rounding(landscape: Landscape, last: Vector, least: float) -> bool:
    """Whether J is certainly lower somewhere on a tail that floats see as level than at the tail's end.

    The tails run along a and along b from the `last` place of an escape."""
    grid, ends, inside = landscape.grid(is_fine=False), [], []
    steps = grid[grid > 0]
    numbers = np.array(landscape.loss.numbers() + landscape.penalty.numbers())
    for axis, side in ((0, 1), (0, -1), (1, 1), (1, -1)):
        ray = np.tile(last, (len(steps), 1))
        ray[:, axis] = side * steps
        is_tied = abs(landscape.varying(*ray.T) - least) <= _VISIBLE * (1 + abs(least))
        if is_tied[-1]:
            tail = ray[is_tied]
            ends.append(_ball(landscape, *tail[-1]))
            inside += [*_spread(tail, _MOST_TIES), *tail[np.isin(abs(tail[:, axis]), numbers)]]
    values = (_ball(landscape, a, b) for a, b in inside)
    return any(all(value < end for end in ends) for value in values)


def _ball(landscape: Landscape, a: float, b: float) -> arb:
    with working_precision(BITS):
        first, second = (arb(a) * p + arb(b) * q for p, q in landscape.basis.T.tolist())
        values = (arb(a) * p + arb(b) * q for p, q in landscape.rates.tolist())
        return landscape.loss.ball(*values) + landscape.penalty.ball((first * first + second * second).sqrt())


def _spread(rows: Matrix, most: int) -> Matrix:
    """At most so many of the rows, with the first and the last."""
    return np.asarray(rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)])
