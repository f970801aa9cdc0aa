"""Low-rank factors of Gram matrices."""

from collections.abc import Callable

from rkhs_studio.arrays import Matrix
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.numerics.lowrank import LowRank, pivoted_cholesky
from rkhs_studio.numerics.memory import require_memory
from rkhs_studio.progress import SILENT, Progress


def low_rank(
    kernel: Kernel,
    points: Matrix,
    target: float | Callable[[Matrix], float],
    max_rank: int,
    give_up_early: bool = False,
    seed: int = 0,
    progress: Progress = SILENT,
) -> LowRank:
    """The factor of the points' Gram matrix, to a trace error of `target` if `max_rank` allows.

    For more rows than a factor can hold, factor a `sample_rows` of them. The pivots are then landmarks:
    `kernel.gram(all_rows, sample[pivots])` streams past them, and `feature_map` extends the factor.
    """
    require_memory(8 * len(points) * min(max_rank, len(points)), f"A factor of {len(points):,} rows")
    gram = kernel.gram(points)
    return pivoted_cholesky(
        gram.tile,
        lambda rows: kernel.gram(points[rows]).dense(),
        gram.diagonal(),
        target,
        max_rank,
        give_up_early,
        seed,
        progress,
    )
