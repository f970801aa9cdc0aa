import io
import shutil
import subprocess

import matplotlib as mpl
import pypdf
import pytest

from rkhs_studio.export.figures import figure_bytes
from rkhs_studio.export.look import Look
from rkhs_studio.plugin.marks import Curve, Plot
from rkhs_studio.plugin.primitives import reduced


def plot(text):
    return reduced(
        Plot("a", f"{text} title", x=f"{text} x", y="y", marks=[Curve([0, 1], [0, 1], label=text)])
    )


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
