"""Tries sets of points until one refutes the kernel or its steps are spent. Finding none proves nothing."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from rkhs_studio.arrays import Matrix
from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.region import ANYWHERE
from rkhs_studio.calculus.budget import SECOND, OutOfBudget, spend, spent, step_limit
from rkhs_studio.calculus.points import is_in_domain
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import Box, Domain, FiniteSet, Point
from rkhs_studio.formula.floats import float_gram, pair_coordinates, raw_values
from rkhs_studio.formula.limits import finite_values
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.psd.witness.candidates import (
    PointSet,
    large_sets,
    named_points,
    near_ends,
    simple_points,
    small_lattices,
)
from rkhs_studio.kernels.psd.witness.certificate import (
    MAX_CHECKING_STEPS,
    Asymmetry,
    Witness,
    certified,
    certified_asymmetry,
)
from rkhs_studio.kernels.psd.witness.cost import attempt_steps, certificate_steps, mending_steps
from rkhs_studio.kernels.psd.witness.frequency import waves_against
from rkhs_studio.kernels.psd.witness.precise import exact_inertia
from rkhs_studio.kernels.psd.witness.shrink import small_witnesses
from rkhs_studio.kernels.referee.evaluation import probes
from rkhs_studio.kernels.referee.matrices import form_of
from rkhs_studio.kernels.referee.stationary import is_stationary
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.tolerances import SOLVER_ROUNDING

Refutation = Witness | Asymmetry
#: A search that pauses before each stage, with the steps that it expects to have spent after it.
Stages = Generator[float, None, Refutation | None]
_MAX_PRECISE = 48
#: Waves on a lattice have their turn after so many large sets, whose witnesses are smaller.
_FREQUENCY_TURN = 30


@dataclass
class WitnessSearch:
    """One search of a domain. `sets` and `largest` say what it has tried, and `steps` at what cost."""

    tree: Node
    domain: Domain
    progress: Progress = SILENT
    sets: int = 0
    largest: int = 0
    was_precise: bool = False
    steps: float = 0
    #: The steps that one set may take.
    _most: float = SECOND / 2
    _glimpsed: Refutation | None = None

    @cached_property
    def _among_simple_points(self) -> Refutation | None:
        """A costly formula is tried on the first point alone, and then on as many as it can afford."""
        points = simple_points(self.domain)
        if not has_bound(self.tree):
            return self._attempt(points, must_be_defined=True)
        return self._at_one_point(points) or self._attempt(points, must_be_defined=True)

    def _at_one_point(self, points: PointSet) -> Witness | None:
        """Floats take a moment for what takes balls seconds."""
        with suppress(InputError):
            if float_gram(self.tree, points.floats[:1])[0, 0] > SOLVER_ROUNDING:
                return None
        return certified(self.tree, [points.exact(0)], [1], bits=64)

    def at_a_glance(self) -> Refutation | None:
        """Tries a few small sets. Raises `InputError` if the kernel has no value at two simple points."""
        refuted = self._among_simple_points
        for points in islice(small_lattices(self.domain), 1, 10, 4):
            refuted = refuted or self._attempt(points)
        self._glimpsed = refuted
        return refuted

    def run(self, seconds: float) -> Refutation | None:
        """The smallest witness among the small sets, or else the first among the large ones."""
        return self.paused(seconds).advance(math.inf)

    def paused(self, seconds: float) -> "PausedSearch":
        """`run`, to be done in instalments."""
        return PausedSearch(self._stages(seconds))

    def _stages(self, seconds: float) -> Stages:
        start, self._most = self.steps, max(self._most, seconds * SECOND)

        def is_over() -> bool:
            share = (self.steps - start) / (seconds * SECOND)
            self.progress.update(min(share, 1), "Searching for a counterexample")
            return share > 1

        best, patience = self._among_simple_points or self._glimpsed, 24
        for points in chain(named_points(self.tree, self.domain), small_lattices(self.domain)):
            patience -= best is not None
            if isinstance(best, Asymmetry) or (best and _cost(best) <= (3, 3)) or not patience or is_over():
                break
            if not best:
                yield self.steps
            refuted = self._attempt(points)
            if isinstance(refuted, Asymmetry) or (refuted and (not best or _cost(refuted) < _cost(best))):
                best = refuted
        return best or self._at_the_ends() or (yield from self._among_large_sets(is_over, seconds))

    def _among_large_sets(self, is_over: Callable[[], bool], seconds: float) -> Stages:
        for turn, points in enumerate(large_sets(self.domain)):
            if is_over():
                break
            yield self.steps + attempt_steps(self.tree, len(points))
            refuted = self._attempt(points)
            if not refuted and turn == self._precise_turn:
                yield self.steps + seconds * SECOND / 3
                refuted = self._in_high_precision(self._precise_sets(), seconds * SECOND / 3)
            if not refuted and turn == _FREQUENCY_TURN:
                refuted = yield from self._from_a_frequency(is_over)
            if refuted:
                return refuted
        return None

    def _from_a_frequency(self, is_over: Callable[[], bool]) -> Stages:
        if not (isinstance(self.domain, Box) and is_stationary(self.tree)):
            return None
        for guess in waves_against(self.tree, self.domain, self._charge):
            if guess and (witness := certified(self.tree, *guess)) and self._is_inside(witness):
                return witness
            if is_over():
                break
            yield self.steps
        return None

    @property
    def _precise_turn(self) -> int:
        """High precision has its turn after so many large sets."""
        return 0 if isinstance(self.domain, FiniteSet) or self.domain.dimension == 1 else 12

    def _at_the_ends(self) -> Refutation | None:
        """A kernel that is PSD on a slightly smaller domain fails only there, perhaps far below rounding."""
        if has_bound(self.tree):
            return None
        near = next(filter(None, map(self._attempt, near_ends(self.domain))), None)
        return near or self._in_high_precision([probes(self.domain, 4)], SECOND / 20)

    def _precise_sets(self) -> Iterator[list[Point]]:
        sets = [simple_points(self.domain), *islice(small_lattices(self.domain), 0, 12, 4)]
        for points in [*sets, *islice(large_sets(self.domain), 1, 8, 3)]:
            yield [points.exact(i) for i in range(min(len(points), _MAX_PRECISE))]

    def _in_high_precision(self, sets: Iterable[list[Point]], steps: float) -> Refutation | None:
        with suppress(OutOfBudget), step_limit(steps):
            for points in filter(None, sets):
                before = spent()
                refutation = exact_inertia(self.tree, points, precisions=(512,))[1]
                self.steps, self.was_precise = self.steps + spent() - before, True
                if refutation and self._is_inside(refutation):
                    return refutation
        return None

    def _attempt(self, points: PointSet, must_be_defined: bool = False) -> Refutation | None:
        while len(points) > 2 and attempt_steps(self.tree, len(points)) > self._most:
            points = points.taken(np.arange(len(points) * 3 // 4))
        self.steps += attempt_steps(self.tree, len(points))
        if not len(points):
            return None
        try:
            points, matrix = finite_gram(self.tree, points, must_be_defined, self._charge)
        except InputError:  # Far out, a sum may have too many terms.
            if must_be_defined:
                raise
            return None
        self.sets, self.largest = self.sets + 1, max(self.largest, len(points))
        refuted = refutation(self.tree, points, matrix, self._charge, max(self._most, MAX_CHECKING_STEPS))
        return refuted if refuted and self._is_inside(refuted) else None

    def _charge(self, steps: float) -> None:
        self.steps += steps

    def _is_inside(self, refuted: Refutation) -> bool:
        return all(is_in_domain(point, self.domain).proved for point in refuted.points)


@dataclass
class PausedSearch:
    """What it finds does not depend on where it pauses."""

    stages: Stages
    refutation: Refutation | None = None
    is_finished: bool = False
    _due: float = 0

    def advance(self, steps: float) -> Refutation | None:
        """Takes the stages that fit within so many steps, counted from the search's beginning."""
        while not self.is_finished and self._due <= steps:
            try:
                self._due = next(self.stages)
            except StopIteration as end:
                self.refutation, self.is_finished = end.value, True
        return self.refutation


