"""The plots of a denoising."""

from collections.abc import Iterator

import numpy as np

from rkhs_kpca.pca.components import Components
from rkhs_kpca.row_plots import sample_note, spectrum_plot
from rkhs_studio.arrays import Indices, Matrix
from rkhs_studio.data import Features
from rkhs_studio.plugin import Bars, Curve, Mark, Plot, Points
from rkhs_studio.words import shortened

#: Up to so many rows are joined to their images.
_MOST_LINES = 400


def denoising_plots(
    features: Features, components: Components, denoised: Matrix, linear: Matrix, rows: Indices
) -> Iterator[Plot]:
    """`linear` is what linear PCA makes of the given rows, which are those on show."""
    yield _moves("denoised", "Denoised by kernel PCA", features, denoised[rows], rows)
    count = linear_count(components, features)
    yield _moves("linear", f"Linear PCA, rank {count}", features, linear, rows)
    yield spectrum_plot(components)
    counts, edges = np.histogram(np.hypot.reduce(abs(denoised - features.raw), axis=1), 30)
    bars = Bars((edges[1:] + edges[:-1]) / 2, counts, width=0.9 * (edges[1] - edges[0]))
    yield Plot("moved", "Moves", x="distance moved", y="rows", marks=[bars])


def linear_count(components: Components, features: Features) -> int:
    """With as many components as columns, linear PCA would change nothing."""
    return min(components.count, len(features.columns) - 1)


def _moves(name: str, title: str, features: Features, after: Matrix, rows: Indices) -> Plot:
    before = features.raw[rows]
    if before.shape[1] == 1:
        ends = [before.min(), before.max()]
        marks: list[Mark] = [
            Curve(ends, ends, "dashed", 1, label="unchanged", color="muted"),
            Points(before[:, 0], after[:, 0], size=6, rows=rows, label="rows", color=0),
        ]
        x, y = shortened(features.columns[0]), "denoised"
    else:
        # The two columns that vary most, as the kernel sees them. Standardized ones all vary alike.
        spreads = features.points[rows].std(axis=0)
        pair = np.sort(np.argsort(spreads == 0 if features.is_scaled else -spreads, kind="stable")[:2])
        before, after = before[:, pair], after[:, pair]
        lines = np.stack([before, after, np.full_like(before, np.nan)], axis=1)[:_MOST_LINES].reshape(-1, 2)
        marks = [
            Curve(lines[:, 0], lines[:, 1], width=1, opacity=0.4, color="muted"),
            Points(before[:, 0], before[:, 1], size=4, rows=rows, label="before", color="muted"),
            Points(after[:, 0], after[:, 1], size=6, rows=rows, label="after", color=0),
        ]
        x, y = (shortened(features.columns[j]) for j in pair)
    note = sample_note(len(rows), len(features.rows))
    return Plot(name, title, x=x, y=y, marks=marks, table="denoised", note=note)
