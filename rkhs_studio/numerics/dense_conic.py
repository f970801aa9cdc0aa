"""Conic programs with dense rows, on which Clarabel's sparse factors take up to twenty times as long.

This is Mehrotra's predictor-corrector method with the scaling of Nesterov and Todd, on the normal equations.
"""

from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Floats, Matrix, Vector
from rkhs_studio.numerics.conic import Cone, solve_conic
from rkhs_studio.numerics.threads import single_blas_thread
from rkhs_studio.tolerances import SIX_DIGITS, STEP_ROUNDING

#: Up to so many unknowns, numpy's overhead outweighs the work, and Clarabel is quicker.
_MOST_FOR_CLARABEL = 24
_MAX_ITERATIONS = 60
#: The share of the way to the cone's boundary that a step goes.
_STRIDE = 0.99


def solve_dense(
    cost: Vector, rows: Matrix, limits: Vector, count: int, tolerance: float
) -> tuple[Vector, Vector]:
    """Minimizes cost·x, where the first `count` entries of limits − rows·x are nonnegative, and any others
    lie in a second-order cone. Returns x and the dual solution, as near to the tolerance as floats allow.

    The program must have a solution, and its numbers should be near 1.
    """
    if len(cost) <= _MOST_FOR_CLARABEL:
        cones: list[Cone] = [("Nonnegative", count)]
        if count < len(limits):
            cones.append(("SecondOrder", len(limits) - count))
        settings = {"equilibrate_enable": False, "iterative_refinement_enable": tolerance < SIX_DIGITS}
        solution = solve_conic((len(cost),) * 2, cost, rows, limits, cones, tolerance, **settings)
        return np.array(solution.x), np.array(solution.z)
    # A cone that holds nothing but 1 ≥ 0 stands in for a missing one.
    spare = int(count == len(limits))
    padded = np.pad(rows, ((0, spare), (0, 0))), np.append(limits, np.ones(spare))
    with single_blas_thread(), np.errstate(all="ignore"):
        x, duals = _path_end(cost, *padded, _Cone(count), tolerance)
    return x, duals[: len(limits)]


def _mirrored(vector: Floats) -> Floats:
    """J·vector, for J = diag(1, −1, …, −1)."""
    return np.concatenate([vector[:1], -vector[1:]])


def _lorentz_norm(vector: Vector) -> float:
    radius = np.linalg.norm(vector[1:])
    return float(np.sqrt((vector[0] - radius) * (vector[0] + radius)))


@dataclass(frozen=True)
class _Cone:
    """An orthant of `count` dimensions times a second-order cone, with its Jordan algebra."""

    count: int

    def product(self, u: Vector, v: Vector) -> Vector:
        n = self.count
        return np.concatenate([u[:n] * v[:n], [u[n:] @ v[n:]], u[n] * v[n + 1 :] + v[n] * u[n + 1 :]])

    def quotient(self, u: Vector, v: Vector) -> Vector:
        """That whose product with v is u."""
        n = self.count
        head = _mirrored(v[n:]) @ u[n:] / np.square(_lorentz_norm(v[n:]))
        return np.concatenate([u[:n] / v[:n], [head], (u[n + 1 :] - head * v[n + 1 :]) / v[n]])

    def closeness(self, point: Vector, step: Vector) -> float:
        """One over the multiple of the step that leads to the boundary, or 0 if none does."""
        n = self.count
        unit, way = np.array([point[n:], step[n:]]) / _lorentz_norm(point[n:])
        along = _mirrored(unit) @ way
        across = np.linalg.norm(way[1:] - (along + way[0]) / (unit[0] + 1) * unit[1:])
        return float(np.max([0, -(step[:n] / point[:n]).min(), across - along]))


class _Scaling:
    """The symmetric map W⁻¹ for which W⁻¹·slacks = W·duals."""

    def __init__(self, slacks: Vector, duals: Vector, count: int) -> None:
        self.count, self.weights = count, np.sqrt(duals[:count] / slacks[:count])
        norms = np.array([_lorentz_norm(slacks[count:]), _lorentz_norm(duals[count:])])
        slack, dual = slacks[count:] / norms[0], duals[count:] / norms[1]
        axis = (_mirrored(slack) + dual) / np.sqrt(2 + 2 * slack @ dual)
        axis[0] += 1
        self.axis, self.factor = axis / np.sqrt(axis[0]), np.sqrt(norms[1] / norms[0])

    def __call__(self, columns: Floats) -> Floats:
        flat, curved = columns[: self.count], columns[self.count :]
        turned = np.multiply.outer(self.axis, self.axis @ curved) - _mirrored(curved)
        return np.concatenate([(flat.T * self.weights).T, self.factor * turned])


def _path_end(
    cost: Vector, rows: Matrix, limits: Vector, cone: _Cone, tolerance: float
) -> tuple[Vector, Vector]:
    """The best iterate, since rounding may spoil the last ones."""
    identity = (np.arange(len(limits)) <= cone.count).astype(float)
    x, slacks, duals = np.zeros(len(cost)), 2 * identity, identity / cone.count
    best, least = (x, duals), np.inf
    for _ in range(_MAX_ITERATIONS):
        primal, dual = rows @ x + slacks - limits, rows.T @ duals + cost
        fault = np.max([slacks @ duals, abs(primal).max(), abs(dual).max()])
        if fault < least:
            best, least = (x, duals), fault
        if not tolerance < fault < 1e3 * least:
            break
        try:
            changes = _step(rows, cone, identity, slacks, duals, primal, dual)
        except np.linalg.LinAlgError:
            break
        x, slacks, duals = (value + change for value, change in zip((x, slacks, duals), changes, strict=True))
    return best


def _step(
    rows: Matrix, cone: _Cone, identity: Vector, slacks: Vector, duals: Vector, primal: Vector, dual: Vector
) -> tuple[Vector, Vector, Vector]:
    """The changes of x, the slacks and the duals, from the residuals of the `primal` and the `dual`."""
    from scipy.linalg import cho_factor, cho_solve

    scaling = _Scaling(slacks, duals, cone.count)
    scaled, point, shift = scaling(rows), scaling(slacks), scaling(primal)
    normal = scaled.T @ scaled
    normal[np.diag_indices_from(normal)] *= 1 + 10 * STEP_ROUNDING
    factor = cho_factor(normal, check_finite=False)

    def direction(aim: Vector, rounds: int) -> tuple[Vector, Vector, float]:
        """Newton's step for x and the scaled duals, refined in each round, and how near it leads out."""
        dx, dz = np.zeros(len(dual)), aim + shift
        for _ in range(rounds):
            correction = cho_solve(factor, -dual - scaled.T @ dz, check_finite=False)
            dx, dz = dx + correction, dz + scaled @ correction
        return dx, dz, max(cone.closeness(point, dz), cone.closeness(point, aim - dz))

    _, dz, closeness = direction(-point, 1)
    gap = (1 - 1 / max(closeness, 1)) ** 3 * (point @ point) / (cone.count + 1)
    dx, dz, closeness = direction(
        cone.quotient(gap * identity + cone.product(point + dz, dz), point) - point, 3
    )
    length = _STRIDE / max(closeness, _STRIDE)
    return length * dx, -length * (primal + rows @ dx), length * scaling(dz)
