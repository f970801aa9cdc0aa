"""The best uniform approximation on a finite set of points, as a linear program."""

import numpy as np

from rkhs_studio.arrays import Matrix, Vector


def closest_combination(basis: Matrix, values: Vector) -> tuple[Vector, float]:
    """c that minimizes max|values − basis·c|, and that minimum. The basis should be well conditioned.

    Where many c are best, an interior-point solver finds a central one, which stays tame between the
    points. A simplex method finds a wild one.
    """
    import clarabel
    from scipy import sparse

    count, size = basis.shape
    if not (scale := float(abs(values).max())):
        return np.zeros(size), 0.0
    # The unknowns are c, the residuals and their bound, so that the dense basis enters only once.
    identity, ones = sparse.identity(count), np.ones((count, 1))
    rows = sparse.bmat([[basis, identity, None], [None, identity, -ones], [None, -identity, -ones]], "csc")
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.equilibrate_enable, settings.max_iter = False, False, 60
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    unknowns = size + count + 1
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix((unknowns, unknowns)),
        np.eye(1, unknowns, unknowns - 1)[0],
        rows,
        np.r_[values / scale, np.zeros(2 * count)],
        [clarabel.ZeroConeT(count), clarabel.NonnegativeConeT(2 * count)],
        settings,
    )
    found = scale * np.array(solver.solve().x[:size])
    error = float(abs(values - basis @ found).max())
    return (found, error) if error < scale else (np.zeros(size), scale)
