"""The modulus of continuity ω(δ), and what the proof makes of it. Here δ is a share of the interval."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Floats, Vector
from rkhs_studio.caches import cached
from rkhs_studio.numerics import peaks
from rkhs_studio.tolerances import CONVERGED, NOISE
from rkhs_weierstrass.target import EPS, Target

#: Close together where a degree up to a million has its best δ, and sparse below.
_SHARES = 2.0 ** np.r_[-40:-10:3, -10:-2:0.5, -2:0.1:0.25]
_FINE_SHARES = np.geomspace(1e-12, 1, 2400)
_STEP = 1.05
#: A smaller δ gives a degree beyond all use, and soon beyond floats.
_LEAST_SHARE = 1e-100


class Modulus:
    """ω(δ) = max|f(s) − f(t)| over |s − t| ≤ δ.

    The maximum is reached either a whole δ apart, or at two turning points of f that are closer.
    """

    def __init__(self, target: Target) -> None:
        self.target = target
        turns = target.turning_points
        self._grid = np.union1d(target.grid, turns)
        self._turns, self._heights = turns, target(turns)
        # Row j holds the extremes of the 2ʲ turning points from each one on.
        lows, highs = [self._heights], [self._heights]
        for level in range(len(turns).bit_length() - 1):
            ahead = np.minimum(np.arange(len(turns)) + 2**level, len(turns) - 1)
            lows.append(np.minimum(lows[-1], lows[-1][ahead]))
            highs.append(np.maximum(highs[-1], highs[-1][ahead]))
        self._lows, self._highs = np.array(lows), np.array(highs)
        self.shares, self.table = self._tabulated()

    def at(self, share: float, rounds: int = 3) -> float:
        """Each round of zooming in gains about two digits."""
        target = self.target
        if share < self.shares[0]:
            return float(self.estimate(share))
        step = min(share, 1) * target.length
        starts = np.unique(np.clip(np.r_[self._grid, self._grid - step], target.low, target.high))

        def change(x: Floats) -> Floats:
            return target(np.minimum(x + step, target.high)) - target(x)

        highest = abs(peaks(change, starts, most=6, rounds=rounds)[1]).max()
        return float(max(highest, self._between_turns(np.array([step]))[0]))

    def estimate(self, shares: ArrayLike) -> Floats:
        """ω from the table. Below what floats resolve, it continues as the power of δ that it was."""
        logs, known = np.log(shares), np.log(self.shares)
        if not self.table[-1]:
            return np.zeros_like(logs)
        beyond = self._exponent * np.minimum(logs - known[0], 0)
        return np.asarray(np.exp(np.interp(logs, known, np.log(self.table)) + beyond))

    def widest(self, change: float) -> float:
        """The largest δ ≤ 1 with ω(δ) ≤ change. It is 0 if f jumps by more."""
        if self.table[-1] <= change:
            return 1.0
        if change < self.table[0]:
            if self.target.jump is not None or not self._exponent:
                return 0.0
            return float(self.shares[0] * (change / self.table[0]) ** (1 / self._exponent))
        # The table is sampled, so it may be a little low: the bracket starts a step early.
        above = int(np.searchsorted(self.table, change, side="right"))
        low, high = self.shares[max(above - 2, 0)], self.shares[above]
        tried = [(math.log(self.shares[i]), math.log(self.table[i] / change)) for i in (above - 1, above)]
        for _ in range(60):
            (a, miss_a), (b, miss_b) = tried[-2:]
            secant = b - miss_b * (b - a) / (miss_b - miss_a) if miss_b != miss_a else math.inf
            is_inside = math.log(low) < secant < math.log(high) + NOISE
            share = math.exp(secant) if is_inside else math.sqrt(low * high)
            miss = math.log(max(self.at(share) / change, EPS))
            if abs(miss) < CONVERGED + 4 * EPS * self.target.size / change or high - low < CONVERGED * high:
                break
            low, high = (low, share) if miss > 0 else (share, high)
            tried.append((math.log(share), miss))
        return share

    @property
    def _exponent(self) -> float:
        """α in ω(δ) ≈ cδ^α, for the smallest δ."""
        slope = math.log(self.table[1] / self.table[0]) / math.log(self.shares[1] / self.shares[0])
        return min(slope, 1.0)

    def _between_turns(self, steps: Vector) -> Vector:
        """For each step, the largest change between two turning points that are at most that far apart."""
        first = np.arange(len(self._turns))
        stop = np.searchsorted(self._turns, self._turns + steps[:, None], side="right")
        level = np.log2(stop - first).astype(int)
        last = stop - 2**level
        low = np.minimum(self._lows[level, first], self._lows[level, last])
        high = np.maximum(self._highs[level, first], self._highs[level, last])
        return np.asarray((high - low).max(axis=1))

    def _tabulated(self) -> tuple[Vector, Vector]:
        target = self.target
        shares = _SHARES[target.length * _SHARES > 1e4 * EPS * max(abs(target.low), abs(target.high))]
        steps = shares * target.length
        moved = np.clip(self._grid + np.array([-steps, steps])[..., None], target.low, target.high)
        changes = abs(target(moved) - target(self._grid)).max(axis=(0, 2))
        table = np.maximum(changes, self._between_turns(steps))
        rising = np.maximum.accumulate(table)
        is_resolved = rising > 1e6 * EPS * target.size
        is_resolved[-2:] = True
        return shares[is_resolved], np.maximum(rising, EPS * rising[-1])[is_resolved]


modulus_of = cached(8)(Modulus)


@cached(256)
def omega(target: Target, share: float) -> float:
    return modulus_of(target).at(share)


def far_bound(size: float, degree: ArrayLike, share: ArrayLike) -> Floats:
    """M/(2nδ²): what Chebyshev's inequality allows the nodes that are at least δ from x."""
    return np.asarray(size / (2 * np.asarray(degree, dtype=float) * np.square(share)))


