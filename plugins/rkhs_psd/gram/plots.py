"""The points behind a Gram matrix, and Cauchy–Schwarz on their pairs."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from rkhs_psd.formulas import drawable_values
from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.data import csv_of
from rkhs_studio.errors import InputError
from rkhs_studio.formula import float_gram
from rkhs_studio.kernels import Kernel
from rkhs_studio.plugin import (
    Band,
    Curve,
    Grid,
    Handle,
    Label,
    Mark,
    Plot,
    Points,
    Range,
    Rule,
    X,
    Y,
    drag_step,
)
from rkhs_studio.tolerances import NOISE
from rkhs_studio.words import counted

MAX_DRAGGED = 40
_GRID, _LEAST_GRID, _MAX_LINKS = 72, 16, 40
#: Dragged points are a plain table of their own, which the settings for a file would not fit.
_AFRESH = dict.fromkeys(("separator", "decimal", "header"), "auto") | {"sheet": "", "skip_rows": ""}


def as_text(points: Matrix, names: list[str]) -> str:
    return csv_of(names, ([repr(value) for value in column] for column in points.T.tolist()))


def _with_each_moved(points: Matrix, names: list[str]) -> Iterator[str]:
    """For each point, the table in which its first coordinates are left to a handle."""
    header, *rows, end = as_text(points, names).rsplit("\n", len(points) + 1)
    for i, row in enumerate(rows):
        moved = ",".join([*[X, Y][: points.shape[1]], *row.split(",")[2:]])
        yield "\n".join([header, *rows[:i], moved, *rows[i + 1 :], end])


def _window(values: Vector) -> Range:
    """Ends on a coarse grid, so that the picture holds still while a point is dragged."""
    reach = float(np.ptp(values)) or max(abs(float(values[0])), 1.0)
    unit = 10 ** np.floor(np.log10(reach * 0.9))
    return float(np.floor(values.min() / unit - 0.6) * unit), float(np.ceil(values.max() / unit + 0.6) * unit)


def _square(points: Matrix) -> tuple[Range, Range]:
    """The windows of the first two coordinates, with the shorter made as long as the other."""
    (left, right), (low, high) = _window(points[:, 0]), _window(points[:, 1])
    wider, taller = (
        max(spare, 0) / 2 for spare in ((high - low) - (right - left), (right - left) - (high - low))
    )
    return (left - wider, right + wider), (low - taller, high + taller)


def points_plot(
    kernel: Kernel, points: Matrix, names: list[str], pairs: tuple[Indices, Indices, Vector]
) -> Plot:
    count, dimension = points.shape
    across, upward = _square(points) if dimension > 1 else (_window(points[:, 0]),) * 2
    marks: list[Mark] = []
    if dimension == 1:
        grid = np.linspace(*across, np.clip(drawable_values(kernel, 1) // 14, 25, 241))
        heights: Vector = np.zeros(count)
        marks += [
            Curve(grid, section, width=1.5, opacity=0.6, color=0)
            for section in float_gram(kernel.scalar(1), grid[:, None], points[:14]).T
        ]
    else:
        heights = points[:, 1]
        if dimension == 2 and count <= MAX_DRAGGED:
            marks += _glow(kernel, points, across, upward)
        marks += _links(points, *pairs)
    if count > MAX_DRAGGED:
        marks.append(Points(points[:, 0], heights, size=5, color="ink"))
    else:
        step = drag_step((across[1] - across[0]) / 2)
        lift = 0.03 * float(np.ptp(upward)) * (dimension > 1)
        for i, (x, y, text) in enumerate(
            zip(points[:, 0], heights, _with_each_moved(points, names), strict=True)
        ):
            marks.append(Handle(x, y, _AFRESH | {"data": text}, step=step, color="ink"))
            marks.append(Label(x, y + lift, str(i + 1), color="ink"))
    hint = "drag them" if count <= MAX_DRAGGED else ""
    plot = partial(Plot, "points", "The points", x=names[0], marks=marks, x_range=across, hint=hint)
    if dimension == 1:
        return plot(y="sections k(x, xᵢ)")
    note = f"the first two of {dimension} coordinates" if dimension > 2 else ""
    return plot(y=names[1], y_range=upward, note=note, equal_aspect=True)


def _glow(kernel: Kernel, points: Matrix, across: Range, upward: Range) -> list[Mark]:
    side = math.isqrt(drawable_values(kernel, 2) // len(points))
    if side < _LEAST_GRID:
        return []
    grid = Grid(across, upward, min(side, _GRID))
    with suppress(InputError):
        total = float_gram(kernel.scalar(2), grid.points, points).sum(axis=1)
        if top := float(np.nan_to_num(abs(total)).max()):
            return [grid.image(total, colors="diverging", levels=(-2 * top, 2 * top), label="Σᵢ k(x, xᵢ)")]
    return []


def _links(points: Matrix, first: Indices, second: Indices, ratios: Vector) -> list[Mark]:
    strengths = np.minimum(abs(ratios), 1)
    links: list[Mark] = []
    for k in np.argsort(-strengths, kind="stable")[:_MAX_LINKS]:
        if (strength := float(strengths[k])) > 0.05:
            x, y = points[[first[k], second[k]], :2].T
            width, opacity = 1 + 2.5 * strength**2, 0.1 + 0.5 * strength
            links.append(Curve(x, y, "solid" if ratios[k] > 0 else "dashed", width, opacity, color="ink"))
    return links


def pairs_plot(distances: Vector, ratios: Vector) -> Plot:
    reach = [0, 1.05 * float(distances.max()) or 1]
    shown = np.nan_to_num(ratios, posinf=2, neginf=-2)
    fails = abs(ratios) > 1 + NOISE
    marks: list[Mark] = [Band(reach, -1, 1, opacity=0.1, color=2), Rule(y=1, color=2), Rule(y=-1, color=2)]
    count = int(fails.sum())
    for kept, name, color in ((~fails, "holds", 2), (fails, "fails", 1)):
        if len(rows := np.flatnonzero(kept)):
            label = name if count else ""
            marks.append(Points(distances[rows], shown[rows], rows=rows, label=label, color=color))
    note = f"fails for {counted(count, 'pair')}" if count else "every pair lies within ±1"
    x, y = "distance ‖xᵢ − xⱼ‖", "Kᵢⱼ / √(Kᵢᵢ Kⱼⱼ)"
    return Plot("pairs", "Cauchy–Schwarz on each pair", x=x, y=y, marks=marks, table="pairs", note=note)
