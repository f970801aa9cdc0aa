"""A table that was read, as CSV that reads the same."""

import csv
import io
from typing import Any

from rkhs_studio.data.table import DataTable, names_an_identifier


def as_csv(table: DataTable) -> str:
    columns = [
        ["" if cell != cell else cell for cell in column.values.tolist()] for column in table.columns.values()
    ]
    # A data frame's index may have any name. Without one, it is known for an identifier again.
    header = [
        "" if column.is_identifier and not names_an_identifier(name) else name
        for name, column in table.columns.items()
    ]
    rows: list[Any] = [header] * table.has_header + list(zip(*columns, strict=True))
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()
