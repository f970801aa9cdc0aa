"""Writes a result, or one part of it, to files."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from operator import methodcaller
from pathlib import Path, PurePath
from typing import BinaryIO

from rkhs_studio.errors import InputError, did_you_mean
from rkhs_studio.export.animation import Animation
from rkhs_studio.export.atomic import replacing
from rkhs_studio.export.contents import SUFFIX, Workspace
from rkhs_studio.export.folder import Folder, Writer, refuse_source
from rkhs_studio.export.garbage import collecting_after
from rkhs_studio.export.lecture import parameters_text
from rkhs_studio.export.look import FIGURE_FORMATS, FORMATS, LECTURE_FILES, TABLE_FORMATS, Look
from rkhs_studio.export.tables import write_table
from rkhs_studio.export.workspace import workspace_files
from rkhs_studio.plugin.marks import Plot
from rkhs_studio.plugin.result import MODEL_SUFFIX, Result
from rkhs_studio.plugin.running import describe
from rkhs_studio.plugin.table import Table
from rkhs_studio.progress import SILENT, Progress
from rkhs_studio.typesetting.escaping import encoded

#: What one file can hold: a plot, a table, a document's text, a result's report, a GIF, or a lecture.
Item = Plot | Table | str | Result | Animation | Workspace


def checked_formats(formats: str | Sequence[str]) -> list[str]:
    kinds = [
        kind.strip(" .").lower() for kind in (formats.split(",") if isinstance(formats, str) else formats)
    ]
    known = (*FORMATS, "model")
    for kind in kinds:
        if kind not in known:
            raise InputError(
                f"'{kind}' is not a format.{did_you_mean(kind, known)} There are: {', '.join(known)}."
            )
    return list(dict.fromkeys(kinds))


def relabeled(result: Result, title: str | None, caption: str | bool) -> Result:
    """A copy whose figures have that title, and that caption: True stands for the kernel and parameters."""
    if not (title or caption):
        return result
    if caption is True:
        caption = parameters_text(describe(result.experiment), result.parameters)
    changed = object.__new__(Result)
    vars(changed).update(vars(result))
    changed.plots = {
        name: replace(plot, title=title or plot.title, caption=caption or "")
        for name, plot in result.plots.items()
    }
    return changed


def export_item(
    item: Item, path: Path, look: Look, sources: Iterable[Path] = (), progress: Progress = SILENT
) -> Path:
    """One file, in the format that its ending names, for a user who has agreed to replace what is there.

    Even so, it replaces neither a read-only file nor one of the `sources`, which the run reads.
    """
    kind = path.suffix.lower().removeprefix(".")
    offered = FIGURE_FORMATS if isinstance(item, Plot) else TABLE_FORMATS
    if isinstance(item, Plot | Table) and kind not in offered:
        raise InputError(f"{path.name} must end in one of: {', '.join(offered)}.")
    refuse_source(path, sources)
    with replacing(path) as file:
        if isinstance(item, Workspace):
            _write_lecture(item, "slides" if kind == "pdf" else "handout", look, progress, file)
        elif isinstance(item, Animation):
            file.write(item.gif(look, progress))
        else:
            _write(item, kind, look, file)
    return path


def export_result(
    result: Result,
    folder: Path,
    formats: str | Sequence[str],
    look: Look,
    only: str | None = None,
    *,
    workspace: Workspace | None = None,
    sources: Collection[Path] = (),
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> list[Path]:
    """Writes all of the files, or none. `sources` are files to protect beside the result's own.

    The `workspace` to write is by default one of this result alone.
    """
    kinds, folder = checked_formats(formats), Path(os.path.expanduser(folder))
    writers: dict[str, Writer] = {}
    if only is None:
        workspace = workspace or Workspace({result.experiment: result.parameters}, result.experiment)
        writers = _of_whole_result(result, kinds, look) | _of_lecture(workspace, kinds, look, progress)
        writers |= _of_workspace(workspace, folder)
    parts: dict[str, Writer] = {}
    for name, writer in _of_parts(result, kinds, look, only):
        parts[_free_name(name, [*writers, *parts])] = writer
    if only is not None and not parts:
        has = f"The plots are {', '.join(result.plots)}; the tables are {', '.join(result.tables)}."
        raise InputError(f"There is no '{only}' to write as {' or '.join(kinds)}. {has}")
    return Folder(folder, (*result.sources, *sources), overwrite).write(parts | writers, progress)


def _of_parts(result: Result, kinds: list[str], look: Look, only: str | None) -> Iterator[tuple[str, Writer]]:
    def write_table_named(name: str, kind: str, file: BinaryIO) -> None:
        """The table may take long to make, so a refusal does not wait for it."""
        write_table(result.tables[name], kind, look, file)

    for kind in kinds:
        if kind in FIGURE_FORMATS:
            for name, plot in result.plots.items():
                if only in (None, name):
                    yield f"{name}.{kind}", partial(_write, plot, kind, look)
        elif kind in TABLE_FORMATS:
            for name in result.tables:
                if only in (None, name):
                    yield f"{name}.{kind}", partial(write_table_named, name, kind)
    if only is None:
        for name, text in result.documents.items():
            yield name, partial(_write, text, "", look)


def _of_whole_result(result: Result, kinds: list[str], look: Look) -> dict[str, Writer]:
    writers: dict[str, Writer] = {}
    if "json" in kinds:
        writers["result.json"] = lambda file: file.write(
            encoded(json.dumps(result.to_json(), ensure_ascii=False, allow_nan=False))
        )
    if "html" in kinds:
        writers["report.html"] = partial(_write, result, "html", look)
    if "model" in kinds:
        from rkhs_studio.plugin.model import Model
        from rkhs_studio.plugin.model_file import model_bytes

        writers[f"model{MODEL_SUFFIX}"] = methodcaller("write", model_bytes(Model.of(result)))
    return writers


def _of_lecture(workspace: Workspace, kinds: list[str], look: Look, progress: Progress) -> dict[str, Writer]:
    return {
        name: partial(_write_lecture, workspace, kind, look, progress)
        for kind, name in LECTURE_FILES.items()
        if kind in kinds
    }


@collecting_after(100_000)  # The usual 700 would cost a tenth of the time.
def _write_lecture(workspace: Workspace, kind: str, look: Look, progress: Progress, file: BinaryIO) -> None:
    """`kind` is "slides" or "handout"."""
    from rkhs_studio.export.handout import handout
    from rkhs_studio.export.rehearsal import rehearsed
    from rkhs_studio.export.slides import slides

    lecture = rehearsed(workspace, progress)
    if kind == "slides":
        file.write(slides(lecture, look.is_dark, progress))
    else:
        file.write(encoded(handout(lecture, progress)))


def _of_workspace(workspace: Workspace, folder: Path) -> dict[str, Writer]:
    files = workspace_files(workspace, folder / f"workspace{SUFFIX}")
    return {path.name: methodcaller("write", content) for path, content in files.items()}


def _write(item: Plot | Table | str | Result, kind: str, look: Look, file: BinaryIO) -> None:
    if isinstance(item, Plot):
        from rkhs_studio.export.figures import figure_bytes

        file.write(figure_bytes(item, kind, look))
    elif isinstance(item, Table):
        write_table(item, kind, look, file)
    elif isinstance(item, Result):
        from rkhs_studio.export.report import report

        file.write(encoded(report(item, look)))
    else:
        file.write(encoded(item))


def _free_name(name: str, taken: Iterable[str]) -> str:
    """A file's name that differs from those taken, even where the disk ignores case."""
    wanted = PurePath(re.sub(r"[^\w.-]+", "_", name).lstrip("."))
    folded = {other.casefold() for other in taken}
    names = (wanted.name if k == 1 else f"{wanted.stem}-{k}{wanted.suffix}" for k in count(1))
    return next(free for free in names if free.casefold() not in folded)
