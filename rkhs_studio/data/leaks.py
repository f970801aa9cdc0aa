"""Columns that would let a fit read its answers off the table, and so make its score a false one."""

import math
import re

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.data.labels import MAX_CLASSES, is_headed_as_classes
from rkhs_studio.data.table import DataColumn, are_whole
from rkhs_studio.tolerances import SIX_DIGITS

_TIME_HEADING = re.compile(
    r"(?i)t|(?:.*[ _.-])?(?:time|timestamp|date|year|yr|quarter|season|month|week|day|hour|minute|second"
    r"|period|step|epoch|frame)s?(?:[ _.(-].*)?"
)
#: So many rows show a count, and so many rule out a pattern by chance.
_LEAST_COUNTED, _BEYOND_CHANCE = 5, 20
#: Distinct whole numbers that fill this share of their range are rows' numbers, or a sample of those.
_DENSE = 0.65
_LOOKED_AT = 2000


def is_same(first: DataColumn, second: DataColumn) -> bool:
    """Whether they have the same values, of which one may be in single precision."""
    numbers, others = first.as_numbers, second.as_numbers
    if numbers is None or others is None:
        return numbers is others and np.array_equal(first.values, second.values)
    is_apart = abs(float(numbers[0]) - float(others[0])) > SIX_DIGITS * abs(numbers[0])
    return not is_apart and all(_are_equal(numbers[:stop], others[:stop]) for stop in (20, None))


def _are_equal(numbers: Vector, others: Vector) -> bool:
    with np.errstate(over="ignore"):
        pairs = (numbers, others), (numbers.astype(np.float32), others), (numbers, others.astype(np.float32))
    return any(np.array_equal(one, other, equal_nan=True) for one, other in pairs)


def is_copy(column: DataColumn, target: DataColumn) -> bool:
    """Whether it has the target's values or, by its heading too, the same classes under other names."""
    if is_same(column, target):
        return True
    if not is_headed_as_classes(column, MAX_CLASSES):
        return False
    return _renames(*_places(column, target))


def may_tell(raw: Matrix, target: Array) -> Array:
    """For each coordinate of a few rows, whether `tells` is worth asking. Gaps are NaN."""
    order = np.argsort(target, kind="stable")
    steps, is_tie = np.diff(raw[order], axis=0), target[order][1:] == target[order][:-1]
    if 2 * is_tie.sum() > len(is_tie):
        return np.asarray(~(abs(steps[is_tie]) > 0).any(axis=0))
    return np.asarray(~(steps[~is_tie] > 0).any(axis=0) | ~(steps[~is_tie] < 0).any(axis=0))


def tells(column: DataColumn, target: DataColumn) -> bool:
    """Whether it renames the target's few values, or puts its many values in order."""
    own, theirs = _places(column, target)
    if len(own) < _BEYOND_CHANCE or _renames(own, theirs):
        return len(own) >= _BEYOND_CHANCE
    if column.as_numbers is None or target.as_numbers is None or 4 * min(own.max(), theirs.max()) < len(own):
        return False
    return any((np.diff(theirs[np.lexsort((theirs, sign * own))]) >= 0).all() for sign in (1, -1))


def _places(column: DataColumn, target: DataColumn) -> tuple[Indices, Indices]:
    """The ranks of their values, in a sample of the rows that have both."""
    step = 1 + len(target.values) // _LOOKED_AT
    is_known = ~(column.is_missing[::step] | target.is_missing[::step])
    own, theirs = (
        np.unique(_comparable(one)[::step][is_known], return_inverse=True)[1] for one in (column, target)
    )
    return own, theirs


def _comparable(column: DataColumn) -> Array:
    return column.values if column.as_numbers is None else column.as_numbers


def _renames(own: Indices, theirs: Indices) -> bool:
    if len(own) < _BEYOND_CHANCE or not 0 < 4 * own.max() < len(own) or own.max() != theirs.max():
        return False
    return bool(len(np.unique(own * len(own) + theirs)) == own.max() + 1)


def counts_rows(column: DataColumn, others: list[DataColumn], target: DataColumn | None) -> bool:
    """Whether it numbers the rows, in this order or in an earlier one. Only copies may share a number."""
    numbers = column.numbers
    if numbers is None or (numbers[:20] % 1 > 0).any() or _TIME_HEADING.fullmatch(column.name):
        return False
    columns = [*filter(None, [target]), *others]
    # Most columns are cleared by their start.
    if _first_repeat_differs(numbers[:50], columns) or _numbered_rows(numbers[:_LOOKED_AT], columns) is None:
        return False
    ranked = _numbered_rows(numbers, columns)
    if ranked is None or len(ranked) < max(_LEAST_COUNTED, len(numbers) / 10):
        return False
    steps, is_in_order = np.diff(numbers[ranked]), _is_monotone(ranked)
    if is_in_order and np.mean(steps == 1) >= 0.75:
        return True
    if len(ranked) < _BEYOND_CHANCE:
        return False
    share = 1 / steps.mean()
    return bool(share >= _DENSE or ((is_in_order or share >= 0.25) and target and _is_sorted(target, ranked)))


def _first_repeat_differs(numbers: Vector, columns: list[DataColumn]) -> bool:
    """Whether the first two rows that share a number are no copies."""
    firsts: dict[float, int] = {}
    for row, number in enumerate(numbers.tolist()):
        if math.isfinite(number) and (first := firsts.setdefault(number, row)) < row:
            return any(one[row] < one[first] or one[row] > one[first] for one in map(_comparable, columns))
    return False


def _numbered_rows(numbers: Vector, columns: list[DataColumn]) -> Indices | None:
    """The first row of each number, in their order, if they are whole and only copies share one."""
    known = np.flatnonzero(np.isfinite(numbers))
    distinct, firsts, places = np.unique(numbers[known], return_index=True, return_inverse=True)
    ranked = known[firsts]
    are_copies = len(ranked) == len(known) or all(
        np.array_equal(values[known], values[ranked[places]], equal_nan=values.dtype != object)
        for values in map(_comparable, columns)
    )
    return ranked if are_copies and are_whole(distinct) else None


def _is_monotone(rows: Indices) -> bool:
    return bool((np.diff(rows) > 0).all() or (np.diff(rows) < 0).all())


def _is_sorted(target: DataColumn, order: Indices) -> bool:
    """Whether it has few values, which in this order of the rows come in one block each."""
    values = _comparable(target)[order[~target.is_missing[order]]]
    blocks = 1 + int((values[1:] != values[:-1]).sum())
    return 1 < blocks <= len(values) / 5 and blocks == len(set(values.tolist()))
