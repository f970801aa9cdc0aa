"""What the solvers return."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rkhs_studio.arrays import Array, Matrix, Vector
from rkhs_studio.formula import Node
from rkhs_studio.tolerances import SIX_DIGITS

EPSILON = float(np.finfo(float).eps)
#: The relative error that refinement aims for.
GOAL = 3e-13
#: If rounding leaves a larger relative error than this, the precision is raised.
ACCEPTED = 1e-11
#: Up to this share, a trace on the nodes may differ from the true one by quadrature and rounding.
_TRACE_TOLERANCE = 1e-10
#: The rounding of the kernel's own values can leave this many times that of the eigenvalue solver.
_NOISE = 100


class Factor(NamedTuple):
    """The weights of a rule in some of the variables, and each eigenfunction's factor at its nodes."""

    weights: Vector
    functions: Matrix


class Cubature(NamedTuple):
    points: Matrix
    weights: Vector
    #: If the rule and the eigenfunctions are products of two. The nodes of the second vary faster.
    factors: tuple[Factor, Factor] | None = None


#: For a function, aⱼ/√λⱼ and its error.
Coordinates = Callable[[Node], tuple[Vector, Vector]]
Functions = Callable[[Matrix], Matrix]
Rules = Callable[[Node], list[Cubature]]
Window = tuple[tuple[float, float], ...]


@dataclass(frozen=True, eq=False)
class Modes:
    """The eigenpairs of a kernel under a measure on finitely many nodes."""

    eigenvalues: Vector
    rounding: Vector
    #: The eigenfunctions at the nodes, one to a column.
    values: Matrix
    weights: Vector
    #: Whether every further eigenvalue is 0.
    is_complete: bool = False
    bits: int = 53
    coordinates: Coordinates | None = None

    def gaps(self, other: "Modes") -> Vector:
        """How far each eigenvalue is from the other's. One that the other lacks is wholly in doubt."""
        padded = np.r_[other.eigenvalues, np.zeros(len(self.eigenvalues))]
        return np.asarray(abs(self.eigenvalues - padded[: len(self.eigenvalues)]))

    def errors(self, gaps: Vector) -> Vector:
        """The estimated errors, given the gaps to a coarser answer."""
        # Two answers can agree by chance on one eigenvalue, but not on its neighbors too. A gap that is
        # only noise says nothing about a larger neighbor.
        telling = np.where(gaps > _NOISE * self.rounding, gaps / self.eigenvalues, 0)
        telling = np.pad(telling, 1, "reflect" if len(gaps) else "constant")
        relative = np.maximum(gaps / self.eigenvalues, np.minimum(telling[:-2], telling[2:]))
        # Unless it has converged, the error may fall as slowly as 1/order, and is then three times the gap.
        is_converged = relative * self.eigenvalues <= GOAL * self.eigenvalues + 5 * self.rounding
        return np.asarray(np.where(is_converged, 1, 4) * relative * self.eigenvalues + self.rounding)

    def spectrum(
        self, errors: Vector, functions: Functions, rules: Rules, trace: float, method: str, window: Window
    ) -> "Spectrum":
        own = self.is_complete, self.bits, self.coordinates, bool(self.weights.all())
        return Spectrum(self.eigenvalues, errors, functions, rules, trace, method, window, *own)

    def is_limited_by_rounding(self, gaps: Vector, count: int, accepted: float = ACCEPTED) -> bool:
        floor = np.maximum(accepted * self.eigenvalues, gaps / 4)
        is_noise = self.eigenvalues <= _NOISE * self.rounding
        return len(self.eigenvalues) < count or bool(((self.rounding > floor) | is_noise).any())


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The leading eigenpairs of a kernel's integral operator, largest first."""

    eigenvalues: Vector
    errors: Vector
    #: The eigenfunctions at points that are given one to a row.
    functions: Functions
    #: For a function f, a coarse and a fine rule that integrate f·φⱼ.
    rules: Rules
    trace: float
    method: str
    #: The range of each coordinate that a plot should show.
    window: Window
    #: Whether every further eigenvalue is 0.
    is_complete: bool = False
    bits: int = 53
    coordinates: Coordinates | None = None
    has_full_support: bool = True
    #: On a sphere or a ball, the degree of each eigenfunction's spherical harmonic.
    degrees: Array | None = None
    #: There, a bound on the eigenvalues of the degrees that were not computed.
    unseen: float = 0.0

    def __len__(self) -> int:
        return len(self.eigenvalues)

    @property
    def relative_errors(self) -> Vector:
        return self.errors / self.eigenvalues

    def resolved(self) -> "Spectrum":
        """Without the eigenvalues from the first on that has not one true digit."""
        is_lost = ~(self.errors < 0.1 * self.eigenvalues)
        if not is_lost.any():
            return self
        count = int(is_lost.argmax())
        return replace(
            self,
            eigenvalues=self.eigenvalues[:count],
            errors=self.errors[:count],
            functions=lambda points: self.functions(points)[:, :count],
            is_complete=False,
            degrees=None if self.degrees is None else self.degrees[:count],
        )

    def held_against_trace(self, on_nodes: float, doubt: float) -> "Spectrum":
        """With errors that cover any trace which the nodes miss: all of it could belong to one eigenvalue."""
        missed = abs(self.trace - on_nodes)
        if not missed > _TRACE_TOLERANCE * self.trace + 2 * doubt:
            return self
        return replace(self, errors=np.maximum(self.errors, missed), is_complete=False)

    def digits(self) -> float:
        """The true digits of all eigenvalues together, by which two answers are compared."""
        return float(-np.log10(self.resolved().relative_errors).sum())


def float_modes(gram: Matrix, weights: Vector, count: int, noise: float = 0.0) -> Modes:
    """The eigenpairs of K·diag(weights). `noise` is the relative error of K beyond its rounding."""
    roots = np.sqrt(weights)
    eigenvalues, vectors = _leading(roots[:, None] * gram * roots, count)
    largest = max(eigenvalues[0], 0.0)
    rounding = (2 * EPSILON + noise) * largest + 24 * EPSILON * abs(eigenvalues)
    kept = np.count_nonzero(eigenvalues > 4 * rounding)
    eigenvalues, vectors = eigenvalues[:kept], vectors[:, :kept]
    # Where a weight is tiny, dividing by it loses more than applying the operator once does.
    extended = gram @ (roots[:, None] * vectors) / eigenvalues
    is_light = (weights * abs(gram.diagonal()))[:, None] * largest <= SIX_DIGITS * eigenvalues**2
    values = np.where(is_light, extended, vectors / np.where(roots > 0, roots, 1)[:, None])
    return Modes(eigenvalues, rounding[:kept], values * first_signs(vectors), weights)


def _leading(matrix: Matrix, count: int) -> tuple[Vector, Matrix]:
    if len(matrix) > 400:
        from scipy.linalg import eigh

        wanted = min(count, len(matrix))
        eigenvalues, vectors = eigh(matrix, subset_by_index=(len(matrix) - wanted, len(matrix) - 1))
        if len(eigenvalues) == wanted:  # Among ties, LAPACK can return fewer.
            return eigenvalues[::-1], vectors[:, ::-1]
    eigenvalues, vectors = np.linalg.eigh(matrix)
    return eigenvalues[::-1][:count], vectors[:, ::-1][:, :count]


def first_signs(vectors: Matrix) -> Vector:
    """The sign of each column's first lobe. That of its largest entry would flip between equal lobes."""
    first = (abs(vectors) > 0.05 * abs(vectors).max(axis=0)).argmax(axis=0)
    return np.where(vectors[first, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)
