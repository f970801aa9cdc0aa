import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn.datasets import load_wine, make_circles
from sklearn.decomposition import KernelPCA
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rkhs_studio as rk
from rkhs_kpca.classify.neighbors import nearest, nearest_others, vote, vote_loss
from rkhs_studio.plugin.marks import Image

RANDOM = np.random.default_rng(0)
POINTS = RANDOM.normal(size=(90, 3)) * [1, 30, 0.1]
CLASSES = (POINTS[:, 0] + 8 * POINTS[:, 2] + 0.7 * RANDOM.normal(size=90) > 0).astype(int)
FIXED = {"kernel": "gaussian(sigma=2)", "scale": "standard", "components": 3, "neighbors": 5}


def classify(data, **parameters):
    return rk.run("kpca.classify", data=data, **parameters)


def pipeline(components=3):
    return make_pipeline(
        StandardScaler(), KernelPCA(components, kernel="rbf", gamma=1 / 8), KNeighborsClassifier(5)
    )


def test_every_fold_is_scikit_learns_pipeline():
    new = np.random.default_rng(1).normal(size=(40, 3)) * [1, 30, 0.1]
    found = classify(POINTS, label=CLASSES, new_data=new, **FIXED)
    folds = PredefinedSplit(found.tables["validation"]["fold"])
    expected = cross_val_predict(pipeline(), POINTS, CLASSES, cv=folds)
    plain = cross_val_predict(
        make_pipeline(StandardScaler(), KNeighborsClassifier(5)), POINTS, CLASSES, cv=folds
    )
    in_one = cross_val_predict(pipeline(1), POINTS, CLASSES, cv=folds)
    assert_array_equal(found.tables["validation"]["prediction"], expected)
    assert_array_equal(
        found.tables["predictions"]["prediction"], pipeline().fit(POINTS, CLASSES).predict(new)
    )
    assert_array_equal(
        np.c_[*(found.tables["confusion"][name] for name in "01")], confusion_matrix(CLASSES, expected)
    )
    assert found.values["accuracy"] == np.mean(expected == CLASSES)
    assert found.values["baseline_accuracy"] == np.mean(plain == CLASSES)
    assert found.values["majority"] == np.bincount(CLASSES).max() / 90
    assert found.tables["accuracy"]["accuracy"][0] == np.mean(in_one == CLASSES)


def test_a_fold_is_predicted_as_if_its_rows_had_never_been_seen():
    found = classify(POINTS, label=CLASSES).tables["validation"]
    is_held = found["fold"] == 1
    apart = classify(POINTS[~is_held], label=CLASSES[~is_held], new_data=POINTS[is_held], folds=2)
    assert_array_equal(apart.tables["predictions"]["prediction"], found["prediction"][is_held])
    assert_allclose(apart.tables["predictions"]["share"], found["share"][is_held])
    assert apart.values["width"] / np.median(pdist(StandardScaler().fit_transform(POINTS[~is_held]))) in (
        pytest.approx(factor) for factor in (1, 0.5, 0.25, 0.125)
    )


def test_tuning_finds_nothing_in_random_labels():
    random = np.random.default_rng(5)
    found = [classify(random.normal(size=(40, 4)), label=np.arange(40) % 2, folds=3) for _ in range(6)]
    assert np.mean([result.values["accuracy"] for result in found]) < 0.57


def test_defaults_do_well_on_columns_in_unlike_units():
    found = classify(*load_wine(return_X_y=True)[:1], label=load_wine().target)
    assert found.values["accuracy"] > 0.94
    assert found.verdict.code == "above_majority"


