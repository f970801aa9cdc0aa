"""Reads a table from wherever it is: a file, a sample, pasted text, an array or a data frame."""

import copy
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rkhs_studio.caches import cached
from rkhs_studio.data.archives import MAX_FILE_SIZE
from rkhs_studio.data.codes import on_likely_codes, on_serial_dates
from rkhs_studio.data.formats import read_file, read_utf8
from rkhs_studio.data.frames import read_array
from rkhs_studio.data.held import FileSnapshot, HeldFile, MissingFile, checksum
from rkhs_studio.data.options import Options
from rkhs_studio.data.samples import PREFIX, sample_text
from rkhs_studio.data.table import DataTable
from rkhs_studio.data.typed import is_typed_matrix
from rkhs_studio.errors import InputError

_DEFAULTS = Options()
_PASTED = "the pasted table"


class _Content(NamedTuple):
    """A file's bytes as a cache's key. Comparing them takes a tenth of the time that hashing them would."""

    raw: bytes

    def __hash__(self) -> int:
        return len(self.raw)


def is_inline(source: str) -> bool:
    """Text with a line break, or a typed matrix, is a table itself, and not the name of one."""
    return "\n" in source or "\r" in source or is_typed_matrix(source)


def file_of(source: object) -> Path | None:
    """The file that a `data` value names, if it names one."""
    if isinstance(source, FileSnapshot):
        return source.location
    if isinstance(source, str) and source and not is_inline(source) and not source.startswith(PREFIX):
        return Path(source).expanduser() if source.startswith(("~/", "~\\")) else Path(source)
    return source if isinstance(source, Path) else None


def snapshot(source: Any) -> Any:
    """A `data` value that later changes to its file or its array do not reach.

    A file that cannot be read stays a path, for `read_table` to explain.
    """
    if isinstance(source, list | dict) or (hasattr(source, "shape") and hasattr(source, "copy")):
        return copy.deepcopy(source)
    given = os.fspath(source) if isinstance(source, os.PathLike) else source
    if isinstance(source, FileSnapshot) or (path := file_of(given)) is None:
        return source
    try:
        content = _content_of(path)
    except (OSError, ValueError):
        return source
    return FileSnapshot(given, path.absolute(), _checksum(_Content(content)), content)


def read_table(source: Any, options: Options = _DEFAULTS, most_rows: int | None = None) -> DataTable:
    """`most_rows` stops early, for a preview. A file is read each time, and parsed only if it has changed."""
    if isinstance(source, MissingFile):
        raise InputError(f"The data file {source.path} {source.state}. Choose the file again to use it.")
    if isinstance(source, str) and source.startswith(PREFIX):
        return _read_sample(source, options.missing_codes, most_rows)
    if path := file_of(source):
        with naming(path.name, path):
            return _read_bytes(path.name, _Content(_content(source, path)), options, most_rows)
    if isinstance(source, HeldFile):
        with naming(source.name):
            return _read_bytes(source.name, _Content(source.content), options, most_rows)
    if isinstance(source, str):
        with naming(_PASTED):
            return _read_pasted(source, options, most_rows)
    with naming("the data"):
        return _examined(read_array("the data", source, options))


@contextmanager
def naming(name: str, path: Path | None = None) -> Iterator[None]:
    """Puts the table's name before each message."""
    try:
        yield
    except InputError as error:
        joint = ", " if str(error).startswith(("line ", "row ")) else ": "
        raise InputError(f"{name}{joint}{error}", error.parameter) from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path or name} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from None


def _examined(table: DataTable) -> DataTable:
    return replace(table, notes=table.notes + on_likely_codes(table) + on_serial_dates(table))


@cached(8)
def _read_sample(source: str, missing_codes: str | None, most_rows: int | None) -> DataTable:
    text = sample_text(source.removeprefix(PREFIX))
    return read_utf8(source, text.encode(), Options(missing_codes=missing_codes, totals="keep"), most_rows)


@cached(8)
def _read_pasted(text: str, options: Options, most_rows: int | None) -> DataTable:
    return _examined(read_utf8(_PASTED, text.encode(errors="replace"), options, most_rows))


@cached(2)
def _read_bytes(name: str, content: _Content, options: Options, most_rows: int | None) -> DataTable:
    return _examined(read_file(name, content.raw, options, most_rows))


def _content(source: Any, path: Path) -> bytes:
    if isinstance(source, FileSnapshot) and source.content is not None:
        return source.content
    content = _content_of(path)
    if isinstance(source, FileSnapshot) and _checksum(_Content(content)) != source.checksum:
        raise InputError("it has changed since it was read.")
    return content


@cached(2)
def _checksum(content: _Content) -> str:
    return checksum(content.raw)


_recent_contents: deque[bytes] = deque(maxlen=2)


def _content_of(path: Path) -> bytes:
    """The file's bytes. Its size and time would not do as a key: a copy or a quick rewrite keeps both."""
    if (size := path.stat().st_size) > MAX_FILE_SIZE:
        raise InputError(f"it has {size / 1e9:.1f} GB, where the limit is {MAX_FILE_SIZE / 1e9:g} GB.")
    if not path.is_file():
        raise InputError("this is not a file.")
    content = path.read_bytes()
    for earlier in tuple(_recent_contents):
        if earlier == content:  # Results on one file share that object.
            return earlier
    _recent_contents.append(content)
    return content
