"""The exact numbers behind the floats at which a formula is not smooth."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from rkhs_studio.formula.domains import value_of
from rkhs_studio.formula.enclosures import balls
from rkhs_studio.formula.enclosures.precision import working_precision
from rkhs_studio.formula.limits import simplest
from rkhs_studio.formula.tree import PI, Node, Number, call, variables, walk
from rkhs_studio.tolerances import ROOT_ROUNDING, SOLVER_ROUNDING, ZERO_BALL


def exact_zero(switches: Sequence[Node], place: float) -> Node | None:
    """A constant near the place at which a switch vanishes to a hundred digits, if a simple one does."""
    with working_precision(400):
        # Floats place a double zero, as that of 1 + sin x, to half their digits.
        for tolerance, guess in product((SOLVER_ROUNDING, ROOT_ROUNDING), _guesses(switches, place)):
            if abs(value_of(guess) - place) <= tolerance * abs(place):
                point = {"x1": balls.evaluate(guess, {})}
                if any(abs(balls.to_ball(balls.evaluate(switch, point))) < ZERO_BALL for switch in switches):
                    return guess
    return None


def _guesses(switches: Sequence[Node], place: float) -> Iterator[Node]:
    yield Number(simplest(place))
    yield Number(Fraction(place).limit_denominator(10_000))
    for part in (part for switch in switches for part in walk(switch) if not variables(part)):
        yield from (part, call("neg", part))
    yield call("mul", Number(Fraction(place / math.pi).limit_denominator(1000)), PI)
    root = call("sqrt", Number((Fraction(place) ** 2).limit_denominator(1000)))
    yield root if place > 0 else call("neg", root)
