import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.special import expit

import rkhs_studio as rk
from rkhs_studio.kernels.referee.gate import Objection
from rkhs_weierstrass.neurons import activations

ACTIVATIONS = {
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "softplus": lambda z: np.logaddexp(0, z),
    "exp(-x^2)": lambda z: np.exp(-z * z),
    "sin(x)": np.sin,
    "exp(x)": np.exp,
    "max(x, x/10)": lambda z: np.maximum(z, z / 10),
    "x^3": lambda z: z**3,
}
FUNCTIONS = {
    "exp(x)": np.exp,
    "abs(x)": abs,
    "abs(x-0.3)": lambda x: abs(x - 0.3),
    "sin(2*pi*x)": lambda x: np.sin(2 * np.pi * x),
    "1/(1+25x^2)": lambda x: 1 / (1 + 25 * x * x),
    "sqrt(x)": np.sqrt,
    "sin(x-1e6)": lambda x: np.sin(x - 1e6),
    "x + exp(-(1e6*(x-0.3))^2)": lambda x: x + np.exp(-((1e6 * (x - 0.3)) ** 2)),
}


def run(function, epsilon, method="auto", activation="sigmoid", ends=(-1, 1), **more):
    given = {"function": function, "epsilon": epsilon, "method": method, "activation": activation}
    return rk.run("weierstrass.network", domain=str(list(ends)), **given, **more)


def replayed_error(result, function, ends=(-1, 1)):
    """The error of the exported weights alone, with the sum taken forward, backward and in pairs."""
    neurons = result.tables["neurons"]
    near = np.geomspace(1e-14, 0.1, 150)
    x = np.r_[
        np.random.default_rng(0).uniform(*ends, 1200), ends, 0, 0.3, near, -near, 0.3 + near, 0.3 - near
    ]
    x = np.clip(x, *ends)
    outputs = ACTIVATIONS[result.parameters["activation"]](x[:, None] * neurons["beta"] + neurons["gamma"])
    terms = np.column_stack([np.full(len(x), result.values["offset"]), outputs * neurons["alpha"]])
    sums = terms.cumsum(axis=1)[:, -1], terms[:, ::-1].cumsum(axis=1)[:, -1], terms.sum(axis=1)
    return abs(np.array(sums) - function(x)).max()


@pytest.mark.parametrize(
    ("function", "epsilon", "method", "activation", "ends"),
    [
        ("exp(x)", 1e-6, "proof", "sigmoid", (-1, 1)),
        ("exp(x)", 1e-3, "proof", "tanh", (1, 4)),
        ("sin(2*pi*x)", 0.02, "proof", "sigmoid", (-1, 1)),
        ("exp(x)", 2e-14, "stable", "sigmoid", (-1, 1)),
        ("sin(2*pi*x)", 1e-13, "stable", "tanh", (-1, 1)),
        ("1/(1+25x^2)", 1e-10, "stable", "sigmoid", (-1, 1)),
        ("abs(x)", 0.01, "stable", "sigmoid", (-1, 1)),
        ("sin(x-1e6)", 1e-6, "stable", "sigmoid", (1e6, 1e6 + 5)),
        ("exp(x)", 5e-14, "fit", "sigmoid", (-1, 1)),
        ("1/(1+25x^2)", 1e-12, "fit", "tanh", (-1, 1)),
        ("abs(x-0.3)", 1e-9, "fit", "sigmoid", (-1, 1)),
        ("sqrt(x)", 1e-6, "fit", "tanh", (0, 2)),
        ("x + exp(-(1e6*(x-0.3))^2)", 1e-4, "auto", "sigmoid", (0, 1)),
        ("x + exp(-(1e6*(x-0.3))^2)", 1e-3, "auto", "relu", (0, 1)),
        ("sin(2*pi*x)", 1e-4, "fit", "relu", (-1, 1)),
        ("abs(x-0.3)", 1e-5, "fit", "softplus", (-1, 1)),
        ("abs(x)", 1e-4, "fit", "exp(-x^2)", (-1, 1)),
        ("exp(x)", 1e-9, "fit", "sin(x)", (-1, 1)),
        ("sin(2*pi*x)", 1e-3, "auto", "exp(x)", (-1, 1)),
        ("sqrt(x)", 1e-3, "auto", "max(x, x/10)", (0, 1)),
    ],
)
def test_the_exported_weights_meet_epsilon(function, epsilon, method, activation, ends):
    result = run(function, epsilon, method, activation, ends)
    assert result.verdict.code == "met"
    assert replayed_error(result, FUNCTIONS[function], ends) <= result.values["error"] <= epsilon
    assert result.values["neurons"] == result.tables["neurons"].row_count


@settings(max_examples=25)
@given(
    st.integers(1, 40), st.integers(-30, 30), st.integers(1, 11), st.sampled_from(["proof", "stable", "fit"])
)
def test_the_reported_error_is_never_exceeded(tenths, start, digits, method):
    ends = start, start + 2
    result = run(f"cos({tenths}*x/10)", 10.0**-digits, method, ends=ends)
    assert replayed_error(result, lambda x: np.cos(tenths * x / 10), ends) <= result.values["error"]
    assert (result.verdict.code == "met") == (result.values["error"] <= 10.0**-digits)


def test_the_proof_admits_when_floats_give_out():
    result = run("abs(x)", 1e-6, "proof")
    assert result.verdict.code == "not_met" and "floats give out" in result.verdict.text
    assert 0.02 < replayed_error(result, abs) <= result.values["error"] < 0.07
    assert result.values["largest_weight"] > 1e9


