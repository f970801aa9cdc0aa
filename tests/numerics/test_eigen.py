import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

from rkhs_studio.numerics.eigen import leading_eigenpairs, with_fixed_signs
from rkhs_studio.numerics.symmetric import SinglePrecision, SymmetricTiles
from rkhs_studio.numerics.threads import CORES, in_parallel, single_blas_thread
from rkhs_studio.progress import Progress

SIZE = 500
SPECTRA = {
    "decaying": 0.7 ** np.arange(SIZE),
    "nearly flat": np.linspace(1, 0.9, SIZE),
    "six tied": np.r_[[2.0] * 6, np.linspace(1, 0, SIZE - 6)],
    "all tied": np.ones(SIZE),
    "rank three": np.r_[3.0, 2, 1, np.zeros(SIZE - 3)],
}


@pytest.mark.parametrize("name", SPECTRA)
def test_lanczos_finds_a_known_spectrum(name):
    basis = np.linalg.qr(np.random.default_rng(1).normal(size=(SIZE, SIZE)))[0]
    matrix = basis * SPECTRA[name] @ basis.T
    found = leading_eigenpairs(lambda block: matrix @ block, SIZE, 8)
    assert_allclose(found.values, SPECTRA[name][:8], atol=1e-12)
    assert_allclose(found.vectors.T @ found.vectors, np.eye(8), atol=1e-12)
    assert_allclose(
        np.linalg.norm(matrix @ found.vectors - found.vectors * found.values, axis=0),
        found.residuals,
        atol=1e-11,
    )


def test_signs_do_not_depend_on_the_order_of_the_rows():
    vectors = np.random.default_rng(2).normal(size=(30, 4))
    assert_allclose(with_fixed_signs(-vectors[::-1])[::-1], with_fixed_signs(vectors))


def test_parallel_work_keeps_its_order_and_passes_on_errors():
    assert in_parallel(abs, range(0, -50, -1)) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda value: 1 / value, range(9, -9, -1))


def test_of_several_errors_that_of_the_first_item_is_raised():
    later_has_failed = threading.Event()

    def work(item):
        if item == 0:
            later_has_failed.wait(0.2)
        later_has_failed.set()
        raise ValueError(item)

    with pytest.raises(ValueError, match="0"):
        in_parallel(work, range(4))


def test_nested_parallel_work_stays_on_its_thread():
    def threads(_):
        return {threading.get_ident(), *in_parallel(lambda _: threading.get_ident(), range(20))}

    assert [len(used) for used in in_parallel(threads, range(4))] == [1] * 4


@pytest.mark.skipif(CORES < 2, reason="One core has no other threads.")
def test_a_cancel_ends_nested_work_on_every_thread():
    class Cancelling(Progress):
        def update(self, share, doing=""):
            raise KeyboardInterrupt

    done = []
    with pytest.raises(KeyboardInterrupt):
        in_parallel(
            lambda _: in_parallel(lambda i: done.append(time.sleep(0.01)), range(999)),
            range(64),
            Cancelling(),
        )
    assert len(done) < 999


@pytest.mark.skipif(CORES < 2, reason="One core has no other threads.")
def test_a_cancel_while_waiting_ends_the_other_threads(monkeypatch):
    has_helper, join, done, helpers = threading.Event(), threading.Thread.join, [], []

    def interrupted(helper):
        helpers.append(helper)
        raise KeyboardInterrupt

    def work(_):
        if threading.current_thread() is caller:
            has_helper.wait(5)
        else:
            has_helper.set()
            in_parallel(lambda _: done.append(time.sleep(0.01)), range(999))

    caller = threading.current_thread()
    monkeypatch.setattr(threading.Thread, "join", interrupted)
    with pytest.raises(KeyboardInterrupt):
        in_parallel(work, range(2))
    join(helpers[0])
    assert len(done) < 999


def test_blas_gets_its_threads_back_when_the_last_of_overlapping_holders_goes():
    def counts():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    with threadpool_limits(2, "blas"):
        before, first, second = counts(), single_blas_thread(), single_blas_thread()
        first.__enter__()
        with second:
            held = counts()
            first.__exit__(None, None, None)
            assert counts() == held
        assert counts() == before


@pytest.mark.parametrize("copies", [2, 7, 8, 9, 17, 30])
@pytest.mark.parametrize(("size", "tolerance"), [(900, 1e-8), (900, 1e-4), (2600, 1e-6)])
def test_a_narrow_block_misses_no_copy_of_an_eigenvalue(size, tolerance, copies):
    spectrum = np.r_[3, [2.0] * copies, 1.5 * 0.9 ** np.arange(size - copies - 1)]
    pairs = leading_eigenpairs(lambda block: spectrum[:, None] * block, size, 36, tolerance)
    assert_allclose(pairs.values, spectrum[:36], rtol=tolerance)


@pytest.mark.parametrize(("constant", "unit"), [(0, 1), (1e4, 1), (0, 1e-120), (3, 1e120)])
def test_single_precision_errs_by_no_more_than_its_noise(constant, unit):
    points = np.random.default_rng(3).normal(size=(700, 5))
    matrix = unit * (points @ points.T + constant)
    rough = SinglePrecision(
        SymmetricTiles(700, lambda rows, columns, out: np.copyto(out, matrix[rows, columns]))
    )
    error = np.linalg.norm((rough.times(np.eye(700)) - matrix) / unit, 2)
    assert rough.noise / unit / 100 < error < rough.noise / unit < 1e-4
