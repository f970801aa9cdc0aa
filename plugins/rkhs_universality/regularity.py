"""Whether a kernel is continuous: a proof from its formula, or a place where it is not."""

from collections.abc import Mapping

from rkhs_studio.calculus import metered
from rkhs_studio.errors import InputError
from rkhs_studio.formula import Domain, Node, Number, Symbol, require_affordable, simplest, substitute
from rkhs_studio.kernels import Kernel, require_psd
from rkhs_studio.numerics import discontinuity
from rkhs_universality.mesh import lines
from rkhs_universality.parametrization import Parametrization, parametrization_of
from rkhs_universality.spelling import expand_sums


@metered(64)
def kernel_break(kernel: Node, region: Parametrization) -> str | None:
    """Words on a jump or a pole of k(x, x) or of a section k(·, y). Finding none is evidence, not proof."""
    if region.is_finite:
        return None
    names = [f"y{i + 1}" for i in range(region.dimension)]
    seconds: list[Mapping[str, Node]] = [{name: Symbol(f"x{name[1:]}") for name in names}]
    for share in (0.5, 0.381, 0.0):
        middle = (Number(simplest(low + share * (high - low))) for low, high in region.window)
        seconds.append(dict(zip(names, middle, strict=True)))
    for second in seconds:
        for axis, line in lines(substitute(kernel, second), region):
            if breach := discontinuity(line, *region.window[axis], f"x{axis + 1}"):
                fault = "jumps" if breach.is_jump else "has no finite limit"
                return f"it {fault} at {region.labels[axis]} = {breach.place:.10g}"
    return None


def usable_kernel(kernel: Kernel, domain: Domain, values: int, parameter: str = "kernel") -> tuple[Node, str]:
    """The kernel in the region's coordinates, and words on its PSD status.

    It must be continuous and PSD, and cheap enough for so many values.
    """
    region = parametrization_of(domain)
    try:
        tree = region.pulled_back(expand_sums(kernel.scalar(domain.dimension)))
        require_affordable(tree, region.window, values, "kernel")
        if fault := kernel_break(tree, region):
            raise InputError(f"The kernel is not continuous: {fault}. Its RKHS does not lie in C(X).")
        return tree, require_psd(kernel, domain)
    except InputError as error:
        raise InputError(str(error), parameter) from None
