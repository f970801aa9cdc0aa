"""Formulas in high precision at many points at once, as numpy arrays of balls."""

import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from flint import arb, arb_mat
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Array, Floats, Matrix
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.floats import pair_coordinates
from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.tree import INFINITY, Bound, Call, Node, Number, Symbol, variables, walk

_FOLDS = {"add": operator.add, "mul": operator.mul, "div": operator.truediv}


def as_balls(values: ArrayLike) -> Array:
    """Floats, taken exactly."""
    return np.asarray(np.frompyfunc(arb, 1, 1)(np.asarray(values, dtype=float)))


def midpoints(values: Array) -> Floats:
    """An array of balls as floats."""
    return values.astype(float)


def is_affordable(node: Node) -> bool:
    """An integral or an infinite sum takes milliseconds a point in ball arithmetic."""
    return not any(
        isinstance(part, Bound) and (part.kind == "integral" or part.last == INFINITY) for part in walk(node)
    )


def point_balls(points: Sequence[Sequence[Node]]) -> Array:
    """Exact points as balls, one to a row."""
    return np.array([[balls.ball(part) for part in point] for point in points], dtype=object)


def as_matrix(entries: Array) -> arb_mat:
    """A numpy array of balls as flint's matrix."""
    return arb_mat(*entries.shape, entries.ravel().tolist())


def as_array(matrix: arb_mat) -> Array:
    """A matrix of balls as a numpy array of them."""
    return np.array(matrix.entries(), dtype=object).reshape(matrix.nrows(), matrix.ncols())


def as_floats(matrix: arb_mat) -> Matrix:
    """The midpoints of a matrix of balls."""
    return as_array(matrix).astype(float)


def ball_values(node: Node, values: Mapping[str, Array]) -> Array:
    """Balls around the tree's values, for arrays of balls that broadcast."""
    shape = np.broadcast_shapes(*(array.shape for array in values.values()))
    enclosures = np.broadcast_to(np.asarray(_values(node, values), dtype=object), shape).copy()
    is_lost = ~np.frompyfunc(arb.is_finite, 1, 1)(enclosures).astype(bool)
    if is_lost.any():
        lost = {name: np.broadcast_to(array, shape)[is_lost] for name, array in values.items()}
        enclosures[is_lost] = _one_by_one(node, lost)
    return enclosures


def ball_gram(kernel: Node, rows: Array, columns: Array) -> Array:
    """k between two arrays of points whose coordinates are balls."""
    return ball_values(kernel, pair_coordinates(rows[:, None], columns[None]))


def _values(node: Node, values: Mapping[str, Array]) -> Any:
    match node:
        case _ if not variables(node):
            return np.array(balls.ball(node), dtype=object)
        case Symbol(name):
            return values[name]
        case Call(name, args) if name in _FOLDS:
            return reduce(_FOLDS[name], (_values(arg, values) for arg in args))
        case Call("neg" | "abs" as name, (inner,)):
            return getattr(operator, name)(_values(inner, values))
        case Call("pow", (base, Number(power))) if power in (2, 3, 4):
            return reduce(operator.mul, [_values(base, values)] * int(power))
        case Call("pow", (base, exponent)):
            return _values(base, values) ** _values(exponent, values)
        case Call("min" | "max" as name, args):
            return reduce(np.frompyfunc(getattr(arb, name), 2, 1), (_values(arg, values) for arg in args))
        case Call(name, (inner,)) if name in SMOOTH and not SMOOTH[name].balls:
            return np.frompyfunc(getattr(arb, name), 1, 1)(_values(inner, values))
    return _one_by_one(node, values)


def _one_by_one(node: Node, values: Mapping[str, Array]) -> Any:
    names = sorted(variables(node))

    def at(*point: arb) -> arb:
        # An exact number lets a limit be taken, and a comparison be decided.
        exact = (part.fmpq() if part.is_exact() and balls.is_writable(part) else part for part in point)
        return balls.ball(node, dict(zip(names, exact, strict=True)))

    return np.frompyfunc(at, len(names), 1)(*(values[name] for name in names))
