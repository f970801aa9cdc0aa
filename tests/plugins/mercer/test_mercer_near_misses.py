"""Each rule on its own, without the referee: inputs just within its conditions, and just beyond.

An outcome is a code, with "?" if a condition is unproved, or None if the rule says nothing.
"""

import math

import numpy as np
import pytest
from flint import acb, arb
from pytest import approx

from rkhs_mercer.norm.rules import decide, derivatives, entire, frequency_integral, power_series
from rkhs_mercer.norm.rules.derivatives import by_derivatives
from rkhs_mercer.norm.rules.direct_sum import by_direct_sum
from rkhs_mercer.norm.rules.entire import by_entire_kernel
from rkhs_mercer.norm.rules.exact import Question, complex_figure, is_nonzero_at, special_points
from rkhs_mercer.norm.rules.finite_set import on_finite_set
from rkhs_mercer.norm.rules.gaussian import by_fock_space, by_gaussian_features, is_decided_modulo_polynomials
from rkhs_mercer.norm.rules.integrals import exact_integral
from rkhs_mercer.norm.rules.obstacles import by_dependent_sections, by_smoothness
from rkhs_mercer.norm.rules.parity import by_parity
from rkhs_mercer.norm.rules.power_series import by_power_series
from rkhs_mercer.norm.rules.regularity import infinite_energy
from rkhs_mercer.norm.rules.sobolev import sobolev_space
from rkhs_mercer.norm.rules.spans import by_finite_rank, by_sections
from rkhs_mercer.norm.rules.splines import Datum
from rkhs_mercer.norm.rules.stationary import by_fourier_transform, by_sobolev_order
from rkhs_mercer.norm.rules.translates import by_translates
from rkhs_mercer.series import convergence, sequences, totals
from rkhs_mercer.series.study import study_of
from rkhs_studio.calculus import ANYWHERE, Approach, interval, normal, random_points
from rkhs_studio.calculus.algebra.region import interior
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.calculus.asymptotics.scales import ball_of
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.formula import Symbol, call
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.tree import ZERO, number
from rkhs_studio.kernels.kernel import Kernel

GAUSS, BROWN, SHEET = "exp(-(x-y)^2/2)", "min(x,y)", "min(x1,y1)*min(x2,y2)"
ROUGH, HARDY = "matern(nu=0.7,sigma=1)", "1/(1-x*y)"
PLANE = "exp(-norm(x-y)^2/2)"
STEP = "(x>0.5)*(y>0.5)"
#: 0, though no algebra here sees it.
NOUGHT = "(cos(pi/5)-(1+sqrt(5))/4)"
#: 0 wherever it has a value, which is not on a tiny interval.
GAP = "0*sqrt(abs(x-0.31)-1e-9)"
#: 0, which algebra sees, though the normal form is another.
HIDDEN_ZERO = "(1/(1+pi)+pi/(1+pi)-1)"
UNIT, SQUARE = "[0,1]", "[0,1]^2"


def question(kernel, domain, function):
    """A kernel that starts with "?" is not proved PSD."""
    domain = parse_domain(domain)
    trees = (one.scalar(domain.dimension) for one in (Kernel(kernel.lstrip("?")), Formula(function)))
    return Question(*trees, domain, Answer("$k$ is PSD", not kernel.startswith("?")))


def on_points(asked):
    return on_finite_set(asked.kernel, asked.domain, asked.function, asked.is_psd)


def on_ball(asked):
    return decide._on_ball(asked.kernel, asked.domain.size, asked.function, asked.is_psd)


def outcome(membership):
    return membership and membership.code + "?" * bool(membership.unproved)


