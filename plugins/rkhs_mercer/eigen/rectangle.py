"""The eigenproblem on a rectangle, for a kernel or a density that is no product."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from rkhs_mercer.cost import affordable_orders, allows_balls
from rkhs_mercer.eigen.finite import density_at
from rkhs_mercer.eigen.modes import GOAL, Cubature, Modes, Spectrum, float_modes
from rkhs_mercer.eigen.precise import BallGram, precise_modes
from rkhs_mercer.eigen.product import along, tensor_rule
from rkhs_mercer.measure import inside
from rkhs_mercer.narrow import hidden_feature
from rkhs_mercer.quadrature import gauss, interpolated, legendre, legendre_at_nodes, panel_nodes
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import (
    Axis,
    Box,
    Node,
    as_balls,
    call,
    finite_values,
    number,
    pair_coordinates,
    raw_values,
    switches,
    variables,
)
from rkhs_studio.kernels import Gram
from rkhs_studio.numerics import breakpoints, strips
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import ROOT_ROUNDING

_SMOOTH_ORDERS = (9, 12, 16, 21, 28, 37, 48)
_KINKED_ORDERS = (6, 9, 12, 16, 21)
_MAX_NODES = 2400
#: Once a narrow feature is seen, it takes two gaps to tell how fast they shrink.
_LEAST_ORDERS = 3
#: High precision is costly in two dimensions, so it waits until rounding leaves fewer digits.
_ACCEPTED = 1e-8

Edges = tuple[Vector, Vector]


def rectangle_spectra(
    kernel: Node, density: Node, domain: Box, count: int, progress: Progress
) -> Iterator[Spectrum]:
    """Answers from ever more nodes, until two agree."""
    has_kink, edges, orders = _plan(kernel, density, domain)
    offset = max(min(abs(axis.low), abs(axis.high)) / (axis.high - axis.low) for axis in domain.axes)
    noise = float(np.spacing(offset))
    earlier: Modes | None = None
    earlier_gaps: Vector = np.zeros(0)
    is_precise = False
    while orders:
        order = orders[0]
        progress.update(order / orders[-1], "Eigenvalues")
        points, weights = _rule(density, edges, order)
        with blame("kernel"):
            if is_precise:
                bits = earlier.bits if earlier else 0
                modes = precise_modes(partial(_ball_gram, kernel, points), weights, count, progress, bits)
            elif has_kink:
                modes = float_modes(_galerkin_matrix(kernel, domain, order, progress), weights, count, noise)
            else:
                modes = float_modes(Gram(kernel, points).dense(), weights, count, noise)
        if earlier:
            gaps = modes.gaps(earlier)
            widened = _widened(gaps, earlier_gaps, modes)
            yield _spectrum(kernel, density, edges, order, modes, widened, has_kink)
            earlier_gaps = gaps
            if (gaps <= GOAL * modes.eigenvalues + 5 * modes.rounding).all():
                can_improve = not (is_precise or has_kink) and allows_balls(kernel, len(points) * 2 * count)
                if not (can_improve and modes.is_limited_by_rounding(gaps, count, _ACCEPTED)):
                    return
                earlier, is_precise, orders = None, True, [order * 3 // 4, *orders]
                continue
        earlier, orders = modes, orders[1:]


def _plan(kernel: Node, density: Node, domain: Box) -> tuple[bool, Edges, list[int]]:
    """Whether the kernel has a kink, the panels, and the orders to try, which see every narrow feature."""
    if any(math.isinf(axis.high - axis.low) for axis in domain.axes):
        message = (
            "On an unbounded box, the kernel and the density must each be a product over the coordinates."
        )
        raise InputError(message, "domain")
    has_kink = _has_kink(kernel, domain)
    edges = _edges([] if has_kink else [kernel, density], domain)
    panels = (len(edges[0]) - 1) * (len(edges[1]) - 1)
    orders = [n for n in (_KINKED_ORDERS if has_kink else _SMOOTH_ORDERS) if panels * n**2 <= _MAX_NODES]
    if len(orders) < 2:
        raise InputError("The kernel and the density have too many kinks on this rectangle.", "density")

    def values_needed(n: int) -> int:
        return 8 * (n + 2) ** 3 * (n + 4) if has_kink else (panels * n**2) ** 2

    orders = affordable_orders(kernel, domain.window(), orders, values_needed)
    for name, formula in (("kernel", kernel), ("density", density)):
        for first in reversed(range(len(orders) - 1)):
            if (place := hidden_feature(formula, edges, (orders[first], orders[first + 1]))) is not None:
                orders = orders[first + 1 :]
                if len(orders) < _LEAST_ORDERS:
                    raise InputError(
                        f"The {name} has a narrow feature near ({place[0]:.4g}, {place[1]:.4g}) that the "
                        "nodes on this rectangle cannot resolve. Widen the feature, or take a smaller box.",
                        name,
                    )
                break
    return has_kink, edges, orders


def _widened(gaps: Vector, earlier_gaps: Vector, modes: Modes) -> Vector:
    """At a singularity the gaps shrink slowly and unevenly, and all the later ones are still to come."""
    earlier = np.r_[earlier_gaps, np.zeros(len(gaps))][: len(gaps)]
    is_slow = (gaps > ROOT_ROUNDING * modes.eigenvalues + 5 * modes.rounding) & (earlier > 0)
    ratios = np.minimum(gaps / np.where(is_slow, earlier, 1), 0.97)
    return np.where(is_slow, np.maximum(gaps / (1 - ratios), earlier / 10), gaps)


def _ball_gram(kernel: Node, points: Matrix, _: int) -> BallGram:
    return BallGram(kernel, as_balls(points))


def _has_kink(kernel: Node, domain: Box) -> bool:
    x, y = domain.sample(200, seed=1), domain.sample(200, seed=2)
    for switch in switches(kernel):
        if {name[0] for name in variables(switch)} == {"x", "y"}:
            on, off = (raw_values(switch, pair_coordinates(x, other)) for other in (x, y))
            if (on == 0).all() or min(on.min(), off.min()) < 0 < max(on.max(), off.max()):
                return True
    return False


def _edges(formulas: list[Node], domain: Box) -> Edges:
    """The ends of each axis, and the lines across it on which a formula has a kink."""
    edge_sets = []
    for index, axis in enumerate(domain.axes):
        lines = [s for node in formulas for s in switches(node) if variables(s) == {f"x{index + 1}"}]
        low, high = axis.low, axis.high
        places = [breakpoints(call("abs", along(line, index, np.zeros(2))), low, high) for line in lines]
        edge_sets.append(np.r_[low, inside(np.concatenate([[], *places]), low, high), high])
    return edge_sets[0], edge_sets[1]


def _rule(density: Node, edges: Edges, order: int) -> tuple[Matrix, Vector]:
    first, second = (
        (panel_nodes(part, order), np.outer(np.diff(part), gauss(order)[1]).ravel()) for part in edges
    )
    points, weights = tensor_rule(first, second)
    return points, weights * density_at(density, points)


def _galerkin_matrix(kernel: Node, domain: Box, order: int, progress: Progress) -> Matrix:
    """The kernel's projection onto polynomials, at the nodes.

    The outer integral runs over the offset x − y, on triangles with a corner at 0 and sides along the axes
    and the diagonals. In coordinates that start at that corner, ‖x−y‖ and |xᵢ−yᵢ| are smooth.
    """
    (radii, radial), (slopes, angular) = gauss(2 * order + 4), gauss(order + 4)
    longer, shorter = np.repeat(radii, len(slopes)), np.outer(radii, slopes).ravel()
    offset_weights = np.outer(radial * radii, angular).ravel()
    shares, weights = gauss(order + 2)
    moments = np.zeros((order**2, order**2))

    def pairs(offsets: Vector, axis: int) -> tuple[Matrix, Matrix, Matrix]:
        lengths = 1 - abs(offsets)[:, None]
        y = np.maximum(-offsets, 0)[:, None] + lengths * shares
        x = y + offsets[:, None]
        in_x = legendre(x, order) * (lengths * weights)[..., None]
        products = in_x[..., None] * legendre(y, order)[..., None, :]
        low, high = domain.axes[axis].low, domain.axes[axis].high
        return low + (high - low) * x, low + (high - low) * y, products.reshape(len(x), len(shares), -1)

    # The offsets with x1 < y1 give the transpose.
    for first, second in ((longer, shorter), (shorter, longer), (longer, -shorter), (shorter, -longer)):
        for part in strips(len(first), 96):
            progress.update(order / _KINKED_ORDERS[-1], "Eigenvalues")
            (x1, y1, along_first), (x2, y2, along_second) = pairs(first[part], 0), pairs(second[part], 1)
            at = {"x1": x1[:, :, None], "y1": y1[:, :, None], "x2": x2[:, None, :], "y2": y2[:, None, :]}
            inner = (finite_values(kernel, at) * offset_weights[part, None, None]) @ along_second
            moments += along_first.reshape(-1, order**2).T @ inner.reshape(-1, order**2)
    half = moments.reshape((order,) * 4).transpose(0, 2, 1, 3).reshape(order**2, -1)
    basis = np.kron(legendre_at_nodes(order), legendre_at_nodes(order))
    return np.asarray(basis @ (half + half.T) @ basis.T)


def _spectrum(
    kernel: Node, density: Node, edges: Edges, order: int, modes: Modes, gaps: Vector, has_kink: bool
) -> Spectrum:
    sizes = [order * (len(part) - 1) for part in edges]
    grid = modes.values.reshape(*sizes, len(gaps))

    def functions(points: Matrix) -> Matrix:
        first, second = (interpolated(edges[i], np.eye(sizes[i]), points[:, i]) for i in range(2))
        return np.asarray(sum(first[:, i, None] * (second @ grid[i]) for i in range(sizes[0])))

    def rules(function: Node) -> list[Cubature]:
        panels = _with_kinks(edges, function, density)
        return [Cubature(*_rule(density, panels, n)) for n in (order + 12, order + 29)]

    trace, doubt = _trace(kernel, density, tuple(tuple(part.tolist()) for part in edges))
    method = f"{'Legendre–Galerkin' if has_kink else 'Gauss–Nyström'} on {sizes[0]} × {sizes[1]} nodes"
    window = tuple((float(part[0]), float(part[-1])) for part in edges)
    spectrum = modes.spectrum(modes.errors(gaps), functions, rules, trace, method, window)
    return spectrum.held_against_trace(_trace_on(kernel, *_rule(density, edges, order)), doubt)


def _trace_on(kernel: Node, points: Matrix, weights: Vector) -> float:
    return float(finite_values(kernel, pair_coordinates(points, points)) @ weights)


@cached(16)
def _trace(kernel: Node, density: Node, edges: tuple[tuple[float, ...], ...]) -> tuple[float, float]:
    """The trace, to the digits on which two rules finer than the solver's agree, and its error."""
    panels = _with_kinks((np.array(edges[0]), np.array(edges[1])), density)
    coarse, fine = (_trace_on(kernel, *_rule(density, panels, order)) for order in (64, 90))
    gap = abs(fine - coarse)
    trace = round(fine, -math.ceil(math.log10(gap))) if gap else fine
    return trace, gap + abs(trace - fine)


def _with_kinks(edges: Edges, *formulas: Node) -> Edges:
    box = Box(tuple(Axis(number(float(part[0])), number(float(part[-1]))) for part in edges))
    more = _edges(list(formulas), box)
    first, second = (np.union1d(a, b if len(b) < 12 else []) for a, b in zip(edges, more, strict=True))
    return first, second
