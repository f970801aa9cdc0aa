"""How the columns of a table become coordinates. It is learned from training rows, and is plain data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.data.cells import is_number, read_number
from rkhs_studio.data.table import DataColumn, DataTable
from rkhs_studio.errors import InputError
from rkhs_studio.tolerances import TINY
from rkhs_studio.words import first_few

#: A column keeps so many of its commonest categories.
MAX_CATEGORIES = 100
_TRUTH = ("False", "True")
_AS_NUMBERS = {"false": 0.0, "no": 0.0, "true": 1.0, "yes": 1.0}
#: The places of a gap, and of a value that is no known category.
_GAP, _UNKNOWN = -1, -2


@dataclass(frozen=True, eq=False)
class Preparation:
    """Numbers are one coordinate. `categories` are a 0 or 1 for each, or just for the second of two.

    `fills` stand in for gaps: a median, or a category's share. That gives a row's `raw` coordinates, and its
    point is (raw − shift) / spread. For a Gram matrix, `mix` takes a row of kernel values to raw coordinates.
    """

    columns: tuple[str, ...]
    categories: dict[str, tuple[str, ...]]
    fills: Vector
    shift: Vector
    spread: Vector
    is_scaled: bool
    mix: Matrix | None = None
    #: The training file's decimal mark, for new rows that do not show their own.
    decimal: str | None = None

    @classmethod
    def of(cls, table: DataTable, names: Sequence[str], takes_categories: bool) -> "Preparation":
        """The coordinates of these columns, not yet `fitted`."""
        columns = [table.columns[name] for name in names] if takes_categories else []
        categories = {column.name: _categories(column) for column in columns if _has_categories(column)}
        return cls(
            tuple(names), categories, np.empty(0), np.empty(0), np.empty(0), False, None, table.decimal
        )

    def _indicated(self, name: str) -> tuple[str, ...]:
        values = self.categories[name]
        return values[1:] if len(values) == 2 else values

    @cached_property
    def names(self) -> list[str]:
        """One for each coordinate."""
        if self.mix is not None:
            return [f"feature {k + 1}" for k in range(self.mix.shape[1])]
        names = []
        for name in self.columns:
            is_plain = self.categories.get(name, _TRUTH) == _TRUTH
            names += [name] if is_plain else [f"{name} = {value}" for value in self._indicated(name)]
        return names

    @cached_property
    def sources(self) -> Indices:
        """For each coordinate, the place of its column. Those of a Gram matrix all count as the first."""
        if self.mix is not None:
            return np.zeros(self.mix.shape[1], np.intp)
        sizes = [len(self._indicated(name)) if name in self.categories else 1 for name in self.columns]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def is_indicator(self) -> Array:
        """For each coordinate, whether it stands for a category."""
        return np.array([name in self.categories for name in self.columns])[self.sources]

    def encoded(self, columns: Sequence[DataColumn], table: DataTable) -> tuple[Matrix, Array, list[str]]:
        """The coordinates with NaN for what is not known, whether each row has a gap, and warnings."""
        parts, warnings = [], []
        has_gap = np.zeros(len(table.lines), bool)
        for name, column in zip(self.columns, columns, strict=True):
            if name not in self.categories:
                parts.append(as_numbers(table, column))
                continue
            places, unknown = places_among(column, self.categories[name])
            first = len(self.categories[name]) - len(self._indicated(name))
            parts += [
                np.where(places < 0, np.nan, places == k) for k in range(first, len(self.categories[name]))
            ]
            has_gap |= places == _GAP
            if unknown:
                rare = "are too rare to use" if len(self.categories[name]) == MAX_CATEGORIES else "are new"
                warnings.append(
                    f"These categories of '{name}' {rare}, and count as gaps: {first_few(unknown)}."
                )
        encoded = np.column_stack(parts)
        if np.isfinite(encoded).all():
            return encoded, has_gap, warnings
        if np.isinf(encoded).any():
            row, j = np.argwhere(np.isinf(encoded))[0]
            name = self.columns[j if self.mix is not None else self.sources[j]]
            raise InputError(f"{table.place(row)}, column '{name}': the value is infinite.")
        for name, column in zip(self.columns, columns, strict=True):
            if name not in self.categories:
                has_gap |= column.is_missing
        return encoded, has_gap, warnings

    def fitted(self, encoded: Matrix, standardize: bool) -> "Preparation":
        """With the fills and the scales of these rows."""
        gaps = np.isnan(encoded)
        # A column without gaps is filled only in new rows, for which a sample's median will do.
        sample = np.sort(encoded[:: 1 + len(encoded) // 2000], axis=0)  # Quicker than np.median.
        fills = sample[(len(sample) - 1) // 2 : len(sample) // 2 + 1].mean(axis=0)
        has_gaps = gaps.any(axis=0) if gaps.any() else np.zeros(len(fills), bool)
        for j in np.flatnonzero(has_gaps | self.is_indicator):
            known = encoded[~gaps[:, j], j]
            fills[j] = 0 if not len(known) else known.mean() if self.is_indicator[j] else np.median(known)
        filled = np.where(gaps, fills, encoded) if has_gaps.any() else encoded
        shift, spread = self.scales(filled) if standardize else (np.zeros(len(fills)), np.ones(len(fills)))
        return replace(self, fills=fills, shift=shift, spread=spread, is_scaled=standardize)

    def scales(self, raw: Matrix) -> tuple[Vector, Vector]:
        """Two categories then lie √2 apart, as two values of a standardized column do on average."""
        shift, spread = standardization(raw)
        is_alone = np.bincount(self.sources)[self.sources] == 1
        return shift, np.where(self.is_indicator, np.where(is_alone, 0.5**0.5, 1), spread)

    def completed(self, encoded: Matrix) -> Matrix:
        """The raw coordinates."""
        gaps = np.isnan(encoded)
        filled = np.where(gaps, self.fills, encoded) if gaps.any() else encoded
        return filled if self.mix is None else filled @ self.mix

    def scaled(self, raw: Matrix) -> Matrix:
        if not self.is_scaled:
            return raw
        points = raw - self.shift
        points /= self.spread
        return points

    def unscaled(self, points: Matrix) -> Matrix:
        return points * self.spread + self.shift

    def without(self, names: Sequence[str]) -> tuple["Preparation", Array]:
        """That of the other columns, and which coordinates they have."""
        is_kept = np.array([name not in names for name in self.columns])[self.sources]
        columns = tuple(name for name in self.columns if name not in names)
        categories = {name: values for name, values in self.categories.items() if name not in names}
        fills, shift, spread = (vector[is_kept] for vector in (self.fills, self.shift, self.spread))
        return replace(
            self, columns=columns, categories=categories, fills=fills, shift=shift, spread=spread
        ), is_kept

    def columns_in(self, table: DataTable) -> list[DataColumn]:
        """Another table's columns, matched to these by name or, if it has no header, by their order."""
        by_order = not table.has_header and not all(map(table.find, self.columns))
        if not by_order and (self.mix is None or all(map(table.find, self.columns))):
            return [table.column(name) for name in self.columns]
        columns = [column for column in table.columns.values() if not column.is_identifier]
        if len(columns) != len(self.columns) and not self.categories:
            columns = [column for column in columns if column.numbers is not None or column.fault]
        if len(columns) == len(self.columns):
            return columns
        if self.mix is not None:
            raise InputError(
                f"{table.name} has {len(columns):,} columns. It must have the kernel's value between each "
                f"new row and each of the {len(self.columns):,} old ones."
            )
        kind = "columns" if self.categories else "numeric columns"
        raise InputError(
            f"{table.name} has no header, and {len(columns)} {kind} for {', '.join(self.columns)}."
        )


