"""Transforms against quadrature, and complex singularities against values."""

import math

import numpy as np
import pytest
from flint import acb, arb
from pytest import approx
from scipy.integrate import quad
from scipy.special import jv

from rkhs_studio.calculus import (
    FORM_ONE,
    Intractable,
    T,
    fourier_transform,
    growth_bound,
    in_lowest_terms,
    normal,
    parse_domain,
    radial_transform,
    region_of,
    singular_points,
    steady_part,
    substituted,
    to_tree,
    variable,
)
from rkhs_studio.calculus.fourier import line
from rkhs_studio.calculus.fourier.radial import POSITIVE_RADIUS
from rkhs_studio.calculus.holomorphy import Root
from rkhs_studio.formula import Formula, raw_values, taylor, working_precision
from rkhs_studio.numerics import complex_value, disc_bound, nonzero_residue

NOUGHT = "(cos(pi/5)-(1+sqrt(5))/4)"
DISC, POSITIVE = (region_of(parse_domain(text)) for text in ("(-0.1,0.1)", "(0,inf)"))


def tree(text, dimension=1):
    return Formula(text).scalar(dimension)


def transform_at(text, w, dimension=1):
    bands = fourier_transform(normal(tree(text, dimension)), dimension)
    band = next(band for band in bands if w < band.axis.high)
    return complex(*(raw_values(to_tree(part), {T: w, "x1": w}) for part in (band.real, band.imag)))


@pytest.mark.parametrize(
    "text",
    [
        "x^3*exp(-(x-1)^2)*cos(3x+1)",
        "exp(-abs(x-1))*sin(2x)",
        "max(0,1-x^2)^2",
        "(x>0)*x*exp(-x)",
        "(abs(x)<1)*((1-abs(x))*cos(pi*x)+sin(pi*abs(x))/pi)",
        "x/(2+2x+x^2)^2",
        "cos(x)/(1+x^4)",
        "x^2/(1+x^2)-1",
        "3/cosh(2x)",
        "x*(2+x^2)^(-1.7)",
        "(1+(x-1)^2)^(-1.5)",
        "abs(x)^2*besselk(2,3*abs(x))",
    ],
)
def test_a_transform_on_the_line_matches_quadrature(text):
    node, w = tree(text), 0.7

    def half(way, wave):
        def part(x):
            return float(raw_values(node, {"x1": x}) + way * raw_values(node, {"x1": -x}))

        near = quad(lambda x: part(x) * getattr(math, wave)(w * x), 0, 8, points=[1])[0]
        return near + quad(part, 8, np.inf, weight=wave, wvar=w)[0]

    assert transform_at(text, w) == approx(complex(half(1, "cos"), -half(-1, "sin")), abs=1e-7)


@pytest.mark.parametrize(
    ("text", "w", "expected"),
    [
        ("sinc(x/2)", 0.4, 2 * math.pi),
        ("sinc(x/2)", 0.6, 0),
        ("sin(x)^2/x^2", 0.5, 0.75 * math.pi),
        ("cos(pi*x)/(1-4x^2)", 1, math.pi / 2 * math.cos(0.5)),
    ],
)
def test_a_band_limited_transform(text, w, expected):
    assert transform_at(text, w) == approx(expected, abs=1e-14)


@pytest.mark.parametrize("dimension", [2, 3, 6])
@pytest.mark.parametrize("profile", ["x^2*exp(-x^2)", "(1+x)*exp(-2x)", "(1+x^2)^(-6.2)", "x*besselk(1,x)"])
def test_a_radial_transform_matches_hankels(profile, dimension):
    order, w, node = dimension / 2 - 1, 1.3, tree(profile)
    hankel = quad(
        lambda r: raw_values(node, {"x1": r}) * jv(order, w * r) * r ** (order + 1), 0, 60, limit=99
    )
    expected = (2 * math.pi) ** (dimension / 2) * hankel[0] / w**order
    assert transform_at(
        profile.replace("exp", "E").replace("x", "norm(x)").replace("E", "exp"), w, dimension
    ) == approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("text", "dimension"),
    [
        *((text, 1) for text in ("1", "sin(x)", "x^2/(1+x^2)", "1/x", "cos(x)/x", "exp(x)", "exp(x^2)")),
        *((text, 1) for text in ("exp(abs(x))", "x>0", "exp(-x^4)", "exp(-x^2)*abs(x)", "sin(x^2)/(1+x^2)")),
        *((text, 1) for text in ("(1+x^2)^(-0.25)", "x*(1+x^2)^(-0.75)", "1/(1+exp(x))", "1/(2+cosh(x))")),
        *((text, 1) for text in ("exp(x)/(1+x^2)", "1/(1+x^2+x^3+x^4)", "besselk(1,abs(x))", "1/cosh(x-1)")),
        *((text, 2) for text in ("exp(-x1^2)", "exp(-x1^2-2*x2^2)", "(1+norm(x)^2)^(-0.5)", "exp(norm(x))")),
        *((text, 2) for text in ("norm(x)*exp(-norm(x)^2)", "exp(-norm(x))/norm(x)", "exp(-norm(x)^4)")),
        *((text, 1) for text in ("exp(-x^2-x^4)", "exp(-abs(x)-x^2)", "sinh(x)/x", "x^3/(1+x^2)")),
        *((text, 1) for text in ("atan(x)/(1+x^2)", f"1/(1+x^2)/(1+{NOUGHT}+x^2)")),
        ("1/(cosh(x)+floor(1+tanh(x-1))*sinh(x-1))", 1),
        ("1/(cosh(x)*(2+floor(1+tanh(x-1))))", 1),
        ("exp(-norm(x))/(1+norm(x)^2)", 2),
        ("(1-norm(x)^2)^(-2)", 2),
    ],
)
def test_what_is_not_known_to_be_in_l2_has_no_transform(text, dimension):
    with pytest.raises(Intractable):
        fourier_transform(normal(tree(text, dimension)), dimension)


