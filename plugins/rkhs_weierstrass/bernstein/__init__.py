"""Bernstein's proof of Weierstrass' theorem."""
