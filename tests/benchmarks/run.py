"""The benchmark: each job beside its peer, costs by size, the window, and the breadth of the experiments.

    uv run --group peers python tests/benchmarks/run.py [jobs] [sizes] [window] [breadth] [--only TEXT]

It prints Markdown tables. Each measurement has a fresh process, and a job's time is its best round.
The exit status is 1 if a row could not be measured, or its answers disagree.
"""

import argparse
import compileall
import importlib
import os
import platform
import sys
import time
from pathlib import Path

from measuring import FAILED, duration, in_fresh_process, peak_memory, print_row, row_or_failure


def measure(module, index, side):
    """Round 0 pays for the imports and gives the memory, which the watcher would cost the others time for."""
    job = importlib.import_module(module).JOBS[index]
    work, given = getattr(job, side), job.prepare(0)
    _, memory = peak_memory(lambda: work(given))
    times = []
    for number in range(1, job.rounds + 1):
        given = job.prepare(number)
        start = time.perf_counter()
        answer = work(given)
        times.append(time.perf_counter() - start)
    return min(times), memory, answer


def _outcome(is_met):
    return "met" if is_met else "**missed**"


def report_job(module, index, job):
    seconds, memory, answer = in_fresh_process(measure, module, index, "ours")
    cells, used, theirs = ["", "", ""], f"{memory / 1e6:.0f}", None
    goal = f"{duration(job.seconds)}: {_outcome(seconds <= job.seconds)}" if job.seconds else ""
    if job.peer:
        peer_seconds, peer_memory, theirs = in_fresh_process(measure, module, index, "peer")
        ratio = peer_seconds / seconds
        cells = [job.peer_name, duration(peer_seconds), f"{ratio:.3g}"]
        used += f" ({peer_memory / 1e6:.0f})"
        if job.times_faster:
            goal = f"{job.times_faster:.2g}×: {_outcome(ratio >= job.times_faster)}"
    row = job.name, duration(seconds), *cells, goal, used
    with row_or_failure(", ".join(filter(None, row))):  # The times are worth having even so.
        print_row(*row, job.agree(answer, theirs, job.prepare(job.rounds)))


def compare(only):
    print("\n| Job | Time | Peer | Its time | Times faster | Goal | Peak MB (peer's) | Agreement |")
    print("|---|---:|---|---:|---:|---|---:|---|", flush=True)
    for module in sorted(path.stem for path in Path(__file__).parent.glob("jobs_*.py")):
        with row_or_failure(module):
            for index, job in enumerate(importlib.import_module(module).JOBS):
                if only.lower() in job.name.lower() or only == module:
                    with row_or_failure(job.name):
                        report_job(module, index, job)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["jobs", "sizes", "window", "breadth"])
    parser.add_argument(
        "--only", default="", help="just the rows whose names hold this text, or a file such as jobs_psd"
    )
    arguments = parser.parse_args()
    for source in ("rkhs_studio", "plugins"):  # An installed studio has its bytecode; a checkout may lack it.
        compileall.compile_dir(Path(__file__).parents[2] / source, quiet=1)
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in arguments.parts:
        start = time.perf_counter()
        (compare if part == "jobs" else importlib.import_module(part).report)(arguments.only)
        print(f"\n`{part}` took {time.perf_counter() - start:.0f} s.", flush=True)
    return int(bool(FAILED))


if __name__ == "__main__":
    sys.exit(main())
