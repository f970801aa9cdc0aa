"""How the topic's plots are arranged, and what the mouse does in them."""

from rkhs_studio.gui.view import View


class SpectrumView(View):
    arrangement = (("spectrum", ("eigenfunctions", "features")), (("kernel", "residual"), "tail"))
