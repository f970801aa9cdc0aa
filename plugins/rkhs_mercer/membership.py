"""Whether a function belongs to a kernel's space, why, and how sure that is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Decimal
from typing import Literal

from flint import arb, fmpq

from rkhs_studio.caches import cached
from rkhs_studio.calculus import Form, Step, in_order, to_tree
from rkhs_studio.formula import Value, balls, working_precision
from rkhs_studio.kernels import Check, Claim, figure, judge, objection_to
from rkhs_studio.plugin import Tone, Verdict
from rkhs_studio.tolerances import CONVERGED, ROUGH

Code = Literal["member", "not_member", "likely_member", "likely_not_member", "undecided"]

_PROVED: dict[Code, tuple[str, Tone]] = {"member": ("is in", "yes"), "not_member": ("is not in", "no")}
_UNPROVED: dict[Code, str] = {
    "member": "appears to be in",
    "not_member": "appears not to be in",
    "likely_member": "is likely in",
    "likely_not_member": "is likely not in",
    "undecided": "may or may not be in",
}
_BITS = 1024


@dataclass(frozen=True)
class Quantity:
    """A squared norm or a sum. With an `enclosure` it is proved, and otherwise its error is an estimate."""

    value: float
    error: float
    enclosure: Value | None = None

    @classmethod
    def enclosed(cls, enclosure: Value | Form) -> Quantity | None:
        """None unless the ball settles about ten digits of a number that a float can hold."""
        with working_precision(_BITS):
            exact = balls.evaluate(to_tree(enclosure), {}) if isinstance(enclosure, Form) else enclosure
            ball = arb(exact)
            if not (ball < 1e300 and ball.rad() <= CONVERGED * ball.mid()):
                return None
            return cls(float(ball), float(abs(ball - float(ball)).upper()), exact)

    def __add__(self, other: Quantity) -> Quantity | None:
        if self.enclosure is None or other.enclosure is None:
            return Quantity(self.value + other.value, self.error + other.error)
        with working_precision(_BITS):
            return Quantity.enclosed(self.enclosure + other.enclosure)

    def __mul__(self, other: Quantity) -> Quantity | None:
        if self.enclosure is None or other.enclosure is None:
            return Quantity(self.value * other.value, self.error * other.value + other.error * self.value)
        with working_precision(_BITS):
            return Quantity.enclosed(self.enclosure * other.enclosure)

    def equation(self, name: str) -> str:
        """With only the digits that hold."""
        if (exact := self.enclosure) is not None:
            with working_precision(_BITS):
                is_plain = isinstance(exact, fmpq) and exact.q < 1000
                return f"{name} = {figure(exact if is_plain else arb(exact))}"
        if ROUGH * self.value < self.error < math.inf:
            # The value ends where the error's one digit stands, and the error covers that rounding.
            value, error = Decimal(self.value), Decimal(self.error)
            unit = Decimal(1).scaleb(error.adjusted())
            shown = value.quantize(unit)
            error = (error + abs(shown - value)).quantize(unit, ROUND_CEILING)
            return f"{name} ≈ {float(shown):g} ± {float(error):g}"
        return f"{name} ≈ {figure(arb(self.value, self.error)) or f'{self.value:.2g}'}"


@dataclass(frozen=True, eq=False)
class Membership:
    """`member` and `not_member` come from an exact rule; a trend gives only the other codes.

    A condition of the rule that was checked only numerically stands in its step as an unknown answer.
    """

    code: Code
    reason: str
    steps: Sequence[Step] = ()
    checks: Sequence[Check] = ()
    norm: Quantity | None = None
    #: Whether the rule shows that the space is dense in L², so that the operator has no null space.
    is_dense: bool = False
    #: Whether the rule has no formula for a member's norm, so that only the series can estimate it.
    has_series_norm: bool = False

    @property
    def unproved(self) -> list[str]:
        conditions = (one for step in in_order(self.steps) for one in step.conditions)
        return list(dict.fromkeys(one.statement.replace("$", "") for one in conditions if not one.proved))

    @property
    def claims_proof(self) -> bool:
        return self.code in _PROVED and not self.unproved

    @property
    def norm_squared(self) -> float | None:
        if self.code.endswith("not_member"):
            return math.inf
        return self.norm.value if self.norm else None

    @property
    def enclosure(self) -> Value | None:
        return self.norm.enclosure if self.norm else None

    def refereed(self) -> Membership:
        """Itself or, if the referee objects to its proof, an undecided one that keeps none of its figures."""
        if not self.claims_proof or self.verdict(None).basis == "proof":  # That verdict is remembered.
            return self
        return Membership(
            "undecided", f"a proof was withdrawn, because {objection_to(self.steps, self.checks)}"
        )

    @cached(32)
    def verdict(self, second: Membership | None = None) -> Verdict:
        """The verdict on f. That on a second function g joins a proved sentence only if it is proved too."""
        text, estimate = self._statement("f")
        text += f": {self.reason}"
        if not self.claims_proof:
            if self.code in _PROVED:
                text += f" (checked only numerically: {'; '.join(self.unproved)})"
            if second:
                text += f"; {second._aside()}"
            return Verdict(self.code, "numerical", f"{text}.", "open")
        steps, checks, estimates = [*self.steps], [*self.checks], [estimate]
        if second and second.claims_proof:
            statement, estimate = second._statement("g")
            text += f"; {statement}"
            steps += second.steps
            checks += second.checks
            estimates.append(estimate)
        elif second:
            estimates.append(second._statement("g")[0])
        tone = _PROVED[self.code][1]
        return judge(Claim(self.code, f"{text}.", steps, checks, tone, "; ".join(filter(None, estimates))))

    def _aside(self) -> str:
        """The statement on g, with its own basis."""
        text, estimate = self._statement("g")
        if basis := self.verdict().basis_in_words.lower():
            text += f" ({basis})"
        return f"{text}, with the estimate {estimate}" if estimate else text

    def _statement(self, name: str) -> tuple[str, str]:
        """The start of the sentence, and any figure that may not stand in it."""
        text = f"{name} {_PROVED[self.code][0] if self.claims_proof else _UNPROVED[self.code]} the RKHS"
        if self.norm is None:
            return text, ""
        norm = self.norm if self.claims_proof else replace(self.norm, enclosure=None)
        if self.claims_proof and norm.enclosure is None:
            return text, norm.equation(f"‖{name}‖²")
        return f"{text}, with {norm.equation(f'‖{name}‖²')}", ""
