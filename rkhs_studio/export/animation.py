"""A slider's sweep as an animated GIF."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from rkhs_studio.errors import InputError
from rkhs_studio.export.atomic import replacing
from rkhs_studio.export.figures import figure_bytes
from rkhs_studio.export.folder import refuse_source
from rkhs_studio.export.look import Look
from rkhs_studio.plugin.marks import Range
from rkhs_studio.plugin.running import compute
from rkhs_studio.progress import SILENT, Progress

MAX_FRAMES = 200
_MAX_PIXELS = 400e6


def write_sweep(
    experiment: str,
    frames: Sequence[tuple[str, Mapping[str, Any]]],
    plot_name: str,
    path: Path,
    look: Look,
    progress: Progress = SILENT,
    sources: Iterable[Path] = (),
) -> Path:
    """Each frame is a caption and its parameters. The axes stay still, so that only the change moves.

    The file replaces none of the `sources`, which the run reads.
    """
    refuse_source(path, sources)
    pixels = len(frames) * look.width * look.height * look.dpi**2
    if not 2 <= len(frames) <= MAX_FRAMES or pixels > _MAX_PIXELS:
        raise InputError(
            f"An animation has 2 to {MAX_FRAMES} frames, and at most {_MAX_PIXELS / 1e6:g} megapixels in all."
        )
    plots = []
    for done, (caption, parameters) in enumerate(frames):
        progress.update(done / len(frames) / 2, "Computing frames")
        try:
            plot = compute(experiment, parameters).plots.get(plot_name)
        except InputError as error:
            raise InputError(f"At {caption}: {error}") from None
        plots += [replace(plot, note=caption)] if plot else []
    if not plots:
        raise InputError(f"No frame has the plot '{plot_name}'.")
    x_range, y_range = _hull([plot.x_range for plot in plots]), _hull([plot.y_range for plot in plots])
    pictures = []
    for done, plot in enumerate(plots):
        progress.update(0.5 + done / len(plots) / 2, "Drawing frames")
        drawn = figure_bytes(replace(plot, x_range=x_range, y_range=y_range), "png", look)
        pictures.append(Image.open(io.BytesIO(drawn)).convert("RGB").quantize(dither=Image.Dither.NONE))
    with replacing(path) as file:
        durations = [150] * (len(pictures) - 1) + [1000]
        pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)
    return path


def _hull(ranges: list[Range | None]) -> Range:
    ends = [end for limits in ranges for end in limits or ()]
    return min(ends), max(ends)
