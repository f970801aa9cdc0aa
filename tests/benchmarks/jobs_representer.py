"""`representer.fit`, with all given and with nothing given, beside the fastest peers."""

import warnings
from functools import partial

import numpy as np
from job import Job

import rkhs_studio as rk

PENALTY = 0.1
NEW_ROWS = 200


def table(rows, columns):
    """Normal inputs, a smooth target with noise, rows to predict for, and about the median distance."""

    def prepare(round):
        random = np.random.default_rng(round)
        points = random.normal(size=(rows + NEW_ROWS, columns))
        target = (
            np.sin(points[:, 0]) + points[:, 1] * points[:, 2] / 2 + 0.1 * random.normal(size=len(points))
        )
        return points[:rows], target[:rows], points[rows:], float(np.sqrt(2 * columns - 1))

    return prepare


def fit(given, kernel="gaussian", **more):
    points, target, new, sigma = given
    parameters = {"target": target, "regularization": PENALTY, "intercept": False} | more
    return rk.run(
        "representer.fit", data=points, kernel=f"{kernel}(sigma={sigma})", new_data=new, **parameters
    )


def ridge(given):
    return fit(given).tables["predictions"]["prediction"]


def kernel_ridge(given):
    from sklearn.kernel_ridge import KernelRidge

    points, target, new, sigma = given
    return KernelRidge(alpha=PENALTY, kernel="rbf", gamma=0.5 / sigma**2).fit(points, target).predict(new)


def matern_ridge(given):
    return fit(given, "matern").tables["predictions"]["prediction"]


def matern_kernel_ridge(given):
    from sklearn.gaussian_process.kernels import Matern
    from sklearn.kernel_ridge import KernelRidge

    points, target, new, sigma = given
    kernel = Matern(sigma, nu=1.5)
    return (
        KernelRidge(alpha=PENALTY, kernel="precomputed")
        .fit(kernel(points), target)
        .predict(kernel(new, points))
    )


def nystroem_ridge(given):
    """`Nystroem` with 500 components. Its features are made in batches, to fit in memory."""
    from sklearn.kernel_approximation import Nystroem

    points, target, new, sigma = given
    features = Nystroem(gamma=0.5 / sigma**2, n_components=500, random_state=0).fit(points)
    normal, right = PENALTY * np.eye(500), np.zeros(500)
    for start in range(0, len(points), 20_000):
        block = features.transform(points[start : start + 20_000])
        normal += block.T @ block
        right += block.T @ target[start : start + 20_000]
    return features.transform(new) @ np.linalg.solve(normal, right)


def landmark_ridge(given):
    return fit(given, landmarks=350).tables["predictions"]["prediction"]


def no_less_accurate(ours, peer, given):
    """No exact answer can be had at this size, so a fit with many more landmarks stands in for it."""
    reference = fit(given, landmarks=800).tables["predictions"]["prediction"]
    errors = [np.sqrt(np.mean((answer - reference) ** 2)) for answer in (ours, peer)]
    assert errors[0] <= errors[1], errors
    return f"root mean square errors of {errors[0]:.0e} and {errors[1]:.0e}"


def within(tolerance):
    def agree(ours, peer, given):
        difference = abs(ours - peer).max()
        assert difference <= tolerance, difference
        return f"predictions within {difference:.0e}"

    return agree


def chosen_penalty(given):
    return fit(given, regularization="auto").values["regularization"]


def grid_search(given):
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.model_selection import GridSearchCV

    points, target, _, sigma = given
    search = GridSearchCV(KernelRidge(kernel="rbf", gamma=0.5 / sigma**2), {"alpha": np.logspace(-6, 2, 25)})
    return search.fit(points, target).best_params_["alpha"]


def himalaya_search(given):
    from himalaya.kernel_ridge import KernelRidgeCV

    points, target, _, sigma = given
    search = KernelRidgeCV(np.logspace(-6, 2, 25), kernel="rbf", kernel_params={"gamma": 0.5 / sigma**2})
    with warnings.catch_warnings(action="ignore"):
        return float(search.fit(points, target).best_alphas_[0])


def validate_alike(ours, peer, given):
    """Five folds and leave-one-out need not pick the same value, so the two picks' scores are compared."""
    curve = fit(given, regularization="auto").tables["validation"]
    scores = np.interp(np.log([ours, peer]), np.log(curve["regularization"]), curve["score"])
    assert scores[0] > scores[1] - 0.001, scores
    return f"held-out R² of the two choices within {abs(scores[0] - scores[1]):.0e}"


def hinge(given):
    result = fit(given, loss="hinge", target=np.sign(given[1]), intercept=True)
    return result.tables["predictions"]["decision"]


def support_vector_machine(given):
    """At its default tolerance, which is coarser than ours."""
    from sklearnex.svm import SVC

    points, target, new, sigma = given
    machine = SVC(C=0.5 / PENALTY, gamma=0.5 / sigma**2)
    return machine.fit(points, np.sign(target)).decision_function(new)


