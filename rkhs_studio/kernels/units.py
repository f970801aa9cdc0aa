"""Kernels between the data's own units and those of standardized columns."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rkhs_studio.arrays import Vector
from rkhs_studio.caches import cached
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.names import KERNELS
from rkhs_studio.formula.scalars import in_coordinates
from rkhs_studio.formula.shape import SQUARED_DISTANCE, with_products
from rkhs_studio.formula.text import plain_text
from rkhs_studio.formula.tree import (
    Call,
    Named,
    Node,
    Symbol,
    call,
    entries,
    minus,
    rebuild,
    substitute,
    variables,
    walk,
)
from rkhs_studio.kernels.kernel import Kernel


def written_out(kernel: Kernel, replaced: Mapping[str, Node] | None = None) -> Node:
    """The kernel's tree with its constants put in, some perhaps `replaced` by others. Named kernels stay."""
    values: dict[str, Node] = {}
    for name, node in kernel.formula.constants.items():
        values[name] = (replaced or {}).get(name) or substitute(node, values)
    return substitute(kernel.formula.tree, values)


def _width_name(node: Named) -> str | None:
    names = [key for key, default in KERNELS[node.name].parameters.items() if default is None]
    return "sigma" if node.name == "periodic" else names[0] if len(names) == 1 else None


def lacks_width(node: Named) -> bool:
    """Whether its width is left out. A periodic kernel's is 1 unless it is tuned."""
    return (name := _width_name(node)) is not None and name not in dict(node.arguments)


def with_width(node: Named, widths: ArrayLike, lists: bool = False) -> Named:
    """For `plain_text` alone: the width is a symbol that is spelled like a number, or like a list."""
    texts = [f"{width:.13g}" for width in np.ravel(widths)]
    spelled = Symbol(texts[0] if len(set(texts)) == 1 and not lists else f"[{', '.join(texts)}]")
    return Named(node.name, tuple((dict(node.arguments) | {str(_width_name(node)): spelled}).items()))


@cached(64)
def profile_of(node: Named, dimension: int) -> Node | None:
    """The kernel at a width of 1 as a function of ‖x−y‖², if it is one."""
    if _width_name(node) is None or node.name == "periodic":
        return None
    kernel = Kernel(plain_text(with_width(node, 1.0)))
    tree = with_products(_without_abs(kernel.scalar(dimension)), dimension)
    return tree if variables(tree) == {SQUARED_DISTANCE.name} else None


def _without_abs(node: Node) -> Node:
    """On a line the distance is written |x − y|, which hides the squared distance."""
    if node == call("abs", minus(Symbol("x1"), Symbol("y1"))):
        return call("sqrt", SQUARED_DISTANCE)
    return rebuild(node, _without_abs)


def has_units(kernel: Kernel) -> bool:
    """Whether the kernel holds a length or a place, such as a period, which standardizing would change."""
    tree = written_out(kernel)
    return bool(variables(tree)) or not all(
        _is_unitless(node) for node in walk(tree) if isinstance(node, Named)
    )


def _is_unitless(node: Named) -> bool:
    if node.name in ("linear", "polynomial", "sigmoid"):
        return set(dict(node.arguments)) <= {"degree"}
    return node.name != "periodic" and lacks_width(node)


def in_data_units(node: Node, shift: Vector, spread: Vector) -> Node:
    """A kernel of the points (x − shift) / spread, as one of x. Like `with_width`, it is for `plain_text`."""
    if not shift.any() and (spread == 1).all():
        return node
    if isinstance(node, Named) and KERNELS[node.name].is_radial:
        widths = [
            float(raw_values(in_coordinates(one, 1, ()), {}))
            for one in entries(dict(node.arguments)["sigma"])
        ]
        return with_width(node, spread * widths)
    coordinates = {
        f"{letter}{j + 1}": Symbol(f"({letter}{j + 1}{-center:+.15g})/{size:.15g}")
        for letter in "xy"
        for j, (center, size) in enumerate(zip(shift, spread, strict=True))
    }
    return substitute(Kernel(plain_text(node)).scalar(len(shift)), coordinates)


def has_open_width(kernel: Kernel) -> bool:
    """Whether any width is left out, a periodic kernel's too."""
    return any(lacks_width(node) for node in walk(kernel.formula.tree) if isinstance(node, Named))


def listed_widths(kernel: Kernel) -> int:
    """For how many coordinates the kernel lists widths, or 0 if it has no such list."""
    lists = (node for node in walk(written_out(kernel)) if isinstance(node, Call) and node.name == "vector")
    # A list of one is read as a number in brackets, so only the text shows it.
    return max((len(node.args) for node in lists), default=int("sigma=[" in kernel.text.replace(" ", "")))
