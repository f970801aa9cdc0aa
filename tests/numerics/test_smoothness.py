import math

import pytest

from rkhs_studio.formula.core import Formula
from rkhs_studio.numerics.smoothness import discontinuity


@pytest.mark.parametrize(
    ("text", "low", "high", "fault"),
    [
        ("1/x", 1e-8, 1, None),
        ("1/x", 1e-200, 1, None),
        ("1/x", 0, 1, "pole"),
        ("1/(1-x)", 0, 1 - 1e-12, None),
        ("log(x)", 1e-30, 1, None),
        ("log(x)", 0, 1, "pole"),
        ("tan(x)", 0, 1.570796326, None),
        ("tan(x)", 0, math.pi / 2, "pole"),
        ("1/(x^2+1e-80)", -1, 1, None),
        ("1/(x^2-2*x+1+1e-20)", 0, 3, None),
        ("1/(x^2-2)", 0, 3, "pole"),
        ("1/(abs(x)+1e-80)", -1, 1, None),
        ("x^(-0.5)", 0, 1, "pole"),
        ("abs(x)^0.001", -1, 1, None),
        ("tanh(1e70*x)+abs(x)", -1, 1, None),
        ("x/(abs(x)+1e-70)", -1, 1, None),
        ("x/abs(x)", -1, 1, "jump"),
        ("sin(1e70*x)/x", -1, 1, None),
        ("sign(x)", 1e-20, 1, None),
        ("sign(x)", 0, 1, "jump"),
        ("abs(floor(x^2))", 1.1, 1.5, "jump"),
    ],
)
def test_steep_is_neither_a_pole_nor_a_jump(text, low, high, fault):
    place = discontinuity(Formula(text).scalar(), low, high)
    assert (place and ("jump" if place.is_jump else "pole")) == fault
