"""Bernstein's polynomial and the best polynomial, beside scipy and Sollya (the Debian package `sollya`)."""

import subprocess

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


def _minimax_job(name, function, ends, degree, times_faster, relative=False):
    """Each side finds the polynomial, and proves bounds on its error that agree to eight digits."""

    def ours(text):
        result = rk.run(
            "weierstrass.minimax", function=text, domain=str(list(ends)), degree=degree, relative=relative
        )
        assert result.verdict.basis == "proof" and result.tables["coefficients"]["power"] is not None
        return result.values["lower"], result.values["upper"]

    def sollya(text):
        interval, kind = f"[{ends[0]};{ends[1]}]", "relative" if relative else "absolute"
        goal = f"1, {degree}, {interval}, 1/f" if relative else f"f, {degree}, {interval}, 1"
        script = f"""prec = {165 + 4 * degree}!; verbosity = 0!; f = {text}; p = remez({goal}, 1e-8);
            e = supnorm(p, f, {interval}, {kind}, 1e-8); print(inf(e)); print(sup(e)); quit;"""
        done = subprocess.run(
            ["sollya"], input=script, capture_output=True, text=True, check=True, timeout=60
        )
        return tuple(map(float, done.stdout.split()))

    def agree(our_bounds, peer_bounds, _text):
        bounds = [*our_bounds, *peer_bounds]
        assert max(bounds) / min(bounds) - 1 < 1e-7
        return f"error {our_bounds[1]:.6g}; all four bounds within {max(bounds) / min(bounds) - 1:.0e}"

    def prepare(round):
        return function.format(f"({16 + round}/16)")

    return Job(
        f"Minimax with its proof: {name}", prepare, ours, agree, "Sollya", sollya, times_faster, rounds=3
    )


def _outcome(name):
    def run(parameters):
        try:
            result = rk.run(f"weierstrass.{name}", **parameters)
        except rk.InputError as refusal:
            return str(refusal)
        return result.values

    return run


def _is_refused(ours, peer, parameters):
    assert "too costly" in ours
    return "refused by its cost"


def _meets_its_lower_bound(ours, peer, parameters):
    gap = 1 - ours["lower"] / ours["upper"]
    assert gap < 1e-6
    return f"bounds within {gap:.0e}"


def _gives_bernsteins_constant(ours, peer, parameters):
    """n times the least error for |x| tends to 0.2802."""
    assert abs(198 * ours["minimax"] - 0.2802) < 1e-4
    return "Bernstein's constant, to 1e-4"


def _large_job(title, name, function, agree, seconds, **settings):
    def prepare(round):
        return {"function": function.format(f"({16 + round}/16)"), **settings}

    return Job(title, prepare, _outcome(name), agree, seconds=seconds, rounds=1)


_WILD, _LONG_SUM = "sin(3000*x)+{}*abs(x)", "sum(cos({}*m*x)/m^2,m,1,1000000)"
JOBS = [
    Job(
        "Bernstein error, degree 1,000",
        _kink,
        _bernstein_error(1000),
        _same_error,
        peer_name="scipy BPoly, 2,000 points",
        peer=_bpoly_error,
        times_faster=10,
    ),
    Job(
        "Bernstein error, degree 1,000,000",
        _kink,
        _bernstein_error(10**6),
        _is_the_mean_deviation,
        seconds=0.5,
    ),
    _minimax_job("exp, degree 20", "exp({}*x)", (-1, 1), 20, 2),
    _minimax_job("exp, degree 8, relative", "exp({}*x)", (0, 4), 8, 2, relative=True),
    _minimax_job("a logarithm, degree 40", "log(1+{}*x)", (0, 1), 40, 2),
    _large_job("Minimax, degree 2,000", "minimax", "{}*abs(x)", _meets_its_lower_bound, 3, degree=2000),
    _large_job("Minimax among a thousand peaks", "minimax", _WILD, _meets_its_lower_bound, 5, degree=150),
    _large_job("Minimax on a sum of a million terms", "minimax", _LONG_SUM, _is_refused, 0.5),
    _large_job("Comparison of 200 terms", "compare", "abs(x)+{}", _gives_bernsteins_constant, 2, terms=200),
]
