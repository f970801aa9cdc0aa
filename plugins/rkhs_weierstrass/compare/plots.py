"""What the comparison draws."""

from collections.abc import Iterator, Mapping

import numpy as np

from rkhs_studio.arrays import Array
from rkhs_studio.plugin import Curve, Handle, Mark, Plot, X
from rkhs_weierstrass.compare.families import FAMILIES, approximations, resolving_points
from rkhs_weierstrass.display import bundle, function_plot, outline
from rkhs_weierstrass.target import EPS, Target

_COLORS = {name: color for color, name in enumerate(FAMILIES)}
_BASES = {
    "bernstein": ("Bernstein basis", "bₖ(x)"),
    "chebyshev": ("Chebyshev basis", "Tₖ(t)"),
    "neurons": ("Neurons", "σ(βx + γ)"),
    "gaussian": ("Gaussian sections", "k(x, xᵢ)"),
}
_MOST_CHEBYSHEV = 6
_MOST_SHOWN = 24


def plots(target: Target, terms: int, errors: Mapping[str, Array]) -> Iterator[Plot]:
    floor = EPS * target.size or EPS
    marks: list[Mark] = [
        Curve(errors["terms"], np.maximum(errors[name], floor), label=label, color=_COLORS[name])
        for name, label in FAMILIES.items()
    ]
    marks.append(Handle(x=terms, sets={"terms": X}, x_range=(2, int(errors["terms"][-1])), step=1))
    yield Plot("errors", "Error against terms", x="terms", y="largest error", marks=marks, log_y=True)

    approximants, grid = approximations(target, terms), resolving_points(target, terms)
    values = {name: approximation.function(grid) for name, approximation in approximants.items()}
    exact = target(grid)

    def curves(heights: Mapping[str, Array]) -> list[Mark]:
        return [
            Curve(*outline(grid, heights[name]), width=1.5, label=label, color=_COLORS[name])
            for name, label in FAMILIES.items()
        ]

    yield function_plot(target, f"With {terms} terms each", curves(values))
    misses = curves({name: exact - values[name] for name in values})
    yield Plot("residuals", f"Errors with {terms} terms", x="x", y="f − approximation", marks=misses)
    yield from _bases(target, terms)


def _bases(target: Target, terms: int) -> Iterator[Plot]:
    x = target.place(np.linspace(0, 1, 121 if terms <= _MOST_SHOWN else 301))
    for name, (title, axis) in _BASES.items():
        shown = np.unique(np.linspace(0, terms - 1, _MOST_SHOWN).round().astype(int))
        if name == "chebyshev":
            shown = np.arange(min(terms, _MOST_CHEBYSHEV))
        columns = approximations(target, terms)[name].basis(x)[:, shown]
        curve = Curve(*bundle((x, column) for column in columns.T), width=1, color=_COLORS[name])
        note = f"{len(shown)} of {terms} are shown." if len(shown) < terms else ""
        yield Plot(f"{name}_basis", title, x="x", y=axis, marks=[curve], note=note)
