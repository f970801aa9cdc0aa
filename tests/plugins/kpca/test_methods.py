"""The low-rank and streamed methods, and how honest their errors are."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import cdist
from sklearn.preprocessing import KernelCenterer, PolynomialFeatures

import rkhs_studio as rk
from rkhs_kpca.pca import exact, fitting, streamed
from rkhs_studio.plugin.running import compute
from rkhs_studio.progress import Progress

POINTS = np.random.default_rng(0).normal(size=(1200, 2)) * [1, 0.6]


def embed(data, **parameters):
    return rk.run("kpca.embed", data=data, **{"components": 4} | parameters)


def scores(result, table="scores"):
    return np.column_stack([result.tables[table][f"PC{j + 1}"] for j in range(result.values["components"])])


def leading(gram, center=True):
    values, vectors = eigsh(
        KernelCenterer().fit_transform(gram) if center else gram, 4, v0=np.cos(np.arange(len(gram)))
    )
    return values[::-1], vectors[:, ::-1] * np.sqrt(values[::-1])


def assert_within_its_errors(result, expected):
    spectrum = result.tables["spectrum"]
    assert (abs(spectrum["eigenvalue"] - expected) <= spectrum["error"] + 1e-13 * expected[0]).all()


def quadratic_eigenvalues(points):
    """(1 + x·y)² has the features 1, √2xᵢ, xᵢ² and √2xᵢxⱼ."""
    expansion = PolynomialFeatures(2).fit(points)
    features = expansion.transform(points) * np.where(expansion.powers_.max(axis=1) == 1, np.sqrt(2), 1)
    return np.linalg.svd(features - features.mean(axis=0), compute_uv=False) ** 2


@pytest.mark.parametrize("method", ["low_rank", "streamed"])
@pytest.mark.parametrize(("sigma", "center"), [(1, True), (1, False), (40, True)])
def test_each_method_agrees_with_the_whole_matrix(method, sigma, center):
    gram = np.expm1(-cdist(POINTS, POINTS, "sqeuclidean") / (2 * sigma**2)) + (not center)
    values, expected = leading(gram, center)
    kernel = f"gaussian(sigma={sigma})"
    found = embed(POINTS, kernel=kernel, method=method, center=center, tolerance=1e-8, new_data=POINTS[:9])
    assert (found.values["method"], found.verdict.code) == (method, "embedded")
    assert_within_its_errors(found, values)
    assert_allclose(abs(scores(found)), abs(expected), atol=1e-4 * abs(expected[:, -1]).max())
    assert_allclose(scores(found, "projected"), scores(found)[:9], atol=1e-9)
    trace = np.trace(gram) - center * gram.sum() / len(gram)
    assert_allclose(found.tables["spectrum"]["ratio"], values / trace, rtol=1e-6)


def test_a_tolerance_out_of_reach_is_reported_with_what_was_reached(monkeypatch):
    monkeypatch.setattr(fitting, "_MOST_STREAMED", 150)
    values, _ = leading(np.exp(-cdist(POINTS, POINTS)))
    found = embed(POINTS, kernel="laplace(sigma=1)", method="streamed")
    true_error = abs(found.tables["spectrum"]["eigenvalue"] / values - 1).max()
    assert found.verdict.code == "tolerance_not_met"
    assert true_error < found.values["error"] < 10 * true_error
    assert f"{found.values['error']:.1e}" in found.warnings[0]


def test_the_method_follows_the_size_and_the_spectrum():
    points = np.random.default_rng(1).normal(size=(26_000, 2))
    assert embed(points[:500]).values["method"] == "exact"
    assert embed(points[:4000]).values["method"] == "low_rank"
    assert embed(points[:2600], kernel="laplace()").values["method"] == "exact"
    assert embed(points).values["method"] == "streamed"


def test_the_exact_method_needs_no_room_for_its_matrix(monkeypatch):
    monkeypatch.setattr(exact, "HELD_ROWS", 0)
    points = POINTS[:500]
    assert_within_its_errors(
        embed(points, kernel="laplace(sigma=2)"), leading(np.exp(-cdist(points, points) / 2))[0]
    )


@pytest.mark.parametrize("most_kept", [0, 1e9])
def test_streaming_finds_rare_rows_that_a_sample_misses(monkeypatch, most_kept):
    monkeypatch.setattr(streamed, "_MOST_KEPT", most_kept)
    points = np.random.default_rng(int(most_kept)).normal(size=(120_000, 4)) * [1, 0.7, 0, 0]
    points[5, 2], points[77, 3] = 40, 25
    found = embed(points, kernel="polynomial(degree=2, c=1)")
    expected = quadratic_eigenvalues(points)[:4]
    assert_allclose(found.tables["spectrum"]["eigenvalue"], expected, rtol=1e-6)
    assert_allclose(np.square(scores(found)).sum(axis=0), expected, rtol=1e-6)


def test_streaming_copes_with_rows_that_are_nearly_all_the_same():
    points = np.zeros((100_000, 1))
    points[123] = 1
    found = embed(points, kernel="gaussian(sigma=1)")
    assert_allclose(found.tables["spectrum"]["eigenvalue"], [(2 - 2 * np.exp(-0.5)) * (1 - 1e-5)], rtol=1e-6)


def test_streaming_does_not_depend_on_the_order_of_the_rows():
    random = np.random.default_rng(2)
    points, order = random.normal(size=(30_000, 2)).round(2), random.permutation(30_000)
    assert_allclose(scores(embed(points))[order], scores(embed(points[order])), atol=1e-9)


class Watcher(Progress):
    def __init__(self):
        self.partials, self.doings = [], set()

    def update(self, share, doing=""):
        assert 0 <= share <= 1
        self.doings.add(doing)

    def partial(self, make):
        self.partials.append(make())


@pytest.mark.parametrize(("name", "rows"), [("embed", 30_000), ("classify", 260), ("denoise", 900)])
def test_long_work_shows_a_first_picture_and_reports_progress(name, rows):
    points, watcher = np.random.default_rng(3).normal(size=(rows, 2)), Watcher()
    found = compute(f"kpca.{name}", {"data": points, "label": points[:, 0] > 0}, watcher)
    [first] = watcher.partials
    assert first.verdict.code == "sample"
    assert list(first.plots) == list(found.plots)
    assert all(plot.table in (None, *first.tables) for plot in first.plots.values())
    assert watcher.doings


def test_work_that_cannot_fit_in_memory_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("rkhs_studio.numerics.memory._available", lambda: 10**9)
    with pytest.raises(rk.InputError, match="GB of memory"):
        embed(np.arange(200_000), components=2000)


def test_a_streamed_result_that_falls_short_is_finished_exactly(monkeypatch):
    monkeypatch.setattr("rkhs_kpca.pca.fitting.HELD_ROWS", 500)
    monkeypatch.setattr(fitting, "_MOST_STREAMED", 60)
    values, expected = leading(np.exp(-cdist(POINTS, POINTS) / 3))
    found = embed(POINTS, kernel="laplace(sigma=3)")
    assert (found.values["method"], found.verdict.code) == ("exact", "embedded")
    assert_within_its_errors(found, values)
    assert_allclose(abs(scores(found)), abs(expected), atol=1e-6)


@pytest.mark.parametrize(
    ("kernel", "gram"),
    [
        ("gaussian(sigma=1)", lambda squares, dots: np.exp(-squares / 2)),
        ("gaussian(sigma=300)", lambda squares, dots: np.expm1(-squares / 180_000)),
        ("gaussian(sigma=0.02)", lambda squares, dots: np.exp(-squares / 0.0008)),
        ("1e60*laplace(sigma=1)", lambda squares, dots: 1e60 * np.exp(-np.sqrt(squares))),
        ("1e-60*(1+dot(x,y))^2", lambda squares, dots: 1e-60 * (1 + dots) ** 2),
    ],
)
def test_a_start_in_single_precision_costs_no_digits(monkeypatch, kernel, gram):
    monkeypatch.setattr(exact, "_SINGLE_ROWS", 300)
    values, _ = leading(gram(cdist(POINTS, POINTS, "sqeuclidean"), POINTS @ POINTS.T))
    result = embed(POINTS, kernel=kernel, method="exact")
    assert result.verdict.code == "embedded"
    assert_within_its_errors(result, values)


def test_a_start_in_single_precision_hides_no_faint_negative_eigenvalue(monkeypatch):
    monkeypatch.setattr(exact, "_SINGLE_ROWS", 300)
    points = np.random.default_rng(0).normal(size=(520, 3))
    squares = cdist(points, points, "sqeuclidean")
    gram = np.exp(-squares / 18) - 1e-6 * np.exp(-2 * squares)
    values = np.linalg.eigvalsh(KernelCenterer().fit_transform(gram))
    assert -2e-7 < values[0] / values[-1] < -1e-7
    kernel = rk.Kernel("gaussian(sigma=3) - 1e-6*gaussian(sigma=0.5)")
    with pytest.raises(rk.InputError, match="indefinite"):
        fitting.fit(kernel, points.repeat(5, axis=0), fitting.Settings(12, 1e-10, method="exact"))


@pytest.mark.parametrize("center", [True, False])
def test_the_streamed_rows_have_the_novelty_of_the_exact_method(monkeypatch, center):
    monkeypatch.setattr(streamed, "_SAMPLE_ROWS", 300)
    monkeypatch.setattr(streamed, "_CHECK_ROWS", 200)
    settings = {"kernel": "gaussian(sigma=1.5)", "center": center, "tolerance": 1e-9}
    novelty, expected = (
        embed(POINTS + 3, method=method, **settings).tables["novelty"]["novelty"]
        for method in ("streamed", "exact")
    )
    assert_allclose(novelty, expected, atol=1e-4)
