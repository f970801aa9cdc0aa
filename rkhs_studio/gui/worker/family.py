"""A worker may start processes, as a plugin's pool does. None of them outlives it, nor it the window."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess
from typing import Any


@contextmanager
def lead_family(connection: Any) -> Iterator[None]:
    """Entered by the worker, for all its life. `connection` is its pipe to the window."""
    # The window counts it as a daemon, so as not to wait for it. But a daemon may start no process.
    multiprocessing.current_process().daemon = False
    if sys.platform != "win32":
        os.setpgid(0, 0)
        # A child that held the pipe open would hide the worker's death from the window.
        os.register_at_fork(after_in_child=connection.close)
    threading.Thread(target=_follow_window, daemon=True).start()
    yield
    _end_own_family()


def end_family(worker: BaseProcess) -> None:
    """Called by the window, for a worker that is alive or has just died."""
    assert worker.pid
    if sys.platform == "win32":
        _kill_descendants(worker.pid)
    worker.kill()
    if sys.platform != "win32":
        with suppress(OSError):  # It had no group yet, or that is empty.
            os.killpg(worker.pid, signal.SIGKILL)


def _follow_window() -> None:
    if window := multiprocessing.parent_process():
        window.join()
        _end_own_family()


def _end_own_family() -> None:
    if sys.platform == "win32":
        _kill_descendants(os.getpid())
        os._exit(0)
    else:
        os.killpg(os.getpid(), signal.SIGKILL)


def _kill_descendants(pid: int) -> None:
    """Windows has no groups to signal."""
    import psutil

    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()
