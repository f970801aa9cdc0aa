"""In an expectation, T and F must be shown; t and f are the truth, which may also be left unknown."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from rkhs_representer.hypotheses import convexity, hypotheses
from rkhs_representer.hypotheses.convexity import is_convex
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.kernels.referee.gate import Objection

ALLOWED = {"T": [True], "F": [False], "t": [True, None], "f": [False, None]}


def check(answers, expected):
    for answer, letter in zip(answers, expected, strict=True):
        assert answer.to_json() in ALLOWED[letter], (answer, letter)


def monotonicity(tree):
    return [hypotheses.monotonicity(tree, is_strict) for is_strict in (False, True)]


@pytest.mark.parametrize(
    ("penalty", "expected"),
    [
        ("r^2", "TTTT"),
        ("r", "TTTF"),
        ("0", "TFFF"),
        ("min(r^2,1)", "TFFF"),
        ("where(r<1,r^2/2,r-1/2)", "TTTF"),
        ("where(r<1,r+1,r)", "FFTF"),
        ("r/(1+r)", "TTFF"),
        ("1-exp(-r^2)", "TTFF"),
        ("sqrt(r)", "TTTF"),
        ("r+sin(r)", "TTTF"),
        ("r^3-3r^2+3r", "TTTF"),
        ("r-log(1+r)", "TTTT"),
        ("floor(r)", "TFTF"),
        ("max(0,r-2)", "TFTF"),
        ("(r-2)^2", "FFTT"),
        ("r^3-3r^2+2.999999r", "ffTF"),
        ("r^2-1e-30*r", "ffTT"),
        ("r-1e-30*r^2", "ffFF"),
        ("min(r,1e30)", "TfFF"),
        ("r-exp(-1e12*(r-pi)^2)", "ffTf"),
        ("sqrt(max(0,r-1))", "TFTF"),
        ("sqrt(max(0,r-1))-min(r,1)", "FFTF"),
        ("where(r==pi,0,r)", "fftf"),
        ("r*sin(r)^2", "FFfF"),
        ("r/log(2+r)", "ttTF"),
        ("(r>1)*(r-1)", "TFTF"),
        ("sin(r)/r", "FFFF"),
        ("r^1.5", "TTTT"),
        ("where(r==0,-1,r^2)", "ttTf"),
        ("where(r==0,1e-30,r^2)", "ffTt"),
        ("r^2+where(r<1e15,0,-1)", "ffTf"),
        ("r^2-1e-30*abs(r-1e15)", "ttTf"),
        ("sqrt(1e15-r)^4", "ffff"),
    ],
)
def test_nondecreasing_increasing_coercive_and_strictly_convex(penalty, expected):
    tree = Formula(penalty, ("r",)).scalar()
    check(
        [*monotonicity(tree), hypotheses.coercivity(tree), hypotheses.strict_convexity(tree)],
        expected,
    )


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("u^2-4u+4", "TT"),
        ("u", "FT"),
        ("u^3", "FF"),
        ("exp(u)-u", "TT"),
        ("log(1+exp(-u))", "TT"),
        ("max(0,1-u)^2", "TT"),
        ("(u^2-1)^2", "TF"),
        ("sqrt(abs(u))", "TF"),
        ("sqrt(abs(sqrt(abs(sqrt(abs(u))))))", "TF"),
        ("u^2+cos(u)", "TT"),
        ("u^2+3cos(u)", "TF"),
        ("u^4-1e-9*u^2", "Tf"),
        ("u^2-1e-30*u^4", "Ff"),
        ("-abs(u)", "FF"),
        ("1/u^2", "tf"),
        ("sqrt(u+1e15)^2", "ff"),
        ("where(u^2==2,0,1/(u^2-2))+u^2", "fF"),
        ("where(u>0,-1/u,0)+u^2", "fF"),
        ("u1^2+u2^3", "FF"),
        ("exp(u1)-u1+u2^2-u2", "TT"),
        ("u1^2+u1*u2+u2^2", "tT"),
        ("u1^2+2.000001*u1*u2+u2^2", "ff"),
        ("max(u1,u2)", "FT"),
        ("log(exp(u1)+exp(u2))", "fT"),
    ],
)
def test_bounded_below_and_convex(loss, expected):
    formula = Formula(loss, ("u",))
    tree = formula.scalar(formula.least_dimension)
    check([hypotheses.boundedness(tree), hypotheses.convexity(tree)], expected)


def scalar(text, name):
    formula = Formula(text, (name,))
    return formula.scalar(formula.least_dimension or 1)


@pytest.mark.parametrize(
    ("convex", "not_convex"),
    [
        ("2*abs(u)", "(3-pi)*abs(u)"),
        ("abs(u)/2", "abs(u)/(3-pi)"),
        ("max(u,u^2)", "max(u,-abs(u))"),
        ("-min(u,-u^2)", "-min(u,u^2)"),
        ("exp(abs(u))", "exp(-abs(u))"),
        ("abs(u^2+1)", "abs(u^2-1)"),
        ("cosh(abs(u))", "cosh(abs(u)-1)"),
        ("abs(u)^1.001", "abs(u)^0.999"),
        ("(abs(u)+1)^2", "(abs(u)-1)^2"),
        ("(u1-u2)^4", "(u1-u2)^3"),
        ("0.5^(u1+u2)", "0.5^(u1^2+u2^2)"),
        ("log(exp(u1)+exp(u2)+1)", "log(exp(u1)+exp(-abs(u2))+1)"),
        ("log(exp(abs(u))+0.5)", "log(exp(abs(u))-0.5)"),
        ("log1p(cosh(u1+u2))", "log1p(cosh(abs(u1)-1))"),
        ("sqrt(u1^2+u2^2+1)", "sqrt(u1^2+(abs(u2)-1)^2+1)"),
        ("sqrt((abs(u)+2)^2+1)", "sqrt((abs(u)+2)^2-1)"),
        ("sqrt(abs(u)^2+1)", "sqrt(abs(u)^1.5+1)"),
        ("u^2+2cos(u)", "u^2+2.001cos(u)"),
        ("u^2+abs(u)", "u^2-abs(u)"),
        ("u^2+sqrt(u^2+1)", "u^2+where(u>0,0,1)"),
        ("u1^2+2*u1*u2+u2^2", "u1^2+2.001*u1*u2+u2^2"),
        ("u1^2+u1*u2+u2^2", "u1^2*u2^2"),
        ("u1^2+0.3*u1*u2+u2^2", "u1^2+pi*u1*u2+u2^2"),
        ("2^u", "(-2)^u"),
        ("(abs(u)+1)^2", "(abs(u)+1)^(2+sin(u))"),
        ("exp(u)", "-gamma(u^2+1)"),
    ],
)
def test_each_rule_of_convexity_stops_at_its_condition(convex, not_convex):
    assert is_convex(scalar(convex, "u")).proved
    assert not is_convex(scalar(not_convex, "u")).proved


@pytest.mark.parametrize(
    ("loss", "penalty", "expected"),
    [
        ("u^2", "(r>1)*(r-1)", "T"),
        ("u^2", "(r>1)*(r-0.999)", "F"),
        ("where(abs(u)<1,u^2/2,abs(u)-1/2)", "r", "T"),
        ("where(u>pi,u^2,pi^2)", "r", "T"),
        ("where(u>pi,u^2,9.87)", "r", "F"),
        ("u", "sign(r)", "F"),
        ("u", "sign(r+1)", "T"),
        ("u", "floor(r)", "f"),
        ("max(u1,u2)", "sin(r)/r", "T"),
        ("sign(u1-u2)", "r", "f"),
    ],
)
def test_continuous(loss, penalty, expected):
    check([hypotheses.continuity(scalar(loss, "u"), scalar(penalty, "r"))], expected)


@pytest.mark.parametrize(
    ("penalty", "expected"),
    [
        ("r*log(1+r)", "T"),
        ("exp(exp(exp(r)))", "T"),
        ("r*atan(r)", "f"),
        ("gamma(2+1/(1+r))", "f"),
        ("r^2-floor(r)^2", "f"),
        ("sqrt(1e15-r)^4", "f"),
    ],
)
def test_outgrows_every_line(penalty, expected):
    check([hypotheses.superlinearity(scalar(penalty, "r"))], expected)


def test_a_derivative_with_no_value_on_part_of_the_range_proves_nothing(monkeypatch):
    monkeypatch.setattr(convexity, "slope", lambda *_: scalar("sqrt(u)", "u"))
    monkeypatch.setattr(hypotheses, "slope", lambda *_: scalar("r+1/(r-1)", "r"))
    assert is_convex(scalar("u^3", "u")).unknown
    assert hypotheses.superlinearity(scalar("r", "r")).unknown


def test_a_counterexample_is_written_exactly():
    assert hypotheses.monotonicity(scalar("abs(r-0.05)", "r"), False).reason == "g(0) > g(1/20)"


def test_a_question_that_runs_out_of_steps_is_unknown_but_may_still_be_refuted(monkeypatch):
    monkeypatch.setattr(hypotheses, "STEPS", 1)
    assert hypotheses.convexity(scalar("u^2+cos(u)", "u")).gap == "budget"
    assert hypotheses.convexity(scalar("u^2+3cos(u)", "u")).refuted


def test_a_wrong_rule_is_overruled(monkeypatch):
    monkeypatch.setattr(hypotheses, "is_convex", lambda loss: Answer("it is convex", proved=True))
    with pytest.warns(Objection):
        answer = hypotheses.convexity(scalar("sqrt(abs(u))", "u"))
    assert answer.unknown and "withdrawn" in answer.reason


FORMULAS = st.recursive(
    st.sampled_from(["r", "r", "(r-1)", "2", "0.5", "(r^2)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *("({}+{})", "({}-{})", "({}*{})", "min({},{})", "max({},{})", "where(r<2,{},{})"),
                *(
                    "abs({})",
                    "atan({})",
                    "exp(-abs({}))",
                    "({})^2",
                    "sqrt(abs({}))",
                    "log(1+({})^2)",
                    "sin({})",
                ),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@settings(max_examples=60)
@given(FORMULAS)
def test_what_is_proved_of_a_random_formula_holds_on_a_grid(text):
    tree = Formula(text, ("r",)).scalar()
    values = raw_values(tree, {"r": np.linspace(-6, 6, 1201)})
    noise = 1e-7 * (1 + abs(values).max())
    nondecreasing, increasing = monotonicity(tree)
    assert not nondecreasing.proved or np.diff(values[600:]).min() >= -noise
    assert not increasing.proved or (np.diff(values[600:700:20]) > 0).all()
    assert not hypotheses.convexity(tree).proved or np.diff(values, 2).min() >= -noise
    assert not hypotheses.strict_convexity(tree).proved or np.diff(values[600:], 2).min() >= -noise
    far = raw_values(tree, {"r": np.array([1e3, 1e15])})
    assert not hypotheses.coercivity(tree).proved or far[1] > far[0]
