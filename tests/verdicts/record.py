"""Records the verdict and the values of every example and exercise.

    uv run python tests/verdicts/record.py [TOPIC ...]

Run it after a change that is meant to alter an answer, and read the difference before you commit it.
"""

import json
import sys
from pathlib import Path

import rkhs_studio as rk
from rkhs_studio.plugin.registry import registry
from rkhs_studio.plugin.result import plain
from rkhs_studio.plugin.running import describe

HERE = Path(__file__).parent
EXERCISES = HERE.parent / "kernels" / "proofs" / "exercises.txt"


def questions(topic):
    """Each question's title, with its experiment and parameters."""
    asked = {}
    for entry in registry().topics[topic].experiments:
        name = f"{topic}.{entry.name}"
        for title, parameters in ({"defaults": {}} | describe(name).examples).items():
            asked[f"{name}: {title}"] = name, parameters
    if topic == "psd":
        for line in EXERCISES.read_text("utf-8").splitlines():
            if not line.startswith("#"):
                _, kernel, domain = line.split(" | ")
                asked[f"{kernel} on {domain}"] = "psd.kernel", {"kernel": kernel, "domain": domain}
    return asked


def answer(experiment, parameters):
    result = rk.run(experiment, **parameters)
    values = plain(result.values)
    return {"code": result.verdict.code, "basis": result.verdict.basis, "values": values}


if __name__ == "__main__":
    for topic in sys.argv[1:] or registry().topics:
        lines = [
            f"{json.dumps(title, ensure_ascii=False)}: {json.dumps(answer(*asked), ensure_ascii=False)}"
            for title, asked in questions(topic).items()
        ]
        (HERE / f"{topic}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
