"""Reported errors against the exported weights in 50 digits. Dense floats only choose where to look."""

from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from scipy.special import erf

import rkhs_studio as rk
from rkhs_studio.calculus.algebra.region import interval
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.domains import Box
from rkhs_weierstrass.compare.families import approximations
from rkhs_weierstrass.target import bounded_target

FLOATS = SimpleNamespace(exp=np.exp, log=np.log, sin=np.sin, sqrt=np.sqrt, tanh=np.tanh, erf=erf)
ACTIVATIONS = {
    "sigmoid": lambda z, m: 1 / (1 + m.exp(-z)),
    "tanh": lambda z, m: m.tanh(z),
    "relu": lambda z, m: (z + abs(z)) / 2,
    "softplus": lambda z, m: (z + abs(z)) / 2 + m.log(1 + m.exp(-abs(z))),
    "x*(1+erf(x/sqrt(2)))/2": lambda z, m: z * (1 + m.erf(z / m.sqrt(2))) / 2,
    "x/(1+exp(-x))": lambda z, m: z / (1 + m.exp(-z)),
    "x/(1+exp(-1000x))": lambda z, m: z / (1 + m.exp(-1000 * z)),
    "(x-30)/(1+exp(30-x))": lambda z, m: (z - 30) / (1 + m.exp(30 - z)),
    "sqrt(1+x^2)-x": lambda z, m: m.sqrt(1 + z * z) - z,
    "x/(1+abs(x))": lambda z, m: z / (1 + abs(z)),
    "sin(200x)": lambda z, m: m.sin(200 * z),
    "x+sin(x)^2": lambda z, m: z + m.sin(z) ** 2,
    "tanh(x)+exp(-(1e4*(x-0.525))^2)": lambda z, m: m.tanh(z) + m.exp(-((10**4 * z - 5250) ** 2)),
}
GELU, SILU = list(ACTIVATIONS)[4:6]
SPIKED = list(ACTIVATIONS)[-1]
FUNCTIONS = {
    "abs(x)": lambda x, m: abs(x),
    "abs(x-0.25)": lambda x, m: abs(x - 0.25),
    "sin(31x)": lambda x, m: m.sin(31 * x),
    "exp(x)": lambda x, m: m.exp(x),
    "1/(1+25x^2)": lambda x, m: 1 / (1 + 25 * x * x),
}


def true_error(function, approximation, x):
    """The largest error in 50 digits, at the places where floats see the largest."""
    with np.errstate(over="ignore"):
        rough = np.concatenate(
            [abs(function(part, FLOATS) - approximation(part, FLOATS)) for part in np.array_split(x, 40)]
        )
    with mpmath.workdps(50):
        places = map(mpmath.mpf, x[np.argsort(-rough)[:6]])
        return float(max(abs(function(at, mpmath) - approximation(at, mpmath)) for at in places))


def combination(basis, weights, *parameters):
    def value(x, m):
        if m is FLOATS:
            return basis(x[:, None], m, *parameters) @ weights
        rows = zip(*(map(mpmath.mpf, column) for column in (weights, *parameters)), strict=True)
        return sum(weight * basis(x, m, *rest) for weight, *rest in rows)

    return value


def error_of_network(result):
    alpha, beta, gamma = (result.tables["neurons"][name] for name in ("alpha", "beta", "gamma"))
    sigma = ACTIVATIONS[result.parameters["activation"]]
    neurons = combination(lambda x, m, b, c: sigma(b * x + c, m), alpha, beta, gamma)
    z = np.r_[np.geomspace(1e-4, 40, 30), -np.geomspace(1e-4, 40, 30), 0.525, 29, 31]
    steepest = np.argsort(-abs(beta))[: min(np.count_nonzero(beta), 200)]
    near = (z[:, None] - gamma[steepest]) / beta[steepest]
    x = np.unique(np.clip(np.r_[np.linspace(-1, 1, 10_001), near.ravel()], -1, 1))
    function = FUNCTIONS[str(result.parameters["function"])]
    return true_error(function, lambda x, m: result.values["offset"] + neurons(x, m), x)


@pytest.mark.parametrize(
    ("function", "activation", "method", "epsilon", "code"),
    [
        ("abs(x)", GELU, "auto", 1e-6, "met"),
        ("abs(x)", GELU, "auto", 1e-9, "met"),
        ("abs(x)", SILU, "fit", 1e-6, "met"),
        ("abs(x-0.25)", SILU, "auto", 1e-12, "met"),
        ("exp(x)", GELU, "fit", 1e-10, "met"),
        ("abs(x)", "x/(1+exp(-1000x))", "fit", 1e-7, "met"),
        ("abs(x)", "(x-30)/(1+exp(30-x))", "fit", 1e-2, "met"),
        ("abs(x)", "sqrt(1+x^2)-x", "fit", 1e-5, "met"),
        ("abs(x)", "x/(1+abs(x))", "fit", 1e-2, "met"),
        ("abs(x)", "x+sin(x)^2", "fit", 1e-2, "met"),
        ("abs(x)", "sin(200x)", "fit", 1e-2, "not_met"),
        ("abs(x)", SPIKED, "fit", 0.1, "met"),
        ("1/(1+25x^2)", "relu", "fit", 1e-3, "met"),
        ("abs(x-0.25)", "softplus", "fit", 1e-4, "met"),
        ("exp(x)", "sigmoid", "proof", 1e-6, "met"),
        ("abs(x)", "tanh", "proof", 1e-3, "not_met"),
        ("1/(1+25x^2)", "sigmoid", "stable", 1e-6, "met"),
    ],
)
def test_a_network_reports_its_true_error(function, activation, method, epsilon, code):
    given = {"function": function, "activation": activation, "method": method, "epsilon": epsilon}
    result = rk.run("weierstrass.network", **given)
    error, rounding, true = result.values["error"], result.values["rounding"], error_of_network(result)
    assert result.verdict.code == code
    assert 0.9 * error - 2 * rounding <= true <= error


@pytest.mark.parametrize("function", ["abs(x-0.25)", "exp(x)", "1/(1+25x^2)", "sin(31x)"])
@pytest.mark.parametrize("terms", [3, 8, 32, 100])
def test_a_comparison_reports_the_true_errors_of_neurons_and_gaussians(function, terms):
    reported = rk.run("weierstrass.compare", function=function, terms=terms, most_terms=4).values
    built = approximations(bounded_target(Formula(function), Box((interval(-1, 1),))), terms)
    x = np.union1d(np.linspace(-1, 1, 4001), np.cos(np.linspace(0, np.pi, 4001)))
    for family, profile in (
        ("neurons", ACTIVATIONS["sigmoid"]),
        ("gaussian", lambda z, m: m.exp(-z * z / 2)),
    ):
        basis, weights = built[family].function.basis, built[family].function.weights
        constant, weights = (weights[0], weights[1:]) if family == "neurons" else (0, weights)
        widths = np.full(len(weights), basis.width)
        total = combination(lambda x, m, c, w, p=profile: p((x - c) / w, m), weights, basis.centers, widths)
        true = true_error(FUNCTIONS[function], lambda x, m, c=constant, t=total: c + t(x, m), x)
        assert 0.99 * reported[family] - 1e-15 * abs(weights).sum() <= true <= 1.000001 * reported[family]


@pytest.mark.parametrize("function", ["x^2+1e-30/(x-1/pi)", "x^2+1e-30/(x^2-1/2)"])
def test_a_pole_too_faint_for_floats_is_refused(function):
    with pytest.raises(rk.InputError, match="unbounded"):
        rk.run("weierstrass.minimax", function=function, domain="[0,1]", degree=1)
