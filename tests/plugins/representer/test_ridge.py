"""The squared loss and interpolation, on every route."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics.pairwise import rbf_kernel

import rkhs_studio as rk
from rkhs_representer.fit import spectra
from rkhs_representer.solvers import ridge


def sample(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    points = random.normal(size=(rows + 20, columns))
    target = 3 + np.sin(2 * points[:, 0]) + 0.2 * random.normal(size=rows + 20)
    return points[:rows], target[:rows], points[rows:]


def fit(points, target, new=None, **parameters):
    new = None if new is None else np.asarray(new, float).reshape(len(new), -1)
    points = np.asarray(points, float).reshape(len(points), -1)
    return rk.run("representer.fit", data=points, target=np.asarray(target), new_data=new, **parameters)


def predictions(result):
    return result.tables["predictions"]["prediction"]


def bordered_solution(gram, target, penalty):
    size = len(target)
    system = np.block([[gram + penalty * np.eye(size), np.ones((size, 1))], [np.ones(size), 0]])
    solved = np.linalg.solve(system, np.r_[target, 0])
    return solved[:-1], solved[-1]


ROUTES = [
    (80, 2, 1, 0.1, "Cholesky factorization"),
    (1100, 1, 2, 0.1, "a factor of rank"),
    (1100, 3, 2, 1, "conjugate gradients"),
    (1100, 8, 2, 1e-3, "single precision"),
]


@pytest.mark.parametrize(("rows", "columns", "sigma", "penalty", "route"), ROUTES)
def test_each_route_agrees_with_kernel_ridge(rows, columns, sigma, penalty, route):
    points, target, new = sample(rows, columns)
    found = fit(
        points, target, new, kernel=f"gaussian(sigma={sigma})", regularization=penalty, intercept=False
    )
    peer = KernelRidge(alpha=penalty, kernel="rbf", gamma=0.5 / sigma**2).fit(points, target)
    assert route in found.values["solver"]
    assert_allclose(predictions(found), peer.predict(new), atol=1e-7)
    assert_allclose(found.values["objective"], penalty * target @ peer.dual_coef_, rtol=1e-8)
    assert found.values["gap"] < 1e-12 * found.values["objective"]


@pytest.mark.parametrize(("rows", "columns", "sigma", "penalty", "route"), ROUTES)
def test_each_route_leaves_the_intercept_unpenalized(rows, columns, sigma, penalty, route):
    points, target, new = sample(rows, columns)
    found = fit(points, target + 1000, new, kernel=f"gaussian(sigma={sigma})", regularization=penalty)
    weights, offset = bordered_solution(rbf_kernel(points, gamma=0.5 / sigma**2), target + 1000, penalty)
    assert route in found.values["solver"]
    assert_allclose(predictions(found), rbf_kernel(new, points, 0.5 / sigma**2) @ weights + offset, atol=1e-7)
    assert_allclose(found.values["intercept"], offset, atol=1e-6)


@pytest.mark.parametrize(("rows", "columns", "copies"), [(25, 2, 0), (25, 2, 12), (310, 1, 10)])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_validation_curve_is_that_of_refitting_without_each_row_and_its_copies(
    rows, columns, copies, intercept
):
    points, target, _ = sample(rows, columns)
    points, target = np.r_[points, points[:copies]], np.r_[target, target[:copies]]
    found = fit(points, target, kernel="gaussian(sigma=1)", intercept=intercept)
    gram, penalty = rbf_kernel(points, gamma=0.5), found.values["regularization"]
    held_out = []
    for row, value in enumerate(target):
        rest = target != value
        if intercept:
            weights, offset = bordered_solution(gram[rest][:, rest], target[rest], penalty)
        else:
            weights, offset = (
                np.linalg.solve(gram[rest][:, rest] + penalty * np.eye(sum(rest)), target[rest]),
                0,
            )
        held_out.append(gram[row, rest] @ weights + offset)
    best = 1 - np.mean((held_out - target) ** 2) / target.var()
    assert_allclose(found.tables["validation"]["score"].max(), best, rtol=1e-8)
    assert found.values["cv_score"] <= best + 1e-9


@pytest.mark.parametrize("intercept", [True, False])
def test_landmarks_give_the_exact_fit_of_a_smooth_kernel_within_their_gap(monkeypatch, intercept):
    points, target, new = sample(2100, 2)
    given = {"kernel": "gaussian(sigma=1.5)", "intercept": intercept}
    exact = fit(points, target, new, **given)
    monkeypatch.setattr(ridge, "MAX_ROWS", 2000)
    streamed = fit(points, target, new, **given)
    assert "landmarks" in streamed.values["solver"]
    assert streamed.values["regularization"] == exact.values["regularization"]
    assert_allclose(streamed.values["cv_score"], exact.values["cv_score"], rtol=1e-6)
    assert_allclose(predictions(streamed), predictions(exact), atol=1e-5)
    coarse = fit(points, target, **given, regularization=exact.values["regularization"], landmarks=12)
    assert 0 < coarse.values["objective"] - exact.values["objective"] <= coarse.values["gap"]
    assert any("12 landmarks" in warning for warning in coarse.warnings)


def test_a_linear_kernel_copes_with_timestamps_beside_small_columns():
    points, target, new = sample(500, 3)
    scale, shift = np.array([1e6, 1e-2, 1]), np.array([1.79e9, 0, 0])
    found = fit(points * scale + shift, target, new * scale + shift, kernel="linear()", regularization=1e-3)
    peer = Ridge(alpha=1e-3, solver="svd").fit(points * scale + shift, target)
    assert_allclose(predictions(found), peer.predict(new * scale + shift), rtol=1e-7)
    assert_allclose(found.values["intercept"], peer.intercept_, rtol=1e-7)


def test_leave_one_out_for_a_linear_kernel_agrees_with_ridge_cv():
    points, target, _ = sample(60, 4)
    curve = fit(points, target, kernel="linear()").tables["validation"]
    peer = RidgeCV(curve["regularization"], store_cv_results=True).fit(points, target)
    assert_allclose(curve["loss"], peer.cv_results_.mean(axis=0), rtol=1e-8)


def test_a_shift_to_timestamps_changes_no_prediction():
    points, target = np.array([0, 1, 3, 4, 7, 9.0]), [0, 1, 0.5, -1, 2, 1]
    given = {"kernel": "gaussian(sigma=2)", "regularization": 0.01, "intercept": False}
    peer = KernelRidge(alpha=0.01, kernel="rbf", gamma=1 / 8).fit(points[:, None], target)
    found = fit(points + 1.79e9, target, [1.79e9 + 2], **given)
    assert_allclose(predictions(found), peer.predict([[2]]), rtol=1e-11)


def test_a_very_wide_gaussian_is_linear_ridge():
    points, target, new = sample(40, 2)
    found = fit(points, target, new, kernel="gaussian(sigma=1e7)", regularization=1e-14)
    assert_allclose(predictions(found), Ridge(alpha=1).fit(points, target).predict(new), rtol=1e-9)


@pytest.mark.parametrize(("count", "sigma", "penalty"), [(5, 0.3, 0), (9, 3, 0), (20, 50, 0), (12, 2, 1e-18)])
def test_ill_conditioned_systems_match_a_solution_in_300_digits(count, sigma, penalty):
    points, target, new = np.arange(count) / 8, np.arange(count) ** 2 % 5, [0.3, 0.45]
    choice = {"regularization": penalty} if penalty else {"loss": "interpolate"}
    found = fit(points, target, new, kernel=f"gaussian(sigma={sigma})", intercept=False, **choice)
    with mpmath.workdps(300):

        def gram(rows):
            return mpmath.matrix(
                [[mpmath.exp(-(((mpmath.mpf(x) - y) / sigma) ** 2) / 2) for y in points] for x in rows]
            )

        weights = mpmath.lu_solve(gram(points) + penalty * mpmath.eye(count), target.tolist())
        expected = [float(value) for value in gram(new) * weights]
    assert_allclose(predictions(found), expected, rtol=1e-8)


def test_a_singular_gram_matrix_gives_the_interpolant_of_least_norm():
    points = np.arange(8.0)
    found = fit(
        points, points**2, [10], kernel="polynomial(degree=2, c=1)", loss="interpolate", intercept=False
    )
    assert_allclose(predictions(found), [100], rtol=1e-12)
    assert found.values["rkhs_norm"] == pytest.approx(1)


def test_no_regularization_is_least_squares_with_repeated_rows_counted():
    points, target = np.array([0, 1, 1, 1, 2, 3, 4.0]), np.array([1, 0, 2, 3, 5, 2, 7.0])
    found = fit(points, target, [2.5], kernel="polynomial(degree=2)", regularization=0)
    assert_allclose(predictions(found), np.polyval(np.polyfit(points, target, 2), [2.5]), rtol=1e-10)


def test_brownian_interpolation_merges_duplicates_and_draws_a_broken_line():
    found = fit(
        [1, 2, 2, 4], [2, 3, 3, -1], [0.5, 3, 9], kernel="brownian()", loss="interpolate", intercept=False
    )
    assert_allclose(predictions(found), [1, 1, -1])
    assert found.values["rkhs_norm"] ** 2 == pytest.approx(4 + 1 + 8)
    assert found.tables["coefficients"].row_count == 3


@pytest.mark.parametrize(
    ("data", "kernel", "words"),
    [
        ("x,y\n1,2\n2,3\n1,4\n", "gaussian()", "line 2 and line 4 conflict"),
        ("x,y\n0,0\n1,1\n2,0\n", "linear()", "singular"),
        ("x,y\n0,0\n1,1\n2,0\n3,1\n", "polynomial(degree=2)", "singular"),
        ("x,y\n" + "".join(f"{k},{k % 3}\n" for k in range(450)), "gaussian(sigma=132)", "ill-conditioned"),
    ],
)
def test_impossible_interpolation_is_refused_with_its_cause(data, kernel, words):
    with pytest.raises(rk.InputError, match=words):
        rk.run("representer.fit", data=data, kernel=kernel, loss="interpolate")


def left_out_residuals(gram, target, penalty, intercept):
    """The coefficients over the diagonal of the system's inverse."""
    size = len(target)
    system = gram + penalty * np.eye(size)
    if intercept:
        system = np.block([[system, np.ones((size, 1))], [np.ones(size), 0]])
    inverse = np.linalg.inv(system)[:size, :size]
    return inverse @ target / inverse.diagonal()


