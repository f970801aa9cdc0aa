"""The Python call and the command that reproduce a result."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from typing import Any

from rkhs_studio.data.held import HeldFile
from rkhs_studio.errors import InputError
from rkhs_studio.plugin.parameters import Description


def _changed(description: Description, parameters: Mapping[str, Any]) -> dict[str, Any]:
    defaults = description.defaults
    changed = {
        name: value for name, value in parameters.items() if name in defaults and value != defaults[name]
    }
    return {
        name: _as_text(value) if isinstance(value, HeldFile) else value for name, value in changed.items()
    }


def _as_text(held: HeldFile) -> str:
    try:
        return held.content.decode("utf-8-sig").rstrip("\n") + "\n"
    except UnicodeDecodeError:
        raise InputError(
            f"{held.name} is kept inside the workspace. Run the workspace, or choose the file again."
        ) from None


def as_python(description: Description, parameters: Mapping[str, Any]) -> str:
    lines = "".join(f"    {name}={value!r},\n" for name, value in _changed(description, parameters).items())
    return f"import rkhs_studio as rk\n\nresult = rk.run(\n    {description.name!r},\n{lines})\n"


def as_command(description: Description, parameters: Mapping[str, Any]) -> str:
    words = ["rkhs-studio", "run", description.name]
    for name, value in _changed(description, parameters).items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            text = (
                ""
                if value is None
                else ",".join(map(str, value))
                if isinstance(value, list | tuple)
                else value
            )
            words.append(f"--{flag}={text}")
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
