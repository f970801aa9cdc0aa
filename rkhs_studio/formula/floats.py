"""Evaluates a scalar tree with numpy. Undefined values come out as NaN or infinity: see `limits`."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from pkgutil import resolve_name
from typing import Any

import numpy as np

from rkhs_studio.arrays import Floats, Matrix
from rkhs_studio.caches import cached
from rkhs_studio.formula import special
from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.names import UNKNOWN_FUNCTIONS, UNKNOWN_KERNELS
from rkhs_studio.formula.quadrature import float_integral
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.summation import float_sum
from rkhs_studio.formula.tree import (
    COMPARISONS,
    UNKNOWNS,
    Bound,
    Call,
    Node,
    Number,
    Symbol,
    call,
    children,
    minus,
    negated,
    unclipped,
    variables,
)

Values = Mapping[str, Any]
Evaluator = Callable[[Values], Any]


def _test(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: np.where(np.isnan(left) | np.isnan(right), np.nan, compare(left, right))


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "pow": np.power,
    "abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "min": np.minimum,
    "max": np.maximum,
    **{name: _test(getattr(operator, name)) for name in COMPARISONS},
    "where": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no)),
    "gcd": special.gcd,
    "lcm": special.lcm,
    "matern_profile": special.matern_profile,
    **dict.fromkeys((*UNKNOWNS, *UNKNOWN_KERNELS, *UNKNOWN_FUNCTIONS), lambda *_: np.nan),
}
_FEW_POINTS, _FEW_TERMS = 16, 100
_CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}


def to_float(value: Fraction) -> float:
    """The nearest float."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def raw_values(node: Node, values: Values) -> Floats:
    """The tree's values, in a new array with the shape that the variables broadcast to."""
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    with np.errstate(all="ignore"):
        computed = compiled(node)(values)
    is_new = isinstance(node, Call) and isinstance(computed, np.ndarray) and computed.shape == shape
    return computed if is_new else np.array(np.broadcast_to(computed, shape), dtype=float)


@cached(1024)
def compiled(node: Node) -> Evaluator:
    """A function from the variables' values to the tree's, with the constant parts worked out."""
    evaluate = _compile(node)
    if variables(node):
        return evaluate
    with np.errstate(all="ignore"):
        value = np.float64(evaluate({}))
    return lambda _: value


def _compile(node: Node) -> Evaluator:
    match node:
        case Number(value):
            return lambda _: to_float(value)
        case Symbol(name):
            return (lambda _: _CONSTANTS[name]) if name in _CONSTANTS else (lambda values: values[name])
        case Bound():
            return _accumulated(node)
        case Call("add" | "mul" | "min" | "max" as name, (first, *rest)):
            steps = [("sub", u) if name == "add" and (u := negated(arg)) else (name, arg) for arg in rest]
            return _chain(first, steps)
        case Call("pow", (base, Number(exponent))) if exponent in (2, 3, 4):
            return _small_power(compiled(base), int(exponent))
        case Call("div", (Call("mul", (Call("gamma", (a,)), Call("gamma", (b,)))), bottom)) if bottom == call(
            "gamma", call("add", a, b)
        ):
            left, right = compiled(a), compiled(b)
            return lambda values: special.beta(left(values), right(values))
        case Call("acos", (argument,)) if inner := unclipped(argument):
            cosine = compiled(inner)
            return lambda values: special.arc_of_cosine(cosine(values))
        case Call(name, args):
            operation = resolve_name(SMOOTH[name].floats) if name in SMOOTH else _OPERATIONS[name]
            parts, owned = [compiled(arg) for arg in args], [isinstance(arg, Call) for arg in args]
            return lambda values: _apply(operation, [part(values) for part in parts], owned)
    raise TypeError(f"{node} is not a scalar tree")


