"""Finds the rows that sum up others, by their arithmetic.

Ordinary rows add up by chance too. So each match comes with its chance, and the less a row stands apart
from the others, the smaller that must be.
"""

import math
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix, Vector

#: The chance that is allowed to all the named rows, to all that stand apart, and to a table without either.
_IF_NAMED, _IF_APART, _IF_UNMARKED = 0.5, 0.05, 0.005
#: A bare list can be cut into short sections in many ways, so less is allowed to each.
_IF_SHORT = 1e-4
#: A last row with a smaller chance than this is kept, and pointed out.
_IF_DOUBTED = 0.15
#: Beyond so many rows, a sum is looked for only where a row is marked or its size stands out.
_REACH = 2000
_MOST_STATISTICS = 10
_MOST_RESTARTS = 12
_MOST_LEVELS = 4
#: So many rows show whether a column is a multiple of another.
_COMPARED = 50
#: However it was rounded, a sum or a mean is off by no more than this share.
_MOST_ERROR = 0.02
#: Beyond the reach, an unmarked row must be so close to a sum in some column.
_FAR_ERROR = 0.001
#: So many rows stay in the processor's cache.
_BLOCK = 8192


class _Match(NamedTuple):
    statistic: str
    chance: float


class _Closing(NamedTuple):
    """A row that sums up those from `start` up to it."""

    start: int
    row: int
    match: _Match


