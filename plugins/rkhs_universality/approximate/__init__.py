"""The best uniform approximation in an RKHS."""