TABLE = {
    decide._by_being_zero: [
        (BROWN, UNIT, "x-x", "member"),
        (BROWN, UNIT, "1e-200*x", None),
        (BROWN, UNIT, f"{NOUGHT}*x", "member?"),
        (BROWN, UNIT, GAP, "member?"),
        (f"?{BROWN}+{GAP}", UNIT, "0", "member?"),
    ],
    by_derivatives: [
        (BROWN, UNIT, "x^0.51", "member"),
        (BROWN, UNIT, "x^0.5", "not_member"),
        (SHEET, SQUARE, "x1", None),
        (GAUSS, UNIT, "x", None),
        (f"?{BROWN}", UNIT, "x", "member"),
        (f"?{BROWN}+{GAP}", UNIT, "x", "member?"),
        (BROWN, UNIT, f"x+{NOUGHT}", "member?"),
        (BROWN, UNIT, f"{NOUGHT}+min(1,1e30*x)", None),
        (BROWN, UNIT, f"{NOUGHT}+x+abs(cos(x)-x)^0.6-1", None),
        (f"1+{BROWN}", "[0,1)", "floor(x)+1", "member"),
        (f"1+{BROWN}", "[0,1]", "floor(x)+1", "not_member"),
        (f"1+{BROWN}", "[0,1)", "floor(x)+abs(cos(x)-x)^1.5", "member?"),
        ("matern(nu=1.5,sigma=1)", "[0,4]", "acos(cos(x))", "not_member"),
    ],
    by_finite_rank: [
        ("1+x*y", UNIT, "2+x", "member"),
        ("1+x*y", UNIT, "2+x+1e-90*x^2", "not_member"),
        ("1+x*y", UNIT, f"2+x+{NOUGHT}*x^2", "member?"),
        ("1+x*y", UNIT, f"x+{GAP}", "member?"),
        ("x*y-1", UNIT, "x", None),
        (GAUSS, UNIT, "x", None),
        ("1+(atan(x)+atan(1/x))*(atan(y)+atan(1/y))", "[1,2]", "1", None),  # Both features are constant.
    ],
    by_sections: [
        ("1/(1+(x-y)^2)", UNIT, "1/(1+(x-1)^2)", "member"),
        ("?1/(1+(x-y)^2)", UNIT, "1/(1+(x-1)^2)", "member?"),
        ("1/(1+(x-y)^2)", UNIT, f"1/(1+(x-1)^2)+{NOUGHT}*x", "member?"),
        ("1/(1+(x-y)^2)", UNIT, "1/(1+(x-1)^2)+1e-40*x", None),
        ("1/(1+(x-y)^2)", "[0,1)", "1/(1+(x-1)^2)", None),
        ("1/(1+(x-y)^2)", UNIT, "0", None),
    ],
    by_dependent_sections: [
        ("x*y", UNIT, "1e-90+x", "not_member"),
        ("x*y", UNIT, "x", None),
        ("x*y", UNIT, f"x+{NOUGHT}", None),
        ("x*y+1e-90", UNIT, "1", None),
        ("x*y*exp(x*y)", "(0,1]", "1", None),
        ("x*y", "(0,1]", "1", "not_member"),
        ("(x-2)*(y-2)", "[1,4]", "1", "not_member"),
        ("(x-2)*(y-2)*exp(x*y)", "[2+1e-30,4]", "1", None),
        ("x*y*sqrt(x-1e-9)*sqrt(y-1e-9)", UNIT, "x*sqrt(x-1e-9)", None),
        ("cos(x-y)", "[0,2*pi]", "1e-90*x", "not_member"),
        ("cos(x-y)", "[0,2*pi]", "cos(x)", None),
        ("cos(x-y)+1e-90*x*y", "[0,2*pi]", "x", None),
        ("x^2*y^2", "[-1,1]", "x", "not_member"),
        ("exp(x^2*y^2)", UNIT, "x", None),
    ],
    by_smoothness: [
        (GAUSS, UNIT, "abs(x-0.5)^3", "not_member"),
        (BROWN, UNIT, "abs(x-0.5)^3", None),
        (BROWN, UNIT, "x>0.5", "not_member"),
        (f"{BROWN}+{STEP}", UNIT, "x>0.5", None),
        (BROWN, UNIT, "sign(cos(x)-x)", "not_member?"),
        (BROWN, "[0,1)", "floor(x)", None),
        (GAUSS, UNIT, "x^4.5", "not_member"),
        (GAUSS, UNIT, f"x^(5+{NOUGHT}+4*cos(pi/5)-sqrt(5))", None),
        (GAUSS, UNIT, "x^(4+4*cos(pi/5)-sqrt(5))", None),
        (SHEET, SQUARE, "x1>0.5", None),
    ],
    by_fourier_transform: [
        (GAUSS, UNIT, "exp(-0.999*x^2)", "member"),
        (GAUSS, UNIT, "exp(-x^2)", "not_member"),
        (GAUSS, UNIT, f"exp(-x^2/2)+{NOUGHT}", None),
        (GAUSS, UNIT, "1e-90/(1+x^2)", "not_member"),
        (GAUSS, UNIT, f"exp(-x^2/2)+{GAP}", "member?"),
        (GAUSS, UNIT, "exp(-x^4)", None),
        ("matern(nu=1.5,sigma=1)", "R", "1/(cosh(x)+1e-9*floor(1+tanh(x-1))*sinh(x-1))", None),  # A kink.
        (GAUSS, "[-1,1]", "exp(-x^2/2)+abs(x)", None),
        (GAUSS, "R", "exp(-x^2/2)+(x==1)", None),
        (f"{GAUSS}+(x==y)", "R", "exp(-x^2)", None),
        (f"{GAUSS}-exp(-(x-y)^2)/2", "R", "exp(-x^2/4)", None),  # S is negative far out.
        ("?-exp(-(x-y)^2)", "R", "exp(-x^2)", None),
        ("?2*exp(-abs(x-y))-exp(-abs(x-y)/4)", "R", "sinc(x/99)", None),
        ("(1-abs(x-y))*exp(-abs(x-y))", "R", "exp(-x^2)", "not_member"),
        ("(1-abs(x-y))*exp(-abs(x-y))", "R", "x*exp(-x^2)", "member"),
        ("0*x*y", "R", "exp(-x^2)", None),
        ("exp(-(x1-y1)^2)", "R^2", "exp(-norm(x)^2)", None),
        (PLANE, "R^2", "x1", None),
        ("exp(-abs(x-y))", UNIT, "1", None),
        ("exp(-abs(x-y))", "[-1,1]", "exp(-abs(x))", "member"),
        ("matern(nu=1,sigma=1)", "[-1,1]", "exp(-abs(x))", None),
        ("(1+(x-y)^2)^(-0.3)", "R", "(1+x^2)^(-0.24)", None),  # S is unbounded, so members need not be in L².
        ("sinc(x-y)", "R", f"sinc(x)+{NOUGHT}*exp(-x^2)", None),
    ],
    by_translates: [
        (PLANE, "R^2", "exp(-norm(x)^2)+exp(-norm(x-1)^2/2)", "not_member"),
        (PLANE, "R^2", "exp(-norm(x)^2/2)+exp(-norm(x-1)^2/2)", "member"),
        (PLANE, SQUARE, "exp(-norm(x)^2/2)+exp(-norm(x-1)^2/2)", None),
        (PLANE, "R^2", f"exp(-norm(x)^2)-exp(-norm(x-{NOUGHT})^2)", None),
        (PLANE, "R^2", "exp(-norm(x)^2/2)+exp(-x1^2-3*(x2-1)^2)", None),
        (PLANE, "R^2", "exp(-norm(x)^2)+exp(-x1^2-3*(x2-1)^2)", None),
        (GAUSS, "R", "exp(-x^2/2)+exp(-(x-1)^2/2)", None),
        (PLANE, "R^2", "exp(-norm(x)^2/2)", None),
        (PLANE, "R^2", "exp(-norm(x)^2/2)+exp(-norm(x-1)^2)*(1+(x1==1))", None),
        (SHEET, "R^2", "exp(-norm(x)^2/2)+exp(-norm(x-1)^2/2)", None),
    ],
    by_fock_space: [
        ("exp(dot(x,y))", SQUARE, "x1+x2", "member"),
        ("exp(x1*y1)", SQUARE, "x1+x2", None),
        ("exp(-dot(x,y))", SQUARE, "x1+x2", None),
        (PLANE, SQUARE, "x1+x2", None),
    ],
    by_sobolev_order: [
        (ROUGH, UNIT, "x^0.71", "member"),
        (ROUGH, UNIT, "x^0.7", "not_member"),
        (ROUGH, "(0,1]", "log(x)", "not_member"),
        (ROUGH, "[0,inf)", "1/(1+x)", "member"),
        (ROUGH, "[0,inf)", "1/sqrt(1+x)", "not_member"),
        (ROUGH, "R", "sin(x^2)/(1+x^2)", None),
        (ROUGH, "[1,inf)", "x^(-9)+sin(x)/x", "member"),
        (ROUGH, SQUARE, "x1", None),
        ("exp(-abs(x1-y1))", SQUARE, "x1", None),
        ("3*exp(-abs(x-y))+exp(-abs(x-y-1))+exp(-abs(x-y+1))", UNIT, "x", None),  # S has no leading term.
        (GAUSS, UNIT, "x", None),
        ("sinc(x-y)", UNIT, "x", None),
        ("(1-abs(x-y))*exp(-abs(x-y))", "R", "exp(-x^2)", None),  # S is 0 at 0.
        (BROWN, UNIT, "x", None),
    ],
    by_gaussian_features: [
        ("exp(x*y)", UNIT, "exp(0.499*x^2)", "member"),
        ("exp(x*y)", UNIT, "exp(x^2/2)", "not_member"),
        ("exp(x*y)", UNIT, f"x+{GAP}", "member?"),
        (GAUSS, UNIT, f"{NOUGHT}/(1+x^2)", "likely_member"),
        (GAUSS, UNIT, "abs(x-0.3)*exp(-x^2/2)", None),
        (GAUSS, "[-1,1]", "sinc(x)", "undecided"),
        (GAUSS, UNIT, "exp(-x^2/2)*integral(exp(-t*x),t,0,1)", None),
        ("exp(x*y)", UNIT, "log(x+15)", "likely_not_member"),
        ("exp(-x*y)", UNIT, "x", None),
        ("-exp(x*y)", UNIT, "x", None),
        ("exp(x*y)+exp(2*x*y)", UNIT, "x", None),
        ("exp(x^2*y^2)", UNIT, "x", None),
        ("exp(x*y+x^3+y^3)", UNIT, "exp(x^3)", None),
        ("exp(dot(x,y))", SQUARE, "x1", None),
        ("exp(x1*y1)", SQUARE, "x1*x2", None),
        ("exp(x*y+abs(x)+abs(y))", "[-1,1]", "exp(abs(x))", None),
        ("exp(x*y)", UNIT, "log(exp(-2000)+cos(pi*x)^2)", None),
    ],
    by_direct_sum: [
        (f"{GAUSS}+1", UNIT, "1+exp(-x^2/2)", "member"),
        (f"{GAUSS}+1", UNIT, "exp(1e-90*x)", "not_member"),
        (f"{GAUSS}+1", UNIT, "(1+sqrt(2))^x*(sqrt(2)-1)^x", None),
        (f"{GAUSS}+1", UNIT, f"1+{NOUGHT}*exp(x)", None),
        (f"{GAUSS}+1", UNIT, f"1+{NOUGHT}*x", "member?"),
        (f"?{GAUSS}+1+{GAP}", UNIT, "1", "member?"),
        (f"{GAUSS}-1", UNIT, "1", None),
        (f"{GAUSS}*exp(x+y)+1", UNIT, "1+exp(-x^2/2)", None),
        ("exp(x*y)+1", UNIT, "x", None),  # Here the first space holds polynomials too.
        (f"{BROWN}+1", UNIT, "x", None),
        ("exp(-(x1-y1)^2)+1", SQUARE, "1", None),
        (f"{GAUSS}+1", UNIT, "1e200", "member"),
        (f"{GAUSS}+1", UNIT, "1e200*exp(-x^2/2)", "member"),
    ],
    by_power_series: [
        ("1/(2-x*y)", UNIT, "x^12", "member"),
        ("1/(2-(x*y)^2)", UNIT, "x^13", "not_member"),
        (f"1/(2-(x*y)^2)+{NOUGHT}*(x*y)^13", UNIT, "x^13", None),
        ("cosh(x*y)", UNIT, "x^2", "member"),
        ("cosh(x*y)", UNIT, "x^2+1e-90*x", "not_member"),
        ("?cosh(x*y)", UNIT, "x^2", None),
        ("cosh(x*y)", "[1e-400,1]", "x", None),
        ("cosh(x*y)", UNIT, "cosh(x)", None),
        (GAUSS, UNIT, "x", None),
        ("exp(max(x*y,-0.5))", "[-0.4,1]", "x", "member"),
        ("exp(max(x*y,-0.5))", "[-0.6,1]", "x", None),
        ("cosh(dot(x,y))", SQUARE, "x1", None),
        (HARDY, "[0,1)", "log(1+x)", "member"),
        (HARDY, "[2,3]", "log(1+x)", None),
        (f"?{HARDY}", "(1,3]", "exp(x)", None),
        (HARDY, "[0.1,0.5]", "1/x", None),
        (HARDY, "[-0.5,0.5]", "abs(x-0.1)", None),
        (HARDY, "[0.6,0.7]", "1/(x-0.5)", None),
        (HARDY, "[0,0.5]", f"exp(x)+{GAP}", "member?"),
        (HARDY, "[0,0.5]", f"{NOUGHT}/(1-x)", None),
        (HARDY, "[0,0.5]", f"log(1+x)+{NOUGHT}/(0.9-x)", None),
        (HARDY, "[0,0.5]", "sin(pi*x)/(1-x)", None),
        (HARDY, "[0,0.5]", "sqrt((0.9-x)^2*(3+x))", "member"),
        (HARDY, "[0,0.5]", "tan(2x)", "not_member"),
        (f"?{HARDY}-2", "[0,0.5]", "exp(x)", None),
        (f"?{HARDY}-exp(x*y)", "[0,0.5]", "exp(x)", None),
        ("?exp(x*y-x^2*y^2)", "[0,0.5]", "exp(x)", None),
        ("?1/(1-x*y+x^2*y^2)", "[0,0.5]", "exp(x)", None),
        (f"?{HARDY}+cos(9*x*y)", "[0,0.5]", "exp(x)", None),
        ("?(exp(x*y)-1)/(x*y)", "[0.1,0.5]", "exp(x)", None),
        ("?sqrt(x*y)/(1-x*y)", "[0.1,0.5]", "exp(x)", None),
        ("?1+x*y", "[0.1,0.5]", "exp(x)", None),
        (HARDY, "[0.1,0.5]", "log(x)", None),
        ("?1/(1+x*y)", "[0,0.5]", "exp(x)", None),
        ("?sqrt(1-x*y)", "[0,0.5]", "exp(x)", None),
        ("?log(1-x*y)^2", "[0,0.5]", "exp(x)", None),
        ("?exp(x*y)/(1-x*y)", "[0,0.5]", "exp(x)", None),
        ("1/(1-x^2*y^2)", "[0,0.5]", "exp(x)", None),
        ("exp(x^2*y^2)", "[0,0.5]", "exp(x)", None),
        (f"exp(9*x*y)+{HARDY}+1/(1-x*y/4)^9", "[0,0.5]", "1/(1-x)", "not_member"),
        (f"{HARDY}+1/(1-x*y)^3", "[0,0.5]", "1/(1-x)", "member"),
        ("exp(x*y)-1", UNIT, f"sin(x)+{NOUGHT}", None),
        ("exp(x*y)", UNIT, "sin(x^2/2)", None),
    ],
    by_entire_kernel: [
        ("exp(x*y)", UNIT, "1/(x+15)", "not_member"),
        ("1/(1-x*y/2)", UNIT, "1/(x+15)", None),
        ("exp(x*y)", UNIT, "(x^2-2)/(x+sqrt(2))", None),
        ("exp(x*y)", UNIT, "exp(x)/(x+100)", "not_member"),
        ("exp(x*y)", UNIT, "sin(x-5)/(x-5)", None),
        ("cosh(x*y)", UNIT, "log(x^2+150)", "not_member"),
        ("cosh(x*y)", UNIT, "log(exp(x/9)+4)", "not_member"),
        ("exp(x*y)", UNIT, "exp(x^3)", "not_member"),
        ("exp(x*y)", UNIT, "exp(x^2/2)", None),
        ("exp(x*y)", UNIT, "abs(x-0.5)", None),
        ("exp(x*y)", UNIT, "asin(x+5)", None),
        ("exp(x*y)", UNIT, "exp(x^4*(pi/2-atan(x+1)-atan(1/(x+1))))", None),  # It is 1 for x > −1.
        ("exp(dot(x,y))", SQUARE, "1/(x1+15)", None),
    ],
    decide._by_extra_feature: [
        (f"{BROWN}+{STEP}", UNIT, "x+(x>0.5)", "member"),
        (f"{BROWN}+{STEP}", UNIT, "x>0.4", None),
        (f"{BROWN}+{STEP}", UNIT, "x+min(1,1e30*x)", "member"),
        (f"{BROWN}+{STEP}", UNIT, "1e200*(x>0.5)", "member"),
        (f"{BROWN}+2*({STEP}+x*y)", UNIT, "0", None),
        (f"-{BROWN}+{STEP}", UNIT, "x>0.5", None),
        ("exp(-abs(x-y))+(x==0)*(y==0)", "[-1,1]", "sign(x)^2*x/x", "member?"),  # Its limit at 0 is 1.
        ("exp(-abs(x-y))+(x==0)*(y==0)", "[-1,1]", "sin(x)/x", "member"),
        ("exp(-abs(x-y))+x*y", UNIT, "x", None),  # The feature is in the first space.
        ("exp(-abs(x-y)^1.5)+x*y", UNIT, "x", None),
        ("exp(-abs(x-y)^1.5)+x*y", UNIT, "sin(x)", None),
    ],
    decide._by_lines: [
        (SHEET, SQUARE, "x1*x2^2", "member"),
        (SHEET, SQUARE, "x1*sqrt(x2)", "not_member"),
        (SHEET, SQUARE, "min(x1,x2)", None),
        (SHEET, SQUARE, "min(1,1e30*x1)*x2", "member"),
        (SHEET, "[0,1]x(1,1+1e-14]", "sqrt(x1)", None),
        (BROWN, UNIT, "x", None),
        ("exp(-abs(x1-y1)^1.5)", SQUARE, "x1", None),
    ],
    by_parity: [
        ("cosh(x*y)", UNIT, "cosh(x)", "member"),
        (HARDY, "[0,0.5]", "cosh(x)", None),
    ],
    on_ball: [
        (SHEET, "ball(2)", "x1", "not_member"),
        ("exp(-abs(x1-y1)-abs(x2-y2))", "ball(2)", "x1>0.9", None),  # It is a member on the inner cube.
        ("exp(-norm(x-y)^1.5)", "ball(2)", "x1", None),
    ],
    on_points: [
        ("x*y", "{1,2,3}", "2*x", "member"),
        ("?x*y", "{1,2,3}", "2*x", "member?"),
        ("x*y", "{1,2,3}", "2*x+1e-90", "not_member"),
        ("x*y", "{1,2,3}", f"2*x+{NOUGHT}", "member?"),
        ("min(x,y)", "{1,2,3}", "1/(x-2)", None),
        (GAUSS, "{1,2,3}", "x", "member"),
        ("cos(x-y)", "{1,2,3}", "0", None),
        ("1+1e-14*min(x,y)", "{1..201}", "x", None),
    ],
}


