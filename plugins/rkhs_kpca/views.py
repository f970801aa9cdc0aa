"""How the plots are arranged, and where points can be painted."""

from rkhs_studio.gui.view import View


class EmbedView(View):
    arrangement = (("scores", "input"), (("spectrum", "alpha"), ("linear", "gram")))
