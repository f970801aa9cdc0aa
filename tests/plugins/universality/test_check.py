import contextlib
import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

import rkhs_studio as rk
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.domains import Axis, Box, FiniteSet
from rkhs_studio.progress import SILENT
from rkhs_universality.check.decision import decided
from rkhs_universality.check.finite_set import on_finite_set


def checked(kernel, domain):
    return rk.run("universality.check", kernel=kernel, domain=domain)


def cases(text):
    return [tuple(part.strip() for part in line.split("  on ")) for line in text.strip().splitlines()]


UNIVERSAL = cases("""
tan(x*y)  on [0.5,1]
(x-y)/sinh(x-y)  on [0,1]
(log(x)-log(y))/(x-y)  on [1,2]
1+tan(x*y)  on [0,1.2]
gaussian(sigma=1e-3)  on [-1,1]^2
1+wendland(sigma=2)  on [-1,1.2]^3
gaussian(sigma=1e6)  on [1e9,1e9+1]
gaussian()  on [0,1]^7
exp(-x^2)*exp(2xy)*exp(-y^2)  on [-3,3]
2^(-(x-y)^2)  on [0,1]
exp(-(x1-y1)^2-3*(x2-y2)^2-(x1-y1)*(x2-y2))  on [0,1]^2
exp(-abs(x1-y1)-abs(x2-y2))  on [0,1]^2
laplace()  on [0,1]^3
exp(-abs(x-y)^1.5)  on [-2,2]
1/(1+norm(x-y)^2)  on [0,1]^2
1/sqrt(1+abs(x-y))  on [0,5]
rational_quadratic(alpha=0.3)  on [0,1]^3
matern(nu=1.5)  on [0,1]^2
matern(nu=2.5, sigma=0.3)  on [0,1]
matern(nu=0.8)  on [0,1]^2
(1+sqrt(3)*abs(x-y))*exp(-sqrt(3)*abs(y-x))  on [0,1]
(1+abs(log(x)-log(y)))*exp(-abs(log(x)-log(y)))  on [1,2]
wendland(sigma=0.5)  on [0,1]^2
max(0,1-abs(x-y))  on [0,3]
1-abs(x-y)  on [0,1.5]
sinc(x-y)  on [0,20]
sin(3*(x-y))/(x-y)  on [0,1]
sinc(norm(x-y))  on [0,1]^2
1/cosh(x-y)  on [0,1]
exp(x*y)  on [-1,1]
exp(dot(x,y))  on sphere(3)
gaussian()  on sphere(2)
1/(2-dot(x,y))  on sphere(3)
1/(1-x*y)  on [-0.9,0.9]
(1-dot(x,y))^(-1/2)  on [-0.5,0.5]^2
1-log(1-x*y)  on [-0.5,0.5]
exp(x*y)-x*y  on [-1,1]
exp(x*y)-1  on [1,2]
cosh(x*y)  on [0,1]
cosh(dot(x,y))  on [0,1]^2
sinh(x*y)  on [1,2]
1+sinh(x*y)  on [0,1]
cosh(x*y)+sinh(x*y)  on [-1,1]
1/(1-x^2*y^2)  on [0,0.5]
exp(x^3*y^3)  on [-1,1]
1/(x+y)  on [1,2]
min(x,y)  on [1,2]
1+min(x,y)  on [0,1]
(x+y-abs(x-y))/2  on [1,2]
where(x<y,x,y)  on [1,2]
min(exp(x),exp(y))  on [-1,1]
min(x,y)/max(x,y)  on [1,3]
1/max(x,y)  on [1,3]
bridge()  on [0.1,0.9]
bridge()+1+x*y  on [0,1]
brownian()  on [1,2]^2
(1+min(x1,y1))*(1+min(x2,y2))  on [0,1]^2
1+x*y+min(x,y)^2*(3*max(x,y)-min(x,y))/6  on [0,1]
periodic(period=1)  on [0,0.99]
periodic(period=2)  on [0,1]^2
exp(cos(x-y))  on [0,6]
15/(17-8*cos(x-y))  on [0,pi]
periodic(period=2)*periodic(period=3)  on [0,5]
gaussian()*periodic(period=1)  on [0,5]
gaussian()*cos(5*(x-y))  on [0,5]
matern(nu=2.5)*periodic()+0.1*linear()  on [0,3]
2*(1+abs(x-y))*exp(cos(x-y))*exp(-abs(x-y))  on [0,9]
1+min(x,y)+cos(x-y)  on [0,1]
matern(nu=3.5)  on [0,1]^3
x^1.5+y^1.5-abs(x-y)^1.5  on [1,2]
1+norm(x)+norm(y)-norm(x-y)  on [-1,1]^2
exp(-acos(dot(x,y)))  on sphere(3)
gaussian()+linear()  on [-1,1]^2
gaussian()+min(x,y)-x*y  on [0,1]
gaussian()*(1+x*y)^2  on [-1,1]
x*y*gaussian()  on [1,2]
gaussian()^3/7  on [0,1]
exp(gaussian())  on [0,1]
cosh(gaussian())  on [0,1]
exp(min(x,y))  on [0,1]
exp(-(x^2-y^2)^2)  on [0,2]
exp(-(sin(x)-sin(y))^2)  on [-1,1.5]
exp(-(x1+x2-y1-y2)^2-(x1-y1)^2)  on [0,1]^2
sum((x*y)^m/gamma(m+1),m,0,inf)  on [-1,1]
sum(cos(m*(x-y))/2^m,m,1,inf)  on [0,3]
integral(exp(-t*(x-y)^2),t,1,2)  on [0,1]
gaussian()  on {0..3}x[0,1]
""")

