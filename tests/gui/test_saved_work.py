import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import rkhs_studio as rk
from rkhs_studio.cli import main
from rkhs_studio.export.contents import Workspace
from rkhs_studio.export.look import Look
from rkhs_studio.export.workspace import load_workspace, save_workspace
from rkhs_studio.gui import files, system
from rkhs_studio.gui.export_dialog import Order
from rkhs_studio.gui.settings import Settings

BERNSTEIN = "weierstrass.bernstein"
STORED = Path(__file__).parents[1] / "export"
POINTS = np.random.default_rng(0).normal(size=(20_000, 2))


def type_without_entering(qtbot, studio, text):
    line = studio.form.fields["function"].line
    line.pause.setInterval(600_000)
    line.selectAll()
    qtbot.keyClicks(line, text)


def in_front(window):
    return {name for name, dock in window.board.docks.items() if not dock.visibleRegion().isEmpty()}


def crash(window):
    window.shut_down()
    window.files._lock.unlock()  # As when its process is gone.


def wait_for_draft(qtbot, window):
    folder = window.settings.home / "recovery"
    qtbot.waitUntil(lambda: any(folder.glob("*.rkhs")), timeout=30_000)


def test_a_saved_workspace_reopens_to_the_same_results_and_layout(studio, next_launch, tmp_path):
    studio.show_experiment("kpca.embed", data="a,b\n1,2\n3,1\n0,5\n")
    studio.show_experiment(BERNSTEIN)
    studio.work.edit({"degree": 33})
    before = studio.settle()
    studio.docks.by_title["Notes"].close()
    path = tmp_path / "lecture.rkhs"
    assert studio.isWindowModified() and studio.files.save(path)
    assert not studio.isWindowModified() and studio.files.recent() == [path]
    again = next_launch(path)
    assert again.runner.result.to_json() == before.to_json()
    assert again.work.opened == ["kpca.embed", BERNSTEIN] and again.docks.by_title["Notes"].isHidden()


def test_work_survives_a_crash_but_is_not_taken_from_a_living_window(studio, next_launch, qtbot):
    studio.show_experiment(BERNSTEIN)
    studio.work.edit({"degree": 33})
    wait_for_draft(qtbot, studio)
    assert next_launch().work.current != BERNSTEIN
    crash(studio)
    recovered = next_launch()
    assert recovered.runner.result.parameters["degree"] == 33 and recovered.files.is_unsaved


@pytest.mark.parametrize(("rows", "fate"), [(30, "shortened"), (30, "renamed"), (20_000, "shortened")])
def test_save_keeps_the_data_as_it_was_read(studio, tmp_path, rows, fate):
    np.savetxt(data := tmp_path / "a.csv", POINTS[:rows], delimiter=",")
    shown = studio.show_experiment("kpca.embed", data=str(data), kernel="linear()")
    data.rename(tmp_path / "b.csv")
    if fate == "shortened":
        np.savetxt(data, POINTS[:12], delimiter=",")
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    reopened = rk.run("kpca.embed", **load_workspace(path).experiments["kpca.embed"])
    assert reopened.values["rows"] == shown.values["rows"] == rows


def test_text_typed_a_moment_ago_is_kept(studio, qtbot, tmp_path, press_in_message):
    studio.show_experiment(BERNSTEIN)
    type_without_entering(qtbot, studio, "x^13")
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    assert load_workspace(path).experiments[BERNSTEIN]["function"] == "x^13"
    type_without_entering(qtbot, studio, "x^14")
    questions = press_in_message("Cancel")
    assert not studio.close() and questions
    leaving = {
        "x^15": lambda: studio.work.open("weierstrass.minimax"),
        "x^16": lambda: studio.work.close(BERNSTEIN),
        "x^17": studio.commands["Presentation mode"].trigger,
    }
    for text, leave in leaving.items():
        studio.work.open(BERNSTEIN)
        type_without_entering(qtbot, studio, text)
        leave()
        studio.settle()
        assert {name: given for name, given in studio.work.parameters.items() if given} == {
            BERNSTEIN: {"function": text}
        }


