"""Puts the families' questions to the studio, and keeps what came of each."""

import json
import math
import random
import time
import traceback
import warnings
from dataclasses import dataclass, field

import rkhs_studio as rk

from .families import FAMILIES
from .oracle.claims import Contradiction, is_proof
from .oracle.formulas import NoValue

#: "held" is a proved verdict that the oracle tested and upheld, and "untested" one that it could not test.
STATUSES = ("held", "untested", "unproved", "refused", "failed")


@dataclass
class Outcome:
    family: str
    seed: int
    experiment: str
    parameters: dict
    status: str = "unproved"
    remark: str = ""
    values: dict = field(default_factory=dict)
    seconds: float = 0

    def __str__(self):
        given = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        return f"{self.family}, seed {self.seed}: {self.experiment} with {given}\n    {self.remark}"


class Runner:
    """Asks each distinct question once. `run` stands for `rk.run`."""

    def __init__(self, run=rk.run):
        self.run = run
        self.outcomes = {}
        self.comparisons = 0

    @property
    def failures(self):
        return [outcome for outcome in self.outcomes.values() if outcome.status == "failed"]

    def draw(self, family, seed):
        ask, draws = FAMILIES[family]
        self._origin = family, seed
        for index in range(math.ceil(seed * draws), math.ceil((seed + 1) * draws)):
            ask(random.Random(f"{family} {index}"), self)

    def __call__(self, experiment, check, whatever_the_basis=False, **parameters):
        """The result, if it is new and proved. `check` raises, or returns whether it could test it."""
        key = json.dumps([experiment, parameters])
        if key in self.outcomes:
            return None
        outcome = self.outcomes[key] = Outcome(*self._origin, experiment, parameters)
        start = time.process_time()
        result = self._result(outcome)
        is_proved = result is not None and is_proof(result.verdict)
        if is_proved or (result is not None and whatever_the_basis):
            try:
                is_tested = check(result)
            except (Contradiction, NoValue) as error:
                outcome.status, outcome.remark = "failed", f"{error!r}, in: {outcome.remark}"
            else:
                if is_proved:
                    outcome.status = "held" if is_tested else "untested"
        outcome.seconds = time.process_time() - start
        return result if is_proved else None

    def _result(self, outcome):
        result = None
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                result = self.run(outcome.experiment, **outcome.parameters)
                outcome.remark, outcome.values = result.verdict.text, dict(result.values)
            except rk.InputError as error:
                outcome.status, outcome.remark = "refused", str(error)
            except Exception:
                outcome.status, outcome.remark = "failed", traceback.format_exc(limit=-3)
        # By name, so that the campaign also runs on a studio whose referee lives elsewhere, or that has none.
        for warning in caught:
            if warning.category.__name__ == "Objection":
                outcome.status, outcome.remark = "failed", f"The referee objects. {warning.message}"
                return None
        return result

    def compare(self, check, subject, *results):
        """Holds the results on one subject against each other. Only a disagreement has an outcome."""
        if sum(result is not None for result in results) < 2:
            return
        self.comparisons += 1
        try:
            check(*results)
        except Contradiction as error:
            disagreement = Outcome(*self._origin, "across topics", subject, "failed", repr(error))
            self.outcomes[json.dumps(subject)] = disagreement