@pytest.mark.parametrize(
    ("rule", "kernel", "domain", "function", "expected"),
    [(rule, *row) for rule, rows in TABLE.items() for row in rows],
)
def test_a_rule_stops_at_its_conditions(rule, kernel, domain, function, expected):
    try:
        membership = rule(question(kernel, domain, function))
    except Intractable:
        membership = None
    assert outcome(membership) == expected


@pytest.mark.parametrize(
    ("kernel", "domain", "name"),
    [
        (BROWN, UNIT, "Splines of degree 1"),
        ("0", UNIT, None),
        ("min(x,y)+1e-90*abs(x-0.5)*abs(y-0.5)", UNIT, None),
        ("where(x>=y,y,2*x)", UNIT, None),
        ("min(x,y)+(x==y)", UNIT, None),
        (f"{BROWN}+{STEP}", UNIT, None),
        (f"{BROWN}+floor(2*x)*floor(2*y)", UNIT, None),
        ("exp(-abs(x^2-y^2))", UNIT, None),
        ("min(x,y)+1e-90*x^2*y^2", UNIT, "Splines of degree 1"),
        ("min(x,y)+1e-90*x^2*y^2", "[0,inf)", None),
        ("min(x,y)-1e-90", UNIT, None),
        ("min(x,y)^2", UNIT, None),
        ("min(x,y)+min(x,y)^2*(3*max(x,y)-min(x,y))/6", UNIT, None),
        ("9-min(x,y)", "[1,2]", None),
        ("abs(x-y)", UNIT, None),
        ("1-abs(x-y)", "R", None),
        ("1-abs(x-y)", "[0,2.001]", None),
        ("min(x,y)*(1-max(x,y))", UNIT, "Splines of degree 1"),
        ("min(x,y)*(1-max(x,y))", "[0,1.001]", None),
        ("max(x,y)", "[1,2]", None),
        ("exp(-abs(x-y))", "R", "Exponential kernel"),
        ("(1+abs(x-y))*exp(-abs(x-y))", UNIT, "Matérn 3/2"),
        ("-(1+abs(x-y))*exp(-abs(x-y))", UNIT, None),
        ("(1+0.999*abs(x-y))*exp(-abs(x-y))", UNIT, None),
        ("1", UNIT, None),
        ("exp(-abs(x-y))*(1+floor(2*x))*(1+floor(2*y))", UNIT, None),
        ("where(x>=y,exp(y-x),2*exp(x-y))", UNIT, None),
        (f"min(x,y)*exp({HIDDEN_ZERO}*(x+y))", "[0,inf)", None),
        ("exp(abs(x-y))", UNIT, None),
        ("-exp(abs(x-y))", UNIT, None),
        ("min(x,y)+abs(x-y)*x*y/9+9*(1+x*y)^2", UNIT, None),
    ],
)
def test_a_kernel_that_only_resembles_a_sobolev_one(kernel, domain, name):
    space = sobolev_space(Kernel(kernel).scalar(1), parse_domain(domain).axes[0])
    assert (space and space.name) == name


