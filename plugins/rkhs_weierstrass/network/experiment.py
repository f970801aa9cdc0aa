"""The experiment `weierstrass.network`."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from rkhs_studio.errors import InputError
from rkhs_studio.plugin import (
    Experiment,
    Function,
    Interval,
    Result,
    Shown,
    TableSource,
    Verdict,
    from_text,
    param,
)
from rkhs_studio.progress import Progress
from rkhs_studio.words import counted
from rkhs_weierstrass.display import curve_table
from rkhs_weierstrass.network.construction import Construction, first_to_meet
from rkhs_weierstrass.network.fit import fitted_networks
from rkhs_weierstrass.network.floor import Floor, floor_of
from rkhs_weierstrass.network.plots import neuron_powers, plots
from rkhs_weierstrass.network.proof import proof_networks
from rkhs_weierstrass.network.stable import stable_networks
from rkhs_weierstrass.neurons.activations import Activation, parse_activation
from rkhs_weierstrass.pacing import Previews
from rkhs_weierstrass.target import Demand, Target, continuous_target

ActivationText = Annotated[Activation, from_text(parse_activation), Shown("text")]


class NetworkExperiment(Experiment):
    """A network with one hidden layer that is within ε of a function, constructed rather than trained."""

    function: Function = param("sin(pi*x)", "The continuous function f of x.")
    domain: Interval = param("[-1,1]", "A closed interval.")
    epsilon: float = param(
        0.05, "The error to reach.", label="ε", ge=1e-100, le=1e100, slider=(1e-14, 1), log=True
    )
    activation: ActivationText = param("sigmoid", "sigmoid, tanh, relu, softplus, or a formula in x.")
    method: Literal["auto", "proof", "stable", "fit"] = param(
        "auto",
        "proof follows the textbook; stable and fit go on to far smaller errors. "
        "auto takes the first of proof, fit and stable that meets ε.",
    )
    bias: float | None = param(
        None,
        "The point b at which the proof differentiates the activation. Left empty, the best for each power.",
        ge=-30,
        le=30,
        slider=(-3, 3),
        advanced=True,
        shown_when={"method": ("auto", "proof")},
    )

    examples: ClassVar[dict[str, dict[str, Any]]] = {
        "The proof on the exponential": {"function": "exp(x)", "epsilon": 1e-3, "method": "proof"},
        "The proof runs out of floats": {"function": "abs(x)", "epsilon": 0.01, "method": "proof"},
        "Runge's function to ten digits": {"function": "1/(1+25x^2)", "epsilon": 1e-10, "method": "stable"},
        "A kink to six digits": {"function": "abs(x)", "epsilon": 1e-6, "method": "fit"},
        "ReLU: a polyline": {"activation": "relu"},
        "A typed activation": {"function": "abs(x)", "activation": "exp(-x^2)", "epsilon": 0.01},
        "A polynomial activation hits a floor": {"activation": "x^3"},
    }
    lights: ClassVar[dict[str, tuple[str, ...]]] = {
        "Polynomial": ("approximation/f", "approximation/f ± ε"),
        "Monomials": ("monomials",),
        "Sum": ("neurons", "approximation/N"),
        "Triangle inequality": ("error", "budget"),
    }

    def compute(self, progress: Progress) -> Result:
        previews = Previews(progress)
        if self.method in ("proof", "stable") and not self.activation.is_step:
            raise InputError(
                f"The method '{self.method}' needs the activation sigmoid or tanh. "
                f"For {self.activation.text[:40]}, choose 'fit' or 'auto'.",
                "method",
            )
        target = continuous_target(self.function, self.domain, "Networks", Demand(150))

        def report(closest: Construction) -> None:
            text = f"The closest network so far is within {closest.error:.3g} of f; the search goes on."
            previews.offer(
                lambda: self._result(target, closest, Verdict("searching", "numerical", text, "open"))
            )

        built = first_to_meet(self.epsilon, self._attempts(target, progress), report)
        floor = floor_of(target, self.activation)
        return self._result(target, built, self._verdict(built, floor), floor)

    def _attempts(self, target: Target, progress: Progress) -> Iterator[Construction]:
        if self.activation.is_step and self.method in ("auto", "proof"):
            yield from proof_networks(target, self.activation, self.epsilon, self.bias, progress)
        if self.method in ("auto", "fit"):
            yield from fitted_networks(target, self.activation, self.epsilon, progress)
        if self.activation.is_step and self.method in ("auto", "stable"):
            yield from stable_networks(target, self.activation, self.epsilon, progress)

    def _verdict(self, built: Construction, floor: Floor | None) -> Verdict:
        if floor and (verdict := floor.verdict(self.epsilon)):
            return verdict
        count, goal = len(built.measured.network), f"ε = {self.epsilon:.3g}"
        network = f"The method '{built.method}' reaches an error of {built.error:.3g}"
        if built.error <= self.epsilon:
            text = f"{network} with {counted(count, 'neuron')}, within {goal}."
            return Verdict("met", "numerical", text, "yes")
        if self.method == "auto" and self.activation.is_step:
            text = f"No method meets {goal}: the closest is '{built.method}', at {built.error:.3g}."
            return Verdict("not_met", "numerical", text, "no")
        return Verdict("not_met", "numerical", f"{network}, not {goal}: {built.obstacle}.", "no")

    def _result(
        self, target: Target, built: Construction, verdict: Verdict, floor: Floor | None = None
    ) -> Result:
        network = built.measured.network
        values = {
            "error": built.error,
            "neurons": len(network),
            "offset": network.offset,
            "method": built.method,
            "largest_weight": abs(network.alpha).max(initial=0),
            "rounding": built.measured.rounding,
        }
        steps = list(built.steps)
        if floor:
            values["floor"] = floor.error
            steps.append(floor.step)
        return Result(
            verdict,
            values=values,
            tables=_tables(target, built),
            plots=lambda: plots(target, built, self.epsilon, floor.error if floor else None),
            warnings=target.warnings,
            derivation=steps,
            chosen={"bias": list(dict.fromkeys(made.bias for _, made in built.monomials))},
        )


def _tables(target: Target, built: Construction) -> dict[str, TableSource]:
    network = built.measured.network
    neurons = {"alpha": network.alpha, "beta": network.beta, "gamma": network.gamma}
    tables: dict[str, TableSource] = {
        "neurons": neurons | ({"power": neuron_powers(built)} if built.monomials else {}),
        "offset": {"offset": [network.offset], "activation": [network.activation.text]},
        "budget": dict(zip(("part", "allowed", "spent"), zip(*built.budget, strict=True), strict=True)),
        "curve": lambda: curve_table(target, "network", network, [built.measured.place]),
    }
    if built.monomials:
        powers = [made for _, made in built.monomials]
        tables["monomials"] = {
            "power": [made.power for made in powers],
            "coefficient": [coefficient for coefficient, _ in built.monomials],
            "bias": [made.bias for made in powers],
            "step": [made.step for made in powers],
            "budget": [made.budget for made in powers],
            "error": [made.error for made in powers],
            "largest_weight": [abs(a * made.network.alpha).max() for a, made in built.monomials],
        }
    return tables
