"""The eigenproblem on a ball, or on all of Rᵈ, for a kernel and a density that no rotation changes.

Each eigenfunction is a spherical harmonic times a function of the radius.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rkhs_mercer.cost import affordable_orders, allows_balls
from rkhs_mercer.eigen.interval import BESIDE
from rkhs_mercer.eigen.modes import GOAL, Cubature, Factor, Modes, Spectrum
from rkhs_mercer.eigen.radial import ORDERS, RadialModes, RadialProblem, in_balls, in_floats
from rkhs_mercer.eigen.rotations import ANGLE, on_ray
from rkhs_mercer.eigen.sphere import harmonics_at
from rkhs_mercer.eigen.weight import weight_on
from rkhs_mercer.quadrature import gauss, interpolated, panel_nodes
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.calculus import SECOND, attempt, is_polynomial, normal
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import ZERO, Axis, Node, Symbol, call, number, raw_values, substitute
from rkhs_studio.numerics import harmonic_count, sphere_area, sphere_rule
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import BELOW_ROUNDING, ROUGH

_MAX_DEGREE = 128
_MAX_ROUGH_ORDER = 72
_MAX_NODES, _MAX_PRECISE_NODES = 420, 80
#: High precision is costly here, so it waits until rounding leaves fewer digits.
_ACCEPTED = 1e-10
_MAX_RULE = 2_000_000


def ball_spectra(
    kernel: Node, polar: Node, density: Node, dimension: int, radii: Axis, count: int, progress: Progress
) -> Iterator[Spectrum]:
    """Answers from ever more nodes, until two agree. `polar` and `density` are in the radii and the angle."""
    shell = call("mul", density, call("pow", Symbol("x1"), number(dimension - 1)))
    diagonal = on_ray(polar, ZERO)
    if np.isnan(raw_values(diagonal, {"x1": gauss(5)[0]})).all():
        diagonal = on_ray(polar, number(BESIDE))
    weight = weight_on(shell, diagonal, radii, BELOW_ROUNDING / 10, from_start=True)
    problem = RadialProblem(polar, dimension, weight, count, attempt(SECOND / 5, lambda: _degree_of(kernel)))
    panels = len(problem.edges) - 1
    if panels * ORDERS[1] > _MAX_NODES:
        raise InputError("The density has too many kinks or singularities along the radius.", "density")
    orders = [order for order in ORDERS if order * panels <= _MAX_NODES]
    orders = [order for order in orders if order <= _MAX_ROUGH_ORDER or not problem.is_rough]
    orders = affordable_orders(polar, [(0, float(problem.edges[-1]))], orders, problem.values_needed)
    earlier: RadialModes | None = None
    highest, is_precise, errors = 8, False, [np.inf, np.inf]
    while orders:
        order, *orders = orders
        progress.update(order / ORDERS[-1], "Eigenvalues")
        with blame("kernel"):
            solution = _with_all_degrees(problem, order, highest, is_precise, progress)
        highest = len(solution.radial) - 1
        if earlier:
            spectrum, modes, gaps = _spectrum(problem, solution, earlier, order)
            yield spectrum
            errors.append(float(spectrum.relative_errors.max(initial=0)))
            if (gaps <= GOAL * modes.eigenvalues + 5 * modes.rounding).all():
                is_cheap = allows_balls(polar, problem.values_needed(order))
                can_improve = is_cheap and not (is_precise or problem.is_rough)
                if not (can_improve and modes.is_limited_by_rounding(gaps, count, _ACCEPTED)):
                    return
                orders = [n for n in ORDERS if n >= order * 2 // 3 and n * panels <= _MAX_PRECISE_NODES]
                earlier, is_precise, errors = None, True, [np.inf, np.inf]
                continue
            if errors[-3] / 10 < errors[-1] < ROUGH:  # A kink that the rules do not follow.
                return
        earlier = solution


def _degree_of(kernel: Node) -> int | None:
    if not is_polynomial(form := normal(kernel)):
        return None
    in_x = (sum(power for atom, power in monomial if atom.name[0] == "x") for monomial in form.terms)
    return int(max(in_x, default=0))


def _with_all_degrees(
    problem: RadialProblem, order: int, highest: int, is_precise: bool, progress: Progress
) -> RadialModes:
    """Takes more degrees until no later one can have one of the leading eigenvalues."""
    while True:
        highest = highest if problem.last_degree is None else min(problem.last_degree, _MAX_DEGREE)
        solution = (
            in_balls(problem, order, highest, progress) if is_precise else in_floats(problem, order, highest)
        )
        if highest == problem.last_degree:
            return replace(solution, later=0.0)
        eigenvalues = _gathered(problem, solution)[0].eigenvalues
        has_died_out = not any(len(modes.eigenvalues) for modes in solution.radial[-2:])
        is_enough = len(eigenvalues) == problem.count and solution.later < eigenvalues[-1]
        if is_enough or has_died_out or highest == _MAX_DEGREE:
            return solution
        progress.update(order / ORDERS[-1], "Eigenvalues")
        highest = min(highest * 3 // 2, _MAX_DEGREE)


def _gathered(problem: RadialProblem, solution: RadialModes) -> tuple[Modes, list[tuple[int, int]]]:
    """The leading eigenpairs, each as often as it occurs, with its degree and its rank in that degree."""
    every = [
        (-value, degree, rank)
        for degree, modes in enumerate(solution.radial)
        for rank, value in enumerate(modes.eigenvalues.tolist())
    ]
    listed: list[tuple[int, int]] = []
    for _, degree, rank in sorted(every)[: problem.count]:
        listed += [(degree, rank)] * min(
            harmonic_count(problem.dimension, degree), problem.count - len(listed)
        )
    radial, weights = solution.radial, solution.radial[0].weights
    is_complete = not solution.later and all(modes.is_complete for modes in radial)
    rank = sum(harmonic_count(problem.dimension, degree) for _, degree, _ in every)
    modes = Modes(
        np.array([radial[degree].eigenvalues[k] for degree, k in listed]),
        np.array([radial[degree].rounding[k] for degree, k in listed]),
        np.reshape([radial[degree].values[:, k] for degree, k in listed], (len(listed), len(weights))).T,
        weights,
        is_complete and rank == len(listed),
        max(modes.bits for modes in radial),
    )
    return modes, listed


def _spectrum(
    problem: RadialProblem, solution: RadialModes, earlier: RadialModes, order: int
) -> tuple[Spectrum, Modes, Vector]:
    dimension, edges, weight = problem.dimension, problem.edges, problem.weight
    modes, listed = _gathered(problem, solution)
    gaps = modes.gaps(_gathered(problem, earlier)[0])
    degrees = np.array([degree for degree, _ in listed], int)
    # Two eigenvalues of one degree can follow each other in the list, and each starts the basis again.
    starts = [j for j, pair in enumerate(listed) if pair not in listed[:j]]
    runs = np.split(degrees, starts[1:])

    def functions(points: Matrix) -> Matrix:
        radii = np.linalg.norm(points, axis=1)
        directions = np.where(radii[:, None] > 0, points, np.eye(1, dimension))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        return np.asarray(interpolated(edges, modes.values, radii) * harmonics(directions))

    def harmonics(directions: Matrix) -> Matrix:
        return np.hstack([harmonics_at(directions, run.tolist()) for run in runs])

    def rule(spare: int) -> Cubature:
        radii, angular = panel_nodes(edges, order + spare).ravel(), int(degrees.max(initial=0)) + spare
        if 2 * len(radii) * angular ** (dimension - 1) > _MAX_RULE:
            raise InputError(f"A function's series is too costly in {dimension} dimensions.", "domain")
        directions, weights = sphere_rule(dimension, angular)
        along = Factor(weight.weights(edges, order + spare).ravel(), interpolated(edges, modes.values, radii))
        around = Factor(weights, harmonics(directions))
        return Cubature(np.kron(radii[:, None], directions), np.kron(along.weights, weights), (along, around))

    def rules(_: Node) -> list[Cubature]:
        return [rule(8), rule(16)]

    area = float(sphere_area(dimension))
    errors = modes.errors(gaps) + weight.relative_doubt * modes.eigenvalues + area * weight.left_out
    along_ray = substitute(problem.kernel, {ANGLE.name: ZERO})
    errors += weight.tip_errors(along_ray, panel_nodes(edges, order).ravel(), modes, area)
    kind = "Legendre–Galerkin" if problem.is_rough else "Gauss–Nyström"
    method = f"spherical harmonics, and {kind} on {len(modes.weights)} radii"
    reach = weight.window(edges, order)[1]
    spectrum = modes.spectrum(
        errors, functions, rules, area * weight.trace, method, ((-reach, reach),) * dimension
    )
    spectrum = replace(
        spectrum, degrees=degrees, unseen=solution.later, has_full_support=weight.has_full_support
    )
    return spectrum.held_against_trace(solution.trace, area * weight.trace_doubt), modes, gaps