def test_only_a_gaussian_holds_no_polynomial():
    assert is_decided_modulo_polynomials(question(GAUSS, UNIT, "exp(x)"))
    assert not is_decided_modulo_polynomials(question(GAUSS, UNIT, f"exp({NOUGHT}*x)"))
    assert not is_decided_modulo_polynomials(question("exp(x*y)", UNIT, "exp(x)"))
    assert not is_decided_modulo_polynomials(question("exp(-(x1-y1)^2)", SQUARE, "exp(x1)"))


def test_a_kernel_that_may_have_no_rkhs_is_said_to():
    for kernel in ("x*y", "?x*y"):
        asked = question(kernel, UNIT, "1")
        reason = decide.exact_membership(asked.kernel, asked.domain, asked.function, asked.is_psd).reason
        assert ("if k is PSD" in reason) == kernel.startswith("?")


def test_points_are_in_the_domain_whatever_floats_say():
    domain = parse_domain("[1+4e-15,1+9e-15]")
    assert all(domain.contains([x.value]) for (x,) in random_points(domain, 20))
    assert (number(2),) not in special_points(number(2), parse_domain("(2,4]"))


def test_a_limit_in_the_plane_is_no_value():
    assert is_nonzero_at(Formula("sin(x)/x").scalar(1), (ZERO,)).proved
    assert not is_nonzero_at(Formula("1+x1*x2^2/(x1^2+x2^4)").scalar(2), (ZERO, ZERO)).proved


