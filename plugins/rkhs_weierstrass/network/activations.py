"""The functions that a neuron can apply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rkhs_studio.arrays import Floats
from rkhs_studio.calculus.budget import Intractable, metered
from rkhs_studio.calculus.normal import normal
from rkhs_studio.calculus.polynomial import is_polynomial
from rkhs_studio.errors import InputError, did_you_mean
from rkhs_studio.formula.core import Formula
from rkhs_studio.formula.floats import raw_values
from rkhs_studio.formula.limits import finite_values
from rkhs_studio.formula.tree import Bound, Node, walk
from rkhs_studio.numerics.smoothness import breakpoints, require_continuous
from rkhs_weierstrass.minimax.bounds import MAX_PROVED_DEGREE

Kind = Literal["sigmoid", "tanh", "relu", "softplus", "other"]

#: A typed activation must be finite and continuous this far from 0.
_CHECKED = 12.0


def _sigmoid(z: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-z)))


_NAMED: dict[Kind, tuple[str, Callable[[Floats], Floats]]] = {
    "sigmoid": ("1/(1+exp(-x))", _sigmoid),
    "tanh": ("tanh(x)", np.tanh),
    "relu": ("max(0,x)", lambda z: np.maximum(z, 0)),
    "softplus": ("log(1+exp(x))", lambda z: np.maximum(z, 0) + np.log1p(np.exp(-abs(z)))),
}


@dataclass(frozen=True, eq=False)
class Activation:
    """σ as it was typed. `kind` names the standard activation that it agrees with, however it is spelled."""

    text: str
    node: Node
    apply: Callable[[Floats], Floats]
    kind: Kind
    kinks: tuple[float, ...]
    #: Its degree, if it is a polynomial.
    degree: int | None = None

    def __str__(self) -> str:
        return self.text

    @property
    def is_step(self) -> bool:
        """Whether it is a smooth step, which all three methods can use."""
        return self.kind in ("sigmoid", "tanh")


@metered(32)
def parse_activation(text: str) -> Activation:
    """A standard activation by its name, or a formula in x."""
    word = text.strip().casefold().removesuffix("(x)")
    for kind, (definition, apply) in _NAMED.items():
        if word == kind:
            return Activation(text, Formula(definition).scalar(1), apply, kind, (0.0,) * (kind == "relu"))
    try:
        node = Formula(text).scalar(1)
    except InputError:
        if not word.isalpha():
            raise
        raise InputError(
            f"'{text[:40]}' is no activation. Use {', '.join(_NAMED)}, or a formula in x."
            + did_you_mean(word, _NAMED)
        ) from None
    return _typed(text, node)


def _typed(text: str, node: Node) -> Activation:
    if any(isinstance(part, Bound) for part in walk(node)):
        raise InputError(
            "An activation is evaluated millions of times, so it cannot hold a sum or an integral."
        )
    probes = np.linspace(-_CHECKED, _CHECKED, 481)
    try:
        require_continuous(node, -_CHECKED, _CHECKED, "The theorem is about continuous activations.")
        values = finite_values(node, {"x1": probes})
    except InputError as error:
        raise InputError(f"An activation must be finite and continuous on the whole line. {error}") from None
    at_zero = finite_values(node, {"x1": np.array([-1.0, 0.0, 1.0])})[1]

    def apply(z: Floats) -> Floats:
        """In plain floats, as whoever takes the weights will compute it."""
        return np.where(z == 0, at_zero, raw_values(node, {"x1": z}))

    kinks = breakpoints(node, -_CHECKED, _CHECKED)
    far = np.r_[np.geomspace(_CHECKED, 1e9, 60), -np.geomspace(_CHECKED, 1e9, 60)]
    typed = np.r_[values, apply(far)]
    for kind, (_, standard) in _NAMED.items():
        if np.allclose(typed, standard(np.r_[probes, far]), rtol=1e-14, atol=1e-15):
            return Activation(text, node, apply, kind, kinks)
    return Activation(text, node, apply, "other", kinks, _polynomial_degree(node))


def _polynomial_degree(node: Node) -> int | None:
    """The degree, however the polynomial is spelled. None for anything else, or a degree beyond proof."""
    try:
        form = normal(node)
    except Intractable:
        return None
    if not is_polynomial(form):
        return None
    degree = max((int(power) for term in form.terms for part, power in term if part.variables), default=0)
    return degree if degree <= MAX_PROVED_DEGREE else None
