"""Verdicts on kernels and on matrices."""

import numpy as np
from job import Job

import rkhs_studio as rk

#: For each job: the formula with a number that changes from round to round, its domain, and its answer.
KERNELS = {
    "a typed Gaussian": ("exp(-norm(x-y)^2/{})", "R^3", "psd"),
    "a Matérn times a periodic kernel": ("matern(nu=2.5, sigma={0})*periodic(period={0})", "R^2", "psd"),
    "a Brownian bridge": ("min(x,y) - x*y/{}", "[0,1]", "psd"),
    "a kernel that barely fails": ("exp(-abs(x-y)^2.0001/{})", "R", "not_psd"),
    "the triangle in the plane": ("max(0, 1 - norm(x-y)/{})", "R^2", "not_psd"),
}


def verdict_job(name, formula, domain, answer):
    def agree(ours, _peer, _text):
        assert ours == answer
        return f"{answer}, as is known"

    return Job(
        f"PSD verdict on {name}",
        lambda turn: formula.format(1 + (turn + 1) / 16),
        lambda text: rk.run("psd.kernel", kernel=text, domain=domain).verdict.code,
        agree,
        seconds=0.3,
    )


def indefinite_matrix(turn):
    factor = np.random.default_rng(turn).normal(size=(2000, 2000))
    return factor @ factor.T / 2000 - 0.01 * np.eye(2000)


def checked_matrix(matrix):
    result = rk.run("psd.matrix", data=matrix)
    return result.values["min_eigenvalue"], result.tables["witness"]["c"].astype(float)


def lowest_eigenpair(matrix):
    values, vectors = np.linalg.eigh(matrix)
    return values[0], vectors[:, 0]


def same_eigenvalue(ours, peer, matrix):
    assert ours[1] @ matrix @ ours[1] < 0
    assert abs(ours[0] - peer[0]) < 1e-12
    return f"least eigenvalues within {abs(ours[0] - peer[0]):.0e}"


JOBS = [
    *(verdict_job(name, *case) for name, case in KERNELS.items()),
    Job(
        "Spectrum and proved witness of a 2,000-row matrix",
        indefinite_matrix,
        checked_matrix,
        same_eigenvalue,
        "numpy.linalg.eigh",
        lowest_eigenpair,
        times_faster=2,
        rounds=3,
    ),
]
