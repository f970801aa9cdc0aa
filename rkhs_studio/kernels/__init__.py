"""Kernels: the named ones, their Gram matrices, and what can be proved of them."""

import lazy_loader

from rkhs_studio.formula.names import KERNELS
from rkhs_studio.kernels.named import BUILT_IN

KERNELS.update({kernel.name: kernel for kernel in BUILT_IN})

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
