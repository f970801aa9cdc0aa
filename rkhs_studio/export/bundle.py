"""Writes a result, or one plot or table of it, to files."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from rkhs_studio.errors import InputError, did_you_mean
from rkhs_studio.export.atomic import replacing, write
from rkhs_studio.export.contents import Workspace
from rkhs_studio.export.look import FIGURE_FORMATS, FORMATS, TABLE_FORMATS, Look
from rkhs_studio.export.tables import write_table
from rkhs_studio.export.workspace import save_workspace
from rkhs_studio.plugin.marks import Plot
from rkhs_studio.plugin.result import Result
from rkhs_studio.plugin.table import Table
from rkhs_studio.progress import SILENT, Progress


def checked_formats(formats: str | Sequence[str]) -> list[str]:
    kinds = [
        kind.strip(" .").lower() for kind in (formats.split(",") if isinstance(formats, str) else formats)
    ]
    for kind in kinds:
        if kind not in FORMATS:
            raise InputError(
                f"'{kind}' is not a format.{did_you_mean(kind, FORMATS)} There are: {', '.join(FORMATS)}."
            )
    return list(dict.fromkeys(kinds))


def export_item(item: Plot | Table, path: Path, look: Look) -> Path:
    """One plot or table, in the format that the file's ending names."""
    kind = path.suffix.lower().removeprefix(".")
    offered = FIGURE_FORMATS if isinstance(item, Plot) else TABLE_FORMATS
    if kind not in offered:
        raise InputError(f"{path.name} must end in one of: {', '.join(offered)}.")
    if isinstance(item, Plot):
        from rkhs_studio.export.figures import figure_bytes

        return write(path, figure_bytes(item, kind, look))
    with replacing(path) as file:
        write_table(item, kind, file)
    return path


def export_result(
    result: Result,
    folder: Path,
    formats: str | Sequence[str],
    look: Look,
    only: str | None = None,
    with_workspace: bool = True,
    progress: Progress = SILENT,
) -> list[Path]:
    kinds = checked_formats(formats)
    jobs: list[tuple[Plot | Table, Path]] = []
    for kind in kinds:
        items = result.plots if kind in FIGURE_FORMATS else result.tables if kind in TABLE_FORMATS else {}
        jobs += [
            (items[name], folder / f"{_file_name(name)}.{kind}") for name in items if only in (None, name)
        ]
    if only is not None and not jobs:
        has = f"The plots are {', '.join(result.plots)}; the tables are {', '.join(result.tables)}."
        raise InputError(f"There is no '{only}' to write as {' or '.join(kinds)}. {has}")
    written = []
    for done, (item, path) in enumerate(jobs):
        progress.update(done / len(jobs), f"Writing {path.name}")
        written.append(export_item(item, path, look))
    if only is not None:
        return written
    written += [write(folder / _file_name(name), text) for name, text in result.documents.items()]
    if "json" in kinds:
        written.append(
            write(folder / "result.json", json.dumps(result.to_json(), ensure_ascii=False, allow_nan=False))
        )
    if "html" in kinds:
        from rkhs_studio.export.report import report

        written.append(write(folder / "report.html", report(result, look)))
    if with_workspace:
        workspace = Workspace({result.experiment: result.parameters}, result.experiment)
        written.append(save_workspace(workspace, folder / "workspace.rkhs"))
    return written


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).lstrip(".")
