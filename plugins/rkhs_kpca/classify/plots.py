"""The plots of a classification."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rkhs_kpca.classify.classifier import Classifier
from rkhs_kpca.classify.validation import Validation
from rkhs_kpca.labels import class_name
from rkhs_kpca.pictures import Shape, mosaic
from rkhs_kpca.row_plots import SIDE_ROWS, is_a_plane, legend_names, sample_note
from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.data import Features
from rkhs_studio.errors import InputError
from rkhs_studio.plugin import MAX_GROUPS, Curve, Grid, Image, Label, Mark, Plot, Points, Rule, padded
from rkhs_studio.words import shortened

_PICTURES = 10


@dataclass(frozen=True, eq=False)
class Classification:
    """`features` are the classifier's rows, `rows` their places in the table, and `side` is a grid's size."""

    features: Features
    names: Array
    rows: Indices
    classifier: Classifier
    validation: Validation
    side: int
    shape: Shape | None = None
    new: Features | None = None

    @property
    def missed(self) -> Indices:
        return np.compress(self.validation.predicted != self.validation.truth, self.validation.rows)

    @property
    def shown_classes(self) -> Indices:
        return self.classifier.classes[:SIDE_ROWS]

    def marks(self, x: Vector, y: Vector) -> list[Mark]:
        """The rows by class, with a ring around each that cross-validation got wrong."""
        x, y = x[:SIDE_ROWS], y[:SIDE_ROWS]
        groups = legend_names(self.names)[self.shown_classes]
        marks: list[Mark] = [Points(x, y, size=6, groups=groups, rows=self.rows[:SIDE_ROWS])]
        wrong = self.missed[self.missed < SIDE_ROWS]
        if 0 < len(wrong) <= 150:
            marks.append(Points(x[wrong], y[wrong], symbol="ring", size=11, label="missed", color="ink"))
        return marks

    @property
    def colors(self) -> Vector:
        """The place in the palette that each class's points have. The rarest of very many have none."""
        sizes = np.bincount(self.shown_classes, minlength=len(self.names))
        colored = np.sort(np.argsort(-sizes, kind="stable")[: min(MAX_GROUPS, np.count_nonzero(sizes))])
        colors = np.full(len(self.names), np.nan)
        colors[colored] = np.arange(len(colored))
        return colors

    def regions(self, predicted: Indices, grid: Grid) -> Image:
        return grid.image(self.colors[predicted], colors="classes")


def classification_plots(shown: Classification, is_held_out: bool = True) -> Iterator[Plot]:
    if len(shown.features.columns) == 2 and shown.features.preparation.mix is None:
        yield _input_regions(shown)
    yield _score_regions(shown)
    yield _accuracy(shown, is_held_out)
    yield _confusion(shown)
    if shown.shape and len(shown.missed):
        yield _missed_pictures(shown, shown.shape)


def _new_marks(points: Matrix | None) -> list[Mark]:
    if points is None:
        return []
    x, y = points[:SIDE_ROWS, 0], points[:SIDE_ROWS, 1]
    return [Points(x, y, symbol="cross", size=9, label="new data", color="ink")]


def _input_regions(shown: Classification) -> Plot:
    classifier, (across, up) = shown.classifier, shown.features.raw.T
    marks: list[Mark] = []
    for share in (0.12, 0):  # A kernel may be undefined just outside the data.
        grid = Grid(padded(across, share), padded(up, share), shown.side)
        with suppress(InputError):
            scores = classifier.components.project_for_picture(shown.features.scaled(grid.points))
            marks.append(shown.regions(classifier.voters().predict(scores), grid))
            break
    marks += [*shown.marks(across, up), *_new_marks(shown.new.raw if shown.new else None)]
    x, y = map(shortened, shown.features.columns)
    note = sample_note(len(shown.shown_classes), len(shown.rows))
    is_true = is_a_plane(shown.features.raw)
    return Plot(
        "regions",
        "Decision regions",
        x=x,
        y=y,
        marks=marks,
        equal_aspect=is_true,
        table="validation",
        note=note,
    )


