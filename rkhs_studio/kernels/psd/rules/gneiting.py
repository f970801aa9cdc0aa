"""Gneiting's class: φ(‖u(x) − u(y)‖/√Ψ)/Ψᵖ, for a width Ψ that depends on both points.

For u with m entries, it is PSD if Ψ > 0 is conditionally negative, φ(√s) is completely monotone and bounded,
and p ≥ m/2. Space-time covariances are of this kind, and so are the kernels of Gibbs and of Paciorek.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.form import (
    FORM_ONE,
    FORM_ZERO,
    HALF,
    Form,
    Rational,
    constant,
    term,
    variable,
)
from rkhs_studio.calculus.algebra.functions import power
from rkhs_studio.calculus.algebra.normal import normal, on_diagonal, substituted
from rkhs_studio.calculus.algebra.profiles import HALF_LINE, T
from rkhs_studio.calculus.algebra.region import FeasibleSet, interior
from rkhs_studio.calculus.algebra.separable import sides
from rkhs_studio.calculus.algebra.writing import to_tree
from rkhs_studio.calculus.budget import Intractable
from rkhs_studio.calculus.complete_monotonicity import as_laplace_transform
from rkhs_studio.calculus.composition import (
    common_factor,
    coordinates_in,
    euclidean_features,
    in_terms_of,
    is_mixed,
    mixed_parts,
)
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import ONE, Call, Node, Symbol, call, substitute, variables, walk
from rkhs_studio.kernels.psd.rules.claim import MAX_DETOURS, PsdClaim
from rkhs_studio.kernels.psd.rules.closure import has_positive_diagonal
from rkhs_studio.kernels.psd.rules.composed import have_values
from rkhs_studio.kernels.psd.rules.conditions import SideConditions, is_continuous_on
from rkhs_studio.kernels.psd.rules.proof import Argument, Fact, named_coordinates
from rkhs_studio.kernels.psd.rules.substitution import separation_of_features

_W = "w'"
_WIDTH, _SQUARE = variable(_W), variable(T)
_MAX_WIDTHS, _MAX_DISTANCES = 3, 6


@dataclass(frozen=True)
class _Parts:
    """The kernel is `outer` in the `width` ψ, as `_W`, and in the squared distance q, as `T`."""

    outer: Node
    width: Form
    squared: Form
    features: list[Form]


def _widths(node: Node) -> list[Node]:
    """The sums that stand below a line or under a power."""
    raised = (part for part in walk(node) if isinstance(part, Call) and part.name in ("div", "pow", "sqrt"))
    below = (part.args[-1 if part.name == "div" else 0] for part in raised)
    sums = (part for one in below for part in walk(one) if isinstance(part, Call) and part.name == "add")
    return [part for part in dict.fromkeys(sums) if is_mixed(part)]


def _readings(claim: PsdClaim, node: Node) -> Iterator[_Parts]:
    region = claim.region
    wide = region.with_axis(_W, interior(HALF_LINE))
    positive = (part for part in _widths(node) if _may_be_width(claim, part))
    for part, _ in zip(positive, range(_MAX_WIDTHS), strict=False):
        first = in_terms_of(node, normal(part, region), _W, region, part)
        for gap in mixed_parts(first.outer)[:_MAX_DISTANCES][::-1]:
            with suppress(Intractable):
                bare = normal(substitute(gap, {_W: ONE}), region)
                bare -= on_diagonal(bare, region)
                for squared in (bare, -bare, bare**2):
                    if features := euclidean_features(squared, region):
                        is_root = squared not in (bare, -bare)
                        second = in_terms_of(first.outer, bare if is_root else squared, T, wide, gap)
                        outer = substitute(second.outer, {T: call("sqrt", Symbol(T))} if is_root else {})
                        is_known = not is_root or claim.afresh().given.nonnegative(bare, region)
                        if is_known and have_values(claim, first) and _have_values(second.parts, wide):
                            yield _Parts(outer, first.inner, squared, [feature for _, feature in features])
                        break


def _may_be_width(claim: PsdClaim, part: Node) -> bool:
    """A sum that names the points may still be constant, as ‖x‖² + ‖y‖² is on a sphere."""
    form = normal(part, claim.region)
    return bool(sides(form)) and claim.afresh().given.positive_diagonal(form, claim.region, "")


def _have_values(parts: tuple[Node, ...], region: FeasibleSet) -> bool:
    return all(is_defined(part, region).proved for part in parts)


def _degree(monomial_form: Form, of: Form) -> Rational:
    return dict(monomial_form.ordered[0][0]).get(of.atoms[0], 0)


def _scalings(form: Form) -> list[Fraction]:
    """Guesses at the γ for which q occurs only in q/ψ^γ."""
    terms = [part for atom in form.walk() for arg in atom.args for part in arg.summands()]
    degrees = [(Fraction(_degree(part, _SQUARE)), _degree(part, _WIDTH)) for part in terms]
    within = [-b / a for a, b in degrees if a and b]
    across = [b / a for a, zero in degrees if a and not zero for none, b in degrees if b and not none]
    return [share for share in dict.fromkeys(within + across) if share > 0]


def as_gneiting(claim: PsdClaim, node: Node) -> Fact | None:
    for parts in () if has_bound(node) else _readings(claim, node):
        home = claim.region.with_axis(_W, interior(HALF_LINE)).with_axis(T, HALF_LINE)
        if not {_W, T} <= variables(parts.outer):  # Saves time only.
            continue
        if not is_defined(parts.outer, home).proved:
            continue
        if not (form := normal(parts.outer, home)):
            continue
        weight = common_factor(form)
        if weight.variables & {_W, T}:  # Those stand for functions of both points.
            continue
        if coordinates_in(form := form * power(weight, -1, home)):
            continue
        for share in _scalings(form):
            if fact := _of_profile(claim.afresh(), parts, form, weight, share, home):
                return fact
    return None


def _of_profile(
    claim: PsdClaim, parts: _Parts, form: Form, weight: Form, share: Fraction, home: FeasibleSet
) -> Fact | None:
    """For the kernel weight·form(q, ψ), where Ψ is ψ to the power `share`."""
    region, size = claim.region, len(parts.features)
    profile = substituted(form, {_W: FORM_ONE}, home)
    scaled = substituted(form, {T: _SQUARE * power(_WIDTH, share, home)}, home)
    decay = -_degree(scaled, _WIDTH)
    if not is_identical(scaled, profile * term([(_WIDTH.atoms[0], -decay)])).proved:
        return None
    if not claim.given.nonnegative(constant(decay / share - size * HALF), region):
        return None
    if not (transform := as_laplace_transform(profile, region.constants)):
        return None
    if not is_continuous_on(profile, home):
        return None
    if not claim.given.positive(parts.width, region) and not claim.afresh().positive_negative(parts.width):
        return None
    factor = [claim.psd(weight)] if weight != FORM_ONE else []
    if not (all(factor) and (inner := claim.positive_negative(power(parts.width, share, region)))):
        return None
    times = r"@1 \cdot " * len(factor)
    reason = (
        rf"it is ${times}f(q / @0) / {{@0}}^p$ with $p = {claim.shown(constant(decay / share))}$, "
        rf"where $q = {claim.shown(parts.squared)}$ is a squared distance $\Vert u(x) - u(y) \Vert^2$ in "
        rf"$m = {size} \le 2p$ dimensions. The function $f(s) = {claim.shown(profile, 's')}$ "
        f"{transform.reason}. By Bernstein's theorem, it is enough to treat one exponential. And "
        r"$e^{-q / @0} / {@0}^{m/2}$ is a multiple of the integral of the PSD kernels "
        r"$\cos \langle \omega, u(x) - u(y) \rangle \, e^{-\Vert \omega \Vert^2 @0 / 4}$ over "
        r"$\mathbb{R}^m$. A further negative power of $@0$ is PSD too."
    )
    premises = [inner, *filter(None, factor)]
    strictness = _strictness(claim, parts, profile, premises, home)
    return claim.holds("Gneiting's theorem", reason, *premises, strictness=strictness)


def _strictness(
    claim: PsdClaim, parts: _Parts, profile: Form, premises: list[Fact], home: FeasibleSet
) -> Argument | None:
    """For a width that is constant on the diagonal, as that of a space-time covariance is."""
    inner, given = premises[0], SideConditions()
    apart = separation_of_features(parts.features, claim.region, "")
    covered = inner.separated | (apart.coordinates if apart else frozenset())
    if (
        not apart
        or sides(on_diagonal(parts.width, claim.region))
        or not covered >= named_coordinates(claim.form)
    ):
        return None
    drop = substituted(profile, {T: FORM_ZERO}, home) - substituted(profile, {T: FORM_ONE}, home)
    if not given.positive(drop, home, "$f$ is not constant"):
        return None
    if not all(has_positive_diagonal(fact, 1, given) for fact in premises[1:]):
        return None
    why = (
        r"for each $\omega \ne 0$, the exponential is strictly PSD on what $@0$ separates, and the waves are "
        "independent for distinct $u$. Together they tell all points apart."
    )
    separating = [inner] if inner.separated else []
    return Argument(why, (), separating, [*apart.conditions, *given], holds_for_measures=True)


def by_varying_width(claim: PsdClaim) -> Fact | None:
    if claim.detours > MAX_DETOURS or not any(
        part.name == "base" for part in claim.form.atoms
    ):  # Saves time only.
        return None
    return as_gneiting(claim, to_tree(claim.form))
