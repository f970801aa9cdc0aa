"""Newton's method for every loss but the squared one, among all sections or those at a few landmarks.

A loss with kinks is rounded off near them, over a `softness` that shrinks from stage to stage, about the
duals of the stage before. That is the augmented Lagrangian method, which ends at the exact minimum. Only the
rows in the rounded part have curvature, so a step solves for those alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from rkhs_representer.losses import Loss
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics import sample_rows
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import (
    AGREEMENT,
    CONVERGED,
    DISTINCT,
    SOLVER_ROUNDING,
    STEP_ROUNDING,
    SUM_ROUNDING,
    TINY,
)

#: The steps from any start, and those from a close one or along a line.
MOST_STEPS, _FEW_STEPS = 400, 40
#: The softness falls by this factor in a stage, and the rows by this one in a fit that serves as a start.
_SHRINKAGE = 4
#: Up to so many rows, the start is a constant.
_COLD_ROWS = 500
#: The first stage rounds off at least this share of the rows' mean distance from their kinks.
_LEAST_BAND = 0.05
#: From a close start, it rounds off this share of the targets' size.
_CLOSE = 3e-3
#: A stage with so many steps that are cut to this share is too stiff, and goes on with more softness.
_PATIENCE, _SHORT = 6, 0.1
#: A stage ends with a step that gains less than this share of what the stage's own term is worth.
_STAGE_GAIN = 0.2
#: The softness is always so many times the rounding errors of the fitted values.
_CLEAR = 30
#: From a step that gains this share of the objective on, a smooth loss is near its minimum.
_NEAR = 1e-2
#: A step without a line search may raise the objective by this factor.
_SETBACK = 2


@dataclass(frozen=True)
class Point:
    """A function by its `weights`, the penalty's gradient in them, and its values with the `offset` added."""

    weights: Vector
    pull: Vector
    fitted: Vector
    offset: float

    def towards(self, aim: "Point", share: float) -> "Point":
        pairs = zip(vars(self).values(), vars(aim).values(), strict=True)
        return aim if share == 1 else Point(*(here + share * (there - here) for here, there in pairs))


@dataclass(frozen=True)
class Stage:
    """`duals` are minus the slopes of the loss, and so many rows are `curved`."""

    point: Point
    duals: Vector
    curved: int


@dataclass(frozen=True)
class Objective(ABC):
    """Σ loss(y, f + b) + penalty·‖f‖²."""

    y: Vector
    loss: Loss
    penalty: float
    has_intercept: bool

    @cached_property
    def unit(self) -> float:
        """The size of the targets."""
        return float(np.sqrt(np.mean(self.y**2))) or 1.0

    @property
    def is_trivial(self) -> bool:
        """Whether a constant is the answer, since the targets are all the same."""
        return not np.ptp(self.y) if self.has_intercept else not self.y.any()

    @property
    def strength(self) -> float:
        """The penalty, as a share of k(x, x)."""
        return self.penalty

    def value(self, point: Point) -> float:
        return float(self.loss.values(self.y, point.fitted).sum() + point.weights @ point.pull / 2)

    @property
    @abstractmethod
    def points(self) -> Matrix:
        """What tells the rows apart."""

    @abstractmethod
    def among(self, rows: Indices) -> Self:
        """The same on these rows, with the penalty in proportion."""

    @abstractmethod
    def lifted(self, point: Point | None, rows: Indices) -> Point:
        """The function that is a point of `among(rows)`, or else 0."""

    @abstractmethod
    def aim(self, point: Point, duals: Vector, curvatures: Vector) -> Point | None:
        """The minimum, if the loss were the parabola that it is at this point. None if out of reach."""


#: From the fitted values to minus the loss's slopes, and its curvatures.
Derivatives = Callable[[Vector], tuple[Vector, Vector]]


