"""Turns a claim with its grounds into a proved verdict. Nothing else can."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from rkhs_studio.calculus.steps import Step, in_order
from rkhs_studio.verdict import Tone, Verdict


class Objection(RuntimeWarning):
    """The referee disagrees with a rule, so one of the two has a fault. In the tests this is an error."""


class Check(ABC):
    """A certificate to verify, or a consequence of a proof to hold against the formula's values."""

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith(f"{__package__}."):
            raise TypeError("A check belongs in the referee's package, where no rule can be imported.")

    @abstractmethod
    def objection(self) -> str | None:
        """What is wrong, as the end of a sentence, or None."""


@dataclass(frozen=True)
class Claim:
    """A verdict that asks to be called proved. Write any number in its text with `figures.figure`."""

    code: str
    text: str
    steps: Sequence[Step]
    checks: Sequence[Check]
    tone: Tone = "plain"
    estimate: str = ""


def objection_to(steps: Sequence[Step], checks: Sequence[Check]) -> str | None:
    """Why these grounds will not do, or None. An objection is also raised as a warning."""
    objection = _first_objection(steps, checks)
    if objection:
        warnings.warn(f"A proof was withdrawn: {objection}.", Objection, stacklevel=2)
    return objection


def _first_objection(steps: Sequence[Step], checks: Sequence[Check]) -> str | None:
    if not steps or not checks:
        return "it gives no steps, or nothing to check"
    for step in in_order(steps):
        for condition in step.conditions:
            if not condition.proved:
                return f"the step '{step.rule}' needs {condition.statement}, which was not shown"
    return next(filter(None, (check.objection() for check in checks)), None)


def judge(claim: Claim) -> Verdict:
    """The proved verdict or, if the referee objects, an undecided one."""
    if objection := objection_to(claim.steps, claim.checks):
        return Verdict.undecided(f"Undecided: a proof was withdrawn, because {objection}.")
    verdict = Verdict(claim.code, "proof", claim.text, claim.tone, claim.estimate)
    object.__setattr__(verdict, "is_refereed", True)
    return verdict