def estimated_bounds(target: Target, degrees: Vector) -> Vector:
    """The least of ω(δ) + M/(2nδ²) for each degree, closely enough to draw."""
    shares = _FINE_SHARES[::-8]
    return np.asarray(
        (modulus_of(target).estimate(shares) + far_bound(target.size, degrees[:, None], shares)).min(axis=1)
    )


@cached(256)
def best_bound(target: Target, degree: int) -> tuple[float, float]:
    """The least of ω(δ) + M/(2nδ²) over δ ≤ 1, and that δ."""
    modulus = modulus_of(target)

    def total(share: float) -> float:
        return modulus.at(share, rounds=0) + float(far_bound(target.size, degree, share))

    shares = _FINE_SHARES[::-1]
    best = float(shares[(modulus.estimate(shares) + far_bound(target.size, degree, shares)).argmin()])
    if best < 1 / _STEP:  # The table is coarse: a parabola through true values finds the bottom.
        before, here, after = (total(best * _STEP**power) for power in (-1, 0, 1))
        if (bend := before - 2 * here + after) > 0:
            vertex = min(best * _STEP ** float(np.clip((before - after) / (2 * bend), -4, 4)), 1.0)
            best = vertex if total(vertex) < here else best
    return omega(target, best) + float(far_bound(target.size, degree, best)), best


@cached(256)
def proof_degree(target: Target, epsilon: float) -> tuple[float, float]:
    """The least whole n > M/(εδ²), and its δ, within which f changes by less than ε/2."""
    share = modulus_of(target).widest(epsilon / 2)
    if share < _LEAST_SHARE:
        return math.inf, share
    # δ has about ten digits. Without rounding to them, a threshold of 2000 could pass for 1999.9999999.
    threshold = float(f"{target.size / epsilon / share**2:.10g}")
    return (math.floor(threshold) + 1 if threshold < 2**53 else threshold), share
