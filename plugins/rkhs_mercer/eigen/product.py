"""On a rectangle, a product of two kernels under a product of two densities has the products of their
eigenpairs."""

import numpy as np

from rkhs_mercer.eigen.modes import Spectrum
from rkhs_mercer.eigen.precise import LEAST_EIGENVALUE
from rkhs_mercer.narrow import steep_places
from rkhs_studio.arrays import Array, Matrix, Vector
from rkhs_studio.formula import (
    Box,
    Node,
    Symbol,
    as_balls,
    ball_values,
    call,
    is_affordable,
    number,
    pair_coordinates,
    raw_values,
    substitute,
    variables,
    working_precision,
)
from rkhs_studio.numerics import lattice
from rkhs_studio.tolerances import SIX_DIGITS, ZERO_BALL


def along(node: Node, axis: int, through: Vector) -> Node:
    """The formula on the line through a point that is parallel to an axis, as one in x1 and y1."""
    other = 1 - axis
    moved: dict[str, Node] = {f"{name}{axis + 1}": Symbol(f"{name}1") for name in "xy"}
    return substitute(node, moved | {f"{name}{other + 1}": number(float(through[other])) for name in "xy"})


def factors_of(node: Node, domain: Box) -> tuple[Node, Node] | None:
    """A factor in one dimension for each axis, if they reproduce it to a hundred digits at random points."""
    if not variables(node):
        return node, number(1)
    x, y = domain.sample(400, seed=1), domain.sample(400, seed=2)
    sizes = np.nan_to_num(raw_values(node, pair_coordinates(x, x)), posinf=0)
    if not (sizes.max() > 0 and is_affordable(node)):
        return None
    center = x[sizes.argmax()]
    first, second = along(node, 0, center), along(node, 1, center)
    at_center = substitute(first, {f"{name}1": number(float(center[0])) for name in "xy"})
    factors = first, call("div", second, at_center)
    # Pairs at every distance, so that a narrow kernel is seen where it is not 0.
    y = x + (y - x) * np.geomspace(SIX_DIGITS, 1, len(x))[:, None]
    steep = steep_places(node, tuple(domain.window()))
    x, y = np.r_[x, steep, steep], np.r_[y, steep, np.broadcast_to(center, steep.shape)]
    with working_precision(400):
        x_balls, y_balls = as_balls(x), as_balls(y)
        whole = ball_values(node, pair_coordinates(x_balls, y_balls))
        parts = [
            ball_values(part, {"x1": x_balls[:, axis], "y1": y_balls[:, axis]})
            for axis, part in enumerate(factors)
        ]
        misfits = whole - parts[0] * parts[1]
        return factors if all(abs(misfit) < ZERO_BALL * sizes.max() for misfit in misfits) else None


def tensor_rule(first: tuple[Matrix, Vector], second: tuple[Matrix, Vector]) -> tuple[Matrix, Vector]:
    return lattice([first[0].ravel(), second[0].ravel()]), np.outer(first[1], second[1]).ravel()


def product_spectrum(first: Spectrum, second: Spectrum, count: int) -> Spectrum:
    products = np.outer(first.eigenvalues, second.eigenvalues)
    rows, columns = np.unravel_index(np.argsort(-products, axis=None, kind="stable")[:count], products.shape)
    if products.size:
        # Below these, a product with an eigenvalue that was not computed could belong in the list.
        floors = [0 if first.is_complete else products[-1, 0], 0 if second.is_complete else products[0, -1]]
        is_kept = products[rows, columns] >= max(*floors, LEAST_EIGENVALUE)
        rows, columns = rows[is_kept], columns[is_kept]
    eigenvalues = products[rows, columns]

    def functions(points: Matrix) -> Matrix:
        return np.asarray(_factor_at(first, points[:, 0], rows) * _factor_at(second, points[:, 1], columns))

    def rules(function: Node) -> list[tuple[Matrix, Vector]]:
        through = np.array([low + 0.6180339887 * (high - low) for low, high in first.window + second.window])
        factor_rules = first.rules(along(function, 0, through)), second.rules(along(function, 1, through))
        return [tensor_rule(*pair) for pair in zip(*factor_rules, strict=True)]

    return Spectrum(
        eigenvalues,
        eigenvalues * (first.relative_errors[rows] + second.relative_errors[columns]),
        functions,
        rules,
        first.trace * second.trace,
        "a product of two problems on intervals",
        first.window + second.window,
        first.is_complete and second.is_complete and len(eigenvalues) == products.size,
        max(first.bits, second.bits),
        has_full_support=first.has_full_support and second.has_full_support,
    )


def _factor_at(factor: Spectrum, places: Vector, indices: Array) -> Matrix:
    distinct, back = np.unique(places, return_inverse=True)
    return factor.functions(distinct[:, None])[:, indices][back]
