"""Columns that only their place in the line tells apart, as R and pandas print them."""

import re
from itertools import groupby, zip_longest


def main_block(lines: list[str]) -> list[str]:
    """The longest run of lines without an empty one, less its comments."""
    blocks = [
        list(block) for is_filled, block in groupby(lines, lambda line: bool(line.strip())) if is_filled
    ]
    return [line for line in max(blocks, key=len, default=[]) if not line.startswith("#")]


def fixed_cells(lines: list[str]) -> list[list[str]]:
    """Each line, cut where all of the main block is blank. A line with text in such a place stays whole."""
    by_place = zip_longest(*main_block(lines), fillvalue=" ")
    outline = "".join(" " if "".join(signs).isspace() else "x" for signs in by_place)
    spans = [found.span() for found in re.finditer("x+", outline)]

    def cells(line: str) -> list[str]:
        parts = [line[start:stop].strip() for start, stop in spans]
        return parts if " ".join(parts).split() == line.split() else [line.strip()]

    return list(map(cells, lines))
