"""Exact points at which a penalty does not rise, or a formula is not convex. Floats suggest them."""

from collections.abc import Iterator

import numpy as np

from rkhs_studio.arrays import Matrix
from rkhs_studio.formula import Node, simplest, variables
from rkhs_studio.kernels import AboveChord, Descent, float_values

#: An excess below this share of the values may be rounding, and is not worth the balls.
_ROUNDING = 1e-13
#: The plainest first.
_RADII = (
    np.arange(6.0),
    np.arange(201) / 20,
    np.array([0, *(float(f"{digits}e{power}") for power in range(-9, 12) for digits in range(10, 100))]),
)


def descent(penalty: Node, may_tie: bool) -> Descent | None:
    """Two radii at which the penalty falls or, if that will do, does not rise."""
    for radii in _RADII:
        with np.errstate(invalid="ignore"):
            changes = np.diff(float_values(penalty, radii[:, None]))
        places = np.flatnonzero(changes <= 0 if may_tie else changes < 0)
        for i in [*places[:3], *places[np.argsort(changes[places], kind="stable")[:2]], *places[-1:]]:
            candidate = Descent(penalty, simplest(radii[i]), simplest(radii[i + 1]), may_tie)
            if candidate.objection() is None:
                return candidate
    return None


def chord_of_penalty(penalty: Node) -> AboveChord | None:
    """Two radii midway between which the penalty is not below its chord."""
    segments = ((radii[:-2, None], radii[2:, None]) for radii in _RADII[:2])
    return _first_chord(penalty, segments, may_tie=True)


def chord_of_loss(loss: Node) -> AboveChord | None:
    """Two points midway between which the loss is above its chord."""

    def segments() -> Iterator[tuple[Matrix, Matrix]]:
        random = np.random.default_rng(0)
        for reach, divisor in ((1, 1), (3, 1), (30, 10), (30, 1000), (1000, 1), (10**6, 1)):
            starts = random.integers(-reach, reach + 1, (300, len(variables(loss))))
            steps = random.integers(-min(reach, 9), min(reach, 9) + 1, starts.shape) * (1 + reach // 100)
            yield starts / divisor, (starts + steps) / divisor

    return _first_chord(loss, segments(), may_tie=False)


def _first_chord(node: Node, segments: Iterator[tuple[Matrix, Matrix]], may_tie: bool) -> AboveChord | None:
    for starts, stops in segments:
        with np.errstate(all="ignore"):
            first, last = float_values(node, starts), float_values(node, stops)
            excess = 2 * float_values(node, (starts + stops) / 2) - first - last
            is_suspect = excess >= 0 if may_tie else excess > _ROUNDING * (abs(first) + abs(last))
            suspects = np.flatnonzero(is_suspect)
        for i in [*suspects[:3], *suspects[np.argsort(-excess[suspects], kind="stable")[:2]]]:
            a, b = (tuple(map(simplest, end[i])) for end in (starts, stops))
            if (candidate := AboveChord(node, a, b, may_tie)).objection() is None:
                return candidate
    return None
