"""Whether a kernel or a matrix is positive semidefinite: a proof, or a counterexample."""

from rkhs_studio.plugin.hooks import Entry, Topic, hookimpl

_EXPERIMENTS = {
    "gram": ("Gram matrix", "Gram"),
    "kernel": ("Check a kernel", "CheckKernel"),
    "matrix": ("Check a matrix", "CheckMatrix"),
    "closure": ("Sums and products", "Closure"),
    "rank": ("Infinite rank", "Rank"),
    "sweep": ("Sweep a constant", "Sweep"),
    "sheet": ("Problem sheet", "Sheet"),
}


@hookimpl
def rkhs_topic() -> Topic:
    entries = tuple(
        Entry(name, title, f"rkhs_psd.experiments.{name}:{cls}", f"rkhs_psd.views:{cls}View")
        for name, (title, cls) in _EXPERIMENTS.items()
    )
    summary = "Whether a kernel or a matrix is positive semidefinite, with a proof or a counterexample."
    return Topic("psd", "PSD checks", summary, entries, order=10)