@pytest.mark.parametrize(
    ("integrand", "expected"),
    [
        ("x^2*exp(2*x)", (math.e**2 - 1) / 4),
        ("x*sin(pi*x)", 1 / math.pi),
        ("log(x)^2/sqrt(x)", 16),
        ("x/(2-x)", 2 * math.log(2) - 1),
        ("1/x", None),
        ("1/(1-x)", None),
        ("exp((x+1)^2)", None),
        ("sqrt(x)*sqrt(x+1)", None),
    ],
)
def test_antiderivatives(integrand, expected):
    arguments = Formula(integrand).scalar(1), interior(parse_domain(UNIT).axes[0])
    if expected is None:
        with pytest.raises(Intractable):
            exact_integral(*arguments)
    else:
        assert float(ball_of(exact_integral(*arguments))) == approx(expected, rel=1e-14)


def in_m(text):
    return sequences.tree_of(Formula(text, ("m",)))


@pytest.mark.parametrize(
    ("eigenvalue", "coefficient", "expected"),
    [
        ("1/m^2", "1/m^1.5001", "member"),
        ("1/m^2", "1/m^1.5", "not_member"),
        ("1/m^2", "sin(m)^2/m^2", "member"),
        ("1/m^2", "sin(m)/m", "likely_not_member"),
        ("1/m^2", "sin(m)/(m^1.5*sqrt(log(m+1)))", "undecided"),
        ("1/m^2", "1/(m^2*(m-1e30))", "member?"),  # It has no value at a far index.
        ("(1-2*(m==1e30))/m^2", "1/m^2", "member?"),
        ("(1+(m>1e9))/m^2", "1/m^2", "member"),
        ("1/m^2", "2^(-m)*(2+sin(pi*m+m^2))", "member"),
    ],
)
def test_a_series_at_the_edge_of_a_test(eigenvalue, coefficient, expected):
    assert outcome(study_of(in_m(eigenvalue), in_m(coefficient), ()).membership) == expected


