"""What the rules establish about a part of a kernel.

A continuous PSD kernel *reaches* the functions of u₁, …, uₘ if the closure of its RKHS holds g·A, for an
algebra A with the constants that separates any two points at which some uᵢ differs, and for every g of a
family that has no common zero. A sum reaches what a term does, and a product what its factors do together.
By Stone–Weierstrass, a kernel is universal once the uᵢ separate all points.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from rkhs_studio.calculus import FeasibleSet, Form, Intractable, Step, is_short, normal, shown
from rkhs_studio.formula import Node

_LONGEST_IN_A_SENTENCE = 220
_MAX_LISTED = 4


@dataclass(frozen=True)
class DenseSubalgebra:
    """The `generators` are the uᵢ, as forms in x. Points with equal sections also agree in `separated`."""

    generators: tuple[Form, ...]
    step: Step
    separated: tuple[Form, ...] = ()


#: How a rule asks about a part of its kernel.
Ask = Callable[[Node, FeasibleSet], DenseSubalgebra | None]


def named(part: Node | Form, region: FeasibleSet, otherwise: str = "this part of the kernel") -> str:
    """A formula for a sentence, or other words if it is too long to read."""
    text = _shortest(part, region)
    return f"${text}$" if is_short(text) and len(text) <= _LONGEST_IN_A_SENTENCE else otherwise


def defined_as(name: str, part: Node | Form, region: FeasibleSet) -> str:
    """The formula of a step that names an object."""
    return f"{name} = {_shortest(part, region)}"


def _shortest(part: Node | Form, region: FeasibleSet) -> str:
    """As typed, or in normal form. A profile's variable is z, since t is the usual index of an integral."""
    spellings = [part]
    if not isinstance(part, Form):
        with suppress(Intractable):
            spellings.append(normal(part, region))
    texts = [shown(spelling, region, "z") for spelling in spellings]
    return min(filter(is_short, texts), key=len, default=texts[0])


def listed(forms: Sequence[Form], region: FeasibleSet) -> str:
    texts = [named(form, region, "a long formula") for form in dict.fromkeys(forms)]
    return ", ".join(texts if len(texts) <= _MAX_LISTED else [*texts[: _MAX_LISTED - 1], "…"])


def reaches(generators: Sequence[Form], region: FeasibleSet) -> str:
    return f"reaches the functions of {listed(generators, region)}" if generators else "reaches the constants"
