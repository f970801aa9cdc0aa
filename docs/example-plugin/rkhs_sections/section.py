import numpy as np

from rkhs_studio.plugin.experiment import DomainKernel, Experiment, param
from rkhs_studio.plugin.marks import Curve, Handle, Plot, X
from rkhs_studio.plugin.result import Result, Verdict
from rkhs_studio.progress import Progress


class Section(Experiment):
    """The section of a kernel at a point that you drag."""

    kernel: DomainKernel = param("cauchy(sigma=0.5)", "The kernel.")
    center: float = param(0.5, "The point z.", ge=-3, le=3)

    def compute(self, progress: Progress) -> Result:
        x = np.linspace(-3, 3, 301)
        section = self.kernel(x, [self.center])[:, 0]
        height = self.kernel([self.center])[0, 0]
        handle = Handle(self.center, height, sets={"center": X}, x_range=(-3, 3))
        return Result(
            Verdict("computed", "numerical", f"At its center, the section has the value {height:.4g}."),
            values={"height": height},
            tables={"section": {"x": x, "k": section}},
            plots=lambda: [Plot("section", "Section", x="x", y="k(x, z)", marks=[Curve(x, section), handle])],
        )
