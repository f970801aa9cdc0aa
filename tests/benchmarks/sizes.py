"""What a default run costs, from a CSV file to the result, as the table grows."""

import tempfile
from pathlib import Path

from breadth import COLUMNS, in_python, table, with_file
from measuring import duration, in_fresh_process, print_heading, print_row, row_or_failure

ROWS = (1000, 10_000, 100_000, 1_000_000)
#: Each experiment is told only which columns are which.
ROLES = {
    "representer.fit": {"columns": COLUMNS, "target": "height"},
    "kpca.embed": {"columns": COLUMNS},
    "kpca.classify": {"columns": COLUMNS, "label": "kind"},
    "kpca.denoise": {"columns": COLUMNS},
}


def cost(name, parameters):
    [(seconds, memory)] = in_fresh_process(in_python, name, [parameters])
    return f"{duration(seconds)}, {memory / 1e6:,.0f} MB"


def report(only):
    if not (names := [name for name in ROLES if only in name]):
        return
    print_heading("A default run", *(f"{rows:,} rows" for rows in ROWS))
    with tempfile.TemporaryDirectory() as folder:
        files = [with_file({"data": table(rows)}, Path(folder) / f"{rows}.csv") for rows in ROWS]
        for name in names:
            with row_or_failure(name):
                print_row(f"`{name}`", *(cost(name, ROLES[name] | file) for file in files))
