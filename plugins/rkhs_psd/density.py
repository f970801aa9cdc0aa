"""The spectral density of a translation-invariant kernel, in floats and for a picture only."""

import math
from dataclasses import dataclass

import numpy as np

from rkhs_psd.formulas import drawable_values
from rkhs_studio.arrays import Floats, Matrix, Vector
from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula import pair_coordinates, raw_values
from rkhs_studio.kernels import Kernel
from rkhs_studio.tolerances import AGREEMENT, ROUGH, SIX_DIGITS

_SAMPLES, _MAX_RADIAL = 1024, 10


@dataclass(frozen=True)
class Density:
    """S with k(x, y) = ∫ S(ω) cos⟨ω, x − y⟩ dω.

    Where k does not die out, it is first multiplied by a wide Gaussian, which smooths S and keeps it ≥ 0
    if it was. With `is_marginal`, S is that of k along the first axis.
    """

    frequencies: Vector
    values: Vector
    is_smoothed: bool
    is_marginal: bool


def _rough(kernel: Kernel, x: Matrix, y: Matrix) -> Floats:
    return raw_values(kernel.scalar(x.shape[1]), pair_coordinates(x, y))


def _along_axis(distances: Vector, dimension: int) -> tuple[Matrix, Matrix]:
    return distances[:, None] * np.eye(1, dimension), np.zeros((1, dimension))


def _agree(first: Floats, second: Floats) -> bool:
    return bool(
        np.isfinite(first).all()
        and np.allclose(first, second, rtol=SIX_DIGITS, atol=AGREEMENT * abs(first).max())
    )


@cached(8)
def spectral_density(kernel: Kernel, dimension: int) -> Density | None:
    """None unless the formula is affordable, and looks even, bounded and translation-invariant on Rᵈ."""
    if drawable_values(kernel, dimension, seconds=1) < _SAMPLES:
        return None
    try:
        return _density(kernel, dimension)
    except InputError:
        return None


def _density(kernel: Kernel, dimension: int) -> Density | None:
    x, y, shift = np.random.default_rng(0).normal(size=(3, 8, dimension))
    if not _agree(_rough(kernel, x, x + y / 50), _rough(kernel, x + shift + y / 50, x + shift)):
        return None
    peak = float(kernel.pairs(x[0], x[0]))
    probes = 1.0137 * np.logspace(-9, 9, 73)
    change = abs(_rough(kernel, *_along_axis(probes, dimension)) - peak)
    moved = np.flatnonzero(change > 0.3 * np.nanmax(change[np.isfinite(change)], initial=0))
    if peak <= 0 or not len(moved) or np.nanmax(change) > 4 * peak:
        return None
    width = probes[moved[0]]
    x, y, shift = (part * width / math.sqrt(dimension) for part in (x, y, shift))
    values = _rough(kernel, x, y)
    if not _agree(values, _rough(kernel, y + shift, x + shift)):
        return None
    is_radial = _agree(values, _rough(kernel, *_along_axis(np.linalg.norm(x - y, axis=1), dimension)))
    step = width / 16
    distances = np.arange(_SAMPLES) * step
    profile = kernel.pairs(*_along_axis(distances, dimension))
    spread = dimension if is_radial and dimension <= _MAX_RADIAL else 1
    tail = abs(profile[_SAMPLES // 2 :]).max() * 16.0 ** (spread - 1)
    if is_smoothed := tail > ROUGH * peak:
        profile = profile * np.exp(-20 * (distances / distances[-1]) ** 2)
    line = _projected(profile, spread) * step ** (spread - 1) if spread > 1 else profile
    transform = (2 * np.fft.rfft(line, 8 * _SAMPLES).real - line[0]) * step / (2 * math.pi) ** spread
    frequencies = 2 * math.pi * np.fft.rfftfreq(8 * _SAMPLES, step)
    shown = np.flatnonzero(abs(transform[: _SAMPLES // 2]) > 2e-3 * abs(transform).max())
    count = min(int(1.3 * shown.max(initial=40)) + 1, _SAMPLES // 2)
    return Density(frequencies[:count], transform[:count], bool(is_smoothed), spread < dimension)


def _projected(profile: Vector, dimension: int) -> Vector:
    """The integrals of a radial function over the planes across an axis, in units of its grid."""
    grid = np.arange(len(profile), dtype=float)
    edges = len(profile) * np.linspace(0, 1, 161) ** 2
    area = 2 * math.pi ** ((dimension - 1) / 2) / math.gamma((dimension - 1) / 2)
    across = (edges[1:] + edges[:-1]) / 2
    weights = area * across ** (dimension - 2) * np.diff(edges)
    return np.asarray(np.interp(np.hypot(grid[:, None], across), grid, profile, right=0) @ weights)
