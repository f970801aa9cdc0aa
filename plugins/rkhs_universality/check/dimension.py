"""The dimension of the RKHS on an infinite domain, and the points that a finite one cannot interpolate."""

from fractions import Fraction

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.calculus.region import region_of
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.ball_arrays import ball_values, enclosed
from rkhs_studio.formula.core import coordinates
from rkhs_studio.formula.domains import Axis, Box, Domain, FiniteSet
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import Node, Number
from rkhs_studio.numerics.chebyshev import chebyshev_points
from rkhs_studio.plugin.result import Step
from rkhs_studio.progress import Progress
from rkhs_universality.check.finding import Obstruction
from rkhs_universality.check.finite_rank import FiniteRank
from rkhs_universality.check.rules.closure import sight_of
from rkhs_universality.check.rules.sight import Sight
from rkhs_universality.cholesky import Factor, precisely_factored
from rkhs_universality.region import ExactPoint, Region, between, path_through

_MAX_COUNTED = 150
_MAX_FACTORED_DEGREE = 16


def least_dimension(kernel: Node, domain: Domain, bound: int, progress: Progress) -> int:
    """A proved lower bound: the rank of the Gram matrix of some points."""
    if not 0 < bound <= _MAX_COUNTED:
        return 0
    points = FiniteSet(tuple(_random_points(domain, bound + 6)))
    return precisely_factored(kernel, points, bound, progress).rank


def _random_points(domain: Domain, count: int) -> list[ExactPoint]:
    random = np.random.default_rng(0)
    shares = [
        [Fraction(int(k), 10_007) for k in row]
        for row in random.integers(1, 10_007, (count, domain.dimension))
    ]
    if isinstance(domain, Box):
        ends = [tuple(axis.start for axis in domain.axes), tuple(axis.stop for axis in domain.axes)]
        return ends + [tuple(map(between, domain.axes, row)) for row in shares]
    points: list[ExactPoint] = []
    for row in shares:  # Stereographic projection takes rational points to rational points of the sphere.
        flat = [4 * share - 2 for share in row[1:]]
        size = sum(value * value for value in flat) + 1
        points.append(
            tuple(Number(Fraction(value) / size) for value in [*(2 * part for part in flat), size - 2])
        )
    return points


def has_infinite_dimension(kernel: Node, domain: Domain, sight: Sight | None) -> bool:
    """True if the kernel sees a function with infinitely many values, here or on a small box inside."""
    if sight and _one_varies(sight, domain):
        return True
    if not (isinstance(domain, Box) and domain.has_interior):
        return False
    for share in (Fraction(13, 23), Fraction(21, 23), Fraction(1, 23)):
        part = Box(
            tuple(
                Axis(between(axis, share), between(axis, share + Fraction(1, 1000))) for axis in domain.axes
            )
        )
        if (found := sight_of(kernel, region_of(part))) and _one_varies(found, part):
            return True
    return False


def _one_varies(sight: Sight, domain: Domain) -> bool:
    """A continuous function with two values on a connected set has all those between."""
    if isinstance(domain, Box) and not domain.has_interior:
        return False
    places = coordinates("x", enclosed(_random_points(domain, 4)))
    values = (ball_values(to_tree(form), places) for form in sight.seen)
    return any(row[0] != other for row in values for other in row[1:])


def too_many_points(kernel: Node, domain: Domain, rank: FiniteRank, progress: Progress) -> Obstruction | None:
    """Along the domain's path, one point more than the RKHS has dimensions there."""
    path = path_through(domain)
    low, high = path.window[0]
    is_polynomial = rank.degree is not None and isinstance(domain, Box)
    if (
        is_polynomial
        and rank.degree is not None
        and _MAX_FACTORED_DEGREE < rank.degree < min(rank.bound, 2000)
    ):
        # The alternating sum over the extrema of a Chebyshev polynomial is 0 for all of a lower degree.
        along = chebyshev_points(rank.degree + 2, low, high)
        weights = (-1.0) ** np.arange(len(along))
        weights[[0, -1]] /= 2
    elif found := dependent_places(path.pulled_back(kernel), path, rank.bound, progress):
        along, weights = found
    else:
        return None
    step = Step("Too many points", f"The sections at {len(along)} points are dependent.")
    return Obstruction(path.placed(along[:, None]), weights, "", step, along)


def dependent_places(
    kernel: Node, path: Region, bound: int, progress: Progress
) -> tuple[Vector, Vector] | None:
    def factored_at(count: int) -> tuple[Vector, Factor]:
        places = chebyshev_points(count, *path.window[0])
        if path.is_round:
            places = np.linspace(*path.window[0], count, endpoint=False)
        exact = FiniteSet(tuple((Number(simplest(place)),) for place in places.tolist()))
        return places, precisely_factored(kernel, exact, min(count, bound), progress)

    count = min(bound + 1, 16)
    while (found := factored_at(count))[1].rank == count:
        if count > _MAX_COUNTED:
            return None
        count = min(2 * count, bound + 1)
    if found[1].rank + 1 < count and (fewer := factored_at(found[1].rank + 1))[1].rank <= found[1].rank:
        found = fewer
    if not found[1].is_complete:
        return None
    rows, weights = found[1].relation()
    order = [i for i in np.argsort(rows) if abs(weights[i]) > 1e-30 * abs(weights).max()]
    return found[0][np.array(rows)[order]], weights[order]
