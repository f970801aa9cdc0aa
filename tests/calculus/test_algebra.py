from math import comb

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

from rkhs_studio.calculus.algebra.division import cancelled
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.normal import normal
from rkhs_studio.calculus.algebra.profiles import dot_profile, radial_profile, stationary_profile
from rkhs_studio.calculus.algebra.ranges import range_of
from rkhs_studio.calculus.algebra.region import ANYWHERE, region_of
from rkhs_studio.calculus.algebra.separable import additive, separated, squares
from rkhs_studio.calculus.algebra.signs import signs
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.tree import walk
from rkhs_studio.kernels.kernel import Kernel


def form_of(text, domain="R"):
    domain = parse_domain(domain)
    return normal(Kernel(text).scalar(domain.dimension), region_of(domain))


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("min(x,y)", "(x+y-abs(y-x))/2", True),
        ("min(x,y)*max(x,y)", "xy", True),
        ("cos(x)*cos(y)+sin(x)*sin(y)", "cos(y-x)", True),
        ("4^(xy)", "exp(2*log(2)*y*x)", True),
        ("sqrt(4x^2-8xy+4y^2)", "2*abs(x-y)", True),
        ("1/(1+x^2)+1/(1+y^2)", "(2+x^2+y^2)/((1+x^2)*(1+y^2))", True),
        ("cosh(x)^2-sinh(x)^2", "1", True),
        ("sqrt(x^2)", "x", False),
        ("(x^2)^1.5", "x^3", False),
        ("x*y+1e-40", "xy", False),
    ],
)
def test_identity_does_not_depend_on_spelling(first, second, is_same):
    assert is_identical(form_of(first), form_of(second)).proved is is_same


@pytest.mark.parametrize(
    ("text", "domain", "expected"),
    [
        ("1-xy", "(-1,1)", {1}),
        ("1-xy", "[-1,1]", {0, 1}),
        ("pi-x", "(0,pi)", {1}),
        ("x^2-xy+y^2", "R", {0, 1}),
        ("min(x,y)", "(0,1]", {1}),
        ("1-dot(x,y)", "ball(3)", {1}),
        ("x^4-x+1", "R", {1}),
        ("exp(x)-1-x", "[0,inf)", {0, 1}),
    ],
)
def test_signs_know_open_ends(text, domain, expected):
    assert signs(form_of(text, domain), region_of(parse_domain(domain))) == expected


@pytest.mark.parametrize(("domain", "rank"), [("R^3", comb(6, 3)), ("sphere(3)", 1 + 3 + 5 + 7)])
def test_a_cubic_kernel_has_the_dimension_of_the_cubics(domain, rank):
    expansion = separated(form_of("(1+dot(x,y))^3", domain), region := region_of(parse_domain(domain)))
    assert len(squares(expansion, region)) == rank


UNARY = """abs({}) sqrt({}) exp({}) log({}) sin({}) cos({}) sinh({}) atan({}) acos({}) sinc({}) sign({})
    ({})^2 ({})^3 ({})^(-1) ({})^(-2) ({})^1.5 (-{}) 2^({})""".split()  # noqa: SIM905
BINARY = "({}+{}) ({}-{}) ({}*{}) ({}/{}) min({},{}) max({},{}) ({}<{}) where(x<y,{},{})".split()  # noqa: SIM905
EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "y", "x", "y", "2", "0.3", "pi"]),
    lambda parts: (
        st.builds(str.format, st.sampled_from(UNARY), parts)
        | st.builds(str.format, st.sampled_from(BINARY), parts, parts)
    ),
    max_leaves=6,
)


@settings(max_examples=120)
@given(EXPRESSIONS, st.sampled_from(["[-2,2]", "(0,1)", "[-3,-1]"]))
def test_a_normal_form_keeps_the_values_and_their_signs(text, domain_text):
    domain = parse_domain(domain_text)
    tree, region = Kernel(text).scalar(1), region_of(domain)
    try:
        form = normal(tree, region)
    except Intractable:
        return
    places = {"x1": domain.sample(30, 1)[:, 0], "y1": domain.sample(30, 2)[:, 0]}
    values = raw_values(tree, places)
    parts = [raw_values(part, places) for part in walk(tree)]
    kept = np.all([abs(part) < 1e3 for part in parts], axis=0)
    assert_allclose(raw_values(to_tree(form), places)[kept], values[kept], rtol=1e-5, atol=1e-5)
    assert set(np.sign(values[kept & (abs(values) > 1e-5)])) <= signs(form, region)


