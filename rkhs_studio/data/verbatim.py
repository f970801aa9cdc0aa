"""An array or a data frame as JSON, which is read back with no guess at a header, a separator or a type."""

import json
from dataclasses import dataclass, replace

import numpy as np
from pydantic import StrictFloat, StrictStr, TypeAdapter

from rkhs_studio.data.frames import as_category, column_of
from rkhs_studio.data.held import VERBATIM_FORMAT
from rkhs_studio.data.options import Options
from rkhs_studio.data.table import DataColumn, DataTable
from rkhs_studio.errors import InputError


@dataclass(frozen=True)
class _Column:
    name: str
    is_identifier: bool
    values: list[StrictFloat] | list[StrictStr]
    is_category: bool = False


@dataclass(frozen=True)
class _Table:
    has_header: bool
    columns: list[_Column]


def _stored(column: DataColumn) -> list[float] | list[str]:
    if column.cells is not None:
        return list(column.cells)
    if column.numbers is not None:
        return list(column.numbers.tolist())
    return ["" if date is None else str(date) for date in column.values.tolist()]


def as_verbatim(table: DataTable) -> str:
    columns = [
        _Column(name, column.is_identifier, _stored(column), column.kind == "category")
        for name, column in table.columns.items()
    ]
    return (
        json.dumps({"format": VERBATIM_FORMAT} | vars(_Table(table.has_header, columns)), default=vars) + "\n"
    )


def read_verbatim(name: str, text: str | bytes, options: Options, most_rows: int | None) -> DataTable:
    try:
        stored = TypeAdapter(_Table).validate_python(json.loads(text))
    except (ValueError, RecursionError):
        raise InputError("this stored table is damaged.") from None
    if len(lengths := {len(column.values) for column in stored.columns}) != 1 or 0 in lengths:
        raise InputError("this stored table is damaged: it is empty, or its columns differ in length.")
    columns = {}
    for kept in stored.columns:
        values = np.array(kept.values[:most_rows], object if isinstance(kept.values[0], str) else float)
        column = replace(
            column_of(kept.name, values, name, options=options), is_identifier=kept.is_identifier
        )
        columns[kept.name] = as_category(column) if kept.is_category else column
    return DataTable(name, columns, np.arange(1, len(values) + 1), stored.has_header, "row", "an array")
