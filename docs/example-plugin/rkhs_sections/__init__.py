"""The hooks. Every start of the studio imports this file, so it imports nothing heavy."""

from rkhs_studio.plugin.hooks import Entry, NamedKernel, Topic, hookimpl


@hookimpl
def rkhs_topic() -> Topic:
    entry = Entry("section", "One section", "rkhs_sections.section:Section", "rkhs_sections.views:Clickable")
    return Topic("sections", "Sections", "The functions k(·, z).", (entry,))


@hookimpl
def rkhs_kernels() -> list[NamedKernel]:
    return [NamedKernel("cauchy", "1/(1 + r^2/sigma^2)", {"sigma": None}, positive=("sigma",))]
