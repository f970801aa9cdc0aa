"""Integrals in floats, at many points at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rkhs_studio.arrays import Floats, Matrix, Vector
from rkhs_studio.formula.summation import Evaluate, flattened
from rkhs_studio.formula.tree import Bound, switches, variables
from rkhs_studio.tolerances import AGREEMENT, SOLVER_ROUNDING, STEP_ROUNDING, TINY

_POINTS_AT_ONCE = 2048


def float_integral(node: Bound, values: Mapping[str, Any], evaluate: Evaluate) -> Floats:
    """Tanh-sinh quadrature between the integrand's kinks; NaN where it does not reach nine digits."""
    from scipy.integrate import tanhsinh

    shape, flat, first, last = flattened(node, values, evaluate)

    def integrand(t: Floats, *others: Floats) -> Floats:
        return evaluate(node.term, dict(zip(flat, others, strict=True)) | {node.variable: t})

    result = np.empty(len(first))
    for start in range(0, len(first), _POINTS_AT_ONCE):
        rows = slice(start, start + _POINTS_AT_ONCE)
        at = {name: value[rows, None] for name, value in flat.items()}
        low, high = np.minimum(first[rows], last[rows]), np.maximum(first[rows], last[rows])
        cuts = smooth_pieces(node, at, low, high, evaluate)
        left, right = cuts[:, :-1], cuts[:, 1:]
        is_sliver = right - left < 8 * np.spacing(abs(left))
        right = np.where(is_sliver, left, right)
        quadrature = tanhsinh(
            integrand, left, right, args=tuple(at.values()), atol=TINY, rtol=SOLVER_ROUNDING, minlevel=4
        )
        # The solver passes over values that are not finite, which is right only at the ends.
        middle = integrand(_between(left, right, np.array(0.4142)), *at.values())
        is_tight = quadrature.error <= AGREEMENT * abs(quadrature.integral) + SOLVER_ROUNDING
        is_good = is_tight & np.isfinite(middle)
        pieces = np.where(left == right, 0, np.where(is_good, quadrature.integral, np.nan))
        result[rows] = np.sign(last[rows] - first[rows]) * pieces.sum(axis=1)
    return result.reshape(shape)


def _between(low: Floats, high: Floats, share: Floats) -> Floats:
    """The point that lies a share of the way from `low` to `high`, either of which may be infinite."""
    stretched = np.tan((1 - share) * np.arctan(low) + share * np.arctan(high))
    return np.where(np.isfinite(high - low), low + share * (high - low), stretched)


def smooth_pieces(
    node: Bound, at: Mapping[str, Matrix], low: Vector, high: Vector, evaluate: Evaluate
) -> Matrix:
    """For each point, the ends and the places between them where the integrand is not smooth, in order."""
    cuts = [low[:, None], high[:, None]]
    grid = _between(low[:, None], high[:, None], np.linspace(0, 1, 129))
    for switch in switches(node.term):
        if node.variable not in variables(switch):
            continue
        is_above = evaluate(switch, {**at, node.variable: grid}) > 0
        crosses = is_above[:, 1:] != is_above[:, :-1]
        cells = np.argsort(~crosses, axis=1, kind="stable")[:, : crosses.sum(axis=1).max()]
        left, right = (np.take_along_axis(grid, cells + side, axis=1) for side in (0, 1))
        starts_above = np.take_along_axis(is_above, cells, axis=1)
        for _ in range(56):
            middle = (left + right) / 2
            stays = (evaluate(switch, {**at, node.variable: middle}) > 0) == starts_above
            left, right = np.where(stays, middle, left), np.where(stays, right, middle)
        zeros = np.where(starts_above, right, left)
        is_inside = zeros - grid[:, :1] > STEP_ROUNDING * abs(grid[:, 1:2])
        is_cut = np.take_along_axis(crosses, cells, axis=1) & is_inside
        cuts.append(np.where(is_cut, zeros, high[:, None]))
    return np.sort(np.hstack(cuts), axis=1)
