"""Gram matrices, computed in tiles that fit the cache, on all cores."""

from functools import cached_property
from typing import Any

import numpy as np

from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula.cost import Probes, affordable_values, probe_shares, require_affordable
from rkhs_studio.formula.floats import pair_coordinates, raw_values
from rkhs_studio.formula.limits import NoValue, Reach, can_cancel, finite_values
from rkhs_studio.formula.shape import (
    DOT,
    SQUARED_DISTANCE,
    less_its_constant,
    linear_coefficient,
    with_products,
)
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import TWO, Call, Node, Symbol, minus, rebuild, substitute, variables
from rkhs_studio.numerics.distances import SquaredDistances
from rkhs_studio.numerics.memory import require_memory
from rkhs_studio.numerics.symmetric import TILE, SymmetricTiles
from rkhs_studio.numerics.threads import CORES, in_parallel, strips
from rkhs_studio.progress import SILENT, Progress

_ALL = slice(None)
_USUAL_RANK = 200
#: A block has about so many rows and columns, or more.
_LEAST_BLOCK = 50
#: Large tables are worth a longer wait than a picture of a function.
_MAX_SECONDS = 100


@cached(64)
def _with_distances(tree: Node, dimension: int) -> tuple[Node, dict[str, Vector | None]]:
    """The tree with a symbol for each squared distance, and the columns' widths in each that has any."""
    tree = with_products(tree, dimension)
    names: dict[tuple[float, ...], str] = {}
    has_plain = SQUARED_DISTANCE.name in variables(tree)

    def change(node: Node) -> Node:
        if widths := _widths_in(node, dimension):
            return Symbol(names.setdefault(widths, SQUARED_DISTANCE.name + "′" * (len(names) + has_plain)))
        return rebuild(node, change)

    tree = change(tree)
    return tree, {SQUARED_DISTANCE.name: None} | {name: np.array(widths) for widths, name in names.items()}


@cached(64)
def _analyzed(tree: Node, less_constant: bool) -> tuple[Node, float | None, frozenset[str], bool]:
    """The tree to evaluate, the r < 0 if it is exp(r·‖x − y‖²), its variables, and if it can cancel."""
    rate = None
    match tree:
        case Call("exp", (inner,)) if (r := linear_coefficient(inner, SQUARED_DISTANCE)) and -np.inf < r < 0:
            rate = r
        case _ if less_constant:
            tree = less_its_constant(tree)
    return tree, rate, variables(tree), can_cancel(tree)


def _widths_in(node: Node, dimension: int) -> tuple[float, ...]:
    """The sᵢ, if the node is Σ ((xᵢ − yᵢ)/sᵢ)² over all coordinates."""
    if not (isinstance(node, Call) and node.name == "add" and len(node.args) == dimension):
        return ()
    widths = []
    for i, term in enumerate(node.args, 1):
        match term:
            case Call("pow", (Call("div", (top, width)), power)) if power == TWO and not variables(width):
                if top == minus(Symbol(f"x{i}"), Symbol(f"y{i}")):
                    widths.append(float(raw_values(width, {})))
    return tuple(widths) if len(widths) == dimension and all(widths) else ()


