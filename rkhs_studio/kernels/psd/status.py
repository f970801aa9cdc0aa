"""Whether a kernel is positive semidefinite: a proof, a counterexample, or neither."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from rkhs_studio.arrays import Matrix
from rkhs_studio.calculus.algebra.region import LINE, interval
from rkhs_studio.calculus.answer import Answer
from rkhs_studio.calculus.budget import SECOND, metered, watched
from rkhs_studio.calculus.steps import Step
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import Box, Domain, FiniteSet
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.formula.tree import Node
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.rules.named import by_named_kernels, has_network
from rkhs_studio.kernels.psd.rules.proof import LETTERS, Letters, Proof
from rkhs_studio.kernels.psd.rules.prover import derive
from rkhs_studio.kernels.psd.witness.certificate import Asymmetry, Witness
from rkhs_studio.kernels.psd.witness.rows import TESTED_WHOLE, refutation_among
from rkhs_studio.kernels.psd.witness.search import Refutation, WitnessSearch
from rkhs_studio.kernels.referee.definiteness import Semidefinite
from rkhs_studio.kernels.referee.gate import Check, objection_to
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.words import counted

Code = Literal["psd", "not_psd", "not_symmetric", "undecided"]

_PROVED = "positive semidefinite (proved)"
#: Seconds of work after which the rules give up: for a verdict, and for the status of a kernel on data.
_PATIENCE, _PATIENCE_ON_DATA = 1.5, 0.25
_MOMENT = 0.015
#: Most proofs take fewer steps than this.
_HEAD_START = SECOND / 100
_SHORT_SEARCH = SECOND / 50
#: What holds in every dimension is cross-examined in at most this one.
_EXAMINED_DIMENSION = 4
_RULES_TRIED = Step(
    "Rules",
    "No chain of rules gave a proof: feature maps, sums and products, power series, mixtures, changes of "
    "variable, and the theorems of Schoenberg, Bernstein, Bochner, Herglotz, Pólya, Askey and Gneiting were "
    "tried.",
)


@dataclass(frozen=True)
class Decision:
    """The verdict on a kernel. Unless it is `undecided`, the referee has passed its `steps` and `checks`.

    For `undecided`, the steps say what was tried.
    """

    code: Code
    strict: bool | None = None
    steps: tuple[Step, ...] = ()
    witness: Witness | Asymmetry | None = None
    checks: tuple[Check, ...] = ()


def prove(kernel: Kernel, domain: Domain, letters: Letters = LETTERS) -> Proof | None:
    """A proof that the kernel has a value at all pairs of points and is PSD, which the referee has passed.

    Its lemmas are named by the `letters`, as in `steps_of`.
    """
    return _proof(kernel, domain, letters)


@metered(256)
def _proof(kernel: Kernel, domain: Domain, letters: Letters) -> Proof | None:
    proof = _named(kernel, domain) if has_network(kernel) else None
    proof = proof or derive(kernel.scalar(domain.dimension), domain, _PATIENCE, letters=letters)
    return _refereed(proof or _named(kernel, domain))


def _named(kernel: Kernel, domain: Domain) -> Proof | None:
    if (step := by_named_kernels(kernel)) is None:
        return None
    enough = max(_EXAMINED_DIMENSION, kernel.formula.least_dimension)  # A list of widths fixes the dimension.
    examined = domain if domain.dimension <= enough else Box((LINE,) * enough)
    return Proof((step,), None, (Semidefinite(kernel.scalar(examined.dimension), examined),))


def _refereed(proof: Proof | None) -> Proof | None:
    return proof if proof and not objection_to(proof.steps, proof.checks) else None


def is_psd(kernel: Kernel, domain: Domain) -> Answer:
    """The side condition that other topics' theorems need. Only `decide` looks for a counterexample."""
    is_proved = _is_quickly_proved(kernel, domain, _MOMENT) or prove(kernel, domain) is not None
    return Answer("$k$ is PSD", is_proved)


def decide(
    kernel: Kernel,
    domain: Domain,
    seconds: float = 0.25,
    progress: Progress = SILENT,
    meanwhile: Callable[[Decision], None] | None = None,
    letters: Letters = LETTERS,
) -> Decision:
    """Tries a few points, and then the rules beside a search for a witness with the steps of so many seconds.

    Before a long search, `meanwhile` is told what has been tried. Raises `InputError` if the kernel is
    found to have no value at a pair of points of the domain.
    """
    tree = kernel.scalar(domain.dimension)
    search = WitnessSearch(tree, domain, progress)
    glance, rest, steps = _at_a_glance(search), search.paused(seconds), 0.0

    def beside_the_rules(more: float) -> None:
        nonlocal steps
        steps += more
        progress.update(min(steps / (_PATIENCE * SECOND), 1), "Looking for a proof")
        if glance == "passes" and rest.advance(_share_of_search(steps)):
            raise _Refuted

    with suppress(_Refuted), watched(beside_the_rules):
        if glance != "fails" and (proof := prove(kernel, domain, letters)):
            return Decision("psd", proof.strict, proof.steps, checks=proof.checks)
    rest.advance(_SHORT_SEARCH)
    if meanwhile and not rest.is_finished:
        meanwhile(_undecided(search))
    return _refuted(rest.advance(math.inf), tree, domain) or _undecided(search)


