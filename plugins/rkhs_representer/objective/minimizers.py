"""The set of minimizers as points, curves and regions in the plane."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from rkhs_representer.objective.landscape import Landscape
from rkhs_representer.objective.search import Findings, Section, members
from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.tolerances import SIX_DIGITS


@dataclass(frozen=True)
class MinimizerSet:
    """Curves and outlines have one vertex w to a row. `samples` are some members, with what each lies on."""

    points: list[Vector] = field(default_factory=list)
    curves: list[Matrix] = field(default_factory=list)
    regions: list[Matrix] = field(default_factory=list)
    samples: list[tuple[Vector, str, bool]] = field(default_factory=list)

    @property
    def shape(self) -> str:
        if self.regions or self.curves:
            return "region" if self.regions else "line" if all(map(_is_straight, self.curves)) else "curve"
        return {0: "empty", 1: "point"}.get(len(self.points), "points")

    @property
    def is_in_span(self) -> bool:
        return all(is_in_span for _, _, is_in_span in self.samples)


def _is_straight(curve: Matrix) -> bool:
    sizes = np.linalg.svd(curve - curve[0], compute_uv=False)
    return bool(sizes[1] <= SIX_DIGITS * sizes[0])


def traced(landscape: Landscape, findings: Findings, reach: float) -> MinimizerSet:
    """Joins neighboring sections that have equally many pieces. An infinite piece is cut off past `reach`."""
    minimizer_set = MinimizerSet()
    limit = reach / float(np.hypot(*landscape.basis[1]))
    for sheet in findings.sheets:
        for section in sheet:
            minimizer_set.samples.extend(_samples(landscape, section, is_alone=len(sheet) == 1))
        runs = [list(run) for _, run in groupby(sheet, lambda section: len(section.pieces))]
        for i, run in enumerate(runs):
            # Where branches meet, as at the ends of a circle, each goes on to the meeting point.
            before = [s for r in runs[max(i - 1, 0) : i] for s in r[-1:] if _is_meeting(s, run[0])]
            after = [s for r in runs[i + 1 : i + 2] for s in r[:1] if _is_meeting(s, run[0])]
            for k in range(len(run[0].pieces)):
                joined = before + run + after
                a = np.array([section.a for section in joined])
                ends = np.array([sorted(s.pieces)[min(k, len(s.pieces) - 1)] for s in joined])
                cut = max(limit, 2 * abs(ends[np.isfinite(ends)]).max(initial=0))
                low, high = np.clip(ends, -cut, cut).T
                lower, upper = landscape.weights(a, low), landscape.weights(a, high)
                _add(minimizer_set, lower, upper, is_alone=len(sheet) == 1)
    minimizer_set.samples.sort(key=lambda sample: (round(float(np.hypot(*sample[0])), 6), *(-sample[0])))
    return minimizer_set


def _is_meeting(section: Section, other: Section) -> bool:
    return len(section.pieces) == 1 and len(other.pieces) > 1


def _add(minimizer_set: MinimizerSet, lower: Matrix, upper: Matrix, is_alone: bool) -> None:
    is_thin = np.array_equal(lower, upper)
    if len(lower) > 1 and is_thin:
        minimizer_set.curves.append(lower)
    elif len(lower) > 1:
        minimizer_set.regions.append(np.r_[lower, upper[::-1]])
    elif not is_thin:
        minimizer_set.curves.append(np.r_[lower, upper])
    elif is_alone or not minimizer_set.curves:
        minimizer_set.points.append(lower[0])


def _samples(landscape: Landscape, section: Section, is_alone: bool) -> list[tuple[Vector, str, bool]]:
    samples = []
    for low, high in section.pieces:
        kind = ("isolated", "on a curve", "in a region")[(low < high) + (not is_alone)]
        for b in members((low, high)):
            is_in_span = landscape.rank == 2 or (b == 0 and (landscape.rank == 1 or section.a == 0))
            samples.append((landscape.weights(section.a, b), kind, is_in_span))
    return samples
