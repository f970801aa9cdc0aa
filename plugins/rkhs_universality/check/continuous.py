"""Whether a kernel, or a part of one, is continuous."""

from rkhs_studio.calculus.continuity import is_continuous, is_jump_free
from rkhs_studio.calculus.region import Region
from rkhs_studio.formula.tree import Node
from rkhs_universality.check.rules.parts import is_psd, points_in


def is_continuous_on(node: Node, region: Region) -> bool:
    """The PSD rules know further reasons why a kernel has a value."""
    return is_continuous(node, region).proved or (
        is_jump_free(node) and points_in(node) == "xy" and is_psd(node, region)
    )
