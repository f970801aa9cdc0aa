"""How long the window makes people wait. Without a display it runs offscreen, and still paints."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from statistics import median

import numpy as np
from measuring import FAILED, duration, in_fresh_process, judged, print_heading, print_row, row_or_failure

_STEPS, _EXAMPLES = 7, 4
#: How long a hasty user looks at a scene, or at a list, before the next press.
_GLANCE_SECONDS = 0.7
#: After so many seconds, what is waited for counts as failed.
_PATIENCE = 90
_LAUNCH = """
import sys, time
from rkhs_studio.cli import main
from PySide6.QtWidgets import QApplication

def watch(application):
    window = next(widget for widget in application.topLevelWidgets() if hasattr(widget, "runner"))
    application.processEvents()
    print(time.time())
    while not (window.board and window.board.plots and not window.board.is_drawing):
        application.processEvents()
        time.sleep(0.002)
    application.processEvents()
    print(time.time())
    window.shut_down()

QApplication.exec = watch
main(["open", sys.argv[1]])
"""


def command_time(*words, rounds=5):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *words], capture_output=True, timeout=_PATIENCE)
        times.append(time.perf_counter() - start)
        assert done.returncode == 0, done.stderr[-300:]
    return min(times)


def launch_times():
    """From the start of the process until the window is visible, and until it shows a file's plots."""
    table, rounds = files("rkhs_studio_assets") / "samples" / "wine.csv", []
    for _ in range(5):
        start = time.time()
        moments = subprocess.check_output(
            [sys.executable, "-c", _LAUNCH, str(table)], stderr=subprocess.DEVNULL, timeout=_PATIENCE
        )
        rounds.append([float(moment) - start for moment in moments.split()])
    return np.min(rounds, axis=0)


class Driver:
    """Runs the event loop a turn at a time, and keeps the longest turn."""

    def __init__(self):
        import gc

        from pyqtgraph.util.garbage_collector import GarbageCollector
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtWidgets import QApplication

        from rkhs_studio.gui.settings import Settings
        from rkhs_studio.gui.start import WELCOME
        from rkhs_studio.gui.window import StudioWindow
        from rkhs_studio.gui.worker.process import Process

        qInstallMessageHandler(lambda *_: None)
        self.application = QApplication([])
        self.window, self.longest = StudioWindow(Settings(is_kept=False), Process(WELCOME)), 0
        self.window.show()
        gc.freeze()
        self.collector = GarbageCollector()  # As in a launch.
        self.application.processEvents()

    def turn(self, act):
        from PySide6.QtCore import QEvent

        start = time.perf_counter()
        act()
        self.application.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # A real loop would.
        self.longest = max(self.longest, time.perf_counter() - start)

    def until(self, act, is_done=None):
        """The time from the action until it is done and painted."""
        start = time.perf_counter()
        self.turn(act)
        while not (is_done() if is_done else self.window.is_settled):
            assert time.perf_counter() - start < _PATIENCE, "The window gave no answer."
            time.sleep(0.0005)
            self.turn(self.application.processEvents)
        for _ in range(2):  # Painting can change a layout, which is then painted again.
            self.turn(self.application.processEvents)
        return time.perf_counter() - start

    def rest(self, seconds=_GLANCE_SECONDS):
        end = time.perf_counter() + seconds
        self.until(lambda: None, lambda: time.perf_counter() > end)

    def answer(self, act):
        """The times until a new result is painted in every plot in sight, and until its verdict is final."""
        window, runner = self.window, self.window.runner
        before = runner.result

        def is_final():
            return runner.outcome.is_answered and not window.board.is_drawing

        first = self.until(
            act, lambda: is_final() or (runner.result not in (None, before) and not window.board.is_drawing)
        )
        rest = 0 if is_final() else self.until(lambda: None, is_final)
        assert not runner.error, runner.error
        return first, first + rest

    def step(self, edits):
        return self.answer(lambda: self.window.work.edit(edits))


