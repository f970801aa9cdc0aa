"""What a formula costs in floats, so that hopeless work is refused before it starts.

Costs are counts of operations, so a refusal is the same on any machine. One takes about a nanosecond.
"""

import math

from rkhs_studio.caches import cached
from rkhs_studio.errors import InputError
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.functions import SMOOTH
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import Bound, Call, Node, minus, variables

#: A minute or two on one core.
MAX_OPERATIONS = 1e11
#: What an integral or an endless sum typically takes, and a sum whose ends vary from point to point.
_NODES, _VARYING_TERMS = 1000, 100
_ELEMENTARY, _SPECIAL = 3, 100


@cached(256)
def operations(node: Node, indices: frozenset[str] = frozenset()) -> float:
    """For one value among many. A part that has no variable but the `indices` of sums is shared by all."""
    if variables(node) <= indices:
        return 0
    if isinstance(node, Bound):
        return _terms(node) * (2 + operations(node.term, indices | {node.variable}))
    if not isinstance(node, Call):
        return 0
    own = max(1, len(node.args) - 1)
    if node.name in SMOOTH:
        own = _ELEMENTARY if SMOOTH[node.name].floats.startswith("numpy") else _SPECIAL
    return own + sum(operations(arg, indices) for arg in node.args)


def _terms(node: Bound) -> float:
    if node.kind != "sum":
        return _NODES
    if variables(length := minus(node.last, node.first)):
        return _VARYING_TERMS
    count = float(raw_values(length, {})) + 1
    return max(count, 0) if math.isfinite(count) else _NODES


def require_affordable(node: Node, count: float, what: str, most: float = MAX_OPERATIONS) -> None:
    """Refuses `what`, by that name, if so many values of a formula with sums or integrals cost too much."""
    if has_bound(node) and (total := count * operations(node)) > most:
        raise InputError(
            f"{what} would take too long: its sums or integrals need about {total:.0e} operations, and the "
            f"limit is {most:.0e}. Use fewer terms or points, or a closed form."
        )
