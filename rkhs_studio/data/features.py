"""The rows of a table as points: which columns and rows are used, and how they are scaled."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.data.frames import column_of
from rkhs_studio.data.layout import Options
from rkhs_studio.data.reading import read_table
from rkhs_studio.data.table import DataColumn, DataTable
from rkhs_studio.errors import InputError, blame
from rkhs_studio.tolerances import TINY
from rkhs_studio.words import counted, first_few

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, eq=False)
class Features:
    """`raw` holds the table's `rows` in the data's own units, and `points` is (raw − shift) / spread."""

    table: DataTable
    columns: list[str]
    rows: Indices
    raw: Matrix
    points: Matrix
    shift: Vector
    spread: Vector
    is_scaled: bool
    #: The label, the target and the like, by the name of their parameter.
    extras: dict[str, DataColumn]
    #: Each column that is not used, with the reason.
    unused: dict[str, str]
    warnings: list[str]

    def values(self, parameter: str) -> Array:
        """The label or the target of each row that is used."""
        values = self.extras[parameter].values[self.rows]
        return DataColumn("", values).values if values.dtype == float else values

    def identifiers(self) -> dict[str, Array]:
        """The columns that tell the used rows apart: the table's own, or else their line and their name."""
        columns = {
            name: column.values[self.rows]
            for name, column in self.table.columns.items()
            if column.is_identifier
        }
        return columns or {self.table.unit: self.table.lines[self.rows], **self._names()}

    def _names(self) -> dict[str, Array]:
        """The first column, if it is text that differs from row to row and has no other use."""
        first = next(iter(self.table.columns.values()))
        start = (first.cells or ())[:1000]
        is_used = first.name in self.columns or first in self.extras.values()
        is_naming = first.numbers is None and not is_used and len(set(start)) == len(start)
        return {first.name: first.values[self.rows]} if is_naming else {}

    def left_out(self) -> dict[str, list[str]]:
        """A table of the rows and columns that are not used, and why."""
        dropped = np.setdiff1d(np.arange(len(self.table.lines)), self.rows, assume_unique=True)
        needed = [_numeric(self.table, name) for name in self.columns] + list(self.extras.values())
        gaps = [(column.name, column.is_missing[dropped]) for column in needed] if len(dropped) else []
        reasons = [
            "no value for " + ", ".join(name for name, gap in gaps if gap[i]) for i in range(len(dropped))
        ]
        return {
            "what": [f"column {name}" for name in self.unused]
            + [f"{self.table.unit} {line}" for line in self.table.lines[dropped]],
            "why": [*self.unused.values(), *reasons],
        }

    def scaled(self, raw: Matrix) -> Matrix:
        return (raw - self.shift) / self.spread

    def new_rows(self, source: Any, options: Options) -> "Features":
        """The rows of `new_data`, read like this table if they can be, and otherwise as any file would be."""
        errors = []
        for attempt in dict.fromkeys([replace(options, sheet=None, skip_rows=None), options, Options()]):
            try:
                return self.matching(read_table(source, replace(attempt, likely_decimal=self.table.decimal)))
            except InputError as error:
                errors.append(error)
        raise InputError(str(errors[0]), "new_data")

    def matching(self, table: DataTable) -> "Features":
        """Another table's rows, matched to these columns by name and scaled like them."""
        names = self.columns
        if not table.has_header and not all(map(table.find, names)):
            names = [
                name for name, column in table.columns.items() if column.numbers is not None or column.fault
            ]
            if len(names) != len(self.columns):
                raise InputError(
                    f"{table.name} has no header, and {len(names)} numeric columns "
                    f"for {', '.join(self.columns)}."
                )
        features = select(table, names, False, {}, {})
        points = self.scaled(features.raw) if self.is_scaled else features.raw
        return replace(
            features, points=points, shift=self.shift, spread=self.spread, is_scaled=self.is_scaled
        )


def standardization(raw: Matrix) -> tuple[Vector, Vector]:
    """Each column's mean, and its standard deviation with divisor n. A constant column becomes 0."""
    moved = raw - raw[0]
    size = np.maximum(abs(moved).max(axis=0), TINY)  # So that no square overflows or vanishes.
    spread = (moved / size).std(axis=0) * size
    return raw[0] + moved.mean(axis=0), np.where(spread > 0, spread, 1.0)


def select(
    table: DataTable,
    wanted: str | Sequence[str] | None,
    standardize: bool,
    required: Mapping[str, Any],
    optional: Mapping[str, Any],
) -> Features:
    """The table's rows as points. `required` and `optional` columns are kept apart from the features."""
    extras = {
        key: _extra(table, key, value) for key, value in {**required, **optional}.items() if value is not None
    }
    roles = {column.name: key for key, column in extras.items() if column is table.columns.get(column.name)}
    warnings = list(table.notes)
    names, unused = _chosen(table, wanted, roles, warnings)
    raw = np.empty((len(table.lines), len(names)))
    for j, name in enumerate(names):
        raw[:, j] = _numeric(table, name).numbers
    needed = [column for key, column in extras.items() if key in required]
    lacks = _incomplete_rows(table, names, raw, needed)
    if lacks.any():
        warnings += _on_gaps(table, names, raw, needed, lacks, is_chosen=bool(wanted))
        raw = raw[~lacks]
    shift, spread = standardization(raw) if standardize else (np.zeros(len(names)), np.ones(len(names)))
    points = (raw - shift) / spread if standardize else raw
    unused |= {name: f"the {key}" for name, key in roles.items() if name not in names}
    rows = np.flatnonzero(~lacks)
    return Features(table, names, rows, raw, points, shift, spread, standardize, extras, unused, warnings)


