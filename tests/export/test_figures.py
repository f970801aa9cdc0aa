import io
import re
import shutil
import subprocess
from dataclasses import replace
from functools import partial

import matplotlib as mpl
import numpy as np
import pypdf
import pytest

from rkhs_studio.export.figures import Figures, figure_bytes
from rkhs_studio.export.look import Look
from rkhs_studio.plugin.marks import Bars, Curve, Image, Label, Plot
from rkhs_studio.plugin.primitives import reduced


def plot(text):
    return reduced(
        Plot("a", f"{text} title", x=f"{text} x", y="y", marks=[Curve([0, 1], [0, 1], label=text)])
    )


def frame(height, shade=1, **options):
    marks = [
        Image(np.array([[0, shade]]), (1, 2), (1, 2), label="shade"),
        Curve([1, 3], [1, height], label=f"up to {height}"),
        Bars([1, 2], [2, height]),
        Label(2, 3, "here"),
    ]
    options = {"note": f"height = {height}", "x_range": (0, 4), "y_range": (0.5, 900)} | options
    return reduced(Plot("a", "Title", x="x", y="y", marks=marks, **options))


@pytest.mark.parametrize(
    "change", [{}, {"note": "long " * 60}, {"shade": 5000}, {"y_range": (1, 9)}, {"log_y": True}]
)
def test_a_frame_looks_the_same_whatever_was_drawn_before_it(change):
    figures, look = Figures("rgba", Look(dpi=50)), Look(dpi=50)
    first, after = (np.array(figures.picture(one), float) for one in (frame(700), frame(5, **change)))
    alone = np.array(Figures("rgba", look).picture(frame(5, **change)), float)
    assert abs(after - alone).mean() < 0.01 * abs(first - alone).mean()


def test_a_log_axis_is_labeled_in_plain_text():
    wide, narrow = (
        figure_bytes(frame(5, log_y=True, y_range=limits), "svg", Look()).decode()
        for limits in ((1e-4, 10), (0.02, 0.07))
    )
    assert ">10⁻³</text>" in wide and ">3×10⁻²</text>" in narrow


def has_font_for(sign):
    command = ["fc-list", f":charset={ord(sign):x}:scalable=true"]
    return shutil.which("fc-list") and subprocess.run(command, capture_output=True).stdout


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_the_users_matplotlibrc_changes_nothing(kind):
    usual = figure_bytes(plot("a"), kind, Look(dpi=40))
    own = {"savefig.bbox": "tight", "savefig.transparent": True, "font.family": "serif", "axes.linewidth": 4}
    with mpl.rc_context(own):
        assert figure_bytes(plot("a"), kind, Look(dpi=40)) == usual
        assert mpl.rcParams["savefig.bbox"] == "tight"


def test_characters_that_dejavu_lacks_come_from_other_fonts(caplog):
    pair = "数据"
    if not has_font_for(pair[0]):
        pytest.skip("The system has no font with this character.")
    # A box in place of each would make the two pictures equal.
    assert len({figure_bytes(plot(sign), "png", Look(dpi=60)) for sign in pair}) == 2
    page = pypdf.PdfReader(io.BytesIO(figure_bytes(plot(pair), "pdf", Look()))).pages[0]
    assert pair in page.extract_text() and not caplog.records
    assert not any("LastResort" in str(font.get_object()) for font in page["/Resources"]["/Font"].values())


def test_a_later_frames_title_and_note_get_the_fonts_that_they_need():
    if not has_font_for("数"):
        pytest.skip("The system has no font with this character.")
    figures = Figures("svg", Look())
    figures.content(plain := plot("a"))
    later = replace(plain, title="数", note="据")
    texts = partial(re.findall, r'style="([^"]*)"[^>]*>[数据]<')
    alone = texts(figure_bytes(later, "svg", Look()).decode())
    assert len(alone) == 2 and texts(figures.content(later).decode()) == alone


@pytest.mark.parametrize("caption", ["", "A caption."])
def test_axes_of_equal_units_hold_still_while_a_label_moves(caption):
    def showing(x):
        marks = [Curve([-1.5, 1.5], [0, 1.6], label="f"), Label(x, 1, "a")]
        return reduced(
            Plot("a", "T", x="x", y="y", marks=marks, equal_aspect=True, note="n", caption=caption)
        )

    figures = Figures("rgba", Look.of("column", 100))
    first, *_, last = (figures.picture(showing(x)) for x in (0, 0.2, 0.4, 0))
    assert first.tobytes() == last.tobytes()
