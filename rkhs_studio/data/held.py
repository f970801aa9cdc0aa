"""The data of a workspace: a small file that it holds, or a large one that is no longer as it was."""

from dataclasses import dataclass, field
from pathlib import Path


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
