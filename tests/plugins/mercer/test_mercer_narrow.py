"""A narrow feature is resolved or refused. Each kernel has finite rank, so its eigenvalues are known."""

import numpy as np
import pytest
from scipy.integrate import quad

import rkhs_studio as rk
from rkhs_mercer.eigen import interval


def table_of(**given):
    return rk.run("mercer.spectrum", count=3, **given).tables["spectrum"]


def assert_holds(table, gram, rtol):
    expected = np.linalg.eigvalsh(gram)[::-1]
    assert len(table["eigenvalue"]) == len(expected)
    assert np.all(abs(table["eigenvalue"] - expected) <= table["error"] + 1e-14)
    assert np.all(table["error"] <= rtol * expected)


ROOT = np.sqrt(np.pi)


@pytest.mark.parametrize(
    ("kernel", "mass", "energy"),
    [
        ("1+1000*exp(-1e6*((x-0.3)^2+(y-0.3)^2))", ROOT / 1000**0.5, ROOT / 2**0.5),
        ("1+1e6*exp(-1e12*(x-0.77)^2)*exp(-1e12*(y-0.77)^2)", ROOT / 1000, ROOT / 2**0.5),
        ("1+1e4*exp(-1e8*(sin(pi*(x-0.3))/pi)^2)*exp(-1e8*(sin(pi*(y-0.3))/pi)^2)", None, None),
        (
            "1+2500*(tanh(1e5*(x-0.3))-tanh(1e5*(x-0.3004)))*(tanh(1e5*(y-0.3))-tanh(1e5*(y-0.3004)))",
            0.04,
            3.9,
        ),
    ],
)
def test_a_narrow_feature_of_the_kernel_is_resolved(kernel, mass, energy):
    if mass is None:
        mass, energy = (
            quad(lambda t, n=n: (100 * np.exp(-1e8 * (np.sin(np.pi * t) / np.pi) ** 2)) ** n, -1e-3, 1e-3)[0]
            for n in (1, 2)
        )
    assert_holds(table_of(kernel=kernel), [[1, mass], [mass, energy]], 1e-6)


def test_a_narrow_feature_of_the_density_is_resolved():
    table = table_of(kernel="1", density="1+1e6/(1+1e14*(x-0.3)*(x-0.3))")
    assert_holds(table, [[1 + (np.arctan(0.7e7) + np.arctan(0.3e7)) / 10]], 1e-8)


def test_a_feature_that_the_diagonal_does_not_show_is_resolved():
    def moment(wave):
        return quad(lambda t: wave(2 * np.exp(-(t**2))), -9, 9, epsabs=1e-13)[0] / 1e4

    cosine, sine = 1 + moment(lambda u: np.cos(u) - 1), moment(np.sin)
    table = table_of(kernel="cos(exp(-1e8*(x-0.3)^2)-exp(-1e8*(y-0.3)^2))")
    assert_holds(table, np.array([[1 + cosine, sine], [sine, 1 - cosine]]) / 2, 1e-6)


@pytest.mark.parametrize(
    "given",
    [
        {"kernel": "1+dot(x,y)", "density": "1+1e5*exp(-1e5*((x1-0.3)^2+(x2-0.6)^2))"},
        {"kernel": "gaussian(sigma=1)", "density": "1+1e9*exp(-1e9*((x1-0.3)^2+(x2-0.6)^2))"},
        {"kernel": "1+1e8*exp(-1e8*((x1-0.3)^2+(x2-0.6)^2+(y1-0.3)^2+(y2-0.6)^2))"},
    ],
)
def test_a_narrow_feature_on_a_square_is_refused_with_its_place(given):
    with pytest.raises(rk.InputError, match=r"narrow feature near \(0\.(3|299).*, 0\.(6|599)"):
        table_of(domain="[-1,1]^2", **given)


def test_the_trace_notices_what_the_nodes_miss(monkeypatch):
    monkeypatch.setattr(interval, "seeing_edges", lambda _, edges, __: edges)
    with pytest.raises(rk.InputError, match="narrow"):
        table_of(kernel="1+999*exp(-1e8*((x-0.3)^2+(y-0.3)^2))")
