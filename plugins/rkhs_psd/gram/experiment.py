"""The Gram matrix of points that can be dragged."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np

from rkhs_psd.definiteness import LARGEST_ENTRY, MAX_ROWS, Definiteness, Symmetrized, in_floats
from rkhs_psd.given import GivenNumbers, cells_of
from rkhs_psd.gram.plots import as_text, pairs_plot, points_plot
from rkhs_psd.gram.pointwise import gram_definiteness, pair_ratios
from rkhs_psd.matrix_plots import direction_plot, flagged_entries, matrix_plot, rounding_plot, spectrum_plot
from rkhs_psd.matrix_report import matrix_table, matrix_values, matrix_verdict, spectrum_table, witness_table
from rkhs_psd.preview import PENDING, Previewing
from rkhs_studio.calculus import watched
from rkhs_studio.data import select
from rkhs_studio.errors import InputError, blame
from rkhs_studio.plugin import Columns, Data, DataKernel, Plot, ReadsTable, Result, TableSource, param
from rkhs_studio.progress import Progress

_CLUSTERS = "x1,x2\n-2.1,0.7\n-1.3,1.3\n-1.2,0.3\n1.1,1.2\n2.1,1.0\n1.6,0.2\n0.5,-1.0\n-0.4,-1.3\n"
_MAX_PAINTED = 500


class GramExperiment(ReadsTable):
    """The Gram matrix of points that you drag, with its eigenvalues and the Cauchy–Schwarz check."""

    kernel: DataKernel = param("gaussian(sigma=0.8)", "The kernel.")
    data: Data = param(_CLUSTERS, "The points, one to a row. They are never scaled.", label="Points")
    columns: Columns | None = param(None, "The columns to use; by default the numeric ones.", advanced=True)

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Linear kernel: PSD, but not strictly": {"kernel": "linear()"},
        "Linear kernel on two points: definite": {"kernel": "linear()", "data": "x1,x2\n2,0.5\n-0.5,1.5\n"},
        "Two equal points make K singular": {"data": "x1,x2\n-1,0\n0.5,1\n0.5,1\n1,-1\n"},
        "Every pair passes, three points fail": {"kernel": "exp(-abs(x-y)^a); a=3", "data": "x\n0\n0.5\n1\n"},
        "The sigmoid is no kernel": {"kernel": "sigmoid(gamma=1, c=1)"},
        "Brownian motion on a line": {"kernel": "min(x,y)", "data": "x\n0.5\n1\n2\n3.5\n4\n"},
        "A wide Gaussian is nearly singular": {"kernel": "gaussian(sigma=300)"},
    }

    def compute(self, progress: Progress) -> Result:
        with blame("data"):
            features = select(self.table(), self.columns, False, {}, {})
        table, points = features.table, features.points
        if len(points) > MAX_ROWS:
            raise InputError(f"There are {len(points):,} points, and the limit is {MAX_ROWS:,}.", "data")
        previewing = Previewing(progress)
        with blame("kernel"):
            kernel = self.kernel.fitted(points)
            matrix = kernel.gram(points).dense(progress=progress)
            if max(matrix.max(), -matrix.min()) > LARGEST_ENTRY:
                raise InputError("The kernel's values on these points are too large to work with.")
        names = [str(i + 1) for i in range(len(points))]
        first, second, ratios = pairs = pair_ratios(matrix)
        distances = np.hypot.reduce(points[first] - points[second], axis=1, initial=0)
        coordinates = dict(zip(features.columns, points.T, strict=True))
        is_paintable = points.shape[1] == 2 and len(points) <= _MAX_PAINTED
        offers = {"painted": as_text(points, features.columns)} if is_paintable else {}

        def plots(shown: Definiteness) -> Iterator[Plot]:
            yield points_plot(kernel, points, features.columns, pairs)
            yield matrix_plot("gram", "Gram matrix Kᵢⱼ = k(xᵢ, xⱼ)", matrix, extra=flagged_entries(shown))
            yield from (spectrum_plot(shown), rounding_plot(shown))
            yield from [pairs_plot(distances, ratios)] if len(ratios) else []
            yield from direction_plot(shown, names)

        seen = in_floats(Symmetrized(GivenNumbers(matrix)), progress)
        previewing.make = lambda: Result(
            PENDING, tables={"points": coordinates}, plots=partial(plots, seen), offers=offers
        )
        cells = cells_of([table.column(name) for name in features.columns])
        given = GivenNumbers(points, None if cells is None else cells[features.rows])
        with blame("kernel"), watched(lambda _: previewing.update(0.9, "Looking for a proof")):
            definiteness = gram_definiteness(kernel, given, matrix, seen)
        verdict, definiteness = matrix_verdict(definiteness, names, "point")
        tables: dict[str, TableSource] = {
            "gram": lambda: matrix_table(matrix, names),
            "spectrum": spectrum_table(definiteness),
            "pairs": {
                "i": first + 1,
                "j": second + 1,
                "distance": distances,
                "entry": matrix[first, second],
                "ratio": ratios,
            },
            "points": coordinates,
            "witness": witness_table(definiteness, names),
        }
        return Result(
            verdict,
            values=matrix_values(definiteness)
            | {"rows": len(points)}
            | ({"sigma": kernel.width} if kernel.width else {}),
            tables=tables,
            plots=partial(plots, definiteness),
            warnings=features.warnings,
            chosen={"columns": features.columns},
            offers=offers,
        )
