"""What the theorems give for a loss and a penalty, before any search."""

from dataclasses import dataclass

from rkhs_representer.calculus import hypotheses
from rkhs_representer.calculus.hypotheses import Finding
from rkhs_studio.caches import cached
from rkhs_studio.formula.tree import Node

HYPOTHESES = {
    "nondecreasing": "g is nondecreasing",
    "strictly_increasing": "g is strictly increasing",
    "coercive": "g is coercive",
    "strictly_convex": "g is strictly convex",
    "bounded_below": "Ψ is bounded below",
    "convex": "Ψ is convex",
    "continuous": "Ψ and g are continuous",
}

#: Each conclusion, and what it needs.
CONCLUSIONS = {
    "same_infimum": ("S gives the same infimum", "g nondecreasing"),
    "in_span": ("Every minimizer is in S", "g strictly increasing"),
    "exists": (
        "A minimizer exists",
        "Ψ and g continuous; and Ψ bounded below with g coercive, or Ψ convex with g(r)/r → ∞",
    ),
    "at_most_one": ("At most one minimizer", "Ψ convex; g nondecreasing and strictly convex"),
}


@dataclass(frozen=True)
class Theorems:
    """A conclusion that is False is not licensed. It may hold all the same."""

    findings: dict[str, Finding]
    same_infimum: bool
    in_span: bool
    exists: bool
    at_most_one: bool

    @property
    def is_bounded_below(self) -> bool:
        return self.exists or (self.holds("bounded_below") and self.holds("nondecreasing"))

    def holds(self, hypothesis: str) -> bool:
        return bool(self.findings[hypothesis].holds)


@cached(32)
def theorems_for(loss: Node, penalty: Node) -> Theorems:
    nondecreasing, increasing = hypotheses.monotonicity(penalty)
    findings = {
        "nondecreasing": nondecreasing,
        "strictly_increasing": increasing,
        "coercive": hypotheses.coercivity(penalty),
        "strictly_convex": hypotheses.strict_convexity(penalty),
        "bounded_below": hypotheses.boundedness(loss),
        "convex": hypotheses.convexity(loss),
        "continuous": hypotheses.continuity(loss, penalty),
    }

    def hold(*names: str) -> bool:
        return all(findings[name].holds for name in names)

    # A convex loss lies above an affine function, which a penalty that outgrows lines outweighs.
    is_confined = hold("bounded_below", "coercive") or (hold("convex") and hypotheses.outgrows_lines(penalty))
    return Theorems(
        findings,
        same_infimum=hold("nondecreasing"),
        in_span=hold("strictly_increasing"),
        exists=hold("continuous") and is_confined,
        at_most_one=hold("convex", "nondecreasing", "strictly_convex"),
    )
