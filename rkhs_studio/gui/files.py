"""Workspaces in the window: opening, saving, recent files, and recovery after a crash."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEventLoop, QLockFile, QObject, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox

from rkhs_studio.errors import InputError
from rkhs_studio.export.contents import SUFFIX, Workspace
from rkhs_studio.gui.exporting import file_to_save
from rkhs_studio.gui.form.data import TABLE_FILES
from rkhs_studio.gui.widgets import message_box, tell

if TYPE_CHECKING:
    from rkhs_studio.gui.window import StudioWindow

_RECENT = 10
_Button = QMessageBox.StandardButton


class Files(QObject):
    """While there is unsaved work, a draft of it lies in the recovery folder, under this window's lock."""

    def __init__(self, window: "StudioWindow") -> None:
        super().__init__(window)
        self._window = window
        self.path: Path | None = None
        self.error: InputError | None = None
        self._folder = window.settings.home / "recovery"
        self._draft = self._folder / f"{os.urandom(6).hex()}{SUFFIX}"
        self._lock = _lock_of(self._draft)
        self.autosave = QTimer(window, singleShot=True, interval=1500)
        self.autosave.timeout.connect(self._save_draft)
        window.work.changed.connect(self._note_change)
        window.work.history.cleanChanged.connect(self._note_change)

    @property
    def is_unsaved(self) -> bool:
        return not self._window.work.history.isClean()

    def _note_change(self) -> None:
        self._window.setWindowTitle(f"{self.path.stem if self.path else 'Untitled'}[*] – RKHS Studio")
        self._window.setWindowModified(self.is_unsaved)
        if self._window.settings.is_kept and not self.autosave.isActive():
            self.autosave.start()

    def _workspace(self) -> Workspace:
        return self._window.work.as_workspace(self._window.docks.layout())

    def _save_draft(self) -> None:
        if not self.is_unsaved:
            self.drop_draft()
            return
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._lock.tryLock(0)
        self._window.assistant.submit(
            "save",
            self._workspace(),
            self._draft,
            key="draft",
            failed=lambda error: self._window.status.say(str(error)),
        )

    def drop_draft(self) -> None:
        with suppress(OSError):
            self._draft.unlink()
        self._lock.unlock()

    def recover(self) -> bool:
        """Opens the newest draft that no living window holds, and takes it over."""
        for draft in sorted(self._folder.glob(f"*{SUFFIX}"), key=os.path.getmtime, reverse=True):
            if (lock := _lock_of(draft)).tryLock(0):
                done, failed = partial(self._recovered, draft, lock), partial(self._set_aside, draft)
                self._window.assistant.submit("load", draft, done=done, failed=failed)
                return True
        return False

    def _recovered(self, draft: Path, lock: QLockFile, workspace: Workspace) -> None:
        self._take(workspace, None)
        self._draft, self._lock = draft, lock
        self._window.work.history.resetClean()
        self._window.status.showMessage("Recovered the work that was unsaved when the studio last stopped.")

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

    def open(self, path: Path, changes: Mapping[str, Any] | None = None) -> None:
        """Opens a table where it suits, or a workspace with changes to its front experiment."""

        def opened(workspace: Workspace) -> None:
            self._take(workspace, path)
            self._window.work.edit(changes or {})

        if path.suffix.lower() != SUFFIX:
            self._remember(path)
            self._window.sending.open_table(str(path.resolve()))
        elif self.may_discard():
            self._window.assistant.submit("load", path, done=opened, failed=self._fail)

    def _fail(self, error: InputError) -> None:
        self.error = error
        if not self._window.work.opened:
            self._window.open_usual()
        tell(self._window, str(error))

    def _take(self, workspace: Workspace, path: Path | None) -> None:
        window, self.path = self._window, path
        window.runner.forget()
        window.docks.restore(workspace.layout)
        window.work.take(workspace)
        if path:
            self._remember(path)
        if workspace.foreign:
            names = ", ".join(workspace.foreign)
            tell(
                window,
                f"No plugin here offers {names}. Those settings stay in the workspace when you save it.",
            )

    def save(self, path: Path | None = None) -> bool:
        """Waits until the file is on the disk, while the window goes on drawing."""
        if not (path := path or self.path):
            return self.save_as()
        waiting, self.error = QEventLoop(), None

        def failed(error: InputError) -> None:
            self._fail(error)
            waiting.quit()

        self._window.assistant.submit(
            "save", self._workspace(), path, done=lambda _: waiting.quit(), failed=failed
        )
        waiting.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        if self.error:
            return False
        self.path = path
        self._window.work.history.setClean()
        self._note_change()
        self._remember(path)
        self._window.status.say(f"Saved {path}")
        return True

    def save_as(self) -> bool:
        path = file_to_save(self._window, "Save the workspace", self.path or Path.cwd() / f"untitled{SUFFIX}")
        return path is not None and self.save(path)

    def may_discard(self) -> bool:
        """Asks about unsaved work. False means that the user wants to stay."""
        if not self.is_unsaved:
            return True
        box = message_box(self._window, "Save your changes first?", QMessageBox.Icon.Question)
        box.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
        answer = box.exec()
        return self.save() if answer == _Button.Save else answer == _Button.Discard

    def recent(self) -> list[Path]:
        return [Path(name) for name in self._window.settings.words("recent")]

    def _remember(self, path: Path) -> None:
        self._window.settings.set(
            recent=list(dict.fromkeys(map(str, [path.resolve(), *self.recent()])))[:_RECENT]
        )


def _lock_of(draft: Path) -> QLockFile:
    lock = QLockFile(str(draft.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # It is stale only once its process is gone.
    return lock
