"""No answer changes unseen. `record.py` writes the record."""

import json
import re
import runpy
from pathlib import Path

import pytest

from rkhs_studio.plugin.registry import Registry

HERE = Path(__file__).parent
RECORDER = runpy.run_path(str(HERE / "record.py"))
RECORDED = {topic: json.loads((HERE / f"{topic}.json").read_text("utf-8")) for topic in Registry(True).topics}
#: Values that are rounding errors themselves differ from one processor to the next.
RELATIVE, NOISE = 1e-4, 1e-9
#: So do errors that come from weights which cancel to the last digits. These are held to a factor of 2.
CANCELLING = {
    ("weierstrass.compare: Waves need π terms each", "neurons"),
    ("weierstrass.compare: Waves need π terms each", "gaussian"),
    ("weierstrass.compare: An entire function", "neurons"),
    ("weierstrass.network: The proof runs out of floats", "error"),
}
DECIMAL = re.compile(r"(\d+\.\d+)")


@pytest.mark.parametrize("topic", RECORDED)
def test_every_example_and_exercise_is_recorded(topic):
    assert list(RECORDER["questions"](topic)) == list(RECORDED[topic])


@pytest.mark.parametrize("topic", RECORDED)
def test_answers_are_as_recorded(topic):
    changed = {}
    for title, asked in RECORDER["questions"](topic).items():
        now, then = (flat(one) for one in (RECORDER["answer"](*asked), RECORDED[topic][title]))
        for key in now.keys() | then.keys():
            same = agree_roughly if (title, key) in CANCELLING else agree
            if not same(now.get(key, "absent"), then.get(key, "absent")):
                changed[title, key] = then.get(key, "absent"), now.get(key, "absent")
    assert not changed


def agree(now, then):
    if isinstance(now, list) and isinstance(then, list):
        return len(now) == len(then) and all(map(agree, now, then))
    if isinstance(now, float) and isinstance(then, float):
        return now == pytest.approx(then, rel=RELATIVE, abs=NOISE)
    if isinstance(now, str) and isinstance(then, str) and DECIMAL.search(then):
        return agree(with_numbers(now), with_numbers(then))
    return now == then


def agree_roughly(now, then):
    return then / 2 < now < 2 * then


def with_numbers(text):
    """The pieces of a text such as a tuned kernel, with its decimals as floats."""
    return [float(piece) if index % 2 else piece for index, piece in enumerate(DECIMAL.split(text))]


def flat(answer):
    return {"verdict.code": answer["code"], "verdict.basis": answer["basis"]} | answer["values"]
