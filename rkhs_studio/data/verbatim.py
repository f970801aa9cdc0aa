"""An array or a data frame as JSON, which is read back with no guess at a header, a separator or a type."""

import json
from dataclasses import dataclass

import numpy as np
from pydantic import StrictFloat, StrictStr, TypeAdapter

from rkhs_studio.data.frames import column_of
from rkhs_studio.data.table import DataTable
from rkhs_studio.errors import InputError

_FORMAT = "rkhs-studio table"
#: How such a text starts.
START = f'{{"format": "{_FORMAT}"'


@dataclass(frozen=True)
class _Column:
    name: str
    is_identifier: bool
    values: list[StrictFloat] | list[StrictStr]


@dataclass(frozen=True)
class _Table:
    has_header: bool
    columns: list[_Column]


def as_verbatim(table: DataTable) -> str:
    columns = [
        _Column(
            name,
            column.is_identifier,
            np.asarray(column.numbers).tolist() if column.cells is None else list(column.cells),
        )
        for name, column in table.columns.items()
    ]
    return json.dumps({"format": _FORMAT} | vars(_Table(table.has_header, columns)), default=vars) + "\n"


def read_verbatim(name: str, text: str | bytes, most_rows: int | None) -> DataTable:
    try:
        stored = TypeAdapter(_Table).validate_python(json.loads(text))
    except (ValueError, RecursionError):
        raise InputError("this stored table is damaged.") from None
    if len(lengths := {len(column.values) for column in stored.columns}) != 1 or 0 in lengths:
        raise InputError("this stored table is damaged: it is empty, or its columns differ in length.")
    columns = {}
    for column in stored.columns:
        values = np.array(column.values[:most_rows], object if isinstance(column.values[0], str) else float)
        columns[column.name] = column_of(column.name, values, name, column.is_identifier)
    return DataTable(name, columns, np.arange(1, len(values) + 1), stored.has_header, "row", "an array")
