"""The parameters that experiments on a user's table share."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import PlainValidator

from rkhs_studio.data.features import Features, select
from rkhs_studio.data.layout import Options
from rkhs_studio.data.reading import read_table
from rkhs_studio.data.table import DataTable
from rkhs_studio.errors import InputError, blame
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.plugin.experiment import Experiment, Shown, param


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


#: A path, "sample:NAME", the text of a table, a 2-D array or a data frame.
Data = Annotated[
    Any, PlainValidator(lambda v: os.fspath(v) if isinstance(v, os.PathLike) else v), Shown("data")
]
Columns = Annotated[str | tuple[str, ...], PlainValidator(_names), Shown("columns")]
#: A column's name, or one value for each row.
Column = Annotated[Any, PlainValidator(_name_or_values), Shown("column")]


class ReadsTable(Experiment):
    """An experiment with `data`, and the options that overrule how a file is read."""

    data: Data = param("sample:moons", "A file, sample:NAME, or the text of a table.")
    sheet: str | None = param(
        None, "The sheet of a workbook; by default the first with a table.", advanced=True, of_data=True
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

    def table(self) -> DataTable:
        with blame("data"):
            return read_table(self.data, Options.among(dict(self)))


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
        standardize = self.scale == "standard" or (self.scale == "auto" and kernel.needs_width)
        with blame("data"):
            return select(self.table(), self.columns, standardize, required or {}, optional or {})
