import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist
from sklearn.gaussian_process import kernels as peer
from sklearn.metrics import pairwise

import rkhs_studio as rk
from rkhs_studio.kernels.landmarks import low_rank

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(600, 3)), RANDOM.normal(size=(300, 3))
PEERS = {
    "gaussian(sigma=2)": peer.RBF(2),
    "exp(-((x1-y1)^2+(x2-y2)^2+(y3-x3)^2)/8)": peer.RBF(2),
    "laplace(1.5)": peer.Matern(1.5, nu=0.5),
    "matern(nu=2.5, sigma=1) + 0.1*linear()": peer.Matern(1, nu=2.5) + 0.1 * peer.DotProduct(0),
    "matern(nu=3.7, sigma=2)": peer.Matern(2, nu=3.7),
    "matern(nu=4.5, sigma=2)": peer.Matern(2, nu=4.5),
    "rational_quadratic(alpha=0.7, sigma=2)": peer.RationalQuadratic(2, 0.7),
    "polynomial(degree=3, c=2)": lambda a, b: pairwise.polynomial_kernel(a, b, 3, 1, 2),
    "sigmoid(gamma=0.3, c=1)": lambda a, b: pairwise.sigmoid_kernel(a, b, 0.3, 1),
    "periodic(period=2)": lambda a, b: np.prod(
        [peer.ExpSineSquared(1, 2)(a[:, [j]], b[:, [j]]) for j in range(3)], 0
    ),
    "wendland(sigma=3)": lambda a, b: np.maximum(0, 1 - cdist(a, b) / 3) ** 4 * (1 + 4 * cdist(a, b) / 3),
    "sin(r)/r": lambda a, b: np.sinc(cdist(a, b) / np.pi),
    "x1*y2": lambda a, b: np.outer(a[:, 0], b[:, 1]),
}


@pytest.mark.parametrize("text", PEERS)
def test_gram_matrices_match_their_peers(text):
    kernel = rk.Kernel(text)
    assert_allclose(kernel(X, Y), PEERS[text](X, Y), rtol=1e-11, atol=1e-12)
    assert_allclose(kernel(X), PEERS[text](X, X), rtol=1e-11, atol=1e-12)
    assert_allclose(kernel.diagonal(X), np.diag(PEERS[text](X, X)), rtol=1e-11, atol=1e-12)


@pytest.mark.parametrize("text", ["gaussian(sigma=2)", "laplace(sigma=2)"])
def test_distant_clusters_of_timestamps_lose_no_digits(text):
    points = X + np.where(np.arange(600) % 2, 1.79e9, 0)[:, None]
    distances = cdist(points, points)
    expected = np.exp(-(distances**2) / 8) if text.startswith("g") else np.exp(-distances / 2)
    assert_allclose(rk.Kernel(text)(points), expected, atol=1e-13)


def test_a_matern_kernel_of_high_order_does_not_overflow():
    nu, distances = 200.3, np.array([1e-9, 0.5, 3])
    z = [mp.sqrt(2 * nu) * r for r in distances]
    expected = [float(2 ** (1 - mp.mpf(nu)) * t**nu * mp.besselk(nu, t) / mp.gamma(nu)) for t in z]
    assert_allclose(rk.Kernel(f"matern(nu={nu}, sigma=1)")([0], distances)[0], expected, rtol=1e-11)


def test_a_width_left_out_is_the_median_distance():
    assert_allclose(rk.Kernel("gaussian()")(X), peer.RBF(np.median(pdist(X)))(X), atol=1e-12)


def test_the_width_of_many_rows_does_not_depend_on_their_order():
    points = RANDOM.normal(size=(9000, 2))
    first, second = (rk.Kernel("gaussian").fitted(rows).width for rows in (points, points[::-1]))
    assert first == pytest.approx(second, rel=1e-12)
    assert first == pytest.approx(2 * np.sqrt(np.log(2)), rel=0.04)


@pytest.mark.parametrize("text", ["gaussian(sigma=1e8)", "rational_quadratic(alpha=2, sigma=1e8)"])
def test_a_very_wide_kernel_keeps_what_centering_needs(text):
    assert_allclose(
        rk.Kernel(text).gram(Y, less_constant=True).dense(), -(cdist(Y, Y) ** 2) / 2e16, rtol=1e-9, atol=1e-28
    )


def test_products_need_neither_both_triangles_nor_the_matrix():
    gram, vectors = rk.Kernel("laplace(1)").gram(X), RANDOM.normal(size=(600, 4))
    matrix = np.exp(-cdist(X, X))
    assert_allclose(gram.triangle().times(vectors), matrix @ vectors, atol=1e-11)
    assert_allclose(gram.symmetric_times(vectors), matrix @ vectors, atol=1e-11)
    assert_allclose(gram.times(vectors), matrix @ vectors, atol=1e-11)
    assert_allclose(np.tril(gram.triangle().lower()), np.tril(matrix), atol=1e-12)


def test_a_low_rank_factor_knows_its_error_and_extends_to_new_points():
    kernel = rk.Kernel("gaussian(sigma=3)")
    found = low_rank(kernel, X, 1e-6, 500)
    left = peer.RBF(3)(X) - found.factor.T @ found.factor
    assert found.error == pytest.approx(np.trace(left), rel=1e-4)
    assert found.error <= 1e-6 and len(found.pivots) < 300
    assert_allclose(kernel(X, X[found.pivots]) @ found.feature_map(), found.factor.T, atol=1e-7)


@pytest.mark.parametrize(
    ("text", "points", "words"),
    [
        ("gaussian(sigma=0)", X, "positive"),
        ("gaussian(sigm=1)", X, "Did you mean 'sigma'"),
        ("x*y", X, r"dot\(x,y\)"),
        ("1/r", X, "no finite value at x1"),
        ("linear()", [[1, np.nan]], "row 1, column 2"),
        ("linear()", [["a"]], "real numbers"),
    ],
)
def test_bad_kernels_and_points_are_refused(text, points, words):
    with pytest.raises(rk.InputError, match=words):
        rk.Kernel(text)(points)
