"""The representer theorem: why it holds, where it stops, and what it is good for."""

from rkhs_studio.plugin.hooks import Entry, Topic, hookimpl


@hookimpl
def rkhs_topic() -> Topic:
    return Topic(
        "representer",
        "Representer theorem",
        "Why a regularized fit is a finite sum of kernel sections, and when it is not.",
        (
            Entry(
                "projection",
                "Why it holds",
                "rkhs_representer.projection.experiment:Projection",
                "rkhs_representer.views:ProjectionView",
            ),
            Entry(
                "objective",
                "Where it stops",
                "rkhs_representer.objective.experiment:Objective",
                "rkhs_representer.views:ObjectiveView",
            ),
            Entry("fit", "Fit data", "rkhs_representer.fit.experiment:Fit", "rkhs_representer.views:FitView"),
        ),
        order=40,
    )