@dataclass(frozen=True, eq=False)
class Figures:
    """A table's columns of numbers, and for each row what else marks it.

    `is_named`: it is called a total or the like. `is_apart`: it follows an empty line, or lacks a label.
    `may_be_named`: it is called any statistic, or a person called Max.
    """

    columns: list[Vector]
    is_named: Array
    is_apart: Array
    may_be_named: Array
    has_labels: bool
    #: For each column, a size that none of its numbers exceeds.
    bounds: list[float]

    @classmethod
    def of(
        cls, columns: list[Vector], is_named: Array, is_apart: Array, may_be_named: Array, has_labels: bool
    ) -> "Figures":
        bounds = [max(np.fmax.reduce(column), -np.fmin.reduce(column)) for column in columns]
        return cls(columns, is_named, is_apart, may_be_named, has_labels, bounds)

    def __len__(self) -> int:
        return len(self.is_named)

    def __getitem__(self, rows: slice | Indices) -> "Figures":
        columns = [column[rows] for column in self.columns]
        is_named, is_apart, may_be_named = self.is_named[rows], self.is_apart[rows], self.may_be_named[rows]
        return Figures(columns, is_named, is_apart, may_be_named, self.has_labels, self.bounds)

    def values(self, rows: slice | Indices) -> Matrix:
        return np.array([column[rows] for column in self.columns]).T  # numpy is slow along short rows.

    @cached_property
    def is_marked(self) -> Array:
        return self.is_named | self.is_apart

    @cached_property
    def _sample(self) -> Matrix:
        return self.values(slice(_REACH))

    @cached_property
    def _step(self) -> Vector:
        """The least gap between two values of each column."""
        gaps = np.diff(np.sort(self._sample, axis=0), axis=0)
        return np.asarray(np.where(gaps > 0, gaps, np.inf).min(axis=0))

    @cached_property
    def _is_multiple(self) -> Array:
        """For columns i < j, whether j is a multiple of i in the first rows."""
        first = np.nan_to_num(self._sample[:_COMPARED])
        unit = first / first[abs(first[:, 0]).argmax()]
        is_alike = np.isclose(unit[:, :, None], unit[:, None], rtol=1e-3, atol=0).all(axis=0)
        return np.asarray(np.triu(is_alike, 1))

    @cached_property
    def _jitter(self) -> Vector:
        """How far a row usually is from the next."""
        return np.nan_to_num(_middle(abs(np.diff(self._sample, axis=0)), 0.5))

    @cached_property
    def _roundings(self) -> Matrix:
        return np.where(np.isnan(self._sample), np.nan, _rounding(self._sample))

    @cached_property
    def _median_rounding(self) -> Vector:
        return _middle(self._roundings, 0.5)

    @cached_property
    def _usual_rounding(self) -> Vector:
        return _middle(self._roundings, 0.4)

    @cached_property
    def last_notable(self) -> int:
        """The last row that is marked, or far larger than the first rows are."""
        rows = np.flatnonzero(self.is_marked)[-1:].tolist()
        sizes = 20 * _middle(abs(self._sample), 0.99)
        for column, bound, size in zip(self.columns, self.bounds, sizes, strict=True):
            if bound > size:
                rows += np.flatnonzero(abs(column) > size)[-1:].tolist()
        return int(max(rows, default=0))

    def chance(self, rows: Indices, expected: Matrix, center: Matrix, terms: Array | int) -> Vector:
        """For each row, the chance that an ordinary one, near `center`, comes as close to `expected`.

        `terms` counts the rounded numbers that add up to it. Some columns may be summed up in another way.
        """
        values = self.values(rows)
        error, own = abs(values - expected), _rounding(values)
        slack = np.where(
            np.equal(terms, 1), own, np.minimum(own, self._usual_rounding) * np.minimum(terms, 4)
        )
        agrees = error <= np.minimum(slack, _MOST_ERROR * abs(values)) + 1e-11 * abs(values)
        # Round numbers often add up, however close two rows are. Finer digits count if they all agree.
        rounding = np.fmin(self._median_rounding, np.where(error <= 1e-11 * abs(values), own, np.inf))
        step = np.fmax(self._step, 2 * rounding)
        width = 2 * error + np.minimum(step, np.where(np.equal(terms, 1), 2 * own, np.inf))
        chances = 1 / (1 + (abs(values - center) + self._jitter) / width)
        filled, agreeing = np.isfinite(values).sum(axis=1), agrees.sum(axis=1)
        # A copy of the row above shows nothing, and nor does its double: 1 + 2 + 4 + 8 is nearly 16.
        above = self.values(rows - 1)
        is_telling = agrees & (values != 0) & (values != above) & (values != 2 * above)
        is_telling &= ~(is_telling @ self._is_multiple)  # It adds up because the earlier column does.
        ways = list(map(math.comb, filled.tolist(), agreeing.tolist()))
        chance = np.where(is_telling, chances, 1).prod(axis=1) * ways
        # A total may stand beside rates, which do not add up. A mean agrees in one column by chance.
        is_partial = self.is_named[rows] & (agreeing > 0) & np.any(np.greater(terms, 1))
        return np.where(is_partial | (2 * agreeing > filled), chance, np.inf)

    def matches(self, rows: Indices, sums: Matrix, counts: Array) -> tuple[Vector, Array]:
        """The chance of each row as the total or the mean of so many others, and whether it is the mean."""
        means = sums / counts
        as_total, as_mean = self.chance(rows, sums, means, counts), self.chance(rows, means, means, 1)
        # The center of a circle is a mean too. One that was computed has a label, or more digits.
        is_finer = (_rounding(self.values(rows)) < np.maximum(self._usual_rounding, 1e-6)).any(axis=1)
        as_mean[~(self.has_labels | self.is_marked[rows] | is_finer)] = np.inf
        return np.fmin(as_total, as_mean), as_mean < as_total


def _middle(values: Matrix, share: float) -> Vector:
    """Each column's quantile, without its gaps."""
    places = (share * (np.isfinite(values).sum(axis=0) - 1)).astype(int)
    return np.asarray(np.sort(values, axis=0)[places, np.arange(values.shape[1])])


def _rounding(values: Matrix) -> Matrix:
    """Half a unit in the last decimal place of each value."""
    scales = 10.0 ** np.arange(10)
    fits = np.rint(values[..., None] * scales) / scales == values[..., None]
    return np.where(fits.any(axis=-1), 0.5 / scales[fits.argmax(axis=-1)], 1e-9 * abs(values))


def _sums(values: Matrix) -> Array:
    """The sum of each column, and under it the number of its terms."""
    with np.errstate(all="ignore"):
        if np.isfinite(total := values.sum(axis=0)).all():
            return np.array([total, np.full_like(total, len(values))])
        return np.array([np.nansum(values, axis=0), np.isfinite(values).sum(axis=0)])