INFINITE_BUT_NOT_UNIVERSAL = cases("""
min(x,y)  on [0,1]
bridge()  on [0.5,1]
brownian()+1  on [0,1]^2
1-abs(x-y)  on [0,2]
cosh(x*y)  on [-1,1]
cosh(x*y)  on [-0.001,1]
cosh(dot(x,y))  on sphere(3)
sinh(x*y)  on [0,1]
1+sinh(x*y)  on [-1,1]
exp(x*y)-1  on [-1,2]
x*y*gaussian()  on [-1,2]
(x^2-2)*(y^2-2)*gaussian()  on [0,3]
sin(x)*sin(y)*gaussian()  on [1,4]
periodic(period=1)  on [0,1]
periodic(period=0.37)  on [0.1,2]
periodic(period=1)  on [0,0.5]x[0,1.5]
periodic(period=2)*periodic(period=3)  on [0,6]
exp(cos(x-y))  on [0,2*pi]
15/(17-8*cos(x-y))  on [1,8]
exp(-(x^2-y^2)^2)  on [-0.3,2]
exp(-(sin(x)-sin(y))^2)  on [0,2]
exp(-(x*exp(-x)-y*exp(-y))^2)  on [0,3]
exp(-(x1-y1)^2)  on [0,1]^2
exp(-(x1-y1)^2-(x2-y2)^2)  on sphere(3)
exp(-(x1+2*x2-y1-2*y2)^2)  on [0,1]^2
exp(-(norm(x)-norm(y))^2)  on [1,2]^2
exp(-(x1-y1)^2)+exp(-(x2-y2)^2)  on [0,1]^2
pi-acos(dot(x,y))  on sphere(3)
periodic()+linear()  on [0,1.5]
periodic()*(1+x*y)  on [0,3]
exp(-(x1-y1)^2)*(1+x2*y2)  on [0,1]^2
norm(x)+norm(y)-norm(x-y)  on [-1,1]^2
2*x*y/(x+y)  on [0,1]
exp(dot(x,y)^2)  on [-1,1]^2
sum(cos(m*(x-y))/2^m,m,1,inf)  on [0,2*pi]
""")

