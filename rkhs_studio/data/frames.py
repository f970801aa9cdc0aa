"""Arrays and data frames."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rkhs_studio.data.columns import Converter
from rkhs_studio.data.dates import as_seconds
from rkhs_studio.data.grid import Cells
from rkhs_studio.data.options import Options
from rkhs_studio.data.table import EXACT_INTEGERS, DataColumn, DataTable, column_names
from rkhs_studio.errors import InputError

_DEFAULTS = Options()
_CATEGORICAL = "category", "Categorical", "Enum"
#: What Python's `strip` takes, which is more than polars' does.
_SPACES = " \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


def column_of(
    name: str, values: Any, source: str, is_identifier: bool = False, options: Options = _DEFAULTS
) -> DataColumn:
    """A column from a vector, a list, or a series of pandas or polars."""
    if options.decimal != "auto":
        options = replace(options, decimal="auto")
    convert = Converter(lambda row: f"{source}, row {row + 1}", options)
    dtype, given = getattr(values, "dtype", None), values
    if not isinstance(dtype, np.dtype) and str(dtype).startswith(_CATEGORICAL):
        is_polars = type(values).__module__.startswith("polars")
        items = values.cast(str) if is_polars else np.asarray(values.to_list(), object)
        return as_category(column_of(name, items, source, is_identifier, options))
    if type(values).__module__.startswith("polars"):
        if str(dtype) in ("String", "Boolean"):
            return convert.column(name, _polars_cells(values), is_identifier)
        values = values.cast(float) if values.dtype.is_decimal() else values
    if getattr(dtype, "kind", "") in ("i", "u", "f") and hasattr(values, "to_numpy"):
        values = values.to_numpy(dtype=float, na_value=np.nan)
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    values = np.asarray(values)
    if values.dtype.kind == "c":
        raise InputError(f"Column '{name}' has complex numbers.")
    if values.dtype.kind in "iuf":
        numbers = values.astype(float, copy=False)
        # Floats round large whole numbers, so these keep their text.
        is_whole = getattr(dtype, "kind", values.dtype.kind) != "f"
        is_rounded = is_whole and (abs(numbers) >= EXACT_INTEGERS).any() and not np.isnan(numbers).any()
        cells = Cells(list(map(str, given))) if is_rounded else None
        return convert.of_numbers(name, numbers, cells, is_identifier)
    if values.dtype.kind == "M":
        return DataColumn(name, None, None, is_identifier, other_kind="date", encoded=as_seconds(values))
    if values.dtype.kind == "m":
        return DataColumn(name, values / np.timedelta64(1, "s"), None, is_identifier)
    return convert.column(name, Cells(list(map(_text, values.tolist()))), is_identifier)


def _polars_cells(series: Any) -> Cells:
    """What `_text` would give for each item."""
    from rkhs_studio.data.parser import SeriesCells

    texts = series.cast(str).str.to_titlecase() if str(series.dtype) == "Boolean" else series
    return SeriesCells(texts.fill_null("").str.strip_chars(_SPACES))


def _text(item: object) -> str:
    if type(item) is str:
        return item.strip()
    text = item.decode(errors="replace") if isinstance(item, bytes) else str(item)
    is_absent = item is None or (not isinstance(item, str) and text in ("NaT", "nan", "<NA>"))
    return "" if is_absent else text.strip()


def as_category(column: DataColumn, labels: Sequence[str] | None = None) -> DataColumn:
    """The column as one that is declared to hold classes. `labels` names each row's, if its cell does not."""
    if labels is None and column.cells is None:
        labels = [_text(value).removesuffix(".0") for value in column.values.tolist()]
    cells = column.cells if labels is None else Cells(labels)
    return DataColumn(
        column.name, None, cells, column.is_identifier, other_kind="category", encoded=column.numbers
    )


def read_array(name: str, values: Any, options: Options = _DEFAULTS) -> DataTable:
    """A matrix, a vector, a structured array, a mapping of columns, records or a data frame."""
    if hasattr(values, "to_frame") and not hasattr(values, "columns"):
        values = values.to_frame()
    headings, parts = _headings_and_columns(_records_as_columns(values))
    extra = []
    if hasattr(values, "iloc") and type(values.index).__name__ != "RangeIndex":
        title = str(values.index.name or "row")
        if title not in (headings or ()):
            extra = [replace(column_of(title, values.index.to_numpy(), name), is_identifier=True)]
    shapes = {np.shape(part) for part in parts}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1 or not shape[0]:
        raise InputError("it is empty, or its columns are not vectors of one length.")
    names = column_names(headings, len(parts))
    columns = extra + [
        column_of(title, part, name, is_id, options)
        for (title, is_id), part in zip(names, parts, strict=True)
    ]
    lines = np.arange(1, len(parts[0]) + 1)
    return DataTable(
        name, {column.name: column for column in columns}, lines, headings is not None, "row", "an array"
    )


def _records_as_columns(values: Any) -> Any:
    """A record, or a list of them, as a mapping of columns. Anything else stays as it is."""
    if isinstance(values, dict) and all(np.isscalar(value) or value is None for value in values.values()):
        values = [values]
    if not (isinstance(values, list | tuple) and values and all(isinstance(row, dict) for row in values)):
        return values
    names = dict.fromkeys(name for row in values for name in row)
    return {name: [row.get(name) for row in values] for name in names}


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