def summary_rows(figures: Figures) -> dict[int, str]:
    """The rows that sum up others, each with what it is."""
    found: dict[int, str] = {}
    rows = np.arange(len(figures))
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        for search in (_subtotals, _headings, _footers, _of_all_others, _of_groups):
            if len(figures) > 2 and (new := _without_centers(search(figures), figures)):
                found |= {int(rows[row]): statistic for row, statistic in new.items()}
                kept = np.delete(np.arange(len(rows)), list(new))
                figures, rows = figures[kept], rows[kept]
    return found


def _without_centers(found: dict[int, str], figures: Figures) -> dict[int, str]:
    """A designed experiment has few levels in most columns, and its center is a run like any other."""
    centers = {row for row, statistic in found.items() if statistic == "mean" and not figures.is_marked[row]}
    if centers and np.median([len(np.unique(column[:_REACH])) for column in figures.columns]) <= _MOST_LEVELS:
        return {row: statistic for row, statistic in found.items() if row not in centers}
    return found


def may_sum_up(figures: Figures, row: int, found: Collection[int]) -> bool:
    """Whether a row could be a total that takes in hidden rows, or a weighted mean, of those above it."""
    if row in found:
        return True
    values, above = (
        figures.values(slice(row, row + 1))[0],
        figures.values(np.setdiff1d(np.arange(row), [*found])),
    )
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        largest, total = np.nanmax(abs(above), axis=0), abs(np.nansum(above, axis=0))
        is_large = abs(values) > np.clip(0.8 * total, largest, 3 * largest)
        is_off_center = abs(values - np.nanmean(above, axis=0)) > np.nanstd(above, axis=0) / 3
    return bool(is_large.any() or not is_off_center.any())


def doubt_of_last(figures: Figures) -> str:
    """The statistic of the other rows that the last one equals, if that is unlikely to be chance."""
    if len(figures) < 5:
        return ""
    sums, counts = np.column_stack([_sums(column[:-1]) for column in figures.columns])
    with np.errstate(all="ignore"):
        [chance], [is_mean] = figures.matches(np.array([len(figures) - 1]), sums[None], counts[None])
    return "" if not chance < _IF_DOUBTED else "mean" if is_mean else "total"


def _subtotals(figures: Figures) -> dict[int, str]:
    """Rows under the rows that they sum up. Unmarked ones count if they divide the whole table."""
    found = dict(_chain(figures, np.ones(len(figures), bool)))
    if not found:
        return {}
    sections = [length for length in np.diff([-1, *found]) - 1 if length]
    is_divided = len(figures) - 1 in found and (len(sections) > 1 or sections[0] > 3)
    is_list = len(figures.columns) == 1 and not figures.has_labels
    allowed = _IF_SHORT if is_list and min(sections) <= 3 else _IF_UNMARKED
    if not (is_divided and np.prod([match.chance for match in found.values()]) < allowed):
        found = dict(_chain(figures, figures.is_marked))
        named, apart = figures.is_named.sum(), figures.is_apart.sum()
        shown = [row for row, match in found.items() if match.chance < _IF_NAMED]
        are_names_right = 2 * figures.is_named[shown].sum() >= named
        found = {
            row: match
            for row, match in found.items()
            if (figures.is_named[row] and (are_names_right or match.chance * named < _IF_APART))
            or (figures.is_apart[row] and match.chance * apart < _IF_APART)
        }
    return {row: match.statistic for row, match in found.items()}


def _headings(figures: Figures) -> dict[int, str]:
    """Rows above the rows that they sum up."""
    return {len(figures) - 1 - row: statistic for row, statistic in _subtotals(figures[::-1]).items()}


