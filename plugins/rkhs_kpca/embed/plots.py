"""The plots of an embedding."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rkhs_kpca.embed.drivers import drivers
from rkhs_kpca.embed.null_space import NullSpace, null_space
from rkhs_kpca.pca.components import Components
from rkhs_kpca.pca.fitting import Settings, fit
from rkhs_kpca.pca.space import centered
from rkhs_kpca.pictures import Shape, mosaic
from rkhs_kpca.row_plots import SIDE_ROWS, Coloring, is_a_plane, sample_note, spectrum_plot
from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.data import Features
from rkhs_studio.errors import InputError
from rkhs_studio.kernels import Kernel
from rkhs_studio.numerics import subsample
from rkhs_studio.plugin import Curve, Grid, Handle, Image, Mark, Plot, Points, X, Y, distinct, padded
from rkhs_studio.tolerances import SIX_DIGITS, TINY
from rkhs_studio.words import counted, shortened

#: The Gram matrix is shown, and its null space found, for at most this many rows.
GRAM_ROWS = 200
#: So many columns and components are in the plot of the drivers, and so many pictures along an axis.
_DRIVERS, _DRIVEN, _PICTURES = 12, 8, 12
#: Of a large table, so many of the most novel rows are drawn beside the sample.
_MOST_NOVEL = 500
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Embedding:
    """`pair` holds the places of the two components on show, and `sample` rows in a canonical order."""

    features: Features
    components: Components
    coloring: Coloring
    pair: tuple[int, int]
    sample: Indices
    probe: Vector
    new_raw: Matrix | None
    #: What the predictor says of the new rows.
    projected: dict[str, Array]
    shape: Shape | None

    @cached_property
    def new_scores(self) -> Matrix | None:
        names = [f"PC{j + 1}" for j in range(self.components.count)]
        return np.column_stack([self.projected[name] for name in names]) if self.projected else None

    @cached_property
    def novelty(self) -> Vector:
        return self.components.novelty(self.features.points)

    @cached_property
    def drivers(self) -> Matrix:
        return drivers(self.components, self.features.points[self.sample], self.features.preparation.sources)

    def at(self, raw: Matrix) -> Matrix | None:
        """The scores of points in the data's units, unless the kernel is too costly or undefined there."""
        try:
            return self.components.project_for_picture(self.features.scaled(raw))
        except InputError:
            return None

    @cached_property
    def gram_rows(self) -> Indices:
        return subsample(self.sample, GRAM_ROWS)

    @cached_property
    def gram(self) -> Matrix:
        """K itself, for a few rows: centered if the components are."""
        space = self.components.space
        gram = space.gram(space.moved(self.features.points[self.gram_rows])).dense()
        return centered(gram) if space.center else gram

    @cached_property
    def null_space(self) -> NullSpace | None:
        return null_space(self.gram)


def embedding_plots(shown: Embedding, is_centered: bool, multiple: float) -> Iterator[Plot]:
    yield _scores(shown)
    if shown.shape and shown.components.count > 1:
        yield _pictures(shown, shown.shape)
    if shown.features.preparation.mix is None:  # A Gram matrix has no input space.
        yield from _linear(shown)
        yield _input_line(shown) if len(shown.features.columns) == 1 else _input_plane(shown)
        yield _drivers(shown)
    yield spectrum_plot(shown.components)
    yield _novelty(shown)
    yield _gram(shown, is_centered)
    if shown.null_space:
        yield _alpha(shown, shown.null_space, multiple)


def _axis(components: Components, place: int) -> str:
    return f"PC{place + 1} ({components.values[place] / components.trace:.1%})"


def _plane(shown: Embedding, components: Components, scores: Matrix, raw: Matrix) -> tuple[Vector, Vector]:
    """The chosen pair of scores. A single component is drawn against the column that varies most."""
    if components.count == 1:
        return scores[:, 0], raw[:, _widest_column(shown)]
    first, second = _places(shown, components)
    return scores[:, first], scores[:, second]


def _places(shown: Embedding, components: Components) -> tuple[int, int]:
    return shown.pair if max(shown.pair) < components.count else (0, 1)


def _widest_column(shown: Embedding) -> int:
    return int(np.ptp(shown.features.raw[shown.sample], axis=0).argmax())


def _axes(shown: Embedding, components: Components) -> tuple[str, str]:
    if components.count == 1:
        return _axis(components, 0), shortened(shown.features.columns[_widest_column(shown)])
    first, second = _places(shown, components)
    return _axis(components, first), _axis(components, second)


