"""Mercer norms: the spectrum of a kernel, and which functions belong to its space."""

from rkhs_studio.plugin.hooks import Entry, Topic, hookimpl


@hookimpl
def rkhs_topic() -> Topic:
    return Topic(
        "mercer",
        "Mercer norms",
        "The eigenpairs of a kernel, and the norm that they give to a function.",
        (
            Entry(
                "spectrum",
                "Spectrum",
                "rkhs_mercer.spectrum.experiment:MercerSpectrum",
                "rkhs_mercer.views:SpectrumView",
            ),
            Entry(
                "norm",
                "Norm and membership",
                "rkhs_mercer.norm.experiment:MercerNorm",
                "rkhs_mercer.views:NormView",
            ),
            Entry(
                "series",
                "Series on the circle",
                "rkhs_mercer.series.experiment:MercerSeries",
                "rkhs_mercer.views:SeriesView",
            ),
        ),
        order=30,
    )
