"""A proof or a counterexample for the user's kernel."""

from typing import Any, ClassVar

from rkhs_psd.kernel_plots import solution_plots
from rkhs_psd.kernel_report import proof_columns, verdict_of, witness_columns
from rkhs_psd.preview import PENDING, Previewing
from rkhs_studio.errors import blame
from rkhs_studio.kernels import Question, Solution, Witness, solve
from rkhs_studio.plugin import Experiment, GeneralDomain, GeneralKernel, Result, param
from rkhs_studio.progress import Progress


class KernelExperiment(Experiment):
    """Whether a formula is a positive semidefinite kernel on a domain: a proof, or a counterexample."""

    kernel: GeneralKernel = param(
        "exp(-abs(x-y)^a); a=3",
        "A formula in x and y. A constant may have a range, as in 0<a<=2. "
        "k1, k2 and k3 are any PSD kernels, and f and g any functions.",
    )
    domain: GeneralDomain = param("R", "The set on which x and y lie. R^d asks about every dimension.")
    budget: float = param(
        1.0,
        "The work to spend on the search for a witness, in about seconds.",
        ge=0.01,
        le=120,
        log=True,
        advanced=True,
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "The Gaussian, step by step": {"kernel": "exp(-norm(x-y)^2/2)", "domain": "R^2"},
        "Linear: PSD, but not strictly": {"kernel": "dot(x,y)", "domain": "R^2"},
        "The Brownian bridge": {"kernel": "min(x,y) - x*y", "domain": "[0,1]"},
        "Fractional Brownian motion": {"kernel": "abs(x)^(2H) + abs(y)^(2H) - abs(x-y)^(2H); H=0.7"},
        "Greatest common divisor": {"kernel": "gcd(x,y)", "domain": "{1..inf}"},
        "A Matérn kernel, typed out": {"kernel": "(1 + a*abs(x-y))*exp(-abs(x-y)); a=1"},
        "A mixture of Gaussians": {"kernel": "integral(exp(-t*(x-y)^2), t, 1, 2)"},
        "Every power up to 2, in every dimension": {"kernel": "exp(-norm(x-y)^a); 0<a<=2", "domain": "R^d"},
        "Is the difference of two kernels one?": {"kernel": "k1(x,y) - k2(x,y)"},
        "Normalizing any kernel": {"kernel": "k1(x,y)/sqrt(k1(x,x)*k1(y,y))"},
        "Barely not PSD": {"kernel": "exp(-abs(x-y)^2.0001)"},
        "The triangle fails in the plane": {"kernel": "max(0, 1-norm(x-y))", "domain": "R^2"},
        "The sigmoid is no kernel": {"kernel": "sigmoid(gamma=1, c=1)", "domain": "R^2"},
        "No witness found is no proof": {
            "kernel": "max(0, 1-norm(x-y))^1.49",
            "domain": "R^2",
            "budget": 0.2,
        },
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Bochner's theorem": ("density",),
        **dict.fromkeys(("Feature map", "Brownian motion", "Not strict"), ("sections",)),
        **dict.fromkeys(("Schur product", "Power series", "Schoenberg's theorem", "Mixture"), ("kernel",)),
        "Diagonal": ("witness",),
        "Points": ("witness",),
        "Gram matrix": ("kernel",),
        "Quadratic form": ("witness",),
    }

    def compute(self, progress: Progress) -> Result:
        previewing = Previewing(progress)

        def meanwhile(so_far: Solution) -> None:
            previewing.make = lambda: Result(PENDING, plots=lambda: solution_plots(so_far))

        with blame("kernel"):
            return self._result(solve(Question(self.kernel, self.domain), self.budget, previewing, meanwhile))

    def _result(self, solution: Solution) -> Result:
        decision, domain = solution.decision, solution.domain
        steps, witness = list(decision.steps), decision.witness
        values: dict[str, Any] = {"strict": decision.strict}
        if solution.scope and witness:
            values |= {"instance": str(solution.kernel), "instance_domain": str(domain)}
        if isinstance(witness, Witness):
            values |= {"witness_points": len(witness.points), "quadratic_form": witness.value}
        return Result(
            verdict_of(solution, self.domain),
            values=values,
            tables={
                "witness": witness_columns(decision, domain.dimension),
                "proof": proof_columns(steps),
            },
            plots=lambda: solution_plots(solution),
            derivation=steps,
            offers={"kernel": str(solution.kernel), "domain": str(domain)},
        )
