"""Sentences, formulas and users' text, as HTML and as LaTeX."""
