"""Finds how a table is laid out from its first rows: the header and the first row of data."""

from dataclasses import dataclass, field
from itertools import groupby

from rkhs_studio.data.cells import MISSING, is_number, is_word
from rkhs_studio.data.columns import decimal_marks
from rkhs_studio.data.dates import is_date
from rkhs_studio.data.header import (
    can_head,
    commented_header,
    counts_the_columns,
    counts_the_rows,
    gives_units,
    has_row_names,
    is_all_words,
    is_numbered_header,
    is_prose,
    leaves_names_out,
    names_one_column,
    naming_row,
    repeats_below,
    signs_of_a_header,
    starts_with_years,
    with_groups,
)
from rkhs_studio.data.options import Options
from rkhs_studio.data.records import Dialect, Record
from rkhs_studio.data.separators import usual_width
from rkhs_studio.data.table import LeftOut
from rkhs_studio.errors import InputError

#: The layout is found from so many rows, and from so many of a wide table's columns.
HEAD_ROWS, HEAD_COLUMNS = 200, 200


@dataclass(frozen=True)
class Layout:
    """`names` has an empty name for each column that the header leaves out, and is None without a header."""

    dialect: Dialect
    width: int
    first_line: int
    names: list[str] | None
    #: The rows that head the columns, the one with the names first. Joined files repeat them.
    headings: list[Record] = field(default_factory=list)
    #: Columns that hold numbers, and the decimal marks that they show.
    numeric: list[int] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    left_out: list[LeftOut] = field(default_factory=list)
    #: What a user should know of choices that could have gone another way.
    doubts: list[str] = field(default_factory=list)
    #: What stands for a gap among the numbers of the first rows, such as NA.
    gap: str = ""

    def decimal(self, options: Options) -> str | None:
        """The decimal mark that the user gave or the first rows show, if there is one."""
        if options.decimal != "auto" or self.dialect.separator == "cells":
            return "point" if options.decimal == "auto" else options.decimal
        if not self.marks and self.dialect.separator != "comma":
            return options.likely_decimal
        return next(iter(self.marks)) if len(self.marks) == 1 else None


