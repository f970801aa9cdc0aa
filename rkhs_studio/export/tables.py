"""Writes a table as CSV, XLSX, LaTeX, Markdown, JSON or HTML."""

import codecs
import io
import json
import math
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from rkhs_studio.arrays import Array
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.export.latex_table import PAGE_WIDTH, as_latex
from rkhs_studio.export.look import Look
from rkhs_studio.plugin.result import plain
from rkhs_studio.plugin.table import Table
from rkhs_studio.typesetting.escaping import encoded, for_markdown, for_spreadsheet, visible

if TYPE_CHECKING:
    import polars as pl

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_CELLS_AT_ONCE = 200_000
#: polars repays its import from so many cells on, and its calls from so many more for each column.
_LONG, _LONG_COLUMN = 200_000, 100
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384
_CELL_CHARACTERS = 32_767
#: Less than the 7.2 at 10 points, since the columns of some classes are narrower than 3.4 inches.
_EM_TO_THE_INCH = 6.2


def write_table(table: Table, kind: str, look: Look, file: BinaryIO) -> None:
    """Of the look, only the width counts, and only for LaTeX."""
    if kind == "xlsx":
        _write_workbook(table, file)
    elif kind == "csv" and table.row_count * len(table) >= _LONG + _LONG_COLUMN * len(table):
        _write_long_csv(table, file)
    else:
        writers: dict[str, Callable[[Table], Iterator[str]]] = {
            "csv": delimited,
            "tex": partial(as_latex, width=min(PAGE_WIDTH, max(look.width, 3.4) * _EM_TO_THE_INCH)),
            "md": _markdown,
            "json": _json,
        }
        if kind == "csv" and not _is_ascii(table):
            file.write(codecs.BOM_UTF8)  # Without it, Excel takes the file to be in the system's code page.
        file.writelines(map(encoded, writers[kind](table)))


def _is_ascii(table: Table) -> bool:
    texts = [list(table), *(column.tolist() for column in table.values() if column.dtype.kind not in "biufM")]
    return all("".join(map(str, cells)).isascii() for cells in texts)


@cached(4096)
def _quoted(text: str) -> str:
    text = for_spreadsheet(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _exact(value: Any) -> str:
    """Floats in their shortest round-trip form."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value))
    return _quoted(value if isinstance(value, str) else visible(value, 17))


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


def _series(column: Array) -> "pl.Series":
    """polars spells numbers and dates. All else comes to it as text, guarded and quoted already."""
    import polars as pl

    if column.dtype.kind == "f":
        return pl.Series(column.astype(float, copy=False), nan_to_null=True)
    if column.dtype.kind in "biu":
        return pl.Series(column)
    if column.dtype.name == "datetime64[D]":
        return pl.Series(column)
    if column.dtype.name == "datetime64[s]":
        return pl.Series(column.astype("M8[ms]"))
    cells = column.tolist()
    if isinstance(cells[0], str):
        # A later cell is no text, or has a byte that is no character.
        with suppress(TypeError, ValueError):
            return _guarded(pl.Series(cells, dtype=pl.String))
    return pl.Series([encoded(_exact(cell)).decode() or None for cell in cells], dtype=pl.String)


def _guarded(texts: "pl.Series") -> "pl.Series":
    kinds = texts.unique()
    odd = kinds.filter(kinds.str.contains(rf"^\W|^$|{_NEEDS_QUOTES.pattern}"))
    return texts.replace(odd, [_quoted(text) or None for text in odd]) if len(odd) else texts


class _Outlet:
    """A file that keeps its error, such as a full disk's, of which polars passes on only the words."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.error: BaseException | None = None

    def write(self, content: bytes) -> int:
        try:
            return self._file.write(content)
        except BaseException as error:
            self.error = error
            raise

    def flush(self) -> None:
        """That is left to the file's owner."""


def _write_long_csv(table: Table, file: BinaryIO) -> None:
    import polars as pl

    header, texts = next(delimited(table)), pl.col(pl.String)
    frame = pl.DataFrame({str(j): _series(column) for j, column in enumerate(table.values())})
    are_wide = frame.select((texts.str.len_bytes() > texts.str.len_chars()).any())
    if not header.isascii() or any(column.item() for column in are_wide):
        file.write(codecs.BOM_UTF8)
    file.write(encoded(header))
    outlet = _Outlet(file)
    try:
        frame.write_csv(
            cast(BinaryIO, outlet),
            include_header=False,
            line_terminator="\r\n",
            quote_style="never",
            null_value='""' if len(table) == 1 else "",
            datetime_format="%Y-%m-%d %H:%M:%S",
        )
    finally:
        if outlet.error:
            raise outlet.error from None


def _markdown(table: Table) -> Iterator[str]:
    yield "| " + " | ".join(map(for_markdown, table)) + " |\n"
    yield "|" + "|".join("---:" if cells.dtype.kind in "iuf" else ":---" for cells in table.values()) + "|\n"
    for rows in _rows(table, lambda value: for_markdown(visible(value, 12))):
        yield "".join("| " + " | ".join(row) + " |\n" for row in rows)


def _json(table: Table) -> Iterator[str]:
    yield json.dumps(plain(table), ensure_ascii=False, allow_nan=False) + "\n"


def _write_workbook(table: Table, file: BinaryIO) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if table.row_count > _SHEET_ROWS or len(table) > _SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns. Export this table as CSV."
        )
    # The archive is made in memory: one that fails on the disk prints a traceback when it is collected.
    archive = io.BytesIO()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(archive, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        try:
            _fill(book, sheet, table)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            with suppress(OSError):
                sheet.row_data_fh.close()
    file.write(archive.getbuffer())


def _fill(book: Any, sheet: Any, table: Table) -> None:
    bold, day = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd"})
    moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def write_text(i: int, j: int, text: str, *style: Any) -> None:
        if len(text) > _CELL_CHARACTERS:
            raise InputError(
                f"A sheet's cell holds {_CELL_CHARACTERS:,} characters, and that in row {i + 1:,}, "
                f"column {j + 1} would have {len(text):,}. Export this table as CSV."
            )
        sheet.write_string(i, j, encoded(text).decode(), *style)

    sheet.freeze_panes(1, 0)
    for j, name in enumerate(table):
        sheet.set_column(j, j, min(40, max(20 if table[name].dtype.kind == "M" else 14, len(name) + 2)))
        write_text(0, j, name, bold)
    for i, row in enumerate(zip(*(column.tolist() for column in table.values()), strict=True), 1):
        for j, value in enumerate(row):
            if isinstance(value, bool):
                sheet.write_boolean(i, j, value)
            elif isinstance(value, date) and value.year > 1900:  # A sheet has no earlier dates.
                sheet.write_datetime(i, j, value, moment if isinstance(value, datetime) else day)
            elif isinstance(value, int | float) and abs(value) < (
                math.inf if isinstance(value, float) else 1e15
            ):
                sheet.write_number(i, j, value)
            elif text := visible(value):
                write_text(i, j, text)