def _accumulated(node: Bound) -> Evaluator:
    """Points that agree in all that a sum or an integral sees of them, such as x − y, share one value."""
    accumulate = float_sum if node.kind == "sum" else float_integral
    parts = list(dict.fromkeys(_outer_parts(node, variables(node))))

    def evaluate(values: Values) -> Floats:
        used = {name: values[name] for name in variables(node)}
        shape = np.broadcast_shapes(*map(np.shape, used.values()))
        if math.prod(shape) < _FEW_POINTS or _is_short(node):
            return accumulate(node, used, raw_values)
        keys = np.array([raw_values(part, used).ravel() for part in parts])
        order = np.lexsort(keys)
        with np.errstate(invalid="ignore"):  # Parts that overflow count as different.
            is_new = np.r_[True, (np.diff(keys[:, order]) != 0).any(axis=0)]
        firsts = np.unravel_index(order[is_new], shape)
        distinct = {name: np.broadcast_to(value, shape)[firsts] for name, value in used.items()}
        result = np.empty(len(order))
        result[order] = accumulate(node, distinct, raw_values)[np.cumsum(is_new) - 1]
        return result.reshape(shape)

    return evaluate


def _outer_parts(node: Node, names: frozenset[str]) -> Iterator[Node]:
    """The largest parts that vary with these names alone, and hold no sum or integral."""
    if isinstance(node, Bound):
        yield from _outer_parts(node.term, names - {node.variable})
        yield from (part for end in (node.first, node.last) for part in _outer_parts(end, names))
    elif variables(node) <= names and not has_bound(node):
        yield from [node] if variables(node) else []
    else:
        yield from (part for child in children(node) for part in _outer_parts(child, names))


def _is_short(node: Bound) -> bool:
    """Whether it is a sum of so few terms that sorting its points would take longer."""
    length = minus(node.last, node.first)
    return node.kind == "sum" and not variables(length) and bool(compiled(length)({}) < _FEW_TERMS)


def _chain(first: Node, steps: list[tuple[str, Node]]) -> Evaluator:
    start = compiled(first)
    rest = [(_OPERATIONS[name], compiled(arg), isinstance(arg, Call)) for name, arg in steps]

    def evaluate(values: Values) -> Any:
        total, owned = start(values), isinstance(first, Call)
        for operation, part, is_owned in rest:
            total, owned = _apply(operation, [total, part(values)], [owned, is_owned]), True
        return total

    return evaluate


def _small_power(base: Evaluator, exponent: int) -> Evaluator:
    """Products are many times faster than `power`."""

    def evaluate(values: Values) -> Any:
        value = base(values)
        result = value * value
        if exponent > 2:
            result *= value if exponent == 3 else result
        return result

    return evaluate


def _apply(operation: Callable[..., Any], args: list[Any], owned: list[bool]) -> Any:
    """Writes over an intermediate array where it can, which keeps a tile of a Gram matrix in the cache."""
    if isinstance(operation, np.ufunc):
        for arg, is_owned in zip(args, owned, strict=True):
            is_spare = is_owned and isinstance(arg, np.ndarray) and arg.size > 1024
            if is_spare and all(np.shape(other) in ((), arg.shape) for other in args):
                return operation(*args, out=arg)
    return operation(*args)


def coordinates(name: str, points: Floats) -> dict[str, Floats]:
    """The variables `x1`, `x2`, … for points that have their coordinates along the last axis."""
    return {f"{name}{i + 1}": points[..., i] for i in range(points.shape[-1])}


def pair_coordinates(x: Floats, y: Floats) -> dict[str, Floats]:
    """The variables of a kernel, for two arrays of points that broadcast."""
    return coordinates("x", x) | coordinates("y", y)


def float_gram(kernel: Node, rows: Matrix, columns: Matrix | None = None) -> Matrix:
    """k between points in plain floats, with NaN where they fail. It only suggests, or makes a picture."""
    gram = raw_values(kernel, pair_coordinates(rows[:, None], (rows if columns is None else columns)[None]))
    return np.where(np.isfinite(gram), gram, np.nan)
