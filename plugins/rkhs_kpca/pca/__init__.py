"""Kernel PCA itself. `fitting.fit` chooses among the methods."""
