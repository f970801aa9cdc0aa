"""Which column names the rows' classes, when the user has not said."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from rkhs_studio.arrays import Array
from rkhs_studio.data.features import Features
from rkhs_studio.data.table import Column, DataTable
from rkhs_studio.plugin.primitives import MAX_GROUPS

_CLASS_HEADING = re.compile(
    r"(?i)(?:.*[ _.-])?(?:class|label|target|species|variety|cultivar|diagnosis|outcome"
    r"|category|group|type|cluster)"
    r"(?:e?s)?(?:[ _.-]name)?"
)
#: So many rows are enough to see what kind of column it is.
_LOOKED_AT = 5000


def class_column(
    table: DataTable, most: int = MAX_GROUPS, numbers_too: bool = False, besides: Collection[str] = ()
) -> str | None:
    """The column that best serves as a label: text with a few values that repeat.

    A heading such as "class" or "species" counts first, then few gaps, then the later place. With
    `numbers_too`, whole numbers qualify, after text unless their heading speaks for them.
    """
    ranks = {}
    for place, column in enumerate(table.columns.values()):
        is_text = column.numbers is None
        if column.is_identifier or column.fault or column.name in besides or not (is_text or numbers_too):
            continue
        if (filled := _filled_share(column, most)) >= 0.5:
            ranks[column.name] = bool(_CLASS_HEADING.fullmatch(column.name)), is_text, round(filled, 1), place
    return max(ranks, key=ranks.__getitem__, default=None)


def label_among(features: Features) -> list[str]:
    """A warning if classes that are written as numbers seem to be among the features."""
    return [
        f"'{name}' looks like a label, but it holds numbers and so counts as a feature. Name it as the label "
        "to color by it instead."
        for name in features.columns
        if _CLASS_HEADING.fullmatch(name) and _filled_share(features.table.columns[name], MAX_GROUPS)
    ]


def _filled_share(column: Column, most: int) -> float:
    """The share of rows that have a class, or 0 if the values are no classes."""
    if column.numbers is not None:
        values = column.numbers[~np.isnan(column.numbers)]
        classes = len(np.unique(values)) if is_whole(values) else 0
    elif len(set((column.cells or ())[:_LOOKED_AT])) > most + 20:
        return 0
    else:
        values = column.values[~column.is_missing]
        classes = len(set(values.tolist()))
    is_named = column.numbers is None and _CLASS_HEADING.fullmatch(column.name)
    are_classes = classes <= most and (is_named or 2 <= classes <= 0.67 * len(values))
    return len(values) / len(column.is_missing) if are_classes else 0


def is_whole(values: Array) -> bool:
    return bool((values == np.round(values)).all())


def is_a_scale(values: Array) -> bool:
    """Whether the values are measurements, to be colored on a scale, and not classes."""
    if values.dtype == object:
        return False
    known = values[np.isfinite(values)]
    if len(np.unique(known[:_LOOKED_AT])) > MAX_GROUPS or (count := len(np.unique(known))) > MAX_GROUPS:
        return True
    return not is_whole(known) and count > len(known) / 2


def class_name(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
