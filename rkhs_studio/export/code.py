"""The Python call and the command that reproduce a result."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rkhs_studio.data.held import HeldFile
from rkhs_studio.data.reading import is_inline
from rkhs_studio.errors import InputError
from rkhs_studio.export.atomic import explaining_failure, write
from rkhs_studio.export.shells import for_posix, for_powershell
from rkhs_studio.plugin.parameters import Description, Parameter
from rkhs_studio.typesetting.escaping import encoded

#: A longer table goes to a file. Windows takes 32,767 characters in a command, which may hold two, quoted.
LONGEST_TABLE = 6000


def as_python(description: Description, parameters: Mapping[str, Any], folder: Path | None = None) -> str:
    """A table that has no file, and that is too long for the code or is not text, is written to one.

    That file is in a new folder within `folder`, or within the temporary one.
    """
    changed = _changed(description, parameters, folder)
    lines = "".join(f"    {parameter.name}={value!r},\n" for parameter, value in changed)
    return f"import rkhs_studio as rk\n\nresult = rk.run(\n    {description.name!r},\n{lines})\n"


def as_command(description: Description, parameters: Mapping[str, Any], folder: Path | None = None) -> str:
    """For PowerShell on Windows, and for a POSIX shell elsewhere. `folder` is as for `as_python`."""
    words = command_words(description, parameters, folder)
    return for_powershell(words) if os.name == "nt" else for_posix(words)


def command_words(
    description: Description, parameters: Mapping[str, Any], folder: Path | None = None
) -> list[str]:
    changed = _changed(description, parameters, folder)
    return ["rkhs-studio", "run", description.name, *(_flag(*pair) for pair in changed)]


def _flag(parameter: Parameter, value: Any) -> str:
    if isinstance(value, bool):
        return parameter.flag if value else parameter.flag.replace("--", "--no-", 1)
    if isinstance(value, list | tuple):
        if parameter.kind == "column":
            raise InputError(
                f"A flag cannot give '{parameter.name}' a value for each row. "
                "Copy as Python, or run the workspace."
            )
        value = ",".join(map(str, value))
    return f"{parameter.flag}={'' if value is None else value}"


def _changed(
    description: Description, parameters: Mapping[str, Any], folder: Path | None
) -> list[tuple[Parameter, Any]]:
    declared = {parameter.name: parameter for parameter in description.parameters}
    return [
        (declared[name], _text_or_path(value, name, folder) if declared[name].kind == "data" else value)
        for name, value in parameters.items()
        if name in declared and value != declared[name].default
    ]


def _text_or_path(source: Any, name: str, folder: Path | None) -> Any:
    if isinstance(source, HeldFile):
        with suppress(UnicodeDecodeError):
            if len(source.content) <= LONGEST_TABLE and b"\0" not in source.content:
                return source.content.decode("utf-8-sig").rstrip("\n") + "\n"
        # The name is a workspace's word, and so may be anything. The reader goes by the content.
        return _in_new_file(f"{name}{_ending(source.name)}", source.content, folder)
    if isinstance(source, str) and is_inline(source) and len(source) > LONGEST_TABLE:
        return _in_new_file(f"{name}.csv", encoded(source), folder)
    return source


def _ending(name: str) -> str:
    ending = name.rpartition(".")[2]
    return f".{ending}" if ending.isascii() and ending.isalnum() else ""


def _in_new_file(name: str, content: bytes, folder: Path | None) -> str:
    with explaining_failure((folder or Path(tempfile.gettempdir())) / name):
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        private = Path(tempfile.mkdtemp(prefix="rkhs-", dir=folder))
    return str(write(private.absolute() / name, content))
