"""Formulas in high precision at many points at once, as numpy arrays of balls."""

import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Array, Floats
from rkhs_studio.formula import balls
from rkhs_studio.formula.tree import INFINITY, TWO, Bound, Call, Node, Symbol, variables, walk

_FOLDS = {"add": operator.add, "mul": operator.mul, "div": operator.truediv}
_METHODS = (
    "exp",
    "expm1",
    "log",
    "log1p",
    "sqrt",
    "sin",
    "cos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "erf",
    "sinc",
)


def as_balls(values: ArrayLike) -> Array:
    return np.asarray(np.frompyfunc(arb, 1, 1)(np.asarray(values, dtype=float)))


def midpoints(values: Array) -> Floats:
    return values.astype(float)


def is_affordable(node: Node) -> bool:
    """An integral or an infinite sum takes milliseconds a point in ball arithmetic."""
    return not any(
        isinstance(part, Bound) and (part.kind == "integral" or part.last == INFINITY) for part in walk(node)
    )


def ball_values(node: Node, values: Mapping[str, Array]) -> Array:
    """What `balls.ball` gives at each point, without walking the tree for each. Arrays broadcast."""
    arrays = dict(zip(values, np.broadcast_arrays(*values.values()), strict=True))
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    found = np.empty(shape, object)
    found[...] = _evaluate(node, values)
    is_finite = np.frompyfunc(arb.is_finite, 1, 1)(found).astype(bool)
    for place in map(tuple, np.argwhere(~is_finite)):
        found[place] = balls.ball(node, {name: _exactly(array[place]) for name, array in arrays.items()})
    return found


def _exactly(value: arb) -> Any:
    """Limits are taken only at exact points."""
    return value.mid().fmpq() if value.is_finite() else value


def _evaluate(node: Node, values: Mapping[str, Array]) -> Any:
    match node:
        case _ if not variables(node):
            return np.array(balls.ball(node), object)
        case Symbol(name):
            return values[name]
        case Call(name, args) if name in _FOLDS:
            return reduce(_FOLDS[name], (_evaluate(arg, values) for arg in args))
        case Call("neg" | "abs" as name, (inner,)):
            return getattr(operator, name)(_evaluate(inner, values))
        case Call("pow", (base, exponent)):
            inside = _evaluate(base, values)
            return inside * inside if exponent == TWO else inside ** _evaluate(exponent, values)
        case Call("min" | "max" as name, args):
            return reduce(np.frompyfunc(getattr(arb, name), 2, 1), (_evaluate(arg, values) for arg in args))
        case Call(name, (inner,)) if name in _METHODS:
            return np.frompyfunc(getattr(arb, name), 1, 1)(_evaluate(inner, values))
    names = sorted(variables(node))

    def at(*point: arb) -> arb:
        return arb(balls.evaluate(node, dict(zip(names, point, strict=True))))

    return np.frompyfunc(at, len(names), 1)(*(values[name] for name in names))
