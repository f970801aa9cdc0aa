"""|h(x) − h(y)| ≤ ‖h‖·d(x, y), where d is the distance between the sections at x and y."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb

from rkhs_studio.arrays import Array, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import SECOND, Answer, is_identical, within
from rkhs_studio.formula import (
    FiniteSet,
    Node,
    Point,
    as_balls,
    ball_gram,
    finite_values,
    has_bound,
    pair_coordinates,
    point_balls,
    working_precision,
)
from rkhs_studio.kernels import exact_entry
from rkhs_studio.tolerances import SIX_DIGITS, TEN_DIGITS
from rkhs_universality.cholesky import ball_entries
from rkhs_universality.parametrization import Parametrization, kernel_matrix

_SECTIONS = 8
_BITS, _FLOAT_BITS = 512, 40
#: Enough for the square of the least distance that a float can hold.
_MOST_BITS = 2304


@dataclass(frozen=True, eq=False)
class Member:
    """The function Σ coefficients[i]·k(·, centers[i]) of the RKHS."""

    kernel: Node
    centers: Matrix
    coefficients: Vector

    def __call__(self, points: Matrix) -> Vector:
        return kernel_matrix(self.kernel, points, self.centers) @ self.coefficients


@cached(16)
def random_member(kernel: Node, region: Parametrization, seed: int) -> Member:
    """A random combination of sections, with norm 1. It is 0 if they all vanish."""
    centers = region.shape.sample(_SECTIONS, seed)
    gram = kernel_matrix(kernel, centers, centers)
    values, vectors = np.linalg.eigh(gram)
    is_kept = values > max(SIX_DIGITS * values[-1], 0)
    # The coordinates along an orthonormal basis of the span.
    direction = np.random.default_rng(seed).normal(size=is_kept.sum())
    direction /= np.linalg.norm(direction) or 1
    return Member(kernel, centers, vectors[:, is_kept] @ (direction / np.sqrt(values[is_kept])))


def distances(kernel: Node, point: Vector, others: Matrix) -> Vector:
    """d(point, other) for each of the others, as accurately as a plot needs."""
    both = np.vstack([point, others])
    # One call, since a limit at the edge of the values given is taken from within them.
    seconds = np.stack([both, np.broadcast_to(point, both.shape)])
    diagonal, across = finite_values(kernel, pair_coordinates(np.stack([both, both]), seconds))
    return np.asarray(np.sqrt(np.maximum(diagonal[0] + diagonal[1:] - 2 * across[1:], 0)))


def _best(ball: arb, in_floats: Callable[[], float]) -> float:
    """The ball around an infinite sum can be wide, and floats then place the value better than its middle.

    Where the kernel has only a limit, the ball may have no value at all.
    """
    if not ball.is_finite():
        return float(in_floats())
    if ball.rel_accuracy_bits() < _FLOAT_BITS and ball.contains(value := float(in_floats())):
        return value
    return float(ball)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two points and a function. For close points the differences cancel, so they are taken in balls."""

    member: Member
    first: Point
    second: Point

    @cached_property
    def points(self) -> Matrix:
        return point_balls([self.first, self.second]).astype(float)

    @cached_property
    def squared_distance(self) -> arb:
        kernel = self.member.kernel
        for bits in (_BITS,) if has_bound(kernel) else (_BITS, _MOST_BITS):
            with working_precision(bits):
                xx, yy, xy = ball_entries(kernel, FiniteSet((self.first, self.second)))([0, 1, 0], [0, 1, 1])
                squared = arb(xx + yy - 2 * xy)
            if squared.rel_accuracy_bits() >= _FLOAT_BITS:
                break
        return squared

    @cached_property
    def distance(self) -> float:
        """It is 0 where the balls do not tell it from 0."""
        if self.squared_distance.is_finite() and not self.squared_distance > 0:
            return 0.0
        with working_precision(_BITS):
            root = self.squared_distance.sqrt()
        return _best(root, lambda: distances(self.member.kernel, self.points[0], self.points[1:])[0])

    def has_equal_sections(self) -> Answer:
        """For a PSD kernel."""
        kernel, x, y = self.member.kernel, self.first, self.second

        def question() -> Answer:
            ends = exact_entry(kernel, x, x) + exact_entry(kernel, y, y)
            return is_identical(ends, exact_entry(kernel, x, y) * 2)

        return within(SECOND / 10, "$d = 0$ exactly", question)

    @cached_property
    def difference(self) -> float:
        with working_precision(_BITS):
            values = self._sections(as_balls(self.member.centers)).T @ as_balls(self.member.coefficients)
            gap = abs(values[0] - values[1])
        if gap.is_finite() and gap.contains(0):
            return 0.0
        return _best(gap, lambda: abs(np.diff(self.member(self.points))[0]))

    def extremal(self, points: Matrix) -> Vector:
        """(k(·, x) − k(·, y))/d: it has norm 1, and attains the bound. It is 0 where the bound is."""
        if self.distance == 0:
            return np.zeros(len(points))
        sections = kernel_matrix(self.member.kernel, points, self.points)
        if self.distance**2 > TEN_DIGITS * abs(sections).max():
            return (sections[:, 0] - sections[:, 1]) / self.distance
        with working_precision(_BITS):
            precise = self._sections(as_balls(points))
            return np.asarray((precise[:, 0] - precise[:, 1]).astype(float) / self.distance)

    def _sections(self, points: Array) -> Array:
        return ball_gram(self.member.kernel, points, point_balls([self.first, self.second]))
