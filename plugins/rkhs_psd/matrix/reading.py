"""A square matrix from a user's table, with or without names."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from rkhs_psd.definiteness import LARGEST_ENTRY, MAX_ROWS
from rkhs_psd.given import GivenNumbers, cells_of, is_ratio
from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.data import DataColumn, DataTable, read_number
from rkhs_studio.errors import InputError


@dataclass(frozen=True)
class NamedMatrix:
    numbers: GivenNumbers
    names: list[str]
    warnings: list[str]


def starts_with_fractions(source: Any) -> bool:
    """Whether a typed matrix has fractions, and a first row of numbers, which would pass for a header."""
    start = source[:100_000].lstrip() if isinstance(source, str) and "\n" in source else ""
    return "/" in start and bool(re.fullmatch(r"[\d.+-][\s\d.,;/eE+-]*", start.partition("\n")[0]))


def _numbers(column: DataColumn) -> Vector | None:
    """Fractions such as 1/3 count as numbers here."""
    if column.numbers is not None or not column.cells or not any(map(is_ratio, column.cells)):
        return column.numbers
    try:
        return np.array(
            [float(Fraction(cell)) if is_ratio(cell) else float(cell or "nan") for cell in column.cells]
        )
    except ValueError:
        return None


def _counts(values: Vector | None) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …, as the names of rows often are."""
    return values is not None and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _without_row_names(columns: list[DataColumn], height: int) -> tuple[list[DataColumn], list[str] | None]:
    first = _numbers(columns[0])
    is_text = len(columns) > 1 and first is None and not columns[0].fault
    is_extra = len(columns) == height + 1 and (columns[0].is_identifier or (height > 2 and _counts(first)))
    if is_text or is_extra:
        return columns[1:], [str(name) for name in columns[0].values]
    return columns, None


def _require_a_corner(table: DataTable, first_name: str) -> None:
    """Beside a number in the corner, what looks like names may be entries, such as sqrt(2)."""
    corner = next(iter(table.columns))
    if read_number(corner) != (None, None) or is_ratio(corner):
        raise InputError(
            f"{table.name}: '{first_name}' is not a number or a fraction. "
            "Set header to yes if the first row and column are names."
        )


def _entries(table: DataTable, columns: list[DataColumn]) -> Matrix:
    parts = [_numbers(column) for column in columns]
    for column, part in zip(columns, parts, strict=True):
        if part is None:
            raise InputError(column.fault or f"{table.name}: column '{column.name}' holds text, not numbers.")
    return np.array(parts).T


def _counting_margin(values: Matrix) -> int | None:
    """If the first row only counts the columns, the place at which it starts to: 1 after an empty corner."""
    height, width = values.shape
    if height == width + 1 > 3 and _counts(values[0]):
        return 0
    return 1 if height == width > 1 and np.isnan(values[0, 0]) and _counts(values[0, 1:]) else None


def square_matrix(table: DataTable, is_header_guessed: bool) -> NamedMatrix:
    height, lines, warnings = len(table.lines), table.lines, list(table.notes)
    if min(height, len(table.columns)) > MAX_ROWS + 1:
        raise _too_large(table, height)
    columns, row_names = _without_row_names(list(table.columns.values()), height)
    if row_names and table.has_header and is_header_guessed:
        _require_a_corner(table, row_names[0])
    values = _entries(table, columns)
    names = [column.name for column in columns] if table.has_header else row_names
    if not table.has_header and (margin := _counting_margin(values)) is not None:
        if margin == 0:
            warnings.append("The first row counts the columns, and was taken for their names.")
        names, values, lines = [f"{name:g}" for name in values[0, margin:]], values[1:, margin:], lines[1:]
    if values.shape[0] != values.shape[1]:
        raise InputError(
            f"{table.name} has {values.shape[0]:,} rows and {values.shape[1]:,} columns of numbers, and a "
            "square matrix is needed. For the Gram matrix of a table of points, use psd.gram."
        )
    if len(values) > MAX_ROWS:
        raise _too_large(table, len(values))
    if names is None or len(set(names)) != len(values):
        names = [str(i + 1) for i in range(len(values))]
    cells = cells_of(columns)
    if cells is not None:  # Names were taken from the top and the left.
        cells = cells[-len(values) :, -len(values) :]
    if (is_absent := _absent_half(values)) is not None:
        warnings.append("Only one triangle of the matrix was given. The other is its mirror image.")
        values = np.where(is_absent, values.T, values)
        cells = None if cells is None else np.where(is_absent, cells.T, cells)
    _require_entries(table, values, names, lines)
    if row_names and row_names != names and sorted(row_names) == sorted(names):
        warnings.append("The rows were not in the order of the columns, and were put in that order.")
        order = np.argsort(row_names)[np.argsort(np.argsort(names))]
        values, cells = values[order], None if cells is None else cells[order]
    return NamedMatrix(GivenNumbers(values, cells), names, warnings)


def _absent_half(values: Matrix) -> Array | None:
    """The entries above the diagonal, or those below it, if they are all missing."""
    if not np.isnan(values[[0, -1], [-1, 0]]).any():
        return None
    is_gap, below = np.isnan(values), np.tri(len(values), k=-1, dtype=bool)
    return next((half for half in (below.T, below) if half.any() and is_gap[half].all()), None)


def _require_entries(table: DataTable, values: Matrix, names: list[str], lines: Indices) -> None:
    if not -LARGEST_ENTRY < values.min() <= values.max() < LARGEST_ENTRY:
        i, j = np.argwhere(~(abs(values) < LARGEST_ENTRY))[0]
        fault = "is missing" if np.isnan(values[i, j]) else "is infinite, or too large to work with"
        raise InputError(
            f"{table.name}, {table.unit} {lines[i]}: the entry in row {names[i]}, column {names[j]} {fault}."
        )


def _too_large(table: DataTable, rows: int) -> InputError:
    return InputError(f"{table.name} has {rows:,} rows, and the limit is {MAX_ROWS:,}.")
