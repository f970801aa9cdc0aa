"""A column of cells to numbers, or to the reason why it is not numbers."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.data.cells import MISSING, is_missing, is_number, read_number
from rkhs_studio.data.table import DataColumn


def decimal_marks(cells: Sequence[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    readings = map(read_number, set(cells))
    return {
        "point" if comma is None else "comma"
        for point, comma in readings
        if (point is None) != (comma is None)
    }


@dataclass(frozen=True)
class Converter:
    """`forced` is the user's decimal mark, and `usual` the one that the rest of the file shows, if any."""

    place: Callable[[int], str]
    forced: str | None = None
    usual: str | None = None

    def column(self, name: str, cells: Sequence[str], is_identifier: bool) -> DataColumn:
        if (numbers := self._plain(cells)) is not None:
            return DataColumn(name, numbers, cells, is_identifier)
        sample = [cell for cell in cells[:: 1 + len(cells) // 2000] if not is_missing(cell)]
        if len(sample) > 100 and not any(map(is_number, sample)):
            return DataColumn(name, None, cells, is_identifier)
        counts = Counter(cells)
        readings = {cell: read_number(cell) for cell in counts if not is_missing(cell)}

        def at(cell: str) -> str:
            return f"{self.place(cells.index(cell))}, column '{name}': '{cell[:40]}'"

        if words := [cell for cell in readings if not is_number(cell)]:
            strays, total = sum(counts[word] for word in words), sum(counts[cell] for cell in readings)
            fault, remark = _on_words(at(words[0]), len(words), strays, total)
            return DataColumn(name, None, cells, is_identifier, fault, remark)
        marks = decimal_marks(list(readings))
        mark = self.forced or (marks.pop() if len(marks) == 1 else self.usual)
        values = {cell: both.comma if mark == "comma" else both.point for cell, both in readings.items()}
        if fault := _decimal_fault(values, mark, at):
            return DataColumn(name, None, cells, is_identifier, fault)
        numbers = np.array([values.get(cell, np.nan) for cell in cells], dtype=float)
        return DataColumn(name, numbers, cells, is_identifier)

    def _plain(self, cells: Sequence[str]) -> Vector | None:
        """The quick way, for numbers as programs write them."""
        joined = "\n".join(cells)
        if "_" in joined or not joined.isascii():
            return None
        if (self.forced or self.usual) == "comma":
            if "." in joined:
                return None
            cells = joined.replace(",", ".").split("\n") if joined.count("\n") < len(cells) else cells
        try:
            return np.array([np.nan if cell in MISSING or cell == "NA" else float(cell) for cell in cells])
        except ValueError:
            return None


def _on_words(first: str, kinds: int, strays: int, total: int) -> tuple[str, str]:
    """The fault of a numeric column with a few stray words, or the remark on one that has many."""
    if 2 * strays > total:
        return "", ""
    if kinds > 3 and 10 * strays > total:
        return "", f"{first} is one of {strays:,} words among numbers"
    return f"{first} is not a number. Correct or empty the cell, or leave the column out.", ""


def _decimal_fault(values: dict[str, float | None], mark: str | None, at: Callable[[str], str]) -> str:
    if odd := [cell for cell, value in values.items() if value is None]:
        return f"{at(odd[0])} does not have the decimal {mark or 'point'} of other cells."
    if mark is None and (
        unsure := [cell for cell in values if "," in cell and len(set(read_number(cell))) > 1]
    ):
        doubt = "may have a decimal comma or a thousands separator"
        return f"{at(unsure[0])} {doubt}. Set decimal to comma or point."
    return ""
