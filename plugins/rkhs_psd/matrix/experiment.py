"""The verdict on a user's matrix, and its repair."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from rkhs_psd.definiteness import Definiteness, Symmetrized, judged
from rkhs_psd.matrix.reading import square_matrix, starts_with_fractions
from rkhs_psd.matrix.repair import Repair, floored_correlation
from rkhs_psd.matrix_plots import direction_plot, flagged_entries, matrix_plot, rounding_plot, spectrum_plot
from rkhs_psd.matrix_report import matrix_table, matrix_values, matrix_verdict, spectrum_table, witness_table
from rkhs_studio.arrays import Matrix
from rkhs_studio.data import as_lines
from rkhs_studio.errors import InputError, blame
from rkhs_studio.plugin import Data, Plot, ReadsTable, Result, param
from rkhs_studio.progress import Progress

#: On a unit diagonal, a negative eigenvalue this small may be the solver's rounding.
_UNSEEN = 1e-12
_CORRELATIONS = (
    ",gold,oil,euro,yen\ngold,1,0.9,0.6,0.2\noil,0.9,1,-0.1,0.3\neuro,0.6,-0.1,1,0.4\nyen,0.2,0.3,0.4,1\n"
)


def _hilbert(size: int) -> str:
    return "".join(",".join(repr(1 / (i + j + 1)) for j in range(size)) + "\n" for i in range(size))


class MatrixExperiment(ReadsTable):
    """Whether a matrix is positive semidefinite, with its rank, a witness, and the nearest matrix that is."""

    data: Data = param(
        _CORRELATIONS, "A square matrix, with or without names: a file, or its text.", label="Matrix"
    )
    floor: float | None = param(
        None,
        "The least eigenvalue that a repair may have. Left out, it is just enough for a Cholesky factor.",
        ge=0,
        le=1e300,
    )
    rescale: bool = param(
        False,
        "Scale a covariance matrix to unit diagonal before finding the nearest correlation matrix.",
        advanced=True,
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "Positive definite": {"data": "2,-1,0,0\n-1,2,-1,0\n0,-1,2,-1\n0,0,-1,2\n"},
        "Singular, and exactly so": {"data": "1,2,3\n2,4,6\n3,6,9\n"},
        "Hilbert's matrix, lost in rounding": {"data": _hilbert(16)},
        "A huge entry hides the fault": {"data": "1e18,0,0\n0,1,2\n0,2,1\n"},
        "Leading minors ≥ 0 are not enough": {"data": "0,0\n0,-1\n"},
        "A repair with a floor": {"data": "1,0.9,-0.9\n0.9,1,0.9\n-0.9,0.9,1\n", "floor": 0.01},
        "Not symmetric": {"data": "2,9,0\n1,2,0\n0,0,1\n"},
    }

    def compute(self, progress: Progress) -> Result:
        with blame("data"):
            data = as_lines(self.data) if isinstance(self.data, str) else self.data
            header = "no" if self.header == "auto" and starts_with_fractions(data) else self.header
            table = self.model_copy(update={"data": data, "header": header}).table()
            read = square_matrix(table, is_header_guessed=header == "auto")
        is_typed = isinstance(self.data, str) and data != self.data
        square, names = Symmetrized(read.numbers, is_typed), read.names
        if self.rescale and np.diagonal(square.matrix).min() <= 0:
            raise InputError(
                "Only a matrix with a positive diagonal can be scaled to unit diagonal.", "rescale"
            )
        verdict, definiteness = matrix_verdict(judged(square, progress), names)
        is_sound = definiteness.code in ("psd", "positive_definite")

        def plots() -> Iterator[Plot]:
            yield matrix_plot("matrix", "The matrix", square.given, names, flagged_entries(definiteness))
            yield from (spectrum_plot(definiteness), rounding_plot(definiteness))
            yield from direction_plot(definiteness, names)

        negative = np.minimum(definiteness.eigenvalues, 0) * (not is_sound)
        skew = 0.0 if square.has_symmetric_floats else _length((square.given - square.matrix).ravel())
        repair = Repair(square.matrix, definiteness.eigenvalues, self.floor, is_sound)
        tables: dict[str, Any] = {
            "spectrum": spectrum_table(definiteness),
            "witness": witness_table(definiteness, names),
            "repaired": lambda: matrix_table(repair.nearest(), names),
        }
        warnings = [*read.warnings, *_cautions(square, definiteness)]
        if (self.floor or 0) > 1:
            warnings.append("No correlation matrix has all its eigenvalues above 1, so none is given.")
        else:
            tables["correlation"] = lambda: matrix_table(
                floored_correlation(self._scaled(square.matrix), self.floor, progress), names
            )
        values = {
            "rows": square.size,
            "distance_to_psd": float(np.hypot(_length(negative), skew)),
            "repaired_min_eigenvalue": repair.least_eigenvalue,
        }
        return Result(
            verdict,
            values=matrix_values(definiteness) | values,
            tables=tables,
            plots=plots,
            warnings=warnings,
            chosen={"floor": "≈ 0"},
        )

    def _scaled(self, matrix: Matrix) -> Matrix:
        if not self.rescale:
            return matrix
        roots = np.sqrt(np.diagonal(matrix))
        return np.asarray(matrix / roots / roots[:, None])


def _length(values: Matrix) -> float:
    """The Euclidean norm, with no square that could overflow."""
    largest = float(abs(values).max())
    return largest * float(np.linalg.norm(values / largest)) if largest else 0.0


def _cautions(square: Symmetrized, definiteness: Definiteness) -> Iterator[str]:
    if square.unequal_pair and not definiteness.pair:
        yield "The matrix is symmetric only up to rounding. Its symmetric part was used."
    if square.is_single:
        yield "The entries are single-precision numbers, so the rounding band is that much wider."
    if definiteness.code != "not_psd":
        return
    fault, last_digit = -definiteness.eigenvalues[0], 10.0 ** (1 - square.digits)
    if fault <= definiteness.band and np.linalg.eigvalsh(square.scaled())[0] > -_UNSEEN:
        yield "The fault is too small for floats to see. It is there if the entries are exact as they stand."
    elif fault <= definiteness.band:
        yield "The fault is in rows far smaller than the largest. It shows once the diagonal is scaled to 1."
    elif square.digits >= 4 and fault < last_digit * abs(square.matrix).max() * square.size**0.5:
        yield f"If the entries were rounded to their {square.digits} digits, that may be the whole fault."
