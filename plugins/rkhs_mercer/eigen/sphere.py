"""The eigenproblem of a kernel κ(x·y) on a sphere. Its eigenfunctions are the spherical harmonics."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np

from rkhs_mercer.eigen.funk_hecke import PRECISIONS, Degrees, degrees_of
from rkhs_mercer.eigen.modes import EPSILON, Cubature, Spectrum
from rkhs_mercer.eigen.precise import LEAST_EIGENVALUE, SMALLEST
from rkhs_mercer.eigen.rotations import HEIGHT
from rkhs_studio.arrays import Array, Matrix
from rkhs_studio.errors import InputError, blame
from rkhs_studio.formula import Node, finite_values
from rkhs_studio.numerics import sphere_area, sphere_rule, spherical_harmonics
from rkhs_studio.progress import Progress
from rkhs_studio.tolerances import SUM_ROUNDING

#: The integrals run up to one of these degrees, so that nearby questions share them.
_HIGHEST = (24, 48, 96, 192, 384, 768)
_MAX_RULE = 100_000


def sphere_spectra(profile: Node, dimension: int, count: int, progress: Progress) -> Iterator[Spectrum]:
    """Answers from more degrees, or more bits, until no other degree can belong in the list."""
    sizes, precisions = list(_HIGHEST), list(PRECISIONS)
    while True:
        degrees = kernel_degrees(profile, dimension, sizes[0], precisions[0], progress)
        listed = _leading(degrees, count)
        yield _spectrum(profile, degrees, listed)
        floor = max(SMALLEST * degrees.eigenvalues.max(), LEAST_EIGENVALUE)
        least = degrees.eigenvalues[listed[-1]] if len(listed) == count else floor
        is_open = degrees.later > least
        is_blurred = ((degrees.eigenvalues + degrees.errors >= least) & _lacks_digits(degrees)).any()
        if is_open and not degrees.is_exhausted and len(sizes) > 1:
            del sizes[0]
        elif (
            (is_blurred or (is_open and degrees.is_exhausted)) and degrees.can_improve and len(precisions) > 1
        ):
            del precisions[0]
        else:
            return


def resolved_degrees(profile: Node, dimension: int, highest: int, progress: Progress) -> Degrees:
    """The eigenvalues at least up to a degree, each with all the digits that can be had."""
    size = next(size for size in _HIGHEST if size >= highest)
    for bits in PRECISIONS:
        degrees = kernel_degrees(profile, dimension, size, bits, progress)
        if not (degrees.can_improve and _lacks_digits(degrees)[: highest + 1].any()):
            break
    return degrees


def kernel_degrees(profile: Node, dimension: int, highest: int, bits: int, progress: Progress) -> Degrees:
    with blame("kernel"):
        degrees = degrees_of(profile, dimension, highest, bits, progress)
    if (is_negative := degrees.is_resolved & (degrees.eigenvalues < 0)).any():
        degree = int(is_negative.argmax())
        raise InputError(
            f"The kernel is not positive semidefinite on this sphere: the harmonics of degree {degree} have "
            f"the eigenvalue {degrees.eigenvalues[degree]:.2g}.",
            "kernel",
        )
    return degrees


def _lacks_digits(degrees: Degrees) -> Array:
    return np.asarray(degrees.errors > SUM_ROUNDING * degrees.eigenvalues)


def _leading(degrees: Degrees, count: int) -> list[int]:
    """The degree of each of the largest eigenvalues."""
    hidden = (abs(degrees.eigenvalues) + degrees.errors)[~degrees.is_resolved].max(initial=LEAST_EIGENVALUE)
    listed: list[int] = []
    multiplicities = degrees.multiplicities
    for degree in np.argsort(-degrees.eigenvalues, kind="stable").tolist():
        if degrees.is_resolved[degree] and degrees.eigenvalues[degree] > hidden:
            listed += [degree] * min(multiplicities[degree], count - len(listed))
    return listed


def _spectrum(profile: Node, degrees: Degrees, listed: list[int]) -> Spectrum:
    dimension = degrees.dimension
    rank = sum(n for n, is_zero in zip(degrees.multiplicities, degrees.is_zero, strict=True) if not is_zero)
    trace = float(sphere_area(dimension)) * float(finite_values(profile, {HEIGHT.name: np.ones(1)})[0])

    def rules(_: Node) -> list[Cubature]:
        highest, most = max(listed, default=0), int((_MAX_RULE / 2) ** (1 / (dimension - 1)))
        if most < highest + 8:
            raise InputError(f"A function's series is too costly in {dimension} dimensions.", "domain")
        order = min(highest + 100, most)
        return [Cubature(*sphere_rule(dimension, size)) for size in (max(order * 2 // 3, highest + 3), order)]

    return Spectrum(
        degrees.eigenvalues[listed],
        degrees.errors[listed] + EPSILON * degrees.eigenvalues[listed],
        lambda points: harmonics_at(points, listed),
        rules,
        trace,
        "the Funk–Hecke formula",
        ((-1.0, 1.0),) * dimension,
        is_complete=not degrees.later and len(listed) == rank,
        bits=degrees.bits,
        degrees=np.array(listed, int),
        unseen=degrees.later,
    )


def harmonics_at(points: Matrix, degrees: Sequence[int]) -> Matrix:
    """A harmonic for each entry, one to a column. A run of equal degrees takes the basis in its order."""
    runs = [(degree, len(list(run))) for degree, run in groupby(degrees)]
    columns = [
        column for degree, size in runs for column in islice(spherical_harmonics(points, degree), size)
    ]
    return np.reshape(columns, (len(degrees), len(points))).T
