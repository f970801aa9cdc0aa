"""A kernel's value is refused where it does not exist, and is the same on any number of threads."""

import sys

import numpy as np
import pytest
from flint import ctx
from numpy.testing import assert_allclose
from scipy.special import xlogy

import rkhs_studio as rk
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.numerics import threads

TANIMOTO = "dot(x,y)/(dot(x,x)+dot(y,y)-dot(x,y))"
COSINE = "dot(x,y)/(norm(x)*norm(y))"
ROWS = np.array([[1.0, 0], [0, 1], [0, 0], [1, 1], [2, 1], [1, 3]])


@pytest.mark.parametrize("text", [TANIMOTO, COSINE])
@pytest.mark.parametrize("rows", [ROWS, ROWS.sum(axis=1), np.tile(ROWS, 30)])
def test_a_zero_row_is_refused_by_its_number(text, rows):
    with pytest.raises(rk.InputError, match=r"at row 3\. .*no limit.*where\(norm\(x\)\*norm\(y\)==0, 0, "):
        rk.Kernel(text)(rows)


@pytest.mark.parametrize("text", [TANIMOTO, COSINE])
def test_the_advice_defines_the_kernel(text):
    gram = rk.Kernel(f"where(norm(x)*norm(y)==0, 0, {text})")(ROWS)
    assert_allclose(gram.diagonal(), [1, 1, 0, 1, 1, 1])


@pytest.mark.parametrize(
    ("name", "more"), [("psd.gram", {}), ("kpca.embed", {}), ("representer.fit", {"target": "c"})]
)
def test_an_experiment_names_the_row(name, more):
    data = {"a": ROWS[:, 0], "b": ROWS[:, 1]} | ({"c": np.arange(6.0)} if more else {})
    scale = {} if name == "psd.gram" else {"scale": "none"}
    with pytest.raises(rk.InputError, match="at row 3"):
        rk.run(name, kernel=TANIMOTO, data=data, **more, **scale)


def test_two_rows_are_named_where_neither_is_at_fault_alone():
    with pytest.raises(rk.InputError, match="rows 1 and 3"):
        rk.Kernel("1/(1-x*y)")([2, 3, 0.5])
    with pytest.raises(rk.InputError, match="row 2 of the first set and row 3 of the second"):
        rk.Kernel("1/(x-y)")([1, 2], [5, 6, 2])


def test_the_chi_squared_kernel_takes_empty_bins():
    gram = rk.Kernel("2*x1*y1/(x1+y1) + 2*x2*y2/(x2+y2)")(ROWS[:4])
    assert_allclose(gram, ROWS[:4] @ ROWS[:4].T)


@pytest.mark.parametrize("text", ["inf*gaussian()", "x*y+c; c=inf", "max(x*y,inf)", "sum(inf*x*y,m,1,2)"])
def test_an_infinite_kernel_is_refused(text):
    with pytest.raises(rk.InputError, match="finite"):
        rk.Kernel(text)


def test_infinity_may_be_an_end_or_a_bound():
    kernel = rk.Kernel("min(x,y,inf)*(x<inf)*integral(exp(-t^2),t,-inf,inf)")
    assert kernel([2.0]) == pytest.approx(2 * np.pi**0.5)


def test_threads_do_not_disturb_each_others_precision(monkeypatch):
    monkeypatch.setattr(threads, "CORES", 8)
    before, interval = (ctx.prec, ctx.cap), sys.getswitchinterval()
    points = np.arange(1, 801) / 16
    sys.setswitchinterval(1e-5)
    try:
        gram = rk.Kernel("(log(x)-log(y))/(x-y)")(points)
    finally:
        sys.setswitchinterval(interval)
    assert_allclose(gram.diagonal(), 1 / points, rtol=1e-15)
    assert (ctx.prec, ctx.cap) == before


def test_a_thread_that_holds_the_precision_does_not_wait_for_others():
    def precision(_):
        with working_precision(99):
            return ctx.prec

    with working_precision(200):
        assert threads.in_parallel(precision, range(50)) == [99] * 50


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("sin(11*pi*(x-y))/sin(pi*(x-y))", 1, 11),
        ("sin(13*(x-y)/2)/sin((x-y)/2)", 2 * np.pi, 13),
        ("cos(11*pi*x)/cos(pi*x)", 0.5, -11),
        ("(1-cos(r))*r^-2", 1e-9, 0.5),
    ],
)
def test_a_zero_that_floats_miss_is_no_divisor(text, x, expected):
    assert_allclose(rk.Kernel(text)([x], [0]), expected, rtol=1e-12)


def test_a_pole_that_floats_miss_is_refused():
    with pytest.raises(rk.InputError, match="no value"):
        rk.Kernel("x/sin(pi*x)")([1], [0])


def test_kernels_of_histograms_take_many_empty_bins():
    rows = np.random.default_rng(0).poisson(1, (150, 6)).astype(float)
    x, y = rows[:, None], rows[None]
    distance = "+".join(f"(x{i}-y{i})^2/(x{i}+y{i})" for i in range(1, 7))
    expected = np.exp(-((x - y) ** 2 / np.maximum(x + y, 1)).sum(axis=2) / 2)
    assert_allclose(rk.Kernel(f"exp(-({distance})/2)")(rows), expected, rtol=1e-12)
    entropy = "+".join(f"x{i}*log((x{i}+y{i})/x{i})+y{i}*log((x{i}+y{i})/y{i})" for i in range(1, 7))
    expected = (xlogy(x + y, x + y) - xlogy(x, x) - xlogy(y, y)).sum(axis=2)
    assert_allclose(rk.Kernel(entropy)(rows), expected, rtol=1e-12)


def test_denoising_names_the_row_of_the_table_and_not_of_its_sample():
    rows = np.random.default_rng(0).normal(size=(120, 2))
    rows[76] = 0
    with pytest.raises(rk.InputError, match="at row 77"):
        rk.run(
            "kpca.denoise",
            kernel=f"gaussian()*{COSINE}",
            data=dict(zip("ab", rows.T, strict=True)),
            scale="none",
        )


@pytest.mark.parametrize(
    "text",
    [
        "(1-cos(x1))/(x2*y2)",
        "(1-cos(x1))*(x2*y2)^-1",
        "(x2*y2)^-1*(x1^2/2+1)-(x2*y2)^-1",
        "(1-cos(x1))/(x2*y2)+0*y1",
    ],
)
def test_many_points_keep_the_digits_that_one_point_has(text):
    rows = np.linspace(1, 2, 12)[:, None] * [1e-9, 1e-9]
    assert_allclose(rk.Kernel(text)(rows), rows[:, :1] / rows[:, 1] / 2, rtol=1e-12)


def test_a_jump_at_a_pole_takes_no_side_by_chance():
    function = Formula("atan(1/x)")
    assert_allclose([function([-1, 0])[1], function([0, 1])[0]], [-np.pi / 2, np.pi / 2])
    with pytest.raises(rk.InputError, match="no limit"):
        function([-1, 0, 1])
    assert_allclose(Formula("x*tanh(1/x)+erf(1/x^2)")([-1, 0, 1])[1], 1)


def test_a_limit_whose_polynomials_swell_is_given_up():
    kernel = "log(1+abs(x^x-y^y))/abs(x^x-y^y)+2*x*y/(x+y)"
    with pytest.raises(rk.InputError, match="no limit is found"):
        rk.run("psd.kernel", kernel=kernel, domain="{0..3}")
