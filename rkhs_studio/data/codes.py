"""Points out numbers that may stand for something else: −200 or 9999 for a gap, and 45306 for a date."""

import math
import re
from collections import defaultdict

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.data.table import DataTable
from rkhs_studio.words import first_few

_NINES = re.compile(r"-?9+\.?9*")
_DATE_HEADING = re.compile(r"(?i)(?:.*[ _.-])?(?:date|datum|day|fecha|timestamp)(?:[ _.-].*)?")
#: A spreadsheet's numbers for the years from 1950 to 2100, and from 2000 to 2035.
_DAYS, _RECENT_DAYS = (18_264, 73_051), (36_526, 49_310)


def on_serial_dates(table: DataTable) -> list[str]:
    names = [
        name
        for name, column in table.columns.items()
        if column.numbers is not None and not column.is_identifier and _may_count_days(name, column.numbers)
    ]
    note = "may be dates as a spreadsheet counts them, and were read as numbers. Format them as dates there."
    return [f"The values of {first_few(names)} {note}"] if names else []


def _may_count_days(heading: str, numbers: Vector) -> bool:
    """Under another heading, they must be many, of recent years, and not round as prices are."""
    is_named = bool(_DATE_HEADING.fullmatch(heading))
    first, last = _DAYS if is_named else _RECENT_DAYS
    if numbers[0] < first or numbers[0] > last:
        return False
    if not first <= np.fmin.reduce(numbers) <= np.fmax.reduce(numbers) <= last:
        return False
    return is_named or len(np.unique(numbers[numbers % 10 > 0])) > 5


def on_likely_codes(table: DataTable) -> list[str]:
    """A warning for each value that repeats, and lies far outside the rest of some column."""
    columns = {
        name: column.numbers
        for name, column in table.columns.items()
        if column.numbers is not None and not column.is_identifier
    }
    if len(columns) == len(table.lines):  # A matrix, whose diagonal is often far from the rest.
        return []
    ends: dict[float, list[str]] = defaultdict(list)
    for name, numbers in columns.items():
        for value in {float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))}:
            ends[value].append(name)
    notes = []
    for value, names in ends.items():
        if (
            np.isfinite(value)
            and _is_round(value)
            and any(_is_far(value, columns[name], len(names)) for name in names)
        ):
            notes.append(
                f"{value:.15g} repeats in {first_few(names)}, far outside the other values. "
                f"If it stands for a gap, set missing_codes to {value:.15g}."
            )
    return notes[:3]


def _is_round(value: float) -> bool:
    """Nobody chooses 17.3842 as a code."""
    return (
        value.is_integer() or len(f"{abs(value):.15g}".replace(".", "").strip("0")) <= 2 or _is_nines(value)
    )


def _is_nines(value: float) -> bool:
    return abs(value) > 9 and bool(_NINES.fullmatch(f"{value:.15g}"))


def _is_far(value: float, numbers: Vector, columns: int) -> bool:
    """Whether it is some ranges of the rest away. A single row of nines counts, or one in several columns."""
    start = [number for number in numbers[:20].tolist() if number != value and math.isfinite(number)]
    if start and not _is_beyond(value, min(start), max(start), 0.5):  # More rows only widen the range.
        return False
    count = np.count_nonzero(numbers == value)
    if count < 2 and not (_is_nines(value) and (columns > 1 or abs(value) > 900)):
        return False
    # Many a quantity rests at 0 or 1. These are codes only where they are rare, as for a pulse of 0.
    if value in (0, 1) and 4 * count > len(numbers):
        return False
    rest = numbers[(numbers != value) & np.isfinite(numbers)]
    if (value in (0, 1) and (abs(rest) < 10).any()) or len(np.unique(rest[:1000])) < 3:
        return False
    low, high = rest.min(), rest.max()
    is_telling = _is_nines(value) or value < 0 <= low
    return _is_beyond(value, low, high, 0.5 if is_telling else 3)


def _is_beyond(value: float, low: float, high: float, ranges: float) -> bool:
    return bool(max(low - value, value - high) > ranges * (high - low))
