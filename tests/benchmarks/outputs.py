"""What the studio writes and opens again, through Python, the command line and the window, at two sizes.

A command's time includes its start and its computation. The others begin with the result at hand, and the
first of them pays for the imports. The window fits again to save a model, and opens a workspace whose fit
its worker still remembers.
"""

import time
from dataclasses import replace
from functools import partial

from measuring import duration, in_fresh_process, print_heading, print_row
from window import Driver, command_time

EXPERIMENT, PLOT, LESSON = "kpca.embed", "scores", "lesson:mercer"
ROWS, FRAMES, SCENES = (1500, 150_000), (6, 30), (2, 7)
FIGURE, EVERYTHING = "A figure as PNG", "All plots and tables"
SAVE, OPEN = "Saving a workspace", "Opening it, with its result"
MODEL, APPLY = "Saving a model", "Scoring the table with it"
GIF, SLIDES, HANDOUT = "A GIF", "Slides", "A handout"
SIZES = dict.fromkeys((FIGURE, EVERYTHING, SAVE, OPEN, MODEL, APPLY), ("rows", ROWS))
SIZES |= {GIF: ("frames", FRAMES), SLIDES: ("scenes", SCENES), HANDOUT: ("scenes", SCENES)}


def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_python(data, lecture, frames, out):
    import rkhs_studio as rk

    result, model = rk.run(EXPERIMENT, data=data), out / "a.rkhsmodel"
    works = {
        FIGURE: lambda: result.export(out / "one", "png", only=PLOT),
        EVERYTHING: lambda: result.export(out / "all"),
        MODEL: lambda: result.model.save(model),
        APPLY: lambda: rk.load_model(model).apply(data),
    }
    return {title: seconds_for(work) for title, work in works.items()}


def in_commands(data, lecture, frames, out):
    run = "run", EXPERIMENT, f"--data={data}"
    commands = {
        FIGURE: (*run, f"--out={out / 'one'}", "--formats=png", f"--only={PLOT}"),
        EVERYTHING: (*run, f"--out={out / 'all'}"),
        OPEN: ("run", str(out / "all" / "workspace.rkhs")),
        MODEL: (*run, f"--out={out}", "--formats=model"),
        APPLY: ("apply", str(out / "model.rkhsmodel"), str(data), f"--out={out / 'scored.csv'}"),
        SLIDES: ("run", str(lecture), f"--out={out / 'slides'}", "--formats=slides"),
        HANDOUT: ("run", str(lecture), f"--out={out / 'handout'}", "--formats=handout"),
    }
    return {title: command_time("-m", "rkhs_studio", *words, rounds=1) for title, words in commands.items()}


def in_window(data, lecture, frames, out):
    from rkhs_studio.export.look import Look
    from rkhs_studio.gui.export_dialog import Order
    from rkhs_studio.gui.worker import tasks
    from rkhs_studio.gui.worker.messages import Fit, InUse

    driver, model, saved = Driver(), out / "a.rkhsmodel", out / "saved.rkhs"
    window, times = driver.window, {}
    in_use = InUse(window.work.as_workspace({}), None)

    def measure(title, path, act):
        times[title] = driver.until(partial(act, path), lambda: not window.export_worker.is_busy)
        assert path.exists(), title

    def submitting(task, *before, after=(in_use,)):
        return lambda path: window.export_worker.submit(task(*before, path, *after))

    driver.until(lambda: window.work.open(EXPERIMENT, {"data": str(data)}))
    measure(FIGURE, out / "a.png", partial(window.exporting.write, Order("plot", PLOT, "png", Look())))
    measure(
        EVERYTHING, out / "all", partial(window.exporting.write, Order("everything", "", "png,csv", Look()))
    )
    measure(SAVE, saved, window.files.save)
    runner, before = window.runner, window.runner.outcome
    times[OPEN] = driver.until(
        partial(window.files.open, saved),
        lambda: runner.outcome is not before and runner.outcome.is_answered and not window.board.is_drawing,
    )
    driver.until(lambda: None)
    measure(MODEL, model, submitting(tasks.save_model, Fit(EXPERIMENT, window.runner.inputs)))
    measure(APPLY, out / "scored.csv", submitting(tasks.score_file, model, data))
    driver.until(partial(window.files.open, lecture))
    sweep, look = window.form.sweeps()[0], Look(dpi=100)
    order = Order(
        "plot", window.board.foremost(), "gif", look, sweep=sweep, values=sweep.scale.values(frames)
    )
    measure(GIF, out / "a.gif", partial(window.exporting.write, order))
    write_lecture = submitting(tasks.export_one, window.files.workspace(), after=(Look(), in_use))
    measure(SLIDES, out / "a.pdf", write_lecture)
    measure(HANDOUT, out / "a.html", write_lecture)
    window.shut_down()
    return times


def report(folder, table):
    """`table` gives the text of a CSV file with so many rows."""
    from rkhs_studio.export.lessons import workspace_named
    from rkhs_studio.export.workspace import load_workspace, save_workspace

    lesson, times = (
        load_workspace(workspace_named(LESSON)),
        {way: [] for way in (in_python, in_commands, in_window)},
    )
    for rows, frames, scenes in zip(ROWS, FRAMES, SCENES, strict=True):
        (data := folder / f"rows-{rows}.csv").write_text(table(rows))
        save_workspace(replace(lesson, scenes=lesson.scenes[:scenes]), lecture := folder / f"{scenes}.rkhs")
        for way, own in times.items():
            (out := folder / f"{way.__name__}-{rows}").mkdir()
            own.append(in_fresh_process(way, data, lecture, frames, out))
    print_heading("Output", "Sizes", "Python", "Command", "Window")
    for title, (unit, (small, large)) in SIZES.items():
        cells = (" → ".join(duration(one[title]) for one in own if title in one) for own in times.values())
        print_row(title, f"{unit} {small:,} → {large:,}", *cells)
