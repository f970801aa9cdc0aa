"""A workspace's data: inside it when pasted, painted or small, and otherwise a path and a checksum."""

import io
import os
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from rkhs_studio.data.held import (
    LARGEST_KEPT,
    SMALL,
    FileSnapshot,
    HeldFile,
    Link,
    MissingFile,
    checksum,
    file_checksum,
)
from rkhs_studio.data.reading import file_of, read_table, snapshot
from rkhs_studio.data.verbatim import as_verbatim
from rkhs_studio.errors import InputError
from rkhs_studio.export.contents import Parameters
from rkhs_studio.plugin.result import plain
from rkhs_studio.plugin.running import describe


def _declared(experiment: str) -> tuple[Parameters, set[str]]:
    """The defaults, and the names of the parameters that are data."""
    try:
        description = describe(experiment)
    except InputError:  # Its plugin is off or broken: what was set is kept all the same.
        return {}, {"data", "new_data"}
    return description.defaults, {
        parameter.name for parameter in description.parameters if parameter.kind == "data"
    }


class DataStore:
    """Turns parameters into JSON for the workspace at a path. It writes nothing."""

    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        #: The large arrays, as files that belong beside the workspace.
        self.beside: dict[Path, bytes] = {}

    def stored(self, experiment: str, parameters: Mapping[str, Any]) -> Parameters:
        """Every parameter, defaults too."""
        defaults, data = _declared(experiment)
        complete = defaults | dict(parameters)
        return {
            name: self._data(value, f"{experiment}.{name}") if name in data else plain(_listed(value))
            for name, value in complete.items()
        }

    def foreign(self, parameters: Parameters) -> Parameters:
        """Those of an experiment whose plugin is missing, with its links leading from this workspace."""
        return parameters | {
            name: self._link(_folder_of(self._workspace) / link["path"], link["sha256"])
            for name, link in _links_in(parameters)
        }

    def _data(self, value: Any, key: str) -> Any:
        if isinstance(value, HeldFile):
            return _inside(value.name, value.content)
        if isinstance(value, MissingFile):
            return self._link(value.path, value.checksum)
        if path := file_of(value):
            return self._file(snapshot(value), path)
        if value is None or isinstance(value, str):
            return value
        return self._array(value, key)

    def _file(self, file: Any, path: Path) -> dict[str, str]:
        """The file as it was read. A large one is copied only if the disk has it so no more."""
        if not isinstance(file, FileSnapshot):  # It could never be read.
            return self._link(path, "")
        content = file.limited_to(LARGEST_KEPT).content
        if content is None or isinstance(file.given, Link):
            return self._link(path, file.checksum)
        if len(content) > SMALL and file_checksum(path) == file.checksum:
            return self._link(path, file.checksum)
        return _inside(path.name, content)

    def _array(self, value: Any, key: str) -> dict[str, str]:
        if type(value) is np.ndarray and value.dtype.kind in "iuf" and value.nbytes > SMALL:
            np.save(binary := io.BytesIO(), value)
            name, content = f"{key}.npy", binary.getvalue()
        else:
            name, content = f"{key}.json", as_verbatim(read_table(value)).encode()
        if len(content) <= SMALL:
            return _inside(name, content)
        path = self._workspace.with_name(f"{self._workspace.stem}.{name}")
        if self.beside.get(path, content) != content:  # A pin or a scene has other data.
            path = path.with_stem(f"{path.stem}.{len(self.beside)}")
        self.beside[path] = content
        return self._link(path, checksum(content))

    def _link(self, path: Path, sha256: str) -> dict[str, str]:
        place = os.path.realpath(path)
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            place = os.path.relpath(place, _folder_of(self._workspace))
        return {"path": Path(place).as_posix(), "sha256": sha256}


def _folder_of(workspace: Path) -> Path:
    return Path(os.path.realpath(workspace)).parent


def _links_in(parameters: Parameters) -> Iterator[tuple[str, dict[str, str]]]:
    for name, value in parameters.items():
        match value:
            case {"path": str(path), "sha256": str(), **rest} if not rest and "\0" not in path:
                yield name, value


def anchored(parameters: Parameters, workspace: Path) -> Parameters:
    """The parameters as they were stored, with links that hold wherever they are saved next."""
    return parameters | {
        name: link | {"path": os.path.normpath(_folder_of(workspace) / link["path"])}
        for name, link in _links_in(parameters)
    }


def _listed(value: Any) -> Any:
    if isinstance(value, list | tuple) or not np.ndim(value):
        return value
    values = np.asarray(value)
    return values.astype(str) if values.dtype.kind in "MS" else values


def _inside(name: str, content: bytes) -> dict[str, str]:
    try:
        return {"name": name, "text": content.decode()}
    except UnicodeDecodeError:
        return {"name": name, "base64": b64encode(content).decode()}


def restored(experiment: str, parameters: Mapping[str, Any], workspace: Path) -> Parameters:
    """The parameters as an experiment takes them."""
    _, data = _declared(experiment)
    return {
        name: _restored_data(value, workspace) if name in data else value
        for name, value in parameters.items()
    }


def _restored_data(value: Any, workspace: Path) -> HeldFile | MissingFile | str | None:
    match value:
        case str() if path := file_of(value):  # As a person would write it.
            return _linked(_folder_of(workspace) / path, "")
        case str() | None:
            return value
        case {"name": str(name), "text": str(text)}:
            return HeldFile(name, text.encode())
        case {"name": str(name), "base64": str(packed)}:
            return HeldFile(name, b64decode(packed, validate=True))
        case {"path": str(relative), "sha256": str(known)}:
            return _linked(_folder_of(workspace) / relative, known)
    raise ValueError("its data is damaged")


def _linked(path: Path, known: str) -> MissingFile | str:
    if "\0" in str(path):
        raise ValueError("its data is damaged")
    path = Path(os.path.normpath(path))
    if not path.is_file():
        return MissingFile(path, known, "has moved or is missing")
    if not known:
        return Link(path)
    if file_checksum(path) != known:
        return MissingFile(path, known, "has changed since the workspace was saved")
    # Whoever knew the checksum had the file, so a copy tells them nothing. But a small file is linked only
    # where a person wrote its path, and its checksum may be one that the studio added.
    given = str(path) if path.stat().st_size > SMALL else Link(path)
    return FileSnapshot(given, path, known, None)