def _chain(figures: Figures, is_allowed: Array) -> Iterator[tuple[int, _Match]]:
    """Each row that closes a section, and those right after it that sum up the same or several sections."""
    breaks = np.unique(np.r_[1, np.flatnonzero(figures.is_named) + 1, np.flatnonzero(figures.is_apart)])
    start, failures = 0, 0
    chapter = whole = np.zeros((2, len(figures.columns)))
    while start < len(figures) - 1 and is_allowed.any():
        starts = np.r_[start, breaks[breaks > start]][: _MOST_RESTARTS - failures]
        if not (closing := _closing(figures, starts, is_allowed)):
            return
        yield closing.row, closing.match
        section = _sums(figures.values(slice(closing.start, closing.row)))
        failures += int(starts.searchsorted(closing.start))
        chapter, whole, start = chapter + section, whole + section, closing.row + 1
        blocks = np.array([section, chapter, whole])
        while start < len(figures) and is_allowed[start]:
            chances, are_means = figures.matches(np.full(3, start), blocks[:, 0], blocks[:, 1])
            if not chances[best := chances.argmin()] < (
                _IF_NAMED if figures.is_named[start] else _IF_UNMARKED
            ):
                break
            yield start, _Match("mean" if are_means[best] else "total", chances[best])
            chapter, start = chapter * (best == 0), start + 1


def _closing(figures: Figures, starts: Indices, is_allowed: Array) -> _Closing | None:
    """The first row that is the total or the mean of those from a start up to it, for the first start that
    has one. All starts share one pass over the rows."""
    far, closing = figures.last_notable + _MOST_STATISTICS, None
    first, size, before = int(starts[0]), 32, np.zeros((2, len(starts), len(figures.columns)))
    while len(starts) and first < (last := min(len(figures), max(starts[-1] + _REACH, far)) - 1):
        begun = starts[starts <= first]
        stop = int(min(first + size, last, *starts[len(begun) :]))
        block, rows = figures.values(slice(first, stop + 1)), np.arange(first + 1, stop + 1)
        sums, counts = (
            np.nancumsum(block[:-1], axis=0),
            np.isfinite(block[:-1]).cumsum(axis=0, dtype=np.int32),
        )
        above = before[:, : len(begun)]
        is_likely = figures.is_marked[rows] | (rows <= begun[-1] + _REACH)
        tried = np.flatnonzero(is_allowed[rows] & (is_likely | _may_be_sum(block[1:], sums, above[0])))
        running = above[0, :, None] + sums[tried], above[1, :, None] + counts[tried]
        if earlier := _first_match(figures, begun, rows[tried], *running):
            closing, starts = earlier, starts[starts < earlier.start]
        above += np.array([sums[-1], counts[-1]])[:, None]
        first, size = stop, min(4 * size, _BLOCK)
    return closing


def _may_be_sum(values: Matrix, sums: Matrix, above: Matrix) -> Array:
    """The rows that may be, in some column, their `sums` together with one of the rows of `above`."""
    low, high = np.fmin.reduce(above), np.fmax.reduce(above)
    rest, slack = values - sums, 2 * _FAR_ERROR * abs(values)
    return np.asarray(((rest + slack >= low) & (rest - slack <= high)).any(axis=1))


def _first_match(
    figures: Figures, starts: Indices, rows: Indices, sums: Array, counts: Array
) -> _Closing | None:
    """`sums` and `counts` have a matrix for each start, of the rows from it up to each of `rows`."""
    values, lengths, is_named = figures.values(rows), rows - starts[:, None], figures.is_named[rows]
    errors = abs(values - sums)
    is_likely = figures.is_marked[rows] | (lengths <= _REACH) | (errors < _FAR_ERROR * abs(sums)).any(axis=2)
    is_reached = (lengths < _REACH) | (rows < figures.last_notable + _MOST_STATISTICS)
    # An unnamed row must agree in most columns, which rules out nearly all at little cost.
    is_near = np.fmin(errors, abs(values - sums / counts)) <= 2 * _MOST_ERROR * abs(values)
    agrees = (lengths > 1) & (2 * is_near.sum(axis=2) > np.isfinite(values).sum(axis=1))
    if not (is_tried := is_likely & is_reached & (is_named | agrees)).any():
        return None
    rows, lengths = rows[is_tried.nonzero()[1]], lengths[is_tried]
    chances, are_means = figures.matches(rows, sums[is_tried], counts[is_tried])
    chances[(lengths == 1) & (chances <= 1)] = _IF_NAMED  # The total of one row is its copy.
    # Small whole numbers are often near their mean, and seldom their sum.
    unmarked = np.where(are_means, 1e-4, _IF_APART)
    unnamed = np.where(figures.is_marked[rows], _IF_APART, unmarked)
    for k in np.flatnonzero(chances <= np.where(figures.is_named[rows], _IF_NAMED, unnamed))[:1]:
        match = _Match("mean" if are_means[k] else "total", chances[k])
        return _Closing(int(rows[k] - lengths[k]), int(rows[k]), match)
    return None


