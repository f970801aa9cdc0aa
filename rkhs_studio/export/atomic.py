"""Writes files whole, or not at all."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rkhs_studio.errors import InputError
from rkhs_studio.typesetting.escaping import encoded


def destination(path: Path) -> Path:
    """Where a write to the path lands, and so where to look first: `new/../a` is `a`, even without `new`."""
    return Path(os.path.realpath(path))


def is_read_only(path: Path) -> bool:
    """The mode counts too, since the administrator has access to any file."""
    target = destination(path)
    return os.path.exists(target) and not (
        os.access(target, os.W_OK) and target.stat().st_mode & stat.S_IWUSR
    )


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise InputError(f"{path} cannot be written: a file stands where its folder should be.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
    except MemoryError:
        raise InputError(f"{path} cannot be written: there is not enough memory.") from None


class Drafts:
    """New files, which take their places together once all of them are complete and on the disk."""

    def __init__(self) -> None:
        self._drafts: dict[Path, Path] = {}
        self._new_folders: list[Path] = []

    def __enter__(self) -> "Drafts":
        return self

    def __exit__(self, *failure: object) -> None:
        for draft in self._drafts.values():
            with suppress(OSError):
                draft.unlink()
        for folder in self._new_folders:
            with suppress(OSError):  # It has files, then.
                folder.rmdir()

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        """The draft of `path`, to write and to read back."""
        target = destination(path)
        with explaining_failure(path):
            if target.exists() and not target.is_file():
                raise InputError(f"{path} cannot be written: it is a folder or a device, not a file.")
            self._new_folders += [folder for folder in target.parents if not folder.exists()]
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = self._drafts[target] = _hidden_beside(target)
            with draft.open("x+b") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())

    def commit(self) -> None:
        """If one file cannot be replaced, as when Excel has it open, the others are put back."""
        moves: list[tuple[Path, Path]] = []
        set_aside: list[Path] = []

        def move(source: Path, place: Path) -> None:
            source.replace(place)
            moves.append((source, place))

        try:
            for count, (target, draft) in enumerate(self._drafts.items(), 1):
                with explaining_failure(target):
                    if target.exists():
                        shutil.copymode(target, draft)
                        if count < len(self._drafts):  # Nothing can fail after the last.
                            set_aside.append(_hidden_beside(target))
                            move(target, set_aside[-1])
                    move(draft, target)
        except BaseException:
            for source, place in reversed(moves):
                with suppress(OSError):
                    place.replace(source)
            raise
        for old in set_aside:
            with suppress(OSError):
                old.unlink()


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{os.urandom(6).hex()}.part")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which takes the place of `path` only once it is complete and on the disk."""
    if is_read_only(path):
        raise InputError(f"{path} cannot be written: it is read-only.")
    with Drafts() as drafts:
        with drafts.open(path) as file:
            yield file
        drafts.commit()


def write(path: Path, content: str | bytes) -> Path:
    with replacing(path) as file:
        file.write(encoded(content) if isinstance(content, str) else content)
    return path
