"""The projection on the leading components: all of kernel PCA that a new point needs."""

from dataclasses import dataclass

import numpy as np

from rkhs_kpca.pca.space import Space
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.progress import SILENT, Progress

#: What the sums and integrals of a kernel may cost one picture.
PICTURE_SECONDS = 10


@dataclass(frozen=True, eq=False)
class Projection:
    """Direction j is Σᵢ weights[i, j]·φ(anchorsᵢ), and the features' mean μ is Σᵢ mean[i]·φ(anchorsᵢ)."""

    space: Space
    anchors: Matrix
    weights: Matrix
    mean: Vector
    offsets: Vector
    #: ‖μ‖².
    squared_mean: float

    @property
    def count(self) -> int:
        return len(self.offsets)

    def leading(self, count: int) -> "Projection":
        """The projection alone, on no more than so many components."""
        weights, offsets = self.weights[:, :count], self.offsets[:count]
        return Projection(self.space, self.anchors, weights, self.mean, offsets, self.squared_mean)

    def project(self, points: Matrix, progress: Progress = SILENT) -> Matrix:
        """The coordinates of any points, centered with the training mean."""
        gram = self.space.gram(self.space.moved(points), self.anchors)
        scores = gram.times(self.weights, progress, "Scores")
        scores -= self.offsets
        return scores

    def project_for_picture(self, points: Matrix) -> Matrix:
        """As `project`, but refused sooner if the kernel is costly."""
        self.space.gram(self.space.moved(points), self.anchors).require_affordable(
            len(points), PICTURE_SECONDS
        )
        return self.project(points)

    def with_novelty(self, points: Matrix, progress: Progress = SILENT) -> tuple[Matrix, Vector]:
        """The scores s, and each feature's squared distance from its projection: ‖φ(x) − μ‖² − Σsⱼ²."""
        moved = self.space.moved(points)
        gram = self.space.gram(moved, self.anchors)
        products = gram.times(np.column_stack([self.weights, self.mean]), progress, "Scores")
        scores = products[:, :-1] - self.offsets
        lengths = self.space.gram(moved).diagonal() - 2 * products[:, -1] + self.squared_mean
        return scores, unexplained(lengths, scores)


def unexplained(lengths: Vector, scores: Matrix) -> Vector:
    """What the scores leave of the features' squared distances from the mean."""
    return np.asarray(np.maximum(lengths - np.einsum("ij,ij->i", scores, scores), 0))
