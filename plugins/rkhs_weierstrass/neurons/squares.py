"""The outer weights of fixed neurons, by least squares."""

from dataclasses import replace

import numpy as np

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.numerics import Univariate
from rkhs_studio.tolerances import DISTINCT
from rkhs_weierstrass.neurons.model import Network
from rkhs_weierstrass.target import EPS


def damped_solution(basis: Matrix, values: Vector, tolerance: float = 0) -> Vector:
    """c that minimizes ‖basis·c − values‖² + λ²‖c‖², for columns scaled to size 1.

    Neighboring neurons are nearly dependent. λ is the size of their rounding, or more where a looser
    relative tolerance allows it: that keeps the weights small, and costs no accuracy that floats could keep.
    """
    rows, columns = basis.shape
    scales, size = abs(basis).max(axis=0), abs(values).max() or 1
    scales[scales == 0] = 1
    system = np.zeros((rows + columns, columns + 1), order="F")
    system[:rows, :-1], system[:rows, -1] = basis / scales, values / size
    np.fill_diagonal(system[rows:], max(2 * EPS, DISTINCT * tolerance) * np.sqrt(rows))
    triangle = np.asarray(np.linalg.qr(system, mode="r"))
    return np.asarray(np.linalg.solve(triangle[:columns, :columns], triangle[:columns, -1]) * size / scales)


def fitted(function: Univariate, neurons: Network, points: Vector, tolerance: float = 0) -> Network:
    """The neurons with the outer weights and the offset that fit f best. Any that overflow are left out."""
    outputs = neurons.outputs(points)
    is_usable = abs(outputs).max(axis=0) < 1e100
    basis = np.column_stack([np.ones(len(points)), outputs[:, is_usable]])
    values = function(points)
    level = (values.min() + values.max()) / 2
    weights = damped_solution(basis, values - level, min(tolerance / float(np.ptp(values) or 1), 1e-2))
    return replace(neurons.only(is_usable), alpha=weights[1:], offset=float(weights[0] + level))
