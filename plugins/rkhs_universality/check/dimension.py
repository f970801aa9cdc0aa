"""The dimension of the RKHS on an infinite domain, and the points that a finite one cannot interpolate."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq

from rkhs_studio.calculus import Answer, Conditions, Step, random_points, region_of, to_tree
from rkhs_studio.formula import (
    PI,
    TWO,
    Axis,
    Box,
    Domain,
    FiniteSet,
    Node,
    Number,
    Value,
    ball_values,
    between,
    call,
    coordinates,
    point_balls,
    value_of,
)
from rkhs_studio.numerics import chebyshev_points
from rkhs_studio.progress import Progress
from rkhs_universality.check.rules.closure import dense_subalgebra
from rkhs_universality.cholesky import Factor, is_factorable, precisely_factored
from rkhs_universality.finding import Obstruction
from rkhs_universality.finite_rank import FiniteRank
from rkhs_universality.parametrization import path_through
from rkhs_universality.subalgebra import DenseSubalgebra, named

_MAX_COUNTED = 150
_MAX_FACTORED_DEGREE, _MAX_DEGREE = 16, 2000


@dataclass(frozen=True)
class Relation:
    """Places on an axis, and weights under which their sections add up to 0.

    It `is_exact` if the other sections span the whole RKHS. Otherwise it holds to hundreds of digits.
    """

    places: list[Node]
    weights: list[Value]
    is_exact: bool


def least_dimension(kernel: Node, domain: Domain, bound: int, progress: Progress) -> int:
    """A proved lower bound: the rank of the Gram matrix of some points."""
    if bound > _MAX_COUNTED or not is_factorable(kernel, bound + 8):
        return 0
    ends = (
        [tuple(a.start for a in domain.axes), tuple(a.stop for a in domain.axes)]
        if isinstance(domain, Box)
        else []
    )
    points = FiniteSet((*ends, *random_points(domain, bound + 6)))
    return precisely_factored(kernel, points, bound, progress).rank


def infinite_dimension(kernel: Node, domain: Domain, algebra: DenseSubalgebra | None) -> Step | None:
    """Shows that the kernel reaches a function with infinitely many values, here or on a small box inside."""
    if isinstance(domain, Box) and not domain.has_interior:
        return None
    for part, reached in _parts(kernel, domain, algebra):
        places, region = coordinates("x", point_balls(random_points(part, 6))), region_of(part)
        for generator in reached.generators if reached else ():
            first, *others = ball_values(to_tree(generator), places)
            statement = f"{named(generator, region, 'one of those functions')} is not constant there"
            varies = Answer(statement, any(first != other for other in others))
            if reached and (conditions := Conditions()).check(varies):
                text = (
                    "That holds on the domain, which is connected. A continuous function with two values "
                    "on it has infinitely many, so its powers are independent, and the dimension is infinite."
                )
                premises = [reached.step] if part is domain else [_restriction(part), reached.step]
                return Step("Infinite dimension", text, "", premises, conditions)
    return None


def _restriction(part: Domain) -> Step:
    text = (
        "The dimension on a part of the domain is no larger than on the whole. So from here on, the domain "
        f"is its part ${part.latex}$."
    )
    return Step("Restriction", text)


def _parts(
    kernel: Node, domain: Domain, algebra: DenseSubalgebra | None
) -> Iterator[tuple[Domain, DenseSubalgebra | None]]:
    yield domain, algebra
    if isinstance(domain, Box):
        for share in (Fraction(9, 16), Fraction(29, 32), Fraction(1, 32)):
            ends = ((between(axis, share), between(axis, share + Fraction(1, 1024))) for axis in domain.axes)
            part = Box(tuple(Axis(*pair) for pair in ends))
            yield part, dense_subalgebra(kernel, region_of(part))


def too_many_points(kernel: Node, domain: Domain, rank: FiniteRank, progress: Progress) -> Obstruction | None:
    """Along the domain's path, one point more than the RKHS has dimensions there."""
    path = path_through(domain)
    assert isinstance(path.shape, Box)
    axis, bound = path.shape.axes[0], rank.bound
    degree = rank.degree if isinstance(domain, Box) else None
    if degree is not None:
        bound = min(bound, degree + 1)
    if degree == bound - 1 and _MAX_FACTORED_DEGREE < bound - 1 < _MAX_DEGREE:
        relation: Relation | None = _at_chebyshev_points(axis, bound)
    else:
        relation = dependent_places(path.pulled_back(kernel), axis, bound, progress, path.is_round)
    if relation is None:
        return None
    text = (
        "So more sections than that are dependent. The witness table has points $x_i$ and weights $w_i$ with "
        r"$\sum w_i k(\cdot, x_i) = 0$."
    )
    points = [path.placed_exactly((place,)) for place in relation.places]
    step, along = Step("Too many points", text), np.array(list(map(value_of, relation.places)))
    return Obstruction(points, relation.weights, "", step, relation.is_exact, on_path=along)


def _at_chebyshev_points(axis: Axis, degree: int) -> Relation:
    """The alternating sum over the extrema of a Chebyshev polynomial is 0 for all of a lower degree."""
    angles = (call("mul", Number(Fraction(j, 2 * degree)), PI) for j in range(1, degree))
    inner = [between(axis, call("pow", call("sin", angle), TWO)) for angle in angles]
    weights: list[Value] = [fmpq((-1) ** j, 2 if j in (0, degree) else 1) for j in range(degree + 1)]
    return Relation([axis.start, *inner, axis.stop], weights, is_exact=True)


def dependent_places(
    kernel: Node, axis: Axis, bound: int, progress: Progress, is_round: bool = False
) -> Relation | None:
    """For a kernel of at most this rank on the axis. If that `is_round`, its ends are one point."""

    def factored_at(count: int) -> tuple[list[Node], Factor]:
        shares = np.arange(count) / count if is_round else chebyshev_points(count, 0, 1)
        places = [between(axis, Fraction(share).limit_denominator(10**6)) for share in shares.tolist()]
        points = FiniteSet(tuple((place,) for place in places))
        return places, precisely_factored(kernel, points, min(count, bound), progress)

    if not is_factorable(kernel, min(bound, _MAX_COUNTED) + 1):  # Saves time only.
        return None
    places, factor = factored_at(min(bound + 1, 16))
    while factor.rank == len(places):
        if len(places) > min(bound, _MAX_COUNTED):
            return None
        places, factor = factored_at(min(2 * len(places), bound + 1))
    if factor.rank + 1 < len(places) and (fewer := factored_at(factor.rank + 1))[1].rank <= factor.rank:
        places, factor = fewer
    if not factor.is_complete:
        return None
    rows, weights = factor.relation()
    order = np.argsort(rows).tolist()
    return Relation([places[rows[i]] for i in order], [weights[i] for i in order], factor.rank == bound)
