"""The verdict and the derivation of an embedding."""

from rkhs_kpca.pca.components import Components
from rkhs_studio.calculus import Step
from rkhs_studio.formula import latex, number
from rkhs_studio.plugin import Verdict
from rkhs_studio.tolerances import SIX_DIGITS
from rkhs_studio.words import counted


def embedding_verdict(components: Components, rows: int, tolerance: float) -> Verdict:
    what = "variance" if components.space.center else "uncentered second moment"
    verb = "explains" if components.count == 1 else "explain"
    text = f"{counted(components.count, 'component')} {verb} {components.explained:.1%}"
    text += f" of the {what} of {rows:,} rows in feature space"
    # Rounding always costs small eigenvalues some digits, which is worth a warning and no more.
    is_missed = components.error > (max(tolerance, SIX_DIGITS) if components.is_at_rounding else tolerance)
    if components.method != "exact" or is_missed:
        text += f" ({components.method.replace('_', '-')}, eigenvalues to about {components.error:.0e})"
    if is_missed:
        return Verdict("tolerance_not_met", "numerical", f"{text}.", "open")
    return Verdict("embedded", "numerical", f"{text}.")


def embedding_derivation(components: Components) -> list[Step]:
    size = len(components.scores)
    first, variance = (latex(number(float(f"{components.values[0] / rows:.5g}"))) for rows in (1, size))
    how = {
        "exact": "No entry of $K$ was left out.",
        "low_rank": f"{len(components.anchors):,} landmarks give a low-rank factor of $K$.",
        "streamed": f"The rows streamed past {len(components.anchors):,} landmarks.",
    }[components.method]
    gram, centering = f"$G$ holds the kernel's values on {size:,} rows.", r"C = I - \tfrac1n 11^\top"
    centered = Step("Center", gram, rf"K = CGC,\quad {centering}")
    return [
        centered if components.space.center else Step("No centering", gram, "K = G"),
        Step("Eigenvectors", how, rf"K v_1 = {first}\, v_1"),
        Step("Normalize", r"This makes $\alpha^\top K\alpha = 1$.", rf"\alpha = v_1 / \sqrt{{{first}}}"),
        Step("Scores", r"They are $K\alpha$, with the mean square", rf"\lambda_1 / n = {variance}"),
    ]
