"""Domains: each has its text, its points, and a choice of points at which a false claim tends to fail."""

import itertools
from dataclasses import dataclass

from .formulas import mp, subtract, value


def distinct(points):
    kept = []
    for point in points:
        if all(any(map(subtract, point, other)) for other in kept):
            kept.append(point)
    return kept


@dataclass(frozen=True)
class Box:
    """A power of an interval, whose ends are the texts of constants."""

    low: str
    high: str
    dimension: int = 1
    brackets: str = "[]"

    def __str__(self):
        axis = f"{self.brackets[0]}{self.low},{self.high}{self.brackets[1]}"
        if axis == "(-inf,inf)":
            axis = "R"
        return axis if self.dimension == 1 else f"{axis}^{self.dimension}"

    @property
    def is_compact(self):
        return self.brackets == "[]"

    def holds(self, text):
        return self.contains((value(text),) * self.dimension)

    def contains(self, point, slack=0):
        low, high = value(self.low), value(self.high)
        gaps = [(subtract(t, low), self.brackets[0]) for t in point]
        gaps += [(subtract(high, t), self.brackets[1]) for t in point]
        return all(gap > -slack or (gap == 0 and bracket in "[]") for gap, bracket in gaps)

    def sample(self, rng, count):
        low, high = max(value(self.low), -5), min(value(self.high), 7)
        return [
            tuple(low + (high - low) * mp.mpf(rng.random()) for _ in range(self.dimension))
            for _ in range(count)
        ]

    def landmarks(self, rng):
        """Corners, the origin, a pair ±x, and a cluster that shows the kernel's local behavior."""
        ends = [t for t in map(value, (self.low, self.high)) if mp.isfinite(t)]
        corners = itertools.islice(itertools.product(ends, repeat=self.dimension), 4)
        (center,) = self.sample(rng, 1)
        cluster = [tuple(t + mp.mpf(k) / 1024 for t in center) for k in range(3)]
        points = [*corners, (mp.zero,) * self.dimension, tuple(-t for t in center), *cluster]
        return list(filter(self.contains, points))


def space(dimension=1):
    return Box("-inf", "inf", dimension, "()")


@dataclass(frozen=True)
class Sphere:
    dimension: int
    is_compact = True

    def __str__(self):
        return f"sphere({self.dimension})"

    def contains(self, point, slack=0):
        return abs(subtract(mp.fdot(point, point), 1)) <= slack

    def sample(self, rng, count):
        directions = [[mp.mpf(rng.gauss()) for _ in range(self.dimension)] for _ in range(count)]
        return [tuple(t / mp.norm(direction) for t in direction) for direction in directions]

    def landmarks(self, rng):
        """The poles of two axes, and a point with its mirror images."""
        axes = [tuple(mp.mpf(s * (i == j)) for i in range(self.dimension)) for j in (0, 1) for s in (1, -1)]
        ((first, *rest),) = self.sample(rng, 1)
        return axes + [(a * first, *(b * t for t in rest)) for a in (1, -1) for b in (1, -1)]


@dataclass(frozen=True)
class Ball:
    """The open unit ball."""

    dimension: int
    is_compact = False

    def __str__(self):
        return f"ball({self.dimension})"

    def contains(self, point, slack=0):
        return subtract(mp.fdot(point, point), 1) < slack

    def sample(self, rng, count):
        radii = [mp.mpf(rng.random()) for _ in range(count)]
        directions = Sphere(self.dimension).sample(rng, count)
        return [tuple(r * t for t in point) for r, point in zip(radii, directions, strict=True)]

    def landmarks(self, rng):
        rim = [tuple(t * 255 / 256 for t in point) for point in Sphere(self.dimension).landmarks(rng)]
        return [(mp.zero,) * self.dimension, *rim[2:]]


@dataclass(frozen=True)
class Integers:
    """The whole numbers from `first` on."""

    first: int
    dimension = 1
    is_compact = False

    def __str__(self):
        return f"{{{self.first}..inf}}"

    def contains(self, point, slack=0):
        return mp.isint(point[0]) and point[0] >= self.first

    def sample(self, rng, count):
        return [(mp.mpf(n),) for n in rng.sample(range(self.first, 60), count)]

    def landmarks(self, rng):
        return [(mp.mpf(self.first + n),) for n in range(7)]


@dataclass(frozen=True)
class FiniteSet:
    """Rows of constants. Two spellings of a point are one point."""

    rows: tuple
    is_compact = True

    def __str__(self):
        return "{" + ",".join(row[0] if len(row) == 1 else f"({','.join(row)})" for row in self.rows) + "}"

    @property
    def dimension(self):
        return len(self.rows[0])

    @property
    def points(self):
        return distinct(tuple(map(value, row)) for row in self.rows)

    def contains(self, point, slack=0):
        return any(max(map(abs, map(subtract, point, other))) <= slack for other in self.points)

    def sample(self, rng, count):
        return self.points

    def landmarks(self, rng):
        return []


class Range(FiniteSet):
    """Consecutive whole numbers."""

    def __str__(self):
        return f"{{{self.rows[0][0]}..{self.rows[-1][0]}}}"


@dataclass(frozen=True)
class Product:
    """The product of an interval and another interval or a range."""

    first: Box
    second: Box | Range
    dimension = 2

    def __str__(self):
        return f"{self.first}x{self.second}"

    @property
    def is_compact(self):
        return self.first.is_compact and self.second.is_compact

    def contains(self, point, slack=0):
        return self.first.contains(point[:1], slack) and self.second.contains(point[1:], slack)

    def sample(self, rng, count):
        return [x + rng.choice(self.second.sample(rng, count)) for x in self.first.sample(rng, count)]

    def landmarks(self, rng):
        return [x + y for x in self.first.landmarks(rng)[:3] for y in self.second.sample(rng, 3)[:3]]
