"""Each rule alone, on kernels just within and just beyond its conditions. Constants may have ranges."""

import inspect
from dataclasses import replace
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import pytest

from rkhs_studio.calculus import (
    ANYWHERE,
    FORM_ONE,
    FORM_ZERO,
    SECOND,
    FrequencyBand,
    Intractable,
    normal,
    parse_domain_or_family,
    power,
    region_of,
    step_limit,
    to_tree,
    variable,
)
from rkhs_studio.calculus.algebra.profiles import HALF_LINE, T
from rkhs_studio.calculus.algebra.region import interior
from rkhs_studio.formula import Formula, Round
from rkhs_studio.kernels import Question
from rkhs_studio.kernels.psd.general.proof import _as_scalar
from rkhs_studio.kernels.psd.rules import atoms, bochner, composed, gneiting, line, sphere, unknowns
from rkhs_studio.kernels.psd.rules.claim import Prover, PsdClaim
from rkhs_studio.kernels.psd.rules.distance import profile_tree
from rkhs_studio.kernels.psd.rules.prover import _NEGATIVE, _POSITIVE, negative_fact
from rkhs_studio.kernels.psd.rules.radial import in_pieces
from rkhs_studio.kernels.psd.rules.screening import is_plainly_indefinite
from rkhs_studio.kernels.psd.rules.trees import TreeProver

LINES = Path(__file__).with_name("single_rules.txt").read_text(encoding="utf-8").splitlines()
NAMES = {"A": "acos(dot(x,y))", "D": "dot(x,y)", "Q": "(x1-y1)^2", "W": "(1+abs(x2-y2))"}
ROWS = [row.format(**NAMES).split(" | ") for row in LINES if row and not row.startswith("#")]


def scalar(kernel, domain):
    question = Question(Formula(kernel, ("x", "y"), general=True), parse_domain_or_family(domain))
    return _as_scalar(question)[:2]


def pieces(tree, region):
    profile = normal(profile_tree(tree, region.dimension), region.constants.with_axis(T, HALF_LINE))
    return in_pieces(profile, region.dimension, region.constants)


def apply(name, kernel, domain):
    """Floats screen only the lemmas that the rule asks for."""
    module, function = name.split(".")
    rule = getattr(import_module(f"rkhs_studio.kernels.psd.rules.{module}"), function)
    tree, region = scalar(kernel, domain)
    trees = TreeProver(Prover(_POSITIVE, _NEGATIVE, is_plainly_indefinite))
    match list(inspect.signature(rule).parameters)[1:]:
        case []:
            return rule(PsdClaim(trees.prover, normal(tree, region), region, is_negative=rule in _NEGATIVE))
        case ["node"]:
            return rule(trees._claim(tree, region), tree)
        case ["node", "psd"]:
            return rule(trees._claim(tree, region), tree, trees.psd)
        case ["node", "region"]:
            return rule(trees.prover, tree, region)
    radial = pieces(tree, region)
    return rule(PsdClaim(trees.prover, radial.profile, region), radial)


def outcome(rule, kernel, domain):
    with step_limit(SECOND):
        fact = apply(rule, kernel, domain)
    if fact is None:
        return "no"
    if fact.rank_bound is not None:
        return f"rank {fact.rank_bound}"
    return "strict" if fact.is_strict else "holds"


@pytest.mark.parametrize(("rule", "answer", "kernel", "domain"), ROWS)
def test_a_rule_applies_within_its_conditions_only(rule, answer, kernel, domain):
    assert outcome(rule, kernel, domain) == answer


def claim(kernel, domain):
    tree, region = scalar(kernel, domain)
    return PsdClaim(Prover(_POSITIVE, _NEGATIVE), normal(tree, region), region)


@pytest.mark.parametrize(
    ("kernel", "count"),
    [
        ("where(r==1,1,sin(r-1)/(r-1))", 2),
        ("where(r==1,1.001,sin(r-1)/(r-1))", None),
        ("abs(r-1)*sin(r-1)/(r-1)", None),
        ("max(0,1-r/a)*max(0,1-r/b); 0<a<1; b>1", 3),
        ("max(0,1-r/a)*max(0,1-r/b); a>0; b>0", None),
    ],
)
def test_a_profile_has_its_limit_at_each_joint_and_its_joints_in_order(kernel, count):
    radial = pieces(*scalar(kernel, "R"))
    assert (radial and len(radial.pieces)) == count


