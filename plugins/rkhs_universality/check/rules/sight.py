"""What the rules establish about a part of a kernel.

A continuous PSD kernel *sees* the functions u₁, …, uₘ if the closure of its RKHS holds g·F(u₁, …, uₘ) for
every continuous F, and for every g of some family that has no common zero. A sum sees what a term sees,
and a product what its factors see together. A kernel is universal once what it sees tells all points apart.
"""

from collections.abc import Callable
from dataclasses import dataclass

from rkhs_studio.calculus.form import Form
from rkhs_studio.calculus.region import Region
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.latex import latex
from rkhs_studio.formula.tree import Node, Symbol, substitute
from rkhs_studio.plugin.result import Step

_LONGEST_FORMULA = 160


@dataclass(frozen=True)
class Sight:
    """`seen` are forms in x. Points with equal sections also agree in the forms `told_apart`."""

    seen: tuple[Form, ...]
    steps: tuple[Step, ...]
    told_apart: tuple[Form, ...] = ()

    def then(self, rule: str, text: str, formula: str = "") -> "Sight":
        return Sight(self.seen, (*self.steps, Step(rule, text, formula)), self.told_apart)


#: How a rule asks about a part of its kernel.
Ask = Callable[[Node, Region], Sight | None]


def shown(part: Node | Form, region: Region) -> str:
    """LaTeX for a part of a kernel, or nothing if it is too long to read."""
    node = to_tree(part) if isinstance(part, Form) else part
    names = {"x1": Symbol("x"), "y1": Symbol("y")} if region.dimension == 1 else {}
    text = latex(substitute(node, names | {"t'": Symbol("t")}))
    return text if len(text) <= _LONGEST_FORMULA else ""


def listed(forms: tuple[Form, ...], region: Region) -> str:
    """Functions, for the middle of a sentence."""
    texts = [f"${shown(form, region) or 'u(x)'}$" for form in dict.fromkeys(forms)]
    return ", ".join(texts if len(texts) <= 4 else [*texts[:3], "…"])
