"""In an expectation, T and F must be shown; t and f are the truth, which may also be left unknown."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rkhs_representer.calculus import hypotheses
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.floats import raw_values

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
