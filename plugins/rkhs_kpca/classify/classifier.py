"""Nearest neighbors in the leading components, with its settings tuned on the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np

from rkhs_kpca.classify.neighbors import nearest, nearest_others, vote, vote_loss
from rkhs_kpca.pca.components import Components
from rkhs_kpca.pca.fitting import Settings, fit, widened
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.data import standardization
from rkhs_studio.kernels import Kernel
from rkhs_studio.progress import SILENT, Progress

#: What is tried, in the order of preference among equals.
WIDTH_FACTORS = (1.0, 0.5, 0.25, 0.125)
NEIGHBORS = (15, 9, 5, 3, 1)
#: Once a width has this many times the least loss, no narrower one is tried.
_CLEARLY_WORSE = 1.3
#: Settings are tuned on no more rows than this.
_TUNING_ROWS = 1000
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Plan:
    """What may be tried. `components` is the user's number, or None to choose it from the `ladder`."""

    kernel: Kernel
    standardize: bool
    width_factors: tuple[float, ...]
    components: int | None
    neighbors: tuple[int, ...]
    seed: int
    ladder: tuple[int, ...] = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)

    def counts(self, dimension: int) -> list[int]:
        """The numbers of components on the accuracy curve."""
        usual = [count for count in self.ladder if count <= max(32, 2 * dimension)]
        return sorted({*usual, self.components or 1})


@dataclass(frozen=True, eq=False)
class Classifier:
    """`neighbors` has the best size of vote for each number of components, of which `count` was chosen."""

    shift: Vector
    spread: Vector
    points: Matrix
    classes: Indices
    components: Components
    width_factor: float
    count: int
    neighbors: dict[int, int]
    plain_neighbors: int

    @property
    def chosen_neighbors(self) -> int:
        return self.neighbors[self.count]

    @property
    def used_count(self) -> int:
        return min(self.count, self.components.count)

    def scores(self, raw: Matrix, progress: Progress = SILENT) -> Matrix:
        return self.components.project((raw - self.shift) / self.spread, progress)

    def predict(
        self, scores: Matrix, count: int | None = None, progress: Progress = SILENT
    ) -> tuple[Indices, Vector]:
        """The class of points with these scores, and its share of the vote, in so many components."""
        count = count or self.count
        known, asked = (_rounded(s[:, :count], self.components) for s in (self.components.scores, scores))
        nearby = nearest(known, asked, self.neighbors[count], self.points.shape[1], progress)
        return vote(self.classes[nearby])

    def predict_plainly(self, raw: Matrix) -> Indices:
        """By the nearest rows in the input space."""
        varies = np.ptp(self.points, axis=0) > 0
        asked = ((raw - self.shift) / self.spread)[:, varies]
        nearby = nearest(self.points[:, varies], asked, self.plain_neighbors, asked.shape[1])
        return vote(self.classes[nearby])[0]

    def predict_each_from_the_rest(self, count: int) -> tuple[Indices, Vector]:
        known = _rounded(self.components.scores[:, :count], self.components)
        return vote(self.classes[nearest_others(known, self.neighbors[count], self.points.shape[1])])


def train(
    plan: Plan, raw: Matrix, classes: Indices, with_curve: bool, progress: Progress = SILENT
) -> Classifier:
    """The rows must come in a random order. `with_curve` fits the components beyond the chosen ones too.

    Each setting is judged by how well it classifies every training row from the others.
    """
    width = raw.shape[1]
    shift, spread = standardization(raw) if plan.standardize else (np.zeros(width), np.ones(width))
    points = (raw - shift) / spread
    few, truth = points[:_TUNING_ROWS], classes[:_TUNING_ROWS]
    counts = plan.counts(points.shape[1])
    settings = Settings(counts[-1], TOLERANCE, seed=plan.seed)
    usual = plan.kernel.fitted(points)
    trials: list[tuple[float, float, int, dict[int, tuple[float, int]], Components]] = []
    for factor in plan.width_factors:
        progress.update(len(trials) / len(plan.width_factors), "Tuning")
        components = fit(widened(usual, factor), few, settings)
        votes = _best_votes(components, truth, counts, plan.neighbors, points.shape[1])
        count = plan.components or min(counts, key=lambda count: votes[count][0])
        trials.append((loss := votes[count][0], factor, count, votes, components))
        if loss == 0 or loss > _CLEARLY_WORSE * min(trial[0] for trial in trials):
            break
    _, factor, count, votes, components = min(trials, key=lambda trial: trial[0])
    if len(few) < len(points):
        wanted = settings if with_curve else replace(settings, count=max(count, 2))
        components = fit(widened(usual, factor), points, wanted, progress)
    varies = np.ptp(few, axis=0) > 0
    _, plain = _best_vote(few[:, varies], truth, plan.neighbors, points.shape[1])
    neighbors = {count: size for count, (_, size) in votes.items()}
    return Classifier(shift, spread, points, classes, components, factor, count, neighbors, plain)


def _best_votes(
    components: Components, truth: Indices, counts: list[int], sizes: tuple[int, ...], dimension: int
) -> dict[int, tuple[float, int]]:
    scores = _rounded(components.scores, components)
    within_rank = {min(count, components.count) for count in counts}
    best = {count: _best_vote(scores[:, :count], truth, sizes, dimension) for count in within_rank}
    return {count: best[min(count, components.count)] for count in counts}


def _best_vote(points: Matrix, truth: Indices, sizes: tuple[int, ...], dimension: int) -> tuple[float, int]:
    """The least loss among these numbers of neighbors, and the number that has it."""
    sizes = tuple(size for size in sizes if size < len(points)) or sizes[-1:]
    ballots = truth[nearest_others(points, max(sizes), dimension)]
    return min(((vote_loss(ballots[:, :size], truth), size) for size in sizes), key=lambda pair: pair[0])


def _rounded(scores: Matrix, components: Components) -> Matrix:
    """Without the last digits, so that equal rows are exactly tied, and rounding picks no neighbor."""
    return np.asarray(scores / np.sqrt(components.values[0]), np.float32).astype(float)
