import numpy as np
import pytest
from numpy.testing import assert_allclose

import rkhs_studio as rk


@pytest.mark.parametrize("text", ["gaussian()", "linear() + matern(nu=1.5)"])
def test_two_sets_are_refused_while_a_width_is_open(text):
    with pytest.raises(rk.InputError, match=r"sigma=1.*fitted\(train\)"):
        rk.Kernel(text)([0, 5], [1])


def test_a_fitted_kernel_has_one_value_whatever_rows_stand_beside():
    kernel = rk.Kernel("gaussian()").fitted([0, 1, 3])  # The median distance is 2.
    for others in ([], [5], [50, 100]):
        assert_allclose(kernel([0, *others], [1])[0, 0], np.exp(-1 / 8))
    assert_allclose(kernel([0, 1, 3], [0, 1, 3]), rk.Kernel("gaussian()")([0, 1, 3]))


def test_an_experiment_does_not_drop_a_fitted_width():
    with pytest.raises(rk.InputError, match=r"sigma=2\.0"):
        rk.run("kpca.embed", kernel=rk.Kernel("gaussian()").fitted([0, 1, 3]))
    assert rk.run("psd.kernel", kernel=rk.Kernel("gaussian()", width=1)).verdict.code == "psd"
