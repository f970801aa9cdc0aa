"""A user's table, once read."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rkhs_studio.arrays import Array, Indices, Vector
from rkhs_studio.data.cells import gaps_among_words
from rkhs_studio.data.dates import as_dates
from rkhs_studio.data.grid import Cells
from rkhs_studio.errors import InputError, did_you_mean

#: A category is a column that its file or its data frame declares to be one.
ColumnKind = Literal["number", "boolean", "date", "category", "text"]

#: These may head a measurement too: a price index, the observed value, or nitric oxide.
_VAGUE = re.compile(r"(?i)index|no\.?|nr\.?|obs")
_IDENTIFIER = re.compile(
    r"(?i:id|idx|index|row|#|no\.?|nr\.?|n°|obs|uuid|row[ _.]?(?:names?|labels?)|__index_level_\d__"
    r"|unnamed: 0(?:\.\d+)?|\.\.\.1|level_0|.*[ _.-](?:id|uuid|nr\.?)|id[ _.-].*|s[lr]?\.? ?no\.?"
    r"|(?:sample|row|case|subject|record|serial|patient|observation)[ _.-]?"
    r"(?:id|number|num|no\.?|nr\.?|#|index))|.*[a-z]I[dD]"
)
#: Every whole number below this is a float.
EXACT_INTEGERS = 2**53
#: So many cells are enough to see how a column is written.
_LOOKED_AT = 1000
_MOST_CODES = 50


def are_whole(numbers: Array) -> bool:
    """Neither a gap nor infinity is. Most columns show a fraction at their start."""
    parts = numbers[:20], numbers
    return all((part == np.rint(part)).all() for part in parts) and bool(np.isfinite(numbers).all())


def names_an_identifier(heading: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(heading))


def may_identify(heading: str, numbers: Vector) -> bool:
    """Whether a column's numbers bear out a heading that is an identifier's."""
    if not _VAGUE.fullmatch(heading):
        return True
    known = numbers[np.isfinite(numbers)]
    is_distinct = (np.diff(known if heading == "NO" else np.sort(known)) > 0).all()
    return bool(is_distinct and are_whole(known))


@dataclass(frozen=True, eq=False)
class DataColumn:
    """`numbers` has NaN where a value is missing, and is None unless the `kind` is "number".

    `cells` is the text as it was written, where there is any. `fault` says why a column that looks numeric
    cannot be used as numbers, and `remark` why one that is partly numeric counts as text.
    """

    name: str
    numbers: Vector | None
    cells: Sequence[str] | None = None
    is_identifier: bool = False
    fault: str = ""
    remark: str = ""
    #: For a column without `numbers`: what it holds, and the numbers that stand for that.
    other_kind: ColumnKind = "text"
    encoded: Vector | None = None

    @property
    def kind(self) -> ColumnKind:
        return self.other_kind if self.numbers is None else "number"

    @property
    def as_numbers(self) -> Vector | None:
        """Numbers; 0 and 1 for false and true; seconds since 1970 for dates; a category's numeric codes."""
        return self.encoded if self.numbers is None else self.numbers

    @cached_property
    def values(self) -> Array:
        """For labels and identifiers: integers, other numbers, numpy's dates, or text with "" for missing."""
        numbers = self.as_numbers
        if numbers is not None and self.kind == "date":
            return as_dates(numbers)
        if self.cells is not None and (self.numbers is None or _are_codes(self.cells, self.numbers)):
            texts, places = (self.cells if isinstance(self.cells, Cells) else Cells(self.cells)).coded
            gaps = {""}.intersection(texts) if self.kind == "category" else gaps_among_words(texts)
            is_normal = all(map(str.isascii, texts))
            labels = np.array(
                texts if is_normal else [unicodedata.normalize("NFC", t) for t in texts], object
            )
            labels[[texts.index(gap) for gap in gaps]] = ""
            values = labels[places]
            return values if numbers is None else np.where(np.isnan(numbers), "", values)
        assert numbers is not None
        is_whole = are_whole(numbers) and (abs(numbers) < EXACT_INTEGERS).all()
        return numbers.astype(np.int64) if is_whole else numbers

    @cached_property
    def is_missing(self) -> Array:
        return np.asarray(self.values == "" if self.as_numbers is None else np.isnan(self.as_numbers))


