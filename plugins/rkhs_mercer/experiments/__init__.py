"""The parameters of each experiment, and its call into the mathematics."""
