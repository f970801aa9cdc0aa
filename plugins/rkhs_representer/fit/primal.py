"""Any loss on very many rows: Newton's method among the functions that a few landmarks' sections span."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rkhs_representer.fit.convex import balanced, best_offset, stopped_short
from rkhs_representer.fit.cost import require_affordable_landmarks
from rkhs_representer.fit.landmarks import landmark_solution, landmarks_of
from rkhs_representer.fit.newton import Objective, Point, stages
from rkhs_representer.losses import Loss
from rkhs_representer.solvers.threads import product, transposed_product
from rkhs_representer.space import Solution, Space
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics import in_parallel, require_memory, single_blas_thread, strips
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import DISTINCT, NOISE, ROUGH, SIX_DIGITS

_STRIP = 4096


@dataclass(frozen=True)
class _Primal(Objective):
    """Minimize Σ loss(y, Zw + b) + penalty·‖w‖², where Z has the `features`."""

    features: Matrix

    def _point(self, weights: Vector, offset: float) -> Point:
        return Point(weights, 2 * self.penalty * weights, product(self.features, weights) + offset, offset)

    def _sums(self, duals: Vector) -> Vector:
        return transposed_product(self.features, duals)

    @cached_property
    def strength(self) -> float:
        return self.penalty / (float(np.square(self.features[:100]).sum(axis=1).mean()) or 1.0)

    @property
    def points(self) -> Matrix:
        return self.features[:, :3]

    def among(self, rows: Indices) -> Self:
        penalty = self.penalty * len(rows) / len(self.y)
        return replace(self, y=self.y[rows], penalty=penalty, features=self.features[rows])

    def lifted(self, point: Point | None, rows: Indices) -> Point:
        if point:
            return self._point(point.weights, point.offset)
        offset = best_offset(self.loss, self.y, np.zeros(len(self.y))) if self.has_intercept else 0.0
        return self._point(np.zeros(self.features.shape[1]), offset)

    def _moments(self, weights: Vector) -> Matrix:
        """Σ weight·zzᵀ over the rows with a positive weight, where z is the features and a 1."""
        rows, rank = np.flatnonzero(weights > 0), self.features.shape[1]

        def share(strip: slice) -> Matrix:
            roots = np.sqrt(weights[rows[strip], None])
            block = np.empty((len(roots), rank + 1))
            np.multiply(self.features[rows[strip]], roots, out=block[:, :rank])
            block[:, rank:] = roots
            return block.T @ block

        return np.asarray(sum(in_parallel(share, strips(len(rows), max(_STRIP // 2, len(rows) // 64)))))

    @cached_property
    def _known(self) -> list[tuple[Vector, Matrix]]:
        """The last weights whose moments were summed in full, with those."""
        return []

    def _hessian(self, curvatures: Vector) -> Matrix:
        """Where few rows have changed their curvature, only those are summed."""
        weights = curvatures / (most := float(curvatures.max()))
        for earlier, moments in self._known:
            if 3 * np.count_nonzero(change := weights - earlier) < np.count_nonzero(weights):
                return most * (moments + self._moments(change) - self._moments(-change))
        self._known[:] = [(weights, self._moments(weights))]
        return most * self._known[0][1]

    def aim(self, point: Point, duals: Vector, curvatures: Vector) -> Point:
        rank, hessian = len(point.weights), self._hessian(curvatures)
        size = rank + self.has_intercept
        hessian[np.diag_indices(rank)] += 2 * self.penalty
        hessian[np.diag_indices(size)] *= 1 + NOISE
        descent, way = np.r_[self._sums(duals) - point.pull, duals.sum()], np.zeros(rank + 1)
        way[:size] = np.linalg.solve(hessian[:size, :size], descent[:size])
        return self._point(point.weights + way[:rank], point.offset + way[rank])

    def solve(self, progress: Progress) -> tuple[Point, Vector, float]:
        """The function, feasible duals, and the duality gap within the span."""
        enough = DISTINCT if self.loss.is_piecewise_linear else SIX_DIGITS
        best = self._judged(self.lifted(None, np.arange(0)), np.zeros(len(self.y)))
        for stage in stages(self, progress) if best[2] else ():
            best = min(best, self._judged(stage.point, stage.duals), key=lambda answer: answer[2])
            if best[2] <= enough * self.loss.values(self.y, best[0].fitted).sum():
                break
        return best

    def _judged(self, point: Point, duals: Vector) -> tuple[Point, Vector, float]:
        duals = balanced(self.loss, self.y, duals, self.has_intercept)
        defect = self._sums(duals) / (2 * self.penalty) - point.weights
        return (
            point,
            duals,
            self.loss.gap(self.y, point.fitted, duals) + self.penalty * float(defect @ defect),
        )


def solve_primal(
    space: Space, truth: Matrix, loss: Loss, penalty: float, most: int, seed: int, progress: Progress
) -> Solution:
    rows, landmarks = landmarks_of(space, penalty, most, seed, progress)
    require_affordable_landmarks(loss, len(space), len(rows), truth.shape[1])
    require_memory(11 * len(space) * len(rows), f"Fitting {len(space):,} rows on {len(rows)} landmarks")
    features = space.kernel.gram(space.points, landmarks.anchors).times(landmarks.mix, progress)
    trace = float(space.kernel.diagonal(space.points).sum())
    with single_blas_thread():
        left_out = max(trace - float(np.vdot(features, features)), 0)
        answers = [_Primal(y, loss, penalty, space.has_intercept, features).solve(progress) for y in truth.T]
    weights = np.column_stack([point.weights for point, _, _ in answers])
    fitted = np.column_stack([point.fitted for point, _, _ in answers])
    objective = float(loss.values(truth, fitted).sum()) + penalty * float(np.vdot(weights, weights))
    # Among all functions, the duals lose aᵀ(K − ZZᵀ)a/4λ more, and that matrix's norm is at most its trace.
    gap = sum(gap + left_out * float(duals @ duals) / (4 * penalty) for _, duals, gap in answers)
    is_rough = left_out > penalty / 2
    solution = landmark_solution(
        space,
        rows,
        landmarks,
        weights,
        np.array([point.offset for point, _, _ in answers]),
        fitted,
        min(gap, objective),
        left_out / trace if is_rough else 0,
    )
    short = sum(gap for _, _, gap in answers)
    if not objective or short <= ROUGH * objective + NOISE * len(space) * abs(truth).max():
        return solution
    return replace(solution, warnings=(*solution.warnings, stopped_short(min(short, objective), objective)))