@pytest.mark.parametrize(
    ("formula", "period"),
    [("(-1)^m", 2), ("(-1)^(m^2)", 1), ("(-1)^(m+m^2)", 1), ("(-1)^(m+pi)", 1), ("cos(pi*m+1/m)", 1)],
)
def test_only_a_linear_phase_is_periodic(formula, period):
    assert len(sequences.sequence_of(in_m(formula)).classes) == period


def test_a_bound_above_shows_no_divergence():
    assert convergence._by_expansion(in_m("sin(m)^2/m^1.01")).converges
    assert convergence._by_expansion(in_m("sin(m)^2/m")) is None


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2^(-m)", 2.0**-9),
        ("1/m^2", float(arb(2).zeta(10))),
        ("2^m", None),
        ("1/m", None),
        ("3", None),
        ("m*2^m", None),
        ("exp(sign(m-1000))/m^2", None),
        ("log(m)/m^2", None),
        ("exp(sqrt(m))", None),
    ],
)
def test_a_tail_is_enclosed_only_if_its_form_is_known(formula, expected):
    tail = arb(totals._enclosed_tail(in_m(formula), 10, 1))
    assert float(tail) == approx(expected, rel=1e-12) if expected else not tail.is_finite()


def test_an_envelope_holds_its_tail():
    assert totals._enclosed_tail(in_m("m*2^(-m)"), 10, 1).contains(arb(11) / 2**9)


