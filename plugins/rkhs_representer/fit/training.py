"""Chooses the regularization and the solver."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rkhs_representer.fit.convex import ConvexFit, row_limit
from rkhs_representer.fit.folds import cross_validate, typical_penalties
from rkhs_representer.fit.landmarks import solve_on_landmarks
from rkhs_representer.fit.linear import LinearRidge
from rkhs_representer.fit.spectra import leave_one_out
from rkhs_representer.fit.validation import Validation
from rkhs_representer.losses import Loss
from rkhs_representer.solvers import ridge
from rkhs_representer.solvers.interpolation import solve_on_distinct_inputs
from rkhs_representer.space import Solution, Space
from rkhs_representer.targets import Targets
from rkhs_studio.errors import InputError
from rkhs_studio.numerics import sample_rows
from rkhs_studio.progress import SILENT, Progress

#: Fewer rows than this cannot be cross-validated.
LEAST_ROWS = 3
_PREVIEW_ROWS, _QUICK_ROWS = 300, 500


@dataclass(frozen=True)
class Model:
    space: Space
    targets: Targets
    loss: Loss
    penalty: float
    solution: Solution
    validation: Validation | None = None

    @property
    def objective(self) -> float:
        """For interpolation, the squared norm, which is what it minimizes."""
        if self.loss.name == "interpolate":
            return self.solution.norm_squared
        total = float(self.loss.values(self.targets.columns, self.solution.fitted).sum())
        return total + self.penalty * self.solution.norm_squared if self.penalty else total


def has_quick_validation(model: Model) -> bool:
    """Whether the validation curve costs so little that it can be drawn for any penalty."""
    is_ridge = model.loss.name == "squared" and model.penalty > 0
    return is_ridge and LEAST_ROWS <= len(model.space) <= _QUICK_ROWS


def quick_validation(model: Model) -> Validation | None:
    if not has_quick_validation(model):
        return None
    if model.space.is_linear and (linear := LinearRidge(model.space, model.targets)).has_features:
        return linear.solve(None)[1]
    return leave_one_out(model.space, model.targets, SILENT)


@dataclass(frozen=True)
class Training:
    """`penalty` is None if cross-validation is to choose it."""

    space: Space
    targets: Targets
    loss: Loss
    penalty: float | None
    landmarks: int
    seed: int

    def __post_init__(self) -> None:
        loss, size = self.loss, len(self.space)
        if self.penalty == 0 and not loss.is_quadratic:
            raise InputError(
                f"The {loss.name} loss needs a positive regularization: without one, a minimizer need not "
                "exist or be unique.",
                "regularization",
            )
        limit = ridge.MAX_ROWS if loss.is_quadratic else row_limit(loss, self.space.has_intercept)
        if size > limit and (self.penalty == 0 or not loss.is_quadratic):
            raise InputError(
                f"The limit for this {loss.name} fit is {limit:,} rows, and there are {size:,}. "
                "The squared loss with a positive regularization has no such limit.",
                "loss",
            )

    def run(self, progress: Progress, preview: Callable[[Callable[[], Model]], None]) -> Model:
        """`preview` is offered a quicker, rougher model if this one takes a while."""
        is_searching = self.penalty is None and not self.loss.is_quadratic
        if is_searching or (len(self.space) > 2 * _PREVIEW_ROWS and self.penalty != 0):
            preview(self._preview)
        return self._squared(progress) if self.loss.is_quadratic else self._other(progress)

    def _preview(self) -> Model:
        rows = sample_rows(self.space.points, _PREVIEW_ROWS, self.seed)
        observed, columns = self.targets.observed[rows], self.targets.columns[rows]
        targets = replace(self.targets, observed=observed, columns=columns)
        few = replace(self, space=self.space.among(rows), targets=targets)
        rough = few._squared(SILENT) if self.loss.is_quadratic else few._other(SILENT, may_search=False)
        fitted = np.zeros(self.targets.columns.shape)
        shown = sample_rows(self.space.points, 20 * _PREVIEW_ROWS, self.seed)
        fitted[shown] = rough.solution.predict(self.space.raw[shown])
        solution = replace(rough.solution, fitted=fitted, rows=rows)
        return replace(rough, space=self.space, targets=self.targets, solution=solution)

    def _squared(self, progress: Progress) -> Model:
        space, targets, penalty = self.space, self.targets, self.penalty
        if penalty is None and len(space) < LEAST_ROWS:
            penalty = 0.01 * float(abs(space.gram().dense()).max()) or 0.01
        validation = None
        if space.is_linear and (linear := LinearRidge(space, targets)).has_features:
            solution, validation = linear.solve(penalty)
        elif len(space) > ridge.MAX_ROWS:
            solution, validation = solve_on_landmarks(
                space, targets, penalty, self.landmarks, self.seed, progress
            )
        elif penalty == 0:
            solution = solve_on_distinct_inputs(space, targets.columns, progress)
        else:
            if penalty is None:
                validation = leave_one_out(space, targets, progress)
                penalty = validation.penalty
            solution = ridge.solve_ridge(space, targets.columns, penalty, progress)
        penalty = validation.penalty if validation else penalty or 0.0
        return Model(space, targets, self.loss, penalty, solution, validation)

    def _other(self, progress: Progress, may_search: bool = True) -> Model:
        space, penalty, validation = self.space, self.penalty, None
        if penalty is None and may_search and len(space) >= LEAST_ROWS:
            validation = cross_validate(space, self.targets, self.loss, self.seed, progress)
            penalty = validation.penalty
        fit = ConvexFit(space, self.targets.columns, self.loss, progress)
        if penalty is None:
            penalty = float(typical_penalties(fit)[6])
        return Model(space, self.targets, self.loss, penalty, fit.solve(penalty, progress), validation)
