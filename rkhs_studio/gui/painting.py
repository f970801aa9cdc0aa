"""Tools to paint and erase points with the mouse. The points become the text of the `data` parameter."""

import csv
import io
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from rkhs_studio.data.writing import csv_of
from rkhs_studio.gui.plotting.handles import short
from rkhs_studio.gui.plotting.widget import PlotWidget

if TYPE_CHECKING:
    from rkhs_studio.gui.view import View

_SPACING = 14  # Pixels between the points of a stroke, and the eraser's radius.


class PointPainter:
    """`current()` gives the present points as CSV: the plot's x and y, then the class if there are classes.

    With None from it, painting starts afresh. `also` holds parameters to set together with `data`.
    """

    def __init__(
        self,
        view: "View",
        plot: PlotWidget,
        current: Callable[[], str | None],
        classes: Sequence[str] = (),
        also: Mapping[str, Any] | None = None,
    ) -> None:
        self._view, self._plot, self._current, self._also = view, plot, current, dict(also or {})
        self._classes, self._painted = classes, ""
        for index, name in enumerate(classes or [""]):
            plot.add_tool(name if index else f"Paint {name}".strip(), partial(self.paint, index))
        plot.add_tool("Erase", lambda xs, ys: self.erase(xs, ys))
        plot.add_action("Clear", lambda: self._set(self._rows()[:1]))

    def _rows(self) -> list[list[str]]:
        """The result can be a stroke behind, or missing while there are too few points."""
        text = self._painted if self._view.parameters.get("data") == self._painted else self._current()
        header = ["x1", "x2", "class"] if self._classes else ["x1", "x2"]
        return list(csv.reader(io.StringIO(text))) if text else [header]

    def _set(self, rows: list[list[str]]) -> None:
        self._painted = csv_of(rows[0], zip(*rows[1:], strict=True))
        self._view.edit({"data": self._painted} | self._also)

    def _is_near(self, first: tuple[float, float], second: tuple[float, float]) -> bool:
        width, height = self._plot.pixel_size(*first)
        return math.hypot((first[0] - second[0]) / width, (first[1] - second[1]) / height) < _SPACING

    def paint(self, index: int, xs: list[float], ys: list[float]) -> None:
        """The first tool paints the first of the classes that the points have, in their sorted order."""
        rows = self._rows()
        known = sorted({cells[2] for cells in rows[1:] if len(cells) > 2})
        names = self._classes if set(known) <= set(self._classes) else [*known, *self._classes]
        placed: list[tuple[float, float]] = []
        for point in zip(xs, ys, strict=True):
            if not placed or not self._is_near(point, placed[-1]):
                placed.append(point)
                cells = map(str, map(short, point, self._plot.pixel_size(*point)))
                rows.append([*cells, *names[index : index + 1]][: len(rows[0])])
        self._set(rows)

    def erase(self, xs: list[float], ys: list[float]) -> None:
        header, *rows = self._rows()
        width, height = self._plot.pixel_size(xs[0], ys[0])
        points = np.array([cells[:2] for cells in rows], dtype=float).reshape(-1, 2)
        distances = np.hypot((points[:, :1] - xs) / width, (points[:, 1:] - ys) / height).min(axis=1)
        self._set([header, *compress(rows, distances >= _SPACING)])
