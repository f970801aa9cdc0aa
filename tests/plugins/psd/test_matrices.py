from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

import rkhs_studio as rk
from rkhs_psd import definiteness
from rkhs_psd.given import GivenNumbers
from rkhs_psd.gram import pointwise
from rkhs_psd.rank import experiment as rank_experiment
from rkhs_studio.kernels.kernel import Kernel


def as_matrix(table):
    return np.array(list(table.values())).T


def with_spectrum(values, seed=0):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(len(values),) * 2))[0]
    return (turn * values) @ turn.T


@pytest.mark.parametrize(
    ("text", "code", "rank"),
    [
        ("1e18,0,0\n0,1,2\n0,2,1\n", "not_psd", 3),
        ("1e18,0\n0,1e-18\n", "positive_definite", 2),
        ("0.1,0.2\n0.2,0.4\n", "psd", 1),
        ("0,0\n0,0\n", "psd", 0),
        ("0,1\n1,0\n", "not_psd", 2),
        ("5\n", "positive_definite", 1),
        ("[[1, 2], [2, 1]]", "not_psd", 2),
        ("2 1; 1 2", "positive_definite", 2),
        ("1,1/3\n1/3,1/9\n", "psd", 1),
        (",0,1\n0,2,1\n1,1,2\n", "positive_definite", 2),
        ("id,b\n1,1\n1,1\n", "psd", 1),
        (",a,b\nb,1,2\na,2,1\n", "positive_definite", 2),
        ("2,9\n1,2\n", "not_symmetric", None),
    ],
)
def test_small_matrices_get_their_exact_verdict(text, code, rank):
    result = rk.run("psd.matrix", data=text)
    assert (result.verdict.code, result.values["rank"]) == (code, rank)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (",a,b,c\na,1,,0\nb,0,1,0\nc,0,0,1\n", "row a, column b is missing"),
        ("1,2,3\n4,5,7\n", "square"),
        (np.array([[1, np.inf], [0, 1]]), "row 1, column 2 is infinite"),
    ],
)
def test_a_faulty_matrix_is_refused_with_the_place(data, message):
    with pytest.raises(rk.InputError, match=message):
        rk.run("psd.matrix", data=data)


@given(st.integers(3, 30), st.integers(1, 2), st.integers(0, 99), st.sampled_from([np.float64, np.float32]))
def test_a_rounded_gram_matrix_is_psd_with_its_true_rank(size, rank, seed, kind):
    random = np.random.default_rng(seed)
    factor = (random.normal(size=(size, rank)) * 10.0 ** random.integers(-5, 5, (size, 1))).astype(kind)
    result = rk.run("psd.matrix", data=factor @ factor.T)
    assert (result.verdict.code, result.values["rank"]) == ("psd", rank)


@pytest.mark.parametrize("size", [5, 60, 320])
@pytest.mark.parametrize("least", [-1e-7, -0.5])
def test_a_witness_gives_a_negative_form(size, least):
    matrix = with_spectrum([least, *np.linspace(1, 2, size - 1)])
    result = rk.run("psd.matrix", data=matrix)
    c = result.tables["witness"]["c"].astype(float)
    assert (result.verdict.code, result.verdict.basis) == ("not_psd", "proof") and c @ matrix @ c < 0
    assert result.values["min_eigenvalue"] == pytest.approx(least, rel=1e-6)
    assert_allclose(
        as_matrix(result.tables["repaired"]), with_spectrum([0, *np.linspace(1, 2, size - 1)]), atol=1e-13
    )


@pytest.mark.parametrize("rows", [[3, 70, 90], [130, 200, 250], [5, 260, 399]])
def test_three_faulty_rows_are_found_in_a_large_matrix(rows):
    matrix = np.eye(400)
    matrix[np.ix_(rows, rows)] = 1.6 * np.eye(3) - 0.6
    result = rk.run("psd.matrix", data=matrix)
    c = result.tables["witness"]["c"]
    assert result.verdict.basis == "proof" and np.flatnonzero(c).tolist() == rows and c @ matrix @ c < 0


def test_an_npy_file_is_proved_positive_definite(tmp_path):
    matrix = with_spectrum(np.linspace(1e-6, 1, 200))
    np.save(tmp_path / "k.npy", (matrix + matrix.T) / 2)
    verdict = rk.run("psd.matrix", data=tmp_path / "k.npy").verdict
    assert (verdict.code, verdict.basis) == ("positive_definite", "proof")


