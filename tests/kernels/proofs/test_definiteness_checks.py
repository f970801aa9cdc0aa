"""Each of the referee's checks on kernels and matrices passes a true claim, and objects to a false one."""

import numpy as np
import pytest
from flint import fmpq

from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.formula.tree import number
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.referee.definiteness import NegativeForm, Semidefinite, SingularGram, UnequalValues
from rkhs_studio.kernels.referee.matrices import NegativeDirection, SemidefiniteBlock, UnequalEntries


def on(kernel, domain):
    domain = parse_domain(domain)
    return Kernel(kernel).scalar(domain.dimension), domain


def at(*places):
    return [(number(place),) for place in places]


def exactly(*rows):
    return [list(map(fmpq, row)) for row in rows]


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (("exp(-r^2)", "R"), ("exp(-r^2.1)", "R")),
        (("min(x,y)", "[0,1]"), ("min(x,y)", "[-0.01,1]")),
        (("1-r", "[0,2]"), ("1-r", "[0,2.01]")),
        (("x*y", "R"), ("x*y+x/100", "R")),
        (("exp(-r)", "sphere(3)"), ("1-r^2", "sphere(3)")),
        (("sum(cos(m*(x-y))/m^4,m,1,inf)", "R"), ("sum(cos(m*(x-y))/m^4,m,1,inf)-0.9", "R")),
        (("sum(sin(m*pi*x)*sin(m*pi*y)/m^2,m,1,inf)", "[0,1]"), ("integral(t*x*y,t,1,0)", "[0,1]")),
        # Floats cancel here, and balls show that nothing is wrong.
        (("(1e9+x)*(1e9+y)-1e9*(1e9+x+y)", "[0,1]"), ("-x*y", "[0,1]")),
    ],
)
def test_a_proof_of_psd_is_held_against_a_gram_matrix(true, false):
    assert Semidefinite(*on(*true)).objection() is None
    assert Semidefinite(*on(*false)).objection()


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (("min(x,y)", "(0,1]"), ("min(x,y)", "[0,1]")),
        (("exp(-r^2/1e40)", "R"), ("exp(-(x^2-y^2)^2)", "R")),
        (("exp(cos(x-y))", "[0,6]"), ("exp(cos(x-y))", "[0,2*pi]")),
    ],
)
def test_a_proof_of_strictness_is_held_against_pairs(true, false):
    assert Semidefinite(*on(*true), is_strict=True).objection() is None
    assert "singular" in Semidefinite(*on(*false), is_strict=True).objection()


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (("1/(x+y)", "(0,1]"), ("1/(x+y)", "[0,1]")),
        (("1/(1-x*y)", "[0,1)"), ("1/(1-x*y)", "[0,1]")),
        (("-log(1-x*y)", "[0,1)"), ("-log(1-x*y)", "[0,1]")),
        (("sqrt(x)*sqrt(y)", "[0,1]"), ("sqrt(x)*sqrt(y)", "[-0.01,1]")),
        (("sin(x-y)/(x-y)", "R"), ("sin(x-y)/(x-y)^3", "R")),
        (("x*y/(x+y)", "[0,1]"), ("sqrt(x*y)/(x+y)", "[0,1]")),
        (("sin(x)/x*sin(y)/y", "R"), ("sin(1/x)*sin(1/y)", "R")),
        (("exp(-1/x-1/y)", "[0,1]"), ("exp(1/x+1/y)", "[0,1]")),
        (("1/(x*y)", "{1,2,3,4}"), ("1/(x*y)", "{0,1,2,3}")),
        # Floats overflow, a limit is slow, and balls cannot enclose a sum.
        (("exp(1000*x*y)", "[0,1]"), ("exp(x*y)/(x*y)", "[0,1]")),
        (("exp(log(x*y)/100)", "[0,1]"), ("exp(-log(x*y)/100)", "[0,1]")),
        (("1+sum(sin(m*(x-y))/(x-y)/m^3,m,1,inf)", "[0,1]"), ("log(-1-x^2-y^2)", "R")),
    ],
)
def test_a_proof_of_psd_is_held_against_missing_values(true, false):
    assert Semidefinite(*on(*true)).objection() is None
    assert "no value" in Semidefinite(*on(*false)).objection()


def test_a_proof_that_assumes_values_is_not_held_against_missing_ones():
    assert Semidefinite(*on("1/(x+y)", "[0,1]"), has_values=False).objection() is None


def test_one_point_has_no_neighbors_to_tell_a_limit_by():
    assert Semidefinite(*on("sin(x-y)/(x-y)", "{1}")).objection() is None


def test_a_slight_asymmetry_is_an_objection():
    assert "not symmetric" in Semidefinite(*on("exp(-r)+x/1e6", "R")).objection()


CERTIFICATES = [
    (NegativeForm(*on("1-r", "[0,3]"), at(0, 3), [1, 1]), None),
    (NegativeForm(*on("1-r", "[0,3]"), at(0, 2), [1, 1]), "not negative"),
    (NegativeForm(*on("1-r", "[0,3)"), at(0, 3), [1, 1]), "not in the domain"),
    (UnequalValues(*on("x*y^2", "R"), *at(1, 2)), None),
    (UnequalValues(*on("x*y^2", "R"), *at(0, 2)), "do not differ"),
    (UnequalValues(*on("x*y^2", "[0,1]"), *at(1, 2)), "not in the domain"),
    (SingularGram(*on("1-r", "[-1,1]"), at(-1, 1)), None),
    (SingularGram(*on("3-r", "[-1,1]"), at(-1, 1)), "singular is not"),
    (SingularGram(*on("3-r", "[-1,1]"), at(-1, -1)), "not distinct"),
    (SingularGram(*on("exp(-r^2/1e40)", "R"), at(0, 1)), "singular is not"),
    (SingularGram(*on("3-r", "[-1,1]"), []), "no points"),
    (NegativeDirection(exactly([1, 2], [2, 1]), [1, -1]), None),
    (NegativeDirection(exactly([1, 1], [1, 1]), [1, -1]), "does not give"),
    (NegativeDirection(np.array([[1, 1], [1, 1 - 1e-12]]), [1, -1]), None),
    (NegativeDirection(np.array([[1, 1], [1, 1 - 2e-16]]), [1, -1]), "does not give"),
    (UnequalEntries(exactly([1, 2], [3, 1])), None),
    (UnequalEntries(exactly([1, 2], [2, 1])), "equal"),
    (SemidefiniteBlock(exactly([1, 2], [2, 4]), 1), None),
    (SemidefiniteBlock(exactly([1, 2], [2, 5]), 1), "rank"),
    (SemidefiniteBlock(exactly([1, 2], [2, 3]), 2), "negative eigenvalue"),
    (SemidefiniteBlock(exactly([1, 1], [0, 1]), 2), "not symmetric"),
]


@pytest.mark.parametrize(("check", "objection"), CERTIFICATES)
def test_a_certificate_is_checked_again(check, objection):
    assert check.objection() is None if objection is None else objection in check.objection()
