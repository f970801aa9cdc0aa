"""A column of cells to numbers, or to the reason why it is not numbers."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.data.cells import MISSING, is_missing, reading
from rkhs_studio.data.table import Column


def decimal_marks(cells: Sequence[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    readings = map(reading, set(cells))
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

    def column(self, name: str, cells: Sequence[str], is_identifier: bool) -> Column:
        if (numbers := self._plain(cells)) is not None:
            return Column(name, numbers, cells, is_identifier)
        counts = Counter(cells)
        sample = [cell for cell in cells[:: 1 + len(cells) // 2000] if not is_missing(cell)]
        if len(sample) > 100 and all(reading(cell) == (None, None) for cell in sample):
            return Column(name, None, cells, is_identifier)
        readings = {cell: reading(cell) for cell in counts if not is_missing(cell)}
        marks = decimal_marks(list(readings))
        mark = self.forced or (marks.pop() if len(marks) == 1 else self.usual)
        values = {cell: found.comma if mark == "comma" else found.point for cell, found in readings.items()}

        def at(cell: str) -> str:
            return f"{self.place(cells.index(cell))}, column '{name}': '{cell[:40]}'"

        words = [cell for cell, found in readings.items() if found == (None, None)]
        strays, total = sum(counts[word] for word in words), sum(counts[cell] for cell in readings)
        if 2 * strays > total:
            return Column(name, None, cells, is_identifier)
        if words and (len(words) > 3 and 10 * strays > total):
            return Column(
                name,
                None,
                cells,
                is_identifier,
                remark=f"{at(words[0])} is one of {strays:,} words among numbers",
            )
        fault = ""
        if words:
            fault = f"{at(words[0])} is not a number. Correct or empty the cell, or leave the column out."
        elif odd := [cell for cell, value in values.items() if value is None]:
            fault = f"{at(odd[0])} does not have the decimal {mark or 'point'} of other cells."
        elif mark is None and (
            unsure := [cell for cell, (point, comma) in readings.items() if point != comma and "," in cell]
        ):
            fault = f"{at(unsure[0])} may have a decimal comma or a thousands separator. "
            fault += "Set decimal to comma or point."
        if fault:
            return Column(name, None, cells, is_identifier, fault)
        return Column(
            name, np.array([values.get(cell, np.nan) for cell in cells], dtype=float), cells, is_identifier
        )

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