class Gram:
    """The matrix k(rowsᵢ, columnsⱼ). With `less_constant`, that less a constant, which centering removes."""

    def __init__(
        self, tree: Node, rows: Matrix, columns: Matrix | None = None, less_constant: bool = False
    ) -> None:
        self.rows, self.columns = rows, rows if columns is None else columns
        self.shape = len(self.rows), len(self.columns)
        self._in_coordinates, self._less_constant = tree, less_constant
        self._tree, widths = _with_distances(tree, rows.shape[1])
        self._tree, rate, self._names, self._can_cancel = _analyzed(self._tree, less_constant)
        self._outer = None if rate is None else np.expm1 if less_constant else np.exp
        self._is_square = columns is None
        self._scale, self._widths = rate or 1.0, {name: widths[name] for name in widths.keys() & self._names}
        self._has_coordinates = not self._names <= {*widths, DOT.name}

    @cached_property
    def _distances(self) -> dict[str, SquaredDistances]:
        return {
            name: SquaredDistances(*self._in_units(widths), self._scale, self._outer is not None)
            for name, widths in self._widths.items()
        }

    def _in_units(self, widths: Vector | None) -> tuple[Matrix, Matrix]:
        """The points are moved first, so that timestamps keep their digits."""
        if widths is None:
            return self.rows, self.columns
        origin = self.columns[:1]
        columns = (self.columns - origin) / widths
        return columns if self._is_square else (self.rows - origin) / widths, columns

    @property
    def is_linear(self) -> bool:
        """Whether the kernel is a + b·x·y, so that once centered it does not feel a shift of the data."""
        return linear_coefficient(self._tree, DOT, with_constant=True) is not None

    def tile(self, rows: slice | Indices, columns: slice = _ALL, out: Matrix | None = None) -> Matrix:
        """One block, on this thread."""
        with np.errstate(all="ignore"):
            if self._outer:
                block = self._distances[SQUARED_DISTANCE.name].tile(rows, columns, out)
                if self._is_square and rows is columns:
                    np.fill_diagonal(block, 0)
                return np.asarray(self._outer(block, out=block))
            x, y = self.rows[rows], self.columns[columns]
            values = self._coordinates(x[:, None], y[None])
            values |= {name: distances.tile(rows, columns) for name, distances in self._distances.items()}
            if DOT.name in self._names:
                values[DOT.name] = x @ y.T
            values["shape"] = np.broadcast_to(0.0, (len(x), len(y)))
            block = self._values(values, x[:, None], y[None])
        if out is None:
            return block
        out[...] = block
        return out

    def _coordinates(self, x: Matrix, y: Matrix) -> dict[str, Any]:
        if not self._has_coordinates:
            return {}
        every = pair_coordinates(x, y)
        return {name: np.ascontiguousarray(value) for name, value in every.items() if name in self._names}

    def _values(self, values: dict[str, Any], x: Matrix, y: Matrix) -> Matrix:
        if not self._can_cancel and np.isfinite((block := raw_values(self._tree, values)).sum()):
            return block
        try:
            return finite_values(self._tree, values, self._reach)
        except NoValue:  # In coordinates, the error can name the points.
            tree = less_its_constant(self._in_coordinates) if self._less_constant else self._in_coordinates
            return finite_values(tree, pair_coordinates(x, y), self._reach)

    @cached_property
    def _reach(self) -> Reach:
        ends = [(points.min(axis=0), points.max(axis=0)) for points in (self.rows, self.columns)]
        low, high = np.min(ends, axis=(0, 1)), np.max(ends, axis=(0, 1))
        high = np.where((low == 0) & (high == 0), np.inf, high)  # A count that is 0 in every row.
        reach = {f"{name}{i + 1}": (low[i], high[i]) for name in "xy" for i in range(len(low))}
        return reach | dict.fromkeys(self._widths, (0, np.inf)) | {DOT.name: (-np.inf, np.inf)}

    def diagonal(self) -> Vector:
        """All work starts here, so a kernel that is too costly even for a low-rank factor is refused."""
        points = self.rows
        self.require_affordable(min(len(points) // 2, _USUAL_RANK))
        if self._outer:
            return np.full(len(points), self._outer(0.0))
        values = self._coordinates(points, points) | dict.fromkeys(
            [SQUARED_DISTANCE.name, *self._widths], np.zeros(len(points))
        )
        if DOT.name in self._names:
            values[DOT.name] = np.einsum("ij,ij->i", points, points)
        with np.errstate(all="ignore"):
            return self._values(values, points, points)

    def dense(self, rows: Indices | None = None, progress: Progress = SILENT) -> Matrix:
        """The whole matrix, or the given rows of it."""
        height, width = self.shape[0] if rows is None else len(rows), self.shape[1]
        require_memory(8 * height * width, f"A {height:,} × {width:,} Gram matrix")
        self.require_affordable(height)
        matrix = np.empty((height, width))
        can_mirror = self._is_square and rows is None and height > TILE and self._is_evidently_symmetric()
        step = TILE if can_mirror else max(1, min(height, max(TILE // 2, TILE**2 // width)))
        across = TILE**2 // step

        def fill(block: tuple[slice, list[slice]]) -> None:
            strip, parts = block
            for part in parts:
                part = strip if part == strip and self._is_square and rows is None else part
                tile = self.tile(strip if rows is None else rows[strip], part)
                if part is strip and self._is_evidently_symmetric():
                    tile = np.where(np.tri(len(tile), dtype=bool), tile, tile.T)
                matrix[strip, part] = tile
                if can_mirror and part is not strip:
                    matrix[part, strip] = tile.T

        blocks = [
            (strip, strips(strip.stop if can_mirror else width, across)) for strip in strips(height, step)
        ]
        if len(blocks) == 1:
            blocks = [(blocks[0][0], [part]) for part in blocks[0][1]]
        in_parallel(fill, blocks[::-1], progress, "Gram matrix")
        return matrix

    def require_affordable(self, rows: float, seconds: float = _MAX_SECONDS) -> None:
        """Refuses a kernel whose sums or integrals cost too much for so many of the rows."""
        if has_bound(self._tree) and rows and all(self.shape):
            count = rows * self.shape[1]
            require_affordable(self._tree, self._probes, count, "kernel", "the number of points", seconds)

    def affordable_entries(self, seconds: float) -> float:
        """How many entries like these its sums or integrals allow in that time."""
        return affordable_values(self._tree, self._probes, seconds) if has_bound(self._tree) else np.inf

    @cached_property
    def _probes(self) -> Probes:
        """The variables at a few of the entries: a cost can turn on how far apart, or how whole, they are."""
        x, y = (
            points[(len(points) * probe_shares(side)).astype(int)]
            for side, points in enumerate((self.rows, self.columns))
        )
        with np.errstate(all="ignore"):
            values = self._coordinates(x, y) | {DOT.name: np.einsum("ij,ij->i", x, y)}
            for name, widths in self._widths.items():
                values[name] = np.square((x - y) / (1 if widths is None else widths)).sum(axis=1)
        tried = tuple((name, tuple(values[name].tolist())) for name in sorted(self._names))
        return Probes(tried, min(*self.shape, _LEAST_BLOCK))

    def _is_evidently_symmetric(self) -> bool:
        if not self._has_coordinates:
            return True
        other = {"x": "y", "y": "x"}
        swap = {name: Symbol(other[name[0]] + name[1:]) for name in self._names if name[1:].isdigit()}
        return substitute(self._tree, swap) == self._tree

    def triangle(self, progress: Progress = SILENT) -> SymmetricTiles:
        """One triangle, in half the time and memory. The kernel must be symmetric."""
        self.require_affordable(self.shape[0] // 2)
        return SymmetricTiles(self.shape[0], self.tile, progress)

    def symmetric_times(self, weights: Matrix, progress: Progress = SILENT) -> Matrix:
        """As `times`, for a symmetric kernel on one set of points, from half of the entries."""
        self.require_affordable(self.shape[0] // 2)
        parts = strips(self.shape[0], TILE)

        def share(own: list[slice]) -> Matrix:
            product = np.zeros(weights.shape)

            def add(rows: slice) -> None:
                product[rows] += np.dot(self.tile(rows, rows), weights[rows])
                for columns in strips(rows.start, 2 * TILE):
                    product[rows] += np.dot(tile := self.tile(rows, columns), weights[columns])
                    product[columns] += np.dot(tile.T, weights[rows])

            in_parallel(add, own)  # It stays on this thread, and heeds a cancel.
            return product

        count = max(2, CORES)
        shares = [parts[first::count] for first in range(count)]
        first, *rest = in_parallel(share, shares, progress, "Kernel values")
        return sum(rest, first)

    def times(self, weights: Matrix, progress: Progress = SILENT, doing: str = "Kernel values") -> Matrix:
        """The matrix times a vector or a matrix, without holding it."""
        self.require_affordable(self.shape[0])
        product = np.zeros((self.shape[0], *weights.shape[1:]))
        across = min(self.shape[1], 4 * TILE)

        def fill(strip: slice) -> None:
            for part in strips(self.shape[1], across):
                product[strip] += np.dot(self.tile(strip, part), weights[part])

        in_parallel(fill, strips(self.shape[0], 2 * TILE**2 // across), progress, doing)
        return product
