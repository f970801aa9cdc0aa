"""Why α is not unique: a vector of ker K can be added to it, and nothing changes."""

from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics import single_blas_thread, with_fixed_signs
from rkhs_studio.tolerances import STEP_ROUNDING

#: With no larger eigenvalue, the matrix is 0 but for underflow.
_ALL_ZERO = 1e-290


@dataclass(frozen=True, eq=False)
class NullSpace:
    """For the Gram matrix K of a few rows: the first α, and a `vector` of ker K that is just as long."""

    gram: Matrix
    alpha: Vector
    vector: Vector
    dimension: int

    def table(self, multiple: float) -> dict[str, list[str] | Vector]:
        """What α and α + multiple·z each give, worked out from K."""
        both = np.array([self.alpha, self.alpha + multiple * self.vector])
        scores = both @ self.gram
        return {
            "coefficients": ["α", f"α + {multiple:g}·z"],
            "length": np.linalg.norm(both, axis=1),
            "norm_squared": np.einsum("ij,ij->i", both, scores),
            "variance": np.square(scores).mean(axis=1),
            "score_change": abs(scores - scores[0]).max(axis=1),
        }


def null_space(gram: Matrix) -> NullSpace | None:
    """None if K is 0. Eigenvalues at the level of rounding count as 0."""
    with single_blas_thread():
        values, vectors = np.linalg.eigh(gram)
    if values[-1] <= _ALL_ZERO:
        return None
    alpha = with_fixed_signs(vectors[:, -1:])[:, 0] / np.sqrt(values[-1])
    basis = vectors[:, values <= max(STEP_ROUNDING * values[-1], -2 * values[0])]
    vector = basis @ (basis.T @ np.random.default_rng(0).normal(1, 1, len(gram)))
    if basis.size:
        vector *= np.linalg.norm(alpha) / np.linalg.norm(vector)
    return NullSpace(gram, alpha, vector, basis.shape[1])
