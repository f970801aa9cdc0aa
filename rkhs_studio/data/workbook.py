"""Spreadsheet workbooks."""

import io
import math
import re
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from rkhs_studio.arrays import Array, Indices, Vector
from rkhs_studio.data.archives import chosen
from rkhs_studio.data.assembly import table_of_grid
from rkhs_studio.data.cells import is_number
from rkhs_studio.data.columns import decimal_marks
from rkhs_studio.data.grid import Cells, Grid
from rkhs_studio.data.layout import HEAD_ROWS, Layout, find_layout
from rkhs_studio.data.ods import merged_rows
from rkhs_studio.data.options import Options
from rkhs_studio.data.records import INVISIBLE, Dialect, Record
from rkhs_studio.data.table import DataTable
from rkhs_studio.errors import InputError

_LIST = re.compile(r"[1-9]\d?,[1-9]\d?")


def read_workbook(name: str, raw: bytes, options: Options, most_rows: int | None = None) -> DataTable:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheet = _sheet(book, raw, options, most_rows)
    except (CalamineError, ParseError) as error:
        raise InputError(f"this workbook cannot be read: {error}.") from None
    layout = find_layout(sheet.head, Dialect("cells"), options.header)
    table = table_of_grid(name, sheet.grid(layout), layout, replace(options, decimal=sheet.decimal))
    sheets = tuple(book.sheet_names)
    if len(sheets) > 1 and options.sheet is None:
        table.notes.append(
            f"Read the sheet '{sheet.name}' of {', '.join(sheets)}. Set sheet to read another."
        )
    return replace(table, sheets=sheets, how=f"sheet '{sheet.name}', {table.how}")


class _NumberCells(Cells):
    """A sheet's numbers, with NaN for an empty cell. They are spelled only as far as someone asks."""

    def __init__(self, numbers: Vector, decimal: str) -> None:
        self._numbers, self._decimal = numbers, decimal

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[row] for row in range(len(self))[place]]
        return "" if math.isnan(number := self._numbers.item(place)) else _text(number, self._decimal)

    def take(self, rows: Indices) -> Cells:
        return _NumberCells(self._numbers[rows], self._decimal)

    def plain(self, has_comma: bool) -> Vector:
        return self._numbers


@dataclass(frozen=True)
class _Sheet:
    """The rows that are not empty, by their numbers, and how many empty columns stand before them."""

    name: str
    rows: dict[int, list[Any]]
    margin: int
    decimal: str

    @cached_property
    def head(self) -> list[Record]:
        return [
            Record(line, [_text(cell, self.decimal) for cell in cells[self.margin :]])
            for line, cells in islice(self.rows.items(), HEAD_ROWS)
        ]

    def grid(self, layout: Layout) -> Grid:
        rows = {line: cells for line, cells in self.rows.items() if line >= layout.first_line}
        columns = [self._cells(values) for values in np.array(list(rows.values()), object).T[self.margin :]]
        return Grid(np.array(list(rows), np.intp), np.full(len(rows), layout.width), columns)

    def _cells(self, values: Array) -> Cells:
        is_filled = values != ""
        if set(map(type, values[is_filled])) == {float}:
            return _NumberCells(np.where(is_filled, values, np.nan).astype(float), self.decimal)
        return Cells([_text(value, self.decimal) for value in values])


def _sheet(book: CalamineWorkbook, raw: bytes, options: Options, most_rows: int | None) -> _Sheet:
    """The sheet that was asked for, or the first visible one with a table of numbers."""
    fallbacks: list[tuple[int, _Sheet]] = []
    for name in _candidates(book, options.sheet):
        grid = _grid(book, raw, name, most_rows)
        decimal = _decimal(grid[:HEAD_ROWS]) if options.decimal == "auto" else options.decimal
        starts = {
            line: start
            for line, cells in enumerate(grid, 1)
            if line > (options.skip_rows or 0)
            and cells.count("") < len(cells)
            and (start := _first_filled(cells)) is not None
        }
        rows = {line: grid[line - 1] for line in starts}
        sheet = _Sheet(name, rows, min(starts.values(), default=0), decimal)
        counts = [sum(map(is_number, row.cells[:200])) for row in sheet.head]
        with_numbers = sum(count > 0 for count in counts)
        # A cover sheet has a few lone numbers too, such as a version and a year.
        if with_numbers >= 10 or sum(count > 1 for count in counts) > 1:
            return sheet
        fallbacks.append((with_numbers + bool(rows), sheet))
    return max(fallbacks, key=lambda fallback: fallback[0], default=(0, _Sheet("", {}, 0, "auto")))[1]


def _first_filled(cells: list[Any]) -> int | None:
    for place, cell in enumerate(cells):
        if cell != "" and (not isinstance(cell, str) or _text(cell, "point")):
            return place
    return None


def _decimal(grid: list[list[Any]]) -> str:
    """Where text has decimal commas, 1.200 is over a thousand. Beside true fractions, 1,3 may be a list."""
    cells = [cell for row in grid for cell in row[:200]]
    has_fractions = any(isinstance(cell, float) and cell % 1 for cell in cells)
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    telling = [text for text in texts if not (has_fractions and _LIST.fullmatch(text))]
    return "comma" if decimal_marks(texts) == decimal_marks(telling) == {"comma"} else "auto"


def _candidates(book: CalamineWorkbook, asked: str | None) -> list[str]:
    if asked is not None:
        return [chosen(asked, book.sheet_names, "sheet")]
    visible = [sheet.name for sheet in book.sheets_metadata if str(sheet.visible).endswith(".Visible")]
    return visible or book.sheet_names


def _grid(book: CalamineWorkbook, raw: bytes, name: str, most_rows: int | None) -> list[list[Any]]:
    """A merged cell's value holds for each of its rows. Across columns, it is a title or a group's name."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), merged_rows(raw, name)
    grid = sheet.to_python(skip_empty_area=False, nrows=most_rows)
    for (top, left), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _text(value: object, decimal: str) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", "," if decimal == "comma" else ".")
    return str(value).strip().strip(INVISIBLE)
