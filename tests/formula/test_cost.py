import numpy as np
import pytest

import rkhs_studio as rk
from rkhs_studio.formula import Formula, affordable_values, cost

WAVES = "sum(cos(m*x)/m^2,m,1,{})"
WAVE_KERNEL = "sum(cos(m*(x-y))/m^2,m,1,{})"
NESTED = "integral(integral(exp(-t*u*x),u,0,1),t,0,1)"
LONG = "sum(exp(-r^2/j)/j^2, j, 1, 100000)"
POINTS = np.random.default_rng(0).normal(size=(3000, 2))
OF_A_FUNCTION = [f"weierstrass.{name}" for name in ("bernstein", "minimax", "network", "compare")]
OF_A_FUNCTION += ["universality.approximate", "universality.gaussian"]


def affordable(text, high=1.0):
    return affordable_values(Formula(text).scalar(1), [(0.0, high)])


def test_the_cost_follows_the_terms_that_are_taken():
    assert affordable(WAVES.format(100)) / affordable(WAVES.format(10_000)) == pytest.approx(100, rel=0.02)
    growing = WAVES.format("floor(x)")
    assert affordable(growing, 100.0) > 50 * affordable(growing, 10_000.0)
    assert affordable("integral(exp(-t*x),t,0,1)") > 100 * affordable(NESTED)
    assert affordable("x+sum(1/m^2,m,1,100000)") == affordable("x+1")


@pytest.mark.parametrize("name", OF_A_FUNCTION)
def test_a_long_sum_is_refused(name):
    with pytest.raises(rk.InputError, match="function is too costly") as refusal:
        rk.run(name, function=WAVES.format(100_000))
    assert refusal.value.parameter == "function"


@pytest.mark.parametrize(
    ("name", "parameters", "words"),
    [
        ("weierstrass.bernstein", {"function": WAVES.format(2000), "degree": 10**6}, "lower the degree"),
        ("weierstrass.compare", {"function": NESTED}, "fewer integrals"),
        ("universality.approximate", {"kernel": WAVE_KERNEL.format(500), "centers": 200}, "the centers"),
        ("universality.continuity", {"kernel": WAVE_KERNEL.format(100_000)}, "ball arithmetic"),
        ("universality.gaussian", {"function": "sum(x^m/3^m,m,1,3000)", "degree": 30}, "high precision"),
    ],
)
def test_a_refusal_names_its_cause(name, parameters, words):
    with pytest.raises(rk.InputError, match=f"too costly.*{words}"):
        rk.run(name, **parameters)


@pytest.mark.parametrize("method", ["auto", "exact", "low_rank", "streamed"])
def test_a_long_sum_on_many_rows_is_refused_by_its_cost(method):
    with pytest.raises(rk.InputError, match="kernel is too costly.*shorter sums"):
        rk.run("kpca.embed", data=POINTS, kernel=LONG, method=method)


def test_the_same_sum_on_a_few_points_is_worked_out():
    with pytest.raises(rk.InputError, match="too costly.*number of points"):
        rk.Kernel(LONG)(POINTS)
    assert rk.Kernel(LONG)(POINTS[:3])[0, 0] == pytest.approx(np.pi**2 / 6 - 1e-5, abs=1e-10)


def test_the_trial_of_a_hopeless_formula_is_given_up():
    with pytest.raises(rk.InputError, match="each value takes more than"):
        rk.run("weierstrass.bernstein", function="sum(sum(cos(i*m*x),m,1,1000000),i,1,1000)")


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(cost, "_PER_SECOND", 1e7 / 15)


def test_a_function_that_needs_a_fine_grid_is_refused_sooner(low_limit):
    assert rk.run("weierstrass.bernstein", function="sum(cos(m*x)/m,m,1,5)").values["error"] > 0
    with pytest.raises(rk.InputError, match="too costly"):
        rk.run("weierstrass.bernstein", function="sum(cos(700*m*x)/m,m,1,5)")


def test_the_search_for_a_degree_says_where_a_costly_function_stopped_it(low_limit):
    result = rk.run("weierstrass.bernstein", function="sum(cos(m*x)/m,m,1,6)", epsilon=1e-9)
    assert result.values["enough_degree"] is None
    assert result.verdict.text.endswith("and 10,000 is not enough.")


def test_a_function_whose_floats_cancel_is_refused_where_many_values_need_balls():
    given = {"function": "(1-cos(x))/x^2", "domain": "[0,1e-4]"}
    with pytest.raises(rk.InputError, match="too costly: floats lose its digits near x = 5e-05") as refusal:
        rk.run("weierstrass.bernstein", degree=10**6, **given)
    assert refusal.value.parameter == "function"
    half_the_fall = rk.run("weierstrass.minimax", degree=0, prove=False, **given).values["error"]
    assert half_the_fall == pytest.approx(1e-8 / 48)


def test_a_witness_that_is_too_costly_leaves_the_verdict():
    result = rk.run("universality.check", kernel=WAVE_KERNEL.format(400))
    assert (result.verdict.code, result.verdict.basis) == ("not_universal", "proof")


def test_a_part_that_sees_one_point_is_not_charged_to_every_entry():
    points = np.random.default_rng(0).normal(size=2000)
    kernel = "sum(x^2/(m*(m+1)),m,1,9999)*sum(y^2/(m*(m+1)),m,1,9999)"
    product = rk.Kernel(kernel).gram(points[:, None]).times(np.ones(2000))
    assert product == pytest.approx(0.9999**2 * points**2 * np.sum(points**2))


@pytest.mark.parametrize(
    ("kernel", "cheap", "costly"),
    [
        ("sum(1/m^2,m,max(x,y),200000)", 199_999 - np.arange(1500) % 9, 1 + np.arange(1500)),
        ("integral(cos(t*r),t,0,1)", POINTS[:2000], 300 * POINTS[:2000]),
    ],
)
def test_a_gram_matrix_is_costed_at_its_own_points(kernel, cheap, costly):
    cheap, costly = (rk.Kernel(kernel).gram(1.0 * x.reshape(len(x), -1)) for x in (cheap, costly))
    cheap.require_affordable(1500)
    with pytest.raises(rk.InputError, match="too costly"):
        costly.require_affordable(1500)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("kpca.classify", {"kernel": LONG}),
        ("kpca.denoise", {"kernel": LONG.replace("100000", "30000")}),
        ("kpca.denoise", {"kernel": LONG, "data": POINTS.reshape(-1, 10)[:150]}),
        ("kpca.lift", {"kernel": LONG.replace("100000", "30000"), "lift": "kernel"}),
        ("kpca.lift", {"height": "sum(sum(cos(i*m*x1),m,1,5000),i,1,1000)"}),
    ],
)
def test_work_that_takes_many_gram_matrices_is_costed_as_a_whole(name, parameters):
    with pytest.raises(rk.InputError, match="too costly"):
        rk.run(name, **parameters)


def test_contours_that_cost_too_much_are_left_out(low_limit):
    def marks(terms):
        result = rk.run("kpca.embed", data=POINTS[:20], kernel=LONG.replace("100000", terms))
        return len(result.plots["input"].marks)

    assert marks("20") < marks("2")
