import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

import rkhs_studio as rk
from rkhs_studio.export.contents import ProofStep, SavedFile, Scene, Screen, Workspace
from rkhs_studio.export.lessons import lessons
from rkhs_studio.gui import exporting
from rkhs_studio.gui.panels.grid import TableGrid
from rkhs_studio.gui.plotting.widget import PlotWidget
from rkhs_studio.gui.runner import State
from rkhs_studio.gui.settings import Settings
from rkhs_studio.gui.start import Start
from rkhs_studio.gui.window import StudioWindow
from rkhs_studio.plugin.table import Table

BERNSTEIN = "weierstrass.bernstein"
Key = Qt.Key


def press(qtbot, window, *keys):
    for key in keys:
        qtbot.keyClick(window.focusWidget() or window, key)


def present(qtbot, window):
    window.commands["Presentation mode"].trigger()
    window.activateWindow()
    qtbot.waitUntil(lambda: QApplication.activeWindow() is window and window.is_settled, timeout=60_000)


def strengths(window, plot):
    return {mark.label: mark.strength for mark in window.board.plots[plot].marks if mark.label}


def names(window):
    return [scene.name for scene in window.work.scenes]


def test_scenes_are_made_ordered_saved_reopened_and_presented(studio, qtbot, tmp_path, next_launch):
    (data := tmp_path / "points.csv").write_text("a,b\n0,0\n1,0\n0,2\n")
    studio.show_experiment("psd.gram", data=str(data))
    studio.commands["Add a scene"].trigger()
    studio.show_experiment(BERNSTEIN, function="x^2", degree=1, delta=0.25)
    studio.commands["Pin this result"].trigger()
    studio.work.edit({"degree": 5})
    studio.settle()
    studio.board.headings["approximation"].fill.click()
    plot = studio.board.plot("approximation")
    studio.settle()
    qtbot.mouseClick(plot.legend, Qt.MouseButton.LeftButton, pos=QPoint(20, 6))
    qtbot.keyClick(plot, Key.Key_Plus)
    zoom = plot.zoom
    studio.commands["Add a scene"].trigger()
    dialog = studio.scene_editing.edit()
    dialog.name.setText("Guess")
    dialog.texts["caption"].setPlainText("<b>Toss</b> $n$ coins")
    dialog.texts["answer"].setPlainText("A twentieth.")
    dialog.guess.click()
    dialog.add_step(ProofStep("Far", "They are rare."))
    dialog.steps[0][2].ticks["binomial/far"].setChecked(True)
    dialog.ok.click()
    for command in ("Move the scene up", "Duplicate the scene"):
        studio.commands[command].trigger()
    studio.work.edit({"degree": 10})
    assert studio.work.scenes[1].parameters["degree"] == 5, "An edit leaves the scene as it is."
    studio.commands["Restore the scene"].trigger()
    assert studio.runner.parameters["degree"] == 5
    studio.commands["Undo"].trigger()
    assert studio.runner.parameters["degree"] == 10, "Settings that no scene holds are not lost."
    for command in ("Update the scene from the screen", "Delete the scene", "Undo"):
        studio.commands[command].trigger()
    assert names(studio) == ["Guess", "Guess (copy)", "Gram matrix"]
    studio.scene_list.list.setCurrentRow(0)
    data.unlink()
    path = tmp_path / "lecture.rkhs"
    assert studio.files.save(path)

    again = next_launch(path)
    assert names(again) == names(studio) and again.scene_list.list.currentRow() == 0
    present(qtbot, again)
    verdict, caption = again.stage.verdict.sentence, again.caption.text
    assert "<b>Toss</b>" in caption.toPlainText() and "$" not in caption.toPlainText()
    assert "0.05" not in verdict.text() and "twentieth" not in caption.toPlainText()
    assert again.board.in_sight() == ["approximation"] and again.board.plot(
        "approximation"
    ).zoom.x == pytest.approx(zoom.x)
    assert strengths(again, "approximation")["f"] == 0 and "pinned" in strengths(again, "approximation")
    press(qtbot, again, Key.Key_PageDown)
    qtbot.waitUntil(lambda: "twentieth" in caption.toPlainText())
    assert "error is 0.05" in verdict.text()
    press(qtbot, again, Key.Key_Right)
    qtbot.waitUntil(lambda: "They are rare." in caption.toPlainText())
    assert again.board.in_sight() == ["binomial"] and strengths(again, "binomial")["near"] < 1

    press(qtbot, again, Key.Key_Space)  # No turn of the event loop follows, so no worker can have answered.
    outcome = again.runner.outcome
    assert outcome.state is State.CURRENT and outcome.result.values["error"] == pytest.approx(1 / 40)
    assert outcome.pinned.values["error"] == pytest.approx(1 / 4)
    press(qtbot, again, Key.Key_End)
    assert again.runner.result.values["rows"] == 3
    press(qtbot, again, Key.Key_PageUp)
    assert again.work.scene.name == "Guess (copy)" and again.presenter.lights == ["binomial/far"]
    assert not again.files.is_unsaved, "Giving a lecture changes nothing."