FINITE = cases("""
sin(2.5*(x-y))/sin((x-y)/2)  on [0,1]  on 5
0  on [0,1]  on 0
3  on [0,1]  on 1
1+x*y  on [-1,1]  on 2
(x*y+1)*(1+y*x)  on [5,6]  on 3
(1+x*y)^200  on [-1,1]  on 201
(1+dot(x,y))^12  on [-1,1]^3  on 455
polynomial(degree=4, c=0)  on [1,2]^3  on 15
polynomial(degree=10)  on [0,1]^10  on 184756
(1+x1*y1)^3  on [0,1]^2  on 4
(1+x1*y1)*(1+x2*y2)  on [0,1]^2  on 4
(1+dot(x,y))^2  on sphere(2)  on 5
(1+dot(x,y))^3  on sphere(3)  on 16
(1+dot(x,y))^20  on sphere(3)  on 441
dot(x,y)^2+1  on sphere(3)  on 6
(x+x^2)*(y+y^2)+pi  on [0,1]  on 2
cos(x-y)  on [0,1]  on 2
cos(x-y)^2  on [0,2*pi]  on 3
(1+cos(x-y))^3  on [0,1]  on 7
cos(x1-y1)*cos(x2-y2)  on [0,1]^2  on 4
sin(x)*sin(y)+cos(x)*cos(y)+1  on [0,9]  on 3
exp(x+y)+abs(x*y)  on [-1,1]  on 2
sum((x*y)^m,m,0,100)  on [0,1]  on 101
cosh(x+y)  on [0,1]  on 2
sum(cos(m*(x-y)),m,0,5)  on [0,1]  on 11
""")


def assert_witness_holds(found, kernel):
    """The weights annihilate the sections, and give the floor that is claimed."""
    witness = found.tables["witness"]
    points = np.column_stack([column for name, column in witness.items() if name.startswith("x")])
    gram, weights = rk.Kernel(kernel, width=1)(points), witness["weight"]
    assert abs(weights).sum() == pytest.approx(1)
    assert abs(gram @ weights).max() <= 1e-10 * max(abs(gram).max(), 1e-3)
    target = Formula(found.values["target"]).at(points) if found.values["target"] else witness["target"]
    assert abs(weights @ target) == pytest.approx(found.values["error_floor"])
    assert found.values["error_floor"] > 0


@pytest.mark.parametrize(("kernel", "domain"), UNIVERSAL)
def test_universal_kernels_are_proved_so(kernel, domain):
    found = checked(kernel, domain)
    assert (found.verdict.code, found.verdict.basis, found.values["dimension"]) == (
        "universal",
        "proof",
        math.inf,
    )


@pytest.mark.parametrize(("kernel", "domain"), INFINITE_BUT_NOT_UNIVERSAL)
def test_dependent_sections_are_found(kernel, domain):
    found = checked(kernel, domain)
    assert (found.verdict.code, found.verdict.basis, found.values["dimension"]) == (
        "not_universal",
        "proof",
        math.inf,
    )
    assert_witness_holds(found, kernel)


@pytest.mark.parametrize(("kernel", "domain", "dimension"), FINITE)
def test_finite_dimensions(kernel, domain, dimension):
    found = checked(kernel, domain)
    assert (found.verdict.code, found.verdict.basis, found.values["dimension"]) == (
        "not_universal",
        "proof",
        int(dimension),
    )
    assert_witness_holds(found, kernel)


