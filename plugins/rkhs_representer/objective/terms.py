"""A loss or a penalty in floats, over a range so wide that floats need watching."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb

from rkhs_studio.arrays import Floats, Matrix
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    ONE,
    Call,
    Node,
    Number,
    balls,
    call,
    finite_values,
    has_bound,
    minus,
    number,
    raw_values,
    rebuild,
    variables,
    walk,
    working_precision,
)
from rkhs_studio.numerics import discontinuity

BITS = 600
_MOST_MENDED = 40
#: Smaller constants give the search no scale: their cubes underflow.
_LEAST_NUMBER = 1e-100


@dataclass(frozen=True)
class Term:
    """`constant` plus `tree`. The constant is kept apart, since it would only round the rest away."""

    tree: Node
    names: tuple[str, ...]
    constant: float

    @classmethod
    def of(cls, formula: Node, names: Sequence[str]) -> "Term":
        if has_bound(formula):
            raise InputError("A sum or an integral is too slow for the search. Write its terms out.")
        parts = formula.args if isinstance(formula, Call) and formula.name == "add" else (formula,)
        constant = float(finite_values(call("add", *(part for part in parts if not variables(part))), {}))
        return cls(_without_overflow(call("add", *filter(variables, parts))), tuple(names), constant)

    def __call__(self, *values: Floats) -> Floats:
        """A removable singularity takes its limit. What floats cannot give at all counts as infinite."""
        heights = raw_values(self.tree, dict(zip(self.names, values, strict=True)))
        if (is_lost := np.isnan(heights)).any():
            heights[is_lost] = np.inf
            if is_lost.sum() <= _MOST_MENDED:
                points = np.stack(np.broadcast_arrays(*values), -1)[is_lost]
                heights[is_lost] = [self._mended(point) for point in points]
        return heights

    def _mended(self, point: Floats) -> float:
        value = float(self.ball(*point.tolist())) if np.isfinite(point).all() else math.nan
        return math.inf if math.isnan(value) else value

    def ball(self, *values: float | arb) -> arb:
        with working_precision(BITS):
            return balls.ball(self.tree, dict(zip(self.names, values, strict=True)))

    def numbers(self) -> list[float]:
        """The sizes of the numbers in the formula, which hint at where something happens."""
        sizes = {abs(float(raw_values(part, {}))) for part in walk(self.tree) if not variables(part)}
        return sorted(size for size in sizes if _LEAST_NUMBER < size < 1e100)

    def require_finite(self, points: Matrix) -> None:
        """Refuses a formula that has a pole, or no value at one of the points. Give the nearest first."""
        values = raw_values(self.tree, dict(zip(self.names, points.T, strict=True)))
        is_near = abs(points).max(axis=1) <= 2
        for point in points[np.isnan(values) | (np.isinf(values) & is_near)][:5]:
            if not self.ball(*point.tolist()).is_finite():
                finite_values(self.tree, dict(zip(self.names, point[:, None], strict=True)))
        if len(self.names) == 1 and any(map(_may_have_pole, walk(self.tree))):
            name, reach = self.names[0], 10 * max([1, *self.numbers()])
            fault = discontinuity(self.tree, max(points.min(), -reach), min(points.max(), reach), name)
            if fault and not fault.is_jump:
                place = f"{name.removesuffix('1')} = {fault.place:.10g}"
                raise InputError(f"The formula is not finite at {place}: it is unbounded there.")


def _may_have_pole(node: Node) -> bool:
    if not isinstance(node, Call):
        return False
    if node.name == "pow":
        return not isinstance(node.args[1], Number) or node.args[1].value < 0
    return node.name in ("div", "log", "log1p", "tan", "gamma", "atanh") and bool(variables(node.args[-1]))


def _without_overflow(node: Node) -> Node:
    """The tree with log(1 + eᵗ) and log cosh t in forms that hold for any t."""

    def softplus(inner: Node) -> Node:
        tail = call("log1p", call("exp", call("neg", call("abs", inner))))
        return call("add", call("max", inner, number(0)), tail)

    match node := rebuild(node, _without_overflow):
        case Call("log1p", (Call("exp", (inner,)),)):
            return softplus(inner)
        case Call("log", (Call("add", (one, Call("exp", (inner,))) | (Call("exp", (inner,)), one)),)) if (
            one == ONE
        ):
            return softplus(inner)
        case Call("log", (Call("cosh", (inner,)),)):
            far = minus(call("abs", inner), call("log", number(2)))
            return call("where", call("lt", call("abs", inner), number(300)), node, far)
    return node
