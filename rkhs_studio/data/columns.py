"""What a column of cells holds: numbers, truth values, dates, or text and the reason why it is no more."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

import numpy as np

from rkhs_studio.arrays import Array, Indices, Vector
from rkhs_studio.data.cells import (
    MISSING,
    Reading,
    gaps_among_words,
    is_missing,
    is_number,
    is_word,
    read_number,
    unflagged,
)
from rkhs_studio.data.dates import AmbiguousDates, is_century_in_doubt, is_date, seconds_of
from rkhs_studio.data.grid import Cells
from rkhs_studio.data.options import Options
from rkhs_studio.data.table import DataColumn, may_identify

_TRUTH = {"true": 1.0, "wahr": 1.0, "vrai": 1.0, "false": 0.0, "falsch": 0.0, "faux": 0.0}
#: A longer column is text if so many of its cells, at even steps, have words and no number.
_LOOKED_AT = 2000


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    return _marks_of(map(read_number, map(unflagged, set(cells))))


def _marks_of(readings: Iterable[Reading]) -> set[str]:
    return {
        "point" if comma is None else "comma"
        for point, comma in readings
        if (point is None) != (comma is None)
    }


@dataclass(frozen=True)
class Converter:
    """`usual` is the decimal mark of the file, if it has one. `notes` gathers what the user should know.

    With `has_points`, other columns show decimal points, so that 1,3 is rather a list than a number.
    Between semicolons, which are chosen for the sake of decimal commas, it must also look like one.
    """

    place: Callable[[int], str]
    options: Options = field(default_factory=Options)
    usual: str | None = None
    has_points: bool = False
    has_semicolons: bool = False
    notes: list[str] = field(default_factory=list)

    def column(self, name: str, cells: Cells, is_identifier: bool = False) -> DataColumn:
        cells = self._without_codes(cells)
        is_doubted = len(cells) > _LOOKED_AT and np.isnan(self._plain(cells.take(np.arange(1)))[0])
        # Numbers that are rare among the cells still show among the different texts.
        if is_doubted and _are_words(cells) and _are_words(cells.coded[0]):
            return self._of_words(DataColumn(name, None, cells, is_identifier), cells)
        numbers, gaps = self._plain(cells), cells.unread(self.usual == "comma")
        if len(gaps) and not self._are_gaps(cells.take(gaps).coded[0], len(gaps) == len(cells)):
            return self._spelled(DataColumn(name, None, cells, is_identifier), cells)
        return self.of_numbers(name, numbers, cells, is_identifier)

    def of_numbers(self, name: str, numbers: Vector, cells: Cells | None, is_identifier: bool) -> DataColumn:
        if codes := [value for code in self.options.codes if (value := read_number(code).point) is not None]:
            numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
        return DataColumn(name, numbers, cells, is_identifier and may_identify(name, numbers))

    def numbers_among(self, cells: Cells) -> Vector:
        """The numbers of a column that has a few words too."""
        texts, places = cells.coded
        readings = [read_number(unflagged(text))[self.usual == "comma"] for text in texts]
        return np.asarray(np.array(readings, float)[places])

    def _plain(self, cells: Cells) -> Vector:
        return cells.plain(self.usual == "comma")

    def _are_gaps(self, texts: list[str], is_whole_column: bool) -> bool:
        return all(map(is_missing, texts)) and not (is_whole_column and {"Na", "Nan"} & set(texts))

    def _without_codes(self, cells: Cells) -> Cells:
        if not (words := {code for code in self.options.codes if not is_number(code)}):
            return cells
        texts, places = cells.coded
        return Cells(np.array(["" if text in words else text for text in texts], object)[places])

    def _at(self, column: DataColumn, cells: Cells, text: str) -> str:
        texts, places = cells.coded
        row = int(np.argmax(places == texts.index(text)))
        return f"{self.place(row)}, column '{column.name}': '{text[:40]}'"

    def _spelled(self, column: DataColumn, cells: Cells) -> DataColumn:
        """A column in which some cell is neither a gap nor a number as programs write it."""
        texts, places = cells.coded
        filled = [text for text in texts if not is_missing(unflagged(text))]
        readings = {text: read_number(unflagged(text)) for text in filled}
        words = [text for text in filled if readings[text] == (None, None) and not is_number(text)]
        if len(words) == len(filled) or _are_lettered_codes(filled):
            return self._of_words(column, cells)
        if words:
            counts = dict(zip(texts, np.bincount(places).tolist(), strict=True))
            strays, total = sum(counts[word] for word in words), sum(counts[text] for text in filled)
            fault, remark = _on_words(self._at(column, cells, words[0]), len(words), strays, total)
            return replace(column, fault=fault, remark=remark)
        return self._of_spelled_numbers(column, cells, readings)

    def _of_spelled_numbers(self, column: DataColumn, cells: Cells, filled: dict[str, Reading]) -> DataColumn:
        def at(text: str) -> str:
            return self._at(column, cells, text)

        marks, forced = _marks_of(filled.values()), self.options.decimal
        if (
            forced == "auto"
            and marks == {"comma"}
            and self.has_points
            and (not self.has_semicolons or all(map(_is_a_list, filled)))
        ):
            listed = next(text for text in filled if decimal_marks([text]))
            return replace(
                column, remark=f"{at(listed)} has a comma, where other columns have decimal points"
            )
        mark = forced if forced != "auto" else marks.pop() if len(marks) == 1 else self.usual
        values = {text: reading[mark == "comma"] for text, reading in filled.items()}
        if fault := _decimal_fault(values, mark, at):
            return replace(column, fault=fault)
        if mark == "comma" != self.usual and not self.has_semicolons:
            first = max(filled, key=lambda text: "," in text)
            self.notes.append(f"{at(first)} was read with a decimal comma. Leave it out if it holds lists.")
        self.notes.extend(_on_signs(values, at))
        texts, places = cells.coded
        return self.of_numbers(column.name, _spread(values, texts, places), cells, column.is_identifier)

    def _of_words(self, column: DataColumn, cells: Cells) -> DataColumn:
        texts, places = cells.coded
        if not (filled := list(filterfalse(MISSING.__contains__, texts))):
            return column
        if all(text.lower() in _TRUTH for text in filled):
            # TRUE and True are one value, in the spelling that comes first.
            spellings = {_TRUTH[text.lower()]: text for text in reversed(filled)}
            words = np.array([spellings.get(_TRUTH.get(text.lower(), np.nan), "") for text in texts], object)
            truths = _spread({text: _TRUTH[text.lower()] for text in filled}, texts, places)
            return replace(column, cells=Cells(words[places]), other_kind="boolean", encoded=truths)
        if "NA" in texts and "NA" not in gaps_among_words(texts):
            self.notes.append(
                f"{self._at(column, cells, 'NA')} stands among other codes, and was read as one. "
                "Name it in missing_codes if it is a gap."
            )
        return self._of_dates(column, cells, filled) if any(map(is_date, filled[:3])) else column

    def _of_dates(self, column: DataColumn, cells: Cells, filled: list[str]) -> DataColumn:
        try:
            seconds = seconds_of(filled, self.options.dates)
        except AmbiguousDates:
            doubt = "may have its day or its month first (set dates to day_first or month_first)"
            return replace(column, remark=f"{self._at(column, cells, filled[0])} {doubt}")
        if seconds is None:
            odd = next((text for text in filled if not is_date(text)), None)
            remark = f"{self._at(column, cells, odd)} is no date" if odd else "its dates are not in one order"
            return replace(column, remark=remark)
        if is_century_in_doubt(latest := filled[seconds.argmax()], seconds):
            self.notes.append(
                f"{self._at(column, cells, latest)} has no century. Such years were read as 1950 to 2049."
            )
        texts, places = cells.coded
        if len(filled) == len(texts):
            return replace(column, other_kind="date", encoded=seconds[places])
        by_text = dict(zip(filled, seconds.tolist(), strict=True))
        return replace(column, other_kind="date", encoded=_spread(by_text, texts, places))


def _are_words(texts: Sequence[str]) -> bool:
    sample = set(texts[:: 1 + len(texts) // _LOOKED_AT])
    return not any(map(is_number, sample)) and any(map(is_word, sample))


def _spread(values: dict[str, float] | dict[str, float | None], texts: list[str], places: Indices) -> Array:
    """Each cell's value, from the value of its text."""
    return np.asarray(np.array([values.get(text) for text in texts], float)[places])


