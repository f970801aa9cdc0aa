"""A lecture as PDF slides, with a page for each press of the clicker."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from rkhs_studio.export.drawing import Drawing
from rkhs_studio.export.figures import TIMELESS, Sheet, styled
from rkhs_studio.export.lecture import Beat, Paragraph, beats_of, wordings
from rkhs_studio.export.look import Look
from rkhs_studio.export.prose import Line, broken, write
from rkhs_studio.export.rehearsal import ComputedScene, Lecture
from rkhs_studio.plugin.marks import Plot
from rkhs_studio.plugin.palette import Palette
from rkhs_studio.progress import Progress

#: All in points, on a page of 16:9.
_WIDTH, _HEIGHT, _MARGIN, _COLUMN = 960, 540, 28, 310
_HEAD, _FOOT, _VERDICT = 64, 30, 46
#: Between paragraphs, in units of the font's size.
_GAP = 0.7
_SIZES = (15, 14, 13, 12, 11, 10, 8, 6, 4)


def slides(lecture: Lecture, is_dark: bool, progress: Progress) -> bytes:
    look = Look(_WIDTH / 72, _HEIGHT / 72, 12, is_dark=is_dark)
    plots = [plot for shown in lecture.scenes for plot in shown.result.plots.values()]
    prose = lecture.title + "".join(map(_all_text, lecture.scenes))
    details = TIMELESS["pdf"] | {"Title": lecture.title}
    with styled(look, plots, prose), PdfPages(content := io.BytesIO(), metadata=details) as pages:
        if len(lecture.scenes) > 1:
            pages.savefig(_title_page(lecture, look))
        for done, shown in enumerate(lecture.scenes):
            progress.update(done / len(lecture.scenes), f"Drawing scene {done + 1}")
            sheet = Sheet("pdf", look, partial(_arranged, _left_of_plots(shown)))
            for beat in beats_of(shown.scene, len(shown.steps)):
                figure = sheet.showing(shown.plots(beat))
                _write_words(figure, shown, beat, f"{done + 1} / {len(lecture.scenes)}", look.palette)
                pages.savefig(figure, dpi=look.dpi)
                for words in list(figure.artists):
                    words.remove()
    return content.getvalue()


def _all_text(shown: ComputedScene) -> str:
    scene, verdict = shown.scene, shown.result.verdict
    texts = [scene.name, scene.caption, scene.statement, scene.question, scene.answer, shown.settings]
    return "".join([*texts, verdict.sign, verdict.typeset, *(step.title + step.text for step in shown.steps)])


def _title_page(lecture: Lecture, look: Look) -> Figure:
    figure, colors = Figure((look.width, look.height)), look.palette
    _set(figure, colors, [Paragraph(lecture.title, "")], (80, 370, 800, 100), (38, 30, 22, *_SIZES))
    _bar(figure, (80, 362, 120, 4), colors.series[0])
    names = "\n".join(f"{number}.  {shown.scene.name}" for number, shown in enumerate(lecture.scenes, 1))
    _set(figure, colors, [Paragraph("", names, "muted")], (80, 30, 800, 305), (18, *_SIZES))
    return figure


def _left_of_plots(shown: ComputedScene) -> float:
    scene = shown.scene
    has_text = any((scene.caption, scene.statement, scene.question, scene.answer, shown.steps))
    return _MARGIN + (_COLUMN + 16 if has_text else 0)


def _write_words(figure: Figure, shown: ComputedScene, beat: Beat, number: str, colors: Palette) -> None:
    scene, left, put = shown.scene, _left_of_plots(shown), partial(_set, figure, colors)
    width, height, whole = _WIDTH - left - _MARGIN, _HEIGHT - _HEAD - _FOOT, _WIDTH - 2 * _MARGIN
    put([Paragraph(scene.name, "")], (_MARGIN, _HEIGHT - 56, whole, 36), (24, 20, *_SIZES))
    choices = list(wordings(scene, shown.steps, beat))
    fitting = (
        words for words in choices if _height(_blocks(words, _COLUMN / _SIZES[0])) * _SIZES[0] < height - 4
    )
    put(next(fitting, choices[-1]), (_MARGIN, _FOOT, _COLUMN, height - 4), _SIZES)
    if beat.has_verdict:
        verdict = shown.result.verdict
        bar = {"yes": 2, "no": 1, "open": 4}.get(verdict.tone, 0)
        lead = f"{verdict.basis_in_words}:" if verdict.basis_in_words else ""
        place = left + 16, _HEIGHT - _HEAD - _VERDICT, width - 16, _VERDICT - 4
        put([Paragraph(lead, verdict.typeset, bar)], place, _SIZES[1:], has_math=False)
    put([Paragraph("", shown.settings, "muted")], (_MARGIN, 2, whole - 60, 24), (9, 7, 5), has_math=False)
    page = Text(1 - _MARGIN / _WIDTH, 17 / _HEIGHT, number, size=9, color=colors.muted, ha="right")
    figure.add_artist(page)


def _arranged(left: float, figure: Figure, plots: Sequence[Plot], look: Look) -> list[Drawing]:
    width, height = _WIDTH - left - _MARGIN, _HEIGHT - _HEAD - _FOOT - _VERDICT
    page = figure.add_gridspec(
        3, 3, width_ratios=[left, width, _MARGIN], height_ratios=[_HEAD + _VERDICT, height, _FOOT]
    )
    region, look = figure.add_subfigure(page[1, 1]), replace(look, width=width / 72, height=height / 72)
    if len(plots) < 2:
        return [Drawing(region, plot, look) for plot in plots]
    main, *others = plots
    if len(others) == 1:  # Side by side at full height, both would be too narrow.
        region = region.add_subfigure(region.add_gridspec(2, 1, height_ratios=[0.84, 0.16])[0])
        look = replace(look, height=0.84 * look.height)
    cells = region.add_gridspec(len(others), 2, width_ratios=[0.58, 0.42])
    small = replace(look, width=0.42 * look.width, height=look.height / len(others), font=9)
    return [
        Drawing(region.add_subfigure(cells[:, 0]), main, replace(look, width=0.58 * look.width, font=11)),
        *(Drawing(region.add_subfigure(cells[row, 1]), plot, small) for row, plot in enumerate(others)),
    ]


def _blocks(paragraphs: Sequence[Paragraph], room: float, has_math: bool = True) -> list[list[Line]]:
    return [broken(paragraph.text, room, paragraph.lead, has_math) for paragraph in paragraphs]


def _height(blocks: list[list[Line]]) -> float:
    return sum(line.height for lines in blocks for line in lines) + _GAP * (len(blocks) - 1)


def _set(
    figure: Figure,
    colors: Palette,
    paragraphs: Sequence[Paragraph],
    box: tuple[float, float, float, float],
    sizes: Sequence[float],
    has_math: bool = True,
) -> None:
    """Sets them from the top of the box down, in the first of the sizes at which they fit."""
    x, bottom, width, height = box
    for size in sizes:
        blocks = _blocks(paragraphs, width / size, has_math)
        if size * _height(blocks) <= height:
            break
    top = bottom + height
    for paragraph, lines in zip(paragraphs, blocks, strict=True):
        taken = size * _height([lines])
        write(figure, lines, x, top, size, width, colors.muted if paragraph.color == "muted" else colors.ink)
        if isinstance(paragraph.color, int):
            _bar(figure, (x - 11, top - taken, 3, taken), colors.color(paragraph.color))
        top -= taken + _GAP * size


def _bar(figure: Figure, box: tuple[float, float, float, float], color: str) -> None:
    points = Affine2D().scale(1 / 72) + figure.dpi_scale_trans
    figure.add_artist(
        Rectangle(box[:2], *box[2:], transform=points, color=color, linewidth=0, in_layout=False)
    )
