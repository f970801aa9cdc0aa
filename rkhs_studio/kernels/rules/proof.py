"""What a proof consists of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """A claim and the rule that gives it. `text` is Markdown, with formulas between dollar signs."""

    rule: str
    text: str


@dataclass(frozen=True)
class Proof:
    """Steps that end in "k is PSD". `strict` is None where the rules do not tell."""

    steps: tuple[Step, ...]
    strict: bool | None
