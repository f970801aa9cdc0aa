"""The best uniform approximation by a basis, with or without a budget for its norm.

On finitely many points this is a linear or a second-order cone program. An exchange adds the peaks of the
error to those points, until the program's value and the largest error over the region agree.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Floats, Matrix, Vector
from rkhs_studio.numerics import solve_uniform
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import AGREEMENT, DISTINCT, ROOT_ROUNDING
from rkhs_universality.mesh import Mesh
from rkhs_universality.parametrization import Field

#: `basis(points, mix)` is the matrix of the functions' values, a row for each point, times `mix`.
Basis = Callable[[Matrix, Floats], Floats]

_MAX_EXCHANGES = 30
_PATIENCE = 4
_SPARE_POINTS = 150
_EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Problem:
    """The functions of the `basis` are orthogonal on the mesh, with mean square 1, and `sampled` has their
    values there. A combination u has the norm ‖to_norm·u‖; that matrix is upper triangular.
    """

    mesh: Mesh
    target: Field
    values: Vector
    basis: Basis
    sampled: Matrix
    to_norm: Matrix

    @classmethod
    def of(cls, mesh: Mesh, target: Field, basis: Basis, to_norm: Matrix) -> "Problem":
        """The problem for any independent functions, which are made orthogonal in their order."""
        raw = basis(mesh.points, np.eye(len(to_norm)))
        change = orthogonalizer(raw)

        def changed(points: Matrix, mix: Floats) -> Floats:
            return basis(points, change @ mix)

        return cls(mesh, target, target(mesh.points), changed, raw @ change, to_norm @ change)

    @cached_property
    def rounding(self) -> float:
        """An error below this is an exact fit, as far as floats can tell."""
        return 32 * _EPSILON * float(abs(self.values).max())

    @cached_property
    def projections(self) -> Matrix:
        """Row k holds the least-squares combination of the first k functions."""
        mean = self.sampled.T / len(self.values)
        projected = mean @ self.values
        projected += mean @ (self.values - self.sampled @ projected)
        return np.tri(len(projected) + 1, len(projected), -1) * projected

    @cached_property
    def projection_errors(self) -> Vector:
        """Their largest errors on the mesh."""
        return np.asarray(abs(self.values - self.projections @ self.sampled.T).max(axis=1))

    @cached_property
    def seeds(self) -> Matrix:
        """Points on which the basis is well conditioned, so that no program is loose between them."""
        from scipy.linalg import qr

        size = self.sampled.shape[1]
        return np.asarray(self.mesh.points[qr(self.sampled.T, mode="r", pivoting=True)[1][:size]])

    def norm(self, combination: Vector) -> float:
        return float(np.hypot.reduce(self.to_norm @ combination, initial=0.0))

    def residual(self, combination: Vector) -> Field:
        return lambda points: self.target(points) - self.basis(points, combination)

    def peaks(self, combination: Vector, zoom: int = 7) -> tuple[Matrix, Vector]:
        on_mesh = self.values - self.sampled @ combination
        return self.mesh.peaks(self.residual(combination), on_mesh, 2 * len(combination) + 30, zoom)


@dataclass(frozen=True, eq=False)
class Fit:
    """`error` is the largest over the region. No allowed combination has an error below `lower`: the signed
    `weights` on the `points`, whose sizes add up to 1, show it.
    """

    combination: Vector
    error: float
    norm: float
    lower: float
    points: Matrix
    weights: Vector


def orthogonalizer(columns: Matrix) -> Matrix:
    """The upper triangular T for which the columns of columns·T are orthogonal, with mean square 1."""
    upper = np.asarray(np.linalg.qr(columns / np.sqrt(len(columns)), mode="r"))
    # A column that rounding has made dependent is magnified no further than rounding can be.
    least = _EPSILON * abs(upper).max(axis=0, initial=0) + np.finfo(float).tiny
    np.fill_diagonal(upper, np.where(abs(upper.diagonal()) < least, least, upper.diagonal()))
    return np.triu(np.linalg.inv(upper))


def best_fit(
    problem: Problem, budget: float | None = None, tolerance: float = AGREEMENT, progress: Progress = SILENT
) -> Fit:
    """The combination with the least error, to a relative `tolerance`, among those within the budget."""
    start = _starting_point(problem, budget)
    zoom = 7 if tolerance < DISTINCT else 1
    places, heights = problem.peaks(start, zoom)
    best, error = start, float(abs(heights).max(initial=0))
    points, weights, lower = places[:0], heights[:0], 0.0
    if budget == 0 or not len(start):
        highest = np.argsort(-abs(heights))[:1]
        points, weights, lower = places[highest], np.sign(heights[highest]), error
    working, scale, stalled = np.vstack([problem.seeds, places]) if len(start) else places, error, 0
    for step in range(_MAX_EXCHANGES):
        if error - lower <= tolerance * error + problem.rounding or stalled == _PATIENCE:
            break
        progress.update(step / _MAX_EXCHANGES, "Best approximation")
        coefficients, duals, level = _solved(problem, working, start, scale, budget, tolerance)
        places, heights = problem.peaks(coefficients, zoom)
        gap, has_risen = error - lower, level > 1.01 * lower
        if abs(heights).max() < error:
            best, error = coefficients, float(abs(heights).max())
        if level >= lower * (1 - tolerance):
            points, weights, lower = working, duals, level
        stalled = stalled + 1 if error - lower > 0.9 * gap and gap < 1e-2 * error else 0
        if has_risen and len(working) > 4 * len(start) + _SPARE_POINTS:
            # A program's cost grows with its points, and those of the least weight hardly hold it.
            # Once the bound stops rising they stay, or the exchange could go round in circles.
            heaviest = np.argsort(-abs(duals))[: 2 * len(start) + _SPARE_POINTS]
            working = np.vstack([problem.seeds, working[heaviest]])
        working, scale = np.vstack([working, places[abs(heights) > level]]), error
    best, error = _simplest_as_good(problem, best, error, tolerance, zoom)
    if zoom < 7:
        error = float(abs(problem.peaks(best, 3)[1]).max(initial=0))
    is_used = abs(weights) > ROOT_ROUNDING * abs(weights).max(initial=0)
    return Fit(best, error, problem.norm(best), min(lower, error), points[is_used], weights[is_used])


def _simplest_as_good(
    problem: Problem, best: Vector, error: float, tolerance: float, zoom: int
) -> tuple[Vector, float]:
    """Where the first few functions, or none, do as well as all, the solver's choice has a needless norm."""
    allowed = error * (1 + min(tolerance, ROOT_ROUNDING))
    for row in problem.projections[:-1][problem.projection_errors[:-1] <= allowed][:1]:
        row_error = float(abs(problem.peaks(row, zoom)[1]).max(initial=0))
        if row_error <= allowed and problem.norm(row) < problem.norm(best):
            return row, row_error
    return best, error


