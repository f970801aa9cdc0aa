"""Nested cross-validation: each fold scales, fits and tunes without the rows that it is scored on."""

from dataclasses import dataclass

import numpy as np

from rkhs_kpca.classify.classifier import Classifier, Plan, train
from rkhs_kpca.classify.neighbors import nearest_others, vote
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.numerics import canonical_order
from rkhs_studio.progress import Progress

#: No more rows than this are cross-validated, and each fold gives the curve no more than that.
MAX_ROWS, _CURVE_ROWS = 10_000, 600


@dataclass(frozen=True, eq=False)
class Validation:
    """For each row: its class as predicted without it, by both methods, and its fold.

    `curve` is the accuracy at each of the `counts` of components.
    """

    truth: Indices
    predicted: Indices
    shares: Vector
    plain: Indices
    folds: Indices
    counts: list[int]
    curve: Vector

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.predicted == self.truth))

    @property
    def baseline_accuracy(self) -> float:
        return float(np.mean(self.plain == self.truth))

    @property
    def standard_error(self) -> float:
        """As for independent rows. Two hits and two misses are added, so that it is never 0."""
        size = len(self.truth) + 4
        share = (self.accuracy * len(self.truth) + 2) / size
        return float(np.sqrt(share * (1 - share) / size))

    def confusion(self, classes: int) -> Indices:
        """Entry (i, j) counts the rows of class i that were taken for class j."""
        return np.bincount(self.truth * classes + self.predicted, minlength=classes**2).reshape(classes, -1)


def shuffled_order(raw: Matrix, classes: Indices, seed: int) -> Indices:
    """A random order that does not depend on the rows' own. It also settles ties among equal distances."""
    return np.random.default_rng(seed).permutation(canonical_order(raw, seed, classes))


def stratified_folds(classes: Indices, count: int) -> Indices:
    """Each class is dealt to the folds in turn."""
    folds = np.empty(len(classes), np.intp)
    folds[np.argsort(classes, kind="stable")] = np.arange(len(classes)) % count
    return folds


def cross_validate(plan: Plan, raw: Matrix, classes: Indices, count: int, progress: Progress) -> Validation:
    """The rows must come in a random order."""
    folds = stratified_folds(classes, count := min(count, len(raw)))
    predicted, plain, shares = np.empty_like(classes), np.empty_like(classes), np.empty(len(raw))
    counts, rank = plan.counts(raw.shape[1]), 0
    hits: list[list[Vector]] = []
    for fold in range(count):
        within, is_held = _Stage(progress, fold, count), folds == fold
        try:
            trained = train(plan, raw[~is_held], classes[~is_held], True, within)
        except InputError as error:
            raise InputError(f"Without the rows of fold {fold + 1}: {error}", error.parameter) from None
        scores = trained.scores(raw[is_held], within)
        predicted[is_held], shares[is_held] = trained.predict(scores, progress=within)
        plain[is_held] = trained.predict_plainly(raw[is_held])
        truth = classes[is_held][:_CURVE_ROWS]
        hits.append([trained.predict(scores[:_CURVE_ROWS], size)[0] == truth for size in counts])
        rank = max(rank, trained.components.count)
    curve = np.hstack(hits).mean(axis=1)
    return Validation(classes, predicted, shares, plain, folds, *_up_to(rank, counts, curve))


def first_look(trained: Classifier) -> Validation:
    """Each training row as classified from the others. This flatters, as the settings were tuned on it."""
    truth, counts = trained.classes, list(trained.neighbors)
    curve = np.array([np.mean(trained.predict_each_from_the_rest(count)[0] == truth) for count in counts])
    plain, _ = vote(truth[nearest_others(trained.points, trained.plain_neighbors, trained.points.shape[1])])
    predicted, shares = trained.predict_each_from_the_rest(trained.count)
    counts, curve = _up_to(trained.components.count, counts, curve)
    return Validation(truth, predicted, shares, plain, 0 * truth, counts, curve)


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
