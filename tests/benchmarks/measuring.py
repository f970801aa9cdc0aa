"""What the parts of the benchmark share: fresh processes, peak memory, and the rows of a table."""

import multiprocessing
import threading
import traceback
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

import psutil

#: The titles of the rows that could not be measured.
FAILED = []


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_memory(work):
    """The answer, and how far the process's resident memory rose while it was made."""
    process, finished = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def watch():
        while not finished.wait(0.005):
            samples.append(process.memory_info().rss)

    (watcher := threading.Thread(target=watch)).start()
    try:
        answer = work()
    finally:
        finished.set()
        watcher.join()
    return answer, max(*samples, process.memory_info().rss) - samples[0]


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def judged(seconds, goal):
    return duration(seconds) if seconds <= goal else f"**{duration(seconds)}**"


def print_row(*cells):
    print("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |", flush=True)


def print_heading(*titles):
    print()
    print_row(*titles)
    print("|---|" + "---:|" * (len(titles) - 1), flush=True)


@contextmanager
def row_or_failure(title):
    """A failure takes the place of its row, and the benchmark goes on."""
    try:
        yield
    except Exception as error:
        FAILED.append(title)
        traceback.print_exc()
        print_row(title, f"**failed**: {error!r:.200}")