def _score_regions(shown: Classification) -> Plot:
    classifier = shown.classifier
    has_two = classifier.components.count > 1

    def plane(scores: Matrix) -> Matrix:
        return scores[:, :2] if has_two else np.column_stack([scores[:, 0], np.zeros(len(scores))])

    across, up = plane(classifier.components.scores).T
    grid = Grid(padded(across), padded(up), shown.side)
    used = min(classifier.used_count, 2)
    predicted = classifier.voters(used).predict(grid.points)
    new = _new_marks(plane(classifier.components.project(shown.new.points)) if shown.new else None)
    note = f"Voting in these two of the {classifier.used_count} alone." if classifier.used_count > 2 else ""
    note = note or sample_note(len(shown.shown_classes), len(shown.rows))
    marks = [shown.regions(predicted, grid), *shown.marks(across, up), *new]
    title, y = "Regions in the components", "PC2" if has_two else "no second component"
    return Plot(
        "scores", title, x="PC1", y=y, marks=marks, equal_aspect=has_two, table="validation", note=note
    )


def _accuracy(shown: Classification, is_held_out: bool) -> Plot:
    validation = shown.validation
    counts, ends = validation.counts, [0.8, 1.25 * validation.counts[-1]]
    marks = [
        Curve(counts, 100 * validation.curve, label="kernel PCA, then kNN", color="ink"),
        Points(counts, 100 * validation.curve, size=6, rows=np.arange(len(counts)), color="ink"),
        Curve(ends, 100 * validation.baseline_accuracy, "dashed", label="plain kNN", color="ink"),
        Curve(ends, 100 * validation.majority, "dotted", label="majority class", color="muted"),
        Rule(x=shown.classifier.used_count, style="solid", label="used"),
    ]
    ticks = {float(2**power): str(2**power) for power in range(counts[-1].bit_length())}
    title = "Accuracy on held-out rows" if is_held_out else "Accuracy, at a first look"
    x, y = "components", "accuracy (%)"
    return Plot("accuracy", title, x=x, y=y, marks=marks, log_x=True, x_ticks=ticks, table="accuracy")


def _missed_pictures(shown: Classification, shape: Shape) -> Plot:
    """A line for each class."""
    validation, classes = shown.validation, np.unique(shown.classifier.classes[shown.missed])[:MAX_GROUPS]
    cells = np.full((len(classes), _PICTURES, len(shown.features.columns)), np.nan)
    for line, place in zip(cells, classes, strict=True):
        rows = shown.missed[shown.classifier.classes[shown.missed] == place][:_PICTURES]
        line[: len(rows)] = shown.features.raw[rows]
    down = [shortened(class_name(name), 12) for name in shown.names[classes].tolist()]
    note = f"{len(shown.missed):,} of {len(validation.rows):,} held-out rows were missed."
    return mosaic("pictures", "Missed rows", cells, shape, x="examples", y="actual", down=down, note=note)


def _confusion(shown: Classification) -> Plot:
    size = len(shown.names)
    counts = shown.validation.confusion()
    ends = 0, size - 1
    marks: list[Mark]
    if size <= 12:
        marks = [Image(np.where(counts > 0, shown.colors, np.nan), ends, ends, "classes")]
        written = np.argwhere((counts > 0) | (size <= 5)).tolist()
        marks += [Label(j, i, str(counts[i, j]), "center") for i, j in written]
    else:
        shares = np.where(counts > 0, 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), np.nan)
        marks = [Image(shares, ends, ends, levels=(0, 100), label="% of the class")]
    step = 1 + size // 16

    def ticks(most: int) -> dict[float, str]:
        return {float(i): shortened(class_name(shown.names[i]), most) for i in range(0, size, step)}

    return Plot(
        "confusion",
        "Confusion matrix",
        x="predicted",
        y="actual",
        marks=marks,
        flip_y=True,
        x_ticks=ticks(max(3, 32 * step // size)),
        y_ticks=ticks(12),
    )
