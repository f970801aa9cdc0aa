"""What a workspace holds."""

from dataclasses import dataclass, field
from typing import Any

SUFFIX = ".rkhs"


@dataclass
class Workspace:
    experiments: dict[str, dict[str, Any]] = field(default_factory=dict)
    current: str | None = None
    layout: dict[str, str] = field(default_factory=dict)
    #: Experiments that this installation cannot run, exactly as they were read, to be written back.
    foreign: dict[str, Any] = field(default_factory=dict)
