"""One self-contained HTML page for a result."""

from base64 import b64encode
from html import escape

from rkhs_studio.export.atomic import encoded
from rkhs_studio.export.escaping import shown
from rkhs_studio.export.figures import figure_bytes
from rkhs_studio.export.look import Look
from rkhs_studio.export.tables import as_html
from rkhs_studio.export.typeset import steps_html
from rkhs_studio.plugin.registry import registry
from rkhs_studio.plugin.result import Result, brief
from rkhs_studio.plugin.table import Table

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


def report(result: Result, look: Look) -> str:
    settings = {
        name: shown(brief(value), 17)[:2000] for name, value in result.parameters.items() if value is not None
    }
    parameters = f"<h2>Parameters of {escape(result.experiment)}</h2>" + _pairs("parameter", settings)
    return web_page(registry().entry(result.experiment).title, report_body(result, 200, look, parameters))


def report_body(result: Result, most_rows: int, look: Look | None = None, parameters: str = "") -> str:
    verdict = result.verdict
    badge = f" <b>{verdict.basis_in_words}.</b>" if verdict.basis_in_words else ""
    parts = [f'<p class="verdict">{verdict.sign} {escape(verdict.text)}{badge}</p>']
    if verdict.estimate:
        parts.append(f"<p>Estimate, not proved: {escape(verdict.estimate)}.</p>")
    parts += [f"<p>⚠ {escape(warning)}</p>" for warning in result.warnings]
    parts += [parameters, "<h2>Values</h2>" * bool(result.values)]
    parts += [_pairs("name", {name: shown(value, 12) for name, value in result.values.items()})] * bool(
        result.values
    )
    if result.derivation:
        parts += ["<h2>Derivation</h2>", steps_html(result.derivation)]
    parts.append("<h2>Figures</h2>")
    for plot in result.plots.values():
        picture = b64encode(figure_bytes(plot, "svg", look or Look())).decode()
        parts.append(
            f'<img alt="{escape(plot.title)}" style="width:30rem;max-width:100%" '
            f'src="data:image/svg+xml;base64,{picture}">'
        )
    parts.append("<h2>Tables</h2>")
    parts += [f"<h3>{escape(name)}</h3>{as_html(table, most_rows)}" for name, table in result.tables.items()]
    body = '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>\n"
    return encoded(body).decode()  # A notebook cannot store a file name that is not Unicode.


def _pairs(heading: str, values: dict[str, str]) -> str:
    return as_html(Table({heading: list(values), "value": list(values.values())}), len(values))
