"""Starts the window. The worker starts first, so that its imports overlap with the window's."""

import gc
import os
import signal
import sys
from typing import Any

from rkhs_studio.errors import InputError
from rkhs_studio.gui.start import WELCOME, Start
from rkhs_studio.gui.system import prepare_display
from rkhs_studio.gui.worker.process import Process
from rkhs_studio.plugin.registry import choose_plugins, registry


def launch(start: Start) -> int:
    gc.disable()  # Until the window's own collector takes over.
    prepare_display(can_do_without=start.screenshot is not None)
    from rkhs_studio.gui.settings import Settings

    settings = Settings(is_kept=start.screenshot is None)
    if off := settings.words("plugins_off"):
        choose_plugins(registry().choice[0], off)
        if start.workspace:  # It was read while those plugins were on.
            from rkhs_studio.export.workspace import open_workspace

            start.workspace = open_workspace(start.workspace[1].path)
    process = Process(start.experiment or settings.text("experiment") or WELCOME)

    from PySide6.QtCore import QTimer, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    qInstallMessageHandler(_fail_in_words)
    application = QApplication.instance() or QApplication(["rkhs-studio"])
    application.setApplicationName("RKHS Studio")
    from pyqtgraph.util.garbage_collector import GarbageCollector

    from rkhs_studio.gui.window import StudioWindow

    window = StudioWindow(settings, process)
    window.show()  # Qt does not measure a hidden tab bar again, and a message needs a window to lie on.
    window.begin(start)
    gc.freeze()  # What is imported stays, and a full collection over it would stall the window.
    # A collection that began in a worker's listening thread would destroy widgets there.
    collector = GarbageCollector()
    collector.timer.setParent(window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if start.screenshot is None:
        return application.exec()

    def quit_when_drawn() -> None:
        if window.is_settled:
            application.exit()

    watch = QTimer(interval=50)
    watch.timeout.connect(quit_when_drawn)
    watch.start()
    application.exec()
    picture = window.screenshot()
    window.shut_down()
    start.screenshot(picture)
    if error := window.runner.error or window.files.error:
        raise InputError(str(error), error.parameter)
    return 0


def _fail_in_words(kind: Any, _: Any, message: str) -> None:
    if kind.name == "QtFatalMsg":
        print("rkhs-studio: error: Qt cannot go on: ", message.partition(".")[0], file=sys.stderr, flush=True)
        os._exit(2)
    if "This plugin does not support" not in message:  # The offscreen platform says so at every turn.
        print(message, file=sys.stderr)
