"""Whether a kernel, or a part of one, is continuous."""

from rkhs_studio.calculus import Answer, FeasibleSet, is_continuous, is_jump_free
from rkhs_studio.formula import Node
from rkhs_universality.parts import is_psd


def is_continuous_kernel(node: Node, region: FeasibleSet) -> Answer:
    """The PSD rules know further reasons why a kernel has a value."""
    continuous = is_continuous(node, region)
    if continuous.proved or not is_jump_free(node):
        return continuous
    return is_psd(node, region).saying(lambda: continuous.statement)