@pytest.mark.parametrize(
    ("kernel", "domain"),
    cases("""
sinc(norm(x-y))  on [0,1]^3
exp(-(x1+sqrt(2)*x2-y1-sqrt(2)*y2)^2)  on [0,1]^2
periodic(period=1)  on [0,1.0000000000000000001]
exp(-(x^2-y^2)^2)  on [-1e-30,1]
exp(-(x^3-1e-12*x-y^3+1e-12*y)^2)  on [-1,1]
exp(-(max(x,0.001)-max(y,0.001))^2)  on [0,1]
exp(-(tan(x)-tan(y))^2)  on [0,4]
cosh(x*y)+x*y+(x*y)^3  on [-1,1]
sum((x*y)^(m^2)/2^m,m,0,inf)  on [0,1]
exp(x1*y1)+exp(x2*y2)+x1*x2*y1*y2  on [0,1]^2
exp(-abs(x-y)^2.0001)  on [0,1]
gaussian()+1e-20*(x==y)  on [0,1]
"""),
)
def test_near_misses_are_never_called_universal(kernel, domain):
    assert checked(kernel, domain).verdict.code != "universal"


@pytest.mark.parametrize(
    ("kernel", "domain"),
    cases("""
periodic(period=1)  on [0,0.99999999999999999]
min(x,y)  on [1e-30,1]
cosh(x*y)+1e-30*sinh(x*y)  on [-1,1]
1+x*y+1e-40*gaussian()  on [-1,1]
"""),
)
def test_what_floats_cannot_see_still_counts(kernel, domain):
    assert checked(kernel, domain).verdict.code == "universal"


def test_a_parabola_is_half_a_unit_from_every_line():
    found = checked("1+x*y", "[-1,1]")
    assert (found.values["target"], found.values["error_floor"]) == ("x^2", pytest.approx(0.5))


def test_three_points_show_their_features_and_determinant():
    found = checked("(1+x*y)^2", "{-1,0,1}")
    assert (found.verdict.code, found.values["rank"]) == ("universal", 3)
    assert found.values["determinant"] == pytest.approx(2 * math.sqrt(2))
    columns = list(found.tables["features"].values())[1:]
    assert_allclose(columns, [[1, 1, 1], [-math.sqrt(2), 0, math.sqrt(2)], [1, 0, 1]])


@pytest.mark.parametrize(
    ("kernel", "domain", "size", "rank"),
    [
        ("(1+x*y)^2", "{-1,0,1,2}", 4, 3),
        ("gaussian(sigma=100)", "{1..30}", 30, 30),
        ("gaussian(sigma=100)", "{1..2000}", 2000, 2000),
        ("(1+x*y)^3", "{1..1000}", 1000, 4),
        ("gaussian()", "{0,1e-40}", 2, 2),
        ("min(x,y)", "{0,1,2}", 3, 2),
        ("x==y", "{1,2,3}", 3, 3),
        ("cos(x-y)", "{0,pi}", 2, 1),
        ("cosh(x*y)", "{-2,-1,0,1,2}", 5, 3),
        ("periodic(period=3)", "{0..7}", 8, 3),
        ("1+dot(x,y)", "{(0,0),(1,1),(2,2)}", 3, 2),
        ("1+dot(x,y)", "{(0,0),(1,sqrt(2)),(sqrt(2),2)}", 3, 2),
        ("exp(x1*y1)+exp(x2*y2)", "{(0,0),(0,1),(1,0),(1,1)}", 4, 3),
        ("x*y", "{0}", 1, 0),
        ("min(x,y)", "{0..205}", 206, 205),
    ],
)
def test_the_rank_on_a_finite_set_is_exact(kernel, domain, size, rank):
    found = checked(kernel, domain)
    assert (found.verdict.code, found.verdict.basis) == (
        "universal" if rank == size else "not_universal",
        "proof",
    )
    assert found.values["dimension"] == rank


@settings(max_examples=15)
@given(st.sets(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=1, max_size=7))
def test_the_rank_of_a_quadratic_kernel_is_that_of_its_monomials(points):
    found = checked("(1+dot(x,y))^2", "{" + ",".join(map(str, sorted(points))) + "}")
    monomials = [[1, a, b, a * a, a * b, b * b] for a, b in points]
    assert found.values["dimension"] == np.linalg.matrix_rank(monomials)


