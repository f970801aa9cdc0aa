"""Columns that only their place in the line tells apart, as R and pandas print them."""

import re
from itertools import groupby, pairwise, zip_longest

from rkhs_studio.data.cells import is_number

Span = tuple[int, int]


def main_block(lines: list[str]) -> list[str]:
    """The longest run of lines without an empty one, less its comments."""
    blocks = [
        list(block) for is_filled, block in groupby(lines, lambda line: bool(line.strip())) if is_filled
    ]
    return [line for line in max(blocks, key=len, default=[]) if not line.startswith("#")]


def is_flush_right(block: list[str]) -> bool:
    return len({len(line.rstrip()) for line in block}) == 1


def fixed_cells(lines: list[str]) -> list[list[str]]:
    """Each line, cut where all of the main block is blank. A line with text in such a place stays whole."""
    block = main_block(lines)
    outline = "".join(
        " " if "".join(signs).isspace() else "x" for signs in zip_longest(*block, fillvalue=" ")
    )
    spans = [match.span() for match in re.finditer("x+", outline)]
    if block and not any(map(is_number, block[0].split())):
        spans = _with_words_joined(spans, block)

    def cells(line: str) -> list[str]:
        parts = [line[start:stop].strip() for start, stop in spans]
        return parts if " ".join(parts).split() == line.split() else [line.strip()]

    return list(map(cells, lines))


def _with_words_joined(spans: list[Span], block: list[str]) -> list[Span]:
    """A heading without values, or words without a heading, belong to the column one space away."""
    header, *rows = block
    unnamed = [span for span in spans if not header[: span[1]].strip()]
    if unnamed and all(row[slice(*unnamed[0])].strip() for row in rows):  # The rows' names, such as times.
        spans = [(unnamed[0][0], unnamed[-1][1]), *spans[len(unnamed) :]]

    def is_part(start: int, stop: int) -> bool:
        cells = [row[start:stop].strip() for row in rows]
        if header[start:stop].strip():
            return not any(cells)
        return not any(map(is_number, cells)) and (start > spans[0][0] or not all(cells))

    joined, is_leading = spans[:1], is_flush_right(block)
    for before, after in pairwise(spans):
        if after[0] - before[1] == 1 and is_part(*(before if is_leading else after)):
            joined[-1] = joined[-1][0], after[1]
        else:
            joined.append(after)
    return joined
