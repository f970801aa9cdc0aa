"""A kernel on a domain: its values, its witness and its spectral density."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rkhs_psd.density import spectral_density
from rkhs_psd.formulas import drawable_values
from rkhs_psd.matrix_plots import matrix_plot
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula import Box, Domain, FiniteSet, Round, Simplex, float_gram, has_bound, value_of
from rkhs_studio.kernels import Asymmetry, Decision, Kernel, Solution, Witness
from rkhs_studio.plugin import Band, Color, Curve, Image, Label, Mark, Plot, Points, Rule, Style, padded
from rkhs_studio.tolerances import DISTINCT
from rkhs_studio.words import typeset_text

_MAX_LISTED = 60
#: For each kind of path, the name of y's axis and where the path runs.
_SECOND_AXES = {
    "x": ("y", ""),
    "x₁": ("y₁", "along the first axis"),
    "first coordinate": ("first coordinate of y", "from a corner to the middle of the far side"),
    "angle": ("angle of y", "on a great circle"),
}
#: The other colors stand for signs and verdicts.
_SECTION_COLORS: tuple[Color, ...] = (3, "ink", 6)


@dataclass(frozen=True)
class Path:
    """Points along a line through the domain, with a number for each to plot them by."""

    places: Vector
    points: Matrix
    name: str
    is_discrete: bool = False


def path_through(domain: Domain, count: int) -> Path:
    """Along the first axis, around a great circle of the sphere, or through the points of a finite set."""
    if isinstance(domain, FiniteSet):
        points = np.unique(domain.points, axis=0)[: min(count, _MAX_LISTED)]
        if domain.dimension == 1:
            return Path(points[:, 0], points, "x", True)
        return Path(np.arange(1.0, len(points) + 1), points, "point", True)
    shares = (np.arange(count) + 0.5) / count
    if isinstance(domain, Round) and domain.is_sphere:
        angles, rest = 2 * math.pi * shares, np.zeros((count, domain.size - 2))
        return Path(angles, np.column_stack([np.cos(angles), np.sin(angles), rest]), "angle")
    if isinstance(domain, Simplex):
        others = np.repeat((1 - shares[:, None]) / (domain.size - 1), domain.size - 1, axis=1)
        return Path(shares, np.column_stack([shares, others]), "first coordinate")
    window = np.array(domain.window())
    is_whole = [axis.is_whole for axis in domain.axes] if isinstance(domain, Box) else [False]
    low, high = window[0]
    offsets = np.arange(min(high - low + 1, count, _MAX_LISTED)) if is_whole[0] else (high - low) * shares
    places = low + offsets
    points = np.tile(np.where(is_whole, window.mean(axis=1).round(), window.mean(axis=1)), (len(places), 1))
    points[:, 0] = places
    return Path(places, points, "x" if domain.dimension == 1 else "x₁", bool(is_whole[0]))


def values_between(kernel: Kernel, rows: Matrix, columns: Matrix) -> Matrix:
    """For a picture: NaN where there is no finite value."""
    try:
        return kernel.pairs(rows[:, None], columns[None])
    except InputError:
        return float_gram(kernel.scalar(rows.shape[1]), rows, columns)


def _image_plot(path: Path, values: Matrix) -> Plot:
    other, where = _SECOND_AXES[path.name]
    # A pole in a corner must not wash out the rest.
    sizes = abs(values[np.isfinite(values)])
    top = min(float(sizes.max()), 4 * float(np.quantile(sizes, 0.9)) or math.inf) if sizes.any() else 1.0
    ends = path.places[0], path.places[-1]
    image = Image(values.T, ends, ends, "diverging", (-top, top), label="k")
    cut = f"|k| reaches {sizes.max():.3g}, beyond the colors" if (sizes > top).any() else ""
    note = "; ".join(filter(None, (where, cut)))
    return Plot("kernel", "The kernel k(x, y)", x=path.name, y=other, marks=[image], note=note)


@cached(8)
def _sampled(kernel: Kernel, domain: Domain) -> tuple[Path, Matrix]:
    side = math.isqrt(drawable_values(kernel, domain.dimension, seconds=1))
    path = path_through(domain, min(max(side, 7), 33) if has_bound(kernel.scalar(domain.dimension)) else 97)
    return path, values_between(kernel, path.points, path.points)


def kernel_plots(kernel: Kernel, domain: Domain, decision: Decision) -> Iterator[Plot]:
    path, values = _sampled(kernel, domain)
    if path.is_discrete:
        names = [f"{place:g}" for place in path.places]
        yield matrix_plot("kernel", "The kernel on the first points", values, names)
    else:
        yield _image_plot(path, values)
    if decision.witness:
        yield _witness_plot(domain, decision.witness)
    yield _sections_plot(path, values)
    if domain.has_interior and (plot := _density_plot(kernel, domain)):
        yield plot


def solution_plots(solution: Solution) -> Iterator[Plot]:
    """For a general question, those of one instance, which each of them names."""
    for plot in kernel_plots(solution.kernel, solution.domain, solution.decision):
        yield replace(plot, note="; ".join(filter(None, (solution.instance, plot.note))))


def _sections_plot(path: Path, values: Matrix) -> Plot:
    marks: list[Mark] = []
    columns = dict.fromkeys(len(path.places) * k // 6 for k in (1, 3, 5))
    for color, column in zip(_SECTION_COLORS, columns, strict=False):
        label = f"y = {path.places[column]:.3g}".replace("-", "−")
        style: Style = "dotted" if path.is_discrete else "solid"
        marks.append(Curve(path.places, values[:, column], style, label=label, color=color))
        marks += [Points(path.places, values[:, column], size=5, color=color)] if path.is_discrete else []
    return Plot("sections", "Sections k(·, y)", x=path.name, y="k(x, y)", marks=marks)


def _witness_plot(domain: Domain, witness: Witness | Asymmetry) -> Plot:
    points = np.array([[value_of(node) for node in point] for point in witness.points])
    weights, texts, title = np.array([1.0, -1.0]), ["x", "y"], "Where k(x, y) ≠ k(y, x)"
    if isinstance(witness, Witness):
        weights = np.array([float(c) for c in witness.coefficients])
        title = typeset_text(f"Witness: cᵀKc = {witness.value}")
        texts = [f"{c:+.6g}".replace("-", "−") for c in weights]
    is_line = domain.dimension == 1
    axes = np.sort(np.argsort(-np.ptp(points, axis=0), kind="stable")[:2])
    across, upward = points[:, axes[0]], weights if is_line else points[:, axes[1]]
    marks = _signed_points(across, upward, weights, is_line, len(points) > 24 and not is_line)
    if len(points) <= 24:
        marks += [
            Label(x, y, text, "right" if is_line else "above", color="ink")
            for x, y, text in zip(across, upward, texts, strict=True)
        ]
    names = ("x", "coefficient c") if is_line else (f"x{axes[0] + 1}", f"x{axes[1] + 1}")
    note = f"two of {domain.dimension} coordinates" if domain.dimension > 2 else ""
    return Plot(
        "witness",
        title,
        x=names[0],
        y=names[1],
        marks=marks,
        x_range=padded(across, 0.22),
        y_range=padded(np.append(upward, 0) if is_line else upward, 0.22),
        table="witness",
        equal_aspect=not is_line,
        note=note,
    )


def _signed_points(
    across: Vector, upward: Vector, weights: Vector, is_line: bool, has_legend: bool
) -> list[Mark]:
    """On a line, each stands on a stem as high as its weight."""
    marks: list[Mark] = [Rule(y=0, style="solid", color="muted")] if is_line else []
    for kept, color, label in ((weights > 0, 0, "c > 0"), (weights < 0, 1, "c < 0")):
        if not kept.any():
            continue
        if is_line:
            stems = np.column_stack([np.zeros(kept.sum()), weights[kept], np.full(kept.sum(), np.nan)])
            marks.append(Curve(np.repeat(across[kept], 3), stems.ravel(), color=color))
        size, rows = 11 if len(weights) < 40 else 6, np.flatnonzero(kept)
        label = label if has_legend else ""
        marks.append(Points(across[kept], upward[kept], size=size, rows=rows, label=label, color=color))
    return marks


def _density_plot(kernel: Kernel, domain: Domain) -> Plot | None:
    if (density := spectral_density(kernel, domain.dimension)) is None:
        return None
    frequencies, values = density.frequencies, density.values
    marks: list[Mark] = [Rule(y=0, style="solid", color="muted"), Curve(frequencies, values, color=0)]
    marks.append(Band(frequencies, 0, np.maximum(values, 0), opacity=0.15, color=0))
    if (is_negative := values < -DISTINCT * values.max()).any():
        negative = np.where(is_negative, values, np.nan)
        marks.append(Curve(frequencies, negative, width=3, label="S < 0", color=1))
    is_whole_space = all(math.isinf(span.low) and math.isinf(span.high) for span in domain.spans())
    notes = ["smoothed"] if density.is_smoothed else []
    notes += ["along the first axis"] if density.is_marginal else []
    notes += ["of the formula on all of space"] if not is_whole_space else []
    x = "frequency ω" if domain.dimension == 1 or density.is_marginal else "frequency ‖ω‖"
    return Plot("density", "Spectral density", x=x, y="S(ω)", marks=marks, note=", ".join(notes))