def _cost(witness: Witness) -> tuple[int, int]:
    """Large coefficients are as unwelcome on a blackboard as more points."""
    largest = max(map(abs, witness.coefficients))
    return len(witness.points) + len(str(largest)) - 1, largest


def finite_gram(
    tree: Node, points: PointSet, must_be_defined: bool = False, charge: Callable[[float], None] = spend
) -> tuple[PointSet, Matrix]:
    """The Gram matrix, without the points at which floats overflow or the kernel has no value."""
    x, y = points.floats[:, None], points.floats[None]
    values = pair_coordinates(x, y)
    matrix = raw_values(tree, values)
    is_bad = ~np.isfinite(matrix)
    if is_bad.any() and (must_be_defined or is_bad.sum() <= 4 * len(points)):
        charge(mending_steps(tree) * np.count_nonzero(is_bad))
        if is_stationary(tree) and not must_be_defined:  # One limit then serves the whole diagonal.
            values = pair_coordinates(x - y, np.zeros(x.shape[-1]))
        try:
            matrix = finite_values(tree, values)
        except InputError as error:
            # A pole looks like an overflow, so only a value that is known to exist is passed over.
            if must_be_defined and not ("is too large" in str(error) or is_defined(tree, ANYWHERE).proved):
                raise
    is_bad = ~(abs(matrix) < 1e290)
    is_bad |= is_bad.T
    kept = np.flatnonzero(~np.diagonal(is_bad))
    while (counts := is_bad[np.ix_(kept, kept)].sum(axis=1)).any():
        kept = np.delete(kept, np.argsort(-counts)[: 1 + np.count_nonzero(counts) // 8])
    return (points, matrix) if len(kept) == len(points) else (points.taken(kept), matrix[np.ix_(kept, kept)])


def refutation(
    tree: Node,
    points: PointSet,
    matrix: Matrix,
    charge: Callable[[float], None] = spend,
    steps: float = MAX_CHECKING_STEPS,
) -> Refutation | None:
    """A certified asymmetry or witness among the points, whose Gram matrix in floats is given.

    The sums and integrals of all its guesses at a witness may take so many `steps`.
    """
    if not len(points):
        return None
    rows, columns = np.nonzero(np.tril(abs(matrix - matrix.T) > SOLVER_ROUNDING * abs(matrix)))
    if len(rows):
        clearest = np.argmax(abs(matrix - matrix.T)[rows, columns])
        for pair in {0: None, int(clearest): None}:
            if asymmetry := certified_asymmetry(tree, points.exact(columns[pair]), points.exact(rows[pair])):
                return asymmetry
    for rows, coefficients in small_witnesses(matrix / 2 + matrix.T / 2):
        if (cost := certificate_steps(tree, len(rows))) > steps and len(rows) > 1:  # Saves time only.
            continue
        steps -= cost
        charge(cost)
        order = np.lexsort(points.floats[rows].T[::-1])
        rows, weights = rows[order], [coefficients[i] for i in order]
        chosen = [points.exact(row) for row in rows.tolist()]
        form = form_of(matrix[np.ix_(rows, rows)], weights)
        if witness := certified(tree, chosen, weights, estimate=float(form), steps=cost):
            return witness
    return None
