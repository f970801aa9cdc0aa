"""Writes a table as CSV, XLSX, LaTeX, Markdown, JSON or HTML."""

import json
import math
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from html import escape
from typing import Any, BinaryIO

from rkhs_studio.arrays import Array
from rkhs_studio.errors import InputError
from rkhs_studio.export.escaping import for_latex, for_markdown, for_spreadsheet, shown
from rkhs_studio.formula.latex import tex
from rkhs_studio.plugin.result import plain
from rkhs_studio.plugin.table import Table

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_CELLS_AT_ONCE = 200_000
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384


def write_table(table: Table, kind: str, file: BinaryIO) -> None:
    if kind == "xlsx":
        _write_workbook(table, file)
    else:
        writers: dict[str, Callable[[Table], Iterator[str]]] = {
            "csv": delimited,
            "tex": _latex,
            "md": _markdown,
            "json": _json,
        }
        file.writelines(part.encode() for part in writers[kind](table))


@lru_cache(maxsize=4096)
def _quoted(text: str) -> str:
    text = for_spreadsheet(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _exact(value: Any) -> str:
    """Floats in their shortest round-trip form."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value))
    return _quoted(value if isinstance(value, str) else shown(value, 17))


def _rows(table: Table, text: Callable[[Any], str]) -> Iterator[Iterator[tuple[str, ...]]]:
    """The rows as text, a block at a time."""

    def texts(column: Array) -> Iterator[str]:
        is_plain = text is _exact and column.dtype.kind in "iuf" and (column == column).all()
        return map(repr if is_plain else text, column.tolist())

    step = max(1, _CELLS_AT_ONCE // max(len(table), 1))
    for start in range(0, table.row_count, step):
        yield zip(*(texts(column[start : start + step]) for column in table.values()), strict=True)


def delimited(table: Table, separator: str = ",") -> Iterator[str]:
    """The header, and then blocks of rows. The csv module would take longer than the numbers do."""
    yield separator.join(map(_quoted, table)) + "\r\n"
    for rows in _rows(table, _exact):
        yield "".join([(separator.join(row) or '""') + "\r\n" for row in rows])


def _is_numeric(column: Array) -> bool:
    return column.dtype.kind in "iuf"


def _latex(table: Table) -> Iterator[str]:
    def cell(value: Any) -> str:
        if not isinstance(value, float) or value != value:
            return for_latex(shown(value))
        return f"${tex(value, 12)}$"

    yield (
        "\\begin{tabular}{" + "".join("lr"[_is_numeric(column)] for column in table.values()) + "}\n\\hline\n"
    )
    yield " & ".join(map(for_latex, table)) + " \\\\\n\\hline\n"
    for rows in _rows(table, cell):
        yield "".join(" & ".join(row) + " \\\\\n" for row in rows)
    yield "\\hline\n\\end{tabular}\n"


def _markdown(table: Table) -> Iterator[str]:
    yield "| " + " | ".join(map(for_markdown, table)) + " |\n"
    yield "|" + "|".join("---:" if _is_numeric(column) else ":---" for column in table.values()) + "|\n"
    for rows in _rows(table, lambda value: for_markdown(shown(value, 12))):
        yield "".join("| " + " | ".join(row) + " |\n" for row in rows)


def _json(table: Table) -> Iterator[str]:
    yield json.dumps(plain(table), ensure_ascii=False, allow_nan=False) + "\n"


def as_html(table: Table, most: int, most_columns: int = 40) -> str:
    part = Table({name: table[name][:most] for name in list(table)[:most_columns]})
    kinds = [' class="number"' * _is_numeric(column) for column in part.values()]

    def row(tag: str, cells: Any) -> str:
        return (
            "<tr>"
            + "".join(f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
            + "</tr>\n"
        )

    body = "".join(row("td", cells) for rows in _rows(part, lambda value: shown(value, 10)) for cells in rows)
    is_cut = table.row_count > most or len(table) > most_columns
    remark = f"<p><small>The first {part.row_count:,} of {table.row_count:,} rows, "
    remark += f"and {len(part)} of {len(table):,} columns.</small></p>"
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        f"<table>{row('th', part)}{body}</table></div>" + remark * is_cut
    )


def _write_workbook(table: Table, file: BinaryIO) -> None:
    from xlsxwriter import Workbook

    if table.row_count > _SHEET_ROWS or len(table) > _SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns. Export this table as CSV."
        )
    with Workbook(file, {"constant_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for j, name in enumerate(table):
            sheet.set_column(j, j, min(40, max(14, len(name) + 2)))
            sheet.write_string(0, j, name, bold)
        for i, row in enumerate(zip(*(column.tolist() for column in table.values()), strict=True), 1):
            for j, value in enumerate(row):
                if isinstance(value, bool):
                    sheet.write_boolean(i, j, value)
                elif isinstance(value, int | float) and abs(value) < (
                    math.inf if isinstance(value, float) else 1e15
                ):
                    sheet.write_number(i, j, value)
                elif text := shown(value):
                    sheet.write_string(i, j, text)
