"""Each default, with all its plots and tables, and the largest inputs that are allowed."""

import math

from job import Job
from scipy.stats import poisson

import rkhs_studio as rk


def _shown(name):
    def run(parameters):
        result = rk.run(f"universality.{name}", **parameters)
        return result.values | {
            "code": result.verdict.code,
            "parts": len(result.plots) + len(dict(result.tables)),
        }

    return run


def _width(round_):
    return round(0.4 + round_ / 1000, 3)


def _is_universal(ours, _, __):
    assert ours["code"] == "universal"
    return "universal"


def _meets_its_lower_bound(ours, _, __):
    gap = 1 - ours["lower_bound"] / ours["error"]
    assert gap < 1e-5
    return f"within {gap:.0e} of the dual bound"


def _is_under_its_bound(ours, _, __):
    assert 0 < ours["error"] <= ours["bound"] < 0.04
    return "under the proof's bound"


def _is_a_poisson_tail(ours, _, parameters):
    assert math.isclose(ours["error"], poisson.sf(6, parameters["sigma"] ** -2), rel_tol=1e-10)
    return "the closed form, to 1e-10"


def _has_the_gaussian_distance(ours, _, parameters):
    assert math.isclose(ours["distance"] ** 2, 2 - 2 * math.exp(-((parameters["x"] - 0.2) ** 2) / 0.32))
    return "the closed form, to 1e-9"


_DEFAULTS = {
    "check": (lambda round_: {"kernel": f"gaussian(sigma={_width(round_)})"}, _is_universal),
    "approximate": (lambda round_: {"kernel": f"gaussian(sigma={_width(round_)})"}, _meets_its_lower_bound),
    "gaussian": (lambda round_: {"sigma": 0.6 + _width(round_)}, _is_under_its_bound),
    "features": (lambda round_: {"sigma": 0.2 + _width(round_)}, _is_a_poisson_tail),
    "continuity": (lambda round_: {"x": -_width(round_)}, _has_the_gaussian_distance),
}

JOBS = [
    Job(f"universality.{name}, a slider step", prepare, _shown(name), agree, seconds=0.05)
    for name, (prepare, agree) in _DEFAULTS.items()
]


def _answered(name):
    def run(parameters):
        result = rk.run(f"universality.{name}", **parameters)
        return result.values | {"code": result.verdict.code}

    return run


def _is_near_its_lower_bound(ours, _, __):
    gap = 1 - ours["lower_bound"] / ours["error"]
    assert gap < 0.02
    return f"within {gap:.0e} of the dual bound"


def _is_not_universal(ours, _, __):
    """Its spectrum lies on twelve spheres, which a measure's transform can vanish on."""
    assert ours["code"] != "universal"
    return ours["code"]


def _large_job(title, name, kernel, agree, seconds, **settings):
    def prepare(round_):
        return {"kernel": kernel.format(_width(round_)), **settings}

    return Job(f"universality.{name}, {title}", prepare, _answered(name), agree, seconds=seconds, rounds=1)


_CUBE = {"function": "norm(x)", "domain": "[-1,1]^3"}
_SINCS = "sum(sinc(m*norm(x-y))/(m+{})^2,m,1,12)"
JOBS += [
    _large_job("300 centers", "approximate", "gaussian(sigma={})", _is_near_its_lower_bound, 15, centers=300),
    _large_job(
        "300 in a cube", "approximate", "laplace({})", _is_near_its_lower_bound, 15, centers=300, **_CUBE
    ),
    _large_job("100 dimensions", "check", "gaussian(sigma={})", _is_universal, 2, domain="[0,1]^100"),
    _large_job("a kernel that no rule decides", "check", _SINCS, _is_not_universal, 10, domain="[0,1]^3"),
]