@pytest.mark.parametrize(
    "formula",
    [
        "1/(m^2+1)+1e-9*(m/1e9)^3/(1+(m/1e9)^5)*exp(-(log(m)-30)^2)*1e60",
        "4^(-m)+1e6^m*exp(-1e6)/m!",
        "sum(1/j,j,1,m)/m^1.5",
        "sum(1/j,j,1,m)/m",
        "sum(1,j,1,m)/m^2.35",
        "1e305/m^1.00001",
    ],
)
def test_a_sum_that_floats_cannot_reach_has_no_value(formula):
    terms = sequences.sequence_of(in_m(formula))
    assert totals.total_of(terms, sequences.settled_after(terms)) is None


def test_a_hump_beyond_the_terms_that_were_added_leaves_no_value():
    terms = sequences.sequence_of(in_m("1/(m^2+1)+exp(-1e6*log(m/2^40)^2)"))
    assert totals.total_of(terms, 64) is None


def test_a_divergent_sum_gets_no_estimate():
    assert study_of(in_m("1/m^2"), in_m("2^(-m)+(m>1e30)/m"), ()).norm.total is None


def test_a_function_that_vanishes_on_a_line_is_no_product():
    assert decide._by_lines(question(SHEET, SQUARE, "(x1-0.6173)*min(x1,x2)")) is None


def test_without_a_rule_nothing_is_claimed():
    asked = question("exp(-abs(x-y)^1.5)", UNIT, "x")
    assert decide.exact_membership(asked.kernel, asked.domain, asked.function, asked.is_psd) is None


@pytest.mark.parametrize(("rule", "kernel"), [(by_finite_rank, "1+x*y"), (by_sections, "1+x*y")])
def test_a_norm_is_exact_only_if_the_combination_is(rule, kernel):
    assert rule(question(kernel, UNIT, "1+x")).enclosure == 2
    assert rule(question(kernel, UNIT, f"1+x+{NOUGHT}*x^2")).enclosure is None


def test_an_infinite_end_has_no_term():
    assert not sobolev_space(Kernel("exp(-abs(x-y))").scalar(1), parse_domain("R").axes[0]).boundary