@pytest.mark.parametrize(
    "profile",
    [
        *("exp(-x^4)", "exp(-x-x^2)", "(1+x^4)^(-2)", "(1+x^2)^(-1.5)*(2+x^2)^(-1.5)", "x*besselj(1,x)"),
        *("x*besselk(1,x)^2", "besselk(pi,x)"),
    ],
)
def test_a_profile_that_only_resembles_a_known_one_has_no_transform(profile):
    form = substituted(normal(tree(profile), POSITIVE), {"x1": variable(T)}, POSITIVE_RADIUS)
    with pytest.raises(Intractable):
        radial_transform(form, 2)


def test_a_cosine_is_no_hyperbolic_one_and_a_root_is_not_rational():
    with pytest.raises(Intractable):
        line._of_secant(normal(tree("1/cos(x)")))
    with pytest.raises(Intractable):
        line._roots(normal(tree("sqrt(x)/(1+x^2)"), POSITIVE).ordered[0][0])


def test_the_power_is_a_mean_over_directions():
    """The transform is 2π·exp(−|ω|²/2) times −i(ω₁ + ω₂), whose square has the mean |ω|²."""
    (band,) = fourier_transform(normal(tree("(x1+x2)*exp(-norm(x)^2/2)", 2)), 2)
    assert raw_values(to_tree(band.power(2)), {T: 1.0}) == approx(4 * math.pi**2 / math.e)


def test_the_steady_part_drops_only_true_waves():
    assert steady_part(normal(tree("(x*sin(x)+cos(2x))^2"))) == normal(tree("x^2/2+1/2"))
    for text in (f"cos({NOUGHT}*x)", "cos(x^2+x)", "exp(sin(x))"):
        with pytest.raises(Intractable):
            steady_part(normal(tree(text)))


@pytest.mark.parametrize(
    "text",
    [
        "exp(x)*sqrt(2-x)/(1+x^2)",
        "log(3+x)*log(2-x)^2*atan(x/4)",
        "atanh(x/2)/sqrt(pi+x^2)+cos(x)",
        "(1+x+x^2)^(-1/3)*atan(x^2/9)",
    ],
)
def test_a_leading_term_is_what_values_tend_to(text):
    with working_precision(4000):
        points = singular_points(normal(tree(text), DISC), arb(0))
        assert len(points) >= 3
        for point in points:
            step, (power, logs) = arb(2) ** -1500, point.leading
            value = complex_value(tree(text), point.root.place * (1 - step))
            if power < 0 or logs:
                ratio = value / step ** float(power) / step.log() ** logs / point.coefficient
                assert complex(ratio) == approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("text", "sides"),
    [("1+x+x^2", [0, 0]), ("1-x/(1+1e-90)", [1]), ("1-3x+x^2", [-1, 1]), ("1+x+1.0000001*x^2", [-1, -1])],
)
def test_a_root_is_placed_exactly_against_the_circle(text, sides):
    with working_precision(900):
        points = singular_points(normal(tree(f"1/({text})")), arb(0))
        assert sorted(point.root.side_of_circle(FORM_ONE) for point in points) == sides


@pytest.mark.parametrize(
    "text",
    [
        f"1/(1+{NOUGHT}-x)",
        "1/(1+1e-900-x)",
        "1/x",
        "1/cos(x)",
        "1/log(2+x)",
        "tan(x)",
        "1/atan(2+x)",
        "sqrt(atan(2+x))",
        f"1/(2-x+{NOUGHT}*x^2)",
        f"1/((2-x)*(2+{NOUGHT}-x))",
    ],
)
def test_what_balls_cannot_place_is_not_placed(text):
    with working_precision(600), pytest.raises(Intractable):
        [point.root.side_of_circle(FORM_ONE) for point in singular_points(normal(tree(text), DISC), arb(0))]


