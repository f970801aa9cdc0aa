"""The radial part of an eigenproblem that no rotation changes: one problem on an interval for each degree.

Its kernel kₗ(r, s) is the Funk–Hecke integral over the angle between two points at these radii.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, pairwise

import numpy as np
from flint import arb

from rkhs_mercer.eigen.modes import Modes, float_modes
from rkhs_mercer.eigen.precise import BallGram, precise_modes
from rkhs_mercer.eigen.rotations import ANGLE
from rkhs_mercer.eigen.weight import Weight
from rkhs_mercer.measure import inside
from rkhs_mercer.narrow import seeing_edges
from rkhs_mercer.quadrature import Rule, ball_gauss, gauss, legendre, panel_nodes, tanh_sinh
from rkhs_studio.arrays import Array, Floats, Matrix, Vector
from rkhs_studio.formula import (
    ZERO,
    Node,
    as_array,
    as_balls,
    as_matrix,
    ball_values,
    finite_values,
    midpoints,
    raw_values,
    substitute,
    switches,
    working_precision,
)
from rkhs_studio.numerics import breakpoints, gegenbauer, harmonic_count, sphere_area, strips
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import INSET, NOISE, SUM_ROUNDING

ORDERS = (12, 16, 22, 30, 40, 54, 72, 96, 128, 170)
_MAX_KINKS = 3


@dataclass(frozen=True, eq=False)
class RadialProblem:
    #: In the radii x1 and y1, and the angle.
    kernel: Node
    dimension: int
    #: The density times rᵈ⁻¹.
    weight: Weight
    count: int
    #: The last degree that a polynomial kernel can have.
    last_degree: int | None

    @cached_property
    def edges(self) -> Vector:
        return seeing_edges(self.weight.diagonal, self.weight.edges, ORDERS[:2])

    @cached_property
    def is_rough(self) -> bool:
        """Whether a switch comes to 0 somewhere, as ‖x−y‖ does where the points meet."""
        radii = np.linspace(0, self.edges[-1], 17)[1:]
        at = {"x1": radii[:, None, None], "y1": radii[:, None], ANGLE.name: np.linspace(0, np.pi, 17)}
        values = (raw_values(switch, at) for switch in switches(self.kernel))
        return any(np.nanmin(v) * np.nanmax(v) <= NOISE * np.nanmax(abs(v)) ** 2 for v in values)

    @cached_property
    def kinks(self) -> Vector:
        """The distances above 0 at which a radial kernel has one, as Wendland's has where it ends."""
        from_center, most = substitute(self.kernel, {ANGLE.name: ZERO, "y1": ZERO}), 2 * self.edges[-1]
        return inside(np.array(breakpoints(from_center, 0, most)), INSET * most, most)[:_MAX_KINKS]

    def values_needed(self, order: int) -> int:
        """About how many `in_floats` takes: pairs of radii, times angles."""
        pairs = (order * (len(self.edges) - 1)) ** 2
        if self.is_rough:
            return (pairs + (order + 12) * (4 * order + 20)) * (2 * order + 75)
        return pairs * (2 * order + 6)

    def values(self, r: Floats, s: Floats, angles: Floats) -> Floats:
        at = {"x1": r[..., None], "y1": s[..., None], ANGLE.name: angles}
        values = raw_values(self.kernel, at)
        return values if np.isfinite(values).all() else finite_values(self.kernel, at)


@dataclass(frozen=True, eq=False)
class RadialModes:
    """The radial eigenpairs of each degree."""

    radial: list[Modes]
    #: No eigenvalue of a higher degree exceeds this.
    later: float
    #: The trace that the nodes see.
    trace: float


