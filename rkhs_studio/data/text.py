"""Delimited and aligned text."""

import io
from itertools import islice

from rkhs_studio.data.cells import is_word
from rkhs_studio.data.layout import Options, find_layout
from rkhs_studio.data.records import records
from rkhs_studio.data.rows import table_of_rows
from rkhs_studio.data.separators import find_separator
from rkhs_studio.data.table import DataTable
from rkhs_studio.errors import InputError

HEAD_ROWS = 200
_HEAD_SIZE = 100_000
#: From this size on, pandas' parser repays its import.
_LARGE = 2_000_000


def read_text(name: str, text: str, options: Options, most_rows: int | None = None) -> DataTable:
    if (place := text.find("\0")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise InputError(f"line {line}: a NUL character. Is this a text table, a workbook or a .npy array?")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    skipped = options.skip_rows or 0
    lines = _first_lines(text, skipped)
    separator = _separator(lines, options, skipped + 1)
    head = list(records(lines, separator, skipped + 1))
    layout = find_layout(head, separator, options.header)
    if len(text) > _LARGE and most_rows is None:
        from rkhs_studio.data.regular import regular_table

        if table := regular_table(name, text, head, layout, options):
            return table
    rows = records(islice(io.StringIO(text), skipped, None), separator, skipped + 1)
    return table_of_rows(name, islice(rows, most_rows), head, layout, options)


def _first_lines(text: str, skipped: int) -> list[str]:
    """Splitting would copy all of a large text."""
    lines: list[str] = []
    start, size = 0, 0
    for number in range(skipped + HEAD_ROWS):
        if start >= len(text) or (size > _HEAD_SIZE and len(lines) >= 8):
            break
        stop = text.find("\n", start) + 1 or len(text)
        if number >= skipped:
            lines.append(text[start:stop])
            size += stop - start
        start = stop
    return lines


def _separator(lines: list[str], options: Options, first_line: int) -> str:
    if options.separator != "auto":
        return options.separator
    has_one_name = bool(lines) and "," not in lines[0] and is_word(lines[0].strip())
    has_commas = options.decimal == "comma" or (options.likely_decimal == "comma" and has_one_name)
    is_one_column = has_commas and not any(set(line.strip()) & set('\t;| "') for line in lines[1:])
    return "tab" if is_one_column else find_separator(lines, first_line)
