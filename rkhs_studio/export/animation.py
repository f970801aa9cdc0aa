"""A slider's sweep as an animated GIF."""

import io
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import Any

from rkhs_studio.errors import InputError
from rkhs_studio.export.contents import Screen
from rkhs_studio.export.look import Look
from rkhs_studio.export.staging import staged, steadied
from rkhs_studio.plugin.marks import Plot
from rkhs_studio.progress import SILENT, Progress

MAX_FRAMES = 200
_MAX_PIXELS = 400e6
#: The last frame stays for at least so many milliseconds, to show where the loop ends.
_REST_MS = 1000


@dataclass(frozen=True)
class Animation:
    """One plot of an experiment, as the screen shows it. Each frame is a note and its parameters."""

    experiment: str
    plot: str
    frames: Sequence[tuple[str, Mapping[str, Any]]]
    screen: Screen = field(default_factory=Screen)
    frames_per_second: float = 7
    #: An empty title leaves each frame its own.
    title: str = ""
    caption: str = ""

    def gif(self, look: Look, progress: Progress = SILENT) -> bytes:
        from PIL import Image

        from rkhs_studio.export.figures import Figures

        pixels = len(self.frames) * look.width * look.height * look.dpi**2
        if not 2 <= len(self.frames) <= MAX_FRAMES or pixels > _MAX_PIXELS:
            raise InputError(
                f"An animation has 2 to {MAX_FRAMES} frames, "
                f"and at most {_MAX_PIXELS / 1e6:g} megapixels in all."
            )
        plots, figures = self.plots(progress), Figures("rgba", look)
        reduced: list[Future[Image.Image]] = []
        with ThreadPoolExecutor(1) as helper:  # It chooses one frame's colors while the next is drawn.
            for done, plot in enumerate(plots):
                progress.update(0.5 + done / len(plots) / 2, "Drawing frames")
                drawn = figures.picture(plot)
                wait(reduced[-1:])
                reduced.append(helper.submit(drawn.quantize, dither=Image.Dither.NONE))
        pictures = [frame.result() for frame in reduced]
        each, content = 10 * round(100 / self.frames_per_second), io.BytesIO()  # A GIF counts in hundredths.
        durations = [each] * (len(pictures) - 1) + [max(each, _REST_MS)]
        pictures[0].save(
            content, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0
        )
        return content.getvalue()

    def plots(self, progress: Progress = SILENT) -> list[Plot]:
        from rkhs_studio.plugin.running import compute

        pinned = None if self.screen.pinned is None else compute(self.experiment, self.screen.pinned)
        plots = []
        for done, (note, parameters) in enumerate(self.frames):
            progress.update(done / len(self.frames) / 2, "Computing frames")
            try:
                result = compute(self.experiment, parameters)
            except InputError as error:
                raise InputError(f"At {note}: {error}") from None
            if plot := staged(result, pinned, self.screen).get(self.plot):
                plots.append(replace(plot, note=note, title=self.title or plot.title, caption=self.caption))
        if not plots:
            raise InputError(f"No frame has the plot '{self.plot}'.")
        return steadied(plots, self.screen.zoom.get(self.plot))
