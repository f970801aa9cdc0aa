"""Kernels whose RKHS has a finite dimension."""

from rkhs_studio.formula.domains import Domain
from rkhs_studio.kernels.kernel import Kernel


def dimension_bound(kernel: Kernel, domain: Domain) -> int | None:
    return None
