"""Exact rules for membership of an RKHS. `decide.exact_finding` tries them in turn."""
