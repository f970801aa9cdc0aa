"""A file that is held in memory, as a workspace holds a small one."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class HeldFile:
    name: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return f"{self.name} (kept in the workspace)"
