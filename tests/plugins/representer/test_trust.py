"""Scores that are held out from everything, tuned kernels, intervals and probabilities."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel

import rkhs_studio as rk
from rkhs_representer.fit import convex, power
from rkhs_representer.fit.experiment import FitExperiment
from rkhs_representer.solvers import ridge


def fit(**parameters):
    return rk.run("representer.fit", **parameters)


def table(rows, seed=0, noise=0.2):
    """y depends on a and b, which have very different units, and not on c."""
    random = np.random.default_rng(seed)
    a, b, c, errors = random.normal(size=(4, rows))
    return pd.DataFrame({"a": a, "b": 100 * b, "c": c, "y": np.sin(2 * a) + b / 2 + noise * errors})


def test_a_target_that_is_taken_from_the_frame_is_no_feature():
    frame = table(80, noise=1)
    found = fit(data=frame, target=frame.y)
    assert found.values["columns"] == ["a", "b", "c"]
    assert found.values["cv_score"] < 0.6


@pytest.mark.parametrize(
    "given", [{}, {"kernel": "gaussian(sigma=0.5)"}, {"loss": "hinge"}, {"regularization": 1e-6}]
)
def test_copied_rows_do_not_make_noise_predictable(given):
    noise = np.random.default_rng(0).normal(size=(40, 6))[np.arange(120) % 40]
    target = np.sign(noise[:, 0]) if "loss" in given else noise[:, 0]
    values = fit(data=noise[:, 1:], target=target, **given).values
    assert values["cv_score"] < values["baseline_score"] + 0.2


def test_a_held_out_prediction_owes_nothing_to_its_own_target():
    frame = table(60).assign(fold=np.arange(60) // 12)
    changed = frame.assign(y=np.where(frame.fold == 4, -frame.y, frame.y))
    given = {"target": "y", "time": "fold", "columns": "a,b,c", "regularization": 0.01}
    first, second = (fit(data=data, **given).tables["held_out"] for data in (frame, changed))
    assert_allclose(first["prediction"], second["prediction"], rtol=1e-9)
    assert not np.allclose(first["observed"], second["observed"])


def test_subjects_and_times_are_held_out_whole():
    random, who = np.random.default_rng(0), np.arange(100) // 4
    subjects = pd.DataFrame(
        random.normal(size=(25, 3))[who] + 0.01 * random.normal(size=(100, 3)), columns=[*"aby"]
    )
    assert fit(data=subjects).values["cv_score"] > 0.9
    assert fit(data=subjects.assign(who=who), groups="who").values["cv_score"] < 0.2
    walk = pd.DataFrame({"day": np.arange(100), "y": random.normal(size=100).cumsum()})
    assert fit(data=walk).values["cv_score"] > 0.7
    assert fit(data=walk, time="day").values["cv_score"] < 0.4


def test_the_search_in_folds_scores_ridge_as_separate_fits_do():
    frame = table(40).assign(who=np.arange(40) // 4, b=0)
    given = {"data": frame, "target": "y", "groups": "who", "kernel": "gaussian(sigma=1)"}
    searched = fit(**given)
    refitted = fit(**given, regularization=searched.values["regularization"])
    assert refitted.values["cv_score"] == pytest.approx(searched.tables["validation"]["score"].max())


def test_the_headline_is_the_score_on_new_rows_beside_the_baseline():
    old, new = table(80), table(50, seed=1)
    found = fit(data=old, target="y", new_data=new)
    score, baseline = (
        r2_score(new.y, found.tables["predictions"]["prediction"]),
        r2_score(new.y, [old.y.mean()] * 50),
    )
    assert (found.values["new_score"], found.values["baseline_score"]) == pytest.approx((score, baseline))
    assert f"R² = {score:.3f} on 50 new rows" in found.verdict.text


@pytest.mark.parametrize(
    ("column", "given", "name"),
    [
        ("class", {}, "accuracy"),
        ("class", {"task": "numbers"}, "R²"),
        ("rooms", {}, "R²"),
        ("rooms", {"task": "classes"}, "accuracy"),
        ("category", {}, "accuracy"),
    ],
)
def test_whole_numbers_are_classes_if_their_heading_or_their_type_says_so(column, given, name):
    codes = np.repeat([3, 1, 2], 5)
    target = {"kind": pd.Categorical(codes)} if column == "category" else {column: codes}
    assert fit(data=pd.DataFrame({"u": np.arange(15) / 2, **target}), **given).values["score_name"] == name


@pytest.mark.parametrize("kernel", ["gaussian()", "matern() + linear()", "laplace() * periodic(period=500)"])
def test_the_reported_kernel_gives_the_same_fit_when_it_is_typed_back(kernel):
    frame = table(50).assign(d=table(50, 1).a + 1e4, e=table(50, 2).b)
    found = fit(data=frame, target="y", kernel=kernel).values
    again = fit(data=frame, target="y", kernel=found["kernel"], regularization=found["regularization"]).values
    assert again["objective"] == pytest.approx(found["objective"], rel=1e-7)
    assert again["kernel"] == found["kernel"]


def test_categories_and_gaps_are_used_and_every_new_row_gets_an_answer():
    frame = table(90).assign(shelf=["low", "mid", "top"] * 30)
    frame["y"] += 4 * (frame.shelf == "mid")
    frame.loc[:9, "c"] = np.nan
    found = fit(data=frame, target="y", new_data="a,b,c,shelf\n0,0,,mid\nNA,,,\n0,0,0,roof\n")
    assert_allclose(found.tables["predictions"]["prediction"], [4, 4 / 3, 4 / 3], atol=0.7)
    assert list(found.tables["importance"]["column"])[::3] == ["shelf", "c"]
    again = fit(data=frame, target="y", **json.loads(found.offers["chosen"]))
    assert again.values["objective"] == pytest.approx(found.values["objective"])


def test_a_period_is_in_the_units_of_the_data():
    years = np.arange(72) / 12
    data = pd.DataFrame({"t": years, "y": np.sin(2 * np.pi * years) + years / 3})
    found = fit(data=data, kernel="gaussian() + periodic(period=1)", new_data="t\n6.3\n")
    assert_allclose(found.tables["predictions"]["prediction"], np.sin(0.6 * np.pi) + 2.1, atol=0.02)


def test_without_tuning_the_width_is_the_median_distance():
    found = fit(data="x,y\n0,1\n1,0\n3,2\n7,1\n15,0\n", tune="none").values
    assert found["kernel"] == "gaussian(sigma=6.5)"


@pytest.mark.parametrize("exact_rows", [3000, 10])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_power_function_is_the_posterior_deviation(monkeypatch, exact_rows, intercept):
    monkeypatch.setattr(power, "EXACT_ROWS", exact_rows)
    points, new = table(30)[["a", "c"]].to_numpy(), np.array([[0, 0], [1, -2], [9, 9.0]])
    given = {"kernel": "gaussian(sigma=1)", "regularization": 0.1, "intercept": intercept}
    found = fit(data=points, target=table(30).y, new_data=new, **given).tables["predictions"]
    # A constant with a huge prior variance stands in for the intercept.
    gram, across = (rbf_kernel(rows, points, gamma=0.5) + 1e6 * intercept for rows in (points, new))
    variances = (
        1 + 1e6 * intercept - (across * np.linalg.solve(gram + 0.1 * np.eye(30), across.T).T).sum(axis=1)
    )
    assert_allclose(found["power"], np.sqrt(variances), rtol=1e-5)


@pytest.mark.parametrize(
    "given", [{}, {"tune": "none"}, {"kernel": "laplace(sigma=200)", "regularization": 1e-4}]
)
def test_the_interval_covers_95_percent_of_new_observations(given):
    shares = []
    for seed in range(5):
        new = table(600, seed + 10)
        found = fit(data=table(120, seed), target="y", new_data=new, **given).tables["predictions"]
        shares.append(np.mean((found["lower"] <= new.y) & (new.y <= found["upper"])))
    assert 0.92 < np.mean(shares) < 0.98


@pytest.mark.parametrize("regularization", [0.01, "auto"])
def test_the_interval_is_no_wider_where_landmarks_leave_much_out(monkeypatch, regularization):
    monkeypatch.setattr(ridge, "MAX_ROWS", 1000)
    points = np.random.default_rng(0).normal(size=(7500, 8))
    target = np.sin(points[:, 0]) + points[:, 1] * points[:, 2] / 2
    given = {"kernel": "gaussian(sigma=1.5)", "regularization": regularization, "landmarks": 100}
    found = fit(data=points[:3500], target=target[:3500], new_data=points[3500:], **given)
    answers, new = found.tables["predictions"], target[3500:]
    assert 0.92 < np.mean((answers["lower"] <= new) & (new <= answers["upper"])) < 0.98


@pytest.mark.parametrize(("kernel", "prior"), [("gaussian(sigma=1)", 1), ("0*gaussian(sigma=1)", 0)])
def test_a_power_function_that_needs_no_landmark_is_the_prior_deviation(monkeypatch, kernel, prior):
    monkeypatch.setattr(power, "EXACT_ROWS", 10)
    found = fit(data=table(30), new_data=table(2), kernel=kernel, regularization=1e12, intercept=False)
    assert_allclose(found.tables["predictions"]["power"], prior)


@pytest.mark.parametrize("loss", ["squared", "huber"])
def test_a_huge_regularization_on_landmarks_leaves_the_mean(monkeypatch, loss):
    monkeypatch.setattr(ridge, "MAX_ROWS", 100)
    monkeypatch.setattr(convex, "NEWTON_ROWS", 100)
    frame = table(120)
    found = fit(data=frame, kernel="gaussian(sigma=1)", loss=loss, epsilon=100, regularization=1e12)
    assert_allclose(found.tables["fitted"]["fitted"], frame.y.mean(), atol=1e-8)


@pytest.mark.parametrize("loss", ["hinge", "logistic", "squared"])
def test_probabilities_are_calibrated_and_modest_far_from_the_data(loss):
    old, new = (table(rows, seed, noise=0.6) for rows, seed in ((150, 0), (800, 1)))
    old["y"], new["y"] = (np.where(frame.y > 0.6, "rare", "usual") for frame in (old, new))
    new.loc[0, "b"] = 1e5
    found = fit(data=old, target="y", new_data=new, loss=loss)
    answers = found.tables["predictions"]
    assert_allclose(answers["P(rare)"] + answers["P(usual)"], 1)
    assert answers["probability"].mean() == pytest.approx(found.values["new_score"], abs=0.06)
    assert found.values["auc"] == pytest.approx(
        roc_auc_score(new.y == "usual", answers["decision"]), abs=1e-6
    )
    assert "balanced accuracy" in found.verdict.text
    assert answers["outside"][0]
    assert answers["P(rare)"][0] == np.mean(old.y == "rare")


@pytest.mark.parametrize("loss", ["squared", "hinge"])
def test_a_precomputed_gram_matrix_gives_the_fit_of_its_kernel(loss):
    points, target = table(50)[["a", "c"]].to_numpy(), np.sign(table(50).y.to_numpy())[:40]
    gram, given = (
        rbf_kernel(points, points[:40], gamma=0.5),
        {"target": target, "loss": loss, "regularization": 0.1},
    )
    own = fit(data=gram[:40], new_data=gram[40:], kernel="precomputed", **given)
    named = fit(data=points[:40], new_data=points[40:], kernel="gaussian(sigma=1)", **given)
    column = "decision" if loss == "hinge" else "prediction"
    assert_allclose(own.tables["predictions"][column], named.tables["predictions"][column], atol=1e-5)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("loss", ["hinge", "logistic", "epsilon", "huber", "quantile"])
def test_every_loss_reaches_its_minimum_through_landmarks(monkeypatch, loss, intercept):
    frame = table(210)
    target = np.sign(frame.y) if loss in ("hinge", "logistic") else frame.y + 2
    given = {"data": frame[["a"]], "target": target, "kernel": "gaussian(sigma=1)", "regularization": 0.1}
    given |= {"loss": loss, "intercept": intercept, "quantile": 0.8}
    exact = fit(**given).values
    for limit in ("LIBSVM_ROWS", "NEWTON_ROWS", "CLARABEL_ROWS"):
        monkeypatch.setattr(convex, limit, 200)
    values = fit(**given).values
    assert "landmarks" in values["solver"]
    assert values["objective"] == pytest.approx(exact["objective"], rel=2e-4)
    assert values["objective"] - exact["objective"] <= values["gap"] + 1e-9


SORTED = table(100).drop(columns="y").assign(y=np.repeat(["p", "q"], 50))
COUNTED = SORTED.assign(n=np.arange(1001, 1101))


@pytest.mark.parametrize(
    "frame",
    [
        SORTED.assign(n=10 * np.arange(100)),
        SORTED.assign(n=np.random.default_rng(0).integers(1, 9, 100).cumsum()),
        COUNTED.assign(n=COUNTED.n.where(COUNTED.index != 1)),
        COUNTED.sample(frac=0.75, random_state=0),
        COUNTED.sample(frac=0.4, random_state=0),
        pd.concat([COUNTED, COUNTED]),
        SORTED.assign(species=np.repeat([7, 3], 50)),
        table(60).assign(again=table(60).y.astype("float32")),
    ],
)
def test_counters_and_copies_of_the_target_are_no_features(frame):
    assert fit(data=frame, target="y", tune="none").values["columns"] == ["a", "b", "c"]
    typed = fit(data=frame, target="y", kernel="gaussian(sigma=50)", loss="squared", regularization=1)
    assert len(typed.values["columns"]) == 4


@pytest.mark.parametrize(
    "frame",
    [
        table(60).assign(dose=5 * np.arange(60)),
        SORTED.assign(age=np.arange(100) // 2),
        SORTED.assign(income=np.random.default_rng(0).choice(9999, 100, replace=False)).assign(
            y=lambda frame: frame.income > 5000
        ),
    ],
)
def test_whole_measurements_are_not_taken_for_counters(frame):
    assert len(fit(data=frame, target="y", tune="none").values["columns"]) == 4


def test_the_verdict_names_a_column_that_is_the_target_in_disguise():
    frame, coded = table(60), SORTED.assign(z=np.repeat([2.5, 1], 50))
    assert "alone tells" not in fit(data=frame, tune="none").verdict.text
    assert "'z' alone tells 'y'" in fit(data=frame.assign(z=np.exp(-frame.y)), target="y").verdict.text
    assert "'z' alone tells 'y'" in rk.run("kpca.classify", data=coded, label="y").verdict.text


def test_training_rows_among_the_new_ones_do_not_count_in_the_headline():
    old, new = table(60), table(30, seed=1)
    given = {"data": old, "target": "y", "kernel": "gaussian(sigma=0.1)", "regularization": 1e-6}
    same, mixed = (fit(new_data=rows, **given) for rows in (old, pd.concat([old, new])))
    assert same.values["new_score"] > 0.99
    assert same.verdict.text == fit(**given).verdict.text
    score = f"{fit(new_data=new, **given).values['new_score']:.3f}".replace("-", "−")
    assert f"{score} on 30 new rows" in mixed.verdict.text
    assert any(warning.startswith("60 of the 90 new rows") for warning in mixed.warnings)


@pytest.mark.parametrize(
    "frame",
    [
        table(50).assign(y=np.where(table(50).y > 0, "p", "q")),
        table(50)[["a"]].assign(y=np.where(table(50).y > 0, "p", "q")),
        table(50)[["a", "y"]].assign(n=np.arange(50)),
        table(50).assign(n=np.arange(50), flag=np.arange(50) % 3 == 0),
    ],
)
def test_classes_and_prepared_columns_survive_typing_the_kernel_back(frame):
    found = fit(data=frame, target="y")
    typed = {name: found.values[name] for name in ("kernel", "regularization")}
    for given in (typed, json.loads(found.offers["chosen"])):
        again = fit(data=frame, target="y", **given).values
        assert again["objective"] == pytest.approx(found.values["objective"], rel=1e-7)


def test_a_model_reads_records_and_keeps_the_decimal_mark_of_its_file():
    rows = "".join(f"{1 + k / 20:.2f};{k / 10:.2f}\n" for k in range(30)).replace(".", ",")
    model = fit(data="w;y\n" + rows).model
    assert_allclose(model.predict("id;w\na;1,250\nb;1,500\n"), [0.5, 1], atol=1e-3)
    assert_allclose(model.predict([{"w": 1.25}, {"id": "b", "w": 1.5}]), [0.5, 1], atol=1e-3)
    assert_allclose(model.predict({"w": 1.25}), [0.5], atol=1e-3)


@pytest.mark.parametrize("way", ["single", "rounded", "gram"])
def test_copies_that_differ_by_rounding_are_held_out_together(way):
    noise = np.random.default_rng(0).normal(size=(40, 6))
    rows = np.r_[noise, {"single": noise.astype("float32"), "rounded": noise.round(5), "gram": noise}[way]]
    given = {"data": rbf_kernel(rows[:, 1:], gamma=0.5), "kernel": "precomputed"} if way == "gram" else {}
    assert fit(**{"data": rows[:, 1:]} | given, target=rows[:, 0]).values["cv_score"] < 0.2


@pytest.mark.parametrize("points", [np.linspace(0, 1, 20_000), np.r_[np.arange(99) / 7, 1e12]])
def test_close_neighbors_are_no_copies(points):
    experiment = FitExperiment(data=points, target=points / 2)
    folds = experiment.make_folds(experiment.features(experiment.kernel), points / 2, False)
    assert len(np.unique(folds.copies)) == len(points)


@pytest.mark.parametrize("kernel", ["laplace()", "matern() + linear()", "wendland()"])
def test_a_kernel_of_the_plain_distance_is_tuned_on_one_column(kernel):
    found = fit(data="sample:wave", kernel=kernel).values
    again = fit(data="sample:wave", kernel=found["kernel"], regularization=found["regularization"]).values
    assert again["objective"] == pytest.approx(found["objective"], rel=1e-7)
