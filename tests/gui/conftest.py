import sys

import pytest
from PySide6.QtWidgets import QMessageBox

from rkhs_studio.export.workspace import open_workspace
from rkhs_studio.gui.settings import Settings
from rkhs_studio.gui.start import Start
from rkhs_studio.gui.window import StudioWindow
from rkhs_studio.plugin.registry import choose_plugins

PLUGIN = '''
import multiprocessing, os, time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rkhs_studio.plugin.experiment import Experiment, param
from rkhs_studio.plugin.hooks import Entry, Topic, hookimpl
from rkhs_studio.plugin.marks import Curve, Plot
from rkhs_studio.plugin.result import Result, Step, Verdict


def wait_for(gate):
    while gate and not os.path.exists(gate):
        time.sleep(0.02)


def answer(word, *plots):
    return Result(
        Verdict("ok", "proof", f"It is {word}.", "yes"),
        values={"word": word},
        plots=lambda: [Plot(name, word, x="x", y="y", marks=[Curve([0, 1], [0, 1])]) for name in plots],
        derivation=[Step("Rule", f"Because of {word}.")],
        offers={"kernel": word},
    )


class Gated(Experiment):
    """It answers once a file exists."""

    word: str = param("first", "A word.")
    gate: str = param("", "The file.")
    quick: bool = param(False, "Whether a quick answer comes first.")

    def compute(self, progress):
        if self.quick:
            progress.partial(lambda: answer("quick", "line"))
        wait_for(self.gate)
        return answer(self.word, "line", "slow")


def square(number, gate):
    if gate:
        Path(f"{gate}.{os.getpid()}").touch()
    wait_for(gate)
    return number**2


class Pooled(Experiment):
    """It adds squares in a pool, whose processes each leave a file beside the gate."""

    gate: str = param("", "A file to wait for.")
    method: str = param("spawn", "How the processes start.")

    def compute(self, progress):
        with ProcessPoolExecutor(2, multiprocessing.get_context(self.method)) as pool:
            return answer(str(sum(pool.map(square, [3, 4], [self.gate] * 2))))


class Faulty(Experiment):
    """It cannot even take its defaults."""

    def model_post_init(self, context):
        raise KeyError("slip")


@hookimpl
def rkhs_topic():
    entries = Entry("gated", "Gated", "plugin_trial:Gated"), Entry("pooled", "Pooled", "plugin_trial:Pooled")
    return Topic("trial", "Trial", "", (*entries, Entry("faulty", "Faulty", "plugin_trial:Faulty")))
'''


@pytest.fixture
def trial_plugin(tmp_path_factory, monkeypatch):
    """Installs `trial.gated` and `trial.pooled`, which take as long as a test wants."""
    folder = tmp_path_factory.mktemp("plugin")
    (info := folder / "trial-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: trial\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[rkhs_studio]\ntrial = plugin_trial\n")
    (package := folder / "plugin_trial").mkdir()
    (package / "__init__.py").write_text(PLUGIN)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", [str(folder), *sys.path])
        choose_plugins()
        yield folder
    choose_plugins()


@pytest.fixture
def next_launch(qtbot):
    windows = []

    def launch(workspace=None, **start):
        windows.append(window := StudioWindow(Settings()))
        window.show()
        window.begin(Start(workspace=workspace and open_workspace(workspace), **start))
        qtbot.waitUntil(lambda: window.is_settled, timeout=60_000)
        return window

    yield launch
    for window in windows:
        window.shut_down()
        window.deleteLater()


@pytest.fixture
def press_in_message(monkeypatch):
    """Has the button with that text pressed in each question from here on. Returns the questions' texts."""

    def press(text):
        questions = []

        def answer(box):
            questions.append(box.text())
            (button,) = (button for button in box.buttons() if button.text().replace("&", "") == text)
            return box.standardButton(button)

        monkeypatch.setattr(QMessageBox, "exec", answer)
        return questions

    return press
