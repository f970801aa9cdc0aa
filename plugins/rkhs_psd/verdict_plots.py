"""Many verdicts at once: along a sweep, or down a problem sheet."""

from collections.abc import Sequence

import numpy as np

from rkhs_psd.formulas import drawable_values
from rkhs_psd.kernel_plots import path_through, values_between
from rkhs_psd.sweeping import Case
from rkhs_studio.plugin import Color, Curve, Mark, Marker, Plot, Points, Rule, Style
from rkhs_studio.words import number_text

#: Each verdict's words, color and symbol, from the bottom of a plot up.
_LOOKS: dict[str, tuple[str, Color, Marker]] = {
    "undefined": ("undefined", "muted", "square"),
    "not_symmetric": ("asymmetric", 3, "triangle"),
    "not_psd": ("not PSD", 1, "cross"),
    "undecided": ("undecided", 4, "diamond"),
    "psd": ("PSD", 2, "circle"),
}
_STYLES: tuple[Style, ...] = ("solid", "dashed", "dotted")


def verdict_plot(
    title: str,
    axis: str,
    places: Sequence[float],
    verdicts: Sequence[str],
    table: str,
    changes: Sequence[float] = (),
) -> Plot:
    levels = [code for code in _LOOKS if code in verdicts or code in ("psd", "not_psd")]
    marks: list[Mark] = [Rule(x=change, color="muted") for change in changes]
    for level, code in enumerate(levels):
        if len(rows := np.flatnonzero(np.array(verdicts) == code)):
            _, color, symbol = _LOOKS[code]
            marks.append(
                Points(np.array(places)[rows], np.full(len(rows), level), symbol, 11, rows=rows, color=color)
            )
    is_counted = len(places) <= 20 and all(float(place).is_integer() for place in places)
    return Plot(
        "verdicts",
        title,
        x=axis,
        y="verdict",
        marks=marks,
        y_range=(-0.6, len(levels) - 0.4),
        x_ticks={place: f"{place:g}" for place in places} if is_counted else None,
        y_ticks={level: _LOOKS[code][0] for level, code in enumerate(levels)},
        table=table,
    )


def family_plot(cases: Sequence[Case], name: str) -> list[Plot]:
    """One section of a few of the kernels. The eye cannot tell which of them are PSD."""
    curves: list[Curve] = []
    chosen = [cases[i] for i in dict.fromkeys(np.linspace(0, len(cases) - 1, 4).round().astype(int))]
    for case in chosen:
        if case.kernel and case.domain:
            affordable = drawable_values(case.kernel, case.domain.dimension)
            path = path_through(case.domain, min(max(affordable, 15), 153))
            # Not the middle: many kernels vanish on the whole section at 0.
            column = 2 * len(path.points) // 3
            section = values_between(case.kernel, path.points, path.points[[column]])[:, 0]
            label = f"{name} = {case.value:g}: {_LOOKS[case.verdict][0]}"
            color = _LOOKS[case.verdict][1]
            style = _STYLES[sum(curve.color == color for curve in curves) % len(_STYLES)]
            curves.append(Curve(path.places, section, style, label=label, color=color))
    if not curves:
        return []
    is_one = len(curves) > 1 and all(np.array_equal(curve.y, curves[0].y) for curve in curves)
    note = "The sections coincide." if is_one else ""
    height = f"k(x, {number_text(path.places[column], 3)})"
    return [Plot("family", "A section of each kernel", x=path.name, y=height, marks=curves, note=note)]
