"""Universality: whether a kernel can approximate every continuous function, and at what cost."""

from rkhs_studio.plugin import Topic, entries_of, hookimpl


@hookimpl
def rkhs_topic() -> Topic:
    entries = entries_of(
        __name__,
        check="Is it universal?",
        approximate="Best approximation",
        gaussian="The Gaussian proof",
        features="Gaussian features",
        continuity="Continuity bound",
    )
    summary = "Whether a kernel can approximate every continuous function, and at what cost."
    return Topic("universality", "Universality", summary, entries, order=20)
