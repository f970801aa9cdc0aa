"""Holds proved verdicts against the oracle, and prints the failures and the counts.

uv run python -m tests.campaign [--seeds FIRST END] [--family PREFIX ...] [--record FILE]
"""

import argparse
import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from .families import FAMILIES
from .runner import STATUSES, Runner


def print_counts(runner):
    counts, seconds = Counter(), Counter()
    for outcome in runner.outcomes.values():
        for row in (outcome.experiment, "all"):
            counts[row, outcome.status] += 1
            seconds[row] += outcome.seconds
    print(f"{'':24}" + "".join(f"{heading:>10}" for heading in (*STATUSES, "seconds")))
    for row in sorted(seconds, key=lambda row: (row == "all", row)):
        cells = [*(counts[row, status] for status in STATUSES), round(seconds[row])]
        print(f"{row:24}" + "".join(f"{cell:10,}" for cell in cells))
    print(f"The topics were compared on {runner.comparisons:,} kernels.")


def main():
    parser = argparse.ArgumentParser("python -m tests.campaign", description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 145), metavar=("FIRST", "END"))
    parser.add_argument("--family", nargs="+", default=[""], help=f"starts of: {', '.join(FAMILIES)}")
    parser.add_argument("--record", type=Path, help="a file for every outcome, as lines of JSON")
    arguments = parser.parse_args()
    families = [name for name in FAMILIES if name.startswith(tuple(arguments.family))]
    if not families:
        parser.error("no family starts so")
    runner, printed = Runner(), 0
    for seed in range(*arguments.seeds):
        for family in families:
            runner.draw(family, seed)
        for failure in runner.failures[printed:]:
            print(failure, flush=True)
            printed += 1
    print_counts(runner)
    if arguments.record:
        lines = (json.dumps(asdict(outcome), default=str) + "\n" for outcome in runner.outcomes.values())
        arguments.record.write_text("".join(lines), "utf-8")
    return 1 if printed else 0


if __name__ == "__main__":
    raise SystemExit(main())
