"""From feature space back to input space: the point z whose feature is nearest to a given vector.

For the vector Σγᵢφ(aᵢ), the squared distance is k(z, z) − 2Σγᵢk(z, aᵢ) plus a constant. It is descended from
the row itself, so the minimum that is found is the nearby one.
"""

import numpy as np

from rkhs_kpca.pca.projection import Projection
from rkhs_kpca.pca.slopes import Sections
from rkhs_studio.arrays import Matrix
from rkhs_studio.numerics import in_parallel, strips
from rkhs_studio.progress import SILENT, Progress

_MAX_STEPS = 150
#: A descent takes the kernel or a slope about so many times for each row and anchor.
EVALUATIONS = 10
#: A row is at rest once its step is below this share of the data's radius, or for a rough answer that share.
_AT_REST, _ROUGHLY_AT_REST = 1e-6, 1e-3


def radius_of(points: Matrix) -> float:
    """The root mean square distance from the mean."""
    return float(np.sqrt((points - points[0]).var(axis=0).sum()))


def pre_images(
    projection: Projection, points: Matrix, radius: float, progress: Progress = SILENT, rough: bool = False
) -> tuple[Matrix, int]:
    """For each point, the pre-image of its projection; and how many had not come to rest.

    `radius` is that of the training rows, so that no point's image depends on its company.
    """
    sections, start = Sections(projection), projection.space.moved(points)
    projection.space.gram(start, projection.anchors).require_affordable(EVALUATIONS * len(points))
    scores, rest = projection.project(points, progress), _ROUGHLY_AT_REST if rough else _AT_REST

    def work(strip: slice) -> tuple[Matrix, int]:
        gamma = projection.mean + scores[strip] @ projection.weights.T
        with np.errstate(all="ignore"):
            return _descend(sections, start[strip], gamma, radius, rest * radius)

    parts = strips(len(points), int(np.clip(100_000 // len(projection.anchors), 16, 4096)))
    images, restless = zip(*in_parallel(work, parts, progress, "Pre-images"), strict=True)
    return points + (np.vstack(images) - start), sum(restless)


def _descend(
    sections: Sections, start: Matrix, gamma: Matrix, radius: float, rest: float
) -> tuple[Matrix, int]:
    """Gradient descent with Barzilai and Borwein's step. One that does not descend is cut."""
    images, rows = start.copy(), np.arange(len(start))
    value, gradient, curvature = sections.distance(images, gamma)
    rate = 1 / abs(curvature)
    for _ in range(_MAX_STEPS):
        steepness = np.linalg.norm(gradient, axis=1)
        rate = np.fmin(rate, radius / 2 / steepness)
        is_moving = rate * steepness > rest
        if not is_moving.all():
            rows, value, gradient, rate, gamma = (
                part[is_moving] for part in (rows, value, gradient, rate, gamma)
            )
            if not len(rows):
                break
        step = -rate[:, None] * gradient
        new_value, new_gradient, _ = sections.distance(images[rows] + step, gamma)
        is_better = new_value < value
        bend = np.einsum("ij,ij->i", step, new_gradient - gradient)
        secant_rate = np.where(bend > 0, np.einsum("ij,ij->i", step, step) / bend, 2 * rate)
        rate = np.where(is_better, secant_rate, np.fmin(secant_rate, rate / 3))
        images[rows[is_better]] += step[is_better]
        value[is_better], gradient[is_better] = new_value[is_better], new_gradient[is_better]
    # In a kink or a long valley the steps shrink slowly, and a row that barely moves is as good as at rest.
    return images, int((rate * np.linalg.norm(gradient, axis=1) > 300 * rest).sum())
