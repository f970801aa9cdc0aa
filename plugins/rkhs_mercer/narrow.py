"""Narrow features that fall between the nodes of two rules, which then agree on a wrong answer."""

import numpy as np

from rkhs_mercer.quadrature import interpolated, panel_nodes, panels_of
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.formula import Node, coordinates, raw_values
from rkhs_studio.numerics import Cells, lattice, steep_parts

#: Nodes are blind to what they miss by so many times more than two orders differ.
_BLINDNESS = 10
#: A misfit below this share of a part's size is the rounding of the interpolation.
_ROUNDING = 1e-11
#: A panel of so many cells has a node in nearly each.
_CELLS_IN_PANEL = 16

Edges = tuple[Vector, ...]


def seeing_edges(formula: Node, edges: Vector, orders: tuple[int, int]) -> Vector:
    """The edges, with panels halved until their nodes see every narrow feature of the formula."""
    for cells in steep_parts(formula, ((float(edges[0]), float(edges[-1])),)):
        places, widths = cells.centers[:, 0], cells.widths[:, 0]
        missed, noticed = _misfits(cells, (edges,), orders)
        panels = panels_of(places, edges)
        is_hidden = missed / _BLINDNESS > np.bincount(panels, noticed)[panels]
        places, widths = places[is_hidden], widths[is_hidden]
        while True:
            panels = panels_of(places, edges)
            is_wide = np.diff(edges)[panels] > _CELLS_IN_PANEL * widths
            finer = np.union1d(edges, panel_nodes(edges, 1)[panels[is_wide], 0])
            if len(finer) == len(edges):
                break
            edges = finer
    return edges


def hidden_feature(formula: Node, edges: Edges, orders: tuple[int, int]) -> Vector | None:
    """The place of a narrow feature to which tensor rules of both orders are blind, if one is found."""
    for cells in steep_parts(formula, tuple((float(part[0]), float(part[-1])) for part in edges)):
        missed, noticed = _misfits(cells, edges, orders)
        if missed.sum() > _BLINDNESS * noticed.sum():
            return np.asarray(cells.centers[(missed / cells.widths.prod(axis=1)).argmax()])
    return None


def steep_places(formula: Node, box: tuple[tuple[float, float], ...]) -> Matrix:
    """Points at which to try the formula besides random ones: where each steep part is least and greatest."""
    places = [
        cells.centers[cells.is_refined][pick(cells.values[cells.is_refined])]
        for cells in steep_parts(formula, box)
        for pick in (np.argmin, np.argmax)
        if cells.is_refined.any()
    ]
    return np.reshape(places, (-1, len(box)))


def _misfits(cells: Cells, edges: Edges, orders: tuple[int, int]) -> tuple[Vector, Vector]:
    """For each cell, the mass that the finer interpolant misses, and that by which the two differ."""
    coarse, fine = (_interpolant(cells, edges, order) for order in orders)
    volumes = cells.widths.prod(axis=1)
    misfits = np.maximum(abs(cells.values - fine) - _ROUNDING * abs(cells.values).max(initial=0), 0)
    return misfits * cells.is_refined * volumes, abs(fine - coarse) * volumes


def _interpolant(cells: Cells, edges: Edges, order: int) -> Vector:
    nodes = [panel_nodes(part, order).ravel() for part in edges]
    values = np.nan_to_num(raw_values(cells.part, coordinates("x", lattice(nodes))), posinf=0, neginf=0)
    lines = interpolated(edges[0], values.reshape(len(nodes[0]), -1), cells.centers[:, 0])
    if len(edges) == 1:
        return lines[:, 0]
    across = interpolated(edges[1], np.eye(len(nodes[1])), cells.centers[:, 1])
    return np.asarray((lines * across).sum(axis=1))
