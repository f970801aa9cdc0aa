"""The experiments: their parameters, and the calls into the mathematics."""