@settings(max_examples=12)
@given(st.integers(1, 30), st.integers(-20, 20), st.integers(1, 30))
def test_a_periodic_kernel_is_universal_exactly_on_less_than_a_period(period, start, length):
    found = checked(f"periodic(period={period}/10)", f"[{start}/10,{start + length}/10]")
    assert found.verdict.code == ("universal" if length < period else "not_universal")


@pytest.mark.parametrize(
    ("kernel", "domain", "words"),
    [
        ("gaussian()", "R", "not compact"),
        ("gaussian()", "(0,1]", "not compact"),
        ("gaussian()", "ball(2)", "not compact"),
        ("gaussian()", "Z", "not compact"),
        ("x==y", "[0,1]", "not continuous"),
        ("sign(x)*sign(y)+gaussian()", "[-1,1]", "not continuous"),
        ("1/(x+y)", "[0,1]", "not continuous"),
        ("abs(x-y)", "[0,1]", "not positive semidefinite"),
        ("sigmoid()", "{-3,0,3}", "not positive semidefinite"),
        ("exp(x-y)", "[0,1]", "not symmetric"),
    ],
)
def test_a_question_without_meaning_is_explained(kernel, domain, words):
    found = checked(kernel, domain)
    assert found.verdict.code == "undecided"
    assert words in found.verdict.text
    assert list(found.plots) == ["kernel"]


@pytest.mark.parametrize(
    ("kernel", "domain", "code", "dimension"),
    [
        ("exp(max(x*y,-0.9))", "[-1,1]", "undecided", None),
        ("exp(abs(1+dot(x,y)))", "[-1,1]^2", "undecided", None),
        ("exp(x2*y2+x1*x2^2*y1*y2^2)", "sphere(2)", "not_universal", math.inf),
        ("exp(atanh(dot(x,y)/2)^2)", "sphere(2)", "not_universal", math.inf),
        ("exp(cos(x-y))", "[0,2*pi-1e-30]", "universal", math.inf),
        ("exp(cos(x-y))", "[0,2*pi+1e-30]", "not_universal", math.inf),
        ("x*y", "{1,1+1e-30}", "not_universal", 1),
        ("exp(x*y)", "{0,1e-30+(atan(1/2)+atan(1/3)-pi/4)}", "universal", 2),
        ("(1+dot(x,y))^20", "{0..1}x[0,1]", "not_universal", None),
        ("exp(x1*y1)", "{0..1}x[0,1]", "not_universal", None),
        ("1+dot(x,y)", "{(0,0),(1,2),(pi,8*atan(1/2)+8*atan(1/3))}", "undecided", None),
        ("cosh(x*y)", "{1e-10,2e-10,-1,1}", "not_universal", 3),
        ("cosh(x*y)-1", "{1e-10,-1,1}", "not_universal", 2),
        (
            "exp(-(sin(Z*x)-sin(Z*y))^2)".replace("Z", "(atan(1/2)+atan(1/3)-pi/4)"),
            "[0,1]",
            "undecided",
            None,
        ),
        ("exp(-(x^2-y^2)^2)*(1+min(x,y)+1)", "[-1,1]", "universal", math.inf),
        ("(1+dot(x,y))^2", "{0..1}x{0..100}", "not_universal", 5),
    ],
)
def test_conditions_hold_on_the_whole_domain_and_beyond_floats(kernel, domain, code, dimension):
    found = checked(kernel, domain)
    assert (found.verdict.code, found.values["dimension"]) == (code, dimension)


