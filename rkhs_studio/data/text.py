"""Delimited and aligned text."""

import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from rkhs_studio.data.assembly import table_of_grid, table_of_records
from rkhs_studio.data.cells import is_number
from rkhs_studio.data.grid import Grid
from rkhs_studio.data.layout import HEAD_ROWS, Layout, find_layout
from rkhs_studio.data.options import Options
from rkhs_studio.data.orange import declared_table, orange_layout
from rkhs_studio.data.records import Dialect, Record, records
from rkhs_studio.data.separators import find_dialect
from rkhs_studio.data.table import DataTable
from rkhs_studio.errors import InputError

_HEAD_SIZE, _START = 100_000, 2**18
#: polars repays its import from so many bytes on, and its memory from so many more for each column.
_LONG, _LONG_COLUMN = 1_000_000, 2_000
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def _evidence(raw: bytes) -> bytes:
    """ASCII reads the same in UTF-8 and in Windows-1252, so after the start only other bytes tell them apart.
    They are taken eight at a time, which keeps UTF-16 in step, and with the eight that follow."""
    words = np.frombuffer(raw, np.uint64, len(raw) // 8)
    is_kept = np.bitwise_and(words, 0x8080808080808080, out=np.empty(len(words), bool), casting="unsafe")
    is_kept[: _START // 8] = True
    is_kept[1:] |= is_kept[:-1].copy()
    return words[is_kept].tobytes() + raw[words.nbytes :]


def as_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text in UTF-8, and a note if its encoding was assumed."""
    import chardet

    evidence = b"" if encoding else _evidence(raw)
    codec = (
        encoding
        or chardet.detect(
            evidence,
            max_bytes=len(raw) + 1,
            include_encodings=[*_UNICODE, "cp1252"],
            compat_names=False,
        )["encoding"]
    )
    if codec is None:
        raise InputError(
            "this is no text table, nor any other format that the studio reads. If it is text, set encoding."
        )
    is_utf8 = not encoding and codec in ("ascii", "utf-8")
    try:
        is_whole = is_utf8 and evidence.decode(codec, "ignore").encode() == evidence
        text = raw if is_whole else raw.decode(codec).encode()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"line {line}: this is not text in {codec if encoding else 'Unicode or Windows-1252'}. "
            "Set encoding to that of the file, such as cp1250, cp1251, gbk or shift_jis."
        ) from None
    note = (
        "The file is not Unicode, and its encoding was assumed to be Windows-1252. If its letters look "
        "wrong, set encoding, for example to cp1250, cp1251, gbk or shift_jis."
    )
    return text, [] if encoding or codec in _UNICODE or text == raw else [note]


def read_text(name: str, raw: bytes, options: Options, most_rows: int | None = None) -> DataTable:
    """`raw` is UTF-8."""
    if (place := raw.find(b"\0")) >= 0:
        line = raw.count(b"\n", 0, place) + 1
        raise InputError(f"line {line}: a NUL character. Is this a text table, and in this encoding?")
    skipped = options.skip_rows or 0
    head = first_lines(raw, skipped)
    if dialect := _triangular(head):
        rows = _squared(list(records(_lines(raw, skipped), dialect, skipped + 1)))
        return table_of_records(name, rows, dialect, options)
    declared = orange_layout(head, skipped + 1) if options.header == "auto" else None
    layout = declared or layout_of(head, options)
    table = table_of_grid(name, grid_of(raw, layout.first_line - 1, layout, most_rows), layout, options)
    return declared_table(table, head) if declared else table


def layout_of(head: list[str], options: Options) -> Layout:
    dialect = find_dialect(head, options)
    rows = list(records(head, dialect, (options.skip_rows or 0) + 1))
    if dialect.separator == "formulas":  # It is found only under a header.
        return Layout(dialect, len(rows[0].cells), rows[1].line, rows[0].cells, rows[:1], marks={"point"})
    return find_layout(rows, dialect, options.header)


def grid_of(
    raw: bytes, skipped: int, layout: Layout, most_rows: int | None = None, lines_before: int = 0
) -> Grid:
    """The cells of the lines after the first `skipped`, in a text that has `lines_before` it in its file."""
    if most_rows is None and len(raw) > _LONG + _LONG_COLUMN * layout.width:
        from rkhs_studio.data.parser import parsed_grid

        if grid := parsed_grid(raw, skipped, layout):
            return replace(grid, lines=grid.lines + lines_before + skipped + 1)
    start = skipped
    if layout.dialect.separator == "fixed" and layout.headings:  # The header shows where the columns are.
        start = min(skipped, layout.headings[0].line - 1)
    rows = records(_lines(raw, start), layout.dialect, lines_before + start + 1)
    return Grid.of(islice((row for row in rows if row.line > skipped), most_rows), layout.width)


def _lines(raw: bytes, skipped: int) -> Iterator[str]:
    return islice(io.TextIOWrapper(io.BytesIO(raw), "utf-8-sig"), skipped, None)


def first_lines(raw: bytes, skipped: int) -> list[str]:
    """Those that show the layout. Comments do not count, and they end outside a quoted cell."""
    lines: list[str] = []
    count = size = quotes = 0
    for line in _lines(raw, skipped):
        is_enough = count >= HEAD_ROWS or (size > _HEAD_SIZE and count >= 8)
        if is_enough and (quotes % 2 == 0 or count >= 2 * HEAD_ROWS):
            break
        lines.append(line)
        if line.strip() and not (line.startswith(("#", "%")) and len(lines) < 25 * HEAD_ROWS):
            count, size, quotes = count + 1, size + len(line), quotes + line.count('"')
    return lines


def _triangular(head: list[str]) -> Dialect | None:
    """The dialect in which each row has one number more than the last, or one fewer, if there is one."""
    for separator in ("tab", "semicolon", "comma", "space"):
        try:
            rows = [row.cells for row in islice(records(head, Dialect(separator, None)), 12)]
        except InputError:
            continue
        body = rows[1:] if len(rows) > 3 else rows
        steps = {len(after) - len(before) for before, after in pairwise(body)}
        ends = (
            len(body[0]) <= 3 if steps == {1} else steps == {-1} and (len(body[-1]) <= 2 or len(rows) == 12)
        )
        if ends and len(body) > 2 and all(map(_is_entry, (cell for row in body for cell in row[1:]))):
            return Dialect(separator)
    return None


def _is_entry(cell: str) -> bool:
    return all(map(is_number, cell.split("/", 1)))


def _squared(rows: list[Record]) -> list[Record]:
    """A triangle with its other half as empty cells. An upper one keeps the rows' names in front."""
    is_lower = len(rows[-1].cells) > len(rows[-2].cells)
    start = int(
        len(rows[1].cells) - len(rows[0].cells) != (1 if is_lower else -1)
        or not any(map(_is_entry, rows[0].cells))
    )
    width = max(len(row.cells) for row in rows[start:])
    if width > len(rows) + 1:
        raise InputError(f"line {rows[-1].line}: the rows get shorter, as in a triangle that is cut off.")
    squared = rows[:start]
    for line, cells in rows[start:]:
        place = len(cells) if is_lower else int(not _is_entry(cells[0]))
        squared.append(Record(line, cells[:place] + [""] * (width - len(cells)) + cells[place:]))
    return squared