def standardization(raw: Matrix) -> tuple[Vector, Vector]:
    """Each column's mean, and its standard deviation with divisor n. A constant column becomes 0."""
    # numpy is slow along short rows.
    moved = np.subtract(raw, raw[0], dtype=float, order="F" if raw.shape[1] < 20 else "K")
    size = np.max([moved.max(axis=0), -moved.min(axis=0)], axis=0, initial=TINY)
    mean = moved.mean(axis=0)
    moved -= mean
    moved /= size  # So that no square overflows or vanishes.
    spread = np.sqrt(np.square(moved, out=moved).mean(axis=0)) * size
    return raw[0] + mean, np.where(spread > 0, spread, 1.0)


def as_numbers(table: DataTable, column: DataColumn) -> Vector:
    """A column as numbers. Dates and times are seconds since 1970."""
    if (numbers := column.as_numbers) is not None:
        return numbers
    if column.fault:
        raise InputError(column.fault)
    if column.is_missing.all():
        return np.full(len(table.lines), np.nan)
    words = [(row, cell) for row, cell in enumerate(column.values) if cell]
    row, cell = next((word for word in words if not is_number(word[1])), words[0])
    why = column.remark or f"{table.place(row)}, column '{column.name}': '{cell[:40]}' is not a number"
    raise InputError(f"{why}, so the column cannot be used as one.", "columns")


def _has_categories(column: DataColumn) -> bool:
    return column.kind not in ("number", "date") and not column.fault and not column.is_missing.all()


def _categories(column: DataColumn) -> tuple[str, ...]:
    if column.kind == "boolean":
        return _TRUTH
    counts = Counter(map(str, column.values[~column.is_missing].tolist()))
    return tuple(sorted(sorted(counts, key=lambda value: (-counts[value], value))[:MAX_CATEGORIES]))


def _meaning(text: str) -> float | str:
    """1, 1.0 and true are one category, whichever way a file was written or read."""
    folded, number = text.casefold(), read_number(text).point
    return _AS_NUMBERS.get(folded, folded) if number is None else number


def places_among(column: DataColumn, categories: tuple[str, ...]) -> tuple[Indices, list[str]]:
    """Each row's place among the categories, and the values that are none of them."""
    is_truth = column.kind == "boolean" and categories == _TRUTH
    values = np.asarray(column.as_numbers if is_truth else column.values)[~column.is_missing].tolist()
    exact = {value: k for k, value in enumerate(categories)}
    alike = {_meaning(value): k for value, k in exact.items()}
    known = {value: exact.get(str(value), alike.get(_meaning(str(value)), _UNKNOWN)) for value in set(values)}
    places = np.full(len(column.is_missing), _GAP)
    places[~column.is_missing] = [known[value] for value in values]
    return places, sorted(str(value)[:40] for value, place in known.items() if place == _UNKNOWN)
