"""Kernel PCA with 8 components, beside scikit-learn. Both sides find the scores too."""

from functools import partial

import numpy as np
from job import Job

import rkhs_studio as rk

COUNT = 8
#: The fewest landmarks, in steps of 50, with which `Nystroem` meets 1e-6 on the million rows.
LANDMARKS = 300


def normal(rows, columns):
    """Rows with a width near their median distance. The width too is new in each round."""

    def prepare(round_):
        points = np.random.default_rng(round_).normal(size=(rows, columns))
        return points, round(float(np.sqrt(2 * columns - 4 / 3)) * (1 + round_ / 1000), 4)

    return prepare


def digits(round_):
    from sklearn.datasets import load_digits

    return np.random.default_rng(round_).permutation(load_digits().data)[:1700], 49 + round_ / 100


def ours(job, kernel="gaussian(sigma={})", **more):
    points, sigma = job
    result = rk.run("kpca.embed", data=points, kernel=kernel.format(sigma), components=COUNT, **more)
    assert result.tables["scores"].row_count == len(points)
    return result.tables["spectrum"]["eigenvalue"]


def arpack(points, **kernel):
    from sklearn.decomposition import KernelPCA

    model = KernelPCA(COUNT, eigen_solver="arpack", random_state=0, copy_X=False, **kernel)
    model.fit_transform(points)
    return model.eigenvalues_


def gaussian(job):
    points, sigma = job
    return arpack(points, kernel="rbf", gamma=1 / (2 * sigma**2))


def polynomial(job):
    points, constant = job
    return arpack(points, kernel="poly", degree=3, gamma=1, coef0=constant)


def precomputed(gram):
    """For kernels that `KernelPCA` lacks. It is quickest on a matrix that is built in place."""
    return lambda job: arpack(gram(*job), kernel="precomputed")


def laplace_gram(points, sigma):
    from sklearn.metrics.pairwise import euclidean_distances

    gram = euclidean_distances(points)
    gram /= -sigma
    return np.exp(gram, out=gram)


def matern_gram(points, sigma):
    from sklearn.metrics.pairwise import euclidean_distances

    z = euclidean_distances(points)
    z *= -np.sqrt(5) / sigma
    gram = z / 3
    gram -= 1
    gram *= z
    gram += 1
    gram *= np.exp(z, out=z)
    return gram


def composite_gram(points, sigma):
    from sklearn.metrics.pairwise import rbf_kernel

    gram = rbf_kernel(points, gamma=1 / (2 * sigma**2))
    gram += (0.1 * points) @ points.T
    return gram


def nystroem(job):
    from sklearn.decomposition import PCA
    from sklearn.kernel_approximation import Nystroem

    points, sigma = job
    features = Nystroem(gamma=1 / (2 * sigma**2), n_components=LANDMARKS, random_state=0).fit_transform(
        points
    )
    model = PCA(COUNT, svd_solver="covariance_eigh", copy=False)
    model.fit_transform(features)
    return model.singular_values_**2


def equal(found, expected, _):
    difference = abs(found / expected - 1).max()
    assert difference < 1e-10
    return f"eigenvalues agree to {difference:.0e}"


def equally_close(found, peers, job):
    """Against a run at a far tighter tolerance, which the peer's own closeness to it confirms."""
    reference = ours(job, tolerance=1e-9)
    own, theirs = (abs(values / reference - 1).max() for values in (found, peers))
    assert own < 1e-6 and theirs < 2e-6
    return f"errors of {own:.0e} and {theirs:.0e}"


def against_arpack(name, prepare, goal, run=ours, peer=gaussian, rounds=3):
    peer_name = "KernelPCA, ARPACK"
    return Job(f"Kernel PCA, {name}", prepare, run, equal, peer_name, peer, times_faster=goal, rounds=rounds)


def with_kernel(kernel):
    return partial(ours, kernel=kernel)


def growth(experiment, columns):
    """Default settings on 10,000 rows, against the same on the first 1,000."""

    def prepare(seed):
        points = np.random.default_rng(seed).normal(size=(10_000, columns))
        return points, np.sin(2 * points[:, 0]) + points[:, 1] * points[:, 2] > 0

    def on(rows):
        return lambda given: rk.run(experiment, data=given[0][:rows], label=given[1][:rows]).values["rows"]

    def agree(large, small, _):
        assert (large, small) == (10_000, 1000)
        return "all rows used"

    name = f"Default `{experiment}`, 10,000×{columns}"
    return Job(name, prepare, on(10_000), agree, "the same on 1,000 rows", on(1000), 1 / 15, rounds=1)


JOBS = [
    *(growth(name, columns) for name in ("kpca.classify", "kpca.denoise") for columns in (4, 30)),
    against_arpack("digits 1,700×64", digits, 2, rounds=9),
    against_arpack("11,000×3", normal(11_000, 3), 30),
    against_arpack("9,000×50", normal(9000, 50), 4),
    Job(
        "Kernel PCA, 1,000,000×3",
        normal(1_000_000, 3),
        ours,
        equally_close,
        "Nystroem and PCA",
        nystroem,
        times_faster=8,
        rounds=2,
    ),
    Job(
        "Kernel PCA, a typed formula, 6,000×16",
        normal(6000, 16),
        with_kernel("exp(-norm(x-y)^2/(2*s^2)); s={}"),
        equal,
        "the same kernel by name",
        ours,
        times_faster=1 / 1.3,
    ),
    against_arpack(
        "Laplace, 6,000×16", normal(6000, 16), 2, with_kernel("laplace(sigma={})"), precomputed(laplace_gram)
    ),
    against_arpack(
        "Matérn 5/2, 6,000×16",
        normal(6000, 16),
        2,
        with_kernel("matern(nu=2.5, sigma={})"),
        precomputed(matern_gram),
    ),
    against_arpack(
        "cubic, 6,000×16", normal(6000, 16), 2, with_kernel("polynomial(degree=3, c={})"), polynomial
    ),
    against_arpack(
        "Gaussian plus linear, 6,000×16",
        normal(6000, 16),
        2,
        with_kernel("gaussian(sigma={}) + 0.1*linear()"),
        precomputed(composite_gram),
    ),
]