def test_save_keeps_pins_zoom_selections_and_tabs(studio, next_launch, qtbot, tmp_path):
    studio.show_experiment(BERNSTEIN, function="x^2", degree=10)
    studio.commands["Pin this result"].trigger()
    assert studio.files.is_unsaved
    studio.work.edit({"degree": 20})
    studio.settle()
    qtbot.keyClick(studio.board.plot("approximation"), "+")
    zoomed = studio.board.as_shown("approximation")
    scores = studio.show_experiment("kpca.embed").tables["scores"]
    plot = studio.board.plot("scores")
    plot.grab()
    plot.box.clicked.emit(QPointF(scores["PC1"][7], scores["PC2"][7]))
    studio.tables.grid.sortByColumn(list(scores).index("PC1"), Qt.SortOrder.DescendingOrder)
    usual = in_front(studio)
    for name in usual:
        studio.board.headings[name].menu.aboutToShow.emit()
        for action in studio.board.headings[name].menu.actions()[:1]:
            action.trigger()
    studio.settle()
    chosen = in_front(studio)
    path = tmp_path / "a.rkhs"
    assert len(chosen - usual) == 2 and studio.files.save(path)

    again = next_launch(path)
    assert in_front(again) == chosen and again.tables.current == "scores" and not again.files.is_unsaved
    assert again.board.plot("scores").rings.marks[0].x.tolist() == [scores["PC1"][7]]
    assert again.tables.grid.chosen()["PC1"].tolist() == [scores["PC1"][7]]
    qtbot.waitUntil(lambda: again.tables.grid.cells.row_at(0) == scores["PC1"].argmax())
    assert again.files.save(), "A screen that has not been looked at is saved as it came."

    again.files.open(path)
    qtbot.waitUntil(lambda: again.is_settled, timeout=60_000)
    again.work.open(BERNSTEIN)
    qtbot.waitUntil(lambda: again.is_settled, timeout=60_000)
    values, shown = again.tables.tables["Values"], again.board.as_shown("approximation")
    place = values["name"].tolist().index("error")
    assert (values["value"][place], values["pinned"][place]) == pytest.approx((1 / 80, 1 / 40))
    assert (*shown.x_range, *shown.y_range) == pytest.approx((*zoomed.x_range, *zoomed.y_range))
    assert again.commands["Pin this result"].isChecked() and again.tables.current == "Values"
    again.files.new()
    qtbot.waitUntil(lambda: again.is_settled, timeout=60_000)
    assert not (again.board.plot("approximation").is_zoomed or again.runner.outcome.pinned)


def test_a_pin_keeps_the_data_of_a_file_that_has_changed_since(studio, next_launch, tmp_path):
    np.savetxt(data := tmp_path / "a.csv", POINTS[:30], delimiter=",")
    studio.show_experiment("kpca.embed", data=str(data))
    studio.commands["Pin this result"].trigger()
    np.savetxt(data, POINTS[:12], delimiter=",")
    studio.commands["Compute again"].trigger()
    studio.settle()
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    outcome = next_launch(path).runner.outcome
    assert (outcome.result.values["rows"], outcome.pinned.values["rows"]) == (12, 30)


def test_stored_workspaces_of_both_versions_open_in_the_window(studio, tmp_path):
    studio.files.open(STORED / "version_1_window.rkhs")
    assert studio.settle().values["error"] == pytest.approx(1 / 4)
    assert studio.work.opened == ["psd.kernel", "kpca.embed", "weierstrass.minimax"]
    assert studio.docks.by_title["Notes"].isHidden()
    studio.files.open(path := Path(shutil.copy(STORED / "version_2.rkhs", tmp_path)))
    studio.settle()
    assert "basis" in in_front(studio) and studio.board.as_shown("approximation").x_range == (0.25, 0.75)
    assert studio.files.save()
    assert load_workspace(path).scenes[0].screen == load_workspace(STORED / path.name).scenes[0].screen


def test_another_windows_save_is_replaced_only_with_consent(
    studio, next_launch, tmp_path, press_in_message, monkeypatch
):
    def degree_in(path):
        return load_workspace(path).experiments[BERNSTEIN]["degree"]

    studio.show_experiment(BERNSTEIN, degree=1)
    questions = press_in_message("Cancel")
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    other = next_launch(path)
    other.work.edit({"degree": 2})
    studio.work.edit({"degree": 3})
    assert other.files.save() and other.files.save() and not questions
    assert not studio.files.save() and "another window" in questions[0]
    assert degree_in(path) == 2 and studio.files.is_unsaved
    press_in_message("Replace")
    assert studio.files.save() and degree_in(path) == 3
    press_in_message("Save as…")
    monkeypatch.setattr(files, "file_to_save", lambda *_: tmp_path / "b.rkhs")
    assert other.files.save() and (degree_in(path), degree_in(tmp_path / "b.rkhs")) == (3, 2)


def test_recovery_keeps_the_name_of_the_file(studio, next_launch, qtbot, tmp_path, press_in_message):
    studio.show_experiment(BERNSTEIN)
    path = tmp_path / "lecture.rkhs"
    assert studio.files.save(path)
    studio.work.edit({"degree": 33})
    wait_for_draft(qtbot, studio)
    crash(studio)
    recovered, questions = next_launch(), press_in_message("Cancel")
    assert recovered.windowTitle().startswith("lecture") and recovered.files.save() and not questions
    assert load_workspace(path).experiments[BERNSTEIN]["degree"] == 33
    assert not any((studio.settings.home / "recovery").glob("*.rkhs"))


def test_a_save_that_fails_says_so_and_leaves_the_work_unsaved(studio, tmp_path):
    studio.show_experiment(BERNSTEIN)
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    before = path.read_bytes()
    path.chmod(0o444)
    studio.work.edit({"degree": 33})
    assert not studio.files.save() and studio.files.is_unsaved and path.read_bytes() == before
    assert "read-only" in studio.findChild(QMessageBox).text()


