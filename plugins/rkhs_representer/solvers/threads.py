"""How many threads a factorization should have."""

from contextlib import AbstractContextManager, nullcontext

from rkhs_studio.numerics import single_blas_thread

_WORTH_SHARING = 1200


def threads_for(size: int) -> AbstractContextManager[None]:
    """On a small matrix, BLAS threads spend longer waiting for each other than working."""
    return single_blas_thread() if size < _WORTH_SHARING else nullcontext()
