"""Which rows are data: the others are left out with their reason, and ragged ones are refused."""

import re

import numpy as np

from rkhs_studio.arrays import Array, Indices, Vector
from rkhs_studio.data.cells import is_number, is_word
from rkhs_studio.data.columns import Converter
from rkhs_studio.data.dates import is_date
from rkhs_studio.data.grid import Cells, Grid
from rkhs_studio.data.layout import HEAD_ROWS, Layout
from rkhs_studio.data.records import Record
from rkhs_studio.data.table import DataColumn
from rkhs_studio.data.totals import Figures, doubt_of_last, may_sum_up, summary_rows
from rkhs_studio.errors import InputError
from rkhs_studio.words import counted

#: A row that is left out for one of these is not worth a warning.
EMPTY, COMMENT, HEADER = "empty", "a comment", "the header again"
#: So many columns show whether a row sums up others.
_MOST_COLUMNS = 12
_TOTAL = (
    r"(?:grand |sub-?)?(?:totals?|total général|totale|totaal|sum|suma|somme|summe|gesamt(?:summe|ergebnis)?"
    r"|mean|mittelwert|moyenne):?"
)
#: The last three groups have the words that may be a name, a rating or a code too.
_CALLED = re.compile(
    rf"(?i)(?P<total>{_TOTAL})|(?P<part>(?:.{{1,40}}\W)?{_TOTAL}(?:\W.{{1,40}})?)|(?P<average>average:?)"
    r"|(?P<vague>(?:all|overall):?)"
    r"|(?P<other>(?:median|sd|se|std|st\.? ?dev|var|min(?:imum)?|max(?:imum)?|count|n)\.?:?)"
)
#: Among very many labels, a search for these comes first, as it is far quicker.
_STEMS = "tota", "sum", "somme", "gesamt", "average", "mean", "mittel", "moyenne", "all"
_STEM = re.compile("|".join(_STEMS))


def other_rows(grid: Grid, layout: Layout, has_comma: bool) -> dict[int, str]:
    """The rows that are empty, comments, headers again, or text around the data, each with its reason."""
    rows = _suspects(grid, layout, has_comma)
    headings = {tuple(heading.cells[: layout.width]) for heading in layout.headings}
    reasons = dict.fromkeys(_commented_out(grid, layout, has_comma), "a row that is commented out")
    rows = np.setdiff1d(rows, np.array(list(reasons), np.intp))
    texts: dict[int, Record] = {}
    for row, record in zip(rows.tolist(), grid.records(rows), strict=True):
        cells = record.cells
        is_full = len(cells) == layout.width
        if not any(cells):
            reasons[row] = EMPTY
        elif tuple(cells) in headings:
            reasons[row] = HEADER
        elif record.is_comment and not (is_full and any(map(is_number, cells[1:]))):
            reasons[row] = COMMENT
        elif layout.dialect.separator == "formulas" and len(cells) < layout.width:
            continue  # Typed rows leave out their last, empty cells.
        elif _is_text(cells, layout.width) and not (is_full and _is_label(cells[0], grid, layout)):
            texts[row] = record
        elif not is_full:
            raise _ragged(record, layout)
    return reasons | _around_the_data(texts, reasons, len(grid.lines), layout)


def _commented_out(grid: Grid, layout: Layout, has_comma: bool) -> list[int]:
    """Rows such as "#3,900", where the first column holds numbers."""
    if 0 not in layout.numeric or not len(rows := grid.columns[0].unread(has_comma)):
        return []
    texts, places = grid.columns[0].take(rows).coded
    is_marked = np.array([text[:1] in ("#", "%") and is_number(text[1:].strip()) for text in texts])
    return list(rows[is_marked[places]].tolist())


def _around_the_data(
    texts: dict[int, Record], others: dict[int, str], end: int, layout: Layout
) -> dict[int, str]:
    """Text is a footer if no data follows it. Between the rows, a lone cell heads those that follow."""
    while end - 1 in others or end - 1 in texts:
        end -= 1
    reasons = {}
    for row, record in texts.items():
        if row >= end:
            reasons[row] = "a footer"
        elif len(record.cells) == 1 or (0 in layout.numeric and len(record.cells) == layout.width > 2):
            reasons[row] = "a heading between the rows"
        elif len(record.cells) != layout.width:
            raise _ragged(record, layout)
    return reasons


def _suspects(grid: Grid, layout: Layout, has_comma: bool) -> Indices:
    """The rows that are not plainly data: of another width, with no number, or with the header's."""
    rows = np.arange(len(grid.lines))
    for j in layout.numeric:
        named = Cells([heading.cells[j] for heading in layout.headings if j < len(heading.cells)])
        numbers = grid.columns[j].plain(has_comma)
        numbers = numbers if len(rows) == len(numbers) else numbers[rows]
        is_suspect = np.isnan(numbers)
        for number in named.plain(has_comma):
            is_suspect |= numbers == number
        if not len(rows := rows[is_suspect]):
            break
    return np.union1d(rows, np.flatnonzero(grid.widths != layout.width))


def _is_text(cells: list[str], width: int) -> bool:
    """Whether a row is a lone remark or, at another width, has no number. 1;2;3 among commas is neither."""
    if width > 1 and not any(cells[1:]) and is_word(cells[0]):
        pieces = re.split(r"[,;|\t ]+", cells[0])
        return len(cells) == width or 3 * sum(map(is_number, pieces)) < 2 * len(pieces)
    return len(cells) != width and not any(map(is_number, cells))


