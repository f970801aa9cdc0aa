"""The record of a search for the regularization, and exact leave-one-out errors of ridge."""

from dataclasses import dataclass, replace

import numpy as np

from rkhs_representer.losses import Loss
from rkhs_representer.solvers.threads import product, transposed_product
from rkhs_representer.targets import Targets, places_of
from rkhs_studio.arrays import Floats, Indices, Matrix, Vector
from rkhs_studio.data import Folds
from rkhs_studio.tolerances import ROUGH, SIX_DIGITS, STEP_ROUNDING

#: Where the spectrum gives no scale, the search starts here.
_LEAST_PENALTY = 1e-10


@dataclass(frozen=True)
class Validation:
    """For each penalty, in rising order, the mean loss and the score on rows that were held out.

    The best of those scores flatters. So `held_out` has the values at the `rows`, each at the penalty that is
    best for the other folds. For ridge, `variances` are power² + λ of the fits that gave them.
    """

    penalties: Vector
    losses: Vector
    scores: Vector
    best: int
    method: str
    rows: Indices
    held_out: Matrix
    variances: Vector | None = None

    @property
    def penalty(self) -> float:
        return float(self.penalties[self.best])

    @property
    def score(self) -> float:
        return float(self.scores[self.best])

    @property
    def wants_less(self) -> bool:
        """Whether the loss was still falling at the least penalty."""
        return self.best == 0 and len(self.losses) > 1 and bool(self.losses[0] < 0.99 * self.losses[1])


def judged(
    targets: Targets,
    folds: Folds,
    rows: Indices,
    loss: Loss,
    penalties: Vector,
    path: Floats,
    method: str,
    by_accuracy: bool = True,
) -> Validation:
    """`path` has the held-out values at the `rows` for each penalty.

    The best penalty has the least loss; for classes and `by_accuracy`, among those with the best accuracy.
    """
    truth = targets.columns[rows]
    losses = loss.values(truth, path).mean(axis=2)
    if targets.classes is None:
        misses = np.zeros(losses.shape)
        scores = 1 - np.square(truth - path).mean(axis=(1, 2)) / (truth.var() if np.ptp(truth) else np.nan)
    else:
        misses = places_of(path.reshape(-1, truth.shape[1])).reshape(losses.shape) != places_of(truth)
        scores = 1 - misses.mean(axis=1)

    def best_for(counts: Vector) -> int:
        # Of penalties that do equally well the greatest wins, since it gives the simplest function.
        return int(np.lexsort((-penalties, losses @ counts, by_accuracy * misses @ counts))[0])

    places = folds.places[rows]
    choices = np.array([best_for(1.0 * (places != fold)) for fold in range(folds.count)])
    held_out = path[choices[places], np.arange(len(rows))]
    return Validation(
        penalties, losses.mean(axis=1), scores, best_for(np.ones(len(rows))), method, rows, held_out
    )


def ridge_penalties(largest: float, floor: float) -> Vector:
    """Eight to a decade, from the floor to ten times the largest eigenvalue."""
    floor = floor if floor > 0 else _LEAST_PENALTY
    top = max(10 * largest, 1e3 * floor)
    return 10 ** (np.arange(np.ceil(8 * np.log10(floor)), np.ceil(8 * np.log10(top)) + 1) / 8)


@dataclass(frozen=True)
class Spectrum:
    """Eigenpairs of the Gram matrix, centered if there is an intercept. Any others have eigenvalue 0.

    `vectors` may hold only some rows; `loadings` are the products of the whole vectors with the targets.
    Below `floor`, a penalty would be lost in the error of the eigenvalues.
    """

    values: Vector
    vectors: Matrix
    loadings: Matrix
    offsets: Vector
    size: int
    has_intercept: bool
    floor: float

    def solved(self, penalty: float, block: Matrix) -> Matrix:
        """(K + λI)⁻¹ times the block, if `vectors` has all rows."""
        shrinkage = self.values / (self.values + penalty)
        fitted = product(self.vectors, shrinkage[:, None] * transposed_product(self.vectors, block))
        return (block - fitted) / penalty

    def _residuals(self, truth: Matrix, penalties: Vector) -> tuple[Floats, Matrix]:
        """For each penalty, Ry and the diagonal of R, the matrix that takes targets to residuals."""
        kept = penalties / (self.values[:, None] + penalties)
        squares = self.vectors**2
        diagonal = squares @ kept
        residuals = np.array([self.vectors @ (kept * loading[:, None]) for loading in self.loadings.T])
        if len(self.values) + self.has_intercept < self.size:  # The null space is never fitted.
            diagonal += np.maximum(1 - self.has_intercept / self.size - squares.sum(axis=1), 0)[:, None]
            residuals += (truth - self.offsets - self.vectors @ self.loadings).T[:, :, None]
        return residuals.T, diagonal.T

    def validation(
        self, targets: Targets, folds: Folds, rows: Indices, method: str, noise: float = 0
    ) -> Validation:
        """Leaves out each of the `rows`, which are those of `vectors`, together with its copies.

        Leaving out row i alone gives the residual (Ry)ᵢ / Rᵢᵢ. With m rows at one input, their mean residual
        is divided by 1 − m(1 − Rᵢᵢ) instead. `noise` is that of a tuned kernel, if it is one.
        """
        # Far below the noise, a fit may do well between two rows, and swing wildly elsewhere.
        least = noise / 30 if noise > SIX_DIGITS else 0
        truth, penalties = (
            targets.columns[rows],
            ridge_penalties(self.values.max(initial=0), max(self.floor, least)),
        )
        _, places, counts = np.unique(folds.copies, return_inverse=True, return_counts=True)
        spectrum, means, copies = self, truth, counts[places[rows]]
        if counts.max() > 1:
            means = np.column_stack([np.bincount(places, column) / counts for column in targets.columns.T])
            means = means[places[rows]]
            # Copies make eigenvalues of 0, whose rounding errors would swamp that divisor.
            spectrum = replace(self, values=np.where(self.values > ROUGH * self.floor, self.values, 0))
        residuals, diagonal = spectrum._residuals(truth, penalties)
        divisors = np.maximum(copies * diagonal - (copies - 1), (copies - 1) * STEP_ROUNDING)
        path = means - (residuals + (means - truth)) / divisors[:, :, None]
        validation = judged(targets, folds, rows, Loss("squared"), penalties, path, method, not noise)
        leverages = (1 - diagonal[validation.best]) / divisors[validation.best]
        return replace(validation, variances=validation.penalty * (1 + leverages))
