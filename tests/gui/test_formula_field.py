"""The field for a formula: what it typesets, and the sliders that it adds."""

import json

from PySide6.QtCore import Qt

from rkhs_studio.export.workspace import open_workspace
from rkhs_studio.gui.start import Start

PSD = "psd.kernel"


def kernel_field(studio):
    studio.begin(Start(experiment=PSD))
    studio.settle()
    return studio.form.fields["kernel"]


def typed(qtbot, field, text):
    field.line.selectAll()
    qtbot.keyClicks(field.line, text)


def test_a_constant_without_a_value_gets_a_slider_and_typing_goes_on(studio, qtbot):
    field = kernel_field(studio)
    before = field.line.text()
    typed(qtbot, field, r"\exp(-\gamma r)")
    qtbot.waitUntil(lambda: [constant.name for constant in field.constants] == ["γ"], timeout=60_000)
    assert field.line.text() == r"\exp(-\gamma r)"
    qtbot.keyClicks(field.line, " + c")
    qtbot.keyClick(field.line, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: field.line.text() == r"\exp(-\gamma r) + c; γ=1; c=1", timeout=60_000)
    assert studio.settle().verdict.code == "psd" and field.message.isHidden()
    field.constants[1].slider.track.setValue(0)
    assert field.line.text().endswith("c=0")
    for _ in range(2):
        studio.work.history.undo()
    assert field.line.text() == before


def test_arguments_get_a_head_and_no_sliders(studio, qtbot):
    field = kernel_field(studio)
    typed(qtbot, field, "max(s,t)")
    qtbot.keyClick(field.line, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: "K(s,t)" in field.message.text(), timeout=60_000)
    qtbot.waitUntil(field.picture.isHidden, timeout=60_000)
    assert field.line.text() == "max(s,t)" and not field.constants


def test_a_workspace_with_an_ambiguous_formula_opens_whole(studio, qtbot, tmp_path):
    experiments = {PSD: {"kernel": "2^xy", "domain": "{0..5}"}, "weierstrass.bernstein": {"degree": 7}}
    content = {"format": "rkhs-studio workspace", "version": 1, "current": PSD, "experiments": experiments}
    (path := tmp_path / "old.rkhs").write_text(json.dumps(content))
    studio.begin(Start(workspace=open_workspace(path)))
    qtbot.waitUntil(lambda: "kernel" in studio.form.fields, timeout=60_000)
    field = studio.form.fields["kernel"]
    qtbot.waitUntil(lambda: "ambiguous" in field.message.text(), timeout=60_000)
    assert field.line.text() == "2^xy" and studio.form.fields["domain"].line.text() == "{0..5}"
    assert studio.work.parameters["weierstrass.bernstein"]["degree"] == 7
