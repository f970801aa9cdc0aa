"""The rows of a table as points."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.data.leaks import may_tell, tells
from rkhs_studio.data.options import Options
from rkhs_studio.data.preparation import Preparation
from rkhs_studio.data.reading import read_table
from rkhs_studio.data.roles import COPY, COUNTER, Preparing, column_roles, named_columns, set_apart, source_of
from rkhs_studio.data.table import DataColumn, DataTable
from rkhs_studio.errors import InputError
from rkhs_studio.words import counted, first_few

#: Up to this share of the rows may be dropped for their gaps, where the studio is to choose.
_DROPPED_SHARE = 0.05
_AS_THEY_STAND = Preparing()


@dataclass(frozen=True, eq=False)
class Features:
    """`raw` holds the table's `rows` in the data's own units, and `points` is (raw − shift) / spread."""

    table: DataTable
    preparation: Preparation
    rows: Indices
    raw: Matrix
    points: Matrix
    #: Which entries of `raw` are filled in, if any are.
    gaps: Array | None = None
    #: The label, the target and the like, by the name of their parameter.
    extras: dict[str, DataColumn] = field(default_factory=dict)
    #: Each column that is not used, with the reason.
    unused: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, preparation: Preparation, table: DataTable, drops_gaps: bool = False) -> "Features":
        """The rows of any table, prepared like those that the preparation was fitted to."""
        columns = preparation.columns_in(table)
        encoded, has_gap, warnings = preparation.encoded(columns, table)
        rows = np.flatnonzero(~(has_gap & drops_gaps))
        if has_gap.any():
            warnings += (
                _on_dropped(table, columns, has_gap, True) if drops_gaps else _on_filled(table, columns, rows)
            )
        features = _prepared(table, preparation, rows, encoded[rows] if len(rows) < len(encoded) else encoded)
        return replace(features, warnings=[*table.notes, *warnings])

    @property
    def columns(self) -> list[str]:
        """The name of each coordinate. A column of categories has several."""
        return self.preparation.names

    @property
    def shift(self) -> Vector:
        return self.preparation.shift

    @property
    def spread(self) -> Vector:
        return self.preparation.spread

    @property
    def is_scaled(self) -> bool:
        return self.preparation.is_scaled

    @property
    def has_leaks_left_out(self) -> bool:
        return not {COUNTER, COPY}.isdisjoint(self.unused.values())

    @property
    def treatment(self) -> dict[str, str]:
        """What became of categories and of gaps, for a result's `chosen`."""
        without_fills = "drop" if len(self.rows) < len(self.table.lines) else "no gaps"
        return {
            "categories": "use" if self.preparation.categories else "none used",
            "missing": without_fills if self.gaps is None else "fill",
        }

    def scaled(self, raw: Matrix) -> Matrix:
        return self.preparation.scaled(raw)

    def values(self, parameter: str) -> Array:
        """The label or the target of each row that is used."""
        values = self.extras[parameter].values[self.rows]
        return DataColumn("", values).values if values.dtype == float else values

    def among(self, rows: Indices) -> "Features":
        """Some of these rows, in the given order."""
        gaps = None if self.gaps is None else self.gaps[rows]
        return replace(self, rows=self.rows[rows], raw=self.raw[rows], points=self.points[rows], gaps=gaps)

    def split(self, train: Indices, test: Indices) -> tuple["Features", "Features"]:
        """Both sets of rows, filled and scaled from the first alone."""
        if self.preparation.mix is not None:
            return self.among(train), self.among(test)
        encoded = self.raw if self.gaps is None else np.where(self.gaps, np.nan, self.raw)
        preparation = self.preparation.fitted(encoded[train], self.is_scaled)
        first, second = (
            replace(_prepared(self.table, preparation, self.rows[rows], encoded[rows]), extras=self.extras)
            for rows in (train, test)
        )
        return first, second

    def without(self, names: Sequence[str], why: str) -> "Features":
        """The same rows, less some of the table's columns."""
        preparation, is_kept = self.preparation.without(names)
        return replace(
            self,
            preparation=preparation,
            raw=self.raw[:, is_kept],
            points=self.points[:, is_kept],
            gaps=None if self.gaps is None else self.gaps[:, is_kept],
            unused=self.unused | dict.fromkeys(names, why),
        )

    def on_twin(self, parameter: str) -> list[str]:
        """A remark if one of several features may be the label or the target in another form."""
        target, names = self.extras[parameter], self.preparation.columns
        if len(names) < 2 or self.preparation.mix is not None:
            return []
        few = self.among(np.arange(0, len(self.rows), 1 + len(self.rows) // 200))
        raw = few.raw if few.gaps is None else np.where(few.gaps, np.nan, few.raw)
        suspects = (
            names[j] for j in np.unique(self.preparation.sources[may_tell(raw, few.values(parameter))])
        )
        twin = next((name for name in suspects if tells(self.table.columns[name], target)), None)
        advice = f"If it is the {parameter} in another form, the score is false: leave it out."
        return [f"'{twin}' alone tells '{target.name}'. {advice}"] if twin else []

    def inputs(self) -> dict[str, Array]:
        """The columns that the kernel sees, as they came: categories as text, and gaps as gaps."""
        if self.preparation.mix is not None:
            return {}
        names, columns = self.preparation.columns, self.preparation.columns_in(self.table)
        return {
            name: np.asarray(column.values if name in self.preparation.categories else _numbers(column))[
                self.rows
            ]
            for name, column in zip(names, columns, strict=True)
        }

    def identifiers(self) -> dict[str, Array]:
        """The columns that tell the used rows apart: the table's own, or else their line and their name."""
        columns = {
            name: column.values[self.rows]
            for name, column in self.table.columns.items()
            if column.is_identifier
        }
        return columns or {self.table.unit: self.table.lines[self.rows], **self._names()}

    def beside(
        self, fixed: Mapping[str, Any], identifiers: Mapping[str, Array] | None = None
    ) -> dict[str, Any]:
        """Each row's identifiers and label, then the `fixed` columns, whose names scripts rely on.

        A column of the user's that has one of those names gives way: "PC1" becomes "PC1 (data)".
        """
        identifiers = identifiers or self.identifiers()
        theirs = list(identifiers.items())
        for key in {id(column): key for key, column in self.extras.items()}.values():
            column = self.extras[key]
            if not (column.is_identifier and column.name in identifiers):
                theirs.append((column.name, self.values(key)))
        columns: dict[str, Any] = {}
        for name, values in theirs:
            columns[free_name(name, {**columns, **fixed}, "data")] = values
        return columns | dict(fixed)

    def _names(self) -> dict[str, Array]:
        """The first column, if it is text that differs from row to row and has no other use."""
        first = next(iter(self.table.columns.values()))
        if (
            first.numbers is not None
            or first.name in self.preparation.columns
            or first in self.extras.values()
        ):
            return {}
        start = (first.cells or ())[:1000]
        return {first.name: first.values[self.rows]} if len(set(start)) == len(start) else {}

    def left_out(self) -> dict[str, list[str]]:
        """A table of the rows and columns that are not used, and why."""
        table = self.table
        dropped = np.setdiff1d(np.arange(len(table.lines)), self.rows, assume_unique=True)
        needed = [*self.preparation.columns_in(table), *self.extras.values()] if len(dropped) else []
        gaps = [(column.name, column.is_missing[dropped]) for column in needed]
        omitted = [(f"column {name}", why) for name, why in self.unused.items()]
        omitted += [(f"{table.unit} {row.line}", row.reason) for row in table.left_out]
        omitted += [
            (f"{table.unit} {line}", "no value for " + ", ".join(name for name, gap in gaps if gap[i]))
            for i, line in enumerate(table.lines[dropped])
        ]
        return {"what": [what for what, _ in omitted], "why": [why for _, why in omitted]}

    def new_rows(self, source: Any, options: Options, drops_gaps: bool = True) -> "Features":
        """The rows of `new_data`, read like this table if they can be, and otherwise as any file would be."""
        errors = []
        for attempt in ways_to_read(options):
            try:
                table = read_table(source, replace(attempt, likely_decimal=self.table.decimal))
                return self.matching(table, drops_gaps)
            except InputError as error:
                errors.append(error)
        raise InputError(str(errors[0]), "new_data")

    def matching(self, table: DataTable, drops_gaps: bool = True) -> "Features":
        """Another table's rows, prepared like these. It has the label or the target if it has that column."""
        new, extras = Features.of(self.preparation, table, drops_gaps), {}
        is_alike = table.has_header or list(table.columns) == list(self.table.columns)
        for key, column in self.extras.items() if is_alike else ():
            if theirs := next(
                filter(None, map(table.find, [*source_of(self.table, column), column.name])), None
            ):
                extras[key] = theirs
        return replace(new, extras=extras)


def ways_to_read(options: Options) -> list[Options]:
    """What to try in turn on new rows, if the training table was read with these options."""
    plain = replace(options, sheet=None, skip_rows=None, separator="auto", decimal="auto", header="auto")
    return list(dict.fromkeys([replace(options, sheet=None, skip_rows=None), options, plain]))


def free_name(name: str, taken: Container[str], remark: str) -> str:
    """The name, with the remark in parentheses if it is taken."""
    while name in taken:
        name = f"{name} ({remark})"
    return name


def _numbers(column: DataColumn) -> Vector:
    return np.full(len(column.is_missing), np.nan) if column.as_numbers is None else column.as_numbers


def _prepared(table: DataTable, preparation: Preparation, rows: Indices, encoded: Matrix) -> Features:
    raw = preparation.completed(encoded)
    gaps = None if raw is encoded or preparation.mix is not None else np.isnan(encoded)
    return Features(table, preparation, rows, raw, preparation.scaled(raw), gaps)


def select(
    table: DataTable,
    wanted: str | Sequence[str] | None,
    standardize: bool,
    required: Mapping[str, Any],
    optional: Mapping[str, Any],
    how: Preparing = _AS_THEY_STAND,
) -> Features:
    """The table's rows as points. `required` and `optional` columns are kept apart from the features."""
    extras = set_apart(table, {**required, **optional})
    roles, chosen = column_roles(table, wanted, extras, how), named_columns(table, wanted)
    names = chosen or [name for name, role in roles.items() if role.is_used]
    unused = {name: role.reason for name, role in roles.items() if not role.is_used}
    warnings = list(table.notes)
    if not chosen:
        taken = {name for column in extras.values() for name in source_of(table, column)}
        warnings += _on_columns(table, unused, taken, extras)
    preparation, columns = (
        Preparation.of(table, names, how.categories != "never"),
        [table.columns[n] for n in names],
    )
    encoded, has_gap, remarks = preparation.encoded(columns, table)
    needed = [column for key, column in extras.items() if key in required]
    lacks = np.zeros(len(encoded), bool)
    for column in needed:
        lacks |= column.is_missing
    has_gap &= ~lacks
    is_filled = how.missing == "fill" or (
        how.missing == "auto" and has_gap.sum() > _DROPPED_SHARE * np.count_nonzero(~lacks)
    )
    if not is_filled:
        lacks, needed = lacks | has_gap, columns + needed
    rows = np.flatnonzero(~lacks)
    if lacks.any():
        remarks += _on_dropped(table, needed, lacks, is_chosen=bool(chosen))
        encoded = encoded[rows]
    if is_filled and has_gap.any():
        remarks += _on_filled(table, columns, rows)
    features = _prepared(table, preparation.fitted(encoded, standardize), rows, encoded)
    return replace(features, extras=extras, unused=unused, warnings=warnings + remarks)


def _on_columns(
    table: DataTable, unused: Mapping[str, str], taken: set[str], extras: Mapping[str, DataColumn]
) -> list[str]:
    reasons = {name: f"{name} ({why})" for name, why in unused.items()}
    if len(unused) == len(table.columns):
        raise InputError(
            f"{table.name} has no numeric column to use. It has: {first_few([*reasons.values()])}."
        )
    leaks = {name: why for name, why in unused.items() if why in (COUNTER, COPY)}
    warnings = [
        f"'{name}' {why}, and is left out. Name it in columns to use it." for name, why in leaks.items()
    ]
    if passed := [reason for name, reason in reasons.items() if name not in taken and name not in leaks]:
        warnings.append(f"Columns left out: {first_few(passed)}.")
    for key, column in extras.items():
        if copies := [name for name in source_of(table, column) if name != column.name and name in unused]:
            warnings.append(f"The values of the {key} are those of {first_few(copies)}, which is left out.")
    return warnings


def _on_filled(table: DataTable, columns: list[DataColumn], rows: Indices) -> list[str]:
    counts = {column.name: int(column.is_missing[rows].sum()) for column in columns}
    listed = first_few([f"{count:,} in {name}" for name, count in counts.items() if count])
    return [f"Gaps in {table.name} are filled from the training rows: {listed}."]


def _on_dropped(table: DataTable, needed: list[DataColumn], lacks: Array, is_chosen: bool) -> list[str]:
    """Warnings on the rows that are left out. Too many are refused."""
    count, lines = int(lacks.sum()), first_few(table.lines[lacks].tolist())
    left_out = f"{counted(count, 'row')} of {table.name} left out for missing values: {table.unit} {lines}."
    if 2 * count <= len(lacks):
        return [left_out]
    gaps = {column.name: int(column.is_missing.sum()) for column in needed}
    worst = max(gaps, key=gaps.__getitem__)
    cause = (
        f"'{worst}' has no value in {gaps[worst]:,} of the {len(lacks):,} rows of {table.name}. "
        "Fill it in, or do without that column."
    )
    if count == len(lacks) or (not is_chosen and count == len(lacks) - 1):
        raise InputError(f"Too few rows are complete: {cause}")
    return [cause, left_out]
