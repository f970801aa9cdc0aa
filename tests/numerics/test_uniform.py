import numpy as np
import pytest
from numpy.polynomial.chebyshev import chebvander

from rkhs_studio.numerics import solve_conic, solve_uniform


@pytest.mark.parametrize(("degree", "between"), [(6, 3), (6, 100), (60, 3)])
def test_lower_powers_miss_a_chebyshev_polynomial_by_one(degree, between):
    columns = chebvander(np.cos(np.linspace(0, np.pi, between * degree + 1)), degree)
    fit = solve_uniform(columns[:, :-1], columns[:, -1] + columns[:, 2] / 2, 1e-11)
    assert fit.combination == pytest.approx(np.eye(degree)[2] / 2, abs=1e-8)
    assert [fit.lower, fit.weights @ columns[:, -1], abs(fit.weights).sum()] == pytest.approx(
        [1] * 3, abs=1e-9
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("radius", [1e-3, 0.3, 100])
def test_a_norm_budget_gives_clarabels_optimum(seed, radius):
    random = np.random.default_rng(seed)
    basis, values, ones = random.normal(size=(90, 30)), random.uniform(-1, 1, 90), np.ones((90, 1))
    basis[:, -1] = basis[:, 0]
    matrix, offset = np.eye(30) / radius, np.full(30, seed / 30)
    fit = solve_uniform(basis, values, 1e-10, (matrix, offset))
    rows = np.block([[-basis, -ones], [basis, -ones], [np.pad(-matrix, ((1, 0), (0, 1)))]])
    cones = [("Nonnegative", 180), ("SecondOrder", 31)]
    peer = solve_conic((31, 31), np.eye(31)[30], rows, np.r_[-values, values, 1, offset], cones, 1e-10)
    error = abs(values - basis @ fit.combination).max()
    assert [error, fit.lower] == pytest.approx([peer.obj_val] * 2, abs=1e-8)
    assert np.linalg.norm(matrix @ fit.combination + offset) <= 1 + 1e-9


def test_functions_that_are_zero_at_every_point_do_no_harm():
    columns = chebvander(np.cos(np.linspace(0, np.pi, 91)), 30)
    fit = solve_uniform(np.pad(columns[:, :-1], ((0, 0), (1, 1))), columns[:, -1] + columns[:, 2], 1e-11)
    assert fit.combination == pytest.approx(np.eye(32)[3], abs=1e-8)
    assert fit.lower == pytest.approx(1, abs=1e-9)
