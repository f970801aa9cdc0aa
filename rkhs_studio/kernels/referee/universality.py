"""Checks of what is claimed about the functions that an RKHS comes near, and about its dimension."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from flint import arb, fmpq

from rkhs_studio.errors import InputError
from rkhs_studio.formula.differentiation import derivative
from rkhs_studio.formula.domains import Box, Domain, FiniteSet, Point
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.balls import Value
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.text import point_text
from rkhs_studio.formula.tree import ONE, PI, ZERO, Call, Node, call, minus, number, variables, walk
from rkhs_studio.kernels.referee.definiteness import Semidefinite
from rkhs_studio.kernels.referee.evaluation import (
    constant_sign,
    exact_gram,
    misplaced,
    probes,
    settled_sign,
    value_at,
)
from rkhs_studio.kernels.referee.gate import Check
from rkhs_studio.tolerances import NOISE

_BITS = 256
_MAX_POINTS, _MAX_POINTS_IF_COSTLY = 12, 3
_MAX_WAVES = 3


def _bits_for(kernel: Node) -> int:
    return 64 if has_bound(kernel) else _BITS


@dataclass(frozen=True)
class IndependentSections(Check):
    """Holds a proof of universality against Gram matrices: they are PSD, with no section 0 and no two
    proportional. It looks at mirror images and across periods too, where sections tend to coincide."""

    kernel: Node
    domain: Domain

    def objection(self) -> str | None:
        places: list[Domain] = [self.domain]
        if not isinstance(self.domain, FiniteSet):
            suspects = _mirror_images(self.domain), _periods(self.kernel, self.domain)
            places += [FiniteSet(some) for points in suspects if (some := _kept(points, self.domain))]
        objections = (Semidefinite(self.kernel, place, is_strict=True).objection() for place in places)
        return next(filter(None, objections), None)


def _mirror_images(domain: Domain) -> Iterator[Point]:
    """A point of no pattern, its images under the domain's likely symmetries, and points that those fix."""
    point, last = probes(domain, 6)[-1], domain.dimension - 1
    opposite = tuple(call("neg", part) for part in point)
    yield from (point, opposite, point[::-1])
    yield from (_with(point, axis, opposite[axis]) for axis in (0, last))
    origin = (ZERO,) * domain.dimension
    if isinstance(domain, Box):
        yield tuple(minus(call("add", a.start, a.stop), at) for a, at in zip(domain.axes, point, strict=True))
        yield origin
        yield from (_with(point, axis, domain.axes[axis].start) for axis in (last, 0))
    else:
        yield from (_with(origin, axis, end) for axis in (0, last) for end in (ONE, number(-1)))


def _periods(kernel: Node, domain: Domain) -> Iterator[Point]:
    """A corner, and the points half a period and a period on, for waves whose angle is linear."""
    if not isinstance(domain, Box):
        return
    yield (corner := tuple(axis.start for axis in domain.axes))
    waves = [part for part in walk(kernel) if isinstance(part, Call) and part.name in ("sin", "cos", "tan")]
    for wave, axis in product(list(dict.fromkeys(waves))[:_MAX_WAVES], sorted({0, domain.dimension - 1})):
        try:
            slope = derivative(wave.args[0], f"x{axis + 1}")
        except InputError:
            continue
        if not variables(slope) and constant_sign(slope):
            half = call("div", PI, call("abs", slope))
            yield from (_with(corner, axis, call("add", corner[axis], *[half] * count)) for count in (1, 2))


def _with(point: Point, axis: int, place: Node) -> Point:
    return (*point[:axis], place, *point[axis + 1 :])


def _kept(points: Iterator[Point], domain: Domain) -> tuple[Point, ...]:
    """Distinct points of the domain among these."""
    kept: list[Point] = []
    for point in dict.fromkeys(points):
        if len(kept) < _MAX_POINTS and not _misplaced_among_many([*kept, point], domain, len(kept)):
            kept.append(point)
    return tuple(kept)


def _misplaced_among_many(points: Sequence[Point], domain: Domain, settled: int = 0) -> str | None:
    """`misplaced`, for points of which the first are `settled`. It is asked only of pairs that lie close."""
    if objection := next(filter(None, (misplaced([point], domain) for point in points[settled:])), None):
        return objection
    with working_precision(_BITS):
        places = np.array([[float(balls.ball(part)) for part in point] for point in points])
    for i in range(settled, len(points)):
        for j in np.flatnonzero(np.isclose(places[:i], places[i], NOISE, NOISE).all(axis=1)).tolist():
            if objection := misplaced([points[j], points[i]], domain):
                return objection
    return None


