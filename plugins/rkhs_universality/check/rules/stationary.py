"""Translation-invariant kernels whose spectrum is rich enough, in any variables."""

from collections.abc import Iterator
from fractions import Fraction

from rkhs_studio.formula import balls
from rkhs_studio.formula.tree import INFINITY, TWO, Bound, Node, Symbol, call, minus, number, substitute
from rkhs_studio.kernels.algebra.convergence import converges
from rkhs_studio.kernels.algebra.defined import is_defined
from rkhs_studio.kernels.algebra.factoring import is_identical
from rkhs_studio.kernels.algebra.form import ZERO, Form, variable
from rkhs_studio.kernels.algebra.normal import normal, on_diagonal, swapped
from rkhs_studio.kernels.algebra.profiles import T, coordinates_of, radial_profile
from rkhs_studio.kernels.algebra.region import ANYWHERE, Region, whole_space
from rkhs_studio.kernels.algebra.separable import additive
from rkhs_studio.kernels.algebra.writing import to_tree
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.rules.divisible import mixed_part, square_features
from rkhs_universality.check.rules.parts import is_psd, outer_functions
from rkhs_universality.check.rules.sight import Ask, Sight, listed, shown

#: Decay is a matter of the far end alone, and out here a kernel of bounded support is seen to be 0.
_FAR = number(10**60)


def stationary_rule(node: Node, region: Region, _: Ask) -> Sight | None:
    for profile, seen, is_signed in _profiles(node, region):
        size = len(seen)
        if not _is_not_constant(profile):
            continue
        if _is_psd_in(profile, size, is_signed) and _decays(profile, size):
            reason = (
                "It decays, so its spectrum has no atoms"
                if size == 1
                else "It is integrable, so its spectrum has a continuous density"
            )
        elif not is_signed and _is_psd_in(profile, size + 1, is_signed):
            reason = "It is PSD in one dimension more and is not constant, so its spectrum fills a ball"
        else:
            continue
        text = (
            f"This is a translation-invariant PSD kernel in {listed(seen, region)}. {reason}. The Fourier "
            "transform of a measure is analytic, so it cannot vanish on that spectrum unless the measure is 0."
        )
        return Sight(seen, (Step("Spectrum", text, shown(node, region)),))
    return None


def _profiles(node: Node, region: Region) -> Iterator[tuple[Node, tuple[Form, ...], bool]]:
    """φ and u, for each way found to write the kernel as φ(‖u(x) − u(y)‖) or, signed, as φ(u(x) − u(y))."""
    form = normal(node, ANYWHERE)
    if (profile := radial_profile(form, ANYWHERE)) is not None:
        yield to_tree(profile), tuple(variable(f"x{i}") for i in coordinates_of(form)), False
    for outer, inner in outer_functions(node):
        quantity = normal(inner, region)
        if (parts := additive(quantity)) and is_identical(quantity, -swapped(quantity, region)):
            yield outer, (parts[0],), True
        elif seen := _euclidean_features(quantity, region):
            yield substitute(outer, {T: call("pow", Symbol(T), TWO)}), seen, False
        elif getattr(inner, "name", "") in ("abs", "sqrt") and (
            seen := _euclidean_features(quantity**2, region)
        ):
            yield outer, seen, False


def _euclidean_features(squared: Form, region: Region) -> tuple[Form, ...] | None:
    """u, up to the scale of each entry, if the form is ‖u(x) − u(y)‖²."""
    if is_identical(on_diagonal(squared, region), ZERO) and is_identical(squared, swapped(squared, region)):
        return square_features(-mixed_part(squared), region)
    return None


def _is_psd_in(profile: Node, dimension: int, is_signed: bool) -> bool:
    gaps = [minus(Symbol(f"x{i + 1}"), Symbol(f"y{i + 1}")) for i in range(dimension)]
    length = call("sqrt", call("add", *(call("pow", gap, TWO) for gap in gaps)))
    distance = gaps[0] if is_signed else call("abs", gaps[0]) if dimension == 1 else length
    return is_psd(substitute(profile, {T: distance}), whole_space(dimension))


def _is_not_constant(profile: Node) -> bool:
    at_zero = balls.ball(profile, {T: 0})
    return any(balls.ball(profile, {T: Fraction(10) ** power / 7}) < at_zero for power in (0, 3, -3, 9, 30))


def _decays(profile: Node, dimension: int) -> bool:
    """On the line ∫|φ|/t < ∞ is enough: by Wiener's theorem the spectrum then has no atoms."""
    weight = call("pow", Symbol(T), number(dimension - 1 if dimension > 1 else -1))
    return converges(Bound("integral", call("mul", profile, weight), T, _FAR, INFINITY), ANYWHERE, is_defined)
