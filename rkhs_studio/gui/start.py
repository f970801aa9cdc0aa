"""What the window opens with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rkhs_studio.export.contents import SavedFile, Workspace

#: The experiment to begin with, the one that a data file opens in, and the one that checks a kernel.
WELCOME, FOR_DATA, FOR_KERNELS = "psd.gram", "kpca.embed", "psd.kernel"


@dataclass
class Start:
    experiment: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    #: A workspace that has been read, with its file.
    workspace: tuple[Workspace, SavedFile] | None = None
    #: Given the PNG of the window once its plots are drawn. The window then closes.
    screenshot: Callable[[bytes], object] | None = None
