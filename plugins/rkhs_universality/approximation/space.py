"""The span of a kernel's sections, in a basis that floats can work with.

Sections at nearby centers are nearly dependent. Cholesky's method turns them into functions that are
orthonormal in the RKHS, and those are made orthogonal on the domain. Where that cancels too many digits it
is done in ball arithmetic, and floats see only the finished functions.
"""

from dataclasses import dataclass, replace

import numpy as np
from flint import arb, arb_mat

from rkhs_studio.arrays import Array, Floats, Matrix
from rkhs_studio.formula import (
    FiniteSet,
    Node,
    as_balls,
    as_floats,
    as_matrix,
    ball_gram,
    point_balls,
    working_precision,
)
from rkhs_studio.numerics import affordable_balls, chebyshev_points, lattice
from rkhs_studio.progress import Progress
from rkhs_universality.cholesky import (
    Factor,
    ball_entries,
    factored,
    is_factorable,
    precisely_factored,
    without_value,
)
from rkhs_universality.parametrization import Parametrization, kernel_matrix
from rkhs_universality.program import Basis, orthogonalizer
from rkhs_universality.tensor import interpolating_series, series_tail, series_values

#: Shares of the first pivot: floats are good down to the first, usable to the second, and can hold the third.
_GOOD, _USABLE, _SMALLEST = 1e-7, 1e-12, 1e-280
#: For each dimension, the sizes of the Chebyshev grids to try, and the accuracy that is asked of them.
_GRIDS = {1: ((65, 129, 257, 513), 1e-13), 2: ((25, 37, 55), 1e-10), 3: ((15, 21), 1e-8)}
_KEPT_BITS = 160
_MAX_BALLS = 1_200_000
_MAX_UNINTERPOLATED = 48


@dataclass(frozen=True, eq=False)
class Space:
    """For a combination u of the `basis`, w = to_norm·u has its norm, and upper⁻¹·w holds the coefficients
    of the sections at the `centers`. `left_out` counts independent sections that could not be resolved.
    """

    centers: Matrix
    basis: Basis
    to_norm: Matrix
    factor: Factor
    left_out: int = 0

    def coefficients(self, orthonormal: Floats) -> Floats:
        if not self.factor.rank:
            return orthonormal
        with working_precision(self.factor.bits):
            column = as_matrix(as_balls(orthonormal[:, None]))
            return as_floats(as_matrix(self.factor.upper).solve(column, algorithm="approx"))[:, 0]


def span_of(
    kernel: Node, region: Parametrization, centers: FiniteSet, most: int, progress: Progress
) -> Space:
    """The span of the sections at the centers, which is known to have a dimension of at most `most`."""
    gram = kernel_matrix(kernel, centers.points, centers.points)
    rough = factored(lambda rows, columns: gram[rows, columns], len(gram))
    good = rough.leading(_GOOD if region.dimension == 1 else _GOOD / 100)
    if good.rank >= most:
        return _in_floats(kernel, centers, good)
    usable = rough.leading(_USABLE)
    if not is_factorable(kernel, len(centers.exact)):
        return _in_floats(kernel, centers, usable, max(most - usable.rank, 0))
    whole = precisely_factored(kernel, centers, most, progress, _SMALLEST)
    wanted = whole.rank if whole.is_complete else most
    if wanted <= good.rank:
        return _in_floats(kernel, centers, good)
    if whole.rank <= good.rank:  # The balls of an integral may have no more digits than floats.
        return _in_floats(kernel, centers, usable, max(wanted - usable.rank, 0))
    precise = _Precise(kernel, centers, whole, progress)
    with working_precision(precise.factor.bits):
        if isinstance(region.shape, FiniteSet):
            basis = precise.tabulated(region.shape)
        else:
            basis = precise.interpolated(region)
        is_few = region.dimension == 1 and usable.rank < whole.rank <= _MAX_UNINTERPOLATED
        if basis is None and is_few and 10_000 * whole.rank <= affordable_balls(kernel):
            basis = precise.direct(region)
        if basis is None:
            return _in_floats(kernel, centers, usable, max(wanted - usable.rank, 0))
        factor = precise.factor
        to_norm = np.triu(as_floats(as_matrix(factor.upper) * precise.change))
    return Space(centers.points[factor.pivots], basis, to_norm, factor, wanted - factor.rank)


