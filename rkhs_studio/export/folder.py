"""A folder to export into, where nothing of the user's is replaced."""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from rkhs_studio.errors import InputError
from rkhs_studio.export.atomic import Drafts, destination, explaining_failure, is_read_only
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.typesetting.escaping import encoded

#: The names and checksums of the files that exports have written into a folder.
RECORD = ".rkhs-exported.json"

#: Writes one file's content.
Writer = Callable[[BinaryIO], object]


def refuse_source(path: Path, sources: Iterable[Path]) -> None:
    """Refuses a path that leads to a file that the run reads, under whatever name."""
    target = destination(path)
    if os.path.exists(target) and any(
        os.path.exists(source) and target.samefile(source) for source in sources
    ):
        raise InputError(f"{path} is read by this run, so it is never replaced. Export to another place.")


@dataclass(frozen=True)
class Folder:
    """Only files that an export wrote here, and that are unchanged, are replaced.

    With `overwrite`, so are all others but the `sources`, which the run reads.
    """

    path: Path
    sources: Collection[Path] = ()
    overwrite: bool = False

    def check(self, names: Collection[str]) -> None:
        """Refuses, by name, every one of these files that may not be replaced."""
        for name in (*names, RECORD):
            refuse_source(self.path / name, self.sources)
        folder = destination(self.path)
        if os.path.islink(folder / RECORD):
            raise InputError(
                f"{self.path / RECORD} is a link, and not the list of exported files. Remove it."
            )
        if self.overwrite:
            return
        record = self._record()
        kept = [f"{name} ({why})" for name in names if (why := _why_kept(folder / name, record.get(name)))]
        if kept:
            raise InputError(
                f"Nothing was written to {self.path}, since that would replace {', '.join(kept)}. "
                "Export to another place, or allow it with --overwrite (in Python, overwrite=True)."
            )

    def write(self, writers: Mapping[str, Writer], progress: Progress = SILENT) -> list[Path]:
        """Writes all of the files, or none."""
        self.check(writers)
        checksums = {}
        with Drafts() as drafts:
            for done, (name, writer) in enumerate(writers.items()):
                progress.update(done / len(writers), f"Writing {name}")
                with drafts.open(self.path / name) as file:
                    writer(file)
                    checksums[name] = _checksum(file)
            self.check(writers)  # A file may have been edited meanwhile.
            with drafts.open(self.path / RECORD) as file:
                file.write(encoded(json.dumps(self._record() | checksums, indent=1, sort_keys=True) + "\n"))
            drafts.commit()
        return [self.path / name for name in writers]

    def _record(self) -> dict[str, str]:
        """Without a record that can be read, every file is the user's."""
        with suppress(OSError, ValueError, RecursionError):
            if isinstance(record := json.loads((destination(self.path) / RECORD).read_bytes()), dict):
                return record
        return {}


def _why_kept(path: Path, recorded: str | None) -> str | None:
    if not os.path.lexists(path):
        return None
    if path.is_symlink():
        return "a link"
    if is_read_only(path):
        return "read-only"
    if recorded is None or not path.is_file():
        return "not written by an export"
    with explaining_failure(path), path.open("rb") as file:
        return None if _checksum(file) == recorded else "changed since it was exported"


def _checksum(file: Any) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()