def test_nested_roots_do_not_exhaust_the_stack():
    domain = parse_domain("R")
    assert signs(form_of("sqrt(abs(sqrt(abs(sqrt(abs(x))))))"), region_of(domain)) == {0, 1}


@pytest.mark.parametrize("text", ["(x-x)^(-0.5)", "log(x-x)", "sum(m,m,0.5,3)"])
def test_what_has_no_value_has_no_normal_form(text):
    with pytest.raises(Intractable):
        form_of(text)


def test_a_positive_base_is_an_exponential():
    assert form_of("x^y", "[1,2]") == form_of("exp(y*log(x))", "[1,2]")


@pytest.mark.parametrize(
    ("text", "quotient"),
    [
        ("(x^3-y^3)/(x-y)", "x^2+x*y+y^2"),
        ("sin(3x)/sin(x)", "1+2*cos(2x)"),
        ("(x^3-y^3)/(x-y)^2", None),
        ("x*(y+1)/x^2", None),
        ("(x-x)/x", None),
        ("x/(x-x)", None),
        ("x*log(x)/x", None),
        ("x*exp(x)/exp(x^2)", None),
        ("(x-abs(x))^2/(x-abs(x))", None),
        ("sin(2*(x-abs(x)))/sin(x-abs(x))", None),
        ("(sin(x)+sin(abs(x)))*cos(x)/(sin(x)+sin(abs(x)))", None),
        ("sin(2x)/(sin(x)+x)", None),
        ("(2*cos(x)+2*sin(abs(x)))/(cos(x)+sin(abs(x)))", None),
    ],
)
def test_a_quotient_is_divided_out_only_if_it_leaves_no_remainder_and_has_thin_zeros(text, quotient):
    tree = Kernel(text).scalar(1)
    assert normal(cancelled(tree)) == form_of(quotient) if quotient else cancelled(tree) == tree


@pytest.mark.parametrize(
    ("profile", "text", "domain", "has_one"),
    [
        (stationary_profile, "sin(x-y)", "R", True),
        (stationary_profile, "sin(x+y)", "R", False),
        (stationary_profile, "2", "R", False),
        (radial_profile, "exp(-r)", "R^3", True),
        (radial_profile, "sin(x-y)", "R", False),
        (radial_profile, "abs(x1-y1)+abs(x2-y2)", "R^2", False),
        (radial_profile, "2", "R", False),
        (dot_profile, "exp(dot(x,y))", "R^2", True),
        (dot_profile, "x1*y1+2*x2*y2", "R^2", False),
        (dot_profile, "2", "R", False),
    ],
)
def test_a_profile_is_checked_against_the_whole_formula(profile, text, domain, has_one):
    assert (profile(form_of(text, domain), region_of(parse_domain(domain))) is not None) == has_one


@pytest.mark.parametrize(
    ("text", "count"),
    [("cos(x-y)", 2), ("cos(x*y)", None), ("cos(x-y)*exp(x*y)", None), ("1+x^2*y^2+x*y+x^2*y", None)],
)
def test_only_a_symmetric_sum_of_products_is_a_sum_of_squares(text, count):
    expansion = separated(form_of(text), ANYWHERE)
    terms = expansion and squares(expansion, ANYWHERE)
    assert (terms and len(terms)) == count


def test_a_product_of_x_and_y_is_no_sum_of_a_function_of_each():
    assert additive(form_of("x^2+y")) and additive(form_of("x^2+x*y")) is None


def test_a_reciprocal_keeps_its_side_of_an_open_end():
    assert range_of(form_of("1/x"), region_of(parse_domain("[-1,0)"))).high == -1
