"""Lines of text to rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rkhs_studio.data.aligned import fixed_cells
from rkhs_studio.data.cells import is_missing
from rkhs_studio.errors import InputError

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}

_INVISIBLE = " \t\xa0\u202f\u200b\u3000\ufeff\x1a"
_ALIGNED = re.compile(r""""((?:[^"]|"")*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")
_RULE = re.compile(r"[-=+|:_ ]*[-=]{3}[-=+|:_ ]*")
_COMMENT = re.compile(r"(?i)#(?! of )|//|%|@(?:relation|attribute|data)\b")


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.cells[0])) and not is_missing(self.cells[0])


def records(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[Record]:
    """The rows that are not empty, each with the number of its first line."""
    for line, cells in _split(lines, separator, first_line):
        cells = [cell.strip(_INVISIBLE) for cell in cells]
        if any(cells):
            yield Record(line, cells)


def _split(lines: Iterable[str], separator: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    if separator == "fixed":
        yield from enumerate(
            fixed_cells(["" if _RULE.fullmatch(line.strip()) else line for line in lines]), first_line
        )
        return
    if separator in ("space", "gap", "bar"):
        for number, line in enumerate(lines, first_line):
            if _RULE.fullmatch(line := line.strip()):
                continue
            if separator == "bar":  # A Markdown table has a bar at each end too.
                yield (
                    number,
                    next(
                        csv.reader([line[1:-1] if line[:1] + line[-1:] == "||" else line], delimiter="|"), []
                    ),
                )
            elif separator == "gap":  # Aligned columns whose cells hold single spaces.
                yield number, re.split(r"\s{2,}|\t", line)
            else:
                yield number, ["".join(parts).replace('""', '"') for parts in _ALIGNED.findall(line)]
        return
    reader = csv.reader(lines, delimiter=SEPARATORS[separator], skipinitialspace=True)
    number = first_line
    try:
        for cells in reader:
            if reader.line_num + first_line - number > 20:
                raise csv.Error
            yield number, cells
            number = first_line + reader.line_num
    except csv.Error:
        raise InputError(
            f"line {number}: a quotation mark is never closed, or a cell is far too long."
        ) from None
