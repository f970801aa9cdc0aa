"""The best uniform approximation on a finite set of points, as a linear program."""

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics.conic import Cone, solve_conic
from rkhs_studio.tolerances import CONVERGED


def closest_combination(basis: Matrix, values: Vector) -> tuple[Vector, float]:
    """c that minimizes max|values − basis·c|, and that minimum. The basis should be well conditioned.

    Where many c are best, an interior-point solver finds a central one, which stays tame between the
    points. A simplex method finds a wild one.
    """
    from scipy import sparse

    count, size = basis.shape
    if not (scale := float(abs(values).max())):
        return np.zeros(size), 0.0
    # The unknowns are c, the residuals and their bound, so that the dense basis enters only once.
    identity, ones = sparse.identity(count), np.ones((count, 1))
    rows = sparse.bmat([[basis, identity, None], [None, identity, -ones], [None, -identity, -ones]], "csc")
    unknowns = size + count + 1
    cost, limits = np.eye(1, unknowns, unknowns - 1)[0], np.r_[values / scale, np.zeros(2 * count)]
    cones: list[Cone] = [("Zero", count), ("Nonnegative", 2 * count)]
    settings = {"equilibrate_enable": False, "max_iter": 60}
    coefficients = scale * np.array(
        solve_conic((unknowns,) * 2, cost, rows, limits, cones, CONVERGED, **settings).x[:size]
    )
    error = float(abs(values - basis @ coefficients).max())
    return (coefficients, error) if error < scale else (np.zeros(size), scale)
