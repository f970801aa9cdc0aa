"""Finds how a table is laid out from its first rows: the header and the first row of data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any

from rkhs_studio.data.cells import is_number, is_word, reading
from rkhs_studio.data.records import Record
from rkhs_studio.data.separators import usual_width
from rkhs_studio.errors import InputError

_UNIT = re.compile(
    r"[(\[<].*[)\]>]|[-%°].?|deg|(?:[kcmµnd]?(?:m|g|s|l|Hz|Pa|V|A|W|N|J|mol)|K|h|min|in|lb|ft)(?:[/²³23].*)?"
)


@dataclass(frozen=True)
class Options:
    """What the user has said about a file. "auto" and None leave it to the reader."""

    sheet: str | None = None
    separator: str = "auto"
    decimal: str = "auto"
    header: str = "auto"
    skip_rows: int | None = None
    #: The decimal mark of a related table, for a file that does not show its own.
    likely_decimal: str | None = None

    @classmethod
    def among(cls, parameters: Mapping[str, Any]) -> "Options":
        return cls(
            **{field.name: parameters[field.name] for field in fields(cls) if field.name in parameters}
        )


@dataclass(frozen=True)
class Layout:
    """`names` has an empty name for each column that the header leaves out, and is None without a header."""

    separator: str
    width: int
    names: tuple[str, ...] | None
    first_line: int
    header_line: int | None
    #: What a user should know of a choice that could have gone another way.
    doubt: str = ""


def find_layout(head: list[Record], separator: str, header: str) -> Layout:
    # Under a header, rows of numbers that start with "#1" or "#ff0000" are data.
    has_marked_rows = bool(head) and all(
        row.is_comment and any(map(is_number, row.cells[1:])) for row in head[1:]
    )
    plain = [
        row for row in head if (has_marked_rows or not row.is_comment) and not row.cells[0].startswith("sep=")
    ] or head
    if not plain:
        raise InputError("there is no table in it.")
    width = usual_width([row.cells for row in plain])
    full = [row for row in plain if len(row.cells) == width]
    numeric = [j for j in range(width) if _is_numeric([row.cells[j] for row in full[len(full) > 1 :]])]

    def is_data(row: Record) -> bool:
        cells = [row.cells[j] for j in numeric if j < len(row.cells)]
        if len(row.cells) != width:  # A ragged row is data too, and is reported as ragged.
            return sum(map(is_number, row.cells)) * 2 > len(row.cells) >= min(2, width - 1) or not any(
                map(is_word, row.cells)
            )
        numbers, words = sum(map(is_number, cells)), sum(map(is_word, cells))
        if numbers and any(_is_all_words(earlier, width) for earlier in plain if earlier.line < row.line):
            return True  # A stray word does not make it a second header.
        return numbers > words or (numbers == words == 0 and (width == 1 or sum(map(bool, row.cells)) > 1))

    if numeric:
        start = next(
            (
                i
                for i, row in enumerate(plain)
                if is_data(row) and not _is_metadata(row, plain[i + 1 :], width)
            ),
            len(plain),
        )
    else:
        start = plain.index(next((row for row in full if sum(map(bool, row.cells)) > 1), full[0])) + 1
    above = [row for row in plain[:start] if _can_head(row, width)]
    is_under_a_header = len(above) > 1 and above[-1].line - above[-2].line == 1
    if is_under_a_header and all(
        not cell or _UNIT.fullmatch(cell) for cell in above[-1].cells[1:] or above[-1].cells
    ):
        above.pop()
    if not above and start == 1 and separator == "space" and _names_one_column(plain):
        above = plain[:1]
    if not above and start < len(plain):
        if header == "yes" or (header == "auto" and _is_numbered_header(plain[start], full[1:], numeric)):
            above, start = [plain[start]], start + 1
        else:
            above = _commented_header([row for row in head if row.line < plain[start].line], width)
    if header == "no" and above:
        start, above = (plain.index(above[-1]) if above[-1] in plain else start), []
    if start >= len(plain):
        raise InputError("it has no rows of data under its header.")
    if not above:
        is_numbered = plain[start].cells == list(map(str, range(width))) and 1 < width < len(full)
        is_numbered &= header == "auto" and "." in full[-1].cells[0]
        doubt = "The first row, 0, 1, …, was taken as data. Set header to yes if it names the columns."
        return Layout(separator, width, None, plain[start].line, None, doubt * is_numbered)
    names = above[-1].cells
    if len(names) > width and any(names[width:]):
        line = plain[start].line
        raise InputError(
            f"line {line}: {width} cells, where the header in line {above[-1].line} has {len(names)}."
        )
    if (
        len(names) == width - 1
    ):  # R gives the column of row names no heading; a last, empty column has none either.
        names = ["", *names] if any(row.cells[-1] for row in full) else [*names, ""]
    doubt = ""
    if header == "auto" and (
        any(map(is_number, names)) or any(_is_all_words(row, width) for row in above[:-1])
    ):
        doubt = f"The names of the columns were taken to be: {', '.join(filter(None, names[:6]))}. "
        doubt += "Set header or skip_rows if they are not."
    return Layout(separator, width, tuple(names[:width]), plain[start].line, above[-1].line, doubt)


def _is_numeric(cells: list[str]) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= sum(map(is_word, cells[len(cells) // 4 :]))


def _can_head(row: Record, width: int) -> bool:
    filled = sum(map(bool, row.cells))
    if len(row.cells) == width - 1:
        return filled == width - 1 > 1
    return len(row.cells) >= width and (filled > 1 or width == 1 or (width == 2 and not row.cells[0]))


def _names_one_column(rows: list[Record]) -> bool:
    """R writes a single column as its name, and then each value beside its row's number."""
    header, *later = (row.cells for row in rows)
    is_counted = any(all(row[0] == str(i) for i, row in enumerate(later, first)) for first in (0, 1))
    return len(header) == 1 and all(len(row) == 2 for row in later) and is_counted


