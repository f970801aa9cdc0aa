"""Exact algebra on formulas, so that what is proved of a kernel does not depend on its spelling.

    region = region_of(domain)                  # region.py: where x1, …, y1, … lie
    form = normal(kernel.scalar(d), region)     # normal.py: a `Form` (form.py), a sum of products of atoms
    is_identical(form, other)                   # factoring.py: True is a proof, False is "not seen to be"
    substituted(form, {"y1": ZERO}, region)     # normal.py, with `swapped`, `on_diagonal`, `differentiated`
    is_positive(form, region)                   # signs.py, with `is_nonnegative`, `signs`; ranges.py
    is_defined(tree, region)                    # defined.py
    radial_profile(form, region)                # profiles.py, with `stationary_profile` and `dot_profile`
    separated(form, region)                     # separable.py: Σ Cᵢⱼ fᵢ(x) fⱼ(y), and its sum of squares
    to_tree(form)                               # writing.py: back to a tree, to evaluate or to typeset

Any of these may raise `Intractable`: the formula is too large to expand, or has no value. Catch it, and
treat it as "not recognized". `with time_limit(seconds)` bounds the work, by raising `OutOfTime`.
"""