def _starting_point(problem: Problem, budget: float | None) -> Vector:
    """The longest least-squares combination within the budget, or the shortest that is an exact fit.

    Functions beyond an exact fit would follow the rounding of the target, at an enormous cost in norm.
    """
    rows = problem.projections
    allowed = np.flatnonzero([budget is None or problem.norm(row) <= budget for row in rows])
    is_exact = problem.projection_errors[allowed] <= problem.rounding
    return np.asarray(rows[allowed[is_exact.argmax() if is_exact.any() else -1]])


def _solved(
    problem: Problem, points: Matrix, start: Vector, scale: float, budget: float | None, tolerance: float
) -> tuple[Vector, Vector, float]:
    """The best combination on the points, the dual weights, and the lower bound that those give.

    The unknown is the change from `start`, in units in which every number of the program is near 1.
    """
    basis = problem.basis(points, np.eye(len(start)))
    left = (problem.target(points) - basis @ start) / scale
    units, ball = np.full(len(start), scale), None
    if budget is not None:
        units = np.minimum(units, budget / abs(problem.to_norm).max(axis=0))
        ball = problem.to_norm * (units / budget), problem.to_norm @ start / budget
    change = solve_uniform(basis * (units / scale), left, tolerance / 100, ball)
    coefficients = start + units * change.combination
    if budget is not None and (norm := problem.norm(coefficients)) > budget:
        spent = problem.norm(start)
        coefficients = start + (coefficients - start) * (budget - spent) / (norm - spent)
    return coefficients, change.weights, scale * change.lower
