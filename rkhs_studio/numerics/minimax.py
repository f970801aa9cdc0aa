"""The polynomial that is closest to a function everywhere on an interval, by the Remez exchange."""

from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.numerics.chebyshev import ChebyshevSeries, chebyshev_points
from rkhs_studio.numerics.peaks import Curve, peaks
from rkhs_studio.numerics.uniform import closest_combination
from rkhs_studio.progress import SILENT, Progress

_MAX_STEPS = 60
_PATIENCE = 12
_MAX_PROGRAMS = 25
_MAX_PROGRAM_SIZE = 600_000


@dataclass(frozen=True)
class BestPolynomial:
    """`error` is the largest |f − p| that was found, and `residuals` is f − p at the `alternation` points.

    If the residuals alternate in sign on degree + 2 points, no polynomial does better than the smallest
    of them (de la Vallée Poussin): that is `lower`. Otherwise `lower` is 0.
    """

    polynomial: ChebyshevSeries
    error: float
    lower: float
    alternation: Vector
    residuals: Vector
    #: The size of float rounding in f − p: an error below it is an exact fit.
    rounding: float

    @property
    def has_converged(self) -> bool:
        return self.error - self.lower <= 1e-8 * self.error + 4 * self.rounding


def minimax(function: Curve, grid: Vector, degree: int, progress: Progress = SILENT) -> BestPolynomial:
    """`grid` runs from end to end of the interval, resolves the function, and holds its kinks."""
    low, high, size = float(grid[0]), float(grid[-1]), degree + 2
    grid = np.union1d(grid, chebyshev_points(4 * size + 1, low, high))
    values = function(grid)
    rounding = float(np.finfo(float).eps * abs(values).max() * (4 + np.sqrt(size)))

    def assessed(polynomial: ChebyshevSeries, reference: Vector, level: float, rounds: int) -> BestPolynomial:
        def residual(x: Vector) -> Vector:
            return function(x) - polynomial(x)

        between = (reference[:-1, None] + np.diff(reference)[:, None] * np.linspace(0, 1, 6)[:-1]).ravel()
        places, first = np.unique(np.r_[grid, between, reference[-1]], return_index=True)
        errors = np.r_[values - polynomial(grid), residual(np.r_[between, reference[-1]])][first]
        places, errors = peaks(residual, places, errors, most=8 * size + 2000, rounds=rounds)
        chosen = _alternating(errors, size, level * (1 - 1e-6) - rounding)
        lower = float(abs(errors[chosen]).min()) if len(chosen) == size else 0.0
        return BestPolynomial(
            polynomial, float(abs(errors).max()), lower, places[chosen], errors[chosen], rounding
        )

    # The interpolant settles exact fits, and is the answer to beat where rounding swamps the exchange.
    reference = chebyshev_points(size + 1, low, high)[:-1]  # Lopsided, or an even function would level at 0.
    best = assessed(ChebyshevSeries.interpolating(function, degree, low, high), reference, 0, 7)
    stalled, highest, gap = 0, 0.0, 1.0
    for step in range(_MAX_STEPS):
        if best.error - best.lower <= 1e-12 * best.error + rounding or stalled > _PATIENCE:
            break
        polynomial, level = _levelled(function, reference, low, high)
        is_close = (
            gap < 1e-2 or step > 10 or stalled > 0
        )  # Before that, rough peaks steer as well as exact ones.
        found = assessed(polynomial, reference, level, 7 if is_close else 1)
        gap = 1 - found.lower / found.error if found.error else 0
        if is_close and found.error < best.error:
            best = found
        stalled = (
            0
            if level > highest * (1 + 1e-13) + rounding
            else stalled + (4 if gap < 1e-6 or level < rounding else 1)
        )
        highest = max(highest, level)
        reference = found.alternation if len(found.alternation) == size else _swapped_in(reference, found)
        progress.update(float(np.clip(-np.log10(max(gap, 1e-12)) / 12, 0, 1)), "Remez exchange")
    if best.has_converged or best.error < 100 * rounding:
        return best

    # With many more equal peaks than the reference has points, the exchange picks ill-conditioned ones.
    # A linear program keeps them all.
    places = np.union1d(
        chebyshev_points(2 * size, low, high), peaks(lambda x: function(x) - values.mean(), grid)[0]
    )
    for step in range(_MAX_PROGRAMS if size * len(places) < _MAX_PROGRAM_SIZE else 0):
        basis = np.polynomial.chebyshev.chebvander(best.polynomial.standard(places), degree)
        coefficients, level = closest_combination(basis, function(places))
        polynomial = ChebyshevSeries(coefficients, low, high)
        found = assessed(polynomial, chebyshev_points(size, low, high), 0, 7)
        best = found if found.error < best.error else best
        if found.error <= level * (1 + 1e-9):
            break
        more, errors = peaks(lambda x, p=polynomial: function(x) - p(x), grid, most=4 * size)  # type: ignore[misc]
        places = np.union1d(places, more[abs(errors) > level])
        progress.update(step / _MAX_PROGRAMS, "Linear programs")
    return best


def _levelled(function: Curve, reference: Vector, low: float, high: float) -> tuple[ChebyshevSeries, float]:
    """The polynomial whose error has one size and alternating signs on the reference, and that size."""
    t = ChebyshevSeries(np.zeros(1), low, high).standard(reference)
    system = np.polynomial.chebyshev.chebvander(t, len(reference) - 1)
    system[:, -1] = (-1.0) ** np.arange(len(reference))
    solution = np.linalg.solve(system, function(reference))
    return ChebyshevSeries(solution[:-1], low, high), float(abs(solution[-1]))


def _alternating(errors: Vector, size: int, floor: float) -> list[int]:
    """At most `size` peaks of alternating sign, none below `floor`, with the highest of all among them."""
    heights = abs(errors).tolist()
    chosen: list[int] = []
    signs = (errors > 0).tolist()
    for index in np.flatnonzero(abs(errors) >= min(floor, max(heights))).tolist():
        if not chosen or signs[index] != signs[chosen[-1]]:
            chosen.append(index)
        elif heights[index] > heights[chosen[-1]]:
            chosen[-1] = index
    while len(chosen) > size:  # Drop an end, or two neighbors, which keeps the signs alternating.
        kept = abs(errors[chosen])
        weakest = int(kept.argmin())
        if len(chosen) == size + 1 or weakest in (0, len(chosen) - 1):
            del chosen[0 if kept[0] < kept[-1] else -1]
        else:
            first = weakest - 1 if kept[weakest - 1] < kept[weakest + 1] else weakest
            del chosen[first : first + 2]
    return chosen


def _swapped_in(reference: Vector, found: BestPolynomial) -> Vector:
    """With too few alternating peaks, the highest one replaces the reference point nearest to it."""
    place = found.alternation[abs(found.residuals).argmax()]
    changed = reference.copy()
    changed[abs(reference - place).argmin()] = place
    return changed