def test_a_density_is_shown_positive_at_a_place_where_it_has_a_value():
    density = power(variable(T) * 7 - 3, -2, ANYWHERE)
    assert bochner._positive_somewhere([FrequencyBand(FORM_ZERO, None, density)]) is not None


def test_a_constant_is_no_profile():
    assert profile_tree(scalar("2", "R")[0], 1) is None


def test_a_descent_with_a_pole_at_an_end_is_not_followed():
    assert apply("polya.by_truncated_power", "max(0,1-r)^1.5", "R^3") is None


@pytest.mark.parametrize("side", [0, 1])
def test_a_transform_with_a_pole_at_a_joint_has_no_drop_there(side):
    densities = [FORM_ONE * 3, FORM_ONE]
    ends = [(FORM_ZERO, FORM_ONE), (FORM_ONE, None)]
    bands = [FrequencyBand(*pair, density) for pair, density in zip(ends, densities, strict=True)]
    assert bochner._drops(bands) == [FORM_ONE * 2]
    bands[side] = FrequencyBand(*ends[side], power(variable(T) - 1, -2, ANYWHERE))
    with pytest.raises(Intractable):
        bochner._drops(bands)


@pytest.mark.parametrize(("psi", "is_allowed"), [("abs(x-y)", True), ("abs(x-y)-1e-30", False)])
def test_a_function_on_the_half_line_takes_no_negative_argument(psi, is_allowed):
    asked, outer = claim(psi, "R"), power(variable(T) + 1, -1, ANYWHERE)
    reading = composed._OnHalfLine(to_tree(outer), outer, asked.form, ANYWHERE.with_axis(T, HALF_LINE))
    assert bool(composed._negative_argument(asked, to_tree(asked.form), reading, False)) == is_allowed


@pytest.mark.parametrize(
    ("kernel", "domain", "projection"),
    [("x*y", "[-1,1]", "(1+3*x*y)/2"), ("x*y", "[0,inf)", None), ("exp(x*y)", "[-1,1]", None)],
)
def test_a_projection_is_on_polynomials_over_a_bounded_interval(kernel, domain, projection):
    asked = claim(kernel, domain)
    expected = projection and claim(projection, domain).form
    assert line._polynomial_projection(asked.form, asked.region) == expected


def test_the_feature_of_a_kernel_takes_no_name_that_has_a_range():
    asked = claim("k1(0,1)*(1+x*y)", "R")
    assert unknowns.by_linearity(replace(asked, region=asked.region.with_axis("v1", HALF_LINE))) is None


@pytest.mark.parametrize(("domain", "has_values"), [("[1,2]", True), ("R", False)])
def test_a_conditionally_negative_kernel_has_values(domain, has_values):
    assert bool(negative_fact(*scalar("log(x)+log(y)", domain))) == has_values


@pytest.mark.parametrize(("base", "is_series"), [("2-x*y", True), ("x*y-2", False)])
def test_a_binomial_series_starts_from_a_positive_level(base, is_series):
    asked = claim(base, "[0,1]")
    assert bool(atoms._binomial_series(asked, asked.form, FORM_ONE)) == is_series


@pytest.mark.parametrize(("start", "is_bounded"), [(1, True), (0, False)])
def test_the_profile_of_a_varying_width_is_bounded(start, is_bounded):
    asked = claim("1+abs(x-y)", "R")
    home = asked.region.with_axis(gneiting._W, interior(HALF_LINE)).with_axis(T, HALF_LINE)
    parts = gneiting._Parts(None, asked.form, claim("(x-y)^2", "R").form, [variable("x1")])
    inverse = power(gneiting._WIDTH, -1, home)
    form = power(variable(T) * inverse + start, -1, home) * inverse
    assert bool(gneiting._of_profile(asked, parts, form, FORM_ONE, Fraction(1), home)) == is_bounded


def test_two_points_are_no_sphere_with_harmonics():
    asked = replace(claim("x*y", "R"), region=region_of(Round(1, is_sphere=True)))
    assert sphere._profile(asked) is None