def test_one_component_separates_circles_and_the_regions_show_it():
    points, classes = make_circles(120, factor=0.3, noise=0.04, random_state=0)
    found = classify(points, label=classes, kernel="gaussian(sigma=0.35)", components=1)
    [regions] = [mark.values for mark in found.plots["regions"].marks if isinstance(mark, Image)]
    assert found.values["accuracy"] == 1
    assert (regions[len(regions) // 2, len(regions) // 2], regions[0, 0]) == (1, 0)
    assert classify(points, label=classes, kernel="linear()", components=1).values["accuracy"] < 0.85


@pytest.mark.parametrize("kernel", ["gaussian()", "linear()"])
def test_ties_do_not_depend_on_row_order_or_a_constant_column(kernel):
    random = np.random.default_rng(2)
    points, classes, order = random.integers(0, 6, (60, 2)), random.integers(0, 3, 60), random.permutation(60)
    new = random.integers(0, 3, (12, 2))
    first = classify(points, label=classes, kernel=kernel, new_data=new)
    padded, padded_new = np.c_[points[order], [4.5] * 60], np.c_[new, [4.5] * 12]
    second = classify(padded, label=classes[order], kernel=kernel, new_data=padded_new)
    for name in ("confusion", "predictions", "accuracy"):
        assert first.to_json()["tables"][name] == second.to_json()["tables"][name]
    assert first.values["baseline_accuracy"] == second.values["baseline_accuracy"]
    assert any("repeat" in warning for warning in first.warnings)


def test_a_label_is_chosen_and_named():
    table = pd.DataFrame({"a": POINTS[:, 0], "kind": np.array(["no", "yes"])[CLASSES], "b": POINTS[:, 2]})
    found = classify(table, new_data=table[:20], **FIXED)
    assert found.values["label"] == "kind"
    assert "'kind'" in found.warnings[0]
    assert found.values["new_accuracy"] == np.mean(
        found.tables["predictions"]["prediction"] == table["kind"][:20]
    )
    numeric = classify(np.c_[POINTS, CLASSES], **FIXED)
    assert (numeric.values["label"], numeric.values["columns"]) == ("x4", ["x1", "x2", "x3"])


def test_names_like_ours_collide_with_nothing():
    table = pd.DataFrame({"a": np.arange(12.0), "prediction": ["actual"] * 6 + ["other"] * 6})
    found = classify(table, label="prediction", neighbors=1, kernel="linear()", new_data=table)
    assert list(found.tables["confusion"]) == ["actual (class)", "actual", "other"]
    assert list(found.tables["predictions"])[:4] == ["row", "prediction (data)", "prediction", "share"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"data": POINTS}, "looks like classes"),
        ({"data": POINTS, "label": POINTS[:, 0]}, "representer.fit"),
        ({"data": POINTS, "label": [1] * 90}, "two classes"),
        ({"data": POINTS[:3], "label": [0, 1, 1]}, "at least 4 rows"),
        ({"data": np.c_[POINTS, CLASSES], "label": "x4", "columns": "x1,x4"}, "is the label"),
        ({"data": POINTS, "label": CLASSES, "neighbors": 80}, "72 rows"),
        ({"data": POINTS, "label": CLASSES, "kernel": "sigmoid(c=-1)"}, "not positive semidefinite"),
    ],
)
def test_what_cannot_be_classified_is_refused(parameters, message):
    with pytest.raises(rk.InputError, match=message):
        rk.run("kpca.classify", **parameters)


def test_a_large_table_is_validated_on_a_sample(monkeypatch):
    monkeypatch.setattr("rkhs_kpca.classify.experiment.MAX_ROWS", 50)
    found = classify(POINTS, label=CLASSES, seed=9, **FIXED)
    assert np.isfinite(found.tables["validation"]["fold"]).sum() == 50
    assert found.tables["confusion"]["0"].sum() + found.tables["confusion"]["1"].sum() == 50
    assert "50 of the rows" in found.warnings[0]
    assert found.plots["scores"].marks


@pytest.mark.parametrize("columns", [2, 12])
def test_neighbors_are_scikit_learns(columns):
    points = np.random.default_rng(4).normal(size=(600, columns))
    peer = NearestNeighbors(n_neighbors=7).fit(points)
    assert_array_equal(nearest(points, points + 0.1, 7, columns), peer.kneighbors(points + 0.1)[1])
    assert_array_equal(nearest_others(points, 7, columns), peer.kneighbors()[1])


@given(st.lists(st.integers(0, 3), min_size=1, max_size=9), st.integers(0, 4))
def test_a_vote_goes_to_the_most_frequent_class_and_a_tie_to_the_nearer(ballots, truth):
    winner = max(ballots, key=ballots.count)
    brier = sum((ballots.count(name) / len(ballots) - (name == truth)) ** 2 for name in range(5))
    assert np.ravel(vote(np.array([ballots]))).tolist() == [winner, ballots.count(winner) / len(ballots)]
    assert vote_loss(np.array([ballots]), np.array([truth])) == pytest.approx((winner != truth) + brier)


def subjects(count=30, each=4):
    """Near copies of each subject, whose class is a coin's toss."""
    random = np.random.default_rng(3)
    who = np.repeat(np.arange(count), each)
    points = random.normal(size=(count, 4))[who] + 0.02 * random.normal(size=(len(who), 4))
    return points, random.integers(0, 2, count)[who], who


def test_groups_and_copies_stay_in_one_fold():
    points, classes, who = subjects()
    assert classify(points, label=classes).values["accuracy"] > 0.9
    grouped, copied = classify(points, label=classes, groups=who), classify(points[4 * who], label=classes)
    for found in (grouped, copied):
        table = found.tables["validation"]
        assert (np.ptp(table["fold"].reshape(30, 4), axis=1) == 0).all()
        assert found.verdict.code == "not_above_majority"
        hits = (table["prediction"] == classes).reshape(30, 4).mean(axis=1)
        assert found.values["standard_error"] == pytest.approx(hits.std(ddof=1) / np.sqrt(30))
    assert "grouped by" in grouped.verdict.text