def stages(
    objective: Objective, progress: Progress, start: Stage | None = None, is_close: bool = False
) -> Iterator[Stage]:
    """Ever better answers. `start` is that of a like problem, or of this one if it `is_close`."""
    start = start or _start(objective, progress)
    if not objective.loss.is_piecewise_linear:
        return _smooth_stages(objective, start.point, progress)
    least = max(DISTINCT * objective.unit, CONVERGED / objective.strength)
    if is_close:
        return _rounded_stages(
            objective, start.point, start.duals, max(least, _CLOSE * objective.unit), _FEW_STEPS, progress
        )
    # The first stage rounds the loss off at a few more rows than the start had on its kinks.
    distances = abs(abs(objective.y - start.point.fitted) - objective.loss.tube)
    count = min(int(1.3 * start.curved) + 30, len(distances) - 1)
    band = max(2.01 * np.partition(distances, count)[count], _LEAST_BAND * distances.mean())
    softness, (low, high) = max(band, least), objective.loss.box(objective.y)
    anchor = (low + high) / 2 * (band / softness)
    return _rounded_stages(objective, start.point, anchor, softness, MOST_STEPS, progress)


def _start(objective: Objective, progress: Progress) -> Stage:
    """A rough fit to a part of the rows."""
    size, best = len(objective.y), None
    rows = sample_rows(objective.points, size // _SHRINKAGE) if size > _COLD_ROWS else np.arange(0)
    if len(rows) and not (part := objective.among(rows)).is_trivial:
        for best in islice(stages(part, progress), 4):
            if not objective.loss.is_piecewise_linear or best.curved < 0.6 * len(rows):
                break
    point = objective.lifted(best.point if best else None, rows)
    return Stage(point, np.zeros(size), best.curved if best else size)


def _smooth_stages(objective: Objective, point: Point, progress: Progress) -> Iterator[Stage]:
    def derivatives(fitted: Vector) -> tuple[Vector, Vector]:
        slopes, curvatures = objective.loss.derivatives(objective.y, fitted)
        return -slopes, curvatures

    for _ in range(MOST_STEPS):
        if not (step := _step(objective, point, derivatives, progress)):
            return
        aim, share, gain = step
        value = objective.value(point)
        is_last = gain <= SOLVER_ROUNDING * value
        point = aim if is_last else point.towards(aim, share)
        if gain <= _NEAR * value:
            yield Stage(point, derivatives(point.fitted)[0], 0)
        if is_last:
            return


@dataclass(frozen=True)
class _Rounded:
    """The loss max over a of (dual(y, a) − a·f − softness·(a − anchor)²/2)."""

    y: Vector
    tube: float
    box: tuple[Vector, Vector]
    anchor: Vector
    softness: float

    def __call__(self, fitted: Vector) -> tuple[Vector, Vector]:
        wanted = self.anchor + (self.y - fitted) / self.softness
        if reach := self.tube / self.softness:
            wanted -= wanted.clip(-reach, reach)
        duals = np.minimum(np.maximum(wanted, self.box[0]), self.box[1])
        is_curved = (duals == wanted) & (duals != 0) if reach else duals == wanted
        return duals, is_curved / self.softness


def _rounded_stages(
    objective: Objective, point: Point, anchor: Vector, softness: float, steps: int, progress: Progress
) -> Iterator[Stage]:
    y, unit, before, tries = objective.y, objective.unit, None, 0
    rounded = _Rounded(y, objective.loss.tube, objective.loss.box(y), anchor, softness)
    duals, curvatures = rounded(point.fitted)
    for _ in range(steps):
        is_settled = _are_alike(before, duals, curvatures)
        if not is_settled:
            if not (step := _step(objective, point, rounded, progress)):
                return
            aim, share, gain = step
            point, before = point.towards(aim, share), (duals, curvatures) if share == 1 else None
            duals, curvatures = rounded(point.fitted)
            is_settled = _are_alike(before, duals, curvatures)
            worth = rounded.softness * np.square(duals - rounded.anchor).sum()
            if not is_settled and (share < 0.5 or gain > _STAGE_GAIN * worth):
                # If most rows are curved already, more softness makes no step dearer.
                patience = 1 if 2 * np.count_nonzero(curvatures) > len(y) and share < _SHORT**2 else _PATIENCE
                if share < _SHORT and (tries := tries + 1) % patience == 0:
                    rounded = replace(rounded, softness=_SHRINKAGE**2 * rounded.softness)
                    duals, curvatures = rounded(point.fitted)
                continue
        is_curved, moves, tries = curvatures > 0, duals - rounded.anchor, 0
        yield Stage(point, duals, int(is_curved.sum()))
        noise = STEP_ROUNDING * float(np.linalg.norm(duals)) / objective.strength
        if is_settled and rounded.softness * abs(moves).max() <= SUM_ROUNDING * unit + noise:
            return
        # With less, the duals would be noise, or the steps' systems could not be factored.
        least = max(AGREEMENT * unit, noise / DISTINCT, SOLVER_ROUNDING / objective.strength)
        if rounded.softness < 2 * least:  # Residuals below that would take hundreds of stages to tell apart.
            least = max(AGREEMENT * unit, _CLEAR * noise, SOLVER_ROUNDING / objective.strength)
        softness = max(rounded.softness / _SHRINKAGE ** (2 if is_settled else 1), least)
        # The next stage's first step keeps the same rows on their kinks, and has no line search.
        before = duals + is_curved * moves * (rounded.softness / softness), is_curved / softness
        rounded = replace(rounded, anchor=duals, softness=softness)
        if not (whole := _aim(objective, point, *before)):
            return
        if objective.value(whole) <= _SETBACK * objective.value(point):
            point = whole
        else:
            before = None
        duals, curvatures = rounded(point.fitted)


def _are_alike(before: tuple[Vector, Vector] | None, duals: Vector, curvatures: Vector) -> bool:
    """Whether each row lies on the same piece of a rounded loss as before."""
    if before is None or not np.array_equal(before[1], curvatures):
        return False
    return bool(((before[0] == duals) | (curvatures > 0)).all())


def _aim(objective: Objective, point: Point, duals: Vector, curvatures: Vector) -> Point | None:
    # So little curvature does not slow the steps down.
    least = DISTINCT / (1 + len(duals) / objective.strength)
    curvatures = np.where(curvatures * objective.unit > least, curvatures, 0)
    if not curvatures.any():  # Nothing would hold the intercept.
        curvatures[abs(objective.y - point.fitted).argmin()] = max(abs(duals).max(), least) / objective.unit
    return objective.aim(point, duals, curvatures)


def _step(
    objective: Objective, point: Point, derivatives: Derivatives, progress: Progress
) -> tuple[Point, float, float] | None:
    """Newton's aim, the best share of the way there, and what the slope promises for all of it."""
    progress.update(0.5, "Newton's method")
    duals, curvatures = derivatives(point.fitted)
    if not (aim := _aim(objective, point, duals, curvatures)):
        return None
    way, change = aim.fitted - point.fitted, aim.weights - point.weights
    rise, bend = float(change @ point.pull), float(change @ (aim.pull - point.pull))

    def slope(share: float) -> float:
        return rise + share * bend - float(derivatives(point.fitted + share * way)[0] @ way)

    first = rise - float(duals @ way)
    return aim, _level_share(slope, first), -first


def _level_share(slope: Callable[[float], float], first: float) -> float:
    """Where a rising slope, `first` at 0, is about level; or 1. It is found by the Illinois rule."""
    ends, slopes, share, moved = [0.0, 1.0], [first, slope(1)], 1.0, None
    if first >= 0 or slopes[1] <= -0.05 * first:
        return share
    for _ in range(_FEW_STEPS):
        share = ends[0] - slopes[0] * (ends[1] - ends[0]) / (slopes[1] - slopes[0] + TINY)
        if abs(here := slope(share)) <= -0.05 * first:
            break
        side = int(here > 0)
        if side == moved:
            slopes[1 - side] /= 2
        ends[side], slopes[side], moved = share, here, side
    return share
