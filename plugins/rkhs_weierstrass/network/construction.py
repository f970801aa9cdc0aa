"""What each method of building a network hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rkhs_studio.calculus import Step
from rkhs_weierstrass.network.monomials import Monomial
from rkhs_weierstrass.neurons.model import Measured

Method = Literal["proof", "stable", "fit"]
ROUNDING = "floats give out"


class Part(NamedTuple):
    """A line of the error budget."""

    name: str
    allowed: float
    spent: float


@dataclass(frozen=True, eq=False)
class Construction:
    method: Method
    measured: Measured
    budget: list[Part]
    steps: list[Step]
    #: Why the method went no further, to end the sentence of a verdict when ε is not met.
    obstacle: str
    #: For the method `proof`: each coefficient aₖ of the polynomial, with its power made from neurons.
    monomials: list[tuple[float, Monomial]] = field(default_factory=list)

    @property
    def error(self) -> float:
        return self.measured.error


def first_to_meet(
    epsilon: float, attempts: Iterable[Construction], report: Callable[[Construction], None]
) -> Construction:
    """The first attempt within ε, or else the closest. The closest so far is reported after each miss."""
    best: Construction | None = None
    for attempt in attempts:
        if attempt.error <= epsilon:
            return attempt
        best = attempt if best is None or attempt.error < best.error else best
        report(best)
    if best is None:
        raise ValueError("Every method makes at least one attempt.")
    return best