def _scores(shown: Embedding) -> Plot:
    components = shown.components
    across, up = _plane(shown, components, components.scores, shown.features.raw)
    marks = shown.coloring.points(across, up)
    if shown.new_scores is not None and shown.new_raw is not None:
        new = _plane(shown, components, shown.new_scores, shown.new_raw)
        marks.append(Points(*new, symbol="cross", size=9, label="new data", color="ink"))
    if shown.features.preparation.mix is None and (probe := shown.at(shown.probe[None])) is not None:
        place = _plane(shown, components, probe, shown.probe[None])
        marks.append(Points(*place, symbol="star", size=14, label="probe", color="ink"))
    x, y = _axes(shown, components)
    return Plot(
        "scores", "Kernel PCA", x=x, y=y, marks=marks, equal_aspect=components.count > 1, table="scores"
    )


def _pictures(shown: Embedding, shape: Shape) -> Plot:
    """The plane of the scores is cut into cells, and each shows the row nearest to its middle."""
    scores = shown.components.scores[shown.sample][:, list(shown.pair)] * [1, -1]
    places = (scores - scores.min(axis=0)) / np.maximum(np.ptp(scores, axis=0), TINY) * (_PICTURES - 1)
    nearest = places.round().astype(int)
    cells = np.full((_PICTURES, _PICTURES, len(shown.features.columns)), np.nan)
    for row in np.argsort(-np.square(places - nearest).sum(axis=1), kind="stable"):
        cells[nearest[row, 1], nearest[row, 0]] = shown.features.raw[shown.sample[row]]
    x, y = _axes(shown, shown.components)
    return mosaic("pictures", "Rows at their scores", cells, shape, x=x, y=y)


def _drivers(shown: Embedding) -> Plot:
    shares, names = np.nan_to_num(shown.drivers[:, :_DRIVEN]), shown.features.preparation.columns
    order = np.argsort(-shares @ shown.components.values[: shares.shape[1]], kind="stable")[:_DRIVERS]
    ends = (1, shares.shape[1]), (0, len(order) - 1)
    image = Image(100 * shares[order], *ends, "sequential", (0, 100 * shares.max() or 1), label="share (%)")
    return Plot(
        "drivers",
        "What drives each component",
        x="component",
        y="column",
        marks=[image],
        flip_y=True,
        x_ticks={j + 1: str(j + 1) for j in range(shares.shape[1])},
        y_ticks={k: shortened(names[j], 14) for k, j in enumerate(order)},
        note=f"The strongest {len(order)} of {len(names):,} columns." if len(order) < len(names) else "",
    )


def _novelty(shown: Embedding) -> Plot:
    components, place = shown.components, shown.pair[0]
    most = min(len(shown.novelty), _MOST_NOVEL)
    rows = np.union1d(shown.sample, np.argpartition(-shown.novelty, most - 1)[:most])
    marks = shown.coloring.points(components.scores[rows, place], shown.novelty[rows], rows, size=6)
    if "novelty" in shown.projected:
        new = shown.projected[f"PC{place + 1}"], shown.projected["novelty"]
        marks.append(Points(*new, symbol="cross", size=9, label="new data", color="ink"))
    note = f"Squared distance from the {counted(components.count, 'component')}."
    if len(rows) < len(shown.novelty):
        note += f" A sample, and the {most} farthest rows."
    return Plot(
        "novelty", "Novelty", x=_axis(components, place), y="novelty", marks=marks, table="scores", note=note
    )


