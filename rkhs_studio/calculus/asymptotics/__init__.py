"""Exact asymptotic expansions as t → ∞, which decide limits and the convergence of sums and integrals."""