def _is_a_list(text: str) -> bool:
    """As of the choices in a survey: small whole numbers that rise."""
    parts = text.split(",")
    return all(part.isdecimal() and len(part) < 3 for part in parts) and sorted(set(parts), key=int) == parts


def _are_lettered_codes(texts: Collection[str]) -> bool:
    """Classes such as 1 b and 2 c, or units such as 30 s and 2 d. Flags leave some numbers bare."""
    endings = {text.removeprefix(unflagged(text)) for text in texts}
    return len(endings) > 1 and "" not in endings


def _on_words(first: str, kinds: int, strays: int, total: int) -> tuple[str, str]:
    """The fault of a numeric column with a few stray words, or the remark on one that has many."""
    if 2 * strays > total:
        return "", ""
    if kinds > 3 and 10 * strays > total:
        return "", f"{first} is one of {strays:,} words among numbers"
    return f"{first} is not a number. Correct or empty the cell, or leave the column out.", ""


def _decimal_fault(values: dict[str, float | None], mark: str | None, at: Callable[[str], str]) -> str:
    if odd := [cell for cell, value in values.items() if value is None]:
        return f"{at(odd[0])} does not have the decimal {mark or 'point'} of other cells."
    if mark is None and (
        unsure := [cell for cell in values if "," in cell and len(set(read_number(cell))) > 1]
    ):
        doubt = "may have a decimal comma or a thousands separator"
        return f"{at(unsure[0])} {doubt}. Set decimal to comma or point."
    return ""


def _on_signs(values: dict[str, float | None], at: Callable[[str], str]) -> Iterator[str]:
    bare = [text for text, value in values.items() if "%" not in text and abs(value or 0) > 1]
    if bare and any("%" in text for text in values):
        yield f"{at(bare[0])} has no percent sign, and was not divided by 100 as others were."
    if flagged := [text for text in values if text != unflagged(text)]:
        yield f"{at(flagged[0])} was read as {unflagged(flagged[0])}, without its flag."