@dataclass(frozen=True)
class _Rows:
    """The first rows without their comments, their usual width, and the columns that hold numbers."""

    plain: list[Record]
    full: list[Record]
    width: int
    numeric: list[int]
    is_spaced: bool

    @classmethod
    def of(cls, head: list[Record], dialect: Dialect) -> "_Rows":
        # Under a header, rows of numbers that start with "#1" or "#ff0000" are data.
        are_marked = all(row.is_comment and any(map(is_number, row.cells[1:])) for row in head[1:])
        plain = [
            row for row in head if (are_marked or not row.is_comment) and not row.cells[0].startswith("sep=")
        ]
        if not (plain := plain or head):
            raise InputError("there is no table in it.")
        width = usual_width([row.cells for row in plain])
        full = [row for row in plain if len(row.cells) == width]
        later = full[len(full) > 1 :]
        numeric = [j for j in range(min(width, HEAD_COLUMNS)) if _is_numeric([row.cells[j] for row in later])]
        return cls(plain, full, width, numeric, dialect.separator in ("space", "gap", "fixed"))

    def first_of_data(self) -> int:
        """Its place among the plain rows."""
        if not self.numeric:
            filled = (row for row in self.full if sum(map(bool, row.cells)) > 1)
            first = next(filled, self.full[0])
            return self.plain.index(first) + (not (repeats_below(first, self.full) or self._is_dated(first)))
        places = (i for i in range(len(self.plain)) if self._is_data(i) and not self._is_metadata(i))
        return self._past_preamble(next(places, len(self.plain)))

    def _past_preamble(self, start: int) -> int:
        """An instrument's report has numbers too, but in lines of all lengths, and words above its table."""
        fits = [
            len(row.cells) == self.width and self._is_like_the_rest(i) for i, row in enumerate(self.plain)
        ]
        runs = [list(run) for is_fit, run in groupby(range(start, len(fits)), fits.__getitem__) if is_fit]
        main = max(runs, key=len, default=[start])[0]
        if main == start or any(map(is_number, self.plain[main - 1].cells)):
            return start
        widths = [len(row.cells) for row in self.plain[start : main - 1]]
        return main if 2 * widths.count(self.width) < len(widths) - 1 else start

    def full_from(self, start: int) -> list[Record]:
        return [row for row in self.plain[start:] if len(row.cells) == self.width]

    def headings_above(self, start: int) -> list[Record]:
        """The last run of rows that could head the columns."""
        data = self.full_from(start)
        above = [
            row for row in self.plain[:start] if can_head(row, self.width) and not self._is_title(row, data)
        ]
        if not above and start == 1 and self.is_spaced and names_one_column(self.plain):
            return self.plain[:1]
        block = above[-1:]
        for row in reversed(above[:-1]):
            last_line = row.line + sum(cell.count("\n") for cell in row.cells)
            if last_line + 1 < block[0].line and not all(map(gives_units, block)):
                break
            block.insert(0, row)
        return block

    def _is_title(self, row: Record, data: list[Record]) -> bool:
        """A sentence, even if it has one word fewer than the rows have cells, as R's header has."""
        if not self.is_spaced or len(row.cells) == self.width:
            return False
        if len(row.cells) > self.width:
            return is_prose(row.cells)
        return starts_with_years(data) or (is_prose(row.cells) and not counts_the_rows(data))

    def _is_data(self, place: int) -> bool:
        row = self.plain[place]
        if len(row.cells) != self.width:  # A ragged row is data too, and is reported as ragged.
            is_mostly_numbers = sum(map(is_number, row.cells)) * 2 > len(row.cells) >= min(2, self.width - 1)
            return is_mostly_numbers or not any(map(is_word, row.cells))
        cells = [row.cells[j] for j in self.numeric]
        numbers, words = sum(map(is_number, cells)), sum(map(is_word, cells))
        headers = sum(is_all_words(other, self.width) for other in self.plain[:place])
        if self._is_surely_data(place, headers > 0, words > 0):
            return True
        if place and self.width > 1 and gives_units(row) and not self._is_like_the_rest(place):
            return False
        # Under a header, neither a stray word nor gaps make a second one. Under two, pandas names its index.
        if (headers and numbers) or (headers == 1 and not words):
            return True
        return numbers > words or (
            numbers == words == 0 and (self.width == 1 or sum(map(bool, row.cells)) > 1)
        )

    def _is_surely_data(self, place: int, is_under_header: bool, has_words: bool) -> bool:
        if not has_words and self._is_dated(self.plain[place]):
            return True
        return is_under_header and (self._has_a_class(place) or self._is_censored(place))

    def _has_a_class(self, place: int) -> bool:
        """Whether a word of the row comes again in its column of text, in a row with numbers."""
        later = [
            row for row in self.full_from(place + 1) if any(is_number(row.cells[j]) for j in self.numeric)
        ]
        return any(
            is_word(cell) and any(row.cells[j] == cell for row in later)
            for j, cell in enumerate(self.plain[place].cells[:HEAD_COLUMNS])
            if j not in self.numeric
        )

    def _is_dated(self, row: Record) -> bool:
        """Whether a row starts with a date, as the next one does."""
        later = [other for other in self.full if other.line > row.line]
        return bool(later) and is_date(row.cells[0]) and is_date(later[0].cells[0])

    def _is_censored(self, place: int) -> bool:
        """Whether a row has a value such as <0.5, below what could be measured."""
        cells = [self.plain[place].cells[j] for j in self.numeric]
        return any(cell.startswith(("<", ">", "≤", "≥")) and is_number(cell[1:].strip()) for cell in cells)

    def _is_like_the_rest(self, place: int) -> bool:
        """Whether a full row has numbers where the others do, and no words."""
        cells = [self.plain[place].cells[j] for j in self.numeric]
        return any(map(is_number, cells)) and not any(map(is_word, cells))

    def _is_metadata(self, place: int) -> bool:
        """A line such as "Year,2024" above a header that is still to come."""
        cells, later = self.plain[place].cells, self.plain[place + 1 : place + 9]
        is_a_pair = sum(map(bool, cells)) <= 2 and (is_word(cells[0]) or len(cells) != self.width)
        is_under_header = place > 0 and any(self.plain[place - 1].cells == other.cells for other in later)
        has_header_below = any(is_all_words(other, self.width) and all(other.cells) for other in later)
        return self.width > 1 and is_a_pair and has_header_below and not is_under_header


def find_layout(head: list[Record], dialect: Dialect, header: str) -> Layout:
    rows = _Rows.of(head, dialect)
    block, naming, start = _header(head, rows, header)
    if start >= len(rows.plain):
        raise InputError("it has no rows of data under its header.")
    first = _with_marked_rows(head, rows.plain[start], rows)
    names = _names(rows, block, naming, start) if naming else None
    headings = [naming, *(row for row in block if row is not naming)] if naming else []
    left_out = [
        LeftOut(row.line, row.text, _reason(row, naming))
        for row in head
        if row.line < first.line and not (naming and row.line == naming.line)
    ]
    cells = {row.cells[j] for row in rows.full_from(start) for j in rows.numeric}
    marks, gap = decimal_marks(cells), max(MISSING.intersection(cells) - {"Na", "Nan"}, default="")
    doubts = _doubts(rows, start, headings, dialect.unit) if header == "auto" else []
    return Layout(
        dialect, rows.width, first.line, names, headings, rows.numeric, marks, left_out, doubts, gap
    )


