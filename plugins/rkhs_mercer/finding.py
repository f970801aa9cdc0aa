"""Whether a function belongs to a kernel's space, why, and how sure that is."""

import math
from dataclasses import dataclass
from typing import Literal

from rkhs_studio.plugin.result import Step, Tone, Verdict

Code = Literal["member", "not_member", "likely_member", "likely_not_member", "undecided"]

_CLAIMS: dict[Code, tuple[str, Tone]] = {
    "member": ("is in the RKHS", "yes"),
    "not_member": ("is not in the RKHS", "no"),
    "likely_member": ("is likely in the RKHS", "open"),
    "likely_not_member": ("is likely not in the RKHS", "open"),
    "undecided": ("may or may not be in the RKHS", "open"),
}


@dataclass(frozen=True)
class Finding:
    """`member` and `not_member` come from an exact rule; a trend gives only the other codes."""

    code: Code
    reason: str
    value: float | None = None
    #: Infinite if f has detail that floats miss, so that no series may stand in for the value.
    error: float = 0.0
    #: The conditions of the rule that were checked only numerically.
    unproved: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    #: Whether the rule shows that the space is dense in L², so that the operator has no null space.
    is_dense: bool = False

    @property
    def is_proved(self) -> bool:
        return self.code in ("member", "not_member") and not self.unproved

    @property
    def norm_squared(self) -> float | None:
        return math.inf if self.code.endswith("not_member") else self.value

    def summary(self, name: str) -> str:
        """The finding for a second function, with its basis and without its reason."""
        return f"{self._claim(name)} ({'proved' if self.is_proved else 'numerical evidence'})"

    def verdict(self) -> Verdict:
        caveat = f" (checked only numerically: {'; '.join(self.unproved)})" if self.unproved else ""
        text = f"{self._claim('f')}: {self.reason}{caveat}."
        return Verdict(self.code, "proof" if self.is_proved else "numerical", text, _CLAIMS[self.code][1])

    def _claim(self, name: str) -> str:
        claim = f"{name} {_CLAIMS[self.code][0]}"
        if self.value is None or self.code not in ("member", "likely_member"):
            return claim
        digits = math.log10(self.value) - math.log10(self.error) if self.value and self.error else 10
        sign = "=" if self.code == "member" and digits >= 8 else "≈"
        return f"{claim}, with ‖{name}‖² {sign} {self.value:.{min(max(int(digits), 2), 10)}g}"
