"""The hooks that a plugin implements. Importing this costs neither numpy nor Qt."""

from collections.abc import Sequence
from dataclasses import dataclass

import pluggy

from rkhs_studio.formula.names import NamedKernel

__all__ = ["Entry", "NamedKernel", "Topic", "hookimpl"]

PROJECT = "rkhs_studio"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@dataclass(frozen=True)
class Entry:
    """An experiment of a topic. Its class and its view are named as "module:Name", and load when used.

    Its notes are the file `notes/<name>.md` in the package that holds the class.
    """

    name: str
    title: str
    experiment: str
    view: str | None = None


@dataclass(frozen=True)
class Topic:
    """A group of experiments. Topics are listed by `order`, then by title."""

    name: str
    title: str
    summary: str
    experiments: tuple[Entry, ...]
    order: int = 100


def entries_of(package: str, **titles: str) -> tuple[Entry, ...]:
    """For the usual layout: `fit` is `FitExperiment` in fit/experiment.py, and `FitView` in views.py."""

    def entry(name: str, title: str) -> Entry:
        stem = name.capitalize()
        return Entry(
            name, title, f"{package}.{name}.experiment:{stem}Experiment", f"{package}.views:{stem}View"
        )

    return tuple(entry(name, title) for name, title in titles.items())


@hookspec
def rkhs_topic() -> Topic:  # type: ignore[empty-body]
    """The topic that this plugin adds."""


@hookspec
def rkhs_kernels() -> Sequence[NamedKernel]:  # type: ignore[empty-body]
    """Kernels that any formula may then call by name."""
