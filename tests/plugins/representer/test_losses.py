"""The other losses, beside scikit-learn and a general optimizer."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import huber
from sklearn.linear_model import LogisticRegression, QuantileRegressor
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR

import rkhs_studio as rk
from rkhs_representer.fit.convex import ConvexFit, assessed
from rkhs_representer.fit.programs import by_clarabel
from rkhs_representer.losses import Loss
from rkhs_representer.space import Space

RANDOM = np.random.default_rng(1)
POINTS, NEW = RANDOM.normal(size=(70, 2)), RANDOM.normal(size=(9, 2))
NUMBERS = 5 + np.sin(2 * POINTS[:, 0]) + 0.3 * RANDOM.normal(size=70)
SIGNS = np.sign(NUMBERS - 5)
GRAM = rbf_kernel(POINTS, gamma=0.5)
PENALTY = 0.05


def fit(loss, target, **parameters):
    defaults = {"data": POINTS, "new_data": NEW, "kernel": "gaussian(sigma=1)", "regularization": PENALTY}
    return rk.run("representer.fit", loss=loss, target=target, **defaults | parameters)


def problem_of(loss, target):
    space = Space(rk.Kernel("gaussian(sigma=1)"), POINTS, np.zeros(2), np.ones(2), True)
    return ConvexFit(space, target[:, None], Loss(loss)).problems(PENALTY)[0]


def features():
    values, vectors = np.linalg.eigh(GRAM)
    return vectors * np.sqrt(values.clip(0))


def test_the_hinge_loss_is_a_support_vector_classifier():
    found = fit("hinge", SIGNS)
    peer = SVC(C=0.5 / PENALTY, gamma=0.5, tol=1e-9).fit(POINTS, SIGNS)
    assert_allclose(found.tables["predictions"]["decision"], peer.decision_function(NEW), atol=1e-4)
    assert list(found.tables["predictions"]["prediction"]) == list(peer.predict(NEW))
    assert set(np.flatnonzero(found.tables["coefficients"]["coefficient"])) == set(peer.support_)


def test_the_epsilon_loss_is_support_vector_regression():
    found = fit("epsilon", NUMBERS, epsilon=0.2)
    peer = SVR(C=0.5 / PENALTY, gamma=0.5, epsilon=0.2, tol=1e-9).fit(POINTS, NUMBERS)
    assert_allclose(found.tables["predictions"]["prediction"], peer.predict(NEW), atol=1e-4)
    assert found.values["sections"] == len(peer.support_)


@pytest.mark.parametrize(("loss", "target"), [("hinge", SIGNS), ("epsilon", NUMBERS), ("huber", NUMBERS)])
def test_an_interior_point_solver_reaches_the_same_objective(loss, target):
    found = fit(loss, target)
    problem = problem_of(loss, target)
    assert found.values["solver"] == "Newton's method"
    other = assessed(problem, by_clarabel(problem, 1e-11), "")
    assert found.values["objective"] == pytest.approx(other.objective, rel=1e-7)


@pytest.mark.parametrize(
    ("loss", "sigma", "solver"),
    [("hinge", 2, "Newton's method"), ("epsilon", 2, "Newton's method"), ("hinge", 0.2, "libsvm")],
)
def test_a_machine_on_many_rows_is_that_of_scikit_learn(loss, sigma, solver):
    random = np.random.default_rng(2)
    points = random.normal(size=(1500, 4))
    target = np.sin(points[:, 0]) + points[:, 1] * points[:, 2] / 2 + 0.2 * random.normal(size=1500)
    given = {"C": 0.5 / PENALTY, "gamma": 0.5 / sigma**2, "tol": 1e-7}
    if loss == "hinge":
        target, heading = np.sign(target), "decision"
        expected = (peer := SVC(**given).fit(points, target)).decision_function(points)
    else:
        heading, expected = "fitted", (peer := SVR(**given, epsilon=0.3).fit(points, target)).predict(points)
    found = fit(loss, target, data=points, new_data=None, kernel=f"gaussian(sigma={sigma})", epsilon=0.3)
    assert found.values["solver"] == solver
    assert found.values["gap"] < 1e-9 * found.values["objective"]
    assert found.values["sections"] == pytest.approx(len(peer.support_), abs=2)
    assert_allclose(found.tables["fitted"][heading], expected, atol=1e-3)


@pytest.mark.parametrize("intercept", [True, False])
def test_the_logistic_loss_is_logistic_regression_on_the_features(intercept):
    found = fit("logistic", SIGNS, intercept=intercept).tables["fitted"]
    peer = LogisticRegression(C=0.5 / PENALTY, fit_intercept=intercept, solver="newton-cholesky", tol=1e-12)
    peer.fit(features(), SIGNS)
    assert_allclose(found["decision"], peer.decision_function(features()), atol=1e-7)
    assert_allclose(found["probability"], peer.predict_proba(features()).max(axis=1), atol=1e-7)


@pytest.mark.parametrize("intercept", [True, False])
def test_hubers_loss_matches_a_general_optimizer(intercept):
    basis = features()

    def objective(weights):
        residuals = NUMBERS - basis @ weights[1:] - intercept * weights[0]
        slopes = np.clip(residuals, -0.3, 0.3)
        gradient = np.r_[-intercept * slopes.sum(), 2 * PENALTY * weights[1:] - basis.T @ slopes]
        return huber(0.3, residuals).sum() + PENALTY * weights[1:] @ weights[1:], gradient

    expected = minimize(objective, np.zeros(71), jac=True, tol=1e-10).fun
    found = fit("huber", NUMBERS, epsilon=0.3, intercept=intercept)
    assert found.values["objective"] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("quantile", [0.15, 0.5, 0.85])
def test_a_linear_quantile_fit_tends_to_linear_quantile_regression(quantile):
    found = fit("quantile", NUMBERS, kernel="linear()", quantile=quantile, regularization=1e-5)
    peer = QuantileRegressor(quantile=quantile, alpha=0).fit(POINTS, NUMBERS)
    assert_allclose(found.tables["predictions"]["prediction"], peer.predict(NEW), atol=1e-6)


def test_the_hinge_loss_without_an_intercept_matches_its_dual():
    quadratic = GRAM * np.outer(SIGNS, SIGNS) / (2 * PENALTY)
    dual = minimize(
        lambda a: (a @ quadratic @ a / 2 - a.sum(), quadratic @ a - 1),
        np.zeros(70),
        jac=True,
        bounds=[(0, 1)] * 70,
        tol=1e-15,
    )
    assert fit("hinge", SIGNS, intercept=False).values["objective"] == pytest.approx(-dual.fun, rel=1e-8)


@pytest.mark.parametrize("name", ["hinge", "logistic", "epsilon", "huber", "quantile"])
def test_the_gap_bounds_the_excess_of_any_feasible_answer(name):
    target = SIGNS if name in ("hinge", "logistic") else NUMBERS
    best = fit(name, target)
    duals = 2 * PENALTY * best.tables["coefficients"]["coefficient"]
    disturbed = duals + 0.003 * np.random.default_rng(0).normal(size=70)
    rough = assessed(problem_of(name, target), disturbed, "")
    assert 0 < rough.objective - best.values["objective"] <= rough.gap < 0.3 * rough.objective


@settings(max_examples=30)
@given(
    st.sampled_from(["squared", "hinge", "logistic", "epsilon", "huber", "quantile"]),
    st.sampled_from(["gaussian(sigma=1)", "laplace(sigma=2)", "linear()", "polynomial(degree=2)"]),
    st.integers(-3, 2),
    st.booleans(),
    st.integers(0, 1000),
)
def test_the_tables_reproduce_an_optimal_fit_on_rows_with_duplicates(loss, kernel, power, intercept, seed):
    random = np.random.default_rng(seed)
    points = random.integers(-2, 3, (14, 2)).astype(float)
    target = np.r_[-1, 1, random.choice([-1, 1], 12)]
    found = fit(loss, target, data=points, kernel=kernel, regularization=10.0**power, intercept=intercept)
    coefficients, gram = found.tables["coefficients"]["coefficient"], rk.Kernel(kernel)(points)
    fitted = found.tables["fitted"]["decision" if loss in ("hinge", "logistic") else "fitted"]
    assert_allclose(gram @ coefficients + found.values["intercept"], fitted, atol=1e-8)
    assert found.values["rkhs_norm"] ** 2 == pytest.approx(coefficients @ gram @ coefficients, abs=1e-7)
    assert found.values["gap"] <= 1e-6 * found.values["objective"]
