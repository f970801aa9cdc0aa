"""Kernel PCA of more rows than any factor could hold.

1. A sample gives landmarks. On other rows, PCA in the landmarks' span is compared with exact kernel PCA.
   The difference estimates the error, and landmarks are added while it is too large.
2. All rows stream past the landmarks, usually twice, for PCA in that span.
3. A sample can miss rows that matter. So the rows that fit worst have their part in the error worked out,
   and if it is large they join the sample, and the work starts again.
"""

from dataclasses import replace

import numpy as np

from rkhs_kpca.pca.components import Components, NoVariance, resolved
from rkhs_kpca.pca.exact import exact_components
from rkhs_kpca.pca.landmarks import Basis, Factored, find_landmarks, scatter
from rkhs_kpca.pca.passes import Guide, Pass, one_pass
from rkhs_kpca.pca.space import Space
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.kernels import squared_lengths
from rkhs_studio.numerics import in_parallel, require_memory, strips, subsample
from rkhs_studio.progress import Progress

_SAMPLE_ROWS, _CHECK_ROWS, _STRAY_ROWS = 10_000, 2000, 600
_MAX_PASSES, _MAX_RESTARTS = 6, 2
#: The check rows are few, so what they show is multiplied by this.
_CAUTION = 2
#: With more coordinates than this along the trial axes, the scores take a pass of their own.
_MOST_KEPT = 30e6


def streamed_components(
    space: Space,
    points: Matrix,
    order: Indices,
    count: int,
    tolerance: float,
    most: int,
    seed: int,
    progress: Progress,
) -> Components:
    """`order` is the rows' canonical order, from which the samples are taken. `most` limits the landmarks."""
    size = len(points)
    require_memory(8 * (size * (count + 6) + _MOST_KEPT), f"Finding {count:,} scores for {size:,} rows")
    sample, check = (points[rows] for rows in _samples(order, max(_CHECK_ROWS, 4 * count)))
    exact, typical = _exact_eigenvalues(space, check, count, tolerance), len(sample)
    if not len(exact) or (sample == sample[0]).all():
        lengths = squared_lengths(space.kernel, points, sample[:1], space.less_constant)
        sample = np.vstack([sample, points[_worst_rows(lengths, order)]])
    for restarts_left in range(_MAX_RESTARTS, -1, -1):
        landmarks, shares = _checked_landmarks(
            space, sample, check, exact, count, tolerance, most, seed, progress
        )
        basis, guide = landmarks.basis, _guide(landmarks, typical, size, count)
        lengths = basis.squared_lengths(points)
        noise = 2 * space.noise(lengths)
        kept = np.empty((size, guide.size + 1)) if size * guide.size <= _MOST_KEPT else None
        last = one_pass(basis, guide, guide.vectors[:, : guide.size], points, lengths, kept, progress)
        strays = points[_worst_rows(last.unexplained, order)]
        values = np.r_[np.maximum(last.values, 0), np.zeros(count)][:count]
        stray_errors = _stray_errors(basis, last, values, strays, noise)
        allowed = np.maximum(tolerance / 2, shares) * values + 100 * noise
        if (stray_errors <= allowed).all() or not restarts_left:
            break
        sample = np.vstack([sample, strays])
    # Another pass is worth its cost while it can meet the tolerance, or much lower the error.
    room = np.maximum((tolerance - shares) * values - stray_errors, allowed / 8)
    guide, centered_lengths = replace(guide, mean=last.mean), None
    for _ in range(_MAX_PASSES - 1):
        if (_CAUTION * last.gains[:count] <= room[: len(last.gains)]).all():
            break
        last = one_pass(basis, guide, last.next_trial, points, lengths, kept, progress)
        centered_lengths = last.lengths
    rank = resolved(last.values[:count], noise)
    components = basis.components(
        "streamed", last.values, last.axes[:, :rank], last.mean, size, lengths.sum()
    )
    errors = shares[:rank] * components.values + stray_errors[:rank] + _CAUTION * last.gains[:rank] + noise
    components = replace(components, errors=errors, lengths=centered_lengths)
    return _with_scores(components, points, sample, last, kept, progress)


