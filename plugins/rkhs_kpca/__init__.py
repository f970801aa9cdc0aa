"""Kernel PCA on a user's table: embedding, classification and denoising."""

from rkhs_studio.plugin.hooks import Entry, Topic, hookimpl


@hookimpl
def rkhs_topic() -> Topic:
    return Topic(
        "kpca",
        "Kernel PCA",
        "The directions of greatest variance in a kernel's feature space, on your own table.",
        (
            Entry("embed", "Embed", "rkhs_kpca.embed.experiment:Embed", "rkhs_kpca.views:EmbedView"),
            Entry(
                "classify",
                "Classify",
                "rkhs_kpca.classify.experiment:Classify",
                "rkhs_kpca.views:ClassifyView",
            ),
            Entry(
                "denoise", "Denoise", "rkhs_kpca.denoise.experiment:Denoise", "rkhs_kpca.views:DenoiseView"
            ),
        ),
        order=60,
    )
