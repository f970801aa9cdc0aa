"""Fits that would take many minutes are refused at once, and hard ones end."""

import re

import numpy as np
import pytest

import rkhs_studio as rk
from rkhs_representer.fit import convex, cost, plots
from rkhs_representer.solvers import ridge

POINTS = np.random.default_rng(0).normal(size=(6000, 2))


def fit(rows, **parameters):
    parameters = {"target": np.sin(POINTS[:rows, 0]), "regularization": 0.1} | parameters
    return rk.run("representer.fit", data=POINTS[:rows], **parameters)


def test_many_classes_of_many_rows_are_refused_under_the_logistic_loss():
    with pytest.raises(rk.InputError, match=r"50 classes of 6,000 rows.* at most 4,1\d\d rows") as refusal:
        fit(6000, target=np.arange(6000) % 50, loss="logistic")
    assert refusal.value.parameter == "loss"


@pytest.mark.parametrize("loss", ["squared", "huber"])
def test_too_many_landmarks_are_refused_with_a_number_that_will_do(monkeypatch, loss):
    monkeypatch.setattr(ridge, "MAX_ROWS", 100)
    monkeypatch.setattr(convex, "NEWTON_ROWS", 100)
    monkeypatch.setattr(cost, "_MOST_OPERATIONS", 1e6)
    with pytest.raises(rk.InputError, match="many minutes") as refusal:
        fit(300, kernel="laplace(sigma=1)", loss=loss)
    most = int(re.search(r"at most (\d+)", str(refusal.value))[1])
    assert fit(300, kernel="laplace(sigma=1)", loss=loss, landmarks=most).values["sections"] == most


def test_a_kernel_that_is_too_costly_for_all_folds_is_refused_before_the_first():
    kernel = "sum(exp(-j*norm(x-y))/j^2, j, 1, 3000)"
    rk.Kernel(kernel).gram(POINTS[:900]).require_affordable(900)
    with pytest.raises(rk.InputError, match="too costly"):
        fit(900, kernel=kernel)


def test_a_median_without_noise_ends_near_its_minimum_by_newtons_method(monkeypatch):
    monkeypatch.delattr(convex, "by_clarabel")
    values = fit(520, kernel="gaussian(sigma=2)", loss="quantile", regularization=1e-6).values
    assert values["gap"] < 1e-2 * values["objective"]
    assert values["training_score"] > 1 - 1e-6


def test_the_regularization_for_data_without_noise_stays_clear_of_rounding(monkeypatch):
    monkeypatch.delattr(convex, "by_clarabel")
    given = {"kernel": "gaussian(sigma=[2, 200])", "loss": "quantile", "regularization": "auto"}
    found = fit(900, new_data=POINTS[900:1000], **given)
    assert found.values["gap"] < 1e-4 * found.values["objective"]
    assert found.tables["predictions"]["prediction"] == pytest.approx(np.sin(POINTS[900:1000, 0]), abs=1e-3)


@pytest.mark.parametrize("regularization", [1e-2, 1e-5])
def test_a_class_that_no_function_helps_with_needs_no_second_solver(monkeypatch, regularization):
    """Each rare row has two copies in the other class, so the best f is −1 and a rare row costs 2."""
    monkeypatch.delattr(convex, "by_clarabel")
    monkeypatch.delattr(convex, "by_libsvm")
    points = np.random.default_rng(1).normal(size=(330, 4))
    data, target = np.r_[points, points[:60], points[:60]], np.arange(450) >= 390
    given = {"kernel": "polynomial(degree=2)", "loss": "hinge", "regularization": regularization}
    values = rk.run("representer.fit", data=data, target=target, **given).values
    assert values["objective"] == pytest.approx(120, rel=1e-6)
    rounding = 1e-12 / regularization  # Each value is a sum of 450 terms of about k/2λ, which cancel.
    assert values["objective"] - 120 <= values["gap"] + max(rounding, 1e-9)


def test_a_projection_counts_the_values_of_its_pictures():
    kernel = "sum(exp(-r^2/j)/j^2, j, 1, 1000000)"
    rk.Kernel(kernel).gram(POINTS[:9]).require_affordable(9)
    with pytest.raises(rk.InputError, match="too costly"):
        rk.run("representer.projection", kernel=kernel)


def test_a_costly_kernel_gets_a_coarser_map(monkeypatch):
    def cells():
        image = fit(20, kernel="sum(exp(-r^2/j)/j^2, j, 1, 20)").plots["surface"].marks[0]
        return image.values.size

    usual = cells()
    monkeypatch.setattr(plots, "_SECONDS", 0.003)
    assert 100 < cells() < usual / 4
