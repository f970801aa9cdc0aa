"""A proof for all the instances of a question at once."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from rkhs_studio.calculus.algebra.defined import is_defined
from rkhs_studio.calculus.algebra.display import shown
from rkhs_studio.calculus.algebra.region import ANYWHERE, FeasibleSet, region_of
from rkhs_studio.calculus.algebra.unknowns import CONSTANT
from rkhs_studio.calculus.budget import SECOND, attempt
from rkhs_studio.calculus.domain_parser import DomainFamily
from rkhs_studio.calculus.steps import Step, in_order
from rkhs_studio.errors import InputError
from rkhs_studio.formula.names import COORDINATE, KERNELS
from rkhs_studio.formula.notation import latex
from rkhs_studio.formula.scalars import in_coordinates
from rkhs_studio.formula.tree import Named, Node, Symbol, substitute, variables, walk
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.named import BUILT_IN
from rkhs_studio.kernels.psd.general.dimension import AnyDimension
from rkhs_studio.kernels.psd.general.question import Question
from rkhs_studio.kernels.psd.general.unknowns import (
    as_atoms,
    with_origins,
    with_parts_named,
    with_positive_diagonals,
)
from rkhs_studio.kernels.psd.rules.definedness import may_jump
from rkhs_studio.kernels.psd.rules.named import by_named_kernels
from rkhs_studio.kernels.psd.rules.proof import steps_of
from rkhs_studio.kernels.psd.rules.prover import psd_fact
from rkhs_studio.words import joined_by_and

#: Seconds of work after which the rules give up, and that if the kernels' names are a proof already.
_PATIENCE, _PATIENCE_IF_NAMED = 1.5, 0.05


@dataclass(frozen=True)
class GeneralProof:
    """With `needs_values`, it is for those kernels and functions that give the formula a value throughout.

    With `needs_continuity`, the formula takes a limit, and it is for the continuous ones.
    """

    steps: tuple[Step, ...]
    is_strict: bool = False
    needs_values: bool = False
    needs_continuity: bool = False


def general_proof(question: Question) -> GeneralProof | None:
    """It is yet to pass the referee."""
    if isinstance(question.domain, DomainFamily):  # This refuses what has a meaning in one dimension alone.
        _in_a_higher_dimension(question)
    proof = None
    if not (question.formula.ranges or question.formula.unknowns):
        with suppress(InputError):
            step = by_named_kernels(Kernel(question.formula.text, width=1))
            proof = GeneralProof((step,)) if step else None
    patience = _PATIENCE_IF_NAMED if proof else _PATIENCE
    return attempt(patience * SECOND, lambda: next(_proofs(question), None)) or proof


def _in_a_higher_dimension(question: Question) -> Node:
    higher = question.formula.least_dimension + 1
    return in_coordinates(with_origins(question.formula.inlined(higher)), higher, ("x", "y"))


def _proofs(question: Question) -> Iterator[GeneralProof]:
    if isinstance(question.domain, DomainFamily) and _changes_with_dimension(question):
        return
    tree, region, first, hides_limit = _as_scalar(question)
    is_concrete = not (question.formula.unknowns or isinstance(question.domain, DomainFamily))
    letters = r"\kappa" if question.formula.unknowns else "k", r"\psi"

    def proof_of(rewritten: Node, within: FeasibleSet, *values: Step) -> Iterator[GeneralProof]:
        if not (fact := psd_fact(rewritten, within)):
            return
        takes_limit = hides_limit or fact.takes_limit
        if takes_limit and _hides_jump(question, tree, within):
            return
        is_strict = is_concrete and fact.is_strict and len(fact.coordinates) == region.dimension
        continuity = [_continuity(question)] if takes_limit and question.formula.unknowns else []
        steps = _joined(question, [*continuity, *first, *values], steps_of(fact, is_strict, letters=letters))
        yield GeneralProof(steps, is_strict, bool(values), bool(continuity))

    yield from proof_of(tree, region)
    if not question.formula.unknowns or is_defined(tree, region).proved:  # Saves time only.
        return
    narrower = with_positive_diagonals(tree, region)
    named, parts = with_parts_named(tree, narrower)
    if (named, narrower) != (tree, region):  # Saves time only.
        text = "Let the formula have a value at all pairs of points."
        if narrower != region:
            text += " Then each diagonal that it divides by is positive."
        text += "".join(f" Write ${shown(h, region)} = {shown(part, region)}$." for h, part in parts.items())
        yield from proof_of(named, narrower, Step("Values", text))


def _continuity(question: Question) -> Step:
    names = joined_by_and([f"${latex(Symbol(name))}$" for name in question.formula.unknowns])
    return Step("Continuity", f"Let {names} be continuous, since a jump may leave the formula no limit.")


def _hides_jump(question: Question, tree: Node, region: FeasibleSet) -> bool:
    """The rules see no jump in a part that has a name, and it may leave another part without a limit."""
    if isinstance(question.domain, DomainFamily):
        return may_jump(as_atoms(_in_a_higher_dimension(question)), ANYWHERE)
    return may_jump(tree, region)


def _changes_with_dimension(question: Question) -> bool:
    """Whether a named kernel may have another formula in another dimension."""
    formula = question.formula
    parts = (part for node in (formula.tree, *formula.constants.values()) for part in walk(node))
    named = (KERNELS[part.name] for part in parts if isinstance(part, Named))
    if any(callable(kernel.definition) and kernel not in BUILT_IN for kernel in named):
        return True
    return formula.inlined(formula.least_dimension) != formula.inlined(formula.least_dimension + 2)


def _as_scalar(question: Question) -> tuple[Node, FeasibleSet, list[Step], bool]:
    """The tree to prove PSD, its region, the steps that introduce its notation, and if that hides a limit."""
    formula, domain = question.formula, question.domain
    dimension = formula.least_dimension if isinstance(domain, DomainFamily) else domain.dimension
    marked = {name: Symbol(name + CONSTANT) for name in formula.ranges}
    axes = {name + CONSTANT: axis for name, axis in formula.ranges.items()}
    tree = with_origins(substitute(formula.inlined(dimension), marked))
    if isinstance(domain, DomainFamily):
        named = dimension if any(map(COORDINATE.fullmatch, variables(tree))) else 0
        writer = AnyDimension.of(domain, named, axes)
        return writer.scalar(tree), writer.region, writer.steps, writer.takes_limit
    region = region_of(domain)
    for name, axis in axes.items():
        region = region.with_axis(name, axis)
    return as_atoms(in_coordinates(tree, dimension, ("x", "y"))), region, [], False


def _joined(question: Question, first: list[Step], proof: tuple[Step, ...]) -> tuple[Step, ...]:
    opening = Step("Claim", f"Each step holds {question.scope(is_typeset=True)}.")
    return tuple(in_order([opening, *first, *proof]))
