"""Reasons why a PSD kernel is not strictly so."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, combinations, islice

import numpy as np

from rkhs_studio.calculus.algebra.defined import cannot_jump
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import FORM_PI, FORM_ZERO, Form, total
from rkhs_studio.calculus.algebra.functions import magnitude
from rkhs_studio.calculus.algebra.normal import differentiated, normal, on_diagonal
from rkhs_studio.calculus.algebra.region import ANYWHERE, MINUS_INFINITY, FeasibleSet, region_of, whole_space
from rkhs_studio.calculus.algebra.separable import separated
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.answer import Answer, all_of
from rkhs_studio.calculus.budget import Intractable, Undefined
from rkhs_studio.calculus.points import are_distinct, at_points, is_in_domain, point_latex
from rkhs_studio.formula.domains import Box, Domain, Point, Round
from rkhs_studio.formula.enclosures.balls import sign
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import INFINITY, Node, call, number, substitute, variables, walk
from rkhs_studio.kernels.psd.rules.conditions import has_length
from rkhs_studio.kernels.psd.rules.proof import Fact
from rkhs_studio.kernels.psd.witness.candidates import PointSet, simple_points
from rkhs_studio.kernels.psd.witness.search import finite_gram
from rkhs_studio.kernels.referee.evaluation import in_floats, value_at
from rkhs_studio.words import counted

#: A Gram matrix on more points is too costly to hand the referee.
_MAX_CERTIFIED = 24
_MAX_SLICED, _MAX_CONSTANTS, _MAX_LISTED = 4, 8, 24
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
    certificate = (
        _beyond_rank("$k$", rank, _simple_points(domain), domain)
        or _equal_rows(fact, domain)
        or singular_pair(tree, domain)
        or _in_a_slice(tree, domain)
    )
    if certificate:
        return certificate
    if rank is not None and (is_infinite := _is_infinite(domain)).proved:
        text = "$k$ has finitely many features, and more points than features give a singular $K$."
        return Degeneracy(text, conditions=[is_infinite])
    return None


def _beyond_rank(name: str, rank: int | None, points: Iterator[Point], domain: Domain) -> Degeneracy | None:
    """One point more than there are features."""
    if rank is None or rank >= _MAX_CERTIFIED or len(some := list(islice(points, rank + 1))) <= rank:
        return None
    features = counted(rank, "feature")
    text = f"{name} has at most {features}, so the Gram matrix of {listed(some)} is singular."
    return on_points(text, some, domain)


def _in_a_slice(tree: Node, domain: Domain) -> Degeneracy | None:
    """A box's kernel may have finite rank along one axis, or be additive in two."""
    if not isinstance(domain, Box) or domain.dimension == 1 or has_bound(tree):  # Saves time only.
        return None
    axes = range(min(domain.dimension, _MAX_SLICED))
    rectangles = (partial(_on_rectangle, *pair) for pair in combinations(axes, 2))
    for attempt in chain((partial(_along_axis, i) for i in axes), rectangles):
        with suppress(Intractable):
            if certificate := attempt(tree, domain):
                return certificate
    return None


def _along_axis(i: int, tree: Node, domain: Box) -> Degeneracy | None:
    origin, region = next(_simple_points(domain)), region_of(domain)
    fixed = {f"{side}{j + 1}": place for side in "xy" for j, place in enumerate(origin) if j != i}
    expansion = separated(normal(substitute(tree, fixed), region), region)
    name = f"Along $x_{{{i + 1}}}$ from ${point_latex(origin)}$, $k$"
    rank = None if expansion is None else len(expansion.features)
    return _beyond_rank(name, rank, _line(origin, i, domain), domain)


def _on_rectangle(i: int, j: int, tree: Node, domain: Box) -> Degeneracy | None:
    side = islice(_line(next(_simple_points(domain)), i, domain), 2)
    corners = [corner for point in side for corner in islice(_line(point, j, domain), 2)]
    if len(corners) < 4:
        return None
    pairs = list(zip(corners, (1, -1, -1, 1), strict=True))
    form = total(exact_value(tree, x, y) * (a * b) for x, a in pairs for y, b in pairs)
    vanishes = is_identical(form, FORM_ZERO).saying("$c^T K c = 0$")
    text = f"Take {listed(corners)}, the corners of a rectangle, with $c = (1, -1, -1, 1)$."
    return on_points(text, corners, domain, vanishes) if vanishes.proved else None


def _line(origin: Point, i: int, domain: Box) -> Iterator[Point]:
    """Simple points that differ from this one only in one coordinate."""
    return ((*origin[:i], place, *origin[i + 1 :]) for (place,) in _simple_points(Box((domain.axes[i],))))


def on_points(text: str, points: Sequence[Point], domain: Domain, *shown: Answer) -> Degeneracy | None:
    """None unless the points are proved to be distinct points of the domain."""
    pairs = (are_distinct(x, y) for x, y in combinations(points, 2))
    said = "the points are distinct and in the domain" if len(points) > 1 else "the point is in the domain"
    placed = all_of(said, *(is_in_domain(point, domain) for point in points), *pairs)
    return Degeneracy(text, points, [*shown, placed]) if placed.proved else None