def test_a_lesson_from_the_first_screen_takes_a_students_kernel(studio, qtbot):
    studio.begin(Start())
    assert studio.welcome.isVisible() and list(studio.welcome.lessons) == list(lessons())
    studio.welcome.lessons["psd"].click()
    studio.settle()
    studio.activateWindow()
    assert studio.presenter.is_presenting and studio.welcome.isHidden() and studio.files.path is None
    place = names(studio).index("Is every bump a kernel?")
    studio.presenter.show_scene(place)
    studio.settle()
    press(qtbot, studio, Key.Key_E)
    qtbot.keyClicks(studio.focusWidget(), "2^(x*y)")
    press(qtbot, studio, Key.Key_Return)
    assert (
        studio.settle().verdict.code == "psd" and "semidefinite" not in studio.stage.verdict.sentence.text()
    )
    press(qtbot, studio, Key.Key_D)
    assert studio.settle().derivation[0].rule in studio.caption.text.toPlainText()
    press(qtbot, studio, Key.Key_R)
    assert studio.runner.result.verdict.code == "not_psd" and studio.work.place == place
    press(qtbot, studio, Key.Key_B, Key.Key_PageDown)
    assert studio.presenter.is_at_start, "The key that ends a blank screen does nothing else."
    press(qtbot, studio, Key.Key_S)
    assert not studio.form.isVisible()
    studio.commands["Cancel"].trigger()
    assert not studio.presenter.is_presenting and studio.form.isVisible() and studio.caption.isVisible()
    tiles = studio.tables.values
    assert tiles.item(0).sizeHint().height() < 3 * tiles.fontMetrics().height(), "The large size has gone."


def test_a_lesson_opened_at_launch_shows_its_caption_and_no_scene_is_painted_half_made(qtbot, request):
    window, painted = StudioWindow(Settings()), []
    request.addfinalizer(window.deleteLater)
    request.addfinalizer(window.shut_down)
    scenes = [Scene(name, BERNSTEIN, {"degree": n}, caption="Coins.") for n, name in enumerate("AB", 2)]
    workspace = Workspace({BERNSTEIN: {"degree": 2}}, BERNSTEIN, scenes=scenes, scene=0)
    window.begin(Start(workspace=(workspace, SavedFile(window.settings.home / "a.rkhs", ""))))
    window.show()
    qtbot.waitUntil(lambda: window.is_settled, timeout=60_000)
    assert not window.caption.visibleRegion().isEmpty() and window.notes.visibleRegion().isEmpty()

    def sizes():
        return [type(dock.widget()) is PlotWidget and dock.widget().canvas.size() for dock in in_sight()]

    def in_sight():
        return [window.board.docks[name] for name in window.board.in_sight()]

    window.presenter.turn(1)
    window.board.paintEvent = lambda _: painted.append(sizes())
    qtbot.waitUntil(lambda: window.is_settled and bool(painted), timeout=60_000)
    assert len(sizes()) > 1 and painted[0] == sizes()


def test_the_first_screen_checks_a_kernel_whose_picture_is_large_and_square(studio, qtbot):
    studio.begin(Start())
    qtbot.keyClicks(studio.welcome.kernel, "exp(-abs(x-y)^4)")
    qtbot.keyClick(studio.welcome.kernel, Key.Key_Return)
    assert studio.settle().verdict.code == "not_psd" and studio.welcome.isHidden() and studio.form.isEnabled()
    main, *others = (studio.board.docks[name] for name in studio.board.in_sight())
    assert main.objectName() == "kernel" and len(others) == 2
    assert all(main.width() * main.height() > 2.5 * other.width() * other.height() for other in others)
    box = studio.board.plot("kernel").box
    studio.screenshot()
    qtbot.waitUntil(lambda: abs(box.width() - box.height()) < 5)

    studio.show_experiment("psd.sheet")
    studio.board.plot("sheet").clicked.emit(0.5, 3.2)
    assert studio.settle().parameters["problem"] == 3
    before = studio.show_experiment("kpca.lift").parameters["turn"]
    qtbot.keyClick(studio.board.plot("space"), Key.Key_Right)
    assert studio.settle().parameters["turn"] == before + 10


