"""Cuts a long text into the cells that `records` would give, with polars."""

import csv
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from rkhs_studio.arrays import Array, Indices, Vector
from rkhs_studio.data.grid import Cells, Grid
from rkhs_studio.data.layout import HEAD_COLUMNS, Layout
from rkhs_studio.data.records import INVISIBLE, SEPARATORS

#: So many bytes stay in the processor's cache while they are searched.
_BLOCK = 2**18
#: A call of polars costs about as much as reading so many more rows.
_CALL = 2000


def _blocks(raw: bytes, overlap: int = 0) -> Iterator[Array]:
    signs = np.frombuffer(raw, np.uint8)
    return (signs[start : start + _BLOCK + overlap] for start in range(0, len(raw), _BLOCK))


def _places(raw: bytes, sign: int) -> Indices:
    return np.concatenate(
        [np.flatnonzero(block == sign) + k * _BLOCK for k, block in enumerate(_blocks(raw))]
    )


class _Text:
    """Lines from which polars reads a row each."""

    def __init__(self, raw: bytes, skipped: int, layout: Layout) -> None:
        self.raw, self.skipped, self.layout = raw, skipped, layout
        self.sign, self.quote = SEPARATORS[layout.dialect.separator], layout.dialect.quote
        breaks = sum(int(np.count_nonzero(block == ord("\n"))) for block in _blocks(raw))
        self.count = breaks + (not raw.endswith(b"\n")) - skipped
        #: How many rows may yet be read by themselves, before reading all is the better bargain.
        self._allowance = self.count // 3
        self._last: tuple[bytes, list[pl.Series]] | None = None

    def read(self, numeric: set[int]) -> list[pl.Series]:
        """A cell that is no number is null in a column of numbers."""
        return self._columns(self.raw, self.skipped, numeric)

    def _columns(self, raw: bytes, skipped: int, numeric: set[int]) -> list[pl.Series]:
        frame = pl.read_csv(
            raw,
            has_header=False,
            skip_lines=skipped,
            separator=self.sign,
            quote_char=self.quote,
            schema={str(j): pl.Float64 if j in numeric else pl.String for j in range(self.layout.width)},
            ignore_errors=bool(numeric),
        )
        return frame.with_columns(pl.col(pl.String).str.strip_chars(INVISIBLE)).get_columns()

    @cached_property
    def _strings(self) -> list[pl.Series]:
        self._allowance = 0
        return self.read(set())

    def strings(self, place: int, rows: Indices | None) -> pl.Series:
        """The text of a column. That of a few rows, such as gaps or a total, is read from their lines."""
        if rows is None:
            return self._strings[place]
        if self._last is None or self._last[0] != rows.tobytes():
            self._allowance -= len(rows) + _CALL
            if self._allowance < 0:
                return self._strings[place].gather(rows)
            full = self.sign.join("0" * self.layout.width).encode()  # polars goes by the first and last line.
            columns = self._columns(b"\n".join([full, *self._lines(rows), full]), 0, set())
            self._last = rows.tobytes(), columns
        return self._last[1][place][1:-1]

    @cached_property
    def _ends(self) -> Indices:
        return np.concatenate([[-1], _places(self.raw, ord("\n")), [len(self.raw)]])[self.skipped :]

    def _lines(self, rows: Indices) -> list[bytes]:
        spans = zip(self._ends[rows].tolist(), self._ends[rows + 1].tolist(), strict=True)
        return [self.raw[start + 1 : stop] for start, stop in spans]

    def widths(self, last: pl.Series) -> Indices:
        """polars pads a short row without a word."""
        widths = np.full(len(last), self.layout.width)
        if last.has_nulls():
            rows = last.is_null().arg_true().to_numpy()
            lines = map(bytes.decode, self._lines(rows))
            widths[rows] = list(map(len, csv.reader(lines, delimiter=self.sign, quotechar=self.quote)))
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
    """The text of a column of numbers is read only as far as someone asks for it."""

    def __init__(self, text: _Text, place: int, numbers: Vector, rows: Indices | None = None) -> None:
        self._text, self._place, self._numbers, self._rows = text, place, numbers, rows
        self._plain = {}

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
        return _NumberCells(self._text, self._place, self._numbers[rows], chosen)

    def _parsed(self, has_comma: bool) -> Vector:
        # A space after a number makes it null too. Gaps are few or alike, and such numbers are not.
        if has_comma or 2 * np.count_nonzero(np.isnan(self._numbers)) > len(self):
            return super()._parsed(has_comma)
        return self._numbers


def _cells(text: _Text, place: int, column: pl.Series) -> Cells:
    if column.dtype == pl.String:
        return SeriesCells(column.fill_null(""))
    # numpy's memory comes in large pages, which makes this thrice as quick as polars' own joining.
    return _NumberCells(text, place, np.concatenate([chunk.to_numpy() for chunk in column.get_chunks()]))


def _has_lone_return(raw: bytes) -> bool:
    pairs = ((block[:-1] == ord("\r")) & (block[1:] != ord("\n")) for block in _blocks(raw, overlap=1))
    return b"\r" in raw and (raw.endswith(b"\r") or any(map(np.any, pairs)))


def _quotes_whole_cells(raw: bytes, mark: bytes, sign: bytes) -> bool:
    """Whether the quotes come in pairs, each of which opens a cell and closes it, or is doubled in one."""
    signs, places = np.frombuffer(raw, np.uint8), _places(raw, ord(mark))
    outside = signs.take(np.r_[places[::2] - 1, places[1::2] + 1], mode="clip")
    return len(places) % 2 == 0 and bool(np.isin(outside, list(b"\r\n" + mark + sign)).all())


def parsed_grid(raw: bytes, skipped: int, layout: Layout) -> Grid | None:
    """The lines after the first `skipped`. None if polars cannot take each of them for one row: a cell has
    several lines or a stray quote, or a row is too long."""
    separator, quote = layout.dialect
    if separator not in ("tab", "semicolon", "comma", "space") or quote is None:
        return None
    if separator == "space":
        if b'"' in raw or b"'" in raw or b"---" in raw or b"===" in raw or not raw.isascii():
            return None
        raw = b"\n".join([b" ".join(line.split()) for line in raw.splitlines()])
    if _has_lone_return(raw):
        return None
    mark, sign = quote.encode(), SEPARATORS[separator].encode()
    if mark in raw and re.search(
        b" %s(?<![^ \n%s] %s)" % (mark, sign, mark), raw
    ):  # A space before a cell's quote.
        return None
    text = _Text(raw, skipped, layout)
    try:
        # Only a reading as text objects to a stray quote.
        as_text = "comma" in layout.marks or (mark in raw and not _quotes_whole_cells(raw, mark, sign))
        columns = text.read(set() if as_text else {*layout.numeric, *range(HEAD_COLUMNS, layout.width)})
        if len(columns[0]) != text.count:
            return None
        widths = text.widths(columns[-1])
    except (pl.exceptions.PolarsError, csv.Error):
        return None
    cells = [_cells(text, j, column) for j, column in enumerate(columns)]
    return Grid(np.arange(len(widths)), widths, cells)
