"""The parameters that experiments on a user's table share."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, PlainValidator

from rkhs_studio.arrays import Array, Vector
from rkhs_studio.data.features import Features, select
from rkhs_studio.data.folds import Folds
from rkhs_studio.data.options import Options
from rkhs_studio.data.precomputed import factored
from rkhs_studio.data.preparation import Preparation
from rkhs_studio.data.reading import read_table
from rkhs_studio.data.roles import Preparing, Role, column_roles, set_apart
from rkhs_studio.data.table import DataTable
from rkhs_studio.errors import InputError, blame
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.precomputed import PRECOMPUTED
from rkhs_studio.kernels.units import has_units, listed_widths
from rkhs_studio.plugin.experiment import Experiment, Shown, from_text, param


def _names(value: object) -> str | tuple[str, ...]:
    """Text stays whole, because only the table can tell which of its commas are within names."""
    if isinstance(value, str):
        return value
    if np.ndim(value) != 1:  # type: ignore[arg-type]
        raise InputError("Give a list of column names.")
    return tuple(map(str, value))  # type: ignore[call-overload]


def _name_or_values(value: Any) -> Any:
    if np.ndim(value) > 1:
        raise InputError("Give a column's name, or one value for each row.")
    return value if np.ndim(value) else str(value)


def _table_kernel(text: str) -> Kernel:
    return PRECOMPUTED if text.strip().lower() == str(PRECOMPUTED) else Kernel(text)


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"There is no text encoding '{name}'. Try cp1250, cp1251, gbk or shift_jis."
        ) from None
    return name


def _codes(value: Any) -> str:
    return ",".join(map(str, value)) if np.ndim(value) else str(value)


Encoding = Annotated[str, AfterValidator(_codec)]
#: One value, a list, or text with commas between the values.
Codes = Annotated[str, BeforeValidator(_codes)]
#: A path, "sample:NAME", the text of a table, a 2-D array or a data frame.
Data = Annotated[
    Any, PlainValidator(lambda v: os.fspath(v) if isinstance(v, os.PathLike) else v), Shown("data")
]
Columns = Annotated[str | tuple[str, ...], PlainValidator(_names), Shown("columns")]
#: A column's name, or one value for each row.
Column = Annotated[Any, PlainValidator(_name_or_values), Shown("column")]
#: A `DataKernel`, or "precomputed" if the table is itself a Gram matrix.
TableKernel = Annotated[Kernel, from_text(_table_kernel), Shown("kernel", ("x", "y"))]


class ReadsTable(Experiment):
    """An experiment with `data`, and the options that overrule how a file is read."""

    data: Data = param("sample:moons", "A file, sample:NAME, or the text of a table.")
    sheet: str | None = param(
        None,
        "The sheet of a workbook, the file of an archive, or the variable to read.",
        advanced=True,
        of_data=True,
    )
    separator: Literal["auto", "comma", "semicolon", "tab", "space", "bar"] = param(
        "auto", "What stands between the cells.", advanced=True, of_data=True
    )
    decimal: Literal["auto", "point", "comma"] = param(
        "auto", "The decimal mark.", advanced=True, of_data=True
    )
    header: Literal["auto", "yes", "no"] = param(
        "auto", "Whether the first row names the columns.", advanced=True, of_data=True
    )
    skip_rows: int | None = param(
        None, "How many lines stand above the table.", ge=0, advanced=True, of_data=True
    )
    encoding: Encoding | None = param(
        None,
        "The encoding of a text file, such as cp1251; by default Unicode or Windows-1252.",
        advanced=True,
        of_data=True,
    )
    missing_codes: Codes | None = param(
        None, "Values that stand for a gap, such as -200,9999.", advanced=True, of_data=True
    )
    dates: Literal["auto", "day_first", "month_first"] = param(
        "auto", "The order within a date such as 01/02/2024.", advanced=True, of_data=True
    )
    totals: Literal["auto", "named", "keep"] = param(
        "auto",
        "auto leaves out the rows that are totals or means of others; named only last rows called so.",
        advanced=True,
        of_data=True,
    )

    def table(self) -> DataTable:
        return self._table

    @cached_property
    def _table(self) -> DataTable:
        with blame("data"):
            return read_table(self.data, Options.among(dict(self)))

    def date_spans(self) -> dict[str, tuple[float, float]]:
        if self.data is None or (isinstance(self.data, np.ndarray) and self.data.dtype.kind in "iuf"):
            return {}
        try:
            columns = self.table().columns
        except InputError:  # The experiment has done without it.
            return {}
        return {
            name: (float(np.fmin.reduce(seconds)), float(np.fmax.reduce(seconds)))
            for name, column in columns.items()
            if column.kind == "date" and (seconds := column.as_numbers) is not None
        }


class UsesColumns(ReadsTable):
    """An experiment whose points are the rows of a table."""

    columns: Columns | None = param(
        None, "The columns to use; by default the numeric ones, less the label, the target and identifiers."
    )
    scale: Literal["auto", "standard", "none"] = param(
        "auto", "Whether to standardize the columns. auto does when the studio chooses the kernel's width."
    )
    seed: int = param(0, "The seed of every random choice.", ge=0, advanced=True)

    def features(
        self,
        kernel: Kernel,
        required: Mapping[str, Any] | None = None,
        optional: Mapping[str, Any] | None = None,
    ) -> Features:
        """The rows as points, scaled as `scale` asks for this kernel.

        `required` and `optional` map a parameter's name to its `Column` value, as in `{"label": self.label}`.
        Those columns are no features, and a row that lacks a required one is left out.
        """
        required = {**(required or {}), **self._for_folds()}
        how, standardize = self._preparing(kernel), self._standardizes(kernel)
        with blame("data"):
            if kernel != PRECOMPUTED:
                return select(self.table(), self.columns, standardize, required, optional or {}, how)
            return factored(select(self.table(), self.columns, False, required, optional or {}, how))

    def choices(self, features: Features) -> dict[str, Any]:
        """For a result's `chosen`: the columns that were taken, and whether they were standardized."""
        taken = {key: column.name for key, column in features.extras.items()}
        scale = "standard" if features.is_scaled else "none"
        return taken | {"columns": list(features.preparation.columns), "scale": scale}

    def roles(self) -> dict[str, Role]:
        """What each column of the table is used for, and why."""
        table, kernel = self.table(), getattr(self, "kernel", None)
        extras = set_apart(table, {**self.set_apart(), **self._for_folds()})
        how = self._preparing(kernel) if isinstance(kernel, Kernel) else Preparing()
        return column_roles(table, self.columns, extras, how)

    def set_apart(self) -> Mapping[str, Any]:
        """The label or the target, for `roles`. An experiment that guesses it overrides this."""
        return {name: getattr(self, name, None) for name in ("label", "target")}

    def _standardizes(self, kernel: Kernel) -> bool:
        return self.scale == "standard" or (self.scale == "auto" and kernel.needs_width)

    def _preparing(self, kernel: Kernel) -> Preparing:
        return Preparing()

    def _for_folds(self) -> dict[str, Any]:
        return {}


