import re
from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
from flint import arb
from hypothesis import given, strategies as st

import rkhs_studio as rk
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.calculus.steps import Step
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.referee.definiteness import Semidefinite
from rkhs_studio.kernels.referee.evaluation import misplaced, probes
from rkhs_studio.kernels.referee.figures import figure, lower_figure, upper_figure
from rkhs_studio.kernels.referee.gate import Check, Claim, Objection, judge
from rkhs_studio.plugin.registry import load, registry
from rkhs_studio.plugin.result import Result
from rkhs_studio.verdict import Verdict

STEP = Step("Rule", "Because.", conditions=[Answer("a", True)])
SOUND, UNSOUND = (Semidefinite(Kernel(text).scalar(1), parse_domain("[0,1]")) for text in ("x*y", "-x*y"))


def test_only_the_gate_makes_a_refereed_verdict():
    verdict = judge(Claim("psd", "It is.", [STEP], [SOUND]))
    assert (verdict.basis, verdict.basis_in_words) == ("proof", "Proved")
    for other in (replace(verdict, text="More."), Verdict("psd", "proof", "It is.")):
        assert not other.is_refereed and other.basis_in_words != "Proved"


@pytest.mark.parametrize(
    ("steps", "checks"),
    [
        ([], [SOUND]),
        ([STEP], []),
        ([STEP], [SOUND, UNSOUND]),
        ([Step("Late", "So.", premises=[replace(STEP, conditions=[Answer("b", False)])])], [SOUND]),
    ],
)
def test_a_claim_without_sound_grounds_is_undecided(steps, checks):
    with pytest.warns(Objection):
        verdict = judge(Claim("psd", "It is.", steps, checks))
    assert (verdict.code, verdict.basis) == ("undecided", "none")


def test_a_rule_cannot_bring_its_own_check():
    with pytest.raises(TypeError):
        type("Lenient", (Check,), {"objection": lambda _: None, "__module__": "rkhs_psd"})


def test_undecided_wears_no_badge():
    verdict = Verdict("undecided", "numerical", "Undecided.")
    assert (verdict.basis, str(verdict)) == ("none", "Undecided.")


@pytest.mark.parametrize(
    ("points", "domain", "complaint"),
    [
        ("0;pi+pi", "[0,2*pi]", None),
        ("0;pi+pi", "[0,2*pi)", "2*pi|pi + pi"),
        ("2*pi", "[0,2*pi-1e-30]", "domain"),
        ("1/2", "Z", "domain"),
        ("sqrt(-1)", "R", "domain"),
        ("0", "R^2", "domain"),
        ("-1;0-1", "R", "points -1 and"),
        ("1/2;sin(pi/6)", "R", "distinct"),
        ("1;1+1e-300", "R", None),
        ("sin(pi/6)", "{0.5,3}", None),
        ("1", "{0.5,3}", "domain"),
        ("cos(1),sin(1)", "sphere(2)", None),
        ("cos(1),sin(1)", "ball(2)", "domain"),
        ("0.6,0.81", "sphere(2)", r"\(3/5, 81/100\)"),
    ],
)
def test_a_certificate_needs_distinct_points_of_the_domain(points, domain, complaint):
    exact = [tuple(Formula(part).scalar() for part in text.split(",")) for text in points.split(";")]
    objection = misplaced(exact, parse_domain(domain))
    assert objection is None if complaint is None else re.search(complaint, objection)


@pytest.mark.parametrize("domain", ["R", "(0,1)", "Z", "[0,1e-9]^3", "(-inf,-5]", "sphere(3)", "ball(4)"])
def test_probes_are_many_distinct_points_of_the_domain(domain):
    points = probes(parse_domain(domain), 8)
    assert len(points) == 8 and misplaced(points, parse_domain(domain)) is None


def test_a_figure_has_only_the_digits_that_hold():
    assert figure(Fraction(4, 3)) == "4/3"
    assert figure(arb.pi()) == "3.141592654"
    assert figure(arb.pi() * 10**30, 3) == "3.14e+30"
    assert figure(arb("0.74 +/- 0.003")) == "0.74"
    assert figure(arb("1 +/- 2")) is figure(arb.nan()) is None
    with pytest.raises(TypeError):
        figure(0.74)


@given(st.integers(-99, 99), st.integers(1, 12))
def test_bounds_are_rounded_outward(power, digits):
    with working_precision(200), mpmath.workdps(80):
        ball, true = arb(power).exp() * 3, mpmath.exp(power) * 3
        assert mpmath.mpf(lower_figure(ball, digits)) <= true <= mpmath.mpf(upper_figure(ball, digits))
        assert abs(mpmath.mpf(figure(ball, digits)) / true - 1) <= 5 * 10**-digits


def test_a_built_in_topic_cannot_vouch_for_a_proof_itself(monkeypatch):
    experiment = load(registry().entry("psd.kernel").experiment)
    monkeypatch.setattr(experiment, "compute", lambda *_: Result(Verdict("psd", "proof", "It is so.")))
    with pytest.raises(RuntimeError, match="did not pass the referee"):
        rk.run("psd.kernel")


def test_a_bare_comparison_is_shown_in_brackets():
    steps = rk.run("psd.kernel", kernel="x==y", domain="R").derivation
    assert not any("= x - y = 0" in step.formula + step.text for step in steps)
    assert any(r"\left[" in step.formula + step.text for step in steps)