def test_each_power_is_a_difference_quotient_within_its_budget():
    result = run("exp(x)", 1e-3, "proof")
    neurons, powers = result.tables["neurons"], result.tables["monomials"].to_frame()
    share = 1e-3 / (2 * (powers.coefficient.abs().sum() + abs(result.values["offset"])))
    x = np.linspace(-1, 1, 201)
    assert list(powers.power) == [1, 2, 3, 4, 5]
    for row in powers.itertuples():
        own = neurons.take(neurons["power"] == row.power)
        made = expit(x[:, None] * own["beta"] + own["gamma"]) @ own["alpha"] / row.coefficient
        slope = mpmath.diff(lambda z: 1 / (1 + mpmath.exp(-z)), row.bias, row.power)
        assert own["alpha"][-1] == pytest.approx(row.coefficient / (row.step**row.power * float(slope)))
        assert row.budget == pytest.approx(share)
        assert abs(made - x**row.power).max() <= share
    budget = result.tables["budget"]
    assert (budget["spent"] <= budget["allowed"]).all() and budget["allowed"].sum() <= 1e-3


def test_a_bias_of_zero_gives_odd_powers_only():
    assert run("x^3", 1e-3, "proof", bias=0).verdict.code == "met"
    assert run("x^2", 1e-3, "proof", bias=0.5).verdict.code == "met"
    with pytest.raises(rk.InputError, match="order 2 vanishes at b = 0"):
        run("x^2", 1e-3, "proof", bias=0)


@pytest.mark.parametrize(("epsilon", "method"), [(0.1, "proof"), (1e-4, "fit")])
def test_the_default_is_a_method_that_meets_epsilon(epsilon, method):
    result = rk.run("weierstrass.network", function="abs(x)", epsilon=epsilon)
    assert (result.verdict.code, result.values["method"]) == ("met", method)


def test_an_epsilon_below_rounding_is_not_met():
    result = run("exp(x)", 1e-20)
    assert result.verdict.code == "not_met"
    assert result.values["error"] < 2e-14


def test_relus_make_a_polyline_exactly():
    result = run("abs(x-0.3)", 1e-14, activation="ReLU")
    assert (result.verdict.code, result.values["neurons"]) == ("met", 2)


@pytest.mark.parametrize(
    ("activation", "floor"),
    [("x^3", 1 / 8), ("(x+1)^2", 1 / 8), ("abs(x)^2", 1 / 8), ("(x+1)^2 - x^2", 1 / 2), ("pi", 1 / 2)],
)
def test_a_polynomial_activation_has_a_proved_floor(activation, floor):
    result = run("abs(x)", 0.01, activation=activation)
    assert (result.verdict.code, result.verdict.basis) == ("not_met", "proof")
    assert [result.values["floor"], result.values["error"]] == pytest.approx([floor, floor])


def test_the_proof_stops_at_the_floor_and_its_figures_hold():
    below, above = (run("abs(x)", epsilon, activation="x^2").verdict for epsilon in (0.1249999, 0.1250001))
    assert below.is_refereed and "ε = 0.1249999:" in below.text
    assert 0.1249999 < float(below.text.rstrip(".").split()[-1]) <= 1 / 8
    assert (above.code, above.basis) == ("met", "numerical")


@pytest.mark.parametrize("activation", ["x^2+1e-30*exp(x)", "abs(x)^3", "(x^2+1)^0.5", "x^2/(1+x^2)"])
def test_only_a_polynomial_has_a_floor(activation):
    assert "floor" not in run("abs(x)", 0.3, activation=activation).values


def test_a_floor_that_the_referee_refutes_is_withheld(monkeypatch):
    monkeypatch.setattr(activations, "_polynomial_degree", lambda node: 2)
    with pytest.warns(Objection):
        result = run("abs(x)", 0.01, activation="x^4+x/7")
    assert result.verdict.basis == "numerical" and "floor" not in result.values


def test_a_polynomial_activation_meets_an_epsilon_above_its_floor():
    result = run("exp(x)", 0.006, activation="x^3")
    assert result.verdict.code == "met"
    assert replayed_error(result, np.exp) <= result.values["error"]


@pytest.mark.parametrize("activation", ["1/(1+e^(-x))", "exp(-log(1+exp(-x)))", "Tanh", "tanh(x)"])
def test_a_standard_activation_may_be_spelled_out(activation):
    assert run("exp(x)", 1e-3, "proof", activation).verdict.code == "met"


@pytest.mark.parametrize("method", ["proof", "stable", "fit"])
def test_a_constant_needs_no_neurons(method):
    result = run("pi", 1e-12, method)
    assert (result.values["neurons"], result.values["offset"]) == (0, pytest.approx(math.pi))
    assert "neurons" in result.plots


@pytest.mark.parametrize(
    ("parameters", "blamed", "words"),
    [
        ({"activation": "sigmod"}, "activation", "Did you mean 'sigmoid'"),
        ({"activation": "sign(x)"}, "activation", "jumps"),
        ({"activation": "log(x)"}, "activation", "finite"),
        ({"activation": "integral(exp(-t^2), t, 0, x)"}, "activation", "integral"),
        ({"activation": "relu", "method": "stable"}, "method", "sigmoid or tanh"),
        ({"function": "sign(x)"}, "function", "half the jump"),
    ],
)
def test_bad_input_is_refused_at_its_parameter(parameters, blamed, words):
    with pytest.raises(rk.InputError, match=words) as refusal:
        rk.run("weierstrass.network", **parameters)
    assert refusal.value.parameter == blamed


@pytest.mark.parametrize(
    ("function", "method", "words"),
    [
        ("exp(x)", "stable", "floats give out"),
        ("exp(x)", "fit", "floats give out"),
        ("abs(x)", "stable", "degree"),
    ],
)
def test_a_miss_names_its_cause(function, method, words):
    assert words in run(function, 1e-17, method).verdict.text
