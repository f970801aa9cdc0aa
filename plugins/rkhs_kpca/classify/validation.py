"""Nested cross-validation: each fold prepares, fits and tunes without the rows that it is scored on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rkhs_kpca.classify.classifier import Classifier, Plan, on_all_rows, tune
from rkhs_kpca.classify.neighbors import calibrated, least_loss_doubt, nearest_others, shares_of, vote
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.data import Features, Folds
from rkhs_studio.errors import InputError
from rkhs_studio.numerics import canonical_order, in_parallel
from rkhs_studio.progress import Progress

#: No more rows than this are cross-validated, and each fold gives the curve no more than that.
MAX_ROWS, _CURVE_ROWS = 10_000, 600


@dataclass(frozen=True, eq=False)
class Validation:
    """For each of the held-out `rows`: its class as predicted by both methods, its fold and its unit.

    `shares` has each class's share of a row's vote. `curve` is the accuracy in `counts` components.
    """

    rows: Indices
    truth: Indices
    predicted: Indices
    shares: Matrix
    plain: Indices
    folds: Indices
    units: Indices
    counts: list[int]
    curve: Vector

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.predicted == self.truth))

    @property
    def baseline_accuracy(self) -> float:
        return float(np.mean(self.plain == self.truth))

    @property
    def majority(self) -> float:
        return float(np.bincount(self.truth).max() / len(self.truth))

    @property
    def standard_error(self) -> float:
        """That of independent rows, or where rows of one unit hit and miss together, that of the units.

        Two hits and two misses are added to the first, so that it is never 0.
        """
        size = len(self.truth) + 4
        share = (self.accuracy * len(self.truth) + 2) / size
        variance = share * (1 - share) / size
        if 1 < (count := len(np.unique(self.units))) < len(self.units):
            sums = np.bincount(self.units, (self.predicted == self.truth) - self.accuracy)
            variance = max(variance, float(sums @ sums) * count / (count - 1) / len(self.truth) ** 2)
        return float(np.sqrt(variance))

    @cached_property
    def doubt(self) -> float:
        return least_loss_doubt(self.shares, self.truth)

    @property
    def probabilities(self) -> Matrix:
        return calibrated(self.shares, self.doubt)

    def confusion(self) -> Indices:
        """Entry (i, j) counts the rows of class i that were taken for class j."""
        classes = self.shares.shape[1]
        return np.bincount(self.truth * classes + self.predicted, minlength=classes**2).reshape(classes, -1)


def shuffled_order(raw: Matrix, classes: Indices, seed: int) -> Indices:
    """A random order that does not depend on the rows' own. It also settles ties among equal distances."""
    return np.random.default_rng(seed).permutation(canonical_order(raw, seed, classes))


def validate_and_train(
    plan: Plan, features: Features, classes: Indices, folds: Folds, progress: Progress
) -> tuple[Validation, Classifier]:
    """The rows come in a random order, and the folds may be of the first ones alone."""

    def tune_without(fold: int | None) -> Classifier:
        if fold is None:
            return tune(plan, features, classes, folds)
        kept, held = folds.splits[fold]
        with _naming_fold(fold):
            return tune(plan, features.split(kept, held)[0], classes[kept], folds.among(kept))

    whole, *tuned = in_parallel(tune_without, [None, *range(len(folds.splits))], progress, "Tuning")
    whole = on_all_rows(whole, plan, False, progress)
    counts, rank = plan.counts(len(features.columns)), 0
    parts, hits = [], []
    for fold, (kept, held) in enumerate(folds.splits):
        within, asked = _Stage(progress, fold, len(folds.splits)), features.split(kept, held)[1]
        with _naming_fold(fold):
            trained = on_all_rows(tuned.pop(0), plan, True, within)
        scores = trained.components.project(asked.points, within)
        ballots = trained.voters().ballots(scores, within)
        shares, plain = shares_of(ballots, classes.max() + 1), trained.predict_plainly(asked.points)
        parts.append(
            (
                held,
                classes[held],
                vote(ballots)[0],
                shares,
                plain,
                np.full(len(held), fold),
                folds.units[held],
            )
        )
        few, truth = scores[:_CURVE_ROWS], classes[held][:_CURVE_ROWS]
        hits.append([trained.voters(count).predict(few) == truth for count in counts])
        rank = max(rank, trained.components.count)
    rows, truth, predicted, shares, plain, places, units = map(np.concatenate, zip(*parts, strict=True))
    curve = _up_to(rank, counts, np.hstack(hits).mean(axis=1))
    return Validation(rows, truth, predicted, shares, plain, places, units, *curve), whole


@contextmanager
def _naming_fold(fold: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Without the rows of fold {fold + 1}: {error}", error.parameter) from None


def first_look(trained: Classifier, classes: int) -> Validation:
    """Each training row as classified from the others. This flatters, as the settings were tuned on it."""
    truth, counts, dimension = trained.classes, list(trained.neighbors), trained.points.shape[1]

    def ballots_in(count: int) -> Indices:
        voters = trained.voters(count)
        return truth[nearest_others(voters.places, voters.neighbors, dimension)]

    curve = np.array([np.mean(vote(ballots_in(count))[0] == truth) for count in counts])
    plain, _ = vote(truth[nearest_others(trained.points, trained.plain_neighbors, dimension)])
    ballots, rows = ballots_in(trained.count), np.arange(len(truth))
    counts, curve = _up_to(trained.components.count, counts, curve)
    return Validation(
        rows, truth, vote(ballots)[0], shares_of(ballots, classes), plain, 0 * rows, rows, counts, curve
    )


def _up_to(rank: int, counts: list[int], curve: Vector) -> tuple[list[int], Vector]:
    """The curve ends where the components do."""
    kept = sum(count < rank for count in counts) + 1
    return [min(count, rank) for count in counts[:kept]], curve[:kept]


@dataclass
class _Stage(Progress):
    """Reports the work inside a fold as progress through the folds."""

    whole: Progress
    fold: int
    count: int

    def update(self, share: float, doing: str = "") -> None:
        self.whole.update(self.fold / self.count, f"Fold {self.fold + 1} of {self.count}")
