"""The Galerkin matrix of a kernel for piecewise polynomials on an interval, written at the Gauss nodes.

Where the kernel is smooth on a pair of panels, that is its values at the nodes. Elsewhere the kernel is
first projected onto polynomials, by a rule that follows its kinks. The density enters only later, as weights.
"""

import math
from dataclasses import dataclass

import numpy as np

from rkhs_mercer.measure import FINE, inside
from rkhs_mercer.quadrature import (
    Rule,
    gauss,
    legendre,
    legendre_at_nodes,
    panel_nodes,
    tanh_sinh,
    to_legendre,
)
from rkhs_studio.arrays import Array, Floats, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula import (
    ZERO,
    Bound,
    Call,
    Node,
    Number,
    Symbol,
    call,
    can_cancel,
    finite_values,
    number,
    raw_values,
    smooth_pieces,
    substitute,
    switches,
    variables,
    walk,
)
from rkhs_studio.numerics import breakpoints, zeros
from rkhs_studio.tolerances import INSET, NOISE, SUM_ROUNDING, TEN_DIGITS

_SPARE_NODES = 8


@dataclass(frozen=True)
class Creases:
    """Where a kernel on an interval may fail to be smooth."""

    on_diagonal: bool
    #: Expressions in x and y that change sign along a curve below the diagonal.
    curves: tuple[Node, ...]
    #: Whether a fractional power or a logarithm can make a cusp of a kink.
    has_cusps: bool
    #: Where the eigenfunctions inherit a kink.
    places: tuple[float, ...]


def values_at(kernel: Node, x: Floats, y: Floats) -> Floats:
    """At nodes. Next to a pole their own rounding costs the same digits that high precision would win."""
    at = {"x1": x, "y1": y}
    if _is_reciprocal(kernel) and np.isfinite(values := raw_values(kernel, at)).all():
        return values
    return finite_values(kernel, at)


def _is_reciprocal(node: Node) -> bool:
    """Whether it is a + b/g with constants a and b, so that a zero of g is a pole, and never 0/0."""
    match node:
        case Call("div", (top, bottom)) if not variables(top):
            return not can_cancel(bottom)
        case Call("add" | "mul" | "div" | "neg", parts):
            moving = [part for part in parts if variables(part)]
            return len(moving) == 1 and _is_reciprocal(moving[0])
    return False


@cached(64)
def creases_of(kernel: Node, low: float, high: float) -> Creases:
    grid = low + (high - low) * gauss(64)[0]
    rows, columns = np.tril_indices(len(grid), -1)
    mixed = [switch for switch in switches(kernel) if len(variables(switch)) == 2]
    below = [raw_values(switch, {"x1": grid[rows], "y1": grid[columns]}) for switch in mixed]
    edge = low + (high - low) * np.geomspace(INSET, 1, 30)
    near = [raw_values(switch, {"x1": edge, "y1": low}) for switch in mixed]
    curves = [s for s, *v in zip(mixed, below, near, strict=True) if _changes_sign(np.concatenate(v), 0)]
    # A quotient that is 0/0 on the diagonal, as sin(x−y)/(x−y) is, has no kink there.
    bottoms = [part.args[1] for part in walk(kernel) if isinstance(part, Call) and part.name == "div"]
    on_diagonal = any(
        (abs(raw_values(switch, {"x1": grid, "y1": grid})) <= NOISE * np.nanmax(abs(values))).any()
        for switch, values in zip(mixed, below, strict=True)
        if switch not in bottoms or _is_folded(kernel, switch)
    )
    lines = [switch for switch in switches(kernel) if variables(switch) == {"x1"}]
    places = np.concatenate([[], *(breakpoints(call("abs", line), low, high) for line in lines)])
    sources = np.r_[low, high, places]
    for _ in range(3):  # A kink at s reappears, weaker, wherever a curve passes through (x, s).
        images = [
            zeros(substitute(curve, {"y1": number(source)}), low, high)
            for curve in curves
            for source in sources[:8].tolist()
        ]
        sources = np.setdiff1d(inside(np.concatenate([[], *images]), low, high), places)
        places = np.r_[places, sources[:8]]
    has_cusps = any(map(_can_make_cusp, walk(kernel)))
    return Creases(on_diagonal, tuple(curves), has_cusps, tuple(inside(places, low, high).tolist()))


