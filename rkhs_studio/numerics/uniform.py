"""The best uniform approximation on a finite set of points, as a linear program."""

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError


def closest_combination(basis: Matrix, values: Vector) -> tuple[Vector, float]:
    """c that minimizes max|values − basis·c|, and that minimum. The basis should be well conditioned.

    The program is solved for what least squares leaves, scaled to 1, so its tolerance is a relative one.
    """
    from scipy.optimize import linprog

    start = np.linalg.lstsq(basis, values)[0]
    left = values - basis @ start
    if (scale := abs(left).max()) <= 1e-15 * abs(values).max():
        return start, float(scale)
    ones = np.ones((len(values), 1))
    found = linprog(
        np.eye(1, basis.shape[1] + 1, basis.shape[1])[0],
        A_ub=np.block([[basis, -ones], [-basis, -ones]]),
        b_ub=np.r_[left, -left] / scale,
        bounds=(None, None),
        method="highs-ipm",
        options={
            "primal_feasibility_tolerance": 1e-10,
            "dual_feasibility_tolerance": 1e-10,
            "presolve": False,
        },
    )
    if found.x is None:
        raise InputError(f"The best approximation could not be found at float precision: {found.message}")
    return start + scale * found.x[:-1], float(scale * found.x[-1])
