"""The one gate for the word "Proved".

A rule hands `gate.judge` a claim with its grounds. The checks in this package hold it against the formula
itself, which they evaluate. They import no rule and no algebra, so a fault in those cannot hide from them.
"""
