"""Spreadsheet workbooks."""

import io
import zipfile
from dataclasses import replace

from python_calamine import CalamineError, CalamineWorkbook

from rkhs_studio.data.cells import is_number
from rkhs_studio.data.layout import Options, find_layout
from rkhs_studio.data.records import Record
from rkhs_studio.data.rows import table_of_rows
from rkhs_studio.data.table import DataTable
from rkhs_studio.data.text import HEAD_ROWS
from rkhs_studio.errors import InputError, did_you_mean

MAX_UNPACKED = 2e9


def read_workbook(name: str, raw: bytes, options: Options, most_rows: int | None = None) -> DataTable:
    try:
        if raw.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(raw)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                    raise InputError(f"unpacked, it is larger than the limit of {MAX_UNPACKED / 1e9:g} GB.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheet, rows = _sheet(book, options, most_rows)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"this workbook cannot be read: {error}.") from None
    layout = find_layout(rows[:HEAD_ROWS], "cells", options.header)
    table = table_of_rows(name, rows, rows[:HEAD_ROWS], layout, options)
    sheets = tuple(book.sheet_names)
    if len(sheets) > 1 and options.sheet is None:
        table.notes.append(f"Read the sheet '{sheet}' of {', '.join(sheets)}. Set sheet to read another.")
    return replace(table, sheets=sheets, how=f"sheet '{sheet}', {table.how}")


def _sheet(book: CalamineWorkbook, options: Options, most_rows: int | None) -> tuple[str, list[Record]]:
    """The sheet that was asked for, or the first visible one with a table of numbers."""
    fallbacks: list[tuple[int, str, list[Record]]] = []
    for name in _candidates(book, options.sheet):
        grid = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False, nrows=most_rows
        )
        rows = [Record(line, list(map(_text, cells))) for line, cells in enumerate(grid, 1)]
        rows = [row for row in rows[options.skip_rows or 0 :] if any(row.cells)]
        margin = min((next(j for j, cell in enumerate(row.cells) if cell) for row in rows), default=0)
        rows = [Record(line, cells[margin:]) for line, cells in rows]
        counts = [sum(map(is_number, row.cells[:200])) for row in rows[:HEAD_ROWS]]
        with_numbers = sum(count > 0 for count in counts)
        # A cover sheet has a few lone numbers too, such as a version and a year.
        if with_numbers >= 10 or sum(count > 1 for count in counts) > 1:
            return name, rows
        fallbacks.append((with_numbers + bool(rows), name, rows))
    return max(fallbacks, key=lambda sheet: sheet[0], default=(0, "", []))[1:]


def _candidates(book: CalamineWorkbook, asked: str | None) -> list[str]:
    names = book.sheet_names
    if asked is None:
        return [
            sheet.name for sheet in book.sheets_metadata if str(sheet.visible).endswith(".Visible")
        ] or names
    if asked in names:
        return [asked]
    if asked.isdecimal() and 1 <= int(asked) <= len(names):
        return [names[int(asked) - 1]]
    raise InputError(
        f"it has no sheet '{asked}'.{did_you_mean(asked, names)} It has: {', '.join(names)}.", "sheet"
    )


def _text(value: object) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