@pytest.mark.parametrize("scale", [1, 30])
@pytest.mark.parametrize("floor", [None, 0, 0.1])
def test_the_nearest_correlation_matrix_agrees_with_alternating_projections(scale, floor):
    matrix = np.random.default_rng(1).uniform(-scale, scale, (7, 7))
    matrix = expected = (matrix + matrix.T) / 2
    correction = np.zeros((7, 7))
    for _ in range(3000):
        values, vectors = np.linalg.eigh(start := expected - correction)
        expected = (vectors * np.maximum(values, floor or 0)) @ vectors.T
        correction = expected - start
        np.fill_diagonal(expected, 1)
    table = rk.run("psd.matrix", data=matrix, floor=floor).tables["correlation"]
    assert_allclose(as_matrix(table), expected, atol=1e-7)


@pytest.mark.parametrize("floor", [None, 1e-300, 1e-3])
@pytest.mark.parametrize("seed", range(10))
def test_a_repair_can_be_factored_and_keeps_its_floor(seed, floor):
    random, size = np.random.default_rng(seed), 2 + seed**2
    half, scales = (
        random.uniform(-1, 1, (size, size)),
        10 ** random.uniform(-seed, seed, size) if seed % 2 else 1,
    )
    matrix = np.triu(half, 1) + np.triu(half, 1).T + np.eye(size) if seed % 3 else half[:, :2] @ half[:, :2].T
    result = rk.run("psd.matrix", data=matrix * np.outer(scales, scales), floor=floor, rescale=True)
    repaired, correlation = (as_matrix(result.tables[name]) for name in ("repaired", "correlation"))
    for one in (repaired, correlation):
        assert (one == one.T).all()
        np.linalg.cholesky(one - (floor or 0) * np.eye(size))
    assert (np.diagonal(correlation) == 1).all()
    if not seed % 2:
        assert result.values["repaired_min_eigenvalue"] > 0
        assert_allclose(result.values["repaired_min_eigenvalue"], np.linalg.eigvalsh(repaired)[0], atol=1e-11)


def test_a_repair_changes_no_more_than_it_must():
    def repaired(data, **more):
        return as_matrix(rk.run("psd.matrix", data=data, **more).tables["repaired"])

    assert (repaired("2,-1\n-1,2\n") == [[2, -1], [-1, 2]]).all()
    assert (repaired("1,2\n2,4\n", floor=0) == [[1, 2], [2, 4]]).all()
    assert_allclose(repaired("2,-1\n-1,2\n", floor=2), [[2.5, -0.5], [-0.5, 2.5]])
    assert_allclose(repaired("1e18,0,0\n0,1,2\n0,2,1\n")[1:, 1:], 1.5, rtol=1e-12)
    for singular in ("0,0\n0,-1\n", "0,0\n0,0\n", "0,1\n1,0\n"):
        np.linalg.cholesky(repaired(singular))
    assert "correlation" not in rk.run("psd.matrix", floor=1.5).tables


@pytest.mark.parametrize(
    ("kernel", "points", "code", "rank"),
    [
        ("linear()", [[1, 0], [0, 1]], "positive_definite", 2),
        ("linear()", [[0.1, 0.2], [0.3, 0.6], [1, 2]], "psd", 1),
        ("gaussian(sigma=1e6)", [[0], [1], [2], [3]], "positive_definite", 4),
        ("gaussian(sigma=1)", [[0], [1], [1]], "psd", 2),
        ("exp(-r^3)", [[0], [0.5], [1]], "not_psd", 3),
        ("x*y^2", [[1], [2]], "not_symmetric", None),
    ],
)
def test_a_gram_matrix_is_judged_by_its_true_entries(kernel, points, code, rank):
    result = rk.run("psd.gram", kernel=kernel, data=np.array(points))
    assert (result.verdict.code, result.verdict.basis, result.values["rank"]) == (code, "proof", rank)


def test_points_are_never_scaled():
    result = rk.run("psd.gram", kernel="gaussian(sigma=2)", data="t\n1790000000\n1790000003\n")
    assert_allclose(result.tables["gram"]["1"], [1, np.exp(-9 / 8)], rtol=1e-14)


@pytest.mark.parametrize("count", [1, 2, 9, 10])
def test_spaced_points_match_the_plain_matrix(count):
    result = rk.run("psd.rank", sigma=2, spacing=1.5, count=count)
    steps = np.arange(count)
    ratio = np.exp(-(1.5**2) / 8)
    matrix = ratio ** (np.subtract.outer(steps, steps) ** 2)
    values = result.tables["spectrum"]["eigenvalue"]
    assert result.values["row_sum"] == pytest.approx(matrix.sum(axis=1).max() - 1)
    assert_allclose(values[::-1], np.linalg.eigvalsh(matrix), atol=1e-13)
    assert values.prod() == pytest.approx(np.prod((1 - ratio ** (2 * steps[1:])) ** (count - steps[1:])))