@pytest.mark.parametrize(
    ("sigma", "most_rows", "route"),
    [(3, 2000, "a factor of rank"), (1, 2000, "conjugate gradients"), (3, 1000, "landmarks")],
)
@pytest.mark.parametrize("intercept", [True, False])
def test_a_close_factor_leaves_rows_out_as_the_full_system_does(
    monkeypatch, sigma, most_rows, route, intercept
):
    monkeypatch.setattr(ridge, "MAX_ROWS", most_rows)
    points, target, _ = sample(1100, 2)
    found = fit(points, target, kernel=f"gaussian(sigma={sigma})", regularization=0.1, intercept=intercept)
    gram = rbf_kernel(points, gamma=0.5 / sigma**2)
    assert route in found.values["solver"]
    assert "leave-one-out" in found.verdict.text
    expected = left_out_residuals(gram, target, 0.1, intercept)
    assert_allclose(found.tables["held_out"]["residual"], expected, atol=2e-4)
    if route != "landmarks":
        weights = found.tables["coefficients"]["coefficient"]
        fitted = gram @ weights + found.values["intercept"]
        assert_allclose(found.tables["fitted"]["fitted"], fitted, atol=1e-8)
        assert_allclose(fitted + 0.1 * weights, target, atol=1e-8)


@pytest.mark.parametrize(("is_noisy", "method"), [(True, "by a factor of"), (False, "exact leave-one-out")])
def test_a_factor_chooses_the_regularization_only_far_above_what_it_leaves_out(monkeypatch, is_noisy, method):
    points, target, new = sample(1050, 4)
    target = target if is_noisy else np.sin(2 * points[:, 0])
    monkeypatch.setattr(spectra, "_LARGE", 1000)
    found = fit(points, target, new, kernel="gaussian(sigma=2)")
    gram, penalty = rbf_kernel(points, gamma=1 / 8), found.values["regularization"]
    weights, offset = bordered_solution(gram, target, penalty)
    assert method in found.verdict.text
    assert_allclose(predictions(found), rbf_kernel(new, points, 1 / 8) @ weights + offset, atol=1e-6)
    error = np.mean(left_out_residuals(gram, target, penalty, True) ** 2)
    assert_allclose(found.tables["validation"]["loss"].min(), error, rtol=2e-3)
