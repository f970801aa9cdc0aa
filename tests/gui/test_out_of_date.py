"""A result belongs to its input."""

import os

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from rkhs_studio.export.look import Look
from rkhs_studio.gui.export_dialog import ExportDialog, Order
from rkhs_studio.gui.worker import tasks
from rkhs_studio.plugin.result import Result, Verdict

pytestmark = pytest.mark.usefixtures("trial_plugin")
GATED = "trial.gated"
WAYS_OUT = "Export", "Copy plot", "Copy table", "Copy as Python", "Copy as command", "Pin this result"
ALL_MARKS = {"verdict", "plots", "tables", "notes", "commands"}


def marks(studio):
    """The parts of the window that say that the result is out of date."""
    verdict = studio.stage.verdict
    is_marked = {
        "verdict": verdict.basis.text() == "Out of date" and not verdict.sign.isVisible(),
        "plots": all(not studio.board.plot(name).veil.isHidden() for name in studio.board.plots),
        "tables": studio.tables.veil.isVisible(),
        "notes": "Out of date" in studio.notes.toPlainText(),
        "commands": not any(studio.commands[name].isEnabled() for name in WAYS_OUT),
    }
    return {part for part in is_marked if is_marked[part]}


def write_rows(path, count):
    np.savetxt(path, np.random.default_rng(0).normal(size=(count, 2)), delimiter=",")
    return path


def test_an_old_result_is_marked_until_the_new_one_comes(studio, qtbot, tmp_path):
    studio.show_experiment(GATED)
    assert not marks(studio) and studio.stage.verdict.basis.text().startswith("Proved")
    studio.work.edit({"word": "second", "gate": str(gate := tmp_path / "gate")})
    assert not marks(studio), "A quick answer causes no flicker."
    qtbot.waitUntil(lambda: marks(studio) == ALL_MARKS)
    gate.touch()
    assert studio.settle().values["word"] == "second" and not marks(studio)
    assert "Because of second" in studio.notes.toPlainText()


def test_notes_that_come_into_sight_show_no_old_derivation_as_new(studio):
    studio.show_experiment(GATED)
    studio.docks.bring_forward("Caption")
    studio.work.edit({"word": "second"})
    studio.settle()
    assert "Because of second" not in studio.notes.toPlainText(), "Nothing is typeset out of sight."
    studio.docks.bring_forward("Notes")
    assert marks(studio) == {"notes"}
    studio.settle()
    assert "Because of second" in studio.notes.toPlainText() and not marks(studio)


def test_work_that_can_wait_lets_later_work_go_first(studio):
    order = []
    for name in ("running", "waiting", "urgent"):
        studio.io_worker.submit(
            tasks.nothing(), can_wait=name == "waiting", done=lambda _, name=name: order.append(name)
        )
    studio.settle()
    assert order == ["running", "urgent", "waiting"]


def test_text_that_is_still_being_typed_marks_the_result(studio, qtbot):
    studio.show_experiment(GATED)
    line = studio.form.fields["word"].line
    line.pause.setInterval(600_000)
    qtbot.keyClicks(line, "x")
    qtbot.waitUntil(lambda: marks(studio) == ALL_MARKS)
    qtbot.keyClick(line, "\b")
    qtbot.waitUntil(lambda: not marks(studio))


def test_a_failure_a_cancellation_and_a_switch_leave_the_result_marked(studio, qtbot, tmp_path):
    studio.show_experiment("trial.pooled")
    studio.show_experiment(GATED)
    studio.work.edit({"quick": "perhaps"})
    studio.settle()
    assert marks(studio) == ALL_MARKS and "Quick" in studio.stage.verdict.problem.text()
    studio.work.edit({"quick": False, "word": "second", "gate": str(gate := tmp_path / "gate")})
    qtbot.waitUntil(studio.stage.verdict.problem.isHidden)
    studio.work.open("trial.pooled")
    studio.commands["Cancel"].trigger()
    assert studio.stage.verdict.basis.text().startswith("Proved"), "Another experiment was cancelled."
    studio.work.open(GATED)
    assert marks(studio) >= ALL_MARKS - {"notes"}
    studio.commands["Cancel"].trigger()
    studio.settle()
    assert marks(studio) == ALL_MARKS and studio.stage.verdict.problem.text() == "Cancelled."
    gate.touch()
    studio.stage.verdict.again.click()
    assert studio.settle().values["word"] == "second" and not marks(studio)


