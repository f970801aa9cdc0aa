"""Regularized fits to a table."""