def test_slides_and_a_gif_from_the_window(studio, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(
        exporting, "file_to_save", lambda parent, title, suggestion, *_: tmp_path / suggestion.name
    )
    studio.show_experiment(BERNSTEIN, function="x^2", degree=5)
    studio.board.toggle_filling("approximation")
    studio.scene_editing.add()
    studio.commands["Export the slides"].trigger()
    dialog = studio.exporting.open_dialog("plot", "approximation")
    dialog.format.setCurrentText("gif")
    dialog.slider.ends[1].setText("3")
    dialog.speed.setValue(2)
    dialog.dpi.setValue(40)
    qtbot.waitUntil(lambda: dialog.movie.frameCount() == 3, timeout=60_000)
    dialog.ok.click()
    studio.settle()
    with Image.open(tmp_path / "approximation.gif") as image:
        assert (image.n_frames, image.info["duration"]) == (3, 500)
    (page,) = PdfReader(tmp_path / "slides.pdf").pages
    assert "of degree 5" in page.extract_text()


def test_undo_keeps_the_scene_that_is_on_and_a_scene_keeps_its_data(
    studio, qtbot, tmp_path, press_in_message
):
    (data := tmp_path / "points.csv").write_text("a,b\n0,0\n1,0\n0,2\n")
    for kernel in ("gaussian(sigma=1)", "gaussian(sigma=2)", "gaussian(sigma=3)"):
        studio.show_experiment("psd.gram", data=str(data), kernel=kernel)
        studio.scene_editing.add()
    studio.scene_editing.move(2, 0)
    studio.presenter.show_scene(1)
    for step in (studio.work.undo, studio.work.redo):
        step()
        assert studio.work.scene.parameters["kernel"] == studio.runner.parameters["kernel"]

    data.write_text("a,b\n0,0\n1,0\n0,2\n5,5\n")
    qtbot.waitUntil(lambda: studio.freshness.state is State.FILE_CHANGED, timeout=30_000)
    studio.runner.recompute()
    assert studio.settle().values["rows"] == 4
    studio.presenter.show_scene(2)
    assert studio.settle().values["rows"] == 3 and studio.freshness.state is State.CURRENT

    dialog = studio.scene_editing.edit()
    dialog.texts["caption"].setPlainText("An hour's work")
    questions = press_in_message("No")
    qtbot.keyClick(dialog, Key.Key_Escape)
    assert questions and dialog.isVisible()
    dialog.ok.click()


def test_a_guess_is_not_given_away_and_an_old_proof_is_not_shown(studio, qtbot):
    hiding = Screen(
        hidden=["verdict"], shown=["approximation", "error"], withheld=["error", "approximation/f"]
    )
    scenes = [
        Scene(
            "Guess", BERNSTEIN, {"function": "x^2"}, hiding, derivation=True, controls=["x"], slider="degree"
        ),
        Scene("Foreign", "gone.away"),
        Scene("Last", BERNSTEIN),
    ]
    studio.work.take(Workspace(scenes=scenes))
    studio.presenter.show_scene(0)
    rule = studio.settle().derivation[0].rule
    assert studio.tables.curtain.isVisible() and not studio.tables.values.isVisible()
    assert studio.board.in_sight() == ["approximation"] and "f" not in strengths(studio, "approximation")
    present(qtbot, studio)
    assert studio.form.fields["degree"].isVisible()
    press(qtbot, studio, Key.Key_Right, Key.Key_Right)
    studio.settle()
    assert rule in studio.caption.text.toPlainText() and not studio.tables.curtain.isVisibleTo(studio.tables)
    studio.work.edit({"function": "sine(x)"})
    studio.settle()
    assert rule not in studio.caption.text.toPlainText()
    studio.presenter.show_scene(1)
    assert studio.commands["Delete the scene"].isEnabled()
    press(qtbot, studio, Key.Key_Right)
    assert studio.work.scene.name == "Last"


def test_a_table_shows_typed_numbers_whole_and_computed_ones_briefly(qtbot):
    qtbot.addWidget(grid := TableGrid("Table"))
    grid.show_table(Table({"a": np.array([1000.0015, 1 / 3, 1e7 / 3, 2e-9 / 3])}))
    assert [grid.cells.text(i, 0) for i in range(4)] == ["1000.0015", "0.33333", "3333333", "6.6667e-10"]


def test_the_form_learns_what_became_of_categories_and_gaps():
    rows = "".join(
        f"{i},{'' if i % 3 == 0 else i * i % 7},{'uv'[i % 2]}\n" for i in (3, 8, 1, 9, 4, 6, 2, 7, 5)
    )
    for kernel, taken in (("gaussian()", ("use", "fill")), ("gaussian(sigma=2)", ("none used", "drop"))):
        chosen = rk.run("kpca.embed", data="a,b,c\n" + rows, kernel=kernel, label="a").chosen
        assert (chosen["categories"], chosen["missing"]) == taken
