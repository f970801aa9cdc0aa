"""Whether a row names the columns."""

import re
from itertools import pairwise

from rkhs_studio.data.cells import is_number, is_word, read_number
from rkhs_studio.data.records import Record
from rkhs_studio.errors import InputError

_UNIT = re.compile(
    r"[(\[<].*[)\]>]|[-%°].?|deg|(?:[kcmµnd]?(?:m|g|s|l|Hz|Pa|V|A|W|N|J|mol)|K|h|min|in|lb|ft)(?:[/²³23].*)?"
)
_FIRST_YEAR, _LAST_YEAR = 1800, 2200
#: A heading such as a wavelength lies this many spreads of its column away from the values.
_FAR = 10


def can_head(row: Record, width: int) -> bool:
    filled = sum(map(bool, row.cells))
    if len(row.cells) == width - 1:
        return filled == width - 1 > 1
    return len(row.cells) >= width and (filled > 1 or width == 1 or (width == 2 and not row.cells[0]))


def gives_units(row: Record) -> bool:
    return all(not cell or _UNIT.fullmatch(cell) for cell in row.cells[1:] or row.cells)


def names_one_column(rows: list[Record]) -> bool:
    """R writes a single column as its name, and then each value beside its row's number."""
    header, *later = (row.cells for row in rows)
    is_counted = any(all(row[0] == str(i) for i, row in enumerate(later, first)) for first in (0, 1))
    return len(header) == 1 and all(len(row) == 2 for row in later) and is_counted


def is_all_words(row: Record, width: int) -> bool:
    return (
        len(row.cells) == width
        and all(map(is_word, row.cells[1:] or row.cells))
        and not is_number(row.cells[0])
    )


def commented_header(comments: list[Record], width: int) -> list[Record]:
    """numpy writes a header as the last comment: "# x y"."""
    if not comments or not comments[-1].is_comment:
        return []
    line, (first, *rest) = comments[-1]
    names = [first if re.match(r"%\s*\w", first) else first.lstrip("#/% "), *rest]  # "% fat" is a name.
    names = names[1:] if len(names) == width + 1 and not names[0] else names
    return [Record(line, names)] if len(names) == width > 1 and not any(map(is_number, names)) else []


def is_numbered_header(row: Record, later: list[Record], numeric: list[int]) -> bool:
    """Whether a first row of numbers names the columns: years, wavelengths, or a data frame's 0, 1, 2."""
    if not later or len(row.cells) != len(later[0].cells):
        return False
    numbers = [value for cell in row.cells if (value := read_number(cell).point) is not None]
    if _leaves_a_corner(row, later) and _is_run(numbers):
        return len(numbers) > 1 or numbers == [0]
    if 0 in numeric and is_word(row.cells[0]) and len(numbers) > 1 and _rises(numbers):
        return True
    columns = [[read_number(other.cells[j]).point or 0 for other in later] for j in numeric]
    if _is_run(numbers) and len(numbers) > 1 and all(map(_is_year, numbers)):
        return not any(map(_is_year, columns[-1][:3]))
    if _are_wavelengths(numbers, columns):
        return True
    if _counts_over_fractions(numbers, len(row.cells), columns):
        raise InputError(
            f"line {row.line}: 0, 1, 2, … may be the column names or data. Set header to yes or no."
        )
    return False


def _leaves_a_corner(row: Record, later: list[Record]) -> bool:
    """The column of row names has no heading."""
    return not row.cells[0] and all(row.cells[1:]) and all(other.cells[0] for other in later)


def _rises(numbers: list[float]) -> bool:
    return all(before < after for before, after in pairwise(numbers))


def _is_run(numbers: list[float]) -> bool:
    steps = {after - before for before, after in pairwise(numbers)}
    return all(value.is_integer() for value in numbers) and len(steps) <= 1 and _rises(numbers)


def _is_year(value: float) -> bool:
    return _FIRST_YEAR <= value <= _LAST_YEAR


def _counts_over_fractions(numbers: list[float], width: int, columns: list[list[float]]) -> bool:
    return width > 2 and numbers == list(range(width)) and all(value % 1 for value in columns[-1])


def _are_wavelengths(numbers: list[float], columns: list[list[float]]) -> bool:
    """They are in order, and far from the values under them."""
    if not (len(numbers) == len(columns) > 2 and len(columns[0]) > 2):
        return False
    return (_rises(numbers) or _rises(numbers[::-1])) and all(
        abs(value - min(column)) > _FAR * (max(column) - min(column)) > 0
        for value, column in zip(numbers, columns, strict=True)
    )
