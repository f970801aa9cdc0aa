"""Weierstrass' theorem and universal approximation, carried out on any function."""

from rkhs_studio.plugin import Topic, entries_of, hookimpl


@hookimpl
def rkhs_topic() -> Topic:
    entries = entries_of(
        __name__,
        bernstein="Bernstein's proof",
        minimax="Best polynomial",
        network="Neural network",
        compare="Compare methods",
    )
    summary = "Polynomials and neural networks come as close as you like to any continuous function."
    return Topic("weierstrass", "Weierstrass", summary, entries, order=50)
