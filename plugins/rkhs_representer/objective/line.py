"""All the global minimizers of a function on the line, from its values in floats.

Rounding makes a level stretch out of every minimum and every asymptote. What tells them apart is how the
edges of {f ≤ infimum + δ} move as δ shrinks: they close in on a point, settle at a plateau's ends, or run on.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rkhs_studio.arrays import Floats, Indices, Vector
from rkhs_studio.tolerances import (
    AGREEMENT,
    CONVERGED,
    DISTINCT,
    NOISE,
    ROOT_ROUNDING,
    SIX_DIGITS,
    SOLVER_ROUNDING,
    STEP_ROUNDING,
    SUM_ROUNDING,
    UNIT_ROUNDING,
)

Function = Callable[[Floats], Floats]
Piece = tuple[float, float]

MOST_PIECES = 40
_STEPS = np.linspace(0, 1, 33)
_MOST_WELLS = 200
#: The three values of δ, in units of the rounding error.
_LEVELS = np.array([1e7, 1e4, 10])
#: Edges that settle move by less than this share of their last move. It covers minima up to order 13.
_SETTLING = 0.6
#: A place next to 0, at which a formula's jump there shows.
_BESIDE_ZERO = 1e-200
#: What a value may change when its place is cut to six digits.
_SHORT_ERROR = 1e-5


@dataclass(frozen=True)
class Minima:
    """The infimum, and the closed intervals on which it is attained, nearest to 0 first.

    If there are none, the function falls toward it along `escape`, which runs to infinity if `is_far`.
    `is_doubtful` marks a minimum at a jump, where floats cannot tell on which side the value belongs.
    """

    value: float
    pieces: list[Piece] = field(default_factory=list)
    escape: list[float] = field(default_factory=list)
    is_far: bool = True
    is_doubtful: bool = False


def zoom(function: Function, low: Floats, high: Floats, rounds: int = 14) -> tuple[Floats, Floats]:
    """The place and the value of a local minimum in each bracket. Each round narrows it 16 times."""
    for _ in range(rounds):
        width = high - low
        values = function(low[..., None] + width[..., None] * _STEPS)
        best = _STEPS[values.argmin(axis=-1)]
        place = low + width * best
        low, high = np.maximum(place - width / 32, low), np.minimum(place + width / 32, high)
    return place, values.min(axis=-1)


def sampled(function: Function, grid: Vector, most: int = _MOST_WELLS) -> tuple[Vector, Vector]:
    """The grid with the local minima between its places added, and the values."""
    y = function(grid)
    before, here, after = y[:-2], y[1:-1], y[2:]
    wells = 1 + np.flatnonzero((here <= before) & (here <= after) & ((here < before) | (here < after)))
    lowest, nearest = (wells[np.argsort(key[wells], kind="stable")[: most // 2]] for key in (y, abs(grid)))
    if not len(wells := np.union1d(lowest, nearest)):
        return grid, y
    places, values = zoom(function, grid[wells - 1], grid[wells + 1])
    x, firsts = np.unique(np.r_[grid, places], return_index=True)
    return x, np.r_[y, values][firsts]


def minimize(
    function: Function, grid: Vector, may_jump: bool, source: float = 0, most: int = _MOST_WELLS
) -> Minima:
    """For values blurred by a search or by cancellation, `source` is the range of what they come from.

    At `most` so many wells are refined."""
    with np.errstate(all="ignore"):
        x, y = sampled(function, grid, most)
        return _Survey(function, x, y, source).minima(may_jump)


class _Survey:
    def __init__(self, function: Function, x: Vector, y: Vector, source: float) -> None:
        self.function, self.x, self.y = function, x, y
        self.best = int(np.lexsort((abs(x), y))[0])
        self.value = float(y[self.best])
        finite = y[np.isfinite(y)]
        self.unit = min(1.0, max(float(np.ptp(finite)), source)) if len(finite) else 1.0
        #: The error of a blurred value beyond its own rounding, for each unit of 1 + |x|.
        self.blur = SUM_ROUNDING * self.unit if source else 0.0
        self.slack = float(self._noise(x[[self.best]])[0]) + STEP_ROUNDING * abs(self.value)
        self.levels = self.value + _LEVELS * max(self.slack, SUM_ROUNDING * self.unit, self.blur)

    def _noise(self, places: Vector) -> Vector:
        """How much the values change within a few roundings of each place, unless that is a jump."""
        values = self.function(places[:, None] * (1 + 3 * UNIT_ROUNDING * np.arange(-4, 5)))
        changes = np.nan_to_num(abs(values - values[:, 4:5]), nan=np.inf)
        is_jump = changes > ROOT_ROUNDING * self.unit + SOLVER_ROUNDING * abs(self.value)
        return np.asarray(2 * np.where(is_jump, 0, changes).max(axis=1) + self._blur_at(places))

    def _blur_at(self, places: Floats) -> Floats:
        return np.asarray(np.minimum(self.blur * (1 + abs(places)), AGREEMENT * self.unit))

    def minima(self, may_jump: bool) -> Minima:
        x, y = self.x, self.y
        if not np.isfinite(self.value):
            return Minima(self.value, escape=self._escape(x[self.best]))
        is_low = y <= self.value + self.slack
        close = np.flatnonzero(~is_low & (y <= self.value + SIX_DIGITS * self.unit + NOISE * abs(self.value)))
        if len(close):
            is_low[close] = y[close] <= self.value + self.slack + self._noise(x[close])
        changes = np.flatnonzero(np.diff(np.r_[False, is_low, False])).reshape(-1, 2)
        changes[:, 1] -= 1
        distances = np.maximum(np.maximum(x[changes[:, 0]], -x[changes[:, 1]]), 0)
        order = np.argsort(distances, kind="stable")[:MOST_PIECES]
        runs = changes[order[distances[order] <= 1e6 * max(distances.min(), 1)]]
        pieces = []
        if not self._has_ever_deeper_wells(distances.min()):
            pieces = list(filter(None, map(self._piece, runs, self._edges(runs))))
        if not pieces:
            return Minima(self._limit(), escape=self._escape(x[self.best]))
        return self._at_jumps(pieces) if may_jump else Minima(self.value, pieces)

    def _has_ever_deeper_wells(self, distance: float) -> bool:
        """Whether the nearest low place, at this distance, is only the last that the search can see."""
        x, y = self.x, self.y
        if np.count_nonzero((y[1:-1] < y[:-2]) & (y[1:-1] < y[2:])) < 20:
            return False
        first, second, third = (abs(x[y <= level]).min() for level in self.levels)
        return bool(distance >= third > 3 * second > 9 * first > 9 or distance > max(abs(x).max() / 100, 1e3))

    def _edges(self, runs: Indices) -> Floats:
        """For each run of low places, each side and each level, where the function rises past the level."""
        x, count = self.x, len(self.x)
        outside = np.empty((len(runs), 2, len(self.levels)), int)
        for k, level in enumerate(self.levels):
            high = np.r_[-1, np.flatnonzero(self.y - self._blur_at(x) > level), count]
            outside[:, 0, k] = high[np.searchsorted(high, runs[:, 0], "right") - 1]
            outside[:, 1, k] = high[np.searchsorted(high, runs[:, 1])]
        way = np.array([[-1], [1]])
        inner, outer = (x.take(places, mode="clip") for places in (outside - way, outside))
        for _ in range(7):
            width = outer - inner
            places = inner[..., None] + width[..., None] * _STEPS[1:]
            is_high = self.function(places) - self._blur_at(places) > self.levels[:, None]
            inner = inner + width * _STEPS[np.where(is_high.any(axis=-1), is_high.argmax(axis=-1), 31)]
            outer = inner + width / 32
        return np.where((outside < 0) | (outside == count), way * np.inf, inner)

    def _piece(self, run: Indices, edges: Floats) -> Piece | None:
        """A plateau or a point, or None if the run is an asymptote."""
        first, last = int(run[0]), int(run[1])
        start, stop = self.x[first], self.x[last]
        earlier, later = np.nan_to_num(np.diff(edges), nan=0, posinf=0, neginf=0).T
        has_settled = (abs(later) <= _SETTLING * abs(earlier)) | (abs(later) <= NOISE * abs(edges[:, 2]))
        ratio = np.where(has_settled & (abs(later) < abs(earlier)), later / earlier, 0)
        low, high = edges[:, 2] + later * ratio / (1 - ratio)  # Aitken's extrapolation to δ = 0.
        is_open_ended = first == 0 or last == len(self.x) - 1
        is_remote = start * stop > 0 and max(start / stop, stop / start) > 100
        if is_open_ended and first == last:
            return None
        if (is_open_ended or is_remote) and not has_settled[int(abs(stop) < abs(start))]:
            return None
        if last > first and has_settled.all() and high - low >= (edges[1, 2] - edges[0, 2]) / 2 > 0:
            return self._shortened(low, ROOT_ROUNDING), self._shortened(high, ROOT_ROUNDING)
        lowest = first + int(np.lexsort((abs(self.x[first : last + 1]), self.y[first : last + 1]))[0])
        guesses = [(low + high) / 2, self.x[lowest]] if np.isfinite(low + high) else [self.x[lowest]]
        shares = ROOT_ROUNDING, CONVERGED, 0
        rounded = [self._shortened(guess, share) for guess in guesses for share in shares]
        options = np.array([0.0] * int(start <= 0 <= stop) + rounded)
        is_as_good = self.function(options) <= max(self.y[lowest], self.value + self.slack)
        place = float(options[is_as_good.argmax()] if is_as_good.any() else self.x[lowest])
        return place, place

    @staticmethod
    def _shortened(place: float, share: float) -> float:
        """The place with five digits or as 0, if that is within this share of it."""
        short = 0.0 if abs(place) < SIX_DIGITS * share else float(f"{place:.5g}")
        return short if short == 0 or abs(short - place) <= share * abs(place) else float(place)

    def _at_jumps(self, pieces: list[Piece]) -> Minima:
        """A minimum right beside a short decimal with a higher value is the open end of a jump."""
        kept, escape, is_doubtful = [], [], False
        for start, stop in pieces:
            short = 0.0 if abs(start) < ROOT_ROUNDING else float(f"{start:.6g}")
            if start < stop or short == start:
                kept.append((start, stop))
                continue
            beside = short + np.sign(start - short) * max(STEP_ROUNDING * abs(short), _BESIDE_ZERO)
            places = np.array([short, beside, start * (1 - ROOT_ROUNDING), start * (1 + ROOT_ROUNDING)])
            values = self.function(places)
            is_high = values > self.value + DISTINCT * self.unit + _SHORT_ERROR * abs(self.value)
            if is_high[0] and not is_high[1]:
                escape = (short + np.sign(start - short) * 0.5 ** np.arange(1, 11)).tolist()
            else:
                kept.append((start, stop))
                is_doubtful |= bool(is_high[2:].any())
        return Minima(self.value, kept, [] if kept else escape, is_far=False, is_doubtful=is_doubtful)

    def _limit(self) -> float:
        """The infimum, from the least values within three reaches that grow by equal ratios."""
        reach = abs(self.x).max()
        shares = [1e-4, 1e-2, 1] if reach >= 1e6 else [1e-2, 1e-1, 1]
        side = np.sign(self.x[self.best])
        ends = self.function(side * reach * np.array(shares))
        records = [self.y[abs(self.x) <= share * reach].min() for share in shares]
        first, second, third = np.minimum(ends, records)
        if second - third <= 10 * self.slack:
            return self.value
        if second - third >= 0.9 * (first - second):
            return -np.inf if second - third > SIX_DIGITS * self.unit else self.value
        limit = float(third - (second - third) ** 2 / (first - 2 * second + third))
        return limit if abs(limit) > DISTINCT * (second - third) else 0.0

    def _escape(self, toward: float) -> list[float]:
        """The best place in each doubling shell on that side, as long as the values fall from there on."""
        side = np.flatnonzero((self.x * np.sign(toward or 1) > 0.25) & np.isfinite(self.y))
        shells = np.ceil(np.log2(abs(self.x[side])))
        order = np.lexsort((self.y[side], shells))
        best = side[order][np.unique(shells[order], return_index=True)[1]]
        later = np.maximum.accumulate(self.y[best][::-1])[::-1]
        falling = best[self.y[best] > np.r_[later[1:], -np.inf]]
        return self.x[falling[:10]].tolist() or [float(toward)]
