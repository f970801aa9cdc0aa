"""The function to approximate, on its interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Array, Floats, Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import require_continuous, require_finite
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import (
    Box,
    Formula,
    Node,
    Span,
    bounds,
    can_cancel,
    finite_values,
    raw_values,
    require_affordable,
    working_precision,
)
from rkhs_studio.numerics import breakpoints, evaluation_steps, peaks, resolving_grid

EPS = float(np.finfo(float).eps)
_LARGEST = 1e100
_SMALLEST = 1e-250
_SHORTEST_SHARE = 1e-10
_LEAST_POINTS = 513
#: What a value in balls costs besides the formula's own steps, and the steps of half a minute.
_STEPS_TO_MEND, _MAX_MENDING_STEPS = 5, 1.4e7


@dataclass(frozen=True, eq=False)
class Target:
    """f on [low, high]. Each function and interval has one object, which is a cheap key for caches."""

    node: Node
    domain: Box
    low: float
    high: float
    #: For proofs, as an end such as π is no fraction: exact intervals just inside and just around this one.
    inner: Span
    outer: Span
    #: Points that resolve f, with its kinks and spikes among them, and its values there.
    grid: Vector
    values: Vector
    #: The first place where f jumps, if it does.
    jump: float | None

    def __call__(self, x: ArrayLike) -> Floats:
        with blame("function"):
            return finite_values(self.node, {"x1": x})

    @property
    def length(self) -> float:
        return self.high - self.low

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def kinks(self) -> tuple[float, ...]:
        return breakpoints(self.node, self.low, self.high, "x1")

    @cached_property
    def is_mended(self) -> Array:
        """For each point of the grid, whether floats alone gave another value."""
        if not can_cancel(self.node):
            return np.zeros(len(self.grid), bool)
        return np.asarray(raw_values(self.node, {"x1": self.grid}) != self.values)

    @cached_property
    def turning_points(self) -> Vector:
        """The local maxima and minima of f, and the ends."""
        least, most = self.values.min(), self.values.max()
        tops = peaks(lambda x: self(x) - least, self.grid, self.values - least, rounds=4)[0]
        bottoms = peaks(lambda x: most - self(x), self.grid, most - self.values, rounds=4)[0]
        return np.unique(np.r_[self.low, tops, bottoms, self.high])

    @cached_property
    def size(self) -> float:
        """M = max|f|."""
        return float(abs(self(self.turning_points)).max())

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """A caution for results that rest on sampling, if f still moves between the points of its grid."""
        middles = self(self.grid[:-1] + np.diff(self.grid) / 2)
        misfits = abs(middles - (self.values[:-1] + self.values[1:]) / 2)
        # A jump or a cusp leaves a few such cells, however fine the grid is.
        rough = np.count_nonzero(misfits > 0.003 * np.ptp(self.values) + 1e3 * EPS * abs(self.values).max())
        if rough <= 10 + 4 * len(self.kinks):
            return ()
        return (f"f oscillates faster than {len(self.grid):,} samples resolve, so errors may be larger.",)

    def place(self, share: ArrayLike) -> Floats:
        """The point that lies this share of the way along the interval."""
        share = np.asarray(share, dtype=float)
        return np.where(share >= 1, self.high, np.clip(self.low + self.length * share, self.low, self.high))


@dataclass(frozen=True)
class Demand:
    """About how many values of f an experiment takes: so many for each point of the grid, and `more`.

    `size` names the setting on which those depend.
    """

    per_point: float = 1
    more: float = 0
    size: str = ""

    def require(self, node: Node, ends: tuple[float, float], points: int = _LEAST_POINTS) -> None:
        require_affordable(node, [ends], self.per_point * points + self.more, size=self.size)

    def require_few_balls(self, target: Target) -> None:
        """Where floats cancel, each value is worked out in ball arithmetic. The grid shows where that is."""
        is_mended = target.is_mended
        stretch = np.diff(target.grid) @ (is_mended[:-1] & is_mended[1:]) / target.length
        count = self.per_point * is_mended.sum() + self.more * stretch
        if count * (evaluation_steps(target.node) + _STEPS_TO_MEND) > _MAX_MENDING_STEPS:
            place = np.median(target.grid[is_mended])
            raise InputError(
                f"The function is too costly: floats lose its digits near x = {place:.4g}, so about "
                f"{float(f'{count:.2g}'):,.0f} values would need high precision. Write it without terms that "
                "cancel there, for instance by shifting x."
            )


def bounded_target(function: Formula, domain: Box, demand: Demand | None = None) -> Target:
    """The function on the interval. It may jump, but a pole is refused, and so is too costly a demand."""
    demand = demand or Demand()
    with blame("function"):
        demand.require(node := function.scalar(1), _checked_ends(domain))
        target = _target(node, domain)
        demand.require(node, domain.ends, len(target.grid))
        demand.require_few_balls(target)
    return target


def continuous_target(function: Formula, domain: Box, approximants: str, demand: Demand) -> Target:
    """The function on the interval. A jump is refused, with the reason why the approximants must miss it."""
    reason = (
        f"{approximants} are continuous, and so is every uniform limit of them: each one misses by at least "
        "half the jump. Choose an interval without the jump, or bridge it with a steep ramp."
    )
    with blame("function"):
        demand.require(node := function.scalar(1), ends := _checked_ends(domain))
        require_continuous(node, *ends, reason)
    return bounded_target(function, domain, demand)


def _checked_ends(domain: Box) -> tuple[float, float]:
    low, high = domain.ends
    reach = max(abs(low), abs(high))
    if reach > _LARGEST or high - low < 1 / _LARGEST:
        raise InputError("The interval must lie within ±1e100, and be at least 1e-100 long.", "domain")
    if high - low < _SHORTEST_SHARE * reach:
        raise InputError(
            "The interval is too short for floats this far from 0: its length must be at least "
            f"{_SHORTEST_SHARE:g} of the size of its ends. Shift it towards 0.",
            "domain",
        )
    return low, high


@cached(16)
def _target(node: Node, domain: Box) -> Target:
    low, high = _checked_ends(domain)
    with working_precision(200):
        start, stop = bounds(domain.axes[0].start, {}), bounds(domain.axes[0].stop, {})
    inner, outer = Span(start.high, stop.low), Span(start.low, stop.high)
    low, high = _usable_end(node, low, start, high), _usable_end(node, high, stop, low)
    jump = require_finite(node, low, high)
    grid, values = resolving_grid(node, low, high)
    if abs(values).max() > _LARGEST:
        raise InputError("The function is too large: its values must lie within ±1e100. Scale it down.")
    if 0 < abs(values).max() < _SMALLEST:
        raise InputError("The function is too small for floats: it stays within ±1e-250. Scale it up.")
    return Target(node, domain, low, high, inner, outer, grid, values, jump)


def _usable_end(node: Node, end: float, exact: Span, other: float) -> float:
    """The float for an end such as √2 may lie just outside the interval, where f need have no value."""
    if exact.low == exact.high:
        return end
    inward = end + (np.nextafter(end, other) - end) * np.arange(4)
    return float(inward[np.isfinite(raw_values(node, {"x1": inward})).argmax()])