def _samples(order: Indices, checked: int) -> tuple[Indices, Indices]:
    """Rows to choose landmarks among, and others to check them on."""
    taken = subsample(order, _SAMPLE_ROWS + checked)
    is_checked = np.zeros(len(taken), bool)
    is_checked[subsample(np.arange(len(taken)), min(checked, len(taken) // 2))] = True
    return taken[~is_checked], taken[is_checked]


def _exact_eigenvalues(space: Space, points: Matrix, count: int, tolerance: float) -> Vector:
    try:
        return exact_components(space, points, count, tolerance / 10).values
    except NoVariance:  # Rows that differ can be too rare for a sample to have one.
        return np.empty(0)


def _checked_landmarks(
    space: Space,
    sample: Matrix,
    check: Matrix,
    exact: Vector,
    count: int,
    tolerance: float,
    most: int,
    seed: int,
    progress: Progress,
) -> tuple[Factored, Vector]:
    """The landmarks, and the relative error that they cause in each eigenvalue of the check rows."""
    # The trace that is left out spreads over many directions, so it may far exceed the error allowed.
    share = min(40 * tolerance, 1e-2)
    for _ in range(5):
        landmarks = find_landmarks(space, sample, count, share, most, False, seed, progress)
        assert landmarks is not None
        within = np.linalg.eigvalsh(scatter(landmarks.basis.coordinates(check), space.center)[0])[::-1]
        missed = abs(exact - np.r_[within, np.zeros(count)][: len(exact)])
        noise = space.noise(landmarks.basis.squared_lengths(check))
        shares = _CAUTION * np.maximum(missed - 10 * noise, 0) / exact
        if (worst := shares.max(initial=0)) <= 0.7 * tolerance or len(within) >= most:
            break
        share *= min(0.3, tolerance / worst / 3)
    # Close eigenvalues trade places between a sample and all rows, so each takes on its neighbors' error.
    is_close = abs(np.log(exact[:, None] / exact)) < 0.5
    shares = (is_close * shares).max(axis=1, initial=0)
    assert landmarks is not None
    return landmarks, np.r_[shares, np.full(count - len(shares), worst)]


def _guide(landmarks: Factored, typical: int, size: int, count: int) -> Guide:
    """The sample's first `typical` rows stand for all. Those that joined it later stand for themselves."""
    products, mean = scatter(landmarks.coordinates[:typical], landmarks.basis.space.center)
    strays = landmarks.coordinates[typical:] - mean
    return Guide.of(products * (size / typical) + strays.T @ strays, mean, count)


def _worst_rows(unexplained: Vector, order: Indices) -> Indices:
    """Ties go by the canonical order, and rounding makes no difference."""
    rounded = (unexplained / (abs(unexplained).max() or 1)).astype(np.float32)
    least = np.partition(rounded, -(count := min(_STRAY_ROWS, len(order))))[-count]
    candidates: Indices = order[(rounded >= least)[order]]
    return candidates[np.sort(np.argsort(-rounded[candidates], kind="stable")[:count])]


def _stray_errors(basis: Basis, last: Pass, values: Vector, strays: Matrix, noise: float) -> Vector:
    """How far the eigenvalues rise once these rows get back the parts of their features that were lost.

    Those parts have a Gram matrix E. To first order λ gains vᵀEv, unless E alone rivals λ.
    """
    remainder = basis.remainder(strays)
    scores = (basis.coordinates(strays) - last.mean) @ last.axes[:, : len(values)]
    products = np.r_[np.einsum("ij,ij->j", scores, remainder @ scores), np.zeros(len(values))][: len(values)]
    norm = np.linalg.norm(remainder)
    return np.where(norm < values / 2, 2 * abs(products) / np.maximum(values, noise), norm)


def _with_scores(
    components: Components,
    points: Matrix,
    sample: Matrix,
    last: Pass,
    kept: Matrix | None,
    progress: Progress,
) -> Components:
    """With the signs that the sample fixes."""
    unmoved = replace(components, space=replace(components.space, origin=None))
    signs = components.signs(unmoved.project(sample))
    if kept is None:
        return replace(components.flipped(signs), scores=unmoved.flipped(signs).project(points, progress))
    to_scores, scores = (
        (last.to_scores[:, : components.count] * signs).T,
        np.empty((components.count, len(points))),
    )
    in_parallel(
        lambda run: np.matmul(to_scores, kept[run].T, out=scores[:, run]), strips(len(points), 16_384)
    )
    return replace(components.flipped(signs), scores=scores.T)
