"""Exponentials and negative powers of conditionally negative kernels: Gaussians, their mixtures, and more.

If ψ is conditionally negative, exp(−ψ) is g(x)g(y) times the exponential of a PSD kernel. That exponential
holds every product of the functions of that kernel's RKHS, and the constants. By Stone–Weierstrass it sees
whatever those functions tell apart.
"""

from rkhs_studio.calculus.defined import is_defined
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.form import ZERO, Form, exponent_of, term, total
from rkhs_studio.calculus.normal import normal, on_diagonal, substituted, swapped
from rkhs_studio.calculus.region import Region, side_of, whole_space
from rkhs_studio.calculus.separable import by_side, separated, sides, squares
from rkhs_studio.calculus.signs import is_nonnegative, is_positive
from rkhs_studio.calculus.writing import to_tree
from rkhs_studio.formula.tree import Node
from rkhs_studio.plugin.result import Step
from rkhs_universality.check.rules.parts import is_psd
from rkhs_universality.check.rules.sight import Ask, Sight, listed, shown


def square_features(form: Form, region: Region) -> tuple[Form, ...] | None:
    """The gⱼ, if the form is a sum of wⱼgⱼ(x)gⱼ(y) with positive weights."""
    expansion = separated(form, region)
    found = None if expansion is None else squares(expansion, region)
    if found is None or not all(is_positive(weight, region).proved for weight, _ in found):
        return None
    return tuple(feature for _, feature in found)


def mixed_part(form: Form) -> Form:
    return total(part for part in form.summands() if sides(part) == "xy")


def distance_features(psi: Form, region: Region, ask: Ask) -> tuple[Form, ...] | None:
    """Functions that agree wherever 2ψ(x, y) = ψ(x, x) + ψ(y, y), if ψ is proved conditionally negative."""
    mixed = mixed_part(psi)
    if not is_identical(psi - mixed, swapped(psi - mixed, region)).proved:
        return None
    found: list[Form] = []
    rest = []
    for part in mixed.summands():
        if (inner := _under_a_concave_function(part, region)) is None:
            rest.append(part)
        elif (features := distance_features(inner, region, ask)) is None:
            return None
        else:
            found += features
    plain = total(part for part in rest if separated(part, region) is not None)
    features = square_features(-plain, region)
    kernel = -total(rest) if features is None else plain - total(rest)
    found += features or ()
    if kernel and (sight := ask(to_tree(kernel), region)):
        return (*found, *sight.seen, *sight.told_apart)
    return tuple(found) if not kernel or is_psd(to_tree(kernel), region) else None


def _under_a_concave_function(part: Form, region: Region) -> Form | None:
    """ψ ≥ 0, if the term is a positive multiple of log ψ, or of ψᵃ with 0 < a ≤ 1."""
    monomial, value = part.ordered[0]
    moving = [factor for factor in monomial if factor[0].variables]
    if len(moving) > 1 or not is_positive(term(by_side(monomial)[""], value), region).proved:
        return None
    atom, power = moving[0]
    if atom.name == "abs" and 0 < power < 2:
        return atom.args[0] ** 2
    if (atom.name == "base" and 0 < power < 1) or (atom.name == "log" and power == 1):
        return atom.args[0]
    return None


def exponential_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    form = normal(node, region)
    if len(form.terms) != 1:
        return None
    monomial, value = form.ordered[0]
    parts = by_side(monomial)
    weight = term(parts[""] + parts["x"] + parts["y"], value)
    if not parts["xy"] or not is_identical(term(parts["x"]), swapped(term(parts["y"]), region)).proved:
        return None
    if not is_positive(on_diagonal(weight, region), region).proved:
        return None
    seen = distance_features(-exponent_of(parts["xy"]), region, ask)
    is_mixture = False
    for atom, power in parts["xy"]:
        if atom.name == "exp" or seen is None:
            continue
        if atom.name == "base" and power < 0 and is_positive(atom.args[0], region).proved:
            psi = atom.args[0]
        elif atom.name == "matern_profile" and power == 1 and not atom.args[0].variables:
            psi = atom.args[1] ** 2
        else:
            return None
        # A mixture of exp(−tψ) over all t > 0 also weighs each point by exp(−tψ(x, x)), at every t.
        inner, is_mixture = distance_features(psi, region, ask), True
        seen = None if inner is None else (*seen, *inner, on_diagonal(psi, region))
    if not (seen := tuple(feature for feature in seen or () if feature.variables)):
        return None
    kind = r"a mixture of kernels $e^{-t\psi}$" if is_mixture else r"$e^{-\psi}$"
    text = (
        rf"Up to a factor $g(x)g(y)$ that never vanishes, this is {kind} with $\psi$ conditionally negative. "
        f"Its series holds every power of a PSD kernel, with a positive coefficient. By Stone–Weierstrass it "
        f"reaches every continuous function of {listed(seen, region)}."
    )
    return Sight(
        seen, (Step("Mixture of exponentials" if is_mixture else "Exponential", text, shown(node, region)),)
    )


def increments_rule(node: Node, region: Region, ask: Ask) -> Sight | None:
    """c + ψ(x, 0) + ψ(y, 0) − ψ(x, y) for a fractional power ψ, as fractional Brownian motion has."""
    space = whole_space(region.dimension)
    form = normal(node, space)
    psi = -mixed_part(form)
    inner = _under_a_concave_function(psi, space) if len(psi.terms) == 1 else None
    if (
        inner is None
        or not is_defined(to_tree(psi), space).proved
        or not is_identical(on_diagonal(inner, space), ZERO).proved
    ):
        return None
    from_origin = substituted(psi, {name: ZERO for name in psi.variables if side_of(name) == "y"}, space)
    offset = form + psi - from_origin - swapped(from_origin, space)
    if offset.variables or not is_nonnegative(offset, region).proved:
        return None
    if not is_positive(substituted(offset + from_origin, {}, region), region).proved:
        return None
    if not (seen := distance_features(inner, space, ask)):
        return None
    text = (
        r"This is $c + \psi(x,0) + \psi(y,0) - \psi(x,y)$, "
        r"where $\psi$ is a mixture of kernels $1 - e^{-t\rho}$. "
        "So only a point mass at 0 could annihilate its RKHS, and "
        f"{'the constant term rules that out' if offset else 'the domain keeps away from there'}. "
        f"It reaches every continuous function of {listed(seen, region)}."
    )
    return Sight(seen, (Step("Increments", text, shown(node, region)),))
