"""Formulas as books, papers and programs write them: each has its meaning, or is refused."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import special

import rkhs_studio as rk
from rkhs_studio import InputError, Kernel
from rkhs_studio.calculus import parse_domain, parse_domain_or_family
from rkhs_studio.formula import Formula, Number, ball, latex, plain_text, slider_settings, substitute
from rkhs_studio.formula.core import completed
from rkhs_studio.formula.explanation import explanation
from rkhs_studio.kernels.named import BUILT_IN
from rkhs_studio.typesetting.formulas import typeset

from . import damage


def rows(name):
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return [line.split(" ## ") for line in lines if not line.startswith("#")]


NAMES = {name: getattr(special, name) for name in ("gamma", "erfc", "iv", "jv", "kv")}
NAMES |= {name: getattr(np, name) for name in np.__all__ if name not in ("min", "max", "abs")}


@pytest.mark.parametrize(("dimension", "text", "meaning"), rows("as_written.txt"))
def test_a_kernel_as_it_is_written_has_its_meaning_and_reads_back(dimension, text, meaning):
    kernel = Kernel(text)
    tree = kernel.formula.tree
    for name, value in reversed(kernel.formula.constants.items()):
        tree = substitute(tree, {name: value})
    again = Kernel(plain_text(tree))
    for x, y in np.random.default_rng(1).uniform(0.1, 0.9, (4, 2, int(dimension))):
        point = {"x": x, "y": y} if len(x) > 1 else {"x": x[0], "y": y[0]}
        expected = eval(meaning, NAMES | point | {"r": np.linalg.norm(x - y), "s": x @ y})  # noqa: S307
        assert kernel.pairs(x, y) == pytest.approx(expected, rel=1e-8)
        assert again.pairs(x, y) == pytest.approx(expected, rel=1e-8)
    assert typeset(kernel.latex).width > 0


@pytest.mark.parametrize(("text", "words"), rows("refused.txt"))
def test_what_has_no_sure_reading_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        Kernel(text).pairs([0.3], [0.6])


@pytest.mark.parametrize(
    ("text", "names", "point", "value"),
    [
        ("f(t) = t^2", ("x",), [3], 9),
        ("y = x·(1-x)", ("x",), [3], -6),
        ("f(x,y) = x/y", ("x",), [3, 2], 1.5),
        ("f(x,a) = ax; a=2", ("x",), [3], 6),
        (r"\lambda_n = \frac{1}{m^2}", ("m",), [2], 0.25),
        (r"\lambda(n) = n^{-2}", ("m",), [2], 0.25),
        (r"L(z) = (1-z)_+", ("u",), [-2], 3),
        (r"g(t) = \tfrac12 t^2", ("r",), [4], 8),
    ],
)
def test_a_head_names_the_argument_in_every_field(text, names, point, value):
    formula = Formula(text, names)
    assert (formula.at(point) if len(point) > 1 else formula(*point)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(xy+r)^2", "r was read as the distance"),
        ("k(t) = cos(t)", "t was read as the distance"),
        ("exp(-d(x,y))", "Euclidean"),
        ("J_1(angle(x,y))", "Bessel"),
        ("max(s,t); s=1; t=1", "does not depend on x or y"),
        ("exp(-r^2)", None),
        ("(xy+r)^2; r=1", None),
        ("c*gaussian(); c=2", None),
    ],
)
def test_a_reading_that_may_not_be_meant_gets_a_warning(text, words):
    warnings = Kernel(text).formula.warnings
    assert words in warnings[0] if words else not warnings


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("0<a<=2", r"\left( 0, 2 \right]"),
        ("a in (0,2]", r"\left( 0, 2 \right]"),
        (r"a \in [0, \pi)", r"\left[ 0, \pi \right)"),
        ("2>=a; a>-1; a>=0", r"\left[ 0, 2 \right]"),
        ("a>c; c=3", r"\left( 3, \infty \right)"),
        ("a in R", r"\mathbb{R}"),
        ("a in R+", r"\left[ 0, \infty \right)"),
        ("b, a > 0", r"\left( 0, \infty \right)"),
        ("a in N", r"\{0, 1, 2, \dots\}"),
        (r"a \in \mathbb{N}, a > 1.5", r"\{2, 3, 4, \dots\}"),
        ("a in Z; -3<a<=2.5", r"\{-2, -1, 0, \dots, 2\}"),
        ("a in {1..5}", r"\{1, 2, 3, \dots, 5\}"),
        (r"a \in \{1,2,\dots\}", r"\{1, 2, 3, \dots\}"),
    ],
)
def test_a_general_question_gives_a_constant_its_range(clauses, expected):
    assert Formula(f"exp(-r^a); {clauses}", ("x", "y"), general=True).ranges["a"].latex == expected


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        ("2<a<1", "no values"),
        ("a in N; 0<a<1", "no values"),
        ("0<a<b; b>0", "between numbers"),
        ("a != 0", "between numbers"),
        ("0<a, b<1", "ambiguous"),
    ],
)
def test_a_range_that_is_no_interval_is_refused(clauses, words):
    with pytest.raises(InputError, match=words):
        Formula(f"exp(-r^a); {clauses}", ("x", "y"), general=True)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("f(x)k1(x,y)f(y)", "f(x)*k1(x,y)*f(y)"),
        (r"k(x,x') = k_1(x,x') + K_2(g(x),g(x'))", "k1(x,y) + k2(g(x),g(y))"),
        ("k1*k3", "k1(x,y)*k3(x,y)"),
        ("K(s,t) = exp(k(s,t))", "exp(k1(x,y))"),
    ],
)
def test_a_general_question_may_call_any_kernels_and_functions(text, plain):
    formula = Formula(text, ("x", "y"), general=True)
    assert plain_text(formula.tree) == plain
    assert all(name in plain for name in formula.unknowns) and formula.unknowns
    assert typeset(latex(formula.tree))


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("R+", "[0,inf)"),
        ("R+^2", "[0,inf)^2"),
        (r"\mathbb{R}_{+}^{2}", "[0,inf)^2"),
        ("ℝ₊ × R_{>0}", "[0,inf)x(0,inf)"),
        ("N", "{0..inf}"),
        ("N^*", "{1..inf}"),
        ("N*N", "{0..inf}^2"),
        (r"$\{1, 2, \dots, 20\}$", "{1..20}"),
        ("{0,1,2,...}", "{0..inf}"),
        (r"\left[0, \frac{\pi}{2}\right] \times (0,\infty)", "[0,pi/2]x(0,inf)"),
        ("S^2", "sphere(3)"),
    ],
)
def test_a_domain_as_it_is_written(text, plain):
    assert parse_domain(text) == parse_domain(plain)


@pytest.mark.parametrize("text", ["{1,3,...,9}", "Z+", "R^*"])
def test_a_domain_without_a_sure_reading_is_refused(text):
    with pytest.raises(InputError):
        parse_domain(text)


@pytest.mark.parametrize(
    ("text", "third"),
    [
        ("R^d", "R^3"),
        (r"\mathbb{R}^{n}", "R^3"),
        ("[0,1]^d", "[0,1]^3"),
        ("{0,1}^d", "{0,1}^3"),
        ("R^d x [0,1]", "R^3x[0,1]"),
        ("sphere(d)", "sphere(3)"),
        ("S^{d-1}", "sphere(3)"),
    ],
)
def test_a_letter_stands_for_every_dimension_where_that_is_asked_for(text, third):
    family = parse_domain_or_family(text)
    assert family.at(3) == parse_domain(third)
    assert family.letter in family.latex and typeset(family.latex)
    with pytest.raises(InputError, match=r"psd\.kernel"):
        parse_domain(text)


def test_sliders_find_their_numbers_in_latex():
    text = r"\sum_{i=1}^3 I(i=2) gaussian(\sigma=[2, 20]), where \sigma_{f} = −1.5, \quad ℓ=2"
    settings = slider_settings(text, with_lists=True)
    expected = [("sigma[1]", 2), ("sigma[2]", 20), ("sigma_f", -1.5), ("ℓ", 2)]
    assert [(setting.name, setting.value) for setting in settings] == expected
    assert r"\sigma_{f} = 3, \quad" in settings[2].changed(text, 3)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2*besselj(1,r)/r", 1),
        ("(1-besselj(0,r))/r^2", 1 / 4),
        ("J_{2.5}(3r)/r^2.5", 1.5**2.5 / special.gamma(3.5)),
        ("J_{20}(r)/r^20", 2.0**-20 / special.gamma(21)),
        (r"\sqrt{r} J_{-1/2}(r)", np.sqrt(2 / np.pi)),
        ("r*besselk(1,r)", 1),
        ("(I_0(r)-1)/r^2", 0.25),
        ("I_1(r)/r", 0.5),
        ("1 + r*K_0(r)", 1),
        (r"\frac{2^{1-\nu}}{\Gamma(\nu)} (\sqrt{2\nu} r/2)^\nu K_\nu(\sqrt{2\nu} r/2); \nu=1.3", 1),
        ("1 + acos(dot(x,y)/(norm(x)*norm(y)))", 1),
    ],
)
def test_a_books_kernel_has_its_limit_on_the_diagonal(text, value):
    for point in ([0.25], [0.25, 1]):
        assert Kernel(text)([point])[0, 0] == pytest.approx(value, rel=1e-7, abs=0)
        coordinates = {f"{name}{i + 1}": part for name in "xy" for i, part in enumerate(point)}
        assert float(ball(Kernel(text).scalar(len(point)), coordinates)) == pytest.approx(
            value, abs=0, rel=1e-12
        )


@pytest.mark.parametrize("text", ["besselj(1,r)/r^1.1", "r^0.9*besselk(1,r)", "besselk(0,r)", "J_1(x-y)/r"])
def test_a_bessel_function_without_a_limit_gets_none(text):
    assert not ball(Kernel(text).scalar(1), {"x1": 1, "y1": 1}).is_finite()


def test_beta_and_binomial_hold_where_gamma_overflows_or_has_a_pole():
    assert Formula("beta(1,x)")([171, 500]) == pytest.approx([1 / 171, 1 / 500])
    assert Formula("binomial(x,3)")([-1, 2, 5, 200, 0.5]) == pytest.approx([-1, 0, 10, 1313400, 1 / 16])
    assert Formula("binomial(200,x)")([-1, 0, 3, 201]) == pytest.approx([0, 1, 1313400, 0])


@pytest.mark.parametrize(
    ("text", "added"),
    [
        (r"\sigma_f^2 \exp(-r^2/(2\ell^2))", "; σ_f=1; ℓ=1"),
        ("(axy+c)^d", "; a=1; c=1; d=2"),
        ("amp*exp(-gamma*r)", "; amp=1; gamma=1"),
        (r"\sum_{i=1}^d w_i x_i y_i", "; w=1"),
        ("b*exp(-z); z=r/l", "; l=1; b=1"),
        ("f(x)*k1(x,y)*f(y)^a; a>0", ""),
        ("exp(-r/s), s>0", "; s=1"),
    ],
)
def test_a_name_that_can_only_be_a_constant_gets_a_value(text, added):
    assert completed(text, ("x", "y"), general="k1" in text).text == text + added


def test_no_value_is_added_that_would_change_the_meaning():
    for text, words in rows("refused.txt"):
        if words != "psd.kernel":
            with pytest.raises(InputError):
                Kernel(completed(text, ("x", "y")).text)


def test_every_named_kernel_is_shown_with_its_definition():
    for kernel in BUILT_IN:
        first, *definition = explanation(Formula(kernel.name, ("x", "y")))
        assert definition[0].startswith(first.partition(r"\left")[0]) and all(map(typeset, definition))
    lines = explanation(Formula("J_0(r) + K_1(r) + laplace(2)", ("x", "y")), "k = ")
    assert lines[0].startswith(r"k = J_{0}\left( r \right) + K_{1}")
    assert r"\exp" in lines[1] and lines[2].startswith("r = ")


def test_damaged_formulas_are_read_or_refused():
    accepted, _ = damage.run(300, seed=1)
    assert 15 < accepted < 285


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (r"k(x,x'; r) = \exp(-|x-x'|/r)", "; r=1"),
        (r"P_r(x,y) = 1/(1-2r\cos(x-y)+r^2)", "; r=1"),
        (r"\exp(-\sum_i (x_i-y_i)^2/r_i)", "; r=1"),
        ("cos(r/period)", "; period=1"),
        (r"r^\nu K_\nu(r)", "; ν=1.5"),
    ],
)
def test_what_can_only_be_a_constant_gets_a_value(text, values):
    assert completed(text, ("x", "y")).text == text + values


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        (r"min(x,y), \quad x,y \in [0,1].", "[0,1]"),
        (r"K(s,t) = min(s,t), s,t \ge 0", "R+"),
        ("K(s,t) = min(s,t) for 0 < s,t ≤ 2", "(0,2]"),
        ("xy, 1 > x, 1 > y", "(-inf,1)"),
        (r"\forall x,y \in \mathbb{R}^3, K(x,y) = x·y", "R^3"),
        (r"\mathcal{X} = \mathbb{N}, K(x,x') = 2^{x+x'}", "N"),
    ],
)
def test_a_formula_states_the_set_of_its_points(text, domain):
    assert parse_domain(Formula(text, ("x", "y")).stated_domain) == parse_domain(domain)


def test_a_stated_set_is_the_domain_and_no_other_is_taken():
    kernel = "min(x,y), x,y ∈ [0,1]"
    result = rk.run("psd.kernel", kernel=kernel)
    assert (result.verdict.code, result.parameters["domain"]) == ("psd", "[0,1]")
    with pytest.raises(InputError, match=r"in \[0,1\], but the domain is R"):
        rk.run("psd.kernel", kernel=kernel, domain="R")
    assert not rk.run("psd.kernel", kernel="x·y, x,y ∈ R^d", domain="R^2").warnings
    assert "passed over" in rk.run("psd.kernel", kernel=r"xy, x,y \in \mathcal X", domain="R").warnings[0]


def test_a_fraction_of_any_length_is_written_out():
    number, zeros = Number(Fraction(10**5000 + 1, 3)), "0" * 4999
    assert plain_text(number) == f"1{zeros}1/3"
    assert latex(number) == rf"\frac{{1{zeros}1}}{{3}}"
