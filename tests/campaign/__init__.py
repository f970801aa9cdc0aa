"""Holds the studio's proved verdicts on seeded questions against an oracle that shares no code with it.

`families` draws the questions, each with what is true by construction. `oracle` gives formulas and domains
their meaning in mpmath, and checks results. `runner` alone imports the studio.
"""
