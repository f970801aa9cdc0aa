"""What a verdict looks like: a target out of reach, approximations that close in, or the features."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    Domain,
    FiniteSet,
    Node,
    Symbol,
    affordable_values,
    call,
    float_gram,
    has_bound,
    minus,
    number,
)
from rkhs_studio.numerics import chebyshev_points
from rkhs_studio.plugin import Curve, Image, Label, Mark, Plot, Points, Style
from rkhs_studio.words import number_text, typeset_text
from rkhs_universality.approximation.study import study_of
from rkhs_universality.check.floor import Floor
from rkhs_universality.drawing import picture, trace
from rkhs_universality.finding import FeatureMatrix, Obstruction, UniversalityFinding
from rkhs_universality.parametrization import (
    Parametrization,
    as_finite_set,
    is_too_narrow,
    kernel_matrix,
    path_through,
    widest_view,
)

#: Each count of centers, with how its curves are drawn.
_COUNTS: dict[int, tuple[Style, float]] = {3: ("dotted", 0.6), 5: ("dashed", 0.75), 9: ("solid", 1)}
_MOST_SHOWN = 200
_MOST_WRITTEN = 5


def check_plots(
    kernel: Node, domain: Domain, finding: UniversalityFinding, floor: Floor | None
) -> Iterator[Plot]:
    points = as_finite_set(domain) if domain.is_compact else None
    if finding.obstruction and floor:
        yield _target_plot(domain, finding.obstruction, floor)
    elif finding.is_sound and points is None and not has_bound(kernel):
        yield from _closing_in(kernel, path_through(domain))
    if finding.features:
        yield _feature_plot(finding.features)
    yield _kernel_plot(kernel, domain, points)


def _target_plot(domain: Domain, obstruction: Obstruction, floor: Floor) -> Plot:
    """The nearest values that a function of the RKHS could have at the points are a floor's height away."""
    points, view = obstruction.points, widest_view(domain)
    values = floor.values
    nearest = values - floor.height * np.sign(obstruction.shares) * np.sign(obstruction.shares @ values)
    title, note = "A target out of reach", f"No error is below {number_text(floor.height)}"
    label = f"f = {typeset_text(floor.text)}" if floor.text and len(floor.text) <= 20 else "target f"
    rows = np.arange(len(points))
    if domain.dimension == 1:
        x, axis = points[:, 0], "x"
        grid = view.shape.points[:, 0] if isinstance(view.shape, FiniteSet) else _grid(view, x)
        is_other = ~np.isin(grid, x)
        places, heights = np.r_[x, grid[is_other]], np.r_[values, floor.target(grid[:, None])[is_other]]
        order = np.argsort(places, kind="stable")
        marks: list[Mark] = [trace(view, places[order], heights[order], label, "ink")]
    elif obstruction.along is not None:
        path, x = path_through(domain), obstruction.along
        grid, axis = _grid(path, x), path.labels[0]
        marks = [Curve(grid, floor.target(path.placed(grid[:, None])), label=label, color="ink")]
    elif view.dimension == domain.dimension == 2:
        dots = [Points(points[:, 0], points[:, 1], "ring", 13, rows=rows, label="tied together", color="ink")]
        plot = picture("target", title, view, floor.target, label, marks=dots, table="witness")
        return replace(plot, note=note)
    else:
        x, axis = rows + 1.0, "row of the witness table"
        marks = [Points(x, values, label=label, color="ink")]
    gaps = np.column_stack([values, nearest, np.full(len(x), np.nan)]).ravel()
    marks.append(Curve(np.repeat(x, 3), gaps, "dotted", label="the floor", color=1))
    marks.append(Points(x, nearest, "diamond", 9, rows=rows, label="nearest possible", color=1))
    return Plot("target", title, x=axis, y="value", marks=marks, note=note, table="witness")


def _grid(path: Parametrization, places: Vector) -> Vector:
    return np.union1d(chebyshev_points(min(401 + 6 * len(places), 3000), *path.window[0]), places)


