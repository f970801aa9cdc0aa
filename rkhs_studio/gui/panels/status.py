"""The status bar: progress with Cancel, messages, and the cursor's place."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from rkhs_studio.gui.widgets import flat_button, label, row
from rkhs_studio.gui.worker.client import Worker

_STEPS = 1000


class Activity(QWidget):
    """Shows once a worker has been busy for long enough to notice."""

    cancelled = Signal()

    def __init__(self, worker: Worker, doing: str) -> None:
        super().__init__()
        self._usual, self._doing, self.bar = doing, label(role="muted"), QProgressBar(textVisible=False)
        self.bar.setFixedSize(130, 10)
        self.bar.setAccessibleName(doing)
        self.cancel = flat_button("Cancel", self.cancelled.emit, f"Cancel {doing.lower()}")
        self.setLayout(row(self._doing, self.bar, self.cancel))
        self._delay = QTimer(self, singleShot=True, interval=350)
        self._delay.timeout.connect(self.show)
        worker.busy_changed.connect(self._busy_changed)
        worker.progressed.connect(self._progressed)
        self.hide()

    def _busy_changed(self, is_busy: bool) -> None:
        self._doing.setText(self._usual)
        self.bar.setRange(0, 0)
        if is_busy:
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _progressed(self, share: float, doing: str) -> None:
        self._doing.setText(doing or self._usual)
        self.bar.setRange(0, _STEPS)
        self.bar.setValue(int(_STEPS * min(max(share, 0), 1)))


class StatusBar(QStatusBar):
    def __init__(self, compute_worker: Worker, export_worker: Worker) -> None:
        super().__init__(sizeGripEnabled=False)
        self.computing = Activity(compute_worker, "Computing")
        self.exporting = Activity(export_worker, "Exporting")
        self.readout = label(role="muted")
        self.readout.setMinimumWidth(1)
        for part in (self.readout, self.exporting, self.computing):
            self.addPermanentWidget(part)
        self.computing.hide()
        self.exporting.hide()
        self.setMinimumHeight(self.computing.sizeHint().height() + 6)

    def say(self, text: str) -> None:
        self.showMessage(text, 10_000)
