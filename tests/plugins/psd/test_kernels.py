import itertools
import time
from fractions import Fraction
from functools import partial

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

import rkhs_studio as rk
from rkhs_psd.density import spectral_density
from rkhs_studio.caches import clear_caches
from rkhs_studio.calculus.domain_parser import parse_domain
from rkhs_studio.kernels.psd.status import decide
from rkhs_studio.kernels.referee import gate


def distance(x, y):
    return mp.sqrt(sum((a - b) ** 2 for a, b in zip(x, y, strict=True)))


@pytest.mark.parametrize(
    ("kernel", "domain", "function", "is_inside", "most"),
    [
        ("log(1+xy)", "(0,inf)", lambda x, y: mp.log(1 + x[0] * y[0]), lambda x: x[0] > 0, 2),
        ("exp(-r^2.0001)", "R", lambda x, y: mp.exp(-(distance(x, y) ** mp.mpf("2.0001"))), len, 3),
        ("max(0,1-r)", "R^2", lambda x, y: max(0, 1 - distance(x, y)), len, 16),
        ("1-r^2", "sphere(3)", lambda x, y: 1 - distance(x, y) ** 2, lambda x: sum(a * a for a in x) == 1, 2),
        ("1-2r", "ball(2)", lambda x, y: 1 - 2 * distance(x, y), lambda x: sum(a * a for a in x) < 1, 4),
    ],
)
def test_a_witness_is_small_inside_and_negative_in_mpmath(kernel, domain, function, is_inside, most):
    table = rk.run("psd.kernel", kernel=kernel, domain=domain, budget=10).tables["witness"]
    *columns, weights = ([Fraction(text) for text in column] for column in table.values())
    points = list(zip(*columns, strict=True))
    assert 0 < len(points) <= most and all(map(is_inside, points))
    with mp.workdps(50):
        pairs = [
            ([mp.mpf(a.numerator) / a.denominator for a in x], int(c))
            for x, c in zip(points, weights, strict=True)
        ]
        assert sum(a * b * function(x, y) for x, a in pairs for y, b in pairs) < 0


def test_a_proof_names_its_rules_and_ends_with_the_kernel():
    result = rk.run("psd.kernel", kernel="1/(1+norm(x-y)^2)", domain="R^3")
    (conclusion,) = (step for step in result.derivation if step.formula.startswith("k(x,y) = "))
    strict = result.derivation[-1]
    assert (conclusion.rule, strict.rule) == ("Schoenberg's theorem", "Strict")
    assert [step.rule for step in strict.premises] == ["Schoenberg's theorem", "Separation"]


@pytest.mark.parametrize("experiment", ["kernel", "matrix", "gram", "closure", "rank", "sweep", "sheet"])
def test_no_experiment_says_proved_over_an_objection(experiment, monkeypatch):
    quick = {
        "sweep": {"stop": 1, "steps": 2, "budget": 0.01},
        "sheet": {"data": 'kernel,domain\nx*y,"{1,2}"\n'},
    }
    run = partial(rk.run, f"psd.{experiment}", **quick.get(experiment, {}))
    assert run().verdict.is_refereed
    clear_caches()
    monkeypatch.setattr(gate, "_first_objection", lambda steps, checks: "of a fault")
    with pytest.warns(gate.Objection):
        result = run()
    clear_caches()
    assert result.verdict.basis != "proof" and result.values.get("strict") is None


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        ("1-abs(x-y)", "[0,2+1e-30]"),
        ("1-abs(x-y)", "(-1.000001,1)"),
        ("pi/2-abs(x-y)", "[0,pi+1e-30]"),
        ("sum(cos(m*(x-y))/m^2,m,1,1000000)-2", "R"),
    ],
)
def test_a_tiny_fault_or_a_long_sum_is_refuted_on_the_least_budget(kernel, domain):
    verdict = rk.run("psd.kernel", kernel=kernel, domain=domain, budget=0.05).verdict
    assert (verdict.code, verdict.basis) == ("not_psd", "proof")


@pytest.mark.parametrize(
    ("kernel", "code"),
    [
        ("sum(cos(m*(x-y))/m,m,1,1)-1e-17", "not_psd"),
        ("sum(cos(m*(x-y))/m,m,1,2)-1e-30", "not_psd"),
        ("sum(cos(m*(x-y)),m,1,2)+1e-25*sin(x-y)", "not_symmetric"),
    ],
)
def test_a_tiny_fault_is_found_in_a_sum_whose_diagonal_is_rational(kernel, code):
    verdict = rk.run("psd.kernel", kernel=kernel, domain="[0.3,2.1]").verdict
    assert (verdict.code, verdict.basis) == (code, "proof")


@pytest.mark.parametrize("rate", ["(1/3)^10000", "(1+1/3^10000)", "(1001/1000)^900*(1002/1003)^900"])
def test_an_exponent_with_thousands_of_digits_gets_an_answer(rate):
    assert rk.run("psd.kernel", kernel=f"exp({rate}*x*y)", domain="[0,1]").verdict.code in (
        "psd",
        "undecided",
    )


def test_the_search_does_not_depend_on_the_clock(monkeypatch):
    def steps():
        return decide(rk.Kernel("max(0,1-r)^1.499"), parse_domain("R^2"), 0.05).steps[-1].text

    usual, ticks = steps(), itertools.count()
    monkeypatch.setattr(time, "thread_time", lambda: 0.01 * next(ticks))
    assert steps() == usual