def test_quadrature_gives_an_estimate_only_if_it_resolves_the_integrand():
    assert by_derivatives(question("exp(-abs(x-y))", "R", "1/(1+x^2)")).norm_squared == approx(
        3 * math.pi / 8
    )
    assert by_derivatives(question(BROWN, UNIT, "x*exp(sin(1e6*x))")).norm is None


def test_a_profile_without_a_taylor_series_has_no_coefficients():
    with pytest.raises(Intractable):
        power_series._coefficients(normal(call("sqrt", Symbol("x1"))), 2)


def tree(text):
    return Formula(text).scalar(1)


def test_an_infinite_limit_is_no_datum():
    with pytest.raises(Intractable):
        derivatives._exact_data(Datum(1, 0).form, tree("1/x"), interval(0, 1, has_low=False))


def test_a_formula_without_a_series_suggests_no_pole():
    assert entire.singularity_by_residue(tree("1/x"), normal(tree("1/x")), ANYWHERE, arb(0), arb(1)) is None


def test_a_part_that_may_be_zero_is_not_written():
    assert (complex_figure(acb(0, 2)), complex_figure(acb(3, arb(0, 1e-9)))) == ("2i", "3")


def test_waves_that_cancel_leave_a_finite_energy():
    assert infinite_energy(tree("sin(x)^2+cos(x)^2-1+1/x"), Approach(None)) is None
    assert infinite_energy(tree("sin(x)^2+cos(x)^2+1/x"), Approach(None)) is not None


def test_a_band_is_not_taken_for_the_whole_axis():
    gaussian, pole = (normal(tree(text)) for text in ("exp(-x^2)", "exp(-x)/(x-1)^2"))
    whole = frequency_integral._exact(frequency_integral.Part(interval(0, math.inf), gaussian))
    assert float(ball_of(whole)) == approx(math.sqrt(math.pi) / 2)
    with pytest.raises(Intractable):
        frequency_integral._exact(frequency_integral.Part(interval(0, 1), gaussian))
    with pytest.raises(Intractable):
        frequency_integral._estimated(frequency_integral.Part(interval(1, 2, has_low=False), pole))


def test_an_extrapolated_norm_has_an_error_that_covers_a_pole_near_the_circle():
    """Under Hardy's kernel, 1/(r − x) is the section at 1/r over r."""
    r = 1.021
    norm = by_power_series(question(HARDY, "[0,1)", f"sqrt(1-x)+1/({r}-x)")).norm
    assert (
        abs(norm.value - (4 / math.pi + 1 / (r * r - 1) + 2 * math.sqrt(1 - 1 / r) / r)) < norm.error < 0.01
    )


def test_a_tail_is_bounded_only_once_its_terms_fall():
    assert by_power_series(question("exp(x*y)", UNIT, "exp(12*x)")).enclosure.overlaps(arb(144).exp())


@pytest.mark.parametrize(
    ("rule", "kernel", "domain", "function"),
    [
        (by_power_series, "exp(x*y)", UNIT, "exp(30*x)"),
        (by_power_series, HARDY, "[0,1)", "1/(1+1e-9-x)"),
        (by_power_series, HARDY, "[0,1)", "1e200/(1.001-x)"),
        (by_power_series, HARDY, "[0,1)", "1e200*sqrt(1-x)"),
        (by_power_series, HARDY, "[0,1)", "sqrt(1-x)+1/(1.0001-x)"),
        (by_power_series, HARDY, "[0,1)", "sqrt(1-x)+1e-9/(1+1e-18-x)"),
        (by_power_series, HARDY, "[0,1)", "sqrt(1-x)*exp(300*(x-1))"),
        (by_power_series, HARDY, "[0,1)", "sqrt(1-x)+x^2000"),
        (by_power_series, HARDY, "[0,1)", "sqrt(1-x)+sin(x^200)^9"),
        (by_power_series, HARDY, "[0,1)", "sqrt(1-x)+((1+x^30)/2)^300"),
        (by_power_series, HARDY, "[0,1)", "sqrt(1-x)+exp(-100)*sin(100*x^40)"),
        (by_power_series, HARDY, "[0,1)", "1/(1.001-x)+x^20000"),
        (by_translates, PLANE, "R^2", "exp(-norm(x)^2/2)-exp(-norm(x-1e-9)^2/2)"),
        (by_sobolev_order, ROUGH, "R", "(1+x^4)^(-0.25)"),
        (by_sobolev_order, ROUGH, "R", "exp(-x^2)+0.01*exp(-abs(x)^0.71)"),
    ],
)
def test_a_norm_that_floats_do_not_resolve_is_left_out(rule, kernel, domain, function):
    with np.errstate(invalid="raise"):
        membership = rule(question(kernel, domain, function))
    assert (outcome(membership), membership.norm) == ("member", None)
