"""On a box, a product of kernels under a product of densities has the products of their eigenpairs."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from rkhs_mercer.cost import allows_balls
from rkhs_mercer.eigen.interval import interval_spectra
from rkhs_mercer.eigen.modes import Cubature, Factor, Spectrum
from rkhs_mercer.eigen.precise import LEAST_EIGENVALUE
from rkhs_mercer.narrow import steep_places
from rkhs_studio.arrays import Array, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    Box,
    Call,
    Node,
    Number,
    Symbol,
    as_balls,
    ball_values,
    call,
    number,
    pair_coordinates,
    raw_values,
    substitute,
    tree_factors,
    variables,
    working_precision,
)
from rkhs_studio.numerics import lattice
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import CONVERGED, SIX_DIGITS, ZERO_BALL

#: The limit on the points of a rule over the whole box, and the fewest that are of use on an axis.
_MAX_RULE, _LEAST_SIDE = 150_000, 10
#: In two dimensions the rule is as fine as the function asks, up to so many points.
_MAX_PLANE_RULE = 25_000_000


def along(node: Node, axis: int, through: Vector) -> Node:
    """The formula on the line through a point that is parallel to an axis, as one in x1 and y1."""
    line = {
        f"{name}{i + 1}": Symbol(f"{name}1") if i == axis else number(place)
        for i, place in enumerate(through.tolist())
        for name in "xy"
    }
    return substitute(node, line)


@cached(32)
def factors_of(node: Node, domain: Box) -> tuple[Node, ...] | None:
    """A factor in x1 and y1 for each axis, if the formula is their product."""
    groups: list[list[Node]] = [[] for _ in domain.axes]
    for factor in _factors(node):
        first, *others = sorted({int(name[1:]) - 1 for name in variables(factor)} or {0})
        if others:
            return _by_values(node, domain)
        groups[first].append(along(factor, first, np.zeros(domain.dimension)))
    lead, *rest = (call("mul", *group) for group in groups)
    # Two factors may both be negative, as in (x₁ − 2)(x₂ − 2). The first takes the others' signs.
    for i, places in enumerate(domain.sample(32, seed=1).T[1:]):
        if np.nansum(raw_values(rest[i], {"x1": places, "y1": places})) < 0:
            lead, rest[i] = call("neg", lead), call("neg", rest[i])
    return lead, *rest


def _factors(node: Node) -> Iterator[Node]:
    for factor in tree_factors(node):
        match factor:
            case Call("exp", (exponent,)):
                yield from (call("exp", term) for term in spread_terms(exponent))
            case Call("pow", (base, Number(power) as exponent)) if power.denominator == 1:
                yield from (call("pow", part, exponent) for part in _factors(base))
            case _:
                yield factor


def spread_terms(node: Node) -> list[Node]:
    """The terms of a sum, with the constants around it multiplied in."""
    if not isinstance(node, Call):
        return [node]
    if node.name == "add":
        return [term for part in node.args for term in spread_terms(part)]
    moving = [i for i, part in enumerate(node.args) if variables(part)]
    if (node.name in ("mul", "neg") and len(moving) == 1) or (node.name == "div" and moving == [0]):
        before, (inner, *after) = node.args[: moving[0]], node.args[moving[0] :]
        return [call(node.name, *before, term, *after) for term in spread_terms(inner)]
    return [node]


def _by_values(node: Node, domain: Box) -> tuple[Node, ...] | None:
    """Its restrictions to the axes through a point, if they reproduce it to 100 digits at random points."""
    x, y = domain.sample(400, seed=1), domain.sample(400, seed=2)
    sizes = np.nan_to_num(raw_values(node, pair_coordinates(x, x)), posinf=0)
    if not (sizes.max() > 0 and allows_balls(node)):
        return None
    center = x[sizes.argmax()]
    first, *others = (along(node, axis, center) for axis in range(domain.dimension))
    at_center = substitute(first, {f"{name}1": number(float(center[0])) for name in "xy"})
    factors = first, *(call("div", other, at_center) for other in others)
    # Pairs at every distance, so that a narrow kernel is seen where it is not 0.
    y = x + (y - x) * np.geomspace(SIX_DIGITS, 1, len(x))[:, None]
    steep = steep_places(node, tuple(domain.window()))
    x, y = np.r_[x, steep, steep], np.r_[y, steep, np.broadcast_to(center, steep.shape)]

    def is_product(x: Array, y: Array) -> bool:
        parts = (ball_values(part, {"x1": x[:, i], "y1": y[:, i]}) for i, part in enumerate(factors))
        misfits = ball_values(node, pair_coordinates(x, y)) - math.prod(parts)
        return all(abs(misfit) < ZERO_BALL * sizes.max() for misfit in misfits)

    with working_precision(400):
        # Most formulas that fail do so on a few points.
        holds = all(
            is_product(as_balls(x[rows]), as_balls(y[rows])) for rows in (slice(396, 400), slice(None))
        )
    return factors if holds else None


def product_spectra(
    kernels: Sequence[Node], densities: Sequence[Node], domain: Box, count: int, progress: Progress
) -> Iterator[Spectrum]:
    """Answers that improve with those of the factors. Equal factors are solved once."""
    problems = list(zip(kernels, densities, domain.axes, strict=True))
    answers = {problem: interval_spectra(*problem, count, progress) for problem in problems}
    best = {problem: next(spectra).resolved() for problem, spectra in answers.items()}
    yield (spectrum := _product([best[problem] for problem in problems], count))
    while answers and (len(spectrum) < count or spectrum.relative_errors.max() > CONVERGED):
        for problem in list(answers):
            if (better := next(answers[problem], None)) is None:
                del answers[problem]
            else:
                best[problem] = max(
                    better.resolved(), best[problem], key=lambda f: (f.is_complete, f.digits())
                )
        yield (spectrum := _product([best[problem] for problem in problems], count))


def _product(factors: Sequence[Spectrum], count: int) -> Spectrum:
    eigenvalues, indices = np.ones(1), np.zeros((1, 0), int)
    for factor in factors:
        products = np.outer(eigenvalues, factor.eigenvalues)
        rows, columns = np.unravel_index(
            np.argsort(-products, axis=None, kind="stable")[:count], products.shape
        )
        eigenvalues, indices = products[rows, columns], np.c_[indices[rows], columns]
    if len(eigenvalues):
        # Below these, a product with an eigenvalue that was not computed could belong in the list.
        shares = [
            f.eigenvalues[-1] / f.eigenvalues[0] for f in factors if not f.is_complete and len(f) < count
        ]
        is_kept = eigenvalues >= max(
            eigenvalues[0] * max(shares, default=0) * (1 - CONVERGED), LEAST_EIGENVALUE
        )
        eigenvalues, indices = eigenvalues[is_kept], indices[is_kept]
    columns_of = list(zip(factors, indices.T, strict=True))
    window = tuple(factor.window[0] for factor in factors)

    def functions(points: Matrix) -> Matrix:
        return reduce(
            np.multiply, (_factor_at(*pair, x) for pair, x in zip(columns_of, points.T, strict=True))
        )

    def rules(function: Node) -> list[Cubature]:
        through = inner_point(window)
        on_axes = [factor.rules(along(function, axis, through)) for axis, factor in enumerate(factors)]
        if len(factors) == 2:
            if len(on_axes[0][1].weights) * len(on_axes[1][1].weights) > _MAX_PLANE_RULE:
                raise InputError(f"The function's series would need more than {_MAX_PLANE_RULE:,} nodes.")
            return [joined([rule[:2] for rule in pair]) for pair in zip(*on_axes, strict=True)]
        if (side := int(_MAX_RULE ** (1 / len(factors)))) < _LEAST_SIDE:
            raise InputError(f"A function's series is too costly in {len(factors)} dimensions.", "domain")
        return [
            joined([_gauss_rule(*fine[:2], size) for _, fine in on_axes]) for size in (side * 3 // 4, side)
        ]

    def joined(on_axes: list[tuple[Matrix, Vector]]) -> Cubature:
        parts = [
            Factor(weights, _factor_at(*pair, points[:, 0]))
            for pair, (points, weights) in zip(columns_of, on_axes, strict=True)
        ]
        half = len(parts) // 2
        return Cubature(*tensor_rule(*on_axes), (reduce(_times, parts[:half]), reduce(_times, parts[half:])))

    return Spectrum(
        eigenvalues,
        eigenvalues * sum(factor.relative_errors[column] for factor, column in columns_of),
        functions,
        rules,
        math.prod(factor.trace for factor in factors),
        f"a product of {len(factors)} problems on intervals",
        window,
        all(f.is_complete for f in factors) and len(eigenvalues) == math.prod(map(len, factors)),
        max(factor.bits for factor in factors),
        has_full_support=all(factor.has_full_support for factor in factors),
    )


def _times(first: Factor, second: Factor) -> Factor:
    weights = np.kron(first.weights, second.weights)
    return Factor(weights, (first.functions[:, None] * second.functions).reshape(len(weights), -1))


def inner_point(window: Sequence[tuple[float, float]]) -> Vector:
    """A point of the box at which few functions vanish."""
    return np.array([float(f"{low + 0.6173 * (high - low):.8g}") for low, high in window])


def tensor_rule(*rules: tuple[Matrix, Vector]) -> tuple[Matrix, Vector]:
    return lattice([points.ravel() for points, _ in rules]), reduce(
        np.kron, (weights for _, weights in rules)
    )


def _gauss_rule(points: Matrix, weights: Vector, size: int) -> tuple[Matrix, Vector]:
    """The rule with so many points that agrees with a longer one on polynomials: Golub and Welsch's."""
    if np.count_nonzero(weights) <= size:
        return points[weights > 0], weights[weights > 0]
    places, basis = points[:, 0], np.sqrt(weights / weights.sum())[None]
    for _ in range(size - 1):  # Lanczos's method. It takes two passes to keep the rows orthogonal.
        row = places * basis[-1]
        for _ in range(2):
            row -= basis @ row @ basis
        basis = np.r_[basis, row[None] / np.linalg.norm(row)]
    nodes, vectors = np.linalg.eigh(basis * places @ basis.T)
    return nodes[:, None], weights.sum() * vectors[0] ** 2


def _factor_at(factor: Spectrum, indices: Array, places: Vector) -> Matrix:
    distinct, back = np.unique(places, return_inverse=True)
    return factor.functions(distinct[:, None])[:, indices][back]