def test_a_root_whose_mirror_image_may_be_another_is_not_on_the_circle():
    with pytest.raises(Intractable):
        Root(normal(tree("1-3x+x^2")), acb(arb(0.7, 0.35)), (acb(arb(2.618, 0.01)),)).side_of_circle(FORM_ONE)


@pytest.mark.parametrize(("text", "expected"), [("x^x", (1 + 1j) ** (1 + 1j)), ("x^pi", (1 + 1j) ** math.pi)])
def test_a_power_that_is_not_whole_takes_the_principal_branch(text, expected):
    assert complex(complex_value(tree(text), acb(1, 1))) == approx(expected)


@pytest.mark.parametrize(
    "text", ["x^5*cos(2x+1)", "erf(x/2+1)*exp(-x^2)", "sinc(3x)^2+besselj(1,x)", "sin(x^2)"]
)
def test_a_growth_bound_holds(text):
    size, linear, quadratic = growth_bound(normal(tree(text)))
    for z in (
        acb(r * math.cos(t), r * math.sin(t)) for r in (0.1, 2, 30) for t in np.arange(8) * math.pi / 4
    ):
        assert abs(complex_value(tree(text), z)) < size * (linear * abs(z) + quadratic * abs(z) ** 2).exp()


@pytest.mark.parametrize("text", ["exp(x^3)", "1/(1+x^2)", "exp(exp(x))", "besselj(0.5,x)", "1/sin(x)"])
def test_faster_growth_gets_no_bound(text):
    with pytest.raises(Intractable):
        growth_bound(normal(tree(text)))


def test_a_disc_bound_ends_at_the_nearest_singularity():
    assert math.tan(1.2**2) < disc_bound(tree("tan(x^2)"), arb(1.2), 2000) < math.inf
    assert disc_bound(tree("1/(1+(x-1)^2)"), arb(1.2), 2000).is_finite()  # Its poles are in the corners.
    for text in ("tan(x^2)", "sqrt(1.5+x^2)", "asin(x/1.25)", "atan(x/1.25)", "abs(x-5)"):
        assert not disc_bound(tree(text), arb(1.26), 2000).is_finite()


def test_a_term_that_is_regular_at_a_point_does_not_lead_there():
    with working_precision(600):
        points = singular_points(normal(tree("sqrt(1-x)+1/(2+x)"), DISC), arb(0))
    assert sorted(point.leading.power for point in points) == [-1, 0.5]


def residue_of(text, guide=None):
    with working_precision(600):
        return nonzero_residue(tree(text), arb(0), taylor(tree(guide or text), "x1", 0, 160))


@pytest.mark.parametrize(
    ("text", "pole", "moment", "value"),
    [("tan(x-1)", 1 - math.pi / 2, 0, -1), ("1/cos(x-1)^2", 1 - math.pi / 2, 1, 1), ("gamma(x+1)", -1, 0, 1)],
)
def test_a_residue_is_enclosed(text, pole, moment, value):
    residue = residue_of(text)
    assert (complex(residue.square), residue.moment) == (approx(pole, abs=1e-5), moment)
    assert complex(residue.value) == approx(value, rel=1e-5)


@pytest.mark.parametrize(
    "text", ["sin(pi*x)/(1-x)", "sqrt(2-x)/(1-x)", "(2-x)^0.5/(1-x)", "exp(log(2-x))/(1-x)"]
)
def test_a_residue_needs_a_pole_and_no_branch_cut(text):
    assert residue_of("exp(x)/(1-x)", guide="1/(1-x)") and residue_of(text, guide="1/(1-x)") is None


def test_a_series_that_ends_points_to_no_pole():
    assert residue_of("1+x") is None


def test_a_series_whose_gaps_are_longer_than_the_recurrence_suggests_no_pole():
    assert residue_of("1/(1-x^9)") is None


@pytest.mark.parametrize(
    ("text", "lowest"),
    [
        ("(1-x^3)/(1-x)", "1+x+x^2"),
        ("exp(x)*(1+x)/(1-x^2)+(x-pi)/(x^2-pi^2)", "exp(x)/(1-x)+1/(x+pi)"),
        ("(1+x)/abs(1-x^2)", "(1+x)/abs(1-x^2)"),
        ("(1+x)/(1-x^2)^1.5", "(1+x)/(1-x^2)^1.5"),
    ],
)
def test_common_factors_cancel(text, lowest):
    assert in_lowest_terms(normal(tree(text))) == normal(tree(lowest))
