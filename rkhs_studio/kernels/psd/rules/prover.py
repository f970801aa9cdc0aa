"""The rules in the order in which they are tried, and a whole proof from them."""

from contextlib import suppress

from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, budget
from rkhs_studio.calculus.factoring import is_identical
from rkhs_studio.calculus.normal import normal, swapped
from rkhs_studio.calculus.region import Region, region_of
from rkhs_studio.calculus.steps import Step
from rkhs_studio.formula.domains import Domain, FiniteSet
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.psd.rules import (
    anchors,
    atoms,
    closure,
    distance,
    line,
    negative,
    quotients,
    series,
    substitution,
)
from rkhs_studio.kernels.psd.rules.claim import Prover, Rule
from rkhs_studio.kernels.psd.rules.degenerate import degeneracy, singular_pair
from rkhs_studio.kernels.psd.rules.finite import by_gram_matrix
from rkhs_studio.kernels.psd.rules.proof import Fact, Proof, steps_of
from rkhs_studio.kernels.psd.rules.screening import is_plainly_indefinite
from rkhs_studio.kernels.psd.rules.trees import TreeProver

_POSITIVE: tuple[Rule, ...] = (
    closure.by_features,
    atoms.by_exponential,
    atoms.by_atom,
    closure.by_whole_power,
    closure.by_common_factor,
    line.by_markov_form,
    atoms.by_rescaling,
    distance.by_distance,
    series.by_series_in_dot_product,
    quotients.by_varying_width,
    quotients.by_common_denominator,
    substitution.by_change_of_variable,
    anchors.by_increments,
    closure.by_terms,
    closure.by_factoring,
    closure.by_shared_constant,
    quotients.by_complete_monotonicity,
    line.by_conditioning,
    line.by_derivative,
    anchors.by_reflection,
)
_NEGATIVE: tuple[Rule, ...] = (
    negative.by_additive_terms,
    negative.by_concave_function,
    negative.by_negative_terms,
    negative.by_division,
    anchors.by_psd_increments,
)
_WHY_STRICT = {
    "Power series": "Its exponent tells all points apart, and the exponentials of distinct points are "
    "independent.",
    "Schoenberg's theorem": "The conditionally negative kernel tells all points apart.",
    "Schur product": "A strictly PSD matrix stays so when multiplied by a PSD matrix with a positive "
    "diagonal.",
    "Sum": "One of its terms is strictly PSD.",
    "Brownian motion": "$h$ is positive and increases strictly, so the indicators are independent.",
    "Change of variable": "$u$ is one-to-one, and the outer kernel is strictly PSD.",
    "Common divisors": "The greatest of the numbers has a feature that the others lack.",
    "Indicator": "On distinct points $K$ is the identity matrix.",
    "Loewner's theorem": "The functions $1/(u + t)$ of $t$ are independent for distinct $u$.",
    "Same kernel": "It equals a strictly PSD kernel.",
    "Mixture": "What is mixed has no common null vector.",
}
_SPECTRAL = (
    "Its spectral density is positive on an open set, where no sum of distinct waves vanishes throughout."
)


def psd_fact(tree: Node, region: Region) -> Fact | None:
    """That a tree has a value or a limit throughout a region, and is PSD. The caller sets the time limit."""
    return TreeProver(Prover(_POSITIVE, _NEGATIVE, is_plainly_indefinite)).psd(tree, region)


def derive(
    tree: Node, domain: Domain, seconds: float, is_screened: bool = True, about_strictness: bool = True
) -> Proof | None:
    """A proof that a scalar tree has a value at all pairs of points of the domain, and is PSD there.

    Without `is_screened`, floats are not asked which claims are worth trying.
    """
    prover = Prover(_POSITIVE, _NEGATIVE, is_plainly_indefinite if is_screened else None)
    fact = None
    with suppress(OutOfBudget, RecursionError), budget(seconds * SECOND):
        fact = TreeProver(prover).psd(tree, region_of(domain))
    if fact and not about_strictness:
        return _concluded(fact, None)
    if fact and fact.rule == "Sum" and domain.dimension == 1 and not fact.is_strict:
        with (
            suppress(OutOfBudget, Intractable),
            budget(seconds / 20 * SECOND),
        ):  # As 1 + min(x, y) is, taken whole.
            whole_fact = TreeProver(prover).whole(tree, region_of(domain))
            fact = whole_fact if whole_fact and whole_fact.is_strict else fact
    if fact and fact.is_strict and len(fact.coordinates) == domain.dimension:
        reason = Step("Strict", _WHY_STRICT.get(fact.rule, _SPECTRAL) + " So $c^T K c > 0$ unless $c = 0$.")
        return Proof((*steps_of(fact), reason), True)
    step = None
    with suppress(OutOfBudget), budget(seconds * SECOND):
        if not isinstance(domain, FiniteSet):
            step = degeneracy(tree, fact, domain) if fact else None
        elif whole := by_gram_matrix(tree, domain, bool(fact) or is_symmetric(tree, domain)):
            return Proof((*steps_of(fact), *whole.steps), whole.strict) if fact else whole
        elif fact:
            step = singular_pair(tree, domain)
    return _concluded(fact, step) if fact else None


def _concluded(fact: Fact, singular: Step | None) -> Proof:
    return Proof((*steps_of(fact), singular), False) if singular else Proof(steps_of(fact), None)


def is_symmetric(tree: Node, domain: Domain) -> bool:
    """True proves that k(x, y) = k(y, x) wherever both have a value."""
    region = region_of(domain)
    try:
        form = normal(tree, region)
        return is_identical(form, swapped(form, region)).proved
    except Intractable:
        return False
