"""How far a function of an RKHS can move between two points."""