def test_no_witness_is_not_a_proof():
    result = rk.run("psd.kernel", kernel="max(0,1-r)^1.499", domain="R^2", budget=0.02)
    assert (result.verdict.code, result.verdict.basis, result.values["strict"]) == (
        "undecided",
        "none",
        None,
    )


@pytest.mark.parametrize(
    ("kernel", "dimension", "density"),
    [
        ("exp(-r)", 1, lambda w: 1 / (np.pi * (1 + w**2))),
        ("gaussian(sigma=50)", 1, lambda w: 50 * np.exp(-((50 * w) ** 2) / 2) / np.sqrt(2 * np.pi)),
        ("gaussian(sigma=1)", 3, lambda w: np.exp(-(w**2) / 2) / (2 * np.pi) ** 1.5),
    ],
)
def test_spectral_densities_match_their_closed_forms(kernel, dimension, density):
    found = spectral_density(rk.Kernel(kernel), dimension)
    assert_allclose(found.values, density(found.frequencies), atol=0.02 * density(0))


def test_a_kernel_that_is_not_translation_invariant_has_no_density():
    assert spectral_density(rk.Kernel("exp(-(x^2-y^2)^2)"), 1) is None


@pytest.mark.parametrize(
    ("operation", "join"), [("sum", np.add), ("product", np.multiply), ("difference", np.subtract)]
)
def test_closure_keeps_two_constants_of_one_name_apart(operation, join):
    result = rk.run(
        "psd.closure", first="a+xy; a=2", second="min(x,y)-a; a=-3", operation=operation, domain="{1,2,3}"
    )
    x = np.arange(1, 4)
    assert_allclose(
        list(result.tables["gram"].values()), join(2 + np.outer(x, x), np.minimum.outer(x, x) + 3)
    )


def test_an_integral_over_a_free_constant_matches_its_closed_form():
    result = rk.run(
        "psd.closure", first="cos(t*(x-y))", operation="integral", start=0, stop=1, domain="{0,1,2}"
    )
    assert result.verdict.code == "psd"
    assert_allclose(result.tables["gram"]["1"], np.sinc(np.arange(3) / np.pi), rtol=1e-10)


def test_the_sweep_meets_the_boundary_that_its_grid_misses():
    result = rk.run(
        "psd.sweep", kernel="exp(-abs(x-y)^a)", constant="a", start=0.7, stop=3.3, steps=4, budget=5
    )
    table = result.tables["sweep"]
    assert result.values["boundary"] == 2
    assert list(table["verdict"]) == ["psd" if a <= 2 else "not_psd" for a in table["value"]]


def test_the_triangle_stops_at_one_dimension():
    result = rk.run("psd.sweep", kernel="max(0,1-r)", constant="dimension", start=1, stop=3, budget=10)
    assert list(result.tables["sweep"]["verdict"]) == ["psd", "not_psd", "not_psd"]


def test_a_constant_that_the_formula_lacks_is_refused():
    with pytest.raises(rk.InputError, match="Did you mean 'sigma'"):
        rk.run("psd.sweep", kernel="gaussian(sigma=1)", constant="sigm")


def test_a_sheet_keeps_its_answers_from_the_students_and_its_title_as_text():
    table = {"kernel": ["min(x,y)", "max(x,y)", "2"], "domain": ["[0,1]", "[0,1]", ""]}
    result = rk.run("psd.sheet", data=table, title=r"<b> 50% \input{x}")
    assert list(result.tables["answers"]["verdict"]) == ["psd", "not_psd", "psd"]
    for ending in ("tex", "html"):
        problems, solutions = (result.documents[f"{name}.{ending}"] for name in ("problems", "solutions"))
        assert "Not PSD" in solutions and "Not PSD" not in problems
    assert (
        r"\input{" not in result.documents["problems.tex"]
        and "&lt;b&gt; 50%" in result.documents["problems.html"]
    )


def test_a_bad_row_of_a_sheet_is_named():
    with pytest.raises(rk.InputError, match="line 3"):
        rk.run("psd.sheet", data="kernel,domain\nx*y,R\nx*,R\n")


@pytest.mark.parametrize(("experiment", "field"), [("closure", "second"), ("reproducing", "kernel")])
def test_a_picture_that_would_take_minutes_is_refused_at_its_field(experiment, field):
    more = {"sections": ", ".join(f"{i / 10}: 1" for i in range(30))} if experiment == "reproducing" else {}
    with pytest.raises(rk.InputError, match="The kernel is too costly") as caught:
        rk.run(f"psd.{experiment}", **{field: "sum(cos(m*(x-y))/m^2,m,1,1000000)"}, **more)
    assert caught.value.parameter == field


def test_a_sweep_over_a_long_sum_is_refused_only_if_it_needs_witnesses():
    sweep = partial(rk.run, "psd.sweep", start=1, steps=2)
    assert sweep(kernel="sum(exp(-m*abs(x-y)^a)/m^2,m,1,50000); a=1", stop=2).verdict.code == "psd"
    with pytest.raises(rk.InputError, match="too costly to sweep"):
        sweep(kernel="sum(exp(-m*abs(x-y)^a)/m^2,m,1,50000); a=1", stop=3)
    assert sweep(kernel="sum(exp(-m*abs(x-y)^a)/m^2,m,1,5); a=1", stop=3).values["boundary"] == 2
