"""A kernel on a domain, with what is known of it."""

import random
from dataclasses import dataclass, replace
from functools import cached_property

from .domains import FiniteSet, distinct
from .formulas import value
from .matrices import definiteness, gram


@dataclass(frozen=True)
class Kernel:
    """`psd`, `strict`, `universal` and the RKHS's `dimension` hold by construction, or are None.

    `suspects` are coordinates at which it may degenerate. `closed_form` is what the oracle evaluates in place
    of an integral or an infinite sum.
    """

    text: str
    domain: object
    psd: bool | None = None
    strict: bool | None = None
    universal: bool | None = None
    dimension: float | None = None
    suspects: tuple = ()
    closed_form: str = ""

    @property
    def formula(self):
        return self.closed_form or self.text

    @property
    def parameters(self):
        return {"kernel": self.text, "domain": str(self.domain)}

    def generic_points(self, count):
        return self.domain.sample(random.Random(self.text), count)

    @cached_property
    def points(self):
        suspects = filter(self.domain.contains, [(value(t),) * self.domain.dimension for t in self.suspects])
        landmarks = self.domain.landmarks(random.Random(str(self.domain) + self.text))
        return distinct([*suspects, *landmarks, *self.generic_points(4)])

    @cached_property
    def gram(self):
        return gram(self.formula, self.points)

    @cached_property
    def on_points(self):
        return definiteness(self.gram)

    def on_generic_points(self, count):
        return definiteness(gram(self.formula, self.generic_points(count)))


def on_finite_set(kernel, rows):
    """The whole Gram matrix tells all."""
    bare = Kernel(kernel.text, FiniteSet(tuple(rows)), closed_form=kernel.closed_form)
    whole = bare.on_points
    is_definite = whole.is_definite
    return replace(bare, psd=whole.is_psd, strict=is_definite, universal=is_definite, dimension=whole.rank)


def of_finite_rank(text, domain, most):
    """A kernel with at most so many analytic features: a few more generic points tell all."""
    generic = Kernel(text, domain).on_generic_points(most + 2)
    return Kernel(text, domain, generic.is_psd, False, False, generic.rank)