def _controls(window):
    """For each slider in sight and one handle, edits near where it stands."""
    from rkhs_studio.plugin.marks import Handle

    sliders = [
        field.slider
        for field in window.form.fields.values()
        if not field.isHidden() and getattr(field, "slider", None)
    ]
    sliders += [
        constant.slider
        for field in window.form.fields.values()
        for constant in getattr(field, "constants", ())
    ]
    shares = {slider.name: slider.track.value() / slider.scale.steps for slider in sliders}
    for sweep in window.form.sweeps():
        start, stride = shares.get(sweep.name, 0.5), max(0.013, 1 / sweep.scale.steps)
        places = [start + (k + 1) * stride * (1 if start < 0.6 else -1) for k in range(_STEPS)]
        values = [
            value
            for value in dict.fromkeys(map(sweep.scale.value, places))
            if value != sweep.scale.value(start)
        ]
        yield sweep.name, [dict(sweep.edits(value)) for value in values]
    pairs = [
        (plot, mark)
        for plot in window.board.plots.values()
        for mark in plot.marks
        if isinstance(mark, Handle)
    ]
    for plot, handle in pairs[:1]:
        dx, dy = ((high - low) / 97 for low, high in (plot.x_range, plot.y_range))
        yield (
            "drag",
            [handle.edits((handle.x or 0) + k * dx, (handle.y or 0) + k * dy) for k in range(1, _STEPS + 1)],
        )


def _report_live(driver, name):
    """Its slowest control with that one's median step, the slowest median until a final verdict, the longest
    stall, and the times of its opening and its examples."""
    window = driver.window
    driver.rest()
    driver.longest = 0
    window.work.close(window.work.current)
    opening, _ = driver.answer(partial(window.work.open, name))
    driver.until(lambda: None)
    steps, finals = {}, [0]
    for control, edits in list(_controls(window)):
        if edits:
            step, final = np.median([driver.step(edit) for edit in edits], axis=0)
            steps[control] = max(step, steps.get(control, 0))  # Two formulas may have a constant of one name.
            finals.append(final)
        driver.answer(window.reset_parameters)
    examples = [
        driver.answer(partial(window.sending.load_example, name, title))[0]
        for title in list(window.runner.description.examples)[1:_EXAMPLES]
    ]
    control, step = max(steps.items(), key=lambda pair: pair[1], default=("", 0))
    cells = judged(step, 0.05), duration(max(finals)), judged(driver.longest, 0.1), duration(opening)
    print_row(f"`{name}`", control, *cells, duration(median(examples or [0])))


def report_live(names):
    """The experiments share one window. Returns those that failed."""
    driver = Driver()
    driver.until(driver.window.open_usual)
    for name in names:
        with row_or_failure(f"`{name}`"):
            _report_live(driver, name)
    driver.window.shut_down()
    return FAILED


def scene_times(topic):
    """The time to open a lesson; then for each change of scene: at once, later, and in a presentation."""
    from rkhs_studio.export.lessons import workspace_named

    driver = Driver()
    window, caption = driver.window, driver.window.caption

    def is_shown():
        is_drawn = window.runner.result is not None and not window.board.is_drawing
        return is_drawn and caption.is_typeset and not caption.pause.isActive()

    def course(step, rest):
        times = []
        for _ in window.work.scenes[1:]:
            driver.rest(rest)
            times.append(driver.until(partial(window.presenter.turn, step), is_shown))
        return times

    opening = driver.until(partial(window.files.open, workspace_named(f"lesson:{topic}")), is_shown)
    window.presenter.show_scene(0)
    window.sending.prepare_catalog()  # As soon after a launch.
    at_once = course(1, _GLANCE_SECONDS)
    driver.until(lambda: None)
    later = course(-1, 0.1)
    driver.until(partial(window.presenter.present, True))
    presented = course(1, 0.1)
    window.shut_down()
    return opening, at_once, later, presented


