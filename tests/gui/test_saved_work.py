import json

import pytest
from PySide6.QtWidgets import QMessageBox

from rkhs_studio.gui import system
from rkhs_studio.gui.settings import Settings
from rkhs_studio.gui.start import Start
from rkhs_studio.gui.window import StudioWindow

BERNSTEIN = "weierstrass.bernstein"


@pytest.fixture
def next_launch(qtbot):
    windows = []

    def launch(**start):
        windows.append(window := StudioWindow(Settings()))
        window.show()
        window.begin(Start(**start))
        qtbot.waitUntil(lambda: window.is_settled, timeout=60_000)
        return window

    yield launch
    for window in windows:
        window.shut_down()
        window.deleteLater()


def test_a_saved_workspace_reopens_to_the_same_results_and_layout(studio, next_launch, tmp_path):
    studio.show_experiment("kpca.embed", data="a,b\n1,2\n3,1\n0,5\n")
    studio.show_experiment(BERNSTEIN)
    studio.work.edit({"degree": 33})
    before = studio.settle()
    studio.docks.by_title["Notes"].close()
    path = tmp_path / "lecture.rkhs"
    assert studio.isWindowModified() and studio.files.save(path)
    assert not studio.isWindowModified() and studio.files.recent() == [path]
    again = next_launch(workspace=path)
    assert again.runner.result.to_json() == before.to_json()
    assert again.work.opened == ["kpca.embed", BERNSTEIN] and again.docks.by_title["Notes"].isHidden()


def test_work_survives_a_crash_but_is_not_taken_from_a_living_window(studio, next_launch, qtbot):
    studio.show_experiment(BERNSTEIN)
    studio.work.edit({"degree": 33})
    folder = studio.settings.home / "recovery"
    qtbot.waitUntil(lambda: any(folder.glob("*.rkhs")), timeout=30_000)
    assert next_launch().work.current != BERNSTEIN
    studio.shut_down()
    studio.files._lock.unlock()  # As when its process is gone.
    recovered = next_launch()
    assert recovered.runner.result.parameters["degree"] == 33 and recovered.files.is_unsaved


def test_closing_asks_about_unsaved_work_and_remembers_the_layout(studio, next_launch, monkeypatch):
    studio.show_experiment(BERNSTEIN)
    studio.work.edit({"degree": 33})
    studio.docks.by_title["Topics"].close()
    studio.commands["Dark theme"].trigger()
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QMessageBox.StandardButton.Cancel)
    assert not studio.close()
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QMessageBox.StandardButton.Discard)
    assert studio.close()
    again = next_launch()
    assert again.theme.is_dark and again.docks.by_title["Topics"].isHidden() and not again.files.is_unsaved
    again.commands["Reset the layout"].trigger()
    assert again.docks.by_title["Topics"].isVisible()


def test_a_missing_plugin_is_named_and_its_settings_are_kept(studio, tmp_path):
    experiments = {"absent.thing": {"a": 1}, BERNSTEIN: {"degree": 3}}
    content = {"format": "rkhs-studio workspace", "version": 1, "experiments": experiments}
    (path := tmp_path / "a.rkhs").write_text(json.dumps(content))
    studio.files.open(path)
    assert studio.settle().parameters["degree"] == 3
    assert "absent.thing" in studio.findChild(QMessageBox).text()
    assert studio.files.save()
    assert json.loads(path.read_text())["experiments"]["absent.thing"] == {"a": 1}


@pytest.mark.parametrize(
    ("family", "line"),
    [
        ("debian", "apt-get install libxcb-cursor0"),
        ("fedora", "dnf install 'libxcb-cursor.so.0"),
        ("arch", "xcb-util-cursor"),
    ],
)
def test_a_missing_system_library_gives_the_line_that_installs_it(monkeypatch, family, line):
    monkeypatch.setattr(system.sys, "platform", "linux")
    monkeypatch.setattr(system.platform, "freedesktop_os_release", lambda: {"ID": family})
    monkeypatch.setattr(system, "_is_missing", lambda library: "cursor" in library)
    with pytest.raises(system.InputError, match=line):
        system.require_libraries(on_x11=True)
