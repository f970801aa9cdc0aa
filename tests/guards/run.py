"""Switches the proof code's guards off one at a time, and lists those that no test notices.

    uv run python tests/guards/run.py [SOURCE ...] [--tests PATH ...] [--list]

A SOURCE is a file or a folder; the default is all the proof code. switches.py says what a guard is. The tests
run once, to see which of them each guard stops. Then they run with that guard off, the quickest first, until
one fails. That test is remembered in .pytest_cache. The next time, the others run only if the remembered ones
leave a guard unnoticed. It needs `fork`.
"""

import argparse
import builtins
import importlib
import os
import pickle
import resource
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from multiprocessing import RawValue
from pathlib import Path

from switches import SWITCH, Switches

ROOT = Path(__file__).parents[2]
PSD = ["tests/kernels", "tests/plugins/psd"]
UNIVERSALITY, MERCER = ["tests/plugins/universality"], ["tests/plugins/mercer"]
REPRESENTER, WEIERSTRASS = ["tests/plugins/representer"], ["tests/plugins/weierstrass", "tests/numerics"]
#: Patterns for the files that proofs rest on, each with the tests that must guard them.
PROOF_CODE = {
    "rkhs_studio/formula/enclosures/*.py": ["tests/formula"],
    "rkhs_studio/formula/structure.py": ["tests/formula", *PSD, *UNIVERSALITY],
    "rkhs_studio/formula/finite_sums.py": ["tests/formula"],
    "rkhs_studio/formula/ranges.py": ["tests/formula"],
    "rkhs_studio/calculus/**/*.py": ["tests/calculus", "tests/kernels/proofs"],
    "rkhs_studio/calculus/domain_parser.py": ["tests/formula/test_domains.py"],
    "rkhs_studio/numerics/holomorphic.py": ["tests/calculus"],
    "rkhs_studio/numerics/enclosure.py": WEIERSTRASS,
    "rkhs_studio/kernels/referee/*.py": [*PSD, *UNIVERSALITY, *MERCER, *REPRESENTER, *WEIERSTRASS],
    "rkhs_studio/kernels/psd/rules/*.py": PSD,
    "rkhs_studio/kernels/psd/status.py": PSD,
    "rkhs_studio/kernels/psd/general/*.py": ["tests/kernels/test_general_questions.py"],
    "rkhs_studio/kernels/psd/witness/certificate.py": PSD,
    "rkhs_studio/kernels/psd/witness/elimination.py": PSD,
    "rkhs_studio/kernels/psd/witness/precise.py": PSD,
    "plugins/rkhs_psd/definiteness.py": PSD,
    "plugins/rkhs_psd/given.py": PSD,
    "plugins/rkhs_psd/gram/pointwise.py": PSD,
    "plugins/rkhs_psd/rank/experiment.py": PSD,
    "plugins/rkhs_universality/cholesky.py": UNIVERSALITY,
    "plugins/rkhs_universality/continuity/experiment.py": UNIVERSALITY,
    "plugins/rkhs_universality/check/**/*.py": UNIVERSALITY,
    "plugins/rkhs_universality/finite_rank.py": UNIVERSALITY,
    "plugins/rkhs_universality/subalgebra.py": UNIVERSALITY,
    "plugins/rkhs_universality/parts.py": UNIVERSALITY,
    "plugins/rkhs_universality/spelling.py": UNIVERSALITY,
    "rkhs_studio/kernels/entries.py": [*PSD, *UNIVERSALITY],
    "rkhs_studio/kernels/dependence.py": [*PSD, *UNIVERSALITY, *MERCER],
    "plugins/rkhs_mercer/norm/rules/*.py": MERCER,
    "plugins/rkhs_mercer/norm/sphere/[dpr]*.py": MERCER,
    "plugins/rkhs_mercer/eigen/funk_hecke.py": MERCER,
    "plugins/rkhs_mercer/eigen/rotations.py": MERCER,
    "plugins/rkhs_mercer/membership.py": MERCER,
    "plugins/rkhs_mercer/series/convergence.py": MERCER,
    "plugins/rkhs_mercer/series/sequences.py": MERCER,
    "plugins/rkhs_mercer/series/study.py": MERCER,
    "plugins/rkhs_mercer/series/totals.py": MERCER,
    "plugins/rkhs_representer/hypotheses/*.py": REPRESENTER,
    "plugins/rkhs_representer/objective/theorems.py": REPRESENTER,
    "plugins/rkhs_representer/projection/experiment.py": REPRESENTER,
    "plugins/rkhs_weierstrass/minimax/experiment.py": WEIERSTRASS,
    "plugins/rkhs_weierstrass/best_polynomial.py": WEIERSTRASS,
    "plugins/rkhs_weierstrass/network/floor.py": WEIERSTRASS,
}
#: These only suggest what to prove, or show it.
NOT_PROOF_CODE = ("candidates.py", "display.py", "plots.py", "screening.py", "zeros.py")
#: A guard whose absence makes a test run this many times as long, plus these seconds, is noticed by that.
SLOWNESS, GRACE = 10, 10
MAX_MEMORY = 6 << 30


