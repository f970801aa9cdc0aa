"""Writes a file whole, or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rkhs_studio.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` only once it is complete and on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(6).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        cause = (
            "a file stands where its folder should be"
            if isinstance(error, FileExistsError)
            else error.strerror
        )
        raise InputError(f"{path} cannot be written: {cause or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write(path: Path, content: str | bytes) -> Path:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return path
