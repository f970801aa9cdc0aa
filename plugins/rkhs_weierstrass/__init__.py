"""Weierstrass' theorem and universal approximation, carried out on any function."""

from rkhs_studio.plugin.hooks import Entry, Topic, hookimpl


def _entry(name: str, title: str) -> Entry:
    experiment = f"rkhs_weierstrass.{name}.experiment:{name.capitalize()}"
    return Entry(name, title, experiment, f"rkhs_weierstrass.views:{name.capitalize()}View")


@hookimpl
def rkhs_topic() -> Topic:
    return Topic(
        "weierstrass",
        "Weierstrass",
        "Polynomials and neural networks come as close as you like to any continuous function.",
        (
            _entry("bernstein", "Bernstein's proof"),
            _entry("minimax", "Best polynomial"),
            _entry("network", "Neural network"),
            _entry("compare", "Compare methods"),
        ),
        order=50,
    )
