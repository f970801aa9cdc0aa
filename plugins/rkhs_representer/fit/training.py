"""Chooses the regularization and the solver."""

from dataclasses import dataclass, replace

import numpy as np

from rkhs_representer.fit.convex import ConvexFit, row_limit
from rkhs_representer.fit.landmarks import solve_on_landmarks
from rkhs_representer.fit.linear import LinearRidge
from rkhs_representer.fit.primal import solve_primal
from rkhs_representer.fit.spectra import LEAST_PENALTY, leave_one_out
from rkhs_representer.fit.validation import Validation
from rkhs_representer.losses import Loss
from rkhs_representer.solvers import ridge
from rkhs_representer.solvers.interpolation import solve_on_distinct_inputs
from rkhs_representer.space import Solution, Space
from rkhs_representer.targets import Targets
from rkhs_studio.data import Folds
from rkhs_studio.errors import InputError
from rkhs_studio.kernels import Tuned
from rkhs_studio.numerics import sample_rows
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import ROOT_TINY

#: Fewer rows than this cannot be cross-validated.
LEAST_ROWS = 3
SKETCH_ROWS, _CURVE_ROWS = 300, 1500
#: Beyond so many rows, the noise that is tuned with the widths is as good a λ as leave-one-out finds.
_LEFT_OUT_ROWS = 800


@dataclass(frozen=True)
class Model:
    space: Space
    targets: Targets
    loss: Loss
    penalty: float
    solution: Solution
    validation: Validation | None = None
    tuned: Tuned | None = None

    @property
    def objective(self) -> float:
        """For interpolation, the squared norm, which is what it minimizes."""
        if self.loss.name == "interpolate":
            return self.solution.norm_squared
        total = float(self.loss.values(self.targets.columns, self.solution.fitted).sum())
        return total + self.penalty * self.solution.norm_squared if self.penalty else total

    @property
    def scale(self) -> float:
        """The likeliest s, if ridge's targets come from a Gaussian process with the covariance s²(K + λI)."""
        count = max(len(self.space) - self.space.has_intercept, 1)
        squares = self.objective / self.penalty if self.penalty else self.solution.norm_squared
        return float(np.sqrt(squares / count)) or ROOT_TINY


@dataclass(frozen=True)
class Training:
    """`penalty` is None if it is to be chosen here. `landmarks` is None if all sections are used."""

    space: Space
    targets: Targets
    folds: Folds
    loss: Loss
    penalty: float | None
    landmarks: int | None
    seed: int
    tuned: Tuned | None = None

    def run(self, progress: Progress) -> Model:
        solution, penalty, validation = (self._squared if self.loss.is_quadratic else self._other)(progress)
        return Model(self.space, self.targets, self.loss, penalty, solution, validation, self.tuned)

    def sketch(self) -> Model:
        """A quicker, rougher model, from a few of the rows."""
        rows = sample_rows(self.space.points, SKETCH_ROWS, self.seed)
        space, targets, folds = self.space.among(rows), self.targets.among(rows), self.folds.among(rows)
        rough = replace(self, space=space, targets=targets, folds=folds, landmarks=None).run(SILENT)
        fitted = np.zeros(self.targets.columns.shape)
        shown = sample_rows(self.space.points, 20 * SKETCH_ROWS, self.seed)
        fitted[shown] = rough.solution.predict(self.space.raw[shown])
        solution = replace(rough.solution, fitted=fitted, rows=rows)
        return replace(rough, space=self.space, targets=self.targets, solution=solution)

    def _squared(self, progress: Progress) -> tuple[Solution, float, Validation | None]:
        space, targets, penalty = self.space, self.targets, self.penalty
        if penalty is None and (len(space) < LEAST_ROWS or not self.folds.splits):
            penalty = 0.01 * float(abs(space.kernel.diagonal(space.points)).max()) or 0.01
        validation = None
        if space.is_linear and (linear := LinearRidge(space, targets, self.folds)).has_features:
            solution, validation = linear.solve(penalty)
        elif self.landmarks:
            solution, validation = solve_on_landmarks(
                space, targets, self.folds, penalty, self.landmarks, self.seed, progress
            )
        elif penalty == 0:
            solution = solve_on_distinct_inputs(space, targets.columns, progress)
        else:
            inverse = None
            if penalty is None and self.tuned and len(space) > _LEFT_OUT_ROWS:
                penalty = self._likeliest_penalty(self.tuned)
            elif penalty is None:
                noise = self.tuned.noise if self.tuned else 0
                validation, inverse = leave_one_out(space, targets, self.folds, progress, noise=noise)
                penalty = validation.penalty
            solution = ridge.solve_ridge(space, targets.columns, penalty, progress, inverse)
        return solution, validation.penalty if validation else penalty or 0.0, validation

    def _likeliest_penalty(self, tuned: Tuned) -> float:
        """The noise that was tuned, for rows with so many copies, and no less than floats can bear."""
        copies = len(self.space) / len(np.unique(self.folds.copies))
        least = 10 * LEAST_PENALTY * float(self.space.kernel.diagonal(self.space.points).sum())
        return float(f"{max(tuned.noise * copies, least):.4g}")

    def _other(self, progress: Progress) -> tuple[Solution, float, None]:
        space, truth, penalty = self.space, self.targets.columns, self.penalty
        if self.landmarks:
            penalty = penalty or self.sketch().penalty
            return (
                solve_primal(space, truth, self.loss, penalty, self.landmarks, self.seed, progress),
                penalty,
                None,
            )
        fit = ConvexFit(space, truth, self.loss)
        penalty = penalty or float(fit.typical_penalties()[6])
        return fit.solve(penalty, progress), penalty, None


def needs_landmarks(loss: Loss, penalty: float | None, size: int, has_intercept: bool) -> bool:
    """Whether the rows are too many for all of their sections. What cannot be fitted at all is refused."""
    if penalty == 0 and not loss.is_quadratic:
        raise InputError(
            f"The {loss.name} loss needs a positive regularization: without one, a minimizer need not "
            "exist or be unique.",
            "regularization",
        )
    limit = ridge.MAX_ROWS if loss.is_quadratic else row_limit(loss, has_intercept)
    if size > limit and penalty == 0:
        raise InputError(
            f"The limit for this {loss.name} fit is {limit:,} rows, and there are {size:,}. "
            "A fit with a positive regularization has no such limit.",
            "loss",
        )
    return size > limit


def ridge_curve(model: Model, folds: Folds) -> Validation:
    """The leave-one-out errors of a model whose penalty was not chosen by them."""
    is_linear = (
        model.space.is_linear and (linear := LinearRidge(model.space, model.targets, folds)).has_features
    )
    if is_linear and (validation := linear.solve(None)[1]):
        return validation
    return leave_one_out(model.space, model.targets, folds, SILENT, _CURVE_ROWS)[0]