def _chosen(
    table: DataTable, wanted: str | Sequence[str] | None, roles: Mapping[str, str], warnings: list[str]
) -> tuple[list[str], dict[str, str]]:
    """The columns to use, and why each other one is not."""
    with blame("columns"):
        names = (
            _split(table, wanted) if isinstance(wanted, str) else [table.column(n).name for n in wanted or ()]
        )
    if len(set(names)) < len(names):
        raise InputError("A column is named twice.", "columns")
    if names:
        return names, {name: "not chosen" for name in table.columns if name not in names}
    unused = {name: why for name, column in table.columns.items() if (why := _why_not(column, roles))}
    reasons = {name: f"{name} ({why})" for name, why in unused.items()}
    if len(unused) == len(table.columns):
        raise InputError(
            f"{table.name} has no numeric column to use. It has: {first_few([*reasons.values()])}."
        )
    if passed := [reason for name, reason in reasons.items() if name not in roles]:
        warnings.append(f"Columns left out: {first_few(passed)}.")
    return [name for name in table.columns if name not in unused], unused


def _incomplete_rows(table: DataTable, names: list[str], raw: Matrix, needed: list[DataColumn]) -> Array:
    lacks = np.zeros(len(raw), bool)
    if not np.isfinite(raw).all():
        for row, j in np.argwhere(np.isinf(raw))[:1]:
            raise InputError(f"{table.place(row)}, column '{names[j]}': the value is infinite.")
        lacks |= np.isnan(raw).any(axis=1)
    for column in needed:
        lacks |= column.is_missing
    return lacks


def _on_gaps(
    table: DataTable, names: list[str], raw: Matrix, needed: list[DataColumn], lacks: Array, is_chosen: bool
) -> list[str]:
    """Warnings on the rows that are left out. Too many are refused."""
    count, lines = int(lacks.sum()), first_few(table.lines[lacks].tolist())
    left_out = f"{counted(count, 'row')} of {table.name} left out for missing values: {table.unit} {lines}."
    if 2 * count <= len(lacks):
        return [left_out]
    gaps = dict(zip(names, np.isnan(raw).sum(axis=0).tolist(), strict=True))
    gaps |= {column.name: int(column.is_missing.sum()) for column in needed}
    worst = max(gaps, key=gaps.__getitem__)
    cause = (
        f"'{worst}' has no value in {gaps[worst]:,} of the {len(lacks):,} rows of {table.name}. "
        "Fill it in, or do without that column."
    )
    if count == len(lacks) or (not is_chosen and count == len(lacks) - 1):
        raise InputError(f"Too few rows are complete: {cause}")
    return [cause, left_out]


def _why_not(column: DataColumn, roles: Mapping[str, str]) -> str:
    if column.name in roles:
        return f"the {roles[column.name]}"
    if column.is_identifier:
        return "an identifier"
    if column.numbers is None:
        is_dated = bool(column.cells and _DATE.match(column.cells[0]))
        return "" if column.fault else column.remark or ("dates, used only if chosen" if is_dated else "text")
    return "empty" if np.isnan(column.numbers[0]) and np.isnan(column.numbers).all() else ""


def _extra(table: DataTable, parameter: str, value: Any) -> DataColumn:
    with blame(parameter):
        if isinstance(value, str):
            return table.column(value)
        if len(value) != len(table.lines):
            raise InputError(
                f"'{parameter}' has {len(value):,} values, and {table.name} has {len(table.lines):,} rows."
            )
        return column_of(parameter, value, parameter)


def _split(table: DataTable, text: str) -> list[str]:
    """The names in a comma-separated list, where a name may hold commas itself."""
    parts, names = text.split(","), []
    while parts:
        sizes = range(min(len(parts), 8), 0, -1)
        size = next((size for size in sizes if table.find(",".join(parts[:size]))), 1)
        if name := ",".join(parts[:size]).strip():
            names.append(table.column(name).name)
        parts = parts[size:]
    return names


def _numeric(table: DataTable, name: str) -> DataColumn:
    """A column as numbers. Dates and times in ISO form are seconds since 1970."""
    column = table.column(name)
    if column.numbers is not None:
        return column
    if column.fault:
        raise InputError(column.fault)
    seconds = np.full(len(table.lines), np.nan)
    for row, cell in enumerate(column.values):
        try:
            if cell and not _DATE.match(cell):
                raise ValueError
            if cell:
                moment = datetime.fromisoformat(cell)
                seconds[row] = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except ValueError:
            why = column.remark or f"{table.place(row)}, column '{name}': '{cell[:40]}' is not a number"
            raise InputError(f"{why}, so the column cannot be used as one.", "columns") from None
    return DataColumn(name, seconds)
