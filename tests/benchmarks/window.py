"""How long the window makes people wait. Without a display it runs offscreen, and still paints."""

import os
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path
from statistics import median

import numpy as np
from run import duration, in_fresh_process

_STEPS = 7
_LAUNCH = """
import sys, time
from rkhs_studio.cli import main
from PySide6.QtWidgets import QApplication

def watch(application):
    window = next(widget for widget in application.topLevelWidgets() if hasattr(widget, "runner"))
    application.processEvents()
    print(time.time())
    while not (window.board and window.board.plots and not window.board.undrawn):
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
        subprocess.run(
            [sys.executable, *words], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        times.append(time.perf_counter() - start)
    return min(times)


def launch_times():
    """From the start of the process until the window is visible, and until it shows a file's plots."""
    table, rounds = files("rkhs_studio_assets") / "samples" / "wine.csv", []
    for _ in range(5):
        start = time.time()
        done = subprocess.run([sys.executable, "-c", _LAUNCH, str(table)], check=True, capture_output=True)
        rounds.append([float(moment) - start for moment in done.stdout.split()])
    return np.min(rounds, axis=0)


class Driver:
    """Runs the event loop a turn at a time, and keeps the longest turn."""

    def __init__(self):
        import gc

        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtWidgets import QApplication

        from rkhs_studio.gui.settings import Settings
        from rkhs_studio.gui.window import StudioWindow

        qInstallMessageHandler(lambda *_: None)
        self.application = QApplication([])
        self.window, self.longest = StudioWindow(Settings(is_kept=False)), 0
        self.window.show()
        gc.freeze()
        self.application.processEvents()

    def turn(self, act):
        start = time.perf_counter()
        act()
        self.longest = max(self.longest, time.perf_counter() - start)

    def until(self, act, is_done=None):
        """The time from the action until it is done and painted."""
        start = time.perf_counter()
        self.turn(act)
        while not (is_done() if is_done else self.window.is_settled):
            self.turn(self.application.processEvents)
            time.sleep(0.0005)
        self.turn(self.application.processEvents)
        return time.perf_counter() - start

    def step(self, edits):
        runner, before = self.window.runner, self.window.runner.result
        taken = self.until(
            lambda: self.window.work.edit(edits),
            lambda: runner.result is not before or not self.window.compute_worker.is_busy,
        )
        self.until(lambda: None)
        return taken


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


def live_times(name):
    """The slowest control with its median step, and the longest stall from the opening on."""
    driver = Driver()
    window = driver.window
    driver.until(lambda: window.work.open(name))
    steps = {}
    for control, edits in list(_controls(window)):
        if edits:
            steps[control] = median(driver.step(edit) for edit in edits)
        driver.until(window.reset_parameters)
    window.shut_down()
    return max(steps.items(), key=lambda pair: pair[1], default=("", 0)), driver.longest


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
        "open the file and embed it": (lambda: window.files.open(folder / "million.csv"), None),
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
    found, memory = {}, 0
    for title, (act, is_done) in acts.items():
        driver.longest = 0
        found[title] = driver.until(act, is_done), driver.longest
        memory = memory or sum(
            process.memory_info().rss for process in [psutil.Process(), *psutil.Process().children()]
        )
    assert window.runner.result.values["rows"] == 1_000_000
    window.shut_down()
    return found, memory


def prepare_environment(folder):
    os.environ["RKHS_STUDIO_HOME"] = folder
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"


def _row(title, seconds, goal):
    print(
        f"| {title} | {duration(seconds)} | {duration(goal)}: {'met' if seconds <= goal else '**missed**'} |",
        flush=True,
    )


def report(only):
    import pandas as pd

    from rkhs_studio.plugin.registry import registry

    with tempfile.TemporaryDirectory() as folder:
        prepare_environment(folder)
        if only in "start":
            visible, plotted = launch_times()
            imports = command_time("-c", "import sklearn.decomposition, matplotlib.pyplot")
            print("| Start | Time | Goal |\n|---|---:|---|")
            _row("The window is visible", visible, 1)
            _row(
                "First plots of a file (goal: 1.5 × importing scikit-learn's PCA and pyplot)",
                plotted,
                1.5 * imports,
            )
            for word in ("--help", "list"):
                _row(f"`rkhs-studio {word}`", command_time("-m", "rkhs_studio", word), 0.3)
        print(
            "\n| Experiment | Slowest control | Its median step (goal 50 ms) | Longest stall (goal 100 ms) |"
        )
        print("|---|---|---:|---:|")
        for name in [name for name in registry().entries if only in name]:
            (control, step), stall = in_fresh_process(live_times, name)
            print(
                f"| `{name}` | {control} | {duration(step) if control else ''} | {duration(stall)} |",
                flush=True,
            )
        if only in "million":
            values = np.random.default_rng(0).normal(size=(1_000_000, 3)).round(6)
            frame = pd.DataFrame(values, columns=list("abc")).assign(
                side=np.where(values[:, 0] > 0, "right", "left")
            )
            frame.to_csv(Path(folder) / "million.csv", index=False)
            found, memory = in_fresh_process(million_rows)
            print(
                f"\n| A million rows ({memory / 1e9:.2f} GB in all processes) "
                "| Time | Longest stall |\n|---|---:|---:|"
            )
            for title, (seconds, stall) in found.items():
                print(f"| {title} | {duration(seconds)} | {duration(stall)} |")
