import numpy as np
import pytest

import rkhs_studio as rk
from rkhs_studio.formula import Formula, operations

LONG = "sum(exp(-r^2/j)/j^2, j, 1, 100000)"
POINTS = np.random.default_rng(0).normal(size=(3000, 2))


def cost(text):
    return operations(Formula(text, ("x",)).scalar(1))


def test_the_cost_of_a_sum_goes_with_its_terms():
    assert cost("sum(x^j, j, 1, 5000)") == 50 * cost("sum(x^j, j, 1, 100)")
    assert cost("sum(sum(x^(i+j), i, 1, 70), j, 1, 100)") > 70 * cost("sum(x^j, j, 1, 100)")


def test_a_part_without_the_variable_costs_nothing():
    assert cost("x*sum(1/j^2, j, 1, 100000)") == cost("2*x")
    assert cost("sum(x/gamma(j), j, 1, 9)") == cost("sum(x/j, j, 1, 9)")


@pytest.mark.parametrize("method", ["auto", "exact", "low_rank", "streamed"])
def test_a_long_sum_on_many_rows_is_refused_by_its_cost(method):
    with pytest.raises(rk.InputError, match="too long.*fewer terms"):
        rk.run("kpca.embed", data=POINTS, kernel=LONG, method=method)


def test_the_same_sum_on_a_few_points_is_worked_out():
    with pytest.raises(rk.InputError, match="A 3,000 × 3,000 Gram matrix would take too long"):
        rk.Kernel(LONG)(POINTS)
    assert rk.Kernel(LONG)(POINTS[:3])[0, 0] == pytest.approx(np.pi**2 / 6 - 1e-5, abs=1e-10)