class State:
    off = None
    fired = set()  # noqa: RUF012


def switch(key, value, passing):
    if bool(value) == passing:
        return value
    State.fired.add(key)
    return passing if key == State.off else value


def install(switched):
    """Has these files imported with their switches."""
    plain = SourceFileLoader.get_code

    def get_code(loader, name):
        tree = switched.get(Path(loader.path))
        return compile(tree.tree, loader.path, "exec") if tree else plain(loader, name)

    SourceFileLoader.get_code = get_code
    setattr(builtins, SWITCH, switch)


def in_child(work):
    """What the function returns in a process of its own, or None if that crashes or runs out of time."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
            with open(writing, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        sent = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(sent) if sent else None


def passes(item, seconds=0):
    from _pytest.runner import runtestprotocol

    from rkhs_studio.caches import clear_caches

    clear_caches()
    State.fired = set()
    signal.setitimer(signal.ITIMER_PROF, seconds)
    return not any(report.failed for report in runtestprotocol(item, log=False))


class Plugin:
    def __init__(self, guards):
        self.guards, self.survivors = guards, None

    def pytest_runtestloop(self, session):
        from hypothesis import Phase, settings

        settings.register_profile("unshrunk", settings.default, phases=[Phase.explicit, Phase.generate])
        settings.load_profile("unshrunk")
        self.items = {item.nodeid: item for item in session.items if "qtbot" not in item.fixturenames}
        self.cache = session.config.cache
        self.known = self.cache.get("guards/noticed_by", {})
        remembered = {self.known.get(guard.key) for guard in self.guards} & self.items.keys()
        left, tried = self.guards, Counter()
        for names in (remembered, self.items.keys() - remembered):
            if left:
                self.survey = self._survey(names)
                left = [guard for guard in left if not self._is_noticed(guard, tried)]
        for guard in left:
            why = f"{tried[guard]} tests pass without it" if tried[guard] else "it stops no test"
            print(f"{guard}  [{why}]")
        self.survivors = left
        return True

    def _is_noticed(self, guard, tried):
        tests = [name for name, (_, fired) in self.survey.items() if guard.key in fired]
        tests.sort(key=lambda name: (name != self.known.get(guard.key), self.survey[name][0]))
        tried[guard] += len(tests)
        test = self._first_failure(guard, tests)
        if test and self.known.get(guard.key) != test:
            self.known[guard.key] = test
            self.cache.set("guards/noticed_by", self.known)
        return bool(test)

    def _survey(self, names):
        """For each of these tests that passes, its seconds and the guards that stop something in it."""

        def work():
            survey = {}
            for name in filter(names.__contains__, self.items):
                start = time.process_time()
                if passes(self.items[name]):
                    survey[name] = time.process_time() - start, State.fired
                else:
                    print(f"Fails with every guard on, and is left out: {name}", flush=True)
            return survey, list(sys.modules)

        survey, modules = in_child(work)
        for name in modules:  # So that no later child pays for its imports.
            if "PySide6" not in name and "pyqtgraph" not in name:
                with suppress(Exception):
                    importlib.import_module(name)
        return survey

    def _first_failure(self, guard, tests):
        """A test that crashes or does not end counts too, so the count is shared with the child."""
        passed = RawValue("i")

        def work():
            State.off = guard.key
            for test in tests:
                if not passes(self.items[test], GRACE + SLOWNESS * self.survey[test][0]):
                    return
                passed.value += 1

        if tests:
            in_child(work)
        return tests[passed.value] if passed.value < len(tests) else None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--tests", nargs="+", help="run these instead of the sources' own")
    parser.add_argument("--list", action="store_true", help="only list the guards")
    arguments = parser.parse_args()
    wanted = [path.resolve() for path in arguments.sources] or [ROOT]
    switched, tests = {}, []
    for pattern, its_tests in PROOF_CODE.items():
        for path in sorted(ROOT.glob(pattern)):
            if path.name not in NOT_PROOF_CODE and any(map(path.is_relative_to, wanted)):
                switched[path] = Switches(path.relative_to(ROOT).as_posix(), path.read_text("utf-8"))
                tests += its_tests
    guards = [guard for one in switched.values() for guard in one.guards]
    exempt = sum(one.exempt for one in switched.values())
    if arguments.list:
        print(*guards, f"{len(guards)} guards; {exempt} more only limit the work", sep="\n")
        return 0
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.chdir(ROOT)
    install(switched)
    import pytest

    plugin = Plugin(guards)
    pytest.main(
        [*dict.fromkeys(arguments.tests or tests), "-qqs", "--tb=no", "--no-summary", "-pno:faulthandler"],
        [plugin],
    )
    if plugin.survivors is None:
        return 2
    print(f"{len(plugin.survivors)} of {len(guards)} guards survive; {exempt} more only limit the work")
    return int(bool(plugin.survivors))


if __name__ == "__main__":
    sys.exit(main())
