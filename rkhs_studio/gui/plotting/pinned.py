"""A pinned result, drawn with the present one."""

from dataclasses import replace

from rkhs_studio.plugin.marks import Bars, Curve, Mark, Plot, Points
from rkhs_studio.plugin.primitives import floats


def compared(plot: Plot, pinned: Plot) -> Plot:
    """The plot over a faint copy of an earlier one with the same axes. Both are reduced."""
    if (plot.log_x, plot.log_y) != (pinned.log_x, pinned.log_y):
        return plot
    faint: list[Mark] = []
    for mark in pinned.marks:
        title = "" if faint else "pinned"
        if isinstance(mark, Curve):
            faint.append(replace(mark, style="dashed", width=1.2, opacity=0.6, label=title))
        elif isinstance(mark, Points | Bars):
            y = mark.height if isinstance(mark, Bars) else mark.y
            faint.append(Points(mark.x, y, "ring", 5, color="muted", label=title))
    if not faint:
        return plot
    x, y = floats([plot.x_range, pinned.x_range]), floats([plot.y_range, pinned.y_range])
    return replace(plot, marks=[*plot.marks, *faint], x_range=(x.min(), x.max()), y_range=(y.min(), y.max()))
