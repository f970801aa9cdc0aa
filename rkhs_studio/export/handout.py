"""A lecture as one web page. Each scene's slider works from frames that are drawn here."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from html import escape
from importlib.resources import files

from rkhs_studio.errors import InputError
from rkhs_studio.export.contents import VERDICT, ProofStep
from rkhs_studio.export.figures import Figures
from rkhs_studio.export.lecture import parameters_text, statement_of, sweep_of
from rkhs_studio.export.look import Look
from rkhs_studio.export.rehearsal import ComputedScene, Lecture
from rkhs_studio.export.staging import NOTE, in_sight, lit_marks, named_marks, staged, steadied
from rkhs_studio.plugin.marks import Plot
from rkhs_studio.plugin.running import compute
from rkhs_studio.plugin.sweeps import Sweep
from rkhs_studio.progress import Progress
from rkhs_studio.typesetting.formulas import page_html
from rkhs_studio.typesetting.passages import passage_html
from rkhs_studio.words import number_text

_FRAMES = 9
_MAIN, _ONE_BELOW, _SIDE_BY_SIDE = (
    Look(6.6, 4.2, 10.5, 110),
    Look(6.6, 2.8, 9.5, 110),
    Look(3.3, 2.6, 8.5, 110),
)
_HOW = "The sliders work here. To drag in a plot, or to type a formula, open the lecture in RKHS Studio."


@dataclass(frozen=True)
class _Frame:
    #: The slider's name and value.
    label: str
    shown: ComputedScene


def handout(lecture: Lecture, progress: Progress) -> str:
    """Its policy lets the browser run the page's one script, and fetch nothing at all."""
    style, script = (
        (files("rkhs_studio_assets") / f"handout.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    contents, sections, seen = [], [], set()
    for number, shown in enumerate(lecture.scenes, 1):
        progress.update((number - 1) / len(lecture.scenes), f"Drawing scene {number}")
        scene = shown.scene
        contents.append(f'<li><a href="#scene-{number}">{escape(scene.name)}</a></li>')
        notes = "" if scene.experiment in seen else _notes(shown)
        seen.add(scene.experiment)
        sections.append(
            f'<section id="scene-{number}"><h2><span>{number}</span>{escape(scene.name)}</h2>\n'
            f'<div class="words">{_words(shown)}</div>\n{_figure(shown)}\n{notes}</section>\n'
        )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(lecture.title)}</title>"
        f'<link rel="icon" href="data:,"><style>{style}</style></head>\n'
        f"<body><header><h1>{escape(lecture.title)}</h1><nav><ol>{''.join(contents)}</ol></nav>"
        f'<p class="settings">{_HOW}</p></header>\n'
        f"{''.join(sections)}<script>{script}</script></body></html>\n"
    )


def _words(shown: ComputedScene) -> str:
    scene = shown.scene
    opening = f'<div class="caption">{passage_html(scene.caption)}</div>'
    if scene.statement:
        statement = statement_of(scene)
        opening += (
            f'<div class="statement"><b>{escape(statement.lead)}</b> {passage_html(statement.text)}</div>'
        )
    question = f"<b>Question.</b> {passage_html(scene.question)}" if scene.question else ""
    if scene.answer:
        question += f"<details><summary>Answer</summary>{passage_html(scene.answer)}</details>"
    question = question and f'<div class="question">{question}</div>'
    items = "".join(map(_step, shown.steps))
    proof = items and f'<ol class="proof">{items}</ol><button class="next" hidden>Show the proof</button>'
    if len(shown.steps) > len(scene.steps) and (sweep := sweep_of(scene, shown.description)):
        proof = f'<p class="settings">The proof is for {escape(_label(sweep, sweep.value))}.</p>{proof}'
    return opening + (question + proof if VERDICT in scene.screen.hidden else proof + question)


def _step(step: ProofStep) -> str:
    lead = f"<b>{escape(step.title)}.</b> " if step.title else ""
    return f'<li tabindex="0">{lead}{passage_html(step.text)}</li>'


def _notes(shown: ComputedScene) -> str:
    """The experiment's own statement, proof and questions, with each answer folded away."""
    body, _, asked = shown.description.notes.partition("\n## Questions")
    html = page_html(body) + ("<h2>Questions</h2>" if asked else "")
    for question, _, answer in (part.partition("\n") for part in asked.split("\n### ")[1:]):
        html += f"{page_html(question)}<details><summary>Answer</summary>{page_html(answer)}</details>"
    html = re.sub("<(/?)h2>", r"<\1h3>", html)
    title = escape(shown.description.title)
    return html and f'<details class="notes"><summary>The theory in full: {title}</summary>{html}</details>'


def _label(sweep: Sweep, value: float | None) -> str:
    return f"{sweep.name}: automatic" if value is None else f"{sweep.name} = {number_text(value, 6)}"