def _footers(figures: Figures) -> dict[int, str]:
    """Last rows, of which the first is marked, that give statistics of all the rows above them."""
    count = len(figures)
    for start in range(max(3, count - _MOST_STATISTICS), count):
        if not (figures.is_marked[start] or figures.may_be_named[start]):
            continue
        statistics = _statistics(figures.values(slice(start)))
        expected, rows = np.array(list(statistics.values())), range(start, count)
        chances = np.array(
            [figures.chance(np.full(len(expected), row), expected, statistics["mean"], 1) for row in rows]
        )
        least = chances.min(axis=1) * len(expected)
        if least[0] < 1 and 2 * (least < 1).sum() > len(least) and np.minimum(least, 1).prod() < _IF_APART:
            names = list(statistics)
            return {
                row: names[k] if fit < 1 else "summary"
                for row, k, fit in zip(rows, chances.argmin(axis=1), least, strict=True)
            }
    return {}


def _statistics(values: Matrix) -> dict[str, Vector]:
    total, count = _sums(values)
    deviation = np.nanstd(values, axis=0, ddof=1)
    return {
        "total": total,
        "mean": total / count,
        "median": np.nanmedian(values, axis=0),
        "minimum": np.nanmin(values, axis=0),
        "maximum": np.nanmax(values, axis=0),
        "count": count,
        "standard deviation": deviation,
        "spread": np.nanstd(values, axis=0),
        "standard error": deviation / np.sqrt(count),
        "variance": deviation**2,
    }


def _of_all_others(figures: Figures) -> dict[int, str]:
    """A row in any place that is half of the whole sum, or a first, last or marked row that is the mean."""
    count = len(figures)
    whole = np.column_stack(
        [_sums(column) if np.isnan(total := column.sum()) else (total, count) for column in figures.columns]
    )
    largest = [int(np.fmax(sizes, 0, out=sizes).argmax()) for sizes in map(abs, figures.columns[:2])]
    rows = np.unique([0, count - 1, *largest, *np.flatnonzero(figures.is_marked)[:_REACH]])
    values = figures.values(rows)
    chances, are_means = figures.matches(
        rows, whole[0] - np.nan_to_num(values), whole[1] - np.isfinite(values)
    )
    is_inside = (rows > 0) & (rows < count - 1)
    unmarked = np.where(are_means, 1e-4 * ~is_inside, _IF_UNMARKED) * (count > 4)
    if count > 5:  # A computed mean stands apart by having more digits than any other row.
        others = figures.values(slice(min(count - 1, _REACH)))
        if (_rounding(values[-1:]) < np.fmin.reduce(_rounding(others), axis=0)).any():
            unmarked[-1] = _IF_APART if are_means[-1] else unmarked[-1]
    allowed = np.where(figures.is_apart[rows], _IF_APART / max(1, figures.is_apart.sum()), unmarked)
    allowed = np.where(figures.is_named[rows], _IF_NAMED / max(1, figures.is_named.sum()) ** 2, allowed)
    return {int(rows[k]): "mean" if are_means[k] else "total" for k in np.flatnonzero(chances < allowed)}


def _of_groups(figures: Figures) -> dict[int, str]:
    """Named rows that together add up to all the others, wherever the rows of their groups stand."""
    named = np.flatnonzero(figures.is_named)
    if not 1 < len(named) <= len(figures) / 2:
        return {}
    total, count = _sums(figures.values(np.flatnonzero(~figures.is_named)))
    last = total - _sums(figures.values(named[:-1]))[0]
    is_sum = figures.chance(named[-1:], last, total / count, count)[0] < _IF_APART
    return dict.fromkeys(named.tolist(), "total") if is_sum else {}
