"""Many points, drawn as one raster that is made anew for each zoom."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtGui import QImage

from rkhs_studio.arrays import Array
from rkhs_studio.gui.plotting.axes import PlotAxis
from rkhs_studio.plugin.marks import Points
from rkhs_studio.plugin.palette import Palette
from rkhs_studio.plugin.primitives import floats, levels

_CHUNK = 32_768
_SHADES = 128


def as_image(pixels: Array) -> QImage:
    """Rows of RGBA colors as an image of its own."""
    height, width = pixels.shape[:2]
    picture = QImage(pixels.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888)
    return picture.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class Cloud:
    def __init__(self, marks: Sequence[Points], x: PlotAxis, y: PlotAxis, palette: Palette) -> None:
        self.marks = marks
        self._drawn_for: object = None
        self._parts = [(x.to_view(mark.x), y.to_view(mark.y), mark.values) for mark in marks]
        self._levels = [levels(floats(mark.values)) if mark.values is not None else (0, 1) for mark in marks]
        solid = [(*bytes.fromhex(palette.color(mark.color)[1:]), 255) for mark in marks]
        table = np.array([(0, 0, 0, 0), *palette.scale("sequential")[:: 256 // _SHADES], *solid], np.uint8)
        self._colors = table.view(np.uint32)[:, 0]

    def picture(self, ranges: list[list[float]], width: float, height: float, size: float) -> QImage:
        """The points within the view's ranges, with the first row at the lowest y."""
        width, height = max(1, round(width)), max(1, round(height))
        if (wanted := (*ranges[0], *ranges[1], width, height, size)) != self._drawn_for:
            self._drawn_for, self._picture = wanted, as_image(self._raster(ranges, width, height, size))
        return self._picture

    def _raster(self, ranges: list[list[float]], width: int, height: int, size: float) -> Any:
        """The groups take turns in slices, so that none lies wholly on top of another."""
        (left, right), (bottom, top) = ranges
        grid = np.zeros((height + 2) * (width + 2), np.uint8)
        turns = max(8, max(len(x) for x, _, _ in self._parts) // _CHUNK)
        for turn in range(turns):
            for index, (x, y, values) in enumerate(self._parts):
                part = slice(len(x) * turn // turns, len(x) * (turn + 1) // turns)
                cells = _cells(y[part], bottom, top - bottom, height) * (width + 2)
                cells += _cells(x[part], left, right - left, width)
                if values is None:
                    grid[cells] = 1 + _SHADES + index
                else:
                    low, high = self._levels[index]
                    grid[cells] = _cells(floats(values)[part], low, (high - low) * 1.001, _SHADES)
        dots = grid.reshape(height + 2, width + 2)[1:-1, 1:-1]
        grown, reach = dots.copy(), int(size / 2)
        padded = np.pad(dots, reach)
        for i, j in np.ndindex(2 * reach + 1, 2 * reach + 1):
            if (i - reach) ** 2 + (j - reach) ** 2 <= size**2 / 4:
                np.copyto(grown, padded[i : i + height, j : j + width], where=grown == 0)
        return self._colors[grown]


def _cells(values: Any, start: float, length: float, count: int) -> Any:
    """The cell from 1 to `count` that each value falls in. 0 and count + 1 take what lies outside."""
    places = (values - start) * (count / length) + 1
    return np.fmin(np.fmax(places, 0, out=places), count + 1, out=places).astype(np.intp)
