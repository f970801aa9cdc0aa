"""The fit, and what it predicts for rows that had no part in anything that it chose."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rkhs_representer.fit.folds import cross_validate, most_searched
from rkhs_representer.fit.plan import Plan, Sample, Trial
from rkhs_representer.fit.power import EXACT_ROWS, PowerFunction
from rkhs_representer.fit.training import LEAST_ROWS, Model, Training
from rkhs_representer.fit.validation import Validation
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.numerics import sample_rows, subsample
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import SIX_DIGITS

#: Folds are fitted until enough rows are scored. Each scores, and is fitted to, at most so many.
_ENOUGH, _MOST_SCORED, _MOST_FITTED = 600, 10_000, 100_000
#: With groups or times, folds differ much, so all are fitted up to so many rows.
_ALL_FOLDS = 5000
#: Where all is set by the user, a fold gets a sixth of the rows or so many, to cost little beside the fit.
_LEAST_FITTED = 1200
#: Each fold's fit holds several copies of its rows. Above so many values in all, they are not kept.
_MOST_KEPT = 5_000_000
#: So many errors tell their 95% quantile well enough.
_MOST_RANKED = 4000

Split = tuple[Indices, Indices]
Fit = tuple[Trial, Model]
Fits = list[Fit]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The functions' `values` at some `rows`, each from a fit without it. `guesses` are the baseline's.

    `refit` gives the folds' own fits. Leave-one-out needs none, and knows its `exact_variances`.
    """

    rows: Indices
    values: Matrix
    guesses: Matrix
    method: str
    refit: Callable[[], Iterable[Fit]]
    exact_variances: Vector | None = None

    @cached_property
    def fits(self) -> Fits:
        return list(self.refit())

    def errors(self, model: Model) -> Vector:
        """The sizes of the residuals, as multiples of s·√(power² + λ) of the fit that made each."""
        truth = model.targets.columns
        if self.exact_variances is not None:
            residuals, deviations = abs(truth[self.rows] - self.values)[:, 0], np.sqrt(self.exact_variances)
            if len(model.space) <= EXACT_ROWS:
                return np.asarray(residuals / deviations / model.scale)
            # New rows get a power function through landmarks, which may be many times the exact one.
            few = subsample(np.arange(len(self.rows)), _MOST_RANKED)
            power = PowerFunction.of(model.space, model.penalty)
            rough = power.deviations(power.as_if_new(model.space.raw[self.rows[few]]))
            return np.asarray(residuals[few] / np.maximum(deviations[few], rough) / model.scale)
        errors = []
        for trial, fit in self.fits:
            residuals = abs(truth[trial.rows] - fit.solution.predict(trial.held.raw))[:, 0]
            power = PowerFunction.of(fit.space, fit.penalty)
            errors.append(residuals / power.deviations(power(trial.held.raw)) / fit.scale)
        return np.concatenate(errors)


