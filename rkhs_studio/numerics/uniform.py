"""The best uniform approximation on a finite set of points, as a linear or a second-order cone program.

Its rows are dense, so Clarabel's sparse factors suit only small ones. Others take Mehrotra's
predictor-corrector method with the scaling of Nesterov and Todd, on the normal equations.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Floats, Matrix, Vector
from rkhs_studio.numerics.conic import Cone, solve_conic
from rkhs_studio.numerics.threads import single_blas_thread
from rkhs_studio.tolerances import SIX_DIGITS, STEP_ROUNDING, TINY

#: Up to so many points and functions, numpy's overhead outweighs the work, and Clarabel is quicker.
_FEW_POINTS, _FEW_FUNCTIONS = 500, 23
_MAX_ITERATIONS = 60
#: The share of the way to the cone's boundary that a step goes.
_STRIDE = 0.99


@dataclass(frozen=True, eq=False)
class UniformFit:
    """No allowed combination has an error below `lower`, as the signed `weights` on the points show."""

    combination: Vector
    weights: Vector
    lower: float


def solve_uniform(
    basis: Matrix, values: Vector, tolerance: float, ball: tuple[Matrix, Vector] | None = None
) -> UniformFit:
    """Minimizes max|values − basis·c|, as near to the tolerance as floats allow. A `ball` (M, m) allows only
    those c with ‖M·c + m‖ ≤ 1. Some c must be allowed, and all numbers should be near 1, those of a best
    c too: make nearly dependent columns orthogonal first, or `lower` may be too high.

    Where many c are best, an interior-point method finds a central one, which stays tame between the points.
    A simplex method finds a wild one.
    """
    count, size = basis.shape
    matrix, offset = ball or (np.zeros((0, size)), np.zeros(0))
    curved = np.zeros((1 + len(matrix), size + 1))
    curved[1:, :-1] = -matrix
    program = _Program(basis, curved, np.concatenate([-values, values, [1], offset]))
    if count <= _FEW_POINTS and size <= _FEW_FUNCTIONS:
        x, z = _by_clarabel(program, tolerance)
    else:
        with single_blas_thread(), np.errstate(all="ignore"):
            x, z = _path_end(program, tolerance)
    if not np.isfinite(x).all():
        return UniformFit(np.zeros(size), np.zeros(count), 0.0)
    # The dual solution is feasible only to the solver's tolerance, which could flatter the bound this much.
    doubt = abs(program.transposed(z) + program.cost) @ abs(x)
    lower = max(float(-program.limits @ z - 2 * doubt), 0.0)
    return UniformFit(x[:-1], z[:count] - z[count : 2 * count], lower)


@dataclass(frozen=True, eq=False)
class _Program:
    """Minimizes t over x = (c, t), where limits − rows·x lies in the `cone`.

    The rows give −basis·c − t, then basis·c − t, and then curved·x. Without a ball, that says only 1 ≥ 0.
    """

    basis: Matrix
    curved: Matrix
    limits: Vector

    @cached_property
    def cost(self) -> Vector:
        return np.append(np.zeros(self.basis.shape[1]), 1)

    @cached_property
    def cone(self) -> "_Cone":
        return _Cone(2 * len(self.basis))

    def times(self, x: Floats) -> Floats:
        """rows·x"""
        fitted = self.basis @ x[:-1]
        return np.concatenate([-fitted - x[-1], fitted - x[-1], self.curved @ x])

    def transposed(self, z: Vector) -> Vector:
        """rowsᵀ·z"""
        flat = z[: self.cone.count].reshape(2, -1)
        of_points = np.append((flat[1] - flat[0]) @ self.basis, -flat.sum())
        return np.asarray(of_points + z[self.cone.count :] @ self.curved)

    def normal(self, scaling: "_Scaling") -> Matrix:
        """rowsᵀ·W⁻²·rows, to which the two rows of a point add at once."""
        below, above = np.square(scaling.weights).reshape(2, -1)
        weighted, turned = self.basis * np.sqrt(below + above)[:, None], scaling.turned(self.curved)
        normal, border = turned.T @ turned, (below - above) @ self.basis
        normal[:-1, :-1] += weighted.T @ weighted
        normal[:-1, -1] += border
        normal[-1] += np.append(border, (below + above).sum())
        return np.asarray(normal)


def _by_clarabel(program: _Program, tolerance: float) -> tuple[Vector, Vector]:
    size, count, limits = len(program.cost), program.cone.count, program.limits
    cones: list[Cone] = [("Nonnegative", count)]
    if len(program.curved) > 1:
        cones.append(("SecondOrder", len(program.curved)))
    used = sum(length for _, length in cones)
    rows = program.times(np.eye(size))[:used]
    settings = {"equilibrate_enable": False, "iterative_refinement_enable": tolerance < SIX_DIGITS}
    solution = solve_conic((size, size), program.cost, rows, limits[:used], cones, tolerance, **settings)
    return np.array(solution.x), np.append(solution.z, np.zeros(len(limits) - used))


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

    def __call__(self, vector: Vector) -> Vector:
        return np.concatenate([vector[: self.count] * self.weights, self.turned(vector[self.count :])])

    def turned(self, curved: Floats) -> Floats:
        """The map on the second-order cone alone."""
        along = np.multiply.outer(self.axis, self.axis @ curved)
        return np.asarray(self.factor * (along - _mirrored(curved)))


def _path_end(program: _Program, tolerance: float) -> tuple[Vector, Vector]:
    """The best iterate, since rounding may spoil the last ones."""
    identity = (np.arange(len(program.limits)) <= program.cone.count).astype(float)
    x, slacks, duals = np.zeros(len(program.cost)), 2 * identity, identity / program.cone.count
    best, least = (x, duals), np.inf
    for _ in range(_MAX_ITERATIONS):
        primal, dual = program.times(x) + slacks - program.limits, program.transposed(duals) + program.cost
        fault = np.max([slacks @ duals, abs(primal).max(), abs(dual).max()])
        if fault < least:
            best, least = (x, duals), fault
        if not tolerance < fault < 1e3 * least:
            break
        try:
            changes = _step(program, identity, slacks, duals, primal, dual)
        except np.linalg.LinAlgError:
            break
        x, slacks, duals = (value + change for value, change in zip((x, slacks, duals), changes, strict=True))
    return best


def _step(
    program: _Program, identity: Vector, slacks: Vector, duals: Vector, primal: Vector, dual: Vector
) -> tuple[Vector, Vector, Vector]:
    """The changes of x, the slacks and the duals, from the residuals of the `primal` and the `dual`."""
    from scipy.linalg import cho_factor, cho_solve

    cone = program.cone
    scaling = _Scaling(slacks, duals, cone.count)
    normal, point, shift = program.normal(scaling), scaling(slacks), scaling(primal)
    np.fill_diagonal(normal, normal.diagonal() * (1 + 10 * STEP_ROUNDING) + TINY)  # A column may be 0.
    factor = cho_factor(normal, check_finite=False)

    def direction(aim: Vector, rounds: int) -> tuple[Vector, Vector, float]:
        """Newton's step for x and the scaled duals, refined in each round, and how near it leads out."""
        dx, dz = np.zeros(len(dual)), aim + shift
        for _ in range(rounds):
            correction = cho_solve(factor, -dual - program.transposed(scaling(dz)), check_finite=False)
            dx, dz = dx + correction, dz + scaling(program.times(correction))
        return dx, dz, max(cone.closeness(point, dz), cone.closeness(point, aim - dz))

    _, dz, closeness = direction(-point, 1)
    gap = (1 - 1 / max(closeness, 1)) ** 3 * (point @ point) / (cone.count + 1)
    dx, dz, closeness = direction(
        cone.quotient(gap * identity + cone.product(point + dz, dz), point) - point, 3
    )
    length = _STRIDE / max(closeness, _STRIDE)
    return length * dx, -length * (primal + program.times(dx)), length * scaling(dz)
