"""Checks of what is claimed about a kernel's Gram matrices."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from flint import arb, arb_mat, ctx

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.formula.balls import to_value
from rkhs_studio.formula.domains import Domain
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.referee.evaluation import (
    PRECISIONS,
    Point,
    float_gram,
    is_costly,
    misplaced,
    precisions_for,
    probes,
    quadratic_form,
    settled_sign,
    shown,
    value_at,
)
from rkhs_studio.kernels.referee.gate import Check

_PROBES, _PROBES_IF_COSTLY = 12, 4
#: On a Gram matrix with a unit diagonal, floats that miss by more than this are looked at again in balls.
_SUSPECT = 1e-9
_MAX_SUSPECTS = 3
#: A determinant that is 0 to this share of the highest precision, beside its diagonal, counts as 0.
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class NegativeForm(Check):
    """The certificate of "not PSD": distinct points of the domain, and coefficients with cᵀKc < 0."""

    kernel: Node
    domain: Domain
    points: Sequence[Point]
    coefficients: Sequence[int]

    def objection(self) -> str | None:
        if settled_sign(lambda: quadratic_form(self.kernel, self.points, self.coefficients)) != -1:
            return "the counterexample's quadratic form is not negative"
        return misplaced(self.points, self.domain)


@dataclass(frozen=True)
class UnequalValues(Check):
    """The certificate of "not symmetric": k(x, y) ≠ k(y, x)."""

    kernel: Node
    domain: Domain
    x: Point
    y: Point

    def objection(self) -> str | None:
        kernel, x, y = self.kernel, self.x, self.y
        if not settled_sign(lambda: value_at(kernel, x, y) - value_at(kernel, y, x)):
            return "k(x, y) and k(y, x) do not differ"
        return misplaced([x, y], self.domain)


@dataclass(frozen=True)
class SingularGram(Check):
    """The certificate of "not strictly PSD": distinct points of the domain whose Gram matrix is singular.

    Balls cannot show that a number is 0. That is the rule's to show, and this fails if they show otherwise.
    """

    kernel: Node
    domain: Domain
    points: Sequence[Point]

    def objection(self) -> str | None:
        if not self.points:
            return "no points were given"
        precisions = precisions_for(self.kernel)[: 1 if is_costly(self.kernel) else -1]
        if settled_sign(lambda: _gram(self.kernel, self.points).det(), precisions):
            return "the Gram matrix that is said to be singular is not"
        return misplaced(self.points, self.domain)


@dataclass(frozen=True)
class Semidefinite(Check):
    """Holds a proof of PSD against a small Gram matrix. With `is_strict`, no section may be 0, and no two
    proportional. Floats suggest an objection, and balls confirm it."""

    kernel: Node
    domain: Domain
    is_strict: bool = False

    def objection(self) -> str | None:
        points = probes(self.domain, _PROBES_IF_COSTLY if is_costly(self.kernel) else _PROBES)
        try:
            gram = float_gram(self.kernel, points)
        except InputError:  # As for a sum that has too many terms there.
            return None
        with np.errstate(all="ignore"):
            lengths = np.sqrt(np.where(gram.diagonal() == 0, 1, abs(gram.diagonal())))
            scaled = gram / lengths / lengths[:, None]
        return (
            self._asymmetry(points, scaled)
            or self._negative_direction(points, scaled, lengths)
            or (self._dependence(points, gram, scaled) if self.is_strict else None)
        )

    def _asymmetry(self, points: list[Point], scaled: Matrix) -> str | None:
        with np.errstate(invalid="ignore"):
            suspects = np.argwhere(np.triu(abs(scaled - scaled.T) > _SUSPECT))
        for i, j in suspects[:_MAX_SUSPECTS]:
            if UnequalValues(self.kernel, self.domain, points[i], points[j]).objection() is None:
                return f"the kernel is not symmetric at {shown(points[i])} and {shown(points[j])}"
        return None

    def _negative_direction(self, points: list[Point], scaled: Matrix, lengths: Vector) -> str | None:
        kept = np.flatnonzero(np.isfinite(scaled.diagonal()))
        kept = kept[np.isfinite(scaled[np.ix_(kept, kept)]).all(axis=1)]
        if not len(kept):
            return None
        eigenvalues, vectors = np.linalg.eigh(scaled[np.ix_(kept, kept)])
        if eigenvalues[0] > -_SUSPECT:
            return None
        chosen, direction = [points[i] for i in kept], [to_value(c) for c in vectors[:, 0] / lengths[kept]]
        sign = settled_sign(
            lambda: quadratic_form(self.kernel, chosen, direction), precisions_for(self.kernel)[:3]
        )
        return f"a Gram matrix on {len(chosen)} points has a negative eigenvalue" if sign == -1 else None

    def _dependence(self, points: list[Point], gram: Matrix, scaled: Matrix) -> str | None:
        sizes, indices = abs(gram.diagonal()), range(len(points))
        zeros = [[points[i]] for i in indices if sizes[i] <= _SUSPECT * np.nanmax(sizes, initial=0)]
        pairs = [
            [points[i], points[j]] for i, j in combinations(indices, 2) if abs(scaled[i, j]) > 1 - _SUSPECT
        ]
        for some in zeros[:_MAX_SUSPECTS] + pairs[:_MAX_SUSPECTS]:
            if _looks_singular(self.kernel, some):
                return f"the Gram matrix of {' and '.join(map(shown, some))} is singular"
        return None


def _gram(kernel: Node, points: Sequence[Point]) -> arb_mat:
    return arb_mat([[arb(value_at(kernel, x, y)) for y in points] for x in points])


def _looks_singular(kernel: Node, points: Sequence[Point]) -> bool:
    """Whether the determinant is 0, or cannot be told from it in a precision that its entries do reach."""
    if (sign := settled_sign(lambda: _gram(kernel, points).det(), precisions_for(kernel))) is not None:
        return sign == 0
    if is_costly(kernel):
        return False
    with ctx.workprec(PRECISIONS[-1]):
        gram = _gram(kernel, points)
        size = gram[0, 0] * gram[1, 1] if len(points) == 2 else 1
        return bool(abs(gram.det()) < size * arb(2) ** -int(_NEARLY_ALL * PRECISIONS[-1]))