class PreparesTable(UsesColumns):
    """An experiment that uses categories and rows with gaps too, if its kernel lacks a width."""

    categories: Literal["auto", "use", "leave_out"] = param(
        "auto",
        "Whether true/false columns, and text whose values repeat, are features. With auto they are when the "
        "studio chooses the kernel's width.",
        advanced=True,
    )
    missing: Literal["auto", "fill", "drop"] = param(
        "auto",
        "What becomes of rows with gaps. When the studio chooses the kernel's width, auto fills them, unless "
        "they are at most 5% of the training rows; otherwise it drops them.",
        advanced=True,
    )

    def choices(self, features: Features) -> dict[str, Any]:
        return super().choices(features) | features.treatment

    def new_rows(self, features: Features, source: Any) -> Features | None:
        """The rows of `new_data`, if there are any, prepared like the `features`."""
        if source is None:
            return None
        drops_gaps = self._preparing(getattr(self, "kernel", PRECOMPUTED)).missing == "drop"
        return features.new_rows(source, Options.among(dict(self)), drops_gaps)

    def spreads(self, kernel: Kernel, features: Features) -> Vector | None:
        """The columns' deviations, if widths are to be measured in them though the points are not scaled."""
        if self.scale != "auto" or features.is_scaled or not kernel.needs_width:
            return None
        return features.preparation.scales(features.raw)[1]

    def _standardizes(self, kernel: Kernel) -> bool:
        """A number that the user typed is in the data's own units, so the points stay in them."""
        return super()._standardizes(kernel) and (self.scale == "standard" or not has_units(kernel))

    def _preparing(self, kernel: Kernel) -> Preparing:
        if kernel == PRECOMPUTED:
            return Preparing(missing="fill")
        return self._preparing_if(kernel.needs_width or self._lists_prepared_widths(kernel))

    def _preparing_if(self, prepares: bool) -> Preparing:
        finds_categories = self.categories == "use" or (self.categories == "auto" and prepares)
        missing = "drop" if self.missing == "auto" and not prepares else self.missing
        return Preparing("found" if finds_categories else "named", missing, drops_leaks=prepares)

    def _lists_prepared_widths(self, kernel: Kernel) -> bool:
        """A tuned kernel that is typed back has a width for each coordinate of the prepared table."""
        if self.columns or not (count := listed_widths(kernel)):
            return False
        extras = set_apart(table := self.table(), {**self.set_apart(), **self._for_folds()})
        plain, prepared = (
            [
                name
                for name, role in column_roles(table, None, extras, self._preparing_if(way)).items()
                if role.is_used
            ]
            for way in (False, True)
        )
        return plain != prepared and count == len(Preparation.of(table, prepared, True).names)


class UsesFolds(PreparesTable):
    """An experiment that scores itself on rows that it holds out."""

    groups: Column | None = param(
        None, "A column such as the subject. Rows with one value in it stay in one fold.", advanced=True
    )
    time: Column | None = param(
        None, "A column of times. The folds then predict later rows from earlier ones.", advanced=True
    )

    def make_folds(self, features: Features, target: Array, is_classes: bool, count: int = 5) -> Folds:
        """`target` has each row's number, or the place of its class."""
        return Folds.of(features, target, is_classes, count, self.seed)

    def _for_folds(self) -> dict[str, Any]:
        return {"groups": self.groups, "time": self.time}