def fit_and_hold_out(plan: Plan, sample: Sample, progress: Progress) -> tuple[Model, HeldOut | None]:
    training = plan.training(sample, progress)
    if not plan.tunes and sample.features.gaps is None:
        plan = replace(plan, settled=training.space)
    if plan.loss.name == "interpolate" or len(sample) < LEAST_ROWS or not sample.folds.splits:
        return training.run(progress), None
    if plan.penalty is None and not (plan.loss.is_quadratic and sample.folds.is_plain):
        return _with_search(plan, sample, training, progress)
    model = training.run(progress)
    if model.solution.bits > 53:  # Each fold would take as long again.
        return model, None
    is_set = plan.penalty is not None and not plan.tunes

    def refit() -> Iterable[Fit]:
        return _fits(
            replace(plan, penalty=model.penalty), sample, _some_splits(sample, _LEAST_FITTED), SILENT
        )

    def left_out(rows: Indices, values: Matrix, method: str, variances: Vector | None) -> HeldOut:
        return HeldOut(
            rows, values, np.tile(sample.targets.guess(), (len(rows), 1)), method, refit, variances
        )

    if (validation := model.validation) and not plan.tunes:
        return model, left_out(validation.rows, validation.held_out, validation.method, validation.variances)
    if is_set and plan.settled and (exact := _by_leverages(model, sample)):
        return model, left_out(*exact)
    splits = _some_splits(sample, max(_LEAST_FITTED, len(sample) // 6) if is_set else _MOST_FITTED)
    return model, _by_refitting(plan, sample, splits, progress)


def _by_leverages(model: Model, sample: Sample) -> tuple[Indices, Matrix, str, Vector] | None:
    """Leaving out a row divides its residual by 1 − its leverage. Rows with copies need more than that."""
    if not (model.solution.leverages and sample.folds.is_plain):
        return None
    count = min(max(_LEAST_FITTED, len(sample) // 12), _MOST_SCORED)
    rows, copies = sample_rows(sample.features.raw, count), sample.folds.copies
    if np.isin(copies, copies[rows]).sum() > len(rows):
        return None
    truth, rest = sample.targets.columns[rows], 1 - model.solution.leverages(rows)
    if rest.min() < SIX_DIGITS:
        return None
    values = truth - (truth - model.solution.fitted[rows]) / rest[:, None]
    where = f" at {len(rows):,} of the rows" if len(rows) < len(sample) else ""
    return rows, values, f"leave-one-out{where}", model.penalty / rest


def _with_search(
    plan: Plan, sample: Sample, training: Training, progress: Progress
) -> tuple[Model, HeldOut | None]:
    """λ by cross-validation. A large table is searched in a sample, and scored on rows outside that."""
    most = most_searched(plan.loss, plan.has_intercept)
    outer = _some_splits(sample, _MOST_FITTED)[:1] if len(sample) > max(most, 5 * _ENOUGH) else []
    rows = outer[0][0] if outer else np.arange(len(sample))
    rows = rows[sample_rows(sample.features.raw[rows], most, plan.seed)]
    searched, exact = sample.among(rows), replace(plan, uses_landmarks=False)
    trials = [Trial.of(exact, searched, *split, progress) for split in searched.folds.splits]
    if not trials:
        return training.run(progress), None
    within = f" within a sample of {len(rows):,} rows" if len(rows) < len(sample) else ""
    size = len(rows if plan.uses_landmarks else sample)
    validation = cross_validate(trials, searched, size, searched.folds.method + within, progress)
    model = replace(replace(training, penalty=validation.penalty).run(progress), validation=validation)
    if outer:
        return model, _by_refitting(plan, sample, outer, progress, validation)

    def refit() -> Fits:
        fits = ((trial, replace(trial.training, penalty=model.penalty).run(SILENT)) for trial in trials)
        return [(replace(trial, rows=rows[trial.rows]), fit) for trial, fit in fits]

    return model, HeldOut(
        rows[validation.rows], validation.held_out, _guesses(trials), validation.method, refit
    )


def _by_refitting(
    plan: Plan, sample: Sample, splits: list[Split], progress: Progress, searched: Validation | None = None
) -> HeldOut | None:
    """None if a fold cannot be fitted, as where the kernel is too ill-conditioned on its rows."""
    penalty, kept, values, guesses = searched.penalty if searched else None, [], [], []
    is_small = sample.features.raw.size * len(splits) <= _MOST_KEPT
    try:
        for trial, model in _fits(plan, sample, splits, progress, penalty):
            values.append(model.solution.predict(trial.held.raw))
            guesses.append(_guesses([trial]))
            if is_small:
                kept.append((trial, model))
            del trial, model
    except InputError:
        return None
    rows, method = np.concatenate([test for _, test in splits]), sample.folds.method
    fitted = len(splits[0][0])
    if len(splits) < len(sample.folds.splits) or fitted < len(sample.folds.splits[-1][0]):
        fits_text = "a fit" if len(splits) == 1 else "fits"
        method = ", ".join(
            [f"{len(rows):,} rows, by {fits_text} to {fitted:,} others", *sample.folds.remarks]
        )

    def refit() -> Iterable[Fit]:
        return kept or _fits(plan, sample, splits, SILENT, penalty)

    return HeldOut(rows, np.vstack(values), np.vstack(guesses), method, refit)


def _fits(
    plan: Plan, sample: Sample, splits: list[Split], progress: Progress, penalty: float | None = None
) -> Iterable[Fit]:
    def fit(split: Split) -> Fit:
        trial = Trial.of(plan, sample, *split, progress)
        return trial, (replace(trial.training, penalty=penalty) if penalty else trial.training).run(progress)

    return map(fit, splits)


def _guesses(trials: list[Trial]) -> Matrix:
    return np.vstack([np.tile(trial.training.targets.guess(), (len(trial.rows), 1)) for trial in trials])


def _some_splits(sample: Sample, most_fitted: int) -> list[Split]:
    """The last folds, which for times have the most rows to learn from."""
    raw, splits, scored = sample.features.raw, [], 0
    for train, test in reversed(sample.folds.splits):
        train, test = (
            _at_most(raw, train, min(most_fitted, _MOST_FITTED)),
            _at_most(raw, test, min(most_fitted // 2, _MOST_SCORED)),
        )
        splits.append((train, test))
        if (scored := scored + len(test)) >= _ENOUGH and (sample.folds.is_plain or len(sample) > _ALL_FOLDS):
            break
    return splits


def _at_most(raw: Matrix, rows: Indices, count: int) -> Indices:
    return rows if len(rows) <= count else rows[sample_rows(raw[rows], count)]
