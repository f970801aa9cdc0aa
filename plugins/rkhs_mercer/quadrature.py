"""Quadrature rules on [0, 1], and polynomials through their nodes."""

import numpy as np
from flint import arb
from numpy.polynomial.legendre import legvander

from rkhs_studio.arrays import Array, Floats, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula import working_precision

Rule = tuple[Vector, Vector]


@cached(64)
def ball_gauss(order: int, bits: int) -> tuple[Array, Array]:
    """The Gauss–Legendre nodes and weights, as balls."""
    with working_precision(bits):
        roots = [arb.legendre_p_root(order, k, weight=True) for k in range(order)]
        nodes = [((1 - root) / 2).mid() for root, _ in roots]
        return np.array(nodes, object), np.array([(weight / 2).mid() for _, weight in roots], object)


@cached(64)
def gauss(order: int) -> Rule:
    nodes, weights = ball_gauss(order, 128)
    return nodes.astype(float), weights.astype(float)


@cached(16)
def tanh_sinh(count: int) -> Rule:
    """A rule that crowds towards both ends, so that a cusp or a narrow peak there costs no accuracy."""
    steps, step = np.linspace(-3.1, 3.1, count, retstep=True)
    growth = np.exp(np.pi * np.sinh(steps))
    weights = step * np.pi * np.cosh(steps) * growth / (1 + growth) ** 2
    return growth / (1 + growth), weights / weights.sum()


def legendre(places: Floats, order: int) -> Floats:
    """The first orthonormal polynomials of [0, 1], along a new last axis."""
    return np.asarray(legvander(2 * places - 1, order - 1) * np.sqrt(2 * np.arange(order) + 1))


@cached(64)
def legendre_at_nodes(order: int) -> Matrix:
    return legendre(gauss(order)[0], order)


@cached(64)
def to_legendre(order: int) -> Matrix:
    """The matrix that takes values at the Gauss nodes to coefficients."""
    return legendre_at_nodes(order).T * gauss(order)[1]


def panel_nodes(edges: Vector, order: int) -> Matrix:
    """The Gauss nodes between consecutive edges, one panel to a row."""
    return edges[:-1, None] + np.diff(edges)[:, None] * gauss(order)[0]


def panels_of(places: Vector, edges: Vector) -> Array:
    return np.clip(np.searchsorted(edges, places) - 1, 0, len(edges) - 2)


def interpolated(edges: Vector, values: Matrix, places: Vector) -> Matrix:
    """At each place, the piecewise polynomials that take the columns of `values` at the panels' nodes."""
    order = len(values) // (len(edges) - 1)
    coefficients = to_legendre(order) @ values.reshape(len(edges) - 1, order, values.shape[1])
    panels = panels_of(places, edges)
    basis = legendre(np.clip((places - edges[panels]) / np.diff(edges)[panels], 0, 1), order)
    interpolant = np.empty((len(places), values.shape[1]))
    for panel in np.unique(panels):
        interpolant[panels == panel] = basis[panels == panel] @ coefficients[panel]
    return interpolant
