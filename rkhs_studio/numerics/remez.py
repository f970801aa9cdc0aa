"""The polynomial that is closest to a function everywhere on an interval, by the Remez exchange."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics.chebyshev import ChebyshevSeries, chebyshev_points
from rkhs_studio.numerics.maxima import Univariate, peaks
from rkhs_studio.numerics.uniform import solve_uniform
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import AGREEMENT, CONVERGED, NOISE, SIX_DIGITS, SOLVER_ROUNDING

P = TypeVar("P")

_MAX_STEPS = 60
_PATIENCE = 12
_MAX_PROGRAMS = 15
_MAX_PROGRAM_DEGREE = 150
#: Bounds on the least error that share eight digits count as met.
_CLOSED_GAP = 1e-8


@dataclass(frozen=True)
class BestPolynomial(Generic[P]):
    """`error` is the largest |f − p| that was found, and `residuals` is f − p at the `alternation` points.

    If they alternate in sign on degree + 2 points, no polynomial does better than the smallest of them (de la
    Vallée Poussin), or than a certain weighted mean: one of these is `lower`. With fewer points it is 0.
    For the relative error, read 1 − p/f for f − p throughout.
    """

    polynomial: P
    error: float
    lower: float
    alternation: Vector
    residuals: Vector
    #: The size of float rounding in f − p: an error below it is an exact fit.
    rounding: float
    residual: Univariate

    @property
    def has_converged(self) -> bool:
        return self.error - self.lower <= _CLOSED_GAP * self.error + 4 * self.rounding


class Search(ABC, Generic[P]):
    """Keeps the closest polynomial so far. A subclass gives the arithmetic."""

    best: BestPolynomial[P]
    rounding: float

    def __init__(self, grid: Vector, degree: int) -> None:
        self.size, self.low, self.high = degree + 2, float(grid[0]), float(grid[-1])
        self.grid = np.union1d(grid, chebyshev_points(4 * self.size + 1, self.low, self.high))

    @abstractmethod
    def levelled(self, reference: Vector) -> tuple[P, float]:
        """The polynomial whose error has one size and alternating signs on the reference, and that size."""

    @abstractmethod
    def residual(self, polynomial: P) -> Univariate: ...

    def on_grid(self, polynomial: P, residual: Univariate) -> Vector:
        return residual(self.grid)

    def error_peaks(
        self, polynomial: P, residual: Univariate, reference: Vector, rounds: int
    ) -> tuple[Vector, Vector]:
        between = reference[:-1, None] + np.diff(reference)[:, None] * np.linspace(0, 1, 6)[:-1]
        more = np.r_[between.ravel(), reference[-1]]
        places, first = np.unique(np.r_[self.grid, more], return_index=True)
        errors = np.r_[self.on_grid(polynomial, residual), residual(more)][first]
        return peaks(residual, places, errors, most=8 * self.size + 2000, rounds=rounds)

    def assessed(
        self, polynomial: P, reference: Vector, level: float = 0, rounds: int = 7
    ) -> BestPolynomial[P]:
        residual = self.residual(polynomial)
        places, errors = self.error_peaks(polynomial, residual, reference, rounds)
        chosen = _alternating(errors, self.size, level * (1 - SIX_DIGITS) - self.rounding)
        lower = float(abs(errors[chosen]).min()) if len(chosen) == self.size else 0.0
        error = float(abs(errors).max())
        return BestPolynomial(
            polynomial, error, lower, places[chosen], errors[chosen], self.rounding, residual
        )


class _FloatSearch(Search[ChebyshevSeries]):
    def __init__(self, function: Univariate, grid: Vector, degree: int, is_relative: bool) -> None:
        super().__init__(grid, degree)
        self.function, self.is_relative, self.values = function, is_relative, function(self.grid)
        size = abs(self.values).max() / abs(self.scale(self.values)).min()
        self.rounding = float(np.finfo(float).eps * size * (4 + np.sqrt(self.size)))
        # Lopsided, or an even function would level at 0.
        self.start = chebyshev_points(self.size + 1, self.low, self.high)[:-1]
        # The interpolant settles exact fits, and is the answer to beat where rounding swamps the exchange.
        self.best = self.assessed(
            ChebyshevSeries.interpolating(function, degree, self.low, self.high), self.start
        )

    def scale(self, values: Vector) -> Vector:
        """What f − p is divided by, from the values of f."""
        return values if self.is_relative else np.ones_like(values)

    def levelled(self, reference: Vector) -> tuple[ChebyshevSeries, float]:
        values, t = self.function(reference), self.best.polynomial.standard(reference)
        scale = self.scale(values)
        system = np.polynomial.chebyshev.chebvander(t, len(reference) - 1) / scale[:, None]
        system[:, -1] = (-1.0) ** np.arange(len(reference))
        solution = np.linalg.solve(system, values / scale)
        return ChebyshevSeries(solution[:-1], self.low, self.high), float(abs(solution[-1]))

    def _error(self, values: Vector, fitted: Vector) -> Vector:
        return 1 - fitted / values if self.is_relative else values - fitted

    def residual(self, polynomial: ChebyshevSeries) -> Univariate:
        return lambda x: self._error(self.function(x), polynomial(x))

    def on_grid(self, polynomial: ChebyshevSeries, residual: Univariate) -> Vector:
        return self._error(self.values, polynomial(self.grid))

    def offer(self, coefficients: Vector) -> BestPolynomial[ChebyshevSeries]:
        padded = np.pad(coefficients, (0, self.size - 1 - len(coefficients)))
        best = self.assessed(ChebyshevSeries(padded, self.low, self.high), self.start)
        self.best = min(self.best, best, key=lambda trial: trial.error)
        return best

    def witnessed(self, places: Vector) -> BestPolynomial[ChebyshevSeries]:
        """The closest polynomial, with the lower bound that these points give."""
        residuals = self.best.residual(places)
        lower = (
            _level(places, residuals, self.scale(self.function(places))) if len(places) == self.size else 0.0
        )
        return replace(self.best, lower=lower, alternation=places, residuals=residuals)


def minimax(
    function: Univariate, grid: Vector, degree: int, progress: Progress = SILENT, is_relative: bool = False
) -> BestPolynomial[ChebyshevSeries]:
    """`grid` runs from end to end of the interval, resolves the function, and holds its kinks. For the
    relative error, the function must have no zero."""
    search = _FloatSearch(function, grid, degree, is_relative)
    # If f is too wild to follow, a constant is closer than the interpolant, and may be best.
    if search.best.error > np.ptp(search.values) / 2 or is_relative:
        least, most = _extremes(function, search.grid, search.values)
        search.offer(np.array([2 * least * (most / (least + most)) if is_relative else (least + most) / 2]))
    references = exchange(search, search.start, progress)
    if search.best.has_converged or search.best.error < 100 * search.rounding:
        return search.best
    if degree <= _MAX_PROGRAM_DEGREE:
        references += _programs(search, progress)
        if len(references[-1]) == search.size:
            references += exchange(search, references[-1], progress)
    else:
        search.offer(
            minimax(function, grid, _MAX_PROGRAM_DEGREE // 2, progress, is_relative).polynomial.coefficients
        )
    return max(search.best, *map(search.witnessed, references), key=lambda trial: trial.lower)


def exchange(search: Search[P], reference: Vector, progress: Progress) -> list[Vector]:
    """Moves the reference to the peaks of the error until they are level. Returns each reference."""
    references = [reference]
    stalled, highest, gap = 0, 0.0, 1.0
    for step in range(_MAX_STEPS):
        best = search.best
        if best.error - best.lower <= NOISE * best.error + search.rounding or stalled > _PATIENCE:
            break
        try:
            polynomial, level = search.levelled(reference)
        except np.linalg.LinAlgError:
            break
        # Until it is close, rough peaks steer as well as exact ones.
        is_close = gap < 1e-2 or step > 10 or stalled > 0
        candidate = search.assessed(polynomial, reference, level, 7 if is_close else 1)
        gap = 1 - candidate.lower / candidate.error if candidate.error else 0
        if is_close and candidate.error < best.error:
            search.best = candidate
        if level > highest * (1 + SOLVER_ROUNDING) + search.rounding:
            stalled, highest = 0, level
        else:
            stalled += 4 if gap < SIX_DIGITS or level < search.rounding else 1
        is_full = len(candidate.alternation) == search.size
        reference = candidate.alternation if is_full else _swapped_in(reference, candidate)
        references.append(reference)
        progress.update(float(np.clip(-np.log10(max(gap, NOISE)) / 12, 0, 1)), "Remez exchange")
    return references


def _programs(search: _FloatSearch, progress: Progress) -> list[Vector]:
    """With many more equal peaks than a reference has points, the exchange picks ill-conditioned ones.

    A linear program keeps them all. Returns the points where each of its solutions alternates.
    """
    places = np.union1d(
        chebyshev_points(3 * search.size, search.low, search.high),
        search.error_peaks(search.best.polynomial, search.best.residual, search.start, 7)[0],
    )
    references = []
    for step in range(_MAX_PROGRAMS):
        progress.update(step / _MAX_PROGRAMS, "Linear programs")
        # Solving for a correction makes the program's tolerance relative to the error.
        known = search.best.polynomial
        basis = np.polynomial.chebyshev.chebvander(known.standard(places), search.size - 2)
        basis /= search.scale(search.function(places))[:, None]
        correction, level = _closest_combination(basis, search.best.residual(places))
        best = search.offer(known.coefficients + correction)
        references.append(best.alternation)
        if search.best.error <= level * (1 + AGREEMENT) + search.rounding:
            break
        more, errors = search.error_peaks(best.polynomial, best.residual, search.start, 7)
        places = np.union1d(places, more[abs(errors) > level])
    return references


def _closest_combination(basis: Matrix, values: Vector) -> tuple[Vector, float]:
    """c that minimizes max|values − basis·c|, and that minimum."""
    size, scale = abs(basis).max(), float(abs(values).max())
    combination = solve_uniform(basis / size, values / (scale or 1), CONVERGED).combination * (scale / size)
    error = float(abs(values - basis @ combination).max())
    return (combination, error) if error < scale else (np.zeros(len(combination)), scale)


def _extremes(function: Univariate, grid: Vector, values: Vector) -> tuple[float, float]:
    """The least and the greatest value of the function."""
    middle = (values.min() + values.max()) / 2
    heights = peaks(lambda x: function(x) - middle, grid, values - middle)[1]
    return float(middle + heights.min()), float(middle + heights.max())


def _level(places: Vector, residuals: Vector, scale: Vector) -> float:
    """|Σ wᵢsᵢrᵢ| / Σ|wᵢsᵢ| for the weights of a divided difference, which ignore the polynomials."""
    distances = abs(places[:, None] - places) / (places[-1] - places[0] or 1) + np.eye(len(places))
    if not distances.all():
        return 0.0
    logs = np.log(distances).sum(axis=1)
    weights = np.exp(logs.min() - logs) * abs(scale)
    return float(abs(weights * (-1.0) ** np.arange(len(places)) @ residuals) / weights.sum())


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


def _swapped_in(reference: Vector, best: BestPolynomial[P]) -> Vector:
    """With too few alternating peaks, the highest one replaces the reference point nearest to it."""
    place = best.alternation[abs(best.residuals).argmax()]
    changed = reference.copy()
    changed[abs(reference - place).argmin()] = place
    return changed
