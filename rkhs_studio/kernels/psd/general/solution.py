"""The answer to a question: a proof for every instance, or one instance with its witness."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from rkhs_studio.calculus.budget import watched
from rkhs_studio.calculus.domain_parser import DomainFamily
from rkhs_studio.calculus.steps import Step
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import Domain
from rkhs_studio.formula.structure import has_bound
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.psd.general.instances import Instance, instances
from rkhs_studio.kernels.psd.general.proof import GeneralProof, general_proof
from rkhs_studio.kernels.psd.general.question import Question
from rkhs_studio.kernels.psd.rules.prover import derive
from rkhs_studio.kernels.psd.status import Decision, decide, refute
from rkhs_studio.kernels.psd.witness.search import WitnessSearch
from rkhs_studio.kernels.referee.definiteness import Semidefinite
from rkhs_studio.kernels.referee.gate import objection_to
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.words import counted, joined_by_and

#: So many instances get a glance before the rules are tried, and are held against a proof.
_FIRST, _EXAMINED = 4, 8
#: For each second of the budget: the instances that get a glance, and those that get a whole search.
_GLANCED, _SEARCHED = 150, 4
#: The seconds of work in which an instance may be proved PSD, and so be spared a search.
_BRIEFLY = 0.1


@dataclass(frozen=True)
class Solution:
    """The `kernel` on the `domain` is the instance that is refuted, or else one to look at.

    `scope` says for which instances the decision holds. It is empty for a question about one kernel.
    """

    decision: Decision
    kernel: Kernel
    domain: Domain
    scope: str = ""
    #: That instance, in words.
    instance: str = ""
    #: What a proof assumes beyond the question, as in ", if k1 is continuous". The `scope` ends with it.
    proviso: str = ""


def solve(
    question: Question,
    seconds: float = 1,
    progress: Progress = SILENT,
    meanwhile: Callable[[Solution], None] = lambda _: None,
) -> Solution:
    """As `decide`, which it calls for a question about one kernel.

    `meanwhile` is also given an instance to look at before the rules are tried.
    """
    if not question.is_general:
        kernel, domain = Kernel(question.formula.text, width=1), question.domain
        assert not isinstance(domain, DomainFamily)
        meanwhile(Solution(Decision("undecided"), kernel, domain))
        decision = decide(kernel, domain, seconds, progress, lambda d: meanwhile(Solution(d, kernel, domain)))
        return Solution(decision, kernel, domain)
    trial = _Trial(question, list(islice(instances(question), max(round(_GLANCED * seconds), _EXAMINED))))
    if solution := trial.refuted_at_a_glance(_FIRST, SILENT):
        return solution
    if trial.passed:
        meanwhile(trial.shown(Decision("undecided"), question.scope()))
    with watched(lambda _: progress.update(0, "Looking for a proof")):
        if solution := trial.proved():
            return solution
    meanwhile(trial.undecided())
    solution = trial.refuted_at_a_glance(len(trial.instances), progress) or trial.refuted(seconds, progress)
    if not solution and trial.faults and not question.formula.unknowns:
        raise next(iter(trial.faults.values()))
    return solution or trial.undecided()


def _refutation(instance: Instance, search: WitnessSearch, seconds: float) -> Solution | None:
    if (decision := refute(search, seconds)) is None:
        return None
    step = instance.step()
    if not all(condition.proved for condition in step.conditions):
        return None
    decision = replace(decision, steps=(step, *decision.steps))
    return Solution(decision, instance.kernel, instance.domain, str(instance), str(instance))


def _proviso(proof: GeneralProof, question: Question) -> str:
    names, clauses = list(question.formula.unknowns), []
    if proof.needs_continuity:
        clauses.append(f", if {joined_by_and(names)} {'is' if len(names) == 1 else 'are'} continuous")
    if proof.needs_values:
        clauses.append(", wherever the formula has a value")
    return "".join(clauses)


class _Trial:
    """The instances of one question, with the errors of those that have no value."""

    def __init__(self, question: Question, tried: list[Instance]) -> None:
        self.question, self.instances = question, tried
        self.faults: dict[Instance, InputError] = {}
        #: Those that a glance did not refute, each with its search so far.
        self.passed: dict[Instance, WitnessSearch] = {}
        self.searched = 0

    def refuted_at_a_glance(self, count: int, progress: Progress) -> Solution | None:
        for place, instance in enumerate(self.instances[:count]):
            progress.update(place / count / 2, "Trying instances")
            if instance in self.faults or instance in self.passed:  # Saves time only.
                continue
            try:
                if has_bound(instance.tree) and place >= _FIRST:  # A glance is costly. Saves time only.
                    return None
                search = WitnessSearch(instance.tree, instance.domain)
                if search.at_a_glance() is not None and (solution := _refutation(instance, search, _BRIEFLY)):
                    return solution
                self.passed[instance] = search
            except InputError as error:
                self._note(instance, error)
        return None

    def refuted(self, seconds: float, progress: Progress) -> Solution | None:
        """Searches those of the first instances that the rules do not soon prove."""
        for instance in islice(self._unproved(), _SEARCHED):
            self.searched += 1
            search = self.passed[instance]
            search.progress = progress
            with suppress(InputError):
                if solution := _refutation(instance, search, seconds / 2):
                    return solution
        return None

    def _unproved(self) -> Iterator[Instance]:
        for instance in islice(self.passed, _GLANCED // 4):
            if not derive(instance.tree, instance.domain, _BRIEFLY, about_strictness=False):
                yield instance

    def _note(self, instance: Instance, error: InputError) -> None:
        said = str(instance)
        self.faults[instance] = InputError(f"{said[0].upper()}{said[1:]}:\n{error}")

    def proved(self) -> Solution | None:
        if (proof := general_proof(self.question)) is None:
            return None
        proviso = _proviso(proof, self.question)
        checks = tuple(
            Semidefinite(one.tree, one.domain, proof.is_strict, has_values=not proviso)
            for one in self._examined()
        )
        if not checks or objection_to(proof.steps, checks):
            return None
        decision = Decision("psd", proof.is_strict or None, proof.steps, checks=checks)
        return replace(self.shown(decision, self.question.scope() + proviso), proviso=proviso)

    def _examined(self) -> Iterator[Instance]:
        """The first few instances, and others at even steps."""
        later = self.instances[_FIRST :: 1 + len(self.instances) // _EXAMINED]
        for instance in [*self.instances[:_FIRST], *later]:
            with suppress(InputError):
                if instance.tree:
                    yield instance

    def undecided(self) -> Solution:
        tried = f"{counted(len(self.passed), 'instance')} gave no witness at a glance"
        searched = f", and {self.searched} of them none in a longer search" if self.searched else ""
        steps = (
            Step("Rules", f"No chain of rules gave a proof {self.question.scope(is_typeset=True)}."),
            Step("Search", f"{tried}{searched}. That proves nothing: another instance may fail."),
        )
        return self.shown(Decision("undecided", steps=steps), self.question.scope())

    def shown(self, decision: Decision, scope: str) -> Solution:
        """With the first instance that has values, for the plots."""
        if not self.passed:
            self.refuted_at_a_glance(len(self.instances), SILENT)
        if not self.passed:
            raise next(iter(self.faults.values()))
        instance = next(iter(self.passed))
        return Solution(decision, instance.kernel, instance.domain, scope, str(instance))
