from fractions import Fraction as F

import pytest

from rkhs_studio import InputError
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.typesetting.formulas import typeset


@pytest.mark.parametrize(
    ("text", "inside", "outside", "is_compact"),
    [
        ("[0,1]", [1], [F(11, 10)], True),
        ("(-1,1)", [0], [1], False),
        ("[0,inf)", [10**30], [-1], False),
        ("[0, 2π]", [F(6283185307179586, 10**15)], [F(6283185307179587, 10**15)], True),
        ("[-1,1]^2", [1, -1], [1, 2], True),
        ("[0,1]x[0,2]", [1, 2], [2, 1], True),
        ("R × (0,1)", [-5, F(1, 2)], [0, 0], False),
        ("{-1,0,1}", [-1], [F(1, 2)], True),
        ("{(0,0),(1,0.1)}", [1, F(1, 10)], [0, F(1, 10)], True),
        ("{1..20}", [20], [21], True),
        ("{0,1}^3", [0, 1, 1], [0, 1, 2], True),
        ("{0..inf}", [7], [F(1, 2)], False),
        ("Z", [-7], [F(1, 2)], False),
        ("ball(2)", [F(1, 2), F(1, 2)], [F(3, 5), F(4, 5)], False),
        ("sphere(3)", [F(3, 5), F(4, 5), 0], [0, 0, 0], True),
    ],
)
def test_a_domain_knows_its_points(text, inside, outside, is_compact):
    domain = parse_domain(text)
    assert domain.contains([F(value) for value in inside])
    assert not domain.contains([F(value) for value in outside])
    assert (domain.dimension, domain.is_compact, str(domain)) == (len(inside), is_compact, text)
    assert domain.sample(2).shape == (2, len(inside))
    assert typeset(domain.latex).width > 0


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("{0, 1/2, 0.5, 0}", 2),
        ("{0.5, sin(pi/6), 3}", 2),
        ("{sin(pi), 0}", 1),
        ("{sqrt(8), 2*sqrt(2), sqrt(2)^3}", 1),
        ("{(pi/2, 1), (2*pi/4, sqrt(2)^2/2), (pi/2, 2)}", 2),
        ("{log(4), 2*log(2), e, exp(1)}", 2),
        ("{1, 1+1e-30}", 2),
        ("{((((1))), (1+(sqrt(8)-2))), (1, 2*sqrt(2)-1)}", 1),
        ("{1, (1+(2*(sqrt(8)-2)))}", 2),
        ("{pi, pi+1e-30, pi+1e-900}", 3),
        ("{0, 1e-400}", 2),
        ("{1..sqrt(3)^2}", 3),
        ("{1e17..1e17+3}", 4),
    ],
)
def test_a_set_holds_each_point_once(text, count):
    assert len(parse_domain(text).exact) == count


def test_an_end_is_the_float_nearest_to_its_exact_value():
    assert parse_domain("[sin(pi), (1+1e-30-1)*1e30]").ends == (0, 1)
    assert parse_domain("[0, 2+1e-30]").contains([2 + F(1, 10**30)])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[1,0]", "left end"),
        ("[0,1", "Write a domain"),
        ("[0,x]", "no value"),
        ("R^1000", "dimension"),
        ("{(0,0),1}", "same number"),
        ("{1.5..3}", "whole"),
        ("{1..3+1e-30}", "whole"),
        ("{1e17+1..1e17}", "upward"),
        ("{inf..inf}", "upward"),
        ("[0.3, 0.1+0.2]", "left end"),
        ("[sin(pi/6), 0.5]", "left end"),
        ("[inf, inf]", "left end"),
        ("[1, 1+1e-30]", "too short"),
        ("[0, tan(pi/2)]", "shown to be a number"),
        ("{0, sqrt(-1e-400)}", "shown to be a number"),
        ("{0, 1+1e-30} x [0,1]", "range of whole numbers"),
        ("{erf(1), erf(1+exp(-1e9))}", "erf.1. and erf.* may be the same point"),
    ],
)
def test_a_bad_domain_is_explained(text, words):
    with pytest.raises(InputError, match=words):
        parse_domain(text)


@pytest.mark.parametrize(
    "number",
    [
        "sign(sin(pi{}))",
        "where(sin(pi{}), 1, 0)",
        "(sin(pi{})>0)",
        "floor(1+cos(pi/2{}))",
        "sum(sign(sin(m*pi{})),m,1,1)",
        "sum((sin(m*pi{})>0),m,1,2)",
    ],
)
def test_a_number_at_a_step_is_refused_and_one_beside_it_is_not(number):
    assert parse_domain(f"[-5, {number.replace('{}', '-1e-9')}]").ends == (-5, 1)
    with pytest.raises(InputError, match="at a step"):
        parse_domain(f"[-5, {number.replace('{}', '')}]")


def test_an_end_too_small_to_write_down_is_no_whole_number():
    with pytest.raises(InputError, match="whole numbers"):
        parse_domain("{exp(-exp(30))..3}")


def test_a_step_in_the_index_of_a_sum_is_no_doubtful_number():
    assert parse_domain("{sum(sign(m),m,1,3), 5}").points.ravel().tolist() == [3, 5]


def test_the_whole_numbers_up_to_an_end_are_no_finite_factor():
    with pytest.raises(InputError):
        parse_domain("{0.5,1.5}x{-inf..3}")
