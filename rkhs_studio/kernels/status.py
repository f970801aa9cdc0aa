"""Whether a kernel is positive semidefinite: a proof, a counterexample, or neither."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rkhs_studio.arrays import Matrix
from rkhs_studio.errors import InputError
from rkhs_studio.formula.domains import Axis, Box, Domain
from rkhs_studio.formula.tree import INFINITY, call
from rkhs_studio.kernels.kernel import Kernel
from rkhs_studio.kernels.rules.named import is_built_from_named
from rkhs_studio.kernels.rules.proof import Proof, Step
from rkhs_studio.kernels.witness.certificate import Asymmetry, Witness
from rkhs_studio.kernels.witness.rows import TESTED_WHOLE, refutation_among
from rkhs_studio.kernels.witness.search import Refutation, Search
from rkhs_studio.progress import SILENT, Progress

Code = Literal["psd", "not_psd", "not_symmetric", "undecided"]

_PROVED = "positive semidefinite (proved)"
_LINE = Axis(call("neg", INFINITY), INFINITY, has_start=False, has_stop=False)


@dataclass(frozen=True)
class Decision:
    """The verdict on a kernel. `steps` are the proof, or for `undecided` what was tried."""

    code: Code
    strict: bool | None = None
    steps: tuple[Step, ...] = ()
    witness: Witness | Asymmetry | None = None


@lru_cache(maxsize=256)
def prove(kernel: Kernel, domain: Domain) -> Proof | None:
    """A proof that the kernel is defined and PSD on the domain, if the rules find one."""
    if not is_built_from_named(kernel):
        return None
    return Proof((Step("Named kernels", "Sums and products of these named kernels are PSD."),), None)


def decide(kernel: Kernel, domain: Domain, seconds: float = 0.25, progress: Progress = SILENT) -> Decision:
    """Tries the rules, then searches for a witness for about so many seconds.

    Raises `InputError` if the kernel is found to have no value at a pair of points of the domain.
    """
    if proof := prove(kernel, domain):
        return Decision("psd", proof.strict, proof.steps)
    found = Search(kernel.scalar(domain.dimension), domain, progress).run(seconds)
    if found is None:
        return Decision("undecided")
    return Decision("not_psd" if isinstance(found, Witness) else "not_symmetric", False, witness=found)


def require_psd(kernel: Kernel, domain: Domain) -> str:
    """A few words on the kernel's status. One that is refuted on the domain raises `InputError`."""
    decision = _briefly_decided(kernel, domain)
    if decision.witness:
        raise _refusal(decision.witness, f"on {domain}" if str(domain) else "on this domain")
    return _PROVED if decision.code == "psd" else "not proved positive semidefinite; no counterexample found"


def require_psd_on(kernel: Kernel, points: Matrix) -> str:
    """The same for the rows of a table. Without a proof, a large table is tested on samples of its rows."""
    kernel, dimension = kernel.fitted(points), points.shape[1]
    if _is_psd_everywhere(kernel, dimension):
        return _PROVED
    if found := refutation_among(kernel.scalar(dimension), points):
        raise _refusal(found, "on these data")
    tested = "these rows" if len(points) <= TESTED_WHOLE else "samples of the rows"
    return f"not proved positive semidefinite; no counterexample among {tested}"


@lru_cache(maxsize=64)
def _briefly_decided(kernel: Kernel, domain: Domain) -> Decision:
    return decide(kernel, domain, seconds=0.1)


@lru_cache(maxsize=256)
def _is_psd_everywhere(kernel: Kernel, dimension: int) -> bool:
    return is_built_from_named(kernel) or prove(kernel, Box((_LINE,) * dimension)) is not None


def _refusal(found: Refutation, where: str) -> InputError:
    fault = "not symmetric, and so " * isinstance(found, Asymmetry) + "not positive semidefinite"
    return InputError(f"The kernel is {fault} {where}: {found}.", "kernel")
