"""No answer changes unseen. `record.py` writes the record."""

import json
import runpy
from pathlib import Path

import pytest

from rkhs_studio.plugin.registry import Registry

HERE = Path(__file__).parent
RECORDER = runpy.run_path(str(HERE / "record.py"))
RECORDED = {topic: json.loads((HERE / f"{topic}.json").read_text("utf-8")) for topic in Registry(True).topics}
#: Values that are rounding errors themselves differ from one processor to the next.
RELATIVE, NOISE = 1e-4, 1e-9


@pytest.mark.parametrize("topic", RECORDED)
def test_every_example_and_exercise_is_recorded(topic):
    assert list(RECORDER["questions"](topic)) == list(RECORDED[topic])


@pytest.mark.parametrize("topic", RECORDED)
def test_answers_are_as_recorded(topic):
    changed = {}
    for title, asked in RECORDER["questions"](topic).items():
        now, then = (flat(one) for one in (RECORDER["answer"](*asked), RECORDED[topic][title]))
        for key in now.keys() | then.keys():
            if not agree(now.get(key, "absent"), then.get(key, "absent")):
                changed[title, key] = then.get(key, "absent"), now.get(key, "absent")
    assert not changed


def agree(now, then):
    if isinstance(now, list) and isinstance(then, list):
        return len(now) == len(then) and all(map(agree, now, then))
    if isinstance(now, float) and isinstance(then, float):
        return now == pytest.approx(then, rel=RELATIVE, abs=NOISE)
    return now == then


def flat(answer):
    return {"verdict.code": answer["code"], "verdict.basis": answer["basis"]} | answer["values"]
