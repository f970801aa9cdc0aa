"""Long sums are answered in floats, or refused before the work starts."""

import math

import numpy as np
import pytest
from pytest import approx

import rkhs_studio as rk
from rkhs_mercer.cost import affordable_orders, allows_balls, refuse_costly_rules
from rkhs_mercer.eigen import blocks, interval
from rkhs_studio.caches import clear_caches
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.formula import Formula
from rkhs_studio.kernels import Kernel
from rkhs_studio.numerics import lattice

LONG = "sum(sin(m*x)/m^3,m,1,300000)"
PLANE = {"kernel": "gaussian(sigma=1)", "domain": "[0,1]^2"}


@pytest.mark.parametrize(
    ("given", "parameter"),
    [
        ({"kernel": "sum(cos(m*(x-y))/m^2,m,1,100000)"}, "kernel"),
        ({"kernel": "sum(cos(m*(x-y))/m^2,m,1,10000)", "density": "2+sign(sin(120*x))"}, "kernel"),
        ({"density": f"2+{LONG}"}, "density"),
        ({"compare": LONG}, "compare"),
        (
            PLANE | {"domain": "[0,1]^3", "function": "x1", "compare": "sum(x1*x2*x3/(m+x1),m,1,30000)"},
            "compare",
        ),
        ({"kernel": "sum(exp(-m*norm(x-y))/m^2,m,1,10000)", "domain": "ball(2)"}, "kernel"),
    ],
)
def test_a_costly_formula_is_refused_by_its_name(given, parameter):
    name = "mercer.norm" if parameter == "compare" else "mercer.spectrum"
    with pytest.raises(rk.InputError, match="too costly") as refusal:
        rk.run(name, **given)
    assert refusal.value.parameter == parameter


def test_a_rule_stands_alone_where_a_ripple_would_need_too_many_nodes():
    """The Gaussian's space holds no wave."""
    result = rk.run("mercer.norm", function="sin(3000*(x1+x2))", **PLANE)
    assert (result.verdict.code, result.values["terms"]) == ("not_member", 0)
    assert "25,000,000 nodes" in result.warnings[0]


def test_points_that_a_sum_cannot_tell_apart_count_once():
    points, square = lattice([np.linspace(0, 1, 1000)] * 2), parse_domain("[0,1]^2")
    refuse_costly_rules(Formula("x2*sum(sin(m*x1),m,1,10000)").scalar(2), square, [points])
    with pytest.raises(rk.InputError, match="1,000,000 values"):
        refuse_costly_rules(Formula("sum(sin(m*x1+x2),m,1,10000)").scalar(2), square, [points])


def test_a_long_sum_loses_high_precision_and_then_the_high_orders():
    short, long = (Formula(f"sum(cos(m*x)/m^2,m,1,{count})").scalar() for count in (50, 10_000))
    assert allows_balls(short) and not allows_balls(long)
    orders = [100, 1000, 1_000_000]
    assert affordable_orders(short, [(0, 1)], orders, int) == orders
    assert affordable_orders(long, [(0, 1)], orders, int) == orders[:2]


@pytest.mark.parametrize("sharp", [False, True])
@pytest.mark.parametrize("text", ["exp(-abs(x-y))", "max(0,0.3-abs(x-y))"])
def test_the_values_of_a_galerkin_matrix_are_foreseen(text, sharp, monkeypatch):
    kernel, edges, counts = Kernel(text).scalar(1), np.linspace(0, 1, 8), []

    def counting(_, x, y):
        values = np.ones(np.broadcast_shapes(x.shape, y.shape))
        counts.append(values.size)
        return values

    monkeypatch.setattr(blocks, "values_at", counting)
    creases = blocks.creases_of(kernel, 0, 1)
    blocks.galerkin_matrix(kernel, creases, edges, 18, sharp)
    assert blocks.values_needed(creases, edges, 18, sharp) == approx(sum(counts), rel=0.3)


def test_panels_are_refined_only_while_values_can_be_afforded(monkeypatch):
    """On the circle, cos(mx) and sin(mx) have the eigenvalue π/m⁴."""
    monkeypatch.setattr(interval, "affordable_values", lambda *_: 40_000)
    clear_caches()
    result = rk.run("mercer.spectrum", kernel="sum(cos(m*(x-y))/m^4,m,1,400)", domain="[0,2*pi]", count=8)
    clear_caches()
    table = result.tables["spectrum"]
    exact = math.pi / (1 + np.arange(8) // 2) ** 4
    assert (abs(table["eigenvalue"] - exact) <= table["error"]).all() and table["error"][-1] > 1e-11


def test_a_long_power_series_on_a_sphere_has_the_eigenvalue_of_its_closed_form():
    """The mean of Σ (t/2)ᵐ = 2/(2 − t) over [−1, 1] is log 3."""
    result = rk.run("mercer.spectrum", kernel="1+sum((dot(x,y)/2)^m,m,1,400)", domain="sphere(3)", count=1)
    assert result.tables["spectrum"]["eigenvalue"][0] == approx(4 * math.pi * math.log(3), rel=1e-11)


def test_a_jump_on_the_diagonal_of_a_sphere_hides_no_later_eigenvalue():
    result = rk.run("mercer.spectrum", kernel="1+dot(x,y)+(x==y)", domain="sphere(3)", count=4)
    assert result.tables["spectrum"]["eigenvalue"] == approx([4 * math.pi, *[4 * math.pi / 3] * 3])
    assert not any("higher degrees" in warning for warning in result.warnings)
