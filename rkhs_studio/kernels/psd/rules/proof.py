"""What a proof consists of, and how it is written out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rkhs_studio.calculus.display import is_short, shown
from rkhs_studio.calculus.form import Form
from rkhs_studio.calculus.region import Region, side_of
from rkhs_studio.calculus.steps import Step
from rkhs_studio.formula.tree import Node, variables


@dataclass(frozen=True)
class Proof:
    """Steps that show k to be PSD. `strict` is None where the rules do not tell."""

    steps: tuple[Step, ...]
    strict: bool | None


@dataclass(frozen=True, eq=False)
class Fact:
    """A kernel is PSD in a region or, with `is_negative`, conditionally negative definite.

    In `reason`, @ stands for the kernel's name, and @0, @1, … for the names of the premises.
    """

    subject: Form | Node
    region: Region
    rule: str
    reason: str
    premises: tuple[Fact, ...] = ()
    is_negative: bool = False
    #: It is strictly PSD as a kernel on the coordinates that it names.
    is_strict: bool = False
    has_finite_rank: bool = False
    #: Points that differ in one of these coordinates are apart in its metric, k(x,x) + k(y,y) − 2k(x,y).
    separates: frozenset[str] = frozenset()

    @property
    def coordinates(self) -> frozenset[str]:
        return named_coordinates(self.subject)

    @property
    def told_apart(self) -> frozenset[str]:
        return self.coordinates if self.is_strict else self.separates


def named_coordinates(subject: Form | Node) -> frozenset[str]:
    names = subject.variables if isinstance(subject, Form) else variables(subject)
    return frozenset(name[1:] for name in names if side_of(name))


def told_apart(facts: Sequence[Fact]) -> frozenset[str]:
    return frozenset().union(*(fact.told_apart for fact in facts))


def joined(count: int, sign: str) -> str:
    """The premises' names with a sign between them."""
    names = [f"@{i}" for i in range(count)]
    return f" {sign} ".join(names if count < 6 else [*names[:2], r"\dots", names[-1]])


def steps_of(conclusion: Fact) -> tuple[Step, ...]:
    """Each fact once, after its premises."""
    names: dict[Fact, str] = {}
    steps: list[Step] = []

    def write(fact: Fact) -> str:
        if fact not in names:
            used = [write(premise) for premise in fact.premises]
            number = 1 + sum(other.is_negative == fact.is_negative for other in names)
            letter = r"\psi" if fact.is_negative else "k"
            name = names[fact] = "k" if fact is conclusion else f"{letter}_{{{number}}}"
            reason = re.sub(r"@(\d*)", lambda found: used[int(found[1])] if found[1] else name, fact.reason)
            kind = "conditionally negative" if fact.is_negative else "PSD"
            formula = shown(fact.subject, fact.region)
            equation = f"{name}(x,y) = {formula}" if is_short(formula) else ""
            steps.append(Step(fact.rule, f"${name}$ is {kind}: {reason}", equation))
        return names[fact]

    write(conclusion)
    return tuple(steps)
