"""Universality: whether a kernel can approximate every continuous function, and at what cost."""

from rkhs_studio.plugin.hooks import Entry, Topic, hookimpl

_TITLES = {
    "check": "Is it universal?",
    "approximate": "Best approximation",
    "gaussian": "The Gaussian proof",
    "features": "Gaussian features",
    "continuity": "Continuity bound",
}


@hookimpl
def rkhs_topic() -> Topic:
    entries = tuple(
        Entry(
            name,
            title,
            f"rkhs_universality.{name}.experiment:{name.capitalize()}",
            f"rkhs_universality.views:{name.capitalize()}View",
        )
        for name, title in _TITLES.items()
    )
    summary = "Whether a kernel can approximate every continuous function, and at what cost."
    return Topic("universality", "Universality", summary, entries, order=20)
