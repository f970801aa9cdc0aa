"""The benchmark: each job beside its peer, then the window and the breadth of the experiments.

    uv run python tests/benchmarks/run.py [jobs] [window] [breadth] [--only TEXT]

It prints Markdown tables. Each measurement has a fresh process, and a job's time is its best round.
"""

import argparse
import importlib
import multiprocessing
import os
import platform
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil


def all_jobs():
    modules = sorted(path.stem for path in Path(__file__).parent.glob("jobs_*.py"))
    return [job for name in modules for job in importlib.import_module(name).JOBS]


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


def measure(index, side):
    """Round 0 pays for the imports and gives the memory, which the watcher would cost the others time for."""
    job = all_jobs()[index]
    work, given = getattr(job, side), job.prepare(0)
    _, memory = peak_memory(lambda: work(given))
    times = []
    for number in range(1, job.rounds + 1):
        given = job.prepare(number)
        start = time.perf_counter()
        answer = work(given)
        times.append(time.perf_counter() - start)
    return min(times), memory, answer


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def compare(only):
    print("| Job | Time | Peer | Its time | Times faster | Goal | Peak MB (peer's) | Agreement |")
    print("|---|---:|---|---:|---:|---|---:|---|")
    for index, job in enumerate(all_jobs()):
        if only.lower() not in job.name.lower():
            continue
        seconds, memory, answer = in_fresh_process(measure, index, "ours")
        cells, used, theirs = ["", "", ""], f"{memory / 1e6:.0f}", None
        goal = (
            f"{duration(job.seconds)}: {'met' if seconds <= job.seconds else '**missed**'}"
            if job.seconds
            else ""
        )
        if job.peer:
            peer_seconds, peer_memory, theirs = in_fresh_process(measure, index, "peer")
            ratio = peer_seconds / seconds
            cells, used = (
                [job.peer_name, duration(peer_seconds), f"{ratio:.3g}"],
                f"{used} ({peer_memory / 1e6:.0f})",
            )
            if job.times_faster:
                goal = f"{job.times_faster:.2g}×: {'met' if ratio >= job.times_faster else '**missed**'}"
        agreement = job.agree(answer, theirs, job.prepare(job.rounds))
        row = [job.name, duration(seconds), *cells, goal, used, agreement]
        print("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["jobs", "window", "breadth"])
    parser.add_argument("--only", default="", help="just the jobs or experiments whose names hold this text")
    arguments = parser.parse_args()
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in arguments.parts:
        print()
        (compare if part == "jobs" else importlib.import_module(part).report)(arguments.only)


if __name__ == "__main__":
    main()
