"""The spectrum of min(x, y), beside the usual recipe."""

import numpy as np
from job import Job

import rkhs_studio as rk

NODES, COUNT = 2000, 10


def prepare(round_):
    """The interval's length, and the peer's quadrature rule, which is not timed."""
    from scipy.special import roots_legendre

    return 1 + round_ / 8, roots_legendre(NODES)


def ours(given):
    found = rk.run("mercer.spectrum", kernel="min(x,y)", domain=f"[0,{given[0]}]", count=COUNT)
    return found.tables["spectrum"]["eigenvalue"]


def nystrom_matrix(given):
    length, (nodes, weights) = given
    points, roots = length * (nodes + 1) / 2, np.sqrt(length * weights / 2)
    return roots[:, None] * np.minimum.outer(points, points) * roots


def dense(given):
    from scipy.linalg import eigvalsh

    return eigvalsh(nystrom_matrix(given), subset_by_index=(NODES - COUNT, NODES - 1))[::-1]


def lanczos(given):
    from scipy.sparse.linalg import eigsh

    return eigsh(nystrom_matrix(given), COUNT, return_eigenvectors=False)[::-1]


def agree(our_answer, peer_answer, given):
    exact = (given[0] / ((np.arange(COUNT) + 0.5) * np.pi)) ** 2
    our_error, peer_error = (abs(answer / exact - 1).max() for answer in (our_answer, peer_answer))
    assert peer_error < 1e-3
    assert our_error * 1e6 < peer_error
    return f"relative error {our_error:.0e}, against {peer_error:.0e}"


JOBS = [
    Job("10 eigenvalues of min(x,y)", prepare, ours, agree, "Gauss–Nyström, 2,000 nodes, LAPACK", dense, 20),
    Job(
        "10 eigenvalues of min(x,y), iterative peer",
        prepare,
        ours,
        agree,
        "Gauss–Nyström, 2,000 nodes, ARPACK",
        lanczos,
        2,
    ),
]
