"""The `.rkhs` file: readable JSON with the parameters of every open experiment, the layout and the data."""

import json
from pathlib import Path
from typing import Any

from rkhs_studio.errors import InputError
from rkhs_studio.export.atomic import write
from rkhs_studio.export.contents import Workspace
from rkhs_studio.export.stored_data import restored, stored
from rkhs_studio.plugin.registry import registry

FORMAT, VERSION = "rkhs-studio workspace", 1
MAX_SIZE = 200e6
_MAX_NESTING = 12


def save_workspace(workspace: Workspace, path: Path) -> Path:
    experiments = {name: stored(name, parameters, path) for name, parameters in workspace.experiments.items()}
    content = {"format": FORMAT, "version": VERSION, "current": workspace.current}
    content |= {"experiments": workspace.foreign | experiments, "layout": workspace.layout}
    text = json.dumps(content, indent=2, ensure_ascii=False)
    if len(text.encode()) > MAX_SIZE:
        raise InputError(f"The pasted data is above {MAX_SIZE / 1e6:g} MB. Save it as a file, and open that.")
    return write(path, text + "\n")


def load_workspace(path: Path) -> Workspace:
    """Only JSON is read: opening a workspace runs no code, and changes no file."""
    try:
        with path.open("rb") as file:
            if len(raw := file.read(int(min(path.stat().st_size, MAX_SIZE)) + 1)) > MAX_SIZE:
                raise ValueError(f"it is larger than the limit of {MAX_SIZE / 1e6:g} MB")
        content = _checked(json.loads(raw))
        workspace = Workspace(current=content.get("current"), layout=content.get("layout", {}))
        for name, parameters in content["experiments"].items():
            if name not in registry().entries:
                workspace.foreign[name] = parameters
                continue
            workspace.experiments[name] = restored(name, parameters, path)
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or error
        cause = f"it is damaged at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else cause
        raise InputError(f"{path} cannot be opened: {cause}.") from None
    return workspace


def _checked(content: Any) -> dict[str, Any]:
    if (
        not isinstance(content, dict)
        or content.get("format") != FORMAT
        or type(content.get("version")) is not int
    ):
        raise ValueError("it is not a workspace")
    if content["version"] > VERSION:
        raise ValueError(
            f"it was saved by a newer version of RKHS Studio, in format {content['version']}. "
            "Update the studio to open it; the file has not been changed"
        )
    level: list[Any] = [content]
    for _ in range(_MAX_NESTING):
        level = [
            item
            for part in level
            for item in (part.values() if isinstance(part, dict) else part)
            if isinstance(item, dict | list)
        ]
    experiments, layout = content.get("experiments"), content.get("layout", {})
    if (
        level
        or not (
            isinstance(experiments, dict) and all(isinstance(item, dict) for item in experiments.values())
        )
        or not (isinstance(layout, dict) and all(isinstance(item, str) for item in layout.values()))
        or not isinstance(content.get("current"), str | None)
    ):
        raise ValueError("its experiments or its layout are damaged")
    return content
