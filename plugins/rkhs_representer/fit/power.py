"""The power function of ridge, and intervals for new observations."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rkhs_representer.solvers.sketch import leading_landmarks
from rkhs_representer.solvers.threads import threads_for
from rkhs_representer.space import Space
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics import sample_rows, strips
from rkhs_studio.tolerances import SUM_ROUNDING, TINY

COVERAGE = 0.95
#: Up to so many rows the formula is exact. Beyond, it goes through landmarks among a sample of the rows.
EXACT_ROWS, _SAMPLE = 3000, 8000
_STRIP = 1000
#: With fewer errors than this, their 95% quantile is too uncertain, and they are taken to be normal.
_LEAST_RANKED = 40


@dataclass(frozen=True, eq=False)
class PowerFunction:
    """√(k(x,x) − kₓᵀ(K + λI)⁻¹kₓ). With an intercept, k is centered, and λ/n is added under the root.

    Each row of `space` stands for `weight` rows.
    """

    space: Space
    penalty: float
    weight: float

    @classmethod
    def of(cls, space: Space, penalty: float) -> "PowerFunction":
        few = space.among(sample_rows(space.points, _SAMPLE)) if len(space) > _SAMPLE else space
        return cls(few, penalty, len(space) / len(few))

    def __call__(self, raw: Matrix) -> Vector:
        import scipy.linalg  # noqa: F401  Its threads can be limited only once it is loaded.

        size = len(self.space) if len(self.space) <= EXACT_ROWS else 0
        with threads_for(size + len(raw) if size > _STRIP else 0):
            squares = np.concatenate([self._squares(raw[strip]) for strip in strips(len(raw), _STRIP)])
        squares += self.space.has_intercept * self._shift / len(self.space)
        return np.asarray(np.sqrt(np.maximum(squares, 0)))

    def deviations(self, powers: Vector) -> Vector:
        """Those of a new observation, under a Gaussian process with the covariance k and the noise λ."""
        return np.asarray(np.sqrt(np.maximum(powers**2 + self.penalty, TINY)))

    def as_if_new(self, raw: Matrix) -> Vector:
        """Through landmarks, at training rows. A landmark gets its distance from the others' span as well."""
        landmarks, _ = leading_landmarks(self.space, self._shift)
        squares = 1 / np.square(landmarks.mix).sum(axis=1)
        apart = {row.tobytes(): square for row, square in zip(landmarks.anchors, squares, strict=True)}
        added = [apart.pop(row.tobytes(), 0.0) for row in self.space.scaled(raw) - self.space.origin]
        return np.asarray(np.sqrt(self(raw) ** 2 + added))

    @cached_property
    def _shift(self) -> float:
        """λ, or the least that floats can tell from 0 beside the Gram matrix. That errs on the high side."""
        trace = float(self.space.kernel.diagonal(self.space.points - self.space.origin).sum())
        return max(self.penalty / self.weight, SUM_ROUNDING * trace, TINY)

    @cached_property
    def _squares(self) -> Callable[[Matrix], Vector]:
        return self._exactly() if len(self.space) <= EXACT_ROWS else self._by_landmarks()

    def _exactly(self) -> Callable[[Matrix], Vector]:
        space, gram = self.space, self.space.centered_gram()
        whitened = _whitener(gram.matrix, self._shift)

        def squares(raw: Matrix) -> Vector:
            sections = space.gram(raw)
            across, own = sections.dense(), sections.diagonal()
            if space.has_intercept:
                means = across.mean(axis=1)
                own = own - 2 * means + gram.means.mean()
                across -= means[:, None] + (gram.means - gram.means.mean())
            return np.asarray(own - whitened(across))

        return squares

    def _by_landmarks(self) -> Callable[[Matrix], Vector]:
        """Ridge on the landmarks' features, plus all of k(x, ·) that lies outside their span."""
        space, shift = self.space, self._shift
        landmarks, moments = leading_landmarks(space, shift)
        mean, whitening = moments.whitening(shift, space.has_intercept)

        def squares(raw: Matrix) -> Vector:
            new = space.scaled(raw) - space.origin
            features = landmarks.coordinates(new) if len(mean) else np.zeros((len(new), 0))
            beyond = np.maximum(landmarks.squared_lengths(new) - np.square(features).sum(axis=1), 0)
            return np.asarray(beyond + shift * np.square((features - mean) @ whitening).sum(axis=1))

        return squares


def _whitener(matrix: Matrix, shift: float) -> Callable[[Matrix], Vector]:
    """From rows v to vᵀ(matrix + shift·I)⁻¹v. The matrix is overwritten."""
    from scipy.linalg import cholesky, solve_triangular

    matrix.flat[:: len(matrix) + 1] += shift
    lower = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return lambda rows: np.square(solve_triangular(lower, rows.T, lower=True, check_finite=False)).sum(axis=0)


def covering_factor(errors: Vector) -> float:
    """What a new error stays below with the probability `COVERAGE`, if it is like these held-out ones."""
    from scipy.special import stdtrit

    if len(errors) < _LEAST_RANKED:
        return float(stdtrit(len(errors), (1 + COVERAGE) / 2) * np.sqrt(np.mean(errors**2)))
    return float(np.sort(errors)[int(np.ceil(COVERAGE * (len(errors) + 1))) - 1])