@pytest.mark.parametrize(
    ("kernel", "domain", "false_code"),
    [
        ("sinh(x)/x*sinh(y)/y*gaussian(sigma=1)", "[-1,1]", "not_universal"),
        ("1+x*y", "{0.5,sin(pi/6),3}", "not_universal"),
        ("1+x*y", "{0,atan(1/2)+atan(1/3)-pi/4,3}", "not_universal"),
    ],
)
def test_what_is_not_shown_is_not_taken_for_shown(kernel, domain, false_code):
    with contextlib.suppress(rk.InputError):
        assert checked(kernel, domain).verdict.code != false_code


def test_ends_that_only_floats_tell_apart_make_no_interval():
    start, stop = (Formula(text).scalar(1) for text in ("pi/4", "atan(1/2)+atan(1/3)"))
    assert decided(rk.Kernel("1+x*y"), Box((Axis(start, stop),)), SILENT).code == "undecided"


def test_without_a_proof_of_psd_nothing_is_claimed():
    found = checked("1+(atan(1/2)+atan(1/3)-pi/4)*x*y", "[0,1]")
    assert (found.verdict.code, found.verdict.basis) == ("undecided", "none")
    assert "If it is PSD" in found.verdict.text
    assert set(found.values.values()) == {None}


@pytest.mark.parametrize(("kernel", "domain"), UNIVERSAL[::8])
def test_the_psd_check_never_contradicts_a_universal_kernel(kernel, domain):
    found = rk.run("psd.kernel", kernel=kernel, domain=domain)
    assert found.verdict.code in ("psd", "undecided")
    assert found.values["strict"] is not False


def test_the_gaussians_proof_names_its_exponent_and_its_conditions():
    steps = {step.rule: step for step in checked("gaussian(sigma=1)", "[0,1]").derivation}
    assert steps["Conditionally negative"].formula == r"\psi(x,y) = \frac{{\left( x - y \right)}^{2}}{2}"
    assert list(steps["Exponential"].premises) == [steps["Conditionally negative"]]
    assert "no two points of the domain agree in $x$" in steps["Stone–Weierstrass"].sentence


def test_a_place_that_is_found_in_floats_is_an_estimate():
    found = checked("(x^2-2)*(y^2-2)*gaussian()", "[0,3]")
    assert "1.4142" in found.verdict.estimate
    assert "1.41" not in found.verdict.text + "".join(step.sentence for step in found.derivation)
    assert not checked("1+x*y", "[-1,1]").verdict.estimate


def test_points_that_may_be_one_are_not_counted_as_two():
    points = FiniteSet(tuple((Formula(text).scalar(1),) for text in ("0", "pi/4", "atan(1/2)+atan(1/3)")))
    assert decided(rk.Kernel("1+x*y"), points, SILENT).code == "undecided"


@pytest.mark.parametrize("domain", ["[0,1]", "{0,1,2,4}"])
def test_balls_that_are_too_wide_give_no_witness(domain):
    found = checked("1+x*y*sum(1/m^2.5,m,1,inf)", domain)
    assert (found.verdict.code, found.values["error_floor"]) == ("not_universal", None)


def test_points_that_floats_confuse_have_a_floor_but_no_target_to_type():
    found = checked("cosh((x-1)*(y-1))", "{1-1e-30,1+1e-30}")
    assert (found.values["error_floor"], found.values["target"]) == (1, None)
    assert not found.offers
    witness = found.tables["witness"]
    assert abs(np.dot(witness["weight"], witness["target"])) == abs(np.asarray(witness["weight"])).sum() > 0
    drawn = next(plot for plot in found.plots.values() if plot.name == "target").marks[0]
    assert sorted(drawn.y) == [-1, 1]


def test_the_witness_table_gives_the_floor_where_floats_round_its_points():
    found = checked("1+x*y", "{1e17,1e17+1,1e17+16}")
    witness = found.tables["witness"]
    assert abs(np.dot(witness["weight"], witness["target"])) == pytest.approx(found.values["error_floor"])


