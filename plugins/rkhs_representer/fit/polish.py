"""Finishes a solver's answer for a piecewise linear loss, so that its zeros and its margin are exact."""

import numpy as np

from rkhs_representer.fit.programs import Problem
from rkhs_studio.arrays import Indices, Vector
from rkhs_studio.tolerances import CONVERGED, ROOT_ROUNDING, STEP_ROUNDING

_MAX_STEPS = 1000


def polished(problem: Problem, duals: Vector, most_work: float = 2e10) -> Vector:
    """Active-set steps from nearly optimal duals, for at most about `most_work` multiplications.

    The row of a free dual lies on a kink of the loss. A step solves those equations, as far as the box
    allows; once they hold, the fixed dual that most wants to move is set free.
    """
    loss, size = problem.loss, len(duals)
    low, high = loss.box(problem.y)
    duals, near = duals.copy(), ROOT_ROUNDING * abs(duals).max()
    for end in (low, high, np.zeros(size))[: 3 if loss.tube else 2]:
        duals = np.where(abs(duals - end) <= near, end, duals)
    sides = np.sign(duals)
    is_free = (low < duals) & (duals < high) & ((duals != 0) | (not loss.tube))
    residuals, work = problem.y - problem.values(duals), 0.0
    for _ in range(_MAX_STEPS):
        free = np.flatnonzero(is_free)
        if (work := work + len(free) ** 3 / 3 + 30 * size * len(free)) > most_work:
            break
        if len(free):
            change = _step(problem, free, residuals[free] - loss.tube * sides[free], duals.sum())
            if change is None:
                break
            ends = np.where(change > 0, high[free], low[free])
            if loss.tube:  # The loss has a kink at 0 too.
                ends = np.where(change * sides[free] < 0, 0, ends)
            shares = np.divide(ends - duals[free], change, out=np.full(len(free), np.inf), where=change != 0)
            first = int(shares.argmin())
            change *= np.clip(shares[first], 0, 1)
            duals[free] += change
            residuals -= change @ problem.gram[free] / (2 * problem.penalty)
            if shares[first] < 1:
                duals[free[first]], is_free[free[first]] = ends[first], False
                continue
        misses = residuals[free] - loss.tube * sides[free]
        offset = misses.mean() if problem.has_intercept and len(free) else 0.0
        rising, falling = np.where(duals >= 0, 1, -1), np.where(duals > 0, 1, -1)
        up = (residuals - offset - loss.tube * rising) * ((duals < high) & ~is_free)
        down = (offset + loss.tube * falling - residuals) * ((duals > low) & ~is_free)
        row = int(np.maximum(up, down).argmax())
        if max(up[row], down[row]) <= CONVERGED * problem.unit + 2 * abs(misses - offset).max(initial=0):
            break
        is_free[row], sides[row] = True, rising[row] if up[row] > down[row] else falling[row]
    return duals


def _step(problem: Problem, free: Indices, misses: Vector, total: float) -> Vector | None:
    """The change of the free duals that puts their rows on their kinks, and makes all duals add up to 0."""
    from scipy.linalg.lapack import dposv

    if problem.has_intercept and len(free) == 1:
        return np.array([-total if abs(total) > STEP_ROUNDING else 0.0])
    block = problem.gram[np.ix_(free, free)] + problem.has_intercept
    # Where the block is singular, the shift makes a long step along its null space, which the box ends.
    block.flat[:: len(free) + 1] += STEP_ROUNDING * (np.trace(block) + 1)
    right = np.ones((len(free), 2))
    right[:, 0] = 2 * problem.penalty * (misses - problem.has_intercept * misses.mean())
    _, solved, failure = dposv(block.T, right, overwrite_a=True)
    if failure:
        return None
    change, lifted = solved.T
    if problem.has_intercept:
        change = change - lifted * (change.sum() + total) / lifted.sum()
    return np.asarray(change)
