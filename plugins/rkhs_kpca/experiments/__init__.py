"""The parameters of each experiment, and its calls into the mathematics."""
