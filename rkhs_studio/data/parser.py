"""Cuts a long text into the cells that `records` would give, with polars."""

import io
from collections import deque
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from rkhs_studio.arrays import Indices, Vector
from rkhs_studio.data.grid import Cells, Grid
from rkhs_studio.data.layout import HEAD_COLUMNS, Layout
from rkhs_studio.data.outline import Outline
from rkhs_studio.data.records import INVISIBLE, SEPARATORS, records
from rkhs_studio.errors import InputError

#: A call of polars costs about as much as reading so many more rows.
_CALL = 2000


class _Text:
    """Rows that polars reads."""

    def __init__(self, outline: Outline, layout: Layout) -> None:
        self.outline, self.layout = outline, layout
        #: The decimal mark with which numbers are read.
        self.has_comma = "comma" in layout.marks
        #: How many rows may yet be read by themselves, before reading all is the better bargain.
        self._allowance = outline.count // 3
        self._last: tuple[bytes, list[pl.Series]] | None = None

    def read(self) -> tuple[pl.DataFrame, bool]:
        """The columns, and whether each null among numbers is a gap. If not, it is any cell but a number."""
        layout, raw, skipped = self.layout, self.outline.raw, self.outline.skipped
        numeric = dict.fromkeys(map(str, [*layout.numeric, *range(HEAD_COLUMNS, layout.width)]), pl.Float64)
        if not numeric or (self.has_comma and ("point" in layout.marks or self.outline.sign == ",")):
            return self._frame(raw, skipped), False
        gaps = dict.fromkeys(numeric, layout.gap) if layout.gap else None
        how = {"numeric": numeric, "decimal_comma": self.has_comma}
        try:
            frame, is_strict = self._frame(raw, skipped, null_values=gaps, **how), True
        except pl.exceptions.ComputeError:
            frame, is_strict = self._frame(raw, skipped, ignore_errors=True, **how), False
        if self.has_comma:  # polars takes a point for a decimal mark even so, and 1.200 is over a thousand.
            points = frame.select(pl.col(pl.String).str.count_matches(".", literal=True).sum())
            if sum(column.item() for column in points) != self.outline.count_of("."):
                return self._frame(raw, skipped), False
        return frame, is_strict

    def _frame(self, raw: bytes, skipped: int, numeric: Any = (), **how: Any) -> pl.DataFrame:
        frame = pl.read_csv(
            raw,
            has_header=False,
            skip_lines=skipped,
            separator=self.outline.sign,
            quote_char=self.outline.quote,
            schema=dict.fromkeys(map(str, range(self.layout.width)), pl.String) | dict(numeric),
            **how,
        )
        texts = pl.col(pl.String).str.strip_chars(INVISIBLE)
        if len(self.outline.continued):
            texts = texts.str.replace_all("\r\n", "\n", literal=True)
        return frame.with_columns(texts)

    @cached_property
    def _strings(self) -> list[pl.Series]:
        self._allowance = 0
        return self._frame(self.outline.raw, self.outline.skipped).get_columns()

    def strings(self, place: int, rows: Indices | None) -> pl.Series:
        """The text of a column. That of a few rows, such as gaps or a total, is read from their lines."""
        if rows is None:
            return self._strings[place]
        last = self._last  # Another thread may replace it, since a table is shared.
        if last is None or last[0] != rows.tobytes():
            self._allowance -= len(rows) + _CALL
            if self._allowance < 0:
                return self._strings[place].gather(rows)
            # polars goes by the first and last line.
            full = self.outline.sign.join("0" * self.layout.width).encode()
            raw = b"\n".join([full, *self.outline.texts(rows), full])
            last = self._last = rows.tobytes(), self._frame(raw, 0, truncate_ragged_lines=True).get_columns()
        return last[1][place][1:-1]

    def widths(self, last: pl.Series) -> Indices:
        """polars pads a short row without a word. A long one passes only if a separator ends the text."""
        widths = np.full(len(last), self.layout.width)
        if last.has_nulls():
            rows = last.is_null().arg_true().to_numpy().astype(np.intp)
            widths[rows] = np.minimum(self.outline.widths(rows), self.layout.width)
        return widths


