"""Finds what stands between a table's cells, from its first lines."""

import re
from collections import Counter

from rkhs_studio.data.aligned import is_flush_right, main_block
from rkhs_studio.data.cells import is_missing, is_number, is_word
from rkhs_studio.data.records import SEPARATORS, records
from rkhs_studio.errors import InputError

#: Below this, the text is taken for one column.
_LEAST_MERIT = 0.3


def find_separator(lines: list[str], first_line: int) -> str:
    """The separator that gives rows of one length with the most numbers in them."""
    if stated := re.fullmatch(r'"?sep=(.)"?\s*', lines[0] if lines else ""):
        return {sign: name for name, sign in SEPARATORS.items()}.get(stated[1], "comma")
    filled = [line.strip() for line in lines if line.strip() not in ("", '""')]
    if _is_one_column_with_commas(filled):
        return "tab"  # No tab will cut it.
    merits = {separator: _merit(lines, separator, first_line) for separator in [*SEPARATORS, "gap"]}
    best = max(merits, key=merits.__getitem__)
    if best in ("space", "gap") and _is_cut_by_tabs(main_block(lines)):
        return "tab"
    if best in ("space", "gap") and _needs_fixed_places(main_block(lines), best):
        return "fixed"
    if best == "space" and not any(is_number(cell) for line in filled[-3:] for cell in line.split()):
        return "tab"
    return best if merits[best] > _LEAST_MERIT else "tab"


def _merit(lines: list[str], separator: str, first_line: int) -> float:
    """The share of rows that have the usual width, doubled if all their cells are numbers."""
    try:
        rows = [row.cells for row in records(lines, separator, first_line) if not row.is_comment]
    except InputError:
        return -1
    width = usual_width(rows)
    fitting = [row for row in rows if len(row) == width]
    if width == 1 or (len(fitting) < 2 and len(rows) > 2):
        return 0.0
    cells = [cell for row in fitting for cell in row[:50]]
    # A cell that still holds a tab or a semicolon was most likely cut at the wrong sign.
    is_miscut = sum("\t" in cell or (separator != "tab" and ";" in cell) for cell in cells) > len(rows) / 2
    is_miscut |= separator == "gap" and sum(map(_has_two_numbers, cells)) > len(rows) / 2
    merit = len(fitting) / len(rows) * (1 + sum(map(is_number, cells)) / len(cells))
    return merit / 2 if is_miscut else merit


def _is_one_column_with_commas(lines: list[str]) -> bool:
    """Whether a name stands above numbers, of which some have a decimal comma. If all do, that is refused."""
    if len(lines) < 2 or not all(is_number(line) or is_missing(line) for line in lines[1:]):
        return False
    if not is_word(lines[0]) or "," in lines[0]:
        return False
    commas = {"," in line for line in lines[1:]}
    if commas == {True} and not re.search(r"[\t; ]", lines[1]):
        raise InputError(
            f"'{lines[1]}' may be one number with a decimal comma, or two numbers. "
            "Set decimal to comma for the first, or separator to comma for the second."
        )
    return commas == {True, False}


def _has_two_numbers(cell: str) -> bool:
    return sum(map(is_number, cell.split())) > 1 and not is_number(cell)


def _is_cut_by_tabs(block: list[str]) -> bool:
    """Whether tabs alone give a table, so that the space in a label such as "Type 1" parts nothing."""
    cells = [cell.strip() for line in block for cell in line.split("\t")]
    has_tabs = 2 * sum("\t" in line.strip() for line in block) > len(block)
    is_even = len({line.count("\t") for line in block[len(block) // 2 :]}) == 1
    return has_tabs and is_even and any(map(is_number, cells)) and not any(map(_has_two_numbers, cells))


def _needs_fixed_places(block: list[str], separator: str) -> bool:
    """Whether cutting where all lines are blank gives a table that cutting at spaces does not."""
    if any("\t" in line or '"' in line for line in block):
        return False
    rows = [row.cells for row in records(block, separator)]
    if not _looks_aligned(block, rows):
        return False
    fixed = [row.cells for row in records(block, "fixed")]
    columns = list(zip(*fixed, strict=False))
    is_joined = any(_has_two_numbers(cell) for column in columns for cell in column[1:])
    is_sparse = any(2 * sum(map(bool, column)) <= len(column) for column in columns)
    return len(columns) > 1 and fixed != rows and not is_joined and not is_sparse


def _looks_aligned(block: list[str], rows: list[list[str]]) -> bool:
    if len(set(map(len, rows))) == 1 and not any("  " in line or line[0] == " " for line in block):
        return False  # Lines of one length are then chance.
    is_ragged = len({len(row) for row in rows if any(map(is_number, row))}) > 1
    is_padded = 2 * sum("  " in line for line in block) >= len(block)
    is_misnamed = len(rows) > 1 and (len(rows[0]) != len(rows[1]) or any(map(_has_two_numbers, rows[-1])))
    return is_flush_right(block) or (is_padded and (is_ragged or is_misnamed))


def usual_width(rows: list[list[str]]) -> int:
    """The commonest number of cells. Later rows count a little more, since titles come first."""
    counts: Counter[int] = Counter()
    for place, row in enumerate(rows):
        counts[len(row)] += (10_000 + place) * (4 if len(row) > 1 or is_number(row[0]) else 1)
    return counts.most_common(1)[0][0] if counts else 1
