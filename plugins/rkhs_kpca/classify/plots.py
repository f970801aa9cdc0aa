"""The plots of a classification."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rkhs_kpca.classify.classifier import Classifier
from rkhs_kpca.classify.validation import Validation
from rkhs_kpca.labels import class_name
from rkhs_kpca.row_plots import SIDE_ROWS, legend_names, sample_note
from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.plugin import MAX_GROUPS, Curve, Grid, Image, Label, Mark, Plot, Points, Rule, padded
from rkhs_studio.words import shortened


@dataclass(frozen=True, eq=False)
class Classification:
    """`raw` holds the classifier's rows, `rows` their places in the table, and `side` is a grid's size."""

    columns: list[str]
    names: Array
    raw: Matrix
    rows: Indices
    classifier: Classifier
    validation: Validation
    side: int
    new_raw: Matrix | None = None
    new_scores: Matrix | None = None

    @property
    def shown_classes(self) -> Indices:
        return self.classifier.classes[:SIDE_ROWS]

    def marks(self, x: Vector, y: Vector) -> list[Mark]:
        """The rows by class, with a ring around each that cross-validation got wrong."""
        x, y = x[:SIDE_ROWS], y[:SIDE_ROWS]
        groups = legend_names(self.names)[self.shown_classes]
        marks: list[Mark] = [Points(x, y, size=6, groups=groups, rows=self.rows[:SIDE_ROWS])]
        wrong = np.flatnonzero((self.validation.predicted != self.validation.truth)[:SIDE_ROWS])
        if 0 < len(wrong) <= 150:
            marks.append(Points(x[wrong], y[wrong], symbol="ring", size=11, label="missed", color="ink"))
        return marks

    def regions(self, predicted: Indices, grid: Grid) -> Image:
        """In the colors of the points. The rarest of very many classes have none."""
        sizes = np.bincount(self.shown_classes, minlength=len(self.names))
        colored = np.sort(np.argsort(-sizes, kind="stable")[: min(MAX_GROUPS, np.count_nonzero(sizes))])
        colors = np.full(len(self.names), np.nan)
        colors[colored] = np.arange(len(colored))
        return grid.image(colors[predicted], colors="classes")


def classification_plots(shown: Classification, majority: float) -> Iterator[Plot]:
    if len(shown.columns) == 2:
        yield _input_regions(shown)
    yield _score_regions(shown)
    yield _accuracy(shown, majority)
    yield _confusion(shown)


def _new_marks(points: Matrix | None) -> list[Mark]:
    if points is None:
        return []
    x, y = points[:SIDE_ROWS, 0], points[:SIDE_ROWS, 1]
    return [Points(x, y, symbol="cross", size=9, label="new data", color="ink")]


def _input_regions(shown: Classification) -> Plot:
    classifier, (across, up) = shown.classifier, shown.raw.T
    marks: list[Mark] = []
    for share in (0.12, 0):  # A kernel may be undefined just outside the data.
        grid = Grid(padded(across, share), padded(up, share), shown.side)
        with suppress(InputError):
            marks.append(shown.regions(classifier.predict(classifier.scores(grid.points))[0], grid))
            break
    marks += [*shown.marks(across, up), *_new_marks(shown.new_raw)]
    x, y = map(shortened, shown.columns)
    note = sample_note(len(shown.shown_classes), len(shown.raw))
    return Plot("regions", "Decision regions", x=x, y=y, marks=marks, table="validation", note=note)


def _score_regions(shown: Classification) -> Plot:
    classifier = shown.classifier
    has_two = classifier.components.count > 1

    def plane(scores: Matrix) -> Matrix:
        return scores[:, :2] if has_two else np.column_stack([scores[:, 0], np.zeros(len(scores))])

    across, up = plane(classifier.components.scores).T
    grid = Grid(padded(across), padded(up), shown.side)
    used = min(classifier.used_count, 2)
    predicted, _ = classifier.predict(grid.points, used)
    new = _new_marks(None if shown.new_scores is None else plane(shown.new_scores))
    note = f"Voting in these two of the {classifier.used_count} alone." if classifier.used_count > 2 else ""
    note = note or sample_note(len(shown.shown_classes), len(shown.raw))
    marks = [shown.regions(predicted, grid), *shown.marks(across, up), *new]
    title, y = "Regions in the components", "PC2" if has_two else "no second component"
    return Plot("scores", title, x="PC1", y=y, marks=marks, table="validation", note=note)


def _accuracy(shown: Classification, majority: float) -> Plot:
    validation = shown.validation
    counts, ends = validation.counts, [0.8, 1.25 * validation.counts[-1]]
    marks = [
        Curve(counts, 100 * validation.curve, label="kernel PCA, then kNN", color=0),
        Points(counts, 100 * validation.curve, size=6, rows=np.arange(len(counts)), color=0),
        Curve(ends, 100 * validation.baseline_accuracy, "dashed", label="plain kNN", color=1),
        Curve(ends, 100 * majority, "dotted", label="majority class", color="muted"),
        Rule(x=shown.classifier.used_count, style="solid", label="used"),
    ]
    ticks = {float(2**power): str(2**power) for power in range(counts[-1].bit_length())}
    title, x, y = "Accuracy on held-out rows", "components", "accuracy (%)"
    return Plot("accuracy", title, x=x, y=y, marks=marks, log_x=True, x_ticks=ticks, table="accuracy")


def _confusion(shown: Classification) -> Plot:
    size = len(shown.names)
    counts = shown.validation.confusion(size)
    ends = 0, size - 1
    marks: list[Mark]
    if size <= 12:
        marks = [Image(np.where(counts > 0, 1 - np.eye(size), np.nan), ends, ends, "classes")]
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
