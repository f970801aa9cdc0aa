"""The result for an objective, with what the theorems give kept apart from what the search found."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rkhs_representer.objective.minimizers import MinimizerSet, traced
from rkhs_representer.objective.plots import ObjectivePictures
from rkhs_representer.objective.search import Findings
from rkhs_representer.objective.theorems import CONCLUSIONS, HYPOTHESES, Theorems
from rkhs_studio.calculus import Step
from rkhs_studio.formula import Formula
from rkhs_studio.plugin import Result, Verdict
from rkhs_studio.tolerances import CONVERGED, SUM_ROUNDING

_STATUS = {True: "true", False: "false", None: "unknown"}
_GAPS = {
    "no rule": "no rule applies, and no counterexample was found",
    "budget": "the rules ran out of steps, and no counterexample was found",
}


def checklist_values(theorems: Theorems) -> dict[str, bool | None]:
    return {key: answer.to_json() for key, answer in theorems.answers.items()}


def hypotheses_table(theorems: Theorems) -> dict[str, list[str]]:
    answers = [theorems.answers[key] for key in HYPOTHESES]
    return {
        "hypothesis": list(HYPOTHESES.values()),
        "status": [_STATUS[answer.to_json()] for answer in answers],
        "reason": [answer.reason or _GAPS[answer.gap or "no rule"] for answer in answers],
    }


def conclusions_table(
    theorems: Theorems, observed: dict[str, bool | None] | None = None
) -> dict[str, list[str]]:
    answers = {True: "yes", False: "no", None: "undecided"}
    return {
        "conclusion": [text for text, _ in CONCLUSIONS.values()],
        "theorem": ["proved" if theorems.prove(key) else "not shown" for key in CONCLUSIONS],
        "search": [answers[(observed or {}).get(key)] for key in CONCLUSIONS],
        "needs": [needs for _, needs in CONCLUSIONS.values()],
    }


@dataclass(frozen=True)
class _Outcome:
    theorems: Theorems
    findings: Findings
    minimizers: MinimizerSet

    @property
    def is_attained(self) -> bool:
        return bool(self.findings.sheets)

    @property
    def has_failed(self) -> bool:
        """Whether the search cannot be trusted, since it is in doubt or at odds with a theorem."""
        return self.findings.is_doubtful or self.findings.is_blurred or self.is_lost

    @property
    def is_lost(self) -> bool:
        """Whether J still falls where the search ends, though a theorem says that it stops."""
        if self.findings.infimum == -np.inf and self.theorems.prove_bounded_below:
            return True
        return self.theorems.prove("exists") and not (self.is_attained or self.findings.is_blurred)

    @property
    def has_same_infimum(self) -> bool:
        infimum, on_span = self.findings.infimum, self.findings.span_infimum
        return bool(np.isclose(infimum, on_span, rtol=CONVERGED, atol=SUM_ROUNDING if infimum == 0 else 0))

    def observed(self) -> dict[str, bool | None]:
        if self.has_failed:
            return {}
        return {
            "same_infimum": self.has_same_infimum,
            "in_span": self.minimizers.is_in_span,
            "exists": self.is_attained,
            "at_most_one": self.minimizers.shape in ("empty", "point"),
        }

    def verdict(self) -> Verdict:
        theorems, minimizers, infimum = self.theorems, self.minimizers, self.findings.infimum
        if theorems.uniqueness:
            return theorems.uniqueness
        if self.findings.is_blurred:
            text = "Undecided: where J is least, a part of it changes by less than rounding."
            return Verdict.undecided(text)
        if self.findings.is_doubtful:
            text = "Undecided: the search ends at a jump of J, or too far out to be trusted."
            return Verdict.undecided(text)
        if self.is_lost:
            return Verdict.undecided("Undecided: the search does not reach far enough.")
        if not self.is_attained:
            text = f"J has no minimizer: it approaches its infimum {infimum:.8g} and never reaches it."
            text = text if infimum > -np.inf else "J is unbounded below."
            return Verdict("not_attained", "numerical", text, "no")
        count = len(minimizers.points)
        if minimizers.shape == "point":
            where = "lies in S" if minimizers.is_in_span else "lies outside S"
            return Verdict("unique", "numerical", f"J has one minimizer, and it {where}.", "yes")
        many = {"points": f"{count} minimizers" if count < 20 else "many isolated minimizers"}
        what = many.get(minimizers.shape, f"a whole {minimizers.shape} of minimizers")
        if minimizers.is_in_span:
            return Verdict("several", "numerical", f"J has {what}, all in S.")
        if any(is_in_span for _, _, is_in_span in minimizers.samples):
            return Verdict("several", "numerical", f"J has {what}: some lie in S, and others do not.")
        return Verdict("several", "numerical", f"J has {what}, and none lies in S.", "no")


def result_of(pictures: ObjectivePictures, loss: Formula, penalty: Formula) -> Result:
    landscape, theorems, findings = pictures.landscape, pictures.theorems, pictures.findings
    assert findings is not None
    outcome = _Outcome(theorems, findings, traced(landscape, findings, 4 * pictures.radius))
    samples = outcome.minimizers.samples
    at_w, at_s = landscape.at(np.array([pictures.w, landscape.projection(pictures.w)]))
    is_lost = outcome.is_lost
    values: dict[str, Any] = {
        "infimum": None if is_lost else findings.infimum,
        "span_infimum": None if is_lost else findings.span_infimum,
        "all_in_span": outcome.minimizers.is_in_span
        if outcome.is_attained
        else theorems.prove("in_span") or None,
        "shape": None if is_lost or findings.is_blurred else outcome.minimizers.shape,
        "span_dimension": landscape.rank,
        "objective_at_w": at_w,
        "objective_at_projection": at_s,
    }
    tables: dict[str, Any] = {
        "hypotheses": hypotheses_table(theorems),
        "conclusions": conclusions_table(theorems, outcome.observed()),
        "minimizers": {
            "w1": [w[0] for w, _, _ in samples],
            "w2": [w[1] for w, _, _ in samples],
            "lies": [kind for _, kind, _ in samples],
            "in_span": [is_in_span for _, _, is_in_span in samples],
        },
    }
    if len(escape := findings.escape):
        tables["escape"] = {"w1": escape[:, 0], "w2": escape[:, 1], "objective": landscape.at(escape)}
    return Result(
        outcome.verdict(),
        values=values | checklist_values(theorems),
        tables=tables,
        plots=pictures.plots,
        warnings=["The least values of J lie beyond the reach of the search."] if is_lost else [],
        derivation=_derivation(outcome, loss, penalty, landscape.reach),
    )


def _derivation(outcome: _Outcome, loss: Formula, penalty: Formula, reach: float) -> list[Step]:
    findings, seen = outcome.findings, r"It sees only the values $u_i = w \cdot x_i$ at the points $x_i$."
    steps = [
        Step("The loss", seen, rf"\Psi = {loss.latex}"),
        Step("The penalty", r"It sees only the norm $r = \|w\|$.", f"g = {penalty.latex}"),
        Step("The objective", r"It is their sum.", r"J(w) = \Psi(u) + g(\|w\|)"),
        *outcome.theorems.proofs.values(),
    ]
    if not outcome.has_failed:
        text = (
            f"Over values up to {reach:.0e} in size, the infimum is {findings.infimum:.10g} on the plane and "
            f"{findings.span_infimum:.10g} on $S$. This is evidence, not proof."
        )
        steps.append(Step("Search", text))
    return steps
