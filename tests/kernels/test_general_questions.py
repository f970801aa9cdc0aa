from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import rkhs_studio as rk
from rkhs_studio.calculus import parse_domain_or_family
from rkhs_studio.calculus.algebra.unknowns import CONSTANT
from rkhs_studio.formula import Formula, value_of
from rkhs_studio.formula.names import KERNELS, NamedKernel
from rkhs_studio.kernels import Question, WitnessSearch
from rkhs_studio.kernels.psd.general.instances import instances
from rkhs_studio.kernels.psd.general.proof import general_proof
from rkhs_studio.kernels.psd.general.solution import _refutation, _Trial, solve
from rkhs_studio.kernels.referee.gate import Objection

LINES = Path(__file__).with_name("general_questions.txt").read_text("utf-8").splitlines()[1:]
HOLDING, FAILING = ([line[2:].rsplit(" | ", 1) for line in LINES if line[0] == sign] for sign in "+-")


def ask(kernel, domain="R"):
    return rk.run("psd.kernel", kernel=kernel, domain=domain)


def question(kernel, domain="R"):
    return Question(Formula(kernel, ("x", "y"), general=True), parse_domain_or_family(domain))


def proof_of(kernel, domain):
    return general_proof(question(kernel, domain))


@pytest.mark.parametrize(("kernel", "domain"), HOLDING)
def test_what_holds_in_every_instance_is_proved(kernel, domain):
    verdict = ask(kernel, domain).verdict
    assert (verdict.code, verdict.basis) == ("psd", "proof")


@pytest.mark.parametrize(("kernel", "domain"), FAILING)
def test_a_refutation_names_an_instance_that_fails_by_itself(kernel, domain):
    result = ask(kernel, domain)
    assert result.verdict.code in ("not_psd", "not_symmetric") and result.verdict.basis == "proof"
    instance = rk.Kernel(result.values["instance"], width=1)
    witness = result.tables["witness"]
    points = np.array(
        [[float(Fraction(cell)) for cell in witness[name]] for name in witness if name != "c"]
    ).T
    gram = instance(points, points)
    if result.verdict.code == "not_symmetric":
        assert gram[0, 1] != pytest.approx(gram[1, 0])
    else:
        weights = np.array([float(c) for c in witness["c"]])
        assert weights @ gram @ weights < 0


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        ("exp(-r^a); 0<a<=2.000001", "R^d"),
        ("dot(x,y)^2-norm(x)^2*norm(y)^2/50", "R^d"),
        ("k1(x,y)/(f(x)+f(y))", "R"),
        ("k1(x,y)/k1(x,x)", "R"),
        ("k1(x,y)/sqrt(k1(x,x)*k1(y,y))*(k1(x+1,x+1)*k1(y+1,y+1)>0)-k1(x,y)/sqrt(k1(x,x)*k1(y,y))", "R"),
        ("where(k1(x,x)*k1(y,y)>0, 1+0/(k1(x,x)*k1(y,y)), -1)", "R"),
        ("k1(x,y)-k1(x,0)*k1(0,y)", "R"),
        ("k1(x,y)*k1(0,0)-2*k1(x,0)*k1(0,y)", "R"),
        ("k1(x,y)+k1(x,-y)", "R^d"),
        ("k1(x,2y)", "R^d"),
        ("k1(x,y)-k2(x,y)*0.000001", "R"),
        ("sqrt(k1(x,x)+k1(y,y)-2*k1(x,y))", "R"),
        ("exp(-(k1(x,x)+k1(y,y)-2*k1(x,y))^1.01)", "R"),
        ("1/(1+k1(x,x)+k1(y,y)-2.01*k1(x,y))", "R"),
        ("f(x)*f(y)*a; a>-1e-30", "R"),
        ("f(x)*f(-y)", "R^d"),
        (r"\sum_i \min(x_i,y_i)", "[-1e-30,1]^d"),
        (r"\prod_i (x_i-y_i)^2", "R^d"),
        (r"\sum_i (2-i) x_i y_i", "R^d"),
        ("exp(-||x-y||_p^p); 0<p<=2.01", "R^d"),
        ("1000-||x-y||_1", "[0,1]^d"),
        ("1/(1-dot(x,y))", "[0,0.1]^d"),
        ("0.999-r^2/2", "sphere(d)"),
        ("dot(x,y)-x1*y2-x2*y1", "R^d"),
        ("dot(x,y)/(norm(x)*norm(y))", "[0,1]^d"),
        ("wendland()*(1-r/1000)", "R^d"),
        ("x0*y0*x*y; x0 in R; y0 in R", "R"),
        ("gamma*x*y; gamma>-1e-30", "R"),
        (r"\sum_{m=1}^{2} (3-2m) \sum_{j=1}^d \exp(m^2 x_j y_j)", "R^d"),
        (r"\sum_i (k1(x_i,y_i)-k2(x_i,y_i))", "R^d"),
        (r"-norm(x-\sum_{i=1}^{1} x_i)^2", "R^d"),
        ("min(x1,y1)-x1*y1/1e9", "[0,2^d*1]^d"),
        ("min(x1,y1)-x1*y1/1e9", "[0,2^2*1] x [0,2^d*1]"),
        ("min(x1,y1)-5", "[9-2^d*1,2^3-2^d*1+9-2^d*1]^d"),
        (r"\sum_{i=2}^d x_i y_i - dot(x,y)", "R^d"),
        (r"\sum_{i=1}^{dim(1)} x_i y_i - dot(x,y)", "R^d"),
        (r"\prod_i (x_i y_i) - dot(x,y)", "R^d"),
        (r"dot(x,y)*\prod_{i=1}^{dim(x)} (2-i)", "R^d"),
        (r"\sum_i (x_i y_i + 0*log(x_i))", "R^d"),
        (r"(\sum_i \log(x_i))*(\sum_i \log(y_i))", "R^d"),
        ("||x||_p*||y||_p; p>=0", "(0,1]^d"),
        ("||x||_p^p*||y||_p^p; p>=0", "(0,1]^d"),
        ("norm(x,inf)^inf*norm(y,inf)^inf", "(0,1]^d"),
        (r"\max_i (x_i y_i)", "R^d"),
        ("(a+1-cos(x-y))/(x-y)^2; a>=0", "R"),
        ("f(x*x1)*f(y*y1)", "R^d"),
        ("f(x+0*log(2))*f(y+0*log(2))", "R^d"),
        ("wendland(sigma=1)-max(0,1-r)^3*(1+3*r)", "R^d"),
    ],
)
def test_the_rules_alone_stop_just_beyond_their_conditions(kernel, domain):
    assert proof_of(kernel, domain) is None


