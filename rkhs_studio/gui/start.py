"""What the window opens with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

#: The first launch shows this experiment, and a data file opens in that one.
WELCOME, FOR_DATA = "psd.gram", "kpca.embed"


@dataclass
class Start:
    experiment: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    workspace: Path | None = None
    #: Given the PNG of the window once its plots are drawn. The window then closes.
    screenshot: Callable[[bytes], object] | None = None
