import numpy as np
import pytest
from numpy.testing import assert_allclose

from rkhs_studio.numerics.eigen import leading_eigenpairs, with_fixed_signs
from rkhs_studio.numerics.threads import in_parallel

SIZE = 500
SPECTRA = {
    "decaying": 0.7 ** np.arange(SIZE),
    "nearly flat": np.linspace(1, 0.9, SIZE),
    "six tied": np.r_[[2.0] * 6, np.linspace(1, 0, SIZE - 6)],
    "all tied": np.ones(SIZE),
    "rank three": np.r_[3.0, 2, 1, np.zeros(SIZE - 3)],
}


@pytest.mark.parametrize("name", SPECTRA)
def test_lanczos_finds_a_known_spectrum(name):
    basis = np.linalg.qr(np.random.default_rng(1).normal(size=(SIZE, SIZE)))[0]
    matrix = basis * SPECTRA[name] @ basis.T
    found = leading_eigenpairs(lambda block: matrix @ block, SIZE, 8)
    assert_allclose(found.values, SPECTRA[name][:8], atol=1e-12)
    assert_allclose(found.vectors.T @ found.vectors, np.eye(8), atol=1e-12)
    assert_allclose(
        np.linalg.norm(matrix @ found.vectors - found.vectors * found.values, axis=0),
        found.residuals,
        atol=1e-11,
    )


def test_signs_do_not_depend_on_the_order_of_the_rows():
    vectors = np.random.default_rng(2).normal(size=(30, 4))
    assert_allclose(with_fixed_signs(-vectors[::-1])[::-1], with_fixed_signs(vectors))


def test_parallel_work_keeps_its_order_and_passes_on_errors():
    assert in_parallel(abs, range(0, -50, -1)) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda value: 1 / value, range(9, -9, -1))
