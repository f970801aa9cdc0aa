"""What the window remembers from one launch to the next. `RKHS_STUDIO_HOME` moves it to another folder."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QStandardPaths

from rkhs_studio.errors import InputError
from rkhs_studio.export.atomic import write


class Settings:
    """Unless `is_kept`, changes last only as long as the window."""

    def __init__(self, is_kept: bool = True) -> None:
        usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericConfigLocation))
        self.home = Path(os.environ.get("RKHS_STUDIO_HOME") or usual / "rkhs-studio")
        self.is_kept = is_kept
        self._values = self._read()

    def _read(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.home / "settings.json").read_bytes()))
        return {}

    def text(self, key: str) -> str:
        return value if isinstance(value := self._values.get(key), str) else ""

    def words(self, key: str) -> list[str]:
        return list(map(str, value)) if isinstance(value := self._values.get(key), list) else []

    def texts(self, key: str) -> dict[str, str]:
        value = self._values.get(key)
        return {name: str(text) for name, text in value.items()} if isinstance(value, dict) else {}

    def set(self, **values: str | Iterable[str]) -> None:
        self._values |= values
        if self.is_kept:
            with suppress(InputError):  # A home that cannot be written to costs only the layout's memory.
                write(self.home / "settings.json", json.dumps(self._read() | values, indent=1))
