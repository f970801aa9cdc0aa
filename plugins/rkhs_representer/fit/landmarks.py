"""Ridge on a million rows: the span of a few landmarks' sections, with the rows streamed past them."""

from dataclasses import replace

import numpy as np

from rkhs_representer.fit.cost import require_affordable_landmarks
from rkhs_representer.fit.spectra import LEAST_PENALTY
from rkhs_representer.fit.validation import Spectrum, Validation
from rkhs_representer.losses import Loss
from rkhs_representer.solvers import precise
from rkhs_representer.solvers.threads import threads_for
from rkhs_representer.space import Expansion, Solution, Space
from rkhs_representer.targets import Targets
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.data import Folds
from rkhs_studio.errors import InputError
from rkhs_studio.kernels import Landmarks, low_rank
from rkhs_studio.numerics import in_parallel, sample_rows, strips
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import STEP_ROUNDING, SUM_ROUNDING

_SAMPLE, _OUTLYING = 16_000, 200
_STRIP, _BAND = 512, 88
#: The share of the Gram matrix's trace that the landmarks may leave out.
_AIM = 1e-12
#: A trace that is left out does no harm below this share of the penalty.
_SHARE_OF_PENALTY = 1e-3


def solve_on_landmarks(
    space: Space,
    targets: Targets,
    folds: Folds,
    penalty: float | None,
    most: int,
    seed: int,
    progress: Progress,
) -> tuple[Solution, Validation | None]:
    """With no penalty given, the exact leave-one-out errors at a sample of the rows choose it."""
    truth, size = targets.columns, len(space)
    sample = sample_rows(space.points, _SAMPLE, seed)
    rows, landmarks = landmarks_of(space, penalty or 0, most, seed, progress)
    require_affordable_landmarks(Loss("squared"), size, len(rows), truth.shape[1])
    sampled = landmarks.coordinates(space.points[sample])
    offsets, guess = space.offsets(truth), space.offsets(sampled)
    moments = _moments(space, landmarks, guess, truth - offsets, progress)
    rank = len(rows)
    normal, sums, right = moments[:rank, :rank], moments[:rank, rank], moments[:rank, rank + 1 :]
    trace = float(space.kernel.diagonal(space.points).sum())
    covered = np.trace(normal) + 2 * guess @ sums + size * guess @ guess
    left_out = max(trace - covered, STEP_ROUNDING * trace)
    drift = space.has_intercept * sums / size
    with threads_for(3 * rank):
        values, mixes = np.linalg.eigh(normal - size * np.outer(drift, drift))
    values = np.maximum(values, 0)
    validation = None
    if penalty is None:
        kept = values > STEP_ROUNDING * values[-1]
        whitening = mixes[:, kept] / np.sqrt(values[kept])
        vectors, loadings = (sampled - guess - drift) @ whitening, whitening.T @ right
        floor = 0.01 * LEAST_PENALTY * trace
        spectrum = Spectrum(values[kept], vectors, loadings, offsets, size, space.has_intercept, floor)
        how = f"leave-one-out at {len(sample):,} of the rows"
        validation = spectrum.validation(targets, folds, sample, how)
        penalty = validation.penalty
    if penalty < (least := SUM_ROUNDING * trace):
        raise precise.ill_conditioned(f"with {size:,} rows and a regularization below {least:.2g}")
    weights = mixes @ (mixes.T @ right / (values + penalty)[:, None])
    intercepts = offsets - (guess + drift) @ weights
    fitted = space.kernel.gram(space.points, landmarks.anchors).times(landmarks.mix @ weights) + intercepts
    # K is at most the landmarks' matrix plus left_out·I, so the true minimum is at least J·λ/(λ + left_out).
    objective = float(((truth - fitted) ** 2).sum()) + penalty * float(np.vdot(weights, weights))
    gap, share = (
        objective * left_out / (penalty + left_out),
        left_out / trace if left_out > penalty / 2 else 0,
    )
    shrunk = mixes / np.sqrt(values + penalty)

    def leverages(some: Indices) -> Vector:
        features = landmarks.coordinates(space.points[some]) - guess - drift
        return np.asarray(np.square(features @ shrunk).sum(axis=1) + space.has_intercept / size)

    solution = landmark_solution(space, rows, landmarks, weights, intercepts, fitted, gap, share)
    return replace(solution, leverages=leverages), validation


def landmark_solution(
    space: Space,
    rows: Indices,
    landmarks: Landmarks,
    weights: Matrix,
    intercepts: Vector,
    fitted: Matrix,
    gap: float,
    share_left_out: float,
) -> Solution:
    """From the weights of the landmarks' features. The share of the trace is given if it may do harm."""
    coefficients, origin = landmarks.mix @ weights, np.zeros(len(space.shift))
    predict = Expansion(
        space.kernel, space.shift, space.spread, origin, landmarks.anchors, coefficients, intercepts
    )
    warning = (
        f"The fit uses the sections at {len(rows)} landmarks, which leave out {share_left_out:.1e} of the "
        "Gram matrix's trace. It is the best function in their span; more landmarks may give a better one."
    )
    norm_squared, method = float(np.vdot(weights, weights)), f"{len(rows)} landmarks"
    warnings = (warning,) if share_left_out else ()
    return Solution(
        coefficients, intercepts, fitted, norm_squared, gap, predict, method, rows, warnings=warnings
    )


def landmarks_of(
    space: Space, penalty: float, most: int, seed: int, progress: Progress
) -> tuple[Indices, Landmarks]:
    """Pivots among the sample and the outermost rows, which a sample misses and a factor fits worst."""
    sample = sample_rows(space.points, _SAMPLE, seed)
    distances = np.square(space.points - space.points[sample].mean(axis=0)).sum(axis=1)
    outermost = np.argpartition(distances, -min(_OUTLYING, len(space)))[-_OUTLYING:]
    candidates = np.r_[sample, outermost[np.argsort(distances[outermost])]]
    points = space.points[candidates]
    trace = float(space.kernel.diagonal(points).sum())
    target = max(_AIM * trace, _SHARE_OF_PENALTY * min(penalty * len(sample) / len(space), trace))
    factor = low_rank(space.kernel, points, target, most, seed=seed, progress=progress)
    if not len(factor.pivots):
        raise InputError("The kernel is 0 on these data.", "kernel")
    return candidates[factor.pivots], Landmarks.of(space.kernel, points, factor)


def _moments(space: Space, landmarks: Landmarks, means: Matrix, truth: Matrix, progress: Progress) -> Matrix:
    """ZᵀZ for Z = [features − means, 1, targets], in one pass over the rows."""
    gram, rank = space.kernel.gram(space.points, landmarks.anchors), len(landmarks.anchors)
    width = rank + 1 + truth.shape[1]

    def share(run: slice) -> Matrix:
        total, room = np.zeros((width, width)), np.ones((_STRIP, width))
        for start in range(run.start, run.stop, _STRIP):
            rows = slice(start, min(start + _STRIP, run.stop))
            tile, block = gram.tile(rows), room[: rows.stop - start]
            for band in strips(rank, _BAND):  # The feature map is upper triangular.
                np.matmul(tile[:, : band.stop], landmarks.mix[: band.stop, band], out=block[:, band])
            block[:, :rank] -= means
            block[:, rank + 1 :] = truth[rows]
            total += block.T @ block
        return total

    runs = strips(len(space), max(8 * _STRIP, len(space) // 32 + 1))
    first, *rest = in_parallel(share, runs, progress, "Streaming the rows")
    return sum(rest, first)
