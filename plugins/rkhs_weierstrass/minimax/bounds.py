"""The best polynomial, and proved bounds on its error."""

import math
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.caches import cached
from rkhs_studio.numerics.enclosure import proved_lower, proved_upper
from rkhs_studio.numerics.minimax import BestPolynomial, minimax
from rkhs_studio.progress import Progress
from rkhs_weierstrass.target import Target

MAX_DEGREE = 2000
MAX_PROVED_DEGREE = 100
_MOST_EXCHANGES = 12


@dataclass(frozen=True, eq=False)
class Bracket:
    """No polynomial of this degree has an error below `lower`, and that of `best` is at most `upper`.

    `error` is the largest that was seen, and `grid` holds any spike that only the proof found.
    """

    best: BestPolynomial
    grid: Vector
    error: float
    lower: float
    upper: float
    is_proved: bool = False


@cached(256)
def best_polynomial(target: Target, degree: int) -> BestPolynomial:
    """For low degrees, which are quick, and asked for again and again."""
    return minimax(target, target.grid, degree)


def numerical_bracket(best: BestPolynomial, grid: Vector) -> Bracket:
    return Bracket(best, grid, best.error, max(best.lower - best.rounding, 0), best.error + best.rounding)


def proved_bracket(target: Target, found: Bracket, progress: Progress) -> Bracket:
    """Bounds from ball arithmetic. If f cannot be enclosed, they stay numerical.

    Where the proof finds a larger error than the floats did, the grid has missed something. That place
    joins it, and the exchange runs again.
    """
    best, grid = found.best, found.grid
    degree = len(best.polynomial.coefficients) - 1
    for remaining in reversed(range(_MOST_EXCHANGES)):
        enclosure = proved_upper(target.node, target.outer, best.polynomial, best.rounding, progress=progress)
        place = min(max(enclosure.place, target.low), target.high)
        seen = abs(target([place]) - best.polynomial([place]))[0]
        if not remaining or seen <= best.error * (1 + 1e-9) + 4 * best.rounding:
            break
        grid = np.union1d(grid, _around(target, place))
        best = minimax(target, grid, degree, progress)
    error = max(best.error, enclosure.attained)
    if math.isinf(enclosure.upper):
        return Bracket(best, grid, error, numerical_bracket(best, grid).lower, error + best.rounding)
    lower = proved_lower(target.node, target.inner, best.polynomial, best.alternation)
    return Bracket(
        best, grid, min(max(error, lower), enclosure.upper), lower, enclosure.upper, is_proved=True
    )


def _around(target: Target, place: float) -> Vector:
    """Points that close in on a place from both sides, and so resolve a spike of any width."""
    offsets = target.length * 2.0 ** np.arange(-52, -7, 0.5)
    return np.asarray(np.clip(place + np.r_[-offsets, 0, offsets], target.low, target.high))
