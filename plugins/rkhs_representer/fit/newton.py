"""Newton's method for the losses with a continuous slope: the logistic and Huber's."""

import numpy as np

from rkhs_representer.fit.programs import Problem
from rkhs_studio.arrays import Vector
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import ROOT_ROUNDING, SIX_DIGITS, TINY

_MAX_STEPS = 80


def by_newton(problem: Problem, start: Vector, offset: float, tolerance: float, progress: Progress) -> Vector:
    """The duals a = 2λc that solve a + loss′(Ka/2λ + b) = 0, with Σa = 0 if there is an intercept."""
    from scipy.linalg.lapack import dpotrf, dpotrs

    loss, y, size = problem.loss, problem.y, len(problem.y)
    duals, values = start.copy(), problem.values(start)
    # So little curvature does not slow the steps down, and lets the system be made symmetric.
    least = ROOT_ROUNDING / (1 + size / problem.penalty)
    for _ in range(_MAX_STEPS):
        progress.update(0.5, "Newton's method")
        slopes, curvatures = loss.derivatives(y, values + offset)
        roots = np.sqrt(np.maximum(curvatures, least))
        system = problem.gram * (roots / (2 * problem.penalty))
        system *= roots[:, None]
        system.flat[:: size + 1] += 1
        factor, failure = dpotrf(system.T, overwrite_a=True, clean=False)
        if failure:
            break
        change, lifted = roots * dpotrs(factor, np.c_[-(slopes + duals) / roots, roots])[0].T
        rise = float((change.sum() + duals.sum()) / lifted.sum()) if problem.has_intercept else 0.0
        change -= rise * lifted
        moved = problem.values(change)
        objective = loss.values(y, values + offset).sum() + duals @ values / 2
        decrement = -(slopes @ (moved + rise) + duals @ moved)
        is_last = decrement <= tolerance * objective
        slope, curvature = float(duals @ moved), float(change @ moved)
        share = 1.0 if is_last else _best_share(problem, values + offset, moved + rise, slope, curvature)
        duals += share * change
        values += share * moved
        offset += share * rise
        if is_last:
            break
    return duals


def _best_share(problem: Problem, fitted: Vector, way: Vector, slope: float, curvature: float) -> float:
    """The best share of a step, up to all of it. `slope` and `curvature` are the penalty's along the way."""
    from scipy.optimize import brentq

    def derivative(share: float) -> float:
        slopes = problem.loss.derivatives(problem.y, fitted + share * way)[0]
        return float(slopes @ way + slope + share * curvature)

    first, last = derivative(0), derivative(1)
    if first >= 0 or last <= -0.01 * first:
        return 1.0
    return float(brentq(derivative, 0, 1, xtol=TINY, rtol=SIX_DIGITS, maxiter=300, disp=False))
