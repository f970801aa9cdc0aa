"""Exact entries of a Gram matrix, and the dependent sections that rest on them."""

import pytest

from rkhs_studio.calculus import Intractable, normal, parse_domain
from rkhs_studio.formula import ZERO, Box, FiniteSet
from rkhs_studio.kernels import Kernel
from rkhs_studio.kernels.dependence import _at_corners, dependences_among
from rkhs_studio.kernels.entries import _without_whole_turns, diagonal_entry, exact_entry, vanishes


def tree(text, dimension=1):
    return Kernel(text).scalar(dimension)


def entry(function, kernel, *points):
    try:
        return function(tree(kernel), *((tree(point),) for point in points))
    except Intractable:
        return None


@pytest.mark.parametrize(
    ("kernel", "x", "expected"),
    [
        ("x*tan(pi/4+x)", "0", "0"),
        ("sin(x)^2/x", "0", "0"),
        ("(x-pi/2)*tan(x)", "pi/2", None),
        ("sin(x)^2/x*(x>=0)", "0", None),
        ("sin(x)^2/x+0*integral(t,t,0,1)", "0", None),
        ("sum(cos(2*pi*m*x)/2^m,m,1,3)", "1", "7/8"),
        ("sum(cos(2*pi*m*x)/2^m,m,1,3)", "1/2", "-3/8"),
    ],
)
def test_an_entry_is_the_value_or_a_limit_of_zero(kernel, x, expected):
    assert entry(exact_entry, kernel, x, "0") == (expected and normal(tree(expected)))


@pytest.mark.parametrize(("kernel", "expected"), [("(x+y+x*y)/(x+y)", "1"), ("(x+y+x*y)/(x+y)*(x>=y)", None)])
def test_a_limit_is_taken_along_the_diagonal_only_if_the_kernel_cannot_jump(kernel, expected):
    assert entry(diagonal_entry, kernel, "0") == (expected and normal(tree(expected)))


def test_only_an_index_that_is_whole_makes_whole_turns():
    turns = tree("integral(sum(cos(2*pi*m)/m^2,m,t,inf),t,1,2)")
    assert _without_whole_turns(turns) == turns


def test_zero_times_a_pole_on_the_diagonal_is_not_zero():
    assert not vanishes(tree("(y-x)*tan(pi/2+x-y)"), (ZERO,)).proved


def relations(kernel, *points):
    exact = FiniteSet(tuple((tree(point),) for point in points))
    return [dependence.relation for dependence in dependences_among(tree(kernel), exact)]


@pytest.mark.parametrize(
    ("kernel", "other", "kind"),
    [("x^2*y^2", "-1", "equal"), ("x*y", "-1", "opposite"), ("x*y", "2", "proportional")],
)
def test_a_relation_says_how_two_sections_compare(kernel, other, kind):
    assert relations(kernel, "1", other) == [f"has {kind} values at 1 and {other}"]


def test_one_point_in_two_spellings_gives_no_relation():
    assert relations("exp(x*y)", "1", "2/2+0*pi") == []


@pytest.mark.parametrize(
    ("domain", "count"),
    [("[0,1]^2", 1), ("{1..1} x [0,1]", 0), ("[0,1] x {1..1} x [0,1]", 1), ("[0,1]^2 x (1e20,inf)", 0)],
)
def test_corners_are_distinct_points_of_the_domain(domain, count):
    box = parse_domain(domain)
    assert isinstance(box, Box)
    assert len(list(_at_corners(tree("1+x1*y1+x2*y2", box.dimension), box))) == count
