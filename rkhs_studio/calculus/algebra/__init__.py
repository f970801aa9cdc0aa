"""Exact algebra on formulas. A normal form uses the signs of its parts, and signs are found by algebra."""

from rkhs_studio.calculus.algebra import inequalities, signs

signs.ARGUMENTS.extend(inequalities.ARGUMENTS)
