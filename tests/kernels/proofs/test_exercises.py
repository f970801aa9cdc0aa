"""Exercises of kernel-methods courses, with their textbook answers."""

from pathlib import Path

import pytest

from rkhs_studio.calculus.region import whole_space
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domain_parser import parse_domain
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.rules.claim import Prover
from rkhs_studio.kernels.psd.rules.distance import by_typed_distance
from rkhs_studio.kernels.psd.status import decide, prove

LINES = Path(__file__).with_name("exercises.txt").read_text(encoding="utf-8").splitlines()
EXERCISES = [line.split(" | ") for line in LINES if not line.startswith("#")]
CODES = {"no": "not_psd", "asymmetric": "not_symmetric"}


@pytest.mark.parametrize(("answer", "kernel", "domain"), EXERCISES)
def test_exercise_gets_its_known_answer(answer, kernel, domain):
    decision = decide(Kernel(kernel), parse_domain(domain), seconds=10)
    assert decision.code == CODES.get(answer, "psd")
    if answer in ("strict", "singular"):
        assert decision.strict is (answer == "strict")


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        ("1/(1-xy)", "[-1,1]"),
        ("1/(x+y)", "[0,1]"),
        ("(x-0.37)*(y-0.37)/(x-0.37)^2/(y-0.37)^2", "[0,1]"),
        ("sqrt(x)*sqrt(y)", "[-1e-9,1]"),
        ("log(x)*log(y)", "[0,1]"),
        ("asin(xy)", "[0,1.001]"),
        ("tan(xy)", "[0,1.3]"),
        ("gcd(x,y)", "[1,9]"),
        ("min(x,y)/max(x,y)", "[0,1]"),
        ("dot(x,y)/(norm(x)*norm(y))", "R^2"),
        ("sum((xy)^m, m, 0, inf)", "[0,1]"),
        ("sum(cos(m*(x-y))/m, m, 1, inf)", "R"),
        ("integral(exp(-t*(x-y)^2), t, 0, inf)", "R"),
        ("integral(exp(-t*(x-y)^2)/t, t, 0, 1)", "R"),
        ("min(x,y)", "[-1e-30,1]"),
        ("min(x,y) - xy", "[0,1.000000000000000000001]"),
        ("max(0,1-r)^1.499", "R^2"),
        ("exp(-(x-y)^2/(x+y))/(x-y+9)^0.5", "[1,2]"),
        ("log(x+y)", "[2,3]"),
        ("1/(2-where(x<y,x,y))", "[1,2]"),
        ("integral(t, t, 1, min(x,y))", "[0,2]"),
        ("(1+1.0000001*r)*exp(-r)", "R"),
        ("exp(-r^2.000000000000000000001)", "R"),
        ("exp(-(x-y)^2) - 1e-40*(x==y)", "R"),
        ("(x-y)^2 - abs(x-y) + 0.1666666", "[0,1]"),
        ("(x^1.000000001-y^1.000000001)/(x-y)", "[1,2]"),
        ("(x^(-1.000000001)-y^(-1.000000001))/(y-x)", "[1,2]"),
        ("(sqrt(x)-sqrt(y))/(x-y)", "[0,1]"),
        ("(1.000000001-exp(-x-y))/(x+y)", "[0,1]"),
        ("sin(2.500000001*(x-y))/sin((x-y)/2)", "R"),
    ],
)
def test_no_rule_applies_once_a_side_condition_is_broken(kernel, domain):
    assert prove(Kernel(kernel), parse_domain(domain)) is None


@pytest.mark.parametrize("profile", ["max(0,1-r)^4*(4r+1)", "where(r<1, 1-1.5r+0.5r^3, 0)"])
def test_a_profile_for_three_dimensions_is_not_proved_in_four(profile):
    prover, tree = Prover((), ()), Kernel(profile).scalar
    found = [by_typed_distance(prover, tree(d), whole_space(d)) for d in (3, 4)]
    assert found[1] is None and found[0] is not None


def test_a_mixture_is_not_strict_in_a_coordinate_that_only_its_end_names():
    kernel = Kernel("integral(exp(-t*(x1-y1)^2), t, 0, 1+min(x2^2,y2^2))")  # Even in x2.
    assert prove(kernel, parse_domain("[-1,1]^2")).strict is not True


def test_a_kernel_without_a_value_is_refused_with_the_point():
    with pytest.raises(InputError, match="x = 0, y = 0"):
        decide(Kernel("1/(x+y)"), parse_domain("[0,1]"))
