"""The verdict and the derivation of a classification."""

from rkhs_kpca.classify.plots import Classification
from rkhs_kpca.classify.validation import Validation
from rkhs_studio.calculus import Step
from rkhs_studio.plugin import Verdict
from rkhs_studio.words import counted


def classification_verdict(validation: Validation, majority: float, label: str) -> Verdict:
    text = (
        f"'{label}' is predicted for {validation.accuracy:.1%} of held-out rows, "
        f"against {validation.baseline_accuracy:.1%} by plain kNN and {majority:.1%} by the majority class."
    )
    if validation.accuracy > majority + 2 * validation.standard_error:
        return Verdict("above_majority", "numerical", text)
    return Verdict("not_above_majority", "numerical", text, "open")


def classification_derivation(shown: Classification) -> list[Step]:
    trained, validation = shown.classifier, shown.validation
    size, hits = len(validation.truth), int((validation.predicted == validation.truth).sum())
    split = f"{size:,} rows go into {validation.folds.max() + 1} folds, each with its share of every class."
    return [
        Step("Split", split),
        Step(
            "Tune",
            "Without one fold, the columns are scaled, the components are found, and what was left to the "
            "studio is chosen by classifying each remaining row from the others.",
        ),
        Step("Score", "Only then is that fold classified. In all:", rf"\text{{accuracy}} = {hits} / {size}"),
        Step(
            "Refit",
            f"The same steps on all rows give the classifier that is shown: "
            f"{counted(trained.chosen_neighbors, 'neighbor')} in {counted(trained.used_count, 'component')}.",
        ),
    ]
