"""Whether a kernel is positive semidefinite: the rules that prove it, and the search that refutes it."""