class SeriesCells(Cells):
    """Text that polars holds."""

    def __init__(self, series: pl.Series) -> None:
        self._series, self._plain = series, {}

    def __len__(self) -> int:
        return len(self._series)

    def __getitem__(self, place: Any) -> Any:
        return self._series[place].to_list() if isinstance(place, slice) else self._series[int(place)]

    def take(self, rows: Indices) -> Cells:
        return SeriesCells(self._series.gather(rows))

    @cached_property
    def coded(self) -> tuple[list[str], Indices]:
        texts = self._series.unique(maintain_order=True)
        if len(texts) == len(self._series):
            return texts.to_list(), np.arange(len(texts))
        places = self._series.replace_strict(texts, np.arange(len(texts)), return_dtype=pl.Int64)
        return texts.to_list(), places.to_numpy()

    def _parsed(self, has_comma: bool) -> Vector:
        texts = self._series
        if has_comma:
            texts = texts.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        return texts.cast(pl.Float64, strict=False).to_numpy()


class _NumberCells(SeriesCells):
    """The text of a column of numbers is read only as far as someone asks for it.

    `is_clean`: each cell is known to be a number or a gap.
    """

    def __init__(
        self, text: _Text, place: int, numbers: Vector, is_clean: bool, rows: Indices | None = None
    ) -> None:
        self._text, self._place, self._numbers, self._rows = text, place, numbers, rows
        self._is_clean, self._plain = is_clean, {}

    @cached_property
    def _series(self) -> pl.Series:  # type: ignore[override]
        return self._text.strings(self._place, self._rows).fill_null("")

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: Any) -> Any:
        chosen = range(len(self))[place]
        if isinstance(chosen, int):
            return self[chosen : chosen + 1][0]
        return self.take(np.arange(chosen.start, chosen.stop, chosen.step))._series.to_list()

    def take(self, rows: Indices) -> "_NumberCells":
        chosen = rows if self._rows is None else self._rows[rows]
        return _NumberCells(self._text, self._place, self._numbers[rows], self._is_clean, chosen)

    def _parsed(self, has_comma: bool) -> Vector:
        # A space after a number makes it null too. Gaps are few or alike, and such numbers are not.
        is_padded = not self._is_clean and 2 * np.count_nonzero(np.isnan(self._numbers)) > len(self)
        return super()._parsed(has_comma) if is_padded or has_comma != self._text.has_comma else self._numbers

    def unread(self, has_comma: bool) -> Indices:
        if self._is_clean and has_comma == self._text.has_comma:
            return np.empty(0, np.intp)
        return super().unread(has_comma)


def _cells(text: _Text, frame: pl.DataFrame, is_strict: bool) -> list[Cells]:
    numeric = frame.select(pl.col(pl.Float64))
    matrix = numeric.to_numpy(order="fortran").T if numeric.width else ()  # Older polars needs a column.
    vectors = dict(zip(numeric.columns, matrix, strict=True))
    cells: list[Cells] = []
    for place, column in enumerate(frame):
        if (numbers := vectors.get(column.name)) is None:
            cells.append(SeriesCells(column.fill_null("")))
        else:
            is_clean = is_strict and np.count_nonzero(np.isnan(numbers)) == column.null_count()
            cells.append(_NumberCells(text, place, numbers, bool(is_clean)))
    return cells


def _check_cells_of_several_lines(outline: Outline, layout: Layout) -> None:
    """A quote that is left open looks like the start of one, and `records` knows them apart."""
    raw = b"\n".join(outline.texts(np.unique(outline.continued)))
    deque(records(io.TextIOWrapper(io.BytesIO(raw), "utf-8"), layout.dialect), maxlen=0)


def parsed_grid(raw: bytes, skipped: int, layout: Layout) -> Grid | None:
    """The rows after the first `skipped` lines. None if polars might cut them otherwise than `records`, as
    at a stray quote, or if a row is too long."""
    separator, quote = layout.dialect
    if separator not in ("tab", "semicolon", "comma", "space") or quote is None:
        return None
    if separator == "space":
        if b'"' in raw or b"'" in raw or b"---" in raw or b"===" in raw or not raw.isascii():
            return None
        raw = b"\n".join([b" ".join(line.split()) for line in raw.splitlines()])
    if raw.startswith((b"x^", b"x\x01", b"x\xda")):  # polars would take the heading x^2 for zlib's signature.
        raw, skipped = b"\n" + raw, skipped + 1
    if not (outline := Outline.of(raw, skipped, SEPARATORS[separator], quote)):
        return None
    text = _Text(outline, layout)
    try:
        if len(outline.continued):
            _check_cells_of_several_lines(outline, layout)
        frame, is_strict = text.read()
    except (pl.exceptions.PolarsError, InputError):
        return None
    if len(frame) != outline.count:
        return None
    return Grid(outline.lines(), text.widths(frame.to_series(-1)), _cells(text, frame, is_strict))
