"""Arrays and data frames."""

from typing import Any

import numpy as np

from rkhs_studio.data.columns import Converter
from rkhs_studio.data.table import EXACT_INTEGERS, DataColumn, DataTable, column_names
from rkhs_studio.errors import InputError


def column_of(name: str, values: Any, source: str, is_identifier: bool = False) -> DataColumn:
    """A column from a vector, a list or a pandas series."""
    given = values
    if getattr(getattr(values, "dtype", None), "kind", "") in ("i", "u", "f") and hasattr(values, "to_numpy"):
        values = values.to_numpy(dtype=float, na_value=np.nan)
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    values = np.asarray(values)
    if values.dtype.kind == "c":
        raise InputError(f"Column '{name}' has complex numbers.")
    if values.dtype.kind in "iuf":
        numbers = values.astype(float, copy=False)
        # Floats round large whole numbers, so these keep their text.
        is_whole = getattr(given, "dtype", values.dtype).kind != "f"
        is_rounded = is_whole and (abs(numbers) >= EXACT_INTEGERS).any() and not np.isnan(numbers).any()
        return DataColumn(name, numbers, list(map(str, given)) if is_rounded else None, is_identifier)
    items = values.astype(str).tolist() if values.dtype.kind in "MS" else values.tolist()
    cells = ["" if item is None or str(item) == "NaT" else str(item).strip() for item in items]
    return Converter(lambda row: f"{source}, row {row + 1}").column(name, cells, is_identifier)


def read_array(name: str, values: Any) -> DataTable:
    """A matrix, a vector, a structured array, a mapping of columns or a data frame."""
    if hasattr(values, "to_frame") and not hasattr(values, "columns"):
        values = values.to_frame()
    headings, parts = _headings_and_columns(values)
    extra = []
    if hasattr(values, "iloc") and type(values.index).__name__ != "RangeIndex":
        title = str(values.index.name or "row")
        if title not in (headings or ()):
            extra = [column_of(title, values.index.to_numpy(), name, is_identifier=True)]
    if not parts or any(np.ndim(part) != 1 or len(part) != len(parts[0]) or not len(part) for part in parts):
        raise InputError("it is empty, or its columns are not vectors of one length.")
    names = column_names(headings, len(parts))
    columns = extra + [
        column_of(title, part, name, is_id) for (title, is_id), part in zip(names, parts, strict=True)
    ]
    lines = np.arange(1, len(parts[0]) + 1)
    return DataTable(
        name, {column.name: column for column in columns}, lines, headings is not None, "row", "an array"
    )


def _headings_and_columns(values: Any) -> tuple[list[str] | None, list[Any]]:
    if hasattr(values, "iloc"):
        return list(map(str, values.columns)), [series for _, series in values.items()]
    fields = getattr(getattr(values, "dtype", None), "names", None)
    if keys := list(values if isinstance(values, dict) else getattr(values, "columns", None) or fields or ()):
        return list(map(str, keys)), [values[key] for key in keys]
    try:
        matrix = np.asarray(values) if isinstance(values, np.matrix) else np.asanyarray(values)
    except ValueError:
        raise InputError("its rows are not all of one length.") from None
    if matrix.ndim not in (1, 2):
        raise InputError(f"a table has rows and columns, and this has the shape {matrix.shape}.")
    return None, list(matrix.T) if matrix.ndim == 2 else [matrix]
