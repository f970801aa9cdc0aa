"""Kernel PCA from a low-rank factor of the whole Gram matrix.

What the factor leaves out is PSD, so its trace bounds the error of every eigenvalue (Weyl's inequality).
That trace spreads over many directions, and an eigenvalue lacks only a small part of it. The factor's last
columns show how small: the error is estimated from the part of their trace that went to the eigenvalue.
"""

from dataclasses import replace

import numpy as np

from rkhs_kpca.pca.components import Components, resolved
from rkhs_kpca.pca.landmarks import Factored, find_landmarks, scatter
from rkhs_kpca.pca.space import Space
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics import leading_eigenpairs
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import SOLVER_ROUNDING

#: The trace that is left out may be so many tolerances. The second is safe by the bound alone.
_SLACKS = 50, 0.5
#: The last columns hold so many times the trace that is left out, and their evidence is multiplied by that.
_STRETCH, _CAUTION = 30, 8
#: In clustered data the last columns can miss what an eigenvalue lacks, so no less than this is assumed.
_LEAST_PART = 0.015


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
    for slack in _SLACKS:
        share = min(slack * tolerance, 0.01)
        landmarks = find_landmarks(space, points, count, share, max_rank, give_up_early, seed, progress)
        if landmarks is None:
            return None
        components = _components(landmarks, count)
        if components.error <= tolerance or components.is_at_rounding or len(components.anchors) >= max_rank:
            break
    return components


def _components(landmarks: Factored, count: int) -> Components:
    basis, coordinates, lengths = landmarks.basis, landmarks.coordinates, landmarks.lengths
    products, mean = scatter(coordinates, basis.space.center)
    pairs = leading_eigenpairs(products.__matmul__, len(products), count + 1, SOLVER_ROUNDING)
    noise = basis.space.noise(lengths)
    axes = pairs.vectors[:, : resolved(pairs.values[:count], noise)]
    components = basis.components("low_rank", pairs.values, axes, mean, len(lengths), lengths.sum())
    left_out = max(components.trace - np.trace(products), 0)
    estimates = left_out * _parts_of_trace(components.values, axes, np.diag(products), left_out)
    errors = np.minimum((estimates / components.values).max() * components.values, left_out)
    return replace(components, errors=errors + noise, scores=(axes.T @ coordinates.T).T - mean @ axes)


def _parts_of_trace(values: Vector, axes: Matrix, traces: Vector, left_out: float) -> Vector:
    """The part of the trace that is left out which each eigenvalue lacks, estimated on the high side.

    Column i of the factor adds `traces[i]` to the trace, and λ·axes[i]² of that to an eigenvalue λ.
    """
    last = int(np.searchsorted(np.cumsum(traces[::-1]), _STRETCH * left_out)) + 1
    if not 8 <= last <= len(traces) / 2:  # Too few columns to judge by, or too slow a decay.
        return np.ones(len(values))
    gains = values * np.square(axes[-last:]).sum(axis=0)
    return np.asarray(np.clip(_CAUTION * gains / traces[-last:].sum(), _LEAST_PART, 1))