@pytest.mark.parametrize(
    "kernel",
    [
        r"(\sum_i sin(x_i-y_i)/(x_i-y_i))*g(x1)*g(y1)",
        r"(\sum_i g(x_i)*g(y_i))*sin(x1-y1)/(x1-y1)",
        r"(\sum_i g(x_i)*g(y_i))*(\sum_i sin(x_i-y_i)/(x_i-y_i))",
    ],
)
def test_a_sum_over_the_coordinates_hides_no_jump_beside_a_limit(kernel):
    assert proof_of(kernel.replace("g(", "atan("), "R^d")
    assert proof_of(kernel.replace("g(", "sign("), "R^d") is None


@pytest.mark.parametrize(
    "kernel", ["a*x*y/a", "a*x^2*y^2/(a*x*y)", "sin(3*a*(x-y))/sin(a*(x-y))", "a/a*(x/x)/(1+x^2+y^2+exp(a))"]
)
def test_no_limit_is_taken_in_a_constant(kernel):
    assert proof_of(f"{kernel}; a>0", "R")
    assert proof_of(f"{kernel}; a>=0", "R") is None


@pytest.mark.parametrize(
    ("definition", "is_proved"), [("9*dot(x,y)", True), (lambda d, _: f"{9 - d}*dot(x,y)", False)]
)
def test_a_kernel_that_is_written_anew_for_each_dimension_is_not_proved_for_all(
    definition, is_proved, monkeypatch
):
    name = "steady" if is_proved else "waning"
    monkeypatch.setitem(KERNELS, name, NamedKernel(name, definition))
    assert bool(proof_of(f"{name}()", "R^d")) == is_proved


@pytest.mark.parametrize("name", ["x0", "base", "zero", "sign", "gamma"])
def test_a_constant_may_have_any_name_and_is_shown_by_it(name):
    proof = proof_of(f"{name}*min(x,y)+exp(-(x-{name})^2-(y-{name})^2); {name}>0", "[0,1]")
    assert proof and CONSTANT not in str([(step.text, step.formula) for step in proof.steps])


def test_a_proof_says_when_it_needs_the_formula_to_have_values():
    assert "wherever the formula has a value" in ask("k1(x,y)/sqrt(k1(x,x)*k1(y,y))").verdict.text
    assert "wherever" not in ask("exp(k1(x,y))").verdict.text


