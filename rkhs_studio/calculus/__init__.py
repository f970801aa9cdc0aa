"""What can be proved of a formula, whatever its spelling.

Each question gives an `Answer` (answer.py): proved, refuted or unknown, on a whole `Region` (region.py).

    is_identical                                     factoring.py, of forms
    is_positive, is_nonnegative, is_nonzero, is_whole   signs.py, of forms
    is_defined                                       defined.py
    is_continuous; is_analytic, is_lipschitz         continuity.py; analyticity.py
    is_nondecreasing, is_increasing, is_injective    monotonicity.py
    tends_to_infinity                                limits.py, with asymptotics/
    are_distinct, is_in_domain                       points.py

A form (form.py) is a sum of products of atoms: `normal` makes one of a tree, and `to_tree` goes back. The
algebra on forms may raise `Intractable`: the formula is too large to expand, or has no value. That shows
nothing either way. `with budget(steps)` bounds the work, by raising `OutOfBudget` (budget.py).
"""
