"""A user's table, once read."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Array, Indices, Vector
from rkhs_studio.data.cells import is_missing
from rkhs_studio.errors import InputError, did_you_mean

_IDENTIFIER = re.compile(
    r"(?i:id|idx|index|row|#|no\.?|nr\.?|n°|obs|uuid|row[ _.]?(?:names?|labels?)"
    r"|unnamed: 0(?:\.\d+)?|\.\.\.1|level_0|.*[ _.-](?:id|uuid|nr\.?)|id[ _.-].*|s[lr]?\.? ?no\.?"
    r"|(?:sample|row|case|subject|record|serial|patient|observation)[ _.-]?"
    r"(?:id|number|num|no\.?|nr\.?|#|index))|.*[a-z]I[dD]"
)
#: Every whole number below this is a float.
EXACT_INTEGERS = 2**53


def names_an_identifier(heading: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(heading))


@dataclass(frozen=True, eq=False)
class DataColumn:
    """`numbers` has NaN where a value is missing, and is None for a column of text.

    `cells` is the text as it was written, where there is any. `fault` says why a column that looks numeric
    cannot be used as numbers, and `remark` why one that is partly numeric counts as text.
    """

    name: str
    numbers: Vector | None
    cells: Sequence[str] | None = None
    is_identifier: bool = False
    fault: str = ""
    remark: str = ""

    @cached_property
    def values(self) -> Array:
        """For labels and identifiers: integers, other numbers, or text with "" for missing."""
        if self.cells is not None and (self.numbers is None or any(map(_is_a_code, self.cells[:1000]))):
            # Among words, "None" or "unknown" is a class like any other.
            blank = {
                cell for cell in set(self.cells) if is_missing(cell) and cell.lower() not in _CLASS_NAMES
            }
            return np.array(["" if cell in blank else cell for cell in self.cells], dtype=object)
        assert self.numbers is not None
        is_whole = (abs(self.numbers) < EXACT_INTEGERS).all() and not (self.numbers % 1).any()
        return self.numbers.astype(np.int64) if is_whole else self.numbers

    @property
    def is_missing(self) -> Array:
        return np.asarray(self.values == "" if self.numbers is None else np.isnan(self.numbers))


_CLASS_NAMES = ("none", "nil", "unknown", "missing", "nd", "-", "--", "*", "**", "***")


def _is_a_code(cell: str) -> bool:
    """007, or more digits than a float holds."""
    return cell.isdigit() and len(cell) > 1 and (cell[0] == "0" or len(cell) > 15)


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
    sheets: tuple[str, ...] = ()
    #: The decimal mark of a text file, if it shows one or the user has said it.
    decimal: str | None = None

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
    for j, heading in enumerate(" ".join(heading.split()) for heading in headings):
        name = stem = heading or ("row" if j == 0 else f"column {j + 1}")
        copy = 1
        while name in named or (name != heading and name in headings):
            name = f"{stem} ({(copy := copy + 1)})"
        named[name] = names_an_identifier(stem)
    return list(named.items())
