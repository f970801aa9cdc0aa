"""The best polynomial of a given degree."""