def _linear(shown: Embedding) -> Iterator[Plot]:
    points, rows = shown.features.points, shown.sample
    rows = rows[: max(300, 10**6 // points.shape[1])]
    try:
        linear = fit(Kernel("linear()"), points[rows], Settings(max(*shown.pair, 1) + 1, SIX_DIGITS))
    except InputError:  # The sampled rows are all the same.
        return
    # An axis points the way of its kernel twin, so that the two pictures can be compared.
    scores, twins = linear.scores.copy(), min(linear.count, shown.components.count)
    agreement = np.einsum("ij,ij->j", scores[:, :twins], shown.components.scores[rows, :twins])
    scores[:, :twins] *= np.where(agreement < 0, -1, 1)
    marks = shown.coloring.points(*_plane(shown, linear, scores, shown.features.raw[rows]), rows)
    x, y = _axes(shown, linear)
    note = sample_note(len(rows), len(points))
    yield Plot(
        "linear",
        "Linear PCA",
        x=x,
        y=y,
        marks=marks,
        equal_aspect=linear.count > 1,
        table="scores",
        note=note,
    )


def _slice(shown: Embedding, columns: list[int], places: Matrix) -> Matrix | None:
    """The scores of points that differ from the probe in these columns alone."""
    parts, step = [], max(1, _CELLS_AT_ONCE // len(shown.probe))
    for start in range(0, len(places), step):
        block = places[start : start + step]
        raw = np.tile(shown.probe, (len(block), 1))
        raw[:, columns] = block
        if (scores := shown.at(raw)) is None:
            return None
        parts.append(scores)
    return np.vstack(parts)


def _input_plane(shown: Embedding) -> Plot:
    features, rows, place = shown.features, shown.sample, shown.pair[0]
    raw = features.raw[rows]
    columns = np.lexsort((features.preparation.is_indicator, np.ptp(raw, axis=0) == 0))[:2].tolist()
    across, up = raw[:, columns].T
    side = 56 if len(shown.components.anchors) * raw.shape[1] <= 5000 else 36
    marks: list[Mark] = []
    for share in (0.12, 0):  # A kernel may be undefined just outside the data.
        grid = Grid(padded(across, share), padded(up, share), side)
        if (scores := _slice(shown, columns, grid.points)) is not None:
            marks += _contours(scores[:, place], grid)
            break
    marks += shown.coloring.points(across, up, rows, size=6)
    if shown.new_raw is not None:
        new = shown.new_raw[:SIDE_ROWS, columns].T
        marks.append(Points(new[0], new[1], symbol="cross", size=9, color="ink"))
    moving = dict(zip(columns, (X, Y), strict=True))
    sets = {"probe": ",".join(moving.get(j, repr(float(value))) for j, value in enumerate(shown.probe))}
    marks.append(Handle(float(shown.probe[columns[0]]), float(shown.probe[columns[1]]), sets, label="probe"))
    held = "Other columns as at the probe." if len(features.columns) > 2 else ""
    return Plot(
        "input",
        f"Contours of PC{place + 1}",
        x=shortened(features.columns[columns[0]]),
        y=shortened(features.columns[columns[1]]),
        marks=marks,
        equal_aspect=is_a_plane(raw[:, columns]),
        x_range=grid.x,
        y_range=grid.y,
        table="scores",
        note=held or sample_note(len(rows), len(features.rows)),
    )


def _contours(values: Vector, grid: Grid) -> list[Mark]:
    """Solid where the component is positive, and dashed where it is negative."""
    heights = (abs(values).max() * np.arange(1, 6) / 5.5).tolist()
    return [
        grid.contours(values, levels=heights),
        grid.contours(values, levels=[-height for height in heights], style="dashed"),
        grid.contours(values, levels=[0.0], color="ink"),
    ]


def _input_line(shown: Embedding) -> Plot:
    rows, (first, second) = shown.sample, shown.pair
    inputs = shown.features.raw[rows, 0]
    line = np.linspace(inputs.min(), inputs.max(), 400)
    marks = shown.coloring.points(inputs, shown.components.scores[rows, first], rows, size=6)
    if (scores := _slice(shown, [0], line[:, None])) is not None:
        marks.insert(0, Curve(line, scores[:, first], width=1.5, label=f"PC{first + 1}", color="ink"))
        if second != first:
            other = Curve(line, scores[:, second], "dashed", 1.5, label=f"PC{second + 1}", color="muted")
            marks.insert(1, other)
    marks.append(Handle(x=float(shown.probe[0]), sets={"probe": f"{X},"}, label="probe"))
    x = shortened(shown.features.columns[0])
    return Plot("input", "Components as functions", x=x, y="score", marks=marks, table="scores")


def _gram(shown: Embedding, is_centered: bool) -> Plot:
    rows, space, colors = shown.gram_rows, shown.components.space, shown.coloring.values
    first = shown.components.scores[rows, 0]
    order = np.argsort(first) if colors is None else np.lexsort((first, distinct(colors[rows])[1]))
    is_centered = is_centered and space.center
    matrix = shown.gram if is_centered else space.kernel(shown.features.points[rows])
    ends = 1, len(rows)
    image = Image(matrix[np.ix_(order, order)], ends, ends, "gray")  # Colors stand for the rows' classes.
    axis = "rows by PC1" if colors is None else f"rows by {shortened(shown.coloring.name, 16)}"
    title = "Centered Gram matrix" if is_centered else "Gram matrix"
    note = sample_note(len(rows), len(shown.features.rows))
    return Plot("gram", title, x=axis, y=axis, marks=[image], flip_y=True, note=note)


def _alpha(shown: Embedding, null: NullSpace, multiple: float) -> Plot:
    order = np.argsort(null.alpha)
    places = np.arange(1, len(order) + 1)
    marks: list[Mark] = [Curve(places, null.alpha[order], label="α", color="ink")]
    note = "K is nonsingular, so α is unique."
    if null.dimension:
        moved = null.alpha + multiple * null.vector
        marks.insert(0, Points(places, moved[order], size=5, label=f"α + {multiple:g}·z", color="muted"))
        note = f"Kz = 0: the scores move by {abs(null.gram @ (moved - null.alpha)).max():.0e}."
    x = "rows by α" if len(order) == len(shown.features.rows) else f"{len(order)} sampled rows by α"
    return Plot("alpha", "α and ker K", x=x, y="coefficient in PC1", marks=marks, note=note)
