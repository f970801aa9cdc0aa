"""The polynomial p of the proof, in powers of the coordinates and with balls as coefficients."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from flint import arb, arb_mat, arb_poly

from rkhs_studio.arrays import Array, Floats, Matrix
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    Node,
    Symbol,
    as_array,
    as_matrix,
    ball_values,
    call,
    number,
    substitute,
    taylor,
)
from rkhs_studio.numerics import affordable_balls, chebyshev_points, lattice, minimax
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import ROUGH, SIX_DIGITS
from rkhs_universality.indices import multi_indices
from rkhs_universality.mesh import Mesh
from rkhs_universality.parametrization import Field, field
from rkhs_universality.program import Problem, best_fit
from rkhs_universality.tensor import Window, interpolating_series, series_values, standard

#: Below this share of the function's size, an error has too few correct digits in floats.
FLOATS_FAIL = 1e-6


def require_balls(node: Node, degree: int, dimension: int) -> None:
    """Where floats fail, the search for the error takes the tree's values in balls."""
    if affordable_balls(node) < (8 * degree + 700 if dimension == 1 else 10_000):
        raise InputError(
            "The function is too costly for the high precision that this degree needs. "
            "Use shorter sums or fewer integrals, or lower the degree.",
            "function",
        )


def taylor_powers(node: Node, origin: Sequence[float], degree: int) -> Array | None:
    """Entry α is the coefficient of (x − origin)^α, or None unless the tree is smooth at the origin.

    In the plane, the k-th coefficient along the direction (1, s) is a polynomial in s, whose coefficients
    are those of total degree k. One direction more than that needs shows if it is no polynomial.
    """
    along = Symbol("t'")
    slopes = range(1, degree + 3) if len(origin) == 2 else [1]
    rows = []
    for slope in slopes:
        line = {
            f"x{i + 1}": call("add", number(start), call("mul", number(slope**i), along))
            for i, start in enumerate(origin)
        }
        if (row := taylor(substitute(node, line), along.name, 0, degree + 1)) is None:
            return None
        rows.append(row)
    if len(origin) == 1:
        return _cleaned(np.array(rows[0], dtype=object))
    by_slope = arb_mat([[slope**j for j in range(degree + 2)] for slope in slopes]).solve(arb_mat(rows))
    if not all(by_slope[j, k].contains(0) for k in range(degree + 1) for j in range(k + 1, degree + 2)):
        return None
    powers = np.full((degree + 1, degree + 1), arb(0), dtype=object)
    for i, j in multi_indices(2, degree):
        powers[i, j] = by_slope[j, i + j]
    return _cleaned(powers)


def _cleaned(powers: Array) -> Array:
    return np.asarray(np.frompyfunc(lambda ball: arb(0) if ball.contains(0) else ball.mid(), 1, 1)(powers))


def minimax_powers(node: Node, mesh: Mesh, origin: Sequence[float], degree: int, progress: Progress) -> Array:
    """The same for the polynomial that is closest to the tree on the mesh's box."""
    window = mesh.region.window
    if not _is_nearly_a_polynomial(field(node), mesh, degree):
        series = _closest_series(field(node), mesh, degree, progress)
    else:
        # Rounding in the high coefficients would swamp the norm. So split the function's Chebyshev series
        # at the degree in high precision, and leave only its small tail to floats.
        require_balls(node, degree, len(window))
        whole = _chebyshev_coefficients(node, window, degree + 24)
        is_head = np.indices(whole.shape).sum(axis=0) <= degree
        tail = np.where(is_head, 0, whole).astype(float)
        noise = 1e3 * max(float(ball.rad()) for ball in whole.ravel())
        series = np.where(is_head, whole, arb(0))[(slice(degree + 1),) * len(window)]
        if abs(tail).max() > noise:
            series = series + _closest_series(partial(series_values, tail, window), mesh, degree, progress)
    changes = [_chebyshev_in_powers(*side, start, degree) for side, start in zip(window, origin, strict=True)]
    return _cleaned(transformed(series + arb(0), changes))


def _is_nearly_a_polynomial(function: Field, mesh: Mesh, degree: int) -> bool:
    """Whether its Chebyshev series, cut off at the degree, is so near on the mesh that floats will fail."""
    window, side = mesh.region.window, degree + 24
    nodes = lattice([chebyshev_points(side, *ends) for ends in window])
    series = interpolating_series(function(nodes).reshape([side] * len(window)), len(window))
    series[np.indices(series.shape).sum(axis=0) > degree] = 0
    values = function(mesh.points)
    return bool(
        abs(values - series_values(series, window, mesh.points)).max() < FLOATS_FAIL * abs(values).max()
    )


def _closest_series(function: Field, mesh: Mesh, degree: int, progress: Progress) -> Array:
    """The Chebyshev coefficients of the best polynomial, in floats."""
    window = mesh.region.window
    if len(window) == 1:
        best = minimax(lambda x: function(x[:, None]), mesh.axes[0], degree, progress)
        return best.polynomial.coefficients
    first, second = np.array(list(multi_indices(2, degree))).T

    def products(points: Matrix, mix: Floats) -> Floats:
        along = np.polynomial.chebyshev.chebvander(standard(points, window), degree)
        return (along[:, 0, first] * along[:, 1, second]) @ mix

    # With the identity for the norm, `to_norm` leads back to the coefficients of the products.
    problem = Problem.of(mesh, function, products, np.eye(len(first)))
    fit = best_fit(problem, tolerance=SIX_DIGITS if degree <= 6 else ROUGH, progress=progress)
    series = np.zeros((degree + 1, degree + 1))
    series[first, second] = problem.to_norm @ fit.combination
    return series


def _chebyshev_coefficients(node: Node, window: Window, count: int) -> Array:
    """Those of the interpolant at the zeros of T_count on each axis."""
    turns = [(arb(j) / (2 * count)).cos_pi() for j in range(4 * count)]
    cosines = np.array(turns, dtype=object)[np.outer(range(count), range(1, 2 * count, 2)) % (4 * count)]
    places = [(arb(low) + high) / 2 + cosines[1] * ((arb(high) - low) / 2) for low, high in window]
    grid = {f"x{i + 1}": axis for i, axis in enumerate(np.meshgrid(*places, indexing="ij", sparse=True))}
    cosines[0] /= 2
    return transformed(ball_values(node, grid), [cosines * (arb(2) / count)] * len(window))


def _chebyshev_in_powers(low: float, high: float, origin: float, degree: int) -> Array:
    """Column k holds T_k of the interval, in powers of x − origin."""
    line = arb_poly([2 * arb(origin) - low - high, 2]) * (1 / (arb(high) - low))
    columns = [arb_poly([1]), line]
    while len(columns) <= degree:
        columns.append(2 * line * columns[-1] - columns[-2])
    return np.array([[columns[k][j] for k in range(degree + 1)] for j in range(degree + 1)], dtype=object)


def transformed(coefficients: Array, matrices: list[Array]) -> Array:
    """The vector or matrix of balls with one matrix applied along each of its axes."""
    product = as_matrix(matrices[0]) * as_matrix(coefficients.reshape(len(coefficients), -1))
    if len(matrices) == 1:
        return as_array(product)[:, 0]
    return as_array(product * as_matrix(matrices[1]).transpose())
