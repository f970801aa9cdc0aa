"""What a script or a notebook calls."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from rkhs_studio.data.held import as_given
from rkhs_studio.errors import needing_memory
from rkhs_studio.export.look import Look
from rkhs_studio.plugin import result
from rkhs_studio.plugin.running import compute


class Result(result.Result):
    """An experiment's result, which can be exported, and shows itself in a notebook."""

    def export(
        self,
        path: str | PathLike[str],
        formats: str | Sequence[str] = ("png", "csv"),
        *,
        only: str | None = None,
        size: str | tuple[float, float] = "default",
        dpi: int = 200,
        overwrite: bool = False,
    ) -> list[Path]:
        """Writes everything, or `only` the plot or table of that name, into a folder. Returns the files.

        `size` is "default", "column", "slide", or the width and height in inches. Only the unchanged files
        of an earlier export are replaced, or with `overwrite` any file but those that the run read.
        """
        from rkhs_studio.export.bundle import export_result

        with needing_memory():
            return export_result(self, Path(path), formats, Look.of(size, dpi), only, overwrite=overwrite)

    def _repr_html_(self) -> str:
        from rkhs_studio.export.report import report_body

        return report_body(self, most_rows=10)


def run(experiment: str, /, **parameters: Any) -> Result:
    """The result of an experiment such as "kpca.embed". Bad input raises `InputError`."""
    # An earlier result's parameters name its files, which are read again.
    computed = compute(experiment, {key: as_given(value) for key, value in parameters.items()})
    vars(exportable := Result(computed.verdict)).update(vars(computed))
    return exportable
