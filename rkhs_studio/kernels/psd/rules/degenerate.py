"""Reasons why a PSD kernel is not strictly so."""

from collections.abc import Iterator

import numpy as np

from rkhs_studio.calculus.budget import Intractable, Undefined
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import PI, ZERO, Form
from rkhs_studio.calculus.functions import magnitude
from rkhs_studio.calculus.normal import differentiated, normal
from rkhs_studio.calculus.region import ANYWHERE, region_of
from rkhs_studio.calculus.signs import is_nonnegative, is_positive, is_whole
from rkhs_studio.calculus.steps import Step
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.balls import sign
from rkhs_studio.formula.domains import Box, Domain, value_of
from rkhs_studio.formula.tree import Bound, Node, substitute, walk
from rkhs_studio.kernels.psd.rules.proof import Fact
from rkhs_studio.kernels.psd.witness.candidates import PointSet, simple_points
from rkhs_studio.kernels.psd.witness.certificate import Point, entry, point_latex
from rkhs_studio.kernels.psd.witness.search import finite_gram

_RULE = "Not strict"


def degeneracy(tree: Node, fact: Fact, domain: Domain) -> Step | None:
    """A step that shows a singular Gram matrix on distinct points of an infinite domain."""
    is_infinite = not isinstance(domain, Box) or any(
        not a.is_whole or a.high - a.low == np.inf for a in domain.axes
    )
    if fact.has_finite_rank and is_infinite:
        return Step(
            _RULE, "$k$ has finitely many features, and more points than features give a singular $K$."
        )
    for i in range(domain.dimension):
        axis = region_of(domain).axis(f"x{i + 1}")
        if str(i + 1) not in fact.coordinates and axis.low < axis.high:
            return Step(_RULE, f"Points that differ only in $x_{{{i + 1}}}$ give equal rows of $K$.")
    return singular_pair(tree, domain)


def singular_pair(tree: Node, domain: Domain) -> Step | None:
    """A point with k(x,x) = 0, or two with equality in Cauchy–Schwarz. Floats propose, and algebra checks."""
    points = simple_points(domain)
    if any(isinstance(part, Bound) for part in walk(tree)):  # Each value is costly, and none is exact.
        first = points.exact(0)
        return _zero_at(first) if _vanishes(tree, first, first, is_minor=False) else None
    exact = [points.exact(i) for i in range(len(points))]
    exact = list(dict.fromkeys([*exact, *_special_points(tree, exact[0], domain)]))
    points = PointSet(np.array([[value_of(node) for node in point] for point in exact]), exact.__getitem__)
    points, matrix = finite_gram(tree, points)
    sizes = np.sqrt(abs(np.diagonal(matrix)))
    for i in np.flatnonzero(sizes <= 1e-7 * sizes.max(initial=0))[:3]:
        if _vanishes(tree, points.exact(i), points.exact(i), is_minor=False):
            return _zero_at(points.exact(i))
    with np.errstate(all="ignore"):
        is_parallel = np.tril(abs(abs(matrix / sizes / sizes[:, None]) - 1) < 1e-13, -1)
    for j, i in np.argwhere(is_parallel)[:4]:
        if _vanishes(tree, points.exact(i), points.exact(j), is_minor=True):
            one, other = point_latex(points.exact(i)), point_latex(points.exact(j))
            return Step(_RULE, f"The Gram matrix of the points ${one}$ and ${other}$ has determinant 0.")
    return None


def _zero_at(point: Point) -> Step:
    return Step(_RULE, f"$k(x,x) = 0$ at $x = {point_latex(point)}$.")


def value_at(tree: Node, x: Point, y: Point) -> Form:
    """k(x, y) as an exact constant."""
    values = {f"{name}{i + 1}": node for name, point in (("x", x), ("y", y)) for i, node in enumerate(point)}
    try:
        return normal(substitute(tree, values))
    except Undefined:  # Only a limit gives it a value.
        if sign(entry(tree, x, y)) != 0:
            raise
        return ZERO


def _vanishes(tree: Node, x: Point, y: Point, is_minor: bool) -> bool:
    try:
        between = value_at(tree, x, y)
        return is_identical(
            between**2, value_at(tree, x, x) * value_at(tree, y, y) if is_minor else ZERO
        ).proved
    except Intractable:
        return False


def _special_points(tree: Node, origin: Point, domain: Domain) -> Iterator[Point]:
    """The closed ends of the first axis, and the points half a period and a period from the origin."""
    if not isinstance(domain, Box):
        return
    axis, region = domain.axes[0], region_of(domain)
    yield from (
        (end, *origin[1:]) for end, has in ((axis.start, axis.has_start), (axis.stop, axis.has_stop)) if has
    )
    try:
        angles = [part.args[0] for part in normal(tree, region).walk() if part.name in ("sin", "cos")]
        speeds = dict.fromkeys(differentiated(angle, "x1", region) for angle in angles[:4])
        halves = [PI * magnitude(speed, -1, ANYWHERE) for speed in speeds if speed and not speed.variables]
        for place in (normal(origin[0]) + half * count for half in halves for count in (1, 2, -2)):
            ends = [(place - normal(axis.start), axis.low), (normal(axis.stop) - place, axis.high)]
            tests = [is_nonnegative if has else is_positive for has in (axis.has_start, axis.has_stop)]
            is_inside = all(
                abs(end) == np.inf or test(gap, ANYWHERE).proved
                for (gap, end), test in zip(ends, tests, strict=True)
            )
            if is_inside and (not axis.is_whole or is_whole(place, ANYWHERE).proved):
                yield to_tree(place), *origin[1:]
    except Intractable:
        return
