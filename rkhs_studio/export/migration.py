"""Brings a workspace of format version 1 up to date, so that it gives the answers that it gave."""

import json
from dataclasses import replace
from importlib.resources import files

from rkhs_studio.export.contents import Parameters, Workspace


def version_1_parameters() -> dict[str, Parameters]:
    """For each built-in experiment, the value that a parameter has where a version 1 file gives none.

    These stay when a default changes. A new parameter goes into `version_1_parameters.json` with the value
    under which the experiment answers as it did without it.
    """
    table: dict[str, Parameters] = json.loads(
        (files("rkhs_studio.export") / "version_1_parameters.json").read_bytes()
    )
    return table


def from_version_1(workspace: Workspace) -> Workspace:
    implied = version_1_parameters()
    layout = dict(workspace.layout)
    closed = layout.pop("closed", "").split()
    experiments = {name: implied.get(name, {}) | given for name, given in workspace.experiments.items()}
    return replace(workspace, experiments=experiments, layout=layout, closed=closed)
