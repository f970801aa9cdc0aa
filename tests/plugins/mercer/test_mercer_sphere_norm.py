"""The norm of a function on a sphere."""

import numpy as np
import pytest
from pytest import approx
from scipy import special

import rkhs_studio as rk
from rkhs_mercer.eigen.rotations import polar_form, zonal_profile
from rkhs_mercer.norm.rules.decide import exact_membership
from rkhs_mercer.norm.sphere.decide import degree_series
from rkhs_mercer.norm.sphere.parts import quadrature_lengths, ridges_of
from rkhs_mercer.norm.sphere.rules import Question, by_harmonics, by_missing_harmonics, by_sections
from rkhs_studio.calculus import Answer, parse_domain
from rkhs_studio.formula import Formula
from rkhs_studio.kernels import Kernel

RELU, STEP, LAPLACE, EXP = "arc_cosine(order=1)", "arc_cosine(order=0)", "laplace(sigma=1)", "exp(dot(x,y))"


def membership(kernel, d, function, is_psd=True):
    sphere = parse_domain(f"sphere({d})")
    return exact_membership(
        Kernel(kernel).scalar(d), sphere, Formula(function).scalar(d), Answer("PSD", is_psd)
    )


def question_of(kernel, function, is_psd):
    sphere, tree = parse_domain("sphere(3)"), Kernel(kernel).scalar(3)
    return Question(tree, zonal_profile(tree, 3), Formula(function).scalar(3), sphere, Answer("PSD", is_psd))


def exp_eigenvalue(d, degree):
    return (2 * np.pi) ** (d / 2) * special.iv(degree + d / 2 - 1, 1)


@pytest.mark.parametrize(
    ("kernel", "d", "function", "expected"),
    [
        (RELU, 3, "x1", 2),
        (RELU, 3, "x1*x2+1", 248 / 45),
        (RELU, 60, "x1-2*x60", 10),
        (STEP, 2, "x1*(4*x1^2-3)", 9 * np.pi**2 / 4),
        ("(1+dot(x,y))^2", 3, "x1^2+x2", 5 / 4),
        ("3*dot(x,y)^2-1", 3, "x1*x2", 1 / 6),
        (
            EXP,
            3,
            "x3^2*norm(x)^2",
            4 * np.pi * (1 / 9 / exp_eigenvalue(3, 0) + 4 / 45 / exp_eigenvalue(3, 2)),
        ),
        ("2-norm(x-y)", 3, "x1", 5 / 4),
        (LAPLACE, 3, "0", 0),
        (STEP, 3, "acos(x1)", np.pi**2),
        (EXP, 4, "exp(x1)-2*exp((x1+x2)/sqrt(2))", 5 * np.e - 4 * np.exp(0.5**0.5)),
        (LAPLACE, 3, "exp(-sqrt((x1-1)^2+x2^2+x3^2))", 1),
    ],
)
def test_polynomials_and_sections_have_proved_norms(kernel, d, function, expected):
    found = membership(kernel, d, function)
    assert (found.code, found.verdict().basis) == ("member", "proof")
    assert found.norm.enclosure is not None
    assert found.norm_squared == approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("kernel", "d", "function"),
    [
        (RELU, 3, "x1^3"),
        (RELU, 3, "x1+1e-30*x1^3"),
        ("ntk(depth=1)", 30, "x1*x2*x30"),
        (RELU, 4, "exp(x1)"),
        (STEP, 2, "abs(x1)"),
        ("cosh(dot(x,y))", 3, "x2"),
        ("sinh(dot(x,y))", 3, "1"),
        ("(1+dot(x,y))^2", 3, "x1^4"),
    ],
)
def test_a_harmonic_out_of_reach_is_proved_so(kernel, d, function):
    found = membership(kernel, d, function)
    assert (found.code, found.verdict().basis) == ("not_member", "proof")


@pytest.mark.parametrize(
    ("kernel", "is_psd", "is_proved"),
    [
        ("cosh(dot(x,y))", False, True),
        ("sin(dot(x,y))^2/dot(x,y)^2", True, True),
        ("1/dot(x,y)^2", False, False),
    ],
)
def test_a_relation_between_sections_needs_a_kernel_with_values(kernel, is_psd, is_proved):
    assert by_missing_harmonics(question_of(kernel, "x1", is_psd)).claims_proof == is_proved


def test_a_kernel_that_a_rotation_changes_gets_no_harmonics():
    kernel = Kernel("x1*y1+2*x2*y2").scalar(3)
    assert membership("x1*y1+2*x2*y2", 3, "x1") is None and polar_form(kernel, 3) is None
    assert zonal_profile(kernel, 3) is None
    assert degree_series(kernel, parse_domain("sphere(3)"), Formula("x1").scalar(3)) is None


def test_a_function_without_a_direction_is_no_ridge():
    assert ridges_of(Formula("exp(x1-x1)").scalar(3), 3) is None