def _is_code(cell: str) -> bool:
    return cell.isdigit() and len(cell) > 1 and (cell[0] == "0" or len(cell) > 15)


def _are_codes(cells: Sequence[str], numbers: Vector) -> bool:
    """Whether numbers would lose how the cells are written: 007, 17 digits, or 1.10 beside 1.2."""
    if any(map(_is_code, cells[:_LOOKED_AT])):
        return True
    known = numbers[np.isfinite(numbers)]
    if are_whole(known):  # Further down, the least number shows the padding and the greatest the length.
        sizes = np.where(numbers > 0, numbers, np.nan)
        ends = (np.argmax(sizes == end.reduce(sizes)) for end in (np.fmin, np.fmax))
        return any(_is_code(cells[row]) for row in map(int, ends) if row >= _LOOKED_AT)
    if (count := len(np.unique(known[:_LOOKED_AT]))) > _MOST_CODES:
        return False
    spelled = {cell for cell in set(cells) if (part := cell.partition(".")[2]).isdigit() and int(part)}
    padded = {cell for cell in spelled if cell.endswith("0")}
    is_uneven = len({len(cell.partition(".")[2]) for cell in spelled}) > 1
    has_twins = any(cell.rstrip("0") in spelled for cell in padded)
    return has_twins or (bool(padded) and is_uneven and count <= len(known) / 2)


class LeftOut(NamedTuple):
    """A row that is no data."""

    line: int
    text: str
    reason: str


@dataclass(frozen=True, eq=False)
class DataTable:
    """`lines` has each row's line in the file, or with `unit` "row" its number from 1."""

    name: str
    columns: dict[str, DataColumn]
    lines: Indices
    has_header: bool = True
    unit: str = "line"
    #: How it was read, in a few words, and what was passed over.
    how: str = ""
    notes: list[str] = field(default_factory=list)
    #: What `sheet` may choose: a workbook's sheets, an archive's files, or a file's variables.
    sheets: tuple[str, ...] = ()
    #: The decimal mark of a text file, if it shows one or the user has said it.
    decimal: str | None = None
    #: The column that the file itself declares to be its class or its target.
    declared_label: str | None = None
    left_out: list[LeftOut] = field(default_factory=list)

    def find(self, name: str) -> DataColumn | None:
        """The column of that name, or failing that the only one that differs just in case and spacing."""
        if name in self.columns:
            return self.columns[name]
        near = [column for other, column in self.columns.items() if _folded(other) == _folded(name)]
        return near[0] if len(near) == 1 else None

    def column(self, name: str) -> DataColumn:
        if data_column := self.find(name):
            return data_column
        known = ", ".join(list(self.columns)[:20]) + (", …" if len(self.columns) > 20 else "")
        raise InputError(
            f"{self.name} has no column '{name}'.{did_you_mean(name, self.columns)} It has: {known}."
        )

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def column_names(headings: Sequence[str] | None, width: int) -> list[tuple[str, bool]]:
    """A distinct name for each column, and whether its heading marks it as the rows' identifier."""
    if headings is None:
        return [(f"x{j + 1}", False) for j in range(width)]
    named: dict[str, bool] = {}
    for j, heading in enumerate(
        " ".join(unicodedata.normalize("NFC", heading).split()) for heading in headings
    ):
        name = stem = heading or ("row" if j == 0 else f"column {j + 1}")
        copy = 1
        while name in named or (name != heading and name in headings):
            name = f"{stem} ({(copy := copy + 1)})"
        named[name] = names_an_identifier(stem)
    return list(named.items())