def _is_folded(kernel: Node, switch: Node) -> bool:
    return any(part in (call("abs", switch), call("sqrt", switch)) for part in walk(kernel))


def _can_make_cusp(node: Node) -> bool:
    match node:
        case Call("pow", (base, exponent)) if variables(base):
            return not (isinstance(exponent, Number) and exponent.value.denominator == 1)
        case Call("sqrt" | "log" | "asin" | "acos" | "matern_profile"):
            return bool(variables(node))
    return False


def _changes_sign(values: Floats, axis: int | tuple[int, ...]) -> Array:
    return np.asarray((values > 0).any(axis=axis) & (values < 0).any(axis=axis))


def is_sharp(kernel: Node, edges: Vector) -> bool:
    """Whether a cusp or a narrow ridge on the diagonal is beyond polynomials on these panels."""
    order = FINE + _SPARE_NODES
    y = edges[:-1] + np.diff(edges) / 100
    x = y[:, None] + (edges[1:] - y)[:, None] * gauss(order)[0]
    coefficients = values_at(kernel, x, y[:, None]) @ to_legendre(order).T
    peaks = values_at(kernel, y, y)
    misfit = abs(coefficients @ legendre(np.zeros(1), order)[0] - peaks)
    return bool(misfit.max() > TEN_DIGITS * max(abs(coefficients).max(), abs(peaks).max()))


def galerkin_matrix(kernel: Node, creases: Creases, edges: Vector, order: int, sharp: bool) -> Matrix:
    count = len(edges) - 1
    nodes = panel_nodes(edges, order)
    matrix = np.empty((nodes.size, nodes.size))
    blocks = matrix.reshape(count, order, count, order)
    if count > 1:
        later, earlier = np.tril_indices(count, -1)
        below = values_at(kernel, nodes[later, :, None], nodes[earlier, None, :])
        blocks[later, :, earlier], blocks[earlier, :, later] = below, below.transpose(0, 2, 1)
    basis = legendre_at_nodes(order)

    def put(row: int, column: int, moments: Matrix) -> None:
        block = basis @ moments @ basis.T
        blocks[column, :, row] = block.T
        blocks[row, :, column] = block + block.T if row == column else block

    for panel, moments in enumerate(_triangle_moments(kernel, edges, order, sharp)):
        put(panel, panel, moments)
    if sharp:
        shares, weights = _rule(order, graded=True)
        weighted = legendre(shares, order) * weights[:, None]
        places = edges[:-1, None] + np.diff(edges)[:, None] * shares
        for row, column in _near_pairs(edges):
            put(row, column, weighted.T @ values_at(kernel, places[row, :, None], places[column]) @ weighted)
    if creases.curves:
        rows, columns = _crossed_pairs(creases.curves, edges)
        rule = _rule(order, creases.has_cusps)
        block_moments = _split_moments(kernel, creases.curves, edges, (rows, columns), rule, order)
        for row, column, moments in zip(rows, columns, block_moments, strict=True):
            put(row, column, moments)
    return matrix


def values_needed(creases: Creases, edges: Vector, order: int, sharp: bool) -> int:
    """About how many values of the kernel `galerkin_matrix` takes."""
    count = len(edges) - 1
    needed = math.comb(count, 2) * order**2 + count * len(_triangle(order, sharp)[0])
    if sharp:
        needed += len(_near_pairs(edges)) * len(_rule(order, graded=True)[0]) ** 2
    if creases.curves:  # A curve cuts a block into about three pieces.
        crossed = len(_crossed_pairs(creases.curves, edges)[0])
        needed += 3 * crossed * len(_rule(order, creases.has_cusps)[0]) ** 2
    return needed


def _rule(order: int, graded: bool) -> Rule:
    return tanh_sinh(5 * order) if graded else gauss(order + _SPARE_NODES)


@cached(8)
def _triangle(order: int, graded: bool) -> tuple[Vector, Vector, Matrix, Matrix]:
    """Points x, y of the triangle y < x in the unit square, by their distance and their place along the
    diagonal; and the polynomials in x, with the weights, and in y."""
    (distances, across), (shares, along) = _rule(order, graded), gauss(order + _SPARE_NODES)
    y = np.outer(1 - distances, shares)
    x = (y + distances[:, None]).ravel()
    weights = np.outer(across * (1 - distances), along).ravel()
    return x, y.ravel(), np.ascontiguousarray(legendre(x, order).T * weights), legendre(y.ravel(), order)