def million_rows():
    """The time and the longest stall for each thing that is done with a million rows, and the memory."""
    import psutil
    from PySide6.QtCore import Qt

    from rkhs_studio.export.look import Look
    from rkhs_studio.gui.export_dialog import Order

    folder = Path(os.environ["RKHS_STUDIO_HOME"])
    driver = Driver()
    window = driver.window
    driver.until(lambda: window.work.open("kpca.embed"))

    def table(act):
        window.tables.choose("scores")
        act(window.tables.grid)

    acts = {
        "zoom in": (lambda: window.board.plot(window.board.foremost()).box.scaleBy((0.7, 0.7)), None),
        "sort the scores": (
            lambda: table(lambda grid: grid.sortByColumn(3, Qt.SortOrder.AscendingOrder)),
            lambda: window.tables.grid.cells.order is not None,
        ),
        "scroll to the end": (lambda: table(lambda grid: grid.scrollToBottom()), None),
        "export the plot": (
            lambda: window.exporting.write(
                Order("plot", window.board.foremost(), "png", Look()), folder / "a.png"
            ),
            None,
        ),
        "export the scores": (
            lambda: window.exporting.write(Order("table", "scores", "csv", Look()), folder / "a.csv"),
            None,
        ),
    }
    driver.longest = 0
    first, final = driver.answer(partial(window.files.open, folder / "million.csv"))
    found = {
        "open the file: a first picture, of a sample": (first, driver.longest),
        "open the file: all rows embedded": (final, driver.longest),
    }
    driver.until(lambda: None)
    memory = sum(process.memory_info().rss for process in [psutil.Process(), *psutil.Process().children()])
    for title, (act, is_done) in acts.items():
        driver.longest = 0
        found[title] = driver.until(act, is_done), driver.longest
    assert window.runner.result.values["rows"] == 1_000_000
    window.shut_down()
    return found, memory


def prepare_environment(folder):
    os.environ["RKHS_STUDIO_HOME"] = folder
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"


def _report_start():
    visible, plotted = launch_times()
    imports = command_time("-c", "import sklearn.decomposition, matplotlib.pyplot", rounds=3)
    rows = [
        ("The window is visible", visible, 1),
        (
            "First plots of a file (goal: 1.5 × importing scikit-learn's PCA and pyplot)",
            plotted,
            1.5 * imports,
        ),
    ]
    for words, goal in (("--help", 0.3), ("list", 0.3), ("run psd.kernel", 0.5)):
        rows.append((f"`rkhs-studio {words}`", command_time("-m", "rkhs_studio", *words.split()), goal))
    print_heading("Start", "Time", "Goal")
    for title, seconds, goal in rows:
        print_row(title, judged(seconds, goal), duration(goal))


def _report_steps(names):
    print_heading(
        "Experiment",
        "Slowest control",
        "Its median step (goal 50 ms)",
        "Until the verdict is final",
        "Longest stall (goal 100 ms)",
        "Opening it",
        "An example",
    )
    for topic, group in groupby(names, lambda name: name.partition(".")[0]):
        with row_or_failure(topic):
            FAILED.extend(in_fresh_process(report_live, list(group)))


def _report_scenes(topics):
    print_heading(
        "Lesson",
        "Opening it",
        "A change of scene at once: median, longest (goal 100 ms)",
        "Later",
        "In a presentation",
    )
    for topic in topics:
        with row_or_failure(title := f"`lesson:{topic}`"):
            opening, *courses = in_fresh_process(scene_times, topic)
            cells = (f"{judged(median(times), 0.1)}, {judged(max(times), 0.1)}" for times in courses)
            print_row(title, duration(opening), *cells)


def _report_million(folder):
    import polars as pl

    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(1_000_000, 3)).round(6), list("abc"))
    frame = frame.with_columns(side=pl.when(pl.col("a") > 0).then(pl.lit("right")).otherwise(pl.lit("left")))
    frame.write_csv(Path(folder) / "million.csv")
    times, memory = in_fresh_process(million_rows)
    print_heading(f"A million rows ({memory / 1e9:.2f} GB in all processes)", "Time", "Longest stall")
    for title, (seconds, stall) in times.items():
        print_row(title, duration(seconds), judged(stall, 0.1))


def report(only):
    """`only` may also be "start", "lesson" or "million"."""
    from rkhs_studio.plugin.registry import registry

    print("\nA time in bold misses its goal.")
    with tempfile.TemporaryDirectory() as folder:
        prepare_environment(folder)
        if only in "start":
            with row_or_failure("Start"):
                _report_start()
        if names := [name for name in registry().entries if only in name]:
            _report_steps(names)
        if topics := [topic for topic in registry().topics if only in ("", "lesson", f"lesson:{topic}")]:
            _report_scenes(topics)
        if only in "million":
            with row_or_failure("A million rows"):
                _report_million(folder)