def listed(points: Sequence[Point]) -> str:
    if len(points) * len(points[0]) > _MAX_LISTED:
        return rf"the {len(points)} points ${point_latex(points[0])}, \dots, {point_latex(points[-1])}$"
    return f"the point{'s' if len(points) > 1 else ''} ${', '.join(map(point_latex, points))}$"


def _simple_points(domain: Domain) -> Iterator[Point]:
    points = simple_points(domain)
    return map(points.exact, range(len(points)))


def _is_infinite(domain: Domain) -> Answer:
    if isinstance(domain, Box):
        is_endless = any(axis.start == MINUS_INFINITY or axis.stop == INFINITY for axis in domain.axes)
        is_infinite = is_endless or any(not axis.is_whole and has_length(axis).proved for axis in domain.axes)
    else:
        is_infinite = isinstance(domain, Round) and (domain.size > 1 or not domain.is_sphere)
    return Answer("the domain is infinite", is_infinite)


def _equal_rows(fact: Fact, domain: Domain) -> Degeneracy | None:
    """Two points that differ only in a coordinate that the kernel does not name."""
    unnamed = [i for i in range(domain.dimension) if str(i + 1) not in fact.coordinates]
    for i in unnamed[:_MAX_SLICED]:
        points = _pair_along(i, domain)
        text = f"Points that differ only in $x_{{{i + 1}}}$ give equal rows of $K$, as {listed(points)} do."
        if len(points) == 2 and (certificate := on_points(text, points, domain)):
            return certificate
    return None


def _pair_along(i: int, domain: Domain) -> list[Point]:
    if isinstance(domain, Box):
        return list(islice(_line(next(_simple_points(domain)), i, domain), 2))
    radius = 1 if isinstance(domain, Round) and domain.is_sphere else 0.5
    return [tuple(number(way * radius * (j == i)) for j in range(domain.dimension)) for way in (1, -1)]


def singular_pair(tree: Node, domain: Domain) -> Degeneracy | None:
    """A point with k(x,x) = 0, or two with equality in Cauchy–Schwarz. Floats propose, and algebra checks."""
    exact = list(_simple_points(domain))
    if has_bound(tree):  # Each value is costly, and few are exact.
        return _singular_on(tree, exact[:1], domain)
    exact = _without_respellings([*exact, *_special_points(tree, exact[0], domain)])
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


def _without_respellings(points: list[Point]) -> list[Point]:
    """Two spellings of one point would only crowd out the pairs that are worth a look."""
    by_form: dict[object, Point] = {}
    for point in points:
        with suppress(Intractable):
            by_form.setdefault(tuple(map(normal, point)), point)
    return list(by_form.values())


def _singular_on(tree: Node, points: list[Point], domain: Domain) -> Degeneracy | None:
    """For one point or two."""
    x, y = points[0], points[-1]
    try:
        if len(points) == 1:
            vanishes = is_identical(_diagonal_value(tree, x, domain), FORM_ZERO).saying("$k(x,x) = 0$")
            text = f"At $x = {point_latex(x)}$, the Gram matrix has the one entry 0."
        else:
            diagonal = exact_value(tree, x, x) * exact_value(tree, y, y)
            square = exact_value(tree, x, y) ** 2
            vanishes = is_identical(square, diagonal).saying("$k(x,y)^2 = k(x,x) k(y,y)$")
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
    try:
        return normal(at_points(tree, x, y))
    except Undefined:  # Only a limit gives it a value.
        if sign(value_at(tree, x, y)) != 0:
            raise
        return FORM_ZERO


def _special_points(tree: Node, origin: Point, domain: Domain) -> list[Point]:
    """On the first axis: its ends, the formula's constants, and the points a period or half of one away."""
    if not isinstance(domain, Box):
        return []
    axis = domain.axes[0]
    ends = axis.closed_ends
    constants = dict.fromkeys(part for part in walk(tree) if not variables(part) and not has_bound(part))
    places = [*ends, *(c for part in islice(constants, _MAX_CONSTANTS) for c in (part, call("neg", part)))]
    with suppress(Intractable):
        halves = _half_periods(tree, region_of(domain))
        starts = [normal(start) for start in (origin[0], *ends[:1])]
        places += [to_tree(start + half * n) for start in starts for half in halves for n in (1, 2, -2)]
    points = ((place, *origin[1:]) for place in places)
    return [point for point in points if is_in_domain(point, domain).proved]  # Saves time only.


def _half_periods(tree: Node, region: FeasibleSet) -> list[Form]:
    angles = [part.args[0] for part in normal(tree, region).walk() if part.name in ("sin", "cos")]
    speeds = dict.fromkeys(differentiated(angle, "x1", region) for angle in angles[:4])
    return [FORM_PI * magnitude(speed, -1, ANYWHERE) for speed in speeds if speed and not speed.variables]
