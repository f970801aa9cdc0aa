"""A large symmetric matrix, held as the tiles of its lower triangle."""

from collections.abc import Callable

import numpy as np

from rkhs_studio.arrays import Matrix
from rkhs_studio.numerics.memory import require_memory
from rkhs_studio.numerics.threads import CORES, in_parallel, strips
from rkhs_studio.progress import SILENT, Progress

TILE = 256


class SymmetricTiles:
    """`fill(rows, columns, out)` writes one tile. On the diagonal, `rows` and `columns` are one object."""

    def __init__(
        self, size: int, fill: Callable[[slice, slice, Matrix], object], progress: Progress = SILENT
    ) -> None:
        parts = strips(size, TILE)
        pairs = [(rows, columns) for i, rows in enumerate(parts) for columns in parts[: i + 1]]
        require_memory(8 * len(pairs) * TILE**2, f"A Gram matrix of {size:,} rows")
        store = np.empty((len(pairs), min(size, TILE) ** 2))
        self.size = size
        self.tiles: list[tuple[slice, slice, Matrix]] = []
        for (rows, columns), room in zip(pairs, store, strict=True):
            height, width = rows.stop - rows.start, columns.stop - columns.start
            self.tiles.append((rows, columns, room[: height * width].reshape(height, width)))
        runs = strips(len(pairs), min(16, -(-len(pairs) // (2 * CORES))))
        in_parallel(lambda run: [fill(*tile) for tile in self.tiles[run]], runs, progress, "Gram matrix")

    def times(self, vectors: Matrix) -> Matrix:
        """The product with a vector or a block of them. Each tile is read once, and used twice."""

        def share(run: slice) -> Matrix:
            product = np.zeros(stacked.shape)
            for rows, columns, tile in self.tiles[run]:
                product[..., rows, :] += tile @ stacked[..., columns, :]
                if rows is not columns:
                    product[..., columns, :] += tile.T @ stacked[..., rows, :]
            return product

        # A matrix product first repacks the tile. For a few vectors, one product each is quicker.
        is_narrow = vectors.size <= 3 * self.size
        stacked = np.ascontiguousarray(vectors.T.reshape(-1, self.size, 1) if is_narrow else vectors)
        least = 60 if is_narrow else 6  # Fewer tiles are not worth a thread.
        first, *rest = in_parallel(share, strips(len(self.tiles), max(least, -(-len(self.tiles) // CORES))))
        total = sum(rest, first)
        return total[..., 0].T.reshape(vectors.shape) if is_narrow else total

    def lower(self, dtype: type = np.float64) -> Matrix:
        """A square array with the lower triangle filled, for LAPACK. Above the diagonal tiles it is zero."""
        require_memory(np.dtype(dtype).itemsize * self.size**2, f"A matrix of {self.size:,} rows")
        square: Matrix = np.zeros((self.size, self.size), dtype)

        def copy(run: slice) -> None:
            for rows, columns, tile in self.tiles[run]:
                square[rows, columns] = tile

        in_parallel(copy, strips(len(self.tiles), 16))
        return square
