"""Classification by a vote of the nearest rows."""

from dataclasses import dataclass

import numpy as np

from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.numerics import CORES, SquaredDistances, in_parallel, single_blas_thread, strips
from rkhs_studio.progress import SILENT, Progress

#: A tree beats comparing all pairs above so many known rows, if they fill no more dimensions than that.
_TREE_ROWS, _TREE_DIMENSION = 1200, 6
#: Squared distances are tied if they differ only in so many last bits, which leaves them eight digits.
_TIED_BITS = 26
#: Within the range of single precision.
_FARTHEST = 1e30


@dataclass(frozen=True, eq=False)
class Voters:
    """Rows at their `places`: their leading scores over `unit`. `dimension` is that of the inputs."""

    places: Matrix
    classes: Indices
    unit: float
    neighbors: int
    dimension: int

    def ballots(self, scores: Matrix, progress: Progress = SILENT) -> Indices:
        """The classes of the rows nearest to points with these scores, nearest first."""
        asked = rounded(scores[:, : self.places.shape[1]], self.unit)
        return self.classes[nearest(self.places, asked, self.neighbors, self.dimension, progress)]

    def predict(self, scores: Matrix) -> Indices:
        return vote(self.ballots(scores))[0]


def rounded(scores: Matrix, unit: float) -> Matrix:
    """Without the last digits, so that equal rows are exactly tied, and rounding picks no neighbor."""
    return np.asarray(np.clip(scores / unit, -_FARTHEST, _FARTHEST), np.float32).astype(float)


@single_blas_thread()
def nearest(known: Matrix, asked: Matrix, count: int, dimension: int, progress: Progress = SILENT) -> Indices:
    """For each asked point the `count` nearest known ones, nearest first.

    `dimension` is that of the set on which the points lie, which may be less than their coordinates.
    The two searches break ties differently, so the choice between them does not look at the asked points.
    """
    count = min(count, len(known))
    if len(known) > _TREE_ROWS and min(dimension, known.shape[1]) <= _TREE_DIMENSION:
        from scipy.spatial import KDTree

        tree = KDTree(known, balanced_tree=False)

        def search(strip: slice) -> Indices:
            return np.asarray(tree.query(asked[strip], range(1, count + 1))[1])

        step = min(4096, max(1024, -(-len(asked) // CORES)))
    else:
        distances = SquaredDistances(asked, known)

        def search(strip: slice) -> Indices:
            return _least(distances.tile(strip, slice(None)), count)

        step = max(8, 200_000 // len(known))
    return np.vstack(in_parallel(search, strips(len(asked), step), progress, "Nearest neighbors"))


def _least(squares: Matrix, count: int) -> Indices:
    """The places of each row's least entries, in order, and among ties the first. It overwrites `squares`.

    Floats that are not negative sort as their bits do, so each takes its place for its last bits.
    """
    keys, size = squares.view(np.int64), squares.shape[1]
    unit = 1 << max(_TIED_BITS, size.bit_length())
    keys += unit // 2
    keys &= -unit
    keys |= np.arange(size)
    keys.partition(count - 1, axis=1)
    return np.asarray(np.sort(keys[:, :count], axis=1) & (unit - 1))


def nearest_others(points: Matrix, count: int, dimension: int) -> Indices:
    """For each point the nearest ones but itself."""
    indices: Indices = nearest(points, points, count + 1, dimension)
    is_self = indices == np.arange(len(points))[:, None]
    is_self[~is_self.any(axis=1), -1] = True  # Among many equal points, one can miss itself.
    return np.reshape(indices[~is_self], (len(points), -1))


def vote(ballots: Indices) -> tuple[Indices, Vector]:
    """Each row's most frequent class, and its share. Ballots come nearest first; a tie goes to the nearer."""
    rows, count = ballots.shape
    winners, shares = np.empty(rows, np.intp), np.empty(rows)
    for strip in strips(rows, max(1, 10**6 // max(int(ballots.max()), count))):
        support = _support(ballots[strip])
        best = np.arange(len(support)), support.argmax(axis=1)
        winners[strip], shares[strip] = ballots[strip][best], support[best] / count
    return winners, shares


def shares_of(ballots: Indices, classes: int) -> Matrix:
    """Entry (i, k) is the share of row i's ballots that are for class k."""
    rows, count = ballots.shape
    keys = np.arange(rows)[:, None] * classes + ballots
    return np.asarray(np.bincount(keys.ravel(), minlength=rows * classes).reshape(rows, classes) / count)


def calibrated(shares: Matrix, doubt: float) -> Matrix:
    """Probabilities: the shares of a vote, with a part `doubt` spread evenly over the classes."""
    return np.asarray((1 - doubt) * shares + doubt / shares.shape[1])


def least_loss_doubt(shares: Matrix, truth: Indices) -> float:
    """The doubt under which held-out rows are likeliest. One miss is added, so that it is never 0."""
    values, counts = np.unique(np.r_[shares[np.arange(len(truth)), truth], 0], return_counts=True)
    doubts = np.geomspace(1e-5, 0.99, 200)[:, None]
    return float(doubts[(np.log((1 - doubts) * values + doubts / shares.shape[1]) @ counts).argmax(), 0])


def vote_loss(ballots: Indices, truth: Indices) -> float:
    """The error rate plus Brier's score of the vote's shares.

    The error rate alone moves in steps of one row, so among many settings its least value is mostly luck.
    """
    rows, count = ballots.shape
    support, is_right = _support(ballots), ballots == truth[:, None]
    misses = rows - np.count_nonzero(is_right[np.arange(rows), support.argmax(axis=1)])
    brier = support.sum() / count**2 - 2 * np.count_nonzero(is_right) / count + rows
    return round(float((misses + brier) / rows), 12)


def _support(ballots: Indices) -> Indices:
    """For each ballot, how many in its row are for the same class."""
    keys = np.arange(len(ballots))[:, None] * (ballots.max() + 1) + ballots
    return np.asarray(np.bincount(keys.ravel())[keys])
