"""Sums in floats, finite or infinite, at many points at once."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rkhs_studio.arrays import Floats, Indices, Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.formula.tree import Bound, Node, variables, walk
from rkhs_studio.tolerances import SUM_ROUNDING, TEN_DIGITS, UNIT_ROUNDING

MAX_TERMS = 1_000_000
MAX_NESTED = 2
_BLOCK = 1 << 18

Evaluate = Callable[[Node, Mapping[str, Any]], Floats]


def flattened(node: Bound, values: Mapping[str, Any], evaluate: Evaluate) -> tuple[Any, ...]:
    """The shape of the answer, the variables as vectors, and both ends as vectors."""
    if _nesting(node) > MAX_NESTED:
        raise InputError(f"Sums and integrals are nested too deeply: the limit is {MAX_NESTED} levels.")
    used = {name: values[name] for name in variables(node)}
    shape = np.broadcast_shapes(*map(np.shape, used.values()))
    flat = {name: np.broadcast_to(value, shape).ravel() for name, value in used.items()}
    return shape, flat, *(np.atleast_1d(evaluate(end, flat)) for end in (node.first, node.last))


def _nesting(node: Bound) -> int:
    return 1 + max((_nesting(inner) for inner in walk(node.term) if isinstance(inner, Bound)), default=0)


def float_sum(node: Bound, values: Mapping[str, Any], evaluate: Evaluate) -> Floats:
    shape, flat, first, last = flattened(node, values, evaluate)
    counts = np.floor(last) - first + 1
    is_valid = (first % 1 == 0) & ~np.isnan(counts)
    longest = counts[is_valid & (counts < np.inf)].max(initial=0)
    limit = MAX_TERMS if _nesting(node) == 1 else int(MAX_TERMS**0.5)
    if longest > limit:
        raise InputError(f"A sum of {longest:,.0f} terms is too large: the limit is {limit:,}, or inf.")

    def weighted(rows: Indices, weights: Matrix) -> Matrix:
        """Σₘ weights[m, :]·(the m-th term), for each of the points in `rows`."""
        total = np.zeros((len(rows), weights.shape[1]))
        at = {name: value[rows, None] for name, value in flat.items()}
        step = max(1, _BLOCK // len(rows))
        for start in range(0, len(weights), step):
            offsets = np.arange(start, min(start + step, len(weights)))
            begin = first[rows, None] if variables(node.first) else first[:1, None]
            terms = evaluate(node.term, at | {node.variable: begin + offsets})
            total += np.where(offsets < counts[rows, None], terms, 0) @ weights[start : start + step]
        return total

    result = np.full(len(counts), np.nan)
    if len(finite := np.flatnonzero(is_valid & (counts < np.inf))):
        result[finite] = weighted(finite, np.ones((int(longest), 1)))[:, 0]
    if len(endless := np.flatnonzero(is_valid & (counts == np.inf))):
        result[endless] = _infinite_sum(weighted, endless, limit)
    return result.reshape(shape)


def _infinite_sum(weighted: Callable[[Indices, Matrix], Matrix], rows: Indices, limit: int) -> Vector:
    """The limit of sums cut off smoothly at N, 2N, 4N, …, or NaN where there is none to ten digits.

    A smooth cutoff makes an oscillating tail vanish faster than any power of N. What remains is a series
    in powers of N, geometric as N doubles, which Wynn's epsilon algorithm removes.
    """
    result = np.full(len(rows), np.nan)
    waiting = np.arange(len(rows))
    size = 64
    while len(waiting) and size <= limit * 1.1:
        place = np.arange(size)[:, None] / (size / 2.0 ** np.arange(7, -1, -1))
        fade = np.clip(2 * place - 1, 0, 1)
        cutoffs = 1 / (1 + np.exp(2 / (1 - fade) - 2 / fade))
        offsets = np.arange(size)
        probes = np.stack([offsets == size // divisor - back for divisor in (16, 1) for back in (1, 2, 3)], 1)
        sums, samples = np.split(weighted(rows[waiting], np.hstack([cutoffs, probes])), [8], axis=1)
        scale = abs(sums).max(axis=1)
        steps = abs(np.diff(sums, axis=1))
        early, late = abs(samples[:, :3]).max(axis=1), abs(samples[:, 3:]).max(axis=1)
        is_flat = steps[:, -1] <= SUM_ROUNDING * scale
        best, second = _wynn(sums[:, 1:]), _wynn(sums[:, :-1])
        has_settled = (abs(best - second) <= TEN_DIGITS * scale) & (steps[:, -1] < 0.95 * steps[:, -2])
        # These methods also give a value to some divergent series, whose terms do not tend to 0.
        done = (is_flat | has_settled) & ((late < 0.7 * early) | (late <= UNIT_ROUNDING * scale))
        result[waiting[done]] = np.where(is_flat, sums[:, -1], best)[done]
        waiting = waiting[~done & np.isfinite(scale)]
        size *= 4
        if len(waiting) * size > 200 * MAX_TERMS:
            break
    return result


def _wynn(sums: Matrix) -> Vector:
    before, column = np.zeros((len(sums), sums.shape[1] + 1)), sums
    best = sums[:, -1]
    for step in range(1, sums.shape[1]):
        before, column = column, before[:, 1:-1] + 1 / np.diff(column, axis=1)
        if step % 2 == 0:
            best = np.where(np.isfinite(column[:, -1]), column[:, -1], best)
    return best
