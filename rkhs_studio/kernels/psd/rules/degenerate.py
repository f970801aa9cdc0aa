"""Reasons why a PSD kernel is not strictly so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from rkhs_studio.calculus.answer import Answer, all_of
from rkhs_studio.calculus.budget import Intractable, Undefined
from rkhs_studio.calculus.defined import cannot_jump
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import PI, ZERO, Form
from rkhs_studio.calculus.functions import magnitude
from rkhs_studio.calculus.normal import differentiated, normal, on_diagonal
from rkhs_studio.calculus.points import Point, are_distinct, is_in_domain, point_latex
from rkhs_studio.calculus.region import ANYWHERE, MINUS_INFINITY, region_of, whole_space
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.balls import sign
from rkhs_studio.formula.domains import Box, Domain, Round
from rkhs_studio.formula.tree import INFINITY, Node, number, substitute
from rkhs_studio.kernels.psd.rules.conditions import has_length
from rkhs_studio.kernels.psd.rules.proof import Fact
from rkhs_studio.kernels.psd.witness.candidates import PointSet, simple_points
from rkhs_studio.kernels.psd.witness.search import finite_gram
from rkhs_studio.kernels.referee.evaluation import in_floats, is_costly, value_at

#: A Gram matrix on more points is too costly to hand the referee.
_MAX_CERTIFIED = 24
#: The square root of rounding noise. A length within this share of the greatest may be 0.
_NEAR_ZERO = 1e-7


@dataclass(frozen=True)
class Degeneracy:
    """Why a Gram matrix is singular, with its points unless there are too many."""

    text: str
    points: Sequence[Point] = ()
    conditions: Sequence[Answer] = ()


def degeneracy(tree: Node, fact: Fact, domain: Domain) -> Degeneracy | None:
    """A singular Gram matrix on distinct points of the domain."""
    rank = fact.rank_bound
    if rank is not None and rank < _MAX_CERTIFIED:
        points = list(islice(_simple_points(domain), rank + 1))
        text = f"$k$ has at most {rank} feature{'s' * (rank > 1)}, so the Gram matrix of {listed(points)}"
        if len(points) > rank and (certificate := on_points(f"{text} is singular.", points, domain)):
            return certificate
    if certificate := _equal_rows(fact, domain) or singular_pair(tree, domain):
        return certificate
    if rank is not None and (is_infinite := _is_infinite(domain)).proved:
        text = "$k$ has finitely many features, and more points than features give a singular $K$."
        return Degeneracy(text, conditions=[is_infinite])
    return None


def on_points(text: str, points: Sequence[Point], domain: Domain, *shown: Answer) -> Degeneracy | None:
    """None unless the points are proved to be distinct points of the domain."""
    pairs = (are_distinct(x, y) for x, y in combinations(points, 2))
    placed = all_of(
        "the points are distinct and in the domain" if len(points) > 1 else "the point is in the domain",
        *(is_in_domain(point, domain) for point in points),
        *pairs,
    )
    return Degeneracy(text, points, [*shown, placed]) if placed.proved else None


def listed(points: Sequence[Point]) -> str:
    if len(points) * len(points[0]) > 12:
        return f"any {len(points)} points"
    return f"the point{'s' * (len(points) > 1)} ${', '.join(map(point_latex, points))}$"


def _simple_points(domain: Domain) -> Iterator[Point]:
    points = simple_points(domain)
    return map(points.exact, range(len(points)))


def _is_infinite(domain: Domain) -> Answer:
    if isinstance(domain, Box):
        is_infinite = any(
            (axis.start == MINUS_INFINITY or axis.stop == INFINITY)
            if axis.is_whole
            else has_length(axis).proved
            for axis in domain.axes
        )
    else:
        is_infinite = isinstance(domain, Round) and (domain.size > 1 or not domain.is_sphere)
    return Answer("the domain is infinite", is_infinite)


def _equal_rows(fact: Fact, domain: Domain) -> Degeneracy | None:
    """Two points that differ only in a coordinate that the kernel does not name."""
    unnamed = [i for i in range(domain.dimension) if str(i + 1) not in fact.coordinates]
    for i in unnamed[:3]:
        for points in _pairs_along(i, domain):
            text = f"Points that differ only in $x_{{{i + 1}}}$ give equal rows of $K$"
            example = f", as {listed(points)} do" if domain.dimension <= 6 else ""
            if certificate := on_points(f"{text}{example}.", points, domain):
                return certificate
    return None


def _pairs_along(i: int, domain: Domain) -> Iterator[list[Point]]:
    if isinstance(domain, Box):
        origin = next(_simple_points(domain))
        places = [place for (place,) in islice(_simple_points(Box((domain.axes[i],))), 2)]
    else:
        origin = (number(0),) * domain.dimension
        is_sphere = isinstance(domain, Round) and domain.is_sphere
        places = [number(way if is_sphere else way / 2) for way in (1, -1)]
    if len(places) == 2:
        yield [(*origin[:i], place, *origin[i + 1 :]) for place in places]


def singular_pair(tree: Node, domain: Domain) -> Degeneracy | None:
    """A point with k(x,x) = 0, or two with equality in Cauchy–Schwarz. Floats propose, and algebra checks."""
    exact = list(_simple_points(domain))
    if is_costly(tree):  # Each value is costly, and few are exact.
        return _singular_on(tree, exact[:1], domain)
    exact = list(dict.fromkeys([*exact, *_special_points(tree, exact[0], domain)]))
    points, matrix = finite_gram(tree, PointSet(in_floats(exact), exact.__getitem__))
    kept = list(map(points.exact, range(len(points))))
    sizes = np.sqrt(abs(np.diagonal(matrix)))
    zeros = [[kept[i]] for i in np.flatnonzero(sizes <= _NEAR_ZERO * sizes.max(initial=0))[:3]]
    zeros += [[point] for point in exact if point not in kept][:3]
    with np.errstate(all="ignore"):
        is_parallel = np.tril(abs(abs(matrix / sizes / sizes[:, None]) - 1) < _NEAR_ZERO**2 * 10, -1)
    for suspects in zeros + [[kept[i], kept[j]] for j, i in np.argwhere(is_parallel)[:8]]:
        if certificate := _singular_on(tree, suspects, domain):
            return certificate
    return None


def _singular_on(tree: Node, points: list[Point], domain: Domain) -> Degeneracy | None:
    """For one point or two."""
    x, y = points[0], points[-1]
    try:
        if len(points) == 1:
            vanishes = is_identical(_diagonal_value(tree, x, domain), ZERO).saying("$k(x,x) = 0$")
            text = f"At $x = {point_latex(x)}$, the Gram matrix has the one entry 0."
        else:
            diagonal = exact_value(tree, x, x) * exact_value(tree, y, y)
            vanishes = is_identical(exact_value(tree, x, y) ** 2, diagonal).saying(
                "$k(x,y)^2 = k(x,x) k(y,y)$"
            )
            text = f"The Gram matrix of $x = {point_latex(x)}$ and $y = {point_latex(y)}$ has determinant 0."
    except Intractable:
        return None
    return on_points(text, points, domain, vanishes) if vanishes.proved else None


def _diagonal_value(tree: Node, x: Point, domain: Domain) -> Form:
    """The kernel is proved to have a value or a limit at each pair, so the limit along the diagonal is it."""
    try:
        return exact_value(tree, x, x)
    except Undefined:
        diagonal = to_tree(on_diagonal(normal(tree), whole_space(domain.dimension)))
        if not (cannot_jump(tree) and cannot_jump(diagonal)):
            raise
        return exact_value(diagonal, x, x)


def exact_value(tree: Node, x: Point, y: Point) -> Form:
    """k(x, y) as an exact constant."""
    values = {f"{name}{i + 1}": node for name, point in (("x", x), ("y", y)) for i, node in enumerate(point)}
    try:
        return normal(substitute(tree, values))
    except Undefined:  # Only a limit gives it a value.
        if sign(value_at(tree, x, y)) != 0:
            raise
        return ZERO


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
            if is_in_domain(point := (to_tree(place), *origin[1:]), domain).proved:
                yield point
    except Intractable:
        return
