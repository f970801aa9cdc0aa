import numpy as np
import pytest
from numpy.polynomial.chebyshev import chebvander

from rkhs_studio.numerics import solve_conic, solve_dense


def uniform_program(basis, values):
    ones, size = np.ones((len(basis), 1)), basis.shape[1]
    return np.eye(size + 1)[size], np.block([[-basis, -ones], [basis, -ones]]), np.r_[-values, values]


@pytest.mark.parametrize("degree", [6, 60])
def test_lower_powers_miss_a_chebyshev_polynomial_by_one(degree):
    columns = chebvander(np.cos(np.linspace(0, np.pi, 3 * degree + 1)), degree)
    cost, rows, limits = uniform_program(columns[:, :-1], columns[:, -1] + columns[:, 2] / 2)
    x, duals = solve_dense(cost, rows, limits, len(limits), 1e-11)
    assert x == pytest.approx(np.eye(degree + 1)[2] / 2 + cost, abs=1e-8)
    assert -limits @ duals == pytest.approx(1, abs=1e-9) and duals.min() >= 0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("radius", [1e-3, 0.3, 100])
def test_a_norm_budget_gives_clarabels_optimum(seed, radius):
    random = np.random.default_rng(seed)
    basis = random.normal(size=(90, 30))
    basis[:, -1] = basis[:, 0]
    cost, rows, limits = uniform_program(basis, random.uniform(-1, 1, 90))
    rows = np.vstack([rows, np.pad(-np.eye(30) / radius, ((1, 0), (0, 1)))])
    limits = np.r_[limits, 1, np.zeros(30)]
    x, duals = solve_dense(cost, rows, limits, 180, 1e-10)
    peer = solve_conic((31, 31), cost, rows, limits, [("Nonnegative", 180), ("SecondOrder", 31)], 1e-10)
    assert [x[-1], -limits @ duals] == pytest.approx([peer.obj_val] * 2, abs=1e-8)
    assert np.linalg.norm(x[:-1]) <= radius * (1 + 1e-9) and np.linalg.norm(duals[181:]) <= duals[180]
