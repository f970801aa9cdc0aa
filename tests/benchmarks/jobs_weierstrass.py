"""Bernstein's polynomial and the best polynomial, beside scipy and baryrat."""

import contextlib
import io

import numpy as np
from job import Job

import rkhs_studio as rk


def _kink(round):
    """A place for the kink of |x − c| that is one of the peer's 2,000 points, so that both can see it."""
    return float(np.linspace(0, 1, 2000)[900 + round])


def _bernstein_error(degree):
    def error(kink):
        return rk.run("weierstrass.bernstein", function=f"abs(x-{kink!r})", degree=degree).values["error"]

    return error


def _bpoly_error(kink):
    from scipy.interpolate import BPoly

    x = np.linspace(0, 1, 2000)
    polynomial = BPoly(abs(np.linspace(0, 1, 1001) - kink)[:, None], [0, 1])
    return float(abs(polynomial(x) - abs(x - kink)).max())


def _same_error(ours, peer, kink):
    assert abs(ours / peer - 1) < 1e-9
    return f"errors equal to {abs(ours / peer - 1):.0e}"


def _is_the_mean_deviation(ours, peer, kink):
    from scipy.stats import binom

    counts = np.arange(10**6 + 1)
    expected = binom.pmf(counts, 10**6, kink) @ abs(counts / 10**6 - kink)
    assert abs(ours / expected - 1) < 1e-9
    return f"equal to the binomial mean deviation to {abs(ours / expected - 1):.0e}"


def _minimax_bound(kink):
    result = rk.run("weierstrass.minimax", function=f"abs(x-{kink!r})", domain="[0,1]", degree=100)
    assert result.verdict.basis == "proof"
    return result.values["upper"]


def _brasil_error(kink):
    import baryrat

    with contextlib.redirect_stdout(io.StringIO()):
        polynomial = baryrat.brasil(lambda x: abs(x - kink), (0, 1), (100, 0))
    x = np.append(np.linspace(0, 1, 20_001), kink)
    return float(abs(polynomial(x) - abs(x - kink)).max())


def _smaller_error(ours, peer, kink):
    assert ours < peer
    return f"proved error {ours:.6g}, against {peer:.6g}"


JOBS = [
    Job(
        "Bernstein error, degree 1,000",
        _kink,
        _bernstein_error(1000),
        _same_error,
        peer_name="scipy BPoly, 2,000 points",
        peer=_bpoly_error,
        times_faster=5,
    ),
    Job(
        "Bernstein error, degree 1,000,000",
        _kink,
        _bernstein_error(10**6),
        _is_the_mean_deviation,
        seconds=0.5,
    ),
    Job(
        "Minimax with its proof, degree 100",
        _kink,
        _minimax_bound,
        _smaller_error,
        peer_name="baryrat BRASIL",
        peer=_brasil_error,
        times_faster=20,
        rounds=2,
    ),
]