def _with_marked_rows(head: list[Record], first: Record, rows: _Rows) -> Record:
    """Rows such as "#ai,3,4" right above the first plain one are judged as those further down are."""
    for row in reversed(head[: head.index(first)]):
        is_like_data = len(row.cells) == rows.width and any(
            is_number(row.cells[j]) for j in rows.numeric if j
        )
        if not (row.is_comment and is_like_data and row.is_tagged) or row in rows.plain:
            break
        first = row
    return first


def _header(head: list[Record], rows: _Rows, header: str) -> tuple[list[Record], Record | None, int]:
    """The rows that head the columns, the one that names them, and the place of the first row of data."""
    start = rows.first_of_data()
    block = rows.headings_above(start)
    naming = naming_row(block) if block else None
    if header == "no":
        numbered = [row for row in rows.full if is_number(row.cells[0])]
        return [], None, min([start, *map(rows.plain.index, [naming] if naming else numbered[:1])])
    if start >= len(rows.plain) or (naming and not leaves_names_out(naming)):
        return block, naming, start
    first, data = rows.plain[start], rows.full_from(start)
    if (header == "yes" and not naming) or is_numbered_header(first, data, rows.numeric):
        return [*block, first], first, start + 1
    above = [row for row in head if row.line < first.line]
    if not naming and data and above and above[-1].is_comment:
        naming = commented_header(above[-1], data, rows.is_spaced)
        block = [naming] if naming else []
    return block, naming, start


def _names(rows: _Rows, block: list[Record], naming: Record, start: int) -> list[str]:
    names, width, data = naming.cells, rows.width, rows.full_from(start)
    # R gives the column of row names no heading; a last, empty column has none either.
    if len(names) == width - 1 and not any(row.cells[-1] for row in data):
        return [*names, ""]
    if len(names) == width - 1 and has_row_names(data):
        return ["", *names]
    if len(names) < width or any(names[width:]):
        raise InputError(
            f"line {rows.plain[start].line}: {width} cells, where the header in line {naming.line} has "
            f"{len(names)}. Correct it, or pass over it with skip_rows."
        )
    groups = [row.cells for row in block if row.line < naming.line and len(row.cells) == len(names)]
    return (with_groups(names, groups[-1]) if groups else names)[:width]


def _reason(row: Record, naming: Record | None) -> str:
    if row.is_comment:
        return "a comment"
    if naming is None or row.line < naming.line:
        return "above the table"
    return "units" if gives_units(row) else "part of the header"


def _doubts_without_header(rows: _Rows, start: int, unit: str) -> list[str]:
    first = rows.plain[start]
    is_lone = first.cells == ["0"] and all(len(row.cells[0]) > 4 for row in rows.full[1:])
    if (counts_the_columns(first) > 1 or is_lone) and rows.width < len(rows.full):
        return ["The first row, 0, 1, …, was taken as data. Set header to yes if it names the columns."]
    signs = signs_of_a_header(first, rows.full_from(start + 1), rows.numeric) if first in rows.full else 0
    if signs > 1 and is_word(first.cells[0]):
        return [
            f"The first row ('{first.text[:40]}') was taken as data. "
            "Set header to yes if it names the columns."
        ]
    return [
        f"{unit.capitalize()} {row.line} ('{row.text[:40]}') was taken for a title, not a header."
        for row in rows.plain[start - 1 : start]
        if len(row.cells) > 1 and all(row.cells)
    ]


def _doubts(rows: _Rows, start: int, headings: list[Record], unit: str) -> list[str]:
    if not headings:
        return _doubts_without_header(rows, start, unit)
    (naming, *others), data = headings, rows.full_from(start)
    is_short = len(naming.cells) < rows.width and any(row.cells[-1] for row in data)
    if is_short and 0 in rows.numeric and not counts_the_rows(data):
        return [
            f"{unit.capitalize()} {naming.line} has a name too few, so the first column was taken for the "
            "rows' names, as R writes them. Set skip_rows if that is a title."
        ]
    rivals = [
        row
        for row in others
        if (row.line > naming.line or is_all_words(row, rows.width)) and not gives_units(row)
    ]
    if not rivals and not any(map(is_number, naming.cells[:HEAD_COLUMNS])):
        return []
    doubt = f"The names of the columns were taken to be: {', '.join(filter(None, naming.cells[:6]))}"
    if rivals:
        doubt += f"; {unit} {rivals[0].line} ('{rivals[0].text[:40]}') counts as part of the header"
    return [f"{doubt}. Set header or skip_rows if that is wrong."]


def _is_numeric(cells: list[str]) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= sum(map(is_word, cells[len(cells) // 4 :]))
