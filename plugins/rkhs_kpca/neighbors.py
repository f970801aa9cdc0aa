"""Classification by a vote of the nearest rows."""

import numpy as np

from rkhs_studio.arrays import Indices, Matrix, Vector
from rkhs_studio.kernels.distances import SquaredDistances
from rkhs_studio.numerics.threads import CORES, in_parallel, strips
from rkhs_studio.progress import SILENT, Progress

#: A tree beats comparing all pairs if there are this many, and the points fill no more dimensions than that.
_TREE_PAIRS, _TREE_DIMENSION = 200_000, 6


def nearest(known: Matrix, asked: Matrix, count: int, dimension: int, progress: Progress = SILENT) -> Indices:
    """For each asked point the `count` nearest known ones, nearest first.

    `dimension` is that of the set on which the points lie, which may be less than their coordinates.
    """
    count = min(count, len(known))
    if len(known) * len(asked) > _TREE_PAIRS and min(dimension, known.shape[1]) <= _TREE_DIMENSION:
        from scipy.spatial import KDTree

        tree = KDTree(known, balanced_tree=False)

        def search(strip: slice) -> Indices:
            return np.asarray(tree.query(asked[strip], range(1, count + 1))[1])

        step = min(4096, max(1024, -(-len(asked) // CORES)))
    else:
        distances = SquaredDistances(asked, known)

        def search(strip: slice) -> Indices:
            squares = distances.tile(strip, slice(None))
            places = np.argpartition(squares, count - 1, axis=1)[:, :count]
            order = np.take_along_axis(squares, places, axis=1).argsort(axis=1, kind="stable")
            return np.take_along_axis(places, order, axis=1)

        step = max(8, 200_000 // len(known))
    return np.vstack(in_parallel(search, strips(len(asked), step), progress, "Nearest neighbors"))


def nearest_others(points: Matrix, count: int, dimension: int) -> Indices:
    """For each point the nearest ones but itself."""
    found = nearest(points, points, count + 1, dimension)
    is_self = found == np.arange(len(points))[:, None]
    is_self[~is_self.any(axis=1), -1] = True  # Among many equal points, one can miss itself.
    return found[~is_self].reshape(len(points), -1)


def vote(ballots: Indices) -> tuple[Indices, Vector]:
    """Each row's most frequent class, and its share. Ballots come nearest first, and a tie goes to the nearer."""
    rows, count = ballots.shape
    winners, shares = np.empty(rows, np.intp), np.empty(rows)
    classes = int(ballots.max()) + 1
    for strip in strips(rows, max(1, 10**6 // max(classes, count))):
        part = ballots[strip]
        places = np.arange(len(part))
        tally = np.bincount((places[:, None] * classes + part).ravel(), minlength=len(part) * classes)
        support = np.take_along_axis(tally.reshape(-1, classes), part, axis=1)
        winners[strip], shares[strip] = part[places, support.argmax(axis=1)], support.max(axis=1) / count
    return winners, shares


def vote_loss(ballots: Indices, truth: Indices) -> float:
    """The error rate plus Brier's score of the vote's shares.

    The error rate alone moves in steps of one row, so among many settings its least value is mostly luck.
    """
    count, classes = ballots.shape[1], int(max(ballots.max(), truth.max())) + 1
    places = np.arange(len(truth))
    tally = np.bincount((places[:, None] * classes + ballots).ravel(), minlength=len(truth) * classes)
    misses = tally.reshape(-1, classes) / count
    misses[places, truth] -= 1
    return float(np.mean(vote(ballots)[0] != truth) + np.square(misses).sum() / len(truth))
