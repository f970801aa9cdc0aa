"""Passes a kernel, a function or a table from one experiment to another, and finds any of them by name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu
from shiboken6 import isValid

from rkhs_studio.gui.dialogs.palette import Command, CommandPalette
from rkhs_studio.gui.form.panel import READING, with_new_table
from rkhs_studio.gui.search import TITLE, Passage, passages_of
from rkhs_studio.gui.start import FOR_DATA
from rkhs_studio.gui.widgets import tell, without_shortcut
from rkhs_studio.gui.workbench import Workbench
from rkhs_studio.gui.worker import tasks
from rkhs_studio.plugin.parameters import Description, Parameter
from rkhs_studio.plugin.registry import registry

_SENT = ("kernel", "function", "data")


def _first(description: Description, kind: str) -> Parameter | None:
    return next((parameter for parameter in description.parameters if parameter.kind == kind), None)


def _takes_any_table(description: Description) -> bool:
    """One with a kernel and a typed table of its own is about a few points to drag, not about files."""
    data = _first(description, "data")
    return data is not None and not (_first(description, "kernel") and "\n" in str(data.default))


def full_title(name: str) -> str:
    return f"{registry().topics[name.partition('.')[0]].title}: {registry().entry(name).title}"


class Sending:
    def __init__(self, window: Workbench) -> None:
        self._window, self._has_catalog = window, False

    def forget_catalog(self) -> None:
        self._has_catalog = False

    def prepare_catalog(self) -> None:
        """One experiment at a time, so that its imports hold up nothing else for long."""
        for name in registry().entries:
            self._window.io_worker.submit(tasks.description(name), can_wait=True)
        self.with_catalog(can_wait=True)

    def with_catalog(self, then: Callable[[], object] = lambda: None, can_wait: bool = False) -> None:
        """Calls `then` once every experiment is described."""

        def done(descriptions: dict[str, Description]) -> None:
            self._window.runner.descriptions = descriptions | self._window.runner.descriptions
            self._has_catalog = True
            then()

        if self._has_catalog:
            then()
        else:
            self._window.io_worker.submit(tasks.catalog(), can_wait=can_wait, done=done)

    def _described(self) -> list[Description]:
        known = self._window.runner.descriptions
        return [known[name] for name in registry().entries if name in known]

    def _offered(self, kind: str) -> Any:
        runner = self._window.runner
        if runner.result and not runner.error and kind in runner.result.offers:
            return None if self._window.freshness.state.is_out_of_date else runner.result.offers[kind]
        source = _first(runner.description, kind) if runner.description else None
        return runner.parameters[source.name] if source else None

    def _targets(self) -> list[tuple[str, str]]:
        self._window.work.finish_edits()
        others = [other for other in self._described() if other.name != self._window.work.current]
        kinds = filter(self._offered, _SENT)
        return [(kind, other.name) for kind in kinds for other in others if _first(other, kind)]

    def fill_menu(self, menu: QMenu) -> None:
        def fill() -> None:
            menu.clear()
            targets = self._targets()
            for kind in dict.fromkeys(kind for kind, _ in targets):
                part = menu.addMenu(f"The {kind} to")
                for name in [name for sent, name in targets if sent == kind]:
                    part.addAction(without_shortcut(full_title(name)), partial(self.send, kind, name))
            if not targets:
                menu.addAction("Nothing to send" if self._has_catalog else "Loading…").setEnabled(False)

        fill()
        if not self._has_catalog:
            self.with_catalog(fill)

    def send(self, kind: str, name: str) -> None:
        """A formula takes its domain along, and a table its columns and the way it is read."""
        window = self._window
        window.work.finish_edits()
        target, own = window.runner.descriptions[name], window.runner.parameters
        if not ((receiver := _first(target, kind)) and self._offered(kind)):
            return
        values = {receiver.name: self._offered(kind)}
        if kind == "data":
            values = with_new_table(target, values[receiver.name])
            if values["data"] == own.get("data"):
                values |= {key: own[key] for key in (*READING, "columns") if key in own and key in values}
                labels = [_first(side, "column") for side in (window.runner.description, target) if side]
                values |= {labels[1].name: own[labels[0].name]} if labels[0] and labels[1] else {}
        place, domain = _first(target, "domain"), self._offered("domain")
        if kind == "data" or not (place and domain):
            window.work.edit(values, name=name)
            return

        def arrive(fitted: str) -> None:
            window.work.edit(values | {place.name: fitted}, name=name)
            if fitted != domain:
                window.status.say(
                    f"This experiment works on a closed, bounded domain: {domain} became {fitted}."
                )

        window.io_worker.submit(
            tasks.bounded_domain(domain, place.default), done=arrive, failed=lambda _: arrive(domain)
        )

    def open_table(self, source: str) -> None:
        window = self._window
        current = window.runner.description

        def choose(target: Description) -> None:
            before = window.work.parameters.get(target.name, {}).get("data")
            window.runner.choose_table(target.name, with_new_table(target, source, before))

        if current and _takes_any_table(current):
            choose(current)
        elif FOR_DATA not in registry().entries:
            tell(window, "Open an experiment that takes a table first.")
        elif target := window.runner.descriptions.get(FOR_DATA):
            choose(target)
        elif window.work.parameters.get(FOR_DATA):  # A workspace has settings for it, which must stay.
            window.io_worker.submit(
                tasks.description(FOR_DATA), done=choose, failed=lambda error: tell(window, str(error))
            )
        else:
            window.work.replace(FOR_DATA, {"data": source}, "data")

    def load_example(self, name: str, title: str) -> None:
        example = self._window.runner.descriptions[name].examples[title]
        self._window.work.replace(name, dict(example), "example")
        if self._window.board:
            self._window.board.reset_zoom()

    def open_palette(self) -> CommandPalette:
        palette = CommandPalette(self._window, self._commands())
        self.with_catalog(lambda: palette.offer(self._commands()) if isValid(palette) else None)
        palette.open()
        return palette

    def _commands(self) -> dict[str, Command]:
        """Of equal matches an experiment comes first, then a command, an example, and a way to send."""
        window, commands = self._window, {}

        def add(title: str, share: float, run: Callable[[], object], *more: Passage) -> None:
            commands[title] = Command(run, [Passage(title, share * TITLE), *more], self._seek)

        for name in registry().entries:
            known = window.runner.descriptions.get(name)
            about = passages_of(known) if known else []
            add(f"{full_title(name)}  ({name})", 1, partial(window.work.open, name), *about)
        for described in self._described():
            for title in described.examples:
                load = partial(self.load_example, described.name, title)
                add(f"Example: {title}  ({described.name})", 0.6, load)
        for kind, name in self._targets():
            add(f"Send the {kind} to {full_title(name)}", 0.08, partial(self.send, kind, name))
        for action in window.commands.values():
            if action.isEnabled():
                add(f"Command: {action.text().replace('&', '')}", 0.85, action.trigger)
        return commands

    def _seek(self, word: str) -> None:
        self._window.docks.bring_forward("Notes")
        self._window.notes.seek(self._window.work.current or "", word)
