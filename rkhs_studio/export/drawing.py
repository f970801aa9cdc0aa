"""Draws a plot's marks with matplotlib."""

import re
import textwrap
import unicodedata
from operator import attrgetter
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.markers import TICKDOWN, TICKLEFT, MarkerStyle
from matplotlib.patches import Polygon
from matplotlib.ticker import LogFormatterSciNotation, MaxNLocator, NullLocator
from matplotlib.transforms import Affine2D, ScaledTranslation

from rkhs_studio.export.legend import legend_corner
from rkhs_studio.export.look import Look
from rkhs_studio.export.prose import Line, Run
from rkhs_studio.plugin.calendar_axis import date_ticks
from rkhs_studio.plugin.marks import (
    Bars,
    Curve,
    Handle,
    Image,
    Label,
    Mark,
    Plot,
    Points,
    Range,
    Region,
    Rule,
    Sentence,
)
from rkhs_studio.plugin.primitives import extent, floats, levels, point_size
from rkhs_studio.words import superscript

_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "diamond": "D",
    "cross": "X",
    "plus": "P",
    "star": "*",
}
_PLACES = {
    "above": (0, 7, "center", "bottom"),
    "below": (0, -7, "center", "top"),
    "left": (-8, 0, "right", "center"),
    "right": (8, 0, "left", "center"),
    "center": (0, 0, "center", "center"),
}
_RASTER_FROM = 5000
_AXES = attrgetter(
    *("x", "y", "log_x", "log_y", "x_range", "y_range", "x_ticks", "y_ticks"),
    *("whole", "dates", "has_axes", "equal_aspect", "flip_y"),
)


def _length(text: str) -> int:
    """In Latin letters: a Chinese one is as wide as two."""
    return len(text) + sum(unicodedata.east_asian_width(sign) in "WF" for sign in text)


def _literal(text: str, width: float = 200) -> str:
    """Text that matplotlib will not take for mathematics, in lines of about that many characters."""
    text = "".join(sign for sign in text if sign.isprintable() or sign.isspace())
    lines = textwrap.wrap(text, max(8, int(width * len(text) / max(_length(text), 1))))
    return "\n".join(lines).replace("$", r"\$")


