"""The eigenproblem on an interval, bounded or not: panels are split until two orders of polynomial agree."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.eigen.blocks import Creases, creases_of, galerkin_matrix, is_sharp, values_needed
from rkhs_mercer.eigen.modes import EPSILON, GOAL, Cubature, Modes, Spectrum, float_modes
from rkhs_mercer.eigen.precise import MAX_ENTRIES, BallGram, precise_modes, triangle_blocks
from rkhs_mercer.eigen.weight import Weight, weight_on
from rkhs_mercer.measure import COARSE, FINE, GRADING, merged, resolving_edges
from rkhs_mercer.narrow import seeing_edges
from rkhs_mercer.quadrature import ball_gauss, gauss, interpolated, panel_nodes, to_legendre
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import (
    TWO,
    ZERO,
    Axis,
    Call,
    Node,
    Symbol,
    affordable_values,
    call,
    finite_values,
    has_bound,
    is_affordable,
    number,
    raw_values,
    rebuild,
    require_affordable,
    substitute,
)
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import BELOW_ROUNDING, DISTINCT, TINY, UNIT_ROUNDING

_MAX_PANELS = 90
#: For a kernel that holds an integral or an infinite sum.
_MAX_SLOW_PANELS = 12
#: A step off the diagonal that no float notices, and that spares the formula its 0/0.
BESIDE = 1e-30


@dataclass(frozen=True, eq=False)
class _Problem:
    kernel: Node
    weight: Weight
    count: int
    #: The interval before its infinite ends are cut off.
    whole: Axis

    @property
    def axis(self) -> Axis:
        return self.weight.axis

    @cached_property
    def creases(self) -> Creases:
        return creases_of(self.kernel, self.axis.low, self.axis.high)

    @cached_property
    def edges(self) -> Vector:
        edges = merged(self.weight.edges, np.array(self.creases.places))
        return seeing_edges(self.kernel, edges, (COARSE, FINE))


def interval_spectra(
    kernel: Node, density: Node, axis: Axis, count: int, progress: Progress
) -> Iterator[Spectrum]:
    """Answers that tend to improve."""
    problem = _cut(kernel, density, axis, count, BELOW_ROUNDING / 10)
    for edges, modes, gaps in _float_answers(problem, progress):
        yield _spectrum(problem, edges, modes, gaps)
    eigenvalues = modes.eigenvalues
    if not modes.is_limited_by_rounding(gaps, count) or not allows_balls(kernel):
        return
    creases = problem.creases
    is_rough = creases.curves or (creases.has_cusps and creases.on_diagonal)
    if is_rough and len(eigenvalues) == count and modes.rounding[-1] < DISTINCT * eigenvalues[-1]:
        return  # The rules in high precision follow only the diagonal, so they would do no better.
    for _ in range(3):
        if problem.weight.is_cut and len(eigenvalues):
            share = min(_share_for(problem, eigenvalues), BELOW_ROUNDING / 10)
            problem = _cut(kernel, density, axis, count, share)
        start = merged(problem.edges, edges) if creases.on_diagonal or creases.curves else problem.edges
        for spectrum in _precise_answers(problem, start, progress):
            yield spectrum
            eigenvalues = spectrum.eigenvalues
            if len(eigenvalues) and problem.weight.left_out > GOAL * eigenvalues[-1]:
                break
        else:
            return


def diagonal_of(kernel: Node, axis: Axis) -> Node:
    """k(x, x). Where the formula is 0/0 on the whole diagonal, its value right next to it."""
    diagonal = substitute(kernel, {"y1": Symbol("x1")})
    if np.isnan(raw_values(diagonal, {"x1": panel_nodes(np.array(axis.window()), 5)})).all():
        return substitute(kernel, {"y1": call("add", Symbol("x1"), number(BESIDE))})
    return _without_ties(diagonal)


def _without_ties(node: Node) -> Node:
    """Without u − u and min(u, u), which would be searched for kinks."""
    match node := rebuild(node, _without_ties):
        case Call("add", (first, Call("neg", (second,)))) if first == second:
            return ZERO
        case Call("min" | "max", (first, second)) if first == second:
            return first
    return node


def _share_for(problem: _Problem, eigenvalues: Vector) -> float:
    """The share of the trace that may be cut off, if the eigenvalues go on falling as they have."""
    fall = (eigenvalues[-1] / problem.weight.trace) ** (problem.count / len(eigenvalues))
    return max(UNIT_ROUNDING * float(fall), TINY)


def _cut(kernel: Node, density: Node, axis: Axis, count: int, share: float) -> _Problem:
    problem = _Problem(kernel, weight_on(density, diagonal_of(kernel, axis), axis, share), count, axis)
    if len(problem.edges) > _MAX_PANELS:
        subject = "The kinks and narrow features of the density and the kernel"
        raise InputError(f"{subject} need more than {_MAX_PANELS} panels on this domain.", "density")
    return problem


def _float_answers(problem: _Problem, progress: Progress) -> Iterator[tuple[Vector, Modes, Vector]]:
    low, high = problem.axis.low, problem.axis.high
    most = _MAX_PANELS if is_affordable(problem.kernel) else _MAX_SLOW_PANELS
    edges, allowance = _first_edges(problem, most), affordable_values(problem.kernel, [(low, high)])
    while (needed := _values_on(problem, edges)) > allowance and len(edges) > len(problem.edges):
        most = min(most, len(edges)) - 1
        edges = _first_edges(problem, most)
    require_affordable(problem.kernel, [(low, high)], needed, "kernel")
    # Far from 0, the rounding of the nodes themselves shakes the kernel.
    noise = EPSILON * max(min(abs(low), abs(high)) / (high - low) - 1, 0) * (low * high > 0)
    worst, stalls = math.inf, 0
    for step in range(14):
        progress.update(step / 14, "Eigenvalues")
        with blame("kernel"):
            sharp = is_sharp(problem.kernel, edges)
            coarse, fine = (
                float_modes(
                    galerkin_matrix(problem.kernel, problem.creases, edges, order, sharp),
                    problem.weight.weights(edges, order).ravel(),
                    problem.count,
                    noise,
                )
                for order in (COARSE, FINE)
            )
        gaps = fine.gaps(coarse)
        yield edges, fine, gaps
        allowed = GOAL * fine.eigenvalues + 5 * fine.rounding
        excess = float((gaps / allowed).max(initial=0))
        stalls += worst / 2 < excess < 1e6
        worst = min(worst, excess)
        finer = _refined(problem, edges, fine, allowed, sharp)
        if excess <= 1 or stalls > 2 or len(finer) - 1 > most:
            return
        if (needed := needed + _values_on(problem, finer)) > allowance:
            return
        edges = finer


def _values_on(problem: _Problem, edges: Vector) -> int:
    """Those that a step on these panels takes of a kernel with a sum or an integral. Others count as free."""
    if not has_bound(problem.kernel):
        return 0
    with blame("kernel"):
        sharp = is_sharp(problem.kernel, edges)
    return sum(values_needed(problem.creases, edges, order, sharp) for order in (COARSE, FINE))


def _first_edges(problem: _Problem, most: int) -> Vector:
    """About five half waves of the last eigenfunction to a panel, if they spread as the mass does."""
    edges = problem.edges
    masses = problem.weight.measure.weights(edges, COARSE).sum(axis=1)
    shares = np.sqrt(masses * np.diff(edges))
    wanted = min((problem.count + 2) / 4.5, most - len(edges))
    pieces = np.maximum(np.ceil(wanted * shares / shares.sum()), 1).astype(int)
    parts = [np.linspace(a, b, n + 1)[:-1] for a, b, n in zip(edges[:-1], edges[1:], pieces, strict=True)]
    return np.concatenate([*parts, edges[-1:]])


def _refined(problem: _Problem, edges: Vector, modes: Modes, allowed: Vector, sharp: bool) -> Vector:
    """Splits the panels on which an eigenfunction has degrees that the coarse order lacks."""
    scaled = modes.values * np.sqrt(modes.weights)[:, None]
    panels = scaled.reshape(len(edges) - 1, FINE, len(allowed)) / np.sqrt(gauss(FINE)[1])[:, None]
    energy = ((to_legendre(FINE)[COARSE:] @ panels) ** 2).sum(axis=1)
    excess = (energy * modes.eigenvalues / allowed).max(axis=1, initial=0)
    is_split = excess > 0.05
    for start, stop, _ in problem.weight.measure.tips:
        is_split &= (edges[:-1] < start) | (edges[1:] > stop)
    if not is_split.any():  # Then it is the kernel that the nodes do not resolve.
        return merged(edges, panel_nodes(edges, 1)[:, 0])
    corners = {problem.axis.low, problem.axis.high, *problem.creases.places}
    added: list[float] = []
    for panel in np.flatnonzero(is_split):
        start, stop = edges[panel : panel + 2].tolist()
        graded = [side for side in ((start, stop), (stop, start)) if side[0] in corners]
        if graded and (sharp or problem.creases.has_cusps):
            levels = np.arange(1, 2 + min(int(math.log10(max(excess[panel], 1)) / 2.5), 3))
            added += [
                corner + (other - corner) / GRADING**level for corner, other in graded for level in levels
            ]
        else:
            added.append((start + stop) / 2)
    return merged(edges, np.array(added))


def _precise_answers(problem: _Problem, edges: Vector, progress: Progress) -> Iterator[Spectrum]:
    """Raises the order on fixed panels. Without a kink this is Nyström's method."""
    has_kink = problem.creases.on_diagonal
    panels = len(edges) - 1

    def gram_at(order: int, bits: int) -> BallGram:
        ends = problem.weight.measure.balls_at(edges)
        nodes = ends[:-1, None] + np.diff(ends)[:, None] * ball_gauss(order, bits)[0]
        blocks = triangle_blocks(problem.kernel, ends, order, bits) if has_kink else ()
        return BallGram(problem.kernel, nodes.reshape(-1, 1), blocks)

    order = COARSE if has_kink else 14 + math.ceil(problem.count / math.sqrt(panels))
    columns = math.inf if has_kink else 2 * problem.count + 20
    earlier: Modes | None = None
    while order <= (32 if has_kink else 400):
        entries = panels * order * int(min(panels * order, columns))
        if entries > MAX_ENTRIES or not allows_balls(problem.kernel, entries):
            return
        weights = problem.weight.weights(edges, order).ravel()
        bits = earlier.bits if earlier else 0
        modes = precise_modes(partial(gram_at, order), weights, problem.count, progress, bits)
        if earlier:
            gaps = modes.gaps(earlier)
            yield _spectrum(problem, edges, modes, gaps)
            if (gaps <= GOAL * modes.eigenvalues + modes.rounding).all():
                return
        earlier, order = modes, order * 4 // 3


