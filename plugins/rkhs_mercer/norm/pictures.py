"""What explains a norm without eigenfunctions: |f̂|² beside the spectral density, or cₙ² beside aₙ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rkhs_mercer.norm.rules.exact import BITS, Question
from rkhs_mercer.norm.rules.frequency_integral import reach_of, sampled_power
from rkhs_mercer.norm.rules.parity import completion_of
from rkhs_mercer.norm.rules.power_series import profile_of, weights_of
from rkhs_mercer.norm.rules.stationary import spectral_density, transform_of
from rkhs_mercer.norm.rules.taylor_sums import Series
from rkhs_studio.arrays import Vector
from rkhs_studio.calculus import (
    SECOND,
    Form,
    FrequencyBand,
    Intractable,
    T,
    attempt,
    in_lowest_terms,
    normal,
    region_of,
    shell_weight,
    to_tree,
)
from rkhs_studio.errors import InputError
from rkhs_studio.formula import as_balls, ball_values, midpoints, raw_values, working_precision
from rkhs_studio.plugin import Band, Color, Curve, Plot, Points
from rkhs_studio.tolerances import NOISE, ROUGH, TINY

_SAMPLES, _TERMS = 1 << 14, 41
_SCAN = 2 ** np.arange(-30, 30, 0.25)


@dataclass(frozen=True, eq=False)
class Picture:
    """A table, and the plots that are drawn from it."""

    name: str
    columns: dict[str, Vector]
    plots: list[Plot]


def picture_of(question: Question) -> Picture | None:
    try:
        return attempt(2 * SECOND, lambda: _of_frequencies(question) or _of_coefficients(question))
    except InputError:
        return None


def _values(bands: list[FrequencyBand], forms: list[Form], frequencies: Vector) -> Vector:
    """Floats lose their digits where waves cancel, and balls do not."""
    values = np.zeros(len(frequencies))
    for band, form in zip(bands, forms, strict=True):
        is_inside, tree = frequencies > band.axis.low, to_tree(form)
        if any(part.variables and part.name in ("sin", "cos") for part in form.walk()):
            with working_precision(192):
                values[is_inside] = midpoints(ball_values(tree, {T: as_balls(frequencies[is_inside])}))
        else:
            values[is_inside] = raw_values(tree, {T: frequencies[is_inside]})
    return np.nan_to_num(values, nan=0, posinf=0)


def _extent(values: Vector, share: float) -> float:
    return float(_SCAN[values >= share * values.max()][-1])


def _of_frequencies(question: Question) -> Picture | None:
    dimension = question.domain.dimension
    if not question.is_everywhere or not (density := spectral_density(question.kernel, dimension)):
        return None
    bands = attempt(SECOND, lambda: transform_of(normal(question.function), dimension))
    if bands is None and dimension == 1 and (reach := reach_of(question.function)) < _SCAN[-1]:
        sampled = sampled_power(question.function, reach, _SAMPLES)

    def power(w: Vector) -> Vector:
        if bands:
            return _values(bands, [band.power(dimension) for band in bands], w)
        return np.interp(w, *sampled, right=0) if dimension == 1 and reach < _SCAN[-1] else 0 * w

    def height(w: Vector) -> Vector:
        return _values(density.bands, [band.real for band in density.bands], w)

    scanned = [values for values in (height(_SCAN), power(_SCAN)) if values.max() > 0]
    if not scanned:
        return None
    is_algebraic = density.is_positive and bool(attempt(SECOND, lambda: density.sobolev_order))
    if is_algebraic:
        bends = [_extent(values, 0.5) for values in scanned]
        w = np.geomspace(min(bends) / 10, 100 * max(bends), 401)
    else:
        ends = [_extent(values, NOISE if density.is_positive else ROUGH) for values in scanned]
        w = np.linspace(0, 1.25 * (ends[0] if density.is_positive else min(max(ends), 10 * ends[0])), 402)[1:]
    s, squares = height(w), power(w)
    with np.errstate(all="ignore"):
        ratio = np.where(s > TINY, squares / s * raw_values(to_tree(shell_weight(dimension)), {T: w}), np.nan)
    columns = {"frequency": w, "spectral_density": s, "power": squares, "norm_density": ratio}
    note = (
        "" if bands else "The transform of f is sampled." if squares.any() else "No transform of f was found."
    )
    plots = _frequency_plots(columns, dimension, is_algebraic, density.is_positive, note)
    return Picture("frequencies", columns, list(plots))


def _frequency_plots(
    columns: dict[str, Vector], dimension: int, log_x: bool, log_y: bool, note: str
) -> Iterator[Plot]:
    w, s, squares, ratio = columns.values()
    is_out_of_band = not log_y and squares[s == 0].any()
    if log_y:  # Far below the other curve, one says nothing more.
        floor = min(s[s > 0].min(initial=1) * ROUGH**2, squares.max() * ROUGH**2 or 1)
        s, squares = (np.where(values > floor, values, np.nan) for values in (s, squares))
    marks = [Curve(w, s, label="spectral density S", color=1)]
    if np.nan_to_num(squares).any():
        marks.append(Curve(w, squares, label="power of f", color="ink"))
    rule = "A member's power falls faster than S." if log_y else "A member has no power where S is 0."
    if log_x:
        rule = "Far out, a member's power falls more steeply than the dashed line."
        edge = np.where(w > w[-1] / 100, s * (w[-1] / 100 / w) ** dimension, np.nan)
        label = "slope of S/|ω|" + ("ᵈ" if dimension > 1 else "")
        marks.insert(1, Curve(w, _through(edge, squares), label=label, color=1, style="dashed"))
    x, title = "frequency |ω|", "The power spectrum of f against the kernel's"
    yield Plot(
        "frequencies", title, x=x, y="density", marks=marks, log_x=log_x, log_y=log_y, note=note or rule
    )
    if np.nan_to_num(squares).any():
        area, y = (ratio * w, "per ln |ω|") if log_x else (ratio, "per |ω|")
        is_known = np.isfinite(area)
        shaded = [Band(w[is_known], 0, area[is_known], color=0), Curve(w, area, color=0)]
        title, note = "Power over S", "‖f‖² is the area under the whole curve."
        if is_out_of_band:
            note = "Where S is 0 and f has power, the ratio is infinite, and so is ‖f‖²."
        yield Plot("ratio", title, x=x, y=f"‖f‖² {y}", marks=shaded, log_x=log_x, note=note)


def _through(guide: Vector, values: Vector) -> Vector:
    """The multiple of a guide that meets the values at the first place where both are positive."""
    both = np.flatnonzero((guide > 0) & (values > 0))
    return guide * values[both[0]] / guide[both[0]] if len(both) else guide


def _of_coefficients(question: Question) -> Picture | None:
    if (profile := profile_of(question)) is None:
        return None
    with working_precision(BITS):
        if not (weights_of(profile) or completion_of(profile)):
            raise Intractable
        series = Series.of(in_lowest_terms(normal(question.function, region_of(question.domain))))
        a, c = (
            np.array([float(v) if v != 0 else 0.0 for v in one.coefficients(_TERMS)])
            for one in (Series.of(profile), series)
        )
    n = np.arange(_TERMS)
    with np.errstate(all="ignore"):
        terms = np.where(c == 0, 0, c * c / a)
        columns = {"n": n, "weight": a, "coefficient": c, "norm_term": terms, "norm_sum": np.cumsum(terms)}
        sides: list[tuple[Vector, str, Color]] = [(a, "aₙ of the kernel", 1), (c * c, "cₙ² of f", "ink")]
        marks = [
            Points(n[shown], values[shown], size=6, rows=n[shown], label=label, color=color)
            for values, label, color in sides
            if (shown := (values > 0) & np.isfinite(values)).any()
        ]
    title, note = "Taylor coefficients against the kernel's weights", "‖f‖² = Σ cₙ²/aₙ."
    plot = Plot("taylor", title, x="degree n", y="size", marks=marks, log_y=True, table="taylor", note=note)
    return Picture("taylor", columns, [plot, *_terms_plot(terms)])


def _terms_plot(terms: Vector) -> Iterator[Plot]:
    """Near the edge of the space the terms fall like a power, which only these axes tell from 1/n."""
    n = np.arange(len(terms))
    shown = (n > 0) & (terms > 0) & np.isfinite(terms)
    if np.count_nonzero(shown) < _TERMS // 4:
        return
    n, terms = n[shown], terms[shown]
    marks = [
        Points(n, terms, size=6, rows=n, label="cₙ²/aₙ", color=0),
        Curve(n, _through(1 / n, terms), label="slope of 1/n", color=1, style="dashed"),
    ]
    title, note = "The terms of ‖f‖²", "A member's terms fall more steeply."
    yield Plot(
        "taylor_terms",
        title,
        x="degree n",
        y="term",
        marks=marks,
        log_x=True,
        log_y=True,
        table="taylor",
        note=note,
    )