def _is_label(word: str, grid: Grid, layout: Layout) -> bool:
    """Whether a lone first cell is a row that lacks its other values: all is text, the word recurs, or
    it is a date among dates."""
    if is_date(word) and is_date(grid.columns[0][len(grid.lines) // 2]):
        return True
    copies = grid.columns[0][:HEAD_ROWS].count(word) - (len(grid.lines) <= HEAD_ROWS)
    return not layout.numeric or (0 not in layout.numeric and copies > 0)


def _ragged(row: Record, layout: Layout) -> InputError:
    count = counted(len(row.cells), "cell")
    return InputError(f"{layout.dialect.unit} {row.line}: {count}, where the other rows have {layout.width}.")


def totals(grid: Grid, columns: list[DataColumn], convert: Converter) -> dict[int, str]:
    """The rows that sum up others. One that is called a total and is none gets a note."""
    labels = [cells for column, cells in zip(columns, grid.columns, strict=True) if column.as_numbers is None]
    is_total, is_named, is_hinted, may_be_named = _called(labels[:3], len(grid.lines))
    numbers = _numbers(grid, columns, convert)
    # In a singular matrix, a row may well be the sum of the others.
    is_matrix = len(numbers) == len(grid.lines) and not (is_named | is_total).any()
    is_apart = _stand_apart(grid, columns)
    figures = Figures.of(numbers[:_MOST_COLUMNS], is_named, is_apart | is_hinted, may_be_named, bool(labels))
    is_searched = bool(numbers) and not is_matrix and convert.options.totals == "auto"
    found = summary_rows(figures) if is_searched else {}
    last = _last_summaries(found, is_total, may_be_named)
    if is_searched and last and not is_apart[last[0]] and not may_sum_up(figures, last[0], found):
        last = range(0)
    reasons = dict.fromkeys(last, "a summary under the data")
    reasons |= {row: f"the {statistic} of other rows" for row, statistic in found.items()}
    if 0 < len(kept := [row for row in np.flatnonzero(is_total).tolist() if row not in reasons]) <= 2:
        convert.notes.append(
            f"{convert.place(kept[0])} is called a total or a mean, but its numbers do not show that it is "
            "one. It was kept as data."
        )
    elif is_searched and not reasons and (statistic := doubt_of_last(figures)):
        convert.notes.append(
            f"{convert.place(len(figures) - 1)} equals the {statistic} of the rows above it, which may be "
            "chance. It was kept as data."
        )
    return reasons


def _numbers(grid: Grid, columns: list[DataColumn], convert: Converter) -> list[Vector]:
    return [
        convert.numbers_among(cells) if column.numbers is None else column.numbers
        for column, cells in zip(columns, grid.columns, strict=True)
        if (column.numbers is not None or column.fault) and not column.is_identifier
    ]


def _last_summaries(found: dict[int, str], is_total: Array, may_be_named: Array) -> range:
    """A last total, which need not add up, since a filter may have hidden some of its rows, and the
    statistics under it."""
    start = count = len(is_total)
    while start > 2 and (may_be_named[start - 1] or start - 1 in found):
        start -= 1
    firsts = (
        row for row in range(start, count) if row in found or (is_total[row] and not is_total[:start].any())
    )
    return range(next(firsts, count), count)


def _called(labels: list[Cells], count: int) -> Array:
    """For each row: whether it is called just a total or a mean, whether its name says that it is one,
    whether it hints at it, as the rating "Average" does, and whether it might be any statistic."""
    signs = np.zeros((4, count), bool)
    for cells in labels:
        texts, places = cells.coded
        if len(texts) > 10_000 and not any(map("\n".join(texts).lower().__contains__, _STEMS)):
            continue
        kinds = np.array(list(map(_kind_of_name, texts)), "U7")
        if len(texts) < count:
            kinds[(kinds == "average") | (kinds == "vague")] = "maybe"
        groups = ["total", "average"], ["total", "part", "vague"], ["average", "maybe"]
        by_text = np.array([*(np.isin(kinds, group) for group in groups), kinds != ""])
        if by_text.any():
            signs |= by_text[:, places]
    return signs


def _kind_of_name(text: str) -> str | None:
    may_match = len(text) <= len("st. dev.:") or _STEM.search(text.lower())
    return match.lastgroup if may_match and (match := _CALLED.fullmatch(text)) else ""


def _stand_apart(grid: Grid, columns: list[DataColumn]) -> Array:
    """The rows after an empty line, and those that lack a number or a label that most rows have."""
    signs = [np.r_[False, np.diff(grid.lines) > 1]]
    for column, cells in zip(columns[:_MOST_COLUMNS], grid.columns, strict=False):
        if column.fault:
            texts, places = cells.coded
            signs.append(np.array(list(map(is_word, texts)))[places])
        elif column.as_numbers is None:
            texts, places = cells.coded
            signs.append(places == texts.index("") if "" in texts else signs[0])
        elif column is columns[0] or column.kind == "date":
            signs.append(column.is_missing)
    return np.asarray(
        np.any([sign for sign in signs if 2 * sign.sum() < len(sign)] or [signs[0] & False], axis=0)
    )
