"""The manual's examples run, its links lead somewhere, and its reference is the declarations'."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from rkhs_studio.cli import main

ROOT = Path(__file__).parents[2]
PAGES = {
    str(page.relative_to(ROOT)): page for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}


@pytest.mark.parametrize("name", PAGES)
def test_the_examples_run_and_the_links_hold(name, tmp_path, monkeypatch):
    page = PAGES[name]
    text = page.read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    scope = {}
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if language == "python":
            (script := tmp_path / "example.py").write_text(code, "utf-8")
            scope = runpy.run_path(str(script), scope)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if command := re.match(r"(?:uv run )?rkhs-studio ((?:run|list)\b.*)", line):
                assert main(shlex.split(command[1], comments=True)) == 0, line
    prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_reference_is_up_to_date():
    written = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["reference"]()
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == written, "Run docs/make_reference.py."
