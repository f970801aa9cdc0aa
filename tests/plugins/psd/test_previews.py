"""What the window shows while a verdict is on its way."""

import pytest

from rkhs_psd import preview
from rkhs_psd.closure.experiment import ClosureExperiment
from rkhs_psd.gram.experiment import GramExperiment
from rkhs_psd.kernel.experiment import KernelExperiment
from rkhs_psd.reproducing.experiment import ReproducingExperiment
from rkhs_psd.sweep.experiment import SweepExperiment
from rkhs_studio.caches import clear_caches
from rkhs_studio.progress import Progress

MATERN = "(1+abs(x-y)+(x-y)^2/3)*exp(-abs(x-y))"


class Recorder(Progress):
    def __init__(self):
        self.shown = []

    def partial(self, make):
        self.shown.append(result := make())
        assert list(result.plots)


@pytest.mark.parametrize(
    ("experiment", "parameters", "code"),
    [
        (KernelExperiment, {"kernel": MATERN}, "psd"),
        (KernelExperiment, {"kernel": "exp(-abs(x-y)^2.0001)"}, "not_psd"),
        (KernelExperiment, {"kernel": "exp(-r^a); 0<a<=2", "domain": "R^d"}, "psd"),
        (ClosureExperiment, {"first": MATERN}, "psd"),
        (GramExperiment, {"kernel": MATERN, "data": "x\n0\n1\n2.5\n"}, "positive_definite"),
        (ReproducingExperiment, {"kernel": MATERN}, "reproduces"),
        # Its two ends are PSD, and so a first picture has nothing else.
        (SweepExperiment, {"kernel": "(1+x*y)^p; p=1", "domain": "[0,1]", "start": 0, "steps": 3}, "changes"),
    ],
)
def test_a_preview_claims_nothing(experiment, parameters, code, monkeypatch):
    monkeypatch.setattr(preview, "_WAIT", 0)
    clear_caches()
    recorder = Recorder()
    assert experiment(**parameters).compute(recorder).verdict.code == code
    assert recorder.shown
    assert all(one.verdict.basis == "none" and not one.values for one in recorder.shown)
