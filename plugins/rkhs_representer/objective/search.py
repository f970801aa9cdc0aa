"""The infimum of J and the set of its minimizers, by a search over a of the least value over b."""

from dataclasses import dataclass, field, replace

import numpy as np

from rkhs_representer.objective.landscape import Landscape
from rkhs_representer.objective.line import Function, Minima, Piece, minimize, sampled, zoom
from rkhs_representer.objective.rounding import (
    has_change_below_rounding,
    has_minimum_below_rounding,
    rises_far_out,
)
from rkhs_representer.objective.sharpening import sharpened, with_far_limit
from rkhs_representer.objective.theorems import Theorems
from rkhs_studio.arrays import Floats, Matrix, Vector
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import ROUGH, SIX_DIGITS, STEP_ROUNDING

_SECTIONS = 24


@dataclass(frozen=True)
class Section:
    """The minimizers that have this a: the intervals of their b."""

    a: float
    pieces: list[Piece]


@dataclass(frozen=True)
class Findings:
    """`sheets` are the minimizers: for each interval of a, sections across it. A single a has one section.

    If there are none, J falls toward its infimum along the rows w of `escape`. `is_blurred` says that
    the infimum is known, but that rounding hides where it is attained, if anywhere.
    """

    infimum: float
    span_infimum: float
    sheets: list[list[Section]] = field(default_factory=list)
    escape: Matrix = field(default_factory=lambda: np.empty((0, 2)))
    is_doubtful: bool = False
    is_blurred: bool = False


