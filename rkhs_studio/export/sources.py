"""The files that a workspace stands on, which no export replaces."""

import os
from collections.abc import Iterator
from pathlib import Path

from rkhs_studio.data.held import HeldFile, checksum, file_checksum
from rkhs_studio.export.contents import Parameters, Workspace
from rkhs_studio.plugin.running import files_read


def sources_of(workspace: Workspace, path: Path | None) -> list[Path]:
    """The workspace's own file at `path`, and the data files of its experiments, pins and scenes.

    The original of a file that it holds a copy of counts too, if that lies beside it.
    """
    sources = [
        file for name, parameters in _all_parameters(workspace) for file in files_read(name, parameters)
    ]
    if path is None:
        return sources
    folder = Path(os.path.realpath(path)).parent
    for _, parameters in [*_all_parameters(workspace), *workspace.foreign.items()]:
        for value in parameters.values():
            match value:
                case HeldFile(name, content):
                    if file_checksum(original := folder / Path(name).name) == checksum(content):
                        sources.append(original)
                case {"path": str(relative)}:  # Without its plugin, an experiment stays as it was stored.
                    sources.append(folder / relative)
    return [path, *sources]


def _all_parameters(workspace: Workspace) -> Iterator[tuple[str, Parameters]]:
    yield from workspace.experiments.items()
    screens = [*workspace.screens.items(), *((scene.experiment, scene.screen) for scene in workspace.scenes)]
    yield from ((name, screen.pinned) for name, screen in screens if screen.pinned)
    yield from ((scene.experiment, scene.parameters) for scene in workspace.scenes)
