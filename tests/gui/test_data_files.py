"""What the user has said about a table, and the table itself, outlast what happens to its file."""

import runpy

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

import rkhs_studio as rk
from rkhs_studio.export.workspace import load_workspace
from rkhs_studio.gui.dialogs.table_editor import TableEditor
from rkhs_studio.gui.readings import OnDisk

EMBED = "kpca.embed"
POINTS = np.random.default_rng(0).normal(size=(20_000, 3))
SETTINGS = {"kernel": "linear()", "columns": ["x1", "x3"], "skip_rows": 2}


def table(path, rows):
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, POINTS[:rows], delimiter=",")
    return path


def wait_until_noticed(qtbot, window, state):
    qtbot.waitUntil(lambda: bool(window.runner.readings.names(EMBED, state)), timeout=30_000)


def test_opening_a_file_again_keeps_its_columns_and_how_it_is_read(studio, tmp_path):
    studio.show_experiment(EMBED, data=str(data := table(tmp_path / "a.csv", 30)), **SETTINGS)
    studio.files.open(table(data, 12))
    again = studio.settle().values
    studio.files.open(table(tmp_path / "other" / "a.csv", 12))
    other = studio.settle().values
    assert (again["rows"], again["columns"]) == (10, ["x1", "x3"])
    assert (other["rows"], other["columns"]) == (12, ["x1", "x2", "x3"])


def test_choosing_a_missing_file_again_keeps_its_settings(studio, tmp_path):
    studio.show_experiment(EMBED, data=str(data := table(tmp_path / "a.csv", 20_000)), **SETTINGS)
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    data.unlink()
    studio.work.history.setClean()
    studio.files.open(path)
    studio.settle()
    assert "has moved" in str(studio.runner.error)
    studio.form.fields["data"].replaced.emit("data", str(table(tmp_path / "moved" / "a.csv", 20_000)))
    values = studio.settle().values
    assert (values["rows"], values["columns"]) == (19_998, ["x1", "x3"])


def test_the_editor_has_the_table_that_is_on_the_screen(studio, tmp_path):
    (data := tmp_path / "a.csv").write_text("a;b\n9;9\n1,5;2\n3;5,5\n4;4\n0;7\n")
    reading = {"separator": "semicolon", "decimal": "comma", "skip_rows": 2}
    shown = studio.show_experiment(EMBED, data=str(data), **reading).tables["scores"]["PC1"]
    (edit,) = (action for action in studio.form.fields["data"].menu.actions() if "edit" in action.text())
    edit.trigger()
    studio.settle()
    studio.findChild(TableEditor).accept()
    edited = studio.settle()
    assert studio.runner.error is None and "\n" in edited.parameters["data"]
    assert edited.tables["scores"]["PC1"] == pytest.approx(shown) and len(shown) == 4


def test_one_edit_after_another_goes_on_with_a_large_file_that_was_deleted(studio, qtbot, tmp_path):
    studio.show_experiment(EMBED, data=str(data := table(tmp_path / "a.csv", 20_000)), kernel="linear()")
    data.unlink()
    wait_until_noticed(qtbot, studio, OnDisk.GONE)
    studio.runner.readings.watch.stop()
    for components in (1, 3):
        studio.work.edit({"components": components})
        assert studio.settle().parameters["components"] == components


@pytest.mark.parametrize("rows", [30, 20_000])
def test_undo_brings_back_the_table_of_a_file_that_was_deleted(studio, qtbot, tmp_path, rows):
    studio.show_experiment(EMBED, data=str(data := table(tmp_path / "a.csv", rows)), kernel="linear()")
    data.unlink()
    wait_until_noticed(qtbot, studio, OnDisk.GONE)
    studio.files.open(table(tmp_path / "b.csv", 12))
    assert studio.settle().values["rows"] == 12
    studio.work.undo()
    assert studio.settle().values["rows"] == rows


def test_work_is_unsaved_once_its_linked_file_has_changed(studio, qtbot, tmp_path):
    studio.show_experiment(EMBED, data=str(data := table(tmp_path / "a.csv", 20_000)), kernel="linear()")
    assert studio.files.save(tmp_path / "a.rkhs")
    table(data, 12)
    wait_until_noticed(qtbot, studio, OnDisk.CHANGED)
    assert studio.files.is_unsaved, "Only the window has the data, so closing must ask."


def test_a_reopened_pin_keeps_the_data_of_its_linked_file(studio, tmp_path):
    studio.show_experiment(EMBED, data=str(data := table(tmp_path / "a.csv", 20_000)), kernel="linear()")
    studio.commands["Pin this result"].trigger()
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    studio.files.open(path)
    studio.settle()
    table(data, 12)
    studio.commands["Compute again"].trigger()
    assert studio.settle().values["rows"] == 12 and studio.files.save()
    assert rk.run(EMBED, **load_workspace(path).screens[EMBED].pinned).values["rows"] == 20_000


@pytest.mark.parametrize("is_deleted", [False, True])
def test_copied_code_runs_in_another_folder(studio, qtbot, tmp_path, monkeypatch, is_deleted):
    monkeypatch.chdir(tmp_path)
    data = table(tmp_path / "a.csv", 30)
    studio.compute_worker.renew()  # Its process starts in this folder.
    studio.show_experiment(EMBED, data="a.csv")
    if is_deleted:
        data.unlink()
        wait_until_noticed(qtbot, studio, OnDisk.GONE)
    studio.commands["Copy as Python"].trigger()
    monkeypatch.chdir(table(tmp_path / "other" / "a.csv", 12).parent)
    (script := tmp_path / "script.py").write_text(QApplication.clipboard().text())
    assert runpy.run_path(str(script))["result"].values["rows"] == 30


def test_work_is_unsaved_once_a_tab_reads_other_data_than_was_saved(studio, tmp_path):
    studio.show_experiment(EMBED, data=str(data := table(tmp_path / "a.csv", 20_000)), kernel="linear()")
    studio.show_experiment("weierstrass.bernstein")
    path = tmp_path / "a.rkhs"
    assert studio.files.save(path)
    studio.files.open(path)
    studio.settle()
    table(data, 12)
    studio.work.open(EMBED)
    assert studio.settle().values["rows"] == 12 and studio.files.is_unsaved


def test_a_column_that_is_a_huge_number_gets_a_message(studio):
    studio.show_experiment(EMBED, label=10**30)
    assert "has no column" in studio.form.fields["label"].message.text()