class Search:
    def __init__(self, landscape: Landscape, theorems: Theorems, progress: Progress) -> None:
        self.landscape, self.theorems, self.progress = landscape, theorems, progress
        self.may_jump = not theorems.prove("continuous")
        self.fine, self.coarse = landscape.grid(is_fine=True), landscape.grid(is_fine=False)

    def run(self) -> Findings:
        outer, on_span = self._over_a()
        is_escaping = not outer.pieces or outer.value == -np.inf
        findings = self._escaping(outer) if is_escaping else self._attaining(outer)
        if self._is_blurred(findings):
            findings = Findings(findings.infimum, findings.infimum, is_blurred=True)
        span_infimum = findings.infimum if on_span is None else on_span
        constant = self.landscape.constant
        infimum = min(findings.infimum, span_infimum) + constant
        return replace(findings, infimum=infimum, span_infimum=span_infimum + constant)

    def _is_blurred(self, findings: Findings) -> bool:
        landscape, theorems = self.landscape, self.theorems
        if not np.isfinite(findings.infimum):
            return False
        if not findings.sheets:
            lasts = findings.escape[-1:] @ np.linalg.inv(landscape.basis)
            return not theorems.prove("exists") and any(
                has_minimum_below_rounding(landscape, last, findings.infimum) for last in lasts
            )
        sections = [section for sheet in findings.sheets for section in sheet]
        places = {(section.a, b) for section in sections for piece in section.pieces for b in members(piece)}
        # What floats cannot see moves a lone minimizer a little, but may break a tie, also one with infinity.
        if len(places) == 1 and (
            theorems.prove("exists")
            or (theorems.prove("in_span") and rises_far_out(landscape, findings.infimum))
        ):
            return False
        return has_change_below_rounding(landscape, np.array(sorted(places)))

    def _over_a(self) -> tuple[Minima, float | None]:
        """The minima of the least value over b, and the infimum over S where that may be another."""
        landscape = self.landscape
        if landscape.rank == 2:
            # b reaches much farther than a, so that a valley is followed to its end.
            grid = self.coarse[abs(self.coarse) <= max(np.sqrt(landscape.reach), 30)]
            values = landscape.varying(grid[::8, None], grid[::8]).clip(-1e100, 1e100)
            source = float(np.ptp(values)) or 1.0
            return minimize(self._least_over_b, grid, self.may_jump, source, most=16), None

        def on_span(a: Floats) -> Floats:
            return landscape.varying(a, np.zeros(()))

        source = 1.0 if landscape.reach < landscape.wanted_reach else 0.0
        within = minimize(on_span, self.fine, self.may_jump, source)
        within = sharpened(with_far_limit(within, landscape.ball_on_line), landscape.ball_on_line)
        if self.theorems.prove("same_infimum"):
            return within, None
        beyond = self._least_penalty_beyond()

        def profile(a: Floats) -> Floats:
            total = landscape.loss_on_line(a) + beyond(abs(a) * landscape.stretch)
            return np.nan_to_num(total, False, np.inf, np.inf, -np.inf)

        span_infimum = within.value if landscape.rank else float(on_span(np.zeros(1))[0])
        return minimize(profile, self.fine, self.may_jump, source), span_infimum

    def _least_penalty_beyond(self) -> Function:
        """t ↦ the infimum of g over r ≥ t, which is the least that a part outside S can make the penalty."""
        penalty = self.landscape.penalty
        radii, values = sampled(penalty, self.fine[self.fine >= 0])
        far = minimize(lambda b: penalty(abs(b)), self.fine, self.may_jump)
        limit = (
            with_far_limit(far, lambda b: penalty.ball(abs(b))).value if far.escape and far.is_far else np.inf
        )
        least = np.minimum.accumulate(np.r_[values, limit][::-1])[::-1]
        return lambda t: np.minimum(penalty(t), least[np.searchsorted(radii, t)])

    def _least_over_b(self, a: Floats) -> Floats:
        """For each a, the best of the lowest wells in b."""
        self.progress.update(0.3, "Searching the plane")
        grid, rows = self.coarse, a.reshape(-1, 1)
        values = self.landscape.varying(rows, grid)
        padded = np.pad(values, ((0, 0), (1, 1)), constant_values=np.inf)
        is_well = (values < padded[:, :-2]) & (values <= padded[:, 2:])
        count = 1 if self.theorems.prove("at_most_one") else int(np.clip(is_well.sum(axis=1).max(), 1, 4))
        wells = np.argpartition(np.where(is_well, values, np.inf), count - 1, axis=1)[:, :count]
        low, high = (grid.take(wells + way, mode="clip") for way in (-1, 1))
        refined = zoom(lambda b: self.landscape.varying(rows[..., None], b), low, high)[1]
        return np.asarray(np.minimum(refined.min(axis=1), values.min(axis=1)).reshape(a.shape))

    def _over_b(self, a: float, is_fine: bool = True) -> Minima:
        landscape, grid = self.landscape, self.fine if is_fine else self.coarse
        if landscape.rank == 2:
            return minimize(lambda b: landscape.varying(np.array(a), b), grid, self.may_jump)
        loss, length = float(landscape.loss_on_line(np.array([a]))[0]), abs(a) * landscape.stretch
        on_span = float(landscape.penalty(np.array([length]))[0])
        if self.theorems.prove("in_span"):
            return Minima(loss + on_span, [(0.0, 0.0)])
        minima = minimize(lambda b: landscape.penalty(np.hypot(length, b)), grid, self.may_jump)
        minima = with_far_limit(minima, lambda b: landscape.penalty.ball(abs(b)))
        # A rounding error in a moves a minimizer off S by its square root.
        is_as_good = on_span - minima.value <= STEP_ROUNDING * (abs(loss) + abs(on_span))
        near = (ROUGH if is_as_good else SIX_DIGITS) * length
        pieces = [(0.0, 0.0) if max(-low, high) < near else (low, high) for low, high in minima.pieces]
        return replace(minima, value=loss + minima.value, pieces=_symmetric(pieces))

    def _is_valley_end(self, inner: Minima) -> bool:
        """Whether the best b is only where a valley leaves the search, as that of u1² + (u1·u2 − 1)² does."""
        if self.landscape.rank < 2:
            return False
        if inner.pieces:
            nearest = min(abs(np.clip(0, *piece)) for piece in inner.pieces)
            return bool(nearest > max(self.landscape.reach**0.6, 1e6))
        return inner.value == -np.inf and self.theorems.prove_bounded_below

    def _escaping(self, outer: Minima, may_run_along_b: bool = True) -> Findings:
        origin = self._over_b(0.0)
        if may_run_along_b and origin.value == -np.inf and origin.escape:
            return self._along_b(0.0, origin)
        places = []
        for k, a in enumerate(outer.escape):
            inner = self._over_b(a, is_fine=False)
            nearest = min((float(np.clip(0, *piece)) for piece in inner.pieces), key=abs, default=None)
            places.append(inner.escape[min(k, len(inner.escape) - 1)] if nearest is None else nearest)
        escape = self.landscape.weights(np.array(outer.escape), np.array(places))
        return Findings(outer.value, outer.value, escape=escape, is_doubtful=outer.is_doubtful)

    def _along_b(self, a: float, inner: Minima) -> Findings:
        escape = self.landscape.weights(np.full(len(inner.escape), a), np.array(inner.escape))
        return Findings(inner.value, inner.value, escape=escape)

    def _sheets(self, pieces: list[Piece]) -> list[list[tuple[float, Minima]]]:
        """For each interval of a, places across it, each with its minima over b."""
        if self.theorems.prove("at_most_one"):  # Anything wider than a point is rounding.
            pieces = [(float(np.mean(pieces[0])),) * 2] if np.isfinite(pieces[0]).all() else pieces[:1]
        sheets = []
        for k, piece in enumerate(pieces):
            self.progress.update(k / len(pieces), "Tracing the minimizers")
            places = _across(piece, max(2, _SECTIONS // len(pieces)))
            sheets.append([(a, self._over_b(a, is_fine=len(places) == 1)) for a in places.tolist()])
        return sheets

    def _attaining(self, outer: Minima) -> Findings:
        sheets = self._sheets(outer.pieces)
        pairs = [pair for sheet in sheets for pair in sheet]
        a, lowest = min(pairs, key=lambda pair: (pair[1].value, abs(pair[0])))
        if self._is_valley_end(lowest):
            steps = round(a, 5) + np.copysign(0.5 ** np.arange(10), a - round(a, 5))
            return self._escaping(Minima(outer.value, escape=steps.tolist()), may_run_along_b=False)
        infimum = lowest.value if lowest.escape and lowest.value < outer.value else outer.value
        # A plateau's ends are known less sharply than its value.
        level = infimum + SIX_DIGITS * (1 + abs(infimum)) if np.isfinite(infimum) else infimum
        kept = [
            [Section(a, inner.pieces) for a, inner in sheet if inner.pieces and inner.value <= level]
            for sheet in sheets
        ]
        if not (kept := [sheet for sheet in kept if sheet]):
            return replace(self._along_b(a, lowest), is_doubtful=not lowest.escape)
        if self.theorems.prove("at_most_one"):
            middle = float(np.mean(kept[0][0].pieces[0]))
            kept = [[Section(kept[0][0].a, [(middle, middle)])]]
        is_doubtful = outer.is_doubtful or any(inner.is_doubtful for _, inner in pairs)
        # So far out, a minimizer is more likely the last well that the grid resolved.
        is_far = min(abs(sheet[0].a) for sheet in kept) > 1e5 * self.landscape.scale
        is_doubtful |= is_far and len(kept[0]) == 1
        return Findings(infimum, infimum, kept, is_doubtful=is_doubtful)


def members(piece: Piece) -> list[float]:
    """An interval's place nearest to 0, and its ends, or places toward them if they are infinite."""
    low, high = piece
    nearest = float(np.clip(0, low, high))
    return sorted({nearest, low if low > -np.inf else nearest - 1, high if high < np.inf else nearest + 1})


def _symmetric(pieces: list[Piece]) -> list[Piece]:
    """The penalty cannot tell b from −b, so the pieces on one side are mirrored, in place of the other's."""
    middle = [(-max(-low, high), max(-low, high)) for low, high in pieces if low <= 0 <= high][:1]
    above = [piece for piece in pieces if piece[0] > 0] or [(-high, -low) for low, high in pieces if high < 0]
    return sorted(middle + above + [(-high, -low) for low, high in above])


def _across(piece: Piece, count: int) -> Vector:
    """Places in an interval, closer together at its ends. An infinite one is followed for a while."""
    low, high = piece
    if low == high:
        return np.array([low])
    reach = 4 * max([1.0, *(abs(end) for end in piece if np.isfinite(end))])
    low, high = max(low, -reach), min(high, reach)
    places = (low + high) / 2 - (high - low) / 2 * np.cos(np.pi * np.arange(count + 1) / count).round(15)
    return np.unique(np.r_[places.clip(low, high), np.clip(0, low, high)])
