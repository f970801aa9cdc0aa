"""What a proof consists of, and how it is written out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rkhs_studio.calculus.algebra.display import is_short, shown
from rkhs_studio.calculus.algebra.form import Form
from rkhs_studio.calculus.algebra.region import FeasibleSet, side_of
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.calculus.steps import Step, in_order
from rkhs_studio.formula.tree import Node, variables
from rkhs_studio.kernels.referee.gate import Check

Letters = tuple[str, str]
LETTERS = ("k", r"\psi")


@dataclass(frozen=True)
class Proof:
    """Steps that show k to be PSD, with what the referee is to check.

    `strict` is None where the rules do not tell.
    """

    steps: tuple[Step, ...]
    strict: bool | None
    checks: tuple[Check, ...]


@dataclass(frozen=True, eq=False)
class Argument:
    """Why a fact's kernel is strictly PSD, or why it separates the points that differ in `coordinates`.

    It rests on the fact itself, on the strictness of the premises in `strict`, on the separation by those in
    `separating`, and on its `conditions`. Its `reason` names the premises as the fact's does.
    """

    reason: str
    strict: Sequence[Fact] = ()
    separating: Sequence[Fact] = ()
    conditions: Sequence[Answer] = ()
    coordinates: frozenset[str] = frozenset()
    #: For a continuous kernel, it also shows ∬ k dμ dμ > 0 for each measure μ ≠ 0 of compact support.
    holds_for_measures: bool = False


@dataclass(frozen=True, eq=False)
class Fact:
    """A kernel is PSD in a region or, with `is_negative`, conditionally negative definite.

    In `reason` and in the conditions, @ stands for the kernel's name, and @0, @1, … for the premises.
    """

    subject: Form | Node
    region: FeasibleSet
    rule: str
    reason: str
    premises: tuple[Fact, ...] = ()
    conditions: Sequence[Answer] = ()
    is_negative: bool = False
    #: Why it is strictly PSD as a kernel on the coordinates that it names.
    strictness: Argument | None = None
    #: Why points that differ in some coordinates are apart in its metric, |k(x,x) + k(y,y) − 2k(x,y)|.
    separation: Argument | None = None
    #: So many features suffice.
    rank_bound: int | None = None
    #: Its tree may have only a limit at some pair of points. What signs and ranges show need not hold there.
    takes_limit: bool = False

    @property
    def coordinates(self) -> frozenset[str]:
        return named_coordinates(self.subject)

    @property
    def is_strict(self) -> bool:
        return self.strictness is not None

    @property
    def is_strict_for_measures(self) -> bool:
        """If it is continuous, it is then universal on each compact set, in the coordinates that it names."""
        return self.strictness is not None and self.strictness.holds_for_measures

    @property
    def separated(self) -> frozenset[str]:
        """Points that differ in one of these coordinates are apart in its metric."""
        if self.is_strict:
            return self.coordinates
        return self.separation.coordinates if self.separation else frozenset()

    def is_strict_on(self, subject: Form | Node) -> bool:
        return self.is_strict and self.coordinates >= named_coordinates(subject)


def named_coordinates(subject: Form | Node) -> frozenset[str]:
    names = subject.variables if isinstance(subject, Form) else variables(subject)
    return frozenset(name[1:] for name in names if side_of(name))


def inherited(premise: Fact, reason: str) -> Argument:
    """For a kernel that is as strictly PSD as this premise."""
    return Argument(reason, [premise], holds_for_measures=premise.is_strict_for_measures)


def separation_from(facts: Sequence[Fact], reason: str, conditions: Sequence[Answer] = ()) -> Argument | None:
    """For a kernel that separates whatever one of these premises does."""
    separating = [fact for fact in facts if fact.separated]
    coordinates = frozenset[str]().union(*(fact.separated for fact in separating))
    return Argument(reason, (), separating, conditions, coordinates) if separating else None


def joined(count: int, sign: str) -> str:
    """The premises' names with a sign between them."""
    names = [f"@{i}" for i in range(count)]
    return f" {sign} ".join(names if count < 6 else [*names[:2], r"\dots", names[-1]])


def steps_of(
    conclusion: Fact,
    with_strictness: bool = False,
    name: str = "k",
    letters: Letters = LETTERS,
) -> tuple[Step, ...]:
    """Each fact once, after its premises; and then, if asked for, the steps that show strictness.

    The PSD lemmas are named by the first of the `letters`, and the conditionally negative ones by the second.
    """
    writer = _Writer({conclusion: name}, letters)
    last = [writer.step(conclusion)]
    if with_strictness:
        last.append(writer.further_step(conclusion))
    return tuple(in_order(last))


@dataclass
class _Writer:
    names: dict[Fact, str]
    letters: Letters
    steps: dict[Fact, Step] = field(default_factory=dict)
    further_steps: dict[Fact, Step] = field(default_factory=dict)

    def step(self, fact: Fact) -> Step:
        if fact not in self.steps:
            premises = [self.step(premise) for premise in fact.premises]
            number = 1 + sum(other.is_negative == fact.is_negative for other in self.steps)
            letter, kind = (
                self.letters[fact.is_negative],
                "conditionally negative" if fact.is_negative else "PSD",
            )
            name = self.names.setdefault(fact, f"{letter}_{{{number}}}")
            formula = shown(fact.subject, fact.region)
            text = self._named(f"$@$ is {kind}: {fact.reason}", fact)
            equation = f"{name}(x,y) = {formula}" if is_short(formula) else ""
            conditions = self._conditions(fact.conditions, fact)
            self.steps[fact] = Step(fact.rule, text, equation, premises, conditions)
        return self.steps[fact]

    def further_step(self, fact: Fact) -> Step:
        """That the fact's kernel is strictly PSD or, failing that, that it separates points."""
        if fact not in self.further_steps:
            argument = fact.strictness or fact.separation
            assert argument is not None
            premises = [self.step(fact), *map(self.further_step, [*argument.strict, *argument.separating])]
            text = f"{_further_claim(fact)}: {argument.reason}"
            if any(premise.is_strict for premise in argument.separating):
                text += " A strictly PSD kernel separates points."
            rule = "Strict" if fact.is_strict else "Separation"
            conditions = self._conditions(argument.conditions, fact)
            self.further_steps[fact] = Step(rule, self._named(text, fact), "", premises, conditions)
        return self.further_steps[fact]

    def _named(self, text: str, fact: Fact) -> str:
        return re.sub(r"@(\d*)", lambda at: self.names[fact.premises[int(at[1])] if at[1] else fact], text)

    def _conditions(self, conditions: Sequence[Answer], fact: Fact) -> list[Answer]:
        return [answer.saying(self._named(answer.statement, fact)) for answer in conditions]


def _further_claim(fact: Fact) -> str:
    listed = ", ".join(f"x_{{{i}}}" for i in sorted(fact.separated, key=int))
    is_partial = len(fact.separated) < fact.region.dimension
    if fact.is_strict:
        return f"$@$ is strictly PSD as a kernel on ${listed}$" if is_partial else "$@$ is strictly PSD"
    points = f"points that differ in ${listed}$" if is_partial else "distinct points"
    gap = "2 @(x,y) - @(x,x) - @(y,y)" if fact.is_negative else "@(x,x) + @(y,y) - 2 @(x,y)"
    return f"$@$ separates {points}, which means that their gap ${gap}$ is positive"
