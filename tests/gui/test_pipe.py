"""What crosses between the window and a worker arrives as it was sent."""

import multiprocessing
import threading
from pathlib import Path

import numpy as np
import pytest

from rkhs_studio.data.held import FileSnapshot
from rkhs_studio.gui.worker.process import receive, send


def test_large_arrays_and_files_arrive_whole_and_in_order():
    rows = np.asfortranarray(np.random.default_rng(0).normal(size=(100_003, 3)))
    file = FileSnapshot("a.csv", Path("a.csv"), "", b"1,2\n" * 500_000)
    ours, theirs = multiprocessing.Pipe()
    threading.Thread(target=lambda: (send(theirs, (rows, file)), send(theirs, "next"))).start()
    arrived, snapshot = receive(ours)
    assert np.array_equal(arrived, rows) and receive(ours) == "next"
    assert type(snapshot.content) is bytes and snapshot.content == file.content


def test_a_sender_that_dies_halfway_is_noticed():
    ours, theirs = multiprocessing.Pipe()
    theirs.send((b"", [1 << 21]))
    theirs.close()
    with pytest.raises((EOFError, OSError)):
        receive(ours)
