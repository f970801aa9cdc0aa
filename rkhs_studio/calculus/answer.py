"""The answer to a question of the calculus: proved, refuted or unknown."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NoReturn

from rkhs_studio.calculus.budget import Intractable, OutOfBudget, TooLarge, step_limit

#: A sentence with `$…$` for mathematics, or a function that writes it. Few answers are ever printed.
Text = str | Callable[[], str]
Gap = Literal["no rule", "budget"]


class Answer:
    """What is known of a statement about a whole region. Refuted means that it fails somewhere there.

    It has no truth value, since `not answer` would take "not shown" for "shown not": ask for `proved` or
    `refuted`. A refutation may be a function, which runs only if someone asks. `reason` says what the
    answer rests on, such as a counterexample.
    """

    __slots__ = ("_gap", "_reason", "_refutation", "_statement", "proved")

    def __init__(
        self,
        statement: Text,
        proved: bool,
        refuted: bool | Callable[[], bool] = False,
        reason: Text = "",
        gap: Gap = "no rule",
    ) -> None:
        self.proved = bool(proved)
        self._statement, self._refutation, self._reason, self._gap = statement, refuted, reason, gap

    @property
    def refuted(self) -> bool:
        if self.proved:
            return False
        if callable(self._refutation):
            try:
                self._refutation = self._refutation()
            except Intractable:
                self._refutation = False
        return bool(self._refutation)

    @property
    def unknown(self) -> bool:
        return not (self.proved or self.refuted)

    @property
    def gap(self) -> Gap | None:
        """Why it is unknown: no rule applies, or the budget ran out."""
        return self._gap if self.unknown else None

    @property
    def statement(self) -> str:
        return _written(self._statement)

    @property
    def reason(self) -> str:
        return _written(self._reason)

    def to_json(self) -> bool | None:
        return None if self.unknown else self.proved

    def saying(self, statement: Text) -> Answer:
        """The same answer, for the same statement in other words."""
        return Answer(statement, self.proved, self._refutation, self._reason, self._gap)

    def opposite(self, statement: Text) -> Answer:
        """The answer for the statement that holds just where this one fails."""
        return Answer(statement, self.refuted, self.proved, self._reason, self._gap)

    def __bool__(self) -> NoReturn:
        raise TypeError("An answer may be unknown. Ask whether it is `proved`, or `refuted`.")

    def __repr__(self) -> str:
        state = "Proved" if self.proved else "Refuted" if self.refuted else f"Unknown ({self.gap})"
        return f"<{state}: {self.statement}>"

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Answer, (self.statement, self.proved, self.refuted, self.reason, self._gap)


def _written(text: Text) -> str:
    return text() if callable(text) else text


def unknown(statement: Text, error: Exception | None = None) -> Answer:
    """The answer where no rule applies, or where the work ended in this error."""
    is_spent = isinstance(error, OutOfBudget | TooLarge | RecursionError)
    return Answer(statement, proved=False, gap="budget" if is_spent else "no rule")


def all_of(statement: Text, *answers: Answer) -> Answer:
    """The answer for a statement that holds just if all of these do."""
    gap: Gap = "budget" if any(answer._gap == "budget" for answer in answers) else "no rule"
    return Answer(
        statement,
        all(answer.proved for answer in answers),
        lambda: any(answer.refuted for answer in answers),
        lambda: next((answer.reason for answer in answers if answer.refuted), ""),
        gap,
    )


def within(steps: float, statement: Text, question: Callable[[], Answer]) -> Answer:
    """The answer to a question if it comes within so many steps, and otherwise unknown."""
    try:
        with step_limit(steps):
            answer = question()
            return Answer(statement, answer.proved, answer.refuted, answer._reason, answer._gap)
    except (OutOfBudget, Intractable, RecursionError) as error:
        return unknown(statement, error)
