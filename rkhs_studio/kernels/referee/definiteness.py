"""Checks of what is claimed about a kernel's Gram matrices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import Box, Domain, Point
from rkhs_studio.formula.enclosures.balls import Value, to_value
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.floats import float_gram
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.text import point_text
from rkhs_studio.formula.tree import INFINITY, Bound, Node, Number, call, minus, number, rebuild
from rkhs_studio.kernels.referee.evaluation import (
    PRECISIONS,
    constant_sign,
    exact_gram,
    in_floats,
    misplaced,
    precisions_for,
    probes,
    quadratic_form,
    settled_sign,
    value_at,
)
from rkhs_studio.kernels.referee.gate import Check
from rkhs_studio.kernels.referee.limits import seems_undefined
from rkhs_studio.kernels.referee.stationary import form_by_differences

_PROBES, _PROBES_IF_COSTLY = 12, 5
#: On a Gram matrix with a unit diagonal, floats that miss by more than this are looked at again in balls.
_SUSPECT = 1e-9
_MAX_SUSPECTS = 3
_FIRST_TERMS = 200
#: A diagonal entry below this share of the median is taken for noise, and not scaled up to 1.
_NOISE = 1e-5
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
        if _sign_of_form(self.kernel, tuple(self.points), tuple(self.coefficients)) != -1:
            return "the counterexample's quadratic form is not negative"
        if len(set(self.points)) == len(self.points) and all(
            isinstance(x, Number) for x in chain(*self.points)
        ):
            # Rational points that are written differently are distinct, and there may be thousands.
            return next(filter(None, (misplaced([point], self.domain) for point in self.points)), None)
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
        bits = 64 if has_bound(self.kernel) else 1024
        if settled_sign(lambda: _determinant(self.kernel, self.points), (bits,)):
            return "the Gram matrix that is said to be singular is not"
        return misplaced(self.points, self.domain)


@dataclass(frozen=True)
class Semidefinite(Check):
    """Holds a proof of PSD against a small Gram matrix. With `is_strict`, no section may be 0, and no two
    proportional. Floats suggest an objection, and balls confirm it.

    With `has_values`, the proof also says that the kernel has a value or a limit at every pair of points.
    """

    kernel: Node
    domain: Domain
    is_strict: bool = False
    has_values: bool = True

    def objection(self) -> str | None:
        points = _points_for(self.domain, has_bound(self.kernel))
        if not points:
            return None
        try:
            gram = float_gram(shortened(self.kernel), in_floats(points))
        except InputError:  # As for a sum that has too many terms there.
            return None
        with np.errstate(all="ignore"):
            # Where a kernel vanishes, its floats are noise, which a unit diagonal would blow up.
            sizes = abs(gram.diagonal())
            typical = np.median(sizes[sizes > 0]) if (sizes > 0).any() else 1
            lengths = np.sqrt(np.maximum(sizes, typical * (1 if has_bound(self.kernel) else _NOISE)))
            scaled = gram / lengths / lengths[:, None]
        return (
            self._missing_value(points, gram)
            or self._asymmetry(points, scaled)
            or self._negative_direction(points, scaled, lengths)
            or (self._dependence(points, gram, scaled) if self.is_strict else None)
        )

    def _missing_value(self, points: list[Point], gram: Matrix) -> str | None:
        """Balls may fail on a sum or an integral that has a value, so they show nothing of those."""
        if not self.has_values or has_bound(self.kernel):
            return None
        is_missing, size = np.isnan(gram), float(np.nanmax(abs(gram), initial=0))
        for suspects in (np.diag(is_missing.diagonal()), np.triu(is_missing, 1)):
            for i, j in np.argwhere(suspects)[:_MAX_SUSPECTS]:
                x, y = points[i], points[j]
                if seems_undefined(self.kernel, x, y, points, size):
                    return f"no value or limit was found at {point_text(x)} and {point_text(y)}"
        return None

    def _asymmetry(self, points: list[Point], scaled: Matrix) -> str | None:
        with np.errstate(invalid="ignore"):
            suspects = np.argwhere(np.triu(abs(scaled - scaled.T) > _SUSPECT))
        for i, j in suspects[:_MAX_SUSPECTS]:
            if UnequalValues(self.kernel, self.domain, points[i], points[j]).objection() is None:
                return f"the kernel is not symmetric at {point_text(points[i])} and {point_text(points[j])}"
        return None

    def _negative_direction(self, points: list[Point], scaled: Matrix, lengths: Vector) -> str | None:
        kept = np.flatnonzero(np.isfinite(scaled.diagonal()))
        kept = kept[np.isfinite(scaled[np.ix_(kept, kept)]).all(axis=1)]
        if not len(kept):
            return None
        eigenvalues, vectors = np.linalg.eigh(scaled[np.ix_(kept, kept)])
        if eigenvalues[0] > -_SUSPECT:
            return None
        # Rows that weigh too little to change the sign are spared the balls.
        weighty = abs(vectors[:, 0]) > -eigenvalues[0] / abs(eigenvalues).max() / (4 * len(kept))
        chosen = [points[i] for i in kept[weighty]]
        direction = [to_value(c) for c in (vectors[:, 0] / lengths[kept])[weighty]]
        precisions = precisions_for(self.kernel)[:3]
        sign = settled_sign(lambda: quadratic_form(self.kernel, chosen, direction), precisions)
        return f"a Gram matrix on {len(chosen)} points has a negative eigenvalue" if sign == -1 else None

    def _dependence(self, points: list[Point], gram: Matrix, scaled: Matrix) -> str | None:
        sizes, indices = abs(gram.diagonal()), range(len(points))
        zeros = [[points[i]] for i in indices if sizes[i] <= _SUSPECT * np.nanmax(sizes, initial=0)]
        pairs = [[points[i], points[j]] for i, j in np.argwhere(np.triu(abs(scaled) > 1 - _SUSPECT, 1))]
        for some in zeros[:_MAX_SUSPECTS] + pairs[:_MAX_SUSPECTS]:
            if _looks_singular(self.kernel, some):
                return f"the Gram matrix of {' and '.join(map(point_text, some))} is singular"
        return None


@cached(256)
def shortened(node: Node) -> Node:
    """Each sum cut to its first terms, which are enough for floats to suggest where to look."""
    node = rebuild(node, shortened)
    if not (isinstance(node, Bound) and node.kind == "sum"):
        return node
    cut = call("add", node.first, number(_FIRST_TERMS))
    return replace(node, last=cut if node.last == INFINITY else call("min", node.last, cut))


@cached(256)
def _sign_of_form(kernel: Node, points: tuple[Point, ...], coefficients: tuple[int, ...]) -> int | None:
    return settled_sign(lambda: form_by_differences(kernel, points, coefficients))


def _determinant(kernel: Node, points: Sequence[Point]) -> Value:
    entries = list(exact_gram(kernel, points))
    is_exact = all(isinstance(entry, fmpq) for row in entries for entry in row)
    return (fmpq_mat if is_exact else arb_mat)(entries).det()


@cached(64)
def _points_for(domain: Domain, is_few: bool) -> list[Point]:
    """The probes. Points close to one of them show a kernel that is too flat at its top."""
    points = list(probes(domain, _PROBES_IF_COSTLY if is_few else _PROBES))
    if points and not is_few and isinstance(domain, Box):
        low, high = domain.axes[0].window()
        step = Fraction(1) if domain.axes[0].is_whole else Fraction(f"{high - low:.1g}") / 47
        first, *rest = points[len(points) // 3]
        for count in (1, -1, 2, -2):
            near = (call("add", first, Number(count * step)), *rest)
            gaps = (minus(near[0], point[0]) for point in points if point[1:] == near[1:])
            if not misplaced([near], domain) and all(map(constant_sign, gaps)):
                points.append(near)
    return points


def _looks_singular(kernel: Node, points: Sequence[Point]) -> bool:
    """Whether the determinant is 0, or cannot be told from it in a precision that its entries do reach."""
    if (sign := settled_sign(lambda: _determinant(kernel, points), precisions_for(kernel))) is not None:
        return sign == 0
    if has_bound(kernel):
        return False
    with working_precision(PRECISIONS[-1]):
        gram = arb_mat(list(exact_gram(kernel, points)))
        size = gram[0, 0] * gram[1, 1] if len(points) == 2 else 1
        return bool(abs(gram.det()) < size * arb(2) ** -int(_NEARLY_ALL * PRECISIONS[-1]))
