"""The rules in the order in which they are tried, and a whole proof from them."""

import math
from contextlib import suppress
from typing import Literal

from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.factoring import is_identical
from rkhs_studio.calculus.algebra.normal import normal, swapped
from rkhs_studio.calculus.algebra.region import FeasibleSet, region_of
from rkhs_studio.calculus.budget import SECOND, Intractable, OutOfBudget, step_limit
from rkhs_studio.calculus.steps import Step
from rkhs_studio.formula.domains import Domain, FiniteSet
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.psd.rules import (
    anchors,
    atoms,
    closure,
    composed,
    distance,
    gneiting,
    integers,
    line,
    negative,
    quotients,
    series,
    sphere,
    substitution,
    unknowns,
)
from rkhs_studio.kernels.psd.rules.claim import Prover, PsdClaim, Rule
from rkhs_studio.kernels.psd.rules.degenerate import (
    Degeneracy,
    by_dependent_sections,
    degeneracy,
    listed,
    on_points,
)
from rkhs_studio.kernels.psd.rules.finite import by_gram_matrix
from rkhs_studio.kernels.psd.rules.proof import LETTERS, Fact, Letters, Proof, steps_of
from rkhs_studio.kernels.psd.rules.screening import is_plainly_indefinite
from rkhs_studio.kernels.psd.rules.trees import TreeProver
from rkhs_studio.kernels.referee.definiteness import Semidefinite, SingularGram
from rkhs_studio.kernels.referee.gate import Check

_POSITIVE: tuple[Rule, ...] = (
    unknowns.by_assumption,
    sphere.by_polynomial_on_sphere,
    closure.by_features,
    line.by_markov_form,
    atoms.by_exponential,
    atoms.by_atom,
    closure.by_whole_power,
    closure.by_common_factor,
    atoms.by_rescaling,
    distance.by_distance,
    integers.by_herglotz,
    series.by_series_in_dot_product,
    sphere.by_series_on_sphere,
    gneiting.by_varying_width,
    quotients.by_common_denominator,
    substitution.by_change_of_variable,
    closure.by_coordinate_factors,
    composed.by_complete_monotonicity,
    anchors.by_increments,
    closure.by_terms,
    unknowns.by_linearity,
    unknowns.by_schur_complement,
    closure.by_factoring,
    closure.by_shared_constant,
    line.by_conditioning,
    line.by_derivative,
    anchors.by_reflection,
    anchors.by_second_difference,
    anchors.by_difference_of_powers,
)
_NEGATIVE: tuple[Rule, ...] = (
    negative.by_additive_terms,
    negative.by_concave_function,
    negative.by_negative_terms,
    negative.by_coordinates,
    negative.by_division,
    composed.by_bernstein_function,
    anchors.by_images,
    line.by_mixed_derivative,
    anchors.by_psd_increments,
)


def psd_fact(tree: Node, region: FeasibleSet) -> Fact | None:
    """That a tree has a value or a limit throughout a region, and is PSD. The caller sets the budget."""
    return TreeProver(Prover(_POSITIVE, _NEGATIVE, is_plainly_indefinite)).psd(tree, region)


def negative_fact(tree: Node, region: FeasibleSet) -> Fact | None:
    """That a tree has a value throughout a region, and is conditionally negative."""
    prover = Prover(_POSITIVE, _NEGATIVE, is_plainly_indefinite)
    if not is_defined(tree, region).proved:
        return None
    return prover.settle(PsdClaim(prover, normal(tree, region), region, is_negative=True))


def derive(
    tree: Node,
    domain: Domain,
    seconds: float,
    is_screened: bool = True,
    about_strictness: bool = True,
    letters: Letters = LETTERS,
) -> Proof | None:
    """A proof that a scalar tree has a value at all pairs of points of the domain, and is PSD there.

    It is yet to pass the referee. The rules get the steps of so many seconds, and so does the question of
    strictness. Without `is_screened`, floats are not asked which claims are worth trying.
    """
    screen = is_plainly_indefinite if is_screened else None  # Saves time only.
    prover = TreeProver(Prover(_POSITIVE, _NEGATIVE, screen))
    steps, region, fact = seconds * SECOND, region_of(domain), None
    with step_limit(math.inf):
        with suppress(OutOfBudget, RecursionError), step_limit(steps):
            fact = prover.psd(tree, region)
        if fact and not about_strictness:
            return _proof(tree, domain, steps_of(fact, letters=letters), None)
        if fact and fact.rule == "Sum" and domain.dimension == 1 and not fact.is_strict:
            # As 1 + min(x, y) is, taken whole.
            with suppress(OutOfBudget, Intractable), step_limit(steps / 20):
                whole = prover.whole(tree, region)
                fact = whole if whole and whole.is_strict else fact
        if fact and fact.is_strict and len(fact.coordinates) == domain.dimension:
            return _proof(tree, domain, steps_of(fact, with_strictness=True, letters=letters), True)
        written = steps_of(fact, letters=letters) if fact else ()
        with suppress(OutOfBudget), step_limit(steps):
            if isinstance(domain, FiniteSet):
                return _on_finite_set(tree, domain, written)
            if fact:
                return _proof(tree, domain, written, degeneracy(tree, fact, domain))
        return _proof(tree, domain, written, None) if fact else None


def _on_finite_set(tree: Node, domain: FiniteSet, steps: tuple[Step, ...]) -> Proof | None:
    """`steps` show that the kernel is PSD, if the rules did."""
    elimination = by_gram_matrix(tree, domain, bool(steps) or is_symmetric(tree, domain))
    if elimination is None:
        return _proof(tree, domain, steps, by_dependent_sections(tree, domain)) if steps else None
    step, rank = elimination
    if rank == len(domain.exact):
        strict = Step("Strict", "$k$ is strictly PSD: $K$ has full rank.", premises=[step])
        return _proof(tree, domain, (*steps, step, strict), True)
    points = domain.exact[: rank + 1]
    text = f"The rank is {rank}, so the Gram matrix of {listed(points)} is singular."
    return _proof(tree, domain, (*steps, step), on_points(text, points, domain))


def _proof(
    tree: Node, domain: Domain, steps: tuple[Step, ...], strictness: Literal[True] | Degeneracy | None
) -> Proof:
    checks: tuple[Check, ...] = (Semidefinite(tree, domain, is_strict=strictness is True),)
    if not isinstance(strictness, Degeneracy):
        return Proof(steps, strictness, checks)
    if strictness.points:
        checks += (SingularGram(tree, domain, strictness.points),)
    last = Step("Not strict", strictness.text, premises=steps[-1:], conditions=strictness.conditions)
    return Proof((*steps, last), False, checks)


def is_symmetric(tree: Node, domain: Domain) -> bool:
    """True proves that k(x, y) = k(y, x) wherever both have a value."""
    region = region_of(domain)
    try:
        form = normal(tree, region)
        return is_identical(form, swapped(form, region)).proved
    except Intractable:
        return False