def test_no_export_or_save_replaces_a_file_that_an_open_experiment_reads(studio, tmp_path):
    (data := tmp_path / "scores.csv").write_text(text := "a,b\n1,2\n3,1\n0,5\n")
    studio.show_experiment("kpca.embed", data=str(data))
    studio.show_experiment(BERNSTEIN)
    studio.exporting.write(Order("table", "Values", "csv", Look()), data)
    studio.settle()
    assert "never replaced" in studio.findChild(QMessageBox).text()
    assert not studio.files.save(data) and data.read_text() == text


def test_everything_is_exported_with_the_data_and_the_zoom_on_the_screen(studio, qtbot, tmp_path):
    np.savetxt(data := tmp_path / "a.csv", POINTS[:30], delimiter=",")
    studio.show_experiment("kpca.embed", data=str(data))
    qtbot.keyClick(studio.board.plot("scores"), "+")
    data.unlink()
    studio.exporting.write(Order("everything", "", "csv", Look()), tmp_path / "out")
    studio.settle()
    workspace = load_workspace(tmp_path / "out" / "workspace.rkhs")
    assert rk.run("kpca.embed", **workspace.experiments["kpca.embed"]).values["rows"] == 30
    assert list(workspace.screens["kpca.embed"].zoom) == ["scores"]


def test_copied_code_reproduces_a_result_on_a_large_pasted_table(studio):
    text = "".join(f"{x},{y}\n" for x, y in POINTS[:5000])
    shown = studio.show_experiment("kpca.embed", data=text, kernel="linear()")
    studio.commands["Copy as Python"].trigger()
    studio.settle()
    (script := studio.settings.home / "script.py").write_text(QApplication.clipboard().text())
    result = runpy.run_path(str(script))["result"]
    assert result.values["rows"] == shown.values["rows"] == 5000
    assert Path(result.parameters["data"]).is_relative_to(studio.settings.home / "tables")


def test_a_screenshot_replaces_no_file_of_the_users(tmp_path, capsys):
    (path := tmp_path / "a.png").write_text(text := "a,b\n1,2\n3,1\n")
    assert main(["open", BERNSTEIN, "--screenshot", str(path)]) == 2
    assert main(["open", str(path), "--screenshot", str(path), "--overwrite"]) == 2
    first, second = capsys.readouterr().err.splitlines()
    assert "not written by an export" in first and "never replaced" in second and path.read_text() == text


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


def test_turning_a_plugin_on_brings_back_what_the_workspace_has_for_it(studio, tmp_path):
    experiments = {"kpca.embed": {"data": {"name": "a.csv", "text": "a\n1\n3\n4\n"}}, BERNSTEIN: {}}
    content = {"format": "rkhs-studio workspace", "version": 2, "experiments": experiments}
    (path := tmp_path / "a.rkhs").write_text(json.dumps(content))
    try:
        studio._turn_off(["kpca"])
        studio.files.open(path)
        studio.settle()
        assert "kpca.embed" in studio.findChild(QMessageBox).text()
    finally:
        studio._turn_off([])
    studio.settle()
    studio.work.open("kpca.embed")
    assert studio.settle().values["rows"] == 3 and studio.files.save()
    assert json.loads(path.read_text())["experiments"]["kpca.embed"]["data"]["name"] == "a.csv"


@pytest.mark.parametrize("typed", ["week 1.5", "scores.csv", "plain"])
def test_a_workspace_gets_its_ending_and_replaces_nothing_unasked(
    studio, tmp_path, monkeypatch, press_in_message, typed
):
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda dialog: [str(tmp_path / typed)])
    studio.show_experiment(BERNSTEIN)
    questions = press_in_message("No")
    assert studio.files.save_as() and not questions
    path = tmp_path / f"{typed}.rkhs"
    assert list(tmp_path.iterdir()) == [path]
    path.write_text("mine")
    assert not studio.files.save_as() and path.name in questions[0] and path.read_text() == "mine"


def test_a_workspace_opens_from_the_command_line_while_one_of_its_plugins_is_off(tmp_path):
    Settings().set(plugins_off=["psd"])
    path = save_workspace(Workspace({"psd.kernel": {}, BERNSTEIN: {}}, BERNSTEIN), tmp_path / "a.rkhs")
    words = [sys.executable, "-m", "rkhs_studio", "open", path, "--screenshot", tmp_path / "a.png"]
    ended = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0 and "Traceback" not in ended.stderr


def test_a_workspace_with_a_layout_opens_from_the_command_line_with_its_tabs(studio, tmp_path):
    studio.show_experiment("psd.gram")
    studio.show_experiment(BERNSTEIN)
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    words = [sys.executable, "-m", "rkhs_studio", "open", path, "--screenshot", tmp_path / "a.png"]
    subprocess.run(words, check=True, timeout=120)
    place = studio.stage.tabs.tabRect(0).translated(studio.stage.tabs.mapTo(studio, QPoint()))
    reopened, saved = (
        picture.copy(place) for picture in (QImage(str(tmp_path / "a.png")), studio.grab().toImage())
    )
    assert reopened.convertToFormat(saved.format()) == saved
