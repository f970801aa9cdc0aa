"""The representer theorem: why it holds, where it stops, and what it is good for."""

from rkhs_studio.plugin.hooks import Entry, Topic, hookimpl


@hookimpl
def rkhs_topic() -> Topic:
    return Topic(
        "representer",
        "Representer theorem",
        "Why a regularized fit is a finite sum of kernel sections, and when it is not.",
        (Entry("fit", "Fit data", "rkhs_representer.fit.experiment:Fit"),),
        order=40,
    )
