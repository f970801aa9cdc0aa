"""Workspaces in the window: opening, saving, recent files, and recovery after a crash."""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, QLockFile, QObject, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox

from rkhs_studio.errors import InputError
from rkhs_studio.export.contents import SUFFIX, Parameters, SavedFile, Workspace
from rkhs_studio.export.lessons import is_lesson
from rkhs_studio.gui.form.data import TABLE_FILES
from rkhs_studio.gui.sending import Sending
from rkhs_studio.gui.widgets import file_to_save, message_box, tell
from rkhs_studio.gui.workbench import Workbench
from rkhs_studio.gui.worker import tasks

_RECENT = 10
_Button = QMessageBox.StandardButton


class Files(QObject):
    """While there is unsaved work, a draft of it lies in the recovery folder, under this window's lock."""

    def __init__(self, window: Workbench, sending: Sending) -> None:
        super().__init__(window)
        self._window, self._sending = window, sending
        self._saved: SavedFile | None = None
        self.error: InputError | None = None
        self._folder = window.settings.home / "recovery"
        self._draft = self._folder / f"{os.urandom(6).hex()}{SUFFIX}"
        self._lock = _lock_of(self._draft)
        self.autosave = QTimer(window, singleShot=True, interval=1500)
        self.autosave.timeout.connect(self._save_draft)
        work = window.work
        for changed in (
            work.changed,
            work.scenes_changed,
            work.history.cleanChanged,
            window.runner.readings.changed,
        ):
            changed.connect(self._note_change)
        work.screen_changed.connect(self._plan_draft)
        window.runner.readings.link_broken.connect(lambda: work.mark_unsaved() if self.path else None)

    @property
    def path(self) -> Path | None:
        return self._saved.path if self._saved else None

    @property
    def is_unsaved(self) -> bool:
        return not self._window.work.history.isClean()

    def _note_change(self) -> None:
        name = self.path.stem if self.path else self._window.work.title or "Untitled"
        self._window.setWindowTitle(f"{name}[*] – RKHS Studio")
        self._window.setWindowModified(self.is_unsaved)
        self._plan_draft()

    def _plan_draft(self) -> None:
        if self._window.settings.is_kept and not self.autosave.isActive():
            self.autosave.start()

    def workspace(self) -> Workspace:
        """All that is on the screen, with each file as it was read."""
        workspace = self._window.work.as_workspace(self._window.docks.layout())
        readings = self._window.runner.readings
        experiments = {name: readings.as_read(name, given) for name, given in workspace.experiments.items()}
        workspace = replace(workspace, experiments=experiments)
        return workspace.with_parameters(lambda _, parameters: readings.completed(parameters))

    def _save_draft(self) -> None:
        if not self.is_unsaved:
            self.drop_draft()
            return
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._lock.tryLock(0)
        lightened = self._window.runner.readings.lightened
        draft = self.workspace().with_parameters(lambda _, parameters: lightened(parameters))
        task = tasks.save(replace(draft, draft_of=self._saved), self._draft, None)
        self._window.io_worker.submit(task, key="draft", failed=lambda e: self._window.status.say(str(e)))

    def drop_draft(self) -> None:
        with suppress(OSError):
            self._draft.unlink()
        self._lock.unlock()

    def recover(self) -> bool:
        """Opens the newest draft that no living window holds, and takes it over."""
        for draft in sorted(self._folder.glob(f"*{SUFFIX}"), key=os.path.getmtime, reverse=True):
            if (lock := _lock_of(draft)).tryLock(0):
                self._load(draft, partial(self._recovered, lock), partial(self._set_aside, draft))
                return True
        return False

    def _recovered(self, lock: QLockFile, workspace: Workspace, draft: SavedFile) -> None:
        self.drop_draft()
        self._take(workspace, workspace.draft_of)
        self._draft, self._lock = draft.path, lock
        self._window.work.mark_unsaved()
        work = f"the changes to {self.path.name} that were" if self.path else "the work that was"
        self._window.status.showMessage(f"Recovered {work} unsaved when the studio last stopped.")

    def _set_aside(self, draft: Path, error: InputError) -> None:
        """A draft that will not open is kept, but not tried at every launch."""
        with suppress(OSError):
            error = InputError(f"{error} It is kept as {draft.replace(draft.with_suffix('.unopened'))}.")
        self._fail(error)

    def new(self) -> None:
        if self.may_discard():
            current = self._window.work.current
            self._take(Workspace({current: {}} if current else {}, current), None)

    def ask_open(self) -> None:
        kinds = f"Workspaces and tables (*{SUFFIX} {TABLE_FILES});;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self._window, "Open", "", kinds)[0]:
            self.open(Path(chosen))

    def open(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """Opens a table where it suits, or a workspace."""

        def opened(workspace: Workspace, saved: SavedFile) -> None:
            self.take_opened(workspace, saved, {})
            then()

        if path.suffix.lower() != SUFFIX:
            self._remember(path)
            self._sending.open_table(str(path.resolve()))
        elif self.may_discard():
            self._load(path, opened, self._fail)

    def take_opened(self, workspace: Workspace, saved: SavedFile, changes: Mapping[str, Any]) -> None:
        """With changes to its front experiment. A lesson has no file yet, so Save never replaces it."""
        self._take(workspace, None if is_lesson(saved.path) else saved)
        self._window.work.edit(changes)

    def _load(
        self, path: Path, take: Callable[[Workspace, SavedFile], None], failed: Callable[[InputError], None]
    ) -> None:
        """Edits that are made while the file is being read are asked about like any others."""
        work = self._window.work
        before = self._parameters(), work.scenes

        def done(answer: tuple[Workspace, SavedFile]) -> None:
            work.finish_edits()
            if (self._parameters(), work.scenes) == before:
                take(*answer)
            elif self.may_discard():
                self._load(path, take, failed)

        self._window.io_worker.submit(tasks.load(path), done=done, failed=failed)

    def _parameters(self) -> dict[str, Parameters]:
        return {name: parameters for name, parameters in self._window.work.parameters.items() if parameters}

    def _fail(self, error: InputError) -> None:
        self.error = error
        if not self._window.work.opened:
            self._window.open_usual()
        tell(self._window, str(error))

    def _take(self, workspace: Workspace, saved: SavedFile | None) -> None:
        window, self._saved = self._window, saved
        window.runner.forget()
        window.runner.readings.forget()
        window.docks.restore(workspace.layout)
        window.work.take(workspace)
        if workspace.scenes:
            window.docks.bring_forward("Scenes")
        if saved:
            self._remember(saved.path)
        if workspace.foreign:
            missing = f"No plugin here offers {', '.join(workspace.foreign)}."
            tell(window, f"{missing} Those settings stay in the workspace when you save it.")

    def adopt_foreign(self, offered: Collection[str]) -> None:
        """Takes up what the workspace has for the experiments whose plugin has been turned on."""
        work = self._window.work
        for name, stored in work.foreign.items():
            if name in offered:
                self._window.io_worker.submit(
                    tasks.restore(name, stored, self.path or self._draft),
                    done=partial(work.adopt, name, stored),
                    failed=lambda error: tell(self._window, str(error)),
                )

    def save(self, path: Path | None = None) -> bool:
        """Asks before it replaces what another window or program has saved in this workspace's file."""
        self._window.work.finish_edits()
        if not (path := path or self.path):
            return self.save_as()
        if self._write(path, self._saved):
            return True
        if self.error:
            return False
        answer = self._ask_about_conflict(path)
        if answer == _Button.Save:
            return self.save_as()
        return answer == _Button.Yes and self._write(path, None)

    def _ask_about_conflict(self, path: Path) -> int:
        box = message_box(
            self._window,
            f"{path.name} has been saved by another window or program since this window opened or saved it. "
            "Replacing it loses those changes.",
        )
        box.setStandardButtons(_Button.Save | _Button.Yes | _Button.Cancel)
        box.button(_Button.Save).setText("Save &as…")
        box.button(_Button.Yes).setText("&Replace")
        box.setDefaultButton(_Button.Save)
        return box.exec()

    def _write(self, path: Path, last_seen: SavedFile | None) -> bool:
        """Waits until the file is on the disk, while the window goes on drawing."""
        waiting, self.error = QEventLoop(), None
        answers: list[SavedFile | None] = []

        def done(saved: SavedFile | None) -> None:
            answers.append(saved)
            waiting.quit()

        def failed(error: InputError) -> None:
            self._fail(error)
            done(None)

        written = self._parameters()
        self._window.io_worker.submit(tasks.save(self.workspace(), path, last_seen), done=done, failed=failed)
        waiting.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        if not any(answers):
            return False
        self._saved = answers[0]
        if self._parameters() == written:  # A slider may have played on.
            self._window.work.history.setClean()
            self.drop_draft()
        self._note_change()
        self._remember(path)
        self._window.status.say(f"Saved {path}")
        return True

    def save_as(self) -> bool:
        path = file_to_save(self._window, "Save the workspace", self.path or Path.cwd() / f"untitled{SUFFIX}")
        return path is not None and self.save(path)

    def may_discard(self) -> bool:
        """Asks about unsaved work. False means that the user wants to stay."""
        self._window.work.finish_edits()
        if not self.is_unsaved:
            return True
        box = message_box(self._window, "Save your changes first?", QMessageBox.Icon.Question)
        box.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
        answer = box.exec()
        return self.save() if answer == _Button.Save else answer == _Button.Discard

    def recent(self) -> list[Path]:
        return [Path(name) for name in self._window.settings.words("recent")]

    def _remember(self, path: Path) -> None:
        recent = dict.fromkeys(map(str, [path.resolve(), *self.recent()]))
        self._window.settings.set(recent=list(recent)[:_RECENT])


def _lock_of(draft: Path) -> QLockFile:
    lock = QLockFile(str(draft.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # It is stale only once its process is gone.
    return lock
