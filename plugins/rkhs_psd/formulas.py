"""Kernels that are made from the user's: with another value for a constant, or joined to another kernel."""

import sys
from typing import Annotated

from rkhs_studio.errors import InputError, did_you_mean
from rkhs_studio.formula import (
    Bound,
    Domain,
    Named,
    Node,
    Symbol,
    affordable_values,
    call,
    has_bound,
    minus,
    number,
    plain_text,
    rebuild,
    require_affordable,
    slider_settings,
    variables,
    walk,
)
from rkhs_studio.kernels import Kernel, written_out
from rkhs_studio.plugin import Shown, from_text

#: A kernel's text, in which the constant that is to vary may lack a value.
KernelText = Annotated[str, from_text(str), Shown("kernel", ("x", "y"))]


def varied_name(text: str, name: str | None) -> str:
    """The name that was asked for, or else the formula's first constant."""
    if name := (name or "").strip():
        return name
    if settings := slider_settings(text):
        return settings[0].name
    raise InputError('The formula has no constant to vary. Add one after a semicolon: "; a=1".', "constant")


def with_value(text: str, name: str, value: float) -> Kernel:
    known = slider_settings(text)
    places = [setting for setting in known if setting.name == name]
    for setting in reversed(places):
        text = setting.changed(text, value)
    kernel = Kernel(text if places else f"{text.rstrip('; ')}; {name}={value:.12g}", width=1)
    used = variables(kernel.formula.tree).union(*map(variables, kernel.formula.constants.values()))
    if not places and name not in used:
        hint = did_you_mean(name, [setting.name for setting in known])
        raise InputError(f"The formula has no constant called '{name}'.{hint}", "constant")
    return kernel


def drawable_values(kernel: Kernel, dimension: int, seconds: float = 0.25) -> int:
    """How many values a picture may take. Sums and integrals are drawn as finely as that time allows."""
    tree = kernel.scalar(dimension)
    return int(affordable_values(tree, seconds=seconds)) if has_bound(tree) else sys.maxsize


def require_drawable(kernel: Kernel, domain: Domain, count: int, parameter: str, size: str) -> None:
    """Refuses a picture of so many values if its sums or integrals cost too much. It grows with `size`."""
    if has_bound(tree := kernel.scalar(domain.dimension)):
        try:
            require_affordable(tree, domain.window(), count, "kernel", size)
        except InputError as error:
            raise InputError(str(error), parameter) from None


def combined(first: Kernel, second: Kernel, operation: str) -> Kernel:
    left, right = written_out(first), written_out(second)
    name = "add" if operation == "sum" else "mul"
    tree = minus(left, right) if operation == "difference" else call(name, left, right)
    return Kernel(plain_text(tree), width=1)


def integrated(kernel: Kernel, name: str, start: float, stop: float) -> Kernel:
    """The integral over a constant, or over an argument of the named kernels."""
    taken = {part.variable for part in walk(kernel.formula.tree) if isinstance(part, Bound)}
    index = Symbol(next(letter for letter in ("t", "s", "w", "z", "tau") if letter not in taken))

    def varied(node: Node) -> Node:
        if isinstance(node, Named) and name not in kernel.formula.constants:
            return Named(
                node.name, tuple((key, index if key == name else value) for key, value in node.arguments)
            )
        return rebuild(node, varied)

    term = varied(written_out(kernel, {name: index}))
    return Kernel(plain_text(Bound("integral", term, index.name, number(start), number(stop))), width=1)