def _triangle_moments(kernel: Node, edges: Vector, order: int, graded: bool) -> list[Matrix]:
    x, y, in_x, in_y = _triangle(order, graded)
    starts, widths = edges[:-1, None], np.diff(edges)[:, None]
    return [(in_x * values) @ in_y for values in values_at(kernel, starts + widths * x, starts + widths * y)]


def _near_pairs(edges: Vector) -> list[tuple[int, int]]:
    """Panels that nearly touch, and the two at the ends, which touch on a circle."""
    widths = np.diff(edges)
    rows, columns = np.tril_indices(len(widths), -1)
    gaps = edges[rows] - edges[columns + 1]
    around = (edges[-1] - edges[rows + 1]) + (edges[columns] - edges[0])
    is_near = np.minimum(gaps, around) < 0.15 * np.maximum(widths[rows], widths[columns])
    return list(zip(rows[is_near].tolist(), columns[is_near].tolist(), strict=True))


def _crossed_pairs(curves: tuple[Node, ...], edges: Vector) -> tuple[Array, Array]:
    rows, columns = np.tril_indices(len(edges) - 1)
    places = edges[:-1, None] + np.diff(edges)[:, None] * np.linspace(INSET, 1 - INSET, 9)
    x, y = places[rows, :, None], places[columns, None, :]
    signs = [_changes_sign(raw_values(curve, {"x1": x, "y1": np.minimum(x, y)}), (1, 2)) for curve in curves]
    is_crossed = np.any(signs, axis=0)
    return rows[is_crossed], columns[is_crossed]


def _split_moments(
    kernel: Node, curves: tuple[Node, ...], edges: Vector, pairs: tuple[Array, Array], rule: Rule, order: int
) -> Floats:
    """∬ Pᵢ(x) k(x, y) Pⱼ(y) over the part y < x of each pair of panels, split wherever a curve passes."""
    rows, columns = pairs
    widths = np.diff(edges)
    moments = np.zeros((len(rows), order, order))
    if not len(rows):
        return moments
    folded = call("add", *(call("abs", curve) for curve in curves))
    bottom, top = edges[columns], edges[columns + 1]
    # The inner integral has a kink in x where a curve enters or leaves the block.
    sides = [
        substitute(folded, {"y1": side}) for side in (Symbol("s"), call("min", Symbol("t"), Symbol("x1")))
    ]
    outer = Bound("integral", call("add", *sides), "x1", ZERO, ZERO)
    at = {"s": bottom[:, None], "t": top[:, None]}
    pair, x, x_weights = _composite(smooth_pieces(outer, at, edges[rows], edges[rows + 1], raw_values), rule)
    pair, x, x_weights = np.repeat(pair, x.shape[1]), x.ravel(), x_weights.ravel()
    inner = Bound("integral", folded, "y1", ZERO, ZERO)
    y_cuts = smooth_pieces(inner, {"x1": x[:, None]}, bottom[pair], np.minimum(top[pair], x), raw_values)
    for block, (row, column) in enumerate(zip(rows, columns, strict=True)):
        here = pair == block
        line, y, y_weights = _composite(y_cuts[here], rule)
        values = values_at(kernel, x[here][line, None], y) * y_weights / widths[column]
        in_y = np.einsum("ab,abj->aj", values, legendre((y - edges[column]) / widths[column], order))
        in_x = legendre((x[here] - edges[row]) / widths[row], order) * x_weights[here, None] / widths[row]
        moments[block] = in_x[line].T @ in_y
    return moments


def _composite(cuts: Matrix, rule: Rule) -> tuple[Array, Matrix, Matrix]:
    """For each piece between two cuts of a row: that row, and the rule's nodes and weights on the piece."""
    lengths = np.diff(cuts, axis=1)
    rows, pieces = np.nonzero(lengths > SUM_ROUNDING * (cuts[:, -1:] - cuts[:, :1]))
    length = lengths[rows, pieces, None]
    return rows, cuts[rows, pieces, None] + length * rule[0], length * rule[1]
