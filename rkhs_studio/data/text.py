"""Delimited and aligned text."""

import io
from itertools import islice
from typing import Any

import numpy as np

from rkhs_studio.data.cells import MISSING, is_word
from rkhs_studio.data.layout import Layout, Options, find_layout
from rkhs_studio.data.records import SEPARATORS, Record, records
from rkhs_studio.data.rows import SUMMARY, assembled, converter, table_of_rows, usual_decimal
from rkhs_studio.data.separators import find_separator
from rkhs_studio.data.table import Column, DataTable, column_names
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
    *lines, rest = text.split("\n", skipped + HEAD_ROWS)
    lines = [
        line + "\n" for line in (lines if len(lines) == skipped + HEAD_ROWS else [*lines, rest])[skipped:]
    ]
    lines = lines[: max(8, int(np.searchsorted(np.cumsum([len(line) for line in lines]), _HEAD_SIZE)))]
    separator = options.separator
    if separator == "auto":
        has_one_name = bool(lines) and "," not in lines[0] and is_word(lines[0].strip())
        has_commas = options.decimal == "comma" or (options.likely_decimal == "comma" and has_one_name)
        is_one_column = has_commas and not any(set(line.strip()) & set('\t;| "') for line in lines[1:])
        separator = "tab" if is_one_column else find_separator(lines, skipped + 1)
    head = list(records(lines, separator, skipped + 1))
    layout = find_layout(head, separator, options.header)
    if len(text) > _LARGE and most_rows is None and (table := _regular(name, text, head, layout, options)):
        return table
    rows = records(islice(io.StringIO(text), skipped, None), separator, skipped + 1)
    return table_of_rows(name, islice(rows, most_rows), head, layout, options)


def _regular(name: str, text: str, head: list[Record], layout: Layout, options: Options) -> DataTable | None:
    """The table by pandas' parser, if the file has one full row on each line. Otherwise None."""
    import pandas as pd

    decimal = usual_decimal(head, layout, options)
    body = text.split("\n", layout.first_line - 1)[-1].rstrip("\n")
    count = body.count("\n") + 1
    sign = SEPARATORS.get(layout.separator, "|")
    if (
        sign == "|"
        or "\n#" in body
        or SUMMARY.fullmatch(body[body.rfind("\n") + 1 :].split(sign)[0].strip('"'))
    ):
        return None
    names = column_names(layout.names, layout.width)
    first_rows = [
        row.cells for row in head if row.line >= layout.first_line and len(row.cells) == layout.width
    ]
    probe = converter(name, np.zeros(len(first_rows), np.intp), head, layout, options)
    starts = [probe.column("", cells, False) for cells in zip(*first_rows, strict=True)]
    as_text = [j for j, start in enumerate(starts) if start.values.dtype == object]
    marks = [form for mark in MISSING for form in {mark, mark.upper(), mark.capitalize()}] + ["NaN"]
    missing: Any = {j: marks for j in range(layout.width) if j not in as_text}
    try:
        frame = pd.read_csv(
            io.BytesIO(body.encode()),
            sep=r"\s+" if sign == " " else sign,
            decimal="," if decimal == "comma" and sign != "," else ".",
            header=None,
            dtype=dict.fromkeys(as_text, object),
            na_values=missing,
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except ValueError:
        return None
    if frame.shape != (count, layout.width):
        return None
    ends_blank = frame.iloc[:, -1].isna() | (frame.iloc[:, -1] == "")
    if ends_blank.any():  # pandas pads a short row without a word.
        every = body.split("\n")
        suspects = list(records([every[i] for i in np.flatnonzero(ends_blank)], layout.separator))
        if len(suspects) < ends_blank.sum() or any(
            len(row.cells) != layout.width or not any(row.cells[1:]) for row in suspects
        ):
            return None
    lines = np.arange(count) + layout.first_line
    convert = converter(name, lines, head, layout, options)
    columns = []
    for (title, is_id), (_, series) in zip(names, frame.items(), strict=True):
        if series.dtype.kind in "iuf":
            columns.append(Column(title, series.to_numpy(float), None, is_id))
            continue
        cells = ["" if cell != cell else str(cell).strip() for cell in series.tolist()]
        if layout.names and title in cells:  # The header again, where files were joined.
            return None
        columns.append(convert.column(title, cells, is_id))
    return assembled(name, columns, lines, layout, decimal, [])
