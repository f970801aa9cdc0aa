"""The eigenproblem on a finite set: that of its Gram matrix, weighted by the density."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.eigen.modes import Cubature, Modes, Spectrum, float_modes
from rkhs_mercer.eigen.precise import BallGram, precise_modes
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import FiniteSet, Node, coordinates, finite_values, point_balls
from rkhs_studio.kernels import Gram
from rkhs_studio.progress import Progress
from rkhs_studio.words import counted


def density_at(density: Node, points: Matrix) -> Vector:
    with blame("density"):
        values = finite_values(density, coordinates("x", points))
    if values.min() < 0:
        place = ", ".join(f"{value:.6g}" for value in points[values.argmin()])
        raise InputError(f"A density cannot be negative, as it is at x = ({place}).", "density")
    if not values.any():
        raise InputError("The density is 0 on the whole domain.", "density")
    return values


def finite_spectra(
    kernel: Node, density: Node, domain: FiniteSet, count: int, progress: Progress
) -> Iterator[Spectrum]:
    points = domain.points
    weights = density_at(density, points)
    with blame("kernel"):
        gram = Gram(kernel, points).dense()
    rows = {point: row for row, point in enumerate(map(tuple, points.tolist()))}
    if len(rows) < len(points):
        raise InputError("Two of these points are too close for floats to tell apart.", "domain")

    def spectrum(modes: Modes) -> Spectrum:
        def functions(at: Matrix) -> Matrix:
            return modes.values[[rows[tuple(point)] for point in at.tolist()]]

        trace, window = float(gram.diagonal() @ weights), tuple(domain.window())
        method, rules = f"the Gram matrix of {counted(len(points), 'point')}", [Cubature(points, weights)] * 2
        solved = modes.spectrum(modes.rounding, functions, lambda _: rules, trace, method, window)
        return replace(solved, is_complete=solved.is_complete or len(solved) == np.count_nonzero(weights))

    count = min(count, int(np.count_nonzero(weights)))
    is_whole = (points % 1 == 0).all(axis=0)
    spread = np.ptp(points, axis=0)
    offset = np.where(is_whole | (spread == 0), 0, abs(points).min(axis=0) / np.where(spread > 0, spread, 1))
    modes = float_modes(gram, weights, count, float(np.spacing(offset.max())))
    yield spectrum(modes)
    if modes.is_limited_by_rounding(np.zeros(len(modes.rounding)), count) and allows_balls(
        kernel, len(points) * count
    ):
        yield spectrum(
            precise_modes(lambda _: BallGram(kernel, point_balls(domain.exact)), weights, count, progress)
        )
