"""Spectra on boxes and balls, weights that are not integrable, and the laws of decay."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import special
from scipy.linalg import khatri_rao

import rkhs_studio as rk
from rkhs_mercer.eigen.solve import Operator, spectrum_of
from rkhs_mercer.spectrum.smoothness import decay_of
from rkhs_studio.calculus import parse_domain
from rkhs_studio.formula import ONE, Formula
from rkhs_studio.kernels import Kernel
from rkhs_studio.progress import Progress


def table_of(kernel, domain, count=10, **more):
    return rk.run("mercer.spectrum", kernel=kernel, domain=domain, count=count, **more).tables["spectrum"]


def operator_of(kernel, domain, density="1"):
    return Operator.of(Kernel(kernel), Formula(density), parse_domain(domain))


def assert_covered(table, expected, rtol=1e-10):
    expected = np.sort(np.asarray(expected, float).ravel())[::-1][: len(table["eigenvalue"])]
    assert np.all(abs(table["eigenvalue"] - expected) <= table["error"] + 1e-15 * expected)
    assert np.all(table["error"] <= rtol * expected)


def test_the_weight_of_anderson_and_darling():
    j = np.arange(1, 31)
    assert_covered(table_of("bridge()", "(0,1)", 30, density="1/(x*(1-x))"), 1 / (j * (j + 1)))


@pytest.mark.parametrize(
    ("kernel", "domain", "base"), [("min(x,y)", "(0,1]", "x"), ("1-max(x,y)", "[0,1)", "(1-x)")]
)
def test_a_weight_whose_trace_is_singular_too(kernel, domain, base):
    assert_covered(table_of(kernel, domain, density=f"{base}^(-1.5)"), 16 / special.jn_zeros(1, 10) ** 2)


@pytest.mark.parametrize(("order", "count"), [(5, 30), (10, 40)])
def test_the_errors_hold_when_the_trace_is_barely_finite(order, count):
    table = table_of("min(x,y)", "(0,1]", count, density=f"x^(1/{order}-2)")
    assert len(table["eigenvalue"]) >= 10 and table["digits"][0] >= 12
    assert_covered(table, (2 * order / special.jn_zeros(order - 1, count)) ** 2, rtol=0.2)


def test_a_pole_of_the_kernel_is_like_one_of_the_weight():
    """1/max(x,y) is min(x,y)/(xy), so this is min(x,y) under the weight x^(−3/2)."""
    assert_covered(table_of("1/max(x,y)", "(0,1]", density="sqrt(x)"), (4 / special.jn_zeros(1, 10)) ** 2)


def test_two_negative_factors_make_a_product():
    table = table_of("(x1*y1-min(x1,y1))*(x2*y2-min(x2,y2))", "[0,1]^2")
    bridge = 1 / (np.pi * np.arange(1, 11)) ** 2
    assert_covered(table, np.outer(bridge, bridge))
    assert_covered(table_of("1", "[0,1]^3", density="(x2-2)*(x3-2)"), [9 / 4])


def test_a_kernel_that_decays_needs_no_density():
    golden = (np.sqrt(5) - 1) / 2
    table = table_of("exp(-(x-y)^2/2-x^2/4-y^2/4)/sqrt(2*pi)", "R")
    assert_covered(table, golden ** (2 * np.arange(10) + 1))


@pytest.mark.parametrize("kernel", ["brownian()", "min(x1,y1)*(min(x2,y2)*min(x3,y3)+0*x1)"])
def test_a_product_on_a_box_with_unequal_sides(kernel):
    line = 1 / ((np.arange(30) + 0.5) * np.pi) ** 2
    table = table_of(kernel, "[0,1]x[0,2]x[0,1]", 30)
    assert len(table["j"]) == 30
    assert_covered(table, 4 * np.einsum("i,j,k", line, line, line))


def test_a_gaussian_in_a_hundred_unbounded_dimensions():
    golden = (np.sqrt(5) - 1) / 2
    table = table_of("gaussian(sigma=1)", "R^100", 103, density="exp(-norm(x)^2/2)/(2*pi)^50")
    assert_covered(table, golden ** np.array([100] + [102] * 100 + [104] * 2), 1e-9)


def test_a_product_of_finite_ranks():
    result = rk.run("mercer.spectrum", kernel="(1+x1*y1)*(1+x2*y2)*(1+x3*y3)", domain="[-1,1]^3")
    assert result.values["rank"] == 8


@pytest.mark.parametrize(("d", "count"), [(2, 45), (3, 20), (7, 40)])
def test_a_gaussian_on_a_ball(d, count):
    """Each degree has the features rⁿ·exp(−r²/2) with n = ℓ, ℓ + 2, …, whose moments are gamma functions."""
    expected = []
    with mp.workdps(40):
        for degree in range(10):
            powers, half = range(degree, degree + 20, 2), mp.mpf(d) / 2
            scales = [
                2**-n / (mp.factorial((n - degree) // 2) * mp.gamma((n + degree) / 2 + half)) for n in powers
            ]
            moments = {n: mp.gammainc(n + half, 0, 1) for n in range(degree, degree + 20)}
            rows = list(zip(powers, scales, strict=True))
            gram = mp.matrix([[mp.sqrt(a * b) * moments[(m + n) // 2] for n, b in rows] for m, a in rows])
            multiplicity = (
                round((2 * degree + d - 2) / degree * special.comb(degree + d - 3, degree - 1))
                if degree
                else 1
            )
            expected += [mp.pi**half * value for value in mp.eigsy(gram, eigvals_only=True)] * min(
                multiplicity, count
            )
    table = table_of("gaussian(sigma=1)", f"ball({d})", count)
    assert len(table["j"]) == count
    assert_covered(table, expected)


@pytest.mark.parametrize(
    ("domain", "radii", "density"), [("ball(3)", "[0,1]", "1"), ("R^3", "[0,inf)", "exp(-norm(x)^2)")]
)
def test_a_rough_kernel_in_space_against_its_radial_problem(domain, radii, density):
    """In three dimensions, r·φ(r) is an eigenfunction of a kernel on the radii that has a closed form."""
    table = table_of("laplace(sigma=1)", domain, 12, density=density)
    radial = np.asarray(table["eigenvalue"])[np.asarray(table["degree"]) == 0]
    kernel = "2*pi*((1+abs(x-y))*exp(-abs(x-y)) - (1+x+y)*exp(-x-y))"
    assert len(radial) == 2
    assert_allclose(radial, table_of(kernel, radii, 2, density=density)["eigenvalue"], rtol=1e-11)


def test_a_kink_at_a_distance_costs_no_digits():
    def primitive(distance):
        return np.polyval([1 / 4, -2 / 3, 1 / 2, 0, 0], np.minimum(distance, 1))

    nodes, weights = special.roots_sh_legendre(700)
    radial = (
        2 * np.pi * (primitive(np.add.outer(nodes, nodes)) - primitive(abs(np.subtract.outer(nodes, nodes))))
    )
    expected = np.linalg.eigvalsh(radial * np.sqrt(np.outer(weights, weights)))[-1]
    table = table_of("max(0,1-r)^2", "ball(3)", 1)
    assert table["eigenvalue"][0] == approx(expected, rel=1e-10)
    assert table["digits"][0] >= 11


def test_a_polynomial_on_a_ball_has_finite_rank():
    result = rk.run("mercer.spectrum", kernel="1+dot(x,y)", domain="ball(3)")
    assert result.values["rank"] == 4
    assert_covered(result.tables["spectrum"], [4 * np.pi / 3] + [4 * np.pi / 15] * 3)


def test_a_weight_on_a_ball_need_not_be_integrable():
    kernel = "exp(dot(x,y))*(1-norm(x)^2)*(1-norm(y)^2)"
    weighted = table_of(kernel, "ball(2)", density="1/(1-norm(x)^2)^2")
    assert_allclose(weighted["eigenvalue"], table_of("exp(dot(x,y))", "ball(2)")["eigenvalue"], rtol=1e-11)


def test_a_homogeneous_kernel_on_a_ball_has_the_spheres_eigenvalues():
    on_ball, on_sphere = (
        table_of("ntk(depth=1)", domain)["eigenvalue"] for domain in ("ball(3)", "sphere(3)")
    )
    assert_allclose(on_ball, on_sphere / 5, rtol=1e-11)


@pytest.mark.parametrize(
    ("domain", "density"),
    [("ball(2)", "1+norm(x)^2"), ("ball(3)", "1"), ("[0,1]^3", "1+x2"), ("sphere(3)", "2")],
)
def test_eigenfunctions_are_orthonormal_and_solve_their_equation(domain, density):
    operator = operator_of("gaussian(sigma=1)", domain, density)
    spectrum = spectrum_of(operator, 12, Progress(), lambda _: None)
    points, weights, factors = spectrum.rules(ONE)[0]
    functions = spectrum.functions(points)
    if factors:
        assert_allclose(khatri_rao(*(factor.functions for factor in factors)), functions, atol=1e-9)
    assert_allclose(functions.T * weights @ functions, np.eye(12), atol=1e-8)
    some = operator.domain.sample(5)
    applied = Kernel("gaussian(sigma=1)")(some, points) * weights @ functions
    assert_allclose(applied, spectrum.functions(some) * spectrum.eigenvalues, atol=1e-8)


@pytest.mark.parametrize(
    ("given", "parameter"),
    [
        ({"kernel": "1+x1*y1"}, "kernel"),
        ({"density": "2+x1"}, "density"),
        ({"density": "1/(1-norm(x))"}, "density"),
    ],
)
def test_a_ball_refuses_what_it_cannot_solve(given, parameter):
    with pytest.raises(rk.InputError) as refusal:
        rk.run("mercer.spectrum", **{"kernel": "gaussian(sigma=1)", "domain": "ball(2)"} | given)
    assert refusal.value.parameter == parameter


def test_a_smooth_part_under_a_heavy_tail_withholds_the_law():
    """The Gaussian's eigenvalues follow the density, j⁻⁴, and hide the j⁻⁶ of the rough part."""
    kernel = "gaussian(sigma=1)+matern(nu=2.5,sigma=1)/((1+x^2)*(1+y^2))"
    assert decay_of(operator_of(kernel, "R", "(1+x^2)^(-2)")) is None
    assert decay_of(operator_of(kernel, "R", "exp(-x^2)")).power == 6


