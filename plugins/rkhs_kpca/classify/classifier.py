"""Nearest neighbors in the leading components, with its settings tuned on the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np

from rkhs_kpca.classify.neighbors import Voters, nearest, nearest_others, rounded, vote, vote_loss
from rkhs_kpca.pca.components import Components
from rkhs_kpca.pca.fitting import Settings, fit
from rkhs_kpca.widths import LANDMARKS, Widths, widths_of
from rkhs_studio.arrays import Indices, Matrix
from rkhs_studio.data import Features, Folds
from rkhs_studio.kernels import Kernel
from rkhs_studio.progress import Progress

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
    #: Whether open widths are in each column's deviation, for points that are not standardized.
    in_deviations: bool
    width_factors: tuple[float, ...]
    components: int | None
    neighbors: tuple[int, ...]
    seed: int
    ladder: tuple[int, ...] = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)

    def counts(self, dimension: int) -> list[int]:
        """The numbers of components on the accuracy curve."""
        usual = [count for count in self.ladder if count <= max(32, 2 * dimension)]
        return sorted({*usual, self.components or 1})

    def require_affordable(self, points: Matrix, fits: int) -> None:
        """Refuses sums and integrals that cost too much for so many fits, each with its tuning."""
        few = points[:_TUNING_ROWS]
        matrices = len(self.width_factors) + (len(points) > len(few)) * len(points) / len(few)
        self.kernel.gram(few).require_affordable(fits * matrices * len(few) / 2)

    def widths(self, features: Features) -> Widths:
        spreads = features.preparation.scales(features.raw)[1] if self.in_deviations else None
        return widths_of(self.kernel, features.points, spreads)

    def settings(self, count: int) -> Settings:
        return Settings(
            count, TOLERANCE, seed=self.seed, landmarks=LANDMARKS if self.kernel.needs_width else None
        )


@dataclass(frozen=True, eq=False)
class Classifier:
    """`neighbors` has the best size of vote for each number of components, of which `count` was chosen."""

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

    def voters(self, count: int | None = None) -> Voters:
        """In so many components, or in the chosen ones."""
        count, unit = count or self.count, _unit(self.components)
        places = rounded(self.components.scores[:, :count], unit)
        return Voters(places, self.classes, unit, self.neighbors[count], self.points.shape[1])

    def predict_plainly(self, points: Matrix) -> Indices:
        """By the nearest rows in the input space."""
        varies = np.ptp(self.points, axis=0) > 0
        nearby = nearest(self.points[:, varies], points[:, varies], self.plain_neighbors, int(varies.sum()))
        return vote(self.classes[nearby])[0]


def tune(plan: Plan, features: Features, classes: Indices, folds: Folds) -> Classifier:
    """The best settings, with the components of the first rows alone. The rows must come in a random order.

    Each setting is judged by how well it classifies training rows from those that the `folds` let them see.
    """
    points, size = features.points, min(len(classes), len(folds.units), _TUNING_ROWS)
    few, judge = (
        points[:size],
        _Judge(classes[:size], folds.among(np.arange(size)), plan.neighbors, points.shape[1]),
    )
    counts, widths = plan.counts(points.shape[1]), plan.widths(features)
    settings = plan.settings(counts[-1])
    trials: list[tuple[float, float, int, dict[int, tuple[float, int]], Components]] = []
    for factor in plan.width_factors:
        components = fit(widths(factor), few, settings)
        votes = judge.best_votes(components, counts)
        count = plan.components or min(counts, key=lambda count: votes[count][0])
        trials.append((loss := votes[count][0], factor, count, votes, components))
        if loss == 0 or loss > _CLEARLY_WORSE * min(trial[0] for trial in trials):
            break
    _, factor, count, votes, components = min(trials, key=lambda trial: trial[0])
    _, plain = judge.best_vote(few[:, np.ptp(few, axis=0) > 0])
    neighbors = {count: size for count, (_, size) in votes.items()}
    return Classifier(points, classes, components, factor, count, neighbors, plain)


def on_all_rows(tuned: Classifier, plan: Plan, with_curve: bool, progress: Progress) -> Classifier:
    """`with_curve` fits the components beyond the chosen ones too."""
    if len(tuned.components.scores) == len(tuned.points):
        return tuned
    settings = plan.settings(max(tuned.neighbors) if with_curve else max(tuned.count, 2))
    return replace(tuned, components=fit(tuned.components.space.kernel, tuned.points, settings, progress))


@dataclass(frozen=True, eq=False)
class _Judge:
    """Finds the best of the `sizes` of a vote among rows of these classes, wherever they are placed."""

    truth: Indices
    folds: Folds
    sizes: tuple[int, ...]
    dimension: int

    def best_votes(self, components: Components, counts: list[int]) -> dict[int, tuple[float, int]]:
        scores = rounded(components.scores, _unit(components))
        within_rank = {min(count, components.count) for count in counts}
        best = {count: self.best_vote(scores[:, :count]) for count in within_rank}
        return {count: best[min(count, components.count)] for count in counts}

    def best_vote(self, points: Matrix) -> tuple[float, int]:
        """The least loss, and the number of neighbors that has it."""
        rows, nearby = self._nearest(points)
        sizes = [size for size in self.sizes if size <= nearby.shape[1]] or self.sizes[-1:]
        ballots, truth = self.truth[nearby], self.truth[rows]
        return min(((vote_loss(ballots[:, :size], truth), size) for size in sizes), key=lambda pair: pair[0])

    def _nearest(self, points: Matrix) -> tuple[Indices, Indices]:
        """Rows with their nearest ones: among all others if rows are independent, else in other folds."""
        folds, count = self.folds, max(self.sizes)
        if (folds.is_plain and len(np.unique(folds.units)) == len(points)) or not folds.splits:
            return np.arange(len(points)), nearest_others(points, count, self.dimension)
        count = min(count, *(len(kept) for kept, _ in folds.splits))
        nearby = [
            kept[nearest(points[kept], points[held], count, self.dimension)] for kept, held in folds.splits
        ]
        return np.concatenate([held for _, held in folds.splits]), np.vstack(nearby)


def _unit(components: Components) -> float:
    return float(np.sqrt(components.values[0]))
