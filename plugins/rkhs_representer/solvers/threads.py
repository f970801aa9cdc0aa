"""How many threads a factorization should have."""

from contextlib import AbstractContextManager, nullcontext

import numpy as np

from rkhs_studio.arrays import Floats, Matrix
from rkhs_studio.numerics import CORES, in_parallel, single_blas_thread, strips

#: The threads of BLAS spin for about 0.1 s after a call, and take the cores from all that follows.
_WORTH_SHARING = 2500
#: A product gets one more thread for so many entries.
_WORTH_A_THREAD = 1_400_000


def threads_for(size: int) -> AbstractContextManager[None]:
    """For Cholesky's factorization of so many rows, or work that takes as long."""
    return single_blas_thread() if size < _WORTH_SHARING else nullcontext()


def product(matrix: Matrix, block: Floats) -> Floats:
    """matrix @ block, on our own threads. For a short answer, `@` itself keeps the interpreter's lock."""
    return np.concatenate(in_parallel(lambda rows: np.dot(matrix[rows], block), _shares(matrix)))


def transposed_product(matrix: Matrix, block: Floats) -> Floats:
    first, *rest = in_parallel(lambda rows: np.dot(matrix[rows].T, block[rows]), _shares(matrix))
    return np.asarray(sum(rest, first))


def _shares(matrix: Matrix) -> list[slice]:
    count = min(1 + matrix.size // _WORTH_A_THREAD, CORES)
    return strips(len(matrix), 1 + len(matrix) // count) or [slice(0)]