def test_with_a_time_each_fold_is_predicted_from_the_past():
    time = np.random.default_rng(0).permutation(90)
    found = classify(POINTS, label=CLASSES, time=time, **FIXED)
    table = found.tables["validation"]
    assert np.isnan(table["fold"][time < 15]).all() and found.plots["scores"].marks
    for fold in range(1, 6):
        is_held, is_past = time // 15 == fold, time < 15 * fold
        expected = pipeline().fit(POINTS[is_past], CLASSES[is_past]).predict(POINTS[is_held])
        assert_array_equal(table["prediction"][is_held], expected)
    assert found.values["accuracy"] == np.mean((table["prediction"] == CLASSES)[time >= 15])


def test_a_column_that_counts_sorted_rows_is_left_out():
    table = pd.DataFrame({"X": np.arange(90), "u": POINTS[:, 1], "kind": np.repeat(["a", "b"], 45)})
    found = classify(table)
    assert found.values["columns"] == ["u"] and found.values["accuracy"] < 0.7


def test_uneven_classes_get_scikit_learns_balanced_accuracy_and_auc():
    classes = (POINTS[:, 0] + 0.6 * np.random.default_rng(1).normal(size=90) > 0.9).astype(int)
    found = classify(POINTS, label=classes)
    table = found.tables["validation"]
    assert found.values["auc"] == pytest.approx(roc_auc_score(classes, table["P(1)"]))
    assert found.values["balanced_accuracy"] == balanced_accuracy_score(classes, table["prediction"])
    assert "balanced accuracy" in found.verdict.text


def test_one_neighbors_vote_is_as_sure_as_it_is_right_and_a_far_row_is_not_sure():
    new = np.r_[POINTS[:1] * 1.01, POINTS[:1] * 1000]
    found = classify(POINTS, label=CLASSES, neighbors=1, new_data=new)
    table = found.tables["predictions"]
    assert table["share"].tolist() == [1, 1] and table["outside"].tolist() == [False, True]
    assert table["probability"][0] == pytest.approx(found.values["accuracy"], abs=0.03)
    assert table["P(1)"][1] == pytest.approx(CLASSES.mean())
    assert any("outside" in warning for warning in found.warnings)


def test_categories_are_features_and_rows_with_gaps_are_kept():
    random = np.random.default_rng(6)
    town = random.choice(list("abc"), 90)
    table = pd.DataFrame({"u": np.where(random.random(90) < 0.3, np.nan, POINTS[:, 0]), "town": town})
    found = classify(table, label=town == "b", new_data="u,town\n0.5,c\n,b\n")
    assert found.values["rows"] == 90 and found.values["accuracy"] > 0.95
    assert found.tables["predictions"]["prediction"].tolist() == ["False", "True"]


def test_a_gram_matrix_classifies_as_its_kernel_does():
    points, kernel = POINTS / [1, 30, 0.1], rk.Kernel("gaussian(sigma=2)")
    settings = {"label": CLASSES[:70], "components": 3, "neighbors": 5}
    direct = classify(points[:70], kernel=kernel, new_data=points[70:], **settings)
    new = kernel(points[70:], points[:70])
    given = classify(kernel(points[:70]), kernel="precomputed", new_data=new, **settings)
    assert_array_equal(given.tables["predictions"]["share"], direct.tables["predictions"]["share"])
    assert list(given.plots) == ["scores", "accuracy", "confusion"]


def test_the_default_beats_plain_neighbors():
    values = rk.run("kpca.classify").values
    assert values["accuracy"] > values["baseline_accuracy"] + 0.2


def test_missed_rows_are_drawn_as_pictures():
    found = classify(POINTS, label=CLASSES, shape="1x3", **FIXED)
    [image] = found.plots["pictures"].marks
    missed = POINTS[(found.tables["validation"]["prediction"] != CLASSES) & (CLASSES == 0)]
    assert image.values[0, :3].tolist() in missed.tolist()


@pytest.mark.parametrize("rows", [600, 1500])
def test_tied_neighbors_do_not_depend_on_the_other_rows_that_are_asked(rows):
    known, asked = np.split(np.random.default_rng(1).integers(0, 3, (rows + 3000, 3)) / 10, [rows])
    assert_array_equal(nearest(known, asked[:20], 5, 3), nearest(known, asked, 5, 3)[:20])


def test_of_equally_near_rows_the_first_are_taken():
    known, asked = np.split(np.random.default_rng(1).integers(0, 4, (900, 8)), [500])
    squares = np.square(asked[:, None] - known).sum(axis=2)
    assert_array_equal(nearest(known / 10, asked / 10, 9, 8), squares.argsort(axis=1, kind="stable")[:, :9])
