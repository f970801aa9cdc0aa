"""A workspace's data: inside it when pasted, painted or small, and otherwise a path and a checksum."""

import hashlib
import io
import os
from base64 import b64decode, b64encode
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from rkhs_studio.data.held import HeldFile, MissingFile
from rkhs_studio.data.reading import file_of, read_table
from rkhs_studio.data.writing import as_csv
from rkhs_studio.errors import InputError
from rkhs_studio.export.atomic import replacing
from rkhs_studio.plugin.result import plain
from rkhs_studio.plugin.running import describe

#: Files up to this many bytes are copied into the workspace.
SMALL = 256_000


class _Link(str):
    """A path that came from a workspace. It stays a path: someone else's workspace could name any file, and
    saving it again must not copy that file in."""


@lru_cache(maxsize=16)
def _checksum(path: Path, version: tuple[int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(path: Path) -> str:
    status = path.stat()
    return _checksum(path, (status.st_mtime_ns, status.st_size))


def _declared(experiment: str) -> tuple[dict[str, Any], set[str]]:
    """The defaults, and the names of the parameters that are data."""
    try:
        description = describe(experiment)
    except InputError:  # Its plugin is off or broken: what was set is kept all the same.
        return {}, {"data", "new_data"}
    return description.defaults, {
        parameter.name for parameter in description.parameters if parameter.kind == "data"
    }


def stored(experiment: str, parameters: Mapping[str, Any], workspace: Path) -> dict[str, Any]:
    """Every parameter, defaults too, as JSON. A large array is written to a file beside the workspace."""
    defaults, data = _declared(experiment)
    return {
        name: _stored_data(value, workspace, f"{experiment}.{name}")
        if name in data
        else plain(_listed(value))
        for name, value in (defaults | dict(parameters)).items()
    }


def _listed(value: Any) -> Any:
    return np.asarray(value) if np.ndim(value) and not isinstance(value, list | tuple) else value


def _stored_data(value: Any, workspace: Path, key: str) -> Any:
    if isinstance(value, HeldFile):
        try:
            return {"name": value.name, "text": value.content.decode()}
        except UnicodeDecodeError:
            return {"name": value.name, "base64": b64encode(value.content).decode()}
    if (path := value.path if isinstance(value, MissingFile) else file_of(value)) is None:
        return value if value is None or isinstance(value, str) else _stored_array(value, workspace, key)
    known = value.checksum if isinstance(value, MissingFile) else ""
    try:
        if not known and not isinstance(value, _Link) and path.is_file() and path.stat().st_size <= SMALL:
            return _stored_data(HeldFile(path.name, path.read_bytes()), workspace, key)
        known = known or (checksum(path) if path.is_file() else "")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        return {
            "path": Path(os.path.relpath(path.resolve(), workspace.resolve().parent)).as_posix(),
            "sha256": known,
        }
    except ValueError:  # On Windows, no relative path leads to another drive.
        return {"path": path.resolve().as_posix(), "sha256": known}


def _stored_array(value: Any, workspace: Path, key: str) -> Any:
    if type(value) is np.ndarray and value.dtype.kind in "iuf" and value.nbytes > SMALL:
        np.save(binary := io.BytesIO(), value)
        held = HeldFile(f"{key}.npy", binary.getvalue())
    else:
        held = HeldFile(f"{key}.csv", as_csv(read_table(value)).encode())
    if len(held.content) <= SMALL:
        return _stored_data(held, workspace, key)
    with replacing(path := workspace.with_name(f"{workspace.stem}.{held.name}")) as file:
        file.write(held.content)
    return _stored_data(path, workspace, key)


def restored(experiment: str, parameters: Mapping[str, Any], workspace: Path) -> dict[str, Any]:
    """The parameters as an experiment takes them."""
    _, data = _declared(experiment)
    return {
        name: _restored_data(value, workspace) if name in data else value
        for name, value in parameters.items()
    }


def _restored_data(value: Any, workspace: Path) -> HeldFile | MissingFile | str | None:
    match value:
        case str() if path := file_of(value):  # As a person would write it.
            return _restored_data({"path": str(path), "sha256": ""}, workspace)
        case str() | None:
            return value
        case {"name": str(name), "text": str(text)}:
            return HeldFile(name, text.encode())
        case {"name": str(name), "base64": str(packed)}:
            return HeldFile(name, b64decode(packed, validate=True))
        case {"path": str(relative), "sha256": str(known)}:
            path = Path(os.path.normpath(workspace.resolve().parent / relative))
            if not path.is_file():
                return MissingFile(path, known, "has moved or is missing")
            is_same = not known or checksum(path) == known
            return (
                _Link(path)
                if is_same
                else MissingFile(path, known, "has changed since the workspace was saved")
            )
    raise ValueError("its data is damaged")
