"""The rules for a kernel of which only one thing is known: that it is PSD."""

from collections.abc import Iterator

from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import Atom, Form, applied, term, total, variable
from rkhs_studio.calculus.algebra.functions import apply, power
from rkhs_studio.calculus.algebra.normal import swapped
from rkhs_studio.calculus.algebra.separable import sides
from rkhs_studio.calculus.algebra.unknowns import FEATURE_MAP, INNER_PRODUCT, ON_POINTS, name_of, places_of
from rkhs_studio.formula.tree import ANY_FUNCTION, ANY_KERNEL
from rkhs_studio.kernels.psd.rules.claim import PsdClaim
from rkhs_studio.kernels.psd.rules.proof import Fact


def _given_kernels(claim: PsdClaim) -> Iterator[Atom]:
    """The atoms κ(u(x), u(y))."""
    for part in claim.form.atoms:
        if part.name == ANY_KERNEL:
            first, second = sorted(places_of(part), key=lambda place: sides(total(u * u for u in place)))
            if all(sides(u) in ("", "x") for u in first) and second == tuple(
                swapped(u, claim.region) for u in first
            ):
                yield part


def by_assumption(claim: PsdClaim) -> Fact | None:
    if (part := claim.form.as_atom) is None or not sides(part):  # Saves time only.
        return None
    if part not in _given_kernels(claim):
        return None
    if name_of(part) == INNER_PRODUCT or name_of(part).startswith(FEATURE_MAP):
        square = r"\Vert \sum_i c_i u(x_i) \Vert^2"
        reason = rf"it is an inner product $\langle u(x), u(y) \rangle$, so $c^T K c = {square} \ge 0$."
        return claim.holds("Feature map", reason)
    return claim.holds("Given", "each of its Gram matrices is one of a kernel that is given as PSD.")


def by_schur_complement(claim: PsdClaim) -> Fact | None:
    """κ(x,y) − κ(x,z)κ(z,y)/κ(z,z), and that times κ(z,z)."""
    for part in _given_kernels(claim):
        name, (first, second) = part.args[0], places_of(part)
        others = (other for other in claim.form.atoms if other.name == ANY_KERNEL and other.args[0] == name)
        fixed = {place for other in others for place in places_of(other) if not any(map(sides, place))}
        for z in (place for place in fixed if len(place) == len(first)):
            across, left, right, corner = (
                apply(ANY_KERNEL, (name, *u, *v), claim.region)
                for u, v in ((first, second), (first, z), (z, second), (z, z))
            )
            complement = corner * across - left * right
            multiples = [complement, complement * power(corner, -1, claim.region)] if corner else []
            if any(is_identical(claim.form, multiple).proved for multiple in multiples):
                reason = (
                    r"the given kernel is an inner product $\langle u(x), u(y) \rangle$. Up to a factor "
                    r"$\ge 0$, this is the inner product of the parts of $u(x)$ and $u(y)$ that are "
                    f"orthogonal to $u(z)$, for the point $z$ of ${claim.shown(corner)}$."
                )
                return claim.holds("Schur complement", reason)
    return None


def by_linearity(claim: PsdClaim) -> Fact | None:
    """A formula that is linear in a kernel is PSD for every kernel if it is so for those of rank one."""
    names = {name_of(part) for part in claim.form.atoms if part.name == ANY_KERNEL}
    for name in sorted(names) if len(claim.form.terms) > 1 else ():
        feature = variable(f"v{len(names)}" + (ON_POINTS if name.endswith(ON_POINTS) else ""))
        if not feature.variables.isdisjoint({*claim.form.variables, *claim.region.axes}):
            continue
        if (form := _at_rank_one(claim.form, name, feature)) is None:
            continue
        if inner := claim.psd(form):
            v = f"v_{{{len(names)}}}"
            reason = (
                f"on finitely many points a PSD kernel is a sum of kernels ${v}(s) {v}(t)$. The formula "
                f"is linear in the kernel, so it is a sum of the PSD kernels $@0$, one for each ${v}$."
            )
            return claim.holds("Feature map", reason, inner)
    return None


def _at_rank_one(form: Form, name: str, feature: Form) -> Form | None:
    """The form with v(s)v(t) for the kernel, if that stands once in each term, and nowhere else."""
    terms = []
    for monomial, value in form.terms.items():
        own = [(part, p) for part, p in monomial if name in part.variables]
        if len(own) != 1 or own[0][0].name != ANY_KERNEL or own[0][1] != 1:
            return None
        if any(name in arg.variables for arg in own[0][0].args[1:]):  # Saves time only.
            return None
        first, second = (applied(ANY_FUNCTION, feature, *place) for place in places_of(own[0][0]))
        terms.append(term([factor for factor in monomial if factor not in own], value) * first * second)
    return total(terms)