@dataclass(frozen=True)
class DependentSections(Check):
    """The certificate of "not universal": distinct points of the domain, and weights with Σ wᵢk(·, xᵢ) = 0.

    Balls cannot show that a number is 0. That is the rule's to show, and this fails if they show otherwise.
    """

    kernel: Node
    domain: Domain
    points: Sequence[Point]
    weights: Sequence[Value]

    def objection(self) -> str | None:
        if not any(map(balls.sign, self.weights)):
            return "the weights of the dependent sections may all be 0"
        for place in dict.fromkeys([self.points[0], self.points[-1], *probes(self.domain, 6)[-1:]]):
            with working_precision(_bits_for(self.kernel)):
                pairs = zip(self.points, self.weights, strict=True)
                combination = sum((value_at(self.kernel, place, x) * weight for x, weight in pairs), fmpq(0))
            if balls.sign(combination):
                return f"the sections that are said to be dependent do not cancel at {point_text(place)}"
        return _misplaced_among_many(self.points, self.domain)


@dataclass(frozen=True)
class SignChange(Check):
    """The certificate of a zero that no formula names: points of the domain on both sides of it."""

    function: Node
    domain: Domain
    negative: Point
    positive: Point

    def objection(self) -> str | None:
        if settled_sign(lambda: value_at(self.function, self.negative)) != -1:
            return f"the function that is said to change sign is not negative at {point_text(self.negative)}"
        if settled_sign(lambda: value_at(self.function, self.positive)) != 1:
            return f"the function that is said to change sign is not positive at {point_text(self.positive)}"
        return misplaced([self.negative, self.positive], self.domain)


@dataclass(frozen=True)
class Dimension(Check):
    """Holds a dimension between `least` and `most` against the rank of a small Gram matrix.

    No rank exceeds the dimension. That of all points of the domain equals it. So does that of any points,
    up to their number, if the kernel `is_strict`.
    """

    kernel: Node
    domain: Domain
    least: float
    most: float
    is_strict: bool = False

    def objection(self) -> str | None:
        count = min(_MAX_POINTS_IF_COSTLY if has_bound(self.kernel) else _MAX_POINTS, self.most + 2)
        points = probes(self.domain, int(count))
        with working_precision(_bits_for(self.kernel)):
            rank, is_exact = _rank(list(exact_gram(self.kernel, points)))
        if rank > self.most:
            return f"a Gram matrix has rank {rank}, where the dimension is said to be {self.most} at most"
        is_whole = isinstance(self.domain, FiniteSet) and len(points) == len(self.domain.exact)
        expected = self.least if is_whole else len(points) if self.is_strict else 0
        if is_exact and rank < expected:
            return f"the Gram matrix of {len(points)} points has only rank {rank}"
        return None


def _rank(rows: list[list[Value]]) -> tuple[int, bool]:
    """The pivots of Gaussian elimination that are certainly not 0, and whether the rest certainly is."""
    places = ((i, j) for i, row in enumerate(rows) for j, entry in enumerate(row) if balls.sign(entry))
    if (place := next(places, None)) is None:
        return 0, all(balls.sign(entry) == 0 for row in rows for entry in row)
    pivot, column = rows.pop(place[0]), place[1]
    kept = [j for j in range(len(pivot)) if j != column]
    rank, is_exact = _rank([[row[j] - pivot[j] * row[column] / pivot[column] for j in kept] for row in rows])
    return rank + 1, is_exact


@dataclass(frozen=True)
class GaussianRemainder(Check):
    """Holds a `bound` on the Gaussian kernel less its features up to a degree against their sum itself."""

    sigma: Node
    domain: Domain
    degree: int
    farthest: Point
    bound: arb

    def objection(self) -> str | None:
        for point in [self.farthest, *probes(self.domain, 2)]:
            with working_precision(_BITS):
                mean = sum((balls.ball(call("div", part, self.sigma)) ** 2 for part in point), arb(0))
                square, left = (-mean).exp(), arb(1)
                for order in range(1, self.degree + 2):
                    left, square = left - square, square * mean / order
                if left > self.bound:
                    return f"the features miss the kernel by more than their bound at {point_text(point)}"
        return None


@dataclass(frozen=True)
class SectionDistance(Check):
    """The certificate of a bound on |h(x) − h(y)|: points of the domain, and their sections' distance."""

    kernel: Node
    domain: Domain
    x: Point
    y: Point
    distance: arb

    def objection(self) -> str | None:
        kernel, x, y = self.kernel, self.x, self.y
        with working_precision(_bits_for(kernel)):
            squared = value_at(kernel, x, x) + value_at(kernel, y, y) - 2 * value_at(kernel, x, y)
            if balls.sign(squared - self.distance * self.distance):
                return f"the sections at {point_text(x)} and {point_text(y)} are another distance apart"
        return misplaced([x], self.domain) or misplaced([y], self.domain)
