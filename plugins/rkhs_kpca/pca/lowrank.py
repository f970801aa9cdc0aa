"""Kernel PCA from a low-rank factor of the whole Gram matrix.

What the factor leaves out is PSD, so its trace bounds the error of every eigenvalue (Weyl's inequality).
"""

from dataclasses import replace

from rkhs_kpca.pca.components import Components
from rkhs_kpca.pca.landmarks import Moments, find_landmarks
from rkhs_kpca.pca.space import Space
from rkhs_studio.arrays import Matrix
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
    basis, coordinates, lengths = landmarks
    moments = Moments.of(space, coordinates, lengths)
    found, axes = basis.components(moments, count, "low_rank")
    scores = coordinates @ axes
    return replace(found, scores=scores - space.center * scores.mean(axis=0))
