"""The functions that a fit may use: the sections of a kernel at the inputs, and perhaps a constant."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.data import Features
from rkhs_studio.errors import InputError
from rkhs_studio.kernels import Gram, Kernel
from rkhs_studio.numerics import in_parallel, strips
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import ROOT_TINY

_STRIP_ENTRIES = 100_000

#: From points in the data's own units, one to a row, to a column of values for each function.
Functions = Callable[[Matrix], Matrix]


@dataclass(frozen=True)
class CenteredGram:
    """A Gram matrix with the same fits as the kernel's own, and without the part that an intercept absorbs.

    For coefficients c that add up to 0, the kernel's matrix gives `matrix @ c + means @ c`. `size` bounds
    the norm before centering, which is the scale of the rounding errors.
    """

    matrix: Matrix
    means: Vector
    size: float


@dataclass(frozen=True, eq=False)
class Space:
    """The kernel sees the inputs `raw` as (raw − shift) / spread."""

    kernel: Kernel
    raw: Matrix
    shift: Vector
    spread: Vector
    has_intercept: bool

    @classmethod
    def of(cls, kernel: Kernel, features: Features, has_intercept: bool) -> "Space":
        kernel = kernel.fitted(features.points)
        return cls(kernel, features.raw, features.shift, features.spread, has_intercept)

    def __len__(self) -> int:
        return len(self.raw)

    def among(self, rows: Indices) -> "Space":
        return replace(self, raw=self.raw[rows])

    def scaled(self, raw: Matrix) -> Matrix:
        return (raw - self.shift) / self.spread

    @cached_property
    def points(self) -> Matrix:
        return self.scaled(self.raw)

    @cached_property
    def is_linear(self) -> bool:
        return self.kernel.gram(self.raw[:1]).is_linear

    @cached_property
    def origin(self) -> Vector:
        """With an intercept, a linear kernel fits alike about any origin, and the mean loses no digits."""
        if self.has_intercept and self.is_linear:
            return np.asarray(self.points.mean(axis=0))
        return np.zeros(self.raw.shape[1])

    def gram(self, raw: Matrix | None = None) -> Gram:
        """Between these points and the inputs, up to terms that the intercept absorbs."""
        inputs = self.points - self.origin
        if raw is None:
            return self.kernel.gram(inputs, less_constant=self.has_intercept)
        return self.kernel.gram(self.scaled(raw) - self.origin, inputs, less_constant=self.has_intercept)

    def sections(self, raw: Matrix) -> Matrix:
        """The value of each input's section at these points."""
        return self.kernel.gram(self.scaled(raw), self.points).dense()

    def centered_gram(self, progress: Progress = SILENT) -> CenteredGram:
        matrix = self.gram().dense(progress=progress)
        parts = strips(len(matrix), max(1, _STRIP_ENTRIES // len(matrix)))
        means = np.zeros(len(matrix))

        def survey(rows: slice) -> float:
            if self.has_intercept:
                means[rows] = matrix[rows].mean(axis=1)
            return float(max(matrix[rows].max(), -matrix[rows].min()))

        def center(rows: slice) -> None:
            matrix[rows] -= means[rows, None]
            matrix[rows] -= means - means.mean()

        size = len(matrix) * max(in_parallel(survey, parts)) or 1.0
        if not ROOT_TINY < size < 1e150:
            raise InputError(
                f"The kernel's values on these data are about {size / len(matrix):.0e}, which is too extreme "
                "to compute with. Scale the columns.",
                "kernel",
            )
        if self.has_intercept:
            in_parallel(center, parts)
        return CenteredGram(matrix, means, size)

    def offsets(self, targets: Matrix) -> Vector:
        """The best constant for each column in the least-squares sense, or 0 without an intercept."""
        if not self.has_intercept:
            return np.zeros(targets.shape[1])
        return np.asarray(targets[0] + (targets - targets[0]).mean(axis=0))

    def solution(
        self, coefficients: Matrix, intercepts: Vector, values: Matrix, level: Vector, gap: float, method: str
    ) -> "Solution":
        """`values` is the Gram matrix times the coefficients, and `level` lifts it to the fitted values."""
        norm_squared = max(float(np.vdot(coefficients, values)), 0.0)
        predict = self.expansion(coefficients, intercepts)
        return Solution(coefficients, intercepts, values + level, norm_squared, gap, predict, method)

    def expansion(self, coefficients: Matrix, intercepts: Vector) -> "Expansion":
        used = np.flatnonzero(coefficients.any(axis=1))
        centers, weights = self.points[used] - self.origin, coefficients[used]
        return Expansion(
            self.kernel,
            self.shift,
            self.spread,
            self.origin,
            centers,
            weights,
            intercepts,
            self.has_intercept,
        )


@dataclass(frozen=True, eq=False)
class Expansion:
    """Σ weights[i]·k(u, centers[i]) + intercepts, where u = (x − shift) / spread − origin.

    The weights add up to 0 if `less_constant`, so k is taken less its constant, which would swamp a wide
    kernel.
    """

    kernel: Kernel
    shift: Vector
    spread: Vector
    origin: Vector
    centers: Matrix
    weights: Matrix
    intercepts: Vector
    less_constant: bool = False

    def __call__(self, raw: Matrix) -> Matrix:
        if not len(self.centers):
            return np.tile(self.intercepts, (len(raw), 1))
        points = (raw - self.shift) / self.spread - self.origin
        return (
            self.kernel.gram(points, self.centers, self.less_constant).times(self.weights) + self.intercepts
        )


@dataclass(frozen=True)
class Solution:
    """Functions Σ coefficients[i]·k(·, xᵢ) + intercept, one to a column.

    `rows` are the inputs that the coefficients belong to, if they are not all. `gap` bounds how far the
    objective is above its minimum. `bits` is the precision that it took. Where ridge has them at little cost,
    `leverages` gives the weight of each of some rows' targets in its own fitted value.
    """

    coefficients: Matrix
    intercepts: Vector
    fitted: Matrix
    norm_squared: float
    gap: float
    predict: Functions
    method: str
    rows: Indices | None = None
    bits: int = 53
    warnings: tuple[str, ...] = ()
    leverages: Callable[[Indices], Vector] | None = None