class _PowersOfTen(LogFormatterSciNotation):
    """With raised digits, as in the window. matplotlib's own typesetting takes 10 ms for each."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        text = super().__call__(x, pos).removeprefix(r"$\mathdefault{").removesuffix("}$")
        return re.sub(r"\^\{(-?\d+)\}", lambda power: superscript(int(power[1])), text).replace(
            r"\times", "×"
        )


def _color_bars(plot: Plot) -> list[tuple[str, Range, str]]:
    """The scale, the limits and the label of each."""
    bars: list[tuple[str, Range, str]] = []
    for mark in filter(attrgetter("strength"), plot.marks):
        if isinstance(mark, Image) and mark.colors != "classes":
            bars.append((mark.colors, mark.levels or (0, 1), mark.label))
        elif isinstance(mark, Points) and mark.values is not None:
            bars.append(("sequential", levels(floats(mark.values)), mark.label))
    return bars


def _has_image(plot: Plot) -> bool:
    return any(isinstance(mark, Image) for mark in plot.marks)


def axes_of(plot: Plot) -> object:
    """All that a `Drawing` takes from a plot before it shows it. Plots that agree in this can share one."""
    return [np.asarray(part).tolist() for part in _AXES(plot)], _has_image(plot), _color_bars(plot)


class Drawing:
    """The artists of the n-th mark, from 0, are the group "mark-n" of an SVG, and "entry-n" in the legend."""

    def __init__(self, figure: Figure | SubFigure, plot: Plot, look: Look) -> None:
        self.figure, self.plot, self.palette, self.look = figure, plot, look.palette, look
        self.zoom = look.font / 12  # Lines and points grow with the text.
        self.letters = 72 / (0.6 * look.font)  # To the inch.
        self._artists: list[Artist] = []
        self.axes: Axes = figure.add_subplot()
        axes = self.axes
        for axis, is_log in ((axes.xaxis, plot.log_x), (axes.yaxis, plot.log_y)):
            if is_log:
                axes.set(**{f"{axis.axis_name}scale": "log"})
                axis.set(major_formatter=_PowersOfTen(), minor_formatter=_PowersOfTen())
        axes.set(xlim=plot.x_range, ylim=plot.y_range)
        axes.spines[:].set_in_layout(False)  # They reach no further than the ticks.
        axes.grid(not _has_image(plot))
        if not plot.has_axes:
            axes.set_axis_off()
        if plot.equal_aspect:
            axes.set_aspect("equal", adjustable="box")
        if plot.flip_y:
            axes.invert_yaxis()
        self._ticks()
        axes.set_xlabel(_literal(plot.x, self.letters * look.width * 0.85))
        axes.set_ylabel(_literal(plot.y, self.letters * look.height * 0.75))
        self._title = figure.suptitle("", fontsize="large", fontweight="bold")
        self._note = axes.set_title("", fontsize="small", color=self.palette.muted, gid="note")
        for bar in _color_bars(plot):
            self._color_bar(*bar)

    def show(self, plot: Plot, is_frame: bool = False) -> object:
        """Puts the plot in the place of the last one. Returns all that the layout depends on beside the axes.

        In a frame of an animation, the legend keeps one place.
        """
        for artist in self._artists:
            artist.remove()
        self.plot, self._artists, room = plot, [], self.letters * self.look.width
        drawn = {n: self._faded(n, mark) for n, mark in enumerate(plot.marks) if mark.strength}
        title, note = _literal(plot.title, room * 0.78), _literal(plot.note, room * 0.9)
        fonts = rcParams["font.family"]  # They are chosen for each plot's characters.
        self._title.set(text=title, fontfamily=fonts)
        self._note.set(text=note, fontfamily=fonts)
        entries = {n: one for n, one in drawn.items() if plot.marks[n].label and one is not None}
        labels = (mark for mark in plot.marks if isinstance(mark, Label) and mark.strength)
        return (
            [len(text.splitlines()) for text in (title, note)],
            self._legend(entries, is_frame) if entries else None,
            [(mark.x, mark.y, mark.text, mark.place) for mark in labels],
        )

    def _ticks(self) -> None:
        plot, axes, look = self.plot, self.axes, self.look
        for axis, ticks in ((axes.xaxis, plot.x_ticks), (axes.yaxis, plot.y_ticks)):
            if ticks is not None:
                if all(map(str.isdecimal, ticks.values())):  # Numbers that would run together are thinned.
                    length = min(look.width, look.height) if plot.equal_aspect else look.width
                    ticks = dict(list(ticks.items())[:: 1 + int(len(ticks) * 5 / (self.letters * length))])
                room = self.letters * 0.7 * look.width / max(len(ticks), 1) if axis is axes.xaxis else 20
                axis.set_ticks(list(ticks), [_literal(text, room) for text in ticks.values()])
                axis.set_minor_locator(NullLocator())
            elif axis.get_scale() == "linear" and (plot.x if axis is axes.xaxis else plot.y) in plot.dates:
                self._tick_dates(axis)
            elif axis.get_scale() == "linear" and ("x" if axis is axes.xaxis else "y") in (plot.whole or ""):
                axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
            elif axis.get_scale() == "log" and np.ptp(np.log10(axis.get_view_interval())) > 2:
                self._merge_minor_ticks(axis)

    def _merge_minor_ticks(self, axis: Axis) -> None:
        """They have no labels, so one line of markers stands for the five artists that each would be."""
        low, high = sorted(axis.get_view_interval())
        places = [at for at in axis.get_minorticklocs() if low <= at <= high]
        axis.set_minor_locator(NullLocator())
        edge, axes = [0] * len(places), self.axes
        if axis is axes.xaxis:
            line = Line2D(places, edge, marker=MarkerStyle(TICKDOWN), transform=axes.get_xaxis_transform())
        else:
            line = Line2D(edge, places, marker=MarkerStyle(TICKLEFT), transform=axes.get_yaxis_transform())
        line.set(color=self.palette.muted, linestyle="", markersize=2, markeredgewidth=0.6)
        axes.add_artist(line).set(clip_on=False, in_layout=False, visible=self.plot.has_axes)

    def _legend(self, entries: dict[int, Any], is_below: bool) -> object:
        """Returns its shape, if it takes room from the axes."""
        artists, labels = list(entries.values()), [_literal(self.plot.marks[n].label, 44) for n in entries]
        longest = max(_length(line) for label in labels for line in label.split("\n")) + 6
        room = self.letters * self.look.width
        height = (len(labels) + 1) * self.look.font * 1.7 / 72 / self.look.height
        (is_right, is_top), covered = legend_corner(self.plot, (min(1, longest / room), min(1, height)))
        if covered or is_below or self.plot.equal_aspect:
            place: Any = {"loc": "outside lower center", "ncols": max(1, int(room * 1.15 // longest))}
            legend = self.figure.legend(artists, labels, fontsize="small", frameon=False, **place)
            shape = place["ncols"], [label.count("\n") for label in labels]
        else:
            place = {"loc": f"{'upper' if is_top else 'lower'} {'right' if is_right else 'left'}"}
            legend = self.axes.legend(artists, labels, fontsize="small", edgecolor=self.palette.grid, **place)
            shape = None
        self._artists.append(legend)
        for n, handle, text in zip(entries, legend.legend_handles, legend.get_texts(), strict=False):
            for part in filter(None, (handle, text)):
                part.set_gid(f"entry-{n}")
            if hasattr(handle, "set_sizes"):
                handle.set_sizes([(7 * self.zoom) ** 2])  # type: ignore[union-attr]
        return shape

    def _faded(self, number: int, mark: Mark) -> Any:
        before = set(self.axes.get_children())
        entry = self._mark(mark)
        for artist in set(self.axes.get_children()) - before:
            self._artists.append(artist)
            artist.set_gid(f"mark-{number}")
            if mark.strength < 1:
                artist.set_alpha(mark.strength * getattr(mark, "opacity", 1))
        return entry

    def _sentence(self, mark: Sentence, color: str) -> None:
        """It is set before the layout is known, so it counts on most of the figure's width."""
        low, high = self.plot.x_range or (0, 1)
        room = 0.94 * 72 * self.look.width * (mark.until - mark.x) / (high - low)
        points = Affine2D().translate(0, -0.3 * self.look.font).scale(1 / 72) + self.figure.dpi_scale_trans
        start = ScaledTranslation(mark.x, mark.y, self.axes.transData)  # type: ignore[arg-type]
        for artist in Line(list(map(Run, mark.runs))).artists(points + start, self.look.font, room, color):
            self.axes.add_artist(artist).set_zorder(6)

    def _mark(self, mark: Mark) -> Any:
        """Draws a mark, and returns what stands for it in the legend."""
        axes, color, zoom = self.axes, self.palette.color(mark.color), self.zoom
        match mark:
            case Curve():
                x, y = floats(mark.x), floats(mark.y)
                if mark.arrow and len(x) > 1:
                    head = {"arrowstyle": "-|>", "color": color, "shrinkA": 0, "shrinkB": 0, "linewidth": 0}
                    axes.annotate("", (x[-1], y[-1]), (x[-2], y[-2]), arrowprops=head, size=16 * zoom)
                return axes.plot(
                    x, y, color=color, linestyle=mark.style, linewidth=mark.width * zoom, alpha=mark.opacity
                )[0]
            case Region():
                corners = np.column_stack([floats(mark.x), floats(mark.y)])
                return axes.add_artist(Polygon(corners, color=color, alpha=mark.opacity, linewidth=0))
            case Points():
                return self._points(mark, color)
            case Bars():
                return self._bars(mark, color)
            case Image():
                pixels, edges = self.palette.pixels(mark), extent(mark)
                aspect = axes.get_aspect()
                axes.imshow(pixels, origin="lower", extent=edges, aspect=aspect, interpolation="nearest")
            case Handle(x=x, y=y) if x is not None and y is not None:
                return axes.scatter(
                    x, y, (10 * zoom) ** 2, color=color, edgecolors=self.palette.paper, zorder=5
                )
            case Rule() | Handle():
                line = {"color": color, "linestyle": getattr(mark, "style", "solid"), "linewidth": 1.2 * zoom}
                return axes.axhline(mark.y or 0, **line) if mark.x is None else axes.axvline(mark.x, **line)  # type: ignore[arg-type]
            case Sentence():
                self._sentence(mark, color)
            case Label():
                dx, dy, across, up = _PLACES[mark.place]
                where = (mark.x, mark.y), (dx * zoom, dy * zoom)
                style: dict[str, Any] = {"ha": across, "va": up, "color": color, "zorder": 6}
                axes.annotate(_literal(mark.text), *where, textcoords="offset points", **style)
        return None

    def _bars(self, mark: Bars, color: str) -> Any:
        floor = self.plot.y_range[0] if self.plot.log_y and self.plot.y_range else 0
        x = floats(mark.x)[:, None] + mark.width / 2 * np.array([-1, -1, 1, 1])
        y = np.where([False, True, True, False], floats(mark.height)[:, None], floor)
        corners = np.stack(np.broadcast_arrays(x, y), axis=-1)
        corners = corners[np.isfinite(corners).all(axis=(1, 2))]
        bars = PolyCollection(list(corners), color=color, alpha=mark.opacity, linewidth=0, zorder=2)
        return self.axes.add_collection(bars, autolim=False) if np.size(mark.x) else None

    def _points(self, mark: Points, color: str) -> Any:
        count, size = np.size(mark.x), point_size(mark, self.plot) * self.zoom
        look: dict[str, Any] = {
            "color": color,
            "edgecolors": self.palette.paper,
            "linewidths": 0.4 * self.zoom * (size > 3.5),
        }
        if mark.values is not None:
            values = floats(mark.values)
            look["color"] = self.palette.shaded(values, "sequential", levels(values)) / 255
        if mark.symbol == "ring":
            look = {"facecolors": "none", "edgecolors": look["color"], "linewidths": 1.2 * self.zoom}
        look |= {"marker": _MARKERS.get(mark.symbol, "o"), "rasterized": count > _RASTER_FROM}
        drawn = self.axes.scatter(floats(mark.x), floats(mark.y), size**2, zorder=3, **look)
        return drawn if mark.values is None else None

    def _color_bar(self, scale: str, limits: Range, label: str) -> None:
        colors = ScalarMappable(Normalize(*limits), ListedColormap(self.palette.scale(scale) / 255))
        place = self.axes.inset_axes((1.04 + 0.3 * len(self.axes.child_axes), 0, 0.04, 1))
        title = _literal(label, self.letters * self.look.height * 0.7)
        bar = self.figure.colorbar(colors, cax=place, label=title)
        if label in self.plot.dates:
            self._tick_dates(bar.ax.yaxis)

    def _tick_dates(self, axis: Axis) -> None:
        inches = 0.8 * self.look.width if axis is self.axes.xaxis else 1.5 * self.look.height
        low, high = sorted(axis.get_view_interval())
        ticks = date_ticks(low, high, self.letters * inches)
        axis.set_ticks(list(ticks), list(ticks.values()))
