"""Ridge on all rows: (K + λI)c + b = y, by whichever route is quickest and still right."""

import numpy as np

from rkhs_representer.solvers import precise
from rkhs_representer.solvers.iterative import Operator, solve_iteratively
from rkhs_representer.solvers.threads import threads_for
from rkhs_representer.space import Solution, Space
from rkhs_studio.arrays import Matrix
from rkhs_studio.numerics import require_memory
from rkhs_studio.progress import Progress

MAX_ROWS = 20_000
_DIRECT_ROWS = 1000
#: Floats serve up to these condition numbers. Ridge damps the errors that interpolation magnifies.
_RIDGE_CONDITION, _INTERPOLATION_CONDITION = 2e12, 1e10


def solve_ridge(
    space: Space, truth: Matrix, penalty: float, progress: Progress, inverse: Operator | None = None
) -> Solution:
    """A penalty of 0 gives the function of least norm among those that fit best.

    `inverse` is close to (K + λI)⁻¹, if such a one is at hand.
    """
    is_large = len(space) > _DIRECT_ROWS
    solution = solve_iteratively(space, truth, penalty, progress, inverse) if is_large else None
    with threads_for(len(space)):
        solution = solution or solve_in_floats(space, truth, penalty, progress)
    if solution:
        return solution
    if len(space) > precise.MAX_ROWS:
        raise precise.ill_conditioned(f"and higher precision is used for at most {precise.MAX_ROWS} rows")
    return precise.solve_precisely(space, lambda: precise.ball_matrix(truth), penalty, progress)


def solve_in_floats(space: Space, truth: Matrix, penalty: float, progress: Progress) -> Solution | None:
    """By Cholesky's factorization, or None if the system is too ill-conditioned for floats."""
    from scipy.linalg.blas import dsymm
    from scipy.linalg.lapack import dpocon, dpotrf, dpotrs

    require_memory(8 * len(space) ** 2, f"Factoring a Gram matrix of {len(space):,} rows")
    gram = space.centered_gram(progress)
    # The constant vector is in a centered matrix's null space, and no coefficients point that way.
    system = gram.matrix
    system += space.has_intercept * gram.size / len(space)
    diagonal = system.diagonal().copy()
    system.flat[:: len(space) + 1] += penalty
    factor, failure = dpotrf(system.T, overwrite_a=True, clean=False)
    limit = _RIDGE_CONDITION if penalty else _INTERPOLATION_CONDITION
    if failure or (gram.size > limit * penalty and not dpocon(factor, gram.size)[0] * limit > 1):
        return None
    offsets = space.offsets(truth)
    coefficients = dpotrs(factor, truth - offsets)[0]
    coefficients -= space.offsets(coefficients)
    # The factor has taken one triangle of the matrix, and the other is as it was.
    np.fill_diagonal(system, diagonal)
    values = dsymm(1.0, system.T, coefficients, lower=True)
    values -= space.offsets(values)
    defect = truth - offsets - values - penalty * coefficients
    intercepts, gap = offsets - gram.means @ coefficients, float(np.vdot(defect, defect))
    return space.solution(coefficients, intercepts, values, offsets, gap, "Cholesky factorization")
