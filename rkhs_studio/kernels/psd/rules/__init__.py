"""Rules that prove a kernel positive semidefinite, each under conditions that it checks."""
