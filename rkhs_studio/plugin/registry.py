"""Finds the plugins. One that fails is listed with its reason, and the rest work."""

from collections.abc import Collection
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any

import pluggy

from rkhs_studio.errors import InputError, did_you_mean
from rkhs_studio.formula.names import FUNCTIONS, KERNELS
from rkhs_studio.kernels.named import BUILT_IN
from rkhs_studio.plugin import hooks
from rkhs_studio.plugin.hooks import Entry, NamedKernel, Topic

_OURS = "rkhs-studio"


@dataclass(frozen=True)
class Plugin:
    name: str
    package: str
    is_on: bool
    failure: str | None = None


class Registry:
    def __init__(self, built_in_only: bool = False, off: Collection[str] = ()) -> None:
        self.choice = built_in_only, tuple(off)
        self.plugins: list[Plugin] = []
        self.topics: dict[str, Topic] = {}
        self.kernels = {kernel.name: kernel for kernel in BUILT_IN}
        self._manager = pluggy.PluginManager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        points = [
            (point.dist.name if point.dist else "", point) for point in entry_points(group=hooks.PROJECT)
        ]
        for package, point in sorted(points, key=lambda pair: pair[0] != _OURS):
            is_on = point.name not in off and (package == _OURS or not built_in_only)
            self.plugins.append(Plugin(point.name, package, is_on, self._load(point) if is_on else None))
        self.topics = dict(sorted(self.topics.items(), key=lambda pair: (pair[1].order, pair[1].title)))

    def _load(self, point: EntryPoint) -> str | None:
        """Takes all that a plugin offers, or nothing, and then says why."""
        others = self._manager.get_plugins()
        try:
            self._manager.register(point.load(), point.name)
            topics = self._manager.subset_hook_caller("rkhs_topic", others)()
            offered = self._manager.subset_hook_caller("rkhs_kernels", others)()
            kernels = [kernel for group in offered for kernel in group]
            for items, kind, taken in (
                (topics, Topic, self.topics),
                (kernels, NamedKernel, self.kernels | FUNCTIONS),
            ):
                for item in items:
                    if not isinstance(item, kind):
                        raise TypeError(f"a hook returned {item!r}, not a {kind.__name__}")
                    if item.name in taken:
                        raise ValueError(f"the name '{item.name}' is taken")
        except (Exception, SystemExit) as error:
            return f"{type(error).__name__}: {error}"
        self.topics |= {topic.name: topic for topic in topics if topic.experiments}
        self.kernels |= {kernel.name: kernel for kernel in kernels}
        return None

    @property
    def entries(self) -> dict[str, Entry]:
        """Every experiment, by its full name, such as `psd.kernel`."""
        return {
            f"{topic.name}.{entry.name}": entry
            for topic in self.topics.values()
            for entry in topic.experiments
        }

    def is_built_in(self, experiment: str) -> bool:
        topic = experiment.partition(".")[0]
        return any(
            plugin.name == topic and plugin.is_on for plugin in self.plugins if plugin.package == _OURS
        )

    def entry(self, name: str) -> Entry:
        if name in self.entries:
            return self.entries[name]
        topic = name.partition(".")[0]
        if topic in self.topics:
            offered = [other for other in self.entries if other.startswith(f"{topic}.")]
            hint = did_you_mean(name, offered) if "." in name else ""
            raise InputError(f"'{name}' is not an experiment.{hint} This topic has {', '.join(offered)}.")
        for plugin in self.plugins:
            if plugin.name == topic and (plugin.failure or not plugin.is_on):
                state = f"failed to load: {plugin.failure}" if plugin.is_on else "is turned off."
                raise InputError(f"'{name}' needs the plugin '{topic}', which {state}")
        hint = did_you_mean(name, self.entries)
        raise InputError(f"'{name}' is not an experiment: no plugin for '{topic}' is installed.{hint}")


def load(reference: str) -> Any:
    """The object that a plugin named as "module:Name"."""
    try:
        return resolve_name(reference)
    except (Exception, SystemExit) as error:
        raise InputError(f"The plugin failed to load {reference}: {type(error).__name__}: {error}") from error


_current: Registry | None = None


def choose_plugins(built_in_only: bool = False, off: Collection[str] = ()) -> Registry:
    """Loads the plugins afresh, for this process."""
    global _current
    _current = Registry(built_in_only, off)
    KERNELS.clear()
    KERNELS.update(_current.kernels)
    return _current


def registry() -> Registry:
    return _current or choose_plugins()
