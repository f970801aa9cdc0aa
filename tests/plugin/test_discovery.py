import sys

import pytest

import rkhs_studio as rk
from rkhs_studio.cli import main
from rkhs_studio.plugin.registry import choose_plugins

HOOK = "from rkhs_studio.plugin.hooks import *\n@hookimpl\ndef {}: return {}\n"
SOURCES = {
    "raises": "import no_such_module",
    "exits": "raise SystemExit(3)",
    "misdeclared": HOOK.format("rkhs_topic(extra)", "None"),
    "clashes": HOOK.format("rkhs_topic()", "Topic('psd', 'Mine', '', (Entry('a', 'A', 'a:A'),))"),
    "hollow": HOOK.format("rkhs_topic()", "Topic('hollow', 'Hollow', '', (Entry('a', 'A', 'absent:A'),))"),
    "adds": HOOK.format("rkhs_kernels()", "[NamedKernel('twice', '2*dot(x,y)')]"),
}


@pytest.fixture
def strangers(tmp_path, monkeypatch):
    (info := tmp_path / "strangers-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: strangers\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[rkhs_studio]\n" + "".join(f"{name} = plugin_{name}\n" for name in SOURCES)
    )
    for name, source in SOURCES.items():
        (tmp_path / f"plugin_{name}.py").write_text(source)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    yield
    monkeypatch.undo()
    choose_plugins()


def test_a_broken_plugin_is_listed_with_its_reason_and_the_rest_work(strangers, capsys):
    failures = {plugin.name: plugin.failure for plugin in choose_plugins().plugins if plugin.failure}
    assert list(failures) == ["raises", "exits", "misdeclared", "clashes"]
    assert "no_such_module" in failures["raises"] and "'psd' is taken" in failures["clashes"]
    assert rk.Kernel("twice()")([3.0]).tolist() == [[18]]
    with pytest.raises(rk.InputError, match="failed to load absent:A"):
        rk.run("hollow.a")
    assert main(["list"]) == 0
    assert "SystemExit: 3" in capsys.readouterr().err


def test_the_built_in_topics_can_start_alone(strangers, capsys):
    assert main(["list", "--built-in-only"]) == 0
    printed = capsys.readouterr()
    assert "psd.kernel" in printed.out and "hollow" not in printed.out and not printed.err


def test_a_plugin_that_is_off_says_so(strangers):
    choose_plugins(off=["mercer"])
    with pytest.raises(rk.InputError, match="turned off"):
        rk.run("mercer.norm")
