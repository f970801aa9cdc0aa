"""Data that stays as it was: a file as it was read, and the files that a workspace holds or names."""

import hashlib
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, SupportsIndex

#: Files up to this many bytes are copied into a workspace.
SMALL = 256_000
#: And up to this many, if the file on the disk has changed or gone since it was read.
LARGEST_KEPT = 100_000_000
#: The format that a stored array or data frame states first.
VERBATIM_FORMAT = "rkhs-studio table"


@dataclass(frozen=True)
class HeldFile:
    name: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return f"{self.name} (kept in the workspace)"


@dataclass(frozen=True)
class MissingFile:
    """It is never read, and it is saved again as it was found, so that nothing is lost."""

    path: Path
    checksum: str
    state: str

    def __str__(self) -> str:
        return str(self.path)


class Link(str):
    """A path that a workspace names. It stays a path: someone else's workspace could name any file, and
    saving it again must not copy that file in."""


class FileSnapshot(str):
    """The path as it was `given`, with what the file held when it was read.

    The `content` of a large file is left behind where the snapshot travels often.
    """

    given: str
    location: Path
    checksum: str
    content: bytes | None

    def __new__(cls, given: str, location: Path, checksum: str, content: bytes | None) -> "FileSnapshot":
        self = super().__new__(cls, given)
        self.given, self.location, self.checksum, self.content = given, location, checksum, content
        return self

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        content: object = self.content
        if self.content is not None and int(protocol) >= 5:  # So that it can travel beside the pickle.
            content = pickle.PickleBuffer(self.content)
        return FileSnapshot, (self.given, self.location, self.checksum, content)

    def limited_to(self, size: float) -> "FileSnapshot":
        """The snapshot, without its content if that has more bytes."""
        if self.content is None or len(self.content) <= size:
            return self
        return FileSnapshot(self.given, self.location, self.checksum, None)


def as_given(value: Any) -> Any:
    """A parameter's value, with a snapshot turned back into its path."""
    return value.given if isinstance(value, FileSnapshot) else value


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_checksum(path: Path) -> str | None:
    """None if there is no file to read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