def _frames(shown: ComputedScene) -> tuple[list[_Frame], int]:
    """The frames, and the place of the scene's own among them. A value without a result has none."""
    scene = shown.scene
    if (sweep := sweep_of(scene, shown.description)) is None:
        return [_Frame("", shown)], 0
    frames, own = {}, sweep.value
    for value in sweep.scale.values(_FRAMES):
        if value != own:
            with suppress(InputError):
                parameters = scene.parameters | sweep.edits(value)
                result = compute(scene.experiment, parameters)
                moved = replace(shown, scene=replace(scene, parameters=parameters), result=result)
                frames[value] = _Frame(_label(sweep, value), moved)
    place = 0 if own is None else sum(value < own for value in frames)
    ordered = list(frames.values())
    return [*ordered[:place], _Frame(_label(sweep, own), shown), *ordered[place:]], place


def _figure(shown: ComputedScene) -> str:
    """The scene's own frame is in the page, so it shows without the script too."""
    frames, own = _frames(shown)
    pictures = list(_pictures(shown, frames))
    parts = []
    for frame, picture in zip(frames, pictures, strict=True):
        verdict = frame.shown.result.verdict
        badge = f" <b>{verdict.basis_in_words}</b>" if verdict.basis_in_words else ""
        settings = parameters_text(shown.description, frame.shown.scene.parameters)
        parts.append(
            f'<div class="plots">{picture}</div><p class="verdict {verdict.tone}">{verdict.sign} '
            f'{escape(verdict.typeset)}{badge}</p><p class="settings">{escape(settings)}</p>'
        )
    templates = "".join(
        f'<template data-label="{escape(frame.label)}">{"" if place == own else part}</template>\n'
        for place, (frame, part) in enumerate(zip(frames, parts, strict=True))
    )
    slider = ""
    if len(frames) > 1:
        slider = (
            f'<label class="slider" hidden><output>{escape(frames[own].label)}</output>'
            f'<input type="range" min="0" max="{len(frames) - 1}" value="{own}" autocomplete="off"></label>'
        )
    reveal = (
        '<button class="reveal" hidden>Show the verdict</button>'
        if VERDICT in shown.scene.screen.hidden
        else ""
    )
    return f'<figure>{slider}<div class="frame">{parts[own]}</div>{reveal}\n{templates}</figure>'


def _pictures(shown: ComputedScene, frames: list[_Frame]) -> Iterator[str]:
    """For each frame, the scene's plots and those that its steps light up."""
    screen, steps = shown.scene.screen.revealed(), shown.steps
    sights = (
        in_sight(shown.result.plots, screen, lights) for lights in ([], *(step.lights for step in steps))
    )
    names = list(dict.fromkeys(name for sight in sights for name in sight))
    at_first = in_sight(shown.result.plots, shown.scene.screen)
    withheld = [*screen.withheld, *(name for name in names if name not in at_first)]
    every = [staged(frame.shown.result, shown.pinned, screen) for frame in frames]
    steady = {
        name: iter(steadied([plots[name] for plots in every if name in plots], screen.zoom.get(name)))
        for name in names
    }
    figures = cache(lambda name, look: Figures("svg", look))
    for plots in every:
        drawn = {name: next(steady[name]) for name in names if name in plots} or dict(list(plots.items())[:1])
        supporting = _SIDE_BY_SIDE if len(drawn) > 2 else _ONE_BELOW
        lit = [lit_marks(drawn, step.lights) for step in steps]
        yield "".join(
            _svg(
                plot,
                figures(name, supporting if place else _MAIN),
                [marks[name] for marks in lit],
                withheld,
            )
            for place, (name, plot) in enumerate(drawn.items())
        )


def _svg(plot: Plot, figures: Figures, lit: list[list[bool]], withheld: list[str]) -> str:
    """Each mark lists the steps, from 0, during which it is dimmed, and says if it waits for the verdict."""
    waits = named_marks(plot, withheld)

    def marked(match: re.Match[str]) -> str:
        place = int(match[2])
        steps = " ".join(str(step) for step, marks in enumerate(lit) if not marks[place])
        return f'<{match[1]} data-dim="{steps}"' + (" data-withheld" if waits[place] else "")

    svg = figures.content(plot).decode()
    svg = re.sub(
        r"<metadata>.*?</metadata>|<style .*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL
    )
    svg = re.sub(r'<([^<>]*?) id="(?:mark|entry)-(\d+)"', marked, svg)
    svg = svg.replace('<g id="note"', "<g data-withheld" if f"{plot.name}/{NOTE}" in withheld else "<g")
    svg = re.sub(r"<(?:path|use) [^<>]*>", lambda tag: re.sub(r"(\.\d\d)\d+", r"\1", tag[0]), svg)
    whole = " data-withheld" if plot.name in withheld else ""
    return svg.replace("<svg ", f'<svg role="img" aria-label="{escape(plot.title)}"{whole} ', 1)
