"""Checks of what is claimed about approximation by polynomials on an interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb

from rkhs_studio.arrays import Vector
from rkhs_studio.formula.domains import Domain
from rkhs_studio.formula.enclosures.balls import to_ball
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.tree import Node, Number
from rkhs_studio.kernels.referee.evaluation import misplaced, value_at
from rkhs_studio.kernels.referee.gate import Check
from rkhs_studio.numerics.chebyshev import ChebyshevSeries, chebyshev_points

_BITS = 256
_MAX_SUSPECTS = 3


@dataclass(frozen=True)
class ErrorAtLeast(Check):
    """The certificate that each polynomial of a degree misses f by the bound: points of the domain.

    Their divided difference Σ wᵢf(xᵢ) ignores those polynomials, and must reach Σ|wᵢ| times the bound. The
    two may be equal, which balls cannot show, so this fails if they show that it falls short.
    """

    function: Node
    domain: Domain
    degree: int
    places: Sequence[Fraction]
    bound: float

    def objection(self) -> str | None:
        if len(self.places) < self.degree + 2:
            return "the lower bound rests on too few points"
        if objection := misplaced([(Number(x),) for x in self.places], self.domain):
            return objection
        with working_precision(_BITS):
            difference, weight = _divided_difference(self.function, self.places)
            if not difference.is_finite() or abs(difference) < weight * self.bound:
                return "its points do not give the lower bound"
        return None


@dataclass(frozen=True, eq=False)
class ErrorAtMost(Check):
    """Holds a bound on |f − p| against a grid. Floats suggest the worst points, and balls evaluate them."""

    function: Node
    domain: Domain
    polynomial: ChebyshevSeries
    grid: Vector
    bound: float

    def objection(self) -> str | None:
        series = self.polynomial
        grid = np.union1d(self.grid, chebyshev_points(8 * len(series.coefficients), series.low, series.high))
        errors = np.nan_to_num(abs(raw_values(self.function, {"x1": grid}) - series(grid)))
        for place in grid[np.argsort(-errors)[:_MAX_SUSPECTS]].tolist():
            x, low, high = map(Fraction, (place, series.low, series.high))
            with working_precision(_BITS):
                t = to_ball((2 * x - low - high) / (high - low))
                value = sum(c * t.chebyshev_t(k) for k, c in enumerate(series.coefficients.tolist()))
                is_beyond = abs(value_at(self.function, (Number(x),)) - value) > self.bound
            if is_beyond and not misplaced([(Number(x),)], self.domain):
                return f"the error at {place:.10g} exceeds the upper bound"
        return None


@dataclass(frozen=True)
class Polynomial(Check):
    """Holds a proof that f is a polynomial of at most this degree against its divided differences."""

    function: Node
    degree: int

    def objection(self) -> str | None:
        count = self.degree + 2
        for reach in (1, 40):
            places = [reach * (Fraction(2 * k, count - 1) - Fraction(6, 7)) for k in range(count)]
            with working_precision(_BITS + 4 * count):
                if abs(_divided_difference(self.function, places)[0]) > 0:
                    return f"the function is no polynomial of degree {self.degree}"
        return None


def _divided_difference(function: Node, places: Sequence[Fraction]) -> tuple[arb, arb]:
    """Σ wᵢf(xᵢ) and Σ|wᵢ|, where 1/wᵢ is the product of xᵢ − xⱼ over the other points."""
    points = [to_ball(x) for x in places]
    weights = [1 / math.prod(x - y for y in points if y is not x) for x in points]
    values = (value_at(function, (Number(x),)) for x in places)
    return sum(w * value for w, value in zip(weights, values, strict=True)), sum(map(abs, weights))
