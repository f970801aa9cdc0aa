"""What can be proved of a formula, whatever its spelling.

Each question gives an `Answer`: proved, refuted or unknown, on a whole `FeasibleSet`.

A `Form` is a sum of products of atoms: `normal` makes one of a tree, and `to_tree` goes back. The
algebra on forms may raise `Intractable`: the formula is too large to expand, or has no value. That shows
nothing either way. `with step_limit(steps)` bounds the work, by raising `OutOfBudget`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
