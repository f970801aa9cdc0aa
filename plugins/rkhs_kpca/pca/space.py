"""A kernel's feature space, set up so that centering loses as few digits as it can."""

from dataclasses import dataclass, replace

import numpy as np
from flint import arb

from rkhs_studio.arrays import Matrix, Vector
from rkhs_studio.errors import InputError
from rkhs_studio.formula import (
    DOT,
    SQUARED_DISTANCE,
    ball,
    linear_coefficient,
    tree_terms,
    variables,
    with_products,
    working_precision,
)
from rkhs_studio.kernels import EPSILON, Gram, Kernel

#: A kernel is nearly constant if centering leaves less than this share of its size.
_FLAT = 0.05


@dataclass(frozen=True, eq=False)
class Space:
    """Points are measured from `origin`, and with `less_constant` kernel values from a constant.

    Centering removes both, so neither changes the answer. `rounding` is the error of one kernel value.
    """

    kernel: Kernel
    center: bool
    origin: Vector | None
    less_constant: bool
    rounding: float

    def moved(self, points: Matrix) -> Matrix:
        return points if self.origin is None else points - self.origin

    def gram(self, rows: Matrix, columns: Matrix | None = None) -> Gram:
        """Of points that are `moved` already."""
        return self.kernel.gram(rows, columns, self.less_constant)

    def noise(self, diagonal: Vector) -> float:
        """How far rounding can move an eigenvalue of the Gram matrix with this diagonal."""
        with np.errstate(over="ignore"):
            trace = float(abs(diagonal).sum())
        if not trace + len(diagonal) * self.rounding / EPSILON < 1e140:
            raise InputError(
                "The kernel's values on these rows are too large to work with. Set scale to standard.",
                "kernel",
            )
        return 2 * (EPSILON * trace + len(diagonal) * self.rounding)


def space_for(kernel: Kernel, sample: Matrix, center: bool) -> Space:
    """The set-up that suits the data of which these few rows are typical."""
    terms = tree_terms(with_products(kernel.scalar(sample.shape[1]), sample.shape[1]))
    linear = [term for term in terms if linear_coefficient(term, DOT, with_constant=True)]
    radial = [term for term in terms if variables(term) <= {SQUARED_DISTANCE.name}]
    ignores_shift = center and linear and len(linear) + len(radial) == len(terms)
    space = Space(kernel, center, np.median(sample, axis=0) if ignores_shift else None, False, 0)
    sample = space.moved(sample)
    block = space.gram(sample).dense()
    size = float(abs(block).mean())
    if not center or abs(centered(block)).mean() > _FLAT * size:
        return replace(space, rounding=EPSILON * size)
    space = replace(space, less_constant=True)
    block = space.gram(sample).dense()
    rounding = max(EPSILON * float(abs(block).mean()), min(_cancelled(space, sample, block), EPSILON * size))
    return replace(space, rounding=rounding)


def centered(gram: Matrix) -> Matrix:
    """CGC, with C = I − 11ᵀ/n."""
    half = gram - gram.mean(axis=0)
    return np.asarray(half - half.mean(axis=1, keepdims=True))


def _cancelled(space: Space, sample: Matrix, block: Matrix) -> float:
    """The error of a few differences between kernel values, measured against ball arithmetic.

    Not every formula can have its constant taken out without cancelling, and the rest is then noisy.
    """
    tree = with_products(space.kernel.scalar(sample.shape[1]), sample.shape[1])
    rows = np.unique(np.linspace(0, len(sample) - 1, 7).astype(int))
    with working_precision(600):
        exact = [ball(tree, _pair(sample[0], sample[row], variables(tree))) for row in rows]
        errors = np.array([float(value - exact[0]) for value in exact]) - (block[0, rows] - block[0, 0])
    return float(np.nan_to_num(np.abs(errors), nan=np.inf).max())


def _pair(x: Vector, y: Vector, names: frozenset[str]) -> dict[str, object]:
    """The values of the named variables at two points, as balls where they are sums."""
    pairs = list(zip(map(arb, x.tolist()), y.tolist(), strict=True))
    values: dict[str, object] = {
        name: float((x if name[0] == "x" else y)[int(name[1:]) - 1]) for name in names if name[1:].isdigit()
    }
    values[SQUARED_DISTANCE.name] = sum((a - b) * (a - b) for a, b in pairs)
    values[DOT.name] = sum(a * b for a, b in pairs)
    return values
