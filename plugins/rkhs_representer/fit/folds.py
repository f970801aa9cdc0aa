"""The regularization of the other losses, by five-fold cross-validation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rkhs_representer.fit.convex import Candidate, ConvexFit, assessed, is_trivial, row_limit
from rkhs_representer.fit.newton import by_newton
from rkhs_representer.fit.polish import polished
from rkhs_representer.fit.programs import Problem, by_clarabel, by_libsvm, libsvm_may_stop_early, suits_libsvm
from rkhs_representer.fit.validation import Validation, judged
from rkhs_representer.losses import Loss
from rkhs_representer.space import Space
from rkhs_representer.targets import Targets
from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.numerics import in_parallel, row_keys, sample_rows, single_blas_thread
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import AGREEMENT, ROUGH, SOLVER_ROUNDING

FOLDS = 5
_DECADES = 10
#: Up to so many rows, Clarabel is quick enough for a fold.
_SMALL = 400
#: The gap, as a share of the objective, that a fold's fit may have.
_ENOUGH = 0.02
_POLISH_WORK = 1e9
#: The gap at which a start from the last penalty's solution is first tried.
_WARM_START = 1e-5


def typical_penalties(fit: ConvexFit) -> Vector:
    """Two to a decade, falling from one at which the fit is nearly constant."""
    unit = float(np.sqrt(np.mean(fit.truth**2))) or 1.0
    pull = min(fit.loss.epsilon, unit) if fit.loss.name == "huber" else 1.0
    top = np.ceil(2 * np.log10(len(fit.truth) * fit.scale * pull / unit / 3))
    return np.asarray(10 ** ((top - np.arange(2 * _DECADES + 1)) / 2))


def cross_validate(space: Space, targets: Targets, loss: Loss, seed: int, progress: Progress) -> Validation:
    """Lowers the penalty until the held-out loss has clearly turned up, or the fits no longer change."""
    rows = sample_rows(space.points, _most_rows(loss, space.has_intercept), seed)
    truth = targets.columns[rows]
    fit = ConvexFit(space.among(rows), truth, loss, progress)
    strata = np.zeros(len(rows)) if targets.classes is None else targets.places(truth)
    folds = [_Fold(fit, held) for held in _held_rows(space.points[rows], truth, strata, seed)]
    penalties = typical_penalties(fit)
    path: list[Matrix] = []
    losses: list[float] = []
    with libsvm_may_stop_early(), single_blas_thread():
        for step, penalty in enumerate(penalties):
            progress.update(step / len(penalties), "Cross-validation")
            answers = in_parallel(partial(_Fold.predictions, penalty=penalty), folds)
            if path and not all(fold.is_reliable for fold in folds):
                break
            values = np.empty(truth.shape)
            for fold, answer in zip(folds, answers, strict=True):
                values[fold.held] = answer + fit.levels
            path.append(values)
            losses.append(float(loss.values(truth, values).mean()))
            is_past_best = len(losses) > 4 and min(losses[-2:]) > 1.04 * min(losses)
            if is_past_best or (len(path) > 4 and np.allclose(path[-1], path[-2], 0, ROUGH * np.ptp(values))):
                break
    method = f"{len(folds)}-fold cross-validation"
    method += f" within a sample of {len(rows):,} rows" if len(rows) < len(space) else ""
    return judged(targets, truth, loss, penalties[: len(path)][::-1], path[::-1], method)


def _most_rows(loss: Loss, has_intercept: bool) -> int:
    """About a hundred fits are needed, so each gets a fraction of the rows that one fit may have."""
    return row_limit(loss, has_intercept) // 6


def _held_rows(points: Matrix, truth: Matrix, strata: Array, seed: int) -> list[Indices]:
    """Rows dealt out class by class, in an order that depends on their values alone."""
    order = np.lexsort((row_keys(np.c_[points, truth], seed), strata))
    return [order[fold::FOLDS] for fold in range(min(FOLDS, len(order)))]


class _Fold:
    """The fits without some rows. Each starts from the one before it."""

    def __init__(self, fit: ConvexFit, held: Indices) -> None:
        self.held, self.scale, self.is_reliable = held, fit.scale, True
        kept = np.setdiff1d(np.arange(len(fit.truth)), held)
        self.across = fit.gram.matrix[np.ix_(held, kept)]
        self.problems = fit.problems(1, kept)
        self.fits = [assessed(problem, np.zeros(len(kept)), "") for problem in self.problems]

    def predictions(self, penalty: float) -> Matrix:
        penalty /= self.scale
        for k, earlier in enumerate(self.problems):
            self.problems[k] = problem = replace(earlier, penalty=penalty)
            if is_trivial(problem):
                continue
            for duals in _attempts(problem, self.fits[k], penalty / earlier.penalty):
                self.fits[k] = assessed(problem, duals, "")
                if self.fits[k].is_within(_ENOUGH, problem):
                    break
            else:
                self.is_reliable = False
        return np.column_stack([self.across @ fit.duals / (2 * penalty) + fit.offset for fit in self.fits])


def _attempts(problem: Problem, before: Candidate, shrinkage: float) -> Iterator[Vector]:
    """Duals from the quickest route to the surest. `before` is the fit at the last penalty."""
    size = len(problem.y)
    if not problem.loss.is_piecewise_linear:
        yield (duals := by_newton(problem, shrinkage * before.duals, before.offset, _WARM_START, SILENT))
        yield by_newton(problem, duals, assessed(problem, duals, "").offset, SOLVER_ROUNDING, SILENT)
        return
    if suits_libsvm(problem.loss, problem.has_intercept):
        yield (duals := by_libsvm(problem, 1e-2, 10 * size + 1000)[0])
        yield polished(problem, duals, _POLISH_WORK)
    if before.duals.any():
        yield polished(problem, before.duals, _POLISH_WORK)
    if size <= _SMALL:
        yield polished(problem, by_clarabel(problem, AGREEMENT))
