"""Which column is the label or the target, when the user has not said."""

import re
from collections.abc import Collection
from typing import Literal

import numpy as np

from rkhs_studio.data.table import DataColumn, DataTable

#: What a label must hold: classes written as text, any classes, numbers, or either of those.
Wanted = Literal["text", "classes", "numbers", "any"]

MAX_CLASSES = 50
_TARGET_HEADING = re.compile(r"(?i)target|label|class|species|response|outcome|diagnosis|variety|cultivar")
#: A column with such a heading names classes, but need not be what is to be predicted.
_CLASS_HEADING = re.compile(
    rf"(?i)(?:.*[ _.-])?(?:{_TARGET_HEADING.pattern[4:]}|category|group|type|cluster)(?:e?s)?(?:[ _.-]name)?"
)
#: So many rows are enough to see that a column has too many values.
_LOOKED_AT = 5000
#: Classes repeat: there are at most this many to a row, unless the heading speaks for them.
_MOST_PER_ROW = 0.67


def likely_label(
    table: DataTable, wanted: Wanted, most: int = MAX_CLASSES, besides: Collection[str] = ()
) -> str | None:
    """The column with a heading such as "target", or else the last that suits, with at most so many classes.

    Where classes are wanted, a heading such as "group" counts next, then text, and then few gaps.
    """
    ranks: dict[str, tuple[float, ...]] = {}
    for place, column in enumerate(table.columns.values()):
        if not (column.is_identifier or column.name in besides) and (merit := _merit(column, wanted, most)):
            ranks[column.name] = bool(_TARGET_HEADING.fullmatch(column.name)), *merit, place
    return max(ranks, key=ranks.__getitem__, default=None)


def _merit(column: DataColumn, wanted: Wanted, most: int) -> tuple[float, ...] | None:
    is_text = column.numbers is None
    if column.fault or wanted == ("numbers" if is_text else "text"):
        return None
    if wanted in ("numbers", "any"):
        suits = _share_in_classes(column, most) > 0 if is_text else not column.is_missing.all()
        return (0,) if suits else None
    filled = _share_in_classes(column, most)
    return (bool(_CLASS_HEADING.fullmatch(column.name)), is_text, round(filled, 1)) if filled >= 0.5 else None


def is_headed_as_classes(column: DataColumn, most: int) -> bool:
    """Whether both its heading and its values say that the column holds at most so many classes."""
    return bool(_CLASS_HEADING.fullmatch(column.name) and _share_in_classes(column, most))


def _share_in_classes(column: DataColumn, most: int) -> float:
    """The share of rows that have a class, or 0 if the values are no classes."""
    if column.numbers is not None:
        values = column.numbers[~np.isnan(column.numbers)]
        classes = len(np.unique(values))
        if classes > 2 and (values % 1).any():
            return 0
    elif len(set((column.cells or ())[:_LOOKED_AT])) > most + 20:  # Some may be marks for gaps.
        return 0
    else:
        values = column.values[~column.is_missing]
        classes = len(set(values.tolist()))
    is_named = (_CLASS_HEADING if column.numbers is None else _TARGET_HEADING).fullmatch(column.name)
    are_classes = classes <= most and (is_named or 2 <= classes <= _MOST_PER_ROW * len(values))
    return len(values) / len(column.is_missing) if are_classes else 0
