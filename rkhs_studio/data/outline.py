"""Where the rows and cells of a long delimited text are. Each kind of sign has a mask with a bit for each
byte, so that one step of numpy judges 64 bytes."""

import codecs
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Array, Indices

#: So many bytes stay in the processor's cache while they are searched.
_BLOCK = 2**18


def _mask(raw: bytes, sign: str, start: int = 0) -> Array:
    """The places of a sign from `start` on, with room for one more at the end."""
    signs, mask = np.frombuffer(raw, np.uint8), np.zeros(len(raw) // 64 + 1, "<u8")
    if (first := raw.find(ord(sign), start)) >= 0:
        for place in range(first - first % 64, len(raw), _BLOCK):
            bits = np.packbits(signs[place : place + _BLOCK] == ord(sign), bitorder="little")
            mask.view(np.uint8)[place // 8 :][: len(bits)] = bits
        mask[first // 64] &= ~np.uint64((1 << first % 64) - 1)
    return mask


def _with(mask: Array, place: int) -> Array:
    mask[place // 64] |= np.uint64(1 << place % 64)
    return mask


def _after(mask: Array) -> Array:
    moved = mask << 1
    moved[1:] |= mask[:-1] >> 63
    return moved


def _between(marks: Array) -> Array:
    """From the first mark up to the second, from the third up to the fourth, and so on."""
    inside = marks.copy()
    for step in (1, 2, 4, 8, 16, 32):
        inside ^= inside << step
    inside[1:] ^= -np.bitwise_xor.accumulate(inside[:-1] >> 63)
    return inside


def _count(mask: Array) -> int:
    return int(np.bitwise_count(mask).sum())


class _Places:
    """The places that a mask marks, in their order, without a list of them."""

    def __init__(self, mask: Array) -> None:
        self._mask = mask
        self._before = np.r_[0, np.bitwise_count(mask).cumsum(dtype=np.intp)]

    def __getitem__(self, numbers: Indices) -> Indices:
        words = self._before.searchsorted(numbers, "right") - 1
        bits, passed = self._mask[words], numbers - self._before[words]
        for k in range(passed.max(initial=0)):
            bits &= bits - (passed > k)
        return np.asarray(64 * words + np.bitwise_count(~bits & (bits - 1)))

    def count_before(self, places: Indices) -> Indices:
        words, lower = places // 64, (np.uint64(1) << (places % 64).astype(np.uint64)) - 1
        return np.asarray(self._before[words] + np.bitwise_count(self._mask[words] & lower))


@dataclass(frozen=True, eq=False)
class Outline:
    """The rows of a text after its `skipped` lines, from the byte `start` on."""

    raw: bytes
    skipped: int
    start: int
    sign: str
    #: None if no cell is quoted.
    quote: str | None
    _breaks: Array
    #: The bytes that are in no quoted cell.
    _bare: Array | None

    @classmethod
    def of(cls, raw: bytes, skipped: int, sign: str, quote: str) -> "Outline | None":
        """None if parsers may differ on the text: it has a lone carriage return, or a stray quote among
        quoted cells."""
        breaks = _mask(raw, "\n")
        returns = _mask(raw, "\r") if b"\r" in raw else None
        if returns is not None and (_after(returns) & ~breaks).any():
            return None
        if not raw.endswith(b"\n"):
            _with(breaks, len(raw))
        start = len(codecs.BOM_UTF8) if raw.startswith(codecs.BOM_UTF8) else 0
        for _ in range(skipped):
            start = raw.find(b"\n", start) + 1 or len(raw)
        unquoted = cls(raw, skipped, start, sign, None, breaks, None)
        if raw.find(ord(quote), start) < 0:
            return unquoted
        quotes, edges = _mask(raw, quote, start), _mask(raw, sign) | breaks
        inside, cells = _between(quotes), _with(_after(edges), start)
        bare, ends = ~inside, edges if returns is None else edges | returns
        # A quote opens a cell, closes one, or is doubled in one.
        strays = (quotes & inside & ~(cells | _after(quotes))) | (_after(quotes & bare) & ~(ends | quotes))
        if _count(quotes) % 2 == 0 and not strays.any():
            return cls(raw, skipped, start, sign, quote, breaks, bare)
        spaces = _mask(raw, " ")  # Those at the start of a cell are passed over.
        return None if (quotes & (cells | _after(spaces & (cells | _after(spaces))))).any() else unquoted

    def _unquoted(self, mask: Array) -> Array:
        return mask if self._bare is None else mask & self._bare

    @cached_property
    def count(self) -> int:
        return _count(self._unquoted(self._breaks)) - self.skipped

    def count_of(self, sign: str) -> int:
        return _count(_mask(self.raw, sign, self.start))

    @cached_property
    def _ends(self) -> _Places:
        return _Places(self._unquoted(self._breaks))

    def _spans(self, rows: Indices) -> tuple[Indices, Indices]:
        numbers = rows + self.skipped
        starts = np.where(rows > 0, self._ends[np.maximum(numbers - 1, 0)] + 1, self.start)
        return starts, self._ends[numbers]

    def texts(self, rows: Indices) -> list[bytes]:
        starts, stops = self._spans(rows)
        return [self.raw[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]

    def widths(self, rows: Indices) -> Indices:
        signs, (starts, stops) = _Places(self._unquoted(_mask(self.raw, self.sign))), self._spans(rows)
        return signs.count_before(stops) - signs.count_before(starts) + 1

    @cached_property
    def continued(self) -> Indices:
        """For each line break within a cell, its row."""
        if self._bare is None or not (inner := self._breaks & ~self._bare).any():
            return np.empty(0, np.intp)
        return self._ends.count_before(_Places(inner)[np.arange(_count(inner))]) - self.skipped

    def lines(self) -> Indices:
        """The line on which each row starts, from 0 for the first row's."""
        rows = np.arange(self.count)
        return rows + self.continued.searchsorted(rows) if len(self.continued) else rows
