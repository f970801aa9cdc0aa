"""A table's cells, before anything is made of them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from rkhs_studio.arrays import Array, Indices, Vector
from rkhs_studio.data.cells import PLAIN
from rkhs_studio.data.records import Record

#: Sixteen bytes for a short cell, where a Python string takes sixty.
_TEXT = np.dtypes.StringDType()
_CELLS_AT_ONCE = 200_000


class Cells(Sequence[str]):
    """The text of a column."""

    def __init__(self, texts: Array | Sequence[str]) -> None:
        self._texts = texts if isinstance(texts, np.ndarray) else np.array(texts, object)
        self._plain: dict[bool, Vector] = {}

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, place: Any) -> Any:
        return self._texts[place].tolist() if isinstance(place, slice) else self._texts[place]

    def __iter__(self) -> Iterator[str]:
        yield from self[:]

    def __reduce__(self) -> tuple[Any, ...]:
        return Cells, (self[:],)

    def take(self, rows: Indices) -> "Cells":
        return Cells(self._texts[rows])

    @cached_property
    def coded(self) -> tuple[list[str], Indices]:
        """The different texts in the order in which they come, and each cell's place among them."""
        cells = self[:]
        places = {text: place for place, text in enumerate(dict.fromkeys(cells))}
        return list(places), np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))

    def plain(self, has_comma: bool) -> Vector:
        """The numbers that are written as programs write them, and NaN for every other cell."""
        if has_comma not in self._plain:
            self._plain[has_comma] = self._parsed(has_comma)
        return self._plain[has_comma]

    def unread(self, has_comma: bool) -> Indices:
        """The rows without a plain number. Those that are known to be gaps may be left out."""
        return np.flatnonzero(np.isnan(self.plain(has_comma)))

    def _parsed(self, has_comma: bool) -> Vector:
        cells = self[:]
        if has_comma:
            cells = ["" if "." in cell else cell.replace(",", ".") for cell in cells]
        if (joined := "".join(cells)).isascii() and "_" not in joined:  # Python's float takes 1_0 too.
            with suppress(ValueError):
                return np.array(list(map(float, cells)))
        return np.array([float(cell) if PLAIN.fullmatch(cell) else np.nan for cell in cells])


@dataclass(frozen=True, eq=False)
class Grid:
    """`widths` has the number of cells that each row came with; the columns are padded or cut to fit."""

    lines: Indices
    widths: Indices
    columns: list[Cells]

    @classmethod
    def of(cls, rows: Iterable[Record], width: int) -> "Grid":
        rows, lines, widths = iter(rows), [], []
        blocks: list[Array] = [np.empty((0, width), _TEXT)]
        while block := list(islice(rows, 1 + _CELLS_AT_ONCE // width)):
            lines += [row.line for row in block]
            widths += [len(cells) if any(cells[width:]) else min(width, len(cells)) for _, cells in block]
            blocks.append(
                np.array([cells[:width] + [""] * (width - len(cells)) for _, cells in block], _TEXT)
            )
        columns = list(map(Cells, np.concatenate(blocks).T))
        return cls(np.array(lines, np.intp), np.array(widths, np.intp), columns)

    def take(self, rows: Indices) -> "Grid":
        return Grid(self.lines[rows], self.widths[rows], [cells.take(rows) for cells in self.columns])

    def without(self, rows: Iterable[int]) -> "Grid":
        return self.take(np.delete(np.arange(len(self.lines)), gone)) if (gone := list(rows)) else self

    def records(self, rows: Indices) -> Iterator[Record]:
        if len(rows):
            part = self.take(rows)
            for line, width, *cells in zip(part.lines.tolist(), part.widths, *part.columns, strict=True):
                yield Record(line, cells[:width] + [""] * (width - len(cells)))
