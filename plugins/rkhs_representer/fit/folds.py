"""The regularization by cross-validation, where no formula leaves a row out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rkhs_representer.fit.convex import Candidate, ConvexFit, assessed, best_stage, row_limit, start_at
from rkhs_representer.fit.newton import stages
from rkhs_representer.fit.plan import Sample, Trial
from rkhs_representer.fit.programs import Problem, by_clarabel, by_libsvm, libsvm_may_stop_early, suits_libsvm
from rkhs_representer.fit.spectra import RidgePath
from rkhs_representer.fit.validation import Validation, judged
from rkhs_representer.losses import Loss
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics import in_parallel, single_blas_thread
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import AGREEMENT, ROUGH

_RIDGE_ROWS = 2000
#: Up to so many rows, Clarabel is quick enough for a fold.
_SMALL = 400
#: The gaps, as shares of the objective, that a fold's fit aims at, and that it may have.
_AIM, _ENOUGH = 2e-3, 0.02
#: The search ends once rounding is this share of the objective. Each further step makes it ten times that.
_CLEAR = 1e-4


def most_searched(loss: Loss, has_intercept: bool) -> int:
    """About a hundred fits are needed, so each gets a fraction of the rows that one fit may have."""
    return _RIDGE_ROWS if loss.is_quadratic else row_limit(loss, has_intercept) // 6


def cross_validate(
    trials: list[Trial], sample: Sample, size: int, method: str, progress: Progress
) -> Validation:
    """The choice is for a fit with `size` sections, which may be more than the `sample` has."""
    rows, loss = np.concatenate([trial.rows for trial in trials]), trials[0].training.loss
    if loss.is_quadratic:
        paths = [
            RidgePath(t.training.space, t.training.targets.columns, t.held.raw, progress) for t in trials
        ]
        penalties = paths[-1].penalties
        path = [np.vstack([fold.predictions(penalty) for fold in paths]) for penalty in penalties]
    else:
        penalties, path = _descent(trials, sample.targets.columns[rows], size, progress)
    # With a kernel that suits the data, the loss is a steadier guide than the accuracy.
    by_accuracy = trials[0].training.tuned is None
    return judged(sample.targets, sample.folds, rows, loss, penalties, np.array(path), method, by_accuracy)


def _descent(
    trials: list[Trial], truth: Matrix, size: int, progress: Progress
) -> tuple[Vector, list[Matrix]]:
    """Lowers the penalty until the held-out loss has clearly turned up, or the fits no longer change."""
    folds, loss = [_Fold(trial) for trial in trials], trials[0].training.loss
    penalties = folds[-1].fit.typical_penalties()
    training = trials[-1].training
    if loss.name == "hinge" and training.folds.is_plain and (tuned := training.tuned):
        near = penalties[(penalties < 3 * tuned.noise) & (penalties > tuned.noise / 100)]
        penalties = near if len(near) > 3 else penalties
    path: list[Matrix] = []
    losses: list[float] = []
    with libsvm_may_stop_early(), single_blas_thread():
        for step, penalty in enumerate(penalties):
            progress.update(step / len(penalties), "Cross-validation")
            values = np.vstack(in_parallel(partial(_Fold.predictions, penalty=penalty), folds))
            if path and not all(fold.is_reliable for fold in folds):
                break
            path.append(values)
            losses.append(float(loss.values(truth, values).mean()))
            if loss.is_piecewise_linear and any(fold.nears_rounding(size) for fold in folds):
                break
            is_past_best = len(losses) > 4 and min(losses[-2:]) > 1.04 * min(losses)
            if is_past_best or (len(path) > 4 and np.allclose(path[-1], path[-2], 0, ROUGH * np.ptp(values))):
                break
    return penalties[: len(path)][::-1], path[::-1]


class _Fold:
    """The fits without some rows. Each starts from the one before it."""

    def __init__(self, trial: Trial) -> None:
        space, self.is_reliable = trial.training.space, True
        self.fit = ConvexFit(space, trial.training.targets.columns, trial.training.loss)
        self.across = space.gram(trial.held.raw).dense() / self.fit.scale
        self.problems = self.fit.problems(1)
        self.fits = [assessed(problem, np.zeros(len(space)), "") for problem in self.problems]

    def predictions(self, penalty: float) -> Matrix:
        penalty /= self.fit.scale
        for k, earlier in enumerate(self.problems):
            self.problems[k] = problem = replace(earlier, penalty=penalty)
            if problem.is_trivial:
                continue
            for fit in _attempts(problem, self.fits[k], penalty / earlier.penalty):
                self.fits[k] = fit
                if fit.is_within(_ENOUGH, problem):
                    break
            else:
                self.is_reliable = False
        values = [self.across @ fit.duals / (2 * penalty) + fit.offset for fit in self.fits]
        return np.asarray(np.column_stack(values) + self.fit.levels)

    def nears_rounding(self, size: int) -> bool:
        """Whether a fit to so many rows would soon drown in rounding, as one to data without noise does.

        The rows on kinks grow like their number, and the error of each like its root.
        """
        growth = (size / len(self.fit.space)) ** 1.5
        fits = zip(self.fits, self.problems, strict=True)
        return any(growth * fit.rounding(problem) > _CLEAR * fit.objective for fit, problem in fits)


def _attempts(problem: Problem, before: Candidate, shrinkage: float) -> Iterator[Candidate]:
    """From the quickest route to the surest. `before` is the fit at the last penalty."""
    size, start = len(problem.y), None
    if before.duals.any():
        start = start_at(problem, shrinkage * before.duals, before.offset, before.on_kinks(problem))
    yield from best_stage(stages(problem.beside_libsvm(), SILENT, start), problem, aim=_AIM, unjudged=0)
    if suits_libsvm(problem.loss, problem.has_intercept):
        yield assessed(problem, by_libsvm(problem, 1e-2, 10 * size + 1000)[0], "")
    if problem.loss.is_piecewise_linear and size <= _SMALL:
        yield assessed(problem, by_clarabel(problem, AGREEMENT), "")