def test_exports_and_copies_wait_for_the_final_result(studio, qtbot, tmp_path):
    studio.show_experiment(GATED)
    QApplication.clipboard().setText("untouched")
    studio.work.edit({"word": "second", "gate": str(gate := tmp_path / "gate"), "quick": True})
    for name in ("Copy table", "Export", "Pin this result"):
        studio.commands[name].trigger()
    studio.exporting.write(Order("table", "Values", "csv", Look()), path := tmp_path / "values.csv")
    qtbot.waitUntil(lambda: studio.stage.verdict.basis.text() == "Refining…")
    assert [name for name in studio.board.plots if not studio.board.plot(name).veil.isHidden()] == ["slow"]
    assert QApplication.clipboard().text() == "untouched" and not studio.findChild(ExportDialog)
    assert not (path.exists() or studio.export_worker.is_busy or studio.runner.outcome.pinned)
    gate.touch()
    studio.settle()
    assert "second" in QApplication.clipboard().text() and "second" in path.read_text()
    assert studio.findChild(ExportDialog) and studio.runner.outcome.pinned.values["word"] == "second"


def test_a_copy_that_waits_in_vain_says_so(studio):
    studio.show_experiment(GATED)
    QApplication.clipboard().setText("untouched")
    studio.work.edit({"quick": "perhaps"})
    studio.commands["Copy as Python"].trigger()
    studio.settle()
    assert QApplication.clipboard().text() == "untouched"
    assert "Nothing was exported" in studio.findChild(QMessageBox).text()


def test_what_an_old_result_offers_is_not_sent_on(studio, tmp_path):
    studio.sending.with_catalog()
    studio.show_experiment(GATED)
    studio.work.edit({"word": "second", "gate": str(tmp_path / "gate")})
    studio.sending.send("kernel", "psd.kernel")
    assert studio.work.current == GATED


def test_opening_a_file_again_reads_it_again(studio, tmp_path):
    studio.show_experiment("kpca.embed")
    for rows in (30, 12):
        studio.files.open(write_rows(tmp_path / "a.csv", rows))
        assert studio.settle().values["rows"] == rows
    studio.form.fields["data"].replaced.emit("data", str(write_rows(tmp_path / "a.csv", 7)))
    assert studio.settle().values["rows"] == 7


def test_a_file_that_changes_on_the_disk_is_noticed(studio, qtbot, tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b\n1,0\n3,0\n")
    studio.show_experiment("kpca.embed", data=str(path), kernel="linear()")
    status = path.stat()
    path.write_text("c,d\n1,0\n7,0\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    qtbot.waitUntil(lambda: marks(studio) >= ALL_MARKS - {"notes"}, timeout=30_000)
    assert "a.csv" in studio.stage.verdict.problem.text()
    studio.stage.verdict.again.click()
    assert studio.settle().tables["spectrum"]["variance"][0] == pytest.approx(9) and not marks(studio)
    assert studio.form.fields["label"].choice.findData("c") >= 0 and studio.files.is_unsaved


@pytest.mark.parametrize("rows", [30, 20_000], ids=["small", "large"])
def test_work_goes_on_with_the_data_of_a_file_that_was_moved(studio, qtbot, tmp_path, rows):
    studio.show_experiment("kpca.embed", data=str(write_rows(tmp_path / "a.csv", rows)), kernel="linear()")
    studio.work.edit({"components": 2})
    studio.settle()
    (tmp_path / "a.csv").rename(tmp_path / "b.csv")
    qtbot.waitUntil(lambda: "Moved or deleted: a.csv" in studio.stage.verdict.remarks.text(), timeout=30_000)
    studio.work.edit({"components": 1})
    assert studio.settle().values["rows"] == rows and not studio.runner.error and not marks(studio)


def test_a_verdict_with_no_basis_has_no_badge(studio):
    studio.show_experiment(GATED)
    verdict = studio.stage.verdict
    verdict.show_result(Result(Verdict("undecided", "none", "Undecided.")), studio.freshness.shown, "", [])
    assert verdict.sentence.isVisible() and not verdict.basis.isVisible()


def test_an_estimate_stands_apart_from_the_proved_sentence(studio):
    studio.show_experiment(GATED)
    verdict, result = studio.stage.verdict, Result(Verdict("in", "proof", "It is in.", estimate="‖f‖² ≈ 1.5"))
    assert not verdict.estimate.isVisible()
    verdict.show_result(result, studio.freshness.shown, "", [])
    assert (
        verdict.estimate.isVisible() and verdict.estimate.text() == "Estimate, not proved: ‖f‖²\xa0≈\xa01.5"
    )
