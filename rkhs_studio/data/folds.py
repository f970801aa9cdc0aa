"""Which rows are held out together, so that a score is one on rows that the fit knows nothing of."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rkhs_studio.arrays import Array, Indices, Matrix, Vector
from rkhs_studio.data.features import Features
from rkhs_studio.data.preparation import as_numbers
from rkhs_studio.data.table import are_whole
from rkhs_studio.errors import InputError, blame
from rkhs_studio.numerics.sampling import row_keys
from rkhs_studio.words import counted

_FEW_VALUES = 20
#: Rounded copies share a cell of this size, as a share of each column's interquartile range.
_CELL = 1e-3


@dataclass(frozen=True, eq=False)
class Folds:
    """Rows with one number in `units` are never parted: they are copies, or of one group.

    The numbers are in a random order that does not depend on that of the rows. `strata` are dealt out evenly.
    With `times`, the rows are cut into one block more than `count`, and each is predicted from those before.
    """

    units: Indices
    #: A number for each row that only its copies share.
    copies: Indices
    strata: Indices
    count: int = 5
    times: Array | None = None
    #: The names of the columns that give the groups and the times.
    group_name: str = ""
    time_name: str = ""

    @classmethod
    def of(
        cls, features: Features, target: Array, is_classes: bool, count: int = 5, seed: int = 0
    ) -> "Folds":
        """`target` has numbers, or the places of classes. The extras may hold "groups" and "time"."""
        units, extras = _copies(features.raw, target, is_classes, seed), features.extras
        folds = cls(
            units, units, target.astype(np.intp) if is_classes else np.zeros(len(units), np.intp), count
        )
        if groups := extras.get("groups"):
            places = np.unique(groups.values[features.rows].astype(str), return_inverse=True)[1]
            folds = replace(folds, units=_joined(units, places), group_name=groups.name)
            if not folds.splits:
                raise InputError(
                    f"The rows are all of one group by '{groups.name}', so none can be held out.", "groups"
                )
        if time := extras.get("time"):
            with blame("time"):
                times = _times(features, time.name)
            folds = replace(folds, times=times, time_name=time.name)
            if not folds.splits:
                raise InputError(
                    f"No rows are later than others by '{time.name}', and of another group.", "time"
                )
        return folds

    @property
    def is_plain(self) -> bool:
        """Whether the user named neither groups nor times."""
        return not (self.group_name or self.time_name)

    @property
    def remarks(self) -> list[str]:
        """What sets these folds apart from plain ones."""
        remarks = [f"grouped by {self.group_name}"] if self.group_name else []
        return remarks + ([f"forward in {self.time_name}"] if self.time_name else [])

    @property
    def method(self) -> str:
        """The folds in words."""
        return ", ".join([f"{len(self.splits)}-fold cross-validation", *self.remarks])

    def among(self, rows: Indices) -> "Folds":
        """The folds of a search within some of the rows."""
        times = None if self.times is None else self.times[rows]
        return replace(
            self, units=self.units[rows], copies=self.copies[rows], strata=self.strata[rows], times=times
        )

    @cached_property
    def places(self) -> Indices:
        """Each row's fold. The earliest block of times, which is never held out, has −1."""
        if self.times is not None:
            earlier = np.searchsorted(np.sort(self.times), self.times)
            return np.unique(earlier * (self.count + 1) // len(earlier), return_inverse=True)[1] - 1
        _, inverse, sizes = np.unique(self.units, return_inverse=True, return_counts=True)
        strata = np.zeros(len(sizes), np.intp)
        np.maximum.at(strata, inverse, self.strata)
        # Dealing the largest groups first keeps the folds' sizes close.
        order = np.lexsort((-sizes * bool(self.group_name), strata))
        places = np.empty(len(sizes), np.intp)
        places[order] = np.arange(len(sizes)) % self.count
        return places[inverse]

    @cached_property
    def splits(self) -> list[tuple[Indices, Indices]]:
        """The rows to fit and the rows to score, for each fold that has both."""
        splits = []
        for fold in range(self.count):
            is_held = self.places == fold
            is_kept = ~is_held
            if self.times is not None:
                is_earlier = self.places < fold
                if np.isin(self.units[is_earlier], self.units[is_held]).all():  # Each group spans all times.
                    is_held &= self.units % 2 == fold % 2
                is_kept = is_earlier & ~np.isin(self.units, self.units[is_held])
            if is_held.any() and is_kept.any():
                splits.append((np.flatnonzero(is_kept), np.flatnonzero(is_held)))
        return splits


def _times(features: Features, name: str) -> Array:
    try:
        return as_numbers(features.table, features.extras["time"])[features.rows]
    except InputError as error:
        raise InputError(f"'{name}' must hold numbers or dates. {error}", "time") from None


def _copies(raw: Matrix, target: Array, is_classes: bool, seed: int) -> Indices:
    """A number for each row, which its copies share.

    A target of few values agrees by chance, so there the inputs alone make a copy: holding out just the rows
    that agree in it would leave those that disagree, and wrong the fit. But where the inputs are a few
    categories that must recur, equal rows are separate observations.
    """
    target = target.astype(float)
    is_coarse = _is_coarse(target, is_classes)
    codes = target[:, None] == np.unique(target) if is_classes and target.max() > 1 else target[:, None]
    rows = np.empty((len(raw), raw.shape[1] + codes.shape[1]), order="F")  # numpy is slow along short rows.
    np.concatenate([raw, codes], axis=1, out=rows)
    alike = _alike(rows[:, : raw.shape[1]] if is_coarse else rows, seed)
    count = _count_distinct(alike)
    if is_coarse and 3 * count <= len(raw) and _must_recur(raw):
        return np.argsort(np.lexsort((target, row_keys(raw, seed))))
    # The order comes from keys that a change of the columns' units leaves alone.
    keys = row_keys(rows, seed)
    if count == len(raw):
        return _ranks(keys, alike)
    distinct, units = np.unique(alike, return_inverse=True)
    least = np.full(count, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, units, keys)
    return _ranks(least, distinct)[units]


def _ranks(keys: Array, tie_breakers: Array) -> Indices:
    order = np.argsort(keys) if _count_distinct(keys) == len(keys) else np.lexsort((tie_breakers, keys))
    ranks = np.empty(len(keys), np.intp)
    ranks[order] = np.arange(len(keys))
    return ranks


def _count_distinct(keys: Array) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(keys))))


