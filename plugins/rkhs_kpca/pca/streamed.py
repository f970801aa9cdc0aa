"""Kernel PCA of more rows than any factor could hold.

1. A sample gives landmarks, and in their span a trial subspace that holds the leading directions.
2. On other rows, PCA within that subspace is compared with exact kernel PCA. Their difference estimates
   the error, on the high side, because chance covariances shrink as rows grow many. If it is too large,
   the subspace is widened.
3. All rows stream past the landmarks, and give their covariance within the subspace. Rows that the subspace
   fits worse than any sampled row add a bound of their own to the error, or join the sample if they matter.
"""

from dataclasses import replace

import numpy as np

from rkhs_kpca.pca.components import Components
from rkhs_kpca.pca.exact import exact_components
from rkhs_kpca.pca.landmarks import Basis, Moments, find_landmarks
from rkhs_kpca.pca.space import Space
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics.memory import require_memory
from rkhs_studio.numerics.threads import CORES, in_parallel, strips
from rkhs_studio.progress import SILENT, Progress

_CHECK_ROWS, _SAMPLE_ROWS, _STRAY_ROWS = 2000, 12_000, 2000
_MAX_LANDMARKS, _MAX_DIRECTIONS = 1500, 300


def streamed_components(
    space: Space, points: Matrix, order: Indices, count: int, tolerance: float, seed: int, progress: Progress
) -> Components:
    """`order` is the rows' canonical order, from which the samples are taken."""
    require_memory(8 * len(points) * (count + 6), f"The scores of {len(points):,} rows")
    held = max(_CHECK_ROWS, 4 * count)
    taken = order[np.linspace(0, len(order) - 1, min(len(order), _SAMPLE_ROWS + held)).astype(np.intp)]
    is_held = np.zeros(len(taken), bool)
    is_held[np.linspace(0, len(taken) - 1, min(held, len(taken) // 2)).astype(np.intp)] = True
    sample, check = points[taken[~is_held]], points[taken[is_held]]
    for _ in range(3):
        basis, shares, worst = _trial_subspace(space, sample, check, count, tolerance, seed, progress)
        moments, unexplained = _stream(basis, points, progress)
        found, _ = basis.components(moments, count, "streamed")
        strays = np.flatnonzero(unexplained > 2 * worst + 100 * moments.noise / len(points))
        stray_errors = _stray_errors(found, basis, points[strays], unexplained[strays])
        sampled_errors = found.values * np.r_[shares, np.full(count, shares.max())][: found.count]
        lacks_components = found.count < count and unexplained[strays].sum() > 100 * moments.noise
        if (
            not lacks_components
            and (stray_errors <= np.maximum(tolerance * found.values / 2, sampled_errors)).all()
        ):
            break
        sample = np.vstack([sample, points[strays[np.argsort(-unexplained[strays])[:_STRAY_ROWS]]]])
    errors = np.minimum(found.errors, sampled_errors + stray_errors + moments.noise)
    found = replace(found, errors=errors, space=replace(space, origin=None))
    found = found.with_signs_from(found.project(sample))
    return replace(found, scores=found.project(points, progress), space=space)


def _trial_subspace(
    space: Space, sample: Matrix, check: Matrix, count: int, tolerance: float, seed: int, progress: Progress
) -> tuple[Basis, Vector, float]:
    """The subspace, each eigenvalue's relative error on the check rows, and the most it misses of a sampled row."""
    exact = _eigenvalues(space, check, count, tolerance / 10)
    most = max(_MAX_LANDMARKS, 3 * count)
    # The trace that is left out spreads over many directions, so it may far exceed the error allowed.
    share = min(100 * tolerance, 1e-2)
    for _ in range(5):
        landmarks = find_landmarks(space, sample, count, share, most, False, seed, progress)
        assert landmarks is not None
        basis, coordinates, lengths = landmarks
        directions = _leading_directions(Moments.of(space, coordinates, lengths), count, share)
        basis = basis.within(directions)
        moments, unexplained = _stream(basis, check, SILENT)
        mean = moments.total * space.center / len(check)
        within = np.linalg.eigvalsh(moments.products - len(check) * np.outer(mean, mean))[::-1]
        missed = exact - np.r_[within, np.zeros(count)][: len(exact)]
        shares = np.maximum(abs(missed) - 10 * moments.noise, 0) / np.maximum(exact, 1e-300)
        if shares.max() <= tolerance / 2 or len(basis.anchors) >= most:
            break
        share *= min(0.1, tolerance / shares.max() / 4)
    left = lengths - np.square(coordinates @ directions).sum(axis=1)
    return basis, shares, float(max(np.quantile(left, 0.9995), unexplained.max(), 0))


def _eigenvalues(space: Space, points: Matrix, count: int, tolerance: float) -> Vector:
    if not np.ptp(points, axis=0).any():
        return np.zeros(1)
    return exact_components(space, points, count, tolerance).values


def _leading_directions(moments: Moments, count: int, share: float) -> Matrix:
    """So many that what they leave out is comparable to what the landmarks do. They include the mean."""
    values, vectors = np.linalg.eigh(moments.products)
    tails = np.cumsum(values)[::-1]
    last = values[::-1][: count + 1].min(initial=np.inf)
    allowed = max(share * last, (moments.trace - values.sum()) / 2)
    wanted = np.clip((tails > allowed).sum(), 2 * count + 4, max(_MAX_DIRECTIONS, 2 * count + 4))
    return np.ascontiguousarray(vectors[:, ::-1][:, :wanted])


def _stream(basis: Basis, points: Matrix, progress: Progress) -> tuple[Moments, Vector]:
    """The moments of the rows' coordinates, and how much of each row's squared length they leave out."""
    lengths = basis.squared_lengths(points)
    unexplained = lengths.copy()
    step = max(128, 80_000 // len(basis.anchors))

    def sums(run: slice) -> tuple[Vector, Matrix]:
        gram = basis.space.gram(points[run], basis.anchors)
        coordinates = np.empty((run.stop - run.start, len(basis.base)))
        for strip in strips(len(coordinates), step):
            np.matmul(gram.tile(strip), basis.mix, out=coordinates[strip])
        if basis.space.less_constant:
            coordinates -= basis.base
        unexplained[run] -= np.einsum("ij,ij->i", coordinates, coordinates)
        return np.ones(len(coordinates)) @ coordinates, coordinates.T @ coordinates

    runs = strips(len(points), min(8192, -(-len(points) // CORES)))
    totals, products = zip(*in_parallel(sums, runs, progress, "Streaming the rows"), strict=True)
    noise = 4 * basis.space.noise(lengths)
    return Moments(len(points), sum(totals), sum(products), float(lengths.sum()), noise), unexplained


def _stray_errors(found: Components, basis: Basis, strays: Matrix, unexplained: Vector) -> Vector:
    """How far the eigenvalues can rise once these rows get back the parts of their features that were lost.

    Those parts have a Gram matrix E with the diagonal `unexplained`, so vᵀEv ≤ (Σ|vᵢ|√Eᵢᵢ)² and ‖E‖ ≤ tr E.
    """
    if not len(strays):
        return np.zeros(found.count)
    scores = basis.space.gram(strays, basis.anchors).times(found.weights) - found.offsets
    first_order = (np.sqrt(unexplained) @ abs(scores)) ** 2 / found.values
    trace = unexplained.sum()
    return np.where(trace < found.values / 2, np.minimum(2 * first_order, trace), trace)
