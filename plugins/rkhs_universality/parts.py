"""Ways to take a kernel's tree apart."""

from collections.abc import Callable, Iterator

from rkhs_studio.calculus import (
    FORM_ZERO,
    SECOND,
    Answer,
    FeasibleSet,
    Form,
    Monomial,
    T,
    all_of,
    attempt,
    collected,
    is_defined,
    is_identical,
    is_positive,
    metered,
    said_of,
    side_of,
    spend,
    to_tree,
)
from rkhs_studio.formula import Node, Symbol, children, rebuild, substitute, variables
from rkhs_studio.kernels import Fact, psd_fact

#: A part that is not PSD can keep the rules busy for long, and others must get their turn.
_FOR_A_PART = SECOND


@metered(1024)
def psd_proof(node: Node, region: FeasibleSet) -> Fact | None:
    fact = attempt(_FOR_A_PART, lambda: psd_fact(node, region))
    spend(0)  # If it was the caller's budget that ran out, that is not to be remembered.
    return fact


def is_psd(node: Node, region: FeasibleSet) -> Answer:
    """Whether the tree has a value or a limit throughout the region, and is PSD there."""
    return Answer(said_of(node, region, "is PSD"), psd_proof(node, region) is not None)


def stays_positive(form: Form, region: FeasibleSet) -> Answer:
    """`is_positive` speaks only of places with a value, and exp(−1/x²) tends to 0 at one without."""
    positive = is_positive(form, region)
    if not positive.proved:  # Saves time only.
        return positive
    return all_of(lambda: positive.statement, positive, is_defined(to_tree(form), region))


def points_in(node: Node) -> str:
    """Which points the tree depends on: "", "x", "y" or "xy"."""
    return "".join(sorted({side_of(name) for name in variables(node)}))


def _replaced(node: Node, change: Callable[[Node], Node | None]) -> Node:
    replacement = change(node)
    return rebuild(node, lambda child: _replaced(child, change)) if replacement is None else replacement


def _parts(node: Node) -> Iterator[Node]:
    """The parts around the first coordinate of x that hold no index of a sum, the largest first.

    A part through which alone the tree depends on x is among them.
    """
    if "x" in points_in(node):
        if all(map(side_of, variables(node))):
            yield node
        for child in [child for child in children(node) if "x" in points_in(child)][:1]:
            yield from _parts(child)


def outer_functions(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each way to write the kernel as f(s(x, y)): the tree f in the variable `T`, and s."""
    for inner in _parts(node):
        if inner != node and points_in(inner) == "xy":
            outer = _replaced(node, {inner: Symbol(T)}.get)
            if variables(outer) == {T}:
                yield outer, inner


def changes_of_variable(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each way to write the kernel as k(u(x), u(y)) for a real u: the tree k in x1 and y1, and u."""
    for inner in _parts(node):
        if points_in(inner) == "x":
            other = substitute(inner, {name: Symbol(f"y{name[1:]}") for name in variables(inner)})
            outer = _replaced(node, {inner: Symbol("u'"), other: Symbol("v'")}.get)
            if variables(outer) == {"u'", "v'"}:
                yield substitute(outer, {"u'": Symbol("x1"), "v'": Symbol("y1")}), inner


def coefficients_of(form: Form) -> dict[Monomial, Form]:
    """The constant that goes with each product of functions."""
    row = collected(form, form.variables)
    return {moving: entry for moving, entry in row.items() if not is_identical(entry, FORM_ZERO).proved}