@pytest.mark.parametrize("domain", ["[0,1.0001^1000]", "[0,1+1/3^10000]", "[0,1.0001^1000]^2"])
def test_an_end_with_thousands_of_digits_gets_an_answer(domain):
    assert checked("1+dot(x,y)", domain).verdict.code in ("not_universal", "undecided")


def test_a_range_with_thousands_of_digits_can_stand_in_a_step():
    notch = "(1-exp(-100*(x-0.575)^2))*(1-exp(-100*(y-0.575)^2))"
    for kernel in (notch, notch.replace("-exp", "-(1+(0))*exp")):
        verdict = checked(f"{kernel}*1/(2.6+(x-y)^2)", "[-1.1,2.6]").verdict
        assert verdict.basis == "proof" and "is 0 at x = 23/40" in verdict.text


@pytest.mark.parametrize(
    ("kernel", "axis"),
    [("1+dot(x,y)", "share of the diagonal"), ("cosh(dot(x,y))", "row of the witness table")],
)
def test_a_witness_in_space_is_drawn_along_its_path_if_it_has_one(kernel, axis):
    assert checked(kernel, "[-1,1]^3").plots["target"].x == axis


@pytest.mark.parametrize("domain", ["{0,1,2}", "{1,0,2}"])
def test_a_point_with_only_a_limit_hides_no_features(domain):
    found = checked("2*x*y/(x+y)", domain)
    assert (found.verdict.code, found.values["rank"]) == ("not_universal", 2)
    x, *features = (np.array(column) for column in dict(found.tables["features"]).values())
    harmonic_means = 2 * np.outer(x, x) / np.maximum(x[:, None] + x, 1)
    assert_allclose(np.transpose(features) @ features, harmonic_means, atol=1e-14)


def test_a_limit_on_the_diagonal_counts_toward_the_rank():
    found = checked("1+2*x*y/(x+y)", "{0,1,2}")
    assert (found.verdict.code, found.values["rank"]) == ("universal", 3)
    assert found.values["determinant"] ** 2 == pytest.approx(2 / 9)


def test_features_that_fall_short_of_the_gram_matrix_are_withheld():
    points = FiniteSet(tuple((Formula(text).scalar(1),) for text in ("0", "1")))
    no_value_at_0 = rk.Kernel("1+exp(x*y)*sign(x)*sign(y)/(x+y)").scalar(1)
    finding = on_finite_set(no_value_at_0, points, None, SILENT)
    assert (finding.code, finding.features) == ("undecided", None)
    assert "rank" not in finding.text


def test_steps_on_a_part_of_the_domain_come_after_the_step_that_names_it():
    rules = [step.rule for step in checked("1+sinh(x*y)+(x*y)^2", "[-1,1]").derivation]
    assert rules.index("Error floor") < rules.index("Restriction") < rules.index("Power series")


def test_a_mixture_without_a_mixed_part_says_what_separates_the_points():
    text = " ".join(step.sentence for step in checked("1/(x+y)", "[1,2]").derivation)
    assert "it has the form $f(x) + f(y)$." in text
    assert r"tell the values of $\psi(x,x)$ apart" in text


def test_a_bounded_oscillation_is_not_called_unbounded():
    assert "no finite limit at x = 0" in checked("gaussian()+sin(1/x)*sin(1/y)", "[0,1]").verdict.text


def test_a_brownian_bridge_in_three_dimensions_is_recognized_when_multiplied_out():
    bridges = [(f"min(x{i},y{i})", f"(-x{i}*y{i})") for i in (1, 2, 3)]
    result = checked("+".join(map("*".join, product(*bridges))), "[0.1,0.9]^3")
    assert (result.verdict.code, result.verdict.basis) == ("universal", "proof")


def test_levys_brownian_motion_has_an_infinite_dimension_in_five_coordinates():
    result = checked("norm(x)+norm(y)-norm(x-y)", "[0,1]^5")
    assert (result.verdict.code, result.values["dimension"]) == ("not_universal", math.inf)