def _share_of_search(steps: float) -> float:
    """The search's steps once the rules have had these: half as many at first, and later a quarter."""
    return min((steps - _HEAD_START) / 2, _SHORT_SEARCH + steps / 4)


class _Refuted(Exception):
    """Ends the rules' work on a kernel that has a witness."""


def refute(search: WitnessSearch, seconds: float) -> Decision | None:
    """The search of `decide` alone, going on from the glance that it has had."""
    return _refuted(search.run(seconds), search.tree, search.domain)


def _refuted(refutation: Refutation | None, tree: Node, domain: Domain) -> Decision | None:
    if refutation is None:
        return None
    steps, checks = refutation.steps(tree), (refutation.certificate(tree, domain),)
    code: Code = "not_psd" if isinstance(refutation, Witness) else "not_symmetric"
    return None if objection_to(steps, checks) else Decision(code, False, steps, refutation, checks)


def _at_a_glance(search: WitnessSearch) -> Literal["fails", "passes", "unseen"]:
    """Sums and integrals are too costly to glance at. A value beyond all floats may still be finite."""
    if has_bound(search.tree):  # Saves time only.
        return "unseen"
    try:
        return "fails" if search.at_a_glance() else "passes"
    except InputError:
        return "unseen"


def _undecided(search: WitnessSearch) -> Decision:
    precision = ", some of them in 512-bit arithmetic," if search.was_precise else ""
    sets = f"{counted(search.sets, 'set')} of up to {search.largest} points{precision}"
    searched = Step(
        "Search", f"{sets} gave no witness. That proves nothing: a kernel may fail only on other points."
    )
    return Decision("undecided", steps=(_RULES_TRIED, searched))


def require_psd(kernel: Kernel, domain: Domain) -> str:
    """A few words on the kernel's status. One that is refuted on the domain raises `InputError`."""
    if _is_quickly_proved(kernel, domain, _MOMENT):
        return _PROVED
    decision = _briefly_decided(kernel, domain)
    if decision.witness:
        raise _refusal(decision.witness, f"on {domain}" if str(domain) else "on this domain")
    return _PROVED if decision.code == "psd" else "not proved positive semidefinite; no counterexample found"


def require_psd_on(kernel: Kernel, points: Matrix) -> str:
    """The same for the rows of a table. Without a proof, a large table is tested on samples of its rows."""
    kernel, dimension = kernel.fitted(points), points.shape[1]
    if status := _proved_status_on(kernel, points):
        return status
    tree, few = kernel.scalar(dimension), points[:TESTED_WHOLE]
    kernel.gram(few).require_affordable(len(few))
    refutation = refutation_among(tree, points)
    if refutation and _refuted(refutation, tree, FiniteSet(refutation.points)):
        raise _refusal(refutation, "on these data")
    tested = "these rows" if len(points) <= TESTED_WHOLE else "samples of the rows"
    return f"not proved positive semidefinite; no counterexample among {tested}"


def is_psd_on(kernel: Kernel, points: Matrix) -> Answer:
    """Proved just where `require_psd_on` says so. It looks for no counterexample."""
    return Answer("$k$ is PSD on the points", _proved_status_on(kernel.fitted(points), points) is not None)


def _proved_status_on(kernel: Kernel, points: Matrix) -> str | None:
    dimension, least = points.shape[1], points.min()
    if _is_quickly_proved(kernel, Box((LINE,) * dimension), _PATIENCE_ON_DATA):
        return _PROVED
    orthant = Box((interval(0, math.inf, has_low=bool(least == 0)),) * dimension)
    if least >= 0 and _is_quickly_proved(kernel, orthant, _PATIENCE_ON_DATA):
        return f"positive semidefinite where no coordinate is {'negative' if least == 0 else '≤ 0'} (proved)"
    return None


@metered(256)
def _is_quickly_proved(kernel: Kernel, domain: Domain, seconds: float) -> bool:
    """Most kernels that another topic is given are PSD, and it does not ask about strictness."""
    proof = _named(kernel, domain) or derive(
        kernel.scalar(domain.dimension), domain, seconds, about_strictness=False
    )
    return _refereed(proof) is not None


@metered(64)
def _briefly_decided(kernel: Kernel, domain: Domain) -> Decision:
    return decide(kernel, domain, seconds=0.1)


def _refusal(refutation: Refutation, where: str) -> InputError:
    fault = "not positive semidefinite"
    if isinstance(refutation, Asymmetry):
        fault = f"not symmetric, and so {fault}"
    return InputError(f"The kernel is {fault} {where}: {refutation}.", "kernel")
