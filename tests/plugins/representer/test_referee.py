"""Each check of a function passes a true claim, and objects to a false one beside it."""

from fractions import Fraction

import pytest

from rkhs_studio.formula.core import Formula
from rkhs_studio.kernels.referee.functions import (
    AboveChord,
    BoundedAbove,
    Continuous,
    Convex,
    Descent,
    Discontinuous,
    Rising,
    TendsToInfinity,
)

ZERO, ONE, TWO = map(Fraction, range(3))


def tree(text):
    formula = Formula(text, ("u",))
    return formula.scalar(formula.least_dimension or 1)


@pytest.mark.parametrize(
    ("check", "true", "false"),
    [
        (Rising, "min(u,1)", "min(u,1)-1e-9*u"),
        (Rising, "1e30+u", "(u-0.01)^2"),
        (lambda f: Rising(f, is_strict=True), "tanh(u)", "min(u,1)"),
        (Convex, "abs(u)", "abs(u)^0.99"),
        (Convex, "u1^2+2*u1*u2+u2^2", "u1^2+3*u1*u2+u2^2"),
        (lambda f: Convex(f, is_strict=True), "1e30+u^2", "abs(u)"),
        (lambda f: Convex(f, is_on_half_line=True), "u^3", "sqrt(u)"),
        (Continuous, "(u>1)*(u-1)", "(u>1)*(u-1+1e-30)"),
        (Continuous, "where(u==0,0,1/log(abs(u)/100))", "where(u==0,1,u)"),
        (Continuous, "sin(u)/u", "1/u"),
        (lambda f: Continuous(f, is_on_half_line=True), "u>=0", "u>0"),
        (TendsToInfinity, "log(log(log(u+20)))", "u/(1+u)"),
        (TendsToInfinity, "exp(u)", "-exp(u)"),
        (TendsToInfinity, "min(u,u/2)", "min(u,1e300)"),
        (BoundedAbove, "min(u,1e300)", "log(1+u)"),
        (BoundedAbove, "sin(u)", "exp(u)"),
        (lambda f: Descent(f, ZERO, ONE), "-u", "0*u"),
        (lambda f: Descent(f, ZERO, ONE, may_tie=True), "0*u", "1e-30*u"),
        (lambda f: AboveChord(f, [ZERO], [TWO]), "sqrt(u)", "u"),
        (lambda f: AboveChord(f, [ZERO], [TWO], may_tie=True), "u", "u+1e-30*u^2"),
        (lambda f: Discontinuous(f, tree("sqrt(2)")), "u^2>2", "u^2>2.001"),
        (lambda f: Discontinuous(f, tree("0"), is_on_half_line=True), "u>0", "u>=0"),
    ],
)
def test_a_check_tells_a_true_claim_from_a_false_one(check, true, false):
    assert check(tree(true)).objection() is None
    assert check(tree(false)).objection()


@pytest.mark.parametrize(
    "check",
    [
        Descent(tree("u"), ONE, ZERO),
        Descent(tree("u^2"), -ONE, ZERO),
        AboveChord(tree("u^2"), [ONE], [ONE], may_tie=True),
        Discontinuous(tree("u>-1"), tree("-1"), is_on_half_line=True),
    ],
)
def test_a_certificate_with_misplaced_points_is_refused(check):
    assert check.objection()
