"""The public names load, mean one thing each, and are all that the topics use."""

import ast
import runpy
import subprocess
import sys
from collections import Counter
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MAKER = runpy.run_path(str(ROOT / "docs" / "make_api.py"))
PACKAGES = [f"rkhs_studio.{name}" for name in MAKER["PACKAGES"]]
PUBLIC = [*PACKAGES, *(f"rkhs_studio.{name}" for name in MAKER["MODULES"])]


def test_the_reference_is_up_to_date():
    assert (ROOT / "docs" / "api.md").read_text("utf-8") == MAKER["reference"](), "Run docs/make_api.py."


@pytest.mark.parametrize("package", PACKAGES)
def test_each_name_loads_and_no_module_hides_it(package):
    module = import_module(package)
    for name in module.__all__:
        assert getattr(module, name) is not None
        assert find_spec(f"{package}.{name}") is None, name


def test_a_name_is_public_in_one_package_only():
    counts = Counter(name for package in PACKAGES for name in import_module(package).__all__)
    assert [name for name, count in counts.items() if count > 1] == []


def test_the_topics_import_public_names_only():
    imports = [
        node
        for path in (ROOT / "plugins").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rkhs_studio")
    ]
    assert {node.module for node in imports} <= set(PUBLIC)
    for node in imports:
        if node.module in PACKAGES:
            assert {alias.name for alias in node.names} <= set(import_module(node.module).__all__)


def test_finding_the_topics_imports_no_mathematics():
    code = "import sys, rkhs_psd, rkhs_kpca; print(*{'flint', 'scipy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