def _is_all_words(row: Record, width: int) -> bool:
    return (
        len(row.cells) == width
        and all(map(is_word, row.cells[1:] or row.cells))
        and not is_number(row.cells[0])
    )


def _is_metadata(row: Record, later: list[Record], width: int) -> bool:
    """A line such as "Year,2024" above a header that is still to come."""
    is_a_pair = sum(map(bool, row.cells)) <= 2 and (is_word(row.cells[0]) or len(row.cells) != width)
    return (
        width > 1
        and is_a_pair
        and any(_is_all_words(other, width) and all(other.cells) for other in later[:8])
    )


def _commented_header(comments: list[Record], width: int) -> list[Record]:
    """numpy writes a header as the last comment: "# x y"."""
    if not comments or not comments[-1].is_comment:
        return []
    line, (first, *rest) = comments[-1]
    names = [first if re.match(r"%\s*\w", first) else first.lstrip("#/% "), *rest]  # "% fat" is a name.
    names = names[1:] if len(names) == width + 1 and not names[0] else names
    return [Record(line, names)] if len(names) == width > 1 and not any(map(is_number, names)) else []


def _is_numbered_header(row: Record, later: list[Record], numeric: list[int]) -> bool:
    """Whether a first row of numbers names the columns: years, wavelengths, or a data frame's 0, 1, 2."""
    if not later or len(row.cells) != len(later[0].cells):
        return False
    numbers = [value for cell in row.cells if (value := reading(cell).point) is not None]
    steps = {after - before for before, after in pairwise(numbers)}
    is_run = (
        all(value.is_integer() for value in numbers) and len(steps) <= 1 and all(step > 0 for step in steps)
    )
    if not row.cells[0] and all(row.cells[1:]) and all(other.cells[0] for other in later) and is_run:
        return len(numbers) > 1 or numbers == [0]
    if 0 in numeric and is_word(row.cells[0]) and len(numbers) > 1 and all(step > 0 for step in steps):
        return True
    columns = [[reading(other.cells[j]).point or 0 for other in later] for j in numeric]
    if is_run and len(numbers) > 1 and all(1800 <= value <= 2200 for value in numbers):
        return not any(1800 <= value <= 2200 for value in columns[-1][:3])
    if len(later) > 2 and len(numbers) == len(numeric) > 2 and (min(steps) > 0 or max(steps) < 0):
        spans = [(min(column), max(column)) for column in columns]
        if all(
            abs(value - low) > 10 * (high - low) > 0
            for value, (low, high) in zip(numbers, spans, strict=True)
        ):
            return True  # Wavelengths, in order and far from the values under them.
    if (
        len(numbers) > 2
        and numbers == list(range(len(row.cells)))
        and all(value % 1 for value in columns[-1])
    ):
        raise InputError(
            f"line {row.line}: 0, 1, 2, … may be the column names or data. Set header to yes or no."
        )
    return False