@pytest.mark.parametrize(("row_sum", "is_said"), [(arb(1.5), True), (arb(1, 0.1), False)])
def test_the_discs_are_said_to_reach_zero_only_if_balls_show_it(monkeypatch, row_sum, is_said):
    monkeypatch.setattr(rank_experiment, "enclosed_row_sum", lambda *_: row_sum)
    text = rk.run("psd.rank", spacing=1 + is_said / 10).verdict.text
    assert "determinant" in text and ("discs reach 0" in text) == is_said


def test_floats_lose_the_rank_of_close_points_and_the_proof_does_not():
    values = rk.run("psd.rank", spacing=0.05, count=50).values
    assert values["numerical_rank"] < 20 and values["rank"] == 50


@pytest.mark.parametrize(
    ("data", "code", "basis"),
    [
        ("[[1,1],[1,0.99999999999999999999]]", "not_psd", "proof"),
        ("[[1,1],[1,1.00000000000000000001]]", "positive_definite", "proof"),
        ("[[1,1],[1,1.00000000000000000000]]", "psd", "proof"),
        ("[[1,1],[1,0.9999999999999999]]", "not_psd", "proof"),
        ("[[1,0],[0,-1e-400]]", "not_psd", "proof"),
        ("[[0.89,-0.5200000000000000000001],[-0.52,0.97]]", "not_symmetric", "proof"),
        ("[[0.89,-0.520],[-0.52,0.97]]", "positive_definite", "proof"),
        ("1,1\n1,0.99999999999999999999\n", "not_psd", "proof"),
        ("1;0,5\n0,5;0,25\n", "psd", "proof"),
        ("100%,50%\n50%,25%\n", "psd", "proof"),
        # These may be floats that were printed, so a fault within rounding does not count.
        ("1,1\n1,0.9999999999999999\n", "psd", "numerical"),
        ("1,1\n1,9.999999999999998890e-01\n", "psd", "numerical"),
        ("1,0.3333333333333333\n0.3333333333333333,0.1111111111111111\n", "psd", "numerical"),
        ("2,0.30000000000000004\n0.3,2\n", "positive_definite", "numerical"),
        ("2,0.1\n1.000000000000000056e-01,2\n", "positive_definite", "numerical"),
        # These floats are not the numbers that they print as.
        ([[0.1, 0.3], [0.3, 0.9]], "psd", "numerical"),
        ([[0.1, 0.2], [0.2, 0.4]], "psd", "proof"),
        ([[10**17, 10**17], [10**17, 10**17 - 1]], "not_psd", "proof"),
        ([[2.0**60, 2**59 + 1], [2**59, 2**60]], "positive_definite", "numerical"),
        (np.array([[2**60, 2**59 + 1], [2**59, 2**60]]), "not_symmetric", "proof"),
        (np.array([[2**60, 2**52], [2**52, 2**60]]), "positive_definite", "proof"),
        # The last entry rounds up by two thirds.
        ("1,2e-162\n2e-162,3e-324\n", "not_psd", "proof"),
        ("1,1e-162\n1e-162,3e-324\n", "positive_definite", "proof"),
        ([[1e18, 2e18], [1e18, 1e18]], "not_symmetric", "proof"),
        ([[1e18, 2e18], [2e18, 1e18]], "not_psd", "proof"),
    ],
)
def test_a_proof_is_about_the_numbers_that_were_given(data, code, basis):
    verdict = rk.run("psd.matrix", data=data).verdict
    assert (verdict.code, verdict.basis) == (code, basis)


@pytest.mark.parametrize(
    ("kernel", "points", "code", "basis", "rank"),
    [
        ("gaussian(sigma=1)", "x\n1\n1.00000000000000000001\n", "positive_definite", "proof", 2),
        ("gaussian(sigma=1)", "x\n1\n1.00000000000000000000\n", "psd", "proof", 1),
        ("gaussian(sigma=1)", np.array([[1e17], [1e17]]), "psd", "numerical", 1),
        ("linear()", "a,b\n0.1,0.3\n0.3,0.9\n", "psd", "proof", 1),
        ("linear()", np.array([[0.1, 0.3], [0.3, 0.9]]), "psd", "numerical", 1),
        ("1-abs(x-y)", "x\n0\n2.00000000000000000001\n", "not_psd", "proof", 1),
        ("1-abs(x-y)", "x\n0\n2\n", "psd", "proof", 1),
        ("max(x,y)", "x\n1\n2\n1\n2\n", "not_psd", "proof", 2),
        ("cos(x-y)", "x\n1\n2\n3\n", "psd", "numerical", 2),
        ("exp(-r^2)+1e-20*x", "x\n0\n0\n1\n2\n", "not_symmetric", "proof", None),
        ("x*y^2", np.array([[1e17], [2e17]]), "not_symmetric", "numerical", None),
        ("max(x,y)", np.array([[1e17], [2e17]]), "not_psd", "numerical", 2),
    ],
)
def test_a_gram_matrix_is_that_of_the_points_that_were_given(kernel, points, code, basis, rank):
    result = rk.run("psd.gram", kernel=kernel, data=points)
    assert (result.verdict.code, result.verdict.basis, result.values["rank"]) == (code, basis, rank)


