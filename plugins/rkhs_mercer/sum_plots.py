"""The two series of a function side by side: Σaⱼ² and Σaⱼ²/λⱼ."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rkhs_studio.arrays import Vector
from rkhs_studio.plugin import Curve, Handle, Mark, Marker, Plot, Points, Rule, Style, X

_SUBSCRIPTS = {"j": "ⱼ", "m": "ₘ"}


@dataclass(frozen=True, eq=False)
class Sums:
    name: str
    squares: Vector
    terms: Vector
    norm_squared: float | None


def sum_columns(coefficients: Vector, terms: Vector) -> dict[str, Vector]:
    squares = coefficients**2
    columns = {"coefficient": coefficients, "l2_term": squares, "norm_term": terms}
    return columns | {"l2_sum": np.cumsum(squares), "norm_sum": np.cumsum(terms)}


def sum_plots(series: Sequence[Sums], truncation: int, index: str, table: str) -> Iterator[Plot]:
    """`index` is "j" or "m". The first of the series is the table's."""
    low = _SUBSCRIPTS[index]
    points: list[Mark] = []
    sums: list[Mark] = []
    for place, partial_sum in enumerate(series):
        j = np.arange(1, len(partial_sum.terms) + 1)
        of = f" of {partial_sum.name}" if len(series) > 1 else ""
        for values, is_norm in ((partial_sum.squares, False), (partial_sum.terms, True)):
            name = f"a{low}²/λ{low}" if is_norm else f"a{low}²"
            color = place if len(series) > 1 else int(is_norm)
            is_shown = (values > 0) & np.isfinite(values)
            rows = None if place else (j - 1)[is_shown]
            symbol: Marker = "circle" if is_norm else "ring"
            points.append(
                Points(j[is_shown], values[is_shown], symbol, 6, rows=rows, label=name + of, color=color)
            )
            partial = np.cumsum(values)
            style: Style = "solid" if is_norm else "dashed"
            heights = np.r_[0, np.where(np.isfinite(partial), partial, np.nan)]
            sums.append(Curve(np.r_[0, j], heights, style, label=f"Σ {name}{of}", color=color))
        if not place and partial_sum.norm_squared and math.isfinite(partial_sum.norm_squared):
            sums.append(Rule(y=partial_sum.norm_squared, style="dotted", label=f"‖{partial_sum.name}‖²"))
    most = max(len(series[0].terms), 1)
    handle = truncation_handle(min(truncation, most), most)
    if any(np.size(mark.x) for mark in points if isinstance(mark, Points)):
        yield Plot(
            "terms", "Terms of both sums", x=index, y="term", marks=[*points, handle], log_y=True, table=table
        )
    yield _partial_sums_plot(sums, handle, series[0].terms, index)


def _partial_sums_plot(sums: list[Mark], handle: Mark, terms: Vector, index: str) -> Plot:
    low = _SUBSCRIPTS[index]
    ends = [float(np.nanmax(mark.y)) for mark in sums if isinstance(mark, Curve)]
    ends += [mark.y for mark in sums if isinstance(mark, Rule) and mark.y]
    is_wide = min(ends) > 0 and max(ends) > 100 * min(ends)
    if is_wide:
        sums = [
            replace(m, y=np.where(np.greater(m.y, 0), m.y, np.nan)) if isinstance(m, Curve) else m
            for m in sums
        ]
    infinite = np.flatnonzero(np.isinf(terms))
    note = f"Σ a{low}²/λ{low} is infinite from {index} = {infinite[0] + 1}." if len(infinite) else ""
    return Plot("sums", "Partial sums", x="terms", y="sum", marks=[*sums, handle], log_y=is_wide, note=note)


def truncation_handle(terms: int, most: int) -> Handle:
    return Handle(x=terms, sets={"truncation": X}, x_range=(1, most), step=1, label="truncation")
