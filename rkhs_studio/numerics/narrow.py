"""Where a formula may have a feature too narrow for any grid, from interval bounds on ever smaller cells.

The bounds are in floats, for many cells at once. They say where to look, and prove nothing.
"""

import operator
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from rkhs_studio.arrays import Array, Floats, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import (
    COMPARISONS,
    ZERO,
    Bound,
    Call,
    Node,
    Number,
    Symbol,
    call,
    children,
    minus,
    rebuild,
    substitute,
    variables,
    walk,
)

#: A cell is split while a part can sweep more than this share of its whole range on it.
_SWEEP = 0.25
#: A part that moves by less than this share of its size is constant but for rounding.
_ROUNDING = 1e-13
_FIRST_CELLS = 32
_MAX_LEVELS = 40
_MAX_SPLITS = 256
_MAX_TERMS = 50
_STEPPING = (*COMPARISONS, "tanh", "erf", "atan", "exp", "sqrt", "abs", "min", "max", "sign", "floor")

Interval = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Cells:
    """Cells that tile a box and follow one part of a formula, with that part's values at their centers."""

    part: Node
    centers: Matrix
    widths: Matrix
    values: Vector
    is_refined: Array


@cached(64)
def steep_parts(node: Node, box: tuple[tuple[float, float], ...]) -> tuple[Cells, ...]:
    """The bounded parts of a function that change quickly somewhere. A kernel's are taken on its diagonal.

    Each part is searched apart, so that a faint spike on a slope is found as easily as a tall one.
    """
    on_diagonal = {f"y{i + 1}": Symbol(f"x{i + 1}") for i in range(len(box))}
    parts = dict.fromkeys(_cancelled(substitute(part, on_diagonal)) for part in _nonlinear_parts(node))
    with np.errstate(all="ignore"):
        searched = [_search(part, box) for part in parts if variables(part)]
    return tuple(cells for cells in searched if cells)


def _nonlinear_parts(node: Node) -> list[Node]:
    if isinstance(node, Bound):
        match node.first, node.last:
            case Number(first), Number(last) if node.kind == "sum" and last - first < _MAX_TERMS:
                indices = [Number(first + step) for step in range(int(last - first) + 1)]
                return _nonlinear_parts(
                    call("add", *(substitute(node.term, {node.variable: m}) for m in indices))
                )
        return []
    is_linear = not isinstance(node, Call) or node.name in ("add", "mul", "neg")
    inner = [_nonlinear_parts(child) for child in children(node)]
    # Two steps that any grid sees can cancel but for a narrow gap between them.
    may_cancel = isinstance(node, Call) and node.name != "neg" and sum(map(_can_step, children(node))) > 1
    is_own = (may_cancel or not is_linear) and not has_bound(node)
    return ([node] if is_own else []) + [part for parts in inner for part in parts]


def _can_step(node: Node) -> bool:
    return any(isinstance(part, Call) and part.name in _STEPPING and variables(part) for part in walk(node))


def _cancelled(node: Node) -> Node:
    """The tree with 0 for u − u, which intervals cannot see."""
    match node := rebuild(node, _cancelled):
        case Call("add", (first, Call("neg", (second,)))) if first == second:
            return ZERO
        case Call(name, (first, second)) if name in COMPARISONS and first == second:
            return call(name, ZERO, ZERO)
    return node


