"""A large symmetric matrix, held as the tiles of its lower triangle."""

import math
from collections.abc import Callable

import numpy as np

from rkhs_studio.arrays import Matrix
from rkhs_studio.numerics.memory import require_memory
from rkhs_studio.numerics.threads import CORES, in_parallel, strips
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import TINY

TILE = 256


class SymmetricTiles:
    """`fill(rows, columns, out)` writes one tile. On the diagonal, `rows` and `columns` are one object."""

    def __init__(
        self,
        size: int,
        fill: Callable[[slice, slice, Matrix], object],
        progress: Progress = SILENT,
        dtype: type = np.float64,
    ) -> None:
        parts = strips(size, TILE)
        pairs = [(rows, columns) for i, rows in enumerate(parts) for columns in parts[: i + 1]]
        require_memory(np.dtype(dtype).itemsize * len(pairs) * TILE**2, f"A Gram matrix of {size:,} rows")
        store: Matrix = np.empty((len(pairs), min(size, TILE) ** 2), dtype)
        self.size, self._dtype = size, dtype
        self.tiles: list[tuple[slice, slice, Matrix]] = []
        for (rows, columns), room in zip(pairs, store, strict=True):
            height, width = rows.stop - rows.start, columns.stop - columns.start
            self.tiles.append((rows, columns, room[: height * width].reshape(height, width)))
        runs = strips(len(pairs), min(16, -(-len(pairs) // (2 * CORES))))
        in_parallel(lambda run: [fill(*tile) for tile in self.tiles[run]], runs, progress, "Gram matrix")

    def times(self, vectors: Matrix) -> Matrix:
        """The product with a vector or a block of them. Each tile is read once, and used twice."""

        def share(run: slice) -> Matrix:
            products = np.zeros(stacked.shape)
            pairs = list(zip(stacked, products, strict=True))
            for rows, columns, tile in self.tiles[run]:
                for block, product in pairs:  # For so short an answer, `@` would keep the interpreter's lock.
                    product[rows] += np.dot(tile, block[columns])
                    if rows is not columns:
                        product[columns] += np.dot(tile.T, block[rows])
            return products

        # A matrix product first repacks the tile. For a few vectors, one product each is quicker.
        is_narrow = vectors.size <= 3 * self.size
        shaped = vectors.T.reshape(-1, self.size) if is_narrow else vectors[None]
        stacked: Matrix = np.ascontiguousarray(shaped, self._dtype)
        least = 60 if is_narrow else 6  # Fewer tiles are not worth a thread.
        first, *rest = in_parallel(share, strips(len(self.tiles), max(least, -(-len(self.tiles) // CORES))))
        total = sum(rest, first)
        return total.T.reshape(vectors.shape) if is_narrow else total[0]

    def lower(self, dtype: type = np.float64) -> Matrix:
        """A square array with the lower triangle filled, for LAPACK. Above the diagonal tiles it is zero."""
        require_memory(np.dtype(dtype).itemsize * self.size**2, f"A matrix of {self.size:,} rows")
        square: Matrix = np.zeros((self.size, self.size), dtype)

        def copy(run: slice) -> None:
            for rows, columns, tile in self.tiles[run]:
                square[rows, columns] = tile

        in_parallel(copy, strips(len(self.tiles), 16))
        return square


class SinglePrecision:
    """A copy whose products take half the time. Rounding moves its eigenvalues by about `noise`.

    A constant is kept apart, so that the digits go to what varies. An overflow leaves `noise` infinite.
    """

    def __init__(self, exact: SymmetricTiles, progress: Progress = SILENT) -> None:
        # A PSD matrix, even less a constant, has no entry far beyond its diagonal and its first column.
        edges = [tile.diagonal() for rows, columns, tile in exact.tiles if rows is columns]
        edges += [tile[:, 0] for _, columns, tile in exact.tiles if columns.start == 0]
        self._unit = float(abs(np.concatenate(edges)).max()) + TINY
        self._constant = float(exact.tiles[0][2].mean())
        sources = {(rows.start, columns.start): tile for rows, columns, tile in exact.tiles}
        squares: list[float] = []

        def fill(rows: slice, columns: slice, out: Matrix) -> None:
            with np.errstate(all="ignore"):
                np.multiply(sources[rows.start, columns.start] - self._constant, 1 / self._unit, out=out)
                squares.append(float(np.vdot(out, out)))

        self._tiles = SymmetricTiles(exact.size, fill, progress, np.float32)
        self.noise = (
            float(np.finfo(np.float32).eps) * self._unit * math.sqrt(2 * math.fsum(squares) / exact.size)
        )

    def times(self, vectors: Matrix) -> Matrix:
        """For vectors whose lengths are near 1."""
        return np.asarray(self._unit * self._tiles.times(vectors) + self._constant * vectors.sum(axis=0))
