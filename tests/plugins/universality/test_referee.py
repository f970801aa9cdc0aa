"""Each check passes a true claim, and objects to a false one beside it."""

import math

import pytest
from flint import arb, fmpq

import rkhs_studio as rk
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.formula.tree import number
from rkhs_studio.kernels.referee.gate import Objection
from rkhs_studio.kernels.referee.universality import (
    DependentSections,
    Dimension,
    GaussianRemainder,
    IndependentSections,
    SectionDistance,
    SignChange,
)


def objection(check, kernel, domain, *rest):
    domain = parse_domain(domain)
    return check(rk.Kernel(kernel).scalar(domain.dimension), domain, *rest).objection() or ""


def points(*places):
    return [(number(place),) for place in places]


@pytest.mark.parametrize(
    ("kernel", "domain", "words"),
    [
        ("exp(x*y)", "[-1,1]", ""),
        ("exp(-x*y)", "[-1,1]", "negative eigenvalue"),
        ("cosh(x*y)", "[-0.9,1]", "singular"),
        ("cosh(x*y)+1e-30*sinh(x*y)", "[-0.9,1]", ""),
        ("exp(x*y)-1", "[-0.9,1]", "singular"),
        ("exp(cos(x-y))", "[1,8]", "singular"),
        ("exp(cos(x-y))", "[0,2*pi-1e-30]", ""),
        ("exp(cos(2*x2-2*y2)+x1*y1)", "[1,5]^2", "singular"),
        ("exp(x2*y2+x1*x2^2*y1*y2^2)", "sphere(2)", "singular"),
        ("exp(x1*y1+x2*y2)", "sphere(3)", "singular"),
        ("exp((x1+x2)*(y1+y2)+x1*x2*y1*y2)", "[1,2]^2", "singular"),
        ("exp(x1*y1)", "[1,2]^2", "singular"),
        ("exp(dot(x,y))", "sphere(3)", ""),
        ("cosh(x*y)", "{-2,1,2}", "singular"),
    ],
)
def test_a_universal_kernel_is_psd_with_independent_sections(kernel, domain, words):
    said = objection(IndependentSections, kernel, domain)
    assert words in said if words else not said


@pytest.mark.parametrize(
    ("places", "weights", "words"),
    [
        ((-1, 0, 1), (1, -2, 1), ""),
        ((-1, 0, 1), (1, -2, 1.001), "do not cancel"),
        ((-1, 0, 1), (0, 0, 0), "may all be 0"),
        ((0, 1, 2), (1, -2, 1), "not in the domain"),
        ((1, 0, 1), (1, 0, -1), "not distinct"),
    ],
)
def test_dependent_sections_cancel_at_distinct_points_of_the_domain(places, weights, words):
    said = objection(DependentSections, "1+x*y", "[-1,1]", points(*places), list(map(arb, weights)))
    assert words in said if words else not said


@pytest.mark.parametrize(
    ("places", "words"),
    [((1, 2), ""), ((1.5, 2), "not negative"), ((1, 1.4), "not positive"), ((1, 4), "domain")],
)
def test_a_sign_change_has_both_signs(places, words):
    said = objection(SignChange, "x^2-2", "[0,3]", *points(*places))
    assert words in said if words else not said


@pytest.mark.parametrize(
    ("kernel", "domain", "claim", "words"),
    [
        ("(1+x*y)^2", "[0,1]", (3, 3), ""),
        ("(1+x*y)^2", "[0,1]", (2, 2), "has rank 3"),
        ("1+x*y+1e-40*exp(x*y)", "[0,1]", (0, 2), "has rank 4"),
        ("(1+x*y)^2", "{1..4}", (3, 3), ""),
        ("(1+x*y)^2", "{1,2,3,5}", (4, 4), "only rank 3"),
        ("(1+x*y)^5", "[0,1]", (math.inf, math.inf, True), "only rank 6"),
        ("1/(1+x+y)", "[0,1]", (math.inf, math.inf, True), ""),
        ("exp(1e-99*x*y)", "[0,1]", (math.inf, math.inf, True), ""),
    ],
)
def test_a_dimension_agrees_with_a_rank(kernel, domain, claim, words):
    said = objection(Dimension, kernel, domain, *claim)
    assert words in said if words else not said


def test_the_gaussians_remainder_is_within_its_bound():
    def said(bound):
        return GaussianRemainder(number(1), parse_domain("[0,1]"), 1, *points(0.5), arb(bound)).objection()

    assert said(1 - 2 / math.e + 1e-9) is None
    assert "more than their bound" in said(1 - 2 / math.e - 1e-9)


def test_a_distance_is_that_of_the_sections():
    assert not objection(SectionDistance, "min(x,y)", "[0,1]", *points(0.25, 0.5), arb(fmpq(1, 2)))
    assert "another" in objection(SectionDistance, "min(x,y)", "[0,1]", *points(0.25, 0.5), arb(0.5001))
    assert "domain" in objection(SectionDistance, "min(x,y)", "[0,1]", *points(1, 2), arb(1))


@pytest.mark.parametrize(
    ("experiment", "check", "parameters", "withheld"),
    [
        ("check", IndependentSections, {"kernel": "gaussian(sigma=0.77)"}, "dimension"),
        ("check", DependentSections, {"kernel": "7+x*y"}, "error_floor"),
        ("features", GaussianRemainder, {"sigma": 0.77}, "error"),
        ("continuity", SectionDistance, {"norm": 0.77}, "bound"),
    ],
)
def test_an_objection_withholds_what_rested_on_the_proof(
    experiment, check, parameters, withheld, monkeypatch
):
    monkeypatch.setattr(check, "objection", lambda _: "it is put to the test")
    with pytest.warns(Objection):
        result = rk.run(f"universality.{experiment}", **parameters)
    assert (result.verdict.code, result.values[withheld]) == ("undecided", None)
    assert "witness" not in result.tables
