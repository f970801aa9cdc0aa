"""A plot as a file: PNG, SVG or PDF."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from matplotlib.font_manager import fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from rkhs_studio.errors import InputError
from rkhs_studio.export.drawing import Drawing, axes_of
from rkhs_studio.export.look import Look
from rkhs_studio.export.prose import broken, write
from rkhs_studio.plugin.marks import Plot
from rkhs_studio.typesetting.fonts import SANS, SANS_BOLD, faces_for, lacking

TIMELESS: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


class Sheet:
    """A figure for one set of plots after another. It keeps its axes and its layout while they suit.

    Those take matplotlib far longer than the marks do. `arrange` makes a drawing for each plot.
    """

    def __init__(
        self, kind: str, look: Look, arrange: Callable[[Figure, Sequence[Plot], Look], list[Drawing]]
    ) -> None:
        self._kind, self._look, self._arrange = kind, look, arrange
        self._axes: object = None
        self._needs: object = None

    def showing(self, plots: Sequence[Plot], is_frame: bool = False) -> Figure:
        """The figure, to be saved under `styled`."""
        look, is_vector = self._look, self._kind in ("svg", "pdf")
        if (axes := [(axes_of(plot), plot.caption) for plot in plots]) != self._axes:
            self.figure = Figure((look.width, look.height), 72 if is_vector else look.dpi)
            if not is_vector:
                FigureCanvasAgg(self.figure)
            self._axes, self._needs, self._drawings = axes, None, self._arrange(self.figure, plots, look)
            self._boxes = [
                (part.bbox_relative, part.bbox_relative.frozen()) for part in _subfigures(self.figure)
            ]
        needs = [drawing.show(plot, is_frame) for drawing, plot in zip(self._drawings, plots, strict=True)]
        if needs != self._needs:
            self._needs = needs
            self._lay_out()
        return self.figure

    def _lay_out(self) -> None:
        """From the first places, since the engine's answer depends on where it starts."""
        for box, first in self._boxes:
            box.set_points(first.get_points().copy())
        for axes in self.figure.axes:
            if cell := axes.get_subplotspec():
                axes.set_subplotspec(cell)
        # A figure that held the engine would be drawn twice. Text is measured as this format sets it.
        with mpl.rc_context({"savefig.format": self._kind}):
            ConstrainedLayoutEngine().execute(self.figure)


def _subfigures(figure: Figure | SubFigure) -> Iterator[SubFigure]:
    for part in figure.subfigs:
        yield part
        yield from _subfigures(part)


class Figures:
    """Draws one plot after another, such as the frames of an animation, whose legend keeps one place.

    `kind` is a file's ending, or "rgba" for the bare pixels.
    """

    def __init__(self, kind: str, look: Look, are_frames: bool = True) -> None:
        self._kind, self._look, self._are_frames = kind, look, are_frames
        self._sheet = Sheet(kind, look, _above_caption)

    def content(self, plot: Plot) -> bytes:
        kind, look = self._kind, self._look
        with styled(look, [plot]):
            try:
                figure = self._sheet.showing([plot], self._are_frames)
                figure.savefig(file := io.BytesIO(), format=kind, dpi=look.dpi, metadata=TIMELESS.get(kind))
            except MemoryError:
                raise InputError(
                    f"There is not enough memory to draw '{plot.name}' at {look.width:g}×{look.height:g} "
                    f"inches and {look.dpi} dpi. Choose a smaller size or resolution."
                ) from None
        return file.getvalue()

    def picture(self, plot: Plot) -> Image.Image:
        """For the kind "rgba"."""
        pixels = self.content(plot)
        return Image.frombytes("RGBA", self._sheet.figure.canvas.get_width_height(), pixels).convert("RGB")


def figure_bytes(plot: Plot, kind: str, look: Look) -> bytes:
    """The file's content. Text stays text, and a plot gives the same bytes whatever `matplotlibrc` says."""
    return Figures(kind, look, are_frames=False).content(plot)


def _above_caption(figure: Figure, plots: Sequence[Plot], look: Look) -> list[Drawing]:
    (plot,) = plots
    if not plot.caption.strip():
        return [Drawing(figure, plot, look)]
    size, room = 0.85 * look.font, 72 * look.width - 2 * look.font
    lines = broken(plot.caption, 0.96 * room / size, has_math=False)  # Pixels widen small letters.
    height = size * (sum(line.height for line in lines) + 0.6)
    if (share := height / 72 / look.height) > 0.5:
        raise InputError(
            "The caption would take over half of the figure. Shorten it, or choose a larger size."
        )
    above = figure.add_subfigure(figure.add_gridspec(2, 1, height_ratios=[1 - share, share])[0])
    write(figure, lines, look.font, height, size, room, look.palette.ink)
    return [Drawing(above, plot, replace(look, height=(1 - share) * look.height))]


@contextmanager
def styled(look: Look, plots: Sequence[Plot], prose: str = "") -> Iterator[None]:
    """The settings under which to make and save a figure with these plots, and that further text."""
    palette = look.palette
    style: Any = {
        "font.size": look.font,
        "svg.fonttype": "none",
        "svg.hashsalt": "".join(plot.name for plot in plots),
        "agg.path.chunksize": 20_000,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.limits": (-4, 6),
        "axes.axisbelow": True,
        "grid.color": palette.grid,
    }
    style |= dict.fromkeys(("figure.facecolor", "axes.facecolor", "savefig.facecolor"), palette.paper)
    style |= dict.fromkeys(
        ("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), palette.ink
    )
    style |= dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), palette.muted)
    with mpl.rc_context(), _quietly():
        mpl.rcdefaults()
        mpl.rcParams.update(style | _font_style(plots, prose))
        yield


@contextmanager
def _quietly() -> Iterator[None]:
    """matplotlib warns of a tight layout, and of a font that has no bold, and then does what it can."""
    log = logging.getLogger("matplotlib.font_manager")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    finally:
        log.setLevel(level)


def _font_style(plots: Sequence[Plot], prose: str) -> dict[str, Any]:
    """Other fonts stand in for the characters that DejaVu Sans lacks."""
    texts = [prose]
    for plot in plots:
        texts += [
            plot.x,
            plot.y,
            plot.note,
            plot.caption,
            *(plot.x_ticks or {}).values(),
            *(plot.y_ticks or {}).values(),
        ]
        texts += [mark.label + getattr(mark, "text", "") for mark in plot.marks]
    bold = prose + "".join(plot.title for plot in plots)
    missing = lacking(SANS, set("".join(texts))) | lacking(SANS_BOLD, set(bold))
    faces = set(faces_for(filter(str.isprintable, missing)).values())
    for path in {face.path for face in faces} - {entry.fname for entry in fontManager.ttflist}:
        fontManager.addfont(path)
    return {
        "font.family": ["sans-serif", *sorted({face.family for face in faces})],
        # matplotlib would declare PostScript outlines to be TrueType's, which spoils the PDF.
        "pdf.fonttype": 42 if all(face.is_truetype for face in faces) else 3,
    }