def _spectrum(problem: _Problem, edges: Vector, modes: Modes, gaps: Vector) -> Spectrum:
    weight = problem.weight
    order = len(modes.weights) // (len(edges) - 1)
    nodes = panel_nodes(edges, order).ravel()
    errors = modes.errors(gaps) + weight.relative_doubt * modes.eigenvalues + weight.left_out
    errors += weight.tip_errors(problem.kernel, nodes, modes)

    def rules(function: Node) -> list[Cubature]:
        squared = call("mul", call("pow", function, TWO), weight.density)
        both = np.union1d(edges, resolving_edges(squared, problem.axis, problem.whole))
        orders = order, order + 8
        return [
            Cubature(panel_nodes(both, n).reshape(-1, 1), weight.weights(both, n).ravel()) for n in orders
        ]

    def functions(points: Matrix) -> Matrix:
        return interpolated(edges, modes.values, points[:, 0])

    kind = "Gauss–Nyström" if modes.bits > 53 and not problem.creases.on_diagonal else "Legendre–Galerkin"
    method = f"{kind} on {len(nodes):,} nodes"
    spectrum = modes.spectrum(errors, functions, rules, weight.trace, method, (weight.window(edges, order),))
    spectrum = replace(spectrum, has_full_support=weight.has_full_support)
    with blame("kernel"):
        diagonal = finite_values(weight.diagonal, {"x1": nodes})
    return spectrum.held_against_trace(float(abs(diagonal) @ modes.weights), weight.trace_doubt)
