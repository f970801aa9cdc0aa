import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.decomposition import PCA, KernelPCA

import rkhs_studio as rk


def ring(rows, seed=0):
    random = np.random.default_rng(seed)
    angles = random.uniform(0, 2 * np.pi, rows)
    return np.c_[np.cos(angles), np.sin(angles)] + 0.1 * random.normal(size=(rows, 2))


def denoised(data, **parameters):
    found = rk.run("kpca.denoise", data=data, **parameters)
    return np.column_stack([found.tables["denoised"][name] for name in found.values["columns"]])


def off_the_ring(points):
    return np.sqrt(np.mean((np.linalg.norm(points, axis=1) - 1) ** 2))


@pytest.mark.parametrize("rows", [200, 3000])
def test_defaults_bring_a_noisy_ring_back_in_the_datas_own_units(rows):
    points, units = ring(rows), np.array([1000, 0.01])
    assert off_the_ring((denoised(points * units + 5) - 5) / units) < 0.55 * off_the_ring(points)


@pytest.mark.parametrize("kernel", ["linear()", "2 + 3*dot(x,y)"])
def test_the_linear_kernel_gives_the_reconstruction_of_pca(kernel):
    points = np.random.default_rng(1).normal(size=(40, 4)) * [3, 2, 1, 0.5] + 100
    peer = PCA(2).fit(points)
    assert_allclose(
        denoised(points, kernel=kernel, components=2),
        peer.inverse_transform(peer.transform(points)),
        atol=1e-6,
    )


def test_a_very_wide_gaussian_gives_it_too():
    points = np.random.default_rng(1).normal(size=(40, 3)) * [3, 2, 1]
    peer = PCA(2).fit(points)
    found = denoised(points, kernel="gaussian(sigma=1e7)", components=2)
    assert_allclose(found, peer.inverse_transform(peer.transform(points)), atol=1e-4)


@pytest.mark.parametrize("kernel", ["gaussian(sigma=0.5)", "laplace(sigma=1)", "polynomial(degree=2, c=1)"])
def test_with_every_component_nothing_moves(kernel):
    assert_allclose(denoised(ring(15), kernel=kernel, components=14), ring(15), atol=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        "gaussian(sigma=0.7)",
        "matern(nu=2.2, sigma=1)",
        "polynomial(degree=3, c=1)",
        "gaussian(sigma=0.7) + 0.1*linear()",
        "exp(-(x1-y1)^2 - 2*(x2-y2)^2)",
    ],
)
def test_a_denoised_row_is_a_minimum_of_the_distance_in_feature_space(text):
    points, kernel = ring(40), rk.Kernel(text)
    vectors = KernelPCA(4, kernel="precomputed").fit(kernel(points)).eigenvectors_
    gammas = 1 / 40 + vectors @ vectors.T
    for found, gamma in list(zip(denoised(points, kernel=text, components=4), gammas, strict=True))[:3]:

        def distance(z, gamma=gamma):
            values = kernel(z[None], np.r_[points, z[None]])[0]
            return values[-1] - 2 * gamma @ values[:-1]

        assert_allclose(found, minimize(distance, found + 0.01, tol=1e-7).x, atol=1e-3)


def test_the_low_rank_method_gives_the_same_pre_images(monkeypatch):
    expected = denoised(ring(600), kernel="gaussian(sigma=1)", components=4)
    monkeypatch.setattr("rkhs_kpca.pca.fitting._FACTOR_ROWS", 0)
    assert_allclose(
        denoised(ring(600), kernel="gaussian(sigma=1)", components=4, seed=1), expected, atol=1e-4
    )


def test_added_noise_is_measured_before_and_after():
    angles = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    clean = np.c_[np.cos(angles), np.sin(angles)]
    values = rk.run("kpca.denoise", data=clean, noise=0.2).values
    after = np.sqrt(np.square(denoised(clean, noise=0.2) - clean).sum(axis=1).mean())
    assert values["error_before"] == pytest.approx(0.2, rel=0.1)
    assert values["error_after"] == pytest.approx(after)
    assert after < 0.85 * values["error_before"]


def test_row_order_and_a_constant_column_change_nothing():
    points, order = ring(80), np.random.default_rng(2).permutation(80)
    found = denoised(np.c_[points[order], [3.0] * 80], noise=0.1)
    assert_allclose(found, np.c_[denoised(points, noise=0.1)[order], [3.0] * 80], atol=1e-4)


def test_the_table_keeps_the_users_names():
    table = pd.DataFrame(ring(20), columns=["moved", "y"]).assign(id=range(20), kind=["a", "b"] * 10)
    assert list(rk.run("kpca.denoise", data=table).tables["denoised"]) == [
        "id",
        "kind",
        "moved",
        "y",
        "moved (distance)",
    ]