def test_a_short_matern_kernel_still_falls_like_a_power():
    result = rk.run("mercer.spectrum", kernel="matern(nu=1.5,sigma=0.1)")
    assert (result.values["decay"], result.values["smoothness"]) == ("j^(−4)", 3)
    assert "j⁻⁴" in result.verdict.text


@pytest.mark.parametrize(
    ("kernel", "domain", "density", "law"),
    [
        ("matern(nu=1,sigma=0.001)", "[0,1]", "1", "j^(−3)"),
        ("matern(nu=5.5,sigma=1)", "[0,1]", "1", "j^(−12)"),
        ("exp(-abs(x-y)^0.3)", "[0,1]", "1", "j^(−1.3)"),
        ("x^1.5+y^1.5-abs(x-y)^1.5", "[0,1]", "1", "j^(−2.5)"),
        ("min(x,y)^2*(3*max(x,y)-min(x,y))/6", "[0,1]", "1", "j^(−4)"),
        ("gaussian(sigma=1)+1e-30*min(x,y)", "[0,1]", "1", "j^(−2)"),
        ("matern(nu=2.5,sigma=1)+max(0,min(x,y)-0.95)", "[0,1]", "1", "j^(−2)"),
        ("matern(nu=2.5,sigma=1)+max(0,min(x,y,0.002)-0.001)", "[0,1]", "1", "j^(−2)"),
        ("bridge()", "(0,1)", "1/(x*(1-x))", "j^(−2)"),
        ("laplace(sigma=1)", "R", "exp(-x^2)", "j^(−2)"),
        ("matern(nu=1.5,sigma=1)", "R", "1/(1+x^2)^3", "j^(−4)"),
        ("brownian()", "[0,1]^3", "1", "j^(−2) (log j)^(4)"),
        ("min(x1,y1)*exp(-(x2-y2)^2)", "[0,1]^2", "1", "j^(−2)"),
        ("matern(nu=1.5,sigma=1)", "[0,1]^2", "1", "j^(−2.5)"),
        ("laplace(sigma=1)", "ball(3)", "1", "j^(−4/3)"),
        # A heavy tail or a fast turn of the feature map slows the fall.
        ("matern(nu=1.5,sigma=1)", "R", "1/(1+x^2)", None),
        ("exp(-abs(1/x^2-1/y^2))", "(0,1]", "1", None),
        # The roughness changes with the place, or the direction.
        ("(x^(1+(x+y)/2)+y^(1+(x+y)/2)-abs(x-y)^(1+(x+y)/2))", "[0.1,0.9]", "1", None),
        ("min(x1,y1)+min(x2,y2)", "[0,1]^2", "1", None),
        # Smooth on the diagonal, but not analytic on a compact domain.
        ("1/(1-x*y)", "(-1,1)", "1-x^2", None),
        ("gaussian(sigma=1)", "R", "1/(1+x^2)", None),
        ("min(x,y)+(x==y)", "[0,1]", "1", None),
    ],
)
def test_a_law_comes_from_smoothness_or_is_withheld(kernel, domain, density, law):
    decay = decay_of(operator_of(kernel, domain, density))
    assert (decay and decay.law()) == law


@pytest.mark.parametrize(("kernel", "power"), [("matern(nu=1,sigma=1)", 3), ("exp(-abs(x-y)^0.5)", 1.5)])
def test_the_eigenvalues_follow_the_law(kernel, power):
    result = rk.run("mercer.spectrum", kernel=kernel, count=40)
    eigenvalues = result.tables["spectrum"]["eigenvalue"]
    assert result.values["smoothness"] + 1 == power
    assert np.log(eigenvalues[19] / eigenvalues[39]) / np.log(39 / 19) == approx(power, abs=0.1)


def test_kinks_far_beyond_the_eigenfunctions_leave_the_series_alone():
    """The integral of sin²(x₁)·exp(−‖x‖²) over the plane is π(1 − 1/e)/2."""
    given = {"kernel": "gaussian(sigma=1)", "domain": "R^2", "density": "exp(-norm(x)^2)"}
    result = rk.run("mercer.norm", function="abs(sin(x1))", count=4, **given)
    assert result.values["l2_squared"] == approx(np.pi * (1 - 1 / np.e) / 2, rel=1e-10)