def _in_floats(kernel: Node, centers: FiniteSet, factor: Factor, left_out: int = 0) -> Space:
    points = centers.points[factor.pivots]
    change = np.linalg.inv(factor.upper)

    def basis(places: Matrix, mix: Floats) -> Floats:
        return kernel_matrix(kernel, places, points) @ (change @ mix)

    return Space(points, basis, np.eye(factor.rank), factor, left_out)


class _Precise:
    """The functions k(x, centers)·change, in ball arithmetic at the precision of the factor."""

    def __init__(self, kernel: Node, centers: FiniteSet, factor: Factor, progress: Progress) -> None:
        # The bits that the last pivot has to spare were not needed.
        spare = min(factor.rows[-1, factor.pivots[-1]].rel_accuracy_bits(), factor.bits) - _KEPT_BITS
        factor = replace(factor, bits=factor.bits - max(spare, 0))
        self.kernel, self.factor, self.progress = kernel, factor, progress
        self.exact = [centers.exact[i] for i in factor.pivots]
        with working_precision(factor.bits):
            self.centers = point_balls(self.exact)
            scales = as_matrix(np.diag(1 / factor.upper.diagonal()))
            self.change = as_matrix(factor.upper).solve(scales, algorithm="approx").mid()

    def can_afford(self, points: int) -> bool:
        return points * self.factor.rank <= min(_MAX_BALLS, affordable_balls(self.kernel))

    def sections(self, points: Array) -> arb_mat:
        """At its own center, a section may have only a limit."""
        values = ball_gram(self.kernel, points, self.centers)
        for i, j in without_value(values):
            if all(map(arb.overlaps, points[i], self.centers[j])):
                values[i, j] = ball_entries(self.kernel, FiniteSet((self.exact[j],)))([0], [0])[0]
        return as_matrix(values)

    def orthogonalized(self, points: Array) -> Matrix:
        """Makes the functions orthogonal on the points, and gives their values there.

        A step in floats gains about fifteen digits of conditioning, so it is repeated until none are needed.
        """
        precise = self.sections(points) * self.change
        for step in range(20):
            self.progress.update(step / 20, "Building a stable basis")
            values = as_floats(precise)
            change = orthogonalizer(values)
            if np.linalg.cond(change) < 4:
                break
            mix = as_matrix(as_balls(change))
            self.change, precise = (self.change * mix).mid(), (precise * mix).mid()
        return values

    def tabulated(self, points: FiniteSet) -> Basis | None:
        if not self.can_afford(len(points.exact)):
            return None
        values = self.orthogonalized(point_balls(points.exact))
        rows = {point.tobytes(): row for row, point in enumerate(points.points)}
        return lambda places, mix: values[[rows[place.tobytes()] for place in places]] @ mix

    def interpolated(self, region: Parametrization) -> Basis | None:
        """The functions as Chebyshev series, if they are smooth enough for that."""
        (sides, accuracy), dimension, rank = _GRIDS[region.dimension], region.dimension, self.factor.rank
        tail = np.inf
        for side in sides:
            if side**dimension < 1.5 * rank:
                continue
            if not self.can_afford(side**dimension):
                break
            # The nodes are exact, since the functions can be steep enough to magnify their rounding.
            cosines = np.array([-(arb(j) / (side - 1)).cos_pi() for j in range(side)], dtype=object)
            axes = [(arb(low) + high) / 2 + cosines * ((arb(high) - low) / 2) for low, high in region.window]
            values = self.orthogonalized(lattice(axes))
            series = interpolating_series(values.reshape(*[side] * dimension, rank), dimension)
            before, tail = tail, series_tail(series, dimension)
            if tail < accuracy:
                return lambda places, mix: series_values(series @ mix, region.window, places)
            if dimension > 1 and tail > before / 30:
                break
        return None

    def direct(self, region: Parametrization) -> Basis:
        self.orthogonalized(as_balls(chebyshev_points(16 * self.factor.rank, *region.window[0])[:, None]))

        def basis(places: Matrix, mix: Floats) -> Floats:
            with working_precision(self.factor.bits):
                mixed = self.change * as_matrix(as_balls(mix.reshape(len(mix), -1)))
                return as_floats(self.sections(as_balls(places)) * mixed).reshape(len(places), *mix.shape[1:])

        return basis
