"""Points that resolve a function on a region, and the search for its peaks between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.calculus import require_continuous
from rkhs_studio.errors import blame
from rkhs_studio.formula import FiniteSet, Node, Number, require_affordable, simplest, substitute
from rkhs_studio.numerics import box_peaks, chebyshev_points, lattice, peaks, resolving_grid
from rkhs_studio.tolerances import UNIT_ROUNDING
from rkhs_universality.parametrization import Field, Parametrization, field

_SIDE = {2: 49, 3: 17}
_MOST_ADDED = {2: 48, 3: 10}
_LINE_SHARES = (0.0, 0.381, 0.5, 1.0)


@dataclass(frozen=True, eq=False)
class Mesh:
    """A grid on each axis of a box. A finite region has no axes: its mesh is all of its points."""

    region: Parametrization
    axes: list[Vector]

    @cached_property
    def points(self) -> Matrix:
        shape = self.region.shape
        return shape.points if isinstance(shape, FiniteSet) else lattice(self.axes)

    def refined(self, more: list[Vector]) -> "Mesh":
        """The mesh with more places on each axis."""
        return Mesh(self.region, [_distinct(np.r_[a, b]) for a, b in zip(self.axes, more, strict=False)])

    def peaks(
        self, function: Field, values: Vector | None = None, most: int = 30, zoom: int = 7
    ) -> tuple[Matrix, Vector]:
        """Places and values of the highest local maxima of |function|. `zoom` 0 keeps to the mesh."""
        if len(self.axes) == 1:
            places, heights = peaks(lambda x: function(x[:, None]), self.axes[0], values, most, zoom)
            return places[:, None], heights
        known = function(self.points) if values is None else values
        if not self.axes:
            highest = np.argsort(-abs(known))[:most]
            return self.points[highest], known[highest]

        def remembered(points: Matrix) -> Vector:
            is_mesh = points.shape == self.points.shape and np.array_equal(points, self.points)
            return known if is_mesh else function(points)

        return box_peaks(remembered, self.axes, most, 3 * zoom)

    def largest(self, function: Field, values: Vector | None = None, most: int = 30) -> float:
        """max |function| over the region."""
        return float(abs(self.peaks(function, values, most)[1]).max(initial=0))


def _distinct(places: Vector) -> Vector:
    """Sorted, and without neighbors that differ by rounding: a peak could not be bracketed between them."""
    places = np.unique(places)
    return np.asarray(places[np.diff(places, append=np.inf) > 4 * UNIT_ROUNDING * abs(places).max()])


def lines(node: Node, region: Parametrization) -> list[tuple[int, Node]]:
    """The tree along a few lines parallel to each axis, with the number of that axis."""
    restrictions: list[tuple[int, Node]] = []
    for axis in range(0 if region.is_finite else region.dimension):
        for share in _LINE_SHARES:
            others = {
                f"x{i + 1}": Number(simplest(low + share * (high - low)))
                for i, (low, high) in enumerate(region.window)
                if i != axis
            }
            restrictions.append((axis, substitute(node, others)))
    return list(dict.fromkeys(restrictions))


@cached(32)
def target_mesh(target: Node, region: Parametrization) -> tuple[Mesh, Vector]:
    """A mesh that holds the kinks and spikes of a continuous target, and the target's values on it."""
    with blame("function"):
        require_affordable(target, region.window, _values_needed(region))
        wanted: list[list[Vector]] = [[] for _ in region.window]
        for axis, line in lines(target, region):
            low, high = region.window[axis]
            name = f"x{axis + 1}"
            require_continuous(line, low, high, "No continuous function can come close to it there.", name)
            wanted[axis].append(resolving_grid(line, low, high, name)[0])
        if region.is_finite or region.dimension == 1:
            mesh = Mesh(region, wanted[0])
        else:
            mesh = Mesh(region, [_side(grids, region.dimension) for grids in wanted])
        require_affordable(target, region.window, _values_needed(region, len(mesh.points)))
        return mesh, field(target)(mesh.points)


def _values_needed(region: Parametrization, points: int = 0) -> int:
    """About how many values of a target the searches on a mesh take, by default on the coarsest."""
    if isinstance(region.shape, FiniteSet):
        return 3 * len(region.shape.exact)
    return 25 * (points or _SIDE.get(region.dimension, 513) ** region.dimension)


def _side(grids: list[Vector], dimension: int) -> Vector:
    """An axis of a box: Chebyshev points, and a share of the places where some line needed more."""
    low, high = grids[0][[0, -1]]
    extra = np.setdiff1d(np.concatenate(grids), np.linspace(low, high, 513))
    step = 1 + len(extra) // _MOST_ADDED[dimension]
    return _distinct(np.r_[chebyshev_points(_SIDE[dimension], low, high), extra[step // 2 :: step]])