@pytest.mark.parametrize(
    ("experiment", "parameters"),
    [
        ("gram", {"kernel": "gaussian(sigma=50)", "data": np.arange(30.0)[:, None]}),
        (
            "matrix",
            {"data": "".join(",".join(f"1/{i + j + 1}" for j in range(20)) + "\n" for i in range(20))},
        ),
        ("rank", {"count": 60, "spacing": 0.2}),
    ],
)
def test_a_definite_matrix_shows_no_negative_eigenvalue(experiment, parameters):
    result = rk.run(f"psd.{experiment}", **parameters)
    assert result.verdict.code in ("positive_definite", "full_rank")
    assert result.values["min_eigenvalue"] >= 0 and min(result.tables["spectrum"]["eigenvalue"]) >= 0


@pytest.mark.parametrize(
    ("kernel", "place"),
    [
        ("dot(x,y)/(dot(x,x)+dot(y,y)-dot(x,y))", "row 2"),
        ("dot(x,y)/(norm(x)*norm(y))", "row 2"),
        ("1/(x1+y1-3)", "x = 1, y = 2"),
    ],
)
def test_a_kernel_without_a_value_is_refused_with_the_rows(kernel, place):
    with pytest.raises(rk.InputError, match=place):
        rk.run("psd.gram", kernel=kernel, data="a,b\n1,0\n0,0\n0,1\n2,1\n")


def test_a_bound_in_a_proved_sentence_is_rounded_up():
    result = rk.run("psd.rank", sigma=1.8, spacing=2.2284, count=4)
    assert "at most 0.977" in result.verdict.text and 0.976 < result.values["row_sum"] < 0.977


@pytest.mark.parametrize(("last", "is_refuted"), [(0.999, True), (1, False)])
def test_a_direction_counts_only_if_its_form_is_negative(last, is_refuted):
    square = definiteness.Symmetrized(GivenNumbers(np.array([[1.0, 1], [1, last]])))
    found = definiteness._refuted(square, definiteness.in_floats(square), np.arange(2), [1, -1])
    assert (found is not None) == is_refuted


@pytest.mark.parametrize(
    ("cell", "outruns"), [("0.50000000000000000001", True), ("1/2", False), (None, False)]
)
def test_only_a_long_decimal_outruns_its_float(cell, outruns):
    assert GivenNumbers(np.array([[0.5]]), np.array([[cell]], dtype=object)).outruns_floats() == outruns


@pytest.mark.parametrize(("place", "is_certain"), [(0.2, True), (0.1, False)])
def test_a_fault_must_be_there_for_a_float_and_for_what_it_prints_as(place, is_certain):
    """The float 0.1 is a little above 1/10."""
    points, tree = GivenNumbers(np.array([[place], [0]])), Kernel("x*(1-10*x)").scalar(1)
    seen = definiteness.Definiteness("psd", np.zeros(2), 0, None)
    assert (pointwise._asymmetric(tree, points, seen, (0, 1)) is not None) == is_certain
    assert (pointwise._refuted(tree, points, seen, np.array([0]), [1]) is not None) == is_certain


def test_a_floor_far_above_the_entries_is_kept_despite_rounding():
    table = rk.run("psd.matrix", data="1e-300,2e-300\n2e-300,1e-300\n", floor=0.05).tables["repaired"]
    np.linalg.cholesky(np.array(list(table.values())[-2:]) - 0.05 * np.eye(2))


def test_a_witness_spans_rows_of_very_different_sizes():
    scales = np.array([2.0**40, 2.0**-40])
    result = rk.run("psd.matrix", data=np.array([[1, 1.5], [1.5, 1]]) * scales[:, None] * scales)
    a, b = (int(c) * Fraction(scale) for c, scale in zip(result.tables["witness"]["c"], scales, strict=True))
    assert result.verdict.basis == "proof" and a * a + 3 * a * b + b * b < 0


@pytest.mark.parametrize(
    "data", ["1,10^2\n10^2,1\n", "1,sqrt(2)\nsqrt(2),1\n", "1/2,a,b\na,1,0\nb,0,1\n", "1 pi\npi 1\n"]
)
def test_entries_that_are_formulas_are_not_taken_for_names(data):
    with pytest.raises(rk.InputError, match="is not a number"):
        rk.run("psd.matrix", data=data)


def test_names_may_stand_beside_a_number_if_the_header_is_declared():
    result = rk.run("psd.matrix", data="0,a,b\na,2,1\nb,1,2\n", header="yes")
    assert (result.verdict.code, result.values["rank"]) == ("positive_definite", 2)
