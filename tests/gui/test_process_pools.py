import multiprocessing
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

pytestmark = pytest.mark.usefixtures("trial_plugin")
METHODS = [method for method in ("spawn", "fork") if method in multiprocessing.get_all_start_methods()]


def pool_at(gate, qtbot):
    def members():
        return [psutil.Process(int(path.suffix[1:])) for path in gate.parent.glob(f"{gate.name}.*")]

    qtbot.waitUntil(lambda: len(members()) == 2, timeout=60_000)
    return members()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def gate(tmp_path):
    yield tmp_path / "gate"
    (tmp_path / "gate").touch()


@pytest.mark.parametrize("method", METHODS)
def test_a_plugin_computes_in_a_process_pool(studio, method):
    assert studio.show_experiment("trial.pooled", method=method).values["word"] == "25"


@pytest.mark.parametrize("ending", ["cancel", "close", "edit", "death of the worker"])
def test_no_process_of_a_pool_outlives_its_computation(studio, qtbot, gate, ending):
    studio.work.open("trial.pooled", {"gate": str(gate), "method": METHODS[-1]})
    pool = pool_at(gate, qtbot)
    {
        "cancel": studio.commands["Cancel"].trigger,
        "close": studio.close,
        "edit": lambda: studio.work.edit({"gate": ""}),
        "death of the worker": studio.compute_worker.process.handle.kill,
    }[ending]()
    qtbot.waitUntil(lambda: all(map(has_ended, pool)), timeout=30_000)


def test_no_process_outlives_a_window_that_is_killed(trial_plugin, qtbot, gate):
    words = [sys.executable, "-m", "rkhs_studio", "open", "trial.pooled", f"--gate={gate}"]
    with subprocess.Popen(words, env=os.environ | {"PYTHONPATH": str(trial_plugin)}) as window:
        try:
            pool = pool_at(gate, qtbot)
            family = psutil.Process(window.pid).children(recursive=True)
        finally:
            window.kill()
    assert set(pool) < set(family)
    qtbot.waitUntil(lambda: all(map(has_ended, family)), timeout=30_000)


def test_a_worker_that_prepares_a_faulty_experiment_reports_the_fault(studio):
    studio.compute_worker.warm_up("trial.faulty")
    studio.show_experiment("trial.faulty")
    assert "slip" in str(studio.runner.error)