def _closing_in(kernel: Node, path: Parametrization) -> Iterator[Plot]:
    """Best approximations to a corner on ever more centers. They illustrate a verdict, and prove nothing."""
    low, high = path.window[0]
    if is_too_narrow(low, high):
        return
    middle, half = number(low / 2 + high / 2), number(high / 2 - low / 2)
    target = call("abs", call("div", minus(Symbol("x1"), middle), half))
    marks: list[Mark] = []
    misses: list[Mark] = []
    errors = []
    try:
        for count, (style, opacity) in _COUNTS.items():
            study = study_of(path.pulled_back(kernel), target, path, count, None)
            problem, fit = study.prepared()[1], study.fit(None, is_rough=True)
            x, near = problem.mesh.points[:, 0], problem.sampled @ fit.combination
            marks = marks or [Curve(x, problem.values, label="a target", color="ink")]
            marks.append(Curve(x, near, style, opacity=opacity, label=f"{count} centers", color=0))
            misses.append(
                Curve(x, problem.values - near, style, opacity=opacity, label=f"{count} centers", color=0)
            )
            errors.append(fit.error)
    except InputError:
        return
    note = "Largest errors: " + ", ".join(number_text(error, 2) for error in errors)
    yield Plot("approximation", "Closing in on a target", x=path.labels[0], y="value", marks=marks, note=note)
    yield Plot("error", "The errors", x=path.labels[0], y="target − best", marks=misses)


def _feature_plot(features: FeatureMatrix) -> Plot:
    rows, columns = features.values.shape
    marks: list[Mark] = [Image(features.values, (1, columns), (1, rows), "diverging", label="value")]
    if columns <= _MOST_WRITTEN and rows <= 2 * _MOST_WRITTEN:
        top = 2 * float(abs(features.values).max()) or 1.0  # Written entries need a pale ground.
        marks = [Image(features.values, (1, columns), (1, rows), "diverging", (-top, top), label="value")]
        marks += [
            Label(j + 1, i + 1, number_text(float(value), 3), "center", color="ink")
            for (i, j), value in np.ndenumerate(features.values)
        ]
    is_named = columns <= 8 and all(len(name) <= 40 // columns for name in features.names)
    names = (
        {float(j): typeset_text(name) for j, name in enumerate(features.names, 1)}
        if is_named
        else _numbered(columns)
    )
    return Plot(
        "features", "The feature matrix", x="feature", y="point", marks=marks, flip_y=True,
        x_ticks=names, y_ticks=_point_ticks(features.points),
        note="" if features.determinant is None else f"Determinant {number_text(features.determinant)}",
    )  # fmt: skip


def _numbered(count: int) -> dict[float, str] | None:
    return {i: str(i) for i in range(1, count + 1)} if count <= 12 else None


def _point_ticks(points: Matrix) -> dict[float, str] | None:
    if points.shape[1] > 1 or len(points) > 12:
        return _numbered(len(points))
    return {i: number_text(value) for i, value in enumerate(points[:, 0], 1)}


def _kernel_plot(kernel: Node, domain: Domain, points: FiniteSet | None) -> Plot:
    """It is drawn for any kernel, so a place without a value is left blank."""
    side = 2 + int((affordable_values(kernel, domain.window()) / 10) ** 0.5)
    if points is None:
        path = path_through(domain)
        ends, labels, ticks = path.window[0], ("x", "y") if not path.chart else path.labels * 2, None
        places = path.placed(np.linspace(*ends, min(side, 21 if has_bound(kernel) else 101))[:, None])
    else:
        places = points.points[: min(side, _MOST_SHOWN)]
        ends, labels, ticks = (1, len(places)), ("point", "point"), _point_ticks(places)
    values = float_gram(kernel, places).T
    if np.isnan(values).all():
        values = kernel_matrix(kernel, places[:1], places[:1])
    image = Image(values, ends, ends, "diverging", label="k(x, y)")
    title = "The kernel" if points is None else "The Gram matrix"
    x, y, is_gram = labels[0], labels[1], points is not None
    return Plot("kernel", title, x=x, y=y, marks=[image], x_ticks=ticks, y_ticks=ticks, flip_y=is_gram)
