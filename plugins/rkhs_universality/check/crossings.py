"""Obstructions at points that no formula names, by the intermediate value theorem."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.factoring import factors
from rkhs_studio.calculus.form import term
from rkhs_studio.calculus.normal import normal
from rkhs_studio.calculus.region import Region, region_of
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula import balls
from rkhs_studio.formula.domains import Box
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import Call, Node, Number
from rkhs_universality.check.continuous import is_continuous_on
from rkhs_universality.check.finding import Obstruction
from rkhs_universality.check.obstructions import at_a_pair, at_a_zero, decimals
from rkhs_universality.check.rules.parts import changes_of_variable, points_in, tree_factors
from rkhs_universality.check.rules.sight import shown
from rkhs_universality.region import Field, field


def crossing(kernel: Node, box: Box) -> Obstruction | None:
    """A zero of a factor g(x), or two points with one value of u in a kernel k(u(x), u(y))."""
    region, tour = region_of(box), _tour(box)
    for factor in _factors_in_x(kernel, region):
        if is_continuous_on(factor, region):
            values = field(factor)(tour)
            low, high = int(values.argmin()), int(values.argmax())
            if _ball(factor, tour[low], box) < 0 < _ball(factor, tour[high], box):
                point = _where(field(factor), 0, tour[low], tour[high])
                reason = (
                    f"The kernel has the continuous factor ${shown(factor, region) or 'g(x)'}$, "
                    "which changes sign."
                )
                return at_a_zero(point[None], f"at a point near x = {decimals(point)}", reason)
    for _, inner in changes_of_variable(kernel):
        if is_continuous_on(inner, region) and (pair := _level_pair(inner, tour, box)) is not None:
            reason = (
                f"The kernel depends on $x$ only through ${shown(inner, region) or 'u(x)'}$, "
                "which rises and falls."
            )
            return at_a_pair(
                pair, 1, f"at two points near {decimals(pair[0])} and {decimals(pair[1])}", reason
            )
    return None


def _tour(box: Box) -> Matrix:
    """Points along a path that never meets itself: the interval, or most of the way round the box."""
    low, high = np.array(box.window()).T
    corners = [low, high]
    if len(wide := np.flatnonzero(low < high)) > 1:
        is_first = np.arange(len(low)) == wide[0]
        last = np.where(is_first, low, high)
        corners = [low, np.where(is_first, high, low), high, last, low + (last - low) / 64]
    # The path keeps just inside, so that its points as floats are in the box.
    tour = np.vstack([np.linspace(a, b, 257)[:-1] for a, b in pairwise(corners)] + [corners[-1]])
    return np.asarray(np.clip(tour, low + (high - low) * 1e-9, high - (high - low) * 1e-9))


def _ball(node: Node, point: Vector, box: Box) -> balls.Value:
    exact = [simplest(value) for value in point.tolist()]
    found = balls.ball(node, {f"x{i + 1}": value for i, value in enumerate(exact)})
    return found if box.contains(exact) else found.nan()


def _factors_in_x(kernel: Node, region: Region) -> Iterator[Node]:
    """Functions of x alone whose zeros are zeros of the section."""
    if not is_continuous_on(kernel, region):
        return
    for part in tree_factors(kernel):
        match part:
            case Call("pow", (base, Number(value))) if value > 0:
                part = base
            case Call("abs", (inner,)):
                part = inner
        if points_in(part) == "x":
            yield part
    try:
        form = normal(kernel, region)
        if form and is_continuous_on(to_tree(form), region):
            _, monomial, sums = factors(form, completely=True)
            parts = [term([(atom, 1)]) for atom, power in monomial if power > 0] + [part for part, _ in sums]
            yield from (to_tree(part) for part in parts if points_in(to_tree(part)) == "x")
    except Intractable:
        return


def _level_pair(inner: Node, tour: Matrix, box: Box) -> Matrix | None:
    """Two points of the tour, one on each side of a peak or a trough, at which the function agrees."""
    for way in (1, -1):
        values = way * field(inner)(tour)
        before, after = np.minimum.accumulate(values), np.minimum.accumulate(values[::-1])[::-1]
        top = int((values - np.maximum(before, after)).argmax())
        left, right = int(values[: top + 1].argmin()), top + int(values[top:].argmin())
        if all(way * (_ball(inner, tour[top], box) - _ball(inner, tour[i], box)) > 0 for i in (left, right)):
            level = (values[top] + 3 * max(values[left], values[right])) / 4
            i, j = np.flatnonzero(values[:top] < level)[-1], top + np.flatnonzero(values[top:] < level)[0]
            return np.array(
                [_where(field(inner), way * level, tour[a], tour[b]) for a, b in ((i, i + 1), (j - 1, j))]
            )
    return None


def _where(function: Field, level: float, first: Vector, second: Vector) -> Vector:
    """The point between two others at which the function crosses a level, by bisection."""
    is_below = function(first[None])[0] < level
    for _ in range(52):
        middle = (first + second) / 2
        first, second = (
            (middle, second) if (function(middle[None])[0] < level) == is_below else (first, middle)
        )
    return first