@pytest.mark.parametrize("function", ["exp(x1*x2*x3*x4*x5)", "integral(exp(t*x1*x2*x3),t,0,1)"])
def test_quadrature_is_for_few_coordinates(function):
    assert quadrature_lengths(Formula(function).scalar(6), 6) is None


def test_depth_brings_the_odd_harmonics_within_reach():
    found = membership("ntk(depth=2)", 3, "x1*x2*x3")
    table = rk.run("mercer.spectrum", kernel="ntk(depth=2)", domain="sphere(3)").tables["degrees"]
    assert (found.code, found.verdict().basis) == ("member", "proof")
    assert found.norm_squared == approx(4 * np.pi / 105 / table["eigenvalue"][3], rel=1e-11)


@pytest.mark.parametrize(
    ("kernel", "function", "is_psd"),
    [
        (RELU, "x1", False),
        (EXP, "exp(x1)", False),
        ("1+dot(x,y)+(dot(x,y)^2==1)", "x1", True),
        ("3*dot(x,y)^2-1", "1", True),
        ("1+exp(dot(x,y))-9*dot(x,y)^2", "x1^2", True),
        (RELU, "x1*x2/x2", True),
        ("asin(dot(x,y)^2)+asin(dot(x,y)^5)/9-asin(dot(x,y)^7)", "x1^5", True),
        ("asin(dot(x,y)^2)+asin(dot(x,y)^5)/9+asin(dot(x,y)^7)*cos(3*dot(x,y)^2)", "x1^5", True),
        ("asin(dot(x,y)^2)+asin(dot(x,y)^5)/9+asin(dot(x,y)^7)*exp(-9*dot(x,y)^2)", "x1^5", True),
        ("asin(dot(x,y)^2)+asin(dot(x,y)^9)", "x1", True),
        (EXP, "exp(x1)*x2/x2", True),
        (EXP, "exp(1.001*x1)", True),
    ],
)
def test_just_beyond_a_condition_membership_is_not_proved(kernel, function, is_psd):
    question = question_of(kernel, function, is_psd)
    for found in (by_harmonics(question), by_sections(question)):
        assert found is None or not found.claims_proof


@pytest.mark.parametrize("function", ["exp((x1+x2)/2)", "exp(x1/2)*(cosh(x4/2)+tanh(x4/2)*cosh(x4/2))"])
def test_an_estimate_covers_the_true_norm(function):
    """exp(a·x) has the coefficients of the exponential kernel at the radius ‖a‖."""
    n, d = np.arange(30), 5
    sizes = special.iv(n + 1.5, 0.5**0.5) * 2**0.75
    counts = (2 * n + 3) * (n + 1) * (n + 2) / 6
    expected = np.sum(counts * ((2 * np.pi) ** 2.5 * sizes) ** 2 / exp_eigenvalue(d, n)) / (8 * np.pi**2 / 3)
    found = membership(EXP, d, function)
    assert found.code == "likely_member"
    assert abs(found.norm.value - expected) <= found.norm.error < 1e-4


@pytest.mark.parametrize(
    ("kernel", "d", "function", "code"),
    [
        # On the sphere of Rᵈ these kernels ask for d/2 derivatives, and a ReLU has fewer than 3/2.
        (LAPLACE, 2, "max(0,x1)", "likely_member"),
        (LAPLACE, 3, "max(0,x1)", "likely_not_member"),
        ("ntk(depth=1)", 4, "abs(x1)", "likely_not_member"),
        (LAPLACE, 3, "max(0,x1+x2)^2-max(0,x3-0.2)^2", "likely_member"),
        (EXP, 3, "abs(x1)", "likely_not_member"),
        ("3*dot(x,y)^2-1", 3, "1", "likely_not_member"),
        (LAPLACE, 3, "sin(150*x1)", "undecided"),
        # The first degrees die out, and miss a part of ∫f².
        (LAPLACE, 2, "x1+cos(130*acos(x1))", "undecided"),
        (LAPLACE, 2, "exp(x1*x2)+cos(60*acos(x1))", "undecided"),
    ],
)
def test_trends(kernel, d, function, code):
    assert membership(kernel, d, function).code == code


@pytest.mark.parametrize("d", [2, 3, 12])
def test_the_picture_shows_which_part_is_out_of_reach(d):
    result = rk.run("mercer.norm", kernel=RELU, domain=f"sphere({d})", function="x1*x2+x1^3", count=4)
    table = result.tables["degrees"]
    assert (result.verdict.code, result.verdict.basis) == ("not_member", "proof")
    assert next(iter(result.plots)) == "degrees"
    assert list(np.flatnonzero(np.isinf(table["norm_term"]))) == [3]
    area = 2 * np.pi ** (d / 2) / special.gamma(d / 2)
    assert table["l2_term"][2] == approx(area / (d * (d + 2)))
