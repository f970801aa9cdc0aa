"""Where a legend is least in the way."""

from typing import Any

import numpy as np

from rkhs_studio.arrays import Floats
from rkhs_studio.plugin.marks import Bars, Curve, Handle, Label, Plot, Points, Range
from rkhs_studio.plugin.primitives import floats


def legend_corner(plot: Plot, share: Range) -> tuple[tuple[bool, bool], int]:
    """The corner, as (right, top), where a legend with this share of the width and height hides the least,
    and how many sampled points of the marks it hides there."""

    def scaled(values: Any, limits: Range | None, is_log: bool) -> Floats:
        with np.errstate(all="ignore"):
            values, (low, high) = (
                np.log10(part) if is_log else part for part in (floats(values), floats(limits))
            )
            return np.asarray((values - low) / (high - low))

    hidden = dict.fromkeys([(True, True), (False, True), (True, False), (False, False)], 0)
    for mark in plot.marks:
        if not isinstance(mark, Curve | Points | Bars | Label | Handle):
            continue
        heights = mark.height if isinstance(mark, Bars) else mark.y
        if mark.x is None or heights is None:
            continue
        step = 1 + np.size(mark.x) // 2000
        x = scaled(floats(mark.x)[::step], plot.x_range, plot.log_x)
        y = scaled(floats(heights)[::step], plot.y_range, plot.log_y)
        if isinstance(mark, Curve) and 1 < len(x) < 100:
            x, y = (np.interp(np.linspace(0, len(v) - 1, 200), np.arange(len(v)), v) for v in (x, y))
        elif isinstance(mark, Bars):
            base = 0 if plot.log_y else scaled(0, plot.y_range, False)
            x, y = np.tile(x, 8), (base + np.linspace(0, 1, 8)[:, None] * (y - base)).ravel()
        y = 1 - y if plot.flip_y else y
        for right, top in hidden:
            is_hidden = ((1 - x if right else x) < share[0]) & ((1 - y if top else y) < share[1])
            hidden[right, top] += int(is_hidden.sum())
    return min(hidden.items(), key=lambda pair: pair[1])
