"""The `open` command."""

import os
from pathlib import Path

from rkhs_studio.errors import InputError
from rkhs_studio.export.folder import Folder
from rkhs_studio.export.lessons import workspace_named
from rkhs_studio.gui.launch import launch
from rkhs_studio.gui.start import FOR_DATA, Start
from rkhs_studio.plugin.registry import registry


def open_command(what: str | None, flags: list[str], screenshot: Path | None, overwrite: bool) -> int:
    start = Start()
    if what in registry().topics:
        start.experiment = f"{what}.{registry().topics[what].experiments[0].name}"
    elif what is None or what in registry().entries:
        start.experiment = what
    elif path := workspace_named(what):
        from rkhs_studio.export.workspace import open_workspace

        start.workspace = open_workspace(path)
        start.experiment = start.workspace[0].current
    elif what.startswith("sample:") or os.path.isfile(what):
        start.experiment = FOR_DATA
        start.parameters = {"data": what if what.startswith("sample:") else str(Path(what).resolve())}
    else:
        try:
            registry().entry(what)
        except InputError as error:
            raise InputError(f"{error} It is not a file either.") from None
    if flags:
        from rkhs_studio.cli.flags import parameters_from

        if start.experiment is None:
            raise InputError(f"Name an experiment for '{flags[0]}'.")
        start.parameters |= parameters_from(start.experiment, flags)
    if screenshot:
        folder = Folder(screenshot.parent, _files_in_use(start), overwrite)
        folder.check([screenshot.name])
        start.screenshot = lambda picture: folder.write({screenshot.name: lambda file: file.write(picture)})
    return launch(start)


def _files_in_use(start: Start) -> list[Path]:
    from rkhs_studio.export.sources import sources_of
    from rkhs_studio.plugin.running import files_read

    paths = list(sources_of(start.workspace[0], start.workspace[1].path)) if start.workspace else []
    if start.experiment and start.parameters:
        paths += files_read(start.experiment, start.parameters)
    return paths
