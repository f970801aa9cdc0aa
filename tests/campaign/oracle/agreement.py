"""What the topics' proved verdicts on one kernel imply for each other. A missing result is None."""

from .claims import agree, require


def check_agreement(psd, universality, gram, section):
    """`gram` is on distinct points of the domain, and `section` is the norm of a sum of sections."""
    is_psd = psd and psd.verdict.code == "psd"
    strict = psd and psd.values["strict"]
    is_universal = universality and universality.verdict.code == "universal"
    if universality or section:
        agree("PSD, which another topic relies on,", is_psd, True)
    if is_universal:
        agree("strict, for a universal kernel,", strict, True)
    if gram and (is_psd or universality or section):
        require(gram.verdict.code in ("psd", "positive_definite"), "a PSD kernel's matrix is not PSD")
    if gram and (strict or is_universal):
        agree("a strict kernel's matrix", gram.verdict.code, "positive_definite")
    if universality and (dimension := universality.values["dimension"]) is not None:
        require(not gram or gram.values["rank"] <= float(dimension), "a rank exceeds the dimension")
        if section and float(dimension) == 0:
            require(not section.values["norm_squared"], "a space of dimension 0 has a norm above 0")
    if section:
        agree("a sum of sections", section.verdict.code, "member")
