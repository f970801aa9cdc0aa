"""A table as `tabular`s that need no package, and of which each fits a page.

Columns that do not fit side by side go to further panels, which repeat a column that names the rows. Long
text is wrapped, and a long table is cut into pages, which repeat the heading.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from rkhs_studio.arrays import Array
from rkhs_studio.formula.notation import tex
from rkhs_studio.plugin.table import Table
from rkhs_studio.typesetting.escaping import visible
from rkhs_studio.typesetting.latex.glyphs import Glyphs
from rkhs_studio.typesetting.latex.text import Piece, cleaned, joined, known_width, pieces

#: In em: the text width of the standard classes at 10 to 12 points, less a paragraph's indent.
PAGE_WIDTH = 31.0
#: What a page of those classes holds at 12 points, less room for a caption.
_PAGE_LINES = 34
_HEADING_LINES = 4
_GAP = 1.2
_DIGITS = 12

#: A cell's lines.
Cell = list[list[Piece]]


@dataclass(frozen=True)
class _Column:
    name: str
    values: Array
    #: Its width with nothing wrapped, and the least that still reads well.
    full: float
    least: float


def as_latex(table: Table, width: float = PAGE_WIDTH) -> Iterator[str]:
    texts = (visible(cell) for column in table.values() if column.dtype.kind not in "biuf" for cell in column)
    glyphs = Glyphs(map(cleaned, chain(table, texts)))
    columns = [_measured(name, values, glyphs, width) for name, values in table.items()]
    if definitions := glyphs.definitions:
        yield "\\begingroup\n" + definitions
    pages = (page for panel in _panels(columns, glyphs, width) for page in _pages(panel, glyphs, width))
    for count, page in enumerate(pages):
        yield "\\par\\medskip\n" + page if count else page
    if definitions:
        yield "\\endgroup\n"


def _number(value: Any) -> Piece | None:
    if not isinstance(value, float) or value != value:
        return None
    digits, _, exponent = f"{abs(value):.{_DIGITS}g}".partition("e")
    width = 0.5 * len(digits) - 0.22 * digits.count(".") + (0.8 if value < 0 else 0)
    return Piece(f"${tex(value, _DIGITS)}$", width + (2.1 + 0.4 * len(exponent) if exponent else 0))


def _cell(value: Any, room: float, glyphs: Glyphs) -> Cell:
    if number := _number(value):
        return [[number]]
    lines: Cell = []
    left = -1.0
    for piece in pieces(visible(value), room, glyphs.width):
        left -= known_width(" ") + piece.width
        if left < 0:
            lines.append([])
            left = room - piece.width
        lines[-1].append(piece)
    return lines


def _measured(name: str, values: Array, glyphs: Glyphs, page: float) -> _Column:
    def text_width(value: Any) -> float:
        return sum(map(glyphs.width, cleaned(visible(value)))) + 0.01

    widest_number = widest_text = 0.0
    for value in values.tolist():
        if number := _number(value):
            widest_number = max(widest_number, number.width)
        else:
            widest_text = max(widest_text, text_width(value))
    # The more text a cell has, the wider it should be.
    wrapped = min(widest_text, max(8, 1.2 * math.sqrt(widest_text)), page / 2)
    least = max(widest_number, wrapped, min(text_width(name), 7))
    return _Column(name, values, max(widest_number, widest_text, text_width(name)), least)


def _need(columns: Iterable[_Column]) -> float:
    return sum(column.least + _GAP for column in columns)


def _panels(columns: list[_Column], glyphs: Glyphs, width: float) -> Iterator[list[_Column]]:
    if _need(columns) <= width:
        yield columns or [_measured("", np.empty(0), glyphs, width)]
        return
    key, *rest = columns
    if not (rest and _names_rows(key.values) and _need([key, max(rest, key=lambda c: c.least)]) <= width):
        key, rest = _measured("#", np.arange(1, len(key.values) + 1), glyphs, width), columns
    panel = [key]
    for column in rest:
        if len(panel) > 1 and _need([*panel, column]) > width:
            yield panel
            panel = [key]
        panel.append(column)
    yield panel


def _names_rows(values: Array) -> bool:
    """Names or whole numbers that differ, or other numbers that rise, as the x of a curve does."""
    if values.dtype.kind == "f":
        return bool((values[1:] > values[:-1]).all())
    return len(set(map(str, values.tolist()))) == len(values)


def _widths(panel: list[_Column], width: float) -> list[float]:
    """The spare room is shared evenly among the columns that can use it."""
    widths, spare = [column.least for column in panel], max(width - _need(panel), 0)
    for done, j in enumerate(sorted(range(len(panel)), key=lambda j: panel[j].full - panel[j].least)):
        share = min(panel[j].full - panel[j].least, spare / (len(panel) - done))
        widths[j] += share
        spare -= share
    return widths


def _pages(panel: list[_Column], glyphs: Glyphs, width: float) -> Iterator[str]:
    widths = _widths(panel, width)
    sides = ["r" if column.values.dtype.kind in "iuf" else "l" for column in panel]

    def cells(values: Iterable[Any]) -> list[Cell]:
        return [_cell(value, room, glyphs) for value, room in zip(values, widths, strict=True)]

    def rows(row: list[Cell]) -> Iterator[tuple[str, int]]:
        """The row with its height in lines, or several if it is taller than a page."""
        height, most = max([1, *map(len, row)]), _PAGE_LINES - _HEADING_LINES
        for start in range(0, height, most):
            parts = (cell[start : start + most] for cell in row)
            yield " & ".join(map(_set, parts, widths, sides)) + " \\\\\n", min(most, height - start)

    def page(lines: list[str]) -> str:
        return f"\\begin{{tabular}}{{{''.join(sides)}}}\n\\hline\n{''.join(lines)}\\hline\n\\end{{tabular}}\n"

    names = cells(column.name for column in panel)
    heading, heading_height = next(rows([name[:_HEADING_LINES] for name in names]))
    body = (cells(values) for values in zip(*(column.values.tolist() for column in panel), strict=True))
    if any(len(name) > _HEADING_LINES for name in names):  # The rest of a long name is set once.
        body = (row for row in chain([[name[_HEADING_LINES:] for name in names]], body))
    lines, used = [heading, "\\hline\n"], heading_height
    for line, height in chain.from_iterable(map(rows, body)):
        if used + height > _PAGE_LINES:
            yield page(lines)
            lines, used = [heading, "\\hline\n"], heading_height
        lines.append(line)
        used += height
    yield page(lines)


def _set(cell: Cell, room: float, side: str) -> str:
    text = joined([piece for line in cell for piece in line])
    if len(cell) <= 1:
        return text
    ragged = r"\raggedleft" if side == "r" else r"\raggedright"
    return rf"\parbox[t]{{{room:.2f}em}}{{{ragged} {text}\strut}}"
