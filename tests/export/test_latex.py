"""Every LaTeX export compiles, and fits its page."""

import re
import shutil
import subprocess

import numpy as np
import pytest

import rkhs_studio as rk
from rkhs_studio.export.bundle import export_item
from rkhs_studio.export.latex_table import as_latex
from rkhs_studio.export.look import Look
from rkhs_studio.plugin.registry import registry
from rkhs_studio.plugin.table import Table

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed.")

WORDS = ["ℝ", "Ёлка", "Février", "Łódź", "mąka", "Việt", "ελληνικά", "𝓗", "°C", "½", "«€»"]
HOSTILE = [
    *WORDS,
    "数据",
    "עברית",
    "🙂",
    "e\u0301",
    "a\u200db\x00\x7f",
    "caf\udce9",
    "[1]*",
    "\\par %#",
    "a\n\nb",
]
RANDOM = np.random.default_rng(0)
TABLES = {
    "text": {"Класс": HOSTILE, "f″": np.linspace(-1, 1, len(HOSTILE))},
    "every character": {"signs": ["".join(map(chr, range(k, k + 16))) for k in range(0, 0x2800, 16)]},
    "wide and long": {f"column {j}": RANDOM.normal(size=80) * 1e-100 for j in range(12)},
    "long cells": {"W" * 300: ["M" * 500, "word " * 1500], "n": [10**200, None], "m" * 40: [-1e-300, np.inf]},
    "many texts": {f"Question {j}?": ["Strongly agree, on the whole"] * 40 for j in range(9)},
    "no rows": {f"column {j}": [] for j in range(30)},
    "nothing": {},
}


def compiled(source):
    """The PDF's file, once LaTeX has found nothing to complain of."""
    run = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", source.name],
        cwd=source.parent,
        capture_output=True,
    )
    log = source.with_suffix(".log").read_text("utf-8", "replace")
    assert run.returncode == 0, log[-1500:]
    assert not re.findall(r"(?:Overfull|Float too large|Missing character).*\n.*\n.*", log)
    return source.with_suffix(".pdf")


def in_an_article(tables, folder, options, preamble=""):
    inputs = "".join(f"\\input{{{path.relative_to(folder).as_posix()}}}\n\n" for path in tables)
    source = folder / "article.tex"
    source.write_text(
        f"\\documentclass[{options}]{{article}}{preamble}\\begin{{document}}\n{inputs}\\end{{document}}"
    )
    return compiled(source)


def hostile_tables(folder, size="default"):
    return [
        export_item(Table(columns), folder / f"table{k}.tex", Look.of(size))
        for k, columns in enumerate(TABLES.values())
    ]


def assert_has_words(pdf, words):
    if shutil.which("pdftotext"):
        text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True).stdout.decode()
        assert not [word for word in words if word not in text]


@needs_latex
def test_the_exports_of_all_defaults_compile_with_no_package_and_fit(tmp_path):
    written = [path for name in registry().entries for path in rk.run(name).export(tmp_path / name, "tex")]
    sources = [path for path in written if path.suffix == ".tex"]
    documents = [path for path in sources if "\\documentclass" in path.read_text("utf-8")]
    assert {"hypotheses.tex", "scores.tex", "solutions.tex"} <= {path.name for path in sources}
    in_an_article([path for path in sources if path not in documents], tmp_path, "11pt")
    for document in documents:
        compiled(document)


@needs_latex
def test_any_text_and_any_shape_fit_a_page(tmp_path):
    pdf = in_an_article(hostile_tables(tmp_path), tmp_path, "12pt")
    assert_has_words(pdf, ["ℝ", "Ёлка", "Класс", "mąka", "Việt", "«€»", "[05E2]", "\\par %#"])


@needs_latex
def test_the_size_column_fits_a_paper_of_two_columns(tmp_path):
    in_an_article(hostile_tables(tmp_path, "column"), tmp_path, "twocolumn", r"\usepackage[T1]{fontenc}")


@needs_latex
def test_a_sheet_takes_any_title_and_formulas_of_any_length(tmp_path):
    terms = "+".join(f"{k}*cos({k}*(x-y))" for k in range(1, 17))
    kernels = [
        terms,
        f"exp({terms})",
        f"({terms})^2",
        f"sqrt(1000+{terms})/(2000+{terms})",
        f"2^({terms})",
        "exp(-Δ*ж*(x-y)^2); Δ=2; ж=1",
        "-exp(-1.2345e-7*(x-y)^2)+1.00001*cos(x*y)",
    ]
    rows = [f'"{kernel}",R' for kernel in kernels] + [f'x*y,"{{{",".join(map(str, range(0, 900, 7)))}}}"']
    title = " ".join([*HOSTILE[:-4], "W" * 80])
    rk.run("psd.sheet", data="\n".join(["kernel,domain", *rows]), title=title).export(tmp_path, "csv")
    assert_has_words(compiled(tmp_path / "solutions.tex"), ["ℝ", "Ёлка", "ж"])


def test_a_table_that_fits_is_one_plain_tabular():
    assert "".join(as_latex(Table({"name": ["a_1", "λ--"], "value": [0.5, 2e-9]}))) == (
        "\\begin{tabular}{lr}\n\\hline\nname & value \\\\\n\\hline\n"
        "a\\_1 & $0.5$ \\\\\n\\ensuremath{\\lambda}-{}- & $2 \\cdot 10^{-9}$ \\\\\n\\hline\n\\end{tabular}\n"
    )


@pytest.mark.parametrize("first", [np.arange(100, 180), RANDOM.uniform(0.1, 1, 80)], ids=["names", "values"])
def test_panels_and_pages_keep_every_cell_with_its_row_and_column(first):
    table = Table({"first": first} | {f"c{j}": RANDOM.uniform(0.1, 1, 80) for j in range(11)})
    cells = {name: [] for name in table}
    for tabular in re.findall(r"\\hline\n(.*?)\\end", "".join(as_latex(table)), re.DOTALL):
        names, *rows = (row.split(" & ") for row in re.findall(r"(.*) \\\\", tabular.replace("$", "")))
        for j, name in enumerate(names[1:], 1):
            cells[name] += [(int(row[0]), float(row[j])) for row in rows]
    keys = first if first.dtype.kind == "i" else np.arange(1, 81)
    for name in list(table)[first.dtype.kind == "i" :]:
        np.testing.assert_allclose(cells[name], np.column_stack([keys, table[name]]), rtol=1e-11)
