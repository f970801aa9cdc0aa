"""HTML pages and tables."""

from collections.abc import Iterable, Mapping
from html import escape
from itertools import islice

from rkhs_studio.arrays import Array
from rkhs_studio.typesetting.escaping import visible

_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1d2430 }
body { max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2rem; border-bottom: 1px solid #d9dee6 }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .8rem; text-align: left; border-bottom: 1px solid #e9ecf1; white-space: pre-wrap }
.number { text-align: right }
.verdict { font-size: 1.15rem; background: #f1f5fa; border-left: 4px solid #0072b2; padding: .7rem 1rem }
"""


def web_page(title: str, body: str) -> str:
    """A styled page that loads nothing from elsewhere. `title` is text and `body` is HTML."""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>\n"
        f"<body><h1>{escape(title)}</h1>\n{body}</body></html>\n"
    )


def table_html(table: Mapping[str, Array], most: int, most_columns: int = 40) -> str:
    """The first rows and columns of a table, with a remark if it has more."""
    part = {name: column[:most] for name, column in islice(table.items(), most_columns)}
    kinds = [' class="number"' if column.dtype.kind in "iuf" else "" for column in part.values()]

    def row(tag: str, cells: Iterable[str]) -> str:
        marked = (f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
        return f"<tr>{''.join(marked)}</tr>\n"

    body = "".join(
        row("td", (visible(value, 10) for value in cells)) for cells in zip(*part.values(), strict=True)
    )
    rows, remark = max(map(len, table.values()), default=0), ""
    if rows > most or len(table) > most_columns:
        counts = f"{min(rows, most):,} of {rows:,} rows, and {len(part)} of {len(table):,} columns"
        remark = f"<p><small>The first {counts}.</small></p>"
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        f"<table>{row('th', part)}{body}</table></div>{remark}"
    )
