from rkhs_studio.gui.view import PlotWidget, View


class Clickable(View):
    """A click moves the center too."""

    def attach(self, name: str, plot: PlotWidget) -> None:
        plot.clicked.connect(lambda x, y: self.edit({"center": round(min(max(x, -3), 3), 2)}))