def _search(part: Node, box: tuple[tuple[float, float], ...]) -> Cells | None:
    low, high = np.array(box).T
    width = (high - low) / _FIRST_CELLS
    centers = low + (np.array(list(product(range(_FIRST_CELLS), repeat=len(box)))) + 0.5) * width
    quarters = np.array(list(product((-0.25, 0.25), repeat=len(box))))
    names = [f"x{i + 1}" for i in range(len(box))]
    leaves: list[tuple[Matrix, Matrix, Vector, Array]] = []
    least, most = np.inf, -np.inf
    for level in range(_MAX_LEVELS + 1):
        values = raw_values(part, dict(zip(names, centers.T, strict=True)))
        least = min(least, values.min(where=np.isfinite(values), initial=np.inf))
        most = max(most, values.max(where=np.isfinite(values), initial=-np.inf))
        cell = {
            name: (centers[:, i] - width[i] / 2, centers[:, i] + width[i] / 2) for i, name in enumerate(names)
        }
        bottom, top = _bounds(part, cell)
        sweep = np.where(np.isnan(values), 0, np.nan_to_num(top - bottom, nan=np.inf, posinf=np.inf))
        is_split = sweep > _SWEEP * (most - least) + _ROUNDING * max(abs(least), abs(most))
        is_split[np.argsort(-sweep, kind="stable")[_MAX_SPLITS:]] = False
        if level == _MAX_LEVELS:
            if np.isinf(sweep).any():
                return None  # A pole is no narrow feature: those who integrate grade their rules towards it.
            is_split[:] = False
        is_leaf = ~is_split & np.isfinite(values)
        count = int(is_leaf.sum())
        leaves.append(
            (centers[is_leaf], np.tile(width, (count, 1)), values[is_leaf], np.full(count, level > 0))
        )
        if not is_split.any():
            break
        centers, width = (centers[is_split, None] + quarters * width).reshape(-1, len(box)), width / 2
    return Cells(part, *map(np.concatenate, zip(*leaves, strict=True))) if level else None


def _bounds(node: Node, cell: dict[str, Interval]) -> Interval:
    match node:
        case Symbol(name) if name in cell:
            return cell[name]
        case Call(name, (left, right)) if name in COMPARISONS and variables(node):
            low, high = _bounds(minus(left, right), cell)
            compare = getattr(operator, name)
            return _hull(*(1.0 * compare(end, 0) for end in (low, high, np.clip(0, low, high))))
        case Call(name, args) if variables(node):
            return _image(name, [_bounds(arg, cell) for arg in args])
    return (value := raw_values(node, {})), value


def _hull(*values: Floats) -> Interval:
    return reduce(np.fmin, values), reduce(np.fmax, values)


def _product(left: Interval, right: Interval) -> Interval:
    return _hull(*(a * b for a in left for b in right))


def _at(name: str, *args: Floats) -> Floats:
    values = {f"x{i}": arg for i, arg in enumerate(args)}
    return raw_values(call(name, *map(Symbol, values)), values)


def _image(name: str, args: list[Interval]) -> Interval:
    (low, high), last = args[0], args[-1]
    match name:
        case "add" | "min" | "max":
            return _at(name, *(arg[0] for arg in args)), _at(name, *(arg[1] for arg in args))
        case "mul":
            return reduce(_product, args)
        case "div":
            has_pole = (last[0] <= 0) & (last[1] >= 0)
            bottom, top = _product(args[0], (1 / last[0], 1 / last[1]))
            return np.where(has_pole, -np.inf, bottom), np.where(has_pole, np.inf, top)
        case "where":
            may_fail, may_hold = (low <= 0) & (high >= 0), (low != 0) | (high != 0)
            taken = zip((may_hold, may_fail), args[1:], strict=True)
            return _hull(*(np.where(may, end, np.nan) for may, branch in taken for end in branch))
        case "pow" | "matern_profile":
            places = [(*arg, np.clip(0, *arg)) for arg in args]
            return _hull(*(_at(name, *pair) for pair in product(*places)))
    return _unary_image(name, low, high) if len(args) == 1 else (low - np.inf, high + np.inf)


def _unary_image(name: str, low: Floats, high: Floats) -> Interval:
    """The hull of the values at the ends and where the function turns."""
    places = [low, high]
    if name in ("sin", "cos"):
        phase = np.pi / 2 if name == "sin" else 0
        turn = np.ceil((low - phase) / np.pi) * np.pi + phase
        places += [np.minimum(turn, high), np.minimum(turn + np.pi, high)]
    elif name in ("abs", "cosh", "sinc", "sqrt", "log"):
        places.append(np.clip(0, low, high))
    elif name == "tan":
        return _image("div", [_unary_image("sin", low, high), _unary_image("cos", low, high)])
    return _hull(*(_at(name, place) for place in places))
