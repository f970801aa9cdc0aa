"""Fits that would take many minutes are refused before they start, by a count of their multiplications."""

from rkhs_representer.losses import Loss
from rkhs_studio.arrays import Matrix
from rkhs_studio.errors import InputError
from rkhs_studio.kernels import Kernel

#: Floating-point operations in products of matrices: about two minutes on two cores.
_MOST_OPERATIONS = 1.2e13
#: A table with more rows than this may take longer in proportion.
_MOST_COUNTED = 1_000_000
#: Newton's method takes about so many full steps for a function, those of a held-out fold included.
_SMOOTH_STEPS, _KINKED_STEPS = 10, 3
#: The folds and the intervals compute about so many Gram matrices, of up to so many rows.
_MATRICES, _FOLD_ROWS = 8, 1000


def require_affordable_kernel(kernel: Kernel, points: Matrix) -> None:
    """One Gram matrix refuses sums and integrals that cost too much for itself, but a fit makes many."""
    few = points[:_FOLD_ROWS]
    kernel.gram(few).require_affordable(_MATRICES * len(few))


def require_affordable_sections(loss: Loss, size: int, functions: int) -> None:
    """Under a smooth loss, each step for each class factors the whole Gram matrix."""
    if loss.is_piecewise_linear:
        return
    if (excess := functions * _SMOOTH_STEPS * size**3 / 3 / _MOST_OPERATIONS) > 1:
        raise InputError(
            f"The {loss.name} loss would take many minutes for {functions} classes of {size:,} rows. Use the "
            f"hinge or the squared loss, or at most {int(size / excess ** (1 / 3)):,} rows.",
            "loss",
        )


def require_affordable_landmarks(loss: Loss, size: int, rank: int, functions: int) -> None:
    """The features take two passes' worth of work, and each of Newton's steps one more."""
    steps = 0 if loss.is_quadratic else _KINKED_STEPS if loss.is_piecewise_linear else _SMOOTH_STEPS
    operations = min(size, _MOST_COUNTED) * rank**2 * (2 + functions * steps)
    if (excess := operations / _MOST_OPERATIONS) > 1:
        raise InputError(
            f"Fitting {size:,} rows on {rank:,} landmarks would take many minutes. "
            f"Use at most {int(rank / excess**0.5):,} landmarks.",
            "landmarks",
        )