def _angle_rule(dimension: int, size: int, bits: int) -> tuple[Array, Array]:
    """Angles and weights on the sphere, as balls. A polynomial in cos θ of a degree below size is exact."""
    size = (size + dimension) // 2 + 1
    if dimension % 2:
        shares, weights = ball_gauss(size, bits)
        angles, weights, power = np.array([(2 * share - 1).acos() for share in shares]), 2 * weights, 3
    else:
        angles, weights, power = (np.arange(size) + 0.5) * (arb.pi() / size), arb.pi() / size, 2
    sines = np.array([angle.sin() for angle in angles])
    return angles, sines ** (dimension - power) * weights * sphere_area(dimension - 1)


def in_floats(problem: RadialProblem, order: int, highest: int) -> RadialModes:
    dimension, edges = problem.dimension, problem.edges
    if problem.is_rough:
        shares, weights = tanh_sinh(40 + 2 * order + 4 * highest + dimension)
        angles = np.pi * shares
        weights = np.pi * weights * np.sin(angles) ** (dimension - 2) * float(sphere_area(dimension - 1))
    else:
        with working_precision(128):
            angles, weights = map(midpoints, _angle_rule(dimension, 4 * order + highest, 128))
    zonal = np.array(list(islice(gegenbauer(dimension, np.cos(angles)), highest + 1))).T * weights[:, None]
    radii, masses = panel_nodes(edges, order).ravel(), problem.weight.weights(edges, order).ravel()
    kernels, squares = np.empty((len(radii), len(radii), highest + 1)), np.empty((len(radii), len(radii)))
    for rows in strips(len(radii), 16):
        values = problem.values(radii[rows, None], radii[None], angles)
        kernels[rows], squares[rows] = values @ zonal, values**2 @ weights
    # The later degrees share what these leave of the trace, and of the sum of the squared eigenvalues.
    area = float(sphere_area(dimension))
    counts = np.array([harmonic_count(dimension, degree) for degree in range(highest + 2)], float)
    trace = area * float(masses @ finite_values(problem.weight.diagonal, {"x1": radii}))
    by_trace = abs(trace - masses @ (kernels.diagonal().T @ counts[:-1])) + SUM_ROUNDING * trace
    by_squares = (
        masses @ (abs(area * squares - kernels**2 @ counts[:-1]) + SUM_ROUNDING * area * squares) @ masses
    )
    later = min(by_trace / counts[-1], np.sqrt(by_squares / counts[-1]))
    matrices = _projected(problem, order, radii, angles, zonal) if problem.is_rough else kernels
    # A small degree carries the rounding of the whole kernel.
    scale = float(np.sqrt(area * (masses @ squares @ masses)))
    radial = [_radial(matrices[..., degree], masses, problem.count, scale) for degree in range(highest + 1)]
    return RadialModes(radial, float(later), trace)


def _radial(kernel: Matrix, masses: Vector, count: int, scale: float) -> Modes:
    modes = float_modes(kernel, masses, count)
    rounding = modes.rounding + np.spacing(scale) * 4
    kept = np.count_nonzero(modes.eigenvalues > 4 * rounding)
    return Modes(modes.eigenvalues[:kept], rounding[:kept], modes.values[:, :kept], masses)


def _projected(problem: RadialProblem, order: int, radii: Vector, angles: Vector, zonal: Matrix) -> Floats:
    """Each kₗ at the radii, after its projection onto polynomials.

    The integral runs over s < r, with nodes that crowd towards s = r and θ = 0, where the points meet. It is
    split where the sphere of radius s begins or ceases to cross a kink.
    """
    reach, kinks = problem.edges[-1], problem.kinks
    outer, outer_weights = _split(gauss(order + 12), np.r_[kinks / 2, kinks], reach)
    rows = []
    for r in outer.tolist():
        s, weights = _split(tanh_sinh(4 * order + 20), abs(r - kinks), r)
        if len(kinks):
            kernels = _across_kinks(problem, r, s, len(angles), zonal.shape[1])
        else:
            kernels = problem.values(np.full(1, r), s, angles) @ zonal
        rows.append(legendre(s / reach, order).T * weights @ kernels)
    half = np.tensordot(legendre(outer / reach, order).T * outer_weights / reach**2, np.array(rows), 1)
    basis = legendre(radii / reach, order)
    return np.asarray(np.moveaxis(basis @ np.moveaxis(half + half.swapaxes(0, 1), 2, 0) @ basis.T, 0, 2))


