"""A verdict depends on its question alone."""

import json
import os
import subprocess
import sys
import time

import pytest

from rkhs_studio.caches import clear_caches

from . import repeating
from .repeating import EXHAUSTING, QUESTIONS, STRADDLING, answer

CLOCKS = ("time", "monotonic", "perf_counter", "process_time", "thread_time")


def cold_answers():
    answers = []
    for question in QUESTIONS:
        clear_caches()
        answers.append(answer(*question))
    return answers


@pytest.fixture(scope="module")
def expected():
    return cold_answers()


def test_some_of_the_questions_use_up_their_budget(expected):
    codes = [text.partition(":")[0] for text in expected]
    assert set(codes[: len(EXHAUSTING)]) == {"undecided"}
    assert set(codes[len(EXHAUSTING) :][: len(STRADDLING)]) == {"undecided", "not_psd"}


def stretched(clock, factor):
    start = clock()
    return lambda: start + type(start)(factor * (clock() - start))


@pytest.mark.parametrize("factor", [10, 0.1], ids=["slow machine", "slow clock"])
def test_verdicts_do_not_depend_on_the_clock(expected, monkeypatch, factor):
    for name in (*CLOCKS, *(f"{clock}_ns" for clock in CLOCKS)):
        monkeypatch.setattr(time, name, stretched(getattr(time, name), factor))
    answers = cold_answers()
    monkeypatch.undo()
    assert answers == expected


def test_verdicts_do_not_depend_on_earlier_questions(expected):
    clear_caches()
    assert [answer(*question) for question in QUESTIONS] == expected
    assert [answer(*question) for question in reversed(QUESTIONS)] == expected[::-1]


def test_verdicts_do_not_depend_on_the_order_of_hashes(expected):
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    command, environment = [sys.executable, repeating.__file__], os.environ | {"PYTHONHASHSEED": seed}
    printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert json.loads(printed) == expected
