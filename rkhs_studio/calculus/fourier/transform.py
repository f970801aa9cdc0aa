"""The transform of a formula, band by band, and whether a function with waves in it is in L²."""

from dataclasses import dataclass
from functools import cmp_to_key
from itertools import pairwise

from rkhs_studio.calculus.algebra.form import FORM_ZERO, Form, Monomial, term
from rkhs_studio.calculus.algebra.normal import normal, substituted
from rkhs_studio.calculus.algebra.polynomial import coefficients_in
from rkhs_studio.calculus.algebra.ranges import constant_sign
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.asymptotics.scales import sign_of
from rkhs_studio.calculus.budget import Intractable, metered
from rkhs_studio.calculus.fourier.complex import Complex
from rkhs_studio.calculus.fourier.line import line_transform
from rkhs_studio.calculus.fourier.radial import (
    POSITIVE_RADIUS,
    centered_transform,
    compacted,
    mean_over_directions,
)
from rkhs_studio.formula.domains import Axis
from rkhs_studio.formula.tree import INFINITY, Call, Node, call, rebuild, variables


@dataclass(frozen=True)
class FrequencyBand:
    """The transform at the frequencies whose size `T` lies strictly between two ends. The last has no `high`.

    In several dimensions it is that of f moved to the origin, and may also hold the frequency's coordinates.
    It is bounded wherever its formula is 0/0.
    """

    low: Form
    high: Form | None
    real: Form
    imag: Form = FORM_ZERO

    @property
    def axis(self) -> Axis:
        return Axis(to_tree(self.low), INFINITY if self.high is None else to_tree(self.high), False, False)

    def power(self, dimension: int) -> Form:
        """The mean of |f̂|² over all directions."""
        return mean_over_directions(Complex(self.real, self.imag).squared_size, dimension)


def without_sinc(node: Node) -> Node:
    """The same function but at isolated points, with each sinc as a quotient."""
    node = rebuild(node, without_sinc)
    if isinstance(node, Call) and node.name == "sinc" and variables(node):
        return call("div", call("sin", *node.args), *node.args)
    return node


@metered(64)
def fourier_transform(form: Form, dimension: int = 1) -> list[FrequencyBand]:
    """For a form in x1, x2, …. It is then proved to be in L². Raises `Intractable` if no rule knows it."""
    if dimension > 1:
        value = centered_transform(form, dimension)[1]
        return [FrequencyBand(FORM_ZERO, None, value.real, value.imag)]
    smooth, jumps = line_transform(normal(without_sinc(to_tree(form))))
    bands = []
    for low, high in bands_between([jump.frequency for jump in jumps]):
        parts = (jump.below if sign_of(jump.frequency - low) > 0 else jump.above for jump in jumps)
        value = sum(parts, smooth)
        real, imag = (compacted(substituted(part, {}, POSITIVE_RADIUS)) for part in (value.real, value.imag))
        bands.append(FrequencyBand(low, high, real, imag))
    return bands


def bands_between(frequencies: list[Form]) -> list[tuple[Form, Form | None]]:
    """The ends of the intervals into which these constants cut the positive axis."""
    joints = [FORM_ZERO]
    for frequency in sorted(frequencies, key=cmp_to_key(_compared)):
        if sign_of(frequency - joints[-1]) > 0:
            joints.append(frequency)
    return [*pairwise(joints), (joints[-1], None)]


def _compared(first: Form, second: Form) -> int:
    return sign_of(first - second)


def steady_part(square: Form) -> Form:
    """A sum of squares in one variable, less its terms with a wave.

    Let f = Σ gⱼ(t)·exp(icⱼt), with distinct cⱼ and with gⱼ that have expansions at infinity. The steady part
    of |f|² is Σ|gⱼ|². It bounds |f|² above, and bounds it below on a fixed share of every long interval, up
    to constants. So against a monotone weight, both have a finite integral out there, or neither has.
    """

    def is_steady(monomial: Monomial) -> bool:
        moving = [factor for factor in monomial if factor[0].variables]
        waves = [(part, p) for part, p in moving if part.name in ("sin", "cos") and p == 1]
        envelope = term(factor for factor in moving if factor not in waves)
        if any(
            part.variables and part.name in ("sin", "cos", "tan", "sinc", "floor") for part in envelope.walk()
        ):
            raise Intractable
        for part, _ in waves:
            angle = coefficients_in(part.args[0], *part.variables)
            if len(angle) != 2 or not constant_sign(angle[1]):
                raise Intractable
        return not waves

    return square.where(is_steady)