def uneven_table(rows, columns):
    """A target that every column bears on, each at its own scale, and 2,000 rows to score a fit on."""

    def prepare(round):
        random = np.random.default_rng(round)
        points = random.normal(size=(rows + 2000, columns))
        target = np.sin(2 * points[:, 0]) + points[:, 1] * points[:, 2] / 2 + abs(points[:, 4])
        target += np.sin(points[:, 3:7].sum(axis=1) / 1.5) + 0.1 * random.normal(size=len(points))
        return points[:rows], target[:rows], points[rows:], target[rows:]

    return prepare


def r_squared(predictions, truth):
    return 1 - np.mean((predictions - truth) ** 2) / truth.var()


def default_fit(given, rows=None):
    points, target, new, truth = given
    result = rk.run("representer.fit", data=points[:rows], target=target[:rows], new_data=new)
    return r_squared(result.tables["predictions"]["prediction"], truth)


def tuned_peer(name, given):
    from accuracy import peers

    points, target, new, truth = given
    with warnings.catch_warnings(action="ignore"):
        return r_squared(peers(True, points.shape[1])[name].fit(points, target).predict(new), truth)


def scores_no_worse(ours, peer, given):
    assert ours > peer - 0.002, (ours, peer)
    return f"R² on new rows {ours:.4f}, against {peer:.4f}"


def median_without_noise(given):
    points = given[0]
    target = np.sin(points[:, 0]) + points[:, 1] * points[:, 2]
    return rk.run("representer.fit", data=points, target=target, loss="quantile").values["cv_score"]


def nearly_exact(score, _, given):
    assert score > 0.999, score
    return f"a held-out R² of {score:.5f}"


def many_classes(given):
    try:
        fit(given, loss="logistic", target=np.arange(len(given[0])) % 50)
    except rk.InputError as refusal:
        return str(refusal)


def is_refused(message, _, given):
    assert "many minutes" in message
    return "refused"


def on_many_rows(loss):
    def work(given):
        target = np.sign(given[1]) if loss in ("hinge", "logistic") else given[1]
        return fit(given, loss=loss, target=target, intercept=True).values

    def agree(values, _, given):
        assert values["rows"] == len(given[0])
        assert values["cv_score"] > 0.9
        return f"a held-out {values['score_name']} of {values['cv_score']:.3f}"

    return Job(f"The {loss} loss, 100,000×8", table(100_000, 8), work, agree, seconds=10, rounds=1)


JOBS = [
    Job("Ridge, 6,500×3", table(6500, 3), ridge, within(1e-7), "KernelRidge", kernel_ridge, 15, rounds=3),
    Job("Ridge, 6,500×30", table(6500, 30), ridge, within(1e-7), "KernelRidge", kernel_ridge, 3, rounds=3),
    Job(
        "Ridge, Matérn, 6,000×3",
        table(6000, 3),
        matern_ridge,
        within(1e-7),
        "KernelRidge",
        matern_kernel_ridge,
        2,
        rounds=2,
    ),
    Job(
        "Ridge, 1,000,000×3",
        table(10**6, 3),
        landmark_ridge,
        no_less_accurate,
        "Nystroem",
        nystroem_ridge,
        2,
        rounds=1,
    ),
    *(
        Job(f"Choosing the regularization, {size}", prepare, chosen_penalty, validate_alike, *peer, rounds=1)
        for size, prepare, *peer in [
            ("3,500×7", table(3500, 7), "himalaya's KernelRidgeCV, 25 values", himalaya_search, 20),
            ("2,000×30", table(2000, 30), "GridSearchCV, 25 values", grid_search, 40),
        ]
    ),
    *(
        Job(
            f"Hinge loss, {rows:,}×{columns}",
            table(rows, columns),
            hinge,
            within(0.02),
            "scikit-learn-intelex's SVC",
            support_vector_machine,
            2,
        )
        for rows, columns in [(5000, 25), (16_000, 9)]
    ),
    *(
        Job(
            f"Default fit, {rows:,}×7",
            uneven_table(rows, 7),
            default_fit,
            scores_no_worse,
            peer_name,
            partial(tuned_peer, peer),
            goal,
            rounds=1,
        )
        for rows, peer_name, peer, goal in [
            (1600, "GaussianProcessRegressor, a width for each column", "process", 10),
            (1000, "GridSearchCV, 8 widths and 6 values of λ", "grid", 5),
        ]
    ),
    *(
        Job(
            f"Default fit, 10,000×{columns}",
            uneven_table(10_000, columns),
            default_fit,
            scores_no_worse,
            "the same on 1,000 rows",
            partial(default_fit, rows=1000),
            1 / 15,
            rounds=1,
        )
        for columns in (7, 30)
    ),
    *(on_many_rows(loss) for loss in ("hinge", "logistic", "epsilon", "huber", "quantile")),
    *(
        Job(
            f"A median without noise, {rows:,}×4",
            table(rows, 4),
            median_without_noise,
            nearly_exact,
            seconds=10,
            rounds=1,
        )
        for rows in (2500, 25_000)
    ),
    Job(
        "The logistic loss on 50 classes, 6,000×8",
        table(6000, 8),
        many_classes,
        is_refused,
        seconds=0.5,
        rounds=1,
    ),
]
