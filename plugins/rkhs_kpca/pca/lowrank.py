"""Kernel PCA from a low-rank factor of the whole Gram matrix.

What the factor leaves out is PSD, so its trace bounds the error of every eigenvalue (Weyl's inequality).
"""

from dataclasses import replace

import numpy as np

from rkhs_kpca.pca.components import Components, resolved
from rkhs_kpca.pca.landmarks import find_landmarks, scatter
from rkhs_kpca.pca.space import Space
from rkhs_studio.arrays import Matrix
from rkhs_studio.numerics.eigen import leading_eigenpairs
from rkhs_studio.progress import Progress


def low_rank_components(
    space: Space,
    points: Matrix,
    count: int,
    tolerance: float,
    max_rank: int,
    give_up_early: bool,
    seed: int,
    progress: Progress,
) -> Components | None:
    """With `give_up_early`, None as soon as the spectrum is seen to decay too slowly for `max_rank`."""
    landmarks = find_landmarks(space, points, count, tolerance / 2, max_rank, give_up_early, seed, progress)
    if landmarks is None:
        return None
    coordinates, lengths = landmarks.coordinates, float(landmarks.lengths.sum())
    products, mean = scatter(coordinates, space.center)
    pairs = leading_eigenpairs(products.__matmul__, len(products), count + 1, 1e-13)
    noise = space.noise(landmarks.lengths)
    axes = pairs.vectors[:, : resolved(pairs.values[:count], noise)]
    found = landmarks.basis.components("low_rank", pairs.values, axes, mean, len(points), lengths)
    left_out = max(found.trace - np.trace(products), 0)
    return replace(
        found, errors=found.errors + left_out + noise, scores=(axes.T @ coordinates.T).T - mean @ axes
    )