def _is_coarse(target: Array, is_classes: bool) -> bool:
    return is_classes or (are_whole(target) and len(np.unique(target[:5000])) <= _FEW_VALUES)


def _must_recur(raw: Matrix) -> bool:
    if not are_whole(raw - raw[0]):
        return False
    return bool(np.sum([np.log(len(np.unique(column))) for column in raw.T]) <= np.log(len(raw)))


def seen_rows(old: Features, new: Features, parameter: str, is_classes: bool) -> Array:
    """For each new row that has the label or the target, whether it is a copy of a training row."""
    if (column := new.extras.get(parameter)) is None or (not is_classes and column.as_numbers is None):
        return np.zeros(len(new.rows), bool)
    targets = [np.empty((len(part.rows), 0)) for part in (old, new)]
    if not is_classes:
        targets = [np.asarray(part.extras[parameter].as_numbers)[part.rows, None] for part in (old, new)]
    if _is_coarse(targets[0], is_classes):
        if _must_recur(old.raw):
            return np.zeros(len(new.rows), bool)
        targets = [target[:, :0] for target in targets]
    units = _alike(np.c_[np.r_[old.raw, new.raw], np.vstack(targets)], 0)
    theirs, own = np.split(units, [len(old.rows)])
    return np.asarray(np.isin(own, theirs) & ~column.is_missing[new.rows])


def seen_warning(new: Features, is_seen: Array) -> list[str]:
    """A warning on the rows that `seen_rows` found, if it found any."""
    if not (count := int(is_seen.sum())):
        return []
    rows = f"{count:,} of the {counted(len(is_seen), 'new row')} {'is' if count == 1 else 'are'}"
    return [f"{rows} among the training rows too, so a score on all of them flatters."]


def _alike(points: Matrix, seed: int) -> Array:
    """A key that equal rows share, and rows that differ only by rounding too.

    Those are told from close neighbors by a gap: many share a small cell, and larger cells join few more.
    """
    exact = _exact_keys(points.T, seed)
    if (count := _count_distinct(exact)) < 10 or not np.isfinite(points).all():
        return exact
    sample = np.sort(points[:: 1 + len(points) // 1000], axis=0)  # np.quantile is slow on unsorted rows.
    low, middle, high = np.quantile(sample, [0.25, 0.5, 0.75], axis=0)
    size = _CELL * np.where(high > low, high - low, np.ptp(points, axis=0))

    def cell_keys(factor: int) -> Array:
        """No round number lies on a cell's edge."""
        scales = zip(points.T, middle, np.where(size > 0, size, 1), strict=True)
        with np.errstate(over="ignore"):
            return _exact_keys((np.floor((x - mid) / step / factor + np.e) for x, mid, step in scales), seed)

    fine = cell_keys(1)
    if not max(3, 0.05 * count) <= count - (cells := _count_distinct(fine)) <= 0.95 * count:
        return exact
    larger = _count_distinct(cell_keys(10))
    return fine if (cells / larger) ** 2 < count / cells else exact


def _exact_keys(columns: Iterable[Vector], seed: int) -> Array:
    keys = np.array(seed % 2**64, np.uint64)
    for column in columns:
        keys = keys + (column + 0.0).view(np.uint64)
        keys ^= keys >> np.uint64(32)
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys


def _joined(units: Indices, groups: Indices) -> Indices:
    """For each row, the least unit among the rows that copies and groups link it to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = units.max() + groups.max() + 2
    links = coo_array((np.ones(len(units)), (units, units.max() + 1 + groups)), (size, size))
    return np.asarray(connected_components(links, directed=False)[1][units], np.intp)
