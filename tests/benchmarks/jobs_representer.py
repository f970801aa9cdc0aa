"""Ridge, the choice of its regularization, and a support vector machine, beside scikit-learn."""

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


def validate_alike(ours, peer, given):
    """Five folds and leave-one-out need not pick the same value, so the two picks' scores are compared."""
    curve = fit(given, regularization="auto").tables["validation"]
    scores = np.interp(np.log([ours, peer]), np.log(curve["regularization"]), curve["score"])
    assert abs(scores[0] - scores[1]) < 0.01, scores
    return f"held-out R² of the two choices within {abs(scores[0] - scores[1]):.0e}"


def hinge(given):
    result = fit(given, loss="hinge", target=np.sign(given[1]), intercept=True)
    return result.tables["predictions"]["decision"]


def support_vector_machine(given):
    from sklearn.svm import SVC

    points, target, new, sigma = given
    machine = SVC(C=0.5 / PENALTY, gamma=0.5 / sigma**2, tol=1e-6)
    return machine.fit(points, np.sign(target)).decision_function(new)


JOBS = [
    Job("Ridge, 6,000×3", table(6000, 3), ridge, within(1e-7), "KernelRidge", kernel_ridge, 8),
    Job("Ridge, 6,000×32", table(6000, 32), ridge, within(1e-7), "KernelRidge", kernel_ridge, 2.5),
    Job(
        "Ridge, Matérn, 6,000×3",
        table(6000, 3),
        matern_ridge,
        within(1e-7),
        "KernelRidge",
        matern_kernel_ridge,
        2,
    ),
    Job(
        "Ridge, 1,000,000×3",
        table(10**6, 3),
        landmark_ridge,
        no_less_accurate,
        "Nystroem",
        nystroem_ridge,
        2,
        rounds=2,
    ),
    *(
        Job(
            f"Choosing the regularization, 2,000×{columns}",
            table(2000, columns),
            chosen_penalty,
            validate_alike,
            "GridSearchCV, 25 values",
            grid_search,
            20,
            rounds=2,
        )
        for columns in (3, 32)
    ),
    Job("Hinge loss, 6,000×32", table(6000, 32), hinge, within(1e-3), "SVC", support_vector_machine, 2),
]