def _split(rule: Rule, cuts: Vector, length: float) -> Rule:
    """The rule on each piece of [0, length]."""
    edges = np.r_[0, inside(cuts, 0, length), length]
    return (edges[:-1, None] + np.outer(np.diff(edges), rule[0])).ravel(), np.kron(np.diff(edges), rule[1])


def _across_kinks(problem: RadialProblem, r: float, s: Vector, size: int, degrees: int) -> Matrix:
    """kₗ(r, s) for the first degrees, with the integral split at the angle of each kink."""
    cosines = (r**2 + s**2 - problem.kinks[:, None] ** 2) / (2 * r * s)
    cuts = [0 * s, *np.arccos(np.clip(cosines, -1, 1)), 0 * s + np.pi]
    kernels = np.zeros((len(s), degrees))
    for piece, (start, stop) in enumerate(pairwise(cuts)):
        shares, weights = gauss(size // 3) if piece else tanh_sinh(size * 2 // 3)
        angles = start[:, None] + np.outer(stop - start, shares)
        values = problem.values(np.full(1, r), s, angles) * np.outer(stop - start, weights)
        if values.any():
            values *= np.sin(angles) ** (problem.dimension - 2)
            polynomials = islice(gegenbauer(problem.dimension, np.cos(angles)), degrees)
            kernels += np.transpose([np.vecdot(values, polynomial) for polynomial in polynomials])
    return np.asarray(kernels * float(sphere_area(problem.dimension - 1)))


def in_balls(problem: RadialProblem, order: int, highest: int, progress: Progress) -> RadialModes:
    dimension, edges = problem.dimension, problem.edges
    masses = problem.weight.weights(edges, order).ravel()
    rows, columns = np.tril_indices(len(masses))
    known: dict[int, tuple[Array, Array]] = {}

    def gram_at(degree: int, bits: int) -> BallGram:
        if bits not in known:
            progress.update(order / ORDERS[-1], f"Eigenvalues at {bits} bits")
            radii = (
                as_balls(edges[:-1, None]) + np.diff(edges)[:, None] * ball_gauss(order, bits)[0]
            ).ravel()
            angles, weights = _angle_rule(dimension, 2 * order + 2 * highest, bits)
            zonal = islice(gegenbauer(dimension, np.array([angle.cos() for angle in angles])), highest + 1)
            at = {"x1": radii[rows, None], "y1": radii[columns, None], ANGLE.name: angles}
            lower = as_matrix(ball_values(problem.kernel, at)) * as_matrix(
                (np.array(list(zonal)) * weights).T
            )
            kernels = np.empty((highest + 1, len(radii), len(radii)), object)
            kernels[:, rows, columns] = kernels[:, columns, rows] = as_array(lower.mid()).T
            known[bits] = radii, kernels
        radii, kernels = known[bits]
        return BallGram(problem.kernel, radii[:, None], (kernels[degree],))

    radial = [
        precise_modes(partial(gram_at, degree), masses, -(-problem.count // size), progress)
        for degree, size in ((degree, harmonic_count(dimension, degree)) for degree in range(highest + 1))
    ]
    bits = max(known)
    with working_precision(bits):
        radii, kernels = known[bits]
        counts = np.array([harmonic_count(dimension, degree) for degree in range(highest + 2)], object)
        trace = (
            ball_values(problem.weight.diagonal, {"x1": radii}) @ as_balls(masses) * sphere_area(dimension)
        )
        rest = trace - counts[:-1] @ kernels.diagonal(0, 1, 2) @ as_balls(masses)
        return RadialModes(radial, float(rest.abs_upper() / counts[-1]), float(trace))
