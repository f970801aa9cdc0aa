"""Sums and products of the built-in kernels, proved without writing them out. Any dimension is as quick."""

from rkhs_studio.formula import balls
from rkhs_studio.formula.coordinates import in_coordinates
from rkhs_studio.formula.names import KERNELS
from rkhs_studio.formula.tree import Call, Named, Node, Number, number, substitute, variables, walk
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.named import BUILT_IN

#: These are PSD in every dimension once their arguments are positive, which `Kernel` has checked.
_ALWAYS = ("gaussian", "laplace", "matern", "rational_quadratic", "periodic", "linear", "wendland")


def is_built_from_named(kernel: Kernel) -> bool:
    """Whether the formula joins kernels that are PSD on all of Rᵈ by sums, products and whole powers."""
    values: dict[str, Node] = {}
    for name, node in kernel.formula.constants.items():
        values[name] = substitute(node, values)
    return _is_psd(substitute(kernel.formula.tree, values))


def _is_constant(node: Node) -> bool:
    return not variables(node) and not any(isinstance(part, Named) for part in walk(node))


def _is_nonnegative(node: Node) -> bool:
    return _is_constant(node) and bool(balls.ball(in_coordinates(node, 1, ())) >= 0)


def _is_count(node: Node) -> bool:
    return isinstance(node, Number) and node.value.denominator == 1 and node.value >= 0


def _is_psd(node: Node) -> bool:
    match node:
        case Named(name, given) if KERNELS[name] in BUILT_IN:
            arguments = {key: number(value or 1) for key, value in KERNELS[name].parameters.items()} | dict(
                given
            )
            if name == "polynomial":
                return _is_nonnegative(arguments["c"]) and _is_count(arguments["degree"])
            return name in _ALWAYS and all(map(_is_constant, arguments.values()))
        case _ if _is_constant(node):
            return _is_nonnegative(node)
        case Call("add" | "mul", args):
            return all(map(_is_psd, args))
        case Call("div", (top, bottom)):
            return _is_psd(top) and _is_constant(bottom) and _is_nonnegative(Call("div", (number(1), bottom)))
        case Call("pow", (base, exponent)):
            return _is_psd(base) and _is_count(exponent)
    return False
