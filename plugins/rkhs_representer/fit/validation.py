"""The record of a search for the regularization, and exact leave-one-out errors of ridge."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rkhs_representer.losses import Loss
from rkhs_representer.targets import Targets
from rkhs_studio.arrays import Matrix, Vector

#: Where the spectrum gives no scale, the search starts here.
_LEAST_PENALTY = 1e-10


@dataclass(frozen=True)
class Validation:
    """For each penalty, in rising order, the mean loss and the score on rows that were held out."""

    penalties: Vector
    losses: Vector
    scores: Vector
    best: int
    method: str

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
    targets: Targets, truth: Matrix, loss: Loss, penalties: Vector, held_out: Iterable[Matrix], method: str
) -> Validation:
    """The best penalty has the least loss; for classes, among those with the best accuracy."""
    losses, scores = np.array(
        [(loss.values(truth, values).mean(), targets.score(truth, values)) for values in held_out]
    ).T
    errors = np.zeros(len(scores)) if targets.classes is None else -scores
    # Of penalties that do equally well the greatest wins, since it gives the simplest function.
    best = np.lexsort((-penalties, losses, errors))[0]
    return Validation(penalties, losses, scores, int(best), method)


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

    def leave_one_out(self, truth: Matrix, penalties: Vector) -> list[Matrix]:
        """For each penalty, each row's prediction by the fit to all other rows.

        With R the matrix that takes targets to residuals, leaving out row i gives the residual (Ry)ᵢ / Rᵢᵢ.
        """
        kept = penalties / (self.values[:, None] + penalties)
        squares = self.vectors**2
        diagonal = squares @ kept
        residuals = np.array([self.vectors @ (kept * loading[:, None]) for loading in self.loadings.T])
        if len(self.values) + self.has_intercept < self.size:  # The null space is never fitted.
            diagonal += np.maximum(1 - self.has_intercept / self.size - squares.sum(axis=1), 0)[:, None]
            residuals += (truth - self.offsets - self.vectors @ self.loadings).T[:, :, None]
        return list(truth - (residuals / diagonal).T)

    def validation(self, targets: Targets, truth: Matrix, method: str) -> Validation:
        penalties = ridge_penalties(self.values.max(initial=0), self.floor)
        held_out = self.leave_one_out(truth, penalties)
        return judged(targets, truth, Loss("squared"), penalties, held_out, method)
