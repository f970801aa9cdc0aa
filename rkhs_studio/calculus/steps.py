"""The grounds of a claim, as data. The printed derivation is made from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rkhs_studio.calculus.answer import Answer


class Conditions(list[Answer]):
    """The side conditions that a rule has met so far."""

    def check(self, answer: Answer) -> bool:
        """Whether a condition is proved. If so, it joins the list, and the step will print it."""
        if answer.proved:
            self.append(answer)
        return answer.proved


@dataclass(frozen=True, eq=False)
class Step:
    """One use of a rule: its name, a sentence with `$…$` for mathematics, and a LaTeX formula.

    It follows from the steps in `premises` and from its `conditions`. The `text` gives the argument, and
    leaves it to the conditions to say what was checked.
    """

    rule: str
    text: str
    formula: str = ""
    premises: Sequence[Step] = ()
    conditions: Sequence[Answer] = ()

    @property
    def sentence(self) -> str:
        """The text, followed by the conditions."""
        parts = [self.text]
        for heading, is_proved in (("Checked", True), ("Not shown", False)):
            said = dict.fromkeys(one.statement for one in self.conditions if one.proved == is_proved)
            if said:
                parts.append(f"{heading}: {'; '.join(said)}.")
        return " ".join(parts)


def in_order(steps: Iterable[Step]) -> list[Step]:
    """The steps and all that they rest on: each once, and after its premises."""
    ordered: dict[Step, None] = {}

    def add(step: Step) -> None:
        if step not in ordered:
            for premise in step.premises:
                add(premise)
            ordered[step] = None

    for step in steps:
        add(step)
    return list(ordered)


def as_json(derivation: Sequence[Step]) -> list[dict[str, Any]]:
    """For steps that are in order. Premises are named by their numbers, from 1."""
    numbers = {step: number for number, step in enumerate(derivation, 1)}
    return [
        {
            "rule": step.rule,
            "text": step.sentence,
            "formula": step.formula,
            "premises": [numbers[premise] for premise in step.premises],
            "conditions": [{"statement": one.statement, "holds": one.to_json()} for one in step.conditions],
        }
        for step in derivation
    ]