@pytest.mark.parametrize(
    ("kernel", "domain", "proviso"),
    [
        ("k1(x,y)*sin(x-y)/(x-y)", "R", ", if k1 is continuous"),
        ("k1(x,y)+f(x)*f(y)*sin(x-y)/(x-y)", "R", " are continuous"),
        (r"k1(x,y)*\sum_i sin(x_i-y_i)/(x_i-y_i)", "R^d", ", if k1 is continuous"),
        ("sin(x-y)/(x-y)/(f(x)*f(y))", "R", ", if f is continuous, wherever the formula has a value"),
        ("k1(x,y)*sinc(x-y)", "R", "for all PSD kernels k1"),
        ("a*sin(x-y)/(x-y); a>0", "R", "for all a in (0, ∞)"),
    ],
)
def test_a_proof_that_takes_a_limit_is_for_continuous_unknowns(kernel, domain, proviso):
    """Take k1 = 1 + h(x)h(y), where h(x) = x but h(0) = 100. With its limits on the diagonal, the first
    kernel has the Gram matrix [[1, 101 sin 1], [101 sin 1, 2]] on 0 and 1."""
    solution = solve(question(kernel, domain))
    assert solution.decision.code == "psd" and solution.scope.endswith(proviso)
    assert ("Continuity" in [step.rule for step in solution.decision.steps]) == ("continuous" in proviso)


def test_a_part_that_may_lack_a_value_hides_no_jump_beside_a_limit():
    kernel = "sin(x-y)/(x-y)*log(f(x)+g(x))*log(f(y)+g(y))"
    assert proof_of(kernel.replace("g(x)", "atan(x)").replace("g(y)", "atan(y)"), "R")
    assert proof_of(kernel.replace("g(x)", "sign(x)").replace("g(y)", "sign(y)"), "R") is None


def test_a_sheet_answers_with_what_its_proof_assumes():
    result = rk.run("psd.sheet", data='kernel,domain\n"k1(x,y)*sin(x-y)/(x-y)",R\n')
    assert "<b>PSD, if k1 is continuous.</b>" in result.documents["solutions.html"]


def test_strictness_is_claimed_only_if_every_value_has_it():
    assert ask("exp(-abs(x-y)/s); s>0").values["strict"] is True
    assert ask("exp(-a*abs(x-y)); a>=0").values["strict"] is None


@pytest.mark.parametrize(
    ("kernel", "domain", "message"),
    [
        ("exp(-r/s); s>=0", "R", "For s = 0"),
        ("exp(-(x-y)^2)", "R^d", "x is a point"),
        ("exp(-norm(x*x-y*y)^2)", "R^d", "x is a point"),
        ("k1(x,y)*dot(x*x,y*y)", "R^d", "x is a point"),
        ("gaussian(sigma=[2,20])", "R^d", "2 widths"),
        ("k1(x,y)+k1(x1,y1)", "R^2", "both points and numbers"),
        ("k1([x,x,y],[y])", "R", "equally many entries"),
        ("(e-1)*x*y; e>0", "R", "has a meaning already"),
        ("exp(dot(x,y)/d); d=3", "R^d", "both a constant and the dimension"),
    ],
)
def test_a_question_without_a_meaning_is_refused(kernel, domain, message):
    with pytest.raises(rk.InputError, match=message):
        ask(kernel, domain)


def test_a_sheet_states_each_general_problem_and_its_instance():
    data = 'kernel,domain\n"exp(k1(x,y))",R\n"a*x*y; a>-1",R\n'
    result = rk.run("psd.sheet", data=data)
    assert list(result.tables["answers"]["verdict"]) == ["psd", "not_psd"]
    assert result.tables["answers"]["instance"][1].startswith("for a = -")
    assert "for all PSD kernels" in result.documents["problems.tex"]


def test_the_values_that_are_tried_lie_in_their_range():
    values = [value_of(one.choices[0].node) for one in instances(question("a*x*y+7; a in {1..3}"))]
    assert sorted(values) == [1, 2, 3]


def test_an_instance_that_the_question_does_not_allow_refutes_nothing():
    failing = next(instances(question("a*x*y; a<0")))
    search = WitnessSearch(failing.tree, failing.domain)
    assert _refutation(failing, search, 0.1) is not None
    assert _refutation(replace(failing, question=question("a*x*y; a>0")), search, 0.1) is None


def test_a_search_that_finds_no_witness_refutes_nothing():
    holding = next(instances(question("a*x*y; a>0")))
    assert _refutation(holding, WitnessSearch(holding.tree, holding.domain), 0.001) is None


def test_a_proof_stands_only_if_instances_bear_it_out():
    asked = question("a*x*y; a>0")
    assert _Trial(asked, []).proved() is None
    with pytest.warns(Objection):
        assert _Trial(asked, list(instances(question("a*x*y; a<0")))).proved() is None


def test_an_instance_gets_one_glance(monkeypatch):
    glanced, glance = [], WitnessSearch.at_a_glance
    monkeypatch.setattr(WitnessSearch, "at_a_glance", lambda one: glanced.append(one.tree) or glance(one))
    assert solve(question("a*x*y; a>-1")).decision.code == "not_psd"
    assert len(glanced) == len(set(glanced)) > 1
