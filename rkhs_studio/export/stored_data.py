"""How a workspace holds data: inside it when pasted, painted or small, and otherwise as a path and a checksum."""

import csv
import hashlib
import io
import os
from base64 import b64decode, b64encode
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from rkhs_studio.data.held import HeldFile
from rkhs_studio.data.reading import file_of, read_table
from rkhs_studio.errors import InputError
from rkhs_studio.export.atomic import replacing
from rkhs_studio.export.escaping import shown
from rkhs_studio.plugin.result import plain
from rkhs_studio.plugin.running import describe

#: Files up to this many bytes are copied into the workspace.
SMALL = 256_000


class MissingFile(str):
    """The path of a file that has moved or changed, with the checksum that the workspace knew it by."""

    checksum = ""


@lru_cache(maxsize=16)
def _checksum(path: Path, version: tuple[int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(path: Path) -> str:
    status = path.stat()
    return _checksum(path, (status.st_mtime_ns, status.st_size))


def stored(experiment: str, parameters: Mapping[str, Any], workspace: Path) -> dict[str, Any]:
    """The parameters as JSON. A large array is written to a file beside the workspace."""
    data = {parameter.name for parameter in describe(experiment).parameters if parameter.kind == "data"}
    return {
        name: _stored_data(value, workspace, f"{experiment}.{name}")
        if name in data
        else plain(_listed(value))
        for name, value in parameters.items()
    }


def _listed(value: Any) -> Any:
    return np.asarray(value) if np.ndim(value) and not isinstance(value, list | tuple) else value


def _stored_data(value: Any, workspace: Path, key: str) -> Any:
    if isinstance(value, HeldFile):
        try:
            return {"name": value.name, "text": value.content.decode()}
        except UnicodeDecodeError:
            return {"name": value.name, "base64": b64encode(value.content).decode()}
    if (path := file_of(value)) is None:
        return value if value is None or isinstance(value, str) else _stored_array(value, workspace, key)
    known = value.checksum if isinstance(value, MissingFile) else ""
    try:
        if not known and path.is_file() and path.stat().st_size <= SMALL:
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
        table = read_table(value)
        first = next(iter(table.columns.values()))
        header = [
            "" if column is first and column.is_identifier and name == "row" else name
            for name, column in table.columns.items()
        ]
        columns = [
            [repr(cell) if isinstance(cell, float) else shown(cell) for cell in column.values.tolist()]
            for column in table.columns.values()
        ]
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
            [header, *zip(*columns, strict=True)]
        )
        held = HeldFile(f"{key}.csv", text.getvalue().encode())
    if len(held.content) <= SMALL:
        return _stored_data(held, workspace, key)
    with replacing(path := workspace.with_name(f"{workspace.stem}.{held.name}")) as file:
        file.write(held.content)
    return _stored_data(path, workspace, key)


def restored(parameters: Mapping[str, Any], workspace: Path) -> tuple[dict[str, Any], list[str]]:
    """The parameters as an experiment takes them, and what is wrong with any of their files."""
    found, problems = dict(parameters), []
    for name, value in parameters.items():
        match value:
            case {"name": str(title), "text": str(text)}:
                found[name] = HeldFile(title, text.encode())
            case {"name": str(title), "base64": str(packed)}:
                found[name] = HeldFile(title, b64decode(packed, validate=True))
            case {"path": str(relative), "sha256": str(known)}:
                path = Path(os.path.normpath(workspace.resolve().parent / relative))
                found[name] = str(path)
                if not path.is_file() or (known and checksum(path) != known):
                    state = (
                        "has changed since the workspace was saved"
                        if path.is_file()
                        else "has moved or is missing"
                    )
                    problems.append(f"The data file {path} {state}. Choose the file again as '{name}'.")
                    found[name] = missing = MissingFile(path)
                    missing.checksum = known
            case dict():
                raise ValueError(f"the data of '{name}' is damaged")
    return found, problems
