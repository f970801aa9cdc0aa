"""The search for points that show a kernel not to be positive semidefinite."""
