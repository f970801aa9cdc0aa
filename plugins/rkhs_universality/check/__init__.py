"""Decides by theorems whether a kernel is universal."""
